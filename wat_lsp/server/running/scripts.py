"""Lists a script's assertions, and runs them."""

from __future__ import annotations

import json
from functools import cache, partial
from typing import Any

from wat_lsp.run.records import NamedSource, Output
from wat_lsp.run.scripts.records import IN_SCRIPT, Report, Result, ScriptJob, Verdict
from wat_lsp.run.scripts.testing import run_script
from wat_lsp.script.assertions import assertions
from wat_lsp.server.arguments import CommandArgument
from wat_lsp.server.cache import Shown
from wat_lsp.server.errors import RequestFailed
from wat_lsp.server.jobs import Snapshot
from wat_lsp.server.positions import Positions
from wat_lsp.server.running.output import RunOutput
from wat_lsp.server.running.programs import shared_options
from wat_lsp.server.running.supervision import RunText, supervise
from wat_lsp.server.server import WatServer
from wat_lsp.text.lines import LineIndex
from wat_lsp.views.level import Level
from wat_lsp.workspace.document import DocumentCopy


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
        **shared_options(server, file, argument),
    )
    output = RunOutput(server, argument.text("id"))

    def listen(event: Result | Output) -> None:
        if isinstance(event, Output):
            output.write(event.stream, event.text)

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
    if is_shown:
        output.show(file, report.summary, report.tally().is_success)
    return {
        "version": text.version,
        "summary": report.summary,
        "success": report.tally().is_success,
        "passed": report.count(Verdict.PASSED),
        "failed": report.count(Verdict.FAILED),
        **_findings(server, file.uri, job.script, report),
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


def _findings(server: WatServer, uri: str, script: DocumentCopy, report: Report) -> dict[str, Any]:
    """Returns the results and the errors, placed in the texts as they were when they ran."""
    positions = cache(lambda text: Positions(LineIndex(text), server.encoding))
    files = report.sources | {IN_SCRIPT: NamedSource(uri, script.text)}

    def place(start: int, end: int, file: NamedSource = files[IN_SCRIPT]) -> dict[str, Any]:
        is_uri = file.path is None or file.name.startswith("file:")
        found = file.path.as_uri() if file.path and not is_uri else file.name
        return {"uri": found, "range": positions(file.content).json_range(start, end)}

    results = [
        {
            "index": one.index,
            "range": place(one.start, one.end)["range"],
            "outcome": one.verdict.value,
            "message": one.message or None,
            "expected": one.expected,
            "got": one.got,
            "frames": [
                {"name": frame.function, **place(frame.start, frame.end, files[frame.source])}
                for frame in one.frames
                if isinstance(files[frame.source].content, str)
            ],
        }
        for one in report.results
    ]
    faulty = [(files[IN_SCRIPT], error) for error in report.errors]
    if report.tested_errors:
        tested = script.open().tested()
        assert tested is not None
        source = NamedSource(tested.path.as_uri(), tested.document.text)
        faulty += [(source, error) for error in report.tested_errors]
    errors = [
        {"message": error.message, **place(error.span.start, error.span.end, file)}
        for file, error in faulty
    ]
    return {"results": results, "errors": errors}
