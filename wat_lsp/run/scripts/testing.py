"""Tests a script, for the command line and the server alike."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from wat_lsp.run.launch import demand_counts
from wat_lsp.run.parent import Parent
from wat_lsp.run.records import OUTPUT_LIMIT, NamedSource, Output
from wat_lsp.run.scripts.records import Plan, PlannedCommand, Report, Result, ScriptJob, Verdict
from wat_lsp.script.assertions import subject
from wat_lsp.syntax.tree import read_nodes
from wat_lsp.system.child import Cancellation, Child, Crashed, Pipe, TimedOut

# It also hears of each command as it begins, and of each file before a frame is in it.
Listener = Callable[[Result | Output | PlannedCommand | NamedSource], None]


class Interrupted(KeyboardInterrupt):
    """An interrupt, with the results so far and the command that was running."""

    def __init__(self, report: Report, step: PlannedCommand) -> None:
        self.report = report
        self.step = step


def run_script(
    job: ScriptJob,
    listener: Listener = lambda event: None,
    cancellation: Cancellation | None = None,
) -> Report:
    """Checks and runs a script in a process of its own, and returns the report when it ends.

    Raises Cancelled, NoChild, or Crashed if that process dies before the first command.
    """
    with Child(partial(_work, job), cancellation) as child:
        plan: Plan = child.receive()
        return _Follower(job, plan, listener).follow(child)


def _work(job: ScriptJob, parent: Pipe) -> None:
    from wat_lsp.run.scripts.work import check_and_run  # which imports Wasmtime

    check_and_run(job, Parent(parent))


class _Follower:
    """Builds the report from what a script's process sends."""

    def __init__(self, job: ScriptJob, plan: Plan, listener: Listener) -> None:
        self._job = job
        self._steps = plan.steps
        self._listener = listener
        self._report = Report([], plan.errors, plan.tested_errors)
        self._room = OUTPUT_LIMIT

    def follow(self, child: Child) -> Report:
        for position, step in enumerate(self._steps):
            self._listener(step)
            try:
                self._add(self._result(child))
            except KeyboardInterrupt:
                raise Interrupted(self._report, step) from None
            except TimedOut:
                self._abandon(position, f"timed out after {self._job.timeout:g} s")
                if self._job.is_counted and (profile := demand_counts(child)):
                    self._report.coverage = profile.sources
                return self._report
            except Crashed as crash:
                self._abandon(position, f"Wasmtime's process crashed ({crash})")
                return self._report
        if self._job.is_counted:
            self._report.coverage = child.receive().sources
        return self._report

    def _result(self, child: Child) -> Result:
        timeout, began = self._job.timeout, time.monotonic()
        while True:
            event: Any = child.receive(timeout and timeout - (time.monotonic() - began))
            if isinstance(event, Result):
                return event
            if isinstance(event, str):
                self._report.notes.append(event)
            elif isinstance(event, NamedSource):
                self._report.sources[event.name] = event
                self._listener(event)
            elif self._room > 0:
                self._listener(Output(event.stream, event.text[: self._room]))
                self._room -= len(event.text)
                if self._room <= 0:
                    self._report.notes.append(f"output past {OUTPUT_LIMIT >> 20} MiB was dropped")

    def _abandon(self, position: int, reason: str) -> None:
        """Fails a command and skips the rest, whose instances went with the process."""
        (index, start, end, file_name), *later = self._steps[position:]
        text = self._job.script.text
        name = file_name or subject(text, read_nodes(text, start, end)[0])
        if self._job.only is not None and index not in self._job.only:
            index = None
        self._add(Result(index, start, end, Verdict.FAILED, f"{name}: {reason}", got=reason))
        for step in later:
            self._add(Result.not_reached(step, f"not reached; {name}: {reason}"))

    def _add(self, result: Result) -> None:
        if result.index is None:
            is_wanted = result.diagnostic() is not None
        else:
            is_wanted = self._job.only is None or result.index in self._job.only
        if is_wanted:
            self._report.results.append(result)
            self._listener(result)
