"""Makes one error of the errors that share a cause. No other code merges errors."""

from collections.abc import Hashable
from typing import Final

from wat_lsp.analysis.field import Field
from wat_lsp.diagnostics.edit import Edit, Fix
from wat_lsp.diagnostics.payloads import Undefined
from wat_lsp.diagnostics.record import Diagnostic, in_order
from wat_lsp.diagnostics.wording import quote
from wat_lsp.text.buffer import Buffer
from wat_lsp.text.dialects.fields import target_edits
from wat_lsp.text.reader import Reader
from wat_lsp.text.scanner import Token
from wat_lsp.text.scope import Scope, TypeTable

MOST_RELATED: Final = 20


def merge_by_cause(text: Buffer, found: list[Diagnostic]) -> list[Diagnostic]:
    """Returns the first error of each cause, with the others as its related places.

    The result is in the order of the text. No member of `found` is changed.
    """
    groups: dict[Hashable, list[Diagnostic]] = {}
    for one in in_order(found):
        groups.setdefault(one if one.cause is None else (one.code, one.cause), []).append(one)
    return [group[0] if group[0].cause is None else _one(text, group) for group in groups.values()]


def _one(text: Buffer, group: list[Diagnostic]) -> Diagnostic:
    merged = group[0].copy()
    if merged.code == "duplicate-name":
        merged = _as_old_segments(text, group) or merged
    elif merged.rewrites:
        first = merged.rewrites[0]
        # A field that is read twice, as a function's header is, may report one place twice.
        by_place = {one.span.start: one.rewrites[0] for one in group if one.rewrites}
        edits = [
            edit.moved(-first.origin.offset) for fix in by_place.values() for edit in fix.edits
        ]
        merged.rewrites = [Fix(first.title, edits, first.origin, first.is_preferred)]
    is_use = isinstance(merged.payload, Undefined)
    for other in group[1 : MOST_RELATED + 1]:
        merged.relate_once(other.span, "it is also used here" if is_use else "the same holds here")
    return merged


def _as_old_segments(text: Buffer, group: list[Diagnostic]) -> Diagnostic | None:
    """Returns the error for segments that all have their memory's or table's name, if it fits.

    In WebAssembly 1.0 a segment had no name, and `(data $m …)` meant the memory.
    """
    first = group[0]
    origin = first.span.origin
    edits: list[Edit] = []
    for span in [first.declaration, *(one.span for one in group)]:
        if span is None or not isinstance(field := span.origin, Field):
            return None
        target = {"data": "memory", "elem": "table"}.get(field.keyword)
        reader = Reader(text.slice(field.offset, field.end), field, Scope(TypeTable()), False)
        reader.seek(span.relative_end)
        if not target or reader.kind != Token.OPEN or reader.peek_keyword() in (target, "ref"):
            return None
        reader.seek(span.relative_start)
        edits += [edit.moved(field.offset - origin.offset) for edit in target_edits(reader, target)]
    name = text.slice(first.span.start, first.span.end)
    new = quote(f"({target} {name})")
    summary = f"{quote(name)} here is an old spelling of {new}"
    merged = Diagnostic("old-syntax", first.span, summary)
    merged.advise("it now names the segment itself, and two cannot share a name")
    merged.related = list(first.related)
    return merged.read_as(f"Change to {new} in each segment", edits)
