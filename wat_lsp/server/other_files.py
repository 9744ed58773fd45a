"""Answers that reach into other files than the request's own, open or not."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.server.errors import DocumentChanged, RequestFailed
from wat_lsp.server.files import OpenFile
from wat_lsp.server.jobs import Cost
from wat_lsp.server.positions import Encoding, Json, Positions
from wat_lsp.server.scheduler import MOST_QUICK_COST
from wat_lsp.server.server import WatServer
from wat_lsp.server.text_edits import text_edits
from wat_lsp.system.paths import uri_of
from wat_lsp.workspace.document import Document
from wat_lsp.workspace.importers import search_cost
from wat_lsp.workspace.imports import absolute


class Uris:
    """Gives a file's URI, in the editor's own spelling if the file is open. It pickles."""

    def __init__(self, server: WatServer, asking: str = "") -> None:
        """`asking` is the URI of the request's document, which may have no path."""
        self._asking = asking
        self._open = {absolute(one.path): uri for uri, one in server.files.items() if one.path}

    def of(self, document: Document, asking: Document) -> str:
        return self._asking if document is asking or not document.path else self.at(document.path)

    def at(self, path: Path) -> str:
        return self._open.get(path := absolute(path)) or uri_of(path)


@asynccontextmanager
async def searching(
    server: WatServer, exporter: Path | None, for_edits: bool = False
) -> AsyncIterator[Cost]:
    """Goes around a job that finds a file's importers, and gives what that adds to its cost.

    An edit to any open file meanwhile raises DocumentChanged. For None, nothing is searched.
    """
    with unchanged(server.files.values() if exporter else []):
        if exporter and not await server.prepare_search(0) and for_edits:
            raise RequestFailed("the built-in server cannot search all of a project this large")
        yield search_cost(server.project, exporter, MOST_QUICK_COST) if exporter else 0


@contextmanager
def unchanged(files: Iterable[OpenFile]) -> Iterator[None]:
    """Raises DocumentChanged at its end if one of the files has been edited meanwhile."""
    versions = {file: file.version for file in files}
    yield
    if any(file.version != version for file, version in versions.items()):
        raise DocumentChanged()


def edits_by_path(
    edits: Mapping[Document, list[Edit]], encoding: Encoding
) -> dict[Path, list[Json]]:
    """Returns other documents' edits as LSP has them."""
    return {
        document.path: text_edits(document.text, Positions(document.lines, encoding), own)
        for document, own in edits.items()
        if own and document.path
    }


def workspace_edit(
    server: WatServer,
    file: OpenFile,
    edits: list[Json],
    elsewhere: Mapping[Path, list[Json]] | None = None,
) -> Json:
    changes = {file.uri: edits} if edits or not elsewhere else {}
    if elsewhere:
        uris = Uris(server)
        changes |= {uris.at(path): own for path, own in elsewhere.items()}
    if not server.capability("workspace.workspaceEdit.documentChanges"):
        return {"changes": changes}
    versions = {uri: server.files[uri].version for uri in changes if uri in server.files}
    return {
        "documentChanges": [
            {"textDocument": {"uri": uri, "version": versions.get(uri)}, "edits": own}
            for uri, own in changes.items()
        ]
    }
