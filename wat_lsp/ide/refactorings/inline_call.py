"""Puts a function's code in the place of one call of it, or of every call."""

from collections.abc import Iterator
from functools import cached_property, partial

from wat_lsp.analysis.field import Field
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.ide.refactorings.callers import (
    Caller,
    direct_callers,
    export_names,
    is_call,
    why_callers_unknown,
)
from wat_lsp.ide.refactorings.tail_calls import is_in_try
from wat_lsp.ide.rewriting.action import INLINE_CALL, Action, Refusal
from wat_lsp.ide.rewriting.fields import (
    INDEX_COMMENT,
    attached_to,
    code_of,
    field_node,
    numbered_references,
    renumber,
)
from wat_lsp.ide.rewriting.locals import NewLocals, default_value
from wat_lsp.ide.rewriting.site import Site
from wat_lsp.ide.rewriting.soundness import require_known_code, require_named_types, with_locals_set
from wat_lsp.ide.rewriting.spelling import writable_type
from wat_lsp.syntax.attached import Attached
from wat_lsp.syntax.code import Code
from wat_lsp.syntax.patch import Patch, enclosed, instruction
from wat_lsp.syntax.source import Range
from wat_lsp.syntax.stretch import Stretch, operand_stretches
from wat_lsp.text.references import Role, use_key
from wat_lsp.wasm import ops
from wat_lsp.wasm.blocks import FUNCTION, find_targets
from wat_lsp.wasm.liveness import live_locals
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import fresh_name, spell_id


def offer(site: Site) -> Iterator[Action]:
    code, position = site.code, site.position
    if code is None or not site.code_is_valid:
        return
    if position is not None and is_call(code, position):
        callee = site.analysis.field_of(Space.FUNC, code.instrs[position].index)
        if callee is None or callee.body_start < 0:
            return
        edits = partial(_inline, site, callee, [Caller(site.field, code, [position])])
        yield Action("Inline this call", edits, INLINE_CALL, site.field.length + callee.length)
    elif site.is_on_function_name:
        callee = site.field
    else:
        return
    title = f"Inline every call of {quote(site.module.funcs[callee.index].spell(callee.index))}"
    action = Action(title, partial(_inline_all, site, callee), INLINE_CALL, len(site.text))
    yield action.requiring(partial(_require_no_recursion, site, callee))


def _require_no_recursion(site: Site, callee: Field) -> None:
    if callee.body and use_key(Space.FUNC, callee.index) in callee.body.uses:
        code = code_of(site.source, site.analysis, callee)
        if any(
            one.index == callee.index and is_call(code, at) for at, one in enumerate(code.instrs)
        ):
            raise Refusal("the function calls itself, so its calls can be inlined only one by one")


def _inline_all(site: Site, callee: Field) -> list[Edit]:
    callers = direct_callers(site.source, site.analysis, callee.index)
    if not callers:
        raise Refusal("nothing in this module calls the function by its name or index")
    if _must_stay(site, callee):
        return _inline(site, callee, callers)
    numbered = numbered_references(site.analysis, Space.FUNC)
    renumbered = renumber(site.text, numbered, Space.FUNC, lambda i: i - (i > callee.index))
    return _inline(site, callee, callers, renumbered)


def _must_stay(site: Site, callee: Field) -> bool:
    """Returns whether a function has a use beside its calls, or an annotation of its own."""
    if export_names(site.module, callee.index) or why_callers_unknown(site.analysis, callee.index):
        return True
    remarks = attached_to(site.source, site.analysis, callee).remarks(callee.offset)
    annotations = (one.text for one in remarks if one.is_annotation)
    return not all(text.startswith("(@metadata.code.") for text in annotations)


def _inline(
    site: Site, field: Field, callers: list[Caller], renumbered: list[Edit] | None = None
) -> list[Edit]:
    """Inlines a function at some of its calls.

    With `renumbered`, the function goes, and those edits mend the indices of the later ones.
    """
    require_known_code(site.analysis, field)
    require_named_types(site.analysis)
    by_field: dict[Field | None, list[Edit]] = {}
    for edit in renumbered or []:
        by_field.setdefault(site.analysis.field_at(edit.start), []).append(edit)
    callee = _Callee(site, field, by_field.pop(field, []))
    edits: list[Edit] = []
    if renumbered is not None:
        edits += callee.removal(attached_to(site.source, site.analysis, field))
    for caller in callers:
        require_known_code(site.analysis, caller.field)
        patch, added = Patch(site.source, by_field.pop(caller.field, [])), NewLocals(caller.code)
        for position in caller.calls:  # a call comes after those in its operands
            _inline_call(patch, added, caller.code, position, callee)
        edits += added.declarations(field_node(site.text, caller.field)) + patch.edits
    edits += [edit for others in by_field.values() for edit in others]
    return with_locals_set(site.analysis, edits, callee.code.locals)


