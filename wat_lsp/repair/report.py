"""Words a slip as one error, with its symptoms and its repairs."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Final

from wat_lsp.analysis.merge import MOST_RELATED
from wat_lsp.diagnostics.codes import SYNTAX_CODES
from wat_lsp.diagnostics.edit import Fix
from wat_lsp.diagnostics.payloads import Mismatch, Undefined
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.repair.evidence import FAIR, Sign, Slip
from wat_lsp.repair.search import NESTING_CODES, Finding
from wat_lsp.text.buffer import Buffer
from wat_lsp.wasm.source import Span

_MOST_OFFERED: Final = 4
_MOST_SUGGESTED: Final = 3


def report(findings: list[Finding], symptoms: list[Diagnostic]) -> list[Diagnostic]:
    """Returns the error for a slip, or one for each part of it, with the findings as its fixes.

    `symptoms` are the errors that the first finding mends, starting with the one searched.
    """
    best = findings[0]
    if best.parts:
        parts = [replace(part, is_preferred=best.is_preferred) for part in best.parts]
        return [_slip([part], symptoms) for part in parts]
    return [_slip([one for one in findings if _is_a_whole_repair(one, best)], symptoms)]


def _is_a_whole_repair(finding: Finding, best: Finding) -> bool:
    """Returns whether a finding mends all that the best one does, as each fix of a slip must."""
    if finding.parts or not set(best.mended) <= set(finding.mended):
        return False
    return _syntax_errors_left(finding) <= _syntax_errors_left(best)


def _syntax_errors_left(finding: Finding) -> frozenset[str]:
    return SYNTAX_CODES & {error.code for error in finding.revealed}


def _slip(findings: list[Finding], symptoms: list[Diagnostic]) -> Diagnostic:
    best = findings[0]
    candidate = best.candidate
    first = next((error for error in symptoms if error.code in SYNTAX_CODES), symptoms[0])
    is_sure = len(symptoms) > 1 and not candidate.is_guess and _rest_to_come(findings) is None
    if candidate.message and (candidate.code or is_sure):
        slip = Diagnostic(candidate.code or first.code, best.place, candidate.message)
        slip.advise(candidate.advice)
        others = [error for error in symptoms if error.code not in NESTING_CODES]
    else:
        slip = _reworded(first, findings)
        others = [error for error in symptoms if error is not first]
        if closer := _end_of_unfinished(first, findings):
            slip.span = closer
            slip.relate_once(first.span, "this value is still waiting")
        if candidate.message:
            slip.relate_once(best.place, candidate.message)
    for related in best.related:
        slip.relate_once(related.span, related.message)
    for error in others[:MOST_RELATED]:
        slip.relate_once(error.span, error.summary)
    for finding in findings[1:]:
        other = finding.candidate
        is_blamed = bool(other.message) and not other.evidence.has(Sign.RIGHT_BY_ITSELF)
        if finding.rivals(best) and is_blamed:
            is_same = other.message == candidate.message
            message = other.title[0].lower() + other.title[1:] if is_same else other.message
            slip.relate_once(finding.place, f"or else: {message}")
            if other.code == "missing-end" and finding.related:
                slip.relate_once(finding.related[0].span, f"or else: {finding.related[0].message}")
    by_title: dict[str, Finding] = {}
    for finding in _in_order_of_use(findings):
        if finding.changes:  # a lesson has none
            by_title.setdefault(finding.candidate.title, finding)
    for title, finding in list(by_title.items())[:_MOST_OFFERED]:
        origin = slip.span.origin
        relative = [edit.moved(-origin.offset) for edit in finding.edits]
        slip.fixes.append(Fix(title, relative, origin, finding.is_preferred))
    return slip


def _in_order_of_use(findings: list[Finding]) -> list[Finding]:
    """Offers a missing result before `unreachable`: one who has not finished asks for no fix."""
    for finding in findings[1:2] if findings[0].evidence.has(Slip.NOT_WRITTEN_YET) else ():
        if finding.evidence.has(Slip.RESULT_MISSING) and finding.rivals(findings[0]):
            return [finding, findings[0], *findings[2:]]
    return findings


def _rest_to_come(findings: list[Finding]) -> Finding | None:
    """Returns the finding that the code is only unfinished, if that is about as likely as any."""
    near = (one for one in findings if one.rivals(findings[0]))
    return next((one for one in near if one.evidence.has(Slip.NOT_WRITTEN_YET)), None)


def _end_of_unfinished(error: Diagnostic, findings: list[Finding]) -> Span | None:
    """Returns the `)` to mark in place of a line whose value may wait for code that is to come."""
    best = findings[0]
    rest = next((one for one in findings if one.evidence.has(Slip.NOT_WRITTEN_YET)), None)
    if rest is None or rest.candidate.place is None:
        return None
    is_apart = rest.evidence.has(Sign.CLOSER_STANDS_APART)
    goes_on = map(rest.evidence.has, (Sign.STATEMENT_MAY_GO_ON, Sign.LOOP_NOT_REPEATED_YET))
    if is_apart and any(goes_on):
        return rest.place
    if not rest.rivals(best):
        return None
    if best.candidate.cost <= FAIR and best is not rest:
        # Something shows a slip. It is the line's own, unless it is in a header.
        is_in_header = all(span.end < error.span.start for span, _ in best.changes)
        return rest.place if is_apart and is_in_header else None
    return rest.place if is_apart or best is rest or error.code == "too-many-values" else None


def hidden_errors(findings: list[Finding]) -> list[Diagnostic]:
    """Returns the errors that the slip hid, if they do not depend on how it is mended."""
    best = findings[0]
    rivals = [
        {error.span.start for error in one.revealed} for one in findings[1:] if one.rivals(best)
    ]
    return [
        error
        for error in best.revealed
        if error.code != "old-syntax" and error not in best.assumed
        if all(error.span.start in starts for starts in rivals)
    ]


def with_likely_cause(text: Buffer, hidden: Diagnostic) -> Diagnostic:
    """Gives a cause to an error that no search has explained, so that those like it are one."""
    if hidden.cause is not None:
        return hidden
    if hidden.declaration is not None:
        return hidden.copy().caused_by(hidden.declaration.start)
    return hidden.copy().caused_by((text.slice(hidden.span.start, hidden.span.end), hidden.payload))


def without_findings(error: Diagnostic) -> Diagnostic:
    """Returns an error whose search found nothing, less the guesses that its trials ruled out."""
    plain = error.copy()
    plain.is_searched = True
    if isinstance(error.payload, Undefined | Mismatch):
        plain.suggestions = []
    return plain


def as_question(error: Diagnostic, findings: list[Finding]) -> Diagnostic:
    """Returns an error with no repair, which only asks about the words that fit."""
    words = [one.candidate.word for one in findings if one.candidate.word]
    return without_findings(error).guess(words[:_MOST_SUGGESTED] if error.is_misspelling else [])


def sure_cause(error: Diagnostic) -> Hashable:
    """Returns an error's cause, unless it is an unknown name, which may be two different slips."""
    return None if isinstance(error.payload, Undefined) and error.payload.name else error.cause


def _reworded(error: Diagnostic, findings: list[Finding]) -> Diagnostic:
    """Returns the checker's own error, guessing only the words that a trial has shown to fit."""
    slip = error.copy().caused_by(sure_cause(error))
    best = findings[0].score
    words = [one.candidate.word for one in findings if one.score < best + FAIR]
    words = [word for word in dict.fromkeys(words) if word and words[0]][:_MOST_SUGGESTED]
    if error.is_misspelling or not set(words) <= set(error.suggestions):
        slip.guess(words)
    advice = next((one.candidate.advice for one in findings if one.candidate.advice), "")
    return slip.advise(advice)
