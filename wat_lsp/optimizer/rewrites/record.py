"""One rewrite: a stretch of instructions, and the shorter code that does the same."""

from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property
from typing import NamedTuple

from wat_lsp.binary.encoder import encode_instruction, is_same
from wat_lsp.wasm.code import Instr


class Rule(IntEnum):
    """The kinds of rewrite, in the order in which to take them.

    The later ones hide patterns from the earlier. Rewrites by one rule hold together if they do not
    overlap. Those of two rules may not.
    """

    DEAD_CODE = auto()
    LABEL = auto()
    BRANCH = auto()
    DEAD_WRITE = auto()
    NEEDLESS_WRITE = auto()
    UNUSED_VALUE = auto()
    EXPRESSION = auto()
    BLOCK = auto()
    JUMP = auto()
    TAIL = auto()
    IF = auto()
    TEE = auto()
    BR_IF = auto()
    STACK = auto()
    CONSTANT = auto()


class Step(NamedTuple):
    """An instruction of the new code."""

    instr: Instr
    origin: int  # the position of the one that it was made from
    pops: int
    pushes: int  # of an opener, those of its construct

    @staticmethod
    def of(instrs: list[Instr], position: int) -> "Step":
        instr = instrs[position]
        results = instr.detail.signature.results if instr.op.opens else instr.effect.results
        return Step(instr, position, len(instr.effect.params), len(results))


@dataclass
class Replacement:
    """New code for some neighbouring instructions. A *position* indexes `instrs`."""

    instrs: list[Instr]  # of the whole function
    replaced: range
    steps: list[Step]

    @property
    def added(self) -> list[Step]:
        """The instructions that are new, or changed in more than their labels' numbers."""
        return self._changes[0]

    @property
    def removed(self) -> list[int]:
        """The positions that go, or change in more than their labels' numbers."""
        return self._changes[1]

    @cached_property
    def _changes(self) -> tuple[list[Step], list[int]]:
        added: list[Step] = []
        removed = set(self.replaced)
        for step in self.steps:
            new, old = step.instr, self.instrs[step.origin]
            if step.origin in self.replaced and (is_same(new, old) or _is_relabeled(new, old)):
                removed.discard(step.origin)
            else:
                added.append(step)
        return added, sorted(removed)


@dataclass
class Rewrite(Replacement):
    """The replacement that one rule makes at one place."""

    rule: Rule
    site: int  # where the rule applied

    @cached_property
    def saved(self) -> int:
        before = self.instrs[self.replaced.start : self.replaced.stop]
        return _size(before) - _size([step.instr for step in self.steps])


def _size(instrs: list[Instr]) -> int:
    return sum(map(len, map(encode_instruction, instrs)))


def _is_relabeled(new: Instr, old: Instr) -> bool:
    if new.op is not old.op or not new.op.has_labels or len(new.labels()) != len(old.labels()):
        return False
    new = new.copy()
    new.relabel(old.labels())
    return is_same(new, old)
