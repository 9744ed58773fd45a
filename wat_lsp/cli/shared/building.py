"""The work of `build`."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Final, NamedTuple

from wat_lsp.cli.shared.batch import run_on_inputs
from wat_lsp.cli.shared.console import Failure, warn, write_pieces
from wat_lsp.cli.shared.destinations import Destinations
from wat_lsp.cli.shared.inputs import STDIN, InputFile
from wat_lsp.cli.shared.loading import load_only_module, options_for
from wat_lsp.cli.shared.progress import ProgressBar
from wat_lsp.views.building import Built, DebugOptions, build
from wat_lsp.views.level import Level
from wat_lsp.views.output import (
    declarations_path,
    source_map_path,
    would_lose_declarations,
    would_lose_map,
)
from wat_lsp.views.refusals import NoSubject
from wat_lsp.workspace.contents import Kind


class BuildOptions(NamedTuple):
    level: Level = Level.NONE
    skipped: frozenset[str] = frozenset()
    print_stack_ir: bool = False
    names: bool = False
    dwarf: bool = False
    source_map: bool = False
    dts: bool = False


_PLAIN: Final = BuildOptions()


def build_paths(
    paths: Iterable[str],
    output: str | None = None,
    folder: str | None = None,
    options: BuildOptions = _PLAIN,
) -> int:
    """Writes each input's binary, and returns the exit status."""
    destinations = Destinations(output, folder, options.print_stack_ir)
    heading = ";; {}" if options.print_stack_ir else ""
    return run_on_inputs(paths, partial(_build, destinations, options), heading)


def _build(destinations: Destinations, options: BuildOptions, source: InputFile) -> None:
    level, skipped, print_stack_ir, names, dwarf, source_map, dts = options
    destination = destinations.choose(source)
    debug = _debug_options(source, destination, dwarf, source_map)
    dts_path = _dts_path(source, destination) if dts else None
    if source.kind is Kind.COMPONENT:
        if print_stack_ir:
            raise Failure(f"{source.name}: for a component's StackIR, use `wat-lsp stackir`")
        built = _build_component(source, level, debug, dts)
        destinations.save(destination, built.binary)
        warn(source.name, built.warnings)
        return
    needs_positions = level is Level.FULL and (dwarf or source_map or print_stack_ir)
    subject = load_only_module(source, packs=not needs_positions)
    with ProgressBar(f"Optimizing {source.name}") as progress:
        try:
            built, compiled = build(
                subject, level, progress, source.text, debug, names, skipped, dts
            )
        except NoSubject as reason:
            raise Failure(f"{source.name}: {reason}") from None
    destinations.save(destination, built.binary)
    if debug.source_map:
        destinations.save(str(debug.source_map), built.source_map)
    if dts_path:
        destinations.save(str(dts_path), built.declarations)
    warn(source.name, built.warnings)
    if print_stack_ir:
        from wat_lsp.views.stack_ir import list_stack_ir  # few builds print

        write_pieces(list_stack_ir(compiled).pieces())


def _build_component(source: InputFile, level: Level, debug: DebugOptions, dts: bool) -> Built:
    from wat_lsp.views.component_build import build_component  # few inputs are components

    if source.binary is not None:
        raise Failure(f"{source.name}: this is a component, and a binary already")
    try:
        return build_component(source.document(options_for(source)), level, debug, dts)
    except NoSubject as reason:
        raise Failure(f"{source.name}: {reason}") from None


def _dts_path(source: InputFile, destination: str) -> Path:
    if destination == STDIN:
        raise Failure(f"{source.name}: declarations go beside the binary; name a file with -o")
    path = declarations_path(Path(destination))
    if would_lose_declarations(path):
        raise Failure(f"{source.name}: no build wrote {path}; move it, or choose a name with -o")
    return path


def _debug_options(
    source: InputFile, destination: str, dwarf: bool, source_map: bool
) -> DebugOptions:
    if source.binary is not None and (dwarf or source_map):
        raise Failure(
            f"{source.name}: a binary has no lines to record; "
            "build the text that `wat-lsp print` gives"
        )
    if source_map and destination == STDIN:
        raise Failure(f"{source.name}: a source map goes beside the binary; name a file with -o")
    path = source_map_path(Path(destination)) if source_map else None
    if path and would_lose_map(path):
        raise Failure(f"{source.name}: {path} is not a source map; move it, or delete it first")
    return DebugOptions(Path(source.name), dwarf, path)
