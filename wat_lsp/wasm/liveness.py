"""Which locals may be read before they are written. A set of locals is an integer's bits."""

from typing import Final

from wat_lsp.wasm.blocks import all_openers
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.ops import ELSE, IF, LOCAL_GET, LOOP, RETURN

IGNORED: Final = -1


def live_locals(instrs: list[Instr], beyond: int = 0) -> list[int]:
    """Returns the live locals before each instruction. Each local's bit is its index."""
    liveness = Liveness(instrs, [instr.index for instr in instrs], beyond)
    while not liveness.sweep():
        pass
    return liveness.live


class Liveness:
    """Finds the live locals before each instruction of a body, or of whole constructs in one.

    The last instruction only marks the end. `bits` has the number of the bit for each position
    that reads or writes a local, or IGNORED. `beyond` is live wherever a path leaves the code.
    """

    def __init__(self, instrs: list[Instr], bits: list[int], beyond: int = 0) -> None:
        self.live = [beyond] * len(instrs)
        self._instrs = instrs
        self._bits = bits
        self._beyond = beyond
        self._openers = all_openers(instrs)
        self._loop_starts: dict[int, int] = {}

    def sweep(self) -> bool:
        """Walks the code backward, over one more back edge. Returns whether `live` is final."""
        settled = True
        live = self._beyond
        handlers = 0  # live wherever an exception that is thrown here may be caught
        frames = [_Frame(live, 0)]
        for position in range(len(self._instrs) - 2, -1, -1):
            instr = self._instrs[position]
            op = instr.op
            if op.imm == Imm.LOCAL:
                number = self._bits[position]
                if number != IGNORED:
                    bit = 1 << number
                    if op is LOCAL_GET:
                        live |= bit
                    elif live & bit:
                        live ^= bit
            elif op.closes:
                frame = _Frame(live, handlers)
                opener = self._instrs[self._openers[position]]
                if opener.op is LOOP:
                    frame.target = self._loop_starts.get(self._openers[position], 0)
                elif opener.op is IF:
                    frame.other_arms = live
                elif opener.op.has_labels:
                    handlers |= _at_labels(frames, opener)
                frames.append(frame)
            elif op.divides:
                if op is ELSE:
                    frames[-1].other_arms = live
                else:
                    handlers |= live
                live = frames[-1].after
            elif op.opens:
                frame = frames.pop()
                handlers = frame.outer_handlers
                live |= frame.other_arms
                if op is LOOP and live != frame.target:
                    self._loop_starts[position] = live
                    settled = False
            else:
                if op.terminates:
                    live = self._beyond if op is RETURN else 0
                if op.may_throw:
                    live |= handlers
                if op.branches and op.has_labels:
                    live |= _at_labels(frames, instr)
            self.live[position] = live
        return settled


class _Frame:
    """A construct, entered from its end."""

    def __init__(self, after: int, outer_handlers: int) -> None:
        self.after = after
        self.target = after  # live after a branch to its label
        self.other_arms = 0  # live at the start of the arms that were passed
        self.outer_handlers = outer_handlers


def _at_labels(frames: list[_Frame], instr: Instr) -> int:
    live = 0
    for depth in instr.labels():
        live |= frames[max(len(frames) - 1 - depth, 0)].target
    return live
