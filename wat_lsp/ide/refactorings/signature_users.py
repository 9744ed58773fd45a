"""Makes a change of parameters where a function is imported, and where a script invokes it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.ide.refactorings.callers import (
    Caller,
    direct_callers,
    export_names,
    require_only_direct_calls,
)
from wat_lsp.ide.refactorings.signature_edits import Change, call_edits, header_edits
from wat_lsp.ide.rewriting.action import Refusal
from wat_lsp.ide.rewriting.effects import ModuleEffects
from wat_lsp.ide.rewriting.site import Site
from wat_lsp.ide.rewriting.soundness import require_named_types
from wat_lsp.syntax.patch import Patch
from wat_lsp.syntax.source import Source, clauses
from wat_lsp.syntax.style import indentation_of
from wat_lsp.syntax.tree import Node, path_to
from wat_lsp.wasm.module import Import
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import spell_id
from wat_lsp.wasm.types import DefType
from wat_lsp.workspace.document import Document
from wat_lsp.workspace.importers import ActionUse, importers_of

EditsByDocument = dict[Document, list[Edit]]


def with_users(
    site: Site, own: list[Edit], change: Change, count: int, name: str
) -> EditsByDocument:
    """Returns the edits of a function's module, with those of all that uses its exports.

    `count` is how many parameters it had, and `name` is for a new one. If the function has more
    by now, a use that has as many has followed already.
    """
    assert site.document is not None
    users = _Users(site.document, site.analysis, site.field.index)
    present = len(site.module.funcs[site.field.index].type.signature.params)

    def must_follow(found: int) -> bool:
        if found not in (count, present):
            raise Refusal("it is given another number of parameters: mend that first")
        if found == count and isinstance(change.type.heap, DefType):
            raise Refusal("the new parameter's type is not known there")
        return found == count

    edits: EditsByDocument = defaultdict(list, {site.document: own})
    for (document, analysis), entries in users.imports.items():
        with _refusing_in(document):
            funcs = analysis.module.funcs
            due = [
                one for one in entries if must_follow(len(funcs[one.index].type.signature.params))
            ]
            source = Source(document.text, indentation_of(document.text))
            edits[document] += _import_edits(source, analysis, due, change, name) if due else []
    for document, uses in users.actions.items():
        with _refusing_in(document):
            source = Source(document.text, indentation_of(document.text))
            for export, arguments in (_invocation(use) for use in uses):
                if must_follow(len(arguments)):
                    edits[document] += _argument_edits(source, export, arguments, change)
    return {document: found for document, found in edits.items() if found}


class _Users:
    """The imports and invocations of a function, also through modules that export it again."""

    def __init__(self, document: Document, analysis: Analysis, index: int) -> None:
        self.imports: dict[tuple[Document, Analysis], list[Import]] = defaultdict(list)
        self.actions: dict[Document, list[ActionUse]] = defaultdict(list)
        # A closed file is read anew for each search, and its edits must be to one document.
        self._documents = {document.path: document}
        self._own = analysis
        self._pending = [(document, analysis, index)]
        for document, analysis, index in self._pending:
            if names := export_names(analysis.module, index):
                self._search(document, analysis, names)

    def _search(self, document: Document, analysis: Analysis, names: list[str]) -> None:
        if script := document.script():
            others = (other.module for other in document.analyses() if other is not analysis)
            if any(entry.name in names for module in others for entry in module.imports):
                with _refusing_in(document):
                    raise Refusal("another module of the script may import it")
            own = (one for one in script.actions if one.owner.analysis is analysis)
            self._add_actions([ActionUse(document, one) for one in own if one.export.name in names])
        elif document.project and (exporter := document.exporter()):
            found = importers_of(document.project, exporter.path, names)
            if found.obstacles:
                raise Refusal(f"{found.obstacles[0]}, so the parameters have to stay")
            self._add_actions(found.actions)
            for use in found.imports:
                if use.entry.space == Space.FUNC:
                    self._add_import(use.document, use.analysis, use.entry)

    def _add_actions(self, uses: list[ActionUse]) -> None:
        for use in uses:
            self.actions[self._documents.setdefault(use.document.path, use.document)].append(use)

    def _add_import(self, read: Document, module: Analysis, entry: Import) -> None:
        document = self._documents.setdefault(read.path, read)
        analysis = document.analyses()[read.analyses().index(module)]
        if analysis is self._own:
            raise Refusal("this module imports the function again")
        entries = self.imports[document, analysis]
        if all(known.index != entry.index for known in entries):
            entries.append(entry)
            self._pending.append((document, analysis, entry.index))


@contextmanager
def _refusing_in(document: Document) -> Iterator[None]:
    """Says which file a refusal is about."""
    try:
        yield
    except Refusal as refusal:
        raise Refusal(
            f"in {document.path.name}, {refusal}" if document.path else str(refusal)
        ) from None


def _import_edits(
    source: Source, analysis: Analysis, entries: list[Import], change: Change, name: str
) -> list[Edit]:
    require_named_types(analysis)
    edits: list[Edit] = []
    callers: dict[Field, Caller] = {}
    for entry in entries:
        func, field = analysis.module.funcs[entry.index], analysis.field_of(Space.FUNC, entry.index)
        if field is None or field.declaration.diagnostics:
            raise Refusal("its import has an error: mend that first")
        if entry.group and entry.group.shares_type:
            raise Refusal("its import shares its type with others: ungroup them first")
        require_only_direct_calls(analysis, entry.index)
        path = path_to(analysis.tree(field).nodes, func.span.start)
        header = next(node for node in reversed(path) if node.keyword == "func")
        if clauses(header.children, "exact"):
            raise Refusal("its import has an exact type")
        # The new parameter has a name if the others have.
        names = {spell_id(one.name) for one in func.params or field.params if one.name}
        own = name if names and name not in names else ""
        edits += header_edits(source, header, func.type.signature, change, own)
        for caller in direct_callers(source, analysis, entry.index):
            earlier = callers[caller.field].calls if caller.field in callers else []
            callers[caller.field] = caller._replace(calls=sorted(earlier + caller.calls))
    effects = ModuleEffects(analysis)
    for caller in callers.values():
        patch = Patch(source)
        call_edits(patch, effects, caller, change)
        edits += patch.edits
    return edits


def _invocation(use: ActionUse) -> tuple[Node, list[Node]]:
    """Returns the export's name in an `invoke`, and the arguments."""
    script, start = use.document.script(), use.action.span.start
    assert script is not None
    commands = script.commands
    command = commands[bisect_right(commands, start, key=lambda one: one.node.start) - 1]
    *_, invoke, export = path_to([command.node], start)
    return export, [node for node in invoke.children if node.start > start]


def _argument_edits(
    source: Source, export: Node, arguments: list[Node], change: Change
) -> list[Edit]:
    if change.verb == "add":
        before = [export, *arguments][change.at]
        return [Edit(before.end, before.end, f" ({change.argument})")]
    first, *later = [(one.start, one.end) for one in arguments[change.at :]]
    if change.verb == "remove":
        return [source.replace(*first, "")]
    edits = source.exchange(first, later[0])
    if not edits:
        raise Refusal("two arguments cannot change places with their comments")
    return edits
