"""The documents of a project: which one a path leads to, and which depend on which."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Final, NamedTuple

from wat_lsp.analysis.exporter import Exporter
from wat_lsp.check.options import ERRORS_ONLY, CheckOptions
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.document import Document
from wat_lsp.workspace.files import SourceFile, Stamp, read_source, stamp_of
from wat_lsp.workspace.imports import (
    ModuleFile,
    NotAModule,
    absolute,
    is_module,
    module_file,
    real_path,
)
from wat_lsp.workspace.links import A_COMPONENT, MISSING, NO_MODULE, ON_ITS_WAY, Found, tested_paths
from wat_lsp.workspace.settings import (
    DEFAULT_SETTINGS,
    Settings,
    SettingsFile,
    find_settings_file,
    possible_settings_files,
    read_settings_file,
)

_TOO_LARGE: Final = "is too large"


class Workspace:
    """The open documents, through which documents find each other, and their settings.

    A text that is open stands for its file, saved or not. Any other file is read when a document
    asks for it, and kept for as long as an open document depends on it.
    """

    def __init__(self) -> None:
        self.base_settings = DEFAULT_SETTINGS  # on top of which a wat-lsp.toml goes
        self.roots: list[Path] = []  # the editor's folders
        # Whether the disk can be asked about a path. The built-in server has to copy files first.
        self.is_at_hand: Callable[[Path], bool] = lambda _: True
        self._open: list[Document] = []
        self._open_at: dict[Path, Document] = {}
        self._open_at_real: dict[Path, Document] = {}  # for a path through a symbolic link
        self._from_disk: dict[Path, _ClosedFile] = {}
        # For an open document: its file's stamp and its text when they were last compared.
        self._compared: dict[Document, tuple[Stamp | None, str, bool]] = {}
        self._settings_paths: dict[Path, Path | None] = {}  # by folder
        self.settings_files: dict[Path, SettingsFile] = {}  # those read so far

    def open(self, path: Path | None, text: str, kind: Kind, options: CheckOptions) -> Document:
        """Returns a document for a text, which stands for the file at `path` until it is closed."""
        self._open.append(document := Document(text, kind, options, path, self))
        self._index(document)
        return document

    def close(self, document: Document) -> None:
        self._open.remove(document)
        self._compared.pop(document, None)
        self._open_at.clear()
        self._open_at_real.clear()
        for other in self._open:
            self._index(other)
        self._forget_unused()

    def document(self, path: Path) -> Document | None:
        """Returns the open document, or else the file as it is now, or None if it cannot be read.

        A binary module is read as its printed text.
        """
        file = self._file(absolute(path))
        if isinstance(file, str):
            return None
        return file.document if isinstance(file, _ClosedFile) else file

    def exporter(self, path: Path) -> Found:
        """Returns the declarations at an absolute path, which are the same until they change."""
        file = self._file(path)
        if isinstance(file, str):
            return file
        found = file.exporter if isinstance(file, _ClosedFile) else file.exporter()
        holder = file.source if isinstance(file, _ClosedFile) else file
        return found or (A_COMPONENT if holder.kind is Kind.COMPONENT else NO_MODULE)

    def content(self, path: Path) -> str | bytes | None:
        """Returns the open text, or else the file's text or bytes, or None if it cannot be read."""
        file = self._file(path)
        if isinstance(file, str):
            return None
        return file.source.content if isinstance(file, _ClosedFile) else file.text

    def find_module(self, name: str, importer: Path) -> tuple[ModuleFile, str | bytes] | None:
        """Returns the file that an import's module name means, with its present content.

        None means that the module is the host's. Raises NotAModule if `[modules]` names a file that
        is missing or is no module.
        """
        importer = absolute(importer)
        named = module_file(name, importer, self.listed_modules(importer.parent))
        if named is None:
            return None
        content = self.content(named.path)
        if content is not None and is_module(content):
            return named, content
        if named.is_listed:
            reason = self.exporter(named.path)
            raise NotAModule(named, reason if isinstance(reason, str) else NO_MODULE)
        return None

    def listed_modules(self, folder: Path) -> Mapping[str, Path]:
        """Returns the `[modules]` that apply in a folder."""
        found = self.settings_file(folder)
        return found.modules if found else {}

    def open_paths(self) -> list[Path]:
        return list(self._open_at)

    def dependents(self, path: Path | None) -> list[Document]:
        """Returns the open documents whose analysis has looked for the file at `path`."""
        path = path and absolute(path)
        return [document for document in self._open if path in document.links.found]

    def outdated(self, path: Path | None = None) -> list[Document]:
        """Returns the open documents with a link, to `path` or to any file, that has changed."""
        if path is None:
            self._forget_unused()
            look_at = functools.cache(self.exporter)  # many may link to one large file
            return [document for document in self._open if document.links.is_outdated(look_at)]
        path, dependents = absolute(path), self.dependents(path)
        found = self.exporter(path) if dependents else None
        return [document for document in dependents if document.links.found[path] != found]

    def linked_paths(self) -> set[Path]:
        """Returns the paths at which the open documents have looked, whatever they found."""
        return {path for document in self._open for path in document.links.found}

    def copy(self, without: Document | None = None) -> WorkspaceCopy:
        """Returns what another process needs, beside the disk, to see the same files."""
        others = [(path, one) for path, one in self._open_at.items() if one is not without]
        unsaved = {path: (one.text, one.kind) for path, one in others if self._differs(path, one)}
        return WorkspaceCopy(unsaved, tuple(self.roots))

    def __reduce__(self) -> tuple[object, ...]:
        return WorkspaceCopy.open, (self.copy(),)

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

    def _index(self, document: Document) -> None:
        # The text of an open binary is only a view, which no edit changes and a build outdates.
        if document.path and document.path.suffix.lower() != ".wasm":
            self._open_at.setdefault(absolute(document.path), document)
            self._open_at_real.setdefault(real_path(document.path), document)

    def _file(self, path: Path) -> Document | _ClosedFile | str:
        """Returns what is at a path, or else why it cannot be read."""
        file = self._open_at.get(path) or self._closed_file(path)
        if isinstance(file, _ClosedFile):
            file = self._open_at_real.get(file.real_path) or file.fault or file
        return _TOO_LARGE if isinstance(file, Document) and file.is_too_large else file

    def _closed_file(self, path: Path) -> _ClosedFile | str:
        if not self.is_at_hand(path):
            return ON_ITS_WAY
        stamp, known = stamp_of(path), self._from_disk.get(path)
        if stamp is None:
            return MISSING
        if known is None or known.stamp != stamp:
            try:
                known = self._from_disk[path] = _ClosedFile(path, stamp, self)
            except OSError as error:
                return f"cannot be read: {error.strerror}"
        return known

    def _differs(self, path: Path, document: Document) -> bool:
        """Returns whether an open text is not the one in its file."""
        stamp, text, known = stamp_of(path), document.text, self._compared.get(document)
        if known is None or known[0] != stamp or known[1] is not text:
            try:
                differs = stamp is None or read_source(path).content != text
            except OSError:
                differs = True
            known = self._compared[document] = stamp, text, differs
        return known[2]

    def _forget_unused(self) -> None:
        used = self.linked_paths()
        self._from_disk = {path: one for path, one in self._from_disk.items() if path in used}


