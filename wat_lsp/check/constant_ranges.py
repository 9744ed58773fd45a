"""Finds two constants that may be an address and a length."""

from typing import Final, NamedTuple

from wat_lsp.check.constant_operands import REACH, operand_user
from wat_lsp.wasm import ops
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.instructions import OPS
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.types import I32

MEMORY_COPY: Final = OPS["memory.copy"]
_STORE: Final = OPS["i32.store"]
_WORD: Final = 4


class ConstantRange(NamedTuple):
    """The positions of two constants, and of what takes the first as its operand number `slot`."""

    address: int
    length: int
    user: int
    slot: int


def constant_ranges(module: Module, instrs: list[Instr]) -> list[ConstantRange]:
    """Returns the pairs that are passed on, returned, copied from, or stored side by side."""
    found: list[ConstantRange] = []
    for position in range(len(instrs) - 2):
        op = instrs[position].op
        is_number = op is ops.I32_CONST or op is ops.GLOBAL_GET
        if is_number and (pair := range_at(module, instrs, position)):
            found.append(pair)
    return found


def range_at(module: Module, instrs: list[Instr], position: int) -> ConstantRange | None:
    """Returns the pair whose address is the constant at a position."""
    if not _is_constant(module, instrs[position]):
        return None
    if instrs[position + 1].op is _STORE:
        return _stored_range(module, instrs, position)
    if not _is_constant(module, instrs[position + 1]):
        return None
    at, depth = operand_user(instrs, position)
    if at < 0 or operand_user(instrs, position + 1)[0] != at:
        return None
    user = instrs[at]
    count = len(user.effect.params)
    is_result = count == 2 and (user.op is ops.RETURN or user.op.closes or user.op.divides)
    is_source = user.op is MEMORY_COPY and depth == 1
    if user.op.calls or is_result or is_source:
        return ConstantRange(position, position + 1, at, count - 1 - depth)
    return None


def _is_constant(module: Module, instr: Instr) -> bool:
    """Returns whether an instruction is an `i32.const`, or reads an immutable i32 global."""
    if instr.op is ops.GLOBAL_GET and 0 <= instr.index < len(module.globals):
        item = module.globals[instr.index]
        return item.type is I32 and not item.mutable
    return instr.op is ops.I32_CONST


def _stored_range(module: Module, instrs: list[Instr], position: int) -> ConstantRange | None:
    """Finds a constant that is stored in the word after this one, as in WASI's buffers."""
    base, store = instrs[position - 1], instrs[position + 1]
    for later in range(position + 4, min(position + REACH, len(instrs))):
        if instrs[later].op is _STORE:
            other, length = instrs[later - 2], instrs[later - 1]
            is_beside = other.value + instrs[later].value == base.value + store.value + _WORD
            is_plain = base.op is other.op and base.index == other.index and not base.effect.params
            if is_beside and is_plain and _is_constant(module, length):
                return ConstantRange(position, later - 1, position + 1, 1)
            break
    return None
