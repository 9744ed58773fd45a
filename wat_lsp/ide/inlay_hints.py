"""Inlay hints: the stack, the name behind an index, the label at `end`, types and strings."""

import re
from bisect import bisect_left
from functools import cached_property
from typing import Final, NamedTuple

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.check.observe import StackState, stack_states
from wat_lsp.ide.addresses.strings import text_at
from wat_lsp.ide.navigation.blocks import closes_list
from wat_lsp.ide.navigation.items import declared_name, fields_between, item_type, outside_names
from wat_lsp.syntax.positions import is_parenthesis, position_after
from wat_lsp.text.references import Reference, Role
from wat_lsp.wasm import ops
from wat_lsp.wasm.blocks import openers_around
from wat_lsp.wasm.code import Body, Instr
from wat_lsp.wasm.data_layout import Layout
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import spell_id
from wat_lsp.wasm.types import spell_top
from wat_lsp.workspace.document import Document
from wat_lsp.workspace.settings import Settings

MOST_HINTS: Final = 10_000
_MOST_VALUES: Final = 8
_INDEX_COMMENT: Final = re.compile(r"\s*\(;\s*\d+\s*;\)")


class Hint(NamedTuple):
    offset: int
    label: str
    is_type: bool = False


def inlay_hints(document: Document, settings: Settings, start: int, end: int) -> list[Hint]:
    """Returns the first MOST_HINTS in the range, in order."""
    hints: list[Hint] = []
    for analysis in document.analyses():
        if analysis.end < start or end < analysis.start:
            continue
        hinter = _Hinter(analysis, settings, start, end)
        for field in fields_between(analysis, start, end):
            found = [hint for hint in hinter.hints_in(field) if start <= hint.offset <= end]
            hints += sorted(found, key=lambda hint: hint.offset)
            if len(hints) >= MOST_HINTS:
                return hints[:MOST_HINTS]
    return hints


