"""Finds the calls of a function. What is then done to each is up to the refactoring."""

from typing import NamedTuple

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.diagnostics.wording import quote
from wat_lsp.ide.navigation.skipped import has_errors
from wat_lsp.ide.rewriting.action import Refusal
from wat_lsp.ide.rewriting.fields import code_of
from wat_lsp.ide.rewriting.soundness import require_known_code
from wat_lsp.syntax.code import Code
from wat_lsp.syntax.source import Source
from wat_lsp.text.references import FUNC_REFERENCE, use_key
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import spell_id

_UNSEEN_CALLERS = {
    "elem": "is in an element segment, so its callers are unknown",
    "table": "is in a table, so its callers are unknown",
    "global": "is referred to by a global, so its callers are unknown",
    "start": "is the start function, which takes nothing",
}


class Caller(NamedTuple):
    """A function, with the positions at which it calls another."""

    field: Field
    code: Code
    calls: list[int]


def direct_callers(
    source: Source, analysis: Analysis, index: int, among: list[Field] | None = None
) -> list[Caller]:
    """Returns the functions that call one directly. Refuses code that is not known."""
    using = set(analysis.fields_using(Space.FUNC, index))
    name = analysis.module.funcs[index].name
    found: list[Caller] = []
    for field in analysis.fields if among is None else among:
        may_use = has_errors(field) and (spell_id(name) if name else "call") in _text(source, field)
        if field.body_start < 0 or not (field in using or may_use):
            continue
        require_known_code(analysis, field)
        code = code_of(source, analysis, field)
        calls = [
            at for at, one in enumerate(code.instrs) if one.index == index and is_call(code, at)
        ]
        found += [Caller(field, code, calls)] if calls else []
    return found


def require_only_direct_calls(analysis: Analysis, index: int) -> None:
    """Refuses a function that its module may call in any other way."""
    if reason := why_callers_unknown(analysis, index):
        raise Refusal(reason)


def why_callers_unknown(analysis: Analysis, index: int) -> str:
    """Says how a function's module may call it without naming it in a call, if it may."""
    name = quote(analysis.module.funcs[index].spell(index))
    for field in analysis.fields_using(Space.FUNC, index):
        if field.keyword in _UNSEEN_CALLERS:
            return f"function {name} {_UNSEEN_CALLERS[field.keyword]}"
        if field.body is not None and use_key(FUNC_REFERENCE, index) in field.body.uses:
            return f"`ref.func` refers to function {name}, so its callers are unknown"
        if field.has_mentions():
            return f"an unknown annotation may call function {name}"
    return ""


def export_names(module: Module, index: int) -> list[str]:
    """Returns the names under which other modules and the host may call a function."""
    return [one.name for one in module.exports if one.index == index and one.space == Space.FUNC]


def is_call(code: Code, position: int) -> bool:
    """Returns whether an instruction calls a function that it names."""
    op = code.instrs[position].op
    return op.calls and op.space == Space.FUNC


def _text(source: Source, field: Field) -> str:
    return source.text[field.offset : field.end]
