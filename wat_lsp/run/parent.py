"""The parent of a run's process, as that process sees it."""

import contextlib
import os
from collections.abc import Callable
from itertools import chain
from queue import SimpleQueue

from wat_lsp.run.outbox import Outbox
from wat_lsp.run.records import Wanted
from wat_lsp.system.child import Pipe
from wat_lsp.system.timers import call_later


class Parent(Outbox):
    """Sends messages and output from any thread, and hears the parent while the program runs."""

    def __init__(self, pipe: Pipe) -> None:
        super().__init__(pipe.send)
        self._pipe = pipe
        self._input: SimpleQueue[bytes] = SimpleQueue()
        self._counts: Callable[[], object] = list
        self._is_listening = False

    def ask_for_input(self) -> bytes:
        """Waits for more of standard input. Nothing means its end."""
        self._listen()
        self.send(Wanted.INPUT)
        return self._input.get()

    def feed_standard_input(self, first: bytes) -> None:
        """Makes this process's standard input a pipe with these bytes, and all that is typed."""
        reading, writing = os.pipe()
        os.dup2(reading, 0)

        def feed() -> None:
            with open(writing, "wb") as pipe:
                for content in chain([first], iter(self.ask_for_input, b"")):
                    pipe.write(content)
                    pipe.flush()

        call_later(0, feed)

    def offer_counts(self, counts: Callable[[], object]) -> None:
        """Answers Wanted.COUNTS from now on, even while the program computes or waits."""
        self._counts = counts
        self._listen()

    def _listen(self) -> None:
        if not self._is_listening:
            self._is_listening = True
            call_later(0, self._hear)

    def _hear(self) -> None:
        with contextlib.suppress(EOFError, OSError):
            while True:
                message = self._pipe.recv()
                if message is Wanted.COUNTS:
                    self.send(self._counts())
                else:
                    self._input.put(message)
