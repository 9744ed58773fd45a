"""Gives a new struct at once the values that its fields are set to just afterwards."""

from typing import Final

from wat_lsp.optimizer.build import field_values, with_kids
from wat_lsp.optimizer.effects import BRANCH, STACK, PassContext, commute, is_pure, local_bit
from wat_lsp.optimizer.node import CodeNode
from wat_lsp.optimizer.tree import CodeTree
from wat_lsp.wasm.ops import (
    LOCAL_GET,
    LOCAL_SET,
    LOCAL_TEE,
    STRUCT_NEW,
    STRUCT_NEW_DEFAULT,
    STRUCT_SET,
)

_SPARED: Final = 8  # by each store: its bytes, the read of its struct, and the value it replaces


def initialize_fields(tree: CodeTree) -> bool:
    context = tree.context
    changed = False
    for construct in tree.constructs:
        for arm in construct.scope.arms:
            kept: list[CodeNode] = []
            for position, item in enumerate(arm):
                write = _fresh_write(kept, item) if item.op is STRUCT_SET else None
                if write is None or not _absorb(context, write, arm, position):
                    kept.append(item)
                    continue
                changed = True
                if write.op is LOCAL_TEE:
                    write.op, write.pushes = LOCAL_SET, 0
                    kept.append(write)
            if changed:
                arm[:] = kept
    return changed


def _fresh_write(before: list[CodeNode], store: CodeNode) -> CodeNode | None:
    """Returns the set or tee that has just put a new struct in the local that a store uses."""
    write = store.kids[0]
    if write.op is LOCAL_GET and before and before[-1].op is LOCAL_SET:
        if before[-1].index != write.index:
            return None
        write = before[-1]
    elif write.op is not LOCAL_TEE:
        return None
    is_new = write.kids[0].op is STRUCT_NEW or write.kids[0].op is STRUCT_NEW_DEFAULT
    return write if is_new and not write.flags & STACK else None


def _absorb(context: PassContext, write: CodeNode, arm: list[CodeNode], position: int) -> bool:
    store = arm[position]
    made, value, field = write.kids[0], store.kids[1], store.source.field
    if value.flags & (BRANCH | STACK) or (value.reads | value.writes) & local_bit(write.index):
        return False
    operands = field_values(context, made)
    if made.op is STRUCT_NEW_DEFAULT:
        stores = sum([each.op is STRUCT_SET for each in arm[position : position + len(operands)]])
        if sum([each.size for each in operands]) > _SPARED * stores:
            return False
    if not is_pure(operands[field]):
        return False
    if not all(commute(later, value) for later in operands[field + 1 :]):
        return False
    operands[field] = value
    made.op = STRUCT_NEW
    with_kids(context, write, [with_kids(context, made, operands)])
    return True
