"""Finds the types that an import or an export can reach, of which nothing may be assumed."""

from typing import Final

from wat_lsp.optimizer.code import mask_of
from wat_lsp.optimizer.program import Program, constant_expressions
from wat_lsp.wasm.module import Func, Global, Item, Table, Tag
from wat_lsp.wasm.ops import ANY_CONVERT_EXTERN, EXTERN_CONVERT_ANY
from wat_lsp.wasm.subtyping import Canonicalizer, heap_matches
from wat_lsp.wasm.types import ANY, CONT, EXN, EXTERN, DefType, HeapType, ValType

_CONVERSIONS: Final = (ANY_CONVERT_EXTERN, EXTERN_CONVERT_ANY)


def exposed_types(program: Program) -> set[int]:
    """Returns the canonical numbers of the types whose values another module may see or make.

    It would name such a type by repeating its definition, and so those of its whole group.
    """
    module = program.module
    number_types(program)
    neighbours: dict[int, list[HeapType]] = {}
    for group in module.groups:
        for position, definition in enumerate(group.types):
            # Each leads to the one before it, and so round the group.
            named: list[HeapType] = [group.types[position - 1], *definition.supertypes]
            named += _heaps(definition.value_types())
            named += [] if definition.function is None else [definition.function]
            neighbours.setdefault(definition.canonical, []).extend(named)
            for parent in definition.supertypes:
                neighbours[parent.canonical].append(definition)
    crossing = [(each.space, each.index) for each in module.imports]
    crossing += [(each.space, each.index) for each in module.exports]
    pending = [heap for space, index in crossing for heap in _heaps_of(module.items(space)[index])]
    exposed: set[int] = set()
    abstract: set[HeapType] = set()
    while pending:
        heap = pending.pop()
        if isinstance(heap, DefType):
            if heap.canonical not in exposed:
                exposed.add(heap.canonical)
                pending += neighbours[heap.canonical]
        elif heap not in abstract:
            abstract.add(heap)
            pending += _behind(program, heap)
    return exposed


def number_types(program: Program) -> None:
    """Sets `canonical` anew, also of the types that passes have added or changed."""
    canonicalizer = Canonicalizer()
    for group in program.module.groups:
        canonicalizer.add(group.types)


def _behind(program: Program, heap: HeapType) -> list[HeapType]:
    """Returns the types of what a reference of an abstract type may hold."""
    module = program.module
    if heap is EXTERN:
        in_expressions = [instr.op for each in constant_expressions(module) for instr in each]
        converts = program.having(mask_of(*_CONVERSIONS)) or set(_CONVERSIONS) & set(in_expressions)
        return [ANY] if converts else []
    if heap is EXN:
        return [tag.type for tag in module.tags]
    return [each for each in module.types if heap is CONT or heap_matches(each, heap)]


def _heaps_of(item: Item) -> list[HeapType]:
    if isinstance(item, Func | Tag):
        return [item.type]
    if isinstance(item, Global):
        return _heaps([item.type])
    return _heaps([item.element]) if isinstance(item, Table) else []


def _heaps(value_types: list[ValType]) -> list[HeapType]:
    return [each.heap for each in value_types if each.heap is not None]
