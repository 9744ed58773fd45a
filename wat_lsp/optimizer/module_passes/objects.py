"""Shortens the way to an object that only one other holds."""

from wat_lsp.optimizer.module_passes.unused import count_uses
from wat_lsp.optimizer.program import Program
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.ops import GLOBAL_GET
from wat_lsp.wasm.spaces import Space


def nest_globals(program: Program) -> None:
    """Moves a global's initializer into that of the global which is its only user."""
    items = program.module.globals
    if not any(instr.op is GLOBAL_GET for item in items for instr in item.init or []):
        return
    uses = count_uses(program)[Space.GLOBAL]
    nested: set[int] = set()
    # From the last, so that each initializer is copied once.
    for index in reversed(range(len(items))):
        expression = items[index].init
        if expression is None or not uses[index] or index in nested:
            continue
        pending = expression[::-1]
        whole: list[Instr] = []
        while pending:
            instr = pending.pop()
            inner = items[instr.index].init if instr.op is GLOBAL_GET else None
            if inner is not None and uses[instr.index] == 1:
                nested.add(instr.index)
                pending += [each.copy() for each in reversed(inner[:-1])]
            else:
                whole.append(instr)
        expression[:] = whole
