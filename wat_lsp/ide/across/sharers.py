"""An item that files share: its definition, and each import and action that takes it."""

from __future__ import annotations

from typing import NamedTuple

from wat_lsp.analysis.import_strings import name_string
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.ide.navigation.exports import (
    Exported,
    export_named_at,
    first_export,
    imported_export,
    own_export,
)
from wat_lsp.ide.navigation.target import Target, target_at
from wat_lsp.text.references import Reference, Role
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.spaces import IndexSpace
from wat_lsp.workspace.document import Document
from wat_lsp.workspace.importers import importers_of


class Sharer(NamedTuple):
    """One file's hold on a shared item."""

    document: Document
    target: Target | None  # the item there, which a script's action does not have
    string: Span | None  # the name by which it is taken, unless it is defined there


def shared_item_at(document: Document, offset: int) -> Exported | None:
    """Returns the first export of what the cursor names, if other files can have that too."""
    named = export_named_at(document, offset)
    found = named[1] if named else None
    if target := None if found else target_at(document, offset):
        analysis, item = target.analysis, (target.token.space, target.token.index)
        found = imported_export(document, analysis, *item)
        names = _export_names(analysis, *item)
        found = found or (own_export(document, names[0]) if names else None)
    return first_export(document, found) if found else None


def sharers(document: Document, offset: int, first: Exported) -> list[Sharer]:
    """Returns the definition, unless a binary has it, and then all that take it from there.

    `first` is the shared item at the offset.
    """
    project, (exporter, export) = document.project, first
    assert project is not None
    found: list[Sharer] = []
    if exporter.analysis and (owner := project.document(exporter.path)):
        found.append(Sharer(owner, target_of(exporter.analysis, *first.item), None))
    names = [one.name for one in exporter.module.exports if (one.space, one.index) == first.item]
    pending = [(exporter.path, names)]
    seen = {(exporter.path, export.index)}
    for path, names in pending:
        importers = importers_of(project, path, names)
        found += [Sharer(use.document, None, use.action.span) for use in importers.actions]
        for importer, analysis, entry in importers.imports:
            own = importer.exporter()
            if own and (own.path, entry.index) in seen and entry.space == export.space:
                continue
            target = target_of(analysis, entry.space, entry.index)
            found.append(Sharer(importer, target, name_string(analysis.buffer, entry)))
            passed_on = _export_names(analysis, entry.space, entry.index)
            if own and passed_on and entry.space == export.space:
                seen.add((own.path, entry.index))
                pending.append((own.path, passed_on))
    if all(one.document is not document for one in found):  # the search reads no printed binary
        found.append(Sharer(document, target_at(document, offset), None))
    return found


def target_of(analysis: Analysis, space: IndexSpace, index: int) -> Target:
    """Returns a module-level item as if the cursor were on its definition."""
    field, span = analysis.field_of(space, index), analysis.scope.spaces[space].spans[index]
    assert field is not None
    start, end = span.relative_start, span.relative_end
    return Target(analysis, field, Reference(field, start, end, space, index, "", Role.DEFINITION))


def _export_names(analysis: Analysis, space: IndexSpace, index: int) -> list[str]:
    return [one.name for one in analysis.module.exports if (one.space, one.index) == (space, index)]
