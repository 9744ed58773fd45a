"""Peephole rules for loads and stores. None changes which bytes are touched."""

from typing import Final

from wat_lsp.optimizer.build import integer, with_kids
from wat_lsp.optimizer.cost import integer_size, unsigned_size
from wat_lsp.optimizer.effects import PassContext
from wat_lsp.optimizer.node import CodeNode
from wat_lsp.optimizer.operators import ADD, AND, KINDS, MUL, SHL, is_integer
from wat_lsp.wasm.evaluate_integer import signed
from wat_lsp.wasm.instructions import OPS, Op
from wat_lsp.wasm.ops import I32_CONST
from wat_lsp.wasm.types import I64


def _read_rules(rules: str) -> dict[tuple[Op, Op], Op]:
    rows = [[OPS[name] for name in row.split()] for row in rules.strip().splitlines()]
    return {(outer, inner): fused for outer, inner, fused in rows}


# An operator, the one that gives its last operand, and the single one that does both.
_FUSED: Final = _read_rules("""
    i64.extend_i32_u i32.load i64.load32_u
    i64.extend_i32_u i32.load8_u i64.load8_u
    i64.extend_i32_u i32.load16_u i64.load16_u
    i64.extend_i32_s i32.load i64.load32_s
    i64.extend_i32_s i32.load8_s i64.load8_s
    i64.extend_i32_s i32.load16_s i64.load16_s
    i64.extend_i32_s i32.load8_u i64.load8_u
    i64.extend_i32_s i32.load16_u i64.load16_u
    i32.extend8_s i32.load8_u i32.load8_s
    i32.extend8_s i32.load8_s i32.load8_s
    i32.extend16_s i32.load16_u i32.load16_s
    i32.extend16_s i32.load16_s i32.load16_s
    i32.reinterpret_f32 f32.load i32.load
    i64.reinterpret_f64 f64.load i64.load
    f32.reinterpret_i32 i32.load f32.load
    f64.reinterpret_i64 i64.load f64.load
    i32.store i32.reinterpret_f32 f32.store
    i64.store i64.reinterpret_f64 f64.store
    f32.store f32.reinterpret_i32 i32.store
    f64.store f64.reinterpret_i64 i64.store
    i32.store i32.wrap_i64 i64.store32
    i32.store8 i32.wrap_i64 i64.store8
    i32.store16 i32.wrap_i64 i64.store16
    i32.store8 i32.extend8_s i32.store8
    i32.store16 i32.extend16_s i32.store16
    i64.store32 i64.extend_i32_u i32.store
    i64.store32 i64.extend_i32_s i32.store
    i64.store8 i64.extend_i32_u i32.store8
    i64.store16 i64.extend_i32_u i32.store16
""")
_UNSIGNED: Final = {OPS[f"i32.load{bits}_s"]: OPS[f"i32.load{bits}_u"] for bits in (8, 16)}
_INTEGER_STORES: Final = {OPS["f32.store"]: OPS["i32.store"], OPS["f64.store"]: OPS["i64.store"]}
# The largest addresses that a constant holds in one, two, three and four bytes.
_SHORT_ADDRESSES: Final = (0x3F, 0x1FFF, 0xFFFFF, 0x7FFFFFF)


def simplify_access(context: PassContext, node: CodeNode) -> bool:
    if is_integer(node.kids[0]) and _split_address(context, node):
        return True
    if KINDS[node.kids[0].op.number] == ADD and add_to_offset(context, node):
        return True
    if node.op.prefix or node.pushes:
        return False
    address, value = node.kids
    stored = (1 << 8 * node.op.width) - 1
    if len(value.kids) == 1 and (node.op, value.op) in _FUSED:
        node.op = _FUSED[node.op, value.op]
        shorter = value.kids[0]
    elif KINDS[value.op.number] == AND and is_integer(value.kids[1]):
        if value.kids[1].value & stored != stored:
            return False
        shorter = value.kids[0]
    elif value.op.is_literal and value.size > 2:
        return _store_shorter_constant(context, node)
    else:
        return False
    with_kids(context, node, [address, shorter])
    return True


def add_to_offset(context: PassContext, node: CodeNode, factor: int = 1) -> bool:
    """Moves a constant from an address to the offset, which never wraps, if the sum cannot.

    The caller may know a power of two of which the rest of the address is a multiple.
    """
    base, step = node.kids[0].kids
    if step.op is not I32_CONST or (node.value + step.value) >> 31:
        return False
    if base.bits > 31 and step.value >= max(factor, _factor(base)):
        return False
    node.value += step.value
    with_kids(context, node, [base, *node.kids[1:]])
    return True


def _factor(node: CodeNode) -> int:
    """Returns a power of two of which an i32 is sure to be a multiple."""
    kind = KINDS[node.op.number]
    if (kind != SHL and kind != MUL and kind != AND) or not is_integer(node.kids[1]):
        return 1
    value = node.kids[1].value
    return 1 << value % 32 if kind == SHL else value & -value


def _store_shorter_constant(context: PassContext, node: CodeNode) -> bool:
    address, value = node.kids
    width = 64 if value.type is I64 or node.op.width == 8 else 32
    shorter = integer(context, signed(value.value, 8 * node.op.width), width, value.source)
    if shorter.size >= value.size:
        return False
    node.op = _INTEGER_STORES.get(node.op, node.op)
    with_kids(context, node, [address, shorter])
    return True


def _split_address(context: PassContext, node: CodeNode) -> bool:
    """Shares a constant address between the operand and the offset in the shortest way."""
    address = node.kids[0]
    width = 64 if address.type is I64 else 32
    total = address.value + node.value
    if total >> width:
        return False
    best = address.value
    best_size = integer_size(best, width) + unsigned_size(node.value)
    for largest in (0, *_SHORT_ADDRESSES):
        base = min(total, largest)
        size = integer_size(base, width) + unsigned_size(total - base)
        if size < best_size:
            best, best_size = base, size
    if best == address.value:
        return False
    node.value = total - best
    with_kids(context, node, [integer(context, best, width, address.source), *node.kids[1:]])
    return True


def fuse_with_load(context: PassContext, node: CodeNode) -> bool:
    """Makes one load of a conversion and the load that it converts."""
    load = node.kids[0]
    if not load.op.width or (node.op, load.op) not in _FUSED:
        return False
    load.op = _FUSED[node.op, load.op]
    load.type = node.type
    node.become(with_kids(context, load, load.kids))
    return True


def fuse_with_mask(context: PassContext, node: CodeNode) -> bool:
    """Makes an unsigned load of a signed one whose sign an `and` removes."""
    load, mask = node.kids
    if load.op not in _UNSIGNED or mask.value != (1 << 8 * load.op.width) - 1:
        return False
    load.op = _UNSIGNED[load.op]
    node.become(with_kids(context, load, load.kids))
    return True
