"""Running a program, for the command line and the editors alike.

Reading, compiling and running all happen in a process of their own.
"""

import contextlib
import importlib.util
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Final

from wat_lsp.run.counts import UNTIMED, Profile
from wat_lsp.run.outbox import capped
from wat_lsp.run.parent import Parent
from wat_lsp.run.records import (
    ABORTED,
    CannotRun,
    Ending,
    InputWanted,
    Outcome,
    Output,
    Request,
    Started,
    StoodIn,
    Stream,
    Wanted,
    timed_out,
)
from wat_lsp.system.child import Cancellation, Child, Crashed, NoChild, Pipe, TimedOut
from wat_lsp.workspace.contents import Kind, kind_of

Listener = Callable[[Output | StoodIn | InputWanted], None]
# A program that computes stops itself at the timeout, and says where. One that waits is killed.
_GRACE_SECONDS: Final = 1.0


@dataclass
class Counting:
    """Has a run counted, and gets its profile, even if the run ends with an interrupt."""

    profile: Profile | None = None
    stop: Callable[[], None] | None = None  # once it runs: ends it with the counts so far


def launch(
    request: Request,
    listener: Listener,
    cancellation: Cancellation | None = None,
    inherits_streams: bool = False,
    counting: Counting | None = None,
) -> Outcome:
    """Blocks until the program ends, and leaves no process. Raises CannotRun or Cancelled.

    With `inherits_streams`, WASI has this process's streams, and BrokenPipeError means that their
    reader left. The listener then has to pickle: it is called in the program's process, so that
    what it prints keeps its place among the program's own output.
    """
    if importlib.util.find_spec("wasmtime") is None:
        raise CannotRun("running needs the Python package `wasmtime`, which is not installed")
    job = partial(_work, request, listener if inherits_streams else None, counting is not None)
    try:
        with Child(job, cancellation) as child:
            started = _unless_refused(child.receive())
            assert isinstance(started, Started)
            if started.stand_ins and not inherits_streams:
                listener(StoodIn(started.stand_ins))
            return _await_end(child, request, started, listener, counting)
    except NoChild as error:
        raise CannotRun(f"cannot start a process to run in: {error}") from None
    except Crashed as crash:
        raise CannotRun(_died(crash)) from None


def _await_end(
    child: Child, request: Request, started: Started, listener: Listener, counting: Counting | None
) -> Outcome:
    began = time.monotonic()
    if counting:
        counting.stop = partial(child.send, Wanted.COUNTS)
    try:
        last = _follow(child, request, listener)
    except Crashed as crash:
        ending, message = Ending.TRAPPED, _died(crash)
    except (TimedOut, KeyboardInterrupt) as stop:
        if counting:
            counting.profile = demand_counts(child)
        if isinstance(stop, KeyboardInterrupt):
            raise
        ending, message = Ending.TIMED_OUT, timed_out(request.timeout)
    else:
        if isinstance(last, Outcome):
            if counting:
                limit = request.timeout or 2 * (time.monotonic() - began) + _GRACE_SECONDS
                counting.profile = profile = child.receive()
                counting.profile = replace(profile, plain_run=_plain_run(child, limit))
            return last
        assert counting is not None
        counting.profile, ending, message = last, Ending.STOPPED, "stopped"
    return Outcome(ending, ABORTED, started.call, message=message, stand_ins=started.stand_ins)


def _follow(child: Child, request: Request, listener: Listener) -> Outcome | Profile:
    """Passes on what a program says, until its outcome or the counts that were asked for."""
    limit = None if request.timeout is None else request.timeout + _GRACE_SECONDS
    for event in map(_unless_refused, child.messages(limit)):
        if isinstance(event, Outcome | Profile):
            return event
        listener(event if isinstance(event, Output) else InputWanted(child.send))
    raise Crashed("no outcome")


def demand_counts(child: Child) -> Profile | None:
    """Returns the counts of a program that has not ended, unless its process dies."""
    child.send(Wanted.COUNTS)
    with contextlib.suppress(Crashed):
        return next((event for event in child.messages() if isinstance(event, Profile)), None)
    return None


def _plain_run(child: Child, limit: float) -> str:
    """Returns the sentence about the plain run that follows a counted one."""
    try:
        said = child.receive(limit) if isinstance(child.receive(), Started) else None
        return said if isinstance(said, str) else UNTIMED  # or else the user has stopped it
    except TimedOut:
        return f"A plain run did not end within {limit:.3g} s."
    except Crashed as crash:
        return f"No plain run was timed: {_died(crash)}."


def _died(crash: Crashed) -> str:
    return f"the process that runs Wasmtime died: {crash}"


def _unless_refused(event: object) -> object:
    if isinstance(event, CannotRun):
        raise event
    return event


def _work(request: Request, listener: Listener | None, is_counted: bool, pipe: Pipe) -> None:
    parent = Parent(pipe)
    forward = capped(parent.write)

    def write(stream: Stream, content: bytes) -> None:
        if listener:
            listener(Output(stream, content.decode()))
        else:
            forward(stream, content)

    def announce(started: Started) -> None:
        if listener and started.stand_ins:
            listener(StoodIn(started.stand_ins))
        parent.send(started)

    # These import Wasmtime.
    if is_counted:
        from wat_lsp.run.profiling import profile as execute
    elif kind_of(request.source.content) is Kind.COMPONENT:
        from wat_lsp.run.components.execution import execute
    else:
        from wat_lsp.run.execution import execute
    try:
        execute(request, write, listener is not None, announce, parent)
    except CannotRun as refusal:
        parent.send(refusal)
