"""Finding the time to go back to, by replaying the past."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Final

from wat_lsp.run.debug.breakpoints import Breakpoints, Hit, Search
from wat_lsp.run.debug.debuggee import Debuggee
from wat_lsp.run.debug.machine import Machine
from wat_lsp.run.debug.stepped import Moment

BEGINNING: Final = 1  # the time of the first instruction
_WINDOW: Final = 64  # the instructions that one replay looks at for a step back
_RECENT: Final = 1 << 20  # the instructions that are searched first for a hit


class _Seen(Exception):
    """Ends a replay."""


def step_back(debuggee: Debuggee, now: Moment, by_line: bool) -> int:
    """Returns the time that undoes a step over, in which a call is passed as a whole."""
    target = None
    later = now
    for moment in _earlier(debuggee, now):
        goes_on = later.goes_on(moment)
        if target is not None and not goes_on:
            break
        if not by_line or moment.frame < now.frame:
            return moment.time
        if target is not None or not goes_on:
            target = moment.time
        later = moment
    return target or BEGINNING


def last_hit(debuggee: Debuggee, now: Moment, breakpoints: Breakpoints) -> Hit | None:
    """Returns the last breakpoint that was passed, or the last write that is watched.

    The recent past is searched first, since code with a breakpoint in it runs slower.
    """
    search, recent = breakpoints.search(now.time), max(now.time - _RECENT, 0)
    for start, end in ((recent, now.time), (0, recent)):
        found = search.latest()
        if not search.triggers or not end or (found and found.time >= end):
            break
        _search(debuggee, search, start, end)
    return search.latest()


def _search(debuggee: Debuggee, search: Search, start: int, end: int) -> None:
    def arm(machine: Machine) -> None:
        machine.arm(end, 0, search.triggers)

    _replay(debuggee, start, end, lambda machine, _: arm(machine), None if start else arm)


def _earlier(debuggee: Debuggee, now: Moment) -> Iterator[Moment]:
    """Yields the past of this frame and those around it, the latest first."""
    end = now.time
    while end > BEGINNING:
        start = max(BEGINNING, end - _WINDOW)
        moments = _window(debuggee, start, end, now.frame)
        yield from reversed(moments)
        end = moments[0].time if moments else start


def _window(debuggee: Debuggee, start: int, end: int, frame: int) -> list[Moment]:
    """Returns the moments from `start` to `end` in a frame and those around it.

    If `start` is inside a call, that call comes first, however long ago it was made.
    """
    moments: list[Moment] = []

    def visit(machine: Machine, moment: Moment) -> None:
        machine.arm(end, frame)
        moments.append(next(one for one in machine.moments() if one.frame <= frame))

    _replay(debuggee, start, end, visit)
    return moments


def _replay(
    debuggee: Debuggee,
    start: int,
    end: int,
    visit: Callable[[Machine, Moment], None],
    begin: Callable[[Machine], None] | None = None,
) -> None:
    """Visits `start`, and whatever the visits or `begin` arm the machine for until `end`."""

    def on_stop(machine: Machine) -> None:
        moment = machine.now()
        if moment.time >= end:
            raise _Seen
        visit(machine, moment)

    with contextlib.suppress(_Seen):
        debuggee.replay(begin or (lambda machine: machine.arm(start, 0)), on_stop)
