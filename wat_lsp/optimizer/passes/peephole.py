"""Folds constants and rewrites small patterns, from the leaves up."""

from typing import Final

from wat_lsp.optimizer.build import with_kids
from wat_lsp.optimizer.effects import PassContext, refresh
from wat_lsp.optimizer.node import CodeNode, constant
from wat_lsp.optimizer.operators import EQ, EXTEND_S, EXTEND_U, KINDS, OTHER, WRAP, is_constant
from wat_lsp.optimizer.passes.accesses import fuse_with_load, simplify_access
from wat_lsp.optimizer.passes.arithmetic import simplify_arithmetic
from wat_lsp.optimizer.passes.conditions import (
    simplify_comparison,
    simplify_condition,
    simplify_select,
)
from wat_lsp.optimizer.passes.constants import shortest_size
from wat_lsp.optimizer.tree import CodeTree
from wat_lsp.wasm.evaluate import fold
from wat_lsp.wasm.instructions import OPS, Imm, Op
from wat_lsp.wasm.ops import (
    BR_IF,
    CALL,
    CALL_REF,
    IF,
    REF_AS_NON_NULL,
    REF_FUNC,
    RETURN_CALL,
    RETURN_CALL_REF,
    SELECT,
)
from wat_lsp.wasm.types import F32, F64, I32, I64, V128, ValType

_CONSTANT_OPS: Final = {each: OPS[f"{each}.const"] for each in (I32, I64, F32, F64, V128)}
# Pairs of an operator and the one before it that leave every value as it was.
_INVERSES: Final = {
    (OPS[outer], OPS[inner])
    for outer, inner in [
        ("i32.wrap_i64", "i64.extend_i32_s"), ("i32.wrap_i64", "i64.extend_i32_u"),
        ("f32.neg", "f32.neg"), ("f64.neg", "f64.neg"), ("v128.not", "v128.not"),
        ("i32.reinterpret_f32", "f32.reinterpret_i32"),
        ("f32.reinterpret_i32", "i32.reinterpret_f32"),
        ("i64.reinterpret_f64", "f64.reinterpret_i64"),
        ("f64.reinterpret_i64", "i64.reinterpret_f64"),
    ]
}  # fmt: skip


def simplify_expressions(tree: CodeTree) -> bool:
    context = tree.context
    changed = False
    for node in tree.nodes:
        if not node.kids:
            continue
        if changed and not node.op.opens:
            refresh(context, node)
        while node.kids and _rewrite(context, node):
            changed = True
    return changed


def _rewrite(context: PassContext, node: CodeNode) -> bool:
    op = node.op
    if op.imm == Imm.LOCAL:
        return False
    if op.width:
        return simplify_access(context, node)
    if op is IF or op is BR_IF:
        return simplify_condition(context, node)
    if op is SELECT:
        return simplify_condition(context, node) or simplify_select(context, node)
    if op is CALL_REF or op is RETURN_CALL_REF:
        return _call_directly(context, node)
    if op.imm != Imm.NONE:
        return False
    if _fold(context, node):
        return True
    kind = KINDS[op.number]
    if kind >= EQ:
        return simplify_comparison(context, node)
    if kind != OTHER:
        return simplify_arithmetic(context, node)
    return len(node.kids) == 1 and (_cancel(context, node) or fuse_with_load(context, node))


def _fold(context: PassContext, node: CodeNode) -> bool:
    for kid in node.kids:
        if not is_constant(kid):
            return False
    value = fold(node.op, [kid.value for kid in node.kids])
    return value is not None and become_constant(context, node, value)


def become_constant(context: PassContext, node: CodeNode, value: int) -> bool:
    """Replaces a tree by its known value, unless that is longer."""
    folded = refresh(context, constant(constant_op(node.type), value, node.source))
    is_float = node.type is F32 or node.type is F64
    if folded.size > node.size and not (is_float and shortest_size(folded) < node.size):
        return False
    node.become(folded)
    return True


def constant_op(value_type: ValType) -> Op:
    return _CONSTANT_OPS[value_type]


def _cancel(context: PassContext, node: CodeNode) -> bool:
    kid = node.kids[0]
    if node.op is REF_AS_NON_NULL and kid.type.heap is not None and not kid.type.nullable:
        if not context.is_final and kid.op.imm != Imm.LOCAL:
            return False  # another field may be what says that it is not null
        node.become(kid)
        return True
    if len(kid.kids) != 1:
        return False
    fits = 32 if node.op is EXTEND_U else 31 if node.op is EXTEND_S else -1
    if (kid.op is WRAP and kid.kids[0].bits <= fits) or (node.op, kid.op) in _INVERSES:
        node.become(kid.kids[0])
        return True
    return False


def _call_directly(context: PassContext, node: CodeNode) -> bool:
    if node.kids[-1].op is not REF_FUNC:
        return False
    node.op = CALL if node.op is CALL_REF else RETURN_CALL
    node.index = node.kids[-1].index
    with_kids(context, node, node.kids[:-1])
    return True
