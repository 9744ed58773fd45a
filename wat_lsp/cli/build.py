"""`wat-lsp build`."""

import os
import sys
from pathlib import Path

import click

from wat_lsp.cli.shared.arguments import PATH
from wat_lsp.cli.shared.batch import run_on_inputs
from wat_lsp.cli.shared.console import Failure, warn, write_pieces
from wat_lsp.cli.shared.destinations import Destinations
from wat_lsp.cli.shared.inputs import STDIN, InputFile
from wat_lsp.cli.shared.loading import load_only_module, options_for
from wat_lsp.cli.shared.optimizing import level_of, optimize_options, skip_option, skipped_of
from wat_lsp.cli.shared.progress import ProgressBar
from wat_lsp.views.building import Built, build
from wat_lsp.views.debug_info import DebugOptions
from wat_lsp.views.level import Level
from wat_lsp.views.output import (
    declarations_path,
    source_map_path,
    would_lose_declarations,
    would_lose_map,
)
from wat_lsp.views.refusals import NoSubject
from wat_lsp.workspace.contents import Kind


@click.command("build")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=PATH)
@click.option("-o", "--output", metavar="OUT", type=PATH, help="Write here; - is standard output.")
@click.option("--out-dir", metavar="DIR", type=PATH, help="Write each <stem>.wasm in this folder.")
@optimize_options
@skip_option
@click.option("--print-stack-ir", is_flag=True, help="Also print the StackIR that is written.")
@click.option("--names", is_flag=True, help="Write names also for text, or with -O.")
@click.option("-g", "--debug", is_flag=True, help="Write names, and the text's lines as DWARF.")
@click.option("--source-map", is_flag=True, help="Write the text's lines to OUT.map, for browsers.")
@click.option("--dts", is_flag=True, help="Write types for TypeScript to <stem>.d.ts.")
def command(
    files: tuple[str, ...],
    output: str | None,
    out_dir: str | None,
    optimize_stack_ir: bool,
    optimize: bool,
    skip_pass: tuple[str, ...],
    print_stack_ir: bool,
    names: bool,
    debug: bool,
    source_map: bool,
    dts: bool,
) -> None:
    """Write each input as a binary, <stem>.wasm beside it."""
    if output is not None and out_dir is not None:
        raise click.UsageError("give either -o or --out-dir")
    if output is not None and (len(files) > 1 or os.path.isdir(files[0])):
        raise click.UsageError("-o takes a single input; use --out-dir for several")
    destinations = Destinations(output, out_dir, print_stack_ir)
    level = level_of(optimize, optimize_stack_ir)
    skipped = skipped_of(skip_pass, level)

    def build_one(source: InputFile) -> None:
        destination = destinations.choose(source)
        options = _debug_options(source, destination, debug, source_map)
        dts_path = _dts_path(source, destination) if dts else None
        if source.kind is Kind.COMPONENT:
            if print_stack_ir:
                raise Failure(f"{source.name}: for a component's StackIR, use `wat-lsp stackir`")
            built = _build_component(source, level, options, dts)
            destinations.save(destination, built.binary)
            warn(source.name, built.warnings)
            return
        needs_positions = debug or source_map or (optimize and print_stack_ir)
        subject = load_only_module(source, packs=not needs_positions)
        with ProgressBar(f"Optimizing {source.name}") as progress:
            try:
                built, compiled = build(
                    subject, level, progress, source.text, options, names, skipped, dts
                )
            except NoSubject as reason:
                raise Failure(f"{source.name}: {reason}") from None
        destinations.save(destination, built.binary)
        if options.source_map:
            destinations.save(str(options.source_map), built.source_map)
        if dts_path:
            destinations.save(str(dts_path), built.declarations)
        warn(source.name, built.warnings)
        if print_stack_ir:
            from wat_lsp.views.stack_ir import list_stack_ir  # few builds print

            write_pieces(list_stack_ir(compiled).pieces())

    sys.exit(run_on_inputs(files, build_one, ";; {}" if print_stack_ir else ""))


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
