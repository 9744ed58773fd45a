"""Rename."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from lsprotocol import types

from wat_lsp.ide.across.rename import prepare_export_rename, rename_export, renamed_export_at
from wat_lsp.ide.features import features_at
from wat_lsp.ide.navigation.new_name import CannotRename
from wat_lsp.ide.navigation.target import reading_size
from wat_lsp.server.errors import DocumentChanged, RequestFailed
from wat_lsp.server.files import OpenFile
from wat_lsp.server.jobs import Snapshot
from wat_lsp.server.other_files import edits_by_path, searching, workspace_edit
from wat_lsp.server.positions import Json
from wat_lsp.server.server import WatServer
from wat_lsp.server.text_edits import text_edits
from wat_lsp.system.progress import Progress


def register(server: WatServer) -> None:
    server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)(prepare)
    server.feature(types.TEXT_DOCUMENT_RENAME)(perform)


def prepare(server: WatServer, params: types.PrepareRenameParams) -> dict[str, Any]:
    file = _editable(server, params.text_document.uri)
    document, offset = file.document, file.offset(params.position)
    with _refusals():
        if export := renamed_export_at(document, offset):
            token = prepare_export_rename(document, export)
        else:
            token = features_at(document, offset).prepare_rename()
    return {"range": file.positions.json_range(token.start, token.end), "placeholder": token.text}


async def perform(server: WatServer, params: types.RenameParams) -> bytes | dict[str, Any]:
    file = _editable(server, params.text_document.uri)
    offset = file.offset(params.position)
    with _refusals():
        export = renamed_export_at(file.document, offset)
    if export is None:
        job = partial(_workspace_edit, file.uri, offset, params.new_name)
        return await server.scheduler.answer(file, job, reading_size(file.document, offset))
    async with searching(server, export.path, for_edits=True) as cost:
        export_job = partial(_export_edits, offset, params.new_name)
        own, elsewhere = await server.scheduler.run_on(file, export_job, cost)
    return workspace_edit(server, file, own, elsewhere)


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except CannotRename as refusal:
        raise RequestFailed(str(refusal)) from None


def _editable(server: WatServer, uri: str) -> OpenFile:
    file = server.file(uri)
    if file.is_read_only:
        raise RequestFailed("this text is read-only; to edit it, save a copy as a .wat file")
    return file


def _workspace_edit(uri: str, offset: int, name: str, file: Snapshot) -> dict[str, Any]:
    with _refusals():
        edits = features_at(file.document, offset).rename(name)
    json_range = file.positions.json_range
    changes = [{"range": json_range(edit.start, edit.end), "newText": edit.text} for edit in edits]
    return {"changes": {uri: changes}}


def _export_edits(
    offset: int, name: str, file: Snapshot, _: Progress
) -> tuple[list[Json], dict[Path, list[Json]]]:
    """Returns the edits of the request's own document, and those of the others."""
    document = file.document
    with _refusals():
        export = renamed_export_at(document, offset)
        if export is None:  # the other file has changed on disk
            raise DocumentChanged()
        edits = rename_export(document, export, name)
    own = text_edits(document.text, file.positions, edits.pop(document, []))
    return own, edits_by_path(edits, file.encoding)
