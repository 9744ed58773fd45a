"""Hovers on what comes from another file: its declaration there, with its comments."""

from typing import Final

from wat_lsp.analysis.exporter import LinkedModule
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.diagnostics.wording import count
from wat_lsp.ide.hover.declarations import written_field, written_item
from wat_lsp.ide.hover.markdown import Hover, code, code_block, excerpt, paragraphs
from wat_lsp.ide.navigation.exports import (
    Exported,
    defining_export,
    export_named_at,
    file_named_at,
    first_export,
)
from wat_lsp.ide.navigation.items import item_type
from wat_lsp.printing.printed_names import PrintedNames
from wat_lsp.wasm.module import Func, Tag
from wat_lsp.wasm.spaces import SPACE_KEYWORDS, IndexSpace
from wat_lsp.wasm.spelling import spell_id, spell_string
from wat_lsp.wasm.types import Binding
from wat_lsp.workspace.document import Document
from wat_lsp.workspace.links import title_of

_MOST_EXPORTS: Final = 12


def linked_hover(document: Document, offset: int) -> Hover | None:
    """Describes the name of a module or of an export that another file has."""
    if named_file := file_named_at(document, offset):
        return Hover(named_file[0].start, named_file[0].end, _describe_file(named_file[1]))
    named = export_named_at(document, offset)
    if named is None or named[0] is named[1].export.span:
        return None
    described = describe_export(document, first_export(document, named[1]))
    return Hover(named[0].start, named[0].end, described)


def describe_origin(document: Document, analysis: Analysis, space: IndexSpace, index: int) -> str:
    """Describes an imported item as the file that defines it has it, if there is one."""
    found = defining_export(document, analysis, space, index)
    return describe_export(document, found) if found else ""


def describe_export(document: Document, exported: Exported) -> str:
    assert document.path is not None
    title = title_of(exported.exporter.path, document.path.parent)
    return paragraphs(f"In {code(title)}:", exported_declaration(exported))


def exported_declaration(exported: Exported) -> str:
    """Returns the item's declaration, and that of the export if it is a field of its own."""
    (exporter, export), (space, index) = exported, exported.item
    if analysis := exporter.analysis:
        field = analysis.field_at(export.span.start)
        own = written_field(analysis, field) if field and field.keyword == "export" else ""
        has_comment = ";" in own
        return paragraphs(written_item(analysis, space, index), own if has_comment else "")
    item = exporter.module.items(space)[index]
    clauses = " " + item_type(exporter.module, space, index)
    if isinstance(item, Func | Tag):
        named = zip(exported.parameter_names, item.type.signature.params, strict=True)
        params = [Binding(name, type, item.span) for name, type in named]
        clauses = PrintedNames(exporter.module, invent=False).signature(item.type.signature, params)
    name = f" {spell_id(item.name)}" if item.name else ""
    line = f"({SPACE_KEYWORDS[space]}{name} (export {spell_string(export.name)}){clauses})"
    return code_block(excerpt([line], 1, 300))


def _describe_file(linked: LinkedModule) -> str:
    assert linked.exporter is not None
    names = [spell_string(name) for name in linked.exporter.exports]
    origin = "" if linked.is_certain else ", which was found beside this file,"
    return paragraphs(
        f"{code(linked.title)}{origin} has {count(len(names), 'export')}.",
        code_block(excerpt(names, _MOST_EXPORTS)) if names else "",
    )
