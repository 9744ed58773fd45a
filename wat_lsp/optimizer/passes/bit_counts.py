"""Tests a number's highest or lowest bit by counting zeros, which needs no constant."""

from typing import Final

from wat_lsp.optimizer.build import apply
from wat_lsp.optimizer.effects import PassContext
from wat_lsp.optimizer.node import CodeNode
from wat_lsp.optimizer.operators import I32_EQZ
from wat_lsp.optimizer.tree import CodeTree
from wat_lsp.wasm.instructions import OPS, Op
from wat_lsp.wasm.ops import BR_IF, IF, SELECT

# By an operator and its constant: the count that is zero exactly when the operator gives 1.
_BIT_IS_SET: Final = {
    (OPS[name], value): OPS[count]
    for name, value, count in [
        ("i32.and", 1, "i32.ctz"), ("i32.shr_u", 31, "i32.clz"),
        ("i32.lt_s", 0, "i32.clz"), ("i32.le_s", 0xFFFFFFFF, "i32.clz"),
        ("i64.lt_s", 0, "i64.clz"),
    ]
}  # fmt: skip
_SIGN_IS_CLEAR: Final = frozenset([(OPS["i32.ge_s"], 0), (OPS["i32.gt_s"], 0xFFFFFFFF)])
_CLZ: Final = OPS["i32.clz"]
_I64_CLZ: Final = OPS["i64.clz"]
_I64_EQZ: Final = OPS["i64.eqz"]


def count_zeros(tree: CodeTree) -> bool:
    """Makes `eqz (clz x)` of `x < 0`, and the like. This comes late: no other pass reads those."""
    context = tree.context
    changed = False
    for node in tree.nodes:
        count = _BIT_IS_SET.get(_with_constant(node))
        if count is not None:
            test = _I64_EQZ if count is _I64_CLZ else I32_EQZ
            node.become(apply(context, test, [_counted(context, count, node)], node.source))
            changed = True
        elif node.op is IF or node.op is BR_IF or node.op is SELECT:
            condition = node.kids[-1]
            if _with_constant(condition) in _SIGN_IS_CLEAR:
                condition.become(_counted(context, _CLZ, condition))
                changed = True
    return changed


def _with_constant(node: CodeNode) -> tuple[Op, int]:
    has_constant = len(node.kids) == 2 and node.kids[1].op.is_literal
    return node.op, node.kids[1].value if has_constant else -1


def _counted(context: PassContext, count: Op, test: CodeNode) -> CodeNode:
    return apply(context, count, test.kids[:1], test.source)
