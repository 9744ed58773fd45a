"""Code as a row of pieces, each with the white space and the remarks around it.

A *piece* is an instruction's name and immediates with its `(`, or the `(then` of an arm, or a `)`.
Folding is only a way of writing, so any nesting that keeps the instructions' order is right.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto

from wat_lsp.optimizer.rewrites.record import Step
from wat_lsp.syntax.edits import LINE_BREAK, line_start
from wat_lsp.syntax.remarks import Remark, Side, remarks_before, starts_line
from wat_lsp.syntax.source import Range, Source
from wat_lsp.syntax.tree import HEAD, LIST, Tree
from wat_lsp.text.keywords import FIRST_ARMS
from wat_lsp.text.scanner import Scanner, Token
from wat_lsp.wasm import ops
from wat_lsp.wasm.blocks import OperandTree
from wat_lsp.wasm.code import NO_HINT, Instr
from wat_lsp.wasm.source import FILE_START


class PieceRole(Enum):
    STATEMENT = auto()  # the head of an instruction that stands in an arm
    OPERAND = auto()  # or inside another's parentheses
    ARM = auto()  # `(then`, `(else` and the like
    MARK = auto()  # a flat `else`, `catch` or `end`
    CLOSER = auto()


@dataclass(eq=False)
class Piece:
    role: PieceRole
    index: int  # of its instruction; the first arm's is the opener's
    parent: Piece | None  # what it is in, divides or closes
    text: str = ""
    is_folded: bool = False
    # The rest is for a piece that is written.
    start: int = 0
    line: int = 0  # counted from the first
    starts_line: bool = False
    indent: str = ""  # of its line
    above: list[str] = field(default_factory=list)  # blank lines and lines of remarks
    before: str = ""  # between it and the piece or the indentation before it
    after: str = ""  # the rest of its line, if it is the last there
    following: Piece | None = None

    @property
    def is_head(self) -> bool:
        return self.role in (PieceRole.STATEMENT, PieceRole.OPERAND)

    @property
    def is_boundary(self) -> bool:
        """Whether it lines up with its parent."""
        return self.role in (PieceRole.CLOSER, PieceRole.MARK)


def list_pieces(trees: list[OperandTree], steps: dict[int, Step], old: list[Instr]) -> list[Piece]:
    """Lists the pieces of trees that index `steps`. Each is folded if its step's origin is."""
    pieces: list[Piece] = []
    pending: list[Piece | tuple[OperandTree, PieceRole, Piece | None]]
    pending = [(tree, PieceRole.STATEMENT, None) for tree in reversed(trees)]
    while pending:
        item = pending.pop()
        if isinstance(item, Piece):
            pieces.append(item)
            continue
        tree, role, parent = item
        is_folded = old[steps[tree.position].origin].fold_start >= 0
        head = Piece(role, tree.position, parent, is_folded=is_folded)
        pieces.append(head)
        rest: list[Piece | tuple[OperandTree, PieceRole, Piece | None]]
        rest = [(operand, PieceRole.OPERAND, head) for operand in tree.operands]
        first_arm = FIRST_ARMS.get(steps[tree.position].instr.op.name) if is_folded else None
        is_delegate = is_folded and steps[tree.last].instr.op is ops.DELEGATE
        for start, statements in [*tree.arms, (tree.last, [])] if is_delegate else tree.arms:
            holder = head
            if first_arm:
                keyword = f"({first_arm}" if start == tree.position else ""
                holder = Piece(PieceRole.ARM, start, head, keyword, is_folded=True)
                rest.append(holder)
            elif start != tree.position:
                rest.append(Piece(PieceRole.MARK, start, head))
            rest += [(statement, PieceRole.STATEMENT, holder) for statement in statements]
            rest += [Piece(PieceRole.CLOSER, start, holder, ")")] if first_arm else []
        if is_folded:
            rest.append(Piece(PieceRole.CLOSER, tree.position, head, ")"))
        elif tree.arms:
            rest.append(Piece(PieceRole.MARK, tree.last, head))
        pending += reversed(rest)
    return pieces


