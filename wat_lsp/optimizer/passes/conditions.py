"""Peephole rules for integer comparisons, conditions and `select`."""

from typing import Final

from wat_lsp.optimizer.build import (
    apply,
    conjunction,
    equal_trees,
    integer,
    negate,
    with_kids,
)
from wat_lsp.optimizer.cost import integer_size
from wat_lsp.optimizer.effects import STACK, PassContext, commute, is_pure, refresh
from wat_lsp.optimizer.node import CodeNode
from wat_lsp.optimizer.operators import (
    ADD,
    AND,
    EQ,
    EQZ,
    EXTEND_S,
    EXTEND_U,
    GE_S,
    GE_U,
    GT_S,
    GT_U,
    I32_EQZ,
    KINDS,
    LE_S,
    LE_U,
    LT_S,
    LT_U,
    MUL,
    NE,
    OR,
    REM_S,
    SHR_S,
    SHR_U,
    SUB,
    XOR,
    integer_op,
    is_integer,
)
from wat_lsp.optimizer.passes.arithmetic import addend, constant_to_right
from wat_lsp.optimizer.passes.logic import flag, gives_the_same, negate_each_test
from wat_lsp.wasm.ops import I32_CONST
from wat_lsp.wasm.types import I32, UNKNOWN

_SHIFT_AND_MASK: Final = 5  # bytes


def simplify_comparison(context: PassContext, node: CodeNode) -> bool:
    kind = KINDS[node.op.number]
    width = 32 if node.op is integer_op(kind, 32) else 64
    if kind == EQZ:
        return _simplify_zero_test(context, node, width)
    if constant_to_right(node):
        return True
    left, right = node.kids
    if is_integer(right):
        return _against_constant(context, node, width)
    if is_pure(left) and equal_trees(left, right):
        holds = kind == EQ or GE_S <= kind <= LE_U
        node.become(integer(context, int(holds), 32, node.source))
        return True
    return False


def _against_constant(context: PassContext, node: CodeNode, width: int) -> bool:
    kind = KINDS[node.op.number]
    left, right = node.kids
    value = right.value
    if left.bits < width and right.bits < width and kind in (LT_S, GE_S, LE_S, GT_S):
        kind += 1  # unsigned, which means the same here
    is_flag = left.bits <= 1
    tests_zero = (
        kind == EQ or kind == LE_U if value == 0 else kind == LT_U or (kind == NE and is_flag)
    )
    tests_other = (
        kind == NE or kind == GT_U if value == 0 else kind == GE_U or (kind == EQ and is_flag)
    )
    if value <= 1 and (tests_zero or tests_other):
        test = apply(context, integer_op(EQZ, width), [left], node.source)
        node.become(apply(context, I32_EQZ, [test], node.source) if tests_other else test)
        return True
    if value == 0 and (kind == LT_U or kind == GE_U) and is_pure(left):
        node.become(integer(context, int(kind == GE_U), 32, node.source))
        return True
    if kind <= NE and _is_masked_by(left, value) and value & (value - 1) == 0:
        test = apply(context, integer_op(EQZ, width), [left], node.source)
        node.become(apply(context, I32_EQZ, [test], node.source) if kind == EQ else test)
        return True
    if kind <= NE and addend(left):
        moved = integer(context, value - addend(left), width, right.source)
        with_kids(context, node, [left.kids[0], moved])
        return True
    if kind > NE and right.size > 2:
        # `x < 64` is `x <= 63`, and so on. The extremes are too long or too short to get here.
        step = -1 if kind < LE_S else 1
        near = (value + step) & ((1 << width) - 1)
        if integer_size(near, width) + 1 < right.size:
            node.op = integer_op(kind - 4 * step, width)
            with_kids(context, node, [left, integer(context, near, width, right.source)])
            return True
    return False


def _is_masked_by(node: CodeNode, mask: int) -> bool:
    return KINDS[node.op.number] == AND and is_integer(node.kids[1]) and node.kids[1].value == mask


def _simplify_zero_test(context: PassContext, node: CodeNode, width: int) -> bool:
    operand = node.kids[0]
    kind = KINDS[operand.op.number]
    if operand.op.negation is not None or (operand.op is I32_EQZ and operand.kids[0].bits <= 1):
        node.become(negate(context, operand))
        return True
    if operand.op is EXTEND_S or operand.op is EXTEND_U:
        node.op = I32_EQZ
        with_kids(context, node, operand.kids)
        return True
    if kind == ADD and addend(operand):
        opposite = integer(context, -addend(operand), width, operand.kids[1].source)
        operands = [operand.kids[0], opposite]
    elif kind == SUB or kind == XOR:
        operands = operand.kids
    else:
        return simplify_condition(context, node) or negate_each_test(context, node)
    node.op = integer_op(EQ, width)
    with_kids(context, node, operands)
    return True


