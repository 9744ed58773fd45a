"""Definition, declaration, type definition, references, implementations and highlights."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, Final

from lsprotocol import types

from wat_lsp.ide.across.navigation import FilePlace, definition_elsewhere, shared_references
from wat_lsp.ide.across.sharers import shared_item_at
from wat_lsp.ide.addresses.navigation import place_at
from wat_lsp.ide.features import features_at
from wat_lsp.ide.navigation.definition import type_definition
from wat_lsp.ide.navigation.links import linked_instructions
from wat_lsp.ide.navigation.target import reading_size
from wat_lsp.server.jobs import Snapshot
from wat_lsp.server.other_files import Uris, searching
from wat_lsp.server.positions import Encoding, Positions
from wat_lsp.server.server import WatServer
from wat_lsp.system.progress import Progress, no_progress
from wat_lsp.text.lines import LineIndex
from wat_lsp.wasm.source import NOWHERE, Span
from wat_lsp.workspace.document import Document
from wat_lsp.workspace.files import stamp_of
from wat_lsp.workspace.workspace import Workspace

Location = dict[str, Any]
Answer = Location | Awaitable[Location] | None
_PRINTING_COST: Final = 30  # of each byte of a binary, with reading the text again


def register(server: WatServer) -> None:
    server.feature(types.TEXT_DOCUMENT_DEFINITION)(go_to_definition)
    server.feature(types.TEXT_DOCUMENT_DECLARATION)(go_to_declaration)
    server.feature(types.TEXT_DOCUMENT_TYPE_DEFINITION)(go_to_type)
    server.feature(types.TEXT_DOCUMENT_REFERENCES)(find_references)
    server.feature(types.TEXT_DOCUMENT_IMPLEMENTATION)(find_links)
    server.feature(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)(highlight)


def go_to_definition(server: WatServer, params: types.DefinitionParams) -> Answer:
    """Goes past an import, to the file that defines its item."""
    file = server.file(params.text_document.uri)
    if place := definition_elsewhere(file.document, file.offset(params.position)):
        return _locate_elsewhere(server, place)
    return _locate(server, file.uri, params.position, _definition)


def go_to_declaration(server: WatServer, params: types.DeclarationParams) -> Answer:
    """Stops at an import."""
    own = _locate(server, params.text_document.uri, params.position, _definition)
    return own or go_to_definition(
        server, types.DefinitionParams(params.text_document, params.position)
    )


def go_to_type(server: WatServer, params: types.TypeDefinitionParams) -> Location | None:
    return _locate(server, params.text_document.uri, params.position, type_definition)


async def find_references(server: WatServer, params: types.ReferenceParams) -> bytes:
    file = server.file(params.text_document.uri)
    offset = file.offset(params.position)
    document, with_definition = file.document, params.context.include_declaration
    cost = document.length if place_at(document, offset) else reading_size(document, offset)
    job = partial(_references, Uris(server, file.uri), offset, with_definition)
    shared = shared_item_at(document, offset)
    async with searching(server, shared.exporter.path if shared else None) as search_cost:
        cost = (cost or _field_size(document, offset)) + search_cost
        return await server.scheduler.answer(file, job, cost)


async def find_links(server: WatServer, params: types.ImplementationParams) -> bytes:
    file = server.file(params.text_document.uri)
    offset = file.offset(params.position)
    job = partial(_links, file.uri, offset)
    return await server.scheduler.answer(file, job, _field_size(file.document, offset))


def highlight(server: WatServer, params: types.DocumentHighlightParams) -> list[dict[str, Any]]:
    file = server.file(params.text_document.uri)
    return [
        {"range": file.positions.json_range(found.start, found.end), "kind": found.kind}
        for found in features_at(file.document, file.offset(params.position)).highlights()
    ]


def _definition(document: Document, offset: int) -> Span | None:
    return features_at(document, offset).definition()


def _locate_elsewhere(server: WatServer, place: FilePlace) -> Answer:
    job = partial(_location, server.project, place, Uris(server).at(place.path), server.encoding)
    stamp = stamp_of(place.path) if place.path.suffix.lower() == ".wasm" else None
    if stamp and place.export is not None:  # only its printed text has lines
        return server.scheduler.run(job, stamp.size * _PRINTING_COST)
    return job(no_progress)


def _location(
    project: Workspace, place: FilePlace, uri: str, encoding: Encoding, _: Progress
) -> Location:
    document = None if place.export is None else project.document(place.path)
    span = place.span_in(document) if document else NOWHERE
    positions = Positions(document.lines if document else LineIndex(""), encoding)
    return {"uri": uri, "range": positions.json_range(span.start, span.end)}


def _locate(
    server: WatServer,
    uri: str,
    position: types.Position,
    find: Callable[[Document, int], Span | None],
) -> Location | None:
    file = server.file(uri)
    span = find(file.document, file.offset(position))
    return {"uri": uri, "range": file.positions.json_range(span.start, span.end)} if span else None


def _references(uris: Uris, offset: int, with_definition: bool, file: Snapshot) -> list[Location]:
    if shared := shared_item_at(file.document, offset):
        found = shared_references(file.document, offset, shared, with_definition)
    else:
        found = [(file.document, features_at(file.document, offset).references(with_definition))]
    return [
        location
        for document, spans in found
        for location in _locations(
            uris.of(document, file.document), Positions(document.lines, file.encoding), spans
        )
    ]


def _links(uri: str, offset: int, file: Snapshot) -> list[Location]:
    return _locations(uri, file.positions, linked_instructions(file.document, offset))


def _field_size(document: Document, offset: int) -> int:
    place = document.field_at(offset)
    return place[1].length if place else 0


def _locations(uri: str, positions: Positions, spans: list[Span]) -> list[Location]:
    json_range = positions.json_range
    return [{"uri": uri, "range": json_range(span.start, span.end)} for span in spans]
