"""A function's instructions: where each stands, what it does to the stack, and edits to it."""

from __future__ import annotations

import re
from functools import cached_property
from typing import Final, NamedTuple

from wat_lsp.check.observe import stack_states
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.syntax.attached import Attached, annotated_start
from wat_lsp.syntax.positions import is_parenthesis, position_at, position_at_cursor
from wat_lsp.syntax.remarks import remarks_before
from wat_lsp.syntax.source import Range, Source
from wat_lsp.syntax.tree import Node, Tree
from wat_lsp.wasm import ops
from wat_lsp.wasm.blocks import FUNCTION, all_openers
from wat_lsp.wasm.code import Body
from wat_lsp.wasm.module import Func, Module
from wat_lsp.wasm.spelling import name_or_index
from wat_lsp.wasm.types import ValType

_NAME: Final = re.compile(r"[^\s();]+")
_MOST_LOOKED_AHEAD: Final = 60


class Value(NamedTuple):
    """A value on the stack, with the position of the instruction that pushed it."""

    type: ValType
    source: int


class Code:
    """A checked body. Offsets are into `source`, which is its field unless `tree` says more.

    A *position* indexes `instrs`. That of a block, loop or if stands for the whole of it.
    """

    def __init__(
        self, source: Source, module: Module, func: Func, body: Body, tree: Tree | None = None
    ) -> None:
        self.source = source
        self.text = source.text
        self.module = module
        self.func = func
        self.body = body
        self.instrs = body.instrs
        self.tree = tree or Tree(source.text, instrs=body.instrs)
        self.base = self.tree.start

    @cached_property
    def locals(self) -> list[ValType]:
        return [*self.func.type.signature.params, *self.body.locals]

    # Finding instructions

    @cached_property
    def openers(self) -> list[int]:
        """For each position, the construct that it is in, divides or closes."""
        return all_openers(self.instrs)

    @cached_property
    def closers(self) -> dict[int, int]:
        """The closer of each opener."""
        return {self.openers[at]: at for at, one in enumerate(self.instrs) if one.op.closes}

    @cached_property
    def _by_start(self) -> dict[int, int]:
        return {instr.start: position for position, instr in enumerate(self.instrs)}

    def starting_at(self, offset: int) -> int | None:
        """Finds the instruction whose name starts at an offset."""
        return self._by_start.get(offset - self.base)

    def holding(self, offset: int) -> int | None:
        """Finds the instruction whose `(`, name or immediates hold an offset."""
        return position_at(self.instrs, offset - self.base)

    def at_cursor(self, offset: int) -> int | None:
        """Finds the instruction that a cursor is on or directly after."""
        return position_at_cursor(self.instrs, offset - self.base)

    def around(self, position: int) -> list[int]:
        """Returns the constructs that a position is in, innermost first, ending with FUNCTION."""
        found = [self.openers[position]]
        while found[-1] != FUNCTION:
            found.append(self.openers[found[-1]])
        return found

    def label_of(self, position: int) -> int:
        """Returns the construct that an `end`, `else`, `return` or branch hands its values to."""
        instr = self.instrs[position]
        if instr.op is ops.RETURN:
            return FUNCTION
        if instr.op.closes or instr.op.divides:
            return self.openers[position]
        around = self.around(position)
        return around[min(max(instr.index, 0), len(around) - 1)]

    def before(self, position: int, most: int) -> list[int]:
        """Returns what comes before an instruction in its arm, nearest first."""
        found: list[int] = []
        while position > 0 and len(found) < most:
            position -= 1
            op = self.instrs[position].op
            if op.opens or op.divides:
                break
            if op.closes:
                position = self.openers[position]
            found.append(position)
        return found

    def next(self, position: int) -> int:
        """Returns the position after an instruction, or after the whole of a construct."""
        return self.closers.get(position, position) + 1

    def operands(self, position: int) -> list[int]:
        """Returns the instructions that are folded directly into one, in the order of the text."""
        first = self.instrs[position].fold_start
        found: list[int] = []
        limit = len(self.text) - self.base
        at = position - 1
        while first >= 0 and at >= 0 and self.instrs[at].start > first:
            if self.instrs[at].op.closes:
                at = self.openers[at]
            if self.instrs[at].start < limit:
                found.append(at)
                limit = self.start(at) - self.base
            at -= 1
        return found[::-1]

    def is_operand(self, position: int, reach: int = _MOST_LOOKED_AHEAD) -> bool:
        """Returns whether a folded instruction is in another's parentheses, not a block's.

        That other is looked for among the next `reach` instructions.
        """
        start = self.instrs[position].fold_start
        at = self.next(position)
        last = min(at + reach, len(self.instrs) - 1)
        while at < last and 0 <= start < self.instrs[at].fold_start:
            if self.instrs[at].op.divides:
                return False
            at = self.next(at)
        at = min(at, len(self.instrs) - 1)
        return 0 <= self.instrs[at].fold_start < start and not self.instrs[at].op.divides

    def must_be_folded(self, position: int) -> bool:
        """Returns whether flat code cannot stand in an instruction's place."""
        return self.is_folded(position) and self.is_operand(position, len(self.instrs))

    # What they do to the stack

    def stack(self, position: int) -> list[Value]:
        """Returns what the innermost construct has on the stack before an instruction."""
        state = stack_states(self.module, self.func, self.body, position, position)[0]
        sources = [self._by_start.get(source.start, position) for source in state.sources]
        return [Value(*pair) for pair in zip(state.types, sources, strict=True)]

    def pops(self, position: int) -> tuple[ValType, ...]:
        return self.instrs[position].effect.params

    def pushes(self, position: int) -> tuple[ValType, ...]:
        instr = self.instrs[position]
        return instr.detail.signature.results if instr.op.opens else instr.effect.results

    def is_miscounted(self, position: int) -> bool:
        """Returns whether a folded instruction has operands, but not as many as it takes."""
        operands = self.operands(position)
        given = sum(len(self.pushes(operand)) for operand in operands)
        return bool(operands) and given != len(self.pops(position))

    # How they are written

    def is_folded(self, position: int) -> bool:
        return self.instrs[position].fold_start >= 0

    def is_paren(self, position: int) -> bool:
        """Returns whether it is an `end` that is written as a `)`."""
        return is_parenthesis(self.instrs[position])

    def start(self, position: int) -> int:
        """Returns where an instruction starts: at its `(`, if it is folded."""
        instr = self.instrs[position]
        return self.base + (instr.fold_start if instr.fold_start >= 0 else instr.start)

    def end(self, position: int) -> int:
        """Returns where an instruction ends, with its operands or its body."""
        instr = self.instrs[position]
        if instr.fold_start >= 0:
            return self.base + instr.fold_end
        return self.base + self.instrs[self.closers[position] if instr.op.opens else position].end

    def range(self, position: int) -> Range:
        """Returns the range of an instruction with its folded operands or its body."""
        return self.start(position), self.end(position)

    def head(self, position: int) -> Range:
        """Returns the range of an instruction's name and immediates."""
        instr = self.instrs[position]
        return self.base + instr.start, self.base + instr.end

    def head_nodes(self, position: int) -> list[Node]:
        return self.source.nodes(*self.head(position))

    def floor(self, offset: int) -> int:
        """Returns the start of the last instruction that is written before an offset."""
        starts = (instr.start for instr in self.instrs if instr.start < offset - self.base)
        return self.base + max(starts, default=0)

    def annotated_start(self, position: int) -> int:
        """Returns where an instruction starts, with its branch hint or other annotations."""
        start = self.start(position)
        if self.text.find("(@", self.base, start) < 0:
            return start
        return annotated_start(remarks_before(self.text, self.floor(start), start), start)

    def words(self, where: Range) -> list[str]:
        """Splits a range into its words and parentheses."""
        return self.text[slice(*where)].replace(")", " ) ").replace("(", " ( ").split()

    def spell_local(self, index: int) -> str:
        return name_or_index(self.body.local_names.get(index), index)

    def describe(self, position: int) -> str:
        """Names an instruction for a message."""
        if position == FUNCTION:
            return "the function"
        instr = self.instrs[position]
        if instr.op.opens:
            return f"the `{instr.op.name}`"
        return quote(" ".join(self.text[slice(*self.head(position))].split()))

    # Edits

    def rename(self, position: int, name: str) -> Edit:
        """Replaces an instruction's name, and keeps its immediates."""
        start, end = self.head(position)
        written = _NAME.match(self.text, start, end)
        return Edit(start, written.end() if written else start, name)

    def styled(self, position: int, instruction: str) -> str:
        """Writes an instruction folded or flat, as another is."""
        return f"({instruction})" if self.is_folded(position) else instruction

    def follow(self, position: int, instruction: str) -> Edit:
        """Adds an instruction after another, in the other's style."""
        return self.source.insert_after(*self.range(position), self.styled(position, instruction))

    def apply_to(self, position: int, instruction: str) -> list[Edit]:
        """Makes an instruction take the value that another leaves, in the other's style."""
        if not self.is_folded(position):
            return [self.follow(position, instruction)]
        start, end = self.annotated_start(position), self.end(position)
        return [Edit(start, start, f"({instruction} "), Edit(end, end, ")")]

    def unwrap(self, position: int) -> list[Edit]:
        """Removes a plain instruction, and keeps its operands."""
        start, end = self.start(position), self.end(position)
        operands = (
            self.source.nodes(self.head(position)[1], end - 1) if self.is_folded(position) else []
        )
        if not operands:
            return [self.source.replace(start, end, "")]
        return self.source.unwrap(start, operands[0].start, end)

    def removal(self, start: int, end: int) -> list[Edit]:
        """Removes code, and the remarks about it."""
        return Attached(self.source, self.tree, start, end).removal()
