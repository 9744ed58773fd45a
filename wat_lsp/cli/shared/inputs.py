"""Finding, reading and rewriting the files that a command is given."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Final

from wat_lsp.check.options import CheckOptions
from wat_lsp.cli.shared.console import FINE, UNUSABLE, Failure, complain, write
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.document import Document
from wat_lsp.workspace.files import TEXT_SUFFIXES, SourceFile, find_sources, read_bytes
from wat_lsp.workspace.links import tested_paths
from wat_lsp.workspace.workspace import Workspace

STDIN: Final = "-"


def find_inputs(
    paths: Iterable[str], suffixes: tuple[str, ...] = TEXT_SUFFIXES
) -> tuple[list[str], int]:
    """Returns the paths, with each folder replaced by the text files under it, and an exit status.

    Finding no file at all is a failure: nothing was checked.
    """
    found: dict[str, str] = {}
    unreadable: list[OSError] = []
    for path in paths:
        members = [path]
        if path != STDIN and os.path.isdir(path):
            sources = find_sources(path, suffixes, unreadable.append)
            members = [source.removeprefix(os.curdir + os.sep) for source in sources]
        if not members:
            complain(f"{path}: holds no {' or '.join(suffixes)} file")
        for member in members:
            found.setdefault(member if member == STDIN else os.path.abspath(member), member)
    for error in unreadable:
        complain(f"{error.filename}: cannot read: {error.strerror}")
    return list(found.values()), UNUSABLE if unreadable or not found else FINE


class InputFile(SourceFile):
    """A file that a command is given, or standard input for `-`. Raises Failure."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.folder = Path(path).parent  # for standard input, the working directory
        name = "<stdin>" if path == STDIN else path
        try:
            super().__init__(name, read_bytes(sys.stdin.buffer if path == STDIN else path))
        except OSError as error:
            raise Failure(f"{name}: cannot read: {error.strerror}") from error

    def document(self, options: CheckOptions) -> Document:
        """Returns its text as a document, which finds the files that it depends on."""
        path = None if self.path == STDIN else Path(self.path)
        return Workspace().open(path, self.text, self.kind, options)

    def tested(self) -> InputFile | None:
        """Returns the module beside a NAME.wast. Raises Failure if it cannot be read."""
        paths = tested_paths(Path(self.path)) if self.kind is Kind.SCRIPT else []
        return next((InputFile(str(path)) for path in paths if path.is_file()), None)

    def rewrite(self, text: str) -> None:
        """Replaces the file, keeping its byte order mark. For `-`, writes to standard output."""
        save(self.path, text.encode("utf-8-sig" if self.has_bom else "utf-8"))
        self.text = text


def save(path: str, content: bytes) -> None:
    """Writes a file atomically, or standard output for `-`. Raises Failure."""
    if path == STDIN:
        write(content)
        return
    from wat_lsp.system.atomic import write_atomically  # `check` seldom writes

    try:
        write_atomically(Path(path), content)
    except OSError as error:
        raise Failure(f"{path}: cannot write: {error.strerror}") from error
