"""The programs that are running, and what the editor shows of those that have run."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from lsprotocol import types

from wat_lsp.server.cache import Shown
from wat_lsp.server.diagnostics import DiagnosticsPublisher
from wat_lsp.server.editor import Editor
from wat_lsp.server.files import OpenFile

if TYPE_CHECKING:
    from wat_lsp.run.launch import Counting


@dataclass
class Running:
    name: str | None  # None for a script
    task: asyncio.Task[Any]
    give_input: Callable[[bytes], None] | None = None  # while it waits for that
    counting: Counting | None = None


class Runs:
    def __init__(self, editor: Editor, diagnostics: DiagnosticsPublisher) -> None:
        self._editor = editor
        self._diagnostics = diagnostics
        self._running: dict[str, Running] = {}  # by URI
        self.arguments: dict[tuple[str, str], str] = {}  # the last line, by URI and function

    def is_running(self, uri: str, name: str | None) -> bool:
        return uri in self._running and self._running[uri].name == name

    def is_busy(self, uri: str) -> bool:
        return uri in self._running

    def stop(self, uri: str) -> None:
        if uri in self._running:
            self._running[uri].task.cancel()

    def wind_up(self, uri: str) -> None:
        """Stops a document's run. A profile gets to report its counts, but only the first time."""
        running = self._running.get(uri)
        if running and running.counting and running.counting.stop:
            running.counting.stop()
            running.counting = None
        else:
            self.stop(uri)

    def give_input(self, uri: str, content: bytes) -> None:
        """Answers a document's run if it waits for input. Nothing ends the input."""
        running = self._running.get(uri)
        if running and running.give_input:
            give, running.give_input = running.give_input, None
            give(content)

    @contextlib.contextmanager
    def running(self, uri: str, name: str | None) -> Iterator[Running]:
        """Makes the current task the document's one run."""
        self.stop(uri)
        task = asyncio.current_task()
        assert task is not None
        self._running[uri] = this = Running(name, task)
        self._refresh_lenses()
        try:
            yield this
        finally:
            if self._running.get(uri) is this:
                del self._running[uri]
            self._refresh_lenses()

    def show(self, file: OpenFile, shown: Mapping[int, Shown]) -> None:
        """Shows a run's results until the next edit, each in place of the last at its offset."""
        file.cache.runs.update(shown)
        self._diagnostics.request(file)
        if any(one.mark for one in shown.values()):  # even if only a save has the file checked
            file.on_change.add(partial(self._diagnostics.request, file))

    def _refresh_lenses(self) -> None:
        if self._editor.abilities.get("workspace.codeLens.refreshSupport"):
            self._editor.tell(types.WORKSPACE_CODE_LENS_REFRESH)
