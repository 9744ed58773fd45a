"""DAP's messages, and their arguments checked by type."""

import itertools
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final, TypeVar, cast

from wat_lsp.run.debug.records import Refused

Json = dict[str, Any]
_T = TypeVar("_T")
_NOUNS: Final = {
    str: "a string", int: "a whole number", float: "a number", bool: "true or false",
    list: "a list", dict: "an object",
}  # fmt: skip


@dataclass(frozen=True)
class Arguments:
    """The arguments of a request. Its methods raise Refused, with the name of what is wrong."""

    members: Json

    def optional(self, name: str, kind: type[_T]) -> _T | None:
        value = self.members.get(name)
        return None if value is None else _checked(f"`{name}`", value, kind)

    def required(self, name: str, kind: type[_T]) -> _T:
        return _checked(f"`{name}`", self.members.get(name), kind)

    def items(self, name: str, kind: type[_T]) -> list[_T]:
        values = self.optional(name, list) or []
        return [_checked(f"each item of `{name}`", value, kind) for value in values]

    def strings_by_name(self, name: str) -> dict[str, str]:
        values = self.optional(name, dict) or {}
        return {key: _checked(f"each value of `{name}`", one, str) for key, one in values.items()}


@dataclass(frozen=True)
class Call:
    """A client's request."""

    seq: int
    command: str
    arguments: Arguments


def read_call(text: str | None) -> Call | None:
    """Returns None for what is no request, which the protocol has no way to answer."""
    try:
        message = json.loads(text or "")
    except (ValueError, RecursionError):
        return None
    match message:
        case {"type": "request", "seq": int(seq), "command": str(command)}:
            members = message.get("arguments")
            return Call(seq, command, Arguments(members if isinstance(members, dict) else {}))
    return None


class Wire:
    """Numbers and sends the adapter's responses and events."""

    def __init__(self, send: Callable[[bytes], None]) -> None:
        self._send = send
        self._numbers = itertools.count(1)

    def respond(self, call: Call, body: Json | None = None) -> None:
        self._respond(call, {"success": True, "body": body or {}})

    def refuse(self, call: Call, reason: str) -> None:
        # A format's braces name variables, so the user's text goes in as one.
        error = {"id": 1, "format": "{_reason}", "variables": {"_reason": reason}}
        error["showUser"] = call.command == "launch"
        self._respond(call, {"success": False, "message": reason, "body": {"error": error}})

    def event(self, name: str, body: Json | None = None) -> None:
        self._write({"type": "event", "event": name, "body": body or {}})

    def _respond(self, call: Call, rest: Json) -> None:
        self._write({"type": "response", "request_seq": call.seq, "command": call.command} | rest)

    def _write(self, message: Json) -> None:
        self._send(json.dumps({"seq": next(self._numbers)} | message).encode())


def _checked(subject: str, value: Any, kind: type[_T]) -> _T:
    if type(value) not in (kind, int if kind is float else kind):
        raise Refused(f"{subject} has to be {_NOUNS[kind]}")
    return cast(_T, value)
