"""Repairs for a stack that is a value short: they give one more, or take one fewer."""

from collections.abc import Iterator
from typing import Final

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.repair.arguments import Gaps
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.evidence import NO_EVIDENCE, Evidence, Sign, Slip
from wat_lsp.repair.lookalikes import GIVING_MORE, TAKING_FEWER, lookalikes
from wat_lsp.repair.operands import locals_that_fit, values_that_fit
from wat_lsp.repair.scene import Scene
from wat_lsp.repair.signatures import Types, header_of_callee, header_of_construct, spell
from wat_lsp.syntax.code import Code
from wat_lsp.syntax.stretch import expression_range
from wat_lsp.wasm import ops
from wat_lsp.wasm.blocks import FUNCTION
from wat_lsp.wasm.subtyping import all_match
from wat_lsp.wasm.types import F32, F64, I32, I64, UNKNOWN

_MOST_LOOKED_BACK: Final = 12
_MOST_LOOKED_BACK_FOR_A_TYPE: Final = 4


def leaving_more(scene: Scene, code: Code, position: int, signs: Evidence) -> Iterator[Candidate]:
    """Proposes ways to give the instruction at a position the values that it lacks."""
    error = scene.error
    expected, found, _ = scene.mismatch
    lacking = max(len(expected) - len(found), 1)
    wanted = list(dict.fromkeys(expected[at : at + lacking] for at in range(len(expected))))[:3]
    reach = _MOST_LOOKED_BACK_FOR_A_TYPE if error.code == "type-mismatch" else _MOST_LOOKED_BACK
    suspects = [position, *code.before(position, reach)]
    statements = 0
    for step, suspect in enumerate(suspects):
        instr = code.instrs[suspect]
        here = signs + Sign.STATEMENT_BETWEEN.times(statements)
        is_flat = not code.is_folded(suspect)
        is_statement = step > 0 and not code.pushes(suspect)
        if is_statement and _is_right_by_itself(code, suspect, position, not statements):
            here += Sign.RIGHT_BY_ITSELF
        if is_statement:
            for types in wanted:
                yield from giving(
                    scene, code, suspect, types, here + Sign.FOLDED_STATEMENT.when(not is_flat)
                )
        takes_values = code.pops(suspect) and not (instr.op.closes or instr.op.divides)
        # As a `br`, an earlier branch would only hide the error in dead code.
        takes_values = takes_values and not (step and instr.op is ops.BR_IF)
        if takes_values and (is_flat or not code.operands(suspect)):
            yield from taking_fewer(scene, code, suspect, here)
            if is_flat and not statements and (not step or code.pushes(suspect)):
                yield from _invented(scene, code, suspect, here)
        if is_statement:
            statements += 1
        if statements > 2:
            break
    op = code.instrs[position].op
    if (op.closes or op.divides) and error.code == "too-few-values":
        yield from _invented_result(scene, code, position)
    if error.code == "undeclared-result":
        opener = suspects[1]
        yield from giving(scene, code, opener, expected, NO_EVIDENCE)
        title = f"Add `unreachable` after {code.describe(opener)}"
        yield Candidate(title, [code.follow(opener, "unreachable")], Slip.UNREACHABLE_MISSING)


def _is_right_by_itself(code: Code, statement: int, needy: int, is_nearest: bool) -> bool:
    """Returns whether nothing shows that a statement was to give a later instruction its value.

    A call's or a block's result is declared elsewhere, and so is easily forgotten. A `local.set`
    may be meant as a `local.tee`, but a condition is likelier forgotten.
    """
    op, taker = code.instrs[statement].op, code.instrs[needy].op
    lacks_operands = code.is_folded(statement) and not code.operands(statement)
    if op.calls or op.opens or (lacks_operands and is_nearest):
        return False
    return op is not ops.LOCAL_SET or taker.closes or taker.divides or taker in (ops.IF, ops.BR_IF)


def giving(
    scene: Scene, code: Code, position: int, types: Types, signs: Evidence
) -> Iterator[Candidate]:
    """Proposes ways for an instruction that leaves nothing to give the values that are wanted."""
    instr = code.instrs[position]
    if instr.op.opens:
        header = header_of_construct(scene, code, position)
    else:
        header = header_of_callee(scene, code, position)
    if header and not instr.op.terminates:
        signs += Sign.SEEN_FROM_OUTSIDE + Sign.MADE_UP_TYPE.when(UNKNOWN in types)
        for results in _meant_results(code, types):
            yield from header.with_results(results, Slip.RESULT_MISSING + signs)
    elif instr.op is ops.LOCAL_SET:
        yield from lookalikes(code, position, GIVING_MORE, signs)
    elif instr.op is ops.DROP:
        message = "this drops a value that is still needed"
        head = code.head(position)
        edits = code.unwrap(position)
        yield Candidate("Remove the `drop`", edits, Slip.DROP_EXTRA + signs, message, head)


