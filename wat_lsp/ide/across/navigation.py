"""Definition, references and calls, across files."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from wat_lsp.ide.across.sharers import shared_item_at, sharers
from wat_lsp.ide.navigation import hierarchy
from wat_lsp.ide.navigation.exports import (
    Exported,
    defining_export,
    export_named_at,
    file_named_at,
    first_export,
)
from wat_lsp.ide.navigation.references import references
from wat_lsp.ide.navigation.symbols import ItemSymbols, Symbol
from wat_lsp.ide.navigation.target import target_at
from wat_lsp.wasm.source import NOWHERE, Span
from wat_lsp.wasm.spaces import Space
from wat_lsp.workspace.document import Document


class FilePlace(NamedTuple):
    """A file's start, or the item behind one of its exports. It pickles."""

    path: Path
    export: str | None = None

    def span_in(self, document: Document) -> Span:
        """Finds the place in the file's text, which for a binary is the printed one."""
        found = None if self.export is None else Exported.of(document.exporter(), self.export)
        if found is None:
            return NOWHERE
        return found.exporter.module.items(found.export.space)[found.export.index].span


class Call(NamedTuple):
    """A caller or a callee, with the calls, which are in the caller's document."""

    document: Document
    symbol: Symbol
    spans: list[Span]


def definition_elsewhere(document: Document, offset: int) -> FilePlace | None:
    """Returns where the module, the export or the imported item at a cursor is defined."""
    if named_file := file_named_at(document, offset):
        assert named_file[1].exporter is not None
        return FilePlace(named_file[1].exporter.path)
    found = None
    if named := export_named_at(document, offset):
        found = first_export(document, named[1])
    elif target := target_at(document, offset):
        found = defining_export(document, target.analysis, target.token.space, target.token.index)
    return FilePlace(found.exporter.path, found.export.name) if found else None


def shared_references(
    document: Document, offset: int, first: Exported, with_definition: bool
) -> list[tuple[Document, list[Span]]]:
    """Returns the uses in each file. An import counts as one, by its name."""
    found = []
    for sharer, target, string in sharers(document, offset, first):
        spans = references(target, with_definition and string is None) if target else []
        found.append((sharer, [string, *spans] if string else spans))
    return found


def function_at(document: Document, offset: int) -> tuple[Document, Symbol] | None:
    """Returns the function that the cursor names or is in, in the text that defines it."""
    named = export_named_at(document, offset)
    if named and (found := _defined(document, first_export(document, named[1]))):
        return found
    symbol = hierarchy.function_at(document, offset)
    return _at_its_definition(document, symbol) if symbol else None


def incoming_calls(document: Document, offset: int) -> list[Call]:
    first = shared_item_at(document, offset)
    if first is None:
        return [Call(document, *call) for call in hierarchy.incoming_calls(document, offset)]
    return [
        Call(sharer, *call)
        for sharer, target, _ in sharers(document, offset, first)
        if target and target.token.space == Space.FUNC
        for call in hierarchy.callers_of(target)
    ]


def outgoing_calls(document: Document, offset: int) -> list[Call]:
    return [
        Call(*_at_its_definition(document, callee), spans)
        for callee, spans in hierarchy.outgoing_calls(document, offset)
    ]


def _at_its_definition(document: Document, function: Symbol) -> tuple[Document, Symbol]:
    _, field = document.field_at(function.token[0]) or (None, None)
    target = target_at(document, function.token[0]) if field and field.body_start < 0 else None
    found = target and defining_export(document, target.analysis, Space.FUNC, target.token.index)
    return (_defined(document, found) if found else None) or (document, function)


def _defined(document: Document, exported: Exported) -> tuple[Document, Symbol] | None:
    """Returns an exported function in its own document, unless that is a binary."""
    exporter, export = exported
    if not (exporter.analysis and export.space == Space.FUNC and document.project):
        return None
    owner = document.project.document(exporter.path)
    return (owner, ItemSymbols(exporter.analysis).of(*exported.item)) if owner else None
