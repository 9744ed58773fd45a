"""Which instruction may run after which, and so where a local's value comes from and goes."""

from typing import Final

from wat_lsp.wasm import ops
from wat_lsp.wasm.blocks import FUNCTION, all_openers
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.instructions import Imm

ENTRY: Final = -1  # as the position that gives a local its first value


class Flow:
    """The paths through well nested code, by position."""

    def __init__(self, instrs: list[Instr]) -> None:
        self.instrs = instrs
        self._openers = all_openers(instrs)
        self._arm_ends: dict[int, list[int]] = {}
        for position, instr in enumerate(instrs):
            if instr.op.closes or instr.op.divides:
                self._arm_ends.setdefault(self._openers[position], []).append(position)
        self.successors: list[list[int]] = []
        self.handlers: list[list[int]] = []  # for each position: where an exception may go
        self.handlers_around: list[list[int]] = []  # the same, whether or not it can throw
        self._predecessors: list[list[int]] = []
        self._link()

    def uses_of(self, local: int) -> list[int]:
        """Returns each instruction that reads or writes a local."""
        instrs = enumerate(self.instrs)
        return [at for at, one in instrs if one.op.imm == Imm.LOCAL and one.index == local]

    def before(self, positions: list[int], local: int) -> set[int]:
        """Returns what may run before some instructions, back to and with a local's last writes."""
        if not self._predecessors:
            self._predecessors = [[] for _ in self.instrs]
            for position, successors in enumerate(self.successors):
                for successor in successors:
                    self._predecessors[successor].append(position)
        earlier = self._predecessors
        return self._walk(
            [at for position in positions for at in earlier[position]], earlier, local
        )

    def reads_of(self, writes: list[int], local: int) -> list[int]:
        """Returns each `local.get` that may see the value of some writes, or of ENTRY."""
        starts = [
            at for write in writes for at in ([0] if write == ENTRY else self.successors[write])
        ]
        reached = self._walk(starts, self.successors, local)
        return [at for at in self.uses_of(local) if at in reached and not self._writes(at, local)]

    def writes_for(self, reads: list[int], local: int) -> list[int]:
        """Returns the writes whose value some `local.get`s may see, with ENTRY if that is one."""
        earlier = self.before(reads, local)
        writes = [at for at in self.uses_of(local) if at in earlier and self._writes(at, local)]
        sees_entry = 0 in reads or (0 in earlier and not self._writes(0, local))
        return [ENTRY, *writes] if sees_entry else writes

    def _writes(self, position: int, local: int) -> bool:
        instr = self.instrs[position]
        return instr.op.imm == Imm.LOCAL and instr.op is not ops.LOCAL_GET and instr.index == local

    def _walk(self, starts: list[int], edges: list[list[int]], local: int) -> set[int]:
        """Follows edges as far as the writes of a local."""
        seen = set(starts)
        pending = list(seen)
        while pending:
            position = pending.pop()
            if not self._writes(position, local):
                for other in edges[position]:
                    if other not in seen:
                        seen.add(other)
                        pending.append(other)
        return seen

    def _link(self) -> None:
        targets = [self._arm_ends[FUNCTION][-1]]  # of a branch to each open construct
        handlers: list[list[int]] = [[]]
        for position, instr in enumerate(self.instrs[:-1]):
            op = instr.op
            if op.closes:
                targets.pop()
                handlers.pop()
            depths: list[int] = instr.labels() if op.has_labels else []
            labels = [targets[-1 - depth] for depth in depths if 0 <= depth < len(targets)]
            following: list[int] = [] if op.terminates else [position + 1]
            self.handlers_around.append(handlers[-1])
            self.handlers.append(handlers[-1] if op.may_throw else [])
            if op.opens:
                closer = self._arm_ends[position][-1]
                arms = [divider + 1 for divider in self._arm_ends[position][:-1]]
                targets.append(position if op is ops.LOOP else closer)
                handlers.append(handlers[-1] + (arms if op is ops.TRY else labels))
                following += (arms or [closer]) if op is ops.IF else []
            elif op.divides:
                following = targets[-1:]
                handlers[-1] = handlers[-2]
            elif op.branches:
                following += labels
            self.successors.append(following + self.handlers[-1])
        self.successors.append([])
        self.handlers.append([])
