"""Runs a call at build time, as long as it only computes with numbers."""

from collections.abc import Callable
from functools import cache
from typing import Final

from wat_lsp.optimizer.node import BlockScope, CodeNode, Function
from wat_lsp.optimizer.operators import fold_node
from wat_lsp.wasm import ops
from wat_lsp.wasm.instructions import Imm

STEPS_PER_CALL: Final = 2_000
_STEPS_IN_ALL: Final = 100_000
_DEEPEST: Final = 16


class _Unknown(Exception):
    """The call has an effect, reads some state, traps or takes too long."""


class Interpreter:
    def __init__(self, read: Callable[[int], Function | None]) -> None:
        """`read` gives a function by its index, or None if it is not to be run."""
        self._read = cache(read)
        self._results: dict[tuple[int, ...], int | None] = {}
        self._steps = 0
        self._limit = 0

    def result(self, index: int, arguments: list[int]) -> int | None:
        """Returns the bits that a function with one result gives, if they can be known."""
        key = (index, *arguments)
        if key not in self._results:
            self._limit = min(self._steps + STEPS_PER_CALL, _STEPS_IN_ALL)
            try:
                self._results[key] = self._call(index, arguments, 0)[0]
            except _Unknown:
                self._results[key] = None
        return self._results[key]

    def _step(self) -> None:
        self._steps += 1
        if self._steps > self._limit:
            raise _Unknown

    def _call(self, index: int, arguments: list[int], depth: int) -> list[int]:
        function = self._read(index) if self._steps < self._limit else None
        if function is None or depth > _DEEPEST:
            raise _Unknown
        code = function.code
        variables = arguments + [0] * (len(function.locals) - len(arguments))
        stack: list[int] = []
        entries = {function.scope: (0, 0)}  # where each construct opens, and the height under it
        at = 0
        while at < len(code):
            self._step()
            node = code[at]
            op = node.op
            operands = [stack.pop() for _ in range(node.pops)][::-1]
            target = _destination(node, operands, function.scope)
            if target is not None:
                start, height = entries[target]
                stack[height:] = operands[: len(target.carried())]
                at = start if target.is_loop else self._find(code, at, target, False)
            elif op is ops.BLOCK or op is ops.LOOP or op is ops.IF:
                entries[node.scope] = (at, len(stack))
                stack += operands[: len(node.scope.params)]
                if op is ops.IF and not operands[-1]:
                    at = self._find(code, at, node.scope, True)
            elif op is ops.ELSE:
                at = self._find(code, at, node.scope, False)
            elif op is ops.CALL:
                stack += self._call(node.index, operands, depth + 1)
            elif op is not ops.END:
                stack += _compute(node, operands, variables)
            at += 1
        return stack

    def _find(self, code: list[CodeNode], at: int, scope: BlockScope, takes_else: bool) -> int:
        """Returns the place of a construct's `end`, or of its `else`."""
        while not (code[at].op.closes or (takes_else and code[at].op.divides)) or (
            code[at].scope is not scope
        ):
            self._step()
            at += 1
        return at


def _destination(node: CodeNode, operands: list[int], outermost: BlockScope) -> BlockScope | None:
    if node.op is ops.BR or (node.op is ops.BR_IF and operands[-1]):
        return node.targets[0]
    if node.op is ops.BR_TABLE:
        return node.targets[min(operands[-1], len(node.targets) - 1)]
    return outermost if node.op is ops.RETURN else None


def _compute(node: CodeNode, operands: list[int], variables: list[int]) -> list[int]:
    op = node.op
    if op.is_literal:
        return [node.value]
    if op.imm == Imm.LOCAL and node.type.heap is None:
        if operands:
            variables[node.index] = operands[0]
        return [variables[node.index]] * node.pushes
    if op is ops.SELECT:
        return [operands[0] if operands[2] else operands[1]]
    if op is ops.BR_IF or op is ops.DROP:
        return operands[:-1]
    value = None if op.width else fold_node(node, operands)
    if value is None:
        raise _Unknown
    return [value]
