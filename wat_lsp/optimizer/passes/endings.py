"""Makes arms that end alike, and go on to the same place, branch to one copy of that ending."""

from typing import Final

from wat_lsp.optimizer.build import branch, diverges, equal_trees, jump_target, set_arms, with_kids
from wat_lsp.optimizer.effects import BRANCH, STACK, PassContext
from wat_lsp.optimizer.node import NO_SCOPE, BlockScope, CodeNode
from wat_lsp.optimizer.passes.branches import find_exits
from wat_lsp.optimizer.tree import CodeTree
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.ops import BLOCK, BR, IF, RETURN, TRY, TRY_TABLE, UNREACHABLE
from wat_lsp.wasm.types import UNKNOWN

_MOST_COMPARED: Final = 16  # endings in one arm
_BRANCH_SIZE: Final = 2
_CONSTRUCT_SIZE: Final = 3


class _Ending:
    """The end of an arm that goes on to a label, or traps."""

    def __init__(self, arm: list[CodeNode], label: BlockScope, is_alone: bool) -> None:
        self.arm = arm
        self.label = label  # NO_SCOPE for a trap
        self.is_alone = is_alone  # the only arm of an `if`, which can become a br_if
        self.jump = arm[-1:] if diverges(arm) else []
        self.jump_size = sum([item.size for item in self.jump])
        self.length = len(arm) - len(self.jump)  # in statements
        self.position = -1  # of the item that holds it, in the arm that is being looked at

    def last(self, count: int) -> list[CodeNode]:
        """Returns its last statements, and the jump after them."""
        return self.arm[self.length - count :]

    def statement(self, count: int) -> CodeNode:
        """Returns the first of its last `count` statements."""
        return self.arm[self.length - count]

    def values(self) -> list[CodeNode]:
        return self.jump[0].kids if self.jump else []


def share_endings(tree: CodeTree) -> bool:
    find_exits(tree.function)
    body = tree.root.scope.arms[0]
    has_added_return = _add_return(tree.context, tree.root)
    found: dict[BlockScope, list[_Ending]] = {}  # those in each construct that lead out of it
    changed = False
    for construct in tree.constructs:
        scope = construct.scope
        if construct.op is TRY or construct.op is TRY_TABLE:
            continue
        found[scope] = []
        for arm in scope.arms:
            endings = _endings_in(arm, found)[-_MOST_COMPARED:]
            own = _ending_of(tree, construct, arm)
            if endings and _share_best(tree.context, arm, own, endings):
                changed = True
            else:
                endings += [own] if own else []
                found[scope] += [each for each in endings if each.label is not scope]
    if has_added_return and not changed:
        body[-1:] = body[-1].kids
    return changed


def _add_return(context: PassContext, root: CodeNode) -> bool:
    """Ends a function with a `return` of its results, so that this can be compared with others."""
    body, count = root.scope.arms[0], len(root.scope.results)
    start = len(body) - count
    if start < 0 or diverges(body) or any(value.pushes != 1 for value in body[start:]):
        return False
    body[start:] = [with_kids(context, CodeNode(RETURN, root.source, 0, 0, UNKNOWN), body[start:])]
    return True


def _endings_in(arm: list[CodeNode], found: dict[BlockScope, list[_Ending]]) -> list[_Ending]:
    """Returns those in the arm's last run of statements, which a new block could hold."""
    endings: list[_Ending] = []
    for position, item in enumerate(arm):
        if item.pushes or item.flags & STACK:
            endings.clear()
        elif item.op.opens:
            for ending in found.pop(item.scope, []):
                ending.position = position
                endings.append(ending)
    return endings


def _ending_of(tree: CodeTree, construct: CodeNode, arm: list[CodeNode]) -> _Ending | None:
    """Returns the arm's own ending, or None if it could not be moved."""
    scope = construct.scope
    if not diverges(arm):
        label = None if scope.results else scope.exit
    elif any(kid.flags & (BRANCH | STACK) for kid in arm[-1].kids):
        label = None
    else:
        label = NO_SCOPE if arm[-1].op is UNREACHABLE else jump_target(arm[-1], tree.function.scope)
    is_alone = construct.op is IF and len(scope.arms) == 1
    return None if label is None else _Ending(arm, label, is_alone)


def _share_best(
    context: PassContext, arm: list[CodeNode], own: _Ending | None, endings: list[_Ending]
) -> bool:
    """Chooses the endings that share most: with the arm's own, or with a copy after its end."""
    best_gain, best_count = 0, 0
    best_model, best_alike = endings[0], endings
    for model in ([own] if own else []) + (endings if diverges(arm) else []):
        alike = [each for each in endings if _leave_alike(each, model)]
        count = size = 0  # of the last statements, in which they all agree
        while len(alike) > (0 if model is own else 1):
            size += model.statement(count).size if count else 0
            gain = sum([_gain(each, count, size) for each in alike]) - _CONSTRUCT_SIZE
            if model is not own:
                gain -= size + (model.jump_size if model.jump else _BRANCH_SIZE)
            if gain > best_gain:
                best_gain, best_count, best_model, best_alike = gain, count, model, alike
            count += 1
            alike = [each for each in alike if _agree(each, model, count)]
    if best_gain:
        _share(context, arm, best_model, best_alike, best_count)
    return best_gain > 0


def _leave_alike(one: _Ending, other: _Ending) -> bool:
    pairs = zip(one.values(), other.values(), strict=True)
    return one.label is other.label and all(equal_trees(left, right) for left, right in pairs)


def _agree(one: _Ending, other: _Ending, count: int) -> bool:
    """Returns whether both have the same statement, this far from their ends."""
    if count > min(one.length, other.length):
        return False
    statement = one.statement(count)
    is_movable = not statement.pushes and not statement.flags & (BRANCH | STACK)
    return is_movable and equal_trees(statement, other.statement(count))


def _gain(ending: _Ending, count: int, size: int) -> int:
    """Returns what a branch spares in place of the jump, and of `count` statements of this size."""
    becomes_br_if = ending.is_alone and count == ending.length
    if becomes_br_if and not count and not ending.values() and ending.label is not NO_SCOPE:
        return 0  # it can be one anyway
    return size + ending.jump_size - _BRANCH_SIZE + (_CONSTRUCT_SIZE if becomes_br_if else 0)


def _share(
    context: PassContext, arm: list[CodeNode], model: _Ending, alike: list[_Ending], count: int
) -> None:
    """Puts a block around the endings, which now leave it, and the model's ending after it."""
    shared = model.last(count)
    if model.arm is arm:
        del arm[model.length - count :]
    elif not model.jump:
        shared.append(branch(context, BR, model.label, [], shared[-1].source))
    start = alike[0].position
    place = arm[start].source  # its position alone, since it may have a label
    block = CodeNode(BLOCK, Instr(BLOCK, place.start, place.end), 0, 0, UNKNOWN)
    block.scope = BlockScope((), ())
    for ending in alike:
        source = ending.last(count)[0].source
        ending.arm[ending.length - count :] = [branch(context, BR, block.scope, [], source)]
    arm[start:] = [set_arms(context, block, [arm[start:]]), *shared]