def _meant_results(code: Code, wanted: Types) -> list[Types]:
    """Returns the likeliest results that fit what is wanted, which may be any type."""
    if wanted == (UNKNOWN,):
        references = [
            type for type in (*code.func.type.signature.results, *code.locals) if type.heap
        ]
        return [(type,) for type in dict.fromkeys([*references[:2], I32, I64, F32, F64])]
    if len(wanted) == 1 and wanted[0].heap is not None and wanted[0].nullable:
        return [(wanted[0].with_null(False),), wanted]
    return [tuple(I32 if type is UNKNOWN else type for type in wanted)]


def taking_fewer(scene: Scene, code: Code, position: int, signs: Evidence) -> Iterator[Candidate]:
    """Proposes to remove an instruction, or ways for it to take one value fewer."""
    instr = code.instrs[position]
    earlier = code.before(position, 1)
    head = code.head(position)
    if instr.op.opens:
        return
    is_repeated = bool(earlier) and code.words(code.head(earlier[0])) == code.words(head)
    if is_repeated or instr.op is ops.DROP:
        message = (
            "this repeats the instruction before it" if is_repeated else "nothing to drop here"
        )
        title = f"Remove {code.describe(position)}"
        rule = Slip.CODE_REPEATED if is_repeated else Slip.DROP_EXTRA
        yield Candidate(title, code.unwrap(position), rule + signs, message, head)
    yield from lookalikes(code, position, TAKING_FEWER, signs)
    if header := header_of_callee(scene, code, position):
        evidence = Slip.PARAMETER_EXTRA + signs
        yield from header.without_param(len(header.signature.params) - 1, evidence)


def _invented(scene: Scene, code: Code, position: int, signs: Evidence) -> Iterator[Candidate]:
    """Adds the value that a flat instruction lacks, before one of those that it finds."""
    wanted = code.pops(position)
    stack = code.stack(position)[-len(wanted) :]
    given = stack[len(stack) - len(wanted) + 1 :] if len(stack) >= len(wanted) else stack
    types = tuple(value.type for value in given)
    lacking = len(wanted) - len(given)
    places = [
        index
        for index in reversed(range(len(given) + 1))
        if all_match(types, wanted[:index] + wanted[index + lacking :])
    ]
    gaps = Gaps(scene, code, position, [value.source for value in given], places)
    for index in gaps.places:
        is_last = index == len(given)
        where = code.range(position) if is_last else expression_range(code, given[index].source)
        if where is None:
            continue
        missing = wanted[index : index + lacking]
        for written in values_that_fit(code, missing, gaps.name_at(index))[:1]:
            edits = [code.source.insert_before(where[0], one) for one in written]
            message = f"{code.describe(position)} may lack {spell(*missing)} before this"
            place = code.head(code.starting_at(where[0]) or position)
            title = f"Insert {quote(' '.join(written))}{gaps.describe(index)}"
            advice = locals_that_fit(code, missing) if scene.error.code == "too-few-values" else ""
            yield Candidate(title, edits, Slip.VALUE_MISSING + signs, message, place, advice=advice)


def _invented_result(scene: Scene, code: Code, end: int) -> Iterator[Candidate]:
    missing = scene.mismatch.expected[len(scene.mismatch.found) :]
    last = code.before(end, 1)
    advice = locals_that_fit(code, missing)
    for written in values_that_fit(code, missing)[:2]:
        title = f"Insert {quote(' '.join(written))}"
        message = f"{spell(*missing)} is missing after this"
        if last:
            edits = [code.follow(last[0], one) for one in written]
            stop = code.range(last[0])[1]
            place = code.head(last[0]) if not code.is_folded(last[0]) else (stop - 1, stop)
            yield Candidate(title, edits, Slip.VALUE_MISSING, message, place, advice=advice)
        elif code.openers[end] == FUNCTION:
            at = code.instrs[end].start
            edits = [Edit(at, at, f" ({one})") for one in written]
            yield Candidate(title, edits, Slip.VALUE_MISSING, advice=advice)
