"""Finds the few edits to its nesting after which a text is likeliest.

All readings go through the marks side by side. Two that reach the same state go on as one, and
those that fall far behind are dropped, so the work grows with the text and not with its square.
"""

from __future__ import annotations

from bisect import bisect_left
from typing import Final

from wat_lsp.repair.evidence import FAIR, WEAK, Oddity, Slip
from wat_lsp.repair.nesting.marks import Mark
from wat_lsp.repair.nesting.shapes import (
    ELSE,
    END,
    MANY,
    MISSPELLED,
    MODULE,
    THEN,
    UNKNOWN,
    Form,
    Shape,
)
from wat_lsp.repair.nesting.walk import UNGRAMMATICAL, Nest, Trail, Walk
from wat_lsp.text.scanner import Token

SLIP: Final = int(Oddity.SLIP.cost)
# A path is dropped once it costs a whole slip more than one with as many slips and parentheses.
_FAR_BEHIND: Final = SLIP - 1
_MOST_OF_A_CLASS: Final = 6
_MOST_READINGS: Final = 8
_MOST_CLOSERS: Final = 12
_STEPS_FOR_A_PLACE: Final = 8
_LONGEST_MOVE: Final = 600
# A slip shows within this many marks of its first edit.
_SHOWS_WITHIN: Final = 16
_BARELY_ODD: Final = int(WEAK)
_ODDER: Final = int(FAIR)


class Move:
    """An edit, made before a mark or to it."""

    ADD_CLOSE: Final = 0
    ADD_END: Final = 1
    ADD_ELSE: Final = 2
    ADD_THEN_ARM: Final = 3
    ADD_ELSE_ARM: Final = 4
    ADD_OPEN: Final = 5  # from here on they take the mark's place
    DROP_OPEN: Final = 6
    DROP_CLOSE: Final = 7
    DROP_WORD: Final = 8
    CLOSE_TO_END: Final = 9


_RULES: Final = {
    Move.ADD_CLOSE: Slip.CLOSE_MISSING,
    Move.ADD_END: Slip.END_MISSING,
    Move.ADD_ELSE: Slip.ELSE_MISSING,
    Move.ADD_THEN_ARM: Slip.ARM_MISSING,
    Move.ADD_ELSE_ARM: Slip.ARM_MISSING,
    Move.ADD_OPEN: Slip.OPEN_MISSING,
    Move.DROP_OPEN: Slip.OPEN_EXTRA,
    Move.DROP_CLOSE: Slip.CLOSE_EXTRA,
    Move.DROP_WORD: Slip.WORD_EXTRA,
    Move.CLOSE_TO_END: Slip.CLOSE_FOR_END,
}


class NestingSlip:
    """One mistake. If it takes two edits, the second adds or drops a `)` at `partner`."""

    def __init__(self, move: int, at: int, count: int, nest: Nest) -> None:
        self.move = move
        self.at = at
        self.count = count  # of the `)` or `end` added or dropped
        self.opener = nest.mark  # of the innermost construct that the edit is in, or ends
        self.partner = -1
        self.outer: list[Mark] = []  # the further constructs that its `end`s close
        self.is_unfinished = False  # it closes a line that lacks more than its parentheses


class Reading:
    """Some slips, and how odd the text is without them."""

    def __init__(self, cost: int, meaning: int, slips: list[NestingSlip], trail: Trail) -> None:
        self.trail = trail
        self.cost = cost
        self.meaning = meaning
        self.slips = slips


class _Path(Walk):
    """A walk, with the readings that led to it. Their costs, meanings and trails add to its own."""

    def __init__(self, nest: Nest, surplus: int) -> None:
        super().__init__(nest)
        self.readings = [Reading(0, 0, [], None)]
        self.slips = 0
        self.surplus = surplus  # how many more `(` than `)` its edits leave
        self.next = 0  # the first mark that it has not taken or dropped
        self.drops_at = -1  # the `)` that completes its last slip
        self.owed_depth: int | None = None  # where a `)` has to be added to complete it

    def branch(self) -> _Path:
        other = _Path(self.nest.copy(), self.surplus)
        other.cost = self.cost
        other.trail = self.trail
        other.meaning = self.meaning
        other.emitted = self.emitted
        other.readings = self.readings
        other.slips = self.slips
        return other

    def is_pending(self) -> bool:
        return self.drops_at >= 0 or self.owed_depth is not None

    def absorb(self, other: _Path) -> None:
        """Takes over the readings of a path that has reached the same state."""
        behind, differs = other.cost - self.cost, other.meaning - self.meaning
        readings = [
            Reading(r.cost, r.meaning, r.slips, (r.trail, self.trail)) for r in self.readings
        ]
        readings += [
            Reading(r.cost + behind, r.meaning + differs, r.slips, (r.trail, other.trail))
            for r in other.readings
            if r.cost + behind < _FAR_BEHIND
        ]
        self.readings = _likeliest(readings)
        self.trail = None


