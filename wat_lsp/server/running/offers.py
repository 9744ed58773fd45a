"""The commands behind the lenses and code actions that run code. Offering one runs nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final

from lsprotocol import types

from wat_lsp.ide.features import runnables_of
from wat_lsp.ide.runnables import Runnable, steppable
from wat_lsp.server.files import OpenFile
from wat_lsp.server.server import WatServer

if TYPE_CHECKING:
    from wat_lsp.script.analysis import Script

RUN: Final = "wat-lsp.run"
TEST: Final = "wat-lsp.test"
STOP: Final = "wat-lsp.stop"
INPUT: Final = "wat-lsp.input"


def run_lens(server: WatServer, file: OpenFile, offset: int) -> types.Command | None:
    if file.document.script():
        is_running = server.runs.is_busy(file.uri)
        return _stop("■ Stop", file) if is_running else _test("▶ Run script", server, file)
    function = _function_at(file, offset)
    if function is None:
        return None
    if server.runs.is_running(file.uri, function.name):
        return _stop("■ Stop", file)
    return _run("▶ Run", server, file, function)


def can_debug(server: WatServer, file: OpenFile) -> bool:
    """Returns whether a file can be debugged from the editor.

    Only the client can start a debugger, and that reads a file.
    """
    return server.editor.own_command("debugCommand") is not None and file.path is not None


def debug_lens(server: WatServer, file: OpenFile, offset: int) -> types.Command | None:
    target: dict[str, Any] | None = None
    if script := file.document.script():
        here = (at for at, one in steppable(script) if one.node.start <= offset < one.node.end)
        target = next(({"assertion": index} for index in here), None)
    elif function := _function_at(file, offset):
        target = _question(server, file, function) | {"runsByItself": function.runs_by_itself}
    command = server.editor.own_command("debugCommand")
    if command is None or target is None:
        return None
    return types.Command("Debug", command, arguments=[{"uri": file.uri} | target])


def profile_lens(server: WatServer, file: OpenFile, offset: int) -> types.Command | None:
    function = _function_at(file, offset)
    if function is None:
        return None
    if command := server.editor.own_command("profileCommand"):
        return types.Command("Profile", command, arguments=[_question(server, file, function)])
    argument = {"uri": file.uri, "invoke": function.name, "profile": True, "show": True}
    return types.Command("Profile", RUN, arguments=[argument])


def _question(server: WatServer, file: OpenFile, function: Runnable) -> dict[str, Any]:
    """Returns the argument for a client's command that may ask the user, and then runs."""
    remembered = server.runs.arguments.get((file.uri, function.name))
    prompt = function.prompt(wants_buffers=bool(remembered))
    return {"uri": file.uri, "invoke": function.name, "prompt": prompt, "args": remembered}


def result_lens(server: WatServer, file: OpenFile, offset: int) -> types.Command | None:
    shown = file.cache.runs.get(offset)
    if shown is None or shown.title is None:
        return None
    title = shown.title.replace("$(", "$\u200b(")  # VS Code would draw an icon
    if file.document.script():
        return _test(title, server, file)
    function = _function_at(file, offset)
    return _run(title, server, file, function, shown.arguments) if function else None


def _function_at(file: OpenFile, offset: int) -> Runnable | None:
    return None if file.document.script() else runnables_of(file.document).at(offset)


def run_actions(server: WatServer, file: OpenFile, offset: int) -> list[types.Command]:
    stop = [_stop("Stop the running program", file)] if server.runs.is_busy(file.uri) else []
    if script := file.document.script():
        return stop + _script_actions(server, file, script, offset)
    runnables = runnables_of(file.document)
    function = runnables.at(offset)
    if function is None:
        return stop
    lines = runnables.examples(function)
    question, command = _question(server, file, function), server.editor.own_command("runCommand")
    asks, remembered = question["prompt"] is not None and command is not None, question["args"]
    if remembered and not asks:
        lines.append(remembered)
    actions = [
        _run(
            f"Run {function.label} {line and 'with '}{line}".rstrip(), server, file, function, line
        )
        for line in dict.fromkeys(lines)
    ]
    if asks or not actions:
        actions.append(_run(f"Run {function.label}{'…' if asks else ''}", server, file, function))
    if command and function.takes_buffers and not asks:
        argument = question | {"prompt": function.prompt(wants_buffers=True)}
        title = f"Run {function.label} with buffers…"
        actions.append(types.Command(title, command, arguments=[argument]))
    return stop + actions


def _script_actions(
    server: WatServer, file: OpenFile, script: Script, offset: int
) -> list[types.Command]:
    nodes = (command.node for command in script.commands if command.is_assertion)
    here = [index for index, node in enumerate(nodes) if node.start <= offset <= node.end][:1]
    actions = [_test("Run this assertion", server, file, only=here)] if here else []
    return [*actions, _test("Run this script", server, file)]


def _run(
    title: str, server: WatServer, file: OpenFile, function: Runnable, line: str | None = None
) -> types.Command:
    """Returns the command that runs a function.

    Without a `line`, a client that can ask for one does.
    """
    if command := server.editor.own_command("runCommand"):
        chosen = {} if line is None else {"prompt": None, "args": line}
        return types.Command(title, command, arguments=[_question(server, file, function) | chosen])
    argument = {"uri": file.uri, "invoke": function.name, "args": line, "show": True}
    return types.Command(title, RUN, arguments=[argument])


def _test(title: str, server: WatServer, file: OpenFile, **members: Any) -> types.Command:
    argument = {"uri": file.uri, **members}
    if command := server.editor.own_command("testCommand"):
        return types.Command(title, command, arguments=[argument])
    return types.Command(title, TEST, arguments=[argument | {"show": True}])


def _stop(title: str, file: OpenFile) -> types.Command:
    return types.Command(title, STOP, arguments=[{"uri": file.uri}])
