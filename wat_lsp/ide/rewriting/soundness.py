"""The checks that refactorings share. Each refuses, with the reason, what would not be sound."""

from collections.abc import Iterable

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.record import ERROR
from wat_lsp.diagnostics.wording import quote
from wat_lsp.ide.rewriting.action import Refusal
from wat_lsp.repair.trial import Copy
from wat_lsp.syntax.edits import without_overlaps
from wat_lsp.wasm.code import UNRESOLVED
from wat_lsp.wasm.types import FUNC, ValType


def require_known_code(analysis: Analysis, field: Field) -> None:
    """Refuses a function that has an error, or code that a preprocessor may add."""
    if reason := why_unknown(analysis, field):
        raise Refusal(reason)


def why_unknown(analysis: Analysis, field: Field) -> str:
    """Says why a function's code is not known for sure, if it is not."""
    func = analysis.module.funcs[field.index]
    name = f"function {quote(func.spell(field.index))}"
    checked = analysis.function(field.index)
    if checked.errors:
        return f"{name} has an error: mend that first"
    # An error in a declaration is reported there, and not at what it leaves unknown.
    if func.type.kind is not FUNC or any(one.index == UNRESOLVED for one in checked.body.instrs):
        return f"{name} uses something that has an error: mend that first"
    return f"an unknown annotation in {name} may stand for code" if field.has_mentions() else ""


def require_named_types(analysis: Analysis) -> None:
    """Refuses a module in which a new or a moved signature would change what a number means."""
    if analysis.scope.types.wants_implicit:
        raise Refusal("a number stands for a type that only an inline signature defines")


def with_locals_set(analysis: Analysis, edits: list[Edit], types: Iterable[ValType]) -> list[Edit]:
    """Returns edits that move locals of some types, unless one would be read before it is set.

    That is decided by the nesting of blocks, and only for a type without a default value.
    """
    if all(type.defaultable for type in types):
        return edits
    edited = Copy(analysis, without_overlaps(edits)).analysis
    if _count_errors(edited) > _count_errors(analysis):
        raise Refusal("a local that cannot be null would be read where it does not count as set")
    return edits


def _count_errors(analysis: Analysis) -> int:
    return sum(found.severity == ERROR for found in analysis.symptoms())
