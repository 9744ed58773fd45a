"""Replaces the calls whose callee or result is known."""

from functools import partial
from typing import Final

from wat_lsp.optimizer.code import mask_of
from wat_lsp.optimizer.cost import node_size
from wat_lsp.optimizer.interpreter import STEPS_PER_CALL, Interpreter
from wat_lsp.optimizer.module_passes.unused import remove_unused
from wat_lsp.optimizer.node import CodeNode, Function, constant
from wat_lsp.optimizer.passes.peephole import constant_op
from wat_lsp.optimizer.program import Program
from wat_lsp.optimizer.uses import elem_start
from wat_lsp.wasm.code import Body, Instr
from wat_lsp.wasm.instructions import OPS, Imm, Op, State
from wat_lsp.wasm.ops import CALL, REF_FUNC, RETURN_CALL
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.subtyping import heap_matches

KNOWN_CALLS: Final = "calls resolved"
_LONGEST_IN_LARGE_MODULE: Final = 200  # instructions of a function that is run


def call_directly(program: Program) -> bool:
    """Makes a direct call of each `call_indirect` on a constant slot of a fixed table."""
    callers = [index for index, code in program.functions.items() if code.has_constant_slot]
    slots = _fixed_slots(program) if callers else {}
    return program.rewrite(
        callers if slots else [], partial(_with_direct_calls, program, slots), KNOWN_CALLS
    )


def _with_direct_calls(
    program: Program, slots: dict[tuple[int, int], int], index: int
) -> Body | None:
    funcs = program.module.funcs
    body = program.body(index)
    code: list[Instr] = []
    for instr in body.instrs:
        is_known = instr.op.imm == Imm.INDIRECT and code and code[-1].op.is_literal
        callee = slots.get((instr.index, code[-1].value)) if is_known else None
        if callee is not None and instr.type and heap_matches(funcs[callee].type, instr.type):
            code[-1] = Instr(RETURN_CALL if instr.op.terminates else CALL, instr.start, instr.end)
            code[-1].index = callee
        else:
            code.append(instr)
    if len(code) == len(body.instrs):
        return None
    body.instrs = code
    return body


def _fixed_slots(program: Program) -> dict[tuple[int, int], int]:
    """Returns the function at each table and slot that neither the host nor any code can change."""
    module = program.module
    unknown = {index for index, table in enumerate(module.tables) if table.imported}
    unknown |= program.exported(Space.TABLE)
    slots: dict[tuple[int, int], int] = {}
    for elem in module.elems:
        start = elem_start(module, elem) if elem.offset is not None else None
        if start is not None:
            for slot, item in enumerate(elem.items, start):
                slots[elem.table, slot] = item[0].index if item[0].op is REF_FUNC else -1
        elif elem.offset is not None:
            unknown.add(elem.table)
    for index in program.having(_TABLE_WRITES) if slots else []:
        unknown.update(
            [each.index for each in program.body(index).instrs if _writes_table(each.op)]
        )
    return {key: func for key, func in slots.items() if key[0] not in unknown and func >= 0}


def _writes_table(op: Op) -> bool:
    return op.space == Space.TABLE and op.writes & State.TABLES != 0 and not op.calls


_TABLE_WRITES: Final = mask_of(*[op for op in OPS.values() if _writes_table(op)])


def evaluate_calls(program: Program) -> bool:
    """Replaces a call on constants by its result, if it returns one and does nothing else."""
    interpreter = Interpreter(partial(_read_if_short, program))
    results: dict[tuple[int, ...], int] = {}
    callers: dict[int, None] = {}
    for index, code in program.functions.items():
        for call in code.constant_calls:
            signature = program.signature(call[0])
            # The digest may be older than the signature.
            if len(signature.params) != len(call) - 1 or len(signature.results) != 1:
                continue
            if signature.results[0].heap is None:
                value = interpreter.result(call[0], list(call[1:]))
                if value is not None:
                    results[call] = value
                    callers[index] = None
    if not program.rewrite(callers, partial(_with_results, program, results), KNOWN_CALLS):
        return False
    remove_unused(program, "the calls that led to it became their results")
    return True


def _read_if_short(program: Program, index: int) -> Function | None:
    code = program.functions.get(index)
    longest = STEPS_PER_CALL if program.context.is_thorough else _LONGEST_IN_LARGE_MODULE
    return program.read(index) if code is not None and code.length <= longest else None


def _with_results(
    program: Program, results: dict[tuple[int, ...], int], index: int
) -> Function | None:
    function = program.read(index)
    code: list[CodeNode] = []
    for node in function.code:
        code.append(node)
        if node.op is not CALL:
            continue
        call = code[-1 - node.pops :]
        if len(call) <= node.pops or not all(each.op.is_literal for each in call[:-1]):
            continue
        value = results.get((node.index, *[each.value for each in call[:-1]]))
        if value is not None:
            literal = constant(constant_op(node.type), value, node.source)
            if node_size(literal) <= sum(node_size(each) for each in call):
                code[-len(call) :] = [literal]
    return None if code == function.code else function.with_code(code)
