"""The one kind of child process: it does a job, talks over a pipe, and ends with its parent."""

from __future__ import annotations

import contextlib
import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Final, NamedTuple, Protocol, TypeVar

from wat_lsp.system.cores import CAN_FORK, HAS_PROCESSES

T = TypeVar("T")
Send = Callable[[Any], None]
_POLL_SECONDS: Final = 0.1
_NICENESS: Final = 3  # enough to yield to typing; at 10 a busy machine starves the job


class Pipe(Protocol):
    """One end of the connection between a parent and its child. A message must pickle."""

    def send(self, message: Any, /) -> None: ...

    def recv(self) -> Any:
        """Waits for the next message. Raises EOFError once the other end has closed."""

    def poll(self, seconds: float = 0, /) -> bool:
        """Returns whether `recv` would not have to wait."""

    def close(self) -> None: ...


class NoChild(Exception):
    """The system refused a process or a thread, and the job has not begun."""


class TimedOut(Exception):
    """The job is still at work."""


class Cancelled(Exception):
    """The job was ended on request."""


class Crashed(Exception):
    """The job raised an exception, or its process died. The message says which."""


class Cancellation:
    """A flag with which any thread can end a job, even before it has begun."""

    def __init__(self) -> None:
        self.is_cancelled = False
        self.started = threading.Event()  # set once there is no fork left to wait for

    def cancel(self) -> None:
        self.is_cancelled = True


def call_in_child(function: Callable[[], T], timeout: float | None = None) -> T:
    """Returns `function()` from a process of its own. Raises NoChild, Crashed or TimedOut."""
    with Child(partial(send_result, function)) as child:
        result: T = child.receive(timeout)
        return result


def send_result(function: Callable[[], object], parent: Pipe) -> None:
    parent.send(function())


class Child:
    """A process that calls `job` with its end of a pipe. Raises NoChild.

    A forked child starts with all that its parent has. Any other is a new interpreter, so its job
    must pickle. A `background` child yields to typing, and takes the programs that it starts along
    when it is killed.
    """

    def __init__(
        self,
        job: Callable[[Pipe], None],
        cancellation: Cancellation | None = None,
        *,
        background: bool = False,
        forks: bool = CAN_FORK,
    ) -> None:
        self._cancellation = cancellation or Cancellation()
        self._is_background = background
        self._listener: threading.Thread | None = None
        if not HAS_PROCESSES:
            raise NoChild("this platform has no processes")
        if not forks:
            self._cancellation.started.set()
        try:
            self._process, self._pipe = _launcher(forks).start(partial(_main, job, background))
        except OSError as error:
            raise NoChild(error) from error
        self._cancellation.started.set()
        self.pid: int = self._process.pid

    def __enter__(self) -> Child:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def send(self, message: object) -> None:
        """Sends the job a message. If it has died, `receive` says so."""
        with contextlib.suppress(OSError, ValueError):  # the latter is for a closed pipe
            self._pipe.send(message)

    def receive(self, timeout: float | None = None) -> Any:
        """Returns the job's next message.

        Raises EOFError once the job has returned, or TimedOut, Cancelled or Crashed.
        """
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        while True:
            if self._cancellation.is_cancelled:
                raise Cancelled
            if (left := deadline - time.monotonic()) <= 0:
                raise TimedOut
            if self._poll(min(left, _POLL_SECONDS)):
                break
            # A process that was forked meanwhile may hold the pipe open after the child's death.
            if not self._process.is_alive() and not self.has_spoken():
                raise self._death()
        try:
            message = self._pipe.recv()
        except (EOFError, OSError):
            raise self._death() from None
        except Exception as error:  # the message cannot be unpickled
            raise Crashed(repr(error)) from error
        if isinstance(message, _End):
            raise Crashed(message.error) if message.error else EOFError
        return message

    def messages(self, timeout: float | None = None) -> Iterator[Any]:
        """Yields what the job sends until it returns. The timeout is for all of it."""
        deadline = None if timeout is None else time.monotonic() + timeout
        with contextlib.suppress(EOFError):
            while True:
                yield self.receive(None if deadline is None else deadline - time.monotonic())

    def has_spoken(self) -> bool:
        """Returns whether `receive` would not have to wait."""
        return self._poll(0)

    def listen(self, receive: Send) -> None:
        """Has a thread pass `receive` each message, and a Crashed if the job dies. Raises NoChild.

        That thread also cleans up after the process, so `kill` is then enough to end it.
        """
        listener = threading.Thread(target=self._forward, args=(receive,), daemon=True)
        try:
            listener.start()
        except RuntimeError as error:
            self.close()
            raise NoChild(error) from error
        self._listener = listener

    def kill(self) -> None:
        """Ends the process without waiting for it. Whoever is receiving gets Cancelled."""
        self._cancellation.cancel()
        self._signal()

    def close(self) -> None:
        """Ends the process, and waits until it is gone."""
        if self._listener:
            self.kill()
            self._listener.join()
        else:
            self._clean_up()

    def _forward(self, receive: Send) -> None:
        try:
            for message in self.messages():
                receive(message)
                del message  # or a large result would stay until the next one
        except Cancelled:
            pass
        except (Crashed, BrokenPipeError) as crash:
            receive(Crashed(str(crash)))
        finally:
            self._clean_up()

    def _signal(self) -> None:
        self._process.kill()
        if self._is_background and sys.platform != "win32":
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)

    def _clean_up(self) -> None:
        self._signal()
        self._process.join()
        self._pipe.close()

    def _poll(self, seconds: float) -> bool:
        try:
            return bool(self._pipe.poll(seconds))
        except BrokenPipeError:  # how Windows tells of the pipe's end
            return True

    def _death(self) -> Exception:
        self._process.join()
        status = self._process.exitcode or 0
        if self._cancellation.is_cancelled:
            return Cancelled()
        if sys.platform != "win32" and status == -signal.SIGPIPE:
            return BrokenPipeError()
        return Crashed(f"signal {signal.Signals(-status).name}" if status < 0 else f"exit {status}")


