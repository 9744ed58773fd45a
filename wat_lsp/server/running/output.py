"""Carries what a program writes to the editor."""

from __future__ import annotations

import asyncio
import itertools
from collections import deque
from typing import Any, Final, get_args

from wat_lsp.run.records import Stream
from wat_lsp.server.command_jobs import write_file
from wat_lsp.server.files import OpenFile
from wat_lsp.server.server import WatServer
from wat_lsp.server.showing import show_file
from wat_lsp.server.uris import legible

_OUTPUT: Final = "wat-lsp/output"
_BATCH_SECONDS: Final = 0.05  # a message for each write would swamp the editor
_MOST_IN_MESSAGE: Final = 200  # characters


class RunOutput:
    """What a running program writes.

    With the client's `id` it is sent as it comes. Without one it is kept.
    """

    def __init__(self, server: WatServer, id: str | None) -> None:
        self._server = server
        self._id = id
        self._pending: deque[tuple[str, Any]] = deque()  # a stream's text, or a method's params

    def write(self, stream: str, text: str) -> None:
        """Adds output. Any thread may call it."""
        self._pending.append((stream, text))

    def notify(self, method: str, params: dict[str, Any]) -> None:
        """Notifies a client that gave an id, after the output so far. Any thread may call it."""
        if self._id is not None:
            self._pending.append((method, params))

    def note(self, lines: list[str]) -> None:
        for line in lines:
            self.write("stderr", f"{line}\n")
        self._send()

    @property
    def kept(self) -> str:
        return legible("".join(text for _, text in self._pending))

    async def forward_until(self, done: asyncio.Future[Any]) -> None:
        try:
            while not done.done():
                await asyncio.wait([done], timeout=_BATCH_SECONDS)
                self._send()
        finally:
            self._send()

    def show(self, file: OpenFile, summary: str, is_good: bool) -> None:
        """Shows the output in an editor without a panel.

        A short line goes in the message, and more in a file.
        """
        output = self.kept
        line = output.strip()
        if len(line) > _MOST_IN_MESSAGE or not line.isprintable():
            path = self._server.view_folders.new() / f"{file.stem}.output.txt"
            write_file(path, output.encode())
            self._server.tasks.start(show_file(self._server, path, f"{summary}. "))
        elif line:
            summary += f". Output: {line}"
        (self._server.editor.inform if is_good else self._server.editor.warn)(summary)

    def _send(self) -> None:
        if self._id is None:
            return
        batch = [self._pending.popleft() for _ in range(len(self._pending))]
        for kind, entries in itertools.groupby(batch, key=lambda entry: entry[0]):
            if kind in get_args(Stream):
                text = legible("".join(text for _, text in entries))
                self._server.editor.notify(_OUTPUT, {"id": self._id, "stream": kind, "text": text})
                continue
            for _, params in entries:
                self._server.editor.notify(kind, {"id": self._id, **params})
