"""The arguments of `launch`."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Final, NamedTuple

from wat_lsp.adapter.wire import Arguments
from wat_lsp.run.buffers import CallLine, read_call
from wat_lsp.run.debug.records import Motion, Refused, ScriptRequest
from wat_lsp.run.records import EDITOR_OPTIONS, MEMORY_LIMIT, NamedSource, Request, UnknownImports
from wat_lsp.system.paths import path_of
from wat_lsp.workspace.document import DocumentCopy


class Loaded(NamedTuple):
    """A file to debug or to preload."""

    source: NamedSource
    script: DocumentCopy | None = None  # if it is one


Load = Callable[[str], Loaded]  # takes a path, and raises CannotRun
_STEPPINGS: Final = ("instruction", "line")
_LARGEST_LIMIT: Final = 10**18


@dataclass(frozen=True)
class Launch:
    """What to run, and how to move through it."""

    request: Request
    first_motion: Motion
    steps_by_line: bool  # unless a step says otherwise
    never_stops: bool  # `noDebug`


def read_launch(arguments: Arguments, load: Load, uses_uris: bool) -> Launch:
    """Returns what `launch` asks for, with its files read. Raises Refused or CannotRun."""

    def local(path: str) -> str:
        return str((uses_uris and path_of(path)) or path)

    folder = local(arguments.optional("cwd", str) or "")

    def resolve(path: str) -> str:
        if "\0" in path:
            raise Refused("a path cannot hold a NUL character")
        return os.path.abspath(os.path.join(folder, local(path)))

    grants = [grant.partition("::") for grant in arguments.items("dirs", str)]
    preloads = arguments.strings_by_name("preload")
    timeout = arguments.optional("timeout", float)
    if timeout is not None and not 0 < timeout < _LARGEST_LIMIT:
        raise Refused("`timeout` has to be a number of seconds above 0")
    memory_limit = arguments.optional("maxMemorySize", int)
    if memory_limit is not None and not 0 <= memory_limit < _LARGEST_LIMIT:
        raise Refused("`maxMemorySize` has to be a number of bytes")
    stepping = arguments.optional("stepping", str)
    if stepping not in (None, *_STEPPINGS):
        raise Refused('`stepping` has to be "instruction" or "line"')
    program = load(resolve(arguments.required("program", str)))
    call = _call_line(arguments, Path(folder), Path(program.source.name).parent)
    request = _kind_of_request(arguments, program)(
        program.source,
        arguments.optional("invoke", str),
        call.words,
        tuple(f"{resolve(host)}::{guest or host}" for host, _, guest in grants),
        tuple(arguments.strings_by_name("env").items()),
        tuple((name, load(resolve(path)).source) for name, path in preloads.items()),
        timeout,
        MEMORY_LIMIT if memory_limit is None else memory_limit,
        (arguments.optional("stdin", str) or "").encode(errors="replace"),
        arguments.optional("argv0", str),
        option_names=EDITOR_OPTIONS,
        writes=call.writes,
        reads=call.reads,
        asks_for_input=bool(arguments.optional("interactive", bool)),
    )
    never_stops = bool(arguments.optional("noDebug", bool))
    return Launch(request, _first_motion(arguments), stepping == "line", never_stops)


def _first_motion(arguments: Arguments) -> Motion:
    if arguments.members.get("stopOnEntry") == "auto":
        return Motion.ENTER_OR_BREAK
    return Motion.ENTER if arguments.optional("stopOnEntry", bool) else Motion.CONTINUE


def _kind_of_request(arguments: Arguments, program: Loaded) -> Callable[..., Request]:
    assertion = arguments.optional("assertion", int)
    if program.script is None:
        if assertion is not None:
            raise Refused("`assertion` is for a .wast script; name a function with `invoke`")
        wants_zeros = arguments.optional("unknownImportsDefault", bool)
        policy = UnknownImports.DEFAULT if wants_zeros else UnknownImports.PRINT
        return partial(Request, unknown_imports=policy)
    for name in ("invoke", "write", "read"):
        if arguments.members.get(name):
            raise Refused(f"`{name}` is for a module; choose what a script runs with `assertion`")
    return partial(
        ScriptRequest,
        unknown_imports=UnknownImports.TRAP,
        script=program.script,
        assertion=assertion,
    )


def _call_line(arguments: Arguments, folder: Path, source_folder: Path) -> CallLine:
    """Reads `args`, which is a list or one line as a user has typed it, and `write` and `read`."""
    line = arguments.members.get("args")
    given = line if isinstance(line, str) else arguments.items("args", str)
    writes, reads = (arguments.items(name, str) for name in ("write", "read"))
    return read_call(given, writes, reads, arguments.optional("invoke", str), folder, source_folder)