def first_to_speak(children: Sequence[Child]) -> Child:
    """Waits until one of the children has sent a message or has died, and returns it."""
    by_pipe = {child._pipe: child for child in children}
    while not (ready := _launcher(CAN_FORK).wait(list(by_pipe), _POLL_SECONDS)):
        for child in children:
            if not child._process.is_alive():  # what it has started may hold its pipe open
                return child
    return by_pipe[ready[0]]


def _launcher(forks: bool) -> Any:
    """Returns the module that starts a process, and has `start` and `wait`."""
    if forks:
        from wat_lsp.system import forking

        return forking
    from wat_lsp.system import spawning

    return spawning


class _End(NamedTuple):
    """The last message of a job."""

    error: str


def _main(
    job: Callable[[Pipe], None], background: bool, parent: Pipe, wait_for_parent: Callable[[], None]
) -> None:
    gc.freeze()  # collecting would copy the parent's pages
    signal.set_wakeup_fd(-1)  # which is the parent's
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent gets it too, and kills this
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if background:
        _enter_background()
    elif sys.platform != "win32":  # or a job that prints for ever would outlast its reader
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    with contextlib.suppress(RuntimeError):  # without the thread, it still ends with its job
        threading.Thread(target=_exit_after, args=(wait_for_parent,), daemon=True).start()
    try:
        job(parent)
        end = _End("")
    except Exception as error:
        end = _End(repr(error))
    with contextlib.suppress(OSError):
        parent.send(end)


def _enter_background() -> None:
    if sys.platform == "win32":
        from wat_lsp.system import windows

        windows.take_children_along()
        windows.lower_priority()
    else:
        os.setpgid(0, 0)
        os.nice(_NICENESS)


def _exit_after(wait_for_parent: Callable[[], None]) -> None:
    wait_for_parent()
    if sys.platform != "win32" and os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)
    os._exit(1)
