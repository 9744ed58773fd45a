"""Finds what takes a file's exports: imports and scripts' actions, in open and closed files."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Collection, Iterable, Iterator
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
from wat_lsp.workspace.imports import module_file
from wat_lsp.workspace.links import tested_paths
from wat_lsp.workspace.settings import FILE_NAME

if TYPE_CHECKING:
    from wat_lsp.script.actions import ScriptAction

# An escape that may be in a name, which a search for its plain spelling would then miss.
_ESCAPED_NAME: Final = re.compile(r"\(\s*(?:import|item|invoke|get|register)\b[^\\]{0,300}\\")
_FOLDER_COST: Final = 500  # listing one takes as long as reading this many characters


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
    found = Importers([], [], [])
    for path, module_names in filter(None, _candidates(project, exporter)):
        if path.suffix.lower() == ".wasm":
            binary = project.exporter(path)
            if isinstance(binary, Exporter) and _takes(binary.module, module_names, names):
                found.obstacles.append(f"the binary {path.name} imports it")
        elif document := project.document(path):
            is_tested = exporter in tested_paths(path)  # then it needs no name for the module
            if _mentions(document.text, [""] if is_tested else module_names, names):
                _add_uses(found, document, path.name, exporter, names)
        elif _may_mention(path, module_names, names):
            found.obstacles.append(f"{path.name} may import it, and cannot be read")
    return found


def search_cost(project: Project, exporter: Path, limit: int) -> int:
    """Returns the characters that `importers_of` may read, or else some number above `limit`."""
    cost = 0
    for candidate in _candidates(project, exporter):
        stamp = stamp_of(candidate[0]) if candidate else None
        cost += _FOLDER_COST + (stamp.size if stamp else 0)
        if cost > limit:
            break
    return cost


def searched_folders(project: Project, files: Iterable[Path]) -> list[Path]:
    """Returns the editor's folders, and those of the files' wat-lsp.toml, without nested ones."""
    settings = map(project.settings_file, {file.parent for file in files})
    folders = {*project.roots, *(found.path.parent for found in settings if found)}
    return sorted(folder for folder in folders if folders.isdisjoint(folder.parents))


def _candidates(project: Project, exporter: Path) -> Iterator[tuple[Path, list[str]] | None]:
    """Yields each file that has names for the exporter, with those, and None for each folder."""
    opened = dict.fromkeys(project.open_paths())
    seen: set[Path] = set()
    names_in = functools.cache(functools.partial(_names_in, project, exporter))
    for paths in _groups(project, exporter, list(opened)):
        yield None
        for path in paths:
            names = names_in(path.parent)
            if (
                not names
                and Kind.of_name(path.name) is Kind.SCRIPT
                and exporter in tested_paths(path)
            ):
                names = [exporter.stem]
            if names and path not in seen and (path in opened or stamp_of(path)):
                seen.add(path)
                yield path, names


def _groups(project: Project, exporter: Path, opened: list[Path]) -> Iterator[list[Path]]:
    yield opened
    tables: set[Path] = set()
    beside = [(exporter.parent, False)]
    whole = [(folder, True) for folder in searched_folders(project, [exporter, *opened])]
    for top, is_whole in beside + whole:
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = sorted(filter(is_searched_folder, subfolders)) if is_whole else []
            paths = [Path(folder, name) for name in sorted(names) if is_source_name(name)]
            # A listed module is part of the project wherever it is, and also if it is a binary.
            settings = project.settings_file(Path(folder)) if paths else None
            if settings and settings.path not in tables:
                tables.add(settings.path)
                paths += settings.modules.values()
            yield paths


def _names_in(project: Project, exporter: Path, folder: Path) -> list[str]:
    """Returns the module names that mean the exporter to the files in a folder."""
    listed = project.listed_modules(folder)
    names = [name for name, path in listed.items() if path == exporter]
    beside = module_file(exporter.stem, folder / FILE_NAME, listed)
    return [*names, exporter.stem] if beside and beside.path == exporter else names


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


def _add_uses(
    found: Importers, document: Document, title: str, exporter: Path, names: Collection[str]
) -> None:
    def is_exporter(module_name: str, offset: int) -> bool:
        linked = document.linked_module(module_name, offset)
        return bool(linked and linked.exporter and linked.exporter.path == exporter)

    uses = [
        ImportUse(document, analysis, entry)
        for analysis in document.analyses()
        for entry in analysis.module.imports
        if entry.name in names and is_exporter(entry.module, analysis.start)
    ]
    found.imports.extend(uses)
    count = len(uses)
    errors = [error for one in document.valid_modules() for error in one[0].declaration_errors()]
    if script := document.script():
        errors = script.diagnostics()
        for action in script.actions:
            owner = action.owner.exporter
            if owner and owner.path == exporter and action.export.name in names:
                found.actions.append(ActionUse(document, action))
                count += 1
        for command in script.commands:
            module = command.module if command.module and command.module.content else None
            entries = module.module.imports if module else []
            if any(
                one.name in names and is_exporter(one.module, command.node.start) for one in entries
            ):
                found.obstacles.append(f"a quoted or binary module in {title} imports it")
    is_garbled = any(error.code in SYNTAX_CODES for error in errors)
    if is_garbled and sum(document.text.count(spell_string(name)) for name in names) > count:
        found.obstacles.append(f"a syntax error in {title} may hide a use of it")
