"""The typed tree.

As in folded text, an operand is either a child or a value already on the stack, for which a `POP`
child stands. So block parameters, several results and stack-style code need no scratch locals,
and flattening a tree gives back the very instructions it was built from.
"""

from typing import Final

from mypy_extensions import i64

from wat_lsp.optimizer.effects import STACK, PassContext, refresh
from wat_lsp.optimizer.node import GROUP, NO_KIDS, POP, BlockScope, CodeNode, Function
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.ops import BLOCK, BR, BR_IF, BR_TABLE, IF, NOP, TRY, TRY_TABLE, UNREACHABLE
from wat_lsp.wasm.subtyping import least_upper_bound
from wat_lsp.wasm.types import UNKNOWN, ValType

STACKED: Final = CodeNode(POP, Instr(NOP), 0, 1, UNKNOWN)
STACKED.flags = STACK
_EXPANDED: Final = -1


class CodeTree:
    """A function's tree. `root` is a block that stands for the function."""

    def __init__(self, context: PassContext, function: Function) -> None:
        self.context = context
        self.function = function
        self.root = CodeNode(BLOCK, function.code[-1].source, 0, 0, UNKNOWN)
        self.root.scope = function.scope
        # Children before parents, as they were when the tree was built.
        self.nodes: list[CodeNode] = []
        self.constructs: list[CodeNode] = []


def build_tree(context: PassContext, function: Function) -> CodeTree:
    """Links the nodes of flat code. Every construct keeps its declared type."""
    tree = CodeTree(context, function)
    context.catches = any(node.op is TRY or node.op is TRY_TABLE for node in function.code)
    openers = [tree.root]
    reaches = [0]  # for each open construct, the outermost depth that it branches to
    _open(function.scope, 0, -1)
    # The items of all open arms. Shrinking a list is slow, so `top` says how many there are.
    items = list(function.code)
    top: i64 = 0
    base: i64 = 0  # where the innermost arm starts
    bases = [0]
    at: i64 = -1
    for node in function.code:
        at += 1
        op = node.op
        node.at = at
        if node.pops:
            top = _take_operands(node, items, base, top)
        else:
            node.kids = NO_KIDS
        for target in node.targets:
            target.branches.append(node)
            target.uses += 1
            reaches[-1] = min(reaches[-1], target.depth)
        if op.opens:
            _open(node.scope, len(openers), at)
            bases.append(base)
            base = top
            reaches.append(len(openers))
            openers.append(node)
            continue
        if op.divides or op.closes:
            node.scope.marks.append(node)
            node.scope.arms.append(items[base:top])
            top = base
        if op.divides:
            continue
        if op.closes:
            node = openers.pop()
            node.at = at
            reach = reaches.pop()
            node.scope.escapes = reach < node.scope.depth
            tree.constructs.append(node)
            finalize(refresh(context, node), node.scope.results)
            if not openers:
                break
            reaches[-1] = min(reaches[-1], reach)
            base = bases.pop()
        else:
            refresh(context, node)
            if (op.terminates and not node.targets) or (context.catches and node.flags):
                reaches[-1] = 0
        items[top] = node
        top += 1
        tree.nodes.append(node)
    return tree


def _open(scope: BlockScope, depth: int, at: int) -> None:
    scope.arms = []
    scope.marks = []
    scope.branches = []
    scope.uses = 0
    scope.depth = depth
    scope.opened_at = at
    scope.padded = False


def _take_operands(node: CodeNode, items: list[CodeNode], base: i64, top: i64) -> i64:
    """Gives a node its children, in the list that it has if they are the same. Returns the top."""
    kids = node.kids
    missing: i64 = node.pops
    is_same = len(kids) == missing
    first = top
    while missing and first > base and items[first - 1].pushes == 1:
        first -= 1
        missing -= 1
        is_same = is_same and kids[missing] is items[first]
    if missing:
        node.kids = [STACKED] * missing + items[first:top]
    elif not is_same:
        node.kids = items[first:top]
    return first


def discard(tree: CodeTree) -> None:
    """Breaks a tree's circles, so that its nodes are freed without the collector."""
    for construct in tree.constructs:
        _empty(construct.scope)


