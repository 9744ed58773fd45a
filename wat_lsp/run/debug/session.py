"""A debugging session, inside the process that is set apart for it.

The real run never goes back. It waits where it is, the *frontier*, while replays show the past, and
takes over again when one of them reaches it. So nothing is done to the host twice.
"""

import contextlib
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

from wat_lsp.run.debug import history, records
from wat_lsp.run.debug.assertion import DebuggedAssertion
from wat_lsp.run.debug.breakpoints import Breakpoints
from wat_lsp.run.debug.call import DebuggedCall
from wat_lsp.run.debug.debuggee import Debuggee
from wat_lsp.run.debug.inspection import Inspector
from wat_lsp.run.debug.machine import EVERY_FRAME, Machine
from wat_lsp.run.debug.memory_view import watched_range
from wat_lsp.run.debug.records import Motion, Reason, Refused, Reply, Resume, Stopped
from wat_lsp.run.debug.stepped import Moment, SteppedModule
from wat_lsp.run.execution import limit_process
from wat_lsp.run.outbox import Outbox, capped
from wat_lsp.run.records import ABORTED, CannotRun, Ending, Outcome, Request, timed_out
from wat_lsp.system.child import Pipe, Send
from wat_lsp.system.timers import call_every

_LISTENING_SECONDS: Final = 0.02  # how often a running program looks for commands
_STEP: Final = Stopped(Reason.STEP)
_ENTRY: Final = Stopped(Reason.ENTRY)
_PAUSE: Final = Stopped(Reason.PAUSE)
_STORES: Final = 2  # the real run's and a replay's


def debug(request: Request, never_stops: bool, inbox: Pipe, send: Send) -> None:
    """Debugs a program or an assertion, in the conversation that records.py describes."""
    outbox = Outbox(send)
    write, send = capped(outbox.write), outbox.send
    try:
        if isinstance(request, records.ScriptRequest):
            debuggee: Debuggee = DebuggedAssertion(request, write, never_stops)
        else:
            debuggee = DebuggedCall(request, write, never_stops)
        send(debuggee.ready())
        send(_Session(debuggee, Breakpoints(write), inbox, send).run())
    except CannotRun as refusal:
        send(refusal)


@dataclass
class _Goal:
    """Where to stop next, besides breakpoints."""

    stop: Stopped = _STEP
    time: int = 0  # this very time, whatever comes before it
    stepped: int = 0  # any instruction in the frames up to this one…
    passing: Moment | None = None  # …that does not go on with this one's line


class _Rewind(Exception):
    def __init__(self, command: Resume, now: Moment) -> None:
        self.command = command
        self.now = now


class _CaughtUp(Exception):
    """A replay has reached the frontier."""


