"""What a counted run reports. All of it pickles.

An offset is in characters, or in bytes for a binary. A line counts from 0, and a binary has none.
"""

from dataclasses import dataclass, field
from typing import Final, NamedTuple

from wat_lsp.run.records import NamedSource

UNTIMED: Final = "No plain run was timed."


class FunctionCount(NamedTuple):
    name: str
    start: int  # of its name
    line: int | None
    calls: int
    own: int  # instructions
    total: int  # those that ran in any module while it was on the stack, each once
    runs: dict[int, int]  # how often each straight run began, by the offset of its start


class LoopCount(NamedTuple):
    label: str  # such as `loop $next in $sum`
    start: int
    line: int | None
    rounds: int
    instructions: int  # inside it, without those of the functions that it calls


class LineCount(NamedTuple):
    entered: int
    instructions: int


class BranchCount(NamedTuple):
    """An instruction with several ways on, and how often each was taken."""

    start: int
    line: int | None
    ways: tuple[tuple[str, int], ...]  # each with a word such as `then`


@dataclass
class SourceCounts:
    """The counts of all the code in one file, whether or not it ran."""

    source: NamedSource
    functions: list[FunctionCount] = field(default_factory=list)
    loops: list[LoopCount] = field(default_factory=list)
    lines: dict[int, LineCount] = field(default_factory=dict)
    branches: list[BranchCount] = field(default_factory=list)


@dataclass(frozen=True)
class Profile:
    sources: list[SourceCounts]
    plain_run: str = UNTIMED  # a sentence with the time that the program takes uncounted

    @property
    def instructions(self) -> int:
        return sum(function.own for source in self.sources for function in source.functions)
