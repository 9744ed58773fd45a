"""Removes the `unreachable` after a construct that never finishes, by declaring its results."""

from wat_lsp.optimizer.build import diverges
from wat_lsp.optimizer.effects import STACK
from wat_lsp.optimizer.node import CodeNode, Function
from wat_lsp.optimizer.tree import CodeTree, finalize, never_finishes
from wat_lsp.wasm.ops import UNREACHABLE
from wat_lsp.wasm.types import UNKNOWN, ValType


def may_have_padding(function: Function) -> bool:
    before = function.code[0]
    for node in function.code:
        if node.op is UNREACHABLE and before.op.closes:
            return True
        before = node
    return False


def remove_padding(tree: CodeTree) -> bool:
    changed = False
    for construct in reversed(tree.constructs):
        for arm in construct.scope.arms:
            is_padded = len(arm) > 1 and arm[-1].op is UNREACHABLE and arm[-2].op.opens
            if is_padded and never_finishes(arm[-2]):
                changed = _declare_missing(arm, construct.scope.results) or changed
    return changed


def _declare_missing(arm: list[CodeNode], results: tuple[ValType, ...]) -> bool:
    last = arm[-2]
    below = last.height - last.pops
    if below:
        left_over = tuple([item.type for item in arm[:-2] if item.pushes])
        if len(left_over) != below or left_over != results[:below]:
            return False
        if any(item.flags & STACK for item in arm):
            return False
    missing = results[below:]
    if missing != last.scope.results:
        if len(missing) > 1 or last.scope.params:
            return False
        finalize(last, missing)
        for inner in last.scope.arms:
            if not diverges(inner):
                # It ends in another such construct, whose turn is still to come.
                inner.append(CodeNode(UNREACHABLE, last.source, 0, 0, UNKNOWN))
    arm.pop()
    return True
