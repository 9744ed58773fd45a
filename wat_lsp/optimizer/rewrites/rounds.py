"""Takes a function's rewrites in rounds until none is left, and says what they come to."""

from bisect import bisect_right
from collections.abc import Container
from itertools import pairwise

from wat_lsp.check.context import ModuleFacts
from wat_lsp.check.module import check_function
from wat_lsp.optimizer.rewrites.find import Finder, Settled
from wat_lsp.optimizer.rewrites.record import Replacement, Rewrite, Rule, Step
from wat_lsp.wasm.code import Body, Instr
from wat_lsp.wasm.module import Func


def all_savings(
    facts: ModuleFacts, func: Func, body: Body, pinned: Container[int] = ()
) -> list[Replacement]:
    """Returns what turns a body into one that has no rewrite left.

    The instructions at the `pinned` positions stay.
    """
    rounds = _Rounds(facts, func, body, pinned)
    while rounds.take_some():  # this ends, since each rewrite makes the function shorter
        pass
    return rounds.outcome()


class _Rounds:
    """A copy of a body that takes rewrites, and knows where each instruction was written."""

    def __init__(self, facts: ModuleFacts, func: Func, body: Body, pinned: Container[int]) -> None:
        self._facts = facts
        self._func = func
        self._written = body.instrs
        self._pinned = pinned
        self._copies = [instr.copy() for instr in body.instrs]  # since checking writes on them
        self._body = Body(body.locals, self._copies)
        # The written position that each instruction comes from.
        self._origins = {instr: position for position, instr in enumerate(self._copies)}
        self._refused: set[tuple[Rule, Instr]] = set()
        self._rule = Rule.DEAD_CODE
        self._settled: Settled = set()

    def take_some(self) -> bool:
        """Takes the rewrites of one round. Returns whether there were any."""
        finder = Finder(self._facts.module, self._func, self._body)
        apart = _best_apart(finder.next_round(self._rule, self._is_allowed, self._settled))
        # Together they may take away every write that validation wants of a non-null local.
        if apart and not self._take(apart) and not self._take(apart[:1]):
            self._refused.add((apart[0].rule, self._body.instrs[apart[0].site]))
            check_function(self._facts, self._func, self._body, "")
        return bool(apart)

    def outcome(self) -> list[Replacement]:
        """Returns a replacement for each gap between the instructions that no round touched."""
        instrs, origins = self._body.instrs, [self._origins[one] for one in self._body.instrs]
        untouched = [
            (at, origin) for at, origin in enumerate(origins) if instrs[at] is self._copies[origin]
        ]
        return [
            Replacement(
                self._written,
                range(before + 1, after),
                [Step.of(instrs, at)._replace(origin=origins[at]) for at in range(first + 1, stop)],
            )
            for (first, before), (stop, after) in pairwise([(-1, -1), *untouched])
            if before + 1 < after
        ]

    def _is_allowed(self, rewrite: Rewrite) -> bool:
        instrs = self._body.instrs
        return (rewrite.rule, instrs[rewrite.site]) not in self._refused and not any(
            self._origins[instrs[position]] in self._pinned for position in rewrite.removed
        )

    def _take(self, rewrites: list[Rewrite]) -> bool:
        """Takes rewrites that are in order and apart, if the result is valid."""
        old, origins = self._body.instrs, self._origins
        body = Body(self._body.locals, list(old))
        for rewrite in reversed(rewrites):
            replaced = rewrite.replaced
            body.instrs[replaced.start : replaced.stop] = [step.instr for step in rewrite.steps]
            origins.update({step.instr: origins[old[step.origin]] for step in rewrite.steps})
        if check_function(self._facts, self._func, body, ""):
            return False
        self._body, self._rule = body, rewrites[0].rule
        return True


def _best_apart(found: list[Rewrite]) -> list[Rewrite]:
    """Returns, in order, the rewrites that save the most together without overlapping."""
    found = sorted(found, key=lambda one: one.replaced.stop)
    stops = [one.replaced.stop for one in found]
    before = [bisect_right(stops, one.replaced.start) for one in found]  # how many end before each
    best = [0]  # by the count of those to choose from
    for rewrite, count in zip(found, before, strict=True):
        best.append(max(best[-1], best[count] + rewrite.saved))
    chosen: list[Rewrite] = []
    count = len(found)
    while count:
        count -= 1
        if best[count + 1] > best[count]:
            chosen.append(found[count])
            count = before[count]
    return chosen[::-1]
