"""Writes the type of another module's export in an importer's own words."""

from __future__ import annotations

from typing import Final, NamedTuple

from wat_lsp.analysis.declare import TYPE_FIELDS
from wat_lsp.analysis.exporter import Exporter
from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.ide.rewriting.fields import add_field_after, place_before
from wat_lsp.printing.fields import FieldPrinter
from wat_lsp.printing.printed_names import PrintedNames
from wat_lsp.syntax.source import Source
from wat_lsp.wasm.linking import Matcher, heap_types, item_of
from wat_lsp.wasm.listing import Listing
from wat_lsp.wasm.module import Export, Func, Global, Item, Memory, Module, Table, Tag
from wat_lsp.wasm.spaces import IndexSpace, Space
from wat_lsp.wasm.spelling import fresh_name, spell_id
from wat_lsp.wasm.types import Binding, DefType, HeapType, RecGroup

_MOST_COPIED_TYPES: Final = 40  # a compiler's class may refer to thousands


class ImportType(NamedTuple):
    clauses: str  # what follows the item's keyword and name
    definitions: list[Edit]  # add the types that it needs and the importer lacks


class ImportTypes:
    """Spells one exporter's types for the imports in a field. Use it while `matcher` is entered."""

    def __init__(
        self, source: Source, analysis: Analysis, field: Field, exporter: Exporter, matcher: Matcher
    ) -> None:
        self._source = source
        self._analysis = analysis
        self._field = field
        self._exporter = exporter
        self._matcher = matcher
        self._own_types: dict[int, DefType] | None = None  # by their numbers across modules
        self._too_deep: set[DefType] = set()  # those that need too many others

    def of(self, export: Export) -> ImportType | None:
        """Returns None if an error may have garbled it, or if it needs too many new types."""
        item = item_of(self._exporter.module, export.space, export.index)
        if item is None or not self._exporter.is_complete:
            return None
        names = _Names(self._analysis.module)
        groups = self._lacking(self._written_types(item), names)
        if groups is None:
            return None
        given = self._exporter.parameter_names(export.space, export.index)
        return ImportType(self._clauses(item, given, names), self._definitions(groups, names))

    def _written_types(self, item: Item) -> list[HeapType | None]:
        """Returns the heap types that its import has to name."""
        if isinstance(item, Func | Tag) and self._is_implied(item.type):
            return [one.heap for one in item.type.value_types()]
        return heap_types(item)

    def _is_implied(self, definition: DefType) -> bool:
        """Returns whether a signature alone stands for a function type."""
        if definition.implicit:
            return True
        is_alone = len(self._matcher.group_of(self._exporter.module, definition).types) == 1
        is_recursive = any(one.heap is definition for one in definition.value_types())
        return is_alone and definition.final and not (definition.supertypes or is_recursive)

    def _lacking(self, heaps: list[HeapType | None], names: _Names) -> list[RecGroup] | None:
        """Names the types for the importer, and returns the groups that it has to be given."""
        defined = [heap for heap in heaps if isinstance(heap, DefType)]
        if not defined:
            return []
        matcher, module = self._matcher, self._exporter.module
        if not self._too_deep.isdisjoint(defined):
            return None
        matcher.number(module, defined)
        own = self._own()
        needed = matcher.groups_behind(module, defined, _Among(own))
        members = [member for group in needed for member in group.types]
        # A new type would move those that inline signatures add, to which a number may refer.
        most = 0 if self._analysis.scope.types.wants_implicit else _MOST_COPIED_TYPES
        if len(members) > most:
            self._too_deep.update(defined if len(defined) == 1 else [])
            return None
        taken = set(self._analysis.scope.types.names.indices)
        names.own = own
        for member in members:
            taken.add(name := fresh_name(member.name or f"type{member.index}", taken))
            names.copied[member.index] = spell_id(name)
        return needed

    def _own(self) -> dict[int, DefType]:
        if self._own_types is None:
            explicit = self._analysis.scope.types.explicit
            self._matcher.number(self._analysis.module, explicit)
            self._own_types = {one.canonical: one for one in reversed(explicit)}
        return self._own_types

    def _clauses(self, item: Item, parameters: list[str], names: _Names) -> str:
        match item:
            case Func() | Tag():
                signature = item.type.signature
                pairs = zip(parameters, signature.params, strict=False)
                params = [Binding(name, type, item.span) for name, type in pairs]
                use = "" if self._is_implied(item.type) else names.type_use(item.type)
                return (use + names.signature(signature, params)).lstrip()
            case Global():
                stored = names.value_type(item.type)
                return f"(mut {stored})" if item.mutable else stored
            case Table():
                return f"{item.limits} {names.value_type(item.element)}"
        assert isinstance(item, Memory)
        log2 = item.page_size_log2
        return f"{item.limits}" + ("" if log2 is None else f" (pagesize {1 << log2})")

    def _definitions(self, groups: list[RecGroup], names: _Names) -> list[Edit]:
        """Adds types after the last that is there, so that no index moves."""
        if not groups:
            return []
        names.module = Module()
        names.module.groups = groups
        source, analysis = self._source, self._analysis
        FieldPrinter(names, listing := Listing(), source.style.unit).types()
        last = next((one for one in analysis.fields[::-1] if one.keyword in TYPE_FIELDS), None)
        separator = source.separator((last or self._field).offset)
        lines = [line.removeprefix(source.style.unit) for line in listing.lines]
        if separator == " ":  # all goes on one line
            lines = [line.lstrip() for line in lines]
        text = "".join([line if line == ")" else separator + line for line in lines]).lstrip()
        if last is not None:
            return [add_field_after(source, last, text)]
        return [source.insert_before(place_before(source, analysis, self._field), text)]


class _Among:
    """The types that are equivalent to one of the importer's own."""

    def __init__(self, own: dict[int, DefType]) -> None:
        self._own = own

    def __contains__(self, definition: object) -> bool:
        return isinstance(definition, DefType) and definition.canonical in self._own


class _Names(PrintedNames):
    """Refers to an exporter's types by the names that they have, or get, in the importer."""

    def __init__(self, module: Module) -> None:
        super().__init__(module, invent=False)
        self.own: dict[int, DefType] = {}
        self.copied: dict[int, str] = {}  # by the index in the exporter

    def heap_type(self, heap: HeapType | None) -> str:
        if not isinstance(heap, DefType):
            return str(heap)
        return self.copied.get(heap.index) or self.own[heap.canonical].spell()

    def declare(self, space: IndexSpace, index: int) -> str:
        assert space == Space.TYPE
        return self.copied[index]
