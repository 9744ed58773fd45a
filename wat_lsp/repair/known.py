"""Repairs for a call whose signature is not the one that WASI or the table is known to have."""

from collections.abc import Iterator
from typing import Final

from wat_lsp.diagnostics.codes import STACK_CODES
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.evidence import Sign, Slip
from wat_lsp.repair.facts import types_in_table
from wat_lsp.repair.scene import Scene
from wat_lsp.repair.signatures import written_header
from wat_lsp.syntax.code import Code
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.wasi import MODULES, imported_as

_MOST_CALLS: Final = 2
_MOST_TYPES: Final = 4


def propose(scene: Scene) -> Iterator[Candidate]:
    code = scene.code if scene.error.code in STACK_CODES else None
    if code is None:
        return
    calls = [at for at, instr in enumerate(code.instrs) if instr.op.calls]
    if any(one.module in MODULES for one in scene.module.imports):
        direct = [code.instrs[at].index for at in calls if code.instrs[at].op.imm == Imm.FUNC]
        for index in dict.fromkeys(direct):
            yield from _as_in_wasi(scene, index)
    indirect = [at for at in calls if code.instrs[at].op.imm == Imm.INDIRECT]
    indirect.sort(key=lambda at: abs(code.start(at) - scene.start))
    for position in indirect[:_MOST_CALLS]:
        yield from _as_in_table(scene, code, position)


def _as_in_wasi(scene: Scene, index: int) -> Iterator[Candidate]:
    function = imported_as(scene.module, index)
    if function is None or function.has_signature(scene.module.funcs[index].type.signature):
        return
    if header := written_header(scene, scene.module.funcs[index], index):
        plain = function.signature.clauses()
        clauses = " ".join(function.named_clauses()) if "$" in header.written() else plain
        yield Candidate(
            f"Import `{function.name}` with WASI's signature",
            header.revised(clauses),
            Slip.NOT_AS_IN_WASI,
            f"`{function.name}` is imported with another signature than WASI gives it",
            header.place,
            scene.error.code,
            advice=f"it is `{plain}`",
        )


def _as_in_table(scene: Scene, code: Code, position: int) -> Iterator[Candidate]:
    """Proposes the types of the table's functions for a call that gives no signature."""
    instr, head = code.instrs[position], code.head(position)
    if "(" in code.words(head):
        return
    types = types_in_table(scene, instr.index)
    types = [one for one in types if one.signature.params or one.signature.results]
    for type in types[:_MOST_TYPES]:
        clause = type.signature.clauses() if type.implicit else f"(type {type.spell()})"
        yield Candidate(
            f"Add {quote(clause)}",
            [Edit(head[1], head[1], f" {clause}")],
            Slip.NOT_AS_IN_TABLE + Sign.MADE_UP_TYPE.when(len(types) > _MOST_TYPES),
            f"this `{instr.op.name}` does not say which type of function it calls",
            head,
            scene.error.code,
            advice="without a signature, it calls a function of no parameters and no results",
        )
