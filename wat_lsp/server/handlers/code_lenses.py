"""Code lenses. The list holds only places: an editor resolves those that it shows."""

import json
from functools import partial
from typing import Any, Final

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from wat_lsp.ide.code_lenses import (
    LENS_KINDS,
    Figure,
    LensKind,
    bytes_title,
    code_lenses,
    references_title,
)
from wat_lsp.ide.navigation.references import references
from wat_lsp.ide.navigation.target import reading_size, target_at
from wat_lsp.server.arguments import CommandArgument
from wat_lsp.server.command_jobs import write_file
from wat_lsp.server.errors import DocumentChanged
from wat_lsp.server.files import OpenFile
from wat_lsp.server.jobs import GLANCE_SECONDS, Query, Snapshot
from wat_lsp.server.running.offers import can_debug, debug_lens, profile_lens, result_lens, run_lens
from wat_lsp.server.server import WatServer
from wat_lsp.server.showing import show_document, show_file
from wat_lsp.server.uris import legible
from wat_lsp.views.registry import View

_SHOW_REFERENCES: Final = "wat-lsp.references"
_VSCODE_REFERENCES: Final = "editor.action.showReferences"
_OFFERS: Final = {
    Figure.RUN: run_lens,
    Figure.DEBUG: debug_lens,
    Figure.PROFILE: profile_lens,
    Figure.RESULT: result_lens,
}
_MOST_LOCATIONS: Final = 1_000
_MOST_UP_FRONT: Final = 250  # lenses, for a client that says that it cannot resolve them
_MOST_LINES_TOLD: Final = 10
_CONTEXT: Final = 80  # characters on each side of a use
# Optimizing a character of code takes about as long as reading this many.
_OPTIMIZING_COST: Final = 50


def register(server: WatServer) -> None:
    options = types.CodeLensOptions(resolve_provider=True)
    server.feature(types.TEXT_DOCUMENT_CODE_LENS, options)(list_lenses)
    server.feature(types.CODE_LENS_RESOLVE)(resolve)
    server.command(_SHOW_REFERENCES)(show_references)


async def list_lenses(server: WatServer, params: types.CodeLensParams) -> bytes | list[Any]:
    file = server.file(params.text_document.uri)
    if file.is_view:
        return []
    results = {offset for offset, run in file.cache.runs.items() if run.title}
    job = partial(_lenses, file.uri, file.version, results, can_debug(server, file))
    lenses = await server.scheduler.refresh(file, job)
    resolved = server.capability("textDocument.codeLens.resolveSupport.properties")
    if not isinstance(resolved, list) or "command" in resolved:
        return lenses
    first = server.converter.structure(json.loads(lenses)[:_MOST_UP_FRONT], list[types.CodeLens])
    return [await resolve(server, lens) for lens in first]


async def resolve(server: WatServer, lens: types.CodeLens) -> types.CodeLens:
    match lens.data:
        case [str(uri), int(version), str(key)] if key in LENS_KINDS:
            file = server.files.get(uri)
        case _:
            raise JsonRpcInvalidParams("this is not one of wat-lsp's lenses")
    if file is None or file.version != version:
        raise DocumentChanged()
    command = await _command(server, file, LENS_KINDS[key], file.offset(lens.range.start))
    return types.CodeLens(lens.range, command, lens.data)


async def show_references(server: WatServer, argument: CommandArgument) -> None:
    """Goes to an item's only use, or lists its uses as grep does.

    This is for an editor that has no such command.
    """
    file, position = server.file(argument.uri), argument.position()
    if position is None:
        raise JsonRpcInvalidParams("`wat-lsp.references` needs a `position`")
    offset = file.offset(position)
    job = partial(_references, file.uri, offset)
    title, locations = json.loads(
        await server.scheduler.answer(file, job, reading_size(file.document, offset))
    )
    if not locations:
        server.editor.inform(title)
        return
    starts = [location["range"]["start"] for location in locations]
    lines = [*dict.fromkeys(str(start["line"] + 1) for start in starts)]
    lines[_MOST_LINES_TOLD:] = ["…"] if len(lines) > _MOST_LINES_TOLD else []
    summary = f"{title}: line {', '.join(lines)}. "
    if len(locations) > 1:
        rows = [_row(file, start["line"], start["character"]) for start in starts]
        path = server.view_folders.new() / f"{file.stem}.references.txt"
        write_file(path, legible("\n".join([title, *rows, ""])).encode())
        server.tasks.start(show_file(server, path, summary))
    elif not await show_document(server, {"uri": file.uri, "selection": locations[0]["range"]}):
        server.editor.inform(summary.rstrip())


def _row(file: OpenFile, line: int, character: int) -> str:
    lines = file.document.lines
    start, offset = lines.line_start(line), file.positions.offset(line, character)
    around = max(start, offset - _CONTEXT), min(lines.line_end(line), offset + _CONTEXT)
    text = lines.buffer.slice(*around).strip()
    return f"{file.path or file.uri}:{line + 1}:{offset - start + 1}: {text}"


def _lenses(
    uri: str, version: int, results: set[int], debugs: bool, file: Snapshot
) -> list[dict[str, Any]]:
    positions = file.positions
    result: list[dict[str, Any]] = []
    for lens in code_lenses(file.document, file.settings, results, debugs):
        place = positions.json_range(lens.start, lens.end)
        result += [{"range": place, "data": [uri, version, kind.key]} for kind in lens.kinds]
    return result


async def _command(server: WatServer, file: OpenFile, kind: LensKind, offset: int) -> types.Command:
    if isinstance(kind, View):
        return server.view_command(kind.title, kind, file, offset)
    if kind in _OFFERS:
        offer = _OFFERS[kind](server, file, offset)
        if offer is None:
            raise DocumentChanged()
        return offer
    if kind is Figure.REFERENCES:
        job: Query = partial(_references, file.uri, offset)
        size = reading_size(file.document, offset)
        title, locations = json.loads(await server.scheduler.refresh(file, job, size))
        command = _VSCODE_REFERENCES if _has_vscode_references(server) else _SHOW_REFERENCES
        return types.Command(title, command, arguments=[file.uri, file.position(offset), locations])
    _, field = file.document.field_at(offset) or (None, None)
    size = field.length * _OPTIMIZING_COST if field else 0
    try:
        job = partial(_bytes, offset)
        title = json.loads(await server.scheduler.refresh(file, job, size, seconds=GLANCE_SECONDS))
    except TimeoutError:
        title = "size: click to measure"
    return server.view_command(title, View.SIZE, file, offset)


def _has_vscode_references(server: WatServer) -> bool:
    """Returns whether the client has VS Code's command that shows references.

    The protocol has no capability for a client's commands, but some list them.
    """
    listed = server.abilities.lists("experimental.commands.commands", _VSCODE_REFERENCES)
    return listed or server.client_view_command is not None


def _references(uri: str, offset: int, file: Snapshot) -> tuple[str, list[dict[str, Any]]]:
    target = target_at(file.document, offset)
    if target is None:
        return "no references", []
    spans = references(target, with_definition=False)
    json_range = file.positions.json_range
    shown = spans[:_MOST_LOCATIONS]
    locations = [{"uri": uri, "range": json_range(span.start, span.end)} for span in shown]
    return references_title(target, len(spans)), locations


def _bytes(offset: int, file: Snapshot) -> str:
    analysis, field = file.document.field_at(offset) or (None, None)
    if analysis is None or field is None or field.body_start < 0:
        raise JsonRpcInvalidParams("there is no function at this lens")
    return bytes_title(analysis, field.index)
