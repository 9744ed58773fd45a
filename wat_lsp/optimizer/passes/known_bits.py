"""Uses the high and low bits that a local never has, anywhere in its function."""

from typing import Final

from wat_lsp.optimizer.effects import refresh
from wat_lsp.optimizer.node import CodeNode
from wat_lsp.optimizer.operators import ADD, AND, KINDS, MUL, OR, SHL, SUB, is_integer
from wat_lsp.optimizer.passes.accesses import add_to_offset
from wat_lsp.optimizer.passes.peephole import simplify_expressions
from wat_lsp.optimizer.tree import CodeTree
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.ops import CALL, I32_CONST, LOCAL_GET, SELECT

_MOST_WALKS: Final = 8
_EXACT_WALKS: Final = 2  # a local that grows after these is taken for a counter


def narrow_locals(tree: CodeTree) -> bool:
    """Simplifies expressions, knowing the bits of each local, and which calls give flags."""
    function = tree.function
    bits = [64 if index < function.param_count else 0 for index in range(len(function.locals))]
    for walk in range(_MOST_WALKS):
        grew = False
        for node in tree.nodes:
            if node.op is LOCAL_GET:
                node.bits = bits[node.index]
            elif node.op is CALL and node.index in tree.context.gives_flag:
                node.bits = 1
            elif node.kids and not node.op.opens:
                refresh(tree.context, node)
                if node.op.imm == Imm.LOCAL and node.kids[0].bits > bits[node.index]:
                    bits[node.index] = node.kids[0].bits if walk < _EXACT_WALKS else 64
                    grew = True
        if not grew:
            return simplify_expressions(tree)
    # Later passes use this tree, so it must lose the guesses.
    for node in tree.nodes:
        if not node.op.opens:
            refresh(tree.context, node)
    return False


def offset_aligned_addresses(tree: CodeTree) -> bool:
    """Makes an offset of a constant that only fills an address's low zeros, and so cannot wrap."""
    sums = [node for node in tree.nodes if node.op.width and KINDS[node.kids[0].op.number] == ADD]
    zeros = _find_low_zeros(tree) if sums else {}
    changed = False
    for node in sums:
        factor = 1 << zeros.get(node.kids[0].kids[0], 0)
        changed = add_to_offset(tree.context, node, factor) or changed
    return changed


def _find_low_zeros(tree: CodeTree) -> dict[CodeNode, int]:
    """Returns how many low bits of each i32 are sure to be zero."""
    function = tree.function
    held = [0 if index < function.param_count else 32 for index in range(len(function.locals))]
    zeros: dict[CodeNode, int] = {}
    for _ in range(_MOST_WALKS):
        shrank = False
        for node in tree.nodes:
            if node.op is LOCAL_GET:
                zeros[node] = held[node.index]
                continue
            zeros[node] = _low_zeros(node, [zeros.get(kid, 0) for kid in node.kids])
            if node.op.imm == Imm.LOCAL and zeros[node] < held[node.index]:
                held[node.index] = zeros[node]
                shrank = True
        if not shrank:
            return zeros
    return {}


def _low_zeros(node: CodeNode, operands: list[int]) -> int:
    kind = KINDS[node.op.number]
    if node.op is I32_CONST:
        return (node.value & -node.value).bit_length() - 1 if node.value else 32
    if node.op.imm == Imm.LOCAL:
        return operands[0]
    if kind in (ADD, SUB, OR) or node.op is SELECT:
        return min(operands[0], operands[1])
    if kind == AND:
        return max(operands)
    if kind == MUL:
        return min(operands[0] + operands[1], 32)
    if kind == SHL and is_integer(node.kids[1]):
        return min(operands[0] + node.kids[1].value % 32, 32)
    return 0
