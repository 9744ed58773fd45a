"""Repairs for a stack that has a value too many: they drop it, take it, or never give it."""

from collections.abc import Iterator
from typing import Final

from wat_lsp.diagnostics.wording import quote
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.evidence import Evidence, Sign, Slip
from wat_lsp.repair.lookalikes import TAKING_MORE, lookalikes
from wat_lsp.repair.scene import Scene
from wat_lsp.repair.signatures import header_of_callee, header_of_construct, spell
from wat_lsp.syntax.code import Code, Value
from wat_lsp.syntax.stretch import expression_range
from wat_lsp.wasm import ops
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.subtyping import all_match
from wat_lsp.wasm.types import UNKNOWN

_MOST_DROPS: Final = 4
_MOST_SUSPECTS: Final = 48


def leaving_fewer(
    scene: Scene, code: Code, suspects: list[int], signs: Evidence
) -> Iterator[Candidate]:
    """Proposes ways for the instructions at some positions to leave one value fewer."""
    left = {scene.range(related.span) for related in scene.error.related}
    for position in suspects[:_MOST_SUSPECTS]:
        pushed = code.pushes(position)
        if not pushed:
            if not code.is_folded(position):
                yield from _another_param(scene, code, position, signs)
            continue
        instr = code.instrs[position]
        is_left = code.head(position) in left or position == suspects[0]
        if instr.op is ops.LOCAL_TEE or not code.is_folded(position):
            surplus = len(scene.mismatch.found) - len(scene.mismatch.expected)
            if surplus != 1 or not instr.op.name.endswith(".get"):
                yield from lookalikes(code, position, TAKING_MORE, signs)
        if code.is_operand(position):
            continue
        has_effect = instr.op.imm in (Imm.FUNC, Imm.INDIRECT, Imm.MEMORY, Imm.TABLE, Imm.LABEL)
        is_update = instr.op.atomic and len(code.pops(position)) > 1
        has_effect = has_effect or instr.op.calls or is_update
        if (is_left or has_effect) and len(pushed) <= _MOST_DROPS:
            is_block = instr.op.opens
            doubt = Sign.VALUE_OF_A_BLOCK if is_block else Sign.VALUE_WITHOUT_EFFECT
            yield _drop(code, position, signs + doubt.when(not has_effect))
        one_result_fewer = Slip.RESULT_EXTRA + Sign.SEEN_FROM_OUTSIDE + signs
        if header := header_of_callee(scene, code, position):
            yield from header.with_results(pushed[:-1], one_result_fewer)
            if not code.is_folded(position):
                yield from _another_param(scene, code, position, signs)
        elif instr.op.opens and (header := header_of_construct(scene, code, position)):
            last = code.instrs[code.closers[position] - 1].op
            signs_of_block = Sign.NEVER_GIVEN.when(last.terminates)
            yield from header.with_results(pushed[:-1], one_result_fewer + signs_of_block)
        if not has_effect and not instr.op.opens and instr.op is not ops.LOCAL_TEE:
            yield from _removal(code, position, signs, is_left)


def dropping_results(code: Code, stack: list[Value]) -> Iterator[Candidate]:
    """Proposes to drop the results of several calls, if nothing else is left over."""
    calls = [value.source for value in stack]
    are_statements = all(code.instrs[at].op.calls and not code.is_operand(at) for at in calls)
    if len(set(calls)) == len(calls) > 1 and are_statements:
        edits = [edit for at in calls for edit in code.apply_to(at, "drop")]
        yield Candidate(f"Drop the results of the {len(calls)} calls", edits, Slip.DROP_MISSING)


def _drop(code: Code, position: int, signs: Evidence) -> Candidate:
    values = len(code.pushes(position))
    edits = [code.follow(position, "drop")] * values
    edits = code.apply_to(position, "drop") if values == 1 else edits
    title = "Drop the unused value" if values == 1 else f"Drop the {values} unused values"
    message = f"nothing takes what {code.describe(position)} leaves"
    start, end = code.range(position)
    is_long = "\n" in code.text[start:end]
    related = (((end - 1, end), "its value is left here"),) if is_long else ()
    head = code.head(position)
    return Candidate(title, edits, Slip.DROP_MISSING + signs, message, head, related=related)


def _removal(code: Code, position: int, signs: Evidence, is_left: bool) -> Iterator[Candidate]:
    where = expression_range(code, position)
    if where is None:
        return
    words = code.words(where)
    earlier = code.before(position, 1)
    twin = expression_range(code, earlier[0]) if earlier and not code.pops(position) else None
    is_repeated = twin is not None and code.words(twin) == words
    is_repeated = (
        is_repeated or code.words((max(where[0] - 400, 0), where[0]))[-len(words) :] == words
    )
    if code.pops(position) and not is_left and not is_repeated:
        return
    is_constant = code.instrs[position].op.is_literal
    evidence = Slip.CODE_REPEATED + signs
    if not is_repeated:
        evidence = Slip.VALUE_EXTRA + signs
        evidence += Sign.REMOVES_MORE_THAN_A_CONSTANT.when(not is_constant)
    what = "repeats the code before it" if is_repeated else "may be one value too many"
    title = f"Remove {quote(' '.join(code.text[slice(*where)].split()))}"
    yield Candidate(title, [code.source.replace(*where, "")], evidence, f"this {what}", where)


def _another_param(scene: Scene, code: Code, position: int, signs: Evidence) -> Iterator[Candidate]:
    header = header_of_callee(scene, code, position)
    if header is None:
        return
    params = header.signature.params
    evidence = Slip.PARAMETER_MISSING + signs
    stack = code.stack(position)[-len(code.pops(position)) - 1 :]
    types = tuple(value.type for value in stack)[: len(params) + 1]
    for index in reversed(range(len(types))):
        if all_match(types[:index] + types[index + 1 :], params) and types[index] is not UNKNOWN:
            yield from header.with_param(index, spell(types[index]), evidence)
            return
