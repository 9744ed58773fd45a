"""The ways into a line of code."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import islice, pairwise

from wat_lsp.run.instrumenting.sites import StopSite
from wat_lsp.wasm import ops
from wat_lsp.wasm.blocks import openers_around
from wat_lsp.wasm.code import Instr


@dataclass
class _Construct:
    opener: Instr | None
    passed_before: bool  # whether every way to its start has passed the line
    passed_by_exits: bool = True  # likewise, for the ways to its end that are known so far
    has_else: bool = False


def ways_in(
    instrs: list[Instr], sites: Mapping[int, StopSite], line: Collection[int]
) -> list[StopSite]:
    """Returns the sites at which a call, or a round of a loop, can first reach a line.

    `sites` are a function's by their positions, and `line` has the positions on the line.
    """
    wanted = set(line)
    if len(wanted) > 1:
        wanted.discard(len(instrs) - 1)  # the function's `)` only happens to stand there
    for position in sorted(wanted):
        op = instrs[position].op
        # A branch to a loop lands after its `loop`.
        if (op is ops.LOOP and position + 1 in sites) or (op is ops.BLOCK and position + 1 in line):
            wanted.remove(position)
            wanted.add(position + 1)
    found, passed, constructs = [], False, [_Construct(None, False)]
    start = _start_of_walk(instrs, min(wanted), max(wanted))
    for position, instr in enumerate(instrs[start : max(wanted) + 1], start):
        op = instr.op
        if position in wanted and not passed:
            found.append(sites[position])
            passed = True
        for depth in instr.labels() if op.has_labels else ():
            target = constructs[max(-1 - depth, -len(constructs))]
            if target.opener is None or target.opener.op is not ops.LOOP:
                target.passed_by_exits &= passed
        if op.opens:
            constructs.append(_Construct(instr, passed))
            passed = passed and op is not ops.LOOP
        elif op.divides:
            constructs[-1].passed_by_exits &= passed
            constructs[-1].has_else, passed = True, constructs[-1].passed_before
        elif op.closes:
            left = constructs.pop()
            is_skippable = left.opener and left.opener.op is ops.IF and not left.has_else
            passed = left.passed_before or (passed and left.passed_by_exits and not is_skippable)
        elif op.terminates:
            passed = True
    return found


def are_alternatives(instrs: list[Instr], ways: list[StopSite]) -> bool:
    """Returns whether sites are in different arms, so that whatever reaches one misses the rest."""
    for first, second in pairwise(ways):
        depth, is_divided = 0, False  # below the innermost construct that holds both
        for instr in instrs[first.position : second.position]:
            depth += instr.op.nesting
            if depth < 0:
                depth, is_divided = 0, False
            is_divided = is_divided or (instr.op.divides and not depth)
        if not is_divided:
            return False
    return True


def _start_of_walk(instrs: list[Instr], first: int, last: int) -> int:
    """Returns `first`, or else the opener of the outermost construct that has an arm end after it.

    Starting at the function's top would make the work for all of its lines quadratic.
    """
    depth = lowest = 0
    for instr in instrs[first : last + 1]:
        depth += instr.op.nesting
        lowest = min(lowest, depth - instr.op.divides)
    return min(islice(openers_around(instrs, first), -lowest), default=first)
