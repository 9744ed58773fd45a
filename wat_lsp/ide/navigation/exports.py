"""From a cursor or an import to the export, in this file or another, that it stands for."""

from __future__ import annotations

from typing import NamedTuple

from wat_lsp.analysis.exporter import Exporter, LinkedModule
from wat_lsp.analysis.import_strings import module_string, name_string
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.wasm.linking import item_of
from wat_lsp.wasm.module import Export, Import
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.spaces import IndexSpace, Space
from wat_lsp.workspace.document import Document


class Exported(NamedTuple):
    """An export of a file, whose item exists."""

    exporter: Exporter
    export: Export

    @staticmethod
    def of(exporter: Exporter | None, name: str) -> Exported | None:
        export = exporter.exports.get(name) if exporter else None
        if exporter and export and item_of(exporter.module, export.space, export.index):
            return Exported(exporter, export)
        return None

    @property
    def item(self) -> tuple[IndexSpace, int]:
        return self.export.space, self.export.index

    @property
    def parameter_names(self) -> list[str]:
        return self.exporter.parameter_names(*self.item)


def imported_export(
    document: Document, analysis: Analysis, space: IndexSpace, index: int
) -> Exported | None:
    """Returns the export that an item is imported from, if that is a file's and of its kind."""
    item = item_of(analysis.module, space, index) if 0 <= space <= Space.TAG else None
    imports = analysis.module.imports if item and item.imported else []
    entry = next((one for one in imports if one.index == index and one.space == space), None)
    found = _export_for(document, analysis, entry) if entry else None
    return found if found and found.export.space == space else None


def defining_export(
    document: Document, analysis: Analysis, space: IndexSpace, index: int
) -> Exported | None:
    """Returns the export in the file that defines an imported item, past those that pass it on."""
    found = imported_export(document, analysis, space, index)
    return first_export(document, found) if found else None


def first_export(document: Document, exported: Exported) -> Exported:
    """Follows an export of an imported item back through the text files that pass it on."""
    passed: set[Export] = set()
    while exported.export not in passed and exported.exporter.analysis and document.project:
        passed.add(exported.export)
        owner = document.project.document(exported.exporter.path)
        earlier = owner and imported_export(owner, exported.exporter.analysis, *exported.item)
        exported = earlier or exported
    return exported


def export_named_at(document: Document, offset: int) -> tuple[Span, Exported] | None:
    """Returns the string at an offset that names a file's export, with that export.

    The string is that of the export itself, of an import, or of a script's action.
    """
    analysis, script = document.analysis_at(offset), document.script()
    found: tuple[Span, Exported | None] | None = None
    if analysis is None:
        actions = script.actions if script else []
        if action := next((one for one in actions if covers(one.span, offset)), None):
            found = (
                action.span,
                Exported.of(_renewed(document, action.owner.exporter), action.export.name),
            )
    elif export := export_at(analysis, offset):
        found = export.span, own_export(document, export.name)
    elif entry := import_at(analysis, offset):
        found = name_string(analysis.buffer, entry), _export_for(document, analysis, entry)
    return (found[0], found[1]) if found and found[1] else None


def file_named_at(document: Document, offset: int) -> tuple[Span, LinkedModule] | None:
    """Returns the module name at an offset, in an import or a script's command, and its file."""
    analysis, script = document.analysis_at(offset), document.script()
    if analysis is None:
        uses = script.links.uses if script else []
        return next((use for use in uses if covers(use[0], offset)), None)
    for entry in analysis.module.imports:
        is_near = covers((entry.group or entry).span, offset)
        if is_near and covers(span := module_string(analysis.buffer, entry), offset):
            linked = document.linked_module(entry.module, offset)
            return (span, linked) if linked and linked.exporter else None
    return None


def own_export(document: Document, name: str) -> Exported | None:
    """Returns a document's export, if others can import it. A binary's printed text has none."""
    exporter = document.exporter()
    return Exported.of(exporter, name) if _renewed(document, exporter) is exporter else None


def export_at(analysis: Analysis, offset: int) -> Export | None:
    """Returns the export whose name is written at an offset."""
    return next((one for one in analysis.module.exports if covers(one.span, offset)), None)


def import_at(analysis: Analysis, offset: int) -> Import | None:
    """Returns the import whose name, the second of its strings, is written at an offset."""
    near = (one for one in analysis.module.imports if covers(one.span, offset))
    return next((one for one in near if covers(name_string(analysis.buffer, one), offset)), None)


def covers(span: Span, offset: int) -> bool:
    return span.start <= offset <= span.end


def _export_for(document: Document, analysis: Analysis, entry: Import) -> Exported | None:
    linked = document.linked_module(entry.module, analysis.start)
    return Exported.of(_renewed(document, linked.exporter), entry.name) if linked else None


def _renewed(document: Document, known: Exporter | None) -> Exporter | None:
    """Returns a file as it is now. A script remembers it as it was when that was last checked."""
    found = document.project.exporter(known.path) if known and document.project else known
    return found if isinstance(found, Exporter) else None
