"""Keeps one of the functions that have the same type, and the same code or only call another."""

from functools import partial
from typing import Final

from wat_lsp.optimizer.code import Code
from wat_lsp.optimizer.effects import commute
from wat_lsp.optimizer.fates import Fate, Removal
from wat_lsp.optimizer.node import CodeNode
from wat_lsp.optimizer.program import Calls, Program, constant_expressions
from wat_lsp.optimizer.tree import build_tree, discard, flatten
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.ops import CALL, LOCAL_GET, REF_FUNC
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.types import I32, I64, DefType

MERGED: Final = "equal functions merged"
# Merging can make callers equal in turn, but seldom for more than a step or two.
_MOST_ROUNDS: Final = 4


def merge_equal_functions(program: Program) -> None:
    for _ in range(_MOST_ROUNDS):
        survivors = _find_equal(program)
        if not survivors:
            return
        _merge(program, survivors)


def merge_forwarders(program: Program) -> None:
    """Leaves to inlining a callee that has no other use, so that its caller keeps its name."""
    callees = _find_forwarders(program)
    if callees:
        calls = Calls(program)
        shared = calls.pinned | {index for index, users in calls.callers.items() if len(users) > 1}
        _merge(program, {index: callee for index, callee in callees.items() if callee in shared})


def _merge(program: Program, survivors: dict[int, int]) -> None:
    for index, survivor in survivors.items():
        removal = Removal(Fate.MERGED, f"it is the same as {program.name(survivor)}")
        program.remove(index, MERGED, removal)
    _redirect(program, survivors)


def _find_equal(program: Program) -> dict[int, int]:
    # Exchanging operands keeps the count and the sum of the bytes.
    groups: dict[tuple[int, int, int], list[int]] = {}
    for index, code in program.functions.items():
        identity = _type_identity(program.module.funcs[index].type)
        data = code.written.data
        groups.setdefault((identity, len(data), sum(data)), []).append(index)
    survivors: dict[int, int] = {}
    for group in groups.values():
        forms = {index: program.functions[index].written.data for index in group}
        if program.context.is_thorough and len(set(forms.values())) > 1:
            forms = program.survey(group, partial(_with_operands_in_order, program))
        firsts: dict[bytes, int] = {}
        for index, form in forms.items():
            if firsts.setdefault(form, index) != index:
                survivors[index] = firsts[form]
    return survivors


def _with_operands_in_order(program: Program, index: int) -> bytes:
    """Returns a function's code in a form that is the same for `a + b` and `b + a`.

    It is only for comparing, since the order that the passes left is the shorter on the whole.
    """
    if index in program.kept:
        return program.functions[index].written.data
    function = program.read(index)
    tree = build_tree(program.context, function)
    digests: dict[CodeNode, int] = {}
    for node in tree.nodes:
        kids = [digests.get(kid, 0) for kid in node.kids]
        # The order of floats may choose between two NaNs.
        is_symmetric = node.op.commutative and node.kids[0].type in (I32, I64)
        if is_symmetric and kids[1] < kids[0] and commute(node.kids[0], node.kids[1]):
            node.kids, kids = node.kids[::-1], kids[::-1]
        digests[node] = hash((node.op.number, node.index, node.value, *kids))
    function.code = flatten(tree)
    discard(tree)
    return program.pack(function).written.data


def _find_forwarders(program: Program) -> dict[int, int]:
    """Returns the callee of each function that only hands its arguments to one of its own type."""
    funcs = program.module.funcs
    found: dict[int, int] = {}
    for index, code in program.functions.items():
        count = len(program.signature(index).params)
        if code.length != count + 2 or len(code.calls) != 1 or index in program.kept:
            continue
        *reads, call, _ = program.body(index).instrs
        in_order = all(read.op is LOCAL_GET and read.index == at for at, read in enumerate(reads))
        # A host function may look at the instance that calls it, so an import keeps its caller.
        forwards = in_order and call.op is CALL and call.index in program.functions
        if forwards and _type_identity(funcs[call.index].type) == _type_identity(funcs[index].type):
            found[index] = call.index
    return {index: callee for index, callee in found.items() if callee not in found}


def _type_identity(definition: DefType) -> int:
    return definition.canonical if definition.canonical >= 0 else -1 - definition.index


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
