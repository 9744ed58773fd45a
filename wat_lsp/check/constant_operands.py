"""Finds a constant operand that decides a comparison, or that makes an instruction trap."""

from typing import Final

from wat_lsp.check.context import Context
from wat_lsp.wasm import ops
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.instructions import Imm

# How many instructions back an operand is looked for, which keeps a body's cost linear.
REACH: Final = 24
_MIRRORS: Final = {"eq": "eq", "ne": "ne", "lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
_DEREFERENCES: Final = (
    "struct.get",
    "struct.set",
    "array.get",
    "array.set",
    "array.len",
    "i31.get",
)
_NEED_LAST_OPERAND: Final = ("ref.as_non_null", "call_ref", "return_call_ref", "throw_ref")


def operand_source(instrs: list[Instr], position: int, depth: int) -> Instr | None:
    """Finds what pushed an operand, counted from the top, in the straight code just before."""
    for earlier in range(position - 1, max(position - REACH, 0) - 1, -1):
        instr = instrs[earlier]
        op = instr.op
        if op.opens or op.divides or op.closes or op.terminates:
            return None
        pushed = len(instr.effect.results)
        if depth < pushed:
            return instr
        depth += len(instr.effect.params) - pushed
    return None


def operand_user(instrs: list[Instr], position: int) -> tuple[int, int]:
    """Finds what takes an instruction's one value, in the straight code just after.

    Returns its position, or -1, and the value's place among its operands, counted from the top.
    """
    depth = 0
    for later in range(position + 1, min(position + REACH, len(instrs))):
        instr = instrs[later]
        op = instr.op
        popped = len(instr.effect.params)
        if depth < popped:
            return later, depth
        if op.opens or op.divides or op.closes or op.terminates:
            break
        depth += len(instr.effect.results) - popped
    return -1, 0


def check_comparison(context: Context, instrs: list[Instr], position: int) -> None:
    instr = instrs[position]
    name = instr.op.name
    relation = name[4:6]
    if relation not in _MIRRORS or name[3] != "." or name.endswith("eqz") or name[0] not in "if":
        return
    other, constant = operand_source(instrs, position, 1), instrs[position - 1]
    if other is not None and other.op.is_literal:
        if constant.op.is_literal:  # that is an example, or a switch
            return
        other, constant, relation = constant, other, _MIRRORS[relation]
    if not constant.op.is_literal:
        return
    width = 32 if name[1] == "3" else 64
    if name[0] == "f":
        reason = "no value compares with NaN" if _is_nan(constant) and relation != "ne" else ""
    else:
        reason = _impossibility(relation, name.endswith("_u"), width, constant.value, other)
    if not reason:
        return
    finding = context.report("always-false", instr, f"this `{name}` is always false").explain(
        reason
    )
    finding.relate(context.span(constant), "the constant")
    if name.endswith("_u") and (constant.value == 0 or constant.value == (1 << width) - 1):
        finding.suggestions = [name[:-1] + "s"]


def check_trap(context: Context, instrs: list[Instr], position: int) -> None:
    instr = instrs[position]
    name = instr.op.name
    operands = len(instr.effect.params)
    takes_first = instr.op.width > 0 or name.startswith(_DEREFERENCES)
    constant = operand_source(instrs, position, operands - 1 if takes_first else 0)
    if operands == 0 or constant is None:
        return
    reason = ""
    if constant.op is ops.REF_NULL:
        reason = "its reference is null" if takes_first or name in _NEED_LAST_OPERAND else ""
    elif not constant.op.is_literal:
        return
    elif instr.op.width > 0:
        reason = _bad_address(instr, constant)
    elif instr.op in ops.DIVISIONS:
        reason = "it divides by zero" if constant.value == 0 else ""
    elif instr.op.imm == Imm.NONE and ".trunc_f" in name:
        from wat_lsp.wasm.evaluate import evaluate

        if evaluate(instr.op, [constant.value]) is None:
            reason = "its operand does not fit the integer"
    if reason:
        finding = context.report("always-traps", instr, f"this `{name}` always traps").explain(
            reason
        )
        finding.relate(context.span(constant), "the constant")


def _impossibility(
    relation: str, is_unsigned: bool, width: int, bits: int, other: Instr | None
) -> str:
    """Says why `other RELATION bits` cannot hold, if it cannot."""
    half = 1 << (width - 1)
    value = bits if is_unsigned or bits < half else bits - 2 * half
    low, high = (0, 2 * half - 1) if is_unsigned else (-half, half - 1)
    subject = "an unsigned value" if is_unsigned else "a signed value"
    if other is not None and other.op.imm == Imm.MEMARG and other.op.width < width // 8:
        size = 1 << (8 * other.op.width)
        if other.op.name.endswith("_u"):
            low, high, subject = 0, size - 1, f"what `{other.op.name}` gives"
        elif other.op.name.endswith("_s") and not is_unsigned:
            low, high, subject = -size // 2, size // 2 - 1, f"what `{other.op.name}` gives"
    if (relation == "lt" and value <= low) or (relation in ("le", "eq") and value < low):
        return f"{subject} is never below {low}"
    if (relation == "gt" and value >= high) or (relation in ("ge", "eq") and value > high):
        return f"{subject} is never above {high}"
    return ""


def _is_nan(constant: Instr) -> bool:
    if constant.op is ops.F32_CONST:
        return constant.value & 0x7FFF_FFFF > 0x7F80_0000
    return constant.value % (1 << 63) > 0x7FF << 52


def _bad_address(access: Instr, constant: Instr) -> str:
    address = constant.value + access.value
    if constant.op is ops.I32_CONST and address + access.op.width > 1 << 32:
        return "it reaches past the 4 GiB that a 32-bit memory can have"
    if access.op.atomic and address % access.op.width:
        return f"address {address} is not a multiple of {access.op.width}"
    return ""
