"""Gathers a diagnostic's fixes, for editors and for `check`, and keeps those that pass a trial."""

from functools import cached_property, partial
from typing import Final

from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.diagnostics.codes import DEFAULT_LINTS, SYNTAX_CODES
from wat_lsp.diagnostics.edit import Edit, Fix
from wat_lsp.diagnostics.payloads import UnmetImport
from wat_lsp.diagnostics.record import HINT, Diagnostic
from wat_lsp.ide.fixes.lints import allow
from wat_lsp.ide.fixes.table import proposed_fixes, suggested_fixes
from wat_lsp.ide.rewriting.action import Action
from wat_lsp.ide.rewriting.site import Site, site_at
from wat_lsp.repair.diagnosis import DOCUMENT_BUDGET
from wat_lsp.repair.trial import TrialOutcome, Trials, try_in_text
from wat_lsp.repair.work import Work
from wat_lsp.syntax.source import Source
from wat_lsp.syntax.style import indentation_of
from wat_lsp.workspace.document import Document

# Budgets are in characters checked. This one is for a search on request, and for a file's report.
REQUEST_BUDGET: Final = 3_000_000
# An error has this much of its own, so that a file full of old spellings gets all its fixes.
_FOR_EACH_ERROR: Final = 30_000
# A character of a script or a component is as much work as this many of a function.
_FOR_OUTER_TEXT: Final = 10
_FOR_A_SEARCH: Final = 5_000
_NO_LIMIT: Final = 1 << 62
# The module is valid by itself, so it holds no slip to search for.
_LINK_CODES: Final = ("unmet-import", "import-mismatch", "unknown-module", "not-checked")


def with_fixes(
    document: Document, diagnostics: list[Diagnostic], is_for_tools: bool
) -> tuple[list[Diagnostic], int]:
    """Returns copies that hold their fixes, and how many lack some because the budget ran out.

    Tools get all that an editor offers. A reader gets no fixes for hints, no comment that allows a
    lint, and no longer search than a keystroke has.
    """
    finder = FixFinder(document, Source(document.text, indentation_of(document.text)))
    errors = [one for one in diagnostics if one.code not in DEFAULT_LINTS]
    lints = [one for one in diagnostics if one.code in DEFAULT_LINTS]
    shared = REQUEST_BUDGET if is_for_tools else DOCUMENT_BUDGET
    copies: dict[Diagnostic, Diagnostic] = {}
    incomplete = 0
    for diagnostic in errors + [one for one in lints if is_for_tools or one.severity != HINT]:
        own = 0 if diagnostic.code in DEFAULT_LINTS else _FOR_EACH_ERROR
        work = Work(own + shared)
        actions = finder.fixes(diagnostic, work, work if is_for_tools else None, is_for_tools)
        tried = [action for action in actions if not (action.cost or action.elsewhere)]
        copy = copies[diagnostic] = diagnostic.copy()
        copy.fixes = [Fix(one.title, one.edits(), is_preferred=one.is_preferred) for one in tried]
        shared = max(shared - max(work.spent - own, 0), 0)
        if work.ran_out:
            incomplete += 1
    return [copies.get(one, one) for one in diagnostics], incomplete


