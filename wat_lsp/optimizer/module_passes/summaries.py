"""Works out what a call can do, so that code can move past the harmless ones or drop them."""

from functools import partial

from wat_lsp.optimizer.effects import BOUNDS, STATE, TRAP, describe_operator
from wat_lsp.optimizer.program import Program
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.ops import CALL, LOOP


def summarize_calls(program: Program) -> None:
    """Recursive functions, and those that call imports, keep the worst assumptions."""
    summaries = program.context.calls
    order = _callees_first(program)
    own = program.survey(order, partial(_own_effects, program))
    for index in order:
        flags, reads, writes = own[index]
        for callee in program.functions[index].calls:
            flags |= summaries[callee][0]
            reads |= summaries[callee][1]
            writes |= summaries[callee][2]
        summaries[index] = (flags, reads, writes)


def _callees_first(program: Program) -> list[int]:
    waiting = {index: len(code.calls) for index, code in program.functions.items()}
    callers: dict[int, list[int]] = {}
    for index, code in program.functions.items():
        for callee in code.calls:
            callers.setdefault(callee, []).append(index)
    order = [index for index, count in waiting.items() if not count]
    for index in order:
        for caller in callers.get(index, []):
            waiting[caller] -= 1
            if not waiting[caller]:
                order.append(caller)
    return order


def _own_effects(program: Program, index: int) -> tuple[int, int, int]:
    context = program.context
    context.catches = False
    flags = reads = writes = 0
    for node in program.read(index).code:
        if node.op.imm != Imm.LOCAL and node.op is not CALL:
            describe_operator(context, node)
            flags |= TRAP if node.op is LOOP else node.flags
            reads |= node.reads
            writes |= node.writes
    return flags & (BOUNDS | TRAP), reads & STATE, writes & STATE
