"""Formatting a document or a range."""

from functools import partial
from typing import Any

from lsprotocol import types

from wat_lsp.ide.formatting import editor_style, format_document, format_range, style_of
from wat_lsp.server.files import OpenFile
from wat_lsp.server.jobs import Snapshot
from wat_lsp.server.server import WatServer
from wat_lsp.server.text_edits import text_edits
from wat_lsp.syntax.style import Style


def register(server: WatServer) -> None:
    server.feature(types.TEXT_DOCUMENT_FORMATTING)(formatting)
    server.feature(types.TEXT_DOCUMENT_RANGE_FORMATTING)(range_formatting)


async def formatting(server: WatServer, params: types.DocumentFormattingParams) -> bytes:
    return await _format(server, server.file(params.text_document.uri), params.options, None)


async def range_formatting(server: WatServer, params: types.DocumentRangeFormattingParams) -> bytes:
    file = server.file(params.text_document.uri)
    return await _format(server, file, params.options, file.offsets(params.range))


async def _format(
    server: WatServer,
    file: OpenFile,
    options: types.FormattingOptions,
    offsets: tuple[int, int] | None,
) -> bytes:
    if file.is_read_only:
        return b"[]"
    if faulty := server.configuration.faulty_file(file.folder):
        # A mistyped setting must not restyle the file, and an error could hold up saving it.
        server.editor.warn(f"Not formatted, since {faulty} has an error")
        return b"[]"
    server.configuration.refresh()
    editor = editor_style(options.tab_size, options.insert_spaces)
    job = partial(_edits, style_of(file.settings, editor), offsets)
    return await server.scheduler.answer(file, job, title="Formatting")


def _edits(style: Style, offsets: tuple[int, int] | None, file: Snapshot) -> list[dict[str, Any]]:
    document = file.document
    edits = format_range(document, style, *offsets) if offsets else format_document(document, style)
    return text_edits(document.text, file.positions, edits)
