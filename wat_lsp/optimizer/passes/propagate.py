"""Uses what value numbering knows: constants, copies, needless sets and repeated expressions."""

from wat_lsp.optimizer.build import default_value, with_kids
from wat_lsp.optimizer.cost import unsigned_size
from wat_lsp.optimizer.effects import BRANCH, STACK, PassContext, refresh
from wat_lsp.optimizer.node import CodeNode, Function, constant, drop, local_access
from wat_lsp.optimizer.passes.constants import is_best_repeated, shortest_size
from wat_lsp.optimizer.passes.numbering import NOT_CONSTANT, Numbering
from wat_lsp.optimizer.passes.peephole import become_constant, constant_op
from wat_lsp.optimizer.tree import CodeTree
from wat_lsp.wasm.ops import LOCAL_GET, LOCAL_SET, LOCAL_TEE, REF_NULL
from wat_lsp.wasm.subtyping import matches, top
from wat_lsp.wasm.types import ANY, NONE, UNKNOWN


def propagate_values(tree: CodeTree) -> bool:
    function = tree.function
    numbering = Numbering(tree)
    reads = count_reads(function)
    changed = False
    for node in function.code:
        op = node.op
        if _changes_nothing(numbering, node):
            number = node.kids[0].number
            skip_write(tree.context, node)
            node.number = number
            changed = True
            continue
        numbering.visit(node)
        if node.number and _is_replaceable(node) and not op.is_literal:
            sole_read = op is LOCAL_GET and reads[node.index] == 1
            changed = _replace(tree, numbering, node, sole_read) or changed
    return changed


def find_needless_writes(tree: CodeTree) -> list[CodeNode]:
    """Returns the sets and tees whose local already holds the value."""
    numbering = Numbering(tree)
    found: list[CodeNode] = []
    for node in tree.function.code:
        if _changes_nothing(numbering, node):
            found.append(node)
        numbering.visit(node)
    return found


def _changes_nothing(numbering: Numbering, node: CodeNode) -> bool:
    if node.op is not LOCAL_SET and node.op is not LOCAL_TEE:
        return False
    number = node.kids[0].number
    return number != 0 and number == numbering.held_by(node.index)


def skip_write(context: PassContext, node: CodeNode) -> None:
    """Makes a local.set or local.tee in a tree leave its local alone."""
    value, is_set = node.kids[0], node.op is LOCAL_SET
    node.become(with_kids(context, drop(node.source), [value]) if is_set else value)


def count_reads(function: Function) -> list[int]:
    reads = [0] * len(function.locals)
    for node in function.code:
        if node.op is LOCAL_GET:
            reads[node.index] += 1
    return reads


def _is_replaceable(node: CodeNode) -> bool:
    """Returns whether a tree can give way to its known value.

    A tree whose value is known cannot trap: it ran before, or it was folded.
    """
    return not node.writes and not node.flags & (BRANCH | STACK)


def _replace(tree: CodeTree, numbering: Numbering, node: CodeNode, sole_read: bool) -> bool:
    context = tree.context
    value = numbering.constants[node.number]
    if value != NOT_CONSTANT:
        if sole_read:
            node.become(refresh(context, constant(constant_op(node.type), value, node.source)))
            return True
        if become_constant(context, node, value):
            return True
    heap = node.type.heap
    if node.number == numbering.null and heap is not None and top(heap) is ANY:
        if node.op is REF_NULL and heap is NONE:
            return False
        if node.type.nullable:
            node.become(refresh(context, default_value(node.type, node.source)))
            return True
    return (node.size > 2 or node.op is LOCAL_GET) and _read_holder(tree, numbering, node)


def _read_holder(tree: CodeTree, numbering: Numbering, node: CodeNode) -> bool:
    holder = numbering.holder(node.number)
    if holder < 0 or (node.op is LOCAL_GET and holder == node.index):
        return False
    held = tree.function.locals[holder]
    if node.type is UNKNOWN or not matches(held, node.type) or (holder > 0x7F and node.size < 3):
        return False
    node.become(refresh(tree.context, local_access(LOCAL_GET, holder, held, node.source)))
    return True


def reuse_values(tree: CodeTree) -> bool:
    """Keeps a value in a local where that is shorter than writing it again. This comes late."""
    numbering = Numbering(tree)
    firsts: dict[int, CodeNode] = {}  # by number: an earlier tree that is sure to have run
    available: list[CodeNode] = []
    arm_starts: list[int] = []
    repeats: list[tuple[CodeNode, CodeNode]] = []
    starts: list[int] = []  # by position: where the node's tree starts
    changed = False
    for node in tree.function.code:
        op = node.op
        starts.append(len(starts))
        if node.kids and not op.opens and not node.flags & STACK:
            first_kid = node.kids[0]
            starts[-1] = starts[first_kid.scope.opened_at if first_kid.op.opens else first_kid.at]
        numbering.visit(node)
        if op.opens:
            arm_starts.append(len(available))
        elif (op.closes or op.divides) and arm_starts:
            while len(available) > arm_starts[-1] and not node.scope.is_loop:
                del firsts[available.pop().number]
            if op.closes:
                arm_starts.pop()
        elif node.number and node.size > 2 and _is_replaceable(node) and node.type.heap is None:
            first = firsts.get(node.number)
            held = _read_holder(tree, numbering, node)
            changed = changed or held
            if first is None and not held:
                firsts[node.number] = node
                available.append(node)
                continue
            if first is not None and first.at >= starts[-1] and not held:
                continue
            # What lies inside a tree that goes away can neither be reused nor replaced.
            while available and available[-1].at >= starts[-1]:
                del firsts[available.pop().number]
            while repeats and repeats[-1][0].at >= starts[-1]:
                repeats.pop()
            if first is not None and not held:
                repeats.append((node, first))
    return _keep_in_locals(tree, repeats) or changed


def _keep_in_locals(tree: CodeTree, repeats: list[tuple[CodeNode, CodeNode]]) -> bool:
    function = tree.function
    groups: dict[CodeNode, list[CodeNode]] = {}
    for node, first in repeats:
        groups.setdefault(first, []).append(node)
    declared = set(function.locals[function.param_count :])
    changed = False
    for first, later in groups.items():
        access = 1 + unsigned_size(len(function.locals))
        cost = access if first.type in declared else access + 2
        sizes = [shortest_size(node) if node.op.is_literal else node.size for node in later]
        if is_best_repeated(first) or sum(sizes) - access * len(later) <= cost:
            continue
        declared.add(first.type)
        index = function.add_local(first.type)
        keep = local_access(LOCAL_TEE, index, first.type, first.source)
        first.become(with_kids(tree.context, keep, [first.copy()]))
        for node in later:
            node.become(local_access(LOCAL_GET, index, first.type, node.source))
        changed = True
    return changed
