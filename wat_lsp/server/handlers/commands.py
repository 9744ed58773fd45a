"""workspace/executeCommand, and the commands of the views."""

from __future__ import annotations

from functools import partial
from typing import Any, Final

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from wat_lsp.server import command_jobs
from wat_lsp.server.arguments import CommandArgument
from wat_lsp.server.jobs import COMPILING_COST, UNKNOWN_COST
from wat_lsp.server.server import WatServer
from wat_lsp.server.showing import show_file
from wat_lsp.views.level import Level
from wat_lsp.views.pass_names import skipped_passes
from wat_lsp.views.refusals import NoSubject
from wat_lsp.views.registry import View
from wat_lsp.views.rendering import Format, ViewOptions
from wat_lsp.views.subject import subject_at

_WITH_PASSES: Final = (View.STACK_IR, View.MIR)


def register(server: WatServer) -> None:
    server.feature(types.WORKSPACE_EXECUTE_COMMAND)(execute_command)
    for view in View:
        server.command(view.command)(partial(make_view, view, server))
    server.command("wat-lsp.lookUpMIR")(look_up_mir)


def execute_command(server: WatServer, params: types.ExecuteCommandParams) -> Any:
    command = server.command_handler(params.command)
    if command is None:
        raise JsonRpcInvalidParams(f"there is no command `{params.command}`")
    match params.arguments:
        case [dict() as argument] if isinstance(argument.get("uri"), str):
            return command(CommandArgument(argument))
        case [str(uri), position, _] if params.command == "wat-lsp.references":  # as a lens has it
            return command(CommandArgument({"uri": uri, "position": position}))
    raise JsonRpcInvalidParams(f"`{params.command}` takes one argument, an object with a `uri`")


async def make_view(view: View, server: WatServer, argument: CommandArgument) -> bytes | None:
    file = server.file(argument.uri)
    position = None if view is View.DIFF else argument.position()
    offset = None if position is None else file.offset(position)
    level, format = argument.choice("optimize", Level.NONE), argument.choice("format", Format.TEXT)
    if format not in view.formats:
        raise JsonRpcInvalidParams(f'`{view.command}` has no `format` "{format.value}"')
    printed = server.printed.get(file.uri) if view is View.SIZE else None
    passes = argument.switch("passes") and view in _WITH_PASSES and format is Format.TEXT
    try:
        skipped = skipped_passes(argument.list_of("skipPasses", str) or [], view is View.MIR)
    except NoSubject as reason:
        raise JsonRpcInvalidParams(str(reason)) from None
    options = ViewOptions(
        Level.FULL if passes and level is Level.NONE else level,
        format,
        annotate=view is View.MIR,
        passes=passes,
        step=argument.index("step"),
        skipped=skipped,
        old=_old_file(argument) if view is View.DIFF else None,
        compares_mir=view is View.DIFF and argument.switch("mir"),
        collapsed=frozenset(argument.list_of("collapsed", str) or []),
        counts=file.cache.counts if format is Format.DOT else None,
        wasm_opt=file.settings.wasm_opt,
        top=file.settings.size_top,
        file=printed.data if printed else None,
        bytes_only=argument.switch("bytesOnly"),
    )
    request = command_jobs.ViewRequest(view, offset, options)
    if argument.switch("show"):
        request.folder, request.stem = server.view_folders.new(), file.stem
    subject = subject_at(file.document.analyses(), offset)
    function = subject.span if subject else None
    if function is not None and format is Format.JSON:
        raise JsonRpcInvalidParams('the `format` "json" is for a module, and this is in a function')
    if function is not None:
        command_jobs.require_valid(file.document, subject)  # spares a fork while it is broken
    elif argument.switch("functionOnly"):
        return None
    view.load()  # here, or each forked worker would import it again
    job = partial(command_jobs.make_view, request)
    length = file.document.length if function is None else function.end - function.start
    is_report = view is View.SIZE and format is Format.TEXT and not options.bytes_only
    asks_wasm_opt = is_report and function is None
    is_slow = asks_wasm_opt or passes or view in (View.ASM, View.DIFF)
    cost = UNKNOWN_COST if is_slow else length * COMPILING_COST
    title = f"wat-lsp: {view.title}"
    result, path = await server.scheduler.run_on(file, job, cost, title=title)
    if path:
        server.tasks.start(show_file(server, path))
    return result


def _old_file(argument: CommandArgument) -> tuple[str, bytes]:
    name, data = argument.text("oldName"), argument.binary("oldData")
    if name is None or data is None:
        raise JsonRpcInvalidParams("`wat-lsp.diff` needs `oldName` and `oldData`")
    return name, data


def look_up_mir(argument: CommandArgument) -> dict[str, Any] | None:
    """Returns what stands at a place in the text of a MIR view. Its columns count characters."""
    from wat_lsp.mir.lookup import look_up

    position = argument.position() or types.Position(0, 0)
    found = look_up((argument.text("text") or "").split("\n"), position.line, position.character)
    if found is None:
        return None
    return found._asdict() | {
        "definition": found.definition._asdict(),
        "uses": [use._asdict() for use in found.uses],
    }
