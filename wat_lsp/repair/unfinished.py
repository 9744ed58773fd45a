"""Explains an error at the end of a function by the code that is not written yet.

A function's *tail* is the run of `)` that ends it, which an editor adds before the code is there.
"""

import re
from collections.abc import Iterator
from typing import Final

from wat_lsp.analysis.field import Field
from wat_lsp.diagnostics.codes import STACK_CODES
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.payloads import Mismatch
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.evidence import NO_EVIDENCE, Evidence, Sign, Slip
from wat_lsp.repair.operands import appended
from wat_lsp.repair.scene import Scene
from wat_lsp.syntax.code import Code
from wat_lsp.text.buffer import Buffer
from wat_lsp.text.scanner import Scanner, Token
from wat_lsp.wasm import ops
from wat_lsp.wasm.blocks import FUNCTION
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.source import FILE_START

_LONGEST_TAIL: Final = 2_000
_TAKES_WHAT_WAITS: Final = re.compile(r"\n[ \t]*(?:drop|if|local\.set|\(drop\))(?!\w)")


def propose(scene: Scene) -> Iterator[Candidate]:
    """Proposes `unreachable` in each place of the tail where the stack is not right yet."""
    is_of_stack = scene.error.code in STACK_CODES and scene.field.body_start >= 0
    code = scene.code if is_of_stack else None
    position = _in_tail(code, scene.error) if code else None
    if code is None or position is None:
        return
    places = dict.fromkeys(_in_tail(code, error) for error in scene.errors)
    edits = [_placeholder(code, at) for at in places if at is not None]
    # A value that was left over may have stood in for the results of what is around it.
    outer = [code.closers[at] for at in code.around(position) if at != FUNCTION]
    outer = [at for at in [*outer, len(code.instrs) - 1] if at > position and at not in places]
    # It is tried now, since in a long function its cheaper rivals would spend the budget.
    outcome = scene.attempt(edits)
    if outcome is not None and outcome.added:
        edits += [_placeholder(code, at) for at in outer if code.is_paren(at)]
    evidence: Evidence = Slip.NOT_WRITTEN_YET + Sign.BODY_IS_EMPTY.when(len(code.instrs) == 1)
    closer = None
    # Where a value is missing, an unused variable rather shows which.
    if code.is_paren(position) and scene.error.code in ("too-many-values", "type-mismatch"):
        evidence += _signs_of_more_to_come(scene, code, position)
        if not code.source.is_one_line(scene.start, code.start(position)):
            closer = code.head(position)
    elif scene.error.code == "type-mismatch":
        # The instruction has taken a value that waits for another.
        closer = code.end(position) - 1, code.end(position)
        evidence += Sign.STATEMENT_MAY_GO_ON
        evidence += Sign.CLOSER_STANDS_APART.when(code.source.starts_line(closer[0]))
    # The else arm of an open `if` is still to come too.
    heads = tuple(code.head(at) for at in code.around(position) if at != FUNCTION)
    title = "Put `unreachable` where code is still to come"
    yield Candidate(title, edits, evidence, place=closer, in_hand=heads)


def waiting_behind(text: Buffer, errors: list[Diagnostic]) -> set[Diagnostic]:
    """Returns a field's errors that say only that values wait behind a half-typed last word."""
    stops = [error.span.end for error in errors if error.code not in STACK_CODES]
    field = errors[0].span.origin
    if not stops or not isinstance(field, Field) or field.end - max(stops) > _LONGEST_TAIL:
        return set()
    if not _is_tail(text.slice(max(stops), field.end)):
        return set()
    return {error for error in errors if field.offset + _noticed_at(error) >= max(stops)}


def _is_tail(text: str) -> bool:
    scanner = Scanner(text, FILE_START)
    scanner.advance()
    while scanner.kind == Token.CLOSE:
        scanner.advance()
    return scanner.kind == Token.END


