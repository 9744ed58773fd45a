"""Mirrors the files that a search of the project reads, and those that completion offers."""

from __future__ import annotations

import asyncio
import math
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

_MOST_NEAR: Final = 200
_SMALL: Final = 1 << 20  # in bytes


class WorkspaceSources:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._turn = asyncio.Lock()
        self._fetched_at = -math.inf
        self._is_whole = True

    async def fetch(self, project: Workspace, age: float) -> bool:
        """Copies the project's sources, settings and listed modules, unless younger than `age`.

        Returns whether they were within the limits of a search.
        """
        async with self._turn:
            if time.monotonic() >= self._fetched_at + age:
                self._is_whole = await self._fetch(project)
                self._fetched_at = time.monotonic()
            return self._is_whole

    async def _fetch(self, project: Workspace) -> bool:
        known = [*project.open_paths(), *project.linked_paths()]
        below = await self._find(searched_folders(project, project.open_paths()))
        beside = await asyncio.gather(*map(self._beside, {path.parent for path in known}))
        found = list(dict.fromkeys(chain(below, *beside)))
        paths = await self._that_fit(found)
        await self._mirror.fetch([*paths, *self._mirror.copies])
        project.forget_settings()
        tables = map(project.listed_modules, {path.parent for path in paths})
        await self._mirror.fetch(path for table in tables for path in table.values())
        return len(below) < MOST_FILES and len(paths) == len(found)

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
