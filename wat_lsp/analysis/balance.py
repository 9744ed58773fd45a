"""Turns unbalanced parentheses into one error each, in place of those that follow from them.

The place is a first guess. It stands only where the search for a repair finds none, or cannot
afford to look.
"""

import re
from typing import Final

from wat_lsp.analysis.field import Field
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.wording import quote
from wat_lsp.text.buffer import Buffer
from wat_lsp.text.fields import COMMAND
from wat_lsp.text.parens import surplus_paren, unclosed_paren
from wat_lsp.wasm.source import Span

_LONGEST_LINE: Final = 1_000
_OPENING: Final = re.compile(r"\([\w.]*")


def unbalanced_fields(text: Buffer, fields: list[Field]) -> dict[Field, Diagnostic | None]:
    """Maps each field whose other errors are noise to the error that explains it, if it has one."""
    errors: dict[Field, Diagnostic | None] = {}
    unclosed = 0
    unclosed_column = 0
    closes_module = fields[-1] if is_wrapped(fields) else None
    for position, field in enumerate(fields):
        surplus = field.balance + 1 if field is closes_module else field.balance
        if surplus > 0:
            if _lacks_only_module_close(text, fields, field, surplus):
                continue
            errors[field] = _unclosed(text, field, fields[position + 1 : position + 2])
            unclosed += surplus
            unclosed_column = _column(text, fields[0].offset, field)
        elif surplus < 0:
            # A field written inside another is cut off from it, and takes its `)` along.
            is_nested = (
                unclosed + surplus >= 0 and _column(text, fields[0].offset, field) > unclosed_column
            )
            errors[field] = None if is_nested else _surplus(text, field)
            unclosed = max(unclosed + surplus, 0)
    return errors


def unclosed_module(text: Buffer, fields: list[Field]) -> list[Diagnostic]:
    last = fields[-1]
    if not is_wrapped(fields) or not _lacks_only_module_close(text, fields, last, last.balance + 1):
        return []
    if sum(field.balance for field in fields) < 0:
        return []  # it was closed too early, which is reported there
    return [Diagnostic("unclosed-paren", _opening(text, fields[1], 0), "this `(module` has no `)`")]


def is_wrapped(fields: list[Field]) -> bool:
    return len(fields) > 1 and fields[1].keyword == "module"


def foreign_text_error(text: Buffer, fields: list[Field], field: Field) -> Diagnostic:
    """Explains the start of something that is not part of the file's one module."""
    span = _opening(text, field, 0)
    if field.keyword == "component":
        message = "a component cannot be part of a module, or follow one outside a .wast script"
        return Diagnostic("unexpected-token", span, message)
    if field.keyword == "module" and len(fields) > 1 and not is_wrapped(fields):
        return _late_module_error(text, fields[1].offset - field.offset, field, span)
    what = "commands" if field.keyword == COMMAND else "several modules"
    error = Diagnostic("unexpected-token", span, "a .wat file holds one module and nothing else")
    return error.advise(f"{what} belong in a .wast script")


def _late_module_error(text: Buffer, first: int, field: Field, span: Span) -> Diagnostic:
    """Explains a `(module` below some fields, of which the first is at `first` from it."""
    error = Diagnostic("unexpected-token", span, "the fields above belong inside this module")
    start = field.offset
    head = re.match(r"\(module(?: \$[\w.]+)?\r?\n", text.slice(start, start + _LONGEST_LINE))
    if head is not None:
        edits = [Edit(first, first, head.group()), Edit(0, head.end(), "")]
        error.read_as("Move `(module` above them", edits, False)
    return error


def _lacks_only_module_close(text: Buffer, fields: list[Field], field: Field, surplus: int) -> bool:
    if surplus != 1 or field is not fields[-1] or not is_wrapped(fields):
        return False
    source = text.slice(field.offset, field.end)
    if field.keyword == "module":
        return True
    is_indented = text.slice(field.offset - 1, field.offset) in (" ", "\t")
    ends_like_module = is_indented and source.rstrip().endswith(("\n)", "\r)"))
    return not ends_like_module and not unclosed_paren(source)[1]


def _unclosed(text: Buffer, field: Field, following: list[Field]) -> Diagnostic:
    span = _opening(text, field, unclosed_paren(text.slice(field.offset, field.end))[0])
    message = f"this {quote(text.slice(span.start, span.end))} has no `)`"
    diagnostic = Diagnostic("unclosed-paren", span, message)
    for other in following:
        diagnostic.relate(
            _opening(text, other, 0), "the next field starts here; fields do not nest"
        )
    return diagnostic


def _surplus(text: Buffer, field: Field) -> Diagnostic:
    at = surplus_paren(text.slice(field.offset, field.end))
    return Diagnostic("extra-paren", Span(field, at, at + 1), "this `)` is one too many")


def _column(text: Buffer, module_start: int, field: Field) -> int:
    """Returns a field's column, by its module's text alone: the result outlives edits around it."""
    before = text.slice(max(field.offset - _LONGEST_LINE, module_start), field.offset)
    return len(before) - max(before.rfind("\n"), before.rfind("\r"))


def _opening(text: Buffer, field: Field, at: int) -> Span:
    match = _OPENING.match(text.slice(field.offset + at, min(field.offset + at + 100, field.end)))
    return Span(field, at, at + (len(match.group()) if match else 0))
