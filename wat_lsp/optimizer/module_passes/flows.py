"""What goes into each field, global and result, and how it is checked when it comes out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Final

from wat_lsp.check.context import ModuleFacts
from wat_lsp.check.module import check_declarations
from wat_lsp.optimizer.build import field_values
from wat_lsp.optimizer.convert import lift
from wat_lsp.optimizer.cost import function_size, node_size
from wat_lsp.optimizer.module_passes.call_sites import constant_number
from wat_lsp.optimizer.node import POP, CodeNode, Function
from wat_lsp.optimizer.packing import numbered_type, type_number
from wat_lsp.optimizer.passes.dead_code import remove_dead_code
from wat_lsp.optimizer.program import Program
from wat_lsp.optimizer.tree import CodeTree, build_tree, discard, finalize, never_finishes
from wat_lsp.wasm import ops
from wat_lsp.wasm.code import Body, Instr
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.module import Func
from wat_lsp.wasm.subtyping import least_upper_bound, matches
from wat_lsp.wasm.types import EMPTY, UNKNOWN, DefType, ValType, function_type

# A holder is a global, a function's result or a field. It is known by two numbers: one of these and
# an index, or the canonical number of the highest type that has the field and the field's index.
Holder = tuple[int, int]
GLOBAL: Final = -1
RESULT: Final = -2


@dataclass
class Flow:
    """The writes to one holder and its reads. Types are given by their numbers."""

    types: set[int] = field(default_factory=set)  # of what is written
    constants: set[int] = field(default_factory=set)  # and its `constant_number`s
    writes: int = 0
    is_removable: bool = True  # False if a value lies on the stack long before it is written
    reads: int = 0
    checks: list[tuple[int, int]] = field(default_factory=list)  # what a read is cast to, and bytes
    cost: int = 0  # the bytes that code grows by in order to give `types`

    def add(self, other: "Flow") -> None:
        self.types |= other.types
        self.constants |= other.constants
        self.writes += other.writes
        self.is_removable = self.is_removable and other.is_removable
        self.reads += other.reads
        self.checks += other.checks
        self.cost += other.cost

    def sharpened(self, declared: ValType, types: list[DefType]) -> tuple[ValType, int]:
        """Returns the sharpest type of all that is written, and the bytes that it would spare."""
        bound = UNKNOWN
        for number in sorted(self.types):
            given = numbered_type(number, types)
            bound = least_upper_bound(bound, declared if given is UNKNOWN else given) or declared
        if bound.heap is None or not matches(bound, declared) or matches(declared, bound):
            return declared, 0
        spared = [size for to, size in self.checks if matches(bound, numbered_type(to, types))]
        return bound, sum(spared) - self.cost


def find_flows(
    program: Program, functions: Iterable[int], expressions: list[list[Instr]]
) -> dict[Holder, Flow]:
    """Surveys some functions and constant expressions, and the initial values of globals."""
    module = program.module
    check_declarations(ModuleFacts(module))  # for the effects of the expressions
    parts = list(program.survey(functions, partial(_survey_function, program)).values())
    parts += [_survey(program, lift_expression(each)) for each in expressions]
    flows: dict[Holder, Flow] = {}
    for part in parts:
        for holder, flow in part.items():
            flows.setdefault(holder, Flow()).add(flow)
    for index, item in enumerate(module.globals):
        if item.init is not None and (GLOBAL, index) in flows:
            flows[GLOBAL, index].types.add(type_number(item.init[-2].effect.results[0]))
    return flows


def lift_expression(expression: list[Instr]) -> Function:
    return lift(Func(function_type(EMPTY)), Body([], expression))


def field_holder(definition: DefType | None, index: int) -> Holder:
    assert definition is not None
    while definition.supertypes and index < len(definition.supertypes[0].fields):
        definition = definition.supertypes[0]
    return definition.canonical, index


def _survey_function(program: Program, index: int) -> dict[Holder, Flow]:
    function = program.read(index)
    remove_dead_code(function)
    flows = _survey(program, function)
    results = function.scope.results
    if len(results) == 1 and results[0].heap is not None:
        size = function_size(function)
        given = {type_number(each) for each in infer_results(program, function)}
        flow = flows.setdefault((RESULT, index), Flow())
        flow.types, flow.cost = given, function_size(function) - size
    return flows


def _survey(program: Program, function: Function) -> dict[Holder, Flow]:
    flows: dict[Holder, Flow] = {}
    tree = build_tree(program.context, function)
    for node in tree.nodes:
        for holder, value in _written(tree, node):
            flow = flows.setdefault(holder, Flow())
            flow.types.add(type_number(value.type))
            flow.constants.add(constant_number(program, value))
            flow.writes += 1
            flow.is_removable &= value.op is not POP or node.op is not ops.STRUCT_NEW
        source = _read(node)
        if source is not None:
            flow = flows.setdefault(source, Flow())
            flow.reads += 1
            user = function.code[node.at + 1]
            if user.op is ops.REF_CAST or user.op is ops.REF_AS_NON_NULL:
                flow.checks.append((type_number(user.type), node_size(user)))
    discard(tree)
    return flows


def _written(tree: CodeTree, node: CodeNode) -> Iterator[tuple[Holder, CodeNode]]:
    if node.op is ops.STRUCT_NEW or node.op is ops.STRUCT_NEW_DEFAULT:
        for index, value in enumerate(field_values(tree.context, node)):
            yield field_holder(node.source.type, index), value
    elif node.op.imm == Imm.FIELD and not node.pushes:
        yield field_holder(node.source.type, node.source.field), node.kids[-1]
    elif node.op is ops.GLOBAL_SET:
        yield (GLOBAL, node.index), node.kids[0]


def _read(node: CodeNode) -> Holder | None:
    if node.op.imm == Imm.FIELD and node.pushes:
        return field_holder(node.source.type, node.source.field)
    if node.type.heap is None or (node.op is not ops.GLOBAL_GET and node.op is not ops.CALL):
        return None
    return GLOBAL if node.op is ops.GLOBAL_GET else RESULT, node.index


def infer_results(program: Program, function: Function) -> list[ValType]:
    """Returns the types that a function may return, once its constructs have their sharpest."""
    declared = function.scope.results
    tree = build_tree(program.context, function)
    for construct in tree.constructs:
        if construct.type.heap is not None and not never_finishes(construct):
            finalize(construct)
    given = [] if never_finishes(tree.root) else list(function.scope.results)
    function.scope.results = declared
    for node in tree.nodes:
        if node.op.terminates and (node.op is ops.RETURN or node.op.calls):
            given.append(node.kids[0].type if node.op is ops.RETURN else UNKNOWN)
    discard(tree)
    return given
