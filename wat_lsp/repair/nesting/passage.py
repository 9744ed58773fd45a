"""Searches a passage of text for one slip in its nesting, or else two, and proposes the repairs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Final

from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.evidence import FAIR, HORIZON, MARGIN, Evidence, Oddity, Sign, Slip
from wat_lsp.repair.nesting.marks import read_marks
from wat_lsp.repair.nesting.readings import SLIP, Move, NestingSlip, Reading, Search
from wat_lsp.repair.nesting.shapes import CORE, ELSE, END, MISSPELLED, UNKNOWN, Grammar
from wat_lsp.repair.nesting.tail import gaps_at_tail, open_at_tail
from wat_lsp.repair.nesting.walk import UNGRAMMATICAL, Nest, Trail, evidence_of
from wat_lsp.repair.nesting.wording import Wording
from wat_lsp.repair.work import Work
from wat_lsp.syntax.source import Range

_WORK_FOR_A_STEP: Final = 8
# Less than it takes, so that a long walk leaves enough to try its likeliest readings.
_CHARGE_FOR_A_STEP: Final = 2
# Text that parses is mended only if that makes it this much less odd.
_LEAST_GAIN: Final = int(FAIR)
_MOST_GAINS: Final = 4
# With more readings than this, a rival may have been left out.
_FEW_READINGS: Final = 4
_OF_LAYOUT: Final = (Oddity.OUTDENTED, Oddity.MISALIGNED, Oddity.EMPTY_BLOCK)


@dataclass
class Passage:
    """The text to search: whole lists, with their first line's indentation.

    Its offsets are those of a candidate.
    """

    text: str
    start: int
    work: Work
    code: str  # of the error that is being explained
    symptom: int  # where that error is
    may_parse: bool = False  # whether a `)` in the wrong place could cause it in text that parses
    grammar: Grammar = CORE
    analysis: Analysis | None = None
    # Where `(module` is, and whether the text starts or ends inside it.
    module: int = 0
    starts_inside: bool = False
    ends_inside: bool = False
    follows_lone_closer: bool = False


def mend_nesting(passages: list[Passage]) -> Iterator[Candidate]:
    """Proposes the repairs of whichever passage explains the error best, trying the first first."""
    best: tuple[_PassageSearch, list[Reading]] | None = None
    searches = [_PassageSearch(one) for one in passages]
    alone = searches[-1]
    for most_slips, search in product((1, 2), searches):
        if most_slips == 2 and alone.cost_if_unfinished() <= 2 * SLIP and not alone.is_level():
            break
        if best is not None and best[1][0].cost < UNGRAMMATICAL:
            is_rival = most_slips == 2 and search is best[0] and _may_be_two(best[1][0])
            if not is_rival:
                continue
        readings = search.readings(most_slips)
        if readings and (best is None or _is_better(readings[0], best[1][0], search is best[0])):
            best = search, readings
    if alone.may_be_unfinished(best[1][0] if best else None):
        yield from alone.unfinished()
        if not alone.is_level() or (best is not None and alone.closes_several(best[1][0])):
            return
    # Closing a line that is still being typed would only bring more errors to light.
    if best is not None and not any(slip.is_unfinished for slip in best[1][0].slips):
        yield from best[0].candidates(best[1])


def _is_better(reading: Reading, other: Reading, is_same_text: bool) -> bool:
    """Compares two readings: those of different texts only by how often they break the grammar."""
    if is_same_text:
        return reading.cost <= other.cost
    return reading.cost // UNGRAMMATICAL < other.cost // UNGRAMMATICAL


def _layout(trail: Trail) -> float:
    """Returns the cost of what is odd in a reading's layout."""
    return sum(row.cost * count for row, count in evidence_of(trail).terms if row in _OF_LAYOUT)


def _lateness(search: Search, reading: Reading) -> int:
    """Orders readings of the same cost: an `end` amid the code, in the tail, and before an `end`.

    A body is likelier short, and one who is still typing it asks for no fix. An `end` that is
    written closes the innermost construct.
    """
    first = reading.slips[0]
    if any(slip.move != Move.ADD_END for slip in reading.slips):
        return 0
    is_before_end = (search.marks[first.at].shape or MISSPELLED).name == END.name
    return 2 if is_before_end else 1 if first.at >= search.tail else 0