class _Callee:
    """A function's code, ready to be written into others."""

    def __init__(self, site: Site, field: Field, edits: list[Edit]) -> None:
        self.code = code = code_of(site.source, site.analysis, field)
        references = site.analysis.references_in(field)
        self.uses = [r for r in references if r.space == Space.LOCAL and r.role != Role.DEFINITION]
        self.used = {use.index for use in self.uses}
        self.written = {use.index for use in self.uses if use.role == Role.WRITE}
        self.read_first = live_locals(code.instrs)[0]
        self.has_tail_call = any(one.op.calls and one.op.terminates for one in code.instrs)
        self._header_end = field_node(site.text, field).children[-1].end
        self._edits = edits  # for each copy of its code
        self._orphans: list[str] = []  # comments that go to the next copy

    @cached_property
    def _range(self) -> Range:
        """The text of its code, with the comments above and below that."""
        code, source = self.code, self.code.source
        if len(code.instrs) == 1:
            return self._header_end, self._header_end
        start, end = Stretch(code, 0, len(code.instrs) - 2).range
        remarks = source.remarks(self._header_end, start)
        above = [one for one in remarks if source.starts_line(one.start)]
        below = source.remarks(end, code.start(-1))
        return above[0].start if above else start, below[-1].end if below else end

    def removal(self, function: Attached) -> list[Edit]:
        """Removes the function. The comments that are not in its code go to the first call."""
        start, end = self._range
        self._orphans = [
            one.text
            for one in function.remarks(function.code_start)
            if not start <= one.start < end and not INDEX_COMMENT.fullmatch(f" {one.text}")
        ]
        return function.removal()

    def take_orphans(self) -> list[str]:
        orphans, self._orphans = self._orphans, []
        return orphans

    def stem(self, local: int) -> str:
        return self.code.body.local_names.get(local) or f"local{local}"

    def body(self, names: dict[int, str], values: dict[int, str], caller: Code, call: int) -> str:
        """Returns the code as a block, with other names for locals and values for parameters."""
        code, source = self.code, self.code.source
        if len(code.instrs) == 1:
            return ""
        renamed = [Edit(u.start, u.end, names[u.index]) for u in self.uses if u.index in names]
        patch = Patch(source, self._edits + renamed)
        labels = {one.detail.label for one in [*code.instrs, *caller.instrs]}
        label = spell_id(fresh_name(code.func.name or "inlined", labels))
        is_left = FUNCTION in find_targets(code.instrs)
        for at, instr in enumerate(code.instrs):
            if instr.op is ops.RETURN:
                patch.edits.append(code.rename(at, f"br {label}"))
                is_left = True
            elif instr.op is ops.LOCAL_GET and instr.index in values:
                patch.edits.append(source.replace(*code.head(at), values[instr.index]))
        text = patch.block(*self._range)
        is_flat = not all(map(code.is_folded, Stretch(code, 0, len(code.instrs) - 2).outermost))
        if not (is_left or (is_flat and caller.must_be_folded(call))):
            return text
        results = " ".join(map(writable_type, code.func.type.signature.results))
        head = " ".join(
            ["block", *([label] if is_left else []), *([f"(result {results})"] if results else [])]
        )
        return enclosed(source, head, [text], caller.is_folded(call))


def _inline_call(patch: Patch, added: NewLocals, code: Code, call: int, callee: _Callee) -> None:
    is_tail = code.instrs[call].op.terminates
    around = [code.instrs[opener].op for opener in code.around(call)[:-1]]
    if is_tail and is_in_try(code, call):
        raise Refusal("a tail call leaves the handlers around it, and inlined code would not")
    if callee.has_tail_call and not is_tail:
        raise Refusal("the function makes a tail call, which would also end its caller")
    write = partial(instruction, code.is_folded(call))
    types, arguments = callee.code.locals, operand_stretches(code, call)
    values = {
        index: " ".join(map(code.source.of, code.head_nodes(one.first)))
        for index, one in enumerate(arguments)
        if one and index not in callee.written and _keeps_its_value(one, call)
    }
    kept = sorted(callee.used - set(values))
    names = {local: added.add(callee.stem(local), types[local]) for local in kept}
    lines = callee.take_orphans()
    stores: list[str] = []  # for the arguments that stay on the stack
    inside = code.operands(call)
    pieces = {operand: code.range(operand) for operand in inside}
    written: dict[int, str] = {}
    for index, argument in enumerate(arguments):
        store = f"local.set {names[index]}" if index in names else "drop"
        if argument and index in values:
            patch.edits += [] if argument.first in pieces else code.unwrap(argument.first)
            written[argument.first] = ""
        elif argument and argument.is_one_list and argument.opening in pieces:
            written[argument.opening] = store
        else:
            stores.append(write(store))
    start, end = code.annotated_start(call), code.end(call)
    gap = start
    for operand, (first, last) in pieces.items():
        first = code.annotated_start(operand)
        lines += [remark.text for remark in code.source.remarks(gap, first)]
        if written.get(operand) == "":
            lines += [remark.text for remark in code.source.remarks(first, last)]
        else:
            text = patch.block(first, last)
            lines.append(write(written[operand], text) if operand in written else text)
        gap = last
    lines += [remark.text for remark in code.source.remarks(gap, end)] + stores[::-1]
    if ops.LOOP in around:  # each call starts with fresh locals
        cleared = [i for i in kept if i >= len(arguments) and callee.read_first >> i & 1]
        lines += [write(f"local.set {names[i]}", write(default_value(types[i]))) for i in cleared]
    lines += filter(
        None, [callee.body(names, values, code, call), write("return") if is_tail else ""]
    )
    if lines:
        patch.put(start, end, lines)
    else:
        patch.edits.append(code.source.remove(start, end))


def _keeps_its_value(argument: Stretch, call: int) -> bool:
    """Returns whether an argument is a constant or a local that can stand for its parameter."""
    instr = argument.code.instrs[argument.first]
    if argument.first != argument.last or instr.op is not ops.LOCAL_GET:
        return argument.first == argument.last and instr.op.is_literal
    later = argument.code.instrs[argument.last + 1 : call]
    return not any(
        one.op in (ops.LOCAL_SET, ops.LOCAL_TEE) and one.index == instr.index for one in later
    )
