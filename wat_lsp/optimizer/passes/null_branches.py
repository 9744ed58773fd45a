"""Branches on a reference itself where code tests it for null, and then reads it again."""

from wat_lsp.optimizer.build import set_arms, with_kids
from wat_lsp.optimizer.effects import STACK, PassContext
from wat_lsp.optimizer.node import CodeNode
from wat_lsp.optimizer.tree import CodeTree
from wat_lsp.wasm import ops
from wat_lsp.wasm.code import NO_HINT
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.subtyping import top
from wat_lsp.wasm.types import ANY, UNKNOWN, DefType, ValType


def branch_on_non_null(tree: CodeTree) -> bool:
    """Makes a block that `br_on_non_null` leaves of `x is null ? other : x`."""
    changed = False
    for node in tree.constructs:
        if node.op is ops.IF and node.kids[-1].op is ops.REF_IS_NULL and node.pushes == 1:
            changed = _leave_with_reference(tree.context, node) or changed
    return changed


def _leave_with_reference(context: PassContext, node: CodeNode) -> bool:
    scope = node.scope
    tested = node.kids[-1].kids[0]
    if scope.params or len(scope.arms[1]) != 1 or tested.flags & STACK:
        return False
    given = scope.arms[1][0]
    if not _is_read_again(tested, given.kids[0] if given.op is ops.REF_AS_NON_NULL else given):
        return False
    leave = CodeNode(ops.BR_ON_NON_NULL, node.source, 1, 0, UNKNOWN)
    leave.targets = [scope]
    scope.uses += 1
    node.op, node.hint, node.kids = ops.BLOCK, NO_HINT, []
    set_arms(context, node, [[with_kids(context, leave, [tested]), *scope.arms[0]]])
    return True


def _is_read_again(tested: CodeNode, read: CodeNode) -> bool:
    is_local = tested.op.imm == Imm.LOCAL and tested.pushes == 1
    is_same = is_local and read.op is ops.LOCAL_GET and read.index == tested.index
    return is_same and _is_typed(read.type)


def _is_typed(reference: ValType) -> bool:
    """Returns whether a module that has this type may also have these branches."""
    heap = reference.heap
    return heap is not None and (isinstance(heap, DefType) or top(heap) is ANY)
