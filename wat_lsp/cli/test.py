"""`wat-lsp test`."""

import sys
from typing import Any

import click

from wat_lsp.cli.shared import run_options
from wat_lsp.cli.shared.arguments import PATH
from wat_lsp.cli.shared.optimizing import level_of, skip_option, skipped_of
from wat_lsp.cli.shared.report import FORMATS
from wat_lsp.run.records import UnknownImports


@click.command("test")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
@click.option("--format", type=click.Choice(FORMATS), default="text", help="How to print failures.")
@click.option("-O", "--optimize", is_flag=True, help="Test each module as `build -O` writes it.")
@skip_option
@click.option(
    "--coverage", metavar="FILE", type=PATH, help="Report what the tests ran, and write it as LCOV."
)
@run_options.preload_option
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=run_options.seconds,
    help="Fail a command that takes longer.",
)
@run_options.wasm_option()
def command(
    paths: tuple[str, ...],
    format: str,
    optimize: bool,
    skip_pass: tuple[str, ...],
    coverage: str | None,
    preload: tuple[tuple[str, str], ...],
    timeout: float | None,
    wasm: tuple[dict[str, Any], ...],
) -> None:
    """Run .wast scripts, from files, folders or standard input (-).

    A NAME.wast with no module of its own tests the NAME.wat beside it, or else the NAME.wasm, and
    --preload supplies the imports of that. Name the NAME.wasm to test it in any case.
    """
    from wat_lsp.cli.shared.testing import test_paths  # `--help` needs none of it

    settings = run_options.merged(timeout, wasm)
    if settings.pop("unknown_imports", None) is UnknownImports.DEFAULT:
        raise click.UsageError("a test takes no made-up values; supply its imports with --preload")
    if coverage is not None and optimize:
        raise click.UsageError("coverage is of the code as written, so it does not go with -O")
    if coverage == "-" and format == "json":
        raise click.UsageError("standard output has the JSON, so give --coverage a file")
    settings |= {"optimize": optimize, "skipped": skipped_of(skip_pass, level_of(optimize))}
    sys.exit(test_paths(paths, format, preload, settings, coverage))
