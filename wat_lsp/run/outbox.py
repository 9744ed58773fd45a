"""A program's output on its way out of the process that runs it."""

import codecs
from itertools import groupby
from operator import itemgetter
from typing import Final, get_args

from wat_lsp.run.records import OUTPUT_LIMIT, Outcome, Output, Stream, Write
from wat_lsp.system.child import Send
from wat_lsp.system.timers import call_every, new_lock

_HOLDING_SECONDS: Final = 0.02


class Outbox:
    """Sends messages from any thread, and joins the writes between them into few Outputs."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._lock = new_lock()
        self._waiting: list[tuple[Stream, bytes]] = []
        # A character may be split between two writes.
        decoder = codecs.getincrementaldecoder("utf-8")
        self._decoders = {stream: decoder("replace") for stream in get_args(Stream)}
        self._is_timed = False

    def write(self, stream: Stream, content: bytes) -> None:
        """Holds output back for a moment, or until the next message."""
        with self._lock:
            self._waiting.append((stream, content))
        if not self._is_timed:
            try:
                call_every(_HOLDING_SECONDS, self._flush)
                self._is_timed = True
            except RuntimeError:  # the program has left no memory for a thread
                self._flush()

    def send(self, message: object) -> None:
        """Sends the output so far, and then the message."""
        with self._lock:
            self._flush()
            if isinstance(message, Outcome):  # an unfinished character will stay so
                for stream in self._decoders:
                    self._send_text(stream, b"", is_last=True)
            self._send(message)

    def _flush(self) -> None:
        with self._lock:
            for stream, writes in groupby(self._waiting, itemgetter(0)):
                self._send_text(stream, b"".join(content for _, content in writes))
            self._waiting.clear()

    def _send_text(self, stream: Stream, content: bytes, is_last: bool = False) -> None:
        if text := self._decoders[stream].decode(content, is_last):
            self._send(Output(stream, text))


def capped(write: Write) -> Write:
    """Passes on output up to OUTPUT_LIMIT, and then says so once."""
    room = OUTPUT_LIMIT

    def within_limit(stream: Stream, content: bytes) -> None:
        nonlocal room
        if room >= 0:
            write(stream, content[:room])
            room -= len(content)
            if room < 0:
                write(
                    "stderr", f"\n[the output past {OUTPUT_LIMIT >> 20} MiB is dropped]\n".encode()
                )

    return within_limit
