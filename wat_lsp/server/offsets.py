"""The offsets of an open file's instructions. They are worked out once for each revision."""

from __future__ import annotations

import asyncio
import contextlib
from typing import Final

from pygls.exceptions import JsonRpcException

from wat_lsp.server.cache import NoGlance
from wat_lsp.server.errors import DocumentChanged, RequestFailed
from wat_lsp.server.files import OpenFile
from wat_lsp.server.jobs import Cost, Snapshot
from wat_lsp.server.scheduler import PAUSE_SECONDS, is_quick
from wat_lsp.server.server import WatServer
from wat_lsp.system.progress import Progress
from wat_lsp.views.locating.marks import find_marks
from wat_lsp.views.locating.table import OffsetTable, table_of_build, table_of_marks
from wat_lsp.views.refusals import NoSubject
from wat_lsp.views.subject import require_valid, subject_at

_BUILDING_COST: Final = 2  # of each character


async def offset_table(server: WatServer, file: OpenFile) -> OffsetTable:
    """Returns the offsets of a file's instructions. Raises RequestFailed if the file has none."""
    if printed := server.printed.get(file.uri):
        return printed.offsets
    if file.cache.offsets is None:
        await _work_out(server, file, "wat-lsp: finding offsets")
    if not isinstance(found := file.cache.offsets, OffsetTable):
        raise RequestFailed(found) if found else DocumentChanged()
    return found


async def glance_at_offsets(server: WatServer, file: OpenFile) -> OffsetTable | NoGlance:
    """Returns a file's offsets if they are at hand, and never waits for a worker.

    One starts after a pause in typing, for the next glance.
    """
    if printed := server.printed.get(file.uri):
        return printed.offsets
    if file.document.only_module() is None:
        return NoGlance.FAILED
    cache = file.cache
    if cache.offsets is None and is_quick(_cost(file)):
        await _work_out(server, file)
    if cache.offsets is not None:
        return cache.offsets if isinstance(cache.offsets, OffsetTable) else NoGlance.FAILED
    if not server.scheduler.has_workers:
        return NoGlance.TOO_SLOW
    if cache.offsets_task is None:
        cache.offsets_task = server.tasks.start(_work_out_later(server, file, file.revision))
    return NoGlance.FAILED if cache.offsets_task.done() else NoGlance.NOT_READY


async def _work_out_later(server: WatServer, file: OpenFile, revision: int) -> None:
    await asyncio.sleep(PAUSE_SECONDS)
    if file.revision == revision and file.cache.offsets is None:
        with contextlib.suppress(JsonRpcException):  # nobody waits to hear of it
            await _work_out(server, file)


async def _work_out(server: WatServer, file: OpenFile, title: str | None = None) -> None:
    cache = file.cache  # an edit gives the file another
    cache.offsets = await server.scheduler.run_on(file, _table, _cost(file), title=title)


def _cost(file: OpenFile) -> Cost:
    return file.document.length * _BUILDING_COST


def _table(snapshot: Snapshot, _: Progress) -> OffsetTable | str:
    """Returns the reason if there is none."""
    document = snapshot.document
    analyses = document.analyses()
    if marked := table_of_marks(analyses, find_marks(document.text)):
        return marked
    if document.only_module() is None:
        return f"a {document.kind.value} has no plain build, and this one has no `(;@…;)` marks"
    try:
        subject = require_valid(subject_at(analyses, None, packs=True), document.lines)
        return table_of_build(subject.stored)
    except NoSubject as reason:
        return f"there is no build to take offsets from: {reason}"
