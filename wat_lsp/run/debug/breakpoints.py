"""A session's breakpoints, and whether each one stops the program when it is reached."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Final

from wat_lsp.diagnostics.wording import quote
from wat_lsp.run.debug.debuggee import Debuggee
from wat_lsp.run.debug.expressions import Expression
from wat_lsp.run.debug.inspection import Inspector
from wat_lsp.run.debug.machine import NO_FLAGS, Flags, Machine, Moment
from wat_lsp.run.debug.records import Evaluate, Reason, Refused, Rule, Stopped, TextRange
from wat_lsp.run.instrumenting.sites import StopSite
from wat_lsp.run.records import Write

Found = list[StopSite] | TextRange | str  # as `Debuggee.breakpoint` gives
_HIT_TESTS: Final[dict[str, Callable[[int, int], bool]]] = {
    "": operator.eq, "=": operator.eq, "==": operator.eq, ">": operator.gt, ">=": operator.ge,
    "<": operator.lt, "<=": operator.le, "%": lambda hits, period: hits % period == 0,
}  # fmt: skip
_HIT_COUNT: Final = re.compile(r"\s*([=<>%]*)\s*([1-9][0-9]{0,17})\s*")
_INTERPOLATION: Final = re.compile(r"\{([^{}]+)\}")


class _Breakpoint:
    """One breakpoint and its hits. A hit counts once, however often a replay passes it."""

    def __init__(
        self, debuggee: Debuggee, reason: Reason, sites: list[StopSite], rule: Rule
    ) -> None:
        self.reason = reason
        self.rule = rule
        self.sites = [site.number for site in sites]
        self.conditions: dict[int, Expression] = {}  # by function, since a line can have several
        for function in {site.function for site in sites} if rule.condition else ():
            own = [site.number for site in sites if site.function == function]
            self.conditions[function] = Expression(
                debuggee.declarations, function, rule.condition, own
            )
        self._hit_count = _HIT_COUNT.fullmatch(rule.hit_count)
        if rule.hit_count and not (self._hit_count and self._hit_count[1] in _HIT_TESTS):
            raise Refused(f"{quote(rule.hit_count)} is no hit count: write `5`, `>= 5` or `% 5`")
        self.latest_hit = 0
        self._hits = 0
        self._chosen: set[int] = set()  # the times of the hits that the hit count has chosen

    def count(self, time: int) -> None:
        self.latest_hit, self._hits = time, self._hits + 1
        if self._hit_count and _HIT_TESTS[self._hit_count[1]](self._hits, int(self._hit_count[2])):
            self._chosen.add(time)

    def is_chosen(self, time: int) -> bool:
        return self._hit_count is None or time in self._chosen


class Breakpoints:
    def __init__(self, debuggee: Debuggee, write: Write) -> None:
        self.flags = NO_FLAGS
        self._debuggee = debuggee
        self._write = write
        # A client sends all of a source's again when one changes, and the others keep their hits.
        self._groups: dict[tuple[Reason, str], dict[tuple[object, ...], _Breakpoint]] = {}
        self._at_start: dict[tuple[Reason, str], bool] = {}
        self._by_site: dict[int, list[_Breakpoint]] = {}

    @property
    def stops_at_start(self) -> bool:
        return any(self._at_start.values())

    def replace(
        self, reason: Reason, source: str, wanted: Sequence[tuple[Found, Rule]]
    ) -> list[TextRange | str]:
        """Sets the breakpoints of a kind and a source. Returns each one's range, or its fault."""
        earlier, group = self._groups.get((reason, source), {}), {}
        answers: list[TextRange | str] = []
        for found, rule in wanted:
            if not isinstance(found, list):
                is_ruled = isinstance(found, TextRange) and rule != Rule()
                answers.append("an assertion takes only a plain breakpoint" if is_ruled else found)
                continue
            key = (rule, *[site.number for site in found])
            try:
                group[key] = earlier.get(key) or _Breakpoint(self._debuggee, reason, found, rule)
                answers.append(self._debuggee.places.place(found[0]))
            except Refused as refusal:
                answers.append(str(refusal))
        self._groups[reason, source] = group
        self._at_start[reason, source] = any(
            isinstance(found, TextRange) and rule == Rule() for found, rule in wanted
        )
        self._index()
        return answers

    def reach(self, machine: Machine, now: Moment, is_searching: bool = False) -> Stopped | None:
        """Returns the stop that the breakpoints here ask for, after counting and logging the hit.

        A search of the past neither counts nor logs.
        """
        stop = None
        for one in self._by_site.get(now.site.number, ()):
            try:
                condition = one.conditions.get(now.site.function)
                if condition and not Inspector(self._debuggee, machine).holds(condition, now):
                    continue
            except Refused as refusal:
                stop = Stopped(one.reason, f"the condition failed: {refusal}")
                continue
            is_new = not is_searching and now.time > one.latest_hit
            if is_new:
                one.count(now.time)
            if one.is_chosen(now.time) and not one.rule.message:
                stop = stop or Stopped(one.reason)
            elif one.is_chosen(now.time) and is_new:
                spell = partial(_interpolate, Inspector(self._debuggee, machine))
                line = _INTERPOLATION.sub(spell, one.rule.message)
                self._write("stdout", f"{line}\n".encode(errors="replace"))
        return stop

    def _index(self) -> None:
        every = [one for group in self._groups.values() for one in group.values()]
        self._by_site = defaultdict(list)
        for one in every:
            for site in one.sites:
                self._by_site[site].append(one)
        sites = self._by_site.items()
        self.flags = Flags(
            {site: all(one.conditions for one in there) for site, there in sites},
            [condition for one in every for condition in one.conditions.values()],
        )


def _interpolate(inspector: Inspector, found: re.Match[str]) -> str:
    try:
        return inspector.evaluate(Evaluate(found[1])).value
    except Refused as refusal:
        return f"<{refusal}>"
