"""Finds what the exports and instantiation can reach, and drops the functions that they cannot."""

from typing import Final

from wat_lsp.optimizer.fates import Fate, Removal
from wat_lsp.optimizer.program import Program
from wat_lsp.optimizer.uses import DeclaredUses
from wat_lsp.text.references import unpack_use, use_key
from wat_lsp.wasm.spaces import ITEM_SPACES, Space

UNUSED: Final = "unused functions"

Uses = list[list[int]]  # by space and index: how many references reach an item


def remove_unused(program: Program, why: str = "no export or start function reaches it") -> Uses:
    module = program.module
    start = program.functions.get(module.start) if module.start is not None else None
    if start is not None and start.length == 1:
        module.start = None
    uses = count_uses(program)
    for index, func in enumerate(module.funcs):
        if not uses[Space.FUNC][index] and index not in program.fates:
            if func.imported:
                program.fates[index] = Removal(Fate.REMOVED, "an import that nothing uses")
            else:
                program.remove(index, UNUSED, Removal(Fate.REMOVED, why))
    return uses


def count_uses(program: Program) -> Uses:
    counts = [[0] * len(program.module.items(space)) for space in ITEM_SPACES]
    declared = DeclaredUses(program.module)
    pending: list[int] = []  # the keys of the items whose own uses have yet to be counted
    for space, index in declared.roots:
        _count(counts, pending, use_key(space, index), 1)
    while pending:
        kind, index = unpack_use(pending.pop())
        if kind != Space.FUNC:
            for space, item in declared.of(ITEM_SPACES[kind], index):
                _count(counts, pending, use_key(space, item), 1)
        elif index in program.functions:
            code = program.functions[index]
            for callee, count in code.calls.items():
                _count(counts, pending, use_key(Space.FUNC, callee), count)
            for key, count in code.uses.items():
                _count(counts, pending, key, count)
    return counts


def _count(counts: Uses, pending: list[int], key: int, count: int) -> None:
    space, index = unpack_use(key)
    if space != Space.TYPE:
        if not counts[space][index]:
            pending.append(key)
        counts[space][index] += count
