"""Moves the constants that the start function first gives to globals into their initializers."""

from wat_lsp.optimizer.module_passes.globals import GLOBALS
from wat_lsp.optimizer.module_passes.unused import count_uses
from wat_lsp.optimizer.program import Program
from wat_lsp.wasm.ops import GLOBAL_SET
from wat_lsp.wasm.spaces import Space


def initialize_globals(program: Program) -> bool:
    module = program.module
    start = module.start
    if start is None or start not in program.functions or start in program.kept:
        return False
    # Functions stay in an imported table even if instantiation fails before the start function.
    if not program.functions[start].global_sets or any(table.imported for table in module.tables):
        return False
    if count_uses(program)[Space.FUNC][start] > 1:
        return False
    body = program.body(start)
    done = 0
    for value, write in zip(body.instrs[::2], body.instrs[1::2], strict=False):
        init = module.globals[write.index].init if write.op is GLOBAL_SET else None
        if init is None or not value.op.is_literal or init[-2].op is not value.op:
            break
        init[:-1] = [value]
        done += 2
    del body.instrs[:done]
    return done > 0 and program.rewrite([start], lambda _: body, GLOBALS)
