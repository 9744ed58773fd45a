"""The graph of uses: what keeps an item of a module alive."""

from wat_lsp.wasm.code import Instr, sole_literal
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.module import Data, Elem, Module
from wat_lsp.wasm.spaces import IndexSpace, Space
from wat_lsp.wasm.types import DefType

Use = tuple[IndexSpace, int]  # an item's space and index


class DeclaredUses:
    """The uses outside function bodies. For those inside, see `add_uses`."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self.roots: list[Use] = [(export.space, export.index) for export in module.exports]
        if module.start is not None:
            self.roots.append((Space.FUNC, module.start))
        # The segments that write to each table and memory.
        self._elems: list[list[Use]] = [[] for _ in module.tables]
        self._datas: list[list[Use]] = [[] for _ in module.memories]
        # An active segment shows if it can trap, or if it writes to an import.
        for index, data in enumerate(module.datas):
            if data.offset is not None:
                if data.content:
                    self._datas[data.memory].append((Space.DATA, index))
                shows = module.memories[data.memory].imported and len(data.content) > 0
                if shows or data_start(module, data) is None:
                    self.roots.append((Space.DATA, index))
        for index, elem in enumerate(module.elems):
            if elem.offset is not None:
                if elem.items:
                    self._elems[elem.table].append((Space.ELEM, index))
                shows = module.tables[elem.table].imported and len(elem.items) > 0
                if shows or elem_start(module, elem) is None:
                    self.roots.append((Space.ELEM, index))
            if not elem.as_indices and any(_may_lack_descriptor(item) for item in elem.items):
                self.roots.append((Space.ELEM, index))
        for index, item in enumerate(module.globals):
            if _may_lack_descriptor(item.init):
                self.roots.append((Space.GLOBAL, index))
        for index, table in enumerate(module.tables):
            if _may_lack_descriptor(table.init):
                self.roots.append((Space.TABLE, index))

    def of(self, space: IndexSpace, index: int) -> list[Use]:
        module = self._module
        found: list[Use] = []
        if space == Space.GLOBAL:
            add_code_uses(found, module.globals[index].init)
        elif space == Space.TABLE:
            add_code_uses(found, module.tables[index].init)
            found += self._elems[index]
        elif space == Space.MEMORY:
            found += self._datas[index]
        elif space == Space.DATA and module.datas[index].offset is not None:
            found.append((Space.MEMORY, module.datas[index].memory))
            add_code_uses(found, module.datas[index].offset)
        elif space == Space.ELEM:
            elem = module.elems[index]
            if elem.offset is not None:
                found.append((Space.TABLE, elem.table))
            for expression in [elem.offset, *elem.items]:
                add_code_uses(found, expression)
        return found


def add_code_uses(found: list[Use], code: list[Instr] | None) -> None:
    if code is not None:
        for instr in code:
            add_uses(found, instr)


def add_uses(found: list[Use], instr: Instr) -> None:
    """Adds the items that one instruction names."""
    op = instr.op
    if op.has_labels and op.space == Space.NONE:
        for catch in instr.detail.catches:
            if catch.tag is not None:
                found.append((Space.TAG, catch.tag))
    if op.names_item:
        if op.space != Space.NONE:
            found.append((op.space, instr.index))
        if op.extra_space != Space.NONE:
            found.append((op.extra_space, instr.extra))


def add_type_uses(found: list[Use], instr: Instr) -> None:
    """Adds the defined types that one instruction names."""
    if instr.type is not None:
        found.append((Space.TYPE, instr.type.index))
    if instr.op.imm == Imm.TYPES:
        found.append((Space.TYPE, instr.detail.source_type.index))
    for value in instr.detail.signature.results if instr.op.opens else instr.detail.types:
        if isinstance(value.heap, DefType):
            found.append((Space.TYPE, value.heap.index))


def _may_lack_descriptor(expression: list[Instr] | None) -> bool:
    """Returns whether an expression may make a struct with a null descriptor, which traps."""
    return expression is not None and any(
        instr.op.takes_descriptor and expression[at - 1].effect.results[0].nullable
        for at, instr in enumerate(expression)
    )


def data_start(module: Module, data: Data) -> int | None:
    """Returns where an active segment goes, if that is known and sure to be in bounds."""
    return _start(data.offset, len(data.content), module.memories[data.memory].initial_bytes)


def elem_start(module: Module, elem: Elem) -> int | None:
    return _start(elem.offset, len(elem.items), module.tables[elem.table].limits.minimum)


def _start(offset: list[Instr] | None, length: int, limit: int) -> int | None:
    start = sole_literal(offset)
    return start.value if start and start.value + length <= limit else None
