"""Peephole rules for integer arithmetic. Floats have next to none: NaN and -0 break them."""

from wat_lsp.optimizer.build import apply, equal_trees, integer, with_kids
from wat_lsp.optimizer.cost import integer_size
from wat_lsp.optimizer.effects import STACK, PassContext, commute, is_pure
from wat_lsp.optimizer.node import CodeNode
from wat_lsp.optimizer.operators import (
    ADD,
    AND,
    DIV_S,
    DIV_U,
    EXTEND_U,
    I32_EQZ,
    KINDS,
    MUL,
    OR,
    REM_S,
    REM_U,
    ROTL,
    ROTR,
    SHL,
    SHR_S,
    SHR_U,
    SUB,
    WRAP,
    XOR,
    integer_op,
    is_integer,
)
from wat_lsp.optimizer.passes.accesses import fuse_with_mask
from wat_lsp.optimizer.passes.logic import join_operands
from wat_lsp.wasm.types import I64


def simplify_arithmetic(context: PassContext, node: CodeNode) -> bool:
    width = 64 if node.type is I64 else 32
    if constant_to_right(node):
        return True
    if is_integer(node.kids[1]):
        return _with_constant(context, node, width)
    kind = KINDS[node.op.number]
    if kind == ADD or kind == SUB:
        return _sum(context, node, width)
    return _without_constant(context, node, width)


def constant_to_right(node: CodeNode) -> bool:
    mirrored = node.op.mirror
    left, right = node.kids
    if mirrored is None or not is_integer(left) or is_integer(right) or right.flags & STACK:
        return False
    node.op = mirrored
    node.kids = [right, left]
    return True


def addend(node: CodeNode) -> int:
    """Returns the constant that a node adds to its first operand, or 0."""
    kind = KINDS[node.op.number]
    if (kind != ADD and kind != SUB) or not is_integer(node.kids[1]):
        return 0
    return node.kids[1].value if kind == ADD else -node.kids[1].value


def _with_constant(context: PassContext, node: CodeNode, width: int) -> bool:
    kind = KINDS[node.op.number]
    left, right = node.kids
    value = right.value
    if kind == ADD or kind == SUB:
        return _add_constant(context, node, width)
    if kind >= SHL and value >= width:
        return _set(context, node, kind, left, value % width, width)
    possible = (1 << min(left.bits, width)) - 1
    if kind == AND:
        is_identity = value & possible == possible
    else:
        is_identity = value == int(kind <= DIV_U) and kind != REM_S and kind != REM_U
    if is_identity:
        node.become(left)
        return True
    is_zero = node.bits == 0 or (value == 0 and kind == MUL) or (value == 1 and kind == REM_S)
    if is_zero and is_pure(node):
        node.become(integer(context, 0, width, node.source))
        return True
    is_chain = MUL <= KINDS[left.op.number] <= ROTR and is_integer(left.kids[1])
    if is_chain and _combine(context, node, width):
        return True
    if kind == XOR and value == 1 and left.bits <= 1 and width == 32:
        node.become(apply(context, I32_EQZ, [left], node.source))
        return True
    is_all_ones = value == (1 << width) - 1
    if kind == MUL and is_all_ones and not left.flags & STACK:
        node.op = integer_op(SUB, width)
        with_kids(context, node, [integer(context, 0, width, right.source), left])
        return True
    if kind == XOR and is_all_ones and _is_single_bit(left):
        left.op = integer_op(ROTL, width)
        all_but_one = integer(context, -2, width, right.source)
        node.become(with_kids(context, left, [all_but_one, left.kids[1]]))
        return True
    if kind == AND and width == 64 and value == 0xFFFFFFFF:
        low = apply(context, WRAP, [left], node.source)
        node.become(apply(context, EXTEND_U, [low], node.source))
        return True
    if kind == AND:
        return fuse_with_mask(context, node)
    if value > 1 and value & (value - 1) == 0:
        is_natural = left.bits < width and right.bits < width
        if kind == MUL or kind == DIV_U or (kind == DIV_S and is_natural):
            shift = SHL if kind == MUL else SHR_U
            return _set(context, node, shift, left, value.bit_length() - 1, width)
        if kind == REM_U or (kind == REM_S and is_natural):
            return _set(context, node, AND, left, value - 1, width)
    return False


def _is_single_bit(node: CodeNode) -> bool:
    return KINDS[node.op.number] == SHL and is_integer(node.kids[0]) and node.kids[0].value == 1


def _set(
    context: PassContext, node: CodeNode, kind: int, left: CodeNode, value: int, width: int
) -> bool:
    node.op = integer_op(kind, width)
    with_kids(context, node, [left, integer(context, value, width, node.kids[1].source)])
    return True


