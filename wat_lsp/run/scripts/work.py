"""The test of a script, as its own process does it: first a plan, then one result for each step."""

import copyreg
from bisect import bisect_right
from collections.abc import Collection
from functools import partial

from wat_lsp.diagnostics.record import ERROR, Diagnostic
from wat_lsp.run.counting.host import CountingHost
from wat_lsp.run.host import WasmHost
from wat_lsp.run.loading import LoadedModule
from wat_lsp.run.parent import Parent
from wat_lsp.run.records import NamedSource, Request, UnknownImports
from wat_lsp.run.scripts.optimizing import Optimizer
from wat_lsp.run.scripts.records import IN_SCRIPT, Plan, PlannedCommand, Result, ScriptJob
from wat_lsp.run.scripts.runner import UNREJECTED, ScriptRunner, plain_host
from wat_lsp.run.scripts.units import IN_STRINGS, ScriptUnits
from wat_lsp.script.analysis import Script
from wat_lsp.script.commands import Command
from wat_lsp.system.child import Send
from wat_lsp.text.references import Reference
from wat_lsp.views.stored import AnalysedText
from wat_lsp.wasm.limits import MAX_MODULE_ERRORS
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.source import FILE_START, Span


def check_and_run(job: ScriptJob, parent: Parent) -> None:
    """Sends the Plan, and then a Result for each step. Output, notes and files come between.

    A counted job ends with its Profile.
    """
    send = parent.send
    document = job.script.open()
    script, tested = document.script(), document.tested()
    assert script is not None
    found = script.diagnostics() + _judge_components(script)
    tested_errors = _errors(tested.document.diagnostics()) if tested else []
    steps = _steps(script, job.only)
    send(Plan([step for step, _ in steps], _errors(found), tested_errors))
    request = Request(
        NamedSource(IN_SCRIPT, job.script.text, job.script.options.features, job.script.path),
        argv0=tested.path.name if tested else "",
        project=job.project,
        preloads=job.preloads,
        memory_limit=job.memory_limit,
        unknown_imports=UnknownImports.TRAP,
        option_names=job.option_names,
    )
    analysis = tested.document.only_module() if tested and not tested_errors else None
    optimizer = Optimizer(job.skipped, send) if job.optimize else None
    loaded = None
    if tested and analysis:
        module = optimizer.optimize(AnalysedText(analysis)) if optimizer else analysis.build()
        source = NamedSource(str(tested.path), tested.document.text, path=tested.path)
        loaded = LoadedModule(source, module)
    host = plain_host(request, parent.write, CountingHost if job.is_counted else WasmHost)
    rewrite = None
    if isinstance(host, CountingHost):
        rewrite = partial(_count_if_text, host, send)
        parent.offer_counts(host.profile)
    if (job.is_counted or job.optimize) and any(one.is_about_component for _, one in steps):
        send(f"components are not {'counted' if job.is_counted else 'optimized'}")
    units = ScriptUnits(host.store.engine, request, script, loaded, optimizer, rewrite)
    runner = ScriptRunner(script, host, units, send)
    # Past this many, errors are no longer recorded, and a command may have one unseen.
    is_checked = len(found) < MAX_MODULE_ERRORS
    for step, command in steps:
        if is_checked and not (command is script.tested and tested_errors):
            send(runner.run(command, step.assertion))
        else:
            send(Result.not_reached(step, "there are errors"))
    if isinstance(host, CountingHost):
        send(host.profile())


def _count_if_text(
    host: CountingHost, note: Send, loaded: LoadedModule, unreadable: Collection[int]
) -> Module:
    source = loaded.source
    if isinstance(source.content, bytes) or (source.path and source.path.suffix == ".wasm"):
        note(f"{source.title} is left out of the coverage, since a binary has no lines")
    elif source is not IN_STRINGS:
        return host.rewrite(loaded)
    return loaded.module


def _judge_components(script: Script) -> list[Diagnostic]:
    """Asks Wasmtime about the components as `check` does, and gives each command its verdict."""
    slow_check = script.slow_check()
    verdicts = slow_check() if slow_check else []
    for verdict in verdicts:
        at = bisect_right(script.commands, verdict.span.start, key=lambda one: one.node.start) - 1
        if verdict.severity == ERROR:
            script.commands[at].errors.append(verdict)
        else:
            script.commands[at].why_unchecked = verdict.message
    return verdicts


def _steps(script: Script, only: frozenset[int] | None) -> list[tuple[PlannedCommand, Command]]:
    """Returns the commands to run: all, or those up to the last assertion in `only`."""
    steps = []
    count = needed = 0
    for command in [script.tested, *script.commands] if script.tested else script.commands:
        step = PlannedCommand(
            count if command.is_assertion else None, *command.extent, command.file_name
        )
        steps.append((step, command))
        if only is None or (command.is_assertion and count in only):
            needed = len(steps)
        if command.is_assertion:
            count += 1
    return steps[:needed]


def _errors(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    return [
        _detached(one) for one in diagnostics if one.severity == ERROR and one.code != UNREJECTED
    ]


def _detached(error: Diagnostic) -> Diagnostic:
    """Returns a copy without its payload and cause, which hold on to the module's types."""
    copy = error.copy()
    copy.payload = copy.cause = None
    return copy


def _span_in_file(start: int, end: int) -> Span:
    return Span(FILE_START, start, end)


# Compiled, a Span cannot be unpickled as it is. This also leaves its field behind.
for _kind in (Span, Reference):
    copyreg.pickle(_kind, lambda span: (_span_in_file, (span.start, span.end)))