def _may_get_an_else(nest: Nest) -> bool:
    return nest.shape.name == "if" and nest.arms < 2 and nest.results != 0


def _may_be_two(reading: Reading) -> bool:
    """Returns whether one slip of two edits leaves the text so odd that it may be two slips."""
    slip = reading.slips[0]
    is_double = slip.partner >= 0 or slip.count == 2
    return is_double and not slip.is_unfinished and reading.cost > 2 * SLIP - MARGIN


class _PassageSearch:
    """The search of one passage, which is read only when its readings are first asked for."""

    def __init__(self, passage: Passage) -> None:
        self._passage = passage
        self._search: Search | None = None
        self._has_readings = False

    def cost_if_unfinished(self) -> int:
        """Returns how odd the text is if it is right so far. Being unfinished counts as a slip."""
        search = self._search
        if search is None or search.surplus < 0 or not open_at_tail(search):
            return UNGRAMMATICAL
        if not search.is_complete and search.cost_before_tail > SLIP:
            return UNGRAMMATICAL  # the slip may be in the part that was not searched
        return search.cost_before_tail + SLIP

    def may_be_unfinished(self, rival: Reading | None) -> bool:
        """Returns whether it is likelier than a reading, or as likely as an earlier `end`."""
        cost = self.cost_if_unfinished()
        if self._search is None or cost >= UNGRAMMATICAL or rival is None:
            return cost < UNGRAMMATICAL
        first = rival.slips[0]
        ends_earlier = first.move == Move.ADD_END and first.at < self._search.tail
        return cost < rival.cost or (cost == rival.cost and (ends_earlier or bool(first.outer)))

    def closes_several(self, reading: Reading) -> bool:
        """Returns whether a reading only closes constructs, some of them in the tail."""
        assert self._search is not None
        slips = reading.slips
        only_closes = all(slip.move in (Move.ADD_END, Move.ADD_CLOSE) for slip in slips)
        is_several = len(slips) > 1 or bool(slips[0].outer)
        return only_closes and is_several and slips[-1].at >= self._search.tail

    def is_level(self) -> bool:
        """Returns whether an open body is not indented, so that it may have ended at any line."""
        assert self._search is not None
        flat = [nest for nest in open_at_tail(self._search) if nest.is_flat]
        is_level = any(UNKNOWN < nest.child_indent <= nest.mark.indent for nest in flat)
        return is_level or self._search.marks[0].indent == UNKNOWN

    def unfinished(self) -> Iterator[Candidate]:
        """Proposes to close what is open, if an editor has not done that."""
        gaps = gaps_at_tail(self._search) if self._search else []
        if not gaps:
            return
        candidate = self._wording(self._passage.code).unclosed(gaps)
        evidence = Sign.NESTING_IS_BROKEN + Slip.NOT_CLOSED_YET
        evidence += Sign.BODY_NOT_INDENTED.when(self.is_level())
        yield replace(candidate, evidence=evidence, may_reveal=True, in_hand=self._in_hand())

    def readings(self, most_slips: int) -> list[Reading]:
        passage, work = self._passage, self._passage.work
        if self._search is None:
            if not work.spend(len(passage.text)):
                return []
            marks = read_marks(passage.text, passage.grammar, passage.analysis)
            top = passage.grammar.top
            self._search = Search(marks, top, passage.starts_inside, passage.ends_inside)
        search = self._search
        faults = search.cost_as_written // UNGRAMMATICAL
        is_odd = passage.may_parse and search.cost_as_written >= _LEAST_GAIN
        if not (search.surplus or faults or is_odd):
            return []
        if most_slips > 1 and not (search.surplus or faults > 1 or (faults and self._has_readings)):
            return []
        before = search.steps
        most_steps = work.budget // _WORK_FOR_A_STEP - (before if most_slips > 1 else 0)
        if most_steps <= 0:
            return []
        readings = search.readings(most_slips, most_steps, passage.symptom - passage.start)
        work.charge(min(search.steps - before, most_steps) * _CHARGE_FOR_A_STEP)
        readings = [one for one in readings if search.surplus or self._gain(one) >= _LEAST_GAIN]
        readings.sort(key=lambda one: (one.cost, _lateness(search, one)))
        self._has_readings = bool(readings)
        work.ran_out = work.ran_out or not (readings or search.is_complete)
        return readings

    def candidates(self, readings: list[Reading]) -> Iterator[Candidate]:
        """Words the readings. What is odd in each counts only beyond what is odd in the best."""
        passage, search = self._passage, self._search
        assert search is not None
        best, worst = readings[0], readings[-1]
        is_broken = search.surplus != 0 or search.cost_as_written >= UNGRAMMATICAL
        wording = self._wording(passage.code if is_broken else "")
        is_indented = search.marks[0].indent != UNKNOWN
        shared: Evidence = Sign.NESTING_IS_BROKEN
        if not is_broken:
            gains = min(self._gain(best) // _LEAST_GAIN, _MOST_GAINS)
            is_against_layout = _layout(best.trail) > _layout(search.trail_as_written)
            shared = Sign.NESTING_PARSES + Sign.LESS_ODD.times(gains).when(not is_against_layout)
        shared += evidence_of(best.trail).times(-1)
        for reading in readings:
            if reading.cost > best.cost + HORIZON:
                break
            parts = tuple(part for slip in reading.slips for part in wording.candidates(slip))
            is_shown = is_broken and is_indented and reading.cost == best.cost
            is_in_hand = is_shown and reading.slips[-1].at >= search.tail
            ends = [slip for slip in reading.slips if slip.move == Move.ADD_END]
            is_rivalled = worst.cost < reading.cost + MARGIN and worst.meaning != reading.meaning
            is_partial = not search.is_complete or (is_rivalled and len(readings) > _FEW_READINGS)
            yield replace(
                parts[0],
                title=parts[0].title if reading is best else wording.placed(parts[0]),
                edits=[edit for part in parts for edit in part.edits],
                evidence=shared
                + evidence_of(reading.trail)
                + Sign.PLACE_NOT_SHOWN.when(not all(map(wording.is_shown, ends)))
                + Sign.DELETES.when(any(map(self._deletes, reading.slips)))
                + Sign.SEARCH_CUT_SHORT.when(is_partial),
                may_reveal=is_broken,
                meaning=f"nesting {reading.meaning}",
                parts=parts if len(parts) > 1 else (),
                in_hand=self._in_hand() if is_in_hand else (),
            )

    def _wording(self, code: str) -> Wording:
        passage = self._passage
        assert self._search is not None
        wording = Wording(passage.text, self._search, passage.start, passage.module, code)
        wording.closes_alone = passage.follows_lone_closer
        return wording

    def _in_hand(self) -> tuple[Range, ...]:
        """Returns the tail, and the heads of what may still get operands or an arm there."""
        search, base = self._search, self._passage.start
        assert search is not None
        ranges = [(search.marks[search.tail - 1].end, search.marks[-1].end)]
        nests = open_at_tail(search)
        heads = [one.mark for one in nests if one.holds_operands() or _may_get_an_else(one)]
        ranges += [(mark.start, mark.end) for mark in heads]
        return tuple((start + base, end + base) for start, end in ranges) if nests else ()

    def _deletes(self, slip: NestingSlip) -> bool:
        """Returns whether a slip drops an `else` or `end` that no closer stands next to."""
        assert self._search is not None
        if slip.move != Move.DROP_WORD:
            return False
        marks = [self._search.marks[slip.at + step] for step in (-1, 0, 1)]
        names = [mark.shape.name if mark.shape else "" for mark in marks]
        if names[1] == END.name:
            return names[0] != END.name and names[2] not in (END.name, ELSE.name, "")
        return names[1] == ELSE.name and ELSE.name not in (names[0], names[2])

    def _gain(self, reading: Reading) -> int:
        """Returns how much less odd a reading is than the text as written, its slips aside."""
        assert self._search is not None
        return self._search.cost_as_written - reading.cost + SLIP * len(reading.slips)
