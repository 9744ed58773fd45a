"""Finds what takes a file's exports: imports and scripts' actions, in open and closed files."""

from __future__ import annotations

import contextlib
import functools
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Final, NamedTuple

from wat_lsp.analysis.exporter import Exporter
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.diagnostics.codes import SYNTAX_CODES
from wat_lsp.wasm.module import Import, Module
from wat_lsp.wasm.spelling import spell_string
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.document import Document, Project
from wat_lsp.workspace.files import is_searched_folder, is_source_name, read_source, stamp_of
from wat_lsp.workspace.imports import module_file, real_path
from wat_lsp.workspace.links import tested_paths
from wat_lsp.workspace.settings import FILE_NAME, SettingsFile

if TYPE_CHECKING:
    from wat_lsp.script.actions import ScriptAction

# An escape that may be in a name, which a search for its plain spelling would then miss.
_ESCAPED_NAME: Final = re.compile(r"\(\s*(?:import|item|invoke|get|register)\b[^\\]{0,300}\\")
# A relative path as the value of an entry, in a wat-lsp.toml that may not be TOML.
_WRITTEN_PATH: Final = re.compile(r"""=[ \t"']*([\w.][^"'=:\n\0]{0,300}\.wa(?:t|sm))""")
_FILE_COST: Final = 500  # opening a file or a folder takes as long as reading this many characters


class ImportUse(NamedTuple):
    document: Document
    analysis: Analysis  # of the module that imports, which may be one of a script's
    entry: Import


class ActionUse(NamedTuple):
    """A script's `invoke` or `get`."""

    document: Document
    action: ScriptAction


class Importers(NamedTuple):
    imports: list[ImportUse]
    actions: list[ActionUse]
    # A clause for each file that uses the export, or may, where no edit can follow it.
    obstacles: list[str]


def importers_of(project: Project, exporter: Path, names: Collection[str]) -> Importers:
    """Returns the uses of some exports of the file at an absolute path.

    This lists the project's folders, and reads each file that could name the module. `search_cost`
    says how long that takes.
    """
    found, search = Importers([], [], []), _Search(project, exporter)
    users: set[Path] = set()  # a file that a link gives a second name must be edited only once
    candidates = chain.from_iterable(search.candidates())
    for path, module_names in sorted(candidates, key=lambda one: os.path.islink(one[0])):
        if path.suffix.lower() == ".wasm":
            binary = project.exporter(path)
            if isinstance(binary, Exporter) and _takes(binary.module, module_names, names):
                found.obstacles.append(f"the binary {path.name} imports it")
        elif document := project.document(path):
            # A script needs no name for the module that it tests.
            spellings = [""] if search.is_tested_by(path) else module_names
            is_likely = _mentions(document.text, spellings, names)
            if is_likely and real_path(path) not in users:
                own = _uses_in(document, path.name, search.is_exporter, names)
                found.imports.extend(own.imports)
                found.actions.extend(own.actions)
                found.obstacles.extend(own.obstacles)
                if own.imports or own.actions:
                    users.add(real_path(path))
        elif _may_mention(path, module_names, names):
            found.obstacles.append(f"{path.name} may import it, and cannot be read")
    if any(map(search.may_hide_exporter, search.tables.values())):
        found.obstacles.append(f"an error in {FILE_NAME} may hide a use of it")
    return found


def search_cost(project: Project, exporter: Path, limit: int) -> int:
    """Returns the characters that `importers_of` may read, or else some number above `limit`."""
    cost = 0
    for in_folder in _Search(project, exporter).candidates():
        cost += _FILE_COST
        for path, _ in in_folder:
            stamp = stamp_of(path)
            cost += _FILE_COST + (stamp.size if stamp else 0)
            if cost > limit:
                return cost
        if cost > limit:
            break
    return cost


def searched_folders(project: Project, files: Iterable[Path]) -> list[Path]:
    """Returns the editor's folders, and those of the files' wat-lsp.toml, without nested ones."""
    settings = map(project.settings_file, {file.parent for file in files})
    folders = {*project.roots, *(found.path.parent for found in settings if found)}
    return sorted(folder for folder in folders if folders.isdisjoint(folder.parents))


