"""Explains text that stands where an instruction should."""

from typing import Final

from wat_lsp.diagnostics.suggest import near_names
from wat_lsp.diagnostics.wording import quote
from wat_lsp.text.literals import float_bits
from wat_lsp.text.reader import MOST_ERRORS_WITH_SUGGESTIONS, Reader
from wat_lsp.text.scanner import Token
from wat_lsp.text.spellings import current_instruction_name
from wat_lsp.wasm import ops
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.instructions import OPS, Op
from wat_lsp.wasm.other_proposals import MULTIBYTE_ARRAYS, unsupported_proposal

MISPLACED_CLAUSES: Final = {
    "param": "parameters come before results, locals and instructions",
    "result": "results come directly after the parameters, before locals and instructions",
    "type": "it comes before the parameters",
    "local": "locals are declared before the function's first instruction",
    "export": "it comes directly after the name",
    "import": "it comes directly after the name and the exports",
    "then": "it belongs in a folded `(if …)`, after the condition",
    "do": "it belongs in a folded `(try …)`",
    "on": "it belongs directly after the type of a `resume`, before the operands",
    "catch_ref": "it belongs directly after the signature of a `try_table`",
    "catch_all_ref": "it belongs directly after the signature of a `try_table`",
}
_LOOKALIKES: Final = {
    "elseif": "else",
    "endif": "end",
    "break": "br",
    "ret": "return",
    "pop": "drop",
}


def explain_unknown_word(reader: Reader, previous: Op | None) -> Op:
    """Reports the current token. Returns the operator to go on with, or INVALID."""
    word = reader.word()
    if reader.kind != Token.KEYWORD or not word.isascii() or unsupported_proposal(word):
        _explain_other_token(reader, word, previous)
        return ops.INVALID
    if current := current_instruction_name(word):
        reader.report_old_name(current)
        return OPS[current]
    if word in MISPLACED_CLAUSES:
        explain_clause(reader, word)
        return ops.INVALID
    near = (
        _near_instructions(word) if len(reader.diagnostics) < MOST_ERRORS_WITH_SUGGESTIONS else []
    )
    if word.startswith(("offset", "align")):
        error = reader.report_token("unknown-instruction", f"{quote(word)} is no instruction")
        error.advise("a load or store takes `offset=N align=N`").suggestions = near
    else:
        reader.report_token("unknown-instruction", f"unknown instruction {quote(word)}").guess(near)
    # Going on as the misspelled `block` or `end` keeps the rest of the function paired up.
    guess = OPS[near[0]] if len(near) == 1 else ops.INVALID
    return guess if guess.opens or guess.closes or guess.divides else ops.INVALID


def meant_clause(word: str) -> str:
    """Returns the clause that a word after `(` names or misspells, if any."""
    if word in MISPLACED_CLAUSES:
        return word
    near = near_names(word, MISPLACED_CLAUSES) if word.isalpha() and len(word) > 2 else []
    return near[0] if near and len(near[0]) > 2 else ""


def explain_clause(reader: Reader, clause: str) -> None:
    word = reader.word()
    if word == clause:
        error = reader.report_token("misplaced-clause", f"`{word}` cannot be here")
        error.explain(MISPLACED_CLAUSES[word])
    else:
        reader.report_token("misspelled-keyword", f"unknown keyword {quote(word)}").guess([clause])


def explain_array_access(reader: Reader, access: Instr) -> None:
    """Reports a load or store that `(type` follows."""
    what = f"`{access.op.name}` on an array"
    reader.report_unsupported(access.start, access.end, what, MULTIBYTE_ARRAYS)


def _explain_other_token(reader: Reader, word: str, previous: Op | None) -> None:
    diagnostic = reader.report_unexpected("an instruction")
    if diagnostic.code != "unexpected-token":
        return
    if word.lower() in OPS:
        diagnostic.guess([word.lower()])
    elif reader.kind == Token.ID or float_bits(word, 64) >= 0:
        push = f"local.get {word}" if reader.kind == Token.ID else f"i32.const {word}"
        if previous and previous is not ops.INVALID:
            diagnostic.advise(f"`{previous.name}` takes its operands from the stack")
        diagnostic.advise(f"push a value with an instruction, as in {quote(push)}")


def _near_instructions(word: str) -> list[str]:
    if word in _LOOKALIKES:
        return [_LOOKALIKES[word]]
    exact = [
        name
        for name in (word + "_s", word + "_u", word.removesuffix("_s"), word.removesuffix("_u"))
        if name in OPS
    ]
    if not exact and "." not in word:
        exact = [
            name for name in (f"{t}.{word}" for t in ("i32", "i64", "f32", "f64")) if name in OPS
        ]
    return exact or near_names(word, OPS)
