"""Makes constants of globals that never change, and globals of long constants that recur."""

from functools import partial
from typing import Final

from wat_lsp.optimizer.cost import node_size
from wat_lsp.optimizer.node import ALL_OPS, CodeNode, constant
from wat_lsp.optimizer.passes.constants import shortest_form
from wat_lsp.optimizer.program import Program, constant_expressions
from wat_lsp.text.references import unpack_use
from wat_lsp.wasm.code import Body, Instr, sole_literal
from wat_lsp.wasm.evaluate import fold
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.module import Global, Module
from wat_lsp.wasm.ops import DROP, END, GLOBAL_GET, GLOBAL_SET
from wat_lsp.wasm.spaces import Space

GLOBALS: Final = "constants and globals"
_DECLARATION: Final = 3  # a global's type, mutability and `end`
_SECTION: Final = 3
_OPERATOR_COUNT: Final = len(ALL_OPS)


def simplify_globals(program: Program) -> bool:
    module = program.module
    reads, writes = _count_accesses(program)
    _fold_expressions(module)
    shared = {export.index for export in module.exports if export.space == Space.GLOBAL}
    for expression in constant_expressions(module):
        shared.update(instr.index for instr in expression if instr.op is GLOBAL_GET)
    unread: set[int] = set()
    fixed: list[int] = []
    values: dict[int, CodeNode] = {}
    for index, item in enumerate(module.globals):
        is_private = not item.imported and index not in shared
        if is_private and not reads[index]:
            if writes[index]:
                unread.add(index)
        elif is_private and item.mutable and not writes[index]:
            item.mutable = False
            fixed.append(index)
        value = _known_value(item)
        if value is None or not reads[index]:
            continue
        # The last global takes its section with it, and so the benefit of the doubt.
        freed = _DECLARATION + _SECTION + node_size(value) if is_private else 0
        size = sum(node_size(each) for each in shortest_form(value))
        if reads[index] * (size - 2) <= freed:
            values[index] = value
    program.stale.update(program.naming(Space.GLOBAL, fixed))
    users = program.naming(Space.GLOBAL, [*unread, *values])
    return program.rewrite(users, partial(_without_globals, program, unread, values), GLOBALS)


def _count_accesses(program: Program) -> tuple[list[int], list[int]]:
    """Returns how often code reads each global, and how often it writes to it."""
    reads = [0] * len(program.module.globals)
    writes = [0] * len(reads)
    for code in program.functions.values():
        for key, count in code.uses.items():
            space, index = unpack_use(key)
            if space == Space.GLOBAL:
                sets = code.global_sets.get(index, 0)
                reads[index] += count - sets
                writes[index] += sets
    return reads, writes


def _without_globals(
    program: Program, unread: set[int], values: dict[int, CodeNode], index: int
) -> Body:
    body = program.body(index)
    for instr in body.instrs:
        if instr.op is GLOBAL_SET and instr.index in unread:
            instr.op, instr.index = DROP, 0
        elif instr.op is GLOBAL_GET and instr.index in values:
            value = values[instr.index]
            instr.op, instr.index, instr.value = value.op, 0, value.value
    return body


def _known_value(item: Global) -> CodeNode | None:
    literal = None if item.mutable else sole_literal(item.init)
    return constant(literal.op, literal.value, literal) if literal else None


def _fold_expressions(module: Module) -> None:
    """Evaluates constant expressions where that is no longer; globals come first, in order."""
    for expression in constant_expressions(module):
        folded: list[Instr] = []
        for instr in expression:
            known = _known_value(module.globals[instr.index]) if instr.op is GLOBAL_GET else None
            operands = folded[-2:]
            if known is not None and node_size(known) <= 4:
                instr = Instr(known.op, instr.start, instr.end)
                instr.value = known.value
            elif len(operands) == 2 and all(each.op.is_literal for each in operands):
                value = (
                    fold(instr.op, [each.value for each in operands]) if _is_binary(instr) else None
                )
                if value is not None:
                    del folded[-2:]
                    instr = Instr(operands[0].op, instr.start, instr.end)
                    instr.value = value
            folded.append(instr)
        expression[:] = folded


def _is_binary(instr: Instr) -> bool:
    return instr.op.signature is not None and len(instr.op.signature.params) == 2


def pool_in_globals(program: Program) -> None:
    module = program.module
    owners = sorted(program.functions.keys() - program.kept)
    literals = program.survey(owners, partial(_long_literals, program))
    counts: dict[int, int] = {}
    for found in literals.values():
        for key, count in found.items():
            counts[key] = counts.get(key, 0) + count
    gains = {key: _gain(key, count) for key, count in counts.items() if count > 1}
    chosen = sorted([key for key in gains if gains[key] > 0], key=lambda key: -gains[key])
    # Only the globals with one-byte indices pay.
    chosen = chosen[: max(0x80 - len(module.globals), 0)]
    reads, writes = _count_accesses(program)
    named = [index for index, count in enumerate(reads) if count or writes[index]]
    named += [export.index for export in module.exports if export.space == Space.GLOBAL]
    has_section = any(not module.globals[index].imported for index in named)
    if sum(gains[key] for key in chosen) <= (1 if has_section else _SECTION):
        return
    places: dict[int, int] = {}
    for key in chosen:
        literal = _literal(key)
        item = Global(literal.type)
        item.init = [literal.source, Instr(END)]
        places[key] = len(module.globals)
        module.globals.append(item)
    users = [index for index, found in literals.items() if not places.keys().isdisjoint(found)]
    program.rewrite(users, partial(_with_globals, program, places), GLOBALS)


def _key(literal: Instr) -> int:
    return literal.value * _OPERATOR_COUNT + literal.op.number


def _literal(key: int) -> CodeNode:
    source = Instr(ALL_OPS[key % _OPERATOR_COUNT])
    source.value = key // _OPERATOR_COUNT
    return constant(source.op, source.value, source)


def _gain(key: int, count: int) -> int:
    size = node_size(_literal(key))
    return count * (size - 2) - size - _DECLARATION


def _is_long(instr: Instr) -> bool:
    """Returns whether it is a literal that may take more bytes than a `global.get`."""
    kind = instr.op.imm
    return instr.op.is_literal and (instr.value >= 0x40 or (kind != Imm.I32 and kind != Imm.I64))


def _long_literals(program: Program, index: int) -> dict[int, int]:
    counts: dict[int, int] = {}
    for instr in program.body(index).instrs:
        if _is_long(instr):
            key = _key(instr)
            counts[key] = counts.get(key, 0) + 1
    return counts


def _with_globals(program: Program, places: dict[int, int], index: int) -> Body:
    body = program.body(index)
    for instr in body.instrs:
        place = places.get(_key(instr), -1) if _is_long(instr) else -1
        if place >= 0:
            instr.op, instr.index, instr.value = GLOBAL_GET, place, 0
    return body
