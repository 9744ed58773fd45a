"""The one table from a diagnostic's code to its fixes. What it proposes has not been tried."""

from collections.abc import Callable, Iterable, Iterator
from typing import Final

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.ide.fixes import (
    clauses,
    declarations,
    imports,
    lints,
    segments,
    unused,
    unwritten,
    wasi,
)
from wat_lsp.ide.rewriting.action import Action
from wat_lsp.ide.rewriting.site import Site
from wat_lsp.syntax.source import Source

_FIXES: Final[dict[str, Callable[[Site, Diagnostic], Iterable[Action]]]] = {
    "misplaced-clause": clauses.move_clause,
    "misplaced-import": declarations.move_import_up,
    "undeclared-function-reference": declarations.declare_function_reference,
    "unknown-function": unwritten.create_function,
    "unknown-global": unwritten.create_global,
    "unknown-memory": unwritten.create_memory,
    "missing-memory": unwritten.create_memory,
    "unknown-table": segments.add_table,
    "unused": unused.remove_unused,
    "unread": unused.remove_unread,
    "unreachable": lints.remove_unreachable,
    "shadowed-label": lints.rename_label,
    "needless-mut": lints.remove_mut,
    "needless-try": lints.remove_try,
    "always-false": lints.compare_as_signed,
    "segment-name": segments.fill_namesake,
    "data-out-of-bounds": segments.enlarge_memory,
    "unmet-import": imports.export_namesake,
    "import-mismatch": imports.take_exported_type,
    "wasi-import": wasi.mend_import,
    "wasi-memory": wasi.export_memory,
}


def proposed_fixes(site: Site | None, diagnostic: Diagnostic) -> list[Action]:
    """Returns a diagnostic's fixes, the likeliest first. Outside a module it has no site."""
    actions = [Action.of(rewrite) for rewrite in diagnostic.rewrites]
    if site and diagnostic.code in _FIXES:
        actions += _FIXES[diagnostic.code](site, diagnostic)
    return actions


def suggested_fixes(source: Source, error: Diagnostic) -> Iterator[Action]:
    """Yields a fix for each text that an error suggests for its span."""
    from wat_lsp.repair.remedies import suggestion_title  # a lint needs no part of the search

    start, end = error.span.start, error.span.end
    is_sure = error.code == "illegal-character" and len(error.suggestions) == 1
    for text in error.suggestions:
        edit = Edit(start, end, text) if text else source.replace(start, end, "")
        title = suggestion_title(error.code, source.text[start:end], text)
        yield Action(title, [edit], is_preferred=is_sure)
