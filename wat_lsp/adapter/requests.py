"""The requests that the program's process answers: each one's command, and its reply as a body."""

import base64
import math
from collections.abc import Callable, Sequence
from typing import Any, Final, NamedTuple

from wat_lsp.adapter.launching import Launch
from wat_lsp.adapter.sources import Sources
from wat_lsp.adapter.wire import Arguments, Call, Json
from wat_lsp.run.debug import records
from wat_lsp.run.debug.records import (
    Group,
    Motion,
    Refused,
    StackFrame,
    TextRange,
    Variable,
    Watched,
)

_EDITED: Final = "this line has changed since the launch: restart to stop at it"
_MOTIONS: Final = {
    "continue": Motion.CONTINUE,
    "next": Motion.OVER,
    "stepIn": Motion.INTO,
    "stepOut": Motion.OUT,
    "stepBack": Motion.BACK,
    "reverseContinue": Motion.REVERSE,
}


class Numbering(NamedTuple):
    """The numbers of the client's first line and first column."""

    line: int = 1
    column: int = 1


class Exchange(NamedTuple):
    """A command for the program's process, and how its reply becomes the body of a response."""

    command: records.Command
    body: Callable[[Any], Json] = lambda reply: {}
    refused: Callable[[Refused], Json] | None = None  # where a refusal is a body, and no error


class Translator:
    """Turns requests into commands, in the lines and columns of the text that runs."""

    def __init__(self, launch: Launch, sources: Sources, numbering: Numbering) -> None:
        self._launch = launch
        self._numbering = numbering
        self._sources = sources
        self._watchable: dict[str, Watched] = {}  # by their `dataId`

    def translate(self, call: Call) -> Exchange | Json:
        """Returns the body itself if the program need not be asked. Raises Refused."""
        arguments = call.arguments
        match call.command:
            case "configurationDone":
                return Exchange(records.Resume(self._launch.first_motion))
            case name if name in _MOTIONS:
                unit = arguments.optional("granularity", str)
                by_line = unit == "line" or (unit != "instruction" and self._launch.steps_by_line)
                return Exchange(records.Resume(_MOTIONS[name], by_line))
            case "pause":
                return Exchange(records.Pause())
            case "setBreakpoints":
                return self._set_breakpoints(arguments)
            case "setFunctionBreakpoints":
                wanted = map(Arguments, arguments.items("breakpoints", dict))
                names = tuple((one.required("name", str), _rule(one)) for one in wanted)
                return Exchange(records.SetFunctionBreakpoints(names), self._breakpoints)
            case "breakpointLocations":
                return self._breakpoint_locations(arguments)
            case "stackTrace":
                start, count = _page(arguments, "startFrame", "levels")
                return Exchange(
                    records.GetFrames(start, count), lambda one: self._trace(start, *one)
                )
            case "scopes":
                return Exchange(records.GetScopes(arguments.required("frameId", int) - 1), _scopes)
            case "variables":
                handle = arguments.required("variablesReference", int)
                command = records.GetVariables(handle, *_page(arguments, "start", "count"))
                return Exchange(command, lambda found: {"variables": list(map(_variable, found))})
            case "evaluate":
                expression = arguments.required("expression", str)
                return Exchange(records.Evaluate(expression, _frame(arguments)), _result)
            case "dataBreakpointInfo":
                return self._watchpoint_info(arguments)
            case "setDataBreakpoints":
                return self._set_watchpoints(arguments)
            case "wat-lsp/input":
                text = arguments.optional("text", str) or ""
                return Exchange(records.GiveInput(text.encode(errors="replace")))
            case "wat-lsp/edited":
                if path := self._sources.find(arguments):
                    self._sources.edit(path, arguments.required("text", str))
                return {}
            case "readMemory":
                return _read_memory(arguments)
        raise Refused(f"the request `{call.command}` is not supported")

    def _set_breakpoints(self, arguments: Arguments) -> Exchange | Json:
        wanted = list(map(Arguments, arguments.items("breakpoints", dict)))
        path = self._sources.find(arguments)
        if path is None:
            return self._breakpoints(
                ["this file is no part of the program that is debugged"] * len(wanted)
            )
        lines = [self._old_line(path, one.required("line", int)) for one in wanted]
        positions = []
        for line, one in zip(lines, wanted, strict=True):
            column = one.optional("column", int)
            column = None if column is None else column - self._numbering.column
            if line is not None:
                positions.append((line, column, _rule(one)))

        def body(found: list[TextRange | str]) -> Json:
            answers = iter(found)
            return self._breakpoints([_EDITED if one is None else next(answers) for one in lines])

        return Exchange(records.SetBreakpoints(path, tuple(positions)), body)

    def _breakpoints(self, found: Sequence[TextRange | str | None]) -> Json:
        return {
            "breakpoints": [
                {"verified": False, "message": one}
                if isinstance(one, str)
                else {"verified": True} | (self._place(one) if one else {})
                for one in found
            ]
        }

    def _watchpoint_info(self, arguments: Arguments) -> Exchange:
        name = arguments.required("name", str)

        def body(reply: tuple[Watched, str] | Refused) -> Json:
            if isinstance(reply, Refused):
                return {"dataId": None, "description": str(reply)}
            data_id = " ".join(map(str, reply[0]))
            self._watchable[data_id] = reply[0]
            return {"dataId": data_id, "description": reply[1], "accessTypes": ["write"]}

        if arguments.optional("asAddress", bool):  # VS Code says why only after an error
            return Exchange(_watched_address(name, arguments.optional("bytes", int)), body)
        handle = arguments.optional("variablesReference", int) or 0
        return Exchange(records.GetWatched(name, handle, _frame(arguments)), body, body)

    def _set_watchpoints(self, arguments: Arguments) -> Exchange:
        items, refusals = [], []
        for one in map(Arguments, arguments.items("breakpoints", dict)):
            watched = self._watchable.get(one.required("dataId", str))
            if watched is None:
                refusals.append("this watchpoint is of another run")
            elif one.optional("accessType", str) not in (None, "write"):
                refusals.append("only writes can be watched")
            else:
                refusals.append("")
                items.append((watched, _rule(one)))

        def body(faults: list[str | None]) -> Json:
            answers = iter(faults)
            return self._breakpoints([refusal or next(answers) for refusal in refusals])

        return Exchange(records.SetWatchpoints(tuple(items)), body)

    def _breakpoint_locations(self, arguments: Arguments) -> Exchange | Json:
        path, first = self._sources.find(arguments), arguments.required("line", int)
        last = arguments.optional("endLine", int) or first
        if path is None:
            return {"breakpoints": []}
        first_line, last_line = self._old_line(path, first), self._old_line(path, last)
        if first_line is None or last_line is None:
            return {"breakpoints": []}
        command = records.GetPlaces(path, first_line, last_line)
        start = (first, arguments.optional("column", int) or 0)
        end_column = arguments.optional("endColumn", int)
        end = (last, math.inf if end_column is None else end_column)

        def body(places: list[TextRange]) -> Json:
            ranges = map(self._range, places)
            return {
                "breakpoints": [
                    one for one in ranges if start <= (one["line"], one["column"]) <= end
                ]
            }

        return Exchange(command, body)

    def _old_line(self, path: str, line: int) -> int | None:
        """Returns a line of the client's as one of the text that runs, unless it was edited."""
        revision, line = self._sources.revision(path), line - self._numbering.line
        return revision.old_line(line) if revision else line

    def _trace(self, start: int, frames: list[StackFrame], total: int) -> Json:
        shown = [
            {"id": number, "name": frame.name} | self._place(frame.place)
            for number, frame in enumerate(frames, start + 1)
        ]
        return {"stackFrames": shown, "totalFrames": total}

    def _place(self, place: TextRange) -> Json:
        return {"source": self._sources.describe(place.source)} | self._range(place)

    def _range(self, place: TextRange) -> Json:
        if revision := self._sources.revision(place.source):
            place = revision.new_range(place)
        line, column = self._numbering
        return {
            "line": place.line + line,
            "column": place.column + column,
            "endLine": place.end_line + line,
            "endColumn": place.end_column + column,
        }


