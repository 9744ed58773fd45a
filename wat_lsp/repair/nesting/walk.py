"""Reads marks one by one, and adds up how unlikely it is that someone meant to write them so."""

from __future__ import annotations

from typing import Final

from wat_lsp.repair.evidence import NO_EVIDENCE, Evidence, Oddity, Weight
from wat_lsp.repair.nesting.marks import Mark
from wat_lsp.repair.nesting.shapes import (
    CORE,
    MANY,
    MISSPELLED,
    MODULE,
    NOTHING,
    UNKNOWN,
    Form,
    Shape,
)
from wat_lsp.text.keywords import COMPOSITE_TYPES
from wat_lsp.text.scanner import Token

# A walk counts whole units, which compiled code adds fastest.
UNGRAMMATICAL: Final = int(Oddity.UNGRAMMATICAL.cost)

# The rows that were noted, as a tree that walks can share: nothing, a row, or two trails.
Trail = object

_NO_INDENT: Final = 1_000
_DEEPEST_LABEL: Final = 50
_MASK: Final = (1 << 40) - 1


class Nest:
    """An open list or flat block. Walks share all their nests but the innermost."""

    def __init__(self, parent: Nest | None, shape: Shape, mark: Mark, is_flat: bool) -> None:
        self.parent = parent
        self.shape = shape
        self.mark = mark
        self.is_flat = is_flat
        self.reading = shape  # whose immediates or clauses come next
        self.items = 0  # how many of those it has had
        self.values = 0  # on the stack, or among the operands
        self.results = 0 if shape.form >= Form.FUNCTION else UNKNOWN
        self.arms = 0  # those that were written: a flat `if` has none before its `else`
        self.child_indent = UNKNOWN
        self.last_child = Token.END  # OPEN if it was folded, KEYWORD if flat
        self.is_dead = False
        self.has_looped = False  # it has just branched back, or is a block that holds just a loop
        self.outer_key = 0

    def copy(self) -> Nest:
        other = Nest(self.parent, self.shape, self.mark, self.is_flat)
        other.reading = self.reading
        other.items = self.items
        other.values = self.values
        other.results = self.results
        other.arms = self.arms
        other.child_indent = self.child_indent
        other.last_child = self.last_child
        other.is_dead = self.is_dead
        other.has_looped = self.has_looped
        other.outer_key = self.outer_key
        return other

    def key(self) -> int:
        """Returns a hash that is equal for nests after which the same text costs the same."""
        key = (self.outer_key * 8191 + self.mark.start * 2 + (1 if self.is_flat else 0)) & _MASK
        key = (key * 127 + self.values * 8 + self.arms * 2 + (1 if self.is_dead else 0)) & _MASK
        key = (key * 127 + self.child_indent + self.last_child * 32) & _MASK
        key = key * 2 + (1 if self.has_looped else 0)
        most = self.reading.most
        counted = min(self.items, self.reading.least if most == MANY else most)
        return (key * 7 + self.results) * 5 + counted

    def holds_operands(self) -> bool:
        return not self.is_flat and self.shape.form in (Form.PLAIN, Form.BRANCHING)


