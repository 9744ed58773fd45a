"""Makes one write of several to memory, or to a global."""

from typing import Final

from wat_lsp.optimizer.build import integer, with_kids
from wat_lsp.optimizer.effects import PassContext
from wat_lsp.optimizer.node import CodeNode
from wat_lsp.optimizer.tree import CodeTree
from wat_lsp.wasm.evaluate_integer import signed
from wat_lsp.wasm.instructions import OPS, Imm
from wat_lsp.wasm.ops import GLOBAL_SET, LOCAL_GET, LOCAL_SET

_STORES: Final = {2: OPS["i32.store16"], 4: OPS["i32.store"], 8: OPS["i64.store"]}  # by width
_FARTHEST: Final = 60  # instructions


def join_stores(tree: CodeTree) -> bool:
    """Joins neighbours that write constants to adjacent, constant addresses."""
    changed = False
    for construct in tree.constructs:
        for arm in construct.scope.arms:
            kept: list[CodeNode] = []
            for item in arm:
                kept.append(item)
                while len(kept) > 1 and _join(tree.context, kept[-2], kept[-1]):
                    kept.pop()
                    changed = True
            arm[:] = kept
    return changed


def _join(context: PassContext, first: CodeNode, second: CodeNode) -> bool:
    """Makes `first` do the work of both."""
    width = first.op.width
    if not width or width != second.op.width or 2 * width not in _STORES:
        return False
    if not _is_constant_store(first) or not _is_constant_store(second):
        return False
    low, high = (first, second) if _address(first) < _address(second) else (second, first)
    if first.index != second.index or _address(low) + width != _address(high):
        return False
    bits = 8 * width
    both = signed(high.kids[1].value, bits) << bits | low.kids[1].value % (1 << bits)
    value = integer(context, both, 64 if width == 4 else 32, low.kids[1].source)
    if value.size >= low.kids[1].size + high.size:
        return False
    first.op = _STORES[2 * width]
    first.value = low.value
    with_kids(context, first, [low.kids[0], value])
    return True


def _is_constant_store(node: CodeNode) -> bool:
    """Returns whether a node stores a number that is known, and is sure to be in bounds."""
    is_plain_store = not node.op.prefix and not node.pushes and not node.flags
    return is_plain_store and node.kids[1].op.is_literal


def _address(store: CodeNode) -> int:
    return store.kids[0].value + store.value


def hold_back_globals(tree: CodeTree) -> bool:
    """Writes a local in place of a global that is written again before anything else can see it."""
    code = tree.function.code
    changed = False
    for at, node in enumerate(code):
        if node.op is not GLOBAL_SET:
            continue
        item = tree.context.module.globals[node.index]
        reads = None if item.imported else _reads_until_overwritten(code, at)
        if reads is not None and item.type.heap is None:
            index = tree.function.add_local(item.type)
            node.op, node.index, node.type = LOCAL_SET, index, item.type
            for read in reads:
                read.op, read.index = LOCAL_GET, index
            changed = True
    return changed


def _reads_until_overwritten(code: list[CodeNode], start: int) -> list[CodeNode] | None:
    """Returns None if code could call, trap or branch before the next write."""
    reads: list[CodeNode] = []
    for node in code[start + 1 : start + _FARTHEST]:
        if node.op.imm == Imm.GLOBAL and node.index == code[start].index:
            if node.op is GLOBAL_SET:
                return reads
            reads.append(node)
        elif not _goes_on_unseen(node):
            break
    return None


def _goes_on_unseen(node: CodeNode) -> bool:
    op = node.op
    if op.imm == Imm.GLOBAL or op.imm == Imm.LOCAL:
        return True
    return node.inert and not (op.nesting or op.divides or op.calls)
