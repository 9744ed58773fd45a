"""Writes types and signatures as code, for edits."""

from collections.abc import Mapping
from itertools import groupby

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.ide.rewriting.action import Refusal
from wat_lsp.wasm.module import Func
from wat_lsp.wasm.types import UNKNOWN, UNKNOWN_HEAP, DefType, Signature, ValType


def spell_clauses(signature: Signature, names: Mapping[int, str] | None = None) -> str:
    """Writes a signature as code. `Signature.clauses` is for messages, and may describe a type.

    `names` are for some of the parameters, by index and with their `$`.
    """
    runs = groupby(enumerate(signature.params), lambda pair: (names or {}).get(pair[0], ""))
    groups = [(f"param {name}".rstrip(), [type for _, type in run]) for name, run in runs]
    return " ".join(
        f"({head} {' '.join(map(spell_type, types))})"
        for head, types in [*groups, ("result", list(signature.results))]
        if types
    )


def written_signature(func: Func, names: Mapping[int, str]) -> Edit:
    """Spells out the signature behind `(type …)`, since only a written parameter has a name."""
    end = func.type_span.end
    return Edit(end, end, " " + spell_clauses(func.type.signature, names))


def spell_type(type: ValType) -> str:
    if isinstance(type.heap, DefType):
        return type.spell_around(type.heap.spell())
    return str(type)


def writable_type(type: ValType) -> str:
    """Spells a value's type for a new declaration, or refuses if code cannot say it."""
    if type is UNKNOWN or type.heap is UNKNOWN_HEAP:
        raise Refusal("this code is unreachable, so the types of its values are unknown")
    if isinstance(type.heap, DefType) and type.heap.implicit:
        raise Refusal("a value's type has no name, since only an inline signature defines it")
    return spell_type(type)
