"""Who calls whom, and which type extends which. An entry is found again by its token's offset."""

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.ide.navigation.links import Tables
from wat_lsp.ide.navigation.symbols import ItemSymbols, Symbol
from wat_lsp.ide.navigation.target import Target, reading_size, target_at
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.spaces import IndexSpace, Space
from wat_lsp.workspace.document import Document

Calls = list[tuple[Symbol, list[Span]]]


def function_at(document: Document, offset: int) -> Symbol | None:
    """Returns the function that the cursor names, or else the one that it is in."""
    if target := _item_at(document, offset, Space.FUNC):
        return ItemSymbols(target.analysis).of(Space.FUNC, target.token.index)
    analysis, field = document.field_at(offset) or (None, None)
    if analysis is None or field is None or field.space != Space.FUNC:
        return None
    symbol = ItemSymbols(analysis).of(Space.FUNC, field.index)
    return symbol if offset <= symbol.extent[1] else None


def callers_size(document: Document, offset: int) -> int:
    """Returns how much text `incoming_calls` may have to read."""
    target = _item_at(document, offset, Space.FUNC)
    is_in_table = target and Tables(target.analysis.module).holding(target.token.index)
    return document.length if is_in_table else reading_size(document, offset)


def incoming_calls(document: Document, offset: int) -> Calls:
    target = _item_at(document, offset, Space.FUNC)
    return callers_of(target) if target else []


def callers_of(target: Target) -> Calls:
    analysis, callee = target.analysis, target.token.index
    symbols, tables = ItemSymbols(analysis), Tables(analysis.module)
    fields = set(target.fields())
    for table in tables.holding(callee):
        fields.update(analysis.fields_using(Space.TABLE, table))
    return [
        (symbols.of(Space.FUNC, field.index), calls)
        for field in analysis.fields
        if field in fields and (calls := _calls_in(analysis, tables, field).get(callee))
    ]


def outgoing_calls(document: Document, offset: int) -> Calls:
    target = _item_at(document, offset, Space.FUNC)
    field = target.analysis.field_of(Space.FUNC, target.token.index) if target else None
    if target is None or field is None:
        return []
    symbols = ItemSymbols(target.analysis)
    calls = _calls_in(target.analysis, Tables(target.analysis.module), field)
    return [(symbols.of(Space.FUNC, callee), spans) for callee, spans in calls.items()]


def type_at(document: Document, offset: int) -> Symbol | None:
    target = _item_at(document, offset, Space.TYPE)
    return ItemSymbols(target.analysis).of(Space.TYPE, target.token.index) if target else None


def supertypes(document: Document, offset: int) -> list[Symbol]:
    target = _item_at(document, offset, Space.TYPE)
    if target is None:
        return []
    symbols = ItemSymbols(target.analysis)
    parents = target.analysis.module.types[target.token.index].supertypes
    return [symbols.of(Space.TYPE, parent.index) for parent in parents if not parent.implicit]


def subtypes(document: Document, offset: int) -> list[Symbol]:
    target = _item_at(document, offset, Space.TYPE)
    if target is None:
        return []
    symbols = ItemSymbols(target.analysis)
    types = target.analysis.module.types
    parent = types[target.token.index]
    return [symbols.of(Space.TYPE, child.index) for child in types if parent in child.supertypes]


def _item_at(document: Document, offset: int, space: IndexSpace) -> Target | None:
    target = target_at(document, offset)
    if target is None or target.token.space != space:
        return None
    return target if target.analysis.field_of(space, target.token.index) else None


def _calls_in(analysis: Analysis, tables: Tables, field: Field) -> dict[int, list[Span]]:
    """Returns the calls, by callee. One through a table counts for each function that fits."""
    calls: dict[int, list[Span]] = {}
    if field.body_start >= 0:
        instrs = analysis.function(field.index).body.instrs
        for call in sorted((one for one in instrs if one.op.calls), key=lambda one: one.start):
            is_direct = call.op.space == Space.FUNC and call.index >= 0
            for callee in [call.index] if is_direct else tables.callees(call):
                calls.setdefault(callee, []).append(Span(field, call.start, call.end))
    return calls
