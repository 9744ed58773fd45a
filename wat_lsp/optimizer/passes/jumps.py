"""Shortens conditional branches, and turns a branch over the rest of an arm into an `else`."""

from wat_lsp.optimizer.build import (
    apply,
    are_statements,
    branch,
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
from wat_lsp.optimizer.effects import STACK, PassContext, commute, is_pure
from wat_lsp.optimizer.node import BlockScope, CodeNode, drop
from wat_lsp.optimizer.operators import OR, integer_op
from wat_lsp.optimizer.passes.branches import find_exits
from wat_lsp.optimizer.tree import STACKED, CodeTree
from wat_lsp.wasm.code import NO_HINT
from wat_lsp.wasm.ops import BR, BR_IF, BR_TABLE, I32_CONST, IF


def simplify_jumps(tree: CodeTree) -> bool:
    find_exits(tree.function)
    changed = False
    for node in tree.nodes:
        if node.op is BR_TABLE:
            changed = _shorten_table(tree.context, node) or changed
        elif node.op is BR_IF and node.kids[-1].op is I32_CONST:
            values = node.kids[:-1]
            if node.kids[-1].value:
                values = [branch(tree.context, BR, node.targets[0], values, node.source)]
            node.become(group(tree.context, values, node))
            changed = True
    for construct in tree.constructs:
        for arm in construct.scope.arms:
            if len(arm) > 1:
                changed = _merge_branches(tree.context, construct.scope, arm) or changed
                changed = _make_elses(tree, construct.scope, arm) or changed
    return changed


def _shorten_table(context: PassContext, node: CodeNode) -> bool:
    targets = node.targets
    selector = node.kids[-1]
    if selector.op is I32_CONST:
        target = targets[min(selector.value, len(targets) - 1)]
        node.become(branch(context, BR, target, node.kids[:-1], node.source))
        return True
    count = len(targets)
    while len(targets) > 1 and targets[-2] is targets[-1]:
        targets.pop()
    if len(targets) > 2 or len(node.kids) > 1:
        return len(targets) < count
    if len(targets) == 2:
        first = branch(context, BR_IF, targets[1], [selector], node.source)
    else:
        first = dropped(context, selector)
    node.become(group(context, [first, branch(context, BR, targets[0], [], node.source)], node))
    return True


def _merge_branches(context: PassContext, scope: BlockScope, arm: list[CodeNode]) -> bool:
    kept = [arm[0]]
    for item in arm[1:]:
        before = kept[-1]
        if before.op is not BR_IF or len(before.kids) != 1:
            kept.append(item)
        elif item.op is BR_IF and item.targets == before.targets and is_pure(item.kids[0]):
            conditions = [before.kids[0], item.kids[0]]
            before.hint = NO_HINT
            with_kids(
                context, before, [apply(context, integer_op(OR, 32), conditions, item.source)]
            )
        elif (
            item.op is BR
            and not item.kids
            and before.targets[0] is scope.exit
            and before.height == 1
            and item is arm[-1]
        ):
            # A branch out, then a branch on: branch on the opposite, or else fall out.
            before.targets = item.targets
            before.hint = opposite_hint(before.hint)
            with_kids(context, before, [negate(context, before.kids[0])])
        else:
            kept.append(item)
    if len(kept) == len(arm):
        return False
    arm[:] = kept
    return True


def _make_elses(tree: CodeTree, scope: BlockScope, arm: list[CodeNode]) -> bool:
    function_scope = tree.function.scope
    label = scope.exit
    end = len(arm)
    final_target = jump_target(arm[-1], function_scope)
    if (
        final_target is not None
        and final_target is not label
        and not arm[-1].kids
        and any(_jumps_to(item, final_target, function_scope) for item in arm)
    ):
        label = final_target
        end -= 1
    if label is None or len(label.carried()) > 1:
        return False
    changed = False
    pushed = 0
    stuck = end == len(arm) and diverges(arm)
    for position in range(end - 1, -1, -1):
        item = arm[position]
        # An `else` is as long as a `return`, and only helps if both arms then finish.
        fits = label is not function_scope if stuck else pushed == len(label.carried())
        if (
            fits
            and position < end - 1
            and _jumps_to(item, label, function_scope)
            and (not stuck or (item.height == 1 and label is scope.exit))
        ):
            first = item.scope.arms[0]
            item.scope.results = label.carried()
            item.scope.type = None
            set_arms(tree.context, item, [first[:-1] + first[-1].kids, arm[position + 1 : end]])
            del arm[position + 1 : end]
            end = position + 1
            pushed = 0
            stuck = False
            changed = True
        if item.flags & STACK:
            break
        pushed += item.pushes
    return changed


def _jumps_to(item: CodeNode, label: BlockScope, function_scope: BlockScope) -> bool:
    """Returns whether an `if` has one arm, of statements that end by going to the label."""
    scope = item.scope
    if item.op is not IF or len(scope.arms) > 1 or scope.params or scope.uses:
        return False
    arm = scope.arms[0]
    return diverges(arm) and jump_target(arm[-1], function_scope) is label and are_statements(arm)


def prefer_branches(tree: CodeTree) -> bool:
    """Replaces some ifs by br_if. That saves a byte but hides structure, so it comes late."""
    find_exits(tree.function)
    context = tree.context
    changed = False
    for node in tree.constructs:
        scope = node.scope
        if node.op is not IF or scope.params or scope.uses:
            continue
        arm = scope.arms[0]
        condition = node.kids[0]
        target = jump_target(arm[0], tree.function.scope) if len(arm) == 1 else None
        if len(scope.arms) > 1:
            changed = _leave_with_value(context, node) or changed
        elif target is not None and 1 <= len(arm[0].kids) <= 2:
            values = arm[0].kids
            if all(is_pure(value) and commute(value, condition) for value in values):
                leave = branch(context, BR_IF, target, [*values, condition], arm[0].source)
                leave.hint = node.hint
                if len(values) == 1:
                    node.become(dropped(context, leave))
                else:
                    # That is just as long, until `abandon_values` takes the drops.
                    drops = [with_kids(context, drop(node.source), [STACKED]) for _ in values]
                    node.become(group(context, [leave, *drops], node))
                changed = True
        elif scope.exit is not None and scope.exit is not scope and negation_cost(condition) <= 0:
            leave = branch(context, BR_IF, scope.exit, [negate(context, condition)], node.source)
            leave.hint = opposite_hint(node.hint)
            node.become(group(context, [leave, *arm], node))
            changed = True
    return changed


def _leave_with_value(context: PassContext, node: CodeNode) -> bool:
    """Makes a `br_if` of an arm that is only a value, where an outer label takes that value."""
    scope = node.scope
    label, condition = scope.exit, node.kids[0]
    if label is None or label is scope or node.pushes != 1:
        return False
    for side in range(1 if negation_cost(condition) > 0 else 2):
        arm = scope.arms[side]
        if len(arm) == 1 and is_pure(arm[0]) and commute(arm[0], condition):
            test = negate(context, condition) if side else condition
            leave = branch(context, BR_IF, label, [arm[0], test], node.source)
            leave.hint = opposite_hint(node.hint) if side else node.hint
            node.become(group(context, [dropped(context, leave), *scope.arms[1 - side]], node))
            return True
    return False