class FixFinder:
    """Finds and tries the fixes for one state of a document's text."""

    def __init__(self, document: Document, source: Source) -> None:
        self._document = document
        self._source = source
        self._trials: dict[Analysis, Trials] = {}

    def fixes(
        self, diagnostic: Diagnostic, work: Work, search: Work | None, may_allow: bool = True
    ) -> list[Action]:
        """Returns the fixes, the likeliest first. `search` is for an error that has none yet.

        A fix that `work` is too little to try has a cost. It is tried when its edits are asked for,
        and has none if it fails.
        """
        site = site_at(self._document, self._source, diagnostic.span.start, diagnostic.span.end)
        is_lint = diagnostic.code in DEFAULT_LINTS
        found = diagnostic.fixes
        is_own = diagnostic.code not in _LINK_CODES
        if site and search and is_own and not (found or is_lint or diagnostic.rewrites):
            from wat_lsp.repair.slips import fixes_on_request  # valid code never needs it

            found = fixes_on_request(self._trials_of(site.analysis), search, diagnostic)
        actions = [Action.of(fix) for fix in found]
        proposed = []
        if not any(action.is_preferred for action in actions):
            proposed = proposed_fixes(site, diagnostic)
        if diagnostic.suggestions and not (found or is_lint or diagnostic.rewrites):
            proposed += suggested_fixes(self._source, diagnostic)
        if site and is_lint and may_allow:
            proposed.append(allow(site, diagnostic))
        for action in proposed:
            action.is_preferred = action.is_preferred and not found
            if offered := self._offered(site, diagnostic, action, work):
                actions.append(offered)
        for action in actions:
            action.diagnostic = diagnostic
        return actions

    def _offered(
        self, site: Site | None, diagnostic: Diagnostic, action: Action, work: Work
    ) -> Action | None:
        """Returns a proposed fix as it is offered, or None if it fails its trial."""
        passes = self._passes(site, diagnostic, action, work)
        if passes is None:
            edits = partial(self._edits_if_passing, site, diagnostic, action)
            cost = max(action.cost, len(self._source.text))
            untried = Action(action.title, edits, cost=cost, is_preferred=action.is_preferred)
            untried.elsewhere = action.elsewhere
            return untried
        action.cost = 0  # its edits are worked out
        return action if passes else None

    def _edits_if_passing(
        self, site: Site | None, diagnostic: Diagnostic, action: Action
    ) -> list[Edit]:
        if self._passes(site, diagnostic, action, Work(_NO_LIMIT)):
            return action.edits()
        action.elsewhere.clear()
        return []

    def _passes(
        self, site: Site | None, diagnostic: Diagnostic, action: Action, work: Work
    ) -> bool | None:
        """Returns whether a fix mends its diagnostic and harms nothing, or None out of work."""
        if not work.spend(action.cost + (site.field.length if site else 0)):
            return None
        edits = action.edits()
        if action.elsewhere:
            return self._harms_no_other_file(work, action)
        if not edits:
            return False
        is_lint = diagnostic.code in DEFAULT_LINTS
        # Text that could not be read may hide other errors.
        may_reveal = action.may_reveal or diagnostic.code in SYNTAX_CODES
        # So may an import that does not link: its calls were checked against the wrong type.
        may_reveal = may_reveal or isinstance(diagnostic.payload, UnmetImport)
        trials = self._trials_of(site.analysis) if site else None
        if trials and (is_lint or trials.has_error_at(diagnostic.span)):
            outcome = trials.run(work, edits, may_reveal)
        else:
            outcome = self._try_in_document(work, edits)
        if outcome is None or outcome.is_partial:
            return None
        if outcome.added and (not may_reveal or outcome.unread_beside(self._source.text, edits)):
            return False
        return is_lint or outcome.mends(diagnostic)

    def _harms_no_other_file(self, work: Work, action: Action) -> bool | None:
        for document, edits in action.elsewhere.items():
            if not work.spend(document.length):
                return None
            outcome = self._trials_of(document.analyses()[0]).run(work, edits, False)
            if outcome is None or outcome.is_partial:
                return None
            if outcome.added:
                return False
        return True

    def _trials_of(self, analysis: Analysis) -> Trials:
        if analysis not in self._trials:
            errors = [one for one in analysis.symptoms() if one.code not in DEFAULT_LINTS]
            self._trials[analysis] = Trials(analysis, errors)
        return self._trials[analysis]

    @cached_property
    def _diagnostics(self) -> list[Diagnostic]:
        return self._document.diagnostics()

    def _try_in_document(self, work: Work, edits: list[Edit]) -> TrialOutcome | None:
        """Tries edits for an error of a script's or a component's own, or of a link."""
        document, text = self._document, self._source.text
        errors = self._diagnostics
        # The copy searches for the repairs of its other errors too.
        searches = min(_FOR_A_SEARCH * len(errors), DOCUMENT_BUDGET)
        if not work.spend(_FOR_OUTER_TEXT * len(text) + searches):
            return None

        def check(edited: str) -> list[Diagnostic]:
            return document.with_text(edited).diagnostics()

        return try_in_text(text, 0, errors, edits, check)
