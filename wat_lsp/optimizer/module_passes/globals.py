"""Makes constants of globals that never change, and drops the writes that nothing reads."""

from functools import partial
from typing import Final

from wat_lsp.optimizer.cost import node_size
from wat_lsp.optimizer.node import CodeNode, constant
from wat_lsp.optimizer.passes.constants import shortest_size
from wat_lsp.optimizer.program import Program, constant_expressions
from wat_lsp.text.references import unpack_use
from wat_lsp.wasm.code import Body, Instr, sole_literal
from wat_lsp.wasm.evaluate import fold
from wat_lsp.wasm.module import Global, Module
from wat_lsp.wasm.ops import DROP, GLOBAL_GET, GLOBAL_SET
from wat_lsp.wasm.spaces import Space

GLOBALS: Final = "constants and globals"
DECLARATION: Final = 3  # a global's type, mutability and `end`
SECTION: Final = 3


def simplify_globals(program: Program) -> bool:
    module = program.module
    reads, writes = _count_accesses(program)
    _fold_expressions(module)
    shared = program.exported(Space.GLOBAL)
    for expression in constant_expressions(module):
        for instr in expression:
            if instr.op is GLOBAL_GET:
                shared.add(instr.index)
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
        freed = DECLARATION + SECTION + node_size(value) if is_private else 0
        if reads[index] * (shortest_size(value) - 2) <= freed:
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
        if any(instr.op is GLOBAL_GET or _is_binary(instr) for instr in expression):
            expression[:] = _folded(module, expression)


def _folded(module: Module, expression: list[Instr]) -> list[Instr]:
    folded: list[Instr] = []
    for instr in expression:
        known = _known_value(module.globals[instr.index]) if instr.op is GLOBAL_GET else None
        if known is not None and node_size(known) <= 4:
            instr = Instr(known.op, instr.start, instr.end)
            instr.value = known.value
        elif _is_binary(instr) and folded[-2].op.is_literal and folded[-1].op.is_literal:
            value = fold(instr.op, [folded[-2].value, folded[-1].value])
            if value is not None:
                instr = Instr(folded[-2].op, instr.start, instr.end)
                instr.value = value
                del folded[-2:]
        folded.append(instr)
    return folded


def _is_binary(instr: Instr) -> bool:
    return instr.op.signature is not None and len(instr.op.signature.params) == 2
