"""Lists the code actions for a cursor or a selection."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Final

from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.ide.addresses import moving
from wat_lsp.ide.fixes.finder import REQUEST_BUDGET, FixFinder
from wat_lsp.ide.modernize import modernizing_edits
from wat_lsp.ide.refactorings import (
    branches,
    clauses,
    exports,
    extract_function,
    extract_value,
    fold_unfold,
    function_types,
    import_groups,
    indices,
    inline_call,
    inline_local,
    naming,
    signature,
    tail_calls,
)
from wat_lsp.ide.rewriting.action import (
    EXTRACT,
    FIX_ALL,
    INLINE,
    PROGRAM_CHANGES,
    QUICK_FIX,
    REWRITE,
    SAVING,
    Action,
)
from wat_lsp.ide.rewriting.site import Site, site_at
from wat_lsp.repair.work import Work
from wat_lsp.syntax.source import Source
from wat_lsp.syntax.style import Style
from wat_lsp.workspace.document import Document

_REFACTORINGS: Final = (
    extract_function,
    extract_value,
    inline_call,
    inline_local,
    signature,
    indices,
    branches,
    tail_calls,
    clauses,
    function_types,
    exports,
    import_groups,
    fold_unfold,
    naming,
)
_MOST_DIAGNOSTICS: Final = 10
# In characters checked at a move of the cursor. Other fixes are tried when they are chosen.
_LISTING_BUDGET: Final = 60_000
# Old structure is reported as these. Whether it is the cause shows only from the edits.
_MAYBE_OLD: Final = ("missing-then", "unknown-instruction", "unexpected-token", "unknown-table")
_LARGEST_SEARCHED_TEXT: Final = 100_000


def code_actions(
    document: Document, style: Style, start: int, end: int, only: Sequence[str] = ()
) -> list[Action]:
    """Returns the actions of the kinds in `only`, or all.

    Fixes come first, the likeliest at the top, then refactorings, and then savings. Those come only
    with all kinds or by their own, since they could be the first in a menu of refactorings.
    """

    def wants(kind: str) -> bool:
        return not only or any(f"{kind}.".startswith(f"{asked}.") or not asked for asked in only)

    source = Source(document.text, style)
    actions: list[Action] = []
    if wants(QUICK_FIX):
        actions += _fixes(document, source, start, end)
    site = site_at(
        document, source, source.blanks_end(start) if source.starts_line(start) else start, end
    )
    wants_refactorings = any(map(wants, (REWRITE, INLINE, EXTRACT, *PROGRAM_CHANGES)))
    if site and wants_refactorings and site.is_on_module_start:
        actions += [*fold_unfold.offer_for_module(site), *naming.offer_for_module(site)]
    if site and site.is_declaration_read:
        # To make room mends an overlap, and so comes before the fix that only allows one.
        mended = (action.diagnostic for action in actions if action.diagnostic)
        overlap = next((one for one in mended if one.code == "data-overlap"), None)
        moves = list(moving.offer(site, overlap))
        actions = moves + actions if overlap else actions + moves
        if wants_refactorings:
            actions += [action for module in _REFACTORINGS for action in module.offer(site)]
        if not only or "" in only or SAVING in only:
            actions += _savings(document, site)
    if only and wants(FIX_ALL):
        actions += _modernize_all(document, document.diagnostics(), FIX_ALL)
    return [action for action in actions if wants(action.kind)]


def _fixes(document: Document, source: Source, start: int, end: int) -> Iterator[Action]:
    diagnostics = _diagnostics_near(document, start, end)
    if not diagnostics:
        return
    finder, work = FixFinder(document, source), Work(_LISTING_BUDGET)
    for diagnostic in diagnostics:
        yield from finder.fixes(diagnostic, work, Work(REQUEST_BUDGET))
    yield from _modernize_all(document, diagnostics, QUICK_FIX)


def _modernize_all(document: Document, diagnostics: list[Diagnostic], kind: str) -> list[Action]:
    """Returns the action that updates the whole file, if that mends one of the diagnostics."""
    text = document.text
    # A script's quoted module is a string, which stays as it is.
    diagnostics = [
        found
        for found in diagnostics
        if document.analysis_at(found.span.start) or document.component_at(found.span.start)
    ]
    edits = partial(modernizing_edits, text, document.kind)
    action = Action("Modernize all old syntax in this file", edits, kind, len(text))
    old = [found for found in diagnostics if found.code == "old-syntax"]
    # A form that was withdrawn has no rewrite, and one in doubt has none that is sure.
    sure = (found for found in old if any(one.is_preferred for one in found.rewrites))
    action.diagnostic = next(sure, None)
    possible = [found for found in diagnostics if found.code in _MAYBE_OLD] + old
    if action.diagnostic is None and possible and len(text) <= _LARGEST_SEARCHED_TEXT:
        starts = {edit.start for edit in action.edits()}
        action.diagnostic = next((found for found in possible if found.span.start in starts), None)
    return [action] if action.diagnostic else []


def _savings(document: Document, site: Site) -> Iterator[Action]:
    if site.field.body_start >= 0:
        from wat_lsp.ide.savings.actions import offer  # it brings in the optimizer's passes

        yield from offer(document, site)


def _diagnostics_near(document: Document, start: int, end: int) -> list[Diagnostic]:
    """Returns the diagnostics in a range, or else those on its lines."""
    lines = document.lines
    whole_lines = lines.line_start(lines.position(start)[0]), lines.line_end(lines.position(end)[0])
    for first, last in ((start, end), whole_lines):
        near = [
            one
            for one in document.diagnostics()
            if one.span.start <= last and first <= one.span.end
        ]
        if near:
            return near[:_MOST_DIAGNOSTICS]
    return []
