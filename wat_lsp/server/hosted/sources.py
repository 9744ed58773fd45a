"""Mirrors the files that a search of the project reads, and those that completion offers."""

from __future__ import annotations

import asyncio
import time
from itertools import chain
from pathlib import Path
from typing import Final

from wat_lsp.server.handlers.workspace_symbols import MOST_FILES, those_that_fit
from wat_lsp.server.hosted.mirror import Mirror
from wat_lsp.workspace.files import is_searched_folder, is_source_name
from wat_lsp.workspace.importers import searched_folders
from wat_lsp.workspace.settings import FILE_NAME
from wat_lsp.workspace.workspace import Workspace

_FRESH_SECONDS: Final = 3.0  # an editor searches again on each key of the query
_MOST_NEAR: Final = 200
_SMALL: Final = 1 << 20  # in bytes


class WorkspaceSources:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._turn = asyncio.Lock()
        self._fresh_until = 0.0
        self._folders: list[Path] = []  # that were last copied

    async def fetch(self, project: Workspace) -> None:
        """Copies the sources in the project's folders, their settings, and the listed modules."""
        async with self._turn:
            folders = searched_folders(project, project.open_paths())
            if time.monotonic() >= self._fresh_until or folders != self._folders:
                found = await self._find(folders)
                near = {path.parent for path in [*project.open_paths(), *project.linked_paths()]}
                beside = await asyncio.gather(*map(self._beside, near))
                paths = await self._that_fit([*found, *chain.from_iterable(beside)])
                await self._mirror.fetch([*paths, *self._mirror.copies])
                project.forget_settings()
                tables = map(project.listed_modules, {path.parent for path in paths})
                await self._mirror.fetch(path for table in tables for path in table.values())
                self._fresh_until, self._folders = time.monotonic() + _FRESH_SECONDS, folders

    async def fetch_near(self, path: Path, project: Workspace) -> None:
        """Copies the small modules that a file could import from, before it names them."""
        project.forget_settings()
        near = [*project.listed_modules(path.parent).values(), *await self._beside(path.parent)]
        near = near[:_MOST_NEAR]
        stamps = zip(near, await asyncio.gather(*map(self._mirror.stamp, near)), strict=True)
        await self._mirror.fetch(one for one, stamp in stamps if not stamp or stamp.size < _SMALL)

    async def _beside(self, folder: Path) -> list[Path]:
        _, names = await self._mirror.browse(folder)
        return [folder / name for name in filter(is_source_name, names)][:MOST_FILES]

    async def _find(self, folders: list[Path]) -> list[Path]:
        found: list[Path] = []
        while folders and len(found) < MOST_FILES:
            listings = await asyncio.gather(*map(self._mirror.browse, folders))
            level, folders = zip(folders, listings, strict=True), []
            for folder, (subfolders, names) in level:
                folders += [folder / name for name in filter(is_searched_folder, subfolders)]
                found += [folder / one for one in names if is_source_name(one) or one == FILE_NAME]
        return found[:MOST_FILES]

    async def _that_fit(self, paths: list[Path]) -> list[Path]:
        stamps = await asyncio.gather(*map(self._mirror.stamp, paths))
        return [path for path, _ in those_that_fit(zip(paths, stamps, strict=True))]
