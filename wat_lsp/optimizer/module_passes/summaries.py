"""Works out what a call can do, so that code can move past the harmless ones or drop them."""

from functools import partial

from wat_lsp.optimizer.code import TAIL_CALLS
from wat_lsp.optimizer.effects import BOUNDS, STATE, TRAP, describe_operator
from wat_lsp.optimizer.program import Program
from wat_lsp.optimizer.tree import STACKED, build_tree, discard
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.ops import BR, BR_IF, CALL, LOOP, RETURN
from wat_lsp.wasm.types import I32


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


def summarize_results(program: Program) -> None:
    """Notes the functions that only give flags, so that their callers need not compare those."""
    called = {callee for code in program.functions.values() for callee in code.calls}
    asked = sorted(called & program.functions.keys())
    asked = [index for index in asked if program.signature(index).results == (I32,)]
    answers = program.survey(asked, partial(_gives_flag, program))
    program.context.gives_flag = {index for index in asked if answers[index]}


def _gives_flag(program: Program, index: int) -> bool:
    tree = build_tree(program.context, program.read(index))
    pending = [tree.root, *[node.kids[0] for node in tree.nodes if node.op is RETURN]]
    is_flag = not program.functions[index].has(TAIL_CALLS)
    while pending and is_flag:
        value = pending.pop()
        scope = value.scope
        if not value.op.opens:
            is_flag = value.unreachable or (value.pushes == 1 and value.bits <= 1)
        elif scope.params or len(scope.results) != 1:
            is_flag = value.unreachable
        else:
            ways_out = [] if scope.is_loop else scope.branches
            pending += [way.kids[0] if way.op in (BR, BR_IF) else STACKED for way in ways_out]
            pending += [arm[-1] for arm in scope.arms]
    discard(tree)
    return is_flag
