"""Repairs for too many or too few values on the stack."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Final

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.evidence import NO_EVIDENCE, Evidence, Sign, Slip
from wat_lsp.repair.facts import own_entry_name
from wat_lsp.repair.lookalikes import TAKING_FEWER, TAKING_MORE, lookalikes
from wat_lsp.repair.operands import missing_operand, surplus_operand
from wat_lsp.repair.scene import Scene
from wat_lsp.repair.shortage import giving, leaving_more, taking_fewer
from wat_lsp.repair.signatures import header_of_construct, likely_results, spell
from wat_lsp.repair.surplus import dropping_results, leaving_fewer
from wat_lsp.syntax.code import Code, Value
from wat_lsp.wasm import ops
from wat_lsp.wasm.blocks import FUNCTION
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.subtyping import all_match
from wat_lsp.wasm.types import UNKNOWN

_CODES: Final = ("too-many-values", "too-few-values", "type-mismatch", "undeclared-result")
_REACH: Final = 24  # instructions


def propose(scene: Scene) -> Iterator[Candidate]:
    error = scene.error
    if error.code == "missing-else" and scene.code:
        yield from _without_result(scene, scene.code)
    code = scene.code if error.code in _CODES and scene.mismatch.noticed_at >= 0 else None
    position = code.starting_at(scene.mismatch.noticed_at) if code else None
    if code is None or position is None:
        return
    stack = code.stack(position)
    yield from _miscounted_forms(scene, code, position, stack)
    if error.code == "too-many-values":
        yield from _other_results(scene, code, position, stack)
        yield from dropping_results(code, stack)
        yield from leaving_fewer(
            scene, code, _statement_of_leftover(code, position, stack), NO_EVIDENCE
        )
    elif error.code != "type-mismatch":
        yield from _other_results(scene, code, position, stack)
        yield from _block_params(scene, code, position)
        yield from leaving_more(scene, code, position, NO_EVIDENCE)
    elif len(stack) > len(scene.mismatch.expected):
        # A value too many or too few shifts the others, and that shows as a wrong type.
        types = tuple(value.type for value in stack[-len(scene.mismatch.expected) - 1 :])
        without = [types[:at] + types[at + 1 :] for at in range(1, len(types))]
        if any(all_match(rest, scene.mismatch.expected) for rest in without):
            yield from leaving_fewer(
                scene, code, code.before(position, _REACH // 3), Sign.SHOWS_AS_A_WRONG_TYPE
            )
        yield from leaving_more(scene, code, position, Sign.SHOWS_AS_A_WRONG_TYPE)
    elif not code.instrs[position].op.closes:
        yield from leaving_more(scene, code, position, Sign.SHOWS_AS_A_WRONG_TYPE)


def _miscounted_forms(
    scene: Scene, code: Code, position: int, stack: list[Value]
) -> Iterator[Candidate]:
    """Proposes repairs for folded instructions with too many or too few operands of their own."""
    suspects = [position, *code.before(position, _REACH)]
    if scene.error.code == "too-many-values":
        suspects = _statement_of_leftover(code, position, stack)
    for suspect in suspects:
        instr = code.instrs[suspect]
        if instr.fold_start < 0 or instr.op.divides or instr.op is ops.INVALID:
            continue
        if instr.op.opens and instr.op is not ops.IF:
            continue
        operands = code.operands(suspect)
        given = sum(len(code.pushes(operand)) for operand in operands)
        if given > len(code.pops(suspect)):
            yield from surplus_operand(scene, code, suspect, operands)
            yield from lookalikes(code, suspect, TAKING_MORE, Sign.MENDS_THE_COUNT)
        elif given < len(code.pops(suspect)) and (operands or suspect == position):
            yield from missing_operand(scene, code, suspect, operands)
            yield from lookalikes(code, suspect, TAKING_FEWER, Sign.ONE_OPERAND_SHORT)
            wanted = code.pops(suspect)
            if instr.op is ops.DROP and operands:
                yield from taking_fewer(scene, code, suspect, Sign.MENDS_THE_COUNT)
            for index, operand in enumerate(operands):
                if not code.pushes(operand):
                    types = wanted[index : index + len(wanted) - given] or wanted[-1:]
                    yield from giving(scene, code, operand, types, Sign.MENDS_THE_COUNT)
        elif given < len(code.pops(suspect)) and code.is_operand(suspect):
            yield from missing_operand(scene, code, suspect, operands)
            yield from lookalikes(code, suspect, TAKING_FEWER, Sign.ONE_OPERAND_SHORT)


def _statement_of_leftover(code: Code, end: int, stack: list[Value]) -> list[int]:
    """Returns the code from each value that may be left over up to where its statement ends."""
    found: dict[int, None] = {}
    for value in stack[:3]:
        position = value.source
        if code.openers[position] != code.openers[end]:
            continue  # a parameter of the block
        found[position] = None
        # What it is made of, since that may have taken too few values.
        found.update(dict.fromkeys(code.operands(position)))
        height = 0
        for _ in range(10 * _REACH):
            position = code.next(position)
            if position >= end:
                break
            found[position] = None
            height += len(code.pushes(position)) - len(code.pops(position))
            if height <= 0 and not code.pushes(position):
                break
    return list(found)


def _other_results(
    scene: Scene, code: Code, position: int, stack: list[Value]
) -> Iterator[Candidate]:
    """Proposes that a construct declares the values that it is given as its results."""
    instr = code.instrs[position]
    is_end = instr.op.closes or instr.op.divides
    if not (is_end or instr.op is ops.RETURN or instr.op.imm in (Imm.LABEL, Imm.LABELS)):
        return
    header = header_of_construct(scene, code, code.label_of(position))
    types = tuple(value.type for value in stack)
    if header is None or (is_end and not code.before(position, 1) and not stack):
        return  # an empty body says nothing of its results
    declared = header.signature.results
    if not is_end:
        types = types if instr.op in (ops.BR, ops.RETURN) else types[:-1]
    last = code.before(position, 1)
    is_last_value = not stack or (bool(last) and stack[-1].source == last[0])
    if declared and types:
        evidence: Evidence = Slip.RESULTS_MISCOUNTED
    elif declared:
        is_function = code.label_of(position) == FUNCTION
        doubt = Sign.RETURNS_A_VALUE.when(is_function and _returns_a_value(code, position))
        is_entry = is_function and bool(own_entry_name(scene))
        evidence = Slip.RESULT_EXTRA + doubt + Sign.ENTRY_HAS_NO_RESULT.when(is_entry)
    else:
        evidence = Slip.RESULT_MISSING
    evidence += Sign.SEVERAL_RESULTS.when(len(types) > 1)
    evidence += Sign.CODE_AFTER_THE_VALUE.when(not is_last_value)
    for results in likely_results(code, types):
        yield from header.with_results(results, evidence)


def _returns_a_value(code: Code, besides: int) -> bool:
    returns = (at for at, instr in enumerate(code.instrs) if instr.op is ops.RETURN)
    return any(at != besides and any(map(code.pushes, code.before(at, 1))) for at in returns)


def _without_result(scene: Scene, code: Code) -> Iterator[Candidate]:
    opener = code.starting_at(scene.start)
    if opener is None or code.instrs[opener + 1].op.closes:
        return
    if header := header_of_construct(scene, code, opener):
        yield from header.with_results(header.signature.params, Slip.RESULT_EXTRA)


def _block_params(scene: Scene, code: Code, position: int) -> Iterator[Candidate]:
    """Proposes parameters for a block whose code takes values from outside it."""
    opener = code.openers[position]
    if opener == FUNCTION or code.instrs[opener].detail.signature.params:
        return
    outside = code.stack(opener)
    outside = outside[:-1] if code.instrs[opener].op is ops.IF else outside
    header = header_of_construct(scene, code, opener)
    if header is None or not outside:
        return
    height = lowest = 0
    inner = opener + 1
    while not (code.instrs[inner].op.closes or code.instrs[inner].op.divides):
        height -= len(code.pops(inner))
        lowest = min(lowest, height)
        height += len(code.pushes(inner))
        inner = code.next(inner)
    lacking = max(-lowest, len(header.signature.results) - height if not lowest else 0)
    types = tuple(value.type for value in outside[-max(lacking, 1) :])
    if UNKNOWN not in types:
        for candidate in header.with_param(0, spell(*types), Slip.BLOCK_PARAMETER_MISSING):
            yield candidate
            yield from _dropped_in_other_arm(code, opener, inner, len(types), candidate)
        if not header.signature.results and height == 0:
            clauses = f"(param {spell(*types)}) (result {spell(*types)})"
            title = f"Declare {quote(clauses)} on {header.subject}"
            yield Candidate(title, header.rewritten(clauses), Slip.BLOCK_SIGNATURE_MISSING)


def _dropped_in_other_arm(
    code: Code, opener: int, arm_end: int, count: int, with_params: Candidate
) -> Iterator[Candidate]:
    """Proposes also to drop an `if`'s new parameters in an else arm that has no use for them."""
    divider, first = code.instrs[arm_end], arm_end + 1
    if divider.op is not ops.ELSE or code.instrs[first].op.closes:
        return
    start = min(code.range(position)[0] for position in range(first, code.closers[opener]))
    drop = code.source.insert_before(start, code.styled(opener, "drop"))
    yield replace(
        with_params,
        title=f"{with_params.title}, and `drop` to its else arm",
        edits=[*with_params.edits, Edit(start, start, drop.text * count)],
        evidence=with_params.evidence + Sign.DROPS_IN_OTHER_ARM,
    )
