"""The places where a program can stop, each with the checker's stack."""

from dataclasses import dataclass

from wat_lsp.check.body import BodyChecker
from wat_lsp.check.context import Context, ModuleFacts
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.types import ValType


@dataclass(slots=True)
class StopSite:
    """A place to stop, just before an instruction.

    Dead code has none, nor has an `else` or a block's `end`.
    """

    number: int
    function: int
    position: int  # in the function's code
    instr: Instr
    types: list[ValType]  # of the function's whole stack, bottom first
    pushers: list[Instr]
    run: list["StopSite"]  # the straight run that it is in: only a trap leaves that before its end

    @property
    def remaining(self) -> int:
        """The number of instructions by which the clock is ahead here, since it counts a whole run
        at its start.
        """
        return self.run[-1].number - self.number


def find_sites(module: Module) -> list[StopSite]:
    """Returns the stop sites of a valid module. A site's number is its index in the result."""
    sites: list[StopSite] = []
    facts = ModuleFacts(module)
    for index, func in enumerate(module.funcs):
        if func.body is None:
            continue
        checker = BodyChecker(Context(facts, func), func.type.signature, func.body)
        stack, instrs = checker.stack, func.body.instrs
        run: list[StopSite] = []
        dead = None  # the outermost construct whose rest cannot be reached
        for position, instr in enumerate(instrs):
            checker.run(position)
            if dead is not None and (
                dead >= len(stack.frames) or not stack.frames[dead].unreachable
            ):
                dead = None
            if dead is None and stack.frame.unreachable:
                dead = len(stack.frames) - 1
            op = instr.op
            is_marker = (op.closes or op.divides) and position < len(instrs) - 1
            if dead is None and not is_marker:
                types, pushers = stack.types[: stack.top], stack.sources[: stack.top]
                run.append(StopSite(len(sites), index, position, instr, types, pushers, run))
                sites.append(run[-1])
            if is_marker or op.opens or op.has_labels or op.calls or op.terminates:
                run = []
    return sites
