"""Making and comparing trees, for the passes that rewrite them."""

from typing import Final

from wat_lsp.optimizer.effects import STACK, PassContext, refresh
from wat_lsp.optimizer.node import GROUP, POP, BlockScope, CodeNode, constant, drop, mark, operator
from wat_lsp.optimizer.operators import AND, I32_EQZ, MUL, OTHER, integer_op
from wat_lsp.optimizer.tree import finalize
from wat_lsp.wasm.code import NO_HINT, SWITCH, Detail, Instr
from wat_lsp.wasm.instructions import OPS, Imm, Op
from wat_lsp.wasm.ops import BR, BR_IF, ELSE, END, REF_NULL, RETURN, STRUCT_NEW
from wat_lsp.wasm.subtyping import top
from wat_lsp.wasm.types import ANY, NONE, UNKNOWN, ValType

# Comparing gives up beyond this many bytes, so that repeated comparisons stay linear.
_LARGEST_COMPARED: Final = 400

# The kinds of immediates of which nothing stays in a node's source.
_HELD_BY_NODE: Final = frozenset([
    Imm.NONE, Imm.LOCAL, Imm.GLOBAL, Imm.FUNC, Imm.MEMARG, Imm.I32, Imm.I64, Imm.F32, Imm.F64,
    Imm.BLOCK, Imm.LABEL, Imm.LABELS,
])  # fmt: skip


def with_kids(context: PassContext, node: CodeNode, kids: list[CodeNode]) -> CodeNode:
    node.kids = kids
    node.pops = len(kids)
    return refresh(context, node)


def apply(context: PassContext, op: Op, kids: list[CodeNode], source: Instr) -> CodeNode:
    return with_kids(context, operator(op, source), kids)


def integer(context: PassContext, value: int, width: int, source: Instr) -> CodeNode:
    return refresh(context, constant(integer_op(OTHER, width), value & (1 << width) - 1, source))


def default_value(value_type: ValType, place: Instr) -> CodeNode:
    """Returns the zero or null that a local or field of this type starts with."""
    heap = value_type.heap
    if heap is None:
        return constant(OPS[f"{value_type.unpacked()}.const"], 0, place)
    null = NONE.ref_null if top(heap) is ANY else value_type
    source = Instr(REF_NULL, place.start, place.end)
    source.detail = Detail()
    source.detail.types = (null,)
    return CodeNode(REF_NULL, source, 0, 1, null)


def field_values(context: PassContext, made: CodeNode) -> list[CodeNode]:
    """Returns a tree for each field of a `struct.new` or a `struct.new_default`."""
    if made.op is STRUCT_NEW:
        return list(made.kids)
    definition = made.source.type
    assert definition is not None
    return [refresh(context, default_value(each.type, made.source)) for each in definition.fields]


def dropped(context: PassContext, value: CodeNode) -> CodeNode:
    return with_kids(context, drop(value.source), [value])


def group(context: PassContext, items: list[CodeNode], like: CodeNode) -> CodeNode:
    """Returns a run of `items` that can take the place of `like`."""
    return with_kids(context, CodeNode(GROUP, like.source, 0, like.pushes, like.type), items)


def branch(
    context: PassContext, op: Op, target: BlockScope, kids: list[CodeNode], source: Instr
) -> CodeNode:
    """Returns a br or a br_if."""
    carried = target.carried() if op is BR_IF else ()
    node = CodeNode(op, source, 0, len(carried), carried[0] if len(carried) == 1 else UNKNOWN)
    node.targets = [target]
    target.uses += 1
    return with_kids(context, node, kids)


def jump_target(node: CodeNode, function_scope: BlockScope) -> BlockScope | None:
    """Returns where a br or a return goes."""
    return node.targets[0] if node.op is BR else function_scope if node.op is RETURN else None


def set_arms(context: PassContext, node: CodeNode, arms: list[list[CodeNode]]) -> CodeNode:
    """Gives a block, loop or if new arms, under the signature that its scope declares."""
    scope = node.scope
    ending = scope.marks[-1].source if scope.marks else node.source
    divider = scope.marks[0].source if len(scope.marks) > 1 else node.source
    scope.arms = arms
    scope.marks = [mark(ELSE, scope, divider)] if len(arms) > 1 else []
    scope.marks.append(mark(END, scope, ending))
    scope.escapes = True
    node.pops = len(node.kids)
    return finalize(refresh(context, node), scope.results)


def negation_cost(condition: CodeNode) -> int:
    """Returns the bytes that `negate` adds."""
    if condition.op is I32_EQZ:
        return -1
    return 1 if condition.op.negation is None else 0


def negate(context: PassContext, condition: CodeNode) -> CodeNode:
    """Returns a condition that is zero when this one, which it uses up, is not."""
    opposite = condition.op.negation
    if opposite is not None:
        condition.op = opposite
        return condition
    if condition.op is I32_EQZ:
        return condition.kids[0]
    return apply(context, I32_EQZ, [condition], condition.source)


def opposite_hint(hint: int) -> int:
    return hint if hint == NO_HINT else 1 - hint


def conjunction(context: PassContext, first: CodeNode, second: CodeNode, source: Instr) -> CodeNode:
    """Returns a condition that holds when both do. At least one must be 0 or 1."""
    kind = AND if first.bits <= 1 and second.bits <= 1 else MUL
    return apply(context, integer_op(kind, 32), [first, second], source)


def are_statements(items: list[CodeNode]) -> bool:
    """Returns whether no tree takes from the stack or leaves anything on it."""
    return not any(item.pushes or item.flags & STACK for item in items)


def diverges(arm: list[CodeNode]) -> bool:
    return len(arm) > 0 and arm[-1].op.terminates


def equal_trees(left: CodeNode, right: CodeNode) -> bool:
    """Returns whether two trees are known to be the same code."""
    if left.size != right.size or left.size > _LARGEST_COMPARED:
        return False
    pending = [left, right]
    while pending:
        one = pending.pop()
        other = pending.pop()
        if not equal_operators(one, other):
            return False
        for position in range(len(one.kids)):
            pending.append(one.kids[position])
            pending.append(other.kids[position])
    return True


def equal_operators(left: CodeNode, right: CodeNode) -> bool:
    op = left.op
    if op is not right.op or left.index != right.index or left.value != right.value:
        return False
    if op.opens or op is POP or op is GROUP or left.targets != right.targets:
        return False
    if op.imm == Imm.SELECT:
        return left.type is right.type
    return op.imm in _HELD_BY_NODE or rare_immediates(left) == rare_immediates(right)


def rare_immediates(node: CodeNode) -> tuple[object, ...]:
    """Returns the immediates that stay in a node's source, apart from alignment."""
    source = node.source
    if node.op.imm != source.op.imm or node.op.imm in _HELD_BY_NODE:
        return ()
    detail = source.detail
    clauses = tuple([(each.tag, each.with_ref, each.label == SWITCH) for each in detail.catches])
    return source.extra, source.type, detail.types, detail.source_type, clauses
