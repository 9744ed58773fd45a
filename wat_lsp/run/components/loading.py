"""Compiling a component, and leading its frames back to its core modules."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Final

import wasmtime
from wasmtime.component import Component

from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.check.options import ERRORS_ONLY
from wat_lsp.diagnostics.record import ERROR, Diagnostic
from wat_lsp.engine.components import encode
from wat_lsp.run import binding
from wat_lsp.run.barriers import true_culprit
from wat_lsp.run.binding import FailureKind
from wat_lsp.run.components.binding import exported_functions
from wat_lsp.run.host import Fault
from wat_lsp.run.image import RawFrame
from wat_lsp.run.loading import LoadedModule, options_of
from wat_lsp.run.records import CallFrame, CannotRun, NamedSource
from wat_lsp.views.reading import core_binaries
from wat_lsp.views.stored import StoredModule
from wat_lsp.views.subject import describe_errors
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.document import Document

# An error of a component has no code, so only its words tell these traps from others.
_TRAP: Final = "wasm trap: "
_UNREACHABLE: Final = "`unreachable` instruction executed"
_OUT_OF_BOUNDS: Final = "out of bounds memory access"
_KINDS: Final = {"call stack exhausted": FailureKind.EXHAUSTION, "interrupt": FailureKind.TIMEOUT}


class LoadedComponent:
    """A compiled component. `written` has its core modules, if the source is their text.

    Raises CannotRun.
    """

    def __init__(
        self,
        engine: wasmtime.Engine,
        source: NamedSource,
        content: str | bytes,
        written: Sequence[Analysis] = (),
    ) -> None:
        binary = encode(content.removeprefix("\ufeff")) if isinstance(content, str) else content
        if isinstance(binary, str):
            raise CannotRun(f"Wasmtime cannot encode this component: {binary}", 1)
        try:
            self.compiled = Component(engine, binary)
        except wasmtime.WasmtimeError as error:
            cores = core_binaries(binary, ERRORS_ONLY)[0]
            binding.refuse_lacking([core.whole() for core in cores if not core.errors()])
            cause = binding.cause_of(error).removeprefix("failed to parse WebAssembly module: ")
            raise CannotRun(f"Wasmtime cannot run this component: {cause}", 1) from None
        self.functions = exported_functions(engine, self.compiled)
        self._source = source
        self._binary = binary
        self._written = written
        self._loaded: dict[int, LoadedModule] = {}

    def explain(
        self, store: wasmtime.Store, error: wasmtime.WasmtimeError, has_started: bool
    ) -> Fault:
        """Returns why an instantiation or, once it `has_started`, a call has failed."""
        failure = binding.failure_of(store, error)
        cause = failure.message + str(error).rpartition("Caused by:")[2]  # which has no backtrace
        kind = _KINDS.get(failure.message, failure.kind)
        if kind is FailureKind.LINK_ERROR and (has_started or _TRAP in cause):
            kind = FailureKind.TRAP
        places = {raw: self._frame(raw) for raw in set(failure.frames)}
        found = list(map(places.get, failure.frames))
        if found and failure.message in (_UNREACHABLE, _OUT_OF_BOUNDS):
            found[0] = self._frame(failure.frames[0], failure.message)
        frames = tuple(filter(None, found))
        if kind is FailureKind.TRAP and not (frames or has_started):
            frames = self._overflowing_segment()
        return Fault(kind, failure.message, cause, frames)

    @cached_property
    def _modules(self) -> list[StoredModule]:
        return core_binaries(self._binary, options_of(self._source))[0]

    def _frame(self, raw: RawFrame, trap: str | None = None) -> CallFrame | None:
        """Returns the place of a frame. One of Wasmtime's adapters between components has none.

        `trap` is the message of one that Wasmtime may have blamed on another instruction.
        """
        for position, stored in enumerate(self._modules):
            funcs = stored.whole().funcs
            func = funcs[raw.function] if raw.function < len(funcs) else None
            # Only the place of its function tells which module a frame is in.
            if func and not func.imported and stored.offset + func.span.start == raw.function_start:
                instrs = func.read_body(checked=False).instrs
                starts = [instr.start - func.span.start for instr in instrs]
                at = starts.index(raw.offset) if raw.offset in starts else None
                if trap and at is not None:
                    at = true_culprit(instrs, at, trap == _UNREACHABLE)
                return self._place(position, raw.function, at, len(instrs))
        return None

    def _place(self, module: int, function: int, at: int | None, length: int) -> CallFrame:
        """Returns the frame at an instruction of a function that has `length` in the binary."""
        loaded = self._core_module(module)
        instrs = loaded.module.funcs[function].read_body().instrs
        instr = instrs[at] if at is not None and len(instrs) == length else None
        return self._in_file(module, loaded.frame(function, instr))

    def _overflowing_segment(self) -> tuple[CallFrame, ...]:
        """Returns the segment that does not fit, unless several modules seem to have one."""
        found = tuple(
            self._in_file(module, segment)
            for module in range(len(self._modules))
            if (segment := self._core_module(module).overflowing_segment())
        )
        return found if len(found) == 1 else ()

    def _core_module(self, module: int) -> LoadedModule:
        """Returns a core module with the positions of the source, be that text or binary."""
        if module not in self._loaded:
            stored = self._modules[module]
            built = self._written[module].build() if self._written else stored.whole()
            self._loaded[module] = LoadedModule(self._source, built)
        return self._loaded[module]

    def _in_file(self, module: int, frame: CallFrame) -> CallFrame:
        shift = 0 if self._written else self._modules[module].offset
        return replace(frame, start=frame.start + shift, end=frame.end + shift)


def load_component(engine: wasmtime.Engine, source: NamedSource) -> LoadedComponent:
    """Checks and compiles a component's file. Raises CannotRun."""
    content, options = source.content, options_of(source)
    if isinstance(content, bytes):
        _refuse(source, core_binaries(content, options)[1])
        return LoadedComponent(engine, source, content)
    document = Document(content, Kind.COMPONENT, options)
    _refuse(source, document.diagnostics(), document)
    try:
        return LoadedComponent(engine, source, content, document.analyses())
    except CannotRun:
        slow_check = document.slow_check()  # which finds the field at fault
        _refuse(source, slow_check() if slow_check else [], document)
        raise


def _refuse(source: NamedSource, found: list[Diagnostic], document: Document | None = None) -> None:
    if errors := [one for one in found if one.severity == ERROR]:
        lines = document.lines if document else None
        raise CannotRun(describe_errors("the component", errors, lines), 1, source)
