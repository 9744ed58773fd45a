"""What a handler gives the scheduler: a job on a snapshot of a file, and what it costs."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final

from wat_lsp.server.files import OpenFile
from wat_lsp.server.positions import Encoding, Positions
from wat_lsp.workspace.document import Document, DocumentCopy
from wat_lsp.workspace.settings import Settings

Cost = int  # how many characters could be read in the job's time
UNKNOWN_COST: Final = sys.maxsize
COMPILING_COST: Final = 20  # of each character, for a view, a hover or a build
# Hovers and lenses are not asked for, so they give up on whatever their budget did not foresee.
GLANCE_SECONDS: Final = 5.0


@dataclass(frozen=True)
class Snapshot:
    """A file as a worker sees it. A fork inherits the analysis; pickling sends only the text."""

    document: Document
    settings: Settings
    encoding: Encoding

    @classmethod
    def of(cls, file: OpenFile) -> Snapshot:
        return cls(file.document, file.settings, file.encoding)

    @property
    def positions(self) -> Positions:
        return Positions(self.document.lines, self.encoding)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.document.copy(), self.settings, self.encoding)


Query = Callable[[Snapshot], object]  # returns plain JSON
# An edit brings many jobs on one text, and a warm worker should read it once.
_last_restored: tuple[DocumentCopy, Settings, Document] | None = None


def _restore(copy: DocumentCopy, settings: Settings, encoding: Encoding) -> Snapshot:
    global _last_restored
    known = _last_restored
    if known is None or known[:2] != (copy, settings) or known[2].links.is_outdated():
        known = _last_restored = copy, settings, copy.open()
    return Snapshot(known[2], settings, encoding)
