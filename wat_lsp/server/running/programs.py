"""Lists a module's functions, and runs one."""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path
from typing import Any, Final

from pygls.exceptions import JsonRpcInvalidParams

from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.wording import count, quote
from wat_lsp.ide.features import runnables_of
from wat_lsp.ide.runnables import Runnable
from wat_lsp.run.buffers import join_words, read_call, spell_buffer, with_flags, without_flags
from wat_lsp.run.launch import Counting, launch
from wat_lsp.run.records import (
    EDITOR_OPTIONS,
    MEMORY_LIMIT,
    CallFrame,
    CannotRun,
    Ending,
    InputWanted,
    NamedSource,
    Outcome,
    Output,
    Project,
    Request,
    StoodIn,
    UnknownImports,
)
from wat_lsp.server.arguments import CommandArgument
from wat_lsp.server.cache import Shown
from wat_lsp.server.errors import RequestFailed
from wat_lsp.server.files import OpenFile
from wat_lsp.server.jobs import Snapshot
from wat_lsp.server.positions import Positions
from wat_lsp.server.running.counts import publish_profile
from wat_lsp.server.running.output import RunOutput
from wat_lsp.server.running.supervision import RunText, read_content, supervise
from wat_lsp.server.runs import Running
from wat_lsp.server.server import WatServer
from wat_lsp.text.lines import LineIndex
from wat_lsp.wasm.source import FILE_START, Span
from wat_lsp.workspace.contents import Kind

_INPUT: Final = "wat-lsp/input"
_MOST_FRAMES: Final = 100
_MOST_CALLERS_MARKED: Final = 10


async def list_functions(server: WatServer, argument: CommandArgument) -> dict[str, Any]:
    text = _module_text(server, argument)
    remembered = server.runs.arguments.items()
    lines = {name: line for (uri, name), line in remembered if uri == argument.uri}
    query = partial(_functions, _offset(text.file, argument), lines)
    found = json.loads(await server.scheduler.answer(text.file, query))
    return {"version": text.version, **found}


async def run_function(server: WatServer, argument: CommandArgument) -> dict[str, Any]:
    server.refresh()
    text = _module_text(server, argument)
    file, is_shown = text.file, argument.switch("show")
    function = _chosen(file, argument)
    line = _arguments(server, function, argument)
    request = _request(server, file, function, line, argument)
    place = file.positions.json_range(function.start, function.end)
    output = RunOutput(server, argument.text("id"))

    def listen(running: Running, event: Output | StoodIn | InputWanted) -> None:
        if isinstance(event, Output):
            output.write(event.stream, event.text)
        elif isinstance(event, InputWanted):
            running.give_input = event.give
            output.notify(_INPUT, {})

    if function.takes_buffers:
        line = with_flags(line, *_buffers(argument))
    if function.prompt(wants_buffers=True):
        server.runs.arguments[file.uri, function.name] = line
    counting = Counting() if argument.switch("profile") else None
    for one in server.files.values():
        one.cache.counts = None
    with server.runs.running(file.uri, function.name) as running:
        running.counting = counting
        title = f"wat-lsp: running {function.label}"
        work = partial(launch, request, partial(listen, running), counting=counting)
        outcome = await supervise(server, title, output, work)
        summary = _summary(outcome)
        if text.can_be_marked:
            shown = Shown(summary, line, _mark(file.uri, function, outcome))
            server.runs.show(file, {function.start: shown})
    read = list(map(spell_buffer, outcome.buffers))
    profile = publish_profile(server, counting.profile) if counting and counting.profile else None
    if is_shown:
        told = ". ".join(filter(None, [summary, outcome.stand_ins, *outcome.unread]))
        output.note([*map(str.rstrip, read), *([profile["report"]] if profile else [])])
        output.show(file, told, outcome.status == 0)
    has_trapped = outcome.ending in (Ending.TRAPPED, Ending.TIMED_OUT)
    frames = _frames(server, (request.source, *outcome.sources), outcome.frames[:_MOST_FRAMES])
    return {
        "version": text.version,
        "range": place,
        "call": outcome.call,
        "outcome": outcome.ending.value,
        "summary": summary,
        "results": outcome.results,
        "read": read,
        "unread": outcome.unread,
        "status": outcome.status,
        "standIns": outcome.stand_ins,
        "trap": {"message": outcome.message, "frames": frames} if has_trapped else None,
        "profile": profile,
        "output": output.kept,
    }


