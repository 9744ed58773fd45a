"""Checks a module's imports against the files that they name."""

from __future__ import annotations

from collections.abc import Container, Iterator

from wat_lsp.analysis.declare import TYPE_FIELDS
from wat_lsp.analysis.embedding.suggestions import Suggester
from wat_lsp.analysis.exporter import Exporter, LinkedModule
from wat_lsp.analysis.import_strings import module_string, name_string
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.diagnostics.payloads import UnmetImport
from wat_lsp.diagnostics.record import WARNING, Diagnostic
from wat_lsp.diagnostics.wording import one, quote
from wat_lsp.wasm.linking import Matcher, item_of
from wat_lsp.wasm.module import Func, Global, Import, Item, Memory, Module, Table, Tag
from wat_lsp.wasm.source import Origin, Span
from wat_lsp.wasm.spaces import SPACE_NOUNS, IndexSpace
from wat_lsp.wasm.spelling import spell_id, spell_string


def check_imports(
    importer: Analysis | Module, linked: dict[str, LinkedModule], may_have_run: bool = False
) -> list[Diagnostic]:
    """Returns what keeps a text, or a binary's module, from linking. `linked` is by module name.

    `may_have_run` is for a script, whose earlier commands may have grown a memory or a table.
    """
    with Matcher() as matcher:
        found = list(_ImportChecker(importer, matcher, may_have_run).check(linked))
    if isinstance(importer, Analysis):
        return importer.without_allowed(found)
    for diagnostic in found:
        diagnostic.is_in_binary = True
    return found


def misspelled_module(
    importer: Analysis, name: str, meant: str, exporter: Exporter
) -> list[Diagnostic]:
    """Returns a warning at each use of a module name, if `meant` has all that is imported."""
    entries = [entry for entry in importer.module.imports if entry.module == name]
    if not all(entry.name in exporter.exports for entry in entries):
        return []
    spans = {span.start: span for span in (module_string(importer.buffer, one) for one in entries)}
    message = f"`[modules]` has no {quote(spell_string(name))}"
    found = [Diagnostic("unknown-module", span, message, WARNING) for span in spans.values()]
    return importer.without_allowed([one.guess([spell_string(meant)]) for one in found])


def describe_type(space: IndexSpace, item: Item | None) -> str:
    """Returns an item's kind and type, for a message."""
    match item:
        case Func() | Tag():
            return f"{one(SPACE_NOUNS[space])} {item.type.signature}"
        case Global():
            return f"`(global {f'(mut {item.type})' if item.mutable else item.type})`"
        case Table():
            return f"`(table {item.limits} {item.element})`"
        case Memory():
            page = "" if item.page_size_log2 is None else f" (pagesize {1 << item.page_size_log2})"
            return f"`(memory {item.limits}{page})`"
    return one(SPACE_NOUNS[space])


def unusable_module(linked: LinkedModule, span: Span) -> Diagnostic:
    """Returns the error for a name that `[modules]` gives to a file that cannot serve."""
    error = Diagnostic("unknown-module", span, f"{linked.title} {linked.fault}")
    return error.advise("`[modules]` in wat-lsp.toml gives that file this name")


class _ImportChecker:
    def __init__(self, importer: Analysis | Module, matcher: Matcher, may_have_run: bool) -> None:
        self._matcher = matcher
        self._may_have_run = may_have_run
        self._suggester = Suggester()
        self._analysis = importer if isinstance(importer, Analysis) else None
        self._module = importer.module if isinstance(importer, Analysis) else importer
        errors = self._analysis.declaration_errors() if self._analysis else []
        self._faulty: Container[Origin] = {error.span.origin for error in errors}
        self._has_faulty_types = self._analysis is not None and any(
            field.keyword in TYPE_FIELDS and field in self._faulty
            for field in self._analysis.fields
        )

    def check(self, linked: dict[str, LinkedModule]) -> Iterator[Diagnostic]:
        settled: set[str] = set()  # the modules about which all has been said
        for entry in self._module.imports:
            source = linked.get(entry.module)
            if source is None or entry.module in settled or entry.span.origin in self._faulty:
                continue
            if source.exporter is None:
                settled.add(entry.module)
                if source.fault:
                    yield unusable_module(source, self._module_span(entry))
            elif error := self._fault(entry, source.title, source.exporter):
                if source.exporter.is_complete:
                    yield error if source.is_certain else _as_warning(error, entry)
                else:
                    settled.add(entry.module)
                    message = f"{source.title} has errors, so imports from it were not checked"
                    yield Diagnostic("not-checked", self._module_span(entry), message, WARNING)

    def _fault(self, entry: Import, title: str, exporter: Exporter) -> Diagnostic | None:
        export = exporter.exports.get(entry.name)
        name = quote(spell_string(entry.name))
        if export is None:
            alike = (other.name for other in exporter.module.exports if other.space == entry.space)
            error = self._suggester.missing_export(title, entry.name, alike, self._name_span(entry))
            error.code = "unmet-import"
            _mention_namesake(error, entry, exporter)
        else:
            found = item_of(exporter.module, export.space, export.index)
            wanted = self._module.items(entry.space)[entry.index]
            if found is not None and (
                self._has_faulty_types or self._links(found, exporter, wanted)
            ):
                return None
            is_same_kind = export.space == entry.space
            span = self._name_span(entry)
            if is_same_kind and not (entry.group and entry.group.shares_type):
                span = wanted.type_span.unless_empty(span)
            what = "has another type" if is_same_kind else f"is {one(SPACE_NOUNS[export.space])}"
            error = Diagnostic("import-mismatch", span, f"{name} {what} in {title}")
            asked, given = describe_type(entry.space, wanted), describe_type(export.space, found)
            error.advise(f"it is imported as {asked}")
            if asked == given:
                error.advise("it reads the same there, but the two modules define its types apart")
            else:
                error.advise(f"it is exported as {given}")
        error.payload = UnmetImport(entry.space, entry.index)
        return error

    def _links(self, found: Item, exporter: Exporter, wanted: Item) -> bool:
        return self._matcher.may_link(
            found, exporter.module, wanted, self._module, self._may_have_run
        )

    def _module_span(self, entry: Import) -> Span:
        return module_string(self._analysis.buffer, entry) if self._analysis else entry.span

    def _name_span(self, entry: Import) -> Span:
        return name_string(self._analysis.buffer, entry) if self._analysis else entry.span


def _mention_namesake(error: Diagnostic, entry: Import, exporter: Exporter) -> None:
    """Says what has become of the exporter's item that has the imported name as its own."""
    names = exporter.analysis.scope.spaces[entry.space].indices if exporter.analysis else {}
    if entry.name in names:
        item = entry.space, names[entry.name]
        exported = [e.name for e in exporter.module.exports if (e.space, e.index) == item][:1]
        how = "has another name as an export" if exported else "is not exported"
        error.guess([*map(spell_string, exported)]).advise(
            f"its {quote(spell_id(entry.name))} {how}"
        )


def _as_warning(error: Diagnostic, entry: Import) -> Diagnostic:
    error.severity = WARNING
    name = quote(spell_string(entry.module))
    return error.advise(f"the host may supply another {name}, since `[modules]` does not list it")
