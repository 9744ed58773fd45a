"""Gives each `if` its shortest form: one arm, a `br_if`, a `select` or nothing."""

from typing import Final

from wat_lsp.optimizer.build import (
    are_statements,
    branch,
    conjunction,
    diverges,
    dropped,
    group,
    jump_target,
    negate,
    negation_cost,
    opposite_hint,
    set_arms,
    with_kids,
)
from wat_lsp.optimizer.effects import STACK, PassContext, commute, is_pure, local_bit, refresh
from wat_lsp.optimizer.node import CodeNode, local_access
from wat_lsp.optimizer.operators import I32_EQZ
from wat_lsp.optimizer.tree import CodeTree
from wat_lsp.wasm.code import NO_HINT
from wat_lsp.wasm.ops import BLOCK, BR_IF, I32_CONST, IF, LOCAL_GET, LOCAL_SET, LOCAL_TEE, SELECT

_FARTHEST: Final = 3  # statements between a conditional assignment and another use of its local


def simplify_ifs(tree: CodeTree) -> bool:
    changed = False
    for node in tree.constructs:
        for arm in node.scope.arms:
            for position, item in enumerate(arm):
                if item.op is IF:
                    changed = _select_assignment(tree, arm, position) or changed
        changed = simplify_if(tree, node) or changed
    return changed


def simplify_if(tree: CodeTree, node: CodeNode) -> bool:
    changed = False
    while node.op is IF and _simplify(tree, node):
        changed = True
    return changed


def _simplify(tree: CodeTree, node: CodeNode) -> bool:
    context = tree.context
    scope = node.scope
    arms = scope.arms
    condition = node.kids[-1]
    if condition.op is I32_CONST:
        node.op = BLOCK
        node.hint = NO_HINT
        node.kids = node.kids[:-1]
        set_arms(context, node, [arms[0] if condition.value else arms[1] if arms[1:] else []])
        return True
    if len(arms) == 1:
        return not scope.params and not scope.uses and _simplify_one_arm(tree, node)
    if not arms[1]:
        set_arms(context, node, [arms[0]])
        return True
    if not arms[0] or condition.op is I32_EQZ:
        _swap_arms(context, node)
        return True
    if scope.params or scope.uses:
        return False
    return _drop_else(context, node) or _to_select(context, node)


def _swap_arms(context: PassContext, node: CodeNode) -> None:
    node.kids[-1] = negate(context, node.kids[-1])
    node.hint = opposite_hint(node.hint)
    set_arms(context, node, [node.scope.arms[1], node.scope.arms[0]])


def _simplify_one_arm(tree: CodeTree, node: CodeNode) -> bool:
    context = tree.context
    arm = node.scope.arms[0]
    condition = node.kids[0]
    if not arm:
        node.become(dropped(context, condition))
        return True
    if len(arm) > 1:
        return False
    only = arm[0]
    target = jump_target(only, tree.function.scope)
    if target is not None and not only.kids:
        hint = node.hint
        node.become(branch(context, BR_IF, target, [condition], only.source))
        node.hint = hint
        return True
    is_conditional = only.op is BR_IF or (only.op is IF and len(only.scope.arms) == 1)
    if is_conditional and len(only.kids) == 1 and is_pure(only.kids[0]):
        inner = only.kids[0]
        if min(condition.bits, inner.bits) <= 1:
            only.hint = NO_HINT
            both = conjunction(context, condition, inner, node.source)
            node.become(with_kids(context, only, [both]))
            return True
    return False


def _drop_else(context: PassContext, node: CodeNode) -> bool:
    """Moves one arm after the `if`, when the other never finishes."""
    scope = node.scope
    if diverges(scope.arms[1]) and not diverges(scope.arms[0]):
        if negation_cost(node.kids[0]) > 0 and len(scope.arms[1]) > 1:
            return False
        _swap_arms(context, node)
    if not diverges(scope.arms[0]):
        return False
    rest = scope.arms[1]
    guard = node.copy()
    scope.results = ()
    scope.type = None
    node.become(group(context, [set_arms(context, guard, [scope.arms[0]]), *rest], node))
    return True


def _to_select(context: PassContext, node: CodeNode) -> bool:
    first, second = node.scope.arms
    if node.pushes != 1 or len(first) != 1 or len(second) != 1:
        return False
    if node.type.heap is not None:
        return False  # the typed select needs reference types, which blocks do not imply
    condition, values = node.kids[0], [first[0], second[0]]
    if not all(is_pure(value) for value in values):
        return False
    before: list[CodeNode] = []
    if not all(commute(value, condition) for value in values):
        # This pays only once a later pass has made a tee again, so it is no edit for the source.
        before = _take_out_tee(context, condition) if context.is_final else []
        if not before:
            return False
    select = CodeNode(SELECT, node.source, 3, 1, node.type)
    with_kids(context, select, [*values, condition])
    node.become(group(context, [*before, select], node) if before else select)
    return True


def _take_out_tee(context: PassContext, condition: CodeNode) -> list[CodeNode]:
    """Returns a set in place of the tee that a condition starts with, if the rest has no effect."""
    path = [condition]
    while path[-1].inert and path[-1].kids and all(is_pure(kid) for kid in path[-1].kids[1:]):
        path.append(path[-1].kids[0])
    tee = path[-1]
    if tee.op is not LOCAL_TEE or tee.flags & STACK:
        return []
    write = with_kids(context, local_access(LOCAL_SET, tee.index, tee.type, tee.source), tee.kids)
    tee.become(local_access(LOCAL_GET, tee.index, tee.type, tee.source))
    for node in reversed(path):
        refresh(context, node)
    return [write]


def _select_assignment(tree: CodeTree, arm: list[CodeNode], position: int) -> bool:
    """Makes a conditional assignment a plain one, which can then sink, or become arithmetic."""
    context, node = tree.context, arm[position]
    arms = node.scope.arms
    if len(arms) != 1 or len(arms[0]) != 1 or node.flags & STACK or not are_statements(arms[0]):
        return False
    assignment = arms[0][0]
    if assignment.op is not LOCAL_SET or node.scope.params:
        return False
    value_type = tree.function.locals[assignment.index]
    value = assignment.kids[0]
    is_paired = _is_set_before(arm, position, assignment.index)
    is_paired = is_paired or _is_read_after(arm, position, assignment.index)
    if value_type.heap is not None or not (is_paired or value.op is I32_CONST):
        return False
    old = refresh(context, local_access(LOCAL_GET, assignment.index, value_type, assignment.source))
    condition = node.kids[0]
    if not is_pure(value) or not commute(value, condition) or not commute(old, condition):
        return False
    select = with_kids(
        context, CodeNode(SELECT, node.source, 3, 1, value_type), [value, old, condition]
    )
    node.become(with_kids(context, assignment, [select]))
    return True


def _is_set_before(arm: list[CodeNode], position: int, index: int) -> bool:
    nearest = arm[max(position - _FARTHEST, 0) : position]
    return any(item.op is LOCAL_SET and item.index == index for item in nearest)


def _is_read_after(arm: list[CodeNode], position: int, index: int) -> bool:
    for item in arm[position + 1 : position + 1 + _FARTHEST]:
        if any(user.reads & local_bit(index) for user in (item.kids if item.op.opens else [item])):
            return True
    return False
