"""Shares work between this process and children that are forked with all its data."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from io import FileIO
from typing import Any, Final, TypeVar

from wat_lsp.system.child import Child, Crashed, NoChild, first_to_speak

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_TICKET_SIZE: Final = 2
_MOST_TICKETS: Final = 2048  # which the smallest pipe holds
_ROOM_FOR_RESULTS: Final = 1 << 19  # so that a child goes on while its parent is at work


def map_with_children(
    work: Callable[[_Job], _Result], jobs: list[_Job], count: int
) -> Iterator[tuple[int, _Result]]:
    """Yields the position and the result of each job that gets done, in any order.

    Up to `count` children help. The caller does the jobs that are left, and so meets any error that
    they raise in the order of the jobs.
    """
    try:
        tickets = _open_tickets(len(jobs))
    except OSError:
        return
    with tickets, contextlib.ExitStack() as children:
        outcomes = _take_jobs(work, jobs, tickets)
        busy: list[Child] = []
        with contextlib.suppress(NoChild):
            for _ in range(count):
                busy.append(children.enter_context(Child(partial(_send_all, outcomes))))
        for outcome in outcomes:
            yield outcome
            for child in list(busy):
                while child in busy and child.has_spoken():
                    yield from _receive(child, busy)
        while busy:
            yield from _receive(first_to_speak(busy), busy)


def _open_tickets(jobs: int) -> FileIO:
    """Returns a pipe with a number for each stretch of jobs.

    Only one process can read each, so none has to wait for another to hand out the work.
    """
    reading, writing = os.pipe()
    if sys.platform != "win32":  # which never forks
        os.set_blocking(reading, False)
    numbers = range(min(jobs, _MOST_TICKETS))
    with FileIO(writing, "w") as pipe:
        pipe.write(b"".join([number.to_bytes(_TICKET_SIZE) for number in numbers]))
    return FileIO(reading)


def _take_jobs(
    work: Callable[[_Job], _Result], jobs: list[_Job], tickets: FileIO
) -> Iterator[tuple[int, _Result]]:
    """Does the jobs whose tickets this process gets, until one raises an error."""
    count = min(len(jobs), _MOST_TICKETS)
    with contextlib.suppress(Exception):
        while ticket := tickets.read(_TICKET_SIZE):
            number = int.from_bytes(ticket)
            for position in range(number * len(jobs) // count, (number + 1) * len(jobs) // count):
                yield position, work(jobs[position])


def _send_all(outcomes: Iterator[object], parent: Any) -> None:
    parent.widen(_ROOM_FOR_RESULTS)
    for outcome in outcomes:
        parent.send(outcome)


def _receive(child: Child, busy: list[Child]) -> list[Any]:
    """Returns the child's next outcome, or none if it has ended and is no longer busy."""
    try:
        return [child.receive()]
    except (EOFError, Crashed):
        busy.remove(child)
        return []
