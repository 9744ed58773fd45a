"""Accounts for a module's bytes at each level of optimization. The writer gives every figure."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Final

from wat_lsp.binary.writer import Encoded
from wat_lsp.optimizer.fates import Removal
from wat_lsp.optimizer.module_passes.globals import GLOBALS
from wat_lsp.optimizer.optimize import Optimized
from wat_lsp.optimizer.run import add_saving, ranked
from wat_lsp.printing.demangling import readable_id
from wat_lsp.size.breakdown import Breakdown
from wat_lsp.size.wasm_opt import WasmOptSize
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.spaces import Space

_STACK_IR: Final = "StackIR optimization"
_SAVINGS_BY_SECTION: Final = {"data": "data packed or unused", "global": GLOBALS}
_DECLARATIONS: Final = "declarations and index order"


@dataclass
class FunctionSize:
    """The bytes of a function's locals and code."""

    index: int
    name: str
    label: str
    span: Span
    written: int
    stack_ir: int = 0
    optimized: int = 0
    removal: Removal | None = None  # why the optimized module lacks it
    alone: int | None = None  # optimized by itself, when the module comes to nothing
    savings: dict[str, int] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    @staticmethod
    def of(module: Module, index: int, written: int) -> FunctionSize:
        func = module.funcs[index]
        label = readable_id(func.name) if func.name else f"func {index}"
        return FunctionSize(index, func.name, label, func.span, written)

    def record_savings(self, by_pass: dict[str, int]) -> None:
        self.savings = _with_rest(by_pass, _STACK_IR, self.written - self.optimized)


@dataclass
class SectionSize:
    name: str
    written: int = 0
    stack_ir: int = 0
    optimized: int = 0


@dataclass
class ModuleSize:
    breakdown: Breakdown
    written: int
    stack_ir: int
    optimized: int
    stack_ir_gzipped: int
    gzipped: int  # after optimizing
    sections: list[SectionSize]  # largest first
    functions: list[FunctionSize]  # largest first
    removed_imports: list[FunctionSize]
    shared: dict[str, int]  # by name, the bytes of the functions that only the optimized module has
    savings: dict[str, int]  # they add up to `written - optimized`
    exports_nothing: bool = False  # and so nothing is left
    wasm_opt: WasmOptSize | None = None
    notices: list[str] = field(default_factory=list)  # what the optimizer failed on

    @staticmethod
    def of(
        breakdown: Breakdown,
        functions: list[FunctionSize],
        imports: list[FunctionSize],
        stack_ir: Encoded,
        optimized: Encoded,
        result: Optimized | None,
    ) -> ModuleSize:
        """Completes what `list_functions` gave. `result` is None if the optimizer did no better."""
        for function in functions + imports:
            index = function.index
            function.stack_ir = stack_ir.functions.get(index, 0)
            new_index = result.new_index[index] if result else index
            function.optimized = optimized.functions.get(new_index, 0)
            function.removal = result.fates.get(index) if result else None
        written = breakdown.written
        sections = _sections(written, stack_ir, optimized)
        stack_ir_gzipped, gzipped = breakdown.gzipped_beside([stack_ir.data, optimized.data])
        return ModuleSize(
            breakdown,
            len(written.data),
            len(stack_ir.data),
            len(optimized.data),
            stack_ir_gzipped,
            gzipped,
            sections,
            sorted(functions, key=lambda function: -function.written),
            [function for function in imports if function.removal],
            _shared(result, optimized, functions) if result else {},
            _module_savings(result, sections, len(written.data) - len(optimized.data)),
        )

    @property
    def is_emptied(self) -> bool:
        left = [section.name for section in self.sections if section.optimized]
        standard = [name for name in left if not name.startswith("custom ")]
        return self.optimized < self.written and standard == ["header"]


def list_functions(
    module: Module, written: Encoded
) -> tuple[list[FunctionSize], list[FunctionSize]]:
    """Returns the defined functions and the imported ones, as written."""
    imported = [each.index for each in module.imports if each.space == Space.FUNC]
    return (
        [FunctionSize.of(module, index, size) for index, size in written.functions.items()],
        [FunctionSize.of(module, index, 0) for index in imported],
    )


def _shared(result: Optimized, optimized: Encoded, sources: list[FunctionSize]) -> dict[str, int]:
    kept = {result.new_index[function.index] for function in sources}
    sizes = sorted(optimized.functions.items(), key=lambda entry: -entry[1])
    return {result.module.funcs[index].name: size for index, size in sizes if index not in kept}


def _module_savings(
    result: Optimized | None, sections: list[SectionSize], total: int
) -> dict[str, int]:
    if result is None:
        return _with_rest({}, _STACK_IR, total)
    savings = dict(result.savings)
    for section in sections:
        if section.name in _SAVINGS_BY_SECTION:
            add_saving(
                savings, _SAVINGS_BY_SECTION[section.name], section.written - section.optimized
            )
    return ranked(_with_rest(savings, _DECLARATIONS, total))


def _with_rest(savings: dict[str, int], name: str, total: int) -> dict[str, int]:
    rest = total - sum(savings.values())
    return savings | ({name: rest} if rest else {})


def _sections(written: Encoded, stack_ir: Encoded, optimized: Encoded) -> list[SectionSize]:
    sections = {name: SectionSize(name) for name, _ in written.sections + optimized.sections}
    for name, size in written.sections:
        sections[name].written += size
    for name, size in stack_ir.sections:
        sections[name].stack_ir += size
    for name, size in optimized.sections:
        sections[name].optimized += size
    return sorted(sections.values(), key=lambda section: -section.written)
