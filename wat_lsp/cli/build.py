"""`wat-lsp build`."""

import os
import sys

import click

from wat_lsp.cli.shared.arguments import PATH
from wat_lsp.cli.shared.building import BuildOptions, build_paths
from wat_lsp.cli.shared.optimizing import level_of, optimize_options, skip_option, skipped_of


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
    level = level_of(optimize, optimize_stack_ir)
    skipped = skipped_of(skip_pass, level)
    options = BuildOptions(level, skipped, print_stack_ir, names, debug, source_map, dts)
    sys.exit(build_paths(files, output, out_dir, options))
