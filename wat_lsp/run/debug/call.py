"""Debugging the call of a module's function, as `run` makes it."""

from collections.abc import Callable

from wat_lsp.engine import configuration
from wat_lsp.run.debug.debuggee import Debuggee
from wat_lsp.run.execution import run_program
from wat_lsp.run.host import WasmHost
from wat_lsp.run.invocation import find_entry
from wat_lsp.run.loading import load_module
from wat_lsp.run.records import CannotRun, Outcome, Request, Write
from wat_lsp.run.units import compile_program, describe_linking
from wat_lsp.workspace.contents import Kind, kind_of


class DebuggedCall(Debuggee):
    """A program whose modules are stepped through. Those that are binaries run plain."""

    def __init__(self, request: Request, write: Write, never_stops: bool) -> None:
        if kind_of(request.source.content) is Kind.COMPONENT:
            raise CannotRun("this is a component, which can be run but not debugged")
        if not isinstance(request.source.content, str):
            raise CannotRun("this is a binary; debug the text that `wat-lsp print` makes of it")
        main, engine = load_module(request.source), configuration.engine(optimize=True)
        self._entry = find_entry(main.module, request)
        super().__init__(engine, request, write, never_stops)
        self._units = compile_program(engine, request, main, self._entry.function, self._instrument)
        self._origins.add(self._units)
        self.main = self._stepped[main.module]
        self.notice = describe_linking(request, self._units)

    def _run(self, host: WasmHost, begin: Callable[[], None]) -> Outcome:
        begin()
        return run_program(host, self._units, self._entry)
