"""Gives a result or a global the type of what is put in it, if casts can then go."""

from functools import partial
from itertools import pairwise
from typing import Final

from wat_lsp.optimizer.code import mask_of
from wat_lsp.optimizer.cost import type_size
from wat_lsp.optimizer.module_passes.flows import GLOBAL, RESULT, Holder, find_flows, infer_results
from wat_lsp.optimizer.node import Function
from wat_lsp.optimizer.passes.dead_code import remove_dead_code
from wat_lsp.optimizer.pipeline import REFERENCES
from wat_lsp.optimizer.program import Calls, Program
from wat_lsp.wasm.ops import CALL, GLOBAL_GET, REF_AS_NON_NULL, REF_CAST
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.types import Signature

_CHECKS: Final = (REF_CAST, REF_AS_NON_NULL)


def sharpen_results_and_globals(program: Program) -> bool:
    module = program.module
    checked = _private_and_checked(program)
    items = [index for kind, index in checked if kind == GLOBAL]
    callees = [index for kind, index in checked if kind == RESULT]
    users = {*program.naming(Space.GLOBAL, items), *program.naming(Space.FUNC, callees), *callees}
    flows = find_flows(program, users, []) if checked else {}
    signatures: dict[int, Signature] = {}
    sharpened: list[int] = []
    for kind, index in sorted(flows.keys() & checked):
        if kind == GLOBAL:
            item = module.globals[index]
            sharper, spared = flows[kind, index].sharpened(item.type, module.types)
            if spared > max(type_size(sharper) - type_size(item.type), 0):
                item.type = sharper
                sharpened.append(index)
        else:
            old = program.signature(index)
            sharper, spared = flows[kind, index].sharpened(old.results[0], module.types)
            new = Signature(old.params, (sharper,))
            if spared > max(program.type_cost(new, index) - program.type_cost(old, index), 0):
                signatures[index] = new
    program.rewrite(signatures, partial(_with_sharp_constructs, program), REFERENCES)
    for index, signature in signatures.items():
        program.retype(index, signature)
    program.stale.update(program.naming(Space.GLOBAL, sharpened))
    program.stale.update(program.naming(Space.FUNC, signatures))
    return len(sharpened) + len(signatures) > 0


def _private_and_checked(program: Program) -> set[Holder]:
    """Returns the results and globals that are cast somewhere, and whose type may change."""
    module = program.module
    fixed = {(GLOBAL, index) for index in program.exported(Space.GLOBAL)}
    fixed |= {(GLOBAL, index) for index, item in enumerate(module.globals) if item.imported}
    fixed |= {(RESULT, index) for index, func in enumerate(module.funcs) if func.imported}
    fixed |= {(RESULT, index) for index in Calls(program).pinned | program.kept}
    found = program.remember(program.having(mask_of(*_CHECKS)), _checked_in)
    return {holder for holders in found.values() for holder in holders} - fixed


def _checked_in(program: Program, index: int) -> list[Holder]:
    return [
        (GLOBAL if value.op is GLOBAL_GET else RESULT, value.index)
        for value, user in pairwise(program.body(index).instrs)
        if user.op in _CHECKS and (value.op is GLOBAL_GET or value.op is CALL)
    ]


def _with_sharp_constructs(program: Program, index: int) -> Function:
    function = program.read(index)
    remove_dead_code(function)
    infer_results(program, function)
    return function
