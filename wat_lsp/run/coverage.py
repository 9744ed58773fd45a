"""What the tests of several scripts have run of each file, as a table and as LCOV."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Final

from wat_lsp.run.counts import SourceCounts
from wat_lsp.wasm.spelling import spell_string

LCOV_STARTS: Final = (b"TN:", b"SF:")  # of a tracefile


@dataclass
class FileCoverage:
    """How often each part of a file ran. A part is told from others by its offset."""

    name: str
    lines: Counter[int] = field(default_factory=Counter)
    calls: Counter[tuple[int, int, str]] = field(default_factory=Counter)  # line, offset, name
    ways: Counter[tuple[int, int, int]] = field(default_factory=Counter)  # line, offset, number

    def add(self, counts: SourceCounts) -> None:
        self.lines.update({line: one.entered for line, one in counts.lines.items()})
        for one in counts.functions:
            self.calls[one.line or 0, one.start, one.name] += one.calls
        for branch in counts.branches:
            for number, (_, times) in enumerate(branch.ways):
                self.ways[branch.line or 0, branch.start, number] += times

    def missed_lines(self) -> str:
        """Returns words such as `3, 7-12`. A range goes on over lines that have no code."""
        ranges: list[list[int]] = []
        was_missed = False
        for line, entered in sorted(self.lines.items()):
            if not entered:
                ranges += [] if was_missed else [[line + 1]]
                ranges[-1][1:] = [line + 1] if was_missed else []
            was_missed = not entered
        return ", ".join("-".join(map(str, ends)) for ends in ranges)


def describe_share(times: Iterable[int], noun: str) -> str:
    """Returns words such as `3 of 4 lines (75%)`. Only all of them make 100%."""
    each = list(times)
    ran = sum(map(bool, each))
    return f"{ran:,} of {len(each):,} {noun} ({100 * ran // len(each)}%)" if each else f"no {noun}"


def describe_coverage(lines: Iterable[int], ways: Iterable[int]) -> str:
    return f"{describe_share(lines, 'lines')}, {describe_share(ways, 'branches')}"


def lcov(files: Iterable[FileCoverage]) -> bytes:
    """Returns a tracefile, in which a line's count is how often it was entered."""
    rows = [row for file in files for row in _record(file)]
    return b"".join(os.fsencode(row) + b"\n" for row in ["TN:", *rows])


def _record(file: FileCoverage) -> Iterator[str]:
    yield f"SF:{' '.join(file.name.splitlines())}"
    # The format needs each name once, on one line, and without a comma.
    repeats = Counter(name for _, _, name in file.calls)
    functions = []
    for (line, start, name), calls in sorted(file.calls.items()):
        spelled = name if name.isprintable() else spell_string(name)
        unique = f"{spelled}@{start}" if repeats[name] > 1 else spelled
        functions.append((line, unique.replace(",", "\\2c"), calls))
    yield from (f"FN:{line + 1},{name}" for line, name, _ in functions)
    yield from (f"FNDA:{calls},{name}" for _, name, calls in functions)
    yield from _totals("FN", file.calls.values())
    reached: Counter[int] = Counter()
    for (_, start, _), times in file.ways.items():
        reached[start] += times
    last_line, block = -1, 0  # a block is one of a line's branching instructions
    for (line, start, number), times in sorted(file.ways.items()):
        last_line, block = line, 0 if line != last_line else block + (number == 0)
        yield f"BRDA:{line + 1},{block},{number},{times if reached[start] else '-'}"
    yield from _totals("BR", file.ways.values())
    yield from (f"DA:{line + 1},{entered}" for line, entered in sorted(file.lines.items()))
    yield from _totals("L", file.lines.values())
    yield "end_of_record"


def _totals(prefix: str, times: Iterable[int]) -> list[str]:
    each = list(times)
    return [f"{prefix}F:{len(each)}", f"{prefix}H:{sum(map(bool, each))}"]