class Walk:
    """One way through the marks, with the cost of all that was odd on it.

    `meaning` is equal for walks that put the same instructions in the same order.
    """

    def __init__(self, nest: Nest) -> None:
        self.nest = nest
        self.cost = 0
        self.meaning = 0
        self.emitted = 0
        self.trail: Trail = None

    def note(self, row: Weight) -> None:
        self.cost += int(row.cost)
        self.trail = (self.trail, row)

    def take(self, mark: Mark) -> None:
        shape = mark.shape
        if mark.kind == Token.CLOSE:
            self._align_closer(mark)
            self.close()
        elif mark.kind == Token.OPEN:
            self.open(mark, shape or MISSPELLED)
            if shape is None:
                self.note(Oddity.UNGRAMMATICAL)
        elif shape is None or _is_a_word_in(self.nest, shape):
            self._item(mark.kind)
        else:
            self.flat(mark, shape)

    def open(self, mark: Mark, shape: Shape) -> None:
        nest = self.nest
        clause = nest.reading.clauses.get(shape.name)
        form = shape.form
        if clause is not None or (shape is MISSPELLED and nest.shape.form == Form.DECLARATION):
            if clause is not None and clause.regroups is not None:
                nest.reading = clause.regroups
            self._item(Token.OPEN)
            if nest.reading.has_lines:
                self._align_child(mark)
            elif mark.starts_line and UNKNOWN < mark.indent <= nest.mark.indent:
                self.note(Oddity.MISALIGNED)
            self._push(mark, clause or shape, False)
        elif form >= Form.FIRST_ARM:
            self._open_arm(mark, shape)
        elif form < Form.PLAIN:
            self.note(Oddity.UNGRAMMATICAL)
            self._push(mark, shape, False)
        else:
            self._instruction(mark, shape, Token.OPEN)
            self._push(mark, shape, False)
            if form == Form.BLOCK:
                self._emit(mark.start)

    def flat(self, mark: Mark, shape: Shape) -> None:
        nest = self.nest
        form = shape.form
        if form < Form.PLAIN or form == Form.FIRST_ARM:
            self.note(Oddity.UNGRAMMATICAL)
        elif form > Form.FIRST_ARM:
            if mark.starts_line and mark.indent != nest.mark.indent:
                self.note(Oddity.MISALIGNED)
            if mark.label and mark.label != nest.mark.label:
                self.note(Oddity.WRONG_LABEL)
            self.divide(shape)
        else:
            self._instruction(mark, shape, Token.KEYWORD)
            if nest.holds_operands():
                self.note(Oddity.UNGRAMMATICAL)
            self._emit(mark.start)
            self._pop_values(shape.pops)
            if form == Form.PLAIN:
                nest.reading, nest.items = shape, 0
                self._push_values(shape, shape.pushes)
            else:
                self._push(mark, shape, True)

    def divide(self, shape: Shape) -> None:
        """Takes a flat `end`, `else` or `catch`."""
        nest = self.nest
        self._end_items()
        if not nest.is_flat or (shape.form == Form.LATER_ARM and not _allows_arm(nest, shape)):
            self.note(Oddity.UNGRAMMATICAL)
        elif shape.form == Form.END:
            self._pop()
        else:
            self._end_code(nest)
            self._emit(nest.mark.start + 1)
            nest.arms = 2
            nest.values = 0 if shape.name == "else" else UNKNOWN
            nest.is_dead = False
            nest.last_child = Token.END
        self.nest.reading, self.nest.items = shape, 0

    def close(self) -> None:
        self._end_items()
        while self.nest.is_flat:
            self.note(Oddity.UNGRAMMATICAL)
            self._pop()
        if self.nest.parent is None:
            self.note(Oddity.UNGRAMMATICAL)
        else:
            self._pop()

    def _item(self, kind: int) -> None:
        nest = self.nest
        shape = nest.reading
        if kind == Token.ID and nest.items == 0 and shape.after_name is not None:
            nest.reading = shape.after_name
            return
        nest.items += 1
        if nest.items > shape.most or not (shape.takes_words or kind == Token.OPEN):
            self.note(Oddity.UNGRAMMATICAL)
            nest.reading = MISSPELLED

    def _end_items(self) -> None:
        nest = self.nest
        if nest.items < nest.reading.least:
            self.note(Oddity.UNGRAMMATICAL)
        nest.reading = NOTHING

    def _instruction(self, mark: Mark, shape: Shape, token: int) -> None:
        nest = self.nest
        self._end_items()
        # Many write a flat statement on one line.
        runs_on = not mark.starts_line and token == nest.last_child == Token.KEYWORD
        if not runs_on:
            self._align_child(mark)
        if nest.holds_operands():
            if nest.arms:
                self.note(Oddity.UNGRAMMATICAL)
            elif _has_its_operands(nest):
                self.note(Oddity.OPERAND_TOO_MANY)
        elif nest.shape.form == Form.DECLARATION:
            self.note(Oddity.UNGRAMMATICAL)
        else:
            if nest.is_dead and shape.name != "unreachable":
                self.note(Oddity.DEAD_CODE)
            if nest.last_child != Token.END and not (mark.starts_line or runs_on):
                self.note(Oddity.SHARES_A_LINE)
            if nest.last_child != Token.END and nest.last_child != token:
                self.note(Oddity.FORMS_MIXED)
            if nest.has_looped:
                self.note(Oddity.CODE_AFTER_THE_LOOP)
            nest.has_looped = nest.is_flat and _loops(nest, mark, shape)
        nest.is_dead = False
        nest.last_child = token
        if mark.label and shape.form == Form.PLAIN and not _is_in_scope(nest, mark.label):
            self.note(Oddity.WRONG_LABEL)

    def _open_arm(self, mark: Mark, shape: Shape) -> None:
        nest = self.nest
        self._end_items()
        if mark.starts_line and UNKNOWN < mark.indent < nest.mark.indent:
            self.note(Oddity.OUTDENTED)
        is_first = shape.form == Form.FIRST_ARM
        if nest.is_flat or not _allows_arm(nest, shape) or is_first != (nest.arms == 0):
            self.note(Oddity.UNGRAMMATICAL)
        elif is_first:
            if nest.values == 0 and nest.shape.pops:
                self.note(Oddity.NO_OPERANDS)
            self._emit(nest.mark.start)
            nest.arms = 1
        else:
            self._emit(nest.mark.start + 1)
            nest.arms = 2
        self._push(mark, shape, False)
        self.nest.results = nest.results
        if nest.results == UNKNOWN or shape.name == "catch":
            self.nest.values = UNKNOWN

    def _align_child(self, mark: Mark) -> None:
        nest = self.nest
        indent = mark.indent
        if not mark.starts_line:
            if nest.child_indent != UNKNOWN:
                self.note(
                    Oddity.SHARES_A_LINE if nest.holds_operands() else Oddity.BREAKS_THE_COLUMN
                )
        elif indent == UNKNOWN:
            nest.child_indent = 0
        elif indent != nest.child_indent:
            is_first = nest.child_indent == UNKNOWN
            if indent <= nest.mark.indent:
                # People break a long instruction's line without indenting the rest, and some
                # write a flat block's whole body under its opener.
                is_level_body = nest.is_flat and is_first and nest.last_child == Token.END
                if indent < nest.mark.indent or not (
                    nest.shape.form == Form.PLAIN or is_level_body
                ):
                    self.note(Oddity.OUTDENTED)
            elif not is_first and (nest.child_indent > nest.mark.indent or not nest.is_flat):
                # A switch has its blocks under each other, and the code of its cases indented.
                self.note(Oddity.MISALIGNED)
            if indent > nest.mark.indent or nest.child_indent <= nest.mark.indent:
                nest.child_indent = indent

    def _align_closer(self, mark: Mark) -> None:
        """Weighs a `)` that starts a line. Some put it under its `(`, some under what it holds."""
        nest = self.nest
        if mark.starts_line and nest.holds_operands() and nest.last_child == Token.END:
            self.note(Oddity.MISALIGNED)
        if mark.leading_closers == 1 and mark.indent not in (nest.mark.indent, nest.child_indent):
            self.note(Oddity.MISALIGNED)

    def _push(self, mark: Mark, shape: Shape, is_flat: bool) -> None:
        parent = self.nest
        self.nest = Nest(parent, shape, mark, is_flat)
        self.nest.outer_key = parent.key()

    def _pop(self) -> None:
        nest = self.nest
        assert nest.parent is not None
        self.nest = parent = nest.parent.copy()
        shape = nest.shape
        form = shape.form
        if shape is MODULE and parent.shape is CORE.top:
            parent.reading = NOTHING
        elif form == Form.DECLARATION:
            _declare(parent, nest)
        elif form == Form.PLAIN:
            self._emit(nest.mark.start)
            self._take_operands(nest)
            self._push_values(shape, shape.pushes)
        elif form == Form.BRANCHING and not nest.is_flat:
            if nest.arms == 0:
                self.note(Oddity.UNGRAMMATICAL)
            self._take_operands(nest)
        else:
            self._end_code(nest)
        if form == Form.BLOCK or form == Form.BRANCHING:
            if shape.name == "if" and nest.arms < 2 and nest.results > 0:
                self.note(Oddity.WRONG_HEIGHT)
            if nest.mark.line == parent.mark.line and nest.child_indent > nest.mark.indent >= 0:
                # Blocks that open on one line close together, so nothing is indented under it now.
                parent.child_indent = _NO_INDENT
            self._emit(nest.mark.start + 2)
            self._push_values(shape, nest.results)
        if form >= Form.PLAIN and not nest.is_flat:
            if parent.shape.form == Form.SEGMENT:
                parent.reading, parent.items = parent.shape, parent.shape.least
            elif shape is MISSPELLED and not parent.holds_operands():
                parent.reading = MISSPELLED  # it may have been a clause

    def _take_operands(self, nest: Nest) -> None:
        pops, given = nest.shape.pops, nest.values
        if pops == UNKNOWN or given == UNKNOWN:
            if nest.last_child == Token.END:
                self.nest.values = UNKNOWN
        elif given < pops:
            self.note(Oddity.PARTLY_FOLDED if given else Oddity.NO_OPERANDS)
            self._pop_values(pops - given)
        elif self.nest.values != UNKNOWN:
            self.nest.values += given - pops

    def _pop_values(self, count: int) -> None:
        nest = self.nest
        if count == UNKNOWN:
            nest.values = UNKNOWN
        elif nest.values != UNKNOWN:
            if count > nest.values:
                self.note(Oddity.WRONG_HEIGHT)
            nest.values = max(nest.values - count, 0)

    def _push_values(self, shape: Shape, count: int) -> None:
        nest = self.nest
        if count == 0 and nest.holds_operands() and not shape.passes_values:
            self.note(Oddity.STATEMENT_AS_OPERAND)
        nest.is_dead = shape.terminates
        if count == UNKNOWN or shape.terminates:
            nest.values = UNKNOWN
        elif nest.values != UNKNOWN:
            nest.values += count

    def _end_code(self, nest: Nest) -> None:
        if nest.last_child == Token.END and nest.shape.form > Form.FUNCTION:
            self.note(Oddity.EMPTY_BLOCK)
        elif nest.last_child == Token.END and nest.shape.name in ("offset", "item"):
            self.note(Oddity.UNGRAMMATICAL)
        if nest.results != UNKNOWN and nest.values != UNKNOWN and nest.values != nest.results:
            self.note(Oddity.WRONG_HEIGHT)

    def _emit(self, identity: int) -> None:
        """Adds an instruction to `meaning`.

        A sum over neighbours tells orders apart, and walks that meet can share its rest.
        """
        mixed = ((self.emitted * 40_503) ^ (identity * 2_654_435)) % 1_000_003
        self.meaning += mixed * mixed % 998_244_353
        self.emitted = identity


