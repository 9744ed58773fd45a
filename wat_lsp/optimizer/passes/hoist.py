"""Computes operands early, so that the value that comes after them can wait on the stack."""

from typing import Final

from wat_lsp.optimizer.effects import STACK, commute, is_pure, local_bit
from wat_lsp.optimizer.node import CodeNode
from wat_lsp.optimizer.tree import STACKED, CodeTree
from wat_lsp.wasm.ops import LOCAL_GET, LOCAL_SET

_FARTHEST: Final = 8  # statements


def hoist_operands(tree: CodeTree) -> bool:
    """Moves what lies under a `local.get` to before the `local.set`. See `keep_on_stack`."""
    changed = False
    for construct in tree.constructs:
        for arm in construct.scope.arms:
            kept: list[CodeNode] = []
            for position, item in enumerate(arm):
                if item.op is LOCAL_SET and not item.flags & STACK:
                    operands = _take_operands(arm[position : position + _FARTHEST])
                    kept += operands
                    changed = changed or len(operands) > 0
                kept.append(item)
            arm[:] = kept
    return changed


def _take_operands(items: list[CodeNode]) -> list[CodeNode]:
    """Takes from their users the operands that precede the first read of what `items[0]` sets."""
    index = items[0].index
    for position in range(1, len(items)):
        item = items[position]
        if item.flags & STACK:
            break
        if (item.reads | item.writes) & local_bit(index):
            return _take_from(item, index, items[:position])
        if item.pushes:
            break
    return []


def _take_from(reader: CodeNode, index: int, passed: list[CodeNode]) -> list[CodeNode]:
    places: list[tuple[CodeNode, int]] = []
    node = reader
    while node.op is not LOCAL_GET:
        at = 0
        while at < len(node.kids) and not node.kids[at].reads & local_bit(index):
            places.append((node, at))
            at += 1
        if at == len(node.kids):
            return []
        node = node.kids[at]
    operands = [user.kids[at] for user, at in places]
    if node.index != index or not all(is_pure(operand) for operand in operands):
        return []
    if not all(commute(operand, item) for operand in operands for item in passed):
        return []
    for user, at in places:
        user.kids[at] = STACKED
        reader.flags |= STACK
    return operands