def _module_text(server: WatServer, argument: CommandArgument) -> RunText:
    text = RunText(server, argument)
    if text.file.document.kind is Kind.SCRIPT:
        raise RequestFailed("this is a script: test it instead")
    return text


def _offset(file: OpenFile, argument: CommandArgument) -> int | None:
    position = argument.position()
    return None if position is None else file.offset(position)


def _functions(offset: int | None, lines: dict[str, str], file: Snapshot) -> dict[str, Any]:
    runnables, positions = runnables_of(file.document), file.positions
    functions, likeliest = runnables.all(), runnables.likeliest(offset)
    return {
        "selected": functions.index(likeliest) if likeliest else None,
        "functions": [
            {
                "name": function.name,
                "exported": function.is_exported,
                "runsByItself": function.runs_by_itself,
                "range": positions.json_range(function.start, function.end),
                "params": [{"name": name, "type": type} for name, type in function.params],
                "results": function.results,
                "prompt": function.prompt(wants_buffers=bool(lines.get(function.name))),
                "args": lines.get(function.name),
            }
            for function in functions
        ],
    }


def _chosen(file: OpenFile, argument: CommandArgument) -> Runnable:
    runnables, name = runnables_of(file.document), argument.text("invoke")
    if name is None:
        function = runnables.likeliest(_offset(file, argument))
    else:
        function = runnables.named(name)
    if function is not None:
        return function
    if file.document.kind is Kind.COMPONENT:
        lack = quote(name) if name else "`wasi:cli/run`: put the cursor in the function to run"
        raise RequestFailed(f"the component exports no {lack}")
    if name is None:
        raise RequestFailed("there is no `_start`: put the cursor in the function to run")
    raise RequestFailed(f"the module defines no function that is called {quote(name)}")


def _arguments(server: WatServer, function: Runnable, argument: CommandArgument) -> str:
    if isinstance(argument.members.get("args"), list):
        join = ", ".join if _takes_values(function) else join_words
        return join(argument.list_of("args", str) or [])
    line = argument.text("args")
    if line is None and function.prompt(wants_buffers=True):
        line = server.runs.arguments.get((argument.uri, function.name))
        if line and function.takes_buffers and any(_buffers(argument)):
            line = without_flags(line, function.name)
    if line is None and function.params:
        raise RequestFailed(
            f"{quote(function.label)} takes {count(len(function.params), 'argument')}: write "
            f"`;; run: {' '.join('0' * len(function.params))}` above it, and choose that action"
        )
    return line or ""


def _takes_values(function: Runnable) -> bool:
    """Returns whether its line has a component's values, whose quotes are not a shell's."""
    return function.is_of_component and not function.runs_by_itself


def _buffers(argument: CommandArgument) -> tuple[list[str], list[str]]:
    return argument.list_of("write", str) or [], argument.list_of("read", str) or []


def _request(
    server: WatServer, file: OpenFile, function: Runnable, line: str, argument: CommandArgument
) -> Request:
    invoke = None if function.runs_by_itself else function.name
    folder = file.folder or Path()
    if _takes_values(function):
        invoke, line = f"{invoke}({line})", ""
    try:
        call = read_call(line, *_buffers(argument), invoke, folder, folder)
    except CannotRun as refusal:
        raise RequestFailed(str(refusal)) from None
    wants_zeros = argument.switch("unknownImportsDefault")
    return Request(
        _source(file),
        invoke,
        call.words,
        dirs=tuple(argument.list_of("dirs", str) or ()),
        env=tuple(argument.table("env").items()),
        stdin=(argument.text("stdin") or "").encode(errors="replace"),
        argv0=file.path.name if file.path else "untitled.wat",
        unknown_imports=UnknownImports.DEFAULT if wants_zeros else UnknownImports.PRINT,
        writes=call.writes,
        reads=call.reads,
        asks_for_input=argument.switch("interactive") and argument.text("id") is not None,
        **shared_options(server, file, argument),
    )


