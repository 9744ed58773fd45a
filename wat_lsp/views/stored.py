"""A module in the form in which it was given, from which it can be read again and again."""

from abc import ABC, abstractmethod
from functools import cached_property, partial
from typing import NamedTuple

from wat_lsp.analysis.field import Field, Summary
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.binary.reader import is_readable, read_module
from wat_lsp.binary.writer import WrittenBody, encode_body
from wat_lsp.check.context import ModuleFacts
from wat_lsp.check.options import ERRORS_ONLY, CheckOptions
from wat_lsp.diagnostics.record import ERROR, Diagnostic
from wat_lsp.system.sharing import CHARACTERS_PER_BYTE, cores_for, map_functions
from wat_lsp.views.readiness import function_errors, module_errors
from wat_lsp.wasm.code import Body, PackedBody
from wat_lsp.wasm.module import Module


class FunctionCode(NamedTuple):
    """The arguments with which the printers and MIR take a function."""

    module: Module  # in which the other bodies may be missing or broken
    func_index: int
    body: Body


class StoredModule(ABC):
    title = ""  # for a core module of a component, such as "core module $main"
    offset = 0  # of a core module in a binary component, from which its own spans count
    plain_bodies: dict[int, WrittenBody] | None = None  # those of `whole` that are written already
    has_positions = True  # whether anything leads from an instruction back to its source
    _whole: Module | None = None
    _last: FunctionCode | None = None

    def whole(self) -> Module:
        """Returns it with every body. The result is lent: read it, and only until `take`."""
        if self._whole is None:
            self._whole = self._read()
        return self._whole

    def take(self) -> Module:
        """Returns a module to change at will. Reading again is put off until someone asks."""
        module, self._whole, self._last = self.whole(), None, None
        self.plain_bodies = None
        return module

    def read_from_bytes(self) -> None:
        """Has the bodies that are written already read from those bytes, which is far quicker.

        They lose their positions, and a local's annotated name takes the place of its own.
        """
        module = self.whole()
        if self.plain_bodies and self.has_positions:
            from wat_lsp.optimizer.packing import packed_body  # few commands need the optimizer

            facts = ModuleFacts(module)
            for index, written in self.plain_bodies.items():
                module.funcs[index].packed = packed_body(facts, module.funcs[index], written)
            self.has_positions = False

    def declarations(self) -> Module:
        """Returns the module as `whole` does, but its bodies may be missing."""
        return self.whole()

    def function(self, index: int) -> FunctionCode:
        """Returns a function's checked code. A packed body is kept until another is asked for."""
        if self._last is None or self._last.func_index != index:
            self._last = FunctionCode(self.whole(), index, self.whole().funcs[index].read_body())
        return self._last

    @abstractmethod
    def _read(self) -> Module: ...

    @abstractmethod
    def errors(self) -> list[Diagnostic]: ...

    @abstractmethod
    def function_errors(self, index: int) -> list[Diagnostic]:
        """Returns those that keep one function from being compiled."""

    @abstractmethod
    def declaration_errors(self) -> list[Diagnostic]:
        """Returns those that may have hidden an item."""


class AnalysedText(StoredModule):
    """A module of an open document, a script or a component. Make a new one after an edit.

    With `packs`, a large module's bodies are checked and written on all cores, and parsed again
    when they are needed. That suits a caller that goes through the functions once, and that needs
    no positions in optimized code.
    """

    def __init__(self, analysis: Analysis, title: str = "", packs: bool = False) -> None:
        self.analysis = analysis
        self.title = title
        self._packs = packs

    def declarations(self) -> Module:
        return self.analysis.module

    def function(self, index: int) -> FunctionCode:
        if self._whole is not None:
            return super().function(index)
        body = self.analysis.function(index).body
        return FunctionCode(self.analysis.module, index, body)

    def _read(self) -> Module:
        analysis = self._own_analysis()
        first = analysis.module
        is_large = cores_for((analysis.end - analysis.start) // CHARACTERS_PER_BYTE) > 1
        # A number that stands for an implicit type is settled only with every body at hand.
        packs = self._packs and is_large and not analysis.scope.types.wants_implicit
        written = _pack_clean_bodies(analysis) if packs else None
        module = analysis.into_module()
        self.plain_bodies = written if module is first else None
        return module

    def _own_analysis(self) -> Analysis:
        """Returns one that nobody else has, and whose module can be given away."""
        shared = self.analysis
        return Analysis(shared.buffer, shared.start, shared.end, ERRORS_ONLY)

    def errors(self) -> list[Diagnostic]:
        return module_errors(self.analysis)

    def function_errors(self, index: int) -> list[Diagnostic]:
        return function_errors(self.analysis, index)

    def declaration_errors(self) -> list[Diagnostic]:
        return self.analysis.declaration_errors()


class TextFile(AnalysedText):
    """The module of a text file.

    Nobody else has its analysis, so one pass both checks the bodies and keeps them.
    """

    def __init__(self, text: str, options: CheckOptions = ERRORS_ONLY, packs: bool = False) -> None:
        self._packs = packs
        self._text = text
        self._options = options

    @cached_property
    def analysis(self) -> Analysis:  # type: ignore[override]
        return Analysis(self._text, options=self._options)

    def take(self) -> Module:
        module = super().take()
        del self.analysis  # the module was its own
        return module

    def _own_analysis(self) -> Analysis:
        return self.analysis

    def errors(self) -> list[Diagnostic]:
        self.whole()
        return super().errors()


def _pack_clean_bodies(analysis: Analysis) -> dict[int, WrittenBody]:
    """Packs the bodies that have no error and add nothing to the module. Returns their bytes."""
    funcs = analysis.module.funcs
    fields = {field.index: field for field in analysis.fields if field.body_start >= 0}

    def unpack(field: Field, _: bool) -> Body:
        return analysis.read_body(field)

    def write_if_clean(index: int) -> tuple[set[int], WrittenBody] | None:
        body, summary = funcs[index].read_body(), fields[index].body
        if summary is None or not summary.has_only_uses():
            return None
        return summary.uses, encode_body(funcs[index], body)

    for index, field in fields.items():
        size = field.length // CHARACTERS_PER_BYTE
        funcs[index].packed = PackedBody(partial(unpack, field), size)
    written: dict[int, WrittenBody] = {}
    for index, clean in list(map_functions(analysis.module, write_if_clean)):
        if clean is None:
            funcs[index].body = None
        else:
            uses, written[index] = clean
            fields[index].body = Summary([], uses, [])
    return written


class BinaryFile(StoredModule):
    has_positions = False

    def __init__(
        self, data: bytes, options: CheckOptions = ERRORS_ONLY, valid: Module | None = None
    ) -> None:
        """`valid` is its module, if that has been read already and has no errors."""
        self.data = data
        self._features = options.features
        self._whole, found = (valid, []) if valid else read_module(data, self._features)
        self._errors = [diagnostic for diagnostic in found if diagnostic.severity == ERROR]

    def _read(self) -> Module:
        return read_module(self.data, self._features)[0]

    def errors(self) -> list[Diagnostic]:
        return self._errors

    def function_errors(self, index: int) -> list[Diagnostic]:
        funcs = self.whole().funcs
        own, bodies = funcs[index].span, [func.span for func in funcs if not func.imported]
        others = (range(bodies[0].start, own.start), range(own.end, bodies[-1].end))
        return [one for one in self._errors if not any(one.span.start in part for part in others)]

    def declaration_errors(self) -> list[Diagnostic]:
        return [] if is_readable(self._errors) else self._errors
