"""Passes messages between the host and a session, and with them the files that they are about."""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Final

from lsprotocol import types

from wat_lsp.server.errors import RequestFailed
from wat_lsp.server.hosted.host import ExtensionHost
from wat_lsp.server.hosted.jobs import HostRunner
from wat_lsp.server.hosted.mirror import Mirror
from wat_lsp.server.hosted.sources import WorkspaceSources
from wat_lsp.server.session import Session
from wat_lsp.system.paths import path_of
from wat_lsp.views.output import declarations_path, source_map_path
from wat_lsp.workspace.workspace import companions

_BUILD: Final = "wat-lsp.build"
_WRITTEN: Final = ("path", "sourceMap", "dts")  # the members of its result that name a file
_WATCH_SECONDS: Final = 2.0
_PATIENCE_SECONDS: Final = 5.0  # with a slow file system, what comes later still takes effect

Receive = Callable[[Sequence[str | None]], None]


class Relay:
    def __init__(self, host: ExtensionHost) -> None:
        self._host = host
        self._mirror = Mirror(host)
        self._sources = WorkspaceSources(self._mirror)
        self._builds: set[object] = set()  # the ids of those under way
        self._writing = asyncio.Lock()  # so that the last build is the one that stays
        self.session = Session(self._listen, self._send, HostRunner(host, self._mirror.copies))
        self._server = self.session.server
        self._server.project.is_at_hand = self._is_at_hand
        self._server.prepare_search = partial(self._sources.fetch, self._server.project)
        self._wanted: set[Path] = set()  # links that are new, and are about to be fetched

    def _listen(self, receive: Receive, end: Callable[[], None]) -> None:
        self._server.tasks.start(self._admit_all(receive))
        self._server.tasks.start(self._watch())

    async def _admit_all(self, receive: Receive) -> None:
        while True:
            for text in await self._host.receive():
                await self._admit(receive, text)

    async def _admit(self, receive: Receive, text: str) -> None:
        message = json.loads(text)
        if paths := self._read_for(message):
            fetching = self._server.tasks.start(self._mirror.fetch(paths))
            is_build = message.get("id") in self._builds  # it must see what it would replace
            await asyncio.wait([fetching], timeout=None if is_build else _PATIENCE_SECONDS)
            if message["method"] == types.TEXT_DOCUMENT_DID_OPEN:
                path = path_of(message["params"]["textDocument"]["uri"])
                assert path is not None
                self._server.tasks.start(self._sources.fetch_near(path, self._server.project))
        receive([text])

    def _is_at_hand(self, path: Path) -> bool:
        """Returns whether a file has been copied or found missing. If not, that is now done."""
        if path not in self._mirror.tried:
            if not self._wanted:
                self._server.tasks.start(self._fetch_wanted())
            self._wanted.add(path)
        return path in self._mirror.tried

    async def _fetch_wanted(self) -> None:
        wanted, self._wanted = self._wanted, set()
        await self._mirror.fetch(wanted)
        self._server.refresh()

    def _read_for(self, message: dict[str, Any]) -> list[Path]:
        """Returns the files that the server may read to handle a message."""
        match message.get("method"), message.get("params"):
            case (
                types.TEXT_DOCUMENT_DID_OPEN | types.TEXT_DOCUMENT_DID_SAVE,
                {"textDocument": {"uri": str(uri)}},
            ) if path := path_of(uri):
                return [*companions(path)]
            case (
                types.WORKSPACE_EXECUTE_COMMAND,
                {"command": command, "arguments": [{"uri": str(uri)} as argument]},
            ) if (path := path_of(uri)) and path.name:
                if command == _BUILD:
                    self._builds.add(message["id"])
                    with contextlib.suppress(OSError):
                        path.parent.mkdir(parents=True, exist_ok=True)
                    binary = path.with_suffix(".wasm")
                    return [*companions(path), source_map_path(binary), declarations_path(binary)]
                if uri not in self._server.files:
                    return [*companions(path), *([] if "data" in argument else [path])]
        return []

    async def _watch(self) -> None:
        """Keeps the copies current, so that the session can poll them as it would the files."""
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            paths = [file.path for file in self._server.files.values() if file.path]
            needed = [other for path in paths for other in companions(path)]
            await self._mirror.fetch([*needed, *self._server.project.linked_paths()])

    def _send(self, data: bytes) -> None:
        message = json.loads(data) if self._builds else {}
        if "method" not in message and message.get("id") in self._builds:
            self._builds.remove(message["id"])
            if built := message.get("result"):
                paths = [Path(built[key]) for key in _WRITTEN if key in built]
                files = {path: path.read_bytes() for path in paths}
                self._server.tasks.start(self._deliver(files, message))
                return
        self._host.send(data.decode())

    async def _deliver(self, files: dict[Path, bytes], response: dict[str, Any]) -> None:
        """Has the editor write a build's files, and only then answers the request."""
        async with self._writing:
            for path, content in files.items():
                if reason := await self._host.write(path, content):
                    del response["result"]
                    message = f"cannot write {path.name}: {reason}"
                    response["error"] = {"code": RequestFailed.CODE, "message": message}
                    break
        self._host.send(json.dumps(response))