class _Search:
    """One search for the files that have a name for an exporter."""

    def __init__(self, project: Project, exporter: Path) -> None:
        self.tables: dict[Path, SettingsFile] = {}  # each wat-lsp.toml that it has met
        self._project = project
        self._exporter = exporter
        self._opened = dict.fromkeys(project.open_paths())
        self._seen: set[Path] = set()
        self._names: dict[Path, list[str]] = {}  # by folder
        self._listed_names: dict[Path | None, list[str]] = {}  # by wat-lsp.toml
        self._real_exporter = real_path(exporter)
        self._real_path = functools.cache(real_path)

    def candidates(self) -> Iterator[Iterator[tuple[Path, list[str]]]]:
        """Yields those files with their names for it: the open ones, then folder by folder."""
        return map(self._with_names, self._groups())

    def is_exporter(self, path: Path) -> bool:
        return self._real_path(path) == self._real_exporter

    def is_tested_by(self, path: Path) -> bool:
        """Returns whether a file is a script that may use the exporter without naming it."""
        is_script = Kind.of_name(path.name) is Kind.SCRIPT
        return is_script and any(map(self.is_exporter, tested_paths(path)))

    def may_hide_exporter(self, table: SettingsFile) -> bool:
        """Returns whether a wat-lsp.toml seems to list the exporter in an entry that is lost."""
        written = _WRITTEN_PATH.findall(table.text) if table.problems else []
        meant = sum(self.is_exporter(table.path.parent / one) for one in written)
        return meant > sum(map(self.is_exporter, table.modules.values()))

    def _with_names(self, paths: list[Path]) -> Iterator[tuple[Path, list[str]]]:
        for path in paths:
            if path.parent not in self._names:
                self._names[path.parent] = self._names_in(path.parent)
            names = self._names[path.parent] or ([path.stem] if self.is_tested_by(path) else [])
            if names and path not in self._seen and (path in self._opened or stamp_of(path)):
                self._seen.add(path)
                yield path, names

    def _groups(self) -> Iterator[list[Path]]:
        project, exporter = self._project, self._exporter
        yield list(self._opened)
        whole = searched_folders(project, [exporter, *self._opened])
        for top in dict.fromkeys([exporter.parent, *whole, self._real_exporter.parent]):
            for folder, subfolders, names in os.walk(top):
                searched = filter(is_searched_folder, subfolders) if top in whole else []
                subfolders[:] = sorted(searched)
                paths = [Path(folder, name) for name in sorted(names) if is_source_name(name)]
                # A listed module is part of the project wherever it is, and also if it is a binary.
                settings = project.settings_file(Path(folder)) if paths else None
                if settings and settings.path not in self.tables:
                    self.tables[settings.path] = settings
                    paths += settings.modules.values()
                yield paths

    def _names_in(self, folder: Path) -> list[str]:
        """Returns the module names that mean the exporter to the files in a folder."""
        table = self._project.settings_file(folder)
        listed, key = (table.modules, table.path) if table else ({}, None)
        if key not in self._listed_names:
            self._listed_names[key] = [name for name in listed if self.is_exporter(listed[name])]
        names = [*self._listed_names[key], self._exporter.stem, self._real_exporter.stem]
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            names += [Path(entry.name).stem for entry in entries if entry.is_symlink()]
        files = (module_file(name, folder / FILE_NAME, listed) for name in dict.fromkeys(names))
        return [file.name for file in files if file and self.is_exporter(file.path)]


def _mentions(text: str, module_names: list[str], names: Collection[str]) -> bool:
    """Returns whether a text is worth analysing. A compiler's output may lie beside the module."""
    is_plain = any(f'"{one}"' in text for one in names) and any(one in text for one in module_names)
    return is_plain or _ESCAPED_NAME.search(text) is not None


def _may_mention(unreadable: Path, module_names: list[str], names: Collection[str]) -> bool:
    try:
        return _mentions(read_source(unreadable).text, module_names, names)
    except OSError:
        return True


def _takes(module: Module, module_names: Collection[str], names: Collection[str]) -> bool:
    return any(entry.module in module_names and entry.name in names for entry in module.imports)


def _uses_in(
    document: Document, title: str, is_exporter: Callable[[Path], bool], names: Collection[str]
) -> Importers:
    def takes_it(entry: Import, offset: int) -> bool:
        linked = document.linked_module(entry.module, offset) if entry.name in names else None
        return bool(linked and linked.exporter and is_exporter(linked.exporter.path))

    imports = [
        ImportUse(document, analysis, entry)
        for analysis in document.analyses()
        for entry in analysis.module.imports
        if takes_it(entry, analysis.start)
    ]
    found = Importers(imports, [], [])
    if script := document.script():
        for action in script.actions:
            owner = action.owner.exporter
            if owner and action.export.name in names and is_exporter(owner.path):
                found.actions.append(ActionUse(document, action))
        for command in script.commands:
            module = command.module if command.module and command.module.content else None
            entries = module.module.imports if module else []
            if any(takes_it(entry, command.node.start) for entry in entries):
                found.obstacles.append(f"a quoted or binary module in {title} imports it")
    if _may_hide_a_use(document, names, len(found.imports) + len(found.actions)):
        found.obstacles.append(f"a syntax error in {title} may hide a use of it")
    return found


def _may_hide_a_use(document: Document, names: Collection[str], uses: int) -> bool:
    """Returns whether a text that cannot be read in full spells the names in unknown places."""
    exports = [one for analysis in document.analyses() for one in analysis.module.exports]
    spelled = {spell_string(name) for name in names}
    known = uses + sum(document.text[one.span.start : one.span.end] in spelled for one in exports)
    if sum(map(document.text.count, spelled)) <= known:
        return False
    if script := document.script():
        errors = script.diagnostics()
    else:  # a comment that is left open in a body takes in the imports below it
        errors = [error for analysis in document.analyses() for error in analysis.symptoms()]
    return any(error.code in SYNTAX_CODES for error in errors)
