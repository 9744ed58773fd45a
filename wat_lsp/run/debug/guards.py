"""Keeps a breakpoint's condition from trapping, which would end the program that it runs in.

Where an instruction would trap, the condition returns WOULD_TRAP instead. The host then evaluates
it again, in a call of its own that a trap does no harm to, and reports the cause.
"""

import struct
from typing import Final

from wat_lsp.run.code import CodeBuilder
from wat_lsp.run.debug.sieve import WOULD_TRAP
from wat_lsp.run.values import WIDTHS, kind_of
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.ops import DIVISIONS
from wat_lsp.wasm.types import F32, F64, I32, ValType

_ARRAY_READS: Final = ("array.get", "array.get_s", "array.get_u")
_TRAPPING_ON_NULL: Final = (
    "struct.get", "struct.get_s", "struct.get_u", "array.len", "i31.get_s", "i31.get_u",
    "ref.as_non_null", *_ARRAY_READS,
)  # fmt: skip
_LARGEST_OFFSET: Final = (1 << 64) - 1


def guard(code: CodeBuilder, module: Module, instr: Instr) -> None:
    """Appends code that returns if the instruction would trap, and else keeps its operands."""
    op, types = instr.op, instr.effect.params
    operands = [code.new_local(value_type) for value_type in types]
    for operand in reversed(operands):
        code.set(operand)
    if op.name in _TRAPPING_ON_NULL:
        code.get(operands[0]).op("ref.is_null")
        if op.name in _ARRAY_READS:
            _leave_if_true(code)
            code.get(operands[1]).get(operands[0]).op("array.len").op("i32.ge_u")
    elif op.name == "ref.cast":
        code.get(operands[0]).of_reference("ref.test", instr.effect.results[0]).op("i32.eqz")
    elif op.name == "table.get":
        code.get(operands[0]).op("table.size", instr.index).op(f"{types[0]}.ge_u")
    elif op in DIVISIONS:
        _test_division(code, instr, *operands)
    elif op.width:
        _test_access(code, module, instr, operands[0])
    elif types in ((F32,), (F64,)):
        _test_truncation(code, instr, operands[0])
    else:  # `unreachable`
        code.i32(1)
    _leave_if_true(code)
    for operand in operands:
        code.get(operand)


def _leave_if_true(code: CodeBuilder) -> None:
    code.op("if").i32(WOULD_TRAP).op("return").op("end")


def _test_division(code: CodeBuilder, instr: Instr, dividend: int, divisor: int) -> None:
    integer = instr.effect.results[0]
    code.get(divisor).op(f"{integer}.eqz")
    if instr.op.name.endswith("div_s"):
        span = 1 << WIDTHS[kind_of(integer)]
        code.get(dividend).op(f"{integer}.const", value=span // 2).op(f"{integer}.eq")
        code.get(divisor).op(f"{integer}.const", value=span - 1).op(f"{integer}.eq")
        code.op("i32.and").op("i32.or")


def _test_access(code: CodeBuilder, module: Module, instr: Instr, address: int) -> None:
    widen = "i64.extend_i32_u" if instr.effect.params[0] is I32 else "nop"
    reach = min(instr.value + instr.op.width, _LARGEST_OFFSET)

    def size() -> CodeBuilder:
        code.op("memory.size", instr.index).op(widen)
        return code.op("i64.const", value=module.memories[instr.index].page_log2).op("i64.shl")

    size().op("i64.const", value=reach).op("i64.lt_u").get(address).op(widen)
    size().op("i64.const", value=reach).op("i64.sub").op("i64.gt_u").op("i32.or")
    if instr.op.atomic:  # which has to be aligned
        code.get(address).op(widen).op("i64.const", value=instr.value).op("i64.add")
        code.op("i32.wrap_i64").i32(instr.op.width - 1).op("i32.and").op("i32.or")


def _test_truncation(code: CodeBuilder, instr: Instr, operand: int) -> None:
    real, span = instr.effect.params[0], 1 << WIDTHS[kind_of(instr.effect.results[0])]
    least = -span // 2 if instr.op.name.endswith("_s") else 0
    for bound, test in ((least, "ge"), (least + span, "lt")):  # NaN fails both
        code.get(operand).op(f"{real}.trunc").op(f"{real}.const", value=_bits(real, bound))
        code.op(f"{real}.{test}")
    code.op("i32.and").op("i32.eqz")


def _bits(real: ValType, value: int) -> int:
    return int.from_bytes(struct.pack("<f" if real is F32 else "<d", value), "little")
