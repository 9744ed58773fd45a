"""Keeps in locals the fields of a struct that never leaves its local."""

from typing import Final

from wat_lsp.optimizer.build import apply, field_values, group, integer, with_kids
from wat_lsp.optimizer.effects import PassContext, local_bit, named_field
from wat_lsp.optimizer.node import CodeNode, local_access
from wat_lsp.optimizer.operators import AND, integer_op
from wat_lsp.optimizer.passes.liveness import find_live_locals
from wat_lsp.optimizer.tree import STACKED, CodeTree
from wat_lsp.wasm.instructions import OPS, Imm
from wat_lsp.wasm.ops import LOCAL_GET, LOCAL_SET, LOCAL_TEE, STRUCT_NEW, STRUCT_NEW_DEFAULT
from wat_lsp.wasm.types import I8, DefType

_GET_SIGNED: Final = OPS["struct.get_s"]
_GET_UNSIGNED: Final = OPS["struct.get_u"]


def split_structs(tree: CodeTree) -> bool:
    function = tree.function
    kinds: dict[int, DefType] = {}  # by local: the type of the structs that are put in it
    for node in tree.nodes:
        made = _made_type(node)
        if made is not None and node.index >= function.param_count:
            kinds[node.index] = made
    if not kinds:
        return False
    firsts: dict[int, int] = {}  # by local: the one for its first field
    for index in _confined(tree, kinds):
        firsts[index] = len(function.locals)
        for field in kinds[index].fields:
            function.add_local(field.type.unpacked())
    accesses = {node for node in tree.nodes if _accessed_local(node) in firsts}
    for node in tree.nodes:
        if node.op is LOCAL_SET and node.index in firsts:
            node.become(group(tree.context, _initialize(tree, node, firsts[node.index]), node))
        elif node in accesses:
            _access(tree, node, firsts[node.kids[0].index])
    return len(firsts) > 0


def _made_type(node: CodeNode) -> DefType | None:
    """Returns the type of the new struct that a node puts in a local."""
    if node.op.imm != Imm.LOCAL or not node.kids:
        return None
    made = node.kids[0]
    return made.source.type if made.op is STRUCT_NEW or made.op is STRUCT_NEW_DEFAULT else None


def _accessed_local(node: CodeNode) -> int:
    """Returns the local from which a field's struct comes, if it holds that until then, or -1."""
    if node.op.imm != Imm.FIELD or node.kids[0].op.imm != Imm.LOCAL:
        return -1
    index = node.kids[0].index
    value = node.kids[-1]
    return -1 if len(node.kids) > 1 and value.writes & local_bit(index) else index


def _confined(tree: CodeTree, kinds: dict[int, DefType]) -> list[int]:
    """Returns the locals that only get new structs, and are only read to reach a field."""
    escapes = [0] * len(tree.function.locals)
    for node in tree.nodes:
        if node.op.imm == Imm.LOCAL and node.index in kinds:
            if node.op is not LOCAL_SET:
                escapes[node.index] += 1
            if node.op is not LOCAL_GET and _made_type(node) is not kinds[node.index]:
                escapes[node.index] += 1
        elif _accessed_local(node) >= 0:
            escapes[node.kids[0].index] -= 1
    unset = find_live_locals(tree.function)
    return [index for index in kinds if not escapes[index] and not unset >> index & 1]


def _initialize(tree: CodeTree, write: CodeNode, first: int) -> list[CodeNode]:
    """Returns the operands of a `struct.new`, and then the sets that take them off the stack."""
    operands = field_values(tree.context, write.kids[0])
    items = list(operands)
    for index in range(first + len(operands) - 1, first - 1, -1):
        store = local_access(LOCAL_SET, index, tree.function.locals[index], write.source)
        items.append(with_kids(tree.context, store, [STACKED]))
    return items


def _access(tree: CodeTree, node: CodeNode, first: int) -> None:
    holder = node.kids[0]
    index = first + node.source.field
    op = LOCAL_GET if node.pushes else LOCAL_SET
    access = local_access(op, index, tree.function.locals[index], node.source)
    items = _initialize(tree, holder, first) if holder.op is LOCAL_TEE else []
    items.append(unpack(tree.context, node, with_kids(tree.context, access, node.kids[1:])))
    node.become(group(tree.context, items, node))


def unpack(context: PassContext, access: CodeNode, value: CodeNode) -> CodeNode:
    """Returns what an access gives if `value` was put in its field, which may be packed."""
    bits = 8 if named_field(access).type is I8 else 16
    if access.op is _GET_SIGNED:
        return apply(context, OPS[f"i32.extend{bits}_s"], [value], access.source)
    if access.op is _GET_UNSIGNED:
        mask = integer(context, (1 << bits) - 1, 32, access.source)
        return apply(context, integer_op(AND, 32), [value, mask], access.source)
    return value
