"""The work of `test`."""

import importlib
import os
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from wat_lsp.cli.shared.console import (
    FINE,
    HAS_ERRORS,
    INTERRUPTED,
    UNUSABLE,
    Failure,
    as_failure,
    complain,
    wants_color,
    write,
    write_error,
)
from wat_lsp.cli.shared.coverage import Coverage
from wat_lsp.cli.shared.elsewhere import Elsewhere
from wat_lsp.cli.shared.inputs import STDIN, InputFile, find_inputs
from wat_lsp.cli.shared.loading import options_for
from wat_lsp.cli.shared.report import json_array, render
from wat_lsp.cli.shared.run_options import preloaded
from wat_lsp.diagnostics.record import Diagnostic, in_order
from wat_lsp.diagnostics.wording import count
from wat_lsp.run.records import CallFrame, NamedSource, Output
from wat_lsp.run.scripts.records import IN_SCRIPT, Report, ScriptJob, Tally
from wat_lsp.run.scripts.testing import Interrupted, run_script
from wat_lsp.system.child import NoChild
from wat_lsp.text.lines import LineIndex
from wat_lsp.wasm.source import FILE_START, Span
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.document import DocumentCopy


def test_paths(
    paths: Iterable[str],
    format: str,
    preload: Iterable[tuple[str, str]],
    settings: dict[str, Any],
    lcov_path: str | None,
) -> int:
    """Runs scripts, prints the failures, and returns the exit status.

    `settings` has members of a ScriptJob. With an `lcov_path`, the coverage is reported too.
    """
    try:
        coverage = None if lcov_path is None else Coverage(lcov_path)
        run = _Run(format, settings | {"preloads": preloaded(preload)}, coverage)
    except Failure as unreadable:
        complain(str(unreadable))
        return unreadable.status
    scripts, status = _find_scripts(paths)
    if len(scripts) > 1:
        importlib.import_module("wat_lsp.run.scripts.work")  # once, for every process to inherit
    for path, binary in scripts:
        try:
            run.test(path, binary)
        except Interrupted:
            status = INTERRUPTED
            break
        except Exception as error:
            failure = as_failure(path, error)
            complain(str(failure))
            status = max(status, failure.status)
    run.finish()
    if coverage and status != INTERRUPTED:
        status = max(status, coverage.finish())
    return max(status, FINE if run.total.is_success else HAS_ERRORS)


def _find_scripts(paths: Iterable[str]) -> tuple[list[tuple[str, str | None]], int]:
    """Returns the scripts that the paths stand for, and a status.

    A module means its script, and a binary comes with that, since it is the one to test.
    """
    scripts: dict[tuple[str, bool], tuple[str, str | None]] = {}
    status = FINE
    for path in paths:
        found, trouble = find_inputs([path], (".wast",))
        if path.lower().endswith((".wat", ".wasm")) and os.path.isfile(path):
            beside = Path(path).with_suffix(".wast")
            found = [str(beside)] if beside.is_file() else []
            if not found:
                complain(f"{path}: is a module, not a script; write its assertions in {beside}")
        status = max(status, trouble if found else UNUSABLE)
        for script in found:
            binary = path if path.lower().endswith(".wasm") and os.path.isfile(path) else None
            scripts.setdefault((os.path.abspath(script), bool(binary)), (script, binary))
    return list(scripts.values()), status


class _Run:
    """Tests scripts one by one, prints their failures, and keeps the total."""

    def __init__(self, format: str, settings: dict[str, Any], coverage: Coverage | None) -> None:
        self.total = Tally()
        self._format = format
        self._settings = settings
        self._coverage = coverage
        self._color = wants_color(sys.stdout)
        self._scripts = 0
        self._json: list[str] = []

    def test(self, path: str, binary: str | None) -> None:
        script = InputFile(path)
        if script.binary is not None:
            raise Failure(f"{script.name}: is a binary module, not a script")
        tested = InputFile(binary) if binary else None if path == STDIN else script.tested()
        if script.errors:
            self._show(script, tested, Report(errors=script.errors))
            return
        # Whatever its name, and also on standard input, it is read as a script.
        copy = script.document(options_for(script)).copy()._replace(kind=Kind.SCRIPT)
        if tested and tested.kind is Kind.COMPONENT:
            copy = copy._replace(tested={}, component=Path(os.path.abspath(tested.path)))
        elif tested and tested.binary is not None and (binary or not copy.tested):
            tested.print_binary(copy.options)
            if tested.errors and (binary or _lacks_module(copy)):
                raise Failure(f"{tested.name}: {tested.errors[0].message}", HAS_ERRORS)
            copy = copy._replace(tested={Path(path).with_suffix(".wasm"): tested.text})
        elif tested and tested.binary is not None:
            (tested.text,) = copy.tested.values()
        job = ScriptJob(copy, is_counted=self._coverage is not None, **self._settings)
        try:
            self._show(script, tested, run_script(job, _show_output))
        except NoChild as error:
            raise Failure(f"{script.name}: cannot start a process to run it: {error}") from error
        except Interrupted as stop:
            self._show(script, tested, stop.report)
            place = _place(script.name, LineIndex(script.text), stop.step.start)
            complain(f"{place}: interrupted in this command")
            raise

    def finish(self) -> None:
        if self._format == "json":
            write(json_array(self._json))
        # The other formats are for programs, but none may pass over a skipped assertion.
        if self._scripts and (self._format == "text" or self.total.skipped):
            write_error(f"{self.total} in {count(self._scripts, 'script')}\n")

    def _show(self, script: InputFile, tested: InputFile | None, report: Report) -> None:
        if tested is not None:
            errors = report.tested_errors and (tested.errors or report.tested_errors)
            self._print(tested, errors)
        found = list(report.errors)
        files = report.sources | {IN_SCRIPT: NamedSource(script.name, script.text)}
        lines = cache(lambda text: LineIndex(text))

        def place(frame: CallFrame) -> str:
            file = files[frame.source]
            if isinstance(file.content, bytes):
                return f"{file.name}:{frame.start:#x}"
            return _place(file.name, lines(file.content), frame.start)

        for result in report.results:
            if failure := result.diagnostic():
                found.append(failure)
                for frame, note in result.notes():
                    file, span = files[frame.source], Span(FILE_START, frame.start, frame.end)
                    if isinstance(file.content, bytes):
                        failure.advise(f"{note}, at {place(frame)}")
                    elif frame.source != IN_SCRIPT:
                        failure.related.append(
                            Elsewhere(span, note, file.name, lines(file.content))
                        )
                if result.frames and self._format in ("concise", "github"):  # no related places
                    failure.summary += f", at {place(result.frames[0])}"
        self._print(script, in_order(found))
        for note in report.notes:
            complain(f"{script.name}: {note}")
        if self._coverage:
            self._coverage.add(script.name, report.coverage)
        self._scripts += 1
        self.total += report.tally()

    def _print(self, file: InputFile, diagnostics: list[Diagnostic]) -> None:
        entries = render(file.name, file.text, diagnostics, self._format, self._color)
        if self._format == "json":
            self._json += entries
        else:
            write("".join(entries))


def _lacks_module(script: DocumentCopy) -> bool:
    opened = script.open().script()
    return opened is not None and opened.lacks_module


def _place(name: str, lines: LineIndex, offset: int) -> str:
    line, column = lines.position(offset)
    return f"{name}:{line + 1}:{column + 1}"


def _show_output(event: object) -> None:
    """Writes what the code prints to standard error, since standard output is for failures."""
    if isinstance(event, Output):
        write_error(event.text)
