"""Starts a child by forking.

`multiprocessing` could, but importing it takes 10 ms, a sixth of the check of a 1 MB file.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import pickle
import select
import signal
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

assert sys.platform != "win32"


def start(main: Callable[[Any, Callable[[], None]], None]) -> tuple[_Process, _Pipe]:
    """Starts a process, and returns it with our end of its pipe. Raises OSError.

    It calls `main` with the other end, and with a function that waits until this process is gone.
    """
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError, ValueError):
            stream.flush()  # or the child would write it again
    descriptors: list[int] = []
    try:
        descriptors += os.pipe()
        descriptors += os.pipe()
        pid = os.fork()
    except OSError:
        for descriptor in descriptors:
            os.close(descriptor)
        raise
    down_read, down_write, up_read, up_write = descriptors
    ours, theirs = _Pipe(up_read, down_write), _Pipe(down_read, up_write)
    if pid == 0:
        try:
            ours.close()
            main(theirs, theirs.wait_until_closed)
            os._exit(0)
        finally:
            os._exit(1)
    theirs.close()
    return _Process(pid), ours


def wait(pipes: list[_Pipe], seconds: float) -> list[_Pipe]:
    """Returns the pipes that can be read, as soon as there is one or the time is up."""
    by_descriptor = {pipe.reading.fileno(): pipe for pipe in pipes}
    poller = select.poll()
    for descriptor in by_descriptor:
        poller.register(descriptor, select.POLLIN)
    events = poller.poll(seconds * 1000)
    return [by_descriptor[descriptor] for descriptor, _ in events]


class _Process:
    """What `Child` uses of a `multiprocessing.Process`."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.exitcode: int | None = None

    def is_alive(self) -> bool:
        self._reap(os.WNOHANG)
        return self.exitcode is None

    def join(self) -> None:
        self._reap(0)

    def kill(self) -> None:
        if self.exitcode is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)

    def _reap(self, options: int) -> None:
        if self.exitcode is not None:
            return
        try:
            pid, status = os.waitpid(self.pid, options)
        except ChildProcessError:  # whoever started us left SIGCHLD ignored
            pid, status = self.pid, 0
        if pid:
            self.exitcode = os.waitstatus_to_exitcode(status)


class _Pipe:
    """Carries pickles. They go as a stream, so that large bytes in them are never copied."""

    def __init__(self, reading: int, writing: int) -> None:
        self.reading = open(reading, "rb", buffering=0)  # noqa: SIM115
        self._writing = open(writing, "wb", buffering=0)  # noqa: SIM115

    def send(self, message: object) -> None:
        parts: list[bytes] = []  # nothing is written of a message that turns out not to pickle
        pickle.dump(message, SimpleNamespace(write=parts.append), pickle.HIGHEST_PROTOCOL)
        for part in parts:
            rest = memoryview(part)
            while rest:
                rest = rest[self._writing.write(rest) :]

    def recv(self) -> Any:
        return pickle.load(
            SimpleNamespace(read=self._read, readinto=self._fill, readline=self.reading.readline)
        )

    def widen(self, size: int) -> None:
        """Lets so many bytes be sent before any is read, if the system allows."""
        if sys.platform == "linux":
            with contextlib.suppress(OSError):
                fcntl.fcntl(self._writing, fcntl.F_SETPIPE_SZ, size)

    def poll(self, seconds: float = 0) -> bool:
        return bool(wait([self], seconds))

    def close(self) -> None:
        self.reading.close()
        self._writing.close()

    def wait_until_closed(self) -> None:
        poller = select.poll()
        poller.register(self.reading, select.POLLHUP)
        poller.poll()

    def _read(self, size: int) -> bytes:
        data = bytearray(size)
        self._fill(memoryview(data))
        return bytes(data)

    def _fill(self, room: memoryview) -> int:
        rest = room
        while rest:
            count = self.reading.readinto(rest)
            if not count:
                raise EOFError
            rest = rest[count:]
        return len(room)