def _combine(context: PassContext, node: CodeNode, width: int) -> bool:
    """Makes one operator of two in a row that each have a constant."""
    left, right = node.kids
    kind = KINDS[node.op.number]
    inner = KINDS[left.op.number]
    first = left.kids[1].value
    second = right.value
    if inner == kind and SHL <= kind <= SHR_U and first + second < width:
        value = first + second
    elif inner == kind and (kind == ROTL or kind == ROTR):
        value = (first + second) % width
    elif inner == kind and AND <= kind <= XOR:
        value = first & second if kind == AND else first | second if kind == OR else first ^ second
    elif (inner == MUL or inner == SHL) and (kind == MUL or kind == SHL):
        value = (first if inner == MUL else 1 << first % width) * (
            second if kind == MUL else 1 << second
        )
        kind = MUL
    else:
        return False
    value &= (1 << width) - 1
    if integer_size(value, width) > left.kids[1].size + right.size:
        return False
    return _set(context, node, kind, left.kids[0], value, width)


def _add_constant(context: PassContext, node: CodeNode, width: int) -> bool:
    left = node.kids[0]
    mask = (1 << width) - 1
    total = (addend(node) + addend(left)) & mask
    if KINDS[left.op.number] == SUB and is_integer(left.kids[0]) and not addend(left):
        start = integer(context, left.kids[0].value + total, width, left.kids[0].source)
        node.become(with_kids(context, left, [start, left.kids[1]]))
        return True
    if _take_out_of_product(context, node, width):
        return True
    operand = left.kids[0] if addend(left) else left
    if total == 0:
        node.become(operand)
        return True
    if integer_size(-total & mask, width) < integer_size(total, width):
        kind, value = SUB, -total & mask
    else:
        kind, value = ADD, total
    if operand is left and integer_size(value, width) + 1 >= node.kids[1].size:
        return False
    return _set(context, node, kind, operand, value, width)


def _take_out_of_product(context: PassContext, node: CodeNode, width: int) -> bool:
    """Makes `x * k + (a * k + b)` of `(x + a) * k + b`."""
    product = node.kids[0]
    kind = KINDS[product.op.number]
    if (kind != MUL and kind != SHL) or not is_integer(product.kids[1]):
        return False
    inner, scale = product.kids
    factor = scale.value if kind == MUL else 1 << scale.value % width
    total = (addend(inner) * factor + addend(node)) & (1 << width) - 1
    if not addend(inner) or integer_size(total, width) >= node.kids[1].size + inner.kids[1].size:
        return False
    with_kids(context, product, [inner.kids[0], scale])
    return _set(context, node, ADD, product, total, width)


def _sum(context: PassContext, node: CodeNode, width: int) -> bool:
    """Moves constants out of a sum, where they can meet."""
    left, right = node.kids
    is_sum = KINDS[node.op.number] == ADD
    if _is_negation(right):
        node.op = integer_op(SUB if is_sum else ADD, width)
        with_kids(context, node, [left, right.kids[1]])
        return True
    if is_sum and _is_negation(left) and commute(left, right):
        node.op = left.op
        with_kids(context, node, [right, left.kids[1]])
        return True
    on_left = addend(left)
    on_right = addend(right)
    if on_right and is_integer(left) and not is_sum:
        start = integer(context, left.value - on_right, width, left.source)
        with_kids(context, node, [start, right.kids[0]])
        return True
    if not on_left and not on_right:
        return _without_constant(context, node, width)
    outer = left if on_left else right
    operands = [left.kids[0] if on_left else left, right.kids[0] if on_right else right]
    total = on_left + (on_right if is_sum else -on_right)
    inner = with_kids(context, node.copy(), operands)
    _set(context, outer, ADD, inner, total, width)
    node.become(outer)
    return True


def _is_negation(node: CodeNode) -> bool:
    return KINDS[node.op.number] == SUB and is_integer(node.kids[0]) and not node.kids[0].value


def _without_constant(context: PassContext, node: CodeNode, width: int) -> bool:
    kind = KINDS[node.op.number]
    left, right = node.kids
    is_masked = KINDS[right.op.number] == AND and is_integer(right.kids[1])
    if kind >= SHL and is_masked and right.kids[1].value % width == width - 1:
        with_kids(context, node, [left, right.kids[0]])
        return True
    if (kind == SUB or AND <= kind <= XOR) and is_pure(left) and equal_trees(left, right):
        cancels = kind == SUB or kind == XOR
        node.become(integer(context, 0, width, node.source) if cancels else left)
        return True
    if (kind <= SUB or AND <= kind <= XOR) and join_operands(context, node):
        return True
    if kind == SHR_S and left.bits < width:
        node.op = integer_op(SHR_U, width)
        with_kids(context, node, node.kids)
        return True
    return False
