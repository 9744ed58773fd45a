"""Stretches of a function's code: what they take and leave."""

from __future__ import annotations

from functools import cached_property

from wat_lsp.syntax.code import Code
from wat_lsp.syntax.source import Range
from wat_lsp.text.scanner import Token
from wat_lsp.wasm.blocks import OperandTree, operand_trees
from wat_lsp.wasm.types import Signature, ValType


class Stretch:
    """The positions `first` to `last`, which are whole instructions and constructs of one arm."""

    def __init__(self, code: Code, first: int, last: int) -> None:
        self.code = code
        self.first = first
        self.last = last
        self.positions = range(first, last + 1)

    @cached_property
    def outermost(self) -> list[int]:
        """Its positions that are in none of its constructs."""
        found: list[int] = []
        depth = 0
        for position in self.positions:
            if depth == 0:
                found.append(position)
            depth += self.code.instrs[position].op.nesting
        return found

    @cached_property
    def opening(self) -> int:
        """The position that is written first."""
        return min(self.outermost, key=self.code.start)

    @cached_property
    def range(self) -> Range:
        """Its text, with the annotations that lead it."""
        return self.code.annotated_start(self.opening), self.code.end(self.outermost[-1])

    @property
    def is_folded(self) -> bool:
        return self.code.is_folded(self.opening)

    @property
    def is_one_list(self) -> bool:
        """Whether it is one folded instruction with its operands."""
        return self.is_folded and self.opening == self.outermost[-1]

    def stands_together(self) -> bool:
        """Returns whether its text holds no other code, and no half of a list."""
        code = self.code
        start, end = self.range
        if self.first and code.head(self.first - 1)[0] > start:
            return False
        return all(one.closed and one.kind != Token.CLOSE for one in code.source.nodes(start, end))

    @cached_property
    def signature(self) -> Signature:
        """What it takes from the stack, and what it leaves there."""
        taken: list[ValType] = []
        stack: list[ValType] = []
        for position in self.outermost:
            for type in reversed(self.code.pops(position)):
                if stack:
                    stack.pop()
                else:
                    taken.append(type)
            if self.code.instrs[position].op.terminates:
                return Signature(tuple(taken[::-1]), ())
            stack += self.code.pushes(position)
        return Signature(tuple(taken[::-1]), tuple(stack))

    @property
    def falls_through(self) -> bool:
        return not any(self.code.instrs[at].op.terminates for at in self.outermost)


def selected_stretch(code: Code, selected: range) -> Stretch:
    """Returns the least code that holds some positions, each with its folded operands."""
    first, last = selected[0], selected[-1]
    trees = operand_trees(code.instrs, first, last, as_written=True, by_stack=False)
    while len(trees) == 1 and last < trees[0].position:
        trees = [one for one in trees[0].operands if one.first <= last and first <= one.last]
    return _of_trees(code, trees)


def statement_around(stretch: Stretch) -> Stretch:
    """Returns a stretch with all that takes its value, and with the other operands of that."""
    code = stretch.code
    trees = operand_trees(code.instrs, stretch.first, stretch.last, as_written=True, by_stack=True)
    return _of_trees(code, trees)


def expression_ending(code: Code, last: int) -> Stretch | None:
    """Returns the code up to `last` that makes one value, if it stands together."""
    needed, depth = 1, 0
    for position in range(last, -1, -1):
        op = code.instrs[position].op
        if depth == 0 and (op.opens or op.divides or op.terminates):
            return None
        depth -= op.nesting
        if depth == 0:
            needed -= len(code.pushes(position))
            if needed < 0:
                return None
            needed += len(code.pops(position))
            if needed == 0:
                stretch = Stretch(code, position, last)
                return stretch if stretch.stands_together() else None
    return None


def expression_at(code: Code, position: int) -> Stretch | None:
    """Returns the code that makes the value of an instruction, or of a whole construct."""
    return expression_ending(code, code.next(position) - 1) if code.pushes(position) else None


def expression_range(code: Code, position: int) -> Range | None:
    """Returns the text of `expression_at`."""
    found = expression_at(code, position)
    return found.range if found else None


def operand_stretches(code: Code, position: int) -> list[Stretch | None]:
    """Returns the code of each operand. None is for those that cannot be told apart."""
    found: list[Stretch | None] = [None] * len(code.pops(position))
    last = position - 1
    for index in reversed(range(len(found))):
        found[index] = stretch = expression_ending(code, last)
        if stretch is None:
            break
        last = stretch.first - 1
    return found


def _of_trees(code: Code, trees: list[OperandTree]) -> Stretch:
    return Stretch(code, trees[0].first, trees[-1].last)
