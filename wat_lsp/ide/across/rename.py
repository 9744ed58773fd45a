"""Renames an export, with the imports and the scripts' actions that name it."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from wat_lsp.analysis.exporter import Exporter
from wat_lsp.analysis.import_strings import name_string
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.ide.navigation.exports import export_at, export_named_at, import_at
from wat_lsp.ide.navigation.new_name import CannotRename, string_from
from wat_lsp.wasm.module import Export, Module
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.spelling import spell_string
from wat_lsp.workspace.document import Document
from wat_lsp.workspace.importers import importers_of


class RenamedExport(NamedTuple):
    string: Span  # at the cursor
    module: Module
    export: Export
    exporter: Exporter | None  # None in a text that has no file, and so no importer

    @property
    def path(self) -> Path | None:
        return self.exporter.path if self.exporter else None


def renamed_export_at(document: Document, offset: int) -> RenamedExport | None:
    """Returns the export whose name is at a cursor. Raises CannotRename if it has to keep it."""
    if named := export_named_at(document, offset):
        string, (exporter, export) = named
        if exporter.analysis is None:
            raise CannotRename(f"{exporter.path.name} is a binary, so its exports keep their names")
        return RenamedExport(string, exporter.module, export, exporter)
    analysis = document.analysis_at(offset)
    if analysis and (own := export_at(analysis, offset)) and document.only_module():
        return RenamedExport(own.span, analysis.module, own, None)
    if analysis and import_at(analysis, offset):
        raise CannotRename("no file of the project exports this")
    return None


def prepare_export_rename(document: Document, renamed: RenamedExport) -> Edit:
    """Returns the name without its quotes."""
    start, end = renamed.string.start + 1, renamed.string.end - 1
    return Edit(start, end, document.text[start:end])


def rename_export(
    document: Document, renamed: RenamedExport, typed: str
) -> dict[Document, list[Edit]]:
    """Returns the edits of each document. Raises CannotRename if a use could not follow."""
    name, old_name, project = string_from(typed), renamed.export.name, document.project
    spelled = spell_string(name)
    taken = [one.name for one in renamed.module.exports]
    if name != old_name and name in taken:
        raise CannotRename(f"there is already an export named {quote(spelled)}")
    if taken.count(old_name) > 1:
        raise CannotRename(
            f"two exports are named {quote(spell_string(old_name))}: mend that first"
        )
    strings = [(document, renamed.export.span)]
    if renamed.path and project:
        importers = importers_of(project, renamed.path, [old_name])
        if importers.obstacles:
            raise CannotRename(f"{importers.obstacles[0]}, so the export keeps its name")
        strings = [(project.document(renamed.path) or document, renamed.export.span)]
        strings += [(one.document, one.action.span) for one in importers.actions]
        for importer, analysis, entry in importers.imports:
            strings.append((importer, name_string(analysis.buffer, entry)))
    edits: dict[Document, list[Edit]] = {}
    for owner, span in strings:
        edits.setdefault(owner, []).append(Edit(span.start, span.end, spelled))
    return edits
