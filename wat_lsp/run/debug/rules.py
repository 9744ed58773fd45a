"""One breakpoint: where it is, what its rule says, and the hits that it has had."""

import re
from bisect import bisect_left
from typing import Final

from wat_lsp.diagnostics.wording import quote
from wat_lsp.run.debug.machine import Trigger
from wat_lsp.run.debug.records import Reason, Refused, Rule, Watched
from wat_lsp.run.debug.sieve import NEVER, Tally
from wat_lsp.run.debug.stepped import Spot, SteppedModule

_HIT_COUNT: Final = re.compile(r"\s*(==?|[<>]=?|%|)\s*([1-9][0-9]{0,17})\s*")


class Breakpoint:
    """A breakpoint or a watchpoint. A hit counts once, however often a replay passes it.

    A watchpoint is hit at the instruction after the write, and its condition is read in `scope`.
    Raises Refused.
    """

    def __init__(
        self,
        reason: Reason,
        place: list[Spot] | Watched,
        rule: Rule,
        scope: SteppedModule | None = None,
    ) -> None:
        self.reason = reason
        self.rule = rule
        self.watched = place if isinstance(place, Watched) else None
        self.chosen: list[int] = []  # the times of the hits at which the hit count has stopped
        self._wanted = _hit_numbers(rule.hit_count)
        self.counts = bool(rule.hit_count or rule.message)  # so no hit may be taken twice
        self.tally = Tally(wanted=self._next_wanted(0) if self.counts else 0)
        if isinstance(place, Watched):
            assert scope is not None
            self.triggers = [self._trigger(place, scope, None)]
        else:
            self.triggers = [self._trigger(one, one.stepped, one.site.function) for one in place]

    def count(self, time: int) -> bool:
        """Counts a hit unless it is counted already, and returns whether it is new and chosen."""
        tally = self.tally
        if time <= tally.latest:
            return False
        tally.latest, tally.hits = time, tally.hits + 1
        if tally.hits != tally.wanted:
            return False
        tally.wanted = self._next_wanted(tally.hits)
        if not self.rule.message:
            self.chosen.append(time)
        return True

    def first_chosen(self, time: int) -> int | None:
        """Returns the earliest time, from this one on, at which the hit count has stopped."""
        at = bisect_left(self.chosen, time)
        return self.chosen[at] if at < len(self.chosen) else None

    def last_chosen(self, time: int) -> int:
        """Returns the latest such time before this one, or 0."""
        at = bisect_left(self.chosen, time)
        return self.chosen[at - 1] if at else 0

    def _next_wanted(self, hits: int) -> int:
        later = self._wanted[bisect_left(self._wanted, hits + 1) :]
        return later[0] if later else NEVER

    def _trigger(
        self, place: Spot | Watched, scope: SteppedModule, function: int | None
    ) -> Trigger:
        text, declarations = self.rule.condition, scope.declarations
        condition = declarations.expression(function, text, is_condition=True) if text else None
        return Trigger(place, self.tally, condition, scope)


def _hit_numbers(hit_count: str) -> range:
    """Returns the hits that a hit count chooses. Raises Refused."""
    most = NEVER - 1
    found = _HIT_COUNT.fullmatch(hit_count or ">=1")
    if not found:
        raise Refused(f"{quote(hit_count)} is no hit count: write `5`, `>= 5` or `% 5`")
    number = int(found[2])
    return {
        ">": range(number + 1, most),
        ">=": range(number, most),
        "<": range(1, number),
        "<=": range(1, number + 1),
        "%": range(number, most, number),
    }.get(found[1], range(number, number + 1))
