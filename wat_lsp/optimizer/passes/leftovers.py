"""Spares the instruction that pushes a number again, where the stack has held it before.

This comes after locals have been shared, since it hides copies.
"""

from typing import Final

from wat_lsp.optimizer.node import CodeNode, Function
from wat_lsp.optimizer.passes.stack import MOST_PENDING, follow_stack, pair_with_read
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.ops import BR_IF, DROP, LOCAL_GET, LOCAL_TEE

_NO_NAME: Final = (-1, -1)


def is_plain_value(node: CodeNode) -> bool:
    return node.op is LOCAL_GET or node.op.is_literal


def _name(node: CodeNode) -> tuple[int, int]:
    """Returns a key that nodes share if they name the same local, or are the same constant."""
    if node.op.imm == Imm.LOCAL:
        return LOCAL_GET.number, node.index
    return node.op.number, node.value


def _name_of_number(node: CodeNode) -> tuple[int, int]:
    pushes_one = is_plain_value(node) or node.op is LOCAL_TEE
    return _name(node) if pushes_one and node.type.heap is None else _NO_NAME


def use_leftovers(function: Function) -> bool:
    """Is like `keep_on_stack`, for a value that is dropped or copied, or set in a loop's last turn.

    It serves the next read of any local that holds the value, or the same constant.
    """
    code = function.code
    takers: dict[tuple[int, int], CodeNode] = {}  # by name: the last set or drop of that value
    written_at = [-1] * len(function.locals)
    makers: list[int] = []
    bases = [0]
    openers: list[CodeNode] = []
    arms: list[list[CodeNode]] = [[]]
    loops: dict[CodeNode, list[CodeNode]] = {}  # by a taker: those that its value must leave
    names = [_name_of_number(node) for node in code]  # beforehand, since reads will go
    changed = False
    for at, node in enumerate(code[:-1]):
        op = node.op
        pending = arms[-1]
        floor = node.height - node.pops
        source = makers[-1] if len(makers) > bases[-1] else -1
        if op is BR_IF and len(makers) > bases[-1]:
            makers.pop()  # what it carries stays
        else:
            follow_stack(node, at, makers, bases)
        if op.closes:
            _leave_construct(openers.pop(), arms.pop(), arms[-1], loops)
            continue
        while pending and (op.divides or pending[-1].floor > floor):
            pending.pop()
        if op.opens:
            openers.append(node)
            arms.append([])
        elif is_plain_value(node):
            taker = takers.get(_name(node))
            if taker is not None and taker in pending:
                changed = _serve(pending, taker, loops.get(taker, []), code, at) or changed
        elif op is DROP or op.imm == Imm.LOCAL:
            name = names[source] if source >= 0 and op is not LOCAL_TEE else _NO_NAME
            if name[0] >= 0 and (name[0] != LOCAL_GET.number or written_at[name[1]] <= source):
                takers[name] = node
            if op is not DROP:
                takers[_name(node)] = node
                written_at[node.index] = at
            if op is not LOCAL_TEE:
                node.floor = floor
                pending.append(node)
                del pending[:-MOST_PENDING]
    return changed


def _leave_construct(
    opener: CodeNode,
    inner: list[CodeNode],
    outer: list[CodeNode],
    loops: dict[CodeNode, list[CodeNode]],
) -> None:
    """Takes out of a loop the values that could be its result. Its end is no label."""
    if opener.scope.is_loop and not opener.scope.params:
        for taker in [each for each in inner if not each.floor]:
            taker.floor = opener.height
            loops.setdefault(taker, []).append(opener)
            outer.append(taker)


def _serve(
    pending: list[CodeNode], taker: CodeNode, loops: list[CodeNode], code: list[CodeNode], at: int
) -> bool:
    read = code[at]
    if any(loop.scope.results for loop in loops):
        return False
    if not pair_with_read(pending, taker, read, code[at + 1]):
        return False
    for loop in loops:
        loop.scope.results, loop.scope.type = (read.type,), None
        loop.pushes, loop.type = 1, read.type
    return True
