"""Removes the casts, tests and null checks whose outcome the types already tell."""

from typing import Final

from wat_lsp.optimizer.build import dropped, group, integer, with_kids
from wat_lsp.optimizer.effects import STACK, PassContext, is_pure, refresh
from wat_lsp.optimizer.node import CodeNode
from wat_lsp.optimizer.passes.initialization import find_unproven
from wat_lsp.optimizer.tree import CodeTree
from wat_lsp.wasm import ops
from wat_lsp.wasm.instructions import OPS, Imm
from wat_lsp.wasm.subtyping import bottom, heap_matches, least_upper_bound, matches
from wat_lsp.wasm.types import UNKNOWN, ValType

_REF_EQ: Final = OPS["ref.eq"]
# These trap if their first operand is null, before they do anything else.
_CHECKING: Final = frozenset([
    OPS[name]
    for name in (
        "struct.get", "struct.get_s", "struct.get_u", "struct.set", "array.get", "array.get_s",
        "array.get_u", "array.set", "array.len", "i31.get_s", "i31.get_u", "ref.as_non_null",
    )
])  # fmt: skip
_NEVER: Final = 0
_ALWAYS: Final = 1
_AT_TIMES: Final = 2


def simplify_references(tree: CodeTree) -> bool:
    context = tree.context
    changed = False
    for node in tree.nodes:
        if node.type.heap is not None:
            _sharpen(tree, node)
        if node.op is ops.STRUCT_NEW or node.op is ops.ARRAY_NEW:
            changed = _use_defaults(context, node) or changed
        elif node.kids and node.kids[0].type.heap is not None:
            changed = _rewrite(context, node) or changed
        if changed and not node.op.opens:
            refresh(context, node)
    return changed


def _sharpen(tree: CodeTree, node: CodeNode) -> None:
    """Brings a node's type up to date with the declarations and its operand."""
    if node.op.imm == Imm.LOCAL:
        node.type = tree.function.locals[node.index]
    elif node.op is ops.REF_AS_NON_NULL and node.kids[0].type.heap is not None:
        node.type = node.kids[0].type.with_null(False)


def _use_defaults(context: PassContext, node: CodeNode) -> bool:
    """Leaves out the operands of an allocation if they are all zero or null."""
    is_struct = node.op is ops.STRUCT_NEW
    values = node.kids if is_struct else node.kids[:1]
    for value in values:
        if value.op is not ops.REF_NULL and (not value.op.is_literal or value.value):
            return False
    if not values or node.flags & STACK:
        return False
    node.op = ops.STRUCT_NEW_DEFAULT if is_struct else ops.ARRAY_NEW_DEFAULT
    with_kids(context, node, node.kids[len(values) :])
    return True


def _rewrite(context: PassContext, node: CodeNode) -> bool:
    op = node.op
    kid = node.kids[0]
    if kid.op is ops.REF_AS_NON_NULL and op in _CHECKING:
        if not all(is_pure(other) for other in node.kids[1:]):
            return False
        node.kids[0] = kid.kids[0]
    elif op is _REF_EQ and node.kids[1].op is ops.REF_NULL:
        node.op = ops.REF_IS_NULL
        with_kids(context, node, [kid])
    elif len(node.kids) > 1:
        return False
    elif is_needless_check(node, kid.type):
        node.become(kid)
    elif op is ops.REF_CAST and kid.op is ops.REF_CAST and matches(node.type, kid.type):
        node.kids[0] = kid.kids[0]
    elif op is ops.ANY_CONVERT_EXTERN and kid.op is ops.EXTERN_CONVERT_ANY:
        if kid.kids[0].type is UNKNOWN:
            return False
        node.become(kid.kids[0])
    else:
        # A test leaves nothing behind, and so can go by more than the type of a local.
        value = kid.kids[0] if kid.op is ops.LOCAL_TEE and not node.targets else kid
        operand = kid.type if value.type.heap is None else value.type
        return _decide(context, node, _outcome(node, operand))
    return True


def is_needless_check(node: CodeNode, operand: ValType) -> bool:
    """Returns whether a node is a cast or null check that passes every value of this type."""
    if node.op is ops.REF_CAST:
        return matches(operand, node.source.detail.types[0])
    return node.op is ops.REF_AS_NON_NULL and not operand.nullable


def _outcome(node: CodeNode, operand: ValType) -> int:
    """Returns when a test gives 1, or a branch on a reference is taken."""
    op = node.op
    heap = operand.heap
    assert heap is not None
    if op is ops.REF_IS_NULL or op is ops.BR_ON_NULL or op is ops.BR_ON_NON_NULL:
        target = bottom(heap).ref_null
    elif op is ops.REF_TEST or op.imm == Imm.BRANCH_CAST:
        target = node.source.detail.types[-1]
    else:
        return _AT_TIMES
    wanted = target.heap
    assert wanted is not None
    is_negated = op is ops.BR_ON_NON_NULL or op.branches_on_failure
    if matches(operand, target):
        return _NEVER if is_negated else _ALWAYS
    are_related = heap_matches(heap, wanted) or heap_matches(wanted, heap)
    if (operand.nullable and target.nullable) or (are_related and wanted is not bottom(wanted)):
        return _AT_TIMES
    return _ALWAYS if is_negated else _NEVER


def _decide(context: PassContext, node: CodeNode, outcome: int) -> bool:
    if outcome == _AT_TIMES:
        return False
    kid = node.kids[0]
    if not node.targets:
        answer = integer(context, outcome, 32, node.source)
        node.become(group(context, [dropped(context, kid), answer], node))
    elif outcome == _NEVER:
        node.become(dropped(context, kid) if node.op is ops.BR_ON_NON_NULL else kid)
    else:
        node.kids = [dropped(context, kid)] if node.op is ops.BR_ON_NULL else node.kids
        node.pops = 0 if node.op is ops.BR_ON_NULL else 1
        node.op = ops.BR
        node.pushes = 0
        node.type = UNKNOWN
    return True


def sharpen_locals(tree: CodeTree) -> bool:
    """Gives a local the type of what is put in it, if a cast or a null check can then go."""
    function = tree.function
    checks = [node for node in tree.nodes if checked_local(node) >= function.param_count]
    if not checks:
        return False
    bounds = [UNKNOWN] * len(function.locals)
    for node in tree.nodes:
        if node.op.imm == Imm.LOCAL and node.kids and function.locals[node.index].heap is not None:
            declared, given = function.locals[node.index], node.kids[0].type
            bound = least_upper_bound(bounds[node.index], declared if given is UNKNOWN else given)
            bounds[node.index] = bound if bound is not None else declared
    maybe_null = find_unproven(function, False)
    changed = False
    for node in checks:
        index = checked_local(node)
        declared, bound = function.locals[index], bounds[index]
        if index in maybe_null and declared.nullable:
            bound = bound.with_null(True)
        is_sharper = bound.heap is not None and bound is not declared and matches(bound, declared)
        if is_sharper and is_needless_check(node, bound):
            function.locals[index] = bound
            changed = True
    for node in tree.nodes if changed else []:
        if node.op.imm == Imm.LOCAL:
            node.type = function.locals[node.index]
    return changed


def checked_local(node: CodeNode) -> int:
    """Returns the local whose value a node casts or checks for null, or -1."""
    is_check = node.op is ops.REF_CAST or node.op is ops.REF_AS_NON_NULL
    return node.kids[0].index if is_check and node.kids[0].op.imm == Imm.LOCAL else -1