class _Session:
    def __init__(
        self, debuggee: Debuggee, breakpoints: Breakpoints, inbox: Pipe, send: Send
    ) -> None:
        self._debuggee = debuggee
        self._inbox = inbox
        self._send = send
        self._goal = _Goal()
        self._is_pausing = False
        self._is_reading = False  # whether WantsInput is still unanswered
        self._input = b""  # its answer, which may come at a stop
        self._breakpoints = breakpoints
        self._real: Machine | None = None
        self._replaying: Machine | None = None
        self._frontier = 0
        self._deadline = math.inf  # of the timeout

    def run(self) -> Outcome:
        request = self._debuggee.request
        motion = self._wait(None).motion
        if self._breakpoints.stops_at_start and motion is not Motion.ENTER:
            self._goal = _Goal(Stopped(Reason.BREAKPOINT), history.BEGINNING)
        elif motion is Motion.ENTER or (
            motion is Motion.ENTER_OR_BREAK and not self._breakpoints.triggers
        ):
            self._goal = _Goal(_ENTRY, history.BEGINNING)
        call_every(_LISTENING_SECONDS, self._tick)
        limit_process(request, _STORES)
        if request.timeout is not None:
            self._deadline = time.monotonic() + request.timeout
        outcome = self._debuggee.run(self._begin, self._at_frontier, self._ask)
        if outcome.ending is Ending.TRAPPED and self._real and any(self._real.moments()):
            self._real.update_tallies()
            self._at_frontier(self._real, Stopped(Reason.FAULT, outcome.message))
        return outcome

    def _tick(self) -> None:
        """Makes the program look for commands, or reports its timeout. It has a thread of its own.

        The program may be where it cannot stop, as in a sleep, so the parent has to end it.
        """
        if time.monotonic() > self._deadline:
            self._deadline, message = math.inf, timed_out(self._debuggee.request.timeout)
            self._send(Outcome(Ending.TIMED_OUT, ABORTED, message=message))
        elif machine := self._replaying or self._real:
            machine.interrupt()

    @contextlib.contextmanager
    def _untimed(self) -> Iterator[None]:
        """Keeps the time that passes from counting towards the timeout."""
        left, self._deadline = self._deadline - time.monotonic(), math.inf
        try:
            yield
        finally:
            self._deadline = time.monotonic() + left

    def _ask(self) -> bytes:
        """Waits for standard input, and serves commands meanwhile. Pause stops at the call."""
        if machine := self._real:
            machine.update_tallies()
        self._is_reading = True
        with self._untimed():
            self._send(records.WantsInput())
            while self._is_reading:
                self._serve(self._inbox.recv(), None)
                if self._is_pausing and machine and any(machine.moments()):
                    self._at_frontier(machine, _PAUSE)
        if machine:
            self._arm(machine)
        return self._input

    def _begin(self, machine: Machine) -> None:
        self._real = machine
        self._arm(machine)

    def _at_frontier(self, machine: Machine, stop: Stopped | None = None) -> None:
        """Visits the real run where it is. With `stop`, it stops there in any case."""
        self._frontier = machine.now().time
        while True:
            try:
                return self._visit(machine, stop)
            except _Rewind as rewind:
                with self._untimed():
                    self._go_back(rewind)
                stop = None if stop is _PAUSE else stop  # a fault is met again

    def _go_back(self, rewind: _Rewind) -> None:
        """Shows the past in replays, until the user has come forward to the frontier again."""
        while True:
            self._goal = self._past_goal(rewind.command, rewind.now)
            try:
                self._debuggee.replay(self._begin_replay, self._in_replay)
                return
            except _CaughtUp:
                return
            except _Rewind as further:
                rewind = further
            finally:
                self._replaying = None

    def _past_goal(self, command: Resume, now: Moment) -> _Goal:
        if command.motion is Motion.BACK:
            return _Goal(time=history.step_back(self._debuggee, now, command.by_line))
        hit = history.last_hit(self._debuggee, now, self._breakpoints)
        return _Goal(hit.stop, hit.time) if hit else _Goal(_ENTRY, history.BEGINNING)

    def _begin_replay(self, machine: Machine) -> None:
        self._replaying = machine
        self._arm(machine)

    def _in_replay(self, machine: Machine) -> None:
        if machine.now().time >= self._frontier:
            raise _CaughtUp
        self._visit(machine, None)

    def _visit(self, machine: Machine, stop: Stopped | None) -> None:
        """Stops if there is a reason, and serves commands meanwhile. Raises _Rewind."""
        now = machine.now()
        stop = stop or self._reason_to_stop(machine, now)
        if stop:
            with self._untimed():
                self._send(stop)
                command = self._wait(Inspector(machine, self._debuggee.main))
            if command.motion in (Motion.BACK, Motion.REVERSE):
                raise _Rewind(command, now)
            frames = {Motion.INTO: EVERY_FRAME, Motion.OVER: now.frame, Motion.OUT: now.frame - 1}
            passing = now if command.by_line else None
            self._goal = _Goal(stepped=frames.get(command.motion, 0), passing=passing)
        self._arm(machine)

    def _reason_to_stop(self, machine: Machine, now: Moment) -> Stopped | None:
        goal = self._goal
        if goal.time:  # commands wait, so that they find the program there
            if now.time < goal.time:
                return None
            self._breakpoints.reach(machine, now)  # a hit at the entry counts too
            return goal.stop
        if stop := self._breakpoints.reach(machine, now):
            return stop
        if now.frame <= goal.stepped:
            if not (goal.passing and now.goes_on(goal.passing)):
                return _STEP
            goal.passing = now
        while not self._is_pausing and self._inbox.poll():
            self._serve(self._inbox.recv(), None)
        return _PAUSE if self._is_pausing else None

    def _arm(self, machine: Machine) -> None:
        goal = self._goal
        if goal.time:
            machine.arm(goal.time, 0)
        else:
            deadline = 0
            if machine is not self._real:  # the program does not count the past again
                chosen = self._breakpoints.next_chosen(machine.now().time)
                deadline = min(chosen or self._frontier, self._frontier)
            machine.arm(deadline, goal.stepped, self._breakpoints.triggers)

    def _wait(self, inspector: Inspector | None) -> Resume:
        while not isinstance(command := self._inbox.recv(), Resume):
            self._serve(command, inspector)
        self._is_pausing = False
        self._send(Reply())
        return command

    def _serve(self, command: records.Command, inspector: Inspector | None) -> None:
        try:
            self._send(Reply(self._answer(command, inspector)))
        except Refused as refusal:
            self._send(Reply(refusal))

    def _answer(self, command: records.Command, inspector: Inspector | None) -> object:
        match command:
            case records.Pause():
                self._is_pausing = True
                return None
            case records.GiveInput(content):
                if self._is_reading:
                    self._is_reading, self._input = False, content
                return None
            case records.SetBreakpoints(source, positions):
                found = [
                    (self._debuggee.breakpoint(source, line, column), rule)
                    for line, column, rule in positions
                ]
                return self._breakpoints.replace(Reason.BREAKPOINT, source, found)
            case records.SetFunctionBreakpoints(names):
                found = [(self._debuggee.function_breakpoint(name), rule) for name, rule in names]
                return self._breakpoints.replace(Reason.FUNCTION_BREAKPOINT, "", found)
            case records.SetWatchpoints(items):
                return self._breakpoints.watch(
                    [(one, self._scope_of(one), rule) for one, rule in items]
                )
            case records.GetWatchedAddress(start, length) if inspector is None:
                stepped = self._debuggee.with_memory()
                watched = watched_range(stepped, records.UNMADE, 0, start, length)
                return watched, watched.name
            case records.GetPlaces(source, first_line, last_line):
                modules = self._debuggee.modules_in(source)
                places = [one.places.between(first_line, last_line) for one in modules]
                return list(dict.fromkeys(place for own in places for place in own))
        if inspector is None or isinstance(command, Resume):
            raise Refused("the program is not stopped")
        return inspector.answer(command)

    def _scope_of(self, watched: records.Watched) -> SteppedModule:
        if self._real is None or watched.scope == records.UNMADE:
            return self._debuggee.with_memory()
        return self._real.instances[watched.scope].stepped