def companions(path: Path) -> list[Path]:
    """Returns the files that the one at `path` may need, whatever its text is."""
    is_script = Kind.of_name(path.name) is Kind.SCRIPT
    return [*possible_settings_files(path.parent), *(tested_paths(path) if is_script else [])]


class WorkspaceCopy(NamedTuple):
    """The texts that are not saved, and the editor's folders. It pickles."""

    unsaved: Mapping[Path, tuple[str, Kind]]
    roots: tuple[Path, ...]

    def open(self) -> Workspace:
        workspace = Workspace()
        workspace.roots = list(self.roots)
        for path, (text, kind) in self.unsaved.items():
            workspace.open(path, text, kind, ERRORS_ONLY)
        return workspace


class _ClosedFile:
    """One version of a file that is not open. It is analysed only as far as it is asked about."""

    def __init__(self, path: Path, stamp: Stamp, workspace: Workspace) -> None:
        self._path = path
        self._workspace = workspace
        self.stamp = stamp
        self.real_path = real_path(path)
        self.source: SourceFile = read_source(path)
        reasons = {"not-utf8": "is not UTF-8", "limit-exceeded": _TOO_LARGE}
        self.fault = next((reasons[error.code] for error in self.source.errors), "")

    @functools.cached_property
    def document(self) -> Document | None:
        source = self.source
        if source.binary is not None:
            source.print_binary(ERRORS_ONLY)
        if source.errors:
            return None
        return Document(source.text, source.kind, ERRORS_ONLY, self._path, self._workspace)

    @functools.cached_property
    def exporter(self) -> Exporter | None:
        binary = self.source.binary
        if binary is None:
            return self.document.exporter() if self.document else None
        if not is_module(binary):
            return None
        from wat_lsp.binary.reader import read_declarations  # `check` seldom meets a binary

        module, errors = read_declarations(binary)
        return Exporter(self._path, module, not errors)
