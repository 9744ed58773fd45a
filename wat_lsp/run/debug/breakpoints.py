"""A session's breakpoints and watchpoints, and whether they stop the program where it is."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Final, NamedTuple

from wat_lsp.diagnostics.wording import quote
from wat_lsp.run.debug.inspection import Inspector
from wat_lsp.run.debug.machine import Machine, Trigger
from wat_lsp.run.debug.records import Evaluate, Reason, Refused, Rule, Stopped, TextRange, Watched
from wat_lsp.run.debug.rules import Breakpoint
from wat_lsp.run.debug.sieve import Tally
from wat_lsp.run.debug.stepped import Moment, Spot, SteppedModule
from wat_lsp.run.records import Write

Found = list[Spot] | TextRange | str  # as `Debuggee.breakpoint` gives
_Key = tuple[object, ...]
_INTERPOLATION: Final = re.compile(r"\{([^{}]+)\}")


class Hit(NamedTuple):
    """A time in the past to stop at. For a watchpoint, it is that of the write."""

    time: int
    stop: Stopped


class Search:
    """The triggers with which replays find the last hit before a time, without leaving the run."""

    def __init__(self, breakpoints: Sequence[Breakpoint], time: int) -> None:
        self.triggers: list[Trigger] = []
        self._tallies: list[tuple[Breakpoint, Tally]] = []
        for one in breakpoints:
            until = time + 1 if one.watched else time
            tally = Tally(latest=one.last_chosen(until), until=until)
            self._tallies.append((one, tally))
            if not one.counts:
                self.triggers += [trigger._replace(tally=tally) for trigger in one.triggers]

    def latest(self) -> Hit | None:
        """Returns the last hit that has been found so far."""
        hits = [
            Hit(tally.latest - 1, Stopped(one.reason, f"this writes {one.watched.name}"))
            if one.watched
            else Hit(tally.latest, Stopped(one.reason))
            for one, tally in self._tallies
            if tally.latest
        ]
        return max(hits, key=lambda hit: hit.time, default=None)


class Breakpoints:
    """All that a client has set. `write` gets the messages of logpoints."""

    def __init__(self, write: Write) -> None:
        self.triggers: Sequence[Trigger] = ()
        self._write = write
        # A client sends all of a source's again when one changes, and the others keep their hits.
        self._groups: dict[tuple[Reason, str], dict[_Key, Breakpoint]] = {}
        self._at_start: dict[tuple[Reason, str], bool] = {}
        self._every: list[Breakpoint] = []
        self._by_site: dict[tuple[SteppedModule, int], list[tuple[Breakpoint, Trigger]]] = {}

    @property
    def stops_at_start(self) -> bool:
        """Whether a breakpoint is on the debugged assertion itself."""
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
            key = (rule, *[(spot.stepped, spot.site.number) for spot in found])
            try:
                group[key] = earlier.get(key) or Breakpoint(reason, found, rule)
                answers.append(found[0].stepped.places.place(found[0].site))
            except Refused as refusal:
                answers.append(str(refusal))
        self._groups[reason, source] = group
        self._at_start[reason, source] = any(
            isinstance(found, TextRange) and rule == Rule() for found, rule in wanted
        )
        self._index()
        return answers

    def watch(self, wanted: Sequence[tuple[Watched, SteppedModule, Rule]]) -> list[str | None]:
        """Sets the watchpoints, each with its condition's scope. Returns each one's fault."""
        earlier, group = self._groups.get((Reason.WATCHPOINT, ""), {}), {}
        faults: list[str | None] = []
        for watched, scope, rule in wanted:
            key: _Key = (watched, rule)
            try:
                group[key] = earlier.get(key) or Breakpoint(Reason.WATCHPOINT, watched, rule, scope)
                faults.append(None)
            except Refused as refusal:
                faults.append(str(refusal))
        self._groups[Reason.WATCHPOINT, ""] = group
        self._index()
        return faults

    def search(self, time: int) -> Search:
        return Search(self._every, time)

    def next_chosen(self, time: int) -> int | None:
        """Returns the first time after this one at which a hit count has stopped before."""
        return min(filter(None, [one.first_chosen(time + 1) for one in self._every]), default=None)

    def reach(self, machine: Machine, now: Moment) -> Stopped | None:
        """Returns the stop that the breakpoints here ask for, after counting and logging a hit."""
        stop = None
        for one, trigger, watched in self._due(machine, now):
            try:
                condition = trigger.condition
                if condition and not Inspector(machine).holds(condition, watched):
                    continue
            except Refused as refusal:
                stop = Stopped(one.reason, f"the condition failed: {refusal}")
                continue
            if one.counts and one.count(now.time) and one.rule.message:
                spell = partial(_interpolate, Inspector(machine))
                line = _INTERPOLATION.sub(spell, one.rule.message)
                self._write("stdout", f"{line}\n".encode(errors="replace"))
            elif not one.counts or one.first_chosen(now.time) == now.time:
                stop = stop or Stopped(one.reason, _describe_write(machine, one, now))
        return stop

    def _due(
        self, machine: Machine, now: Moment
    ) -> Iterator[tuple[Breakpoint, Trigger, Watched | None]]:
        """Yields what is hit, and for a watchpoint its item in this run."""
        for one in self._groups.get((Reason.WATCHPOINT, ""), {}).values():
            if one.tally.due == now.time and (watched := machine.resolve(one.triggers[0])):
                yield one, one.triggers[0], watched
        for one, trigger in self._by_site.get((now.stepped, now.site.number), ()):
            yield one, trigger, None

    def _index(self) -> None:
        self._every = [one for group in self._groups.values() for one in group.values()]
        self.triggers = [trigger for one in self._every for trigger in one.triggers]
        self._by_site = defaultdict(list)
        for one in self._every:
            for trigger in one.triggers:
                if isinstance(spot := trigger.place, Spot):
                    self._by_site[spot.stepped, spot.site.number].append((one, trigger))


def _describe_write(machine: Machine, one: Breakpoint, now: Moment) -> str:
    if one.watched is None:
        return ""
    stepped = machine.instances[one.tally.writer].stepped
    site, source = stepped.sites[one.tally.writer_site], stepped.loaded.source
    writer = quote(stepped.places.spell(site.function, site.instr))
    file = "" if source.name == now.stepped.loaded.source.name else f" of {source.title}"
    return f"{writer} on line {stepped.places.line(site) + 1}{file} wrote {one.watched.name}"


def _interpolate(inspector: Inspector, found: re.Match[str]) -> str:
    try:
        return inspector.evaluate(Evaluate(found[1], 0)).value
    except Refused as refusal:
        return f"<{refusal}>"
