"""What is debugged. It runs once for real, and any number of times in replay."""

import contextlib
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, partial
from typing import Final

import wasmtime
from wasmtime._exportable import AsExtern

from wat_lsp.run.debug.machine import Machine
from wat_lsp.run.debug.memory_view import NO_MEMORY
from wat_lsp.run.debug.origins import MemoryOrigins
from wat_lsp.run.debug.records import Ready, Refused, TextRange
from wat_lsp.run.debug.stepped import Spot, SteppedModule
from wat_lsp.run.host import Exports, MakeWasi, OnInstance, WasmHost
from wat_lsp.run.instrumenting.sites import StopSite
from wat_lsp.run.journal import Answer, Recorder, Replayer
from wat_lsp.run.loading import LoadedModule
from wat_lsp.run.records import CannotRun, Outcome, Request, Write, discard
from wat_lsp.run.units import Unit
from wat_lsp.wasm import ops
from wat_lsp.wasm.module import DEFAULT_PAGE_SIZE_LOG2, Module

_PAGE: Final = 1 << DEFAULT_PAGE_SIZE_LOG2
_IN_SCRIPT: Final = "a quoted, binary or unnamed module of the script"
Visit = Callable[[Machine], None]


class Debuggee(ABC):
    """A call or an assertion, and the modules of text that are stepped through.

    A subclass compiles those with `_instrument` as its rewrite, tells `_origins` how they are
    linked, and raises CannotRun.
    """

    main: SteppedModule  # that of the function which is called

    def __init__(
        self, engine: wasmtime.Engine, request: Request, write: Write, never_stops: bool
    ) -> None:
        if request.memory_limit < _PAGE:  # for the debugger's own memories
            raise CannotRun(f"the debugger needs a cap on memory of at least {_PAGE:,} bytes")
        self.request = request
        self._never_stops = never_stops
        self.notice: str | None = None  # for the user, before the run
        self._engine = engine
        self._write = write
        self._stepped: dict[Module, SteppedModule] = {}
        self._origins = MemoryOrigins()
        self._warn_once = cache(lambda said: write("stderr", f"wat-lsp: {said}\n".encode()))
        self._answers: list[Answer] = []
        self._seed = random.getrandbits(64)

    def ready(self) -> Ready:
        sources = [self.request.source, *[one.loaded.source for one in self._stepped.values()]]
        texts = {one.name: one.content for one in sources if isinstance(one.content, str)}
        return Ready(texts, self.notice)

    def breakpoint(
        self, source: str, line: int, column: int | None
    ) -> list[Spot] | TextRange | str:
        """Returns where a breakpoint stops, or why nowhere. A range means the start of the run."""
        return self._spots(self.modules_in(source), line, column)

    def function_breakpoint(self, name: str) -> list[Spot] | str:
        """Returns the start of each module's function of that name. An index is the main one's."""
        modules = dict.fromkeys([self.main, *([] if name.isdigit() else self._stepped.values())])
        return _merge([(one, one.places.of_function(name)) for one in modules])

    def with_memory(self) -> SteppedModule:
        """Returns the main module, or another if only that has a memory. Raises Refused."""
        for one in (self.main, *reversed(self._stepped.values())):
            if one.module.memories:
                return one
        raise Refused(NO_MEMORY)

    def modules_in(self, source: str) -> list[SteppedModule]:
        return [one for one in self._stepped.values() if one.loaded.source.name == source]

    def run(self, on_begin: Visit, on_stop: Visit, ask: Callable[[], bytes]) -> Outcome:
        """Makes the real run, and leaves the machine as it ended. Raises CannotRun.

        `ask` gives more standard input, if the request wants that.
        """
        recorder = partial(Recorder, request=self.request, write=self._write, answers=self._answers)
        self._real = self._host(self._write, recorder, on_stop)
        if self.request.asks_for_input:
            self._real.wasi.ask = ask
        return self._run(self._real, partial(self._real.begin, on_begin))

    def replay(self, on_begin: Visit, on_stop: Visit) -> None:
        """Runs from the start in a new store, until `on_stop` raises. That must be in the past."""
        replayer = partial(Replayer, request=self.request, answers=self._answers)
        with contextlib.closing(self._host(discard, replayer, on_stop)) as host:
            self._run(host, partial(host.begin, on_begin))

    @abstractmethod
    def _run(self, host: WasmHost, begin: Callable[[], None]) -> Outcome:
        """Runs on a host, and calls `begin` before the first instruction that may stop."""

    def _instrument(self, loaded: LoadedModule, unreadable: Collection[int]) -> Module:
        if not isinstance(loaded.source.content, str):
            return loaded.module
        bodies = [func.body for func in loaded.module.funcs if func.body]
        if any(instr.op is ops.TRY for body in bodies for instr in body.instrs):
            return loaded.module  # which Wasmtime refuses, and a large one minutes sooner
        stepped = self._stepped[loaded.module] = SteppedModule(self._engine, loaded, unreadable)
        return loaded.module if self._never_stops else stepped.instrumented.module

    def _spots(
        self, modules: Sequence[SteppedModule], line: int, column: int | None
    ) -> list[Spot] | str:
        return _merge([(one, one.places.at(line, column)) for one in modules])

    def _host(self, write: Write, make_wasi: MakeWasi, on_stop: Visit) -> "_Host":
        host = _Host(self._engine, self.request, write, make_wasi, self._seed)
        machine = Machine(host.store, host.common_memory, self._origins, on_stop, self._warn_once)
        host.attach({} if self._never_stops else self._stepped, machine)
        return host


class _Host(WasmHost):
    """A host that shows a machine each instance, and what WASI writes."""

    def attach(self, stepped: Mapping[Module, SteppedModule], machine: Machine) -> None:
        self._stepped = stepped
        self._machine = machine
        assert isinstance(self.wasi, Recorder | Replayer)
        self.wasi.observer = self._machine.observe

    def begin(self, on_begin: Visit) -> None:
        self._machine.begin()
        on_begin(self._machine)

    def close(self) -> None:
        self._machine.release()
        self.store.close()
        self.common_memory.close()

    def instantiate(
        self, unit: Unit, imports: Sequence[AsExtern], on_instance: OnInstance | None = None
    ) -> Exports:
        def show(exports: Exports) -> None:
            module = unit.loaded.module
            if stepped := self._stepped.get(module):
                self._machine.add(stepped, exports)
            elif any(func.has_body for func in module.funcs):
                source = unit.loaded.source
                title = source.title if isinstance(source.content, bytes) else _IN_SCRIPT
                self._machine.add_unstepped(title, [*imports, *exports.values()])
            if on_instance:
                on_instance(exports)

        return super().instantiate(unit, imports, show)


def _merge(found: Sequence[tuple[SteppedModule, list[StopSite] | str]]) -> list[Spot] | str:
    """Returns the sites of all the modules, or else the first one's reason for having none."""
    spots = [Spot(one, site) for one, sites in found if isinstance(sites, list) for site in sites]
    return spots or next((why for _, why in found if isinstance(why, str)), "no code is here")