def shared_options(server: WatServer, file: OpenFile, argument: CommandArgument) -> dict[str, Any]:
    """Returns the members that a Request and a ScriptJob have in common."""
    server.configuration.require_features(file.folder)
    preloads = argument.table("preload").items()
    memory_limit = argument.members.get("maxMemorySize")
    if memory_limit is not None and not (type(memory_limit) is int and 0 <= memory_limit < 1 << 63):
        raise JsonRpcInvalidParams("`maxMemorySize` must be a number of bytes")
    return {
        "preloads": tuple((name, _preloaded(server, file, path)) for name, path in preloads),
        "timeout": argument.seconds("timeout"),
        "memory_limit": MEMORY_LIMIT if memory_limit is None else memory_limit,
        "option_names": EDITOR_OPTIONS,
        "project": Project(
            server.project.copy(),
            {one.path: one.uri for one in server.files.values() if one.path and not one.is_view},
            server.project.base_settings,
        ),
    }


def _source(file: OpenFile) -> NamedSource:
    return NamedSource(file.uri, file.document.text, file.settings.features, file.path)


def _preloaded(server: WatServer, importer: OpenFile, name: str) -> NamedSource:
    path = ((importer.folder or Path()) / name).absolute()
    if file := server.file_at(path):
        return _source(file)
    return NamedSource(path.as_uri(), read_content(path), importer.settings.features, path)


def _summary(outcome: Outcome) -> str:
    call, cause = outcome.call, outcome.message.partition("\n")[0]
    match outcome.ending:
        case Ending.RETURNED:
            results = f"{', '.join(outcome.results)} {outcome.texts}".rstrip()
            return f"{call} → {results}" if results else f"{call} finished"
        case Ending.EXITED:
            return f"{call} exited with status {outcome.status}"
        case Ending.TRAPPED:
            return f"{call} trapped: {cause}"
        case Ending.TIMED_OUT | Ending.STOPPED:
            return f"{call}: {cause}"


def _mark(uri: str, function: Runnable, outcome: Outcome) -> Diagnostic | None:
    """Returns a trap's diagnostic, at the innermost frame in this document or else the function."""
    if outcome.ending not in (Ending.TRAPPED, Ending.TIMED_OUT):
        return None
    # Without the repeats of a recursion.
    first, *callers = dict.fromkeys(
        [frame for frame in outcome.frames if frame.source == uri]
        or [CallFrame(function.label, uri, function.start, function.end)]
    )
    code = "trap" if outcome.ending is Ending.TRAPPED else "timeout"
    span = Span(FILE_START, first.start, first.end)
    mark = Diagnostic(code, span, f"{outcome.message}, when running {outcome.call}")
    mark.shorten(outcome.message, f"it happened when running {outcome.call}")
    for frame in callers[:_MOST_CALLERS_MARKED]:
        mark.relate(Span(FILE_START, frame.start, frame.end), f"called from {frame.function}")
    return mark


def _frames(
    server: WatServer, sources: tuple[NamedSource, ...], frames: tuple[CallFrame, ...]
) -> list[dict[str, Any]]:
    wanted = {frame.source for frame in frames}
    positions = {
        source.name: Positions(LineIndex(source.content), server.encoding)
        for source in sources
        if isinstance(source.content, str) and source.name in wanted
    }
    return [
        {
            "name": frame.function,
            "uri": frame.source if (text := positions.get(frame.source)) else None,
            "range": text.json_range(frame.start, frame.end) if text else None,
        }
        for frame in frames
    ]
