"""The files of a session: how the client names them, and how they were edited since the launch."""

import contextlib
import difflib
import operator
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Final

from wat_lsp.adapter.wire import Arguments, Json
from wat_lsp.run.debug.records import TextRange
from wat_lsp.system.paths import path_of, uri_of
from wat_lsp.workspace.files import read_source, stamp_of

_MOST_COMPARED: Final = 2000  # lines between the first change and the last


class Revision:
    """Pairs the lines that an edit has left as they were."""

    def __init__(self, old: list[bytes], new: list[bytes]) -> None:
        head = _alike(old, new)
        tail = _alike(old[head:][::-1], new[head:][::-1])
        middles = old[head : len(old) - tail], new[head : len(new) - tail]
        # Each is the first line in the old text and in the new, and how many follow.
        self._kept = [(0, 0, head)]
        if max(map(len, middles)) <= _MOST_COMPARED:
            matches = difflib.SequenceMatcher(None, *middles, autojunk=False).get_matching_blocks()
            self._kept += [(head + one.a, head + one.b, one.size) for one in matches]
        self._kept.append((len(old) - tail, len(new) - tail, tail))

    def old_line(self, line: int) -> int | None:
        """Returns None for a line that is new or has changed."""
        return next((a + line - b for a, b, size in self._kept if b <= line < b + size), None)

    def new_range(self, place: TextRange) -> TextRange:
        """Returns where code is now. If its line has changed, that is the start of the change."""
        a, b, size = [kept for kept in self._kept if kept[0] <= place.line][-1]
        if place.line >= a + size:
            return TextRange(place.source, b + size, 0, b + size, 0)
        return replace(place, line=place.line + b - a, end_line=place.end_line + b - a)


def _alike(old: list[bytes], new: list[bytes]) -> int:
    """Returns how many lines both begin with."""
    return len(list(takewhile(bool, map(operator.eq, old, new))))


class Sources:
    """The texts that a run began with, by their paths. `warn` is told once of each edited one."""

    def __init__(
        self, texts: Mapping[str, str], uses_uris: bool, warn: Callable[[str], None]
    ) -> None:
        self._texts = texts
        self._uses_uris = uses_uris
        self._warn = warn
        self._stamps: dict[str, object] = {}  # of the files as they were last read
        self._revisions: dict[str, Revision | None] = {}  # of those that have been edited

    def find(self, arguments: Arguments) -> str | None:
        """Returns our name for a request's `source`, if it is one of the run's."""
        path = Arguments(arguments.required("source", dict)).optional("path", str) or ""
        path = str(path_of(path) or "") if self._uses_uris else path
        for own in self._texts:
            with contextlib.suppress(OSError, ValueError):
                if path == own or os.path.samefile(path, own):
                    return own
        return None

    def describe(self, path: str) -> Json:
        named = uri_of(Path(path)) if self._uses_uris else path
        return {"name": os.path.basename(path), "path": named}

    def edit(self, path: str, text: str) -> None:
        """Takes in the text that an editor shows."""
        self.revision(path)  # what was saved before this is out of date
        self._compare(path, text)

    def revision(self, path: str) -> Revision | None:
        """Returns how a file differs from the text that runs, as it was last edited or saved."""
        stamp = stamp_of(Path(path))
        if stamp and stamp != self._stamps.get(path):
            self._stamps[path] = stamp
            with contextlib.suppress(OSError):
                if (file := read_source(Path(path))).binary is None:
                    self._compare(path, file.text)
        return self._revisions.get(path)

    def _compare(self, path: str, text: str) -> None:
        old, new = (one.encode(errors="replace").splitlines() for one in (self._texts[path], text))
        if old != new and path not in self._revisions:
            name = os.path.basename(path).replace("](", "] (")  # or VS Code would make a link
            self._warn(f"{name} has changed, and the old code still runs: restart to debug the new")
        if old != new or path in self._revisions:
            self._revisions[path] = Revision(old, new) if old != new else None
