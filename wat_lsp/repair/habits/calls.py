"""Calls as other languages write them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from wat_lsp.diagnostics.wording import quote
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.habits.operands import word_as_operand
from wat_lsp.repair.habits.spot import Spot, habit
from wat_lsp.text.keywords import SIGNATURE_CLAUSES
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.spaces import Space


def call_as_in_c(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `$f($a, 1)`, with or without `call` before it."""
    scene, arguments = spot.scene, spot.next
    if not arguments.is_list or arguments.start != spot.end or arguments.op or spot.op:
        return
    name = "$" + spot.text.removeprefix("$")
    index = scene.analysis.scope.spaces[Space.FUNC].indices.get(name[1:])
    if index is None or not (arguments.has_error and arguments.node.closed):
        return
    params = scene.module.funcs[index].type.signature.params
    words = arguments.text[1:-1].replace(",", " ").split()
    operands = [word_as_operand(scene, *pair) for pair in zip(words, params, strict=False)]
    if len(words) != len(params) or not all(operands):
        return
    first = spot.previous if spot.before_on_line.word == "call" else spot
    last = arguments.next if arguments.next_on_line.word == ";" else arguments
    written = " ".join(["call", name, *operands])
    edit = scene.source.replace(
        first.start, last.end, written if first.is_keyword else f"({written})"
    )
    message = "a call has no list of arguments"
    advice = "each argument is an instruction, in parentheses of its own"
    title = f"Change to {quote(f'({written})')}"
    yield habit((first.start, arguments.end), message, advice, title, [edit])


def indirect_call_by_name(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `call_indirect $function` and `call_ref $function`."""
    call, spaces = spot.previous, spot.scene.analysis.scope.spaces
    if not (call.word and call.op and call.op.calls and call.op.imm != Imm.FUNC and spot.has_error):
        return
    if spot.text[1:] in spaces[Space.FUNC].indices:
        direct = call.word.rpartition("_")[0]
        clauses = takewhile(lambda one: one.keyword in SIGNATURE_CLAUSES, spot.later)
        edits = [call.becomes(direct), *(clause.becomes("") for clause in clauses)]
        message = f"`{call.word}` takes no function's name"
        callee = "the number of a slot" if call.op.imm == Imm.INDIRECT else "a reference"
        advice = f"its last operand is {callee}, and `{direct}` goes by a name"
        found = habit(spot.range, message, advice, f"Change to `{direct}`", edits, is_sure=False)
        yield replace(found, may_reveal=False)
        yield replace(habit(spot.range, message, advice), in_hand=(spot.range,))
