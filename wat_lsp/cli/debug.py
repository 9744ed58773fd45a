"""`wat-lsp debug`."""

import sys
from pathlib import Path

import click

from wat_lsp.adapter.launching import Loaded
from wat_lsp.adapter.main import serve
from wat_lsp.cli.shared.console import Failure, complain
from wat_lsp.cli.shared.inputs import InputFile
from wat_lsp.cli.shared.loading import options_for
from wat_lsp.cli.shared.run_options import source_of
from wat_lsp.run.records import CannotRun, NamedSource
from wat_lsp.workspace.contents import Kind


@click.command("debug")
def command() -> None:
    """Serve the Debug Adapter Protocol on standard input and output.

    An editor starts this, and names the program in its `launch` request.
    """
    if sys.stdin.isatty():
        complain("waiting for an editor on stdin; try `wat-lsp debug --help`")
    serve(_load)


def _load(path: str) -> Loaded:
    try:
        found = InputFile(path)
        if found.kind is not Kind.SCRIPT:
            return Loaded(source_of(found))
        if found.errors:
            raise Failure(f"{found.name}: {found.errors[0].message}", 1)
        options = options_for(found)
        source = NamedSource(found.name, found.content, options.features, Path(path))
        return Loaded(source, found.document(options).copy())
    except Failure as failure:
        raise CannotRun(str(failure), failure.status) from None
