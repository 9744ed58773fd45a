"""Shortens the way to a struct's field, and to an object that only one other holds."""

from functools import partial
from typing import Final

from wat_lsp.optimizer.code import mask_of
from wat_lsp.optimizer.cost import unsigned_size
from wat_lsp.optimizer.module_passes.unused import count_uses
from wat_lsp.optimizer.pipeline import REFERENCES
from wat_lsp.optimizer.program import Program
from wat_lsp.wasm.code import Body, Instr
from wat_lsp.wasm.instructions import OPS, Imm
from wat_lsp.wasm.ops import GLOBAL_GET
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.types import DefType

_ACCESSES: Final = mask_of(*[op for op in OPS.values() if op.imm == Imm.FIELD])


def generalize_accesses(program: Program) -> None:
    """Names each field by the highest type that has it, so that more code is alike."""
    has_subtypes = any(definition.supertypes for definition in program.module.types)
    users = program.having(_ACCESSES) if has_subtypes else []
    program.rewrite(users, partial(_generalized, program), REFERENCES)


def _generalized(program: Program, index: int) -> Body | None:
    body = program.body(index)
    changed = False
    for instr in body.instrs:
        named = instr.type
        if instr.op.imm == Imm.FIELD and named is not None:
            instr.type = _highest_with(named, instr.field)
            changed = changed or instr.type is not named
    return body if changed else None


def _highest_with(definition: DefType, field: int) -> DefType:
    wanted = definition.fields[field].type
    ancestor = definition
    while ancestor.supertypes and field < len(ancestor.supertypes[0].fields):
        ancestor = ancestor.supertypes[0]
        is_short = unsigned_size(ancestor.index) <= unsigned_size(definition.index)
        if ancestor.fields[field].type is wanted and is_short:
            definition = ancestor
    return definition


def nest_globals(program: Program) -> None:
    """Moves a global's initializer into that of the global which is its only user."""
    items = program.module.globals
    if not any(instr.op is GLOBAL_GET for item in items for instr in item.init or []):
        return
    uses = count_uses(program)[Space.GLOBAL]
    nested: set[int] = set()
    # From the last, so that each initializer is copied once.
    for index in reversed(range(len(items))):
        expression = items[index].init
        if expression is None or not uses[index] or index in nested:
            continue
        pending = expression[::-1]
        whole: list[Instr] = []
        while pending:
            instr = pending.pop()
            inner = items[instr.index].init if instr.op is GLOBAL_GET else None
            if inner is not None and uses[instr.index] == 1:
                nested.add(instr.index)
                pending += [each.copy() for each in reversed(inner[:-1])]
            else:
                whole.append(instr)
        expression[:] = whole
