"""What a proposer sees: one error, and the text around it."""

from __future__ import annotations

from functools import cached_property
from typing import Final

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.recut import position_at
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.payloads import Mismatch
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.repair.evidence import Evidence, Sign
from wat_lsp.repair.trial import TrialOutcome, Trials
from wat_lsp.repair.work import Work
from wat_lsp.syntax.code import Code
from wat_lsp.syntax.source import Range, Source
from wat_lsp.syntax.tree import Node, Tree
from wat_lsp.wasm.code import Body
from wat_lsp.wasm.module import Func
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.spaces import IndexSpace, Space
from wat_lsp.wasm.types import F32, F64, I32, I64, ValType, function_type

_NEIGHBOURS: Final = 4
_NEARBY: Final = 8_000
LONGEST_INDENT: Final = 200


class Scene:
    """One error and its field, from whose start every offset counts.

    Whatever takes work is found on first use. A proposer must read other fields only through the
    scene, which notes that the search's result depends on them.
    """

    def __init__(self, trials: Trials, work: Work, error: Diagnostic) -> None:
        self.analysis = trials.analysis
        self.module = trials.analysis.module
        self.error = error
        self.mismatch = error.payload if isinstance(error.payload, Mismatch) else Mismatch((), ())
        self.field = trials.home(error)
        self.errors = trials.errors[self.field]  # this one among them
        self.text = self.analysis.buffer.slice(self.field.offset, self.field.end)
        self.start, self.end = self.range(error.span)
        self.work = work
        self._trials = trials
        self._outcomes: dict[tuple[Edit, ...], TrialOutcome | None] = {}
        work.fields.add(self.field)

    def range(self, span: Span) -> Range:
        return span.start - self.field.offset, span.end - self.field.offset

    def slice(self, start: int, end: int) -> str:
        """Returns a range of the text, as far as it is inside the module."""
        if start >= 0 and end <= len(self.text):
            return self.text[start:end]
        start = max(start, self.analysis.start - self.field.offset)
        end = min(end, self.analysis.end - self.field.offset)
        self.span(start, end)
        self.span(end, end)
        return self.analysis.buffer.slice(self.field.offset + start, self.field.offset + end)

    def text_of(self, field: Field) -> str:
        if field is self.field:
            return self.text
        self.work.fields.add(field)
        return self.analysis.buffer.slice(field.offset, field.end)

    def span(self, start: int, end: int) -> Span:
        """Returns a range that follows the field that it starts in."""
        owner = self.analysis.field_at(self.field.offset + start) or self.field
        self.work.fields.add(owner)
        shift = self.field.offset - owner.offset
        return Span(owner, start + shift, end + shift)

    def has_item_named(self, name: str) -> bool:
        return any(name in names.indices for names in self.analysis.scope.spaces)

    def users(self, space: IndexSpace, index: int) -> list[Field]:
        return self._trials.users(self.work, space, index)

    def all_errors(self) -> list[Diagnostic]:
        self.work.reads_errors = True
        self.work.fields.update(self._trials.errors)
        return [error for errors in self._trials.errors.values() for error in errors]

    def attempt(self, edits: list[Edit], may_reveal: bool = False) -> TrialOutcome | None:
        """Tries edits, and returns which errors they mend and add, or None past the budget.

        Trying the same edits again is free.
        """
        ordered = tuple(sorted(edits, key=lambda edit: edit[:2]))
        if ordered not in self._outcomes:
            base = self.field.offset
            moved = [edit.moved(base) for edit in ordered]
            self._outcomes[ordered] = self._trials.run(self.work, moved, may_reveal)
        return self._outcomes[ordered]

    @cached_property
    def source(self) -> Source:
        return self.source_of(self.field)

    def source_of(self, field: Field) -> Source:
        """Returns a field's text, for edits whose offsets count from that field's start."""
        start = max(field.offset - LONGEST_INDENT, self.analysis.start)
        lead = Source(self.analysis.buffer.slice(start, field.offset))
        end = len(lead.text)
        margin = lead.indent_at(end) if lead.starts_line(end) else None
        return Source(self.text_of(field), margin=margin)

    @cached_property
    def nodes(self) -> list[Node]:
        """The field's syntax tree."""
        self.work.charge(len(self.text))
        return Tree(self.text).nodes

    @cached_property
    def code(self) -> Code | None:
        """The instructions of a function's body, or of a global's initial value."""
        field = self.field
        if field.body_start >= 0:
            self.work.charge(len(self.text))
            body = self.analysis.function(field.index).body
            return Code(self.source, self.module, self.module.funcs[field.index], body)
        item = self.module.globals[field.index] if field.space == Space.GLOBAL else None
        if item is None or item.init is None or self.mismatch.noticed_at < 0:
            return None
        func = Func(function_type(item.type.pushed))
        func.span = item.span
        return Code(self.source, self.module, func, Body([], item.init))

    @cached_property
    def surroundings(self) -> str:
        """The text of this field and of a few on each side, which shows the author's style."""
        fields = self.analysis.fields
        position = position_at(fields, self.field.offset)
        near = fields[max(position - _NEIGHBOURS, 0) : position + _NEIGHBOURS + 1]
        self.work.fields.update(near)
        start = max(near[0].offset, self.field.offset - _NEARBY)
        return self.analysis.buffer.slice(start, min(near[-1].end, self.field.end + _NEARBY))

    def word_rarity(self, word: str) -> Evidence:
        """Returns the signs that break ties in favour of the words that the author uses."""
        around = self.surroundings
        other = {"_s": "_u", "_u": "_s"}.get(word[-2:])
        is_rarer = other is not None and (
            (around.count(word[:-2] + other), around.count(other))
            > (around.count(word), around.count(word[-2:]))
        )
        is_new = word not in self.text
        return Sign.WORD_NOT_IN_FIELD.when(is_new) + Sign.RARER_SIGNEDNESS.when(is_rarer)

    @cached_property
    def number_types(self) -> list[ValType]:
        """The number types, starting with the one that the field uses most."""
        return sorted((I32, F64, I64, F32), key=lambda type: -self.text.count(type.name))

    def type_rarity(self, type: ValType) -> Evidence:
        """Returns the signs that break ties in favour of the types that the field uses."""
        types = self.number_types
        return Sign.RARER_TYPE.times(types.index(type) if type in types else len(types))
