"""What the calls to a function have in common, as plain data that a worker can send."""

from typing import Final

from wat_lsp.optimizer.build import default_value
from wat_lsp.optimizer.effects import is_pure
from wat_lsp.optimizer.node import ALL_OPS, OPERATOR_COUNT, POP, CodeNode, Function
from wat_lsp.optimizer.packing import numbered_type, type_number
from wat_lsp.optimizer.passes.liveness import find_live_locals
from wat_lsp.optimizer.program import Program
from wat_lsp.optimizer.tree import build_tree, discard
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.ops import CALL, DROP, GLOBAL_GET, REF_FUNC, REF_NULL
from wat_lsp.wasm.subtyping import least_upper_bound
from wat_lsp.wasm.types import UNKNOWN, ValType

NOT_CONSTANT: Final = -1

# What is passed for one parameter: a number for its constant, the number of its type, whether it
# can be removed, and the bytes that the calls would then lose.
Argument = tuple[int, int, bool, int]
CallSites = tuple[int, bool, list[Argument]]  # how many, and whether all drop the one result
# Of one function: its calls by callee, the mask of the locals that are live at its start, and
# whether it leaves only by `return` or at its end.
Survey = tuple[dict[int, CallSites], int, bool]


def survey_function(program: Program, index: int) -> Survey:
    function = program.read(index)
    sites: dict[int, CallSites] = {}
    if program.functions[index].calls:
        tree = build_tree(program.context, function)
        for node in tree.nodes:
            if node.op is CALL:
                found = _site(program, node, function.code[node.at + 1])
                if node.index in sites:
                    found = merge_sites(program, node.index, sites[node.index], found)
                sites[node.index] = found
        discard(tree)
    return sites, find_live_locals(function), _has_plain_returns(function)


def merge_sites(program: Program, callee: int, one: CallSites, other: CallSites) -> CallSites:
    types = program.module.types
    arguments: list[Argument] = []
    for at, (constant, number, is_removable, size) in enumerate(one[2]):
        second = other[2][at]
        if constant != second[0]:
            constant = NOT_CONSTANT
        if number != second[1]:
            bound = least_upper_bound(numbered_type(number, types), numbered_type(second[1], types))
            number = type_number(bound or program.signature(callee).params[at])
        arguments.append((constant, number, is_removable and second[2], size + second[3]))
    return one[0] + other[0], one[1] and other[1], arguments


def constant_node(constant: int, value_type: ValType) -> CodeNode:
    """Returns the instruction that a `constant_number` stands for."""
    op, immediate = ALL_OPS[constant % OPERATOR_COUNT], constant // OPERATOR_COUNT
    if op is REF_NULL:
        return default_value(value_type, Instr(op))
    node = CodeNode(op, Instr(op), 0, 1, value_type)
    if op is GLOBAL_GET or op is REF_FUNC:
        node.index = immediate
    else:
        node.value = immediate
    return node


def _site(program: Program, call: CodeNode, following: CodeNode) -> CallSites:
    params = call.source.effect.params
    arguments: list[Argument] = []
    for at, kid in enumerate(call.kids):
        number = type_number(params[at] if kid.type is UNKNOWN else kid.type)
        size = kid.size if is_pure(kid) else -1
        arguments.append((constant_number(program, kid), number, kid.op is not POP, size))
    return 1, call.pushes == 1 and following.op is DROP, arguments


def constant_number(program: Program, node: CodeNode) -> int:
    """Returns a number that equal constants share. All nulls count as equal."""
    op = node.op
    if op is REF_FUNC or (op is GLOBAL_GET and not program.module.globals[node.index].mutable):
        return node.index * OPERATOR_COUNT + op.number
    if op.is_literal or op is REF_NULL:
        return node.value * OPERATOR_COUNT + op.number
    return NOT_CONSTANT


def _has_plain_returns(function: Function) -> bool:
    for node in function.code:
        if (node.targets and function.scope in node.targets) or (
            node.op.terminates and node.op.calls
        ):
            return False
    return True
