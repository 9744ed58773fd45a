"""Makes functions that differ in their callees differ only in constants, so that they can merge.

Each such call becomes a `call_ref` of a `ref.func`, so the module must have typed references.
"""

from typing import Final

from wat_lsp.optimizer.program import Program
from wat_lsp.optimizer.sharing.shapes import Shapes
from wat_lsp.optimizer.sharing.similar import SIMILAR, alike_groups, families
from wat_lsp.optimizer.sharing.templates import Variation
from wat_lsp.wasm.code import Body, Instr
from wat_lsp.wasm.ops import CALL, CALL_REF, REF_FUNC

_STUB: Final = 5  # the bytes of a merged function, without its arguments
_ARGUMENT: Final = 3
_REFERENCE: Final = 5  # a `ref.func`, and the declaration that it needs
_ENTRY: Final = 12  # about what the shared function takes besides its code, with a new type
# Shared stretches would spare much of the same code, so a merge must pay this many times over.
_WORTH: Final = 2


def pass_callees(program: Program) -> bool:
    groups = [group for group in alike_groups(program) if _differ_in_calls(program, group)]
    shapes = Shapes(program, [index for group in groups for index in group])
    changed = False
    for group in groups:
        for family in families(program, shapes, group, any_callee=True):
            changed = (len(family) > 1 and _refer(program, shapes, family)) or changed
    return changed


def _differ_in_calls(program: Program, group: list[int]) -> bool:
    first = program.functions[group[0]].calls
    return any(program.functions[index].calls != first for index in group)


def _refer(program: Program, shapes: Shapes, family: list[int]) -> bool:
    bodies = [program.body(index) for index in family]
    model = bodies[0].instrs
    calls = [at for at, instr in enumerate(model) if instr.op is CALL]
    callees = {at: tuple([body.instrs[at].index for body in bodies]) for at in calls}
    varying = {at: column for at, column in callees.items() if len(set(column)) > 1}
    variation = Variation(shapes, [shapes.starts[index] for index in family], len(model))
    stub = _STUB + 2 * len(program.signature(family[0]).params)
    stub += _ARGUMENT * len(variation.offsets) + _REFERENCE * len(set(varying.values()))
    cost = len(family) * stub + _ARGUMENT * len(varying) + _ENTRY
    if not varying or sum([program.functions[index].size for index in family[1:]]) <= _WORTH * cost:
        return False
    for index, body in zip(family, bodies, strict=True):
        _call_by_reference(program, body, list(varying))
        program.store(index, program.pack(body), SIMILAR)
    return True


def _call_by_reference(program: Program, body: Body, places: list[int]) -> None:
    for at in reversed(places):
        call = body.instrs[at]
        reference = Instr(REF_FUNC, call.start, call.end)
        reference.index = call.index
        call.op, call.type, call.index = CALL_REF, program.module.funcs[call.index].type, 0
        body.instrs.insert(at, reference)
