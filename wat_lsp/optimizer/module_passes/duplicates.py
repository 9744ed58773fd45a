"""Keeps one of the functions that have the same type and the same code."""

from functools import partial
from typing import Final

from wat_lsp.optimizer.code import Code
from wat_lsp.optimizer.fates import Fate, Removal
from wat_lsp.optimizer.program import Program, constant_expressions
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.ops import REF_FUNC
from wat_lsp.wasm.spaces import Space

MERGED: Final = "equal functions merged"
# Merging can make callers equal in turn, but seldom for more than a step or two.
_MOST_ROUNDS: Final = 4


def merge_equal_functions(program: Program) -> None:
    for _ in range(_MOST_ROUNDS):
        survivors = _find_equal(program)
        if not survivors:
            return
        for index, survivor in survivors.items():
            removal = Removal(Fate.MERGED, f"it is the same as {program.name(survivor)}")
            program.remove(index, MERGED, removal)
        _redirect(program, survivors)


def _find_equal(program: Program) -> dict[int, int]:
    firsts: dict[tuple[int, bytes], int] = {}
    survivors: dict[int, int] = {}
    for index, code in program.functions.items():
        definition = program.module.funcs[index].type
        identity = definition.canonical if definition.canonical >= 0 else -1 - definition.index
        first = firsts.setdefault((identity, code.written.data), index)
        if first != index:
            survivors[index] = first
    return survivors


def _redirected(program: Program, survivors: dict[int, int], index: int) -> Code:
    body = program.body(index)
    for instr in body.instrs:
        if instr.op.imm == Imm.FUNC:
            instr.index = survivors.get(instr.index, instr.index)
    return program.pack(body)


def _redirect(program: Program, survivors: dict[int, int]) -> None:
    module = program.module
    users = program.naming(Space.FUNC, survivors)
    for index, code in program.survey(users, partial(_redirected, program, survivors)).items():
        program.store(index, code, MERGED)
    for expression in constant_expressions(module):
        for instr in expression:
            if instr.op is REF_FUNC:
                instr.index = survivors.get(instr.index, instr.index)
    for export in module.exports:
        if export.space == Space.FUNC:
            export.index = survivors.get(export.index, export.index)
    if module.start is not None:
        module.start = survivors.get(module.start, module.start)
