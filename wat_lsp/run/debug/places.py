"""Translates between stop sites and the text that the run began with."""

from collections import defaultdict
from itertools import groupby, takewhile
from typing import Final

from wat_lsp.run.debug.records import TextRange
from wat_lsp.run.instrumenting.entries import ways_in
from wat_lsp.run.instrumenting.sites import StopSite
from wat_lsp.run.invocation import find_function
from wat_lsp.run.loading import LoadedModule
from wat_lsp.run.records import CannotRun
from wat_lsp.text.lines import LineIndex
from wat_lsp.wasm.code import Instr

_LONGEST_SPELLING: Final = 40


class Places:
    def __init__(self, loaded: LoadedModule, sites: list[StopSite]) -> None:
        text = loaded.source.content
        assert isinstance(text, str)
        self._loaded = loaded
        self._text = text
        self._sites = sites
        self._index = LineIndex(text)
        self._lines = [self._index.position(self._start(site))[0] for site in sites]
        self._by_line: dict[int, list[StopSite]] = defaultdict(list)  # each in the order of running
        for site, line in zip(sites, self._lines, strict=True):
            self._by_line[line].append(site)
        self._entries = {site.function: site for site in sites if not site.position}

    def line(self, site: StopSite) -> int:
        return self._lines[site.number]

    def place(self, site: StopSite) -> TextRange:
        start = self._start(site)
        end = start + site.instr.end - site.instr.start
        return TextRange(self._loaded.source.name, *self._position(start), *self._position(end))

    def spell(self, function: int, instr: Instr) -> str:
        """Returns an instruction as its author wrote it, or its name if that is long."""
        origin = self._loaded.module.funcs[function].span.origin.offset
        written = " ".join(self._text[origin + instr.start : origin + instr.end].split())
        return written if 0 < len(written) <= _LONGEST_SPELLING else instr.op.name

    def between(self, first_line: int, last_line: int) -> list[TextRange]:
        lines = [line for line in self._by_line if first_line <= line <= last_line]
        sites = [site for line in lines for site in self._by_line[line]]
        return [self.place(site) for site in sorted(sites, key=self._start)]

    def at(self, line: int, column: int | None) -> list[StopSite] | str:
        """Returns where a breakpoint stops, or why nowhere. One between code moves down."""
        found = min((one for one in self._by_line if one >= line), default=None)
        if found is None:
            return "no instruction can run on this line or after it"
        sites = self._by_line[found]
        if found != line:  # to what runs first from here on, which in folded code is further down
            own = self._sites_of(min(sites, key=self._start).function)
            if all(self._lines[site.number] > line for site in own):
                return own[:1]
            first = next(site for site in own if self._lines[site.number] > line)
            return self._ways_in(self._by_line[self._lines[first.number]])
        if column is None:
            return self._ways_in(sites)
        written = sorted(sites, key=self._start)
        reaching = (
            site
            for site in written
            if ((place := self.place(site)).end_line, place.end_column) > (line, column)
        )
        return [next(reaching, written[-1])]

    def of_function(self, name: str) -> list[StopSite] | str:
        try:
            index = find_function(self._loaded.module, name)
        except CannotRun as refusal:
            return str(refusal)
        return [self._entries[index]] if index in self._entries else "this function is imported"

    def _sites_of(self, function: int) -> list[StopSite]:
        later = self._sites[self._entries[function].number :]
        return list(takewhile(lambda site: site.function == function, later))

    def _ways_in(self, line: list[StopSite]) -> list[StopSite]:
        found = []
        for function, own in groupby(line, lambda site: site.function):
            body = self._loaded.module.funcs[function].body
            assert body is not None
            sites = {site.position: site for site in self._sites_of(function)}
            found += ways_in(body.instrs, sites, {site.position for site in own})
        return found

    def _start(self, site: StopSite) -> int:
        return self._loaded.module.funcs[site.function].span.origin.offset + site.instr.start

    def _position(self, offset: int) -> tuple[int, int]:
        line, column = self._index.position(offset)
        return line, len(self._text[offset - column : offset].encode("utf-16-le")) // 2
