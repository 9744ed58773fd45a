"""The one way to find the source files in a folder, and to read one."""

from __future__ import annotations

import codecs
import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, Final, NamedTuple

from wat_lsp.binary.format import MAGIC
from wat_lsp.check.options import CheckOptions
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.wasm.limits import MAX_FILE_SIZE
from wat_lsp.wasm.source import FILE_START, Span
from wat_lsp.workspace.contents import Kind, kind_of

TEXT_SUFFIXES: Final = (".wat", ".wast")
TOO_LARGE: Final = f"the file is larger than {MAX_FILE_SIZE >> 20} MiB, the most that wat-lsp reads"


class SourceFile:
    """What a file holds: either `binary` or `text`, unless `errors` says why it is neither."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        self.binary: bytes | None = None
        self.text = ""
        self.errors: list[Diagnostic] = []
        self.has_bom = data.startswith(codecs.BOM_UTF8)
        if len(data) > MAX_FILE_SIZE:
            self._reject("limit-exceeded", TOO_LARGE, 0)
        elif data.startswith(MAGIC) or name.lower().endswith(".wasm"):
            self.binary = data
        else:
            self._decode(data)

    @property
    def content(self) -> str | bytes:
        return self.text if self.binary is None else self.binary

    @property
    def kind(self) -> Kind:
        return kind_of(self.content, Kind.of_name(self.name))

    def print_binary(self, options: CheckOptions) -> None:
        """Gives a binary module the `text` that `print` writes, or else `errors`."""
        from wat_lsp.binary.reader import is_readable, read_module  # few scripts test a binary
        from wat_lsp.printing.module import print_text

        assert self.binary is not None
        module, found = read_module(self.binary, options.features)
        if is_readable(found):
            self.text = print_text(module)
        else:
            self.errors = found

    def _decode(self, data: bytes) -> None:
        try:
            self.text = data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            self.text = data.decode("utf-8-sig", "replace")
            self._reject(
                "not-utf8",
                f"the file is not UTF-8: the byte {error.object[error.start]:#04x} is invalid here",
                len(error.object[: error.start].decode()),
            ).advise("save it as UTF-8")

    def _reject(self, code: str, message: str, offset: int) -> Diagnostic:
        span = Span(FILE_START, offset, min(offset + 1, len(self.text)))
        self.errors.append(Diagnostic(code, span, message))
        return self.errors[-1]


def read_source(path: Path) -> SourceFile:
    """Reads a file. Raises OSError."""
    return SourceFile(str(path), read_bytes(path))


def read_bytes(source: str | Path | BinaryIO) -> bytes:
    """Reads a file or a stream, up to one byte more than a source may have. Raises OSError."""
    if not isinstance(source, str | Path):
        return source.read(MAX_FILE_SIZE + 1)
    with open(source, "rb") as file:
        # Asking for the most would take that much memory first, which is slow on Windows.
        size = min(os.fstat(file.fileno()).st_size, MAX_FILE_SIZE)
        data = file.read(size + 1)
        return data if len(data) <= size else data + file.read(MAX_FILE_SIZE - size)


class Stamp(NamedTuple):
    """What tells one version of a file from the next without reading it."""

    changed_at: int  # in nanoseconds
    size: int


def stamp_of(path: Path) -> Stamp | None:
    """Returns a regular file's stamp, or None. Reading anything else, such as a pipe, may hang."""
    try:
        status = path.stat()
    except (OSError, ValueError):  # the latter for a name that the file system cannot spell
        return None
    return Stamp(status.st_mtime_ns, status.st_size) if stat.S_ISREG(status.st_mode) else None


def find_sources(
    root: str,
    suffixes: tuple[str, ...] = TEXT_SUFFIXES,
    on_error: Callable[[OSError], None] | None = None,
) -> Iterator[str]:
    """Yields the paths of the source files in a folder and below it, sorted."""
    for folder, subfolders, names in os.walk(root, onerror=on_error):
        subfolders[:] = sorted(filter(is_searched_folder, subfolders))
        for name in sorted(names):
            if is_source_name(name, suffixes):
                yield os.path.join(folder, name)


def is_searched_folder(name: str) -> bool:
    return not name.startswith(".") and name != "node_modules"


def is_source_name(name: str, suffixes: tuple[str, ...] = TEXT_SUFFIXES) -> bool:
    return not name.startswith(".") and name.lower().endswith(suffixes)
