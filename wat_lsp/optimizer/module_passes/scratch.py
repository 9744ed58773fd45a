"""Makes locals of a global that carries no value into a function, nor across a call."""

from wat_lsp.optimizer.effects import GLOBALS as ALL_GLOBALS
from wat_lsp.optimizer.module_passes.globals import GLOBALS
from wat_lsp.optimizer.node import Function
from wat_lsp.optimizer.passes.liveness import find_live_locals
from wat_lsp.optimizer.program import Program
from wat_lsp.text.references import unpack_use
from wat_lsp.wasm.instructions import Imm, State
from wat_lsp.wasm.ops import CALL, GLOBAL_GET, LOCAL_GET, LOCAL_SET
from wat_lsp.wasm.spaces import Space


def localize_globals(program: Program) -> bool:
    module = program.module
    scratch = {
        index
        for code in program.functions.values()
        for index in code.global_sets
        if not module.globals[index].imported and module.globals[index].type.heap is None
    } - program.exported(Space.GLOBAL)
    for index in program.naming(Space.GLOBAL, scratch):
        named = map(unpack_use, program.functions[index].uses)
        left = {item for space, item in named if space == Space.GLOBAL and item in scratch}
        scratch -= _carrying(program, index, left) if left and index not in program.kept else left
    users = program.naming(Space.GLOBAL, scratch)
    return program.rewrite(users, lambda index: _with_locals(program, index, scratch)[0], GLOBALS)


def _with_locals(program: Program, index: int, items: set[int]) -> tuple[Function, dict[int, int]]:
    """Returns a function with a local in place of each of these globals, and those locals."""
    function = program.read(index)
    places: dict[int, int] = {}
    for node in function.code:
        if node.op.imm == Imm.GLOBAL and node.index in items:
            if node.index not in places:
                places[node.index] = function.add_local(program.module.globals[node.index].type)
            node.op = LOCAL_GET if node.op is GLOBAL_GET else LOCAL_SET
            node.index = places[node.index]
    return function, places


def _carrying(program: Program, index: int, items: set[int]) -> set[int]:
    """Returns the globals from which a function may read what other code has written."""
    function, places = _with_locals(program, index, items)
    live = find_live_locals(function)
    for node in function.code:
        summary = program.context.calls.get(node.index) if node.op is CALL else None
        if node.op.writes == State.EVERYTHING and (summary is None or summary[2] & ALL_GLOBALS):
            live |= node.live_after
    return {item for item, local in places.items() if live >> local & 1}
