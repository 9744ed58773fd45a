"""Removes computations whose value nothing uses, keeping their side effects."""

from wat_lsp.optimizer.build import diverges, dropped, group
from wat_lsp.optimizer.effects import STACK, PassContext, is_pure, refresh
from wat_lsp.optimizer.node import CodeNode
from wat_lsp.optimizer.tree import CodeTree, finalize
from wat_lsp.wasm.ops import DROP, IF, LOCAL_SET, LOCAL_TEE


def remove_unused_values(tree: CodeTree) -> bool:
    changed = False
    for construct in tree.constructs:
        arms = construct.scope.arms
        for position, arm in enumerate(arms):
            kept = _sweep(tree.context, arm)
            if kept is not None:
                arms[position] = kept
                changed = True
    return changed


def _sweep(context: PassContext, arm: list[CodeNode]) -> list[CodeNode] | None:
    # A value that is still on the stack when the arm branches away is unused too.
    abandoned_from = len(arm)
    if diverges(arm):
        while abandoned_from > 0 and not arm[abandoned_from - 1].flags & STACK:
            abandoned_from -= 1
    kept: list[CodeNode] = []
    changed = False
    for position, item in enumerate(arm):
        if is_pure(item) and (not item.pushes or position >= abandoned_from):
            changed = True
        elif item.op is DROP and _can_shorten(item.kids[0]):
            _discard(context, item.kids[0], kept)
            changed = True
        else:
            kept.append(item)
    return kept if changed else None


def shorten_drop(context: PassContext, node: CodeNode) -> bool:
    """Does to one `drop` what `remove_unused_values` does to all."""
    if node.op is not DROP or not (is_pure(node.kids[0]) or _can_shorten(node.kids[0])):
        return False
    kept: list[CodeNode] = []
    _discard(context, node.kids[0], kept)
    node.become(group(context, kept, node))
    return True


def _can_shorten(value: CodeNode) -> bool:
    if value.op is LOCAL_TEE:
        return True
    if value.op is IF and not value.scope.uses and not value.scope.params:
        lasts = [arm[-1] for arm in value.scope.arms]
        whole = all(last.pushes == 1 or last.op.terminates for last in lasts)
        return whole and any(last.inert or last.op is LOCAL_TEE for last in lasts)
    return value.inert and (len(value.kids) == 1 or not value.flags & STACK)


def _discard(context: PassContext, root: CodeNode, kept: list[CodeNode]) -> None:
    pending = [root]
    while pending:
        value = pending.pop()
        if is_pure(value):
            continue
        if not _can_shorten(value):
            kept.append(dropped(context, value))
        elif value.op is LOCAL_TEE:
            value.op = LOCAL_SET
            value.pushes = 0
            kept.append(value)
        elif value.op is IF:
            for arm in value.scope.arms:
                if not diverges(arm):
                    arm[-1] = dropped(context, arm[-1])
            kept.append(finalize(refresh(context, value), ()))
        else:
            pending.extend(reversed(value.kids))
