"""The call hierarchy and the type hierarchy."""

from functools import partial
from typing import Any

from lsprotocol import types

from wat_lsp.ide.across import navigation
from wat_lsp.ide.across.sharers import shared_item_at
from wat_lsp.ide.navigation import hierarchy
from wat_lsp.ide.navigation.symbols import Symbol
from wat_lsp.server.files import OpenFile
from wat_lsp.server.jobs import Cost, Query, Snapshot
from wat_lsp.server.other_files import Uris, searching
from wat_lsp.server.positions import Positions
from wat_lsp.server.scheduler import encoded_answer
from wat_lsp.server.server import WatServer
from wat_lsp.server.symbols import symbol_json
from wat_lsp.system.paths import path_of
from wat_lsp.wasm.source import Span
from wat_lsp.workspace.document import Document
from wat_lsp.workspace.files import is_source_name
from wat_lsp.workspace.settings import DEFAULT_SETTINGS

Entries = list[dict[str, Any]]


def register(server: WatServer) -> None:
    server.feature(types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY)(prepare_calls)
    server.feature(types.CALL_HIERARCHY_INCOMING_CALLS)(incoming)
    server.feature(types.CALL_HIERARCHY_OUTGOING_CALLS)(outgoing)
    server.feature(types.TEXT_DOCUMENT_PREPARE_TYPE_HIERARCHY)(prepare_types)
    server.feature(types.TYPE_HIERARCHY_SUPERTYPES)(supertypes)
    server.feature(types.TYPE_HIERARCHY_SUBTYPES)(subtypes)


def prepare_calls(server: WatServer, params: types.CallHierarchyPrepareParams) -> Entries | None:
    file = server.file(params.text_document.uri)
    found = navigation.function_at(file.document, file.offset(params.position))
    if found is None:
        return None
    return [_entry(Uris(server, file.uri), Snapshot.of(file), *found)]


async def incoming(server: WatServer, params: types.CallHierarchyIncomingCallsParams) -> bytes:
    file, offset = _find_function(server, params.item)
    shared = shared_item_at(file.document, offset)
    job = partial(_incoming, Uris(server, params.item.uri), offset)
    async with searching(server, shared.exporter.path if shared else None) as search_cost:
        cost = hierarchy.callers_size(file.document, offset) + search_cost
        return await _answer(server, params.item.uri, file, job, cost)


async def outgoing(server: WatServer, params: types.CallHierarchyOutgoingCallsParams) -> bytes:
    file, offset = _find_function(server, params.item)
    end = file.positions.offset(params.item.range.end.line, params.item.range.end.character)
    job = partial(_outgoing, Uris(server, params.item.uri), offset)
    return await _answer(server, params.item.uri, file, job, end - offset)


def prepare_types(server: WatServer, params: types.TypeHierarchyPrepareParams) -> Entries | None:
    file = server.file(params.text_document.uri)
    symbol = hierarchy.type_at(file.document, file.offset(params.position))
    return _entries(file, [symbol]) if symbol else None


def supertypes(server: WatServer, params: types.TypeHierarchySupertypesParams) -> Entries:
    file, offset = _find_again(server, params.item)
    return _entries(file, hierarchy.supertypes(file.document, offset))


def subtypes(server: WatServer, params: types.TypeHierarchySubtypesParams) -> Entries:
    file, offset = _find_again(server, params.item)
    return _entries(file, hierarchy.subtypes(file.document, offset))


def _find_function(server: WatServer, entry: types.CallHierarchyItem) -> tuple[Snapshot, int]:
    """Finds an entry again. An earlier answer may have given it in a file that is not open."""
    path = None if entry.uri in server.files else path_of(entry.uri)
    if path and is_source_name(path.name) and (closed := server.project.document(path)):
        file = Snapshot(closed, DEFAULT_SETTINGS, server.encoding)
    else:
        file = Snapshot.of(server.file(entry.uri))
    start = entry.selection_range.start
    return file, file.positions.offset(start.line, start.character)


async def _answer(server: WatServer, uri: str, file: Snapshot, query: Query, cost: Cost) -> bytes:
    if uri in server.files:
        return await server.scheduler.answer(server.files[uri], query, cost)
    return await server.scheduler.run(partial(encoded_answer, query, file), cost)


def _find_again(server: WatServer, entry: types.TypeHierarchyItem) -> tuple[OpenFile, int]:
    file = server.file(entry.uri)
    return file, file.offset(entry.selection_range.start)


def _entries(file: OpenFile, symbols: list[Symbol]) -> Entries:
    return [symbol_json(file.positions, symbol) | {"uri": file.uri} for symbol in symbols]


def _entry(uris: Uris, file: Snapshot, document: Document, symbol: Symbol) -> dict[str, Any]:
    positions = Positions(document.lines, file.encoding)
    return symbol_json(positions, symbol) | {"uri": uris.of(document, file.document)}


def _incoming(uris: Uris, offset: int, file: Snapshot) -> Entries:
    return [
        {"from": _entry(uris, file, caller, symbol), "fromRanges": _ranges(file, caller, calls)}
        for caller, symbol, calls in navigation.incoming_calls(file.document, offset)
    ]


def _outgoing(uris: Uris, offset: int, file: Snapshot) -> Entries:
    caller = file.document
    return [
        {"to": _entry(uris, file, callee, symbol), "fromRanges": _ranges(file, caller, calls)}
        for callee, symbol, calls in navigation.outgoing_calls(caller, offset)
    ]


def _ranges(file: Snapshot, document: Document, spans: list[Span]) -> Entries:
    positions = Positions(document.lines, file.encoding)
    return [positions.json_range(span.start, span.end) for span in spans]
