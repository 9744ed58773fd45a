"""One finding about a file."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from enum import StrEnum
from typing import Final

from wat_lsp.diagnostics.edit import Edit, Fix
from wat_lsp.diagnostics.payloads import Mismatch, Payload
from wat_lsp.diagnostics.suggest import did_you_mean
from wat_lsp.diagnostics.wording import LONGEST_SUMMARY
from wat_lsp.wasm.source import Span


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    HINT = "hint"
    OFF = "off"  # of a lint, which is then not reported


ERROR: Final = Severity.ERROR
WARNING: Final = Severity.WARNING
HINT: Final = Severity.HINT
OFF: Final = Severity.OFF


class Related:
    """A second place that helps to explain a diagnostic."""

    def __init__(self, span: Span, message: str) -> None:
        self.span = span
        self.message = message


class Diagnostic:
    """An error or a lint. Its `code` is one of the catalogue in codes.py.

    Its words, which are `summary`, `help` and the notes of its related places, are plain text for
    people, and no code decides anything by them. What code needs is in the other attributes.

    The summary is one clause that gives the cause, short enough to stand beside the code. Whatever
    teaches, or says what to do, is help.
    """

    def __init__(self, code: str, span: Span, summary: str, severity: Severity = ERROR) -> None:
        self.code = code
        self.span = span
        self.severity = severity
        self.summary = summary
        self.help: list[str] = []
        self.related: list[Related] = []
        self.payload: Payload | None = None
        # Errors with the same code and the same cause are shown as one. Most have no cause.
        self.cause: Hashable = None
        # The declaration that the text at `span` conflicts with. It is also a related place.
        self.declaration: Span | None = None
        # Texts that could replace the span, the best first. If they are guesses at a misspelling,
        # the message asks about them; otherwise its words already say what to write.
        self.suggestions: list[str] = []
        self.is_misspelling = False
        # The edits that give what the parser took the text to mean. They have not been tried.
        self.rewrites: list[Fix] = []
        # The fixes that a search has tried, the likeliest first.
        self.fixes: list[Fix] = []
        self.is_searched = False  # whether a search ran to its end and found none
        # A binary has no lines, so the message then states the span's offset.
        self.is_in_binary = False

    def __repr__(self) -> str:
        return f"{self.span.start}-{self.span.end} {self.severity}[{self.code}]: {self.message}"

    @property
    def headline(self) -> str:
        """The first line that the user is shown: the summary, with any guesses."""
        return self.summary + self._question() + self._offset()

    @property
    def message(self) -> str:
        """The headline and the help, for a place that has room for one line."""
        return "; ".join([self.summary, *self.help]) + self._question() + self._offset()

    @property
    def message_lines(self) -> list[str]:
        """The headline and the help, for a place that has room for several lines."""
        return [self.headline, *[f"help: {clause}" for clause in self.help]]

    def _question(self) -> str:
        return did_you_mean(self.suggestions) if self.is_misspelling else ""

    def _offset(self) -> str:
        return f" (at offset {self.span.start:#x})" if self.is_in_binary else ""

    def advise(self, help: str) -> Diagnostic:
        """Adds a clause that explains the summary or says what to do, unless it is empty."""
        if help:
            self.help.append(help)
        return self

    def explain(self, reason: str) -> Diagnostic:
        """Adds a reason of unknown length: to the summary if it fits there, and else as help."""
        longer = f"{self.summary}: {reason}"
        if not reason or len(longer) > LONGEST_SUMMARY or ";" in reason:
            return self.advise(reason)
        self.summary = longer
        return self

    def shorten(self, brief: str, rest: str) -> Diagnostic:
        """Replaces a summary that turns out too long with a brief one, and the rest as help."""
        if len(self.summary) > LONGEST_SUMMARY:
            self.summary = brief
            self.help.insert(0, rest)
        return self

    def guess(self, words: list[str]) -> Diagnostic:
        """Takes the span for a misspelling of one of the words."""
        self.suggestions, self.is_misspelling = words, True
        return self

    def caused_by(self, cause: Hashable) -> Diagnostic:
        self.cause = cause
        return self

    def read_as(self, title: str, edits: list[Edit], is_sure: bool = True) -> Diagnostic:
        """Adds a rewrite, whose edits are relative to the origin of the span."""
        self.rewrites.append(Fix(title, edits, self.span.origin, is_sure))
        return self

    def relate(self, span: Span, message: str) -> Diagnostic:
        """Adds a related place, unless the span is empty."""
        if span.relative_end > span.relative_start:
            self.related.append(Related(span, message))
        return self

    def relate_once(self, span: Span, message: str) -> None:
        """Adds a related place, unless the diagnostic already points there."""
        taken = [self.span, *(related.span for related in self.related)]
        if all(span.start != other.start for other in taken):
            self.relate(span, message)

    def conflicts_with(self, declaration: Span, message: str) -> Diagnostic:
        """Sets the declaration, and adds it as a related place, unless its span is empty."""
        if declaration.relative_end > declaration.relative_start:
            self.declaration = declaration
        return self.relate(declaration, message)

    def copy(self) -> Diagnostic:
        """Returns a diagnostic that can be changed without changing this one."""
        copy = Diagnostic(self.code, self.span, self.summary)
        for name, value in vars(self).items():
            setattr(copy, name, list(value) if isinstance(value, list) else value)
        return copy

    def moved(self, place: Callable[[Span], Span]) -> Diagnostic:
        """Returns a copy for another text, without the edits and offsets that fit only this one.

        `place` maps each span to that text. A related place that it makes empty is left out.
        """
        moved = self.copy()
        moved.span, moved.related, moved.declaration = place(self.span), [], None
        for related in self.related:
            add = moved.conflicts_with if related.span is self.declaration else moved.relate
            add(place(related.span), related.message)
        moved.rewrites, moved.fixes = [], []
        if isinstance(self.payload, Mismatch):
            moved.payload = self.payload._replace(noticed_at=-1)
        return moved


def in_order(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    return sorted(diagnostics, key=lambda found: found.span.start)
