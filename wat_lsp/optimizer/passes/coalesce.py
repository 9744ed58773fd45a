"""Lets locals share an index when they are never needed at once, and orders them by use."""

from wat_lsp.optimizer.cost import SHORT_INDICES
from wat_lsp.optimizer.node import Function, cancel_write
from wat_lsp.optimizer.passes.liveness import find_live_locals
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.ops import LOCAL_GET, LOCAL_SET, LOCAL_TEE, NOP
from wat_lsp.wasm.types import ValType


class _Sharing:
    """Sets of locals that have been given one index. The lowest member stands for its set."""

    def __init__(self, types: list[ValType], overlaps: list[int]) -> None:
        self._types = types
        self._overlaps = overlaps  # the locals that are live where a member is written
        self._members = [1 << index for index in range(len(types))]
        self._leaders = list(range(len(types)))

    def leader(self, index: int) -> int:
        while self._leaders[index] != index:
            self._leaders[index] = self._leaders[self._leaders[index]]
            index = self._leaders[index]
        return index

    def join(self, one: int, other: int) -> bool:
        low = min(self.leader(one), self.leader(other))
        high = max(self.leader(one), self.leader(other))
        if low == high or self._types[low] is not self._types[high]:
            return False
        if self._overlaps[low] & self._members[high] or self._overlaps[high] & self._members[low]:
            return False
        self._leaders[high] = low
        self._members[low] |= self._members[high]
        self._overlaps[low] |= self._overlaps[high]
        return True


def coalesce_locals(function: Function) -> bool:
    """Joins first the locals of which one is copied to the other, and then any that can be."""
    count = len(function.locals)
    code = function.code
    copies: dict[tuple[int, int], int] = {}
    uses = [0] * count
    sources = [-1] * len(code)
    for at, node in enumerate(code):
        if node.op.imm == Imm.LOCAL:
            uses[node.index] += 1
            before = code[at - 1]
            if node.op is not LOCAL_GET and (before.op is LOCAL_GET or before.op is LOCAL_TEE):
                sources[at] = before.index
                pair = (before.index, node.index)
                copies[pair] = copies.get(pair, 0) + 1
    sharing = _Sharing(function.locals, _find_overlaps(function, sources))
    changed = False
    for pair in sorted(copies, key=copies.__getitem__, reverse=True):
        changed = sharing.join(pair[0], pair[1]) or changed
    leaders = list(range(function.param_count))
    for index in range(function.param_count, count):
        if uses[index] and sharing.leader(index) == index:
            if any(sharing.join(leader, index) for leader in leaders[:SHORT_INDICES]):
                changed = True
            else:
                leaders.append(index)
    for at, node in enumerate(code):
        if node.op.imm == Imm.LOCAL:
            node.index = sharing.leader(node.index)
            if sources[at] >= 0 and sharing.leader(sources[at]) == node.index:
                _cancel_copy(function, at)
                changed = True
    return changed


def _cancel_copy(function: Function, at: int) -> None:
    node = function.code[at]
    before = function.code[at - 1]
    if node.op is LOCAL_SET and before.op is LOCAL_GET:
        before.op = node.op = NOP
    else:
        cancel_write(node)


def _find_overlaps(function: Function, sources: list[int]) -> list[int]:
    at_entry = find_live_locals(function)
    overlaps = [0] * len(function.locals)
    for index in range(function.param_count):
        overlaps[index] = at_entry | (1 << function.param_count) - 1
    for at, node in enumerate(function.code):
        if node.op is LOCAL_SET or node.op is LOCAL_TEE:
            copied = 1 << sources[at] if sources[at] >= 0 else 0
            overlaps[node.index] |= node.live_after & ~copied
    return overlaps


def order_locals(function: Function) -> bool:
    """Drops unused locals and groups the rest by type, the most used in the one-byte indices."""
    types = function.locals
    start = function.param_count
    uses = [0] * len(types)
    for node in function.code:
        if node.op.imm == Imm.LOCAL:
            uses[node.index] += 1
    used = [index for index in range(start, len(types)) if uses[index]]
    used.sort(key=uses.__getitem__, reverse=True)
    short = max(SHORT_INDICES - start, 0)
    order = list(range(start))
    for part in (used[:short], used[short:]):
        by_type: dict[ValType, list[int]] = {types[order[-1]]: []} if len(order) > start else {}
        for index in sorted(part):
            by_type.setdefault(types[index], []).append(index)
        for indices in by_type.values():
            order += indices
    if order == list(range(len(types))):
        return False
    function.reorder_locals(order)
    return True
