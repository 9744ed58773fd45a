"""Fixes that let an import link to another file. Either file may be the wrong one."""

from collections.abc import Iterator

from wat_lsp.analysis.exporter import Exporter
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.payloads import UnmetImport
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.wording import quote
from wat_lsp.ide.rewriting.action import Action
from wat_lsp.ide.rewriting.fields import add_field_after
from wat_lsp.ide.rewriting.import_types import ImportTypes
from wat_lsp.ide.rewriting.site import Site
from wat_lsp.syntax.source import Source
from wat_lsp.syntax.style import indentation_of
from wat_lsp.wasm.linking import Matcher
from wat_lsp.wasm.module import Import
from wat_lsp.wasm.spaces import SPACE_KEYWORDS, Space
from wat_lsp.wasm.spelling import spell_string


def export_namesake(site: Site, diagnostic: Diagnostic) -> Iterator[Action]:
    """Exports the item of the other file that has the imported name as its own."""
    entry, title, exporter = _unmet(site, diagnostic) or (None, "", None)
    project = site.document.project if site.document else None
    if not (entry and exporter and exporter.analysis and project):
        return
    index = exporter.analysis.scope.spaces[entry.space].indices.get(entry.name, -1)
    field = exporter.analysis.field_of(entry.space, index)
    document = project.document(exporter.path)
    if field is None or field.balance > 0 or document is None or document is site.document:
        return
    source = Source(document.text, indentation_of(document.text))
    clause = f"(export {spell_string(entry.name)}"
    item = exporter.module.items(entry.space)[index]
    if field.keyword == "import" or item.annotated_name is not None:
        target = f"({SPACE_KEYWORDS[entry.space]} {item.spell(index)})"
        edit = add_field_after(source, field, f"{clause} {target})")
    else:
        edit = Edit(item.span.end, item.span.end, f" {clause})")
    action = Action(f"Export {quote(item.spell(index))} from {title}", [])
    action.elsewhere[document] = [edit]
    yield action


def take_exported_type(site: Site, diagnostic: Diagnostic) -> Iterator[Action]:
    entry, title, exporter = _unmet(site, diagnostic) or (None, "", None)
    export = exporter.exports.get(entry.name) if entry and exporter else None
    # Another kind of item would take an index from those that follow it.
    if not (entry and exporter and export) or export.space != entry.space:
        return
    shares_type = entry.group is not None and entry.group.shares_type
    if shares_type and sum(one.group is entry.group for one in site.module.imports) > 1:
        return
    # Another inline signature could change what a number such as `(type 3)` means.
    if entry.space in (Space.FUNC, Space.TAG) and site.analysis.scope.types.wants_implicit:
        return
    with Matcher() as matcher:
        found = ImportTypes(site.source, site.analysis, site.field, exporter, matcher).of(export)
    if found is not None:
        span = site.module.items(entry.space)[entry.index].type_span
        edits = site.source.revise(span.start, span.end, found.clauses) + found.definitions
        yield Action(f"Import {quote(spell_string(entry.name))} with its type in {title}", edits)


def _unmet(site: Site, diagnostic: Diagnostic) -> tuple[Import, str, Exporter] | None:
    """Returns the import that a diagnostic is about, and the title and the module of its file."""
    if not isinstance(diagnostic.payload, UnmetImport) or site.document is None:
        return None
    imports = site.module.imports
    entry = next(one for one in imports if (one.space, one.index) == diagnostic.payload)
    linked = site.document.linked_module(entry.module, site.start)
    return (entry, linked.title, linked.exporter) if linked and linked.exporter else None
