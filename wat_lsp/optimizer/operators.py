"""The integer operators that the passes reason about."""

from typing import Final

from wat_lsp.optimizer.node import ALL_OPS, CodeNode
from wat_lsp.wasm.evaluate import fold
from wat_lsp.wasm.instructions import OPS, Imm, Op
from wat_lsp.wasm.ops import I32_CONST, I64_CONST, LOCAL_TEE, SELECT
from wat_lsp.wasm.types import I64

# The kinds of integer operators, the same for both widths.
OTHER: Final = 0
ADD: Final = 1
SUB: Final = 2
MUL: Final = 3
DIV_S: Final = 4
DIV_U: Final = 5
REM_S: Final = 6
REM_U: Final = 7
AND: Final = 8
OR: Final = 9
XOR: Final = 10
SHL: Final = 11
SHR_S: Final = 12
SHR_U: Final = 13
ROTL: Final = 14
ROTR: Final = 15
EQ: Final = 16
NE: Final = 17
LT_S: Final = 18
LT_U: Final = 19
GE_S: Final = 20
GE_U: Final = 21
LE_S: Final = 22
LE_U: Final = 23
GT_S: Final = 24
GT_U: Final = 25
EQZ: Final = 26
_KIND_NAMES: Final = (
    "const", "add", "sub", "mul", "div_s", "div_u", "rem_s", "rem_u", "and", "or", "xor", "shl",
    "shr_s", "shr_u", "rotl", "rotr", "eq", "ne", "lt_s", "lt_u", "ge_s", "ge_u", "le_s", "le_u",
    "gt_s", "gt_u", "eqz",
)  # fmt: skip
_OPS_32: Final = [OPS[f"i32.{name}"] for name in _KIND_NAMES]
_OPS_64: Final = [OPS[f"i64.{name}"] for name in _KIND_NAMES]
_VECTOR_PREFIX: Final = 0xFD
I32_EQZ: Final = OPS["i32.eqz"]
WRAP: Final = OPS["i32.wrap_i64"]
EXTEND_S: Final = OPS["i64.extend_i32_s"]
EXTEND_U: Final = OPS["i64.extend_i32_u"]


def integer_op(kind: int, width: int) -> Op:
    return _OPS_64[kind] if width == 64 else _OPS_32[kind]


def is_constant(node: CodeNode) -> bool:
    kind = node.op.imm
    return kind == Imm.I32 or kind == Imm.I64 or kind == Imm.F32 or kind == Imm.F64


def fold_node(node: CodeNode, operands: list[int]) -> int | None:
    """Returns a scalar or vector operator's result on constants, if all engines agree on it."""
    op = node.op
    if op.prefix != _VECTOR_PREFIX:
        return fold(op, operands)
    from wat_lsp.wasm.evaluate_vector import fold_vector  # late, since few modules have vectors

    return fold_vector(op, operands, node.value if op.imm == Imm.SHUFFLE else node.source.lane)


def is_integer(node: CodeNode) -> bool:
    return node.op is I32_CONST or node.op is I64_CONST


def significant_bits(node: CodeNode) -> int:
    """Returns how many low bits of an integer result can be set, given that of its operands."""
    bits = node.op.result_bits
    if bits:
        return bits
    width = 64 if node.type is I64 else 32
    kids = node.kids
    kind = KINDS[node.op.number]
    if kind == OTHER:
        if is_integer(node):
            return node.value.bit_length()
        if node.op is SELECT:
            return max(kids[0].bits, kids[1].bits)
        if node.op is EXTEND_U or node.op is WRAP:
            return min(kids[0].bits, 32)
        return kids[0].bits if node.op is LOCAL_TEE else 64
    left = min(kids[0].bits, width)
    right = min(kids[1].bits, width)
    if kind == AND or kind == REM_U:
        return min(left, right)
    if kind == OR or kind == XOR:
        return max(left, right)
    if kind == ADD:
        return min(max(left, right) + 1, width)
    if kind == MUL:
        return min(left + right, width)
    if kind == SHL and is_integer(kids[1]):
        return min(left + kids[1].value % width, width)
    if kind == SHR_U and is_integer(kids[1]):
        return max(left - kids[1].value % width, 0)
    return left if kind == DIV_U or kind == SHR_U else width


def _kind(op: Op) -> int:
    return _OPS_32.index(op) if op in _OPS_32 else _OPS_64.index(op) if op in _OPS_64 else OTHER


KINDS: Final = bytes([_kind(op) for op in ALL_OPS])