class _Hinter:
    def __init__(self, analysis: Analysis, settings: Settings, start: int, end: int) -> None:
        self._analysis = analysis
        self._module = analysis.module
        self._settings = settings
        self._start = start
        self._end = end

    @cached_property
    def _outside_names(self) -> dict[tuple[int, int], str]:
        return outside_names(self._module)

    @cached_property
    def _layout(self) -> Layout:
        return Layout(self._module)

    def hints_in(self, field: Field) -> list[Hint]:
        settings = self._settings
        hints: list[Hint] = []
        # The references come first, so that a body is read once.
        references = self._references(field)
        body = self._analysis.function(field.index).body if field.body_start >= 0 else None
        labels = self._label_names(body, references)
        for reference in references:
            if settings.inlay_hints_names and not reference.name:
                hints.append(Hint(reference.end, self._name(reference, body, labels)))
            if settings.inlay_hints_types and reference.role != Role.DEFINITION:
                hints.append(Hint(reference.end, self._type(field, reference, body), True))
        if body is not None:
            first = position_after(body.instrs, self._start - field.offset)
            last = min(
                position_after(body.instrs, self._end - field.offset + 1), first + MOST_HINTS
            )
            if settings.inlay_hints_labels:
                hints += self._ends(field, body, first, last)
            if settings.inlay_hints_strings:
                hints += self._strings(field, body.instrs, range(first, last))
            if settings.inlay_hints_stack:
                hints += self._stacks(field, body, first, last)
        elif field.space == Space.GLOBAL and settings.inlay_hints_strings:
            init = self._module.globals[field.index].init or []
            hints += self._strings(field, init, range(len(init) - 1))
        return [hint for hint in hints if hint.label]

    def _references(self, field: Field) -> list[Reference]:
        if not (self._settings.inlay_hints_names or self._settings.inlay_hints_types):
            return []
        references = self._analysis.references_in(field)
        first = bisect_left(references, self._start, key=lambda reference: reference.end)
        last = bisect_left(references, self._end + 1, key=lambda reference: reference.start)
        return [found for found in references[max(first - 1, 0) : last] if found.index >= 0]

    def _label_names(self, body: Body | None, references: list[Reference]) -> dict[int, str]:
        """Returns the names of the labels that are used by number."""
        instrs = body.instrs if body else []
        wanted = {use.index for use in references if use.space == Space.LABEL and not use.name}
        return {i.start: i.detail.label for i in instrs if i.start in wanted} if wanted else {}

    def _name(self, reference: Reference, body: Body | None, labels: dict[int, str]) -> str:
        space, index = reference.space, reference.index
        if reference.role == Role.DEFINITION:
            is_shown = space == Space.LABEL or _INDEX_COMMENT.match(
                self._analysis.text, reference.end
            )
            return "" if is_shown else f"(;{index};)"
        if space == Space.LOCAL:
            name = body.local_names.get(index, "") if body else ""
        elif space == Space.LABEL:
            name = labels.get(index, "")
        else:
            name = declared_name(self._module, reference)
        if name:
            return spell_id(name)
        may_be_linked = space == Space.FUNC or space == Space.GLOBAL
        return self._outside_names.get((space, index), "") if may_be_linked and body else ""

    def _type(self, field: Field, reference: Reference, body: Body | None) -> str:
        module, index = self._module, reference.index
        if reference.space == Space.GLOBAL:
            return item_type(module, Space.GLOBAL, index)
        if reference.space == Space.FIELD:
            return str(module.types[reference.owner].fields[index])
        if reference.space != Space.LOCAL or body is None:
            return ""
        params = [param.type for param in field.params]
        params = params or list(module.funcs[field.index].type.signature.params)
        return str(params[index] if index < len(params) else body.locals[index - len(params)])

    def _strings(self, field: Field, instrs: list[Instr], positions: range) -> list[Hint]:
        module = self._module
        return [
            Hint(field.offset + instrs[at].end, text_at(module, self._layout, instrs, at))
            for at in (positions if module.datas else ())
            if instrs[at].op is ops.I32_CONST or instrs[at].op is ops.GLOBAL_GET
        ]

    def _ends(self, field: Field, body: Body, first: int, last: int) -> list[Hint]:
        """Returns the label to show at each bare `end` or `)` whose opener is on another line."""
        instrs, text, origin = body.instrs, self._analysis.text, field.offset
        outer = openers_around(instrs, first)
        opened: list[int] = []
        hints: list[Hint] = []
        for position, instr in enumerate(instrs[first:last], first):
            if instr.op.opens:
                opened.append(position)
            if not instr.op.closes:
                continue
            opener = opened.pop() if opened else next(outer, None)
            end = origin + instr.end
            if opener is None:
                name, start = self._module.funcs[field.index].name, origin
                is_bare = text[origin + instr.start] == ")"
            else:
                name, start = instrs[opener].detail.label, origin + instrs[opener].start
                is_bare = (
                    closes_list(instrs[opener], instr) or text[origin + instr.start : end] == "end"
                )
            if name and is_bare and any(text.find(c, start, end) >= 0 for c in "\n\r"):
                hints.append(Hint(end, spell_id(name)))
        return hints

    def _stacks(self, field: Field, body: Body, first: int, last: int) -> list[Hint]:
        instrs = body.instrs
        flat = [
            position
            for position in range(first, min(last, len(instrs) - 1))
            if instrs[position].fold_start < 0
            and instrs[position].op is not ops.INVALID
            and not is_parenthesis(instrs[position])
        ]
        if not flat:
            return []
        func = self._module.funcs[field.index]
        states = stack_states(self._module, func, body, flat[0] + 1, flat[-1])
        return [
            Hint(field.offset + instrs[position].end, _spell(states[position - flat[0]]), True)
            for position in flat
        ]


def _spell(state: StackState) -> str:
    if state.unreachable and not state.types:
        return "unreachable"
    return spell_top(state.types, _MOST_VALUES)
