"""`wat-lsp diff`."""

import os
import sys
from typing import Final

import click

from wat_lsp.cli.shared.arguments import PATH
from wat_lsp.cli.shared.batch import run_on_inputs
from wat_lsp.cli.shared.console import FINE, UNUSABLE, as_failure, complain, printable, warn, write
from wat_lsp.cli.shared.inputs import STDIN
from wat_lsp.cli.shared.loading import load_subjects
from wat_lsp.cli.shared.optimizing import colored_diff, level_of
from wat_lsp.cli.shared.progress import ProgressBar
from wat_lsp.views.diff import compare
from wat_lsp.views.reading import find_function
from wat_lsp.views.refusals import NoSubject
from wat_lsp.views.rendering import ViewOptions
from wat_lsp.views.subject import Subject

_DIFFERENT: Final = 1


@click.command("diff")
@click.argument("old", type=PATH)
@click.argument("new", type=PATH)
@click.option("--func", metavar="F", help="Only this function, by $name, export name or index.")
@click.option("-O", "--optimize", is_flag=True, help="Compare the optimized code.")
@click.option(
    "--view",
    type=click.Choice(["stackir", "mir"]),
    default="stackir",
    help="What to compare of each function.",
)
def command(old: str, new: str, func: str | None, optimize: bool, view: str) -> None:
    """Show what differs between two modules, text or binary, item by item.

    Layout, names and numbering are no difference. Exit status: 0 for no difference, 1 for some,
    and 2 for trouble.
    """
    if old == new == STDIN or os.path.isdir(old) or os.path.isdir(new):
        raise click.UsageError("OLD and NEW are files, and only one can be standard input")
    sides: list[list[Subject]] = []
    for path in (old, new):
        run_on_inputs(
            [path], lambda source: sides.append(load_subjects(source, packs=not optimize))
        )
    if len(sides) < 2:
        sys.exit(UNUSABLE)
    options = ViewOptions(level_of(optimize), compares_mir=view == "mir")
    try:
        before, after = sides if func is None else _select(sides, func)
        with ProgressBar("Optimizing") as progress:
            rendering = compare(before, after, options, progress)
    except NoSubject as reason:
        complain(str(reason))
        sys.exit(UNUSABLE)
    except Exception as error:  # a traceback's status would say that they differ
        complain(str(as_failure(new, error)))
        sys.exit(UNUSABLE)
    warn(new, list(dict.fromkeys(rendering.warnings)))
    if not rendering.listing.lines:
        sys.exit(FINE)
    write(f"--- {printable(old)}\n+++ {printable(new)}\n{colored_diff(rendering.listing)}")
    sys.exit(_DIFFERENT)


def _select(sides: list[list[Subject]], selector: str) -> list[list[Subject]]:
    """Points each module at the function, if it has that. Raises NoSubject if none has."""
    selected = [
        [Subject(one.stored, find_function(one.stored.declarations(), selector)) for one in side]
        for side in sides
    ]
    if all(subject.function is None for side in selected for subject in side):
        raise NoSubject(f"no function has the name, export name or index {selector}")
    return selected
