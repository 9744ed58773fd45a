"""Proposes where a parenthesis, an `end` or an arm was left out, or is one too many."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final

from wat_lsp.analysis.balance import is_wrapped
from wat_lsp.analysis.field import Field
from wat_lsp.analysis.recut import position_at
from wat_lsp.diagnostics.codes import SYNTAX_CODES
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.evidence import Slip
from wat_lsp.repair.nesting.passage import Passage, mend_nesting
from wat_lsp.repair.scene import LONGEST_INDENT, Scene
from wat_lsp.syntax.tree import path_to
from wat_lsp.wasm.instructions import OPS

# A slip in the nesting may show as any of these. A field is searched for the earliest that it has.
_UNREAD_CODES: Final = (
    "unclosed-paren", "extra-paren", "missing-end", "unmatched-end", "missing-then",
    "unexpected-token", "misplaced-clause", "unknown-instruction",
    "misspelled-keyword",
)  # fmt: skip
# A `)` in the wrong place may leave text that parses.
_OPERAND_CODES: Final = (
    "too-few-values", "too-many-values", "type-mismatch", "missing-else", "unknown-label",
    "uninitialized-local",
)  # fmt: skip
# Closed too early or never opened, these leave what looks like a field of its own.
_HOLD_A_FIELD: Final = ("import", "export", "type", "rec")
_MOST_NEIGHBOURS: Final = 3
_LONE_CLOSER: Final = re.compile(r"[\r\n][ \t]*\)[ \t]*[\r\n]")


def propose(scene: Scene) -> Iterator[Candidate]:
    """Proposes repairs to the nesting of the whole field, and so for only one of its errors."""
    if scene.error.code == "missing-then":
        yield from _both_arms(scene)
    error = min(scene.errors, key=_rank)
    if error is not scene.error or error.code not in _UNREAD_CODES + _OPERAND_CODES:
        return
    yield from mend_nesting(_passages(scene))


def _passages(scene: Scene) -> list[Passage]:
    """Returns the field with its broken neighbours, if it has any, and then the field alone."""
    fields = scene.analysis.fields
    position = position_at(fields, scene.field.offset)
    if fields[position] is not scene.field:  # an empty preamble
        position -= 1
    alone = _passage(scene, position, position + 1)
    if scene.error.code not in _UNREAD_CODES:
        return [alone]
    first, end = _reach(scene, position, -1), _reach(scene, position, 1) + 1
    if scene.field.keyword in _HOLD_A_FIELD or scene.text[scene.start : scene.end] in _HOLD_A_FIELD:
        end = max(end, min(position + 2, len(fields)))
    return [_passage(scene, first, end), alone] if end - first > 1 else [alone]


def _both_arms(scene: Scene) -> Iterator[Candidate]:
    """Proposes arms for `(if condition first second)`, as drafts of the language wrote it."""
    ifs = [node for node in path_to(scene.nodes, scene.start) if node.keyword == "if"]
    for node in reversed(ifs):
        lists = [child for child in node.children if child.keyword in OPS]
        if len(lists) == 3 and lists[1].start == scene.start:
            edits = [
                edit
                for arm, keyword in zip(lists[1:], ("then", "else"), strict=True)
                for edit in (
                    Edit(arm.start, arm.start, f"({keyword} "),
                    Edit(arm.end, arm.end, ")"),
                )
            ]
            yield Candidate(
                "Wrap the arms in `(then …)` and `(else …)`", edits, Slip.BOTH_ARMS_BARE
            )


def _passage(scene: Scene, first: int, end: int) -> Passage:
    """Returns the text of some neighbouring fields."""
    analysis, fields = scene.analysis, scene.analysis.fields
    offset = fields[first].offset
    lead = analysis.buffer.slice(max(offset - LONGEST_INDENT, analysis.start), offset)
    indent = lead[len(lead.rstrip(" \t")) :]
    start = offset - scene.field.offset
    scene.work.fields.update(fields[max(first - 1, 0) : end + 1])
    is_module = is_wrapped(fields)
    starts_inside = is_module and first > 1
    ends_inside = is_module and 1 < end < len(fields)
    if first == 0 and end < len(fields) and not is_module:
        # The `(` of `(module` may be what is missing.
        scene.work.fields.add(fields[-1])
        ends_inside = fields[-1].balance < 0
    return Passage(
        indent + scene.slice(start, fields[end - 1].end - scene.field.offset),
        start - len(indent),
        scene.work,
        scene.error.code,
        scene.start,
        may_parse=scene.error.code in _OPERAND_CODES,
        analysis=analysis,
        module=fields[1 if starts_inside else 0].offset - scene.field.offset,
        starts_inside=starts_inside,
        ends_inside=ends_inside,
        follows_lone_closer=_LONE_CLOSER.search(lead) is not None,
    )


def _rank(error: Diagnostic) -> int:
    """Returns a key that sorts first the error that the field's nesting is searched for."""
    codes = ("unclosed-string", "unclosed-comment", "unclosed-annotation", *_UNREAD_CODES)
    if error.code in codes:
        return codes.index(error.code)
    return len(codes) if error.code in _OPERAND_CODES else len(codes) + 1


def _reach(scene: Scene, position: int, step: int) -> int:
    """Returns the last broken field in a direction, since a slip can cut one field in several."""
    fields = scene.analysis.fields
    for _ in range(_MOST_NEIGHBOURS):
        if not 0 <= position + step < len(fields) or not _is_broken(scene, fields[position + step]):
            break
        position += step
    return position


def _is_broken(scene: Scene, field: Field) -> bool:
    scene.work.fields.add(field)
    errors = field.declaration.diagnostics + (field.body.diagnostics if field.body else [])
    return field in scene.analysis.unbalanced_fields() or any(
        error.code in SYNTAX_CODES for error in errors
    )
