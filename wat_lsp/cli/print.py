"""`wat-lsp print`."""

import sys
from collections.abc import Iterable

import click

from wat_lsp.binary.writer import write_module
from wat_lsp.cli.shared.arguments import FUNC_HELP, PATH
from wat_lsp.cli.shared.batch import run_on_inputs
from wat_lsp.cli.shared.console import Failure, write, write_pieces
from wat_lsp.cli.shared.inputs import InputFile
from wat_lsp.cli.shared.loading import load_subjects, options_for, title_line
from wat_lsp.printing.module import print_around, print_function, print_pieces
from wat_lsp.views.printing import PrintableBinary, print_core_modules
from wat_lsp.views.refusals import Rejected
from wat_lsp.views.stored import BinaryFile
from wat_lsp.workspace.contents import Kind


@click.command("print")
@click.argument("file", metavar="FILE.wasm", type=PATH)
@click.option("--func", metavar="F", help=FUNC_HELP)
@click.option("--fold", is_flag=True, help="Print code as nested S-expressions.")
@click.option("--offsets", is_flag=True, help="Mark each instruction with its offset.")
@click.option("--name-unnamed", is_flag=True, help="Name everything that has only a number.")
def command(file: str, func: str | None, fold: bool, offsets: bool, name_unnamed: bool) -> None:
    """Print a binary as text, with its names.

    A binary that is well formed but invalid is printed too, and then its errors.
    """

    def show(source: InputFile) -> None:
        if source.binary is None or func is not None:
            return _print_subjects(source, func, fold, offsets, name_unnamed)
        binary = PrintableBinary(source.binary, options_for(source))
        write_pieces(_named(binary.pieces(fold, offsets), name_unnamed))
        if binary.errors:
            raise Rejected(binary.errors)

    sys.exit(run_on_inputs([file], show, ";; {}"))


def _print_subjects(
    source: InputFile, func: str | None, fold: bool, offsets: bool, names_all: bool
) -> None:
    """Prints valid modules or functions. The offsets of a text are those of its plain build."""
    subjects = load_subjects(source, func, packs=True)
    is_text = source.binary is None
    if is_text and source.kind is Kind.COMPONENT:
        if offsets:
            raise Failure(f"{source.name}: this component's text has no offsets; give its binary")
        if func is None:
            return write_pieces(
                _named(print_core_modules([one.stored for one in subjects], fold), names_all)
            )
    for subject in subjects:
        stored = subject.stored
        if offsets and is_text:
            if errors := stored.errors():
                raise Rejected(errors, "the offsets are not known until the errors above are fixed")
            stored = BinaryFile(write_module(stored.whole(), names=True))
        if subject.function is None:
            write_pieces(_named(print_pieces(stored.whole(), fold, offsets), names_all))
            write("\n")
        elif names_all:
            from wat_lsp.ide.refactorings.naming import named_function

            text = print_around(*stored.function(subject.function), fold, offsets)
            write(title_line(subject) + named_function(text, subject.function) + "\n")
        else:
            code = stored.function(subject.function)
            write(title_line(subject) + print_function(*code, fold, offsets, stored.offset))


def _named(pieces: Iterable[str], names_all: bool) -> Iterable[str]:
    if not names_all:
        return pieces
    from wat_lsp.ide.refactorings.naming import with_everything_named  # slow to import

    return [with_everything_named("".join(pieces))]
