"""Drops the unused and repeated types of a module, and orders the rest by use."""

from collections import Counter

from wat_lsp.optimizer.module_passes.ordering import short_first
from wat_lsp.optimizer.module_passes.renumber import Renumbered
from wat_lsp.optimizer.program import constant_expressions
from wat_lsp.optimizer.uses import Use, add_type_uses
from wat_lsp.text.references import unpack_use
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.subtyping import Canonicalizer
from wat_lsp.wasm.types import DefType, RecGroup, ValType


def compact_types(renumbered: Renumbered) -> None:
    module = renumbered.module
    canonicalizer = Canonicalizer()
    homes: dict[int, RecGroup] = {}  # by canonical number: the first group that has the type
    for group in module.groups:
        canonicalizer.add(group.types)
        for definition in group.types:
            homes.setdefault(definition.canonical, group)
    uses: Counter[RecGroup] = Counter()
    for definition, count in _direct_uses(renumbered).items():
        uses[homes[definition.canonical]] += count
    pending = list(uses)
    places = {group: place for place, group in enumerate(module.groups)}
    needs: dict[int, set[int]] = {place: set() for place in places.values()}
    while pending:
        group = pending.pop()
        for definition in _mentioned_by(group):
            home = homes[definition.canonical]
            needs[places[group]].add(places[home])
            if home not in uses:
                pending.append(home)
            uses[home] += 1
    groups = [group for group in module.groups if group in uses]
    if sum(len(group.types) for group in groups) > 0x40:
        weights = {places[group]: uses[group] for group in groups}
        groups = _most_used_first(module.groups, weights, needs)
    kept = [definition for group in groups for definition in group.types]
    indices = {definition.canonical: index for index, definition in enumerate(kept)}
    # Code may still hold a repeated type. It takes the index and name of the one that stays.
    for definition in module.types:
        definition.index = indices.get(definition.canonical, -1)
        if definition.index >= 0:
            definition.name = kept[definition.index].name
    for group in groups:
        group.explicit = len(group.types) > 1
    module.groups = groups
    module.types = kept


def _most_used_first(
    groups: list[RecGroup], uses: dict[int, int], needs: dict[int, set[int]]
) -> list[RecGroup]:
    """Orders the used groups. An index is short below 128, or in a reference type below 64."""
    order: list[RecGroup] = []
    for limit in (0x40, 0x80):
        room = max(limit - sum(len(group.types) for group in order), 0)
        for place in short_first(
            uses, lambda each: needs[each] & uses.keys(), room, lambda each: len(groups[each].types)
        ):
            order.append(groups[place])
            del uses[place]
    return order + [groups[place] for place in uses]


def _direct_uses(renumbered: Renumbered) -> Counter[DefType]:
    module = renumbered.module
    found = [func.type for func in module.funcs] + [tag.type for tag in module.tags]
    values = [item.type for item in module.globals] + [item.type for item in module.elems]
    values += [table.element for table in module.tables]
    named: list[Use] = []
    for expression in constant_expressions(module):
        for instr in expression:
            add_type_uses(named, instr)
    uses = Counter(found + _defined(values) + [module.types[index] for _, index in named])
    for code in renumbered.functions:
        for key, count in code.uses.items():
            space, index = unpack_use(key)
            if space == Space.TYPE:
                uses[module.types[index]] += count
    return uses


def _mentioned_by(group: RecGroup) -> list[DefType]:
    found: list[DefType] = []
    for definition in group.types:
        # A descriptor is in the group of the type that it describes.
        found += definition.supertypes + _defined(definition.value_types())
        if definition.function is not None:
            found.append(definition.function)
    return found


def _defined(values: list[ValType]) -> list[DefType]:
    return [value.heap for value in values if isinstance(value.heap, DefType)]
