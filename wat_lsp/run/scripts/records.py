"""What goes into the test of a script and what comes out. All of it pickles."""

from __future__ import annotations

import operator
from dataclasses import astuple, dataclass, field
from enum import StrEnum
from typing import Final, NamedTuple

from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.wording import LONGEST_SUMMARY
from wat_lsp.run.counts import SourceCounts
from wat_lsp.run.records import (
    FLAGS,
    MEMORY_LIMIT,
    ON_DISK,
    CallFrame,
    NamedSource,
    OptionNames,
    Project,
)
from wat_lsp.wasm.source import FILE_START, Span
from wat_lsp.workspace.document import DocumentCopy

IN_SCRIPT: Final = ""  # the source of a frame that is in the script itself


@dataclass(frozen=True)
class ScriptJob:
    """A script to test."""

    script: DocumentCopy
    only: frozenset[int] | None = None  # assertions by index; what comes before them runs too
    timeout: float | None = None  # seconds, for each command
    preloads: tuple[tuple[str, NamedSource], ...] = ()  # for the files to import from
    memory_limit: int = MEMORY_LIMIT
    option_names: OptionNames = FLAGS
    optimize: bool = False  # whether to test each module as `build -O` writes it
    skipped: frozenset[str] = frozenset()  # the passes to leave out of that
    project: Project = ON_DISK
    is_counted: bool = False  # for coverage, which is not of an optimized build


class PlannedCommand(NamedTuple):
    """A command to run, or the making of NAME.wat's instance, which stands at the first command."""

    assertion: int | None  # its index
    start: int
    end: int
    file_name: str = ""  # of NAME.wat, for that step


class Plan(NamedTuple):
    """What a script's process sends first: the commands to run, and the errors of checking."""

    steps: list[PlannedCommand]
    errors: list[Diagnostic]
    tested_errors: list[Diagnostic]


class Verdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Result:
    """The verdict on an assertion, or on any other command that fails or cannot run."""

    index: int | None  # among the assertions
    start: int
    end: int
    verdict: Verdict
    message: str = ""
    expected: str | None = None
    got: str | None = None
    frames: tuple[CallFrame, ...] = ()  # innermost first
    is_explained: bool = False  # by an error that `check` reports, or by an earlier result

    @classmethod
    def not_reached(cls, step: PlannedCommand, reason: str) -> Result:
        return cls(step.assertion, step.start, step.end, Verdict.SKIPPED, reason, is_explained=True)

    def diagnostic(self) -> Diagnostic | None:
        if self.verdict is Verdict.PASSED or self.is_explained:
            return None
        code = "assertion-failed" if self.verdict is Verdict.FAILED else "not-run"
        found = Diagnostic(code, Span(FILE_START, self.start, self.end), self.message)
        if len(self.message) > LONGEST_SUMMARY and self.got is not None:
            # A trap or a link error has its kind before a colon, and its reason after.
            outcomes = (self.got, self.got.partition(": ")[0], "another result")
            briefs = (f"got {outcome}, which was not expected" for outcome in outcomes)
            found.shorten(next(one for one in briefs if len(one) <= LONGEST_SUMMARY), self.message)
        for frame, note in self.notes():
            if frame.source == IN_SCRIPT:
                found.relate(Span(FILE_START, frame.start, frame.end), note)
        return found

    def notes(self) -> list[tuple[CallFrame, str]]:
        """Returns the frames, each with its label."""
        return [
            (frame, f"{'called from' if depth else 'it stopped in'} {frame.function}")
            for depth, frame in enumerate(self.frames)
        ]


@dataclass(frozen=True)
class Tally:
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    errors: int = 0  # outside the assertions

    def __add__(self, other: Tally) -> Tally:
        return Tally(*map(operator.add, astuple(self), astuple(other)))

    def __str__(self) -> str:
        """Returns words such as `3 passed, 1 failed, 2 not run`."""
        nouns = ("passed", "failed", "not run", "error" if self.errors == 1 else "errors")
        pairs = zip(astuple(self), nouns, strict=True)
        return (
            ", ".join(f"{amount:,} {noun}" for amount, noun in pairs if amount) or "No assertions"
        )

    @property
    def is_success(self) -> bool:
        return not (self.failed or self.skipped or self.errors)


@dataclass
class Report:
    results: list[Result] = field(default_factory=list)
    errors: list[Diagnostic] = field(default_factory=list)  # those that `check` reports too
    tested_errors: list[Diagnostic] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sources: dict[str, NamedSource] = field(default_factory=dict)  # the files that ran, by name
    coverage: list[SourceCounts] = field(default_factory=list)

    def count(self, verdict: Verdict) -> int:
        """Returns the number of assertions with this verdict."""
        return sum(one.verdict is verdict and one.index is not None for one in self.results)

    def tally(self) -> Tally:
        """Counts the verdicts and the errors. An error that fails an assertion counts only once."""
        failed = [
            range(one.start, one.end)
            for one in self.results
            if one.verdict is Verdict.FAILED and one.is_explained
        ]
        errors = sum(all(error.span.start not in one for one in failed) for error in self.errors)
        errors += len(self.tested_errors) + sum(one.index is None for one in self.results)
        passed, failures, skipped = map(self.count, Verdict)
        return Tally(passed, failures, skipped, errors)

    @property
    def summary(self) -> str:
        return str(self.tally())
