"""Lists a script's assertions, and runs them."""

from __future__ import annotations

import json
from functools import cache, partial
from typing import Any, Final

from wat_lsp.run.coverage import describe_coverage
from wat_lsp.run.records import NamedSource, Output
from wat_lsp.run.scripts.records import (
    IN_SCRIPT,
    PlannedCommand,
    Report,
    Result,
    ScriptJob,
    Verdict,
)
from wat_lsp.run.scripts.testing import run_script
from wat_lsp.script.assertions import assertions
from wat_lsp.server.arguments import CommandArgument
from wat_lsp.server.cache import Shown
from wat_lsp.server.errors import RequestFailed
from wat_lsp.server.jobs import Snapshot
from wat_lsp.server.positions import Positions
from wat_lsp.server.running.counts import json_counts, uri_of
from wat_lsp.server.running.output import RunOutput
from wat_lsp.server.running.programs import shared_options
from wat_lsp.server.running.supervision import RunText, supervise
from wat_lsp.server.server import WatServer
from wat_lsp.text.lines import LineIndex
from wat_lsp.views.level import Level
from wat_lsp.workspace.document import DocumentCopy

_BEGAN: Final = "wat-lsp/began"
_RESULT: Final = "wat-lsp/result"


async def list_assertions(server: WatServer, argument: CommandArgument) -> dict[str, Any]:
    text = _script_text(server, argument)
    tests = json.loads(await server.scheduler.answer(text.file, _tests))
    return {"version": text.version, "tests": tests}


async def run_assertions(server: WatServer, argument: CommandArgument) -> dict[str, Any]:
    server.refresh()  # a tested file that is not open may have changed on disk
    text = _script_text(server, argument)
    file, is_shown, only = text.file, argument.switch("show"), argument.list_of("only", int)
    job = ScriptJob(
        file.document.copy(),
        None if only is None else frozenset(only),
        optimize=argument.choice("optimize", Level.NONE) is Level.FULL,
        is_counted=argument.switch("coverage"),
        **shared_options(server, file, argument),
    )
    if job.optimize and job.is_counted:
        raise RequestFailed("coverage is of the code as written, so it cannot be optimized")
    output = RunOutput(server, argument.text("id"))
    places = _Places(server, NamedSource(file.uri, job.script.text))

    def listen(event: Result | Output | PlannedCommand | NamedSource) -> None:
        if isinstance(event, Output):
            output.write(event.stream, event.text)
        elif isinstance(event, NamedSource):
            places.files[event.name] = event
        elif isinstance(event, Result):
            output.notify(_RESULT, {"version": text.version, **places.result(event)})
        else:
            began = {"index": event.assertion, "range": places.range(event.start, event.end)}
            output.notify(_BEGAN, {"version": text.version, **began})

    with server.runs.running(file.uri, None):
        title = f"wat-lsp: testing {file.stem}"
        report = await supervise(server, title, output, partial(run_script, job, listen))
        if text.can_be_marked:
            shown = {one.start: Shown(mark=one.diagnostic()) for one in report.results}
            if only is None:
                file.cache.runs.clear()
            # A first command at the very start shares its offset with the script's lens.
            shown[0] = Shown(report.summary, mark=shown.get(0, Shown()).mark)
            server.runs.show(file, shown)
    output.note(report.notes)
    summary = report.summary
    if job.is_counted:
        lines = (one.entered for file in report.coverage for one in file.lines.values())
        ways = (way for file in report.coverage for one in file.branches for _, way in one.ways)
        summary += f"; covered {describe_coverage(lines, ways)}"
    if is_shown:
        output.show(file, summary, report.tally().is_success)
    return {
        "version": text.version,
        "summary": summary,
        "success": report.tally().is_success,
        "passed": report.count(Verdict.PASSED),
        "failed": report.count(Verdict.FAILED),
        "results": list(map(places.result, report.results)),
        "errors": places.errors(job.script, report),
        "coverage": json_counts(server, report.coverage, file.uri) if job.is_counted else None,
        "output": output.kept,
    }


def _script_text(server: WatServer, argument: CommandArgument) -> RunText:
    text = RunText(server, argument)
    if text.file.document.script() is None:
        raise RequestFailed("only a .wast script can be tested")
    return text


def _tests(file: Snapshot) -> list[dict[str, Any]]:
    script, positions = file.document.script(), file.positions
    assert script is not None
    return [
        {"index": one.index, "label": one.title, "range": positions.json_range(one.start, one.end)}
        for one in assertions(script)
    ]


class _Places:
    """Gives places in the texts as they were when they ran."""

    def __init__(self, server: WatServer, script: NamedSource) -> None:
        self.files = {IN_SCRIPT: script}  # by the name in a frame
        self._positions = cache(lambda text: Positions(LineIndex(text), server.encoding))

    def range(self, start: int, end: int) -> Any:
        return self._place(self.files[IN_SCRIPT], start, end)["range"]

    def result(self, result: Result) -> dict[str, Any]:
        return {
            "index": result.index,
            "range": self.range(result.start, result.end),
            "outcome": result.verdict.value,
            "message": result.message or None,
            "expected": result.expected,
            "got": result.got,
            "frames": [
                {"name": one.function, **self._place(self.files[one.source], one.start, one.end)}
                for one in result.frames
                if isinstance(self.files[one.source].content, str)
            ],
        }

    def errors(self, script: DocumentCopy, report: Report) -> list[dict[str, Any]]:
        faulty = [(self.files[IN_SCRIPT], error) for error in report.errors]
        if report.tested_errors:
            tested = script.open().tested()
            assert tested is not None
            source = NamedSource(tested.path.as_uri(), tested.document.text)
            faulty += [(source, error) for error in report.tested_errors]
        return [
            {"message": error.message, **self._place(file, error.span.start, error.span.end)}
            for file, error in faulty
        ]

    def _place(self, file: NamedSource, start: int, end: int) -> dict[str, Any]:
        return {"uri": uri_of(file), "range": self._positions(file.content).json_range(start, end)}