def _noticed_at(error: Diagnostic) -> int:
    return error.payload.noticed_at if isinstance(error.payload, Mismatch) else -1


def _in_tail(code: Code, error: Diagnostic) -> int | None:
    """Returns the instruction that met an error's values, if more code in the tail may mend it."""
    position = code.starting_at(_noticed_at(error))
    if position is None:
        return None
    instr = code.instrs[position]
    lacks_operands = code.is_folded(position) and (
        error.code == "too-few-values" or len(code.operands(position)) < len(code.pops(position))
    )
    if code.is_paren(position):
        closer = instr.start
    elif lacks_operands and not (instr.op.opens or instr.op.divides):
        closer = instr.fold_end - 1
    else:
        return None
    return position if _is_tail(code.text[closer:]) else None


def _placeholder(code: Code, position: int) -> Edit:
    if not code.is_paren(position):
        return appended(code, position, code.operands(position), "(unreachable)")
    if last := code.before(position, 1):
        return code.follow(last[0], "unreachable")
    source, closer = code.source, code.start(position)
    if not source.starts_line(closer):
        return Edit(closer, closer, " (unreachable)")
    return Edit(closer, closer, f"{source.style.unit}unreachable{source.separator(closer)}")


def _signs_of_more_to_come(scene: Scene, code: Code, end: int) -> Evidence:
    used = {instr.index for instr in code.instrs if instr.op.imm == Imm.LOCAL}
    unused = [index for index in range(len(code.locals)) if index not in used]
    signs = NO_EVIDENCE
    if unused and scene.error.code == "too-many-values":
        is_local = unused[-1] >= len(code.func.type.signature.params)
        signs += Sign.LOCAL_NOT_USED_YET if is_local else Sign.PARAMETER_NOT_USED_YET
    for last in code.before(end, 1):
        op = code.instrs[last].op
        is_fetch = op.is_literal or op is ops.LOCAL_GET or op is ops.GLOBAL_GET
        signs += Sign.ENDS_WITH_A_FETCH.when(is_fetch and not code.is_folded(last))
    stack = code.stack(end)
    oldest = min((value.source for value in stack), default=end)
    statements = (at for at in code.before(end, end - oldest) if not code.pushes(at))
    statement = next(statements, -1)
    signs += Sign.CODE_AFTER_THE_VALUE.when(statement > oldest)
    waiting = sum(value.source > statement for value in stack)
    is_in_progress = statement < oldest or waiting > len(scene.mismatch.expected)
    may_go_on = is_in_progress and _leaves_values_waiting(scene, code)
    signs += Sign.STATEMENT_MAY_GO_ON.when(may_go_on)
    signs += Sign.LOOP_NOT_REPEATED_YET.when(_is_in_open_loop(code, end))
    surplus = len(scene.mismatch.found) - len(scene.mismatch.expected)
    signs += Sign.SEVERAL_VALUES_WAIT.when(surplus > 1)
    return signs + Sign.CLOSER_STANDS_APART.when(code.source.starts_line(code.start(end)))


def _is_in_open_loop(code: Code, end: int) -> bool:
    """Returns whether a place is in a loop that nothing branches to."""
    loops = {at for at in code.around(end)[:-1] if code.instrs[at].op is ops.LOOP}
    for at in range(min(loops, default=end), end):
        if code.instrs[at].op.imm == Imm.LABELS:
            return False
        if code.instrs[at].op.imm == Imm.LABEL:
            loops.discard(code.label_of(at))
    return bool(loops)


def _leaves_values_waiting(scene: Scene, code: Code) -> bool:
    """Returns whether the author writes flat code, or code that takes operands from before it."""
    return bool(_TAKES_WHAT_WAITS.search(scene.surroundings)) or any(
        not code.is_folded(at) or (instr.effect.params and not code.operands(at))
        for at, instr in enumerate(code.instrs)
        if not (instr.op.closes or instr.op.divides)
    )