class Search:
    """The search of the marks of whole lists, which may start or end inside `(module`."""

    def __init__(
        self, marks: list[Mark], top: Shape, starts_inside: bool, ends_inside: bool
    ) -> None:
        self._top = top
        self.marks = marks
        self.steps = 0
        self.is_complete = True  # whether every place was tried
        self.surplus = marks[-1].depth + (1 if starts_inside else 0) - (1 if ends_inside else 0)
        self._starts_inside = starts_inside
        self._ends_inside = ends_inside
        self._most_slips = 0
        self._focus = self._first_fault = len(marks) - 1
        self._is_before_oddity = [False] * len(marks)
        # The *tail* is the `)` at the end of the text. Code that is being typed stops before it.
        self.tail = len(marks) - 1
        while self.tail > 0 and marks[self.tail - 1].kind == Token.CLOSE:
            self.tail -= 1
        self.cost_before_tail = 0  # without the last word, if that may be half typed
        self.nest_at_tail: Nest | None = None
        self.trail_as_written: Trail = None
        self.cost_as_written = self._read_as_written()

    def readings(self, most_slips: int, most_steps: int, symptom: int) -> list[Reading]:
        """Returns the readings whose edits balance the parentheses, likeliest first."""
        self._most_slips = most_slips
        first, last = self._places(most_steps, symptom)
        last_step = self.steps + most_steps
        # In indented code a slip nearly always shows at once.
        is_indented = self.marks[0].indent != UNKNOWN
        found = self._read(first, last, last_step, is_indented)
        needs_more = not found or found[0].cost >= UNGRAMMATICAL
        if is_indented and needs_more and self._first_fault_is_late() and most_slips == 1:
            return self._read(first, last, last_step, False)
        return found

    def _first_fault_is_late(self) -> bool:
        """Returns whether the grammar objects only where something ends, maybe far from a slip."""
        mark = self.marks[self._first_fault]
        ends = mark.shape is not None and mark.shape.form >= Form.FIRST_ARM
        return self.surplus != 0 or mark.kind == Token.CLOSE or ends

    def _read(self, first: int, last: int, last_step: int, only_oddities: bool) -> list[Reading]:
        paths = [self._start()]
        for at, mark in enumerate(self.marks):
            if self.steps > last_step and at >= first:
                self.is_complete = False
                paths = [path for path in paths if path.surplus == 0][:2]
                last_step = MANY * MANY
                first = MANY
            count = len(paths)
            is_place = at >= first and (
                not only_oddities or self._is_before_oddity[at] or self._is_between_lines(at)
            )
            is_owing = False
            for index in range(count):
                path = paths[index]
                if path.owed_depth is not None:
                    is_owing = True
                    self._pay(path, at, paths)
                elif at >= first and path.slips < self._most_slips and (path.slips or at <= last):
                    self._branch(path, at, paths, is_place)
            for path in paths:
                if path.drops_at == at:
                    path.drops_at = -1
                elif path.next <= at:
                    self._take(path, mark)
            if len(paths) > count or is_owing or at == last or (count > 1 and mark.starts_line):
                paths = _survivors([path for path in paths if self._can_go_on(path, at, last)])
            if not paths:
                break
        return _likeliest(
            [
                Reading(
                    path.cost + r.cost, path.meaning + r.meaning, r.slips, (r.trail, path.trail)
                )
                for path in paths
                for r in path.readings
                if path.slips and path.surplus == 0 and not path.is_pending()
            ]
        )

    def _is_between_lines(self, at: int) -> bool:
        """Returns whether a `)` more or less here may look right, yet give another program."""
        marks = self.marks
        if self.surplus >= 0:
            return self.surplus > 0 and marks[at].starts_line
        return marks[at].kind == Token.CLOSE and marks[at + _run_length(marks, at)].starts_line

    def _start(self) -> _Path:
        outside = Mark(Token.OPEN, -1, -1, -1)
        nest = Nest(None, self._top, outside, False)
        if self._starts_inside:
            header = Mark(Token.OPEN, -2, -2, -1)
            header.indent = min(self.marks[0].indent, 0)
            nest = Nest(nest, MODULE, header, False)
            nest.child_indent = max(self.marks[0].indent, 0)
        return _Path(nest, self.surplus)

    def _read_as_written(self) -> int:
        """Returns the cost of the text as it is, and notes where it is odd and first rejected."""
        path = self._start()
        oddest = 0
        for at, mark in enumerate(self.marks):
            before = path.cost
            self._take(path, mark)
            if at + 1 == self.tail:
                is_whole = (
                    mark.kind == Token.KEYWORD and (mark.shape or MISSPELLED) is not MISSPELLED
                )
                self.cost_before_tail = path.cost if is_whole else before
                self.nest_at_tail = path.nest.copy()
            if path.cost > before + _BARELY_ODD:
                for earlier in range(max(at - _SHOWS_WITHIN, 0), at + 1):
                    self._is_before_oddity[earlier] = True
            if before < UNGRAMMATICAL <= path.cost:
                self._first_fault = at
            elif before < UNGRAMMATICAL and path.cost - before > oddest + _ODDER:
                oddest, self._focus = path.cost - before, at
        self.trail_as_written = path.trail
        return path.cost

    def _places(self, most_steps: int, symptom: int) -> tuple[int, int]:
        """Returns the first and last marks at which the first slip is looked for.

        It is no later than the first fault. A long text with no indentation is tried only in part.
        """
        marks = self.marks
        last = self._first_fault
        if marks[last].kind == Token.OPEN and marks[last].shape is None:
            last += 1
        width = most_steps // _STEPS_FOR_A_PLACE
        if not self.surplus and self.cost_as_written < UNGRAMMATICAL:
            near = bisect_left(marks, symptom, key=_start_of)
            return near - width // 8, min(near + width // 16, last)
        if marks[0].indent != UNKNOWN:
            return 0, last
        if last > width:
            self.is_complete = False
            if marks[last].kind == Token.END or marks[last].kind == Token.CLOSE:
                last = min(last, self._focus + width // 4)
        return last - width, last

    def _take(self, path: _Path, mark: Mark) -> None:
        self.steps += 1
        if mark.kind != Token.END:
            path.take(mark)
        elif (path.nest.shape is not MODULE) if self._ends_inside else path.nest.parent:
            path.note(Oddity.UNGRAMMATICAL)

    def _can_go_on(self, path: _Path, at: int, last: int) -> bool:
        if path.owed_depth is not None:
            is_near = at - path.readings[0].slips[-1].at < _LONGEST_MOVE
            return (
                is_near and at + 1 < len(self.marks) and self.marks[at + 1].depth >= path.owed_depth
            )
        return path.slips > 0 or at < last

    def _branch(self, path: _Path, at: int, paths: list[_Path], is_place: bool) -> None:
        """Adds the paths that make an edit here."""
        mark, nest = self.marks[at], path.nest
        if not (is_place or _may_show_late(nest, mark)):
            return
        if path.is_pending() or path.next > at or _is_hopeless(path, paths):
            return
        is_close = mark.kind == Token.CLOSE
        follows_close = at > 0 and self.marks[at - 1].kind == Token.CLOSE and not mark.starts_line
        form = mark.shape.form if mark.shape is not None else UNKNOWN
        is_bare = mark.kind == Token.KEYWORD and mark.shape is not None
        can_close = at > 0 and not nest.is_flat and nest.parent is not None
        if can_close and (mark.starts_line or not is_close):
            self._try(path, Move.ADD_CLOSE, at, 1, paths)
            if 1 < path.surplus <= _MOST_CLOSERS:
                self._try(path, Move.ADD_CLOSE, at, path.surplus, paths)
        if is_close:
            if not follows_close:
                self._try(path, Move.DROP_CLOSE, at, 1, paths)
                if path.surplus < -1 and _run_length(self.marks, at) >= -path.surplus:
                    self._try(path, Move.DROP_CLOSE, at, -path.surplus, paths)
            if _run_length(self.marks, at) == 1:
                self._try(path, Move.DROP_CLOSE, at, 0, paths)
            if nest.is_flat:
                self._try(path, Move.CLOSE_TO_END, at, 1, paths)
        elif mark.kind == Token.OPEN:
            self._try(path, Move.DROP_OPEN, at, 1, paths)
        elif is_bare and form != Form.END:
            self._try(path, Move.ADD_OPEN, at, 1, paths)
        if is_bare and form >= Form.FIRST_ARM:
            self._try(path, Move.DROP_WORD, at, 0, paths)
        is_code = Form.PLAIN <= form <= Form.BRANCHING
        if nest.is_flat and (is_close or form >= Form.PLAIN):
            self._try(path, Move.ADD_END, at, 0, paths)
            ends = _outdented_past(nest, mark)
            if ends > 1 and abs(path.surplus) < self._most_slips - path.slips:
                self._make(path, Move.ADD_END, at, ends, paths)
            if is_code and nest.shape.name == "if" and nest.arms < 2 and nest.results:
                self._try(path, Move.ADD_ELSE, at, 0, paths)
        elif is_code and nest.shape.name == "if" and nest.arms < 2:
            self._try(path, Move.ADD_ELSE_ARM if nest.arms else Move.ADD_THEN_ARM, at, 1, paths)

    def _try(self, path: _Path, move: int, at: int, count: int, paths: list[_Path]) -> None:
        """Makes the move as a slip by itself, and as one with a partner that keeps the balance."""
        mark = self.marks[at]
        leeway = self._most_slips - path.slips - 1
        closes = move == Move.ADD_CLOSE or move == Move.DROP_OPEN
        surplus = path.surplus + (-count if closes else count)
        is_half = move == Move.DROP_CLOSE and count == 0
        if abs(surplus) <= leeway and not is_half:
            self._make(path, move, at, count, paths).surplus = surplus
        if abs(path.surplus) > leeway or count > 1:
            return
        if not _opens_arm(move) and not self._is_before_oddity[at]:
            return
        if is_half or move == Move.ADD_OPEN or _opens_arm(move):
            other = self._make(path, move, at, 1, paths)
            other.owed_depth = mark.depth - 1 if is_half else mark.depth
            form = other.nest.shape.form
            if is_half:
                other.note(Oddity.CLOSE_MOVED)
            elif move == Move.ADD_OPEN and (form == Form.BLOCK or form == Form.BRANCHING):
                other.note(Oddity.BLOCK_LACKS_BOTH)
        elif move == Move.ADD_CLOSE or (move == Move.DROP_OPEN and mark.shape is None):
            opener = at if move == Move.DROP_OPEN else mark.opener
            closer = self.marks[opener].closer if opener >= 0 else -1
            if at < closer < at + _LONGEST_MOVE:
                other = self._make(path, move, at, 1, paths)
                if move == Move.ADD_CLOSE:
                    other.note(Oddity.CLOSE_MOVED)
                other.drops_at = other.readings[0].slips[-1].partner = closer

    def _make(self, path: _Path, move: int, at: int, count: int, paths: list[_Path]) -> _Path:
        mark = self.marks[at]
        other = path.branch()
        other.note(Oddity.SLIP)
        other.note(_RULES[move])
        _weigh_place(other, self.marks, move, at)
        self.steps += 2
        cost, trail = other.cost, other.trail
        if move == Move.ADD_CLOSE:
            for _ in range(count - 1):
                other.close()
        slip = NestingSlip(move, at, count, other.nest)
        other.readings = [
            Reading(r.cost, r.meaning, [*r.slips, slip], r.trail) for r in path.readings
        ]
        other.slips += 1
        other.next = at + (max(count, 1) if move >= Move.ADD_OPEN else 0)
        if move == Move.ADD_CLOSE:
            other.close()
            last = self.marks[at - 1]
            if mark.starts_line and slip.opener.line == last.line and count == path.surplus:
                _forgive_unfinished(other, slip, last, cost, trail)
        elif move == Move.ADD_END or move == Move.CLOSE_TO_END or move == Move.ADD_ELSE:
            other.divide(ELSE if move == Move.ADD_ELSE else END)
            for _ in range(count - 1):
                slip.outer.append(other.nest.mark)
                other.divide(END)
        elif _opens_arm(move):
            arm = Mark(Token.OPEN, mark.start, mark.start, mark.opener)
            arm.indent = path.nest.mark.indent
            other.open(arm, THEN if move == Move.ADD_THEN_ARM else ELSE)
        elif mark.shape is not None and move == Move.ADD_OPEN:
            other.open(mark, mark.shape)
        elif mark.shape is not None and move == Move.DROP_OPEN:
            other.take(_without_paren(mark))
        paths.append(other)
        return other

    def _pay(self, path: _Path, at: int, paths: list[_Path]) -> None:
        """Adds the path that completes a slip with a `)` here."""
        last = path.readings[0].slips[-1]
        earliest = last.at + (2 if last.move == Move.DROP_CLOSE else 1)
        if self.marks[at].depth != path.owed_depth or at < earliest:
            return
        self.steps += 2
        other = path.branch()
        slip = NestingSlip(last.move, last.at, 1, other.nest)
        slip.partner = at
        other.readings = [
            Reading(r.cost, r.meaning, [*r.slips[:-1], slip], r.trail) for r in path.readings
        ]
        other.close()
        paths.append(other)


def _may_show_late(nest: Nest, mark: Mark) -> bool:
    """Returns whether an arm or an `end` may be missing before a mark, though nothing is odd."""
    if not nest.is_flat:
        return nest.shape.form == Form.BRANCHING
    is_level = mark.starts_line and mark.indent == nest.mark.indent
    return is_level or (
        nest.shape.form == Form.BRANCHING and (nest.results != 0 or mark.follows_gap)
    )


def _forgive_unfinished(
    path: _Path, slip: NestingSlip, last: Mark, cost: int, trail: Trail
) -> None:
    """Takes a path back to an earlier cost and trail, if it has closed a line that is being typed.

    Such a line breaks the grammar, which says nothing against closing it.
    """
    lacks_keyword = last.kind == Token.OPEN and last.shape is None
    if lacks_keyword or path.cost >= cost + UNGRAMMATICAL:
        slip.is_unfinished = True
        path.cost, path.trail = cost - UNGRAMMATICAL if lacks_keyword else cost, trail
        path.nest.values = UNKNOWN


def _outdented_past(innermost: Nest, mark: Mark) -> int:
    """Counts the open flat constructs that a line is too far left to be in, or to belong to."""
    if not mark.starts_line or mark.indent == UNKNOWN:
        return 0
    is_divider = mark.shape is not None and mark.shape.form >= Form.LATER_ARM
    least = mark.indent + 1 if is_divider else mark.indent
    count = 0
    nest: Nest | None = innermost
    while nest is not None and nest.is_flat and nest.mark.indent >= least and count < _MOST_CLOSERS:
        count += 1
        nest = nest.parent
    return count


def _is_hopeless(path: _Path, paths: list[_Path]) -> bool:
    """Returns whether an edit would leave a path far behind one that has made its own."""
    for other in paths:
        is_done = other.slips > path.slips and other.surplus == 0 and not other.is_pending()
        if is_done and path.cost + SLIP > other.cost + _FAR_BEHIND:
            return True
    return False


def _opens_arm(move: int) -> bool:
    return move == Move.ADD_THEN_ARM or move == Move.ADD_ELSE_ARM


def _without_paren(mark: Mark) -> Mark:
    bare = Mark(Token.KEYWORD, mark.start, mark.end, mark.opener)
    is_word = mark.shape is not None and mark.shape.name == "?"
    bare.shape = None if is_word else mark.shape
    bare.label, bare.starts_line, bare.indent = mark.label, mark.starts_line, mark.indent
    return bare


def _run_length(marks: list[Mark], at: int) -> int:
    """Counts the `)` from one on, along its line, but no more than can matter."""
    end = at + 1
    while marks[end].kind == Token.CLOSE and not marks[end].starts_line:
        end += 1
        if end - at > _MOST_CLOSERS:
            break
    return end - at


def _weigh_place(path: _Path, marks: list[Mark], move: int, at: int) -> None:
    """Notes what speaks against making an edit at this mark rather than at another."""
    mark = marks[at]
    if move == Move.DROP_WORD and mark.shape is not marks[at - 1].shape:
        path.note(Oddity.WORD_NOT_REPEATED)
    elif move == Move.DROP_OPEN and mark.shape is not None:
        path.note(Oddity.OPEN_HAS_A_KEYWORD)
        if at < mark.closer <= at + 2 and not marks[mark.closer].starts_line:
            path.note(Oddity.OPEN_IS_CLOSED_AT_ONCE)
    elif move == Move.ADD_CLOSE or move == Move.ADD_END:
        if mark.kind == Token.CLOSE:
            if move == Move.ADD_END and mark.indent == UNKNOWN and mark.starts_line:
                path.note(Oddity.NO_GAP_FOR_THE_END)
        elif path.nest.shape.form > Form.PLAIN:
            if not mark.starts_line:
                path.note(Oddity.BLOCK_ENDS_MID_LINE)
            elif not mark.follows_gap and not _shows_an_end(path.nest, marks, at):
                path.note(Oddity.NO_GAP_FOR_THE_END)


def _shows_an_end(nest: Nest, marks: list[Mark], at: int) -> bool:
    """Returns whether a line is further left than the one before, or a flat body is over there."""
    mark = marks[at]
    if mark.indent != UNKNOWN and (not nest.is_flat or mark.indent != nest.child_indent):
        return True
    is_over = nest.is_dead or nest.has_looped
    return nest.is_flat and (is_over or (mark.shape or MISSPELLED).form == Form.END)


def _survivors(paths: list[_Path]) -> list[_Path]:
    """Merges equal states, and keeps the best paths for each number of slips and parentheses."""
    paths.sort(key=_cost_of_path)
    kept: list[_Path] = []
    classes: dict[int, list[_Path]] = {}
    lowest = [UNGRAMMATICAL * UNGRAMMATICAL] * 4  # by the number of slips
    for path in paths:
        if path.slips and path.cost > lowest[path.slips - 1] + SLIP + 2 * _FAR_BEHIND:
            continue
        lowest[path.slips] = min(lowest[path.slips], path.cost)
        is_pending = path.is_pending()
        rivals = classes.setdefault(
            path.surplus * 16 + path.slips * 2 + (1 if is_pending else 0), []
        )
        if rivals and path.cost > rivals[0].cost + _FAR_BEHIND + (SLIP if is_pending else 0):
            continue
        twin = _twin(path, rivals)
        if twin is not None:
            twin.absorb(path)
        elif len(rivals) < _MOST_OF_A_CLASS:
            rivals.append(path)
            kept.append(path)
    return kept


def _twin(path: _Path, rivals: list[_Path]) -> _Path | None:
    nest = path.nest
    for other in rivals:
        if (
            other.nest.mark is nest.mark
            and other.emitted == path.emitted
            and other.nest.reading is nest.reading
            and not path.is_pending()
            and other.nest.key() == nest.key()
        ):
            return other
    return None


def _likeliest(readings: list[Reading]) -> list[Reading]:
    """Returns the likeliest readings, of which at most half mean the same."""
    readings.sort(key=_rank_of_reading)
    kept: list[Reading] = []
    alike: dict[int, int] = {}
    for reading in readings:
        alike[reading.meaning] = alike.get(reading.meaning, 0) + 1
        if alike[reading.meaning] <= _MOST_READINGS // 2 and len(kept) < _MOST_READINGS:
            kept.append(reading)
    return kept


def _cost_of_path(path: _Path) -> int:
    return path.cost


def _rank_of_reading(reading: Reading) -> int:
    """Returns a key that sorts by cost, and then puts last the readings that add a `(`."""
    adds_open = bool(reading.slips) and reading.slips[-1].move == Move.ADD_OPEN
    return 2 * reading.cost + (1 if adds_open else 0)


def _start_of(mark: Mark) -> int:
    return mark.start
