"""Changes the structs that only this module can see.

A field goes if nothing reads it, or if it always holds one constant. It gets the type of what is
put in it if casts can then go.
"""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Final

from wat_lsp.optimizer.build import dropped, group
from wat_lsp.optimizer.code import mask_of
from wat_lsp.optimizer.convert import lower
from wat_lsp.optimizer.cost import node_size, type_size
from wat_lsp.optimizer.effects import PassContext, is_pure, named_field, refresh
from wat_lsp.optimizer.module_passes.call_sites import NOT_CONSTANT, constant_node
from wat_lsp.optimizer.module_passes.exposure import exposed_types, number_types
from wat_lsp.optimizer.module_passes.flows import (
    Flow,
    Holder,
    field_holder,
    find_flows,
    lift_expression,
)
from wat_lsp.optimizer.node import CodeNode, Function, drop
from wat_lsp.optimizer.passes.structs import unpack
from wat_lsp.optimizer.program import Program, constant_expressions
from wat_lsp.optimizer.tree import build_tree, discard, flatten
from wat_lsp.wasm.instructions import OPS, Imm
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.ops import REF_AS_NON_NULL, STRUCT_NEW, STRUCT_NEW_DEFAULT
from wat_lsp.wasm.subtyping import equivalent
from wat_lsp.wasm.types import STRUCT, UNKNOWN, DefType, FieldType, ValType

FIELDS: Final = "constant and unread fields"
_USES: Final = mask_of(
    STRUCT_NEW, STRUCT_NEW_DEFAULT, *[op for op in OPS.values() if op.imm == Imm.FIELD]
)
_TYPE_TESTS: Final = mask_of(
    *[op for op in OPS.values() if op.imm in (Imm.CAST, Imm.BRANCH_CAST, Imm.INDIRECT)]
)
_SHORT: Final = 2  # the bytes of a constant that, with a null check, is no longer than a read


@dataclass
class _Change:
    is_removed: bool = False
    constant: int = NOT_CONSTANT  # that its reads become
    type: ValType | None = None


def simplify_fields(program: Program) -> bool:
    module = program.module
    if program.kept or any(each.descriptor is not None for each in module.types):
        return False
    exposed = exposed_types(program)
    private = [
        each for each in module.types if each.kind is STRUCT and each.canonical not in exposed
    ]
    members: dict[Holder, list[DefType]] = {}  # the types that have each field, highest first
    for definition in private:
        for index in range(len(definition.fields)):
            members.setdefault(field_holder(definition, index), []).append(definition)
    if not members:
        return False
    makers = [each for each in constant_expressions(module) if any(i.op.allocates for i in each)]
    flows = find_flows(program, program.having(_USES), makers)
    changes: dict[Holder, _Change] = {}
    for holder, definitions in members.items():
        change = _choose(module, definitions, holder[1], flows.get(holder, Flow()))
        if change != _Change():
            changes[holder] = change
    _keep_types_apart(program, private, changes)
    if not changes:
        return False
    program.rewrite(program.having(_USES), partial(_rewrite_function, program, changes), FIELDS)
    for expression in makers:
        function = lift_expression(expression)
        _rewrite(program.context, changes, function, is_constant=True)
        expression[:] = lower(function).instrs
    _redefine(program, _new_fields(private, changes))
    return True


def _choose(module: Module, definitions: list[DefType], index: int, flow: Flow) -> _Change:
    if not flow.reads:
        return _Change(flow.is_removable)
    declared = definitions[0].fields[index].type
    if not all(equivalent(each.fields[index].type, declared) for each in definitions):
        return _Change()
    if len(flow.constants) == 1 and NOT_CONSTANT not in flow.constants:
        constant = min(flow.constants)
        size = node_size(constant_node(constant, declared.unpacked()))
        if flow.reads * (size - _SHORT) <= flow.is_removable * flow.writes * size:
            return _Change(flow.is_removable, constant)
    sharper, spared = flow.sharpened(declared, module.types)
    growth = len(definitions) * max(type_size(sharper) - type_size(declared), 0)
    if spared > growth and _can_name(module, definitions[0], sharper):
        return _Change(type=sharper)
    return _Change()


