"""A function's lines, and the sites whose counts say how often each was entered."""

from collections import defaultdict
from dataclasses import dataclass

from wat_lsp.run.instrumenting.entries import are_alternatives, ways_in
from wat_lsp.run.instrumenting.sites import StopSite
from wat_lsp.text.lines import LineIndex
from wat_lsp.wasm import ops
from wat_lsp.wasm.module import Func


@dataclass(slots=True)
class CodeLine:
    number: int
    sites: list[StopSite]
    ways_in: list[StopSite]
    # Whether one call or round may pass several of those, as when the line has the end of an arm
    # and what follows its `if`. Their counts then do not add up to the line's.
    is_reentered: bool = False


def find_lines(func: Func, sites: list[StopSite], index: LineIndex) -> list[CodeLine]:
    """Returns the lines on which a function has an instruction that can be reached."""
    assert func.body is not None
    instrs, origin = func.body.instrs, func.span.origin.offset
    by_position = {site.position: site for site in sites}
    by_line: dict[int, list[StopSite]] = defaultdict(list)
    for site in sites:
        if not site.instr.op.closes:
            by_line[index.position(origin + site.instr.start)[0]].append(site)
    lines = []
    for number, own in by_line.items():
        if own[0].run is own[-1].run and own[-1].instr.op is not ops.LOOP:
            lines.append(CodeLine(number, own, own[:1]))
        else:
            ways = ways_in(instrs, by_position, {site.position for site in own})
            lines.append(CodeLine(number, own, ways, not are_alternatives(instrs, ways)))
    return lines
