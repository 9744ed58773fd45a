"""The one argument of a command."""

import base64
import json
from enum import Enum
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from wat_lsp.server.errors import RequestFailed
from wat_lsp.system.paths import path_of

_Choice = TypeVar("_Choice", bound=Enum)
_Item = TypeVar("_Item", str, int)


class CommandArgument:
    """A command's argument, whose members are checked as they are read.

    Null stands for an absent member.
    """

    def __init__(self, members: dict[str, Any]) -> None:
        self.members = members
        self.uri: str = members["uri"]

    def position(self) -> types.Position | None:
        match self.members.get("position"):
            case None:
                return None
            case {"line": int(line), "character": int(character)} if (
                0 <= line < 1 << 31 and 0 <= character < 1 << 31
            ):
                return types.Position(line, character)
        raise self._wrong("position", "an object with a `line` and a `character`")

    def choice(self, key: str, default: _Choice) -> _Choice:
        """Returns the member of the default's enum that has the given value."""
        value, choices = self.members.get(key), type(default)
        try:
            return default if value is None else choices(value)
        except ValueError:
            listed = json.dumps([choice.value for choice in choices])
            raise self._wrong(key, f"one of {listed}") from None

    def switch(self, key: str) -> bool:
        value = self.members.get(key)
        if not isinstance(value, bool | None):
            raise self._wrong(key, "true or false")
        return bool(value)

    def text(self, key: str) -> str | None:
        value = self.members.get(key)
        if not isinstance(value, str | None):
            raise self._wrong(key, "a string")
        return value

    def index(self, key: str) -> int | None:
        value = self.members.get(key)
        if value is not None and not (type(value) is int and value >= 0):
            raise self._wrong(key, "a whole number from 0")
        return value

    def seconds(self, key: str) -> float | None:
        value = self.members.get(key)
        if value is not None and not (type(value) in (int, float) and 0 < value < 1 << 31):
            raise self._wrong(key, "a number of seconds above 0")
        return value

    def list_of(self, key: str, kind: type[_Item]) -> list[_Item] | None:
        value = self.members.get(key)
        if value is None or (isinstance(value, list) and all(type(v) is kind for v in value)):
            return value
        raise self._wrong(key, f"a list of {'strings' if kind is str else 'integers'}")

    def table(self, key: str) -> dict[str, str]:
        value = self.members.get(key)
        if value is None or (
            isinstance(value, dict) and all(type(v) is str for v in value.values())
        ):
            return value or {}
        raise self._wrong(key, "an object of strings")

    def binary(self, key: str) -> bytes | None:
        value = self.members.get(key)
        try:
            return None if value is None else base64.b64decode(value, validate=True)
        except (TypeError, ValueError):
            raise JsonRpcInvalidParams(f"`{key}` must be a string in base64") from None

    def path(self) -> Path:
        path = path_of(self.uri)
        if path is None:
            raise RequestFailed(f"{self.uri} is not a file on disk: save it first")
        return path

    def _wrong(self, key: str, expected: str) -> JsonRpcInvalidParams:
        found = json.dumps(self.members[key])
        return JsonRpcInvalidParams(f"`{key}` must be {expected}, but is {found}")
