"""Reading and checking a module that is to run, and naming places in it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from wat_lsp.check.options import ERRORS_ONLY, CheckOptions
from wat_lsp.printing.demangling import demangled
from wat_lsp.run.records import CallFrame, CannotRun, NamedSource
from wat_lsp.text.lines import LineIndex
from wat_lsp.views.function_names import function_names
from wat_lsp.views.reading import read_subjects
from wat_lsp.views.refusals import Rejected
from wat_lsp.views.stored import StoredModule
from wat_lsp.views.subject import describe_errors
from wat_lsp.wasm.code import Instr, sole_literal
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.source import Span
from wat_lsp.workspace.contents import Kind, kind_of

Build = Callable[[StoredModule], Module]  # makes what is run of a valid module


@dataclass(frozen=True, eq=False)
class LoadedModule:
    """A valid module with its bodies, and the source that its positions are in."""

    source: NamedSource
    module: Module

    def frame(self, function: int, instr: Instr | None) -> CallFrame:
        """Returns a frame at an instruction of a function, or else at the function's name."""
        func = self.module.funcs[function]
        span = func.span
        if instr is not None:
            span = Span(span.origin, instr.start, instr.end)
        name = demangled(func.annotated_name or func.name) or self.function_name(function)
        return self._frame_at(name, span)

    def function_name(self, index: int) -> str:
        return self._function_names[index]

    @cached_property
    def _function_names(self) -> list[str]:
        return function_names(self.module)

    def overflowing_segment(self) -> CallFrame | None:
        """Returns a segment whose constant offset does not fit. Its trap comes with no frame."""
        module = self.module
        for index, elem in enumerate(module.elems):
            start = sole_literal(elem.offset)
            if start and start.value + len(elem.items) > module.tables[elem.table].limits.minimum:
                return self._frame_at(f"element segment {elem.spell(index)}", elem.span)
        for index, data in enumerate(module.datas):
            if start := sole_literal(data.offset):
                end = start.value + len(data.content)
                if end > module.memories[data.memory].initial_bytes:
                    return self._frame_at(f"data segment {data.spell(index)}", data.span)
        return None

    def _frame_at(self, name: str, span: Span) -> CallFrame:
        return CallFrame(name, self.source.name, span.start, span.end)


def load_module(source: NamedSource, build: Build | None = None) -> LoadedModule:
    """Reads and checks a module. Raises CannotRun if it has errors."""
    content = source.content
    if kind_of(content) is Kind.COMPONENT:
        raise CannotRun(
            "this is a component, which can be run but not debugged, profiled or preloaded"
        )
    try:
        (subject,) = read_subjects(content, options=options_of(source))
    except Rejected as rejected:
        lines = LineIndex(content) if isinstance(content, str) else None
        raise CannotRun(describe_errors("the module", rejected.errors, lines), 1, source) from None
    return LoadedModule(source, build(subject.stored) if build else subject.module())


def load_named(source: NamedSource, build: Build | None = None) -> LoadedModule:
    """Loads a module other than the main one, so that a refusal names its file."""
    try:
        return load_module(source, build)
    except CannotRun as refusal:
        raise CannotRun(f"in {source.title}, {refusal}", refusal.status, refusal.invalid) from None


def options_of(source: NamedSource) -> CheckOptions:
    features = source.features
    return ERRORS_ONLY if features is None else CheckOptions(features, ERRORS_ONLY.lints)
