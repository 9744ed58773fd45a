"""Gives a result or a global the type of what is put in it, if casts can then go."""

from functools import partial

from wat_lsp.optimizer.cost import type_size
from wat_lsp.optimizer.module_passes.exposure import number_types
from wat_lsp.optimizer.module_passes.flows import GLOBAL, RESULT, find_flows, infer_results
from wat_lsp.optimizer.node import Function
from wat_lsp.optimizer.passes.dead_code import remove_dead_code
from wat_lsp.optimizer.pipeline import REFERENCES
from wat_lsp.optimizer.program import Calls, Program
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.types import Signature


def sharpen_results_and_globals(program: Program) -> bool:
    module = program.module
    number_types(program)
    pinned = Calls(program).pinned | program.kept
    exported = {export.index for export in module.exports if export.space == Space.GLOBAL}
    signatures: dict[int, Signature] = {}
    sharpened: list[int] = []
    for (kind, index), flow in find_flows(program).items():
        if kind == GLOBAL and flow.checks:
            item = module.globals[index]
            sharper, spared = flow.sharpened(item.type, module.types)
            is_private = not item.imported and index not in exported
            if is_private and spared > max(type_size(sharper) - type_size(item.type), 0):
                item.type = sharper
                sharpened.append(index)
        elif kind == RESULT and flow.checks and index in program.functions and index not in pinned:
            old = program.signature(index)
            sharper, spared = flow.sharpened(old.results[0], module.types)
            new = Signature(old.params, (sharper,))
            if spared > max(program.type_cost(new, index) - program.type_cost(old, index), 0):
                signatures[index] = new
    program.rewrite(signatures, partial(_with_sharp_constructs, program), REFERENCES)
    for index, signature in signatures.items():
        program.retype(index, signature)
    program.stale.update(program.naming(Space.GLOBAL, sharpened))
    program.stale.update(program.naming(Space.FUNC, signatures))
    return len(sharpened) + len(signatures) > 0


def _with_sharp_constructs(program: Program, index: int) -> Function:
    function = program.read(index)
    remove_dead_code(function)
    infer_results(program, function)
    return function
