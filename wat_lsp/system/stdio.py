"""Messages on standard input and output, each after a Content-Length header."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Final

Batch = list[str | None]  # the messages that arrived together; None is one that is not UTF-8
_CONTENT_LENGTH: Final = re.compile(rb"content-length:[ \t]*(\d{1,18})", re.IGNORECASE)
_READ_SIZE: Final = 1 << 16


class StandardStreams:
    """Standard input and output, for messages only.

    A stray print or a child's output goes to standard error, so that it cannot break one.
    """

    def __init__(self) -> None:
        self._input, self._output = os.dup(0), os.dup(1)
        os.dup2(2, 1)
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)

    def listen(self, receive: Callable[[Batch], None], end: Callable[[], None]) -> None:
        """Calls `receive` from a thread, and `end` when the input closes or at SIGTERM."""
        threading.Thread(target=self._read, args=(receive, end), daemon=True).start()
        signal.signal(signal.SIGTERM, lambda *_: end())

    def send(self, message: bytes) -> None:
        # A short message takes one write, and a long one is not copied.
        first = b"Content-Length: %d\r\n\r\n%b" % (len(message), message[:_READ_SIZE])
        # A client that has gone also closes our input, which ends the session.
        with contextlib.suppress(OSError):  # on Windows it is no BrokenPipeError
            for rest in (memoryview(first), memoryview(message)[_READ_SIZE:]):
                while rest:
                    rest = rest[os.write(self._output, rest) :]

    def _read(self, receive: Callable[[Batch], None], end: Callable[[], None]) -> None:
        try:
            for batch in _batches(self._input):
                receive(batch)
                batch.clear()  # or a large document would stay until the next message
        finally:
            end()


def _batches(descriptor: int) -> Iterator[Batch]:
    buffer = bytearray()
    length = -1  # of the body that the buffer starts with
    while chunk := os.read(descriptor, _READ_SIZE):
        buffer += chunk
        batch: Batch = []
        while True:
            if length < 0:
                end = buffer.find(b"\r\n\r\n")
                if end < 0:
                    break
                header = _CONTENT_LENGTH.search(bytes(buffer[:end]))
                length = int(header[1]) if header else 0
                del buffer[: end + 4]
            if len(buffer) < length:
                break
            batch.append(_decode(buffer, length))
            del buffer[:length]
            length = -1
        if batch:
            yield batch


def _decode(buffer: bytearray, length: int) -> str | None:
    try:
        return str(memoryview(buffer)[:length], "utf-8")
    except UnicodeDecodeError:
        return None
