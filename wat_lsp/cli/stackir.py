"""`wat-lsp stackir`."""

import sys

import click

from wat_lsp.cli.shared.arguments import FUNC_HELP, PATH
from wat_lsp.cli.shared.batch import run_on_inputs
from wat_lsp.cli.shared.console import warn, write, write_pieces
from wat_lsp.cli.shared.inputs import InputFile
from wat_lsp.cli.shared.loading import load_subjects, title_line
from wat_lsp.cli.shared.optimizing import (
    colored_diff,
    level_of,
    optimize_options,
    passes_option,
    skip_option,
    skipped_of,
)
from wat_lsp.cli.shared.progress import ProgressBar
from wat_lsp.views.compile import compile
from wat_lsp.views.rendering import ViewOptions
from wat_lsp.views.stack_ir import list_stack_ir, render


@click.command("stackir")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=PATH)
@click.option("--func", metavar="F", help=FUNC_HELP)
@optimize_options
@passes_option
@skip_option
@click.option("--annotate", is_flag=True, help="Add each line's stack and bytes as a comment.")
def command(
    files: tuple[str, ...],
    func: str | None,
    optimize_stack_ir: bool,
    optimize: bool,
    passes: bool,
    skip_pass: tuple[str, ...],
    annotate: bool,
) -> None:
    """Print StackIR: the code as it is written to a binary.

    For a whole module, the output is valid wat.
    """
    if passes and annotate:
        raise click.UsageError("--passes and --annotate exclude each other")
    level = level_of(optimize or (passes and not optimize_stack_ir), optimize_stack_ir)
    skipped = skipped_of(skip_pass, level)

    def show(source: InputFile) -> None:
        for subject in load_subjects(source, func, packs=not optimize):
            with ProgressBar(f"Optimizing {source.name}") as progress:
                compiled = compile(subject, level, progress, skipped=skipped)
            warn(source.name, compiled.warnings)
            write(title_line(subject))
            write_pieces(list_stack_ir(compiled, annotate).pieces())

    def show_passes(source: InputFile) -> None:
        for subject in load_subjects(source, func):
            with ProgressBar(f"Optimizing {source.name}") as progress:
                rendering = render(
                    subject, ViewOptions(level, passes=True, skipped=skipped), progress
                )
            warn(source.name, rendering.warnings)
            write(title_line(subject) + colored_diff(rendering.listing))

    sys.exit(run_on_inputs(files, show_passes if passes else show, ";; {}"))