def _can_name(module: Module, definition: DefType, value_type: ValType) -> bool:
    """Returns whether a type is defined before a definition, or in its group."""
    heap = value_type.heap
    if not isinstance(heap, DefType) or heap.index <= definition.index:
        return True
    return any(heap in group.types and definition in group.types for group in module.groups)


def _new_fields(
    private: list[DefType], changes: dict[Holder, _Change]
) -> dict[DefType, list[FieldType]]:
    definitions: dict[DefType, list[FieldType]] = {}
    for definition in private:
        fields = definitions[definition] = []
        for index, old in enumerate(definition.fields):
            change = changes.get(field_holder(definition, index), _Change())
            if not change.is_removed:
                fields.append(FieldType(change.type or old.type, old.mutable, old.name, old.span))
    return definitions


def _redefine(program: Program, fields: dict[DefType, list[FieldType]]) -> None:
    for definition, new in fields.items():
        definition.fields = new
    number_types(program)


def _keep_types_apart(
    program: Program, private: list[DefType], changes: dict[Holder, _Change]
) -> None:
    """Withdraws the changes that would split a type, or join two where a cast could tell."""
    most_joined = 1 if program.having(_TYPE_TESTS) else len(program.module.types)
    types = program.module.types
    before = [each.canonical for each in types]
    old = {definition: definition.fields for definition in private}
    while changes:
        _redefine(program, _new_fields(private, changes))
        after = [each.canonical for each in types]
        _redefine(program, old)
        pairs = set(zip(before, after, strict=True))
        olds, news = Counter([pair[0] for pair in pairs]), Counter([pair[1] for pair in pairs])
        confused = [
            each
            for at, each in enumerate(types)
            if olds[before[at]] > 1 or news[after[at]] > most_joined
        ]
        if not confused:
            return
        holders = {field_holder(each, at) for each in confused for at in range(len(each.fields))}
        for holder in holders & changes.keys() or list(changes):
            del changes[holder]


def _rewrite_function(
    program: Program, changes: dict[Holder, _Change], index: int
) -> Function | None:
    function = program.read(index)
    return function if _rewrite(program.context, changes, function) else None


def _rewrite(
    context: PassContext,
    changes: dict[Holder, _Change],
    function: Function,
    is_constant: bool = False,
) -> bool:
    """Returns whether the code has to do with a changed field, or one after that."""
    tree = build_tree(context, function)
    changed = False
    for node in tree.nodes:
        if node.op is not STRUCT_NEW and node.op.imm != Imm.FIELD:
            continue
        count = len(node.kids) if node.op is STRUCT_NEW else node.source.field + 1
        holders = [field_holder(node.source.type, index) for index in range(count)]
        if changes.keys().isdisjoint(holders):
            continue
        changed = True
        found = [changes.get(holder, _Change()) for holder in holders]
        if node.op is STRUCT_NEW:
            node.kids = [
                dropped(context, kid) if change.is_removed else kid
                for kid, change in zip(node.kids, found, strict=True)
                if not change.is_removed or not (is_constant or is_pure(kid))
            ]
        elif found[-1].is_removed or (node.pushes and found[-1].constant != NOT_CONSTANT):
            node.become(_without_access(context, node, found[-1].constant))
        else:
            node.source.field -= sum(change.is_removed for change in found)
    function.code = flatten(tree)
    discard(tree)
    return changed


def _without_access(context: PassContext, access: CodeNode, constant: int) -> CodeNode:
    """Returns code that keeps the operands and the null check, and of a read gives the constant."""
    source = access.source
    items = access.kids + [drop(source) for _ in access.kids[1:]]
    items += [refresh(context, CodeNode(REF_AS_NON_NULL, source, 1, 1, UNKNOWN)), drop(source)]
    if access.pushes:
        value = constant_node(constant, named_field(access).type.unpacked()).copy_at(source)
        items.append(unpack(context, access, refresh(context, value)))
    return group(context, items, access)
