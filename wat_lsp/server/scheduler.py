"""Decides where and when each job runs: in place if that is quick, and otherwise on the runner."""

from __future__ import annotations

import asyncio
import json
import logging
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Final, TypeVar
from weakref import WeakKeyDictionary

from pygls.exceptions import JsonRpcException, JsonRpcInternalError

from wat_lsp.server.cache import NoGlance
from wat_lsp.server.editor import Editor
from wat_lsp.server.errors import DocumentChanged, RequestFailed
from wat_lsp.server.files import OpenFile
from wat_lsp.server.jobs import GLANCE_SECONDS, UNKNOWN_COST, Cost, Query, Snapshot
from wat_lsp.server.progress_report import ProgressReport
from wat_lsp.server.tasks import BackgroundTasks
from wat_lsp.system.child import Crashed, NoChild
from wat_lsp.system.progress import Progress, no_progress
from wat_lsp.system.runner import InlineRunner, JobFailed, Runner

T = TypeVar("T")
MOST_QUICK_COST: Final = 100_000  # more could hold up typing
_MOST_WORKERS: Final = 8
PAUSE_SECONDS: Final = 0.25
_PATIENCE_SECONDS: Final = 0.03  # how long a glance waits for a worker
logger = logging.getLogger(__name__)


def is_quick(cost: Cost) -> bool:
    return cost <= MOST_QUICK_COST


class Scheduler:
    """Runs the handlers' jobs, in place or in a worker.

    A job is a module's function, or a partial of one, so that it pickles.
    """

    def __init__(self, runner: Runner, editor: Editor, tasks: BackgroundTasks) -> None:
        self._runner = runner
        self.has_workers = not isinstance(runner, InlineRunner)
        self._editor = editor
        self._tasks = tasks
        self._slots = asyncio.Semaphore(_MOST_WORKERS)
        # By file, and by whether the refresh is of all its text.
        self._turns: WeakKeyDictionary[OpenFile, dict[bool, asyncio.Lock]] = WeakKeyDictionary()

    async def run(
        self,
        job: Callable[[Progress], T],
        cost: Cost = UNKNOWN_COST,
        *,
        title: str | None = None,
        seconds: float | None = None,
    ) -> T:
        """Returns a job's result.

        `title` names its progress report. Raises TimeoutError after `seconds` in a worker.
        """
        if is_quick(cost):
            return job(no_progress)
        report = ProgressReport(self._editor, self._tasks, title)
        try:
            async with self._slots, asyncio.timeout(seconds):
                return await _hand_over(self._runner, job, report.advance)
        finally:
            report.end()

    async def run_on(
        self,
        file: OpenFile,
        job: Callable[[Snapshot, Progress], T],
        cost: Cost = UNKNOWN_COST,
        *,
        title: str | None = None,
        seconds: float | None = None,
    ) -> T:
        """Runs a job on a snapshot of a file. A change to the file ends it with DocumentChanged."""
        task = asyncio.current_task()
        assert task is not None
        revision = file.revision
        file.on_change.add(task.cancel)
        try:
            bound = partial(job, Snapshot.of(file))
            return await self.run(bound, cost, title=title, seconds=seconds)
        except asyncio.CancelledError:
            if file.revision == revision:
                raise
            raise DocumentChanged() from None
        finally:
            file.on_change.discard(task.cancel)

    async def answer(
        self,
        file: OpenFile,
        query: Query,
        cost: Cost | None = None,
        *,
        title: str | None = None,
        seconds: float | None = None,
    ) -> bytes:
        """Runs a query on a file, and returns JSON.

        By default its cost is that of the whole text.
        """
        cost = file.document.length if cost is None else cost
        return await self.run_on(
            file, partial(encoded_answer, query), cost, title=title, seconds=seconds
        )

    async def refresh(
        self,
        file: OpenFile,
        query: Query,
        cost: Cost | None = None,
        *,
        seconds: float | None = None,
    ) -> bytes:
        """Answers a query that an editor sends after every edit.

        A worker waits for a pause in typing.
        """
        cost = file.document.length if cost is None else cost
        if is_quick(cost):
            return await self.answer(file, query, cost)
        revision, is_whole = file.revision, cost == file.document.length
        await asyncio.sleep(PAUSE_SECONDS)
        if file.revision == revision:
            # They take turns, since workers on every core would slow the next keystroke. What is
            # about a part of the text has its own queue, so that it does not wait for the whole.
            async with self._turns.setdefault(file, defaultdict(asyncio.Lock))[is_whole]:
                if file.revision == revision:
                    return await self.answer(file, query, cost, seconds=seconds)
        raise DocumentChanged()

    async def glance(
        self, file: OpenFile, offset: int, job: Callable[[Snapshot, Progress], str], cost: Cost
    ) -> str | NoGlance:
        """Returns a job's text if it is ready in a moment.

        If not, a worker goes on, for the next glance at the same offset.
        """
        if is_quick(cost):
            return await self.run_on(file, job, cost)
        glances = file.cache.glances
        if offset not in glances:
            for abandoned in [other for other, task in glances.items() if not task.done()]:
                glances.pop(abandoned).cancel()
            glances[offset] = self._tasks.start(self._glance(file, file.revision, job))
        task = glances[offset]
        await asyncio.wait([task], timeout=_PATIENCE_SECONDS)
        return task.result() if task.done() and not task.cancelled() else NoGlance.NOT_READY

    async def _glance(
        self, file: OpenFile, revision: int, job: Callable[[Snapshot, Progress], str]
    ) -> str | NoGlance:
        if file.revision != revision:  # an edit came before this task began
            return NoGlance.FAILED
        try:
            return await self.run_on(file, job, seconds=GLANCE_SECONDS)
        except TimeoutError:
            return NoGlance.TOO_SLOW
        except JsonRpcException:
            return NoGlance.FAILED


async def _hand_over(runner: Runner, job: Callable[[Progress], T], progress: Progress) -> T:
    try:
        outcome = await runner.run(partial(_outcome, job), progress)
    except NoChild as reason:
        logger.warning("cannot start a worker, so typing waits for this job: %s", reason)
        return job(progress)
    except Crashed:
        message = "the worker process died, perhaps for lack of memory; try again"
        raise RequestFailed(message) from None
    except JobFailed as kind:
        raise JsonRpcInternalError(f"wat-lsp failed ({kind}); its log says more") from None
    if isinstance(outcome, _Refusal):
        raise JsonRpcException(outcome.message, outcome.code)
    return outcome


@dataclass(frozen=True)
class _Refusal:
    """An error that is meant for the client. To a runner, any exception is a bug."""

    message: str
    code: int


def _outcome(job: Callable[[Progress], T], progress: Progress) -> T | _Refusal:
    try:
        return job(progress)
    except JsonRpcException as error:
        return _Refusal(error.message, error.code)


def encoded_answer(query: Query, snapshot: Snapshot, _: Progress) -> bytes:
    return json.dumps(query(snapshot), separators=(",", ":")).encode()
