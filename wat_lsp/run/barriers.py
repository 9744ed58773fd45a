"""Keeps Wasmtime from blaming one instruction for the trap of another.

It merges a load into its user, a store into a later one to the same place, and an `unreachable`
into the branch that leads to it. A barrier prevents that, and has no machine code of its own. A
component runs as it is, so there `true_culprit` corrects what it can afterwards.
"""

from collections.abc import Iterable
from typing import Final

from wat_lsp.wasm import ops
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.flow import Flow
from wat_lsp.wasm.instructions import OPS

_ONE: Final = Instr(OPS["i32.const"])
_ONE.value = 1
_EMPTY_BLOCK: Final = (Instr(ops.BLOCK), Instr(ops.END))
# Wasmtime keeps a store that a trap may follow, and finds only afterwards that this cannot trap.
_DIVISION: Final = (_ONE, _ONE, Instr(OPS["i32.div_u"]), Instr(ops.DROP))
BARRIER_PARTS: Final = frozenset([*_EMPTY_BLOCK, *_DIVISION])


def with_barriers(instrs: Iterable[Instr]) -> list[Instr]:
    """Returns the same code, in which each trap's frame stands at the instruction that traps."""
    code: list[Instr] = []
    for instr in instrs:
        op = instr.op
        if op is ops.UNREACHABLE:
            code += _EMPTY_BLOCK
        code.append(instr)
        if op.width and instr.end:  # an access that a rewrite has added has no place, and no trap
            code += _DIVISION if op.stores else _EMPTY_BLOCK
    return code


def true_culprit(instrs: list[Instr], blamed: int, is_unreachable: bool) -> int:
    """Returns the position of a trap in code without barriers, if the `blamed` one cannot trap.

    `is_unreachable` says that an `unreachable` has trapped. Otherwise it was a load.
    """
    if instrs[blamed].op.may_trap:
        return blamed
    if not is_unreachable:
        earlier = (at for at in reversed(range(blamed)) if instrs[at].op.width)
        return next(earlier, blamed)
    successors, found = Flow(instrs).successors, set()
    for position in successors[blamed]:
        while len(after := successors[position]) == 1 and after[0] > position:
            if instrs[position].op.may_trap:
                break
            position = after[0]
        if instrs[position].op is ops.UNREACHABLE:
            found.add(position)
    return found.pop() if len(found) == 1 else blamed