def simplify_condition(context: PassContext, user: CodeNode) -> bool:
    """Rewrites the last operand of `user`, of which it only matters whether it is zero."""
    condition = user.kids[-1]
    if KINDS[condition.op.number] != OR:
        return _keep_zeroness(context, condition)
    changed = _keep_zeroness(context, condition.kids[0])
    if _keep_zeroness(context, condition.kids[1]) or changed:
        refresh(context, condition)
        return True
    return False


def _keep_zeroness(context: PassContext, node: CodeNode) -> bool:
    if node.op is I32_EQZ and node.kids[0].op is I32_EQZ:
        node.become(node.kids[0].kids[0])
        return True
    kind = KINDS[node.op.number]
    if kind == AND and node.type is I32 and max(node.kids[0].bits, node.kids[1].bits) <= 1:
        for at, test in enumerate(node.kids):
            if test.op is I32_EQZ and test.kids[0].op is I32_EQZ:
                node.op = integer_op(MUL, 32)
                node.kids[at] = test.kids[0].kids[0]
                refresh(context, node)
                return True
    if node.type is I32 and _is_masked_by(node, 1) and _test_bit_in_place(context, node):
        return True
    if kind == REM_S and is_integer(node.kids[1]):
        divisor = node.kids[1]
        width = 32 if node.type is I32 else 64
        if divisor.value and divisor.value & (divisor.value - 1) == 0:
            node.op = integer_op(AND, width)
            mask = integer(context, divisor.value - 1, width, divisor.source)
            with_kids(context, node, [node.kids[0], mask])
            return True
    return False


def _test_bit_in_place(context: PassContext, node: CodeNode) -> bool:
    """Makes `x & 8` of `x >> 3 & 1`."""
    shift = node.kids[0]
    if not SHR_S <= KINDS[shift.op.number] <= SHR_U or not is_integer(shift.kids[1]):
        return False
    mask = integer(context, 1 << shift.kids[1].value % 32, 32, node.kids[1].source)
    if mask.size > _SHIFT_AND_MASK:
        return False
    with_kids(context, node, [shift.kids[0], mask])
    return True


def simplify_select(context: PassContext, node: CodeNode) -> bool:
    first, second, condition = node.kids
    if node.value and node.type.heap is None and node.type is not UNKNOWN:
        node.value = 0
        refresh(context, node)
        return True
    if node.flags & STACK:
        return False
    if condition.op is I32_CONST and is_pure(second if condition.value else first):
        node.become(first if condition.value else second)
        return True
    if is_pure(node) and equal_trees(first, second):
        node.become(first)
        return True
    if condition.op is I32_EQZ and commute(first, second):
        with_kids(context, node, [second, first, condition.kids[0]])
        return True
    if node.type is I32 and _select_addend(context, node):
        return True
    if first.op is I32_CONST or second.op is I32_CONST:
        shorter = _select_as_arithmetic(context, node)
        if shorter is not None:
            node.become(shorter)
            return True
    return False


def _select_addend(context: PassContext, node: CodeNode) -> bool:
    """Makes `x + (c ? 1 : -1)` of `c ? x + 1 : x - 1`."""
    first, second, condition = node.kids
    steps = addend(first), addend(second)
    base = first.kids[0] if steps[0] else first
    if steps[0] == steps[1] or not gives_the_same(base, second.kids[0] if steps[1] else second):
        return False
    if 0 in steps and condition.bits > 1:
        return False
    choices = [integer(context, step, 32, node.source) for step in steps]
    choice = with_kids(context, node.copy(), [*choices, condition])
    simplify_select(context, choice)
    node.become(apply(context, integer_op(ADD, 32), [base, choice], node.source))
    return True


def _select_as_arithmetic(context: PassContext, node: CodeNode) -> CodeNode | None:
    first, second, condition = node.kids
    if first.op is I32_CONST and second.op is I32_CONST and abs(first.value - second.value) == 1:
        base = second if first.value > second.value else first
        test = flag(context, condition, holds=base is second)
        return apply(context, integer_op(ADD, 32), [test, base], node.source)
    for known, other in ((second, first), (first, second)):
        if known.op is not I32_CONST:
            continue
        if known.value == 0 and (known is first or condition.bits <= 1):
            test = flag(context, condition, holds=known is second)
            return conjunction(context, other, test, node.source)
        if known.value == 1 and other.bits <= 1 and (known is second or condition.bits <= 1):
            test = flag(context, condition, holds=known is first)
            return apply(context, integer_op(OR, 32), [other, test], node.source)
    return None
