"""What is kept about an open file until its text or its settings change."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.server.positions import Positions

if TYPE_CHECKING:
    from wat_lsp.views.locating.table import OffsetTable


class NoGlance(Enum):
    """Why `Scheduler.glance` has no text to give."""

    NOT_READY = auto()
    TOO_SLOW = auto()
    FAILED = auto()


@dataclass(frozen=True)
class Shown:
    """What a run left at a function, an assertion or the top of a script."""

    title: str | None = None  # of a lens
    arguments: str = ""
    mark: Diagnostic | None = None


@dataclass
class FileCache:
    positions: Positions | None = None
    workspace_symbols: list[tuple[dict[str, Any], str]] | None = None
    slow_diagnostics: list[Diagnostic] | None = None  # None until the slow check is planned
    offsets: OffsetTable | str | None = None  # a string says why the file has none
    offsets_task: asyncio.Task[None] | None = None
    counts: dict[int, int] | None = None  # of a profile, by the offset of each straight run
    # By the offset of what each describes.
    glances: dict[int, asyncio.Task[str | NoGlance]] = field(default_factory=dict)
    runs: dict[int, Shown] = field(default_factory=dict)
