"""A module cut down to what decides the machine code of one function, so that it compiles fast."""

from collections.abc import Iterable
from itertools import chain
from typing import Final, NamedTuple

from wat_lsp.views.stored import FunctionCode
from wat_lsp.wasm.code import Body, Instr
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.module import Data, Elem, Export, Func, Global, Import, Mode, Module, Table
from wat_lsp.wasm.ops import END, I32_CONST, REF_FUNC, UNREACHABLE
from wat_lsp.wasm.source import NOWHERE
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import fresh_name
from wat_lsp.wasm.types import FUNC, I32

_SEGMENTS: Final = (Space.DATA, Space.ELEM)


class Excerpt(NamedTuple):
    module: Module
    indices: list[int]  # in the whole module, of each of its functions


def excerpt_around(code: FunctionCode) -> Excerpt:
    """Keeps one body, and an empty one for each callee. Unused segments and globals are emptied."""
    whole, own, body = code
    referred = _referred_in(body.instrs)
    # The index in a `ref.func` is a constant of the machine code, so it must not move.
    fixed = referred + [entry.index for entry in whole.imports if entry.space == Space.FUNC]
    # In the instance, segments lie after a record for each function that is referred to.
    uses_segments = any(
        one.op.space in _SEGMENTS or one.op.extra_space in _SEGMENTS for one in body.instrs
    )
    if uses_segments:
        fixed.append(len(whole.funcs) - 1)
    inits = _needed_inits(whole, body, uses_segments)
    kept_code = chain(body.instrs, *inits.values(), *[table.init or [] for table in whole.tables])
    called = {instr.index for instr in kept_code if instr.op.imm == Imm.FUNC}
    indices = sorted({*range(max(fixed, default=-1) + 1), *called, own})
    places = {index: place for place, index in enumerate(indices)}

    module = _declarations(whole, inits, places)
    for index in indices:
        func = Func(whole.funcs[index].type)
        func.imported, func.exact = whole.funcs[index].imported, whole.funcs[index].exact
        if index == own:
            func.body = Body(body.locals, _renumbered(body.instrs, places))
        elif not func.imported:
            func.body = Body([], [Instr(UNREACHABLE), Instr(END)])
        module.funcs.append(func)
    if uses_segments:
        module.exports, module.start = whole.exports + _still_referred(whole), whole.start
        module.datas, module.elems = whole.datas, whole.elems
    else:
        module.exports = [export for export in whole.exports if export.space != Space.FUNC]
        module.datas = [_without_bytes(data) for data in whole.datas]
        module.elems = [*map(_without_items, whole.elems), _declaration_of(referred)]
    return Excerpt(module, indices)


def _referred_in(instrs: Iterable[Instr]) -> list[int]:
    return sorted({instr.index for instr in instrs if instr.op is REF_FUNC})


def _needed_inits(whole: Module, body: Body, uses_segments: bool) -> dict[int, list[Instr]]:
    """Returns the initial values of the globals that the excerpt uses, by index.

    Wasmtime compiles initial values too, and a GC language's constants would take it seconds.
    """
    users = [body.instrs, *[table.init or [] for table in whole.tables]]
    users += [one.offset or [] for one in whole.datas] + [one.offset or [] for one in whole.elems]
    if uses_segments:
        users += [item for elem in whole.elems for item in elem.items]
    inits: dict[int, list[Instr]] = {}
    while users:
        for instr in users.pop():
            if instr.op.space == Space.GLOBAL and instr.index not in inits:
                inits[instr.index] = whole.globals[instr.index].init or []
                users.append(inits[instr.index])
    return inits


def _still_referred(whole: Module) -> list[Export]:
    """Returns exports that keep the records of the functions that globals refer to."""
    referred = _referred_in(chain(*[item.init or [] for item in whole.globals]))
    taken = {export.name for export in whole.exports}
    return [
        Export(fresh_name(f"f{index}", taken, "_", 1), Space.FUNC, index, NOWHERE)
        for index in referred
    ]


def _declarations(whole: Module, inits: dict[int, list[Instr]], places: dict[int, int]) -> Module:
    module = Module()
    module.groups, module.types, module.imports = whole.groups, whole.types, plain_imports(whole)
    module.memories, module.tags = whole.memories, whole.tags
    for table in whole.tables:
        if (init := table.init) is not None:
            table = Table(table.limits, table.element)
            table.init = _renumbered(init, places)
        module.tables.append(table)
    for index, item in enumerate(whole.globals):
        if not item.imported:  # each takes the same room in the instance, whatever its type
            item = Global(item.type if index in inits else I32, item.mutable)
            item.init = _renumbered(inits.get(index, [Instr(I32_CONST), Instr(END)]), places)
        module.globals.append(item)
    return module


def plain_imports(module: Module) -> list[Import]:
    """Returns copies of the imports that are in no group, which Wasmtime could not read."""
    return [Import(one.module, one.name, one.space, one.index, one.span) for one in module.imports]


def _renumbered(instrs: list[Instr], places: dict[int, int]) -> list[Instr]:
    instrs = instrs[:]
    for position, instr in enumerate(instrs):
        if instr.op.imm == Imm.FUNC:
            instrs[position] = instr.copy()
            instrs[position].index = places[instr.index]
    return instrs


def _without_bytes(data: Data) -> Data:
    empty = Data()
    empty.memory, empty.offset = data.memory, data.offset
    return empty


def _without_items(elem: Elem) -> Elem:
    empty = Elem(elem.type)
    empty.mode, empty.table, empty.offset = elem.mode, elem.table, elem.offset
    empty.explicit_table, empty.as_indices = elem.explicit_table, elem.as_indices
    return empty


def _declaration_of(functions: list[int]) -> Elem:
    elem = Elem(FUNC.ref_null)
    elem.mode = Mode.DECLARED
    for index in functions:
        reference = Instr(REF_FUNC)
        reference.index = index
        elem.items.append([reference, Instr(END)])
    return elem
