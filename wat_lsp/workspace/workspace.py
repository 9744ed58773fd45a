"""The documents of a project: which one a path leads to, and which depend on which."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path

from wat_lsp.check.options import CheckOptions
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.document import Document, possible_links
from wat_lsp.workspace.files import Stamp, read_source, stamp_of
from wat_lsp.workspace.imports import ModuleFile, NotAModule, absolute, is_module, module_file
from wat_lsp.workspace.settings import (
    DEFAULT_SETTINGS,
    Settings,
    SettingsFile,
    find_settings_file,
    possible_settings_files,
    read_settings_file,
)


class Workspace:
    """The open documents, through which documents find each other, and their settings.

    A text that is open stands for its file, saved or not. Any other file is read when a document
    asks for it, and kept for as long as an open document depends on it.
    """

    def __init__(self) -> None:
        self.base_settings = DEFAULT_SETTINGS  # on top of which a wat-lsp.toml goes
        self._open: list[Document] = []
        self._from_disk: dict[Path, tuple[Stamp, Document | None]] = {}
        self._settings_paths: dict[Path, Path | None] = {}  # by folder
        self.settings_files: dict[Path, SettingsFile] = {}  # those read so far

    def open(self, path: Path | None, text: str, kind: Kind, options: CheckOptions) -> Document:
        """Returns a document for a text, which stands for the file at `path` until it is closed."""
        self._open.append(Document(text, kind, options, path, self.document))
        return self._open[-1]

    def close(self, document: Document) -> None:
        self._open.remove(document)
        self._forget_unused()

    def document(self, path: Path) -> Document | None:
        """Returns the open document, or else the file as it is now, or None if it cannot be read.

        A binary module is read as its printed text.
        """
        if opened := next((one for one in self._open if one.path == path), None):
            return None if opened.is_too_large else opened
        stamp, known = stamp_of(path), self._from_disk.get(path)
        if stamp is None:
            return None
        if known is None or known[0] != stamp:
            known = self._from_disk[path] = stamp, self._read(path)
        return known[1]

    def find_module(self, name: str, importer: Path) -> tuple[ModuleFile, str | bytes] | None:
        """Returns the file that an import's module name means, with its present content.

        None means that the module is the host's. Raises NotAModule if `[modules]` names a file that
        is missing or is no module.
        """
        file = module_file(name, importer, self.settings_in(importer.parent).modules)
        try:
            return (file, self._module_content(file)) if file else None
        except NotAModule as refusal:
            if refusal.file.is_listed:
                raise
            return None

    def dependents(self, path: Path | None) -> list[Document]:
        """Returns the open documents whose analysis has looked for the file at `path`."""
        return [document for document in self._open if path in document.links]

    def outdated(self) -> list[Document]:
        """Returns the open documents with a link that now leads to another document, or to none."""
        self._forget_unused()
        return [
            document
            for document in self._open
            if any(self.document(path) is not found for path, found in document.links.items())
        ]

    def settings_in(self, folder: Path | None) -> Settings:
        found = self.settings_file(folder)
        return self.base_settings.updated(found.values) if found else self.base_settings

    def settings_file(self, folder: Path | None) -> SettingsFile | None:
        """Returns the nearest wat-lsp.toml in a folder or above it. Each is read only once."""
        if folder is None:
            return None
        if folder not in self._settings_paths:
            self._settings_paths[folder] = find_settings_file(folder)
        path = self._settings_paths[folder]
        if path is not None and path not in self.settings_files:
            self.settings_files[path] = read_settings_file(path)
        return None if path is None else self.settings_files[path]

    def forget_settings(self) -> None:
        """Has each wat-lsp.toml looked for and read again, when it is next needed."""
        self._settings_paths.clear()
        self.settings_files.clear()

    def _module_content(self, file: ModuleFile) -> str | bytes:
        content: str | bytes
        if opened := next(
            (d for d in self._open if d.path and absolute(d.path) == file.path), None
        ):
            content, is_readable = opened.text, not opened.is_too_large
        elif stamp_of(file.path) is None:
            raise NotAModule(file, "does not exist")
        else:
            try:
                source = read_source(file.path)
            except OSError as error:
                raise NotAModule(file, f"cannot be read: {error.strerror}") from None
            content, is_readable = source.content, not source.errors
        if not is_readable:
            raise NotAModule(file, "is too large, or is not UTF-8")
        if not is_module(content):
            raise NotAModule(file, "is not a core module")
        return content

    def _read(self, path: Path) -> Document | None:
        with contextlib.suppress(OSError):
            source = read_source(path)
            options = self.settings_in(path.parent).check_options()
            if source.binary is not None:
                source.print_binary(options)
            if source.text or not (source.errors or source.binary is not None):
                return Document(source.text, source.kind, options, path, self.document)
        return None

    def _forget_unused(self) -> None:
        used = {path for document in self._open for path in document.links}
        self._from_disk = {path: one for path, one in self._from_disk.items() if path in used}


def companions(path: Path) -> Iterator[Path]:
    """Yields the other files that a workspace may read for the document at `path`."""
    yield from possible_settings_files(path.parent)
    yield from possible_links(path, Kind.of_name(path.name))
