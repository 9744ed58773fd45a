"""Looks for habits at a field's errors, and proposes their fixes."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Final

from wat_lsp.diagnostics.codes import FILE_WIDE_CODES, SYNTAX_CODES
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.evidence import Sign, Slip
from wat_lsp.repair.habits import (
    calls,
    delimiters,
    immediates,
    initializers,
    keywords,
    labels,
    literals,
    loops,
    operands,
)
from wat_lsp.repair.habits.spot import Recognizer, Spot
from wat_lsp.repair.scene import Scene
from wat_lsp.syntax.remarks import read_remarks
from wat_lsp.syntax.tree import path_to
from wat_lsp.wasm.spaces import Space

# Each recognizer has a pattern for how the spots that it may know start: a token in lower case, or
# a `(` and its keyword. That keeps most of them from running at a keystroke.
#
# The first of these spoil how the rest of their function is read, so only all of their fixes
# together can pass a trial. Of two whose edits overlap, the one that is listed first is taken.
_OF_STRUCTURE: Final[dict[Recognizer, str]] = {
    loops.foreign_loop: "while|for|do|repeat",
    loops.else_if: "el[si]",
    labels.label_first: r"\$|.*:$",
    labels.label_joined: ".*:(loop|block)$",
    labels.label_statement: "label$",
    labels.condition_after_branch: "if$",
    loops.mixed_if: "if$",
    loops.arms_without_then: "if$",
    loops.bare_else: "else$",
    loops.condition_last: "if$",
    delimiters.braces: r"\{",
    delimiters.opening_word: "then|do|begin",
    delimiters.closing_word: "end|fi|done|od|wend|next",
    labels.break_or_continue: "break|continue",
    initializers.local_with_value: r"\((local|param|field)$",
    initializers.declaration_as_in_c: "int|long|float|double|var|[if](32|64)$",
}
_OF_ONE_PLACE: Final[dict[Recognizer, str]] = {
    labels.own_label_caught: r"\$",
    labels.late_catch: r"\(catch",
    labels.miswritten_catch: r"\(catch",
    labels.branch_if_zero: "br_?[uiz]|jz|beqz",
    loops.arms_without_if: r"\(then$",
    calls.call_as_in_c: r"[$a-z_]",
    calls.indirect_call_by_name: r"\$",
    operands.operands_after_flat: "[a-z]",
    operands.flat_operands: "[a-z]",
    operands.immediate_last: r"[$\d]|offset=|align=",
    operands.operator: r"[^\w$(]+$",
    operands.assignment: r"\$",
    operands.missing_instruction: "dup|over|swap|rot|switch|mov|cmp",
    operands.missing_arithmetic: r"[if](32|64)\.",
    operands.operands_with_commas: r"\w+\.",
    literals.character: "['\"]",
    literals.string: "['\"]",
    literals.constant: "[^(]",
    literals.computed_constant: r"\(.*const$",
    literals.segment_as_operand: r"\$",
    literals.reference_as_index: r".*call_indirect",
    literals.offset: r"\(?offset",
    literals.address_in_brackets: r"\[",
    literals.size: r"[$\d]",
    initializers.global_with_bare_value: r"\(global$",
    initializers.set_for_declaration: r"\(local.set$",
    keywords.capitals: "[a-z]",
    keywords.names_without_dollar: r"[%@:]?[a-z_][\w-]*$",
    keywords.in_segment: r"\((elem|data)$",
    keywords.in_type: r"\((type|sub|struct|func)$",
    keywords.in_table: r"\(table$",
    keywords.void: r"\((param|result)$",
    keywords.bare_type_index: r"[$\d]",
    keywords.incomplete_import: r"\(import$",
    keywords.unnamed_export: r"\(export$",
}
# A flat `if`, or a flat instruction with a list after it on its line.
_BEFORE_OPERANDS: Final = re.compile(r"(?<!\()(?:if\b|[^()\r\n;]+\()")
# These say how the parser went on, and not what is wrong with a habit.
_GUESSED_CODES: Final = frozenset(
    [*FILE_WIDE_CODES, "missing-end", "unmatched-end", "misplaced-clause"]
)
# `end if` and `else if` read as valid tokens, and their errors may be far from them.
_TWO_KEYWORDS: Final = re.compile(
    r"e(?:nd[ \t]+[a-z]+[ \t]*(?:$|[$;)\r])|lse[ \t]+if\b)|br \S+ if\b", re.MULTILINE
)
_UNREAD_CODES: Final = SYNTAX_CODES | {"unknown-label"}
_SIGNED: Final = re.compile(r"\(i\d\d\.\w+_s ")
_LONGEST_WORD: Final = 100
_MOST_ERRORS: Final = 4
_MOST_OF_STRUCTURE: Final = 50


def propose(scene: Scene) -> Iterator[Candidate]:
    for found in _recognize(scene):
        if _keeps_remarks(scene, found.edits):
            found = _with_code(scene, found)
            found.evidence += Sign.TOO_LITTLE_EVIDENCE.when(_chooses_a_sign(scene, found.edits))
            yield found


def lesson(
    scene: Scene, proposed: list[Candidate], passed: list[Candidate]
) -> tuple[Candidate, list[Diagnostic]] | None:
    """Returns what to say of a habit that no fix mends, and the errors that it causes."""
    habits = list(filter(_is_habit, passed))
    mended = {place for one in habits for place in (one.place, *dict(one.related))}
    for found in filter(_is_habit, proposed):
        if found.edits or found.place is None or found.place in mended:
            continue
        if habits and not found.in_hand:
            continue
        start, end = found.place
        path = path_to(scene.nodes, start + 1)
        if len(path) > 1 and path[-2].children[0] is path[-1]:
            start, end = path[-2].start, path[-2].end
        caused = [
            error
            for error in scene.errors
            if (start <= (at := scene.range(error.span)[0]) < end and error.code in _UNREAD_CODES)
            or any(first <= at < last for first, last in found.in_hand)
        ]
        if scene.error in caused:
            return found, caused
    return None


def _is_habit(candidate: Candidate) -> bool:
    return candidate.evidence.has(Slip.HABIT)


def _recognize(scene: Scene) -> Iterator[Candidate]:
    unread = [error for error in scene.errors if error.code in SYNTAX_CODES]
    if not (unread or _may_be_a_habit(scene)):
        return
    if unread:
        yield from literals.breaking_characters(scene)
        yield from immediates.clause_for_name(scene)
        yield from immediates.inline_segment(scene)
    if not scene.nodes or any(error.code in FILE_WIDE_CODES for error in unread):
        return
    errors = dict.fromkeys([scene.error, *unread[:_MOST_ERRORS]])
    fields = [Spot(scene, node, None) for node in scene.nodes]
    spots = dict.fromkeys(
        spot for error in errors for spot in _near(fields, scene.range(error.span)[0])
    )
    yield from (
        found for spot in spots for one in _recognizers_for(spot, False) for found in one(spot)
    )
    is_function = scene.field.keyword == "func"
    spots = {spot: None for spot in spots if is_function or spot.is_list}
    near = [found for spot in spots for one in _recognizers_for(spot, True) for found in one(spot)]
    is_unpaired = any(error.code in ("missing-end", "unknown-instruction") for error in unread)
    if is_function and (near or (is_unpaired and _TWO_KEYWORDS.search(scene.text))):
        yield from _all_of_structure(fields[0])
    yield from near


def _may_be_a_habit(scene: Scene) -> bool:
    """Returns whether an error in text that parses is worth reading the field's tree for."""
    code, text = scene.error.code, scene.text
    if code == "too-few-values":
        return _BEFORE_OPERANDS.match(text, scene.start) is not None
    if code == "type-mismatch":
        return "ref.func" in text and ("call_indirect" in text or scene.field.keyword == "elem")
    if code == "unknown-label":
        return "try_table" in text
    if code == "unknown-tag":
        return "(catch" in text
    if code == "unknown-table":
        return "call_indirect" in text
    spaces = scene.analysis.scope.spaces
    name = text[scene.start + 1 : scene.end]
    is_item = name in spaces[Space.DATA].indices or name in spaces[Space.FUNC].indices
    return is_item and code in ("unknown-global", "unknown-local", "unknown-memory", "unknown-type")


