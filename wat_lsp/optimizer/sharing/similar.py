"""Keeps one body for the functions that differ only in constants, which it takes as arguments."""

from typing import Final

from wat_lsp.optimizer.cost import function_size, unsigned_size
from wat_lsp.optimizer.node import BlockScope, Function, local_access, mark
from wat_lsp.optimizer.program import Program
from wat_lsp.optimizer.sharing.shapes import Shapes
from wat_lsp.optimizer.sharing.templates import Variation, call_to
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.ops import CALL, END, LOCAL_GET
from wat_lsp.wasm.types import Signature

SIMILAR: Final = "similar functions merged"
_MOST_PARAMETERS: Final = 64


def merge_similar_functions(program: Program) -> bool:
    groups = alike_groups(program)
    shapes = Shapes(program, [index for group in groups for index in group])
    changed = False
    for group in groups:
        for family in families(program, shapes, group):
            changed = (len(family) > 1 and _merge(program, shapes, family)) or changed
    return changed


def alike_groups(program: Program) -> list[list[int]]:
    """Returns the functions that have one signature and, going by a hash, the same operators."""
    alike: dict[tuple[object, ...], list[int]] = {}
    for index in sorted(program.functions.keys() - program.kept):
        code, signature = program.functions[index], program.signature(index)
        key = (code.skeleton, code.length, signature.params, signature.results)
        alike.setdefault(key, []).append(index)
    return [group for group in alike.values() if len(group) > 1]


def families(
    program: Program, shapes: Shapes, group: list[int], any_callee: bool = False
) -> list[list[int]]:
    """Divides a group into those that differ only in constants, or also in callees of one type."""
    funcs = program.module.funcs
    found: dict[tuple[object, ...], list[int]] = {}
    for index in group:
        body = program.body(index)
        start = shapes.starts[index]
        row = [
            funcs[instr.index].type if any_callee and instr.op is CALL else shapes.forms[at].shape
            for at, instr in enumerate(body.instrs, start)
        ]
        named = tuple([instr.index for instr in body.instrs if instr.op.imm == Imm.LOCAL])
        found.setdefault((tuple(body.locals), tuple(row), named), []).append(index)
    return list(found.values())


def _merge(program: Program, shapes: Shapes, family: list[int]) -> bool:
    model = program.read(family[0])
    variation = Variation(shapes, [shapes.starts[index] for index in family], len(model.code))
    if model.param_count + len(variation.offsets) > _MOST_PARAMETERS:
        return False
    shared = _generalize(model, variation)
    signature = Signature(tuple(shared.locals[: shared.param_count]), shared.scope.results)
    callee = len(program.module.funcs)
    stubs = [_stub(program.read(each), variation, callee, signature) for each in family]
    before = sum([program.functions[index].size for index in family])
    size = function_size(shared)
    after = size + unsigned_size(size) + 1 + program.type_cost(signature, -1)
    if after + sum([function_size(stub) for stub in stubs]) >= before:
        return False
    program.replace(program.declare(signature, family[0]), shared, SIMILAR)
    for index, stub in zip(family, stubs, strict=True):
        program.replace(index, stub, SIMILAR)
    return True


def _generalize(model: Function, variation: Variation) -> Function:
    function = model.copy()
    count = len(function.locals)
    added = [function.add_local(model.code[at].type) for at in variation.offsets]
    function.code = [
        variation.in_function(at, node, count) for at, node in enumerate(function.code)
    ]
    params = list(range(model.param_count))
    function.reorder_locals(params + added + list(range(model.param_count, count)))
    function.param_count += len(added)
    return function


def _stub(function: Function, variation: Variation, callee: int, signature: Signature) -> Function:
    """Returns what is left of a function: a call with its parameters and its constants."""
    count = function.param_count
    stub = Function(BlockScope((), function.scope.results), count, function.locals[:count])
    stub.names = function.names[:count]
    source = function.code[0].source
    stub.code = [local_access(LOCAL_GET, at, stub.locals[at], source) for at in range(count)]
    stub.code += [function.code[at].copy() for at in variation.offsets]
    stub.code += [call_to(callee, signature, source), mark(END, stub.scope, source)]
    return stub
