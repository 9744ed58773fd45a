"""Hands out work to children of either kind, and makes do with as many as start and stay alive.

Python's own pools need threads too, and hang when the system refuses one.
"""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Final, TypeVar

from wat_lsp.system.child import Child, Crashed, NoChild, Pipe, first_to_speak

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_BATCHES_PER_CHILD: Final = 32


def map_in_children(
    work: Callable[[_Job], _Result], jobs: list[_Job], count: int
) -> Iterator[tuple[int, _Result]]:
    """Yields the position and the result of each job that `count` children get done, in any order.

    The caller does the jobs that are left, and so meets and reports any error that they raise.
    """
    size = max(len(jobs) // (count * _BATCHES_PER_CHILD), 1)
    numbered = list(enumerate(jobs))
    batches = [numbered[first : first + size] for first in range(0, len(jobs), size)][::-1]
    with contextlib.ExitStack() as children:
        busy: list[Child] = []
        with contextlib.suppress(NoChild):
            for _ in range(count):
                busy.append(children.enter_context(Child(partial(_do_batches, work))))
        while busy:
            child = first_to_speak(busy)
            busy.remove(child)
            with contextlib.suppress(Crashed):
                yield from child.receive()
                if batches:
                    child.send(batches.pop())
                    busy.append(child)
                else:
                    child.kill()  # now, so that it is gone by the time that the others are done


def _do_batches(work: Callable[[_Job], _Result], parent: Pipe) -> None:
    batch: list[tuple[int, _Job]] = []
    while True:
        parent.send([(position, work(job)) for position, job in batch])
        batch = parent.recv()
