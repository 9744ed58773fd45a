"""What is debugged. It runs once for real, and any number of times in replay."""

import contextlib
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from functools import partial

import wasmtime

from wat_lsp.run.debug.expressions import Declarations
from wat_lsp.run.debug.instrument import Instrumented, instrument
from wat_lsp.run.debug.machine import Machine
from wat_lsp.run.debug.places import Places
from wat_lsp.run.debug.records import Ready, TextRange
from wat_lsp.run.host import Exports, OnInstance, WasmHost
from wat_lsp.run.instrumenting.sites import StopSite
from wat_lsp.run.journal import Answer, Recorder, Replayer
from wat_lsp.run.loading import LoadedModule
from wat_lsp.run.records import Outcome, Request, Write, discard
from wat_lsp.wasm.module import Module

Visit = Callable[[Machine], None]


class Debuggee(ABC):
    """A call or an assertion, and the one module of text that is stepped through.

    A subclass compiles that module with `_instrument` as its rewrite, and raises CannotRun.
    """

    ready: Ready
    instrumented: Instrumented
    places: Places
    declarations: Declarations

    def __init__(
        self, engine: wasmtime.Engine, request: Request, loaded: LoadedModule, write: Write
    ) -> None:
        self.request = request
        self.loaded = loaded
        self._answers: list[Answer] = []
        self._seed = random.getrandbits(64)
        recorder = partial(Recorder, request=request, write=write, answers=self._answers)
        self._host = WasmHost(engine, request, write, recorder, self._seed)

    def breakpoint(
        self, source: str, line: int, column: int | None
    ) -> list[StopSite] | TextRange | str:
        """Returns where a breakpoint stops, or why nowhere. A range means the start of the run."""
        return self.places.at(line, column)

    def run(self, on_instance: Visit, on_stop: Visit) -> Outcome:
        """Makes the real run, and leaves the machine as it ended. Raises CannotRun."""
        return self._run(self._host, partial(self._attach, self._host, on_instance, on_stop))

    def replay(self, on_instance: Visit, on_stop: Visit) -> None:
        """Runs from the start in a new store, until `on_stop` raises. That must be in the past."""
        replayer = partial(Replayer, request=self.request, answers=self._answers)
        host = WasmHost(self._host.store.engine, self.request, discard, replayer, self._seed)
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(host.store.close)

            def keep(machine: Machine) -> None:
                cleanup.callback(machine.release)
                on_instance(machine)

            # Stopping takes stack, so a replay may overflow, and end, sooner than the run did.
            self._run(host, partial(self._attach, host, keep, on_stop))

    @abstractmethod
    def _run(self, host: WasmHost, attach: OnInstance) -> Outcome:
        """Runs on a host. `attach` gets the stepped module's exports before its code runs."""

    def _instrument(self, loaded: LoadedModule, unreadable: Collection[int]) -> Module:
        if loaded is not self.loaded:
            return loaded.module
        text = self.loaded.source.content
        assert isinstance(text, str)
        self.instrumented = instrument(loaded.module, unreadable)
        self.places = Places(self.loaded, text, self.instrumented.sites)
        self.declarations = Declarations(self._host.store.engine, self.instrumented)
        return self.instrumented.module

    def _attach(self, host: WasmHost, on_instance: Visit, on_stop: Visit, exports: Exports) -> None:
        on_instance(Machine(self.instrumented, host.store, exports, on_stop))