def unlink(function: Function) -> Function:
    """Leaves a function with nothing of the trees that were built of it."""
    for node in function.code:
        node.kids = NO_KIDS
        if node.op.closes:
            _empty(node.scope)
    return function


def _empty(scope: BlockScope) -> None:
    scope.arms.clear()
    scope.marks.clear()
    scope.branches.clear()
    scope.exit = None


def flatten(tree: CodeTree) -> list[CodeNode]:
    """Returns the tree's flat code."""
    backwards: list[CodeNode] = []
    pending = [STACKED] * 64  # a stack; `top` says how many are on it
    top = _expand(tree.root.scope, pending, 0)
    while top:
        top -= 1
        node = pending[top]
        if node.op.opens and node.at != _EXPANDED:
            node.at = _EXPANDED
            top = _expand(node.scope, pending, top + 1)
            if node.scope.padded:
                backwards.append(CodeNode(UNREACHABLE, node.source, 0, 0, UNKNOWN))
            continue
        if node.op is not GROUP and node.op is not POP:
            backwards.append(node)
        if node.kids:
            top = _push(node.kids, pending, top)
    backwards.reverse()
    return backwards


def _expand(scope: BlockScope, pending: list[CodeNode], top: i64) -> i64:
    for position, arm in enumerate(scope.arms):
        top = _push(arm, pending, top)
        pending[top] = scope.marks[position]
        top += 1
    return top


def _push(nodes: list[CodeNode], stack: list[CodeNode], top: i64) -> i64:
    """Puts nodes on a stack, and leaves room for one more. Returns the new top."""
    while top + len(nodes) >= len(stack):
        stack.extend([STACKED] * len(stack))
    for node in nodes:
        stack[top] = node
        top += 1
    return top


def finalize(node: CodeNode, declared: tuple[ValType, ...] | None = None) -> CodeNode:
    """Gives a construct its declared results or, without those, infers them from its children.

    A construct that never finishes is unreachable, unless it is a block or loop that declares
    results. The binary format has no such type: when it is inferred, the construct is written
    without results and followed by `unreachable`, which satisfies whatever comes next.
    """
    scope = node.scope
    stuck = never_finishes(node)
    if declared is not None:
        results = declared
        node.unreachable = stuck and (not declared or node.op is IF)
    else:
        results = () if stuck and not scope.params and not scope.uses else _infer_results(node)
        node.unreachable = scope.padded = stuck
    if results is not scope.results and results != scope.results:
        scope.results = results
        scope.type = None
    node.pushes = len(results)
    node.type = results[0] if len(results) == 1 else UNKNOWN
    return node


def never_finishes(node: CodeNode) -> bool:
    """Returns whether the code after a construct cannot be reached through it."""
    scope = node.scope
    if _is_stuck(node.kids):
        return True
    if (scope.uses and not scope.is_loop) or (node.op is IF and len(scope.arms) == 1):
        return False
    return all(_is_stuck(arm) for arm in scope.arms)


def _is_stuck(items: list[CodeNode]) -> bool:
    return any(item.unreachable for item in items)


def _infer_results(node: CodeNode) -> tuple[ValType, ...]:
    """Returns the least upper bound of what the arms and the branches give.

    Parameters and several results need an entry in the type section, so they stay as declared.
    """
    scope = node.scope
    exits = [arm for arm in scope.arms if not _is_stuck(arm)]
    for branch in [] if scope.is_loop else scope.branches:
        if branch.op is not BR and branch.op is not BR_IF and branch.op is not BR_TABLE:
            return scope.results
        exits.append(branch.kids if branch.op is BR else branch.kids[:-1])
    bound: ValType | None = UNKNOWN
    for items in exits:
        values = [item for item in items if item.pushes]
        if scope.params or any(item.flags & STACK for item in items):
            return scope.results
        if len(values) > 1 or (values and values[0].pushes > 1):
            return scope.results
        if values and bound is not None:
            bound = least_upper_bound(bound, values[0].type)
    assert bound is not None, "the arms give values of unrelated types"
    return () if bound is UNKNOWN else (bound,)
