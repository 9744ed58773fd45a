"""Drops the unused items of a module, and gives the most used ones the short indices."""

from functools import partial
from typing import TypeVar

from wat_lsp.check.context import ModuleFacts
from wat_lsp.check.module import check_function
from wat_lsp.optimizer.code import Code
from wat_lsp.optimizer.module_passes.ordering import short_first
from wat_lsp.optimizer.module_passes.unused import Uses
from wat_lsp.optimizer.packing import is_long_literal, literal_key, unpack
from wat_lsp.optimizer.program import Program, constant_expressions
from wat_lsp.text.references import unpack_use
from wat_lsp.wasm.code import Body, Instr, PackedBody
from wat_lsp.wasm.module import Func, Item
from wat_lsp.wasm.ops import GLOBAL_GET
from wat_lsp.wasm.spaces import ITEM_SPACES, IndexSpace, Space

_Item = TypeVar("_Item", bound=Item)


class Renumbered:
    """A module with its final items. Its bodies are brought up to date whenever they are read."""

    def __init__(self, program: Program, places: list[list[int]]) -> None:
        self.module = program.module
        self.places = places  # by space and old index: the new index, or -1
        self.functions = list(program.functions.values())  # with the old indices
        self.kept = {program.functions[index] for index in program.kept & program.functions.keys()}
        self.savings = program.savings
        self.pooled: dict[int, int] = {}  # by a literal's key: the global to read in its place
        self.types = self.module.types  # by old index
        self._facts = ModuleFacts(self.module)

    def named(self, space: IndexSpace) -> set[int]:
        """Returns the new indices of the items that bodies name, apart from their callees."""
        uses = [unpack_use(key) for code in self.functions for key in code.uses]
        return {self.places[space][index] for kind, index in uses if kind == space}

    def unpack(self, func: Func, code: Code, checked: bool) -> Body:
        body = unpack(code, self.types)
        _renumber_code(body.instrs, self.places)
        for instr in body.instrs if self.pooled and code not in self.kept else []:
            place = self.pooled.get(literal_key(instr), -1) if is_long_literal(instr) else -1
            if place >= 0:
                instr.op, instr.index, instr.value = GLOBAL_GET, place, 0
        if checked:
            check_function(self._facts, func, body, "")
        return body


def renumber(program: Program, uses: Uses) -> Renumbered:
    """Ends the work on a program's functions, and gives them back to its module."""
    module = program.module
    orders = [_order(program, space, uses[space]) for space in ITEM_SPACES]
    places = [[-1] * len(counts) for counts in uses]
    for space, order in enumerate(orders):
        for new, old in enumerate(order):
            places[space][old] = new
    module.funcs = _pick(module.funcs, orders[Space.FUNC])
    module.tables = _pick(module.tables, orders[Space.TABLE])
    module.memories = _pick(module.memories, orders[Space.MEMORY])
    module.globals = _pick(module.globals, orders[Space.GLOBAL])
    module.tags = _pick(module.tags, orders[Space.TAG])
    module.elems = _pick(module.elems, orders[Space.ELEM])
    module.datas = _pick(module.datas, orders[Space.DATA])
    module.imports = [entry for entry in module.imports if uses[entry.space][entry.index]]
    for entry in module.imports:
        entry.index = places[entry.space][entry.index]
    for export in module.exports:
        export.index = places[export.space][export.index]
    if module.start is not None:
        module.start = places[Space.FUNC][module.start]
    for elem in module.elems:
        elem.table = 0 if elem.offset is None else places[Space.TABLE][elem.table]
    for data in module.datas:
        data.memory = 0 if data.offset is None else places[Space.MEMORY][data.memory]
    for expression in constant_expressions(module):
        _renumber_code(expression, places)
    renumbered = Renumbered(program, places)
    for index, code in program.functions.items():
        func = module.funcs[places[Space.FUNC][index]]
        func.packed = PackedBody(partial(renumbered.unpack, func, code), code.size)
    return renumbered


def _order(program: Program, space: IndexSpace, counts: list[int]) -> list[int]:
    module = program.module
    items = module.items(space)
    used = [index for index, count in enumerate(counts) if count]
    if space != Space.FUNC and space != Space.GLOBAL:
        return used
    order = [index for index in used if items[index].imported]
    rest = {index: counts[index] for index in used if not items[index].imported}

    def needs(index: int) -> list[int]:
        init = module.globals[index].init if space == Space.GLOBAL else None
        return [each.index for each in init or [] if each.op is GLOBAL_GET and each.index in rest]

    # Only the width of an index matters. Within one width, the order is chosen for gzip.
    is_mixed = space == Space.FUNC and len(used) > 0x80
    for limit in (0x80, 0x4000, len(used)):
        part = short_first(rest, needs, max(limit - len(order), 0))
        order += sorted(part, key=partial(_likeness, program)) if is_mixed else part
        for index in part:
            del rest[index]
    return order


def _likeness(program: Program, index: int) -> tuple[int, bytes]:
    """Returns a key that sorts functions of one type, which begin alike, next to each other."""
    return program.module.funcs[index].type.index, program.functions[index].beginning


def _pick(items: list[_Item], order: list[int]) -> list[_Item]:
    return [items[index] for index in order]


def _renumber_code(code: list[Instr], places: list[list[int]]) -> None:
    for instr in code:
        op = instr.op
        if op.names_item:
            if op.space != Space.NONE:
                instr.index = places[op.space][instr.index]
            if op.extra_space != Space.NONE:
                instr.extra = places[op.extra_space][instr.extra]
        if op.has_labels:
            for catch in instr.detail.catches:
                if catch.tag is not None:
                    catch.tag = places[Space.TAG][catch.tag]