def evidence_of(trail: Trail) -> Evidence:
    """Adds up the rows of a trail."""
    counts: dict[Weight, int] = {}
    pending = [trail]
    while pending:
        step = pending.pop()
        if isinstance(step, Weight):
            counts[step] = counts.get(step, 0) + 1
        elif isinstance(step, tuple):
            pending += step
    return sum([row.times(count) for row, count in counts.items()], NO_EVIDENCE)


def _is_a_word_in(nest: Nest, keyword: Shape) -> bool:
    """Returns whether a keyword without a `(` is one of a list's words, and not code."""
    shape = nest.shape
    return shape.takes_keywords or (keyword.name in COMPOSITE_TYPES and shape.name == "elem")


def _declare(parent: Nest, clause: Nest) -> None:
    """Notes what a clause says of the results of the block or function that it is in."""
    name = clause.shape.name
    if parent.reading.form == Form.PLAIN or parent.shape.form < Form.FUNCTION:
        return
    if name == "result" and parent.results != UNKNOWN:
        parent.results += clause.items
    elif name == "type" or name == "import":
        parent.results = parent.values = UNKNOWN
    elif name == "param" and parent.shape.form != Form.FUNCTION:
        parent.results = parent.values = UNKNOWN
        if parent.parent is not None:
            parent.parent = parent.parent.copy()
            parent.parent.values = UNKNOWN


