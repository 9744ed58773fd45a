"""From a run's counters to the counts of its functions, loops, lines and branches."""

import struct
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate, groupby

from wat_lsp.run.counting.instrument import CELL, OUTER, TOTAL, CountedModule
from wat_lsp.run.counts import BranchCount, FunctionCount, LineCount, LoopCount, SourceCounts
from wat_lsp.run.instrumenting.sites import StopSite
from wat_lsp.run.loading import LoadedModule
from wat_lsp.wasm import ops
from wat_lsp.wasm.spelling import spell_id

Failures = Mapping[tuple[str, int], int]  # how many there were, by the source and the offset


class Cells:
    """A copy of the counters, by their addresses."""

    def __init__(self, content: bytes) -> None:
        self._values: tuple[int, ...] = struct.unpack(f"<{len(content) // CELL}q", content)

    def __getitem__(self, address: int) -> int:
        return self._values[address // CELL]


def read_counts(
    modules: Sequence[tuple[LoadedModule, CountedModule]], cells: Cells, failures: Failures
) -> list[SourceCounts]:
    """Returns the counts of each file. A script's modules are all in one."""
    found = {loaded.source.name: SourceCounts(loaded.source) for loaded, _ in modules}
    functions = [
        _Function(loaded, counted, list(sites), cells, failures)
        for loaded, counted in modules
        for _, sites in groupby(counted.sites, lambda site: site.function)
    ]
    now = sum(function.own for function in functions)
    for function in functions:
        function.add_to(found[function.source], now)
    return list(found.values())


class _Function:
    def __init__(
        self,
        loaded: LoadedModule,
        counted: CountedModule,
        sites: list[StopSite],
        cells: Cells,
        failures: Failures,
    ) -> None:
        self.source = loaded.source.name
        self._name = loaded.function_name(sites[0].function)
        self._func = func = loaded.module.funcs[sites[0].function]
        assert func.body is not None
        self._instrs = func.body.instrs
        self._counted, self._cells = counted, cells
        self._sites = {site.position: site for site in sites}
        self._times = [0] * len(self._instrs)  # that each instruction began, by its position
        times = 0
        for site in sites:
            if site is site.run[0]:
                times = cells[counted.runs[site.number]]
            self._times[site.position] = times
            if failures:
                times -= failures.get((self.source, self._start(site)), 0)
        self.own = sum(self._times[:-1])

    def add_to(self, counts: SourceCounts, now: int) -> None:
        """Adds its counts to those of its file. `now` is the clock when the counters were read."""
        sites, start = self._sites.values(), self._func.span.start
        record = self._counted.records[self._sites[0].function]
        total = self._cells[record + TOTAL] + (now if self._cells[record + OUTER] else 0)
        runs = {self._start(one): self._times[one.position] for one in sites if one is one.run[0]}
        counts.functions.append(
            FunctionCount(
                self._name, start, self._line(start), self._times[0], self.own, total, runs
            )
        )
        counts.loops += self._loops()
        counts.branches += [
            BranchCount(self._start(site), self._line(self._start(site)), ways)
            for site in sites
            if site.number in self._counted.branches and len(ways := self._ways(site)) > 1
        ]
        self._add_lines(counts.lines)

    def _loops(self) -> list[LoopCount]:
        loops, opened, before = [], [], [0, *accumulate(self._times)]
        for position, instr in enumerate(self._instrs[:-1]):
            if instr.op.opens:
                opened.append(position)
            site = self._sites.get(opened.pop()) if instr.op.closes else None
            if site and site.instr.op is ops.LOOP:
                label, start = site.instr.detail.label, self._start(site)
                name = f"loop {spell_id(label) + ' ' if label else ''}in {self._name}"
                rounds = self._times[site.position + 1]
                inside = before[position] - before[site.position + 1]
                loops.append(LoopCount(name, start, self._line(start), rounds, inside))
        return loops

    def _ways(self, site: StopSite) -> tuple[tuple[str, int], ...]:
        first, instr = self._counted.branches[site.number], site.instr
        if instr.op is ops.BR_TABLE:
            cases: dict[int, list[str]] = defaultdict(list)  # by the label that they go to
            times: Counter[int] = Counter()
            for case, depth in enumerate([*instr.detail.targets, instr.index]):
                cases[depth].append(str(case) if case < len(instr.detail.targets) else "default")
                times[depth] += self._cells[first + case * CELL]
            return tuple((f"case {', '.join(cases[depth])}", times[depth]) for depth in cases)
        went_on = self._cells[first]
        left = max(self._times[site.position] - went_on, 0)  # the program may still be running
        if instr.op is ops.IF:
            return ("then", went_on), ("else", left)
        return ("taken", left), ("not taken", went_on)

    def _add_lines(self, counts: dict[int, LineCount]) -> None:
        for line in self._counted.lines[self._sites[0].function]:
            instructions = sum(self._times[site.position] for site in line.sites)
            if line.is_reentered:
                entered = self._cells[self._counted.entered[line.sites[0].number]]
            else:
                entered = sum(self._times[site.position] for site in line.ways_in)
            other = counts.get(line.number, LineCount(0, 0))  # of another function on that line
            counts[line.number] = LineCount(
                other.entered + entered, other.instructions + instructions
            )

    def _start(self, site: StopSite) -> int:
        return self._func.span.origin.offset + site.instr.start

    def _line(self, offset: int) -> int | None:
        index = self._counted.index
        return index.position(offset)[0] if index else None
