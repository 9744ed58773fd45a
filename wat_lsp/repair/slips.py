"""Turns a module's errors into one for each slip."""

from collections.abc import Hashable
from typing import Final

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.diagnostics.codes import DEFAULT_LINTS
from wat_lsp.diagnostics.edit import Fix
from wat_lsp.diagnostics.payloads import Loosened
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.repair.facts import with_advice_for_entry
from wat_lsp.repair.report import (
    as_question,
    hidden_errors,
    report,
    sure_cause,
    with_likely_cause,
    without_findings,
)
from wat_lsp.repair.search import NESTING_CODES, Finding, search
from wat_lsp.repair.trial import Key, Trials
from wat_lsp.repair.uncovered import explain_uncovered
from wat_lsp.repair.unfinished import waiting_behind
from wat_lsp.repair.unknown_names import is_unwritten
from wat_lsp.repair.work import Work

# In characters checked: for one error, and for all of a module's.
ERROR_BUDGET: Final = 120_000
MODULE_BUDGET: Final = 120_000
# In a longer module, a keystroke costs more before any search, which then gets a share of these.
_LONG_MODULE: Final = 1 << 20
_SHARE_WHEN_LONG: Final = 3
# Once that share of one error's budget is spent, later errors get only that share each.
_SHARE_WHEN_LATE: Final = 3
_MOST_ERRORS: Final = 1_000
# What an error costs its document before any trial, since its search may find nothing to try.
_FOR_EACH_ERROR: Final = 500
# These are no slips, and stay as they are whatever a repair does.
_KEPT_CODES: Final = frozenset(
    [
        *DEFAULT_LINTS,
        *("old-syntax", "binaryen-syntax", "unquoted-name"),
        *("limit-exceeded", "unsupported-proposal", "feature-disabled"),
    ]
)


class SlipFinder:
    """Finds the slips behind one module's errors, and remembers each search that still holds."""

    def __init__(self) -> None:
        self._results: dict[Key, tuple[Work, list[Finding]]] = {}
        self.edited: set[Field] = set()  # the functions whose bodies changed since `explain`
        self.spent = 0  # by the last call of `explain`
        self._size_class = 0

    def explain(self, analysis: Analysis, found: list[Diagnostic]) -> list[Diagnostic]:
        """Returns `found` with one error for each slip in place of the errors that it causes."""
        self.spent = 0
        if sum(error.code not in DEFAULT_LINTS for error in found) > _MOST_ERRORS:
            return found
        found = [with_advice_for_entry(analysis, error) for error in found]
        errors = [error for error in found if error.code not in DEFAULT_LINTS]
        trials = Trials(analysis, errors)
        self._forget_stale(trials)
        unexplained = {trials.key(e): e for e in reversed(errors) if e.code not in _KEPT_CODES}
        slips: list[Diagnostic] = []
        explained: set[Key] = set()
        exhausted: set[Key] = set()
        for own in trials.errors.values():
            explained.update(map(trials.key, waiting_behind(analysis.buffer, own)))
        for key in explained:
            unexplained.pop(key, None)
        errors = [error for error in errors if trials.key(error) not in explained]
        results, spent = self._search_all(trials, errors, exhausted)
        spare = Work(ERROR_BUDGET // _share(trials) - spent)
        # What a slip hid may share its cause with errors elsewhere, so that is looked at first.
        results.sort(key=lambda result: (not result[1][0].revealed, result[1][0].score))
        for key, findings in results:
            mended = [other for other in findings[0].mended if other in unexplained]
            if key not in mended or not explained.isdisjoint(mended):
                continue
            explained.update(mended)
            if is_unwritten(unexplained[key], findings[0].candidate):
                slips += [as_question(unexplained[other], findings) for other in mended]
                continue
            mended.sort(key=lambda other: (other != key, unexplained[other].span.start))
            slips += report(findings, [unexplained[other] for other in mended])
            if hidden := hidden_errors(findings):
                uncovered, places = explain_uncovered(trials, spare, findings[0], hidden)
                explained.update(
                    k for k, e in unexplained.items() if (e.span.start, e.code) in places
                )
                left = [error for error in hidden if (error.span.start, error.code) not in places]
                slips += uncovered + [with_likely_cause(analysis.buffer, error) for error in left]
        rest: list[Diagnostic] = []
        for error in found:
            if error.code in _KEPT_CODES:
                rest.append(error)
            elif (key := trials.key(error)) not in explained:
                rest.append(without_findings(error) if key in exhausted else error)
        self.spent = spent + spare.spent + _FOR_EACH_ERROR * len(errors)
        # Trying a repair in a field may bring an error to light that is also found as it is.
        distinct = {(slip.span.start, slip.code): slip for slip in reversed(slips)}
        return [*reversed(distinct.values()), *rest]

    def _search_all(
        self, trials: Trials, errors: list[Diagnostic], exhausted: set[Key]
    ) -> tuple[list[tuple[Key, list[Finding]]], int]:
        """Returns the errors that have repairs, and the work that it took."""
        results: list[tuple[Key, list[Finding]]] = []
        settled: set[Hashable] = set()  # keys, and the causes that need only one search
        spent = 0
        share = _share(trials)
        # These may swallow declarations, and then their repair settles the errors at each use.
        for error in sorted(errors, key=lambda error: error.code not in NESTING_CODES):
            key = trials.key(error)
            cause = key if sure_cause(error) is None else (error.code, error.cause)
            if not _needs_search(error) or key in settled or cause in settled:
                continue
            budget = ERROR_BUDGET // share
            budget //= _SHARE_WHEN_LATE if spent > budget // _SHARE_WHEN_LATE else 1
            if key not in self._results or self._results[key][0].budget != budget:
                work = Work(budget)
                self._results[key] = work, search(trials, work, error)
            work, findings = self._results[key]
            settled.update((key, cause))
            if findings:
                results.append((key, findings))
                settled.update(findings[0].mended)
            elif not work.ran_out:
                exhausted.add(key)
            # A remembered search counts too, or the editor would get further than `check`.
            spent += work.spent
            if spent >= MODULE_BUDGET // share:
                break
        return results, spent

    def _forget_stale(self, trials: Trials) -> None:
        if self._size_class != trials.size_class:
            self._size_class = trials.size_class
            self._results.clear()
        for field in self.edited:
            uses = field.body.uses if field.body is not None else set()
            self._results = {
                key: (work, findings)
                for key, (work, findings) in self._results.items()
                if field not in work.fields
                and work.items.isdisjoint(uses)
                and not (work.reads_errors and field in trials.errors)
            }
        self.edited.clear()


def _needs_search(error: Diagnostic) -> bool:
    """Returns whether the error may be a slip that neither the parser nor the merge explains."""
    is_old_segment = error.code == "duplicate-name" and error.cause is not None
    is_explained = error.rewrites or is_old_segment or isinstance(error.payload, Loosened)
    return error.code not in _KEPT_CODES and not is_explained


def _share(trials: Trials) -> int:
    return _SHARE_WHEN_LONG if trials.size_class > _LONG_MODULE else 1


def fixes_on_request(trials: Trials, work: Work, error: Diagnostic) -> list[Fix]:
    """Returns the fixes of a diagnosed error that its keystroke's budget did not reach."""
    if error.is_searched or not isinstance(error.span.origin, Field):
        return []
    key = trials.key(error)
    for symptom in trials.errors.get(trials.home(error), []):
        if trials.key(symptom) == key and _needs_search(symptom):
            findings = search(trials, work, symptom)
            return report(findings, [symptom])[0].fixes if findings else []
    return []