def _rule(breakpoint: Arguments) -> records.Rule:
    names = ("condition", "hitCondition", "logMessage")
    return records.Rule(*[(breakpoint.optional(name, str) or "").strip() for name in names])


def _watched_address(name: str, length: int | None) -> records.GetWatchedAddress:
    try:
        start = int(name, 16 if name.lower().startswith("0x") else 10)
    except ValueError:
        raise Refused("an address is a decimal or hexadecimal number") from None
    return records.GetWatchedAddress(start, 1 if length is None else length)


def _frame(arguments: Arguments) -> int | None:
    frame_id = arguments.optional("frameId", int)
    return None if frame_id is None else frame_id - 1


def _page(arguments: Arguments, start: str, count: str) -> tuple[int, int | None]:
    return arguments.optional(start, int) or 0, arguments.optional(count, int)


def _scopes(scopes: list[Group]) -> Json:
    return {
        "scopes": [
            {
                "name": scope.name,
                "variablesReference": scope.children,
                "expensive": scope.is_expensive,
            }
            for scope in scopes
        ]
    }


def _variable(variable: Variable) -> Json:
    return {"name": variable.name, "value": variable.value} | _details(variable)


def _result(variable: Variable) -> Json:
    return {"result": variable.value} | _details(variable)


def _details(variable: Variable) -> Json:
    members = {
        "type": variable.type or None,
        "variablesReference": variable.children,
        "indexedVariables": variable.length,
        "memoryReference": variable.address,
    }
    return {name: value for name, value in members.items() if value is not None}


def _read_memory(arguments: Arguments) -> Exchange:
    address, count = arguments.required("memoryReference", str), arguments.required("count", int)

    def body(reply: tuple[int, bytes]) -> Json:
        start, content = reply
        data = base64.b64encode(content).decode()
        return {
            "address": hex(start),
            "data": data,
            "unreadableBytes": max(count - len(content), 0),
        }

    return Exchange(
        records.ReadMemory(address, arguments.optional("offset", int) or 0, count), body
    )
