"""The work of `check`. Its whole run is short, so what it may not need is imported late.

Its records are tuples for the same reason: `dataclasses` is slow to import.
"""

import sys
from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from wat_lsp.cli.shared.console import (
    FINE,
    HAS_ERRORS,
    UNUSABLE,
    as_failure,
    complain,
    wants_color,
    write,
    write_error,
)
from wat_lsp.cli.shared.inputs import STDIN, InputFile, find_inputs
from wat_lsp.cli.shared.parallel import map_over_files
from wat_lsp.cli.shared.report import json_array, most_severe, render
from wat_lsp.diagnostics.limit import SEVERITIES
from wat_lsp.diagnostics.record import ERROR, HINT, Diagnostic, Severity, in_order
from wat_lsp.diagnostics.wording import count
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.document import Document
from wat_lsp.workspace.links import Links
from wat_lsp.workspace.settings import Settings
from wat_lsp.workspace.workspace import Workspace


class _Job(NamedTuple):
    path: str
    settings: Settings
    format: str
    color: bool
    fix: bool
    is_alone: bool  # then its functions are shared among the cores


class _Outcome(NamedTuple):
    entries: list[str]
    severities: Counter[Severity]
    remarks: list[str]
    status: int


def check_paths(paths: Iterable[str], format: str = "text", fix: bool = False) -> int:
    """Prints the diagnostics, and returns the exit status."""
    inputs, status = find_inputs(paths)
    prints_source = fix and STDIN in inputs
    color = wants_color(sys.stderr if prints_source else sys.stdout)
    workspace = Workspace()
    jobs = [
        _Job(path, workspace.settings_in(Path(path).parent), format, color, fix, len(inputs) == 1)
        for path in inputs
    ]
    outcomes = [
        _conclude(
            found.problems, render(str(found.path), found.text, found.problems, format, color)
        )
        for found in workspace.settings_files.values()
    ]
    outcomes += map_over_files("Checking", partial(_check, workspace), jobs, inputs)

    entries = [entry for outcome in outcomes for entry in outcome.entries]
    (write_error if prints_source else write)(
        json_array(entries) if format == "json" else "".join(entries)
    )
    for outcome in outcomes:
        for remark in outcome.remarks:
            complain(remark)
    checked = len(inputs) - sum(outcome.status == UNUSABLE for outcome in outcomes)
    if format == "text" and checked:
        write_error(_summary(outcomes, checked))
    return max([status, *[outcome.status for outcome in outcomes]])


def _check(workspace: Workspace, job: _Job) -> _Outcome:
    """Checks one file. The workspace keeps what it reads of others, for the next file."""
    try:
        source = InputFile(job.path)
        fixed = job.fix and not source.errors and source.binary is None and _fix(source)
        document = None
        if not source.errors and source.binary is None:
            options = job.settings.check_options()
            document = Document(source.text, source.kind, options, Path(job.path), workspace)
            diagnostics = _diagnose(document, job)
        else:
            diagnostics = _diagnose_binary(workspace, source, job)
        shown = most_severe(diagnostics, job.settings.diagnostics_limit)
        shown, incomplete = _with_fixes(document, shown, job.format) if document else (shown, 0)
    except Exception as error:
        failure = as_failure(job.path, error)
        return _Outcome([], Counter(), [str(failure)], failure.status)
    outcome = _conclude(
        diagnostics, render(source.name, source.content, shown, job.format, job.color)
    )
    if fixed:
        outcome.remarks.append(f"{source.name}: rewrote old spellings")
    if hidden := len(diagnostics) - len(shown):
        outcome.remarks.append(f"{source.name}: {hidden:,} more not shown; see `diagnostics.limit`")
    if incomplete and job.format == "json":
        lacking = count(incomplete, "diagnostic")
        outcome.remarks.append(f"{source.name}: fixes that take long are left out for {lacking}")
    return outcome


def _fix(source: InputFile) -> bool:
    from wat_lsp.ide.modernize import modernize

    fixed = modernize(source.text, source.kind)
    changed = fixed != source.text
    if changed or source.path == STDIN:
        source.rewrite(fixed)
    return changed


def _with_fixes(
    document: Document, shown: list[Diagnostic], format: str
) -> tuple[list[Diagnostic], int]:
    """Adds the fixes that a format shows. Also returns how many diagnostics lack some."""
    is_json = format == "json"
    if not any(is_json or (format == "text" and one.severity != HINT) for one in shown):
        return shown, 0
    from wat_lsp.ide.fixes.finder import with_fixes

    return with_fixes(document, shown, is_json)


def _diagnose(document: Document, job: _Job) -> list[Diagnostic]:
    from wat_lsp.cli.shared.bodies import check_bodies_in_parallel  # which a binary does not need

    for analysis in document.analyses() if job.is_alone else []:
        check_bodies_in_parallel(analysis)
    found, slow_check = document.diagnostics(), document.slow_check()
    if slow_check is None:
        return found
    return in_order([*found, *slow_check()])


def _diagnose_binary(workspace: Workspace, source: InputFile, job: _Job) -> list[Diagnostic]:
    """Returns a binary's diagnostics, or the errors of a file that could not be read."""
    if source.errors or source.binary is None:
        return source.errors
    options = job.settings.check_options()
    if source.kind is Kind.COMPONENT:
        from wat_lsp.component.binary import component_diagnostics

        return component_diagnostics(source.binary, options.features)
    from wat_lsp.binary.reader import read_module
    from wat_lsp.check.engine_limits import binary_excesses
    from wat_lsp.check.lints import at_levels

    module, errors = read_module(source.binary, options.features)
    if errors:
        return errors
    unlinked = Links(Path(job.path), workspace).check(module)
    return unlinked + at_levels(binary_excesses(module), options.lints)


def _conclude(diagnostics: list[Diagnostic], entries: list[str]) -> _Outcome:
    severities = Counter([diagnostic.severity for diagnostic in diagnostics])
    return _Outcome(entries, severities, [], HAS_ERRORS if severities[ERROR] else FINE)


def _summary(outcomes: list[_Outcome], files: int) -> str:
    severities: Counter[Severity] = sum([one.severities for one in outcomes], Counter())
    found = [
        count(severities[severity], severity) for severity in SEVERITIES if severities[severity]
    ]
    return f"{', '.join(found) or 'No problems'} in {count(files, 'file')}\n"
