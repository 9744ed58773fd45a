"""Gives element segments their shortest form, and declares the functions that need it."""

from wat_lsp.check.context import ModuleFacts
from wat_lsp.optimizer.module_passes.renumber import Renumbered
from wat_lsp.optimizer.uses import elem_start
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.module import Elem, Mode, Module
from wat_lsp.wasm.ops import END, REF_FUNC
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.subtyping import matches
from wat_lsp.wasm.types import FUNC


def pack_elems(renumbered: Renumbered) -> None:
    module, places = renumbered.module, renumbered.places[Space.FUNC]
    referenced = {places[index] for code in renumbered.functions for index in code.references}
    for elem in module.elems:
        elem.explicit_table = False
        if matches(FUNC.ref, elem.type) and all(item[0].op is REF_FUNC for item in elem.items):
            elem.as_indices = True
            elem.type = FUNC.ref
    if not renumbered.named(Space.ELEM):
        _join_neighbours(module)
    referenced -= ModuleFacts(module).declared_functions()
    if referenced:
        module.elems.append(_declaration(sorted(referenced)))


def _join_neighbours(module: Module) -> None:
    joined: list[Elem] = []
    for elem in module.elems:
        start = elem_start(module, elem) if elem.offset is not None else None
        if joined and start is not None and _ends_at(module, joined[-1], elem, start):
            joined[-1].items += elem.items
        else:
            joined.append(elem)
    module.elems = joined


def _ends_at(module: Module, before: Elem, elem: Elem, start: int) -> bool:
    if before.offset is None or before.table != elem.table or before.type is not elem.type:
        return False
    is_adjacent = elem_start(module, before) == start - len(before.items)
    return is_adjacent and before.as_indices == elem.as_indices


def _declaration(functions: list[int]) -> Elem:
    elem = Elem(FUNC.ref)
    elem.mode = Mode.DECLARED
    elem.as_indices = True
    for index in functions:
        elem.items.append([Instr(REF_FUNC), Instr(END)])
        elem.items[-1][0].index = index
    return elem
