"""Peephole rules that make one test of two, and one operation of two that have a common factor."""

from typing import Final

from wat_lsp.optimizer.build import apply, equal_trees, integer, negate, with_kids
from wat_lsp.optimizer.effects import BRANCH, STACK, PassContext, refresh
from wat_lsp.optimizer.node import CodeNode
from wat_lsp.optimizer.operators import (
    ADD,
    AND,
    EQ,
    EQZ,
    GE_S,
    GE_U,
    GT_S,
    GT_U,
    I32_EQZ,
    KINDS,
    LE_S,
    LT_S,
    LT_U,
    MUL,
    NE,
    OR,
    ROTR,
    SHL,
    SUB,
    XOR,
    integer_op,
    is_integer,
)
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.ops import LOCAL_GET

_VALUES: Final = 1 << 32
_SIGN: Final = 1 << 31
_MOST_TESTS: Final = 16

# The i32 values from the first number on, as many as the second, going round from -1 to 0.
_Range = tuple[int, int]


def join_operands(context: PassContext, node: CodeNode) -> bool:
    """Joins the last two operands of a sum, or of a chain of `and`, `or` or `xor`."""
    left, right = node.kids
    if not right.kids:
        return False
    is_chain = left.op is node.op and KINDS[node.op.number] != SUB
    near = left.kids[1] if is_chain else left
    if not near.kids or (near.flags | right.flags) & STACK:
        return False
    joined = _join_ranges(context, node, near, right) or _factor(context, node, near, right)
    if joined is None:
        return False
    node.become(with_kids(context, left, [left.kids[0], joined]) if is_chain else joined)
    return True


def _factor(
    context: PassContext, node: CodeNode, first: CodeNode, second: CodeNode
) -> CodeNode | None:
    """Makes `(a + b) * k` of `a * k + b * k`, and so on."""
    kind, inner = KINDS[node.op.number], KINDS[first.op.number]
    if first.op is not second.op or inner < MUL:
        return None
    if inner != EQZ and not (
        is_integer(first.kids[1]) and equal_trees(first.kids[1], second.kids[1])
    ):
        return None
    if inner >= EQ:
        if first.op is not integer_op(inner, 32):
            return None
        kind = _under_test(kind, inner, first.kids[-1].value)
        if kind < 0:
            return None
    elif not _distributes(inner, kind):
        return None
    op = integer_op(kind, 32) if inner >= EQ else node.op
    both = apply(context, op, [first.kids[0], second.kids[0]], node.source)
    return with_kids(context, second, [both, *second.kids[1:]])


def _distributes(inner: int, kind: int) -> bool:
    if kind == ADD or kind == SUB:
        return inner == MUL or inner == SHL
    return inner == AND or SHL <= inner <= ROTR


def _under_test(kind: int, test: int, value: int) -> int:
    """Returns how to combine two values so that one test stands for both of theirs, or -1."""
    if test == EQZ:
        return OR if kind == AND else -1
    if test == LT_S and not value and AND <= kind <= XOR:
        return kind
    if test == GE_S and not value and AND <= kind <= OR:
        return AND + OR - kind
    are_all_ones = (test == EQ and kind == AND) or (test == NE and kind == OR)
    return AND if are_all_ones and value == _VALUES - 1 else -1


def _join_ranges(
    context: PassContext, node: CodeNode, first: CodeNode, second: CodeNode
) -> CodeNode | None:
    """Makes `x - 48 < 10`, unsigned, of `x >= 48 & x <= 57`, and so on."""
    kind = KINDS[node.op.number]
    if not (AND <= kind <= OR and _is_range_test(first) and _is_range_test(second)):
        return None
    tested = first.kids[0]
    if not gives_the_same(tested, second.kids[0]):
        return None
    # Either test passes unless both fail.
    common = _overlap(_passing(first, kind == OR), _passing(second, kind == OR))
    if common is None:
        return None
    start, count = common
    is_inside = kind == AND
    if start + count == _VALUES:
        start, count, is_inside = 0, start, not is_inside
    source = second.source
    if start:
        shift = [tested, integer(context, start, 32, source)]
        tested = apply(context, integer_op(SUB, 32), shift, source)
    comparison = integer_op(LT_U if is_inside else GE_U, 32)
    joined = apply(context, comparison, [tested, integer(context, count, 32, source)], source)
    return joined if joined.size <= first.size + second.size else None


def _is_range_test(node: CodeNode) -> bool:
    kind = KINDS[node.op.number]
    is_test = kind >= EQ and node.op is integer_op(kind, 32)
    return is_test and (kind == EQZ or is_integer(node.kids[1]))


def gives_the_same(first: CodeNode, second: CodeNode) -> bool:
    """Returns whether `second`, run just after `first`, only repeats its value."""
    if second.op is LOCAL_GET and first.op.imm == Imm.LOCAL:
        return first.index == second.index
    return not first.writes and not first.flags & BRANCH and equal_trees(first, second)


def _passing(test: CodeNode, is_negated: bool) -> _Range:
    kind = KINDS[test.op.number]
    value = 0 if kind == EQZ else test.kids[1].value
    if kind == EQZ or kind == EQ or kind == NE:
        start, count = value, 1
    else:
        start = _SIGN if kind in (LT_S, GE_S, LE_S, GT_S) else 0
        count = (value - start) % _VALUES + (1 if kind >= LE_S else 0)
    if is_negated != (kind in (NE, GE_S, GE_U, GT_S, GT_U)):
        return (start + count) % _VALUES, _VALUES - count
    return start, count


def _overlap(one: _Range, other: _Range) -> _Range | None:
    """Returns the values in both, if those are one range that is neither empty nor everything."""
    ahead = (other[0] - one[0]) % _VALUES
    straight = min(ahead + other[1], one[1]) - ahead
    round_the_end = min(ahead + other[1] - _VALUES, one[1])
    if (straight > 0) == (round_the_end > 0) or straight == _VALUES:
        return None
    return (other[0], straight) if straight > 0 else (one[0], round_the_end)


def negate_each_test(context: PassContext, node: CodeNode) -> bool:
    """Drops an `eqz` around tests that `and` and `or` join, by De Morgan's laws."""
    joints: list[CodeNode] = []
    tests: list[CodeNode] = []
    pending = [node.kids[0]]
    cost = 0
    while pending and len(tests) < _MOST_TESTS and len(joints) < _MOST_TESTS:
        part = pending.pop()
        if part.bits > 1 or part.flags & STACK:
            return False
        if part.op is integer_op(AND, 32) or part.op is integer_op(OR, 32):
            joints.append(part)
            pending += part.kids
        else:
            tests.append(part)
            cost += _cost_of_opposite(part)
    if pending or not joints or cost > 0:
        return False
    for test in tests:
        test.become(flag(context, test.copy(), False))
    for joint in reversed(joints):
        joint.op = integer_op(AND + OR - KINDS[joint.op.number], 32)
        refresh(context, joint)
    node.become(joints[0])
    return True


def _cost_of_opposite(test: CodeNode) -> int:
    if test.op is I32_EQZ and test.kids[0].bits <= 1:
        return -1
    return 1 if test.op.negation is None else 0


def flag(context: PassContext, condition: CodeNode, holds: bool) -> CodeNode:
    """Returns a tree that is exactly 1 if the condition holds (or fails), and otherwise 0."""
    if holds and condition.bits <= 1:
        return condition
    if _cost_of_opposite(condition) <= 0:
        opposite = negate(context, condition)
    else:
        opposite = apply(context, I32_EQZ, [condition], condition.source)
    return apply(context, I32_EQZ, [opposite], condition.source) if holds else opposite