def _recognizers_for(spot: Spot, of_structure: bool) -> list[Recognizer]:
    """Returns the recognizers of one table whose patterns fit a spot."""
    return _recognizers(spot.word[:_LONGEST_WORD] or f"({spot.keyword}", of_structure)


@lru_cache(maxsize=512)
def _recognizers(start: str, of_structure: bool) -> list[Recognizer]:
    table = _OF_STRUCTURE if of_structure else _OF_ONE_PLACE
    return [recognizer for recognizer, pattern in table.items() if re.match(pattern, start)]


def _near(fields: list[Spot], offset: int) -> Iterator[Spot]:
    """Yields the token at an offset with its neighbours, the lists around it, and the field."""
    for spot in fields:
        if not spot.start <= offset < spot.end:
            continue
        yield spot
        while spot.start < offset:
            inner = spot.child(bisect_right(spot.node.children, offset, key=lambda node: node.end))
            if not inner:
                break
            spot = inner
        form, first = spot.parent, spot.child(0)
        around = [spot, first, first.next, spot.previous, spot.previous.previous, spot.next]
        around += [form, form.child(0), form.parent, form.parent.child(0)]
        around += [form.previous, form.previous.previous] * spot.is_keyword
        yield from filter(None, around)


def _all_of_structure(function: Spot) -> Iterator[Candidate]:
    """Proposes the fixes of all of a function's habits of structure as one."""
    spots = list(function.walk())
    taken: list[Candidate] = []
    edits: list[Edit] = []
    for recognize in _OF_STRUCTURE:
        for spot in (spot for spot in spots if recognize in _recognizers_for(spot, True)):
            found = next(iter(recognize(spot)), None)
            if found and found.edits and not _overlap(found.edits, edits):
                taken.append(found)
                edits += found.edits
            if len(taken) > _MOST_OF_STRUCTURE:
                return
    if taken:
        first, *others = sorted(taken, key=lambda one: one.place or (0, 0))
        is_guess = any(one.is_guess for one in others)
        yield replace(
            first,
            title=first.title + f", and mend {len(others)} more like it" * bool(others),
            edits=edits,
            evidence=first.evidence + Sign.TOO_LITTLE_EVIDENCE.when(is_guess),
            related=tuple((one.place, one.message) for one in others if one.place),
        )


def _keeps_remarks(scene: Scene, edits: list[Edit]) -> bool:
    """Returns whether edits write each comment that they take away, and only once."""
    texts = [scene.slice(edit.start, edit.end) for edit in edits]
    removed = [one.text for text in texts for one in read_remarks(text, 0, len(text))]
    added = "".join(edit.text for edit in edits)
    return all(added.count(text) == removed.count(text) for text in removed)


def _chooses_a_sign(scene: Scene, edits: list[Edit]) -> bool:
    """Returns whether edits bring in a signed instruction, where the author wrote an operator."""
    return any(name not in scene.text for edit in edits for name in _SIGNED.findall(edit.text))


def _overlap(edits: list[Edit], others: list[Edit]) -> bool:
    return any(one.start < other.end and other.start < one.end for one in edits for other in others)


def _with_code(scene: Scene, found: Candidate) -> Candidate:
    """Gives a habit the code of the error at its place, so that its words replace that error's."""
    start, end = found.place or (0, 0)
    codes = (one.code for one in scene.errors if start <= scene.range(one.span)[0] < end)
    code = next((code for code in codes if code not in _GUESSED_CODES), "unexpected-token")
    return replace(found, code=code)
