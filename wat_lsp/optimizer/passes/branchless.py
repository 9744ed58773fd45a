"""Computes with a condition where code would branch on it. This comes late: it hides structure."""

from wat_lsp.optimizer.build import apply, branch, group, with_kids
from wat_lsp.optimizer.effects import STACK, PassContext, commute, is_pure, refresh
from wat_lsp.optimizer.node import CodeNode
from wat_lsp.optimizer.operators import (
    ADD,
    AND,
    GT_U,
    I32_EQZ,
    KINDS,
    LT_U,
    MUL,
    OR,
    SUB,
    XOR,
    integer_op,
)
from wat_lsp.optimizer.passes.liveness import find_live_locals
from wat_lsp.optimizer.passes.logic import flag
from wat_lsp.optimizer.tree import STACKED, CodeTree
from wat_lsp.wasm.ops import (
    BR,
    BR_IF,
    GLOBAL_GET,
    GLOBAL_SET,
    I32_CONST,
    IF,
    LOCAL_GET,
    LOCAL_SET,
)
from wat_lsp.wasm.types import I32


def avoid_branches(tree: CodeTree) -> bool:
    context = tree.context
    find_live_locals(tree.function)
    changed = False
    for node in tree.nodes:
        scope = node.scope
        if node.op is IF and len(scope.arms) == 1 and not scope.params and not scope.uses:
            changed = _update_always(context, node) or _set_before_branch(tree, node) or changed
        elif node.op is integer_op(AND, 32):
            changed = _compare_flag(context, node) or changed
    return changed


def _update_always(context: PassContext, node: CodeNode) -> bool:
    """Makes `x = x + k * c` of `if c: x = x + k`, and `x = x * !c` of `if c: x = 0`."""
    arm = node.scope.arms[0]
    if len(arm) != 1 or (arm[0].op is not LOCAL_SET and arm[0].op is not GLOBAL_SET):
        return False
    write, condition = arm[0], node.kids[0]
    value = write.kids[0]
    if value.type is not I32 or not is_pure(value) or condition.flags & STACK:
        return False
    get = LOCAL_GET if write.op is LOCAL_SET else GLOBAL_GET
    old = CodeNode(get, write.source, 0, 1, I32)
    old.index = write.index
    refresh(context, old)
    kind = KINDS[value.op.number]
    if value.op is I32_CONST and not value.value:
        operands = [flag(context, condition, False), old]
        kind = MUL
    elif kind in (ADD, SUB, OR, XOR) and _is_read_of(value.kids[0], old):
        step = value.kids[1]
        is_unit = step.op is I32_CONST and step.value == 1
        if (condition.bits > 1 and not is_unit) or (kind == SUB and not commute(old, condition)):
            return False
        scaled = flag(context, condition, True)
        if not is_unit:
            scaled = apply(context, integer_op(MUL, 32), [scaled, step], value.source)
        operands = [old, scaled] if kind == SUB else [scaled, old]
    else:
        return False
    updated = apply(context, integer_op(kind, 32), operands, value.source)
    node.become(with_kids(context, write, [updated]))
    return True


def _is_read_of(node: CodeNode, read: CodeNode) -> bool:
    return node.op is read.op and node.index == read.index


def _set_before_branch(tree: CodeTree, node: CodeNode) -> bool:
    """Makes a `br_if` of an arm that branches after setting locals which only its target reads."""
    scope = node.scope
    arm = scope.arms[0]
    if len(arm) < 2 or arm[-1].op is not BR or arm[-1].kids:
        return False
    if any(item.op is not LOCAL_SET or item.flags or item.kids[0].writes for item in arm[:-1]):
        return False
    if any(scope.marks[-1].live_after >> item.index & 1 for item in arm[:-1]):
        return False
    leave = branch(tree.context, BR_IF, arm[-1].targets[0], [STACKED], arm[-1].source)
    leave.hint = node.hint
    node.become(group(tree.context, [node.kids[0], *arm[:-1], leave], node))
    return True


def _compare_flag(context: PassContext, node: CodeNode) -> bool:
    """Makes `flag > x`, unsigned, of `flag & !x`."""
    left, right = node.kids
    if right.op is I32_EQZ and left.bits <= 1:
        node.op = integer_op(GT_U, 32)
        with_kids(context, node, [left, right.kids[0]])
    elif left.op is I32_EQZ and right.bits <= 1:
        node.op = integer_op(LT_U, 32)
        with_kids(context, node, [left.kids[0], right])
    else:
        return False
    return True
