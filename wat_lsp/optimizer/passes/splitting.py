"""Gives each of a local's unrelated uses a local of its own. `coalesce_locals` joins them again."""

from wat_lsp.optimizer.cost import SHORT_INDICES
from wat_lsp.optimizer.node import BlockScope, CodeNode, Function
from wat_lsp.optimizer.passes.liveness import find_live_locals
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.ops import IF, LOCAL_GET, TRY, TRY_TABLE


def split_locals(function: Function) -> bool:
    """Keeps two writes in one local only if some read can see both. Adds no two-byte index."""
    count = len(function.locals)
    catches = any(node.op is TRY or node.op is TRY_TABLE for node in function.code)
    if catches or count >= SHORT_INDICES:
        return False
    writes = _Writes(function)
    places = {writes.leader(index): index for index in range(count)}
    is_taken = [index < function.param_count for index in range(count)]
    for node, write in writes.accesses:
        is_taken[node.index] = is_taken[node.index] or writes.leader(write) in places
    for node, write in writes.accesses:
        old, leader = node.index, writes.leader(write)
        if leader not in places:
            value_type = function.locals[old]
            # Validation might not see that a new non-null local is set.
            can_split = value_type.defaultable and len(function.locals) < SHORT_INDICES
            places[leader] = function.add_local(value_type) if is_taken[old] and can_split else old
            is_taken[old] = True
        node.index = places[leader]
    return len(function.locals) > count


class _Writes:
    """The writes to locals, in sets that share a reader. The first are the values at entry."""

    def __init__(self, function: Function) -> None:
        self.accesses: list[tuple[CodeNode, int]] = []  # each with its write, or one that it sees
        self._leaders = list(range(len(function.locals)))
        self._at_labels: dict[BlockScope, list[int]] = {}
        find_live_locals(function)
        self._follow(function.code)

    def leader(self, write: int) -> int:
        while self._leaders[write] != write:
            self._leaders[write] = self._leaders[self._leaders[write]]
            write = self._leaders[write]
        return write

    def _follow(self, code: list[CodeNode]) -> None:
        """Goes through the code once, and notes the latest write to each local at each label."""
        latest = list(self._leaders)  # by local
        before_ifs: dict[BlockScope, list[int]] = {}
        is_reached = True
        for node in code:
            op, scope = node.op, node.scope
            if op.imm == Imm.LOCAL:
                if op is not LOCAL_GET:
                    latest[node.index] = len(self._leaders)
                    self._leaders.append(len(self._leaders))
                self.accesses.append((node, latest[node.index]))
            elif op is IF:
                before_ifs[scope] = latest.copy()
            elif op.opens and scope.is_loop:
                self._arrive(scope, latest)
            elif (op.closes or op.divides) and not scope.is_loop:
                if is_reached:
                    self._arrive(scope, latest)
                if op.closes and scope in before_ifs:
                    self._arrive(scope, before_ifs[scope])
                latest = self._at_labels.get(scope, latest) if op.closes else before_ifs.pop(scope)
            for target in node.targets:
                self._arrive(target, latest)
            is_reached = not op.terminates

    def _arrive(self, label: BlockScope, latest: list[int]) -> None:
        """Joins the writes that reach a label by several ways, if their local is live there."""
        known = self._at_labels.get(label)
        if known is None:
            self._at_labels[label] = latest.copy()
            return
        for index, write in enumerate(latest):
            if write != known[index] and label.live >> index & 1:
                self._leaders[self.leader(write)] = self.leader(known[index])