def read_pieces(source: Source, pieces: list[Piece], steps: dict[int, Step]) -> tuple[Piece, Piece]:
    """Fills in how some pieces are written. Returns two more, for what is before and after them.

    The first is the start of their first line. The second is empty, and stands at the next token.
    """
    text = source.text
    instr = steps[pieces[0].index].instr
    at = instr.fold_start if pieces[0].is_folded else instr.start
    if instr.hint != NO_HINT:
        at = _start_with_hint(source, at)
    start = line_start(text, at)
    at = max(source.blanks_start(at), start)
    opening = Piece(PieceRole.MARK, -1, None, text[start:at], start=start)
    opening.indent = source.indent_at(start)
    last = max(max(step.instr.end, step.instr.fold_end) for step in steps.values())
    rest = Scanner(text[last:], FILE_START)
    rest.advance()
    end = last + rest.start
    remarks = {remark.start: remark for remark in source.remarks(at, end)}
    previous = opening
    closing = Piece(PieceRole.CLOSER if rest.kind == Token.CLOSE else PieceRole.STATEMENT, -1, None)
    ranges = _piece_ranges(Tree(text, at, last), remarks.values())
    for piece, (first, stop) in zip([*pieces, closing], [*ranges, (end, end)], strict=True):
        piece.start, piece.text = first, text[first:stop]
        *lines, piece.before = _gap_lines(text, remarks, at, first)
        piece.starts_line = bool(lines) or at == start
        piece.line, piece.indent = previous.line + len(lines), previous.indent
        if previous is opening:
            piece.above = lines
        elif lines:
            previous.after, *piece.above = lines
        if piece.starts_line:
            piece.indent = piece.before.removesuffix(piece.before.lstrip(" \t"))
            piece.before = piece.before.lstrip(" \t")
        previous.following = piece
        previous, at = piece, stop
    return opening, closing


def _start_with_hint(source: Source, branch: int) -> int:
    """Returns where a branch starts with its hint, so that no new code gets between them.

    A hint that ends a line of other code stays there.
    """
    for remark in remarks_before(source.text, 0, branch):
        is_own = starts_line(source.text, remark.start) or source.is_one_line(remark.end, branch)
        if remark.is_branch_hint and is_own:
            return remark.start
    return branch


def _piece_ranges(tree: Tree, remarks: Iterable[Remark]) -> list[Range]:
    """Returns where each piece of a tree of instructions is written, in order.

    A label's `@name` is a part of its piece, since nothing may come between them.
    """
    ranges: list[Range] = []
    pending = tree.root.parts[:]
    while pending:
        node = pending.pop()
        if node.kind == HEAD:
            ranges.append((node.start, node.end))
        elif node.kind == LIST:
            ranges += [(node.start, node.parts[0].end), (node.end - 1, node.end)]
            pending += node.parts[1:]
        else:
            pending += node.parts
    ranges.sort()
    for remark in remarks:
        if remark.is_name and (following := bisect_left(ranges, (remark.start,))):
            start, end = ranges[following - 1]
            ranges[following - 1] = start, max(end, remark.end)
    return ranges


def _gap_lines(text: str, remarks: dict[int, Remark], at: int, end: int) -> list[str]:
    """Splits what lies between two pieces into lines. All that trails the first is one line."""
    if not text[at:end].strip():
        return LINE_BREAK.split(text[at:end])
    lines = [""]
    start = at
    while at < end:
        if line_break := LINE_BREAK.match(text, at):
            lines.append("")
            at = line_break.end()
            continue
        remark = remarks.get(at)
        stop = remark.end if remark else at + 1
        lines[-1] += text[at:stop]
        if remark and remark.side is Side.TRAILS:
            lines = [text[start:stop]]
        at = stop
    return lines
