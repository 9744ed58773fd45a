"""Turns loops so that a counter's step and its test come together."""

from wat_lsp.optimizer.build import are_statements, branch, negate, opposite_hint, set_arms
from wat_lsp.optimizer.cost import integer_size
from wat_lsp.optimizer.effects import is_pure
from wat_lsp.optimizer.node import CodeNode, Function
from wat_lsp.optimizer.operators import ADD, EQ, KINDS, NE, SUB, fold_node
from wat_lsp.optimizer.passes.numbering import NOT_CONSTANT, Numbering
from wat_lsp.optimizer.tree import CodeTree
from wat_lsp.wasm.code import NO_HINT
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.ops import (
    BLOCK,
    BR,
    BR_IF,
    I32_CONST,
    IF,
    LOCAL_GET,
    LOCAL_SET,
    LOCAL_TEE,
    LOOP,
    NOP,
)


def rotate_loops(tree: CodeTree) -> bool:
    """Moves a loop's test to its end, if the first turn is sure to pass it."""
    candidates = {node for node in tree.constructs if node.op is LOOP and _tests_first(node)}
    if not candidates:
        return False
    numbering = Numbering(tree)
    entered: list[CodeNode] = []
    for node in tree.function.code:
        if node in candidates:
            test = node.scope.arms[0][0]
            value = _value_on_entry(numbering, tree.function.code, node.scope.opened_at + 1, test)
            if value is not None and (value != 0) == (test.op is IF):
                entered.append(node)
        numbering.visit(node)
    for node in entered:
        _rotate(tree, node)
    return len(entered) > 0


def _tests_first(loop: CodeNode) -> bool:
    """Returns whether a loop starts by testing if it is done, and goes round only at its end."""
    scope = loop.scope
    items = scope.arms[0]
    if scope.uses != 1 or scope.params or scope.results or not items:
        return False
    test = items[0]
    if len(test.kids) != 1 or not is_pure(test.kids[0]) or test.pushes:
        return False
    if test.op is IF and len(items) == 1 and len(test.scope.arms) == 1:
        items = test.scope.arms[0]
    elif test.op is not BR_IF:
        return False
    goes_round = len(items) > 0 and items[-1].op is BR and items[-1].targets[0] is scope
    return goes_round and are_statements(items)


def _value_on_entry(
    numbering: Numbering, code: list[CodeNode], start: int, test: CodeNode
) -> int | None:
    """Returns the constant that a loop's test gives for the locals as they are before the loop."""
    stack: list[int] = []
    for at in range(start, test.kids[0].at + 1):
        node = code[at]
        operands = [stack.pop() for _ in range(node.pops)][::-1]
        value: int | None = node.value
        if node.op is LOCAL_GET:
            value = numbering.constants[numbering.held_by(node.index)]
        elif not node.op.is_literal:
            value = fold_node(node, operands)
        if value is None or value == NOT_CONSTANT:
            return None
        stack.append(value)
    return stack[-1]


def _rotate(tree: CodeTree, loop: CodeNode) -> None:
    context = tree.context
    items = loop.scope.arms[0]
    test = items[0]
    if test.op is IF:
        again = branch(context, BR_IF, loop.scope, test.kids, test.source)
        again.hint = test.hint
        test.op = BLOCK
        test.kids = []
        test.hint = NO_HINT
        set_arms(context, test, [[*test.scope.arms[0][:-1], again]])
    else:
        again = branch(context, BR_IF, loop.scope, [negate(context, test.kids[0])], test.source)
        again.hint = opposite_hint(test.hint)
        leave = branch(context, BR, test.targets[0], [], test.source)
        set_arms(context, loop, [[*items[1:-1], again, leave]])


def step_first(function: Function) -> bool:
    """Moves a counter's step from the end of a loop to its first read, and starts a step back."""
    code = function.code
    starts = {node.scope: at for at, node in enumerate(code) if node.op is LOOP}
    steps: dict[int, int] = {}  # by the place of a read: where the step that replaces it begins
    for at, node in enumerate(code if starts else []):
        if node.op is not BR or not node.targets[0].is_loop or node.targets[0].uses > 1:
            continue
        start = starts[node.targets[0]]
        if at - start <= 4 or not _is_step(code[at - 4 : at]):
            continue
        _, size, operation, write = code[at - 4 : at]
        read = _next_mention(code, start, 1, write.index)
        setup = _next_mention(code, start, -1, write.index)
        if min(read, setup) < 0 or read >= at - 4 or code[read].op is not LOCAL_GET:
            continue
        first = code[setup - 1]
        if code[setup].op is not LOCAL_SET or first.op is not I32_CONST:
            continue
        back = -size.value if KINDS[operation.op.number] == ADD else size.value
        earlier = (first.value + back) & 0xFFFFFFFF
        if integer_size(earlier, 32) <= integer_size(first.value, 32) + 1:
            first.value = earlier
            write.op, write.pushes, write.type = LOCAL_TEE, 1, first.type
            steps[read] = at - 4
    if steps:
        moved = {begin + offset for begin in steps.values() for offset in range(4)}
        function.code = []
        for at, node in enumerate(code):
            if at in steps:
                function.code += code[steps[at] : steps[at] + 4]
            elif at not in moved:
                function.code.append(node)
    return len(steps) > 0


def _is_step(code: list[CodeNode]) -> bool:
    read, size, operation, write = code
    is_sum = size.op is I32_CONST and ADD <= KINDS[operation.op.number] <= SUB
    return is_sum and read.op is LOCAL_GET and write.op is LOCAL_SET and read.index == write.index


def _next_mention(code: list[CodeNode], start: int, direction: int, index: int) -> int:
    """Returns the nearest place that names a local, or -1 if control may come or go before it."""
    for at in range(start + direction, len(code) if direction > 0 else -1, direction):
        op = code[at].op
        if op.imm == Imm.LOCAL and code[at].index == index:
            return at
        if op is not BLOCK and (op.nesting or op.divides or op.may_throw or code[at].targets):
            break
    return -1


def step_early(function: Function) -> bool:
    """Moves a counter's step up to its last read, where a constant can make up for it.

    So `x + 8 … x = x + 1` becomes `(x = x + 1) + 7 …`.
    """
    code = function.code
    changed = False
    for at in range(len(code) - 4):
        if not _is_step(code[at : at + 4]):
            continue
        _, size, operation, write = code[at : at + 4]
        read = _next_mention(code, at, -1, write.index)
        if read < 0 or code[read].op is not LOCAL_GET or code[read + 1].op is not I32_CONST:
            continue
        other, kind = code[read + 1], KINDS[code[read + 2].op.number]
        step = size.value if KINDS[operation.op.number] == ADD else -size.value
        adjusted = (other.value - step if kind == ADD else other.value + step) & 0xFFFFFFFF
        is_longer = integer_size(adjusted, 32) > integer_size(other.value, 32)
        if kind in (ADD, SUB, EQ, NE) and not is_longer:
            other.value = adjusted
            write.op, write.pushes, write.type = LOCAL_TEE, 1, size.type
            code[at].op = NOP
            code[read : at + 4] = [code[read], size, operation, write, *code[read + 1 : at + 1]]
            changed = True
    return changed
