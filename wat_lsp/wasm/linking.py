"""The rules by which an export suits an import, for components and for files alike."""

from __future__ import annotations

from collections.abc import Container, Iterable

from wat_lsp.wasm.module import Func, Global, Item, Limits, Memory, Module, Table, Tag
from wat_lsp.wasm.spaces import IndexSpace
from wat_lsp.wasm.subtyping import Canonicalizer, equivalent, heap_matches, matches
from wat_lsp.wasm.types import DefType, HeapType, RecGroup


class Matcher:
    """Compares items of different modules. Use it in a `with` statement.

    Each module numbers its equivalent types by itself. Until the statement ends, the types that
    have been compared have numbers that hold across modules.
    """

    def __init__(self) -> None:
        self._canonicalizer = Canonicalizer()
        self._own_numbers: dict[DefType, int] = {}
        self._groups: dict[Module | None, dict[DefType, RecGroup]] = {None: {}}

    def __enter__(self) -> Matcher:
        return self

    def __exit__(self, *_: object) -> None:
        for definition, number in self._own_numbers.items():
            definition.canonical = number

    def suits(self, found: Item, exporter: Module | None, wanted: Item, importer: Module) -> bool:
        """Returns whether an item, as it is declared, can be given for an import."""
        self.number(exporter, heap_types(found))
        self.number(importer, heap_types(wanted))
        return _suits(found, wanted)

    def may_link(
        self, found: Item, exporter: Module, wanted: Item, importer: Module, has_run: bool = False
    ) -> bool:
        """Returns whether an item suits an import, or may by the time that it is linked.

        A memory or a table may have grown in a start function, or if other code `has_run`.
        """
        may_grow = has_run or exporter.start is not None
        return self.suits(found, exporter, wanted, importer) or _may_come_to_suit(
            found, wanted, may_grow
        )

    def number(self, module: Module | None, heaps: Iterable[HeapType | None]) -> None:
        """Numbers some of a module's types, with all that they refer to."""
        for group in self.groups_behind(module, heaps, self._own_numbers):
            self._own_numbers |= {member: member.canonical for member in group.types}
            self._canonicalizer.add(group.types)

    def group_of(self, module: Module | None, definition: DefType) -> RecGroup:
        if module is not None and module not in self._groups:
            self._groups[module] = {one: group for group in module.groups for one in group.types}
        return self._groups[module].get(definition) or RecGroup([definition], False)

    def groups_behind(
        self,
        module: Module | None,
        heaps: Iterable[HeapType | None],
        known: Container[DefType] = (),
    ) -> list[RecGroup]:
        """Returns the groups that some types need, in their order, stopping at `known` types."""
        found: dict[DefType, RecGroup] = {}
        pending = list(heaps)
        while pending:
            heap = pending.pop()
            if not isinstance(heap, DefType) or heap in known or heap in found:
                continue
            group = self.group_of(module, heap)
            for member in group.types:
                found[member] = group
                pending += [one.heap for one in member.value_types()]
                pending += [
                    *member.supertypes,
                    member.function,
                    member.describes,
                    member.descriptor,
                ]
        # An inline signature has no index until every body is read, and nothing refers to it.
        return sorted(
            set(found.values()), key=lambda one: (one.types[0].implicit, one.types[0].index)
        )


def item_of(module: Module, space: IndexSpace, index: int) -> Item | None:
    """Returns the item of an import or an export, unless an error has left it without one."""
    items = module.items(space)
    return items[index] if 0 <= index < len(items) else None


def heap_types(item: Item) -> list[HeapType | None]:
    """Returns the heap types that an item's own type names."""
    match item:
        case Func() | Tag():
            return [item.type]
        case Global():
            return [item.type.heap]
        case Table():
            return [item.element.heap]
    return []


def _suits(found: Item, wanted: Item) -> bool:
    match found, wanted:
        case Func(type=left) as func, Func(type=right, exact=True):
            is_exact = func.exact or not func.imported
            return is_exact and heap_matches(left, right) and heap_matches(right, left)
        case Func(type=left), Func(type=right):
            return heap_matches(left, right)
        case Tag(type=left), Tag(type=right):
            return heap_matches(left, right) and heap_matches(right, left)
        case Global() as given, Global() as asked:
            fits = equivalent if asked.mutable else matches
            return given.mutable == asked.mutable and fits(given.type, asked.type)
        case Table() as table, Table() as other:
            return equivalent(table.element, other.element) and _fits(table.limits, other.limits)
        case Memory() as memory, Memory() as another:
            return memory.page_log2 == another.page_log2 and _fits(memory.limits, another.limits)
    return False


def _may_come_to_suit(found: Item, wanted: Item, may_grow: bool) -> bool:
    """Returns whether an item that `suits` has refused may yet link when the program runs.

    An item that is itself imported may be more than its declaration says.
    """
    match found, wanted:
        case Table() as table, Table() as other:
            is_alike = equivalent(table.element, other.element)
        case Memory() as memory, Memory() as another:
            is_alike = memory.page_log2 == another.page_log2
        case _:
            return found.imported and _suits(wanted, found)
    given, asked = found.limits, wanted.limits
    grown = Limits(max(given.minimum, asked.minimum))
    grown.address, grown.shared = given.address, given.shared
    maxima = [given.maximum, asked.maximum if found.imported else None]
    grown.maximum = min([one for one in maxima if one is not None], default=None)
    has_room = grown.maximum is None or grown.minimum <= grown.maximum
    return (may_grow or found.imported) and is_alike and has_room and _fits(grown, asked)


def _fits(found: Limits, wanted: Limits) -> bool:
    if found.address is not wanted.address or found.shared != wanted.shared:
        return False
    is_bounded = wanted.maximum is None or (
        found.maximum is not None and found.maximum <= wanted.maximum
    )
    return is_bounded and found.minimum >= wanted.minimum
