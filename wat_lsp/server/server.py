"""What handlers share: the open files, the editor and the scheduler."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from lsprotocol import types

from wat_lsp.server.abilities import Abilities
from wat_lsp.server.configuration import Configuration
from wat_lsp.server.diagnostics import DiagnosticsPublisher
from wat_lsp.server.editor import Editor
from wat_lsp.server.endpoint import Endpoint, MessageSink
from wat_lsp.server.errors import FileUnavailable
from wat_lsp.server.files import OpenFile
from wat_lsp.server.positions import Encoding
from wat_lsp.server.printed import PrintedBinaries
from wat_lsp.server.runs import Runs
from wat_lsp.server.scheduler import Scheduler
from wat_lsp.server.tasks import BackgroundTasks
from wat_lsp.server.view_files import ViewFolders
from wat_lsp.system.runner import Runner
from wat_lsp.views.registry import View
from wat_lsp.workspace.document import Document
from wat_lsp.workspace.files import TOO_LARGE
from wat_lsp.workspace.workspace import Workspace


class WatServer(Endpoint):
    def __init__(self, version: str, sink: MessageSink, runner: Runner) -> None:
        super().__init__(version, sink)
        self.files: dict[str, OpenFile] = {}
        self.project = Workspace()
        # Is awaited before a search reads the project's folders, which the built-in server has to
        # copy. It takes the age in seconds that copies may have, and returns whether all were made.
        self.prepare_search: Callable[[float], Awaitable[bool]] = _is_ready
        self.encoding = Encoding.UTF16
        self.editor = Editor(self)
        self.tasks = BackgroundTasks()
        self.scheduler = Scheduler(runner, self.editor, self.tasks)
        self.has_work = asyncio.Event()  # wakes the session
        self.diagnostics = DiagnosticsPublisher(
            self.editor, self.scheduler, self.tasks, self.has_work.set, self._pass_on_edit
        )
        self.configuration = Configuration(self.editor, self.project, self.files, self.diagnostics)
        self.runs = Runs(self.editor, self.diagnostics)
        self.view_folders = ViewFolders()
        self.printed = PrintedBinaries(self.files)

    def file(self, uri: str) -> OpenFile:
        """Returns an open file. Raises FileUnavailable, which answers the request by itself."""
        file = self.files.get(uri)
        if file is None:
            raise FileUnavailable(f"{uri} is not open")
        if file.too_large:
            raise FileUnavailable(TOO_LARGE)
        return file

    def file_at(self, path: Path) -> OpenFile | None:
        return next((file for file in self.files.values() if file.path == path), None)

    def relink(self, documents: list[Document]) -> list[OpenFile]:
        """Has documents look for the files that they depend on again, and returns their files."""
        chosen = set(documents)
        files = [file for file in self.files.values() if file.document in chosen]
        for file in files:
            file.invalidate()
            file.document.relink()
        return files

    def _pass_on_edit(self, edited: OpenFile) -> None:
        """Has the files that link to an edited one checked again, if a declaration has changed."""
        if edited.path is None:
            return
        outdated = self.project.outdated(edited.path)
        # Any edit outdates what a run has shown.
        others = (file for file in self.files.values() if file is not edited)
        if has_run := [
            one.document for one in others if one.cache.runs or self.runs.is_busy(one.uri)
        ]:
            outdated += [one for one in self.project.dependents(edited.path) if one in has_run]
        for file in self.relink(outdated):
            self.diagnostics.edited(file)

    def refresh(self) -> None:
        """Catches up with the settings, and with linked files that came, went or were written."""
        self.configuration.refresh()
        for file in self.relink(self.project.outdated()):
            self.diagnostics.request(file)

    @property
    def abilities(self) -> Abilities:
        return self.editor.abilities

    def capability(self, path: str) -> Any:
        """Returns the client's value at a path such as `window.showDocument.support`, or None."""
        return self.abilities.get(path)

    @property
    def client_view_command(self) -> str | None:
        return self.editor.own_command("viewCommand")

    def view_command(self, title: str, view: View, file: OpenFile, offset: int) -> types.Command:
        """Returns the command that opens a view of the function at `offset`."""
        line, character = file.positions.position(offset)
        place = {"uri": file.uri, "position": {"line": line, "character": character}}
        if command := self.client_view_command:
            return types.Command(title, command, arguments=[{"view": view.key, **place}])
        return types.Command(title, view.command, arguments=[{**place, "show": True}])


async def _is_ready(_: float) -> bool:
    return True
