"""Copies of the editor's files, kept where the server looks for them.

The server reads a file without waiting, and an editor gives one only to those who wait.
"""

from __future__ import annotations

import asyncio
import contextlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Final, NamedTuple

from wat_lsp.server.hosted.host import ExtensionHost
from wat_lsp.wasm.limits import MAX_FILE_SIZE
from wat_lsp.workspace.files import Stamp

_MOST_AT_ONCE: Final = 32


class MirroredFile(NamedTuple):
    stamp: Stamp
    content: bytes | None  # None if it cannot be read


class Mirror:
    def __init__(self, host: ExtensionHost) -> None:
        self._host = host
        self._slots = asyncio.Semaphore(_MOST_AT_ONCE)
        self.copies: dict[Path, MirroredFile] = {}
        self.tried: set[Path] = set()  # those that have been copied, or found missing

    async def fetch(self, paths: Iterable[Path]) -> None:
        """Brings these copies up to date, and removes those whose files are gone."""
        await asyncio.gather(*map(self._fetch, set(paths)))

    async def stamp(self, path: Path) -> Stamp | None:
        async with self._slots:
            return await self._host.stat(path)

    async def browse(self, folder: Path) -> tuple[list[str], list[str]]:
        async with self._slots:
            return await self._host.browse(folder)

    async def _fetch(self, path: Path) -> None:
        stamp, known = await self.stamp(path), self.copies.get(path)
        if stamp is None:
            if self.copies.pop(path, None):
                store(path, None)
        elif known is None or known.stamp != stamp:
            async with self._slots:
                is_readable = stamp.size <= MAX_FILE_SIZE
                content = await self._host.read(path) if is_readable else None
            self.copies[path] = MirroredFile(stamp, content)
            store(path, self.copies[path])
        self.tried.add(path)


def store(path: Path, copy: MirroredFile | None) -> None:
    """Puts a copy in this interpreter's file system, or takes it out."""
    with contextlib.suppress(OSError):  # a file and a folder have changed places
        path.unlink(missing_ok=True)
        if copy is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            # What cannot be read must not pass for empty, or a build would write over it.
            path.write_bytes(b"?" if copy.content is None else copy.content)
            os.utime(path, ns=(0, copy.stamp.changed_at))
            if copy.content is None:
                path.chmod(0)