def _loops(nest: Nest, mark: Mark, shape: Shape) -> bool:
    """Returns whether an instruction is a loop's `br_if` back, or the loop that starts a block."""
    if nest.shape.name == "block":
        return shape.name == "loop" and nest.last_child == Token.END
    is_back = mark.label == nest.mark.label or mark.label == "0"
    return nest.shape.name == "loop" and shape.name == "br_if" and is_back


def _has_its_operands(nest: Nest) -> bool:
    """Returns whether a folded instruction takes no more. A branch may carry one value besides."""
    most = nest.shape.pops + 1 if nest.shape.passes_values else nest.shape.pops
    return nest.shape.pops != UNKNOWN and nest.values >= most


def _allows_arm(nest: Nest, arm: Shape) -> bool:
    if arm.name == "then" or arm.name == "else":
        return nest.shape.name == "if" and nest.arms < 2
    return nest.shape.name == "try" and arm.name != "end"


def _is_in_scope(innermost: Nest, label: str) -> bool:
    depth = int(label) if label.isdecimal() and len(label) < 9 else UNKNOWN
    nest: Nest | None = innermost
    for _ in range(_DEEPEST_LABEL):
        if nest is None:
            return False
        form = nest.shape.form
        if form != Form.PLAIN and Form.FUNCTION <= form <= Form.BRANCHING:
            if depth == 0 or nest.mark.label == label:
                return True
            depth -= 1
        nest = nest.parent
    return True
