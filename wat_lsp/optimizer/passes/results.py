"""Chooses whether a value comes out of a construct as its result, or is read after it."""

from wat_lsp.optimizer.build import (
    branch,
    diverges,
    dropped,
    group,
    negate,
    negation_cost,
    opposite_hint,
    set_arms,
    with_kids,
)
from wat_lsp.optimizer.effects import PassContext, commute
from wat_lsp.optimizer.node import BlockScope, CodeNode, local_access
from wat_lsp.optimizer.passes.branches import find_exits
from wat_lsp.optimizer.passes.leftovers import is_plain_value
from wat_lsp.optimizer.tree import STACKED, CodeTree
from wat_lsp.wasm.ops import BLOCK, BR, BR_IF, IF, LOCAL_GET, LOCAL_SET, LOCAL_TEE, LOOP


def leave_with_result(tree: CodeTree) -> bool:
    """Gives an arm's final value to the only way out of the loop or block before it."""
    find_exits(tree.function)
    changed = False
    for construct in tree.constructs:
        label = construct.scope.exit
        for arm in construct.scope.arms:
            if label is None or len(label.carried()) != 1 or len(arm) < 2:
                continue
            last, value = arm[-2], arm[-1]
            if not last.op.opens or last.pushes or last.kids or not is_plain_value(value):
                continue
            if last.op is LOOP:
                changed = _leave_loop(tree.context, last, value, label) or changed
            elif last.op is BLOCK:
                changed = _leave_block(tree.context, last, value, label) or changed
    return changed


def _leave_loop(context: PassContext, loop: CodeNode, value: CodeNode, label: BlockScope) -> bool:
    """Handles a loop that ends in an `if` whose only arm never finishes."""
    items = loop.scope.arms[0]
    if not items or items[-1].op is not IF:
        return False
    test = items[-1]
    scope, condition = test.scope, test.kids[-1]
    if len(scope.arms) > 1 or scope.params or scope.uses or not diverges(scope.arms[0]):
        return False
    if negation_cost(condition) > 0 or not commute(value, condition):
        return False
    leave = branch(context, BR_IF, label, [value.copy(), negate(context, condition)], test.source)
    leave.hint = opposite_hint(test.hint)
    test.become(group(context, [dropped(context, leave), *scope.arms[0]], test))
    return True


def _leave_block(context: PassContext, block: CodeNode, value: CodeNode, label: BlockScope) -> bool:
    """Handles a block that only one branch leaves."""
    items = block.scope.arms[0]
    if len(block.scope.branches) != 1 or not (items and items[-1].unreachable):
        return False
    way = block.scope.branches[0]
    if way.op is BR and way.targets[0] is block.scope:
        way.become(branch(context, BR, label, [value.copy()], way.source))
        return True
    if way.op is not BR_IF or way.targets[0] is not block.scope or not commute(value, way.kids[0]):
        return False
    leave = branch(context, BR_IF, label, [value.copy(), way.kids[0]], way.source)
    leave.hint = way.hint
    way.become(dropped(context, leave))
    return True


def set_inside_ifs(tree: CodeTree) -> bool:
    """Makes `if … a (set x) end` of `if … a else x end (set x)`."""
    changed = False
    for node in tree.nodes:
        if (node.op is LOCAL_SET or node.op is LOCAL_TEE) and node.kids[0].op is IF:
            changed = _set_inside(tree, node, node.kids[0]) or changed
    return changed


def _set_inside(tree: CodeTree, write: CodeNode, choice: CodeNode) -> bool:
    context, scope = tree.context, choice.scope
    if scope.uses or scope.params:
        return False
    for side, arm in enumerate(scope.arms):
        if len(arm) != 1 or arm[0].op is not LOCAL_GET or arm[0].index != write.index:
            continue
        other = scope.arms[1 - side]
        if diverges(other):
            return False
        if side == 0:
            choice.kids = [negate(context, choice.kids[0])]
            choice.hint = opposite_hint(choice.hint)
        inner = local_access(LOCAL_SET, write.index, write.type, write.source)
        scope.results, scope.type = (), None
        set_arms(context, choice, [[*other, with_kids(context, inner, [STACKED])]])
        write.become(group(context, [choice] if write.op is LOCAL_SET else [choice, arm[0]], write))
        return True
    return False
