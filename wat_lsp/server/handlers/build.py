"""The command `wat-lsp.build`."""

from __future__ import annotations

import asyncio
import os
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from wat_lsp.server import command_jobs
from wat_lsp.server.arguments import CommandArgument
from wat_lsp.server.errors import RequestFailed
from wat_lsp.server.jobs import COMPILING_COST, UNKNOWN_COST, Snapshot
from wat_lsp.server.server import WatServer
from wat_lsp.server.uris import legible
from wat_lsp.system.progress import Progress
from wat_lsp.views.level import Level
from wat_lsp.views.output import (
    declarations_path,
    source_map_path,
    would_lose_declarations,
    would_lose_map,
    would_lose_work,
)
from wat_lsp.views.refusals import NoSubject, Rejected
from wat_lsp.views.subject import describe_errors, subject_at
from wat_lsp.workspace.contents import Kind

if TYPE_CHECKING:
    from wat_lsp.views.building import Built, DebugOptions


@dataclass(eq=False)
class _Build:
    output: str  # the real path
    task: asyncio.Task[Any]
    is_overtaken: bool = False


def register(server: WatServer) -> None:
    server.command("wat-lsp.build")(partial(build, [], server))


async def build(
    running: list[_Build], server: WatServer, argument: CommandArgument
) -> dict[str, Any]:
    """Writes a file's binary beside it. `running` has the builds under way, oldest first.

    Workers only compile, so that the writes here are in order.
    """
    from wat_lsp.views.building import DebugOptions

    file = server.file(argument.uri)
    source = argument.path()
    if file.document.kind is Kind.SCRIPT or source.suffix.lower() == ".wasm" or not source.name:
        raise RequestFailed(f"only a .wat file can be built, and this is {source.name}")
    target = source.with_suffix(".wasm")
    if would_lose_work(target):
        raise RequestFailed(f"{target.name} leads to a file that is not a binary module")
    map_path = source_map_path(target) if argument.switch("sourceMap") else None
    if map_path and would_lose_map(map_path):
        raise RequestFailed(f"{map_path.name} is not a source map: move it, or delete it first")
    dts_path = declarations_path(target) if argument.switch("dts") else None
    if dts_path and would_lose_declarations(dts_path):
        raise RequestFailed(f"no build wrote {dts_path.name}: move it, or delete it first")
    debug = DebugOptions(source, argument.switch("debug"), map_path)
    server.configuration.require_features(file.folder)
    level = argument.choice("optimize", Level.NONE)
    is_component = file.document.kind is Kind.COMPONENT
    work = _compile_component if is_component else _compile
    job = partial(work, level, debug, dts_path is not None, Snapshot.of(file))
    cost = UNKNOWN_COST if is_component else file.document.length * COMPILING_COST
    task = asyncio.current_task()
    assert task is not None
    running.append(this := _Build(os.path.realpath(target), task))
    try:
        built = await server.scheduler.run(job, cost, title="wat-lsp: building")
        command_jobs.write_file(target, built.binary)
        if map_path:
            command_jobs.write_file(map_path, built.source_map)
        if dts_path:
            command_jobs.write_file(dts_path, built.declarations)
        _overtake(running[: running.index(this)], this.output)
    except asyncio.CancelledError:
        if this.is_overtaken:
            raise RequestFailed(f"a later build has already written {target.name}") from None
        raise
    finally:
        running.remove(this)
    if built.warnings:
        # After the result, or an editor's one line for messages would show only the success.
        message = f"{source.name}: {'; '.join(built.warnings)}"
        task.add_done_callback(lambda _: server.editor.warn(message))
    written = {"path": target, "sourceMap": map_path, "dts": dts_path}
    paths = {key: legible(str(path)) for key, path in written.items() if path}
    return {**paths, "bytes": len(built.binary)}


def _compile(
    level: Level, debug: DebugOptions, dts: bool, snapshot: Snapshot, progress: Progress
) -> Built:
    from wat_lsp.views import building

    document = snapshot.document
    packs = level is not Level.FULL or not (debug.dwarf or debug.source_map)
    subject = command_jobs.require_valid(document, subject_at(document.analyses(), None, packs))
    try:
        return building.build(subject, level, progress, document.text, debug, dts=dts)[0]
    except NoSubject as reason:
        raise RequestFailed(str(reason)) from None


def _compile_component(
    level: Level, debug: DebugOptions, dts: bool, snapshot: Snapshot, progress: Progress
) -> Built:
    from wat_lsp.views.component_build import build_component

    try:
        return build_component(snapshot.document, level, debug, dts)
    except Rejected as rejected:
        reason = describe_errors("the component", rejected.errors, snapshot.document.lines)
        raise RequestFailed(reason) from None
    except NoSubject as refusal:
        raise RequestFailed(str(refusal)) from None


def _overtake(older: list[_Build], output: str) -> None:
    for build in older:
        if build.output == output:
            build.is_overtaken = True
            build.task.cancel()
