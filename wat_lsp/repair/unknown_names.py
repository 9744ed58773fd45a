"""Repairs for a name that nothing declares: mends its uses, or the declaration that they mean."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import digits
from typing import Final

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.payloads import Undefined
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.wording import quote
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.evidence import (
    FAIR,
    NEUTRAL,
    NO_EVIDENCE,
    STRONG,
    WEAK,
    Evidence,
    Sign,
    Slip,
    cost_of,
)
from wat_lsp.repair.scene import Scene
from wat_lsp.repair.typos import is_another_word, is_stumble, near
from wat_lsp.syntax.code import Code
from wat_lsp.syntax.source import Range
from wat_lsp.syntax.tree import path_to
from wat_lsp.wasm import ops
from wat_lsp.wasm.blocks import FUNCTION
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.module import Item
from wat_lsp.wasm.source import NOWHERE, Span
from wat_lsp.wasm.spaces import EXTERNAL_SPACES, SPACE_KEYWORDS, SPACE_NOUNS, IndexSpace, Space
from wat_lsp.wasm.spelling import spell_id
from wat_lsp.wasm.subtyping import matches
from wat_lsp.wasm.types import DefType

_WRITTEN_LATER: Final = (Space.FUNC, Space.GLOBAL, Space.MEMORY)
_MOST_UNRELATED: Final = 4
# In a larger index space, only near names are looked at.
_MOST_DECLARATIONS: Final = 300
_MOST_REPEATS: Final = 2
_LONG_NAME: Final = 4
# Finding the stack takes about this share of the work of reading and checking the code before it.
_SHARE_OF_CHECKING: Final = 4


@dataclass
class _Declaration:
    index: int
    name: str
    span: Span  # of the name, or else of the keyword or the type
    noun: str


def propose(scene: Scene) -> Iterator[Candidate]:
    if scene.error.code == "duplicate-name":
        yield from _for_duplicate(scene)
    if not isinstance(scene.error.payload, Undefined):
        return
    space = scene.error.payload.space
    written = scene.text[scene.start : scene.end]
    if not written.startswith("$"):
        return
    uses = uses_of_unknown(scene, space)
    declarations = _declarations(scene, space)
    yield from _in_other_space(scene, space, written, uses)
    yield from _other_kind_of_export(scene, space, written)
    yield from _near_names(scene, space, written, uses, declarations)
    if len(declarations) <= _MOST_DECLARATIONS:
        yield from _unrelated_names(scene, space, written, declarations)


def is_unwritten(error: Diagnostic, best: Candidate) -> bool:
    """Returns whether an unknown item is likelier not written yet than mended by its best repair.

    The fix that writes it needs no search, and is in `ide/fixes/unwritten.py`.
    """
    space = error.payload.space if isinstance(error.payload, Undefined) else None
    is_weak = best.is_guess and best.cost > Slip.NOT_DECLARED_YET.cost
    return space in _WRITTEN_LATER and is_weak


def uses_of_unknown(scene: Scene, space: IndexSpace) -> list[Range]:
    """Returns all the places of the name that the error is about."""
    error = scene.error
    errors = scene.errors if space in (Space.LOCAL, Space.LABEL) else scene.all_errors()
    written = scene.text[scene.start : scene.end]
    places = [scene.range(other.span) for other in errors if other.code == error.code]
    return [place for place in places if scene.slice(*place) == written]


def _declarations(scene: Scene, space: IndexSpace) -> list[_Declaration]:
    noun = SPACE_NOUNS[space]
    if space <= Space.TYPE:
        names = scene.analysis.scope.spaces[space]
        items: Sequence[Item | DefType] = scene.module.types
        items = scene.module.items(space) if space < Space.TYPE else items
        pairs = enumerate(zip(items, names.spans, strict=False))
        return [_Declaration(index, item.name, span, noun) for index, (item, span) in pairs]
    code = scene.code
    position = code.holding(scene.start) if code else None
    if code is None or position is None:
        return []
    if space == Space.FIELD:
        owner = code.instrs[position].type
        fields = enumerate(owner.fields if owner else [])
        return [_Declaration(index, field.name, field.span, noun) for index, field in fields]
    if space == Space.LABEL:
        return [_label(scene, code, at) for at in code.around(position)[:50] if at != FUNCTION]
    params = len(code.func.type.signature.params)
    return [
        _Declaration(index, _name_at(scene, span), span, "parameter" if index < params else noun)
        for index, span in enumerate(code.body.local_spans)
        if span is not NOWHERE
    ]


def _name_at(scene: Scene, span: Span) -> str:
    written = scene.text[span.relative_start : span.relative_end]
    return written[1:] if written.startswith("$") else ""


def _label(scene: Scene, code: Code, opener: int) -> _Declaration:
    instr = code.instrs[opener]
    start, end = instr.start, instr.start + len(instr.op.name)
    if instr.detail.label:
        start = code.text.index("$", start)
        end = instr.detail.signature_start
        end = start + len(code.words((start, max(end, start + 1)))[0])
    return _Declaration(opener, instr.detail.label, Span(scene.field, start, end), instr.op.name)


def _is_used(scene: Scene, space: IndexSpace, declaration: _Declaration) -> bool:
    """Returns whether something uses a declaration by its name, and not only by number."""
    if not declaration.name:
        return False
    name = spell_id(declaration.name)
    if space == Space.FIELD:
        return _count(scene.surroundings, name) > 1
    if space in (Space.LOCAL, Space.LABEL):
        code = scene.code
        return code is not None and any(
            instr.op.space == space and _count(code.text[instr.start : instr.end], name)
            for instr in code.instrs
        )
    own_export = space, declaration.index, declaration.name
    if any((one.space, one.index, one.name) == own_export for one in scene.module.exports):
        return True
    users = scene.users(space, declaration.index)
    own = declaration.span.origin
    return any(_count(scene.text_of(user), name) > (1 if user is own else 0) for user in users[:5])


def _near_names(
    scene: Scene,
    space: IndexSpace,
    written: str,
    uses: list[Range],
    declarations: list[_Declaration],
) -> Iterator[Candidate]:
    by_name = {one.name: one for one in reversed(declarations) if one.name}
    names = [declaration.name for declaration in declarations]
    unknown = written[1:]
    nearest = near(unknown, by_name)
    for typos, name in nearest:
        declaration = by_name[name]
        spelled = spell_id(name)
        is_used = _is_used(scene, space, declaration)
        signs = _likeness(unknown, name, typos, is_used)
        if space in _WRITTEN_LATER:
            as_near = sum(other.cost <= typos.cost + WEAK for other, _ in nearest)
            signs += _family(unknown, name, names, is_used, as_near > 1)
        again = Sign.SAME_SLIP_AGAIN + Sign.SPELLED_RIGHT_ELSEWHERE.when(is_used)
        evidence = Slip.USE_MISSPELLED + signs + again.times(min(len(uses) - 1, _MOST_REPEATS))
        if evidence.cost > STRONG:
            continue
        yield Candidate(
            f"Change to {quote(spelled)}",
            [Edit(*use, spelled) for use in uses],
            evidence,
            may_reveal=not evidence.is_guess and not (space == Space.FUNC and typos.cost > WEAK),
            meaning=f"{space} {declaration.index}",
            word=spelled,
        )
        if not is_used and names.count(name) == 1:
            around = scene.surroundings
            stands_elsewhere = _count(around, unknown) - len(uses) > _count(around, name) - 1
            signs += Sign.NAME_STANDS_ELSEWHERE.when(stands_elsewhere)
            yield _rename(scene, space, declaration, written, Slip.DECLARATION_MISSPELLED + signs)


def _likeness(unknown: str, name: str, typos: Evidence, is_used: bool) -> Evidence:
    """Returns the signs that an unknown name and a near one were meant to be the same."""
    is_series = len(unknown) < 3 or unknown.rstrip(digits) == name.rstrip(digits)
    is_series = is_series or unknown[:-1] == name[:-1] or unknown[1:] == name[1:]
    is_series = is_series and not is_stumble(unknown, name)
    is_close = is_used and not is_series and typos.cost < FAIR
    signs = (
        typos
        + Sign.DECLARATION_UNUSED.when(not is_used)
        + Sign.NAMES_OF_A_SERIES.when(is_series)
        + Sign.LONG_NAME.when(is_close and len(name) >= _LONG_NAME)
        + Sign.ONE_LETTER_NAME.when(len(name) == len(unknown) == 1)
    )
    return signs + Sign.TOO_LITTLE_EVIDENCE.when(signs.cost > WEAK or len(name) == 1)


def _family(unknown: str, name: str, names: list[str], is_used: bool, has_rivals: bool) -> Evidence:
    """Returns the signs that an unknown item is another than the one with a near name."""
    if is_stumble(unknown, name):
        return NO_EVIDENCE
    if not is_another_word(unknown, name, names):
        return Sign.ONE_OF_A_FAMILY.when(is_used and has_rivals)
    # Members of a family are often declared before any is used.
    return Sign.ONE_OF_A_FAMILY + Sign.UNUSED_LIKE_ITS_FAMILY.when(not is_used and has_rivals)


def _count(text: str, name: str) -> int:
    """Counts the places where a name stands, other than as the start of a longer word."""
    return sum(1 for rest in text.split(name)[1:] if not (rest[:1].isalnum() or rest[:1] == "_"))


def _unrelated_names(
    scene: Scene, space: IndexSpace, written: str, declarations: list[_Declaration]
) -> Iterator[Candidate]:
    """Proposes the name for a declaration that has none, or a copied one."""
    names = [declaration.name for declaration in declarations]
    exported = {
        one.index for one in scene.module.exports if (one.space, one.name) == (space, written[1:])
    }
    imported = {
        one.index for one in scene.module.imports if (one.space, one.name) == (space, written[1:])
    }
    suspects: list[tuple[Evidence, _Declaration]] = []
    for step, declaration in enumerate(declarations):
        if not declaration.name:
            evidence: Evidence = Slip.LOCAL_UNNAMED if space == Space.LOCAL else Slip.ITEM_UNNAMED
        elif names.count(declaration.name) > 1:
            is_second = names.index(declaration.name) != step and space != Space.LABEL
            evidence = Slip.NAME_COPIED + Sign.SECOND_OF_TWO.when(is_second)
        else:
            continue
        if space == Space.LABEL:
            evidence += Sign.LABEL_ON_IF.when(declaration.noun == "if")
        elif declaration.index in exported | imported:
            evidence += Sign.LINKED_UNDER_THAT_NAME
        elif space < Space.TYPE and _is_exported(scene, space, declaration):
            evidence += Sign.EXPORTED_OTHERWISE
        is_own = space == Space.FUNC and declaration.span.origin is scene.field
        suspects.append((evidence + Sign.CALLS_ITSELF.when(is_own), declaration))
    for evidence, declaration in sorted(suspects, key=cost_of)[:_MOST_UNRELATED]:
        doubt = Sign.TOO_LITTLE_EVIDENCE.when(evidence.cost > NEUTRAL)
        yield _rename(scene, space, declaration, written, evidence + doubt)


def _is_exported(scene: Scene, space: IndexSpace, declaration: _Declaration) -> bool:
    return any((one.space, one.index) == (space, declaration.index) for one in scene.module.exports)


def _rename(
    scene: Scene, space: IndexSpace, declaration: _Declaration, written: str, evidence: Evidence
) -> Candidate:
    place = scene.range(declaration.span)
    noun = declaration.noun if space != Space.LABEL else f"`{declaration.noun}`"
    unknown = f"unknown {SPACE_NOUNS[space]} {quote(written)}"
    edit = Edit(*place, written)
    if declaration.name:
        old = quote(spell_id(declaration.name))
        title = f"Rename {old} to {quote(written)}"
        message = f"{unknown}: this {noun} is declared as {old}"
    else:
        where = f" {declaration.index}" if space != Space.LABEL else ""
        title = f"Name {'' if where else 'the '}{noun}{where} {quote(written)}"
        message = f"{unknown}: this {noun} has no name"
        is_type = space in (Space.LOCAL, Space.FIELD)
        start, end = place
        edit = Edit(start, start, written + " ") if is_type else Edit(end, end, " " + written)
    return Candidate(
        title, [edit], evidence, message, place, meaning=f"{space} {declaration.index}"
    )


def _in_other_space(
    scene: Scene, space: IndexSpace, written: str, uses: list[Range]
) -> Iterator[Candidate]:
    """Proposes `global.` for `local.`, or the reverse, if the name is declared as the other."""
    code = scene.code
    if code is None or space not in (Space.LOCAL, Space.GLOBAL):
        return
    if space == Space.LOCAL:
        other, exists = "global", written[1:] in scene.analysis.scope.spaces[Space.GLOBAL].indices
    else:
        other, exists = "local", written[1:] in code.body.local_names.values()
    positions = [code.holding(start) for start, _ in uses] if exists else []
    known = [position for position in positions if position is not None]
    if known and all(code.instrs[position].op is not ops.LOCAL_TEE for position in known):
        names = [f"{other}.{code.instrs[position].op.name[-3:]}" for position in known]
        edits = [code.rename(position, name) for position, name in zip(known, names, strict=True)]
        message = f"{quote(written)} is a {other}, which `{names[0]}` reaches"
        title = f"Change to {' and '.join(map(quote, dict.fromkeys(names)))}"
        evidence = Slip.LOCAL_FOR_GLOBAL + Sign.CHANGES_SEVERAL_USES.when(len(known) > 1)
        evidence += Sign.MEANT_SO_ELSEWHERE.when(
            any(not 0 <= at < len(code.text) for at, _ in uses)
        )
        evidence += Sign.COPIES_ITS_NAMESAKE.when(_copies_namesake(code, known[0], written))
        yield Candidate(title, edits, evidence, message, may_reveal=not evidence.is_guess)


def _other_kind_of_export(scene: Scene, space: IndexSpace, written: str) -> Iterator[Candidate]:
    """Proposes `(memory $m)` for `(func $m)` in an export, and the like."""
    path = path_to(scene.nodes, scene.start) if scene.field.keyword == "export" else []
    for other in EXTERNAL_SPACES if len(path) == 3 else ():
        if other != space and written[1:] in scene.analysis.scope.spaces[other].indices:
            word, keyword = path[1].children[0], SPACE_KEYWORDS[other]
            edits = [Edit(word.start, word.end, keyword)]
            yield Candidate(
                f"Change to {quote(f'({keyword} {written})')}", edits, Slip.KIND_OF_EXPORT
            )


def _copies_namesake(code: Code, use: int, name: str) -> bool:
    """Returns whether an access moves a value between a local and a global of one name."""
    is_read = bool(code.pushes(use))

    def is_namesake(at: int) -> bool:
        imm = code.instrs[at].op.imm
        is_other = imm in (Imm.LOCAL, Imm.GLOBAL) and imm != code.instrs[use].op.imm
        return is_other and code.words(code.head(at))[-1] == name

    if not is_read:
        return use > 0 and is_namesake(use - 1) and not code.pops(use - 1)
    if is_namesake(use + 1) and code.pops(use + 1):
        return True
    # A local that gets its first value from this statement is not what the statement reads.
    first = next(filter(is_namesake, range(len(code.instrs))), 0)
    is_local = code.instrs[first].index >= len(code.func.type.signature.params)
    is_stored = code.instrs[first].op is ops.LOCAL_SET and is_local
    is_in_loop = any(code.instrs[at].op is ops.LOOP for at in code.around(use)[:-1])
    return first > use and is_stored and not is_in_loop and all(map(code.pushes, range(use, first)))


def _for_duplicate(scene: Scene) -> Iterator[Candidate]:
    """Proposes to remove or rename the second of two declarations with one name."""
    path = path_to(scene.nodes, scene.start)
    if len(path) < 2 or scene.error.declaration is None:
        return
    start, end = path[-2].start, path[-2].end
    twin = scene.range(scene.error.declaration)[0] - (scene.start - start)
    if scene.slice(twin, twin + end - start) == scene.text[start:end]:
        edits = [scene.source.replace(start, end, "")]
        yield Candidate("Remove the second declaration", edits, Slip.DECLARED_TWICE)
    fresh = scene.text[scene.start : scene.end] + "2"
    if '"' not in fresh:
        edits = [Edit(scene.start, scene.end, fresh)]
        yield Candidate(f"Rename it to {quote(fresh)}", edits, Slip.NAMED_TWICE)
        if path[-2].keyword == "local" and (uses := _uses_of_second_local(scene)):
            edits = [*edits, *(Edit(*use, fresh) for use in uses)]
            title = f"Rename it and its uses to {quote(fresh)}"
            advice = "a local belongs to the whole function, so each needs a name of its own"
            yield Candidate(title, edits, Slip.NAMED_TWICE, advice=advice)


def _uses_of_second_local(scene: Scene) -> list[Range]:
    """Returns the uses of a shared name from each store of the second's type to the next store."""
    code, written = scene.code, scene.text[scene.start : scene.end]
    starts = [span.relative_start for span in code.body.local_spans] if code else []
    if code is None or scene.start not in starts:
        return []
    second = code.locals[starts.index(scene.start)]
    uses: list[Range] = []
    is_second = False
    for position, instr in enumerate(code.instrs):
        if instr.op.imm != Imm.LOCAL or code.words(code.head(position))[-1] != written:
            continue
        if instr.op is not ops.LOCAL_GET:
            if not scene.work.spend(instr.start // _SHARE_OF_CHECKING):
                return []
            stored = code.stack(position)[-1:]
            is_second = any(matches(one.type, second) for one in stored)
            is_second &= not any(matches(one.type, code.locals[instr.index]) for one in stored)
        if is_second:
            uses.append((instr.end - len(written), instr.end))
    return uses
