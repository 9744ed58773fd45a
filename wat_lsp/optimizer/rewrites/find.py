"""Finds the rewrites that make a function shorter: all of them, or those at a few instructions."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import compress, groupby
from sys import maxsize
from typing import Final

from wat_lsp.optimizer.convert import lift
from wat_lsp.optimizer.effects import PassContext
from wat_lsp.optimizer.passes.liveness import find_dead_writes
from wat_lsp.optimizer.passes.propagate import find_needless_writes
from wat_lsp.optimizer.rewrites.bench import Bench
from wat_lsp.optimizer.rewrites.record import Rewrite, Rule
from wat_lsp.optimizer.rewrites.rules import APPLICATIONS, simplify_with_user
from wat_lsp.wasm.code import NO_HINT, Body, Instr
from wat_lsp.wasm.instructions import OPS, Imm, Op, State
from wat_lsp.wasm.module import Func, Module
from wat_lsp.wasm.ops import LOCAL_GET, LOCAL_SET

# Each rewrite costs a few walks over its bench. So a longer function is cut into stretches of
# straight code, where only the rules for expressions and locals apply.
LONGEST_WHOLE: Final = 1_000
_LONGEST_STRETCH: Final = 256
# Which writes are dead is found once, but from all of the function.
_LONGEST_FOR_LIVENESS: Final = 10_000
# A round's search ends once its rewrites span the function this many times over.
_MOST_COVERINGS: Final = 4

Settled = set[tuple[Instr, ...]]  # the code of stretches in which no rewrite was found


class Finder:
    """Finds the rewrites that shorten a valid function, and remembers what it has worked out."""

    def __init__(self, module: Module, func: Func, body: Body) -> None:
        self._context = PassContext(module, is_final=False)
        self._func = func
        self._body = body
        self._stretches: dict[range, _Stretch] = {}

    def has_any(self) -> bool:
        """Returns whether the function has a rewrite.

        In a long function, it looks only at the start.
        """
        return any(self.everywhere(before=LONGEST_WHOLE))

    def everywhere(self, before: int = maxsize) -> Iterator[Rewrite]:
        for positions in self._cut(before):
            yield from self._stretch(positions).rewrites(Rule)

    def next_round(
        self, last: Rule, is_allowed: Callable[[Rewrite], bool], settled: Settled
    ) -> list[Rewrite]:
        """Returns, of each stretch, the rewrites of the first rule that has any.

        A whole function goes on from the `last` round's rule. The stretches that are `settled` are
        passed over, and those that have nothing are added to them.
        """
        rules = sorted(Rule, key=lambda rule: self._is_whole and rule < last)
        found: list[Rewrite] = []
        for positions in self._cut():
            code = tuple(self._body.instrs[positions.start : positions.stop])
            if code in settled and self._dead_writes.isdisjoint(code):
                continue
            stretch = self._stretch(positions)
            if first := next(filter(is_allowed, stretch.rewrites(rules)), None):
                found += _until_crowded(filter(is_allowed, stretch.rewrites([first.rule])))
            else:
                settled.add(code)
        return found

    def at(self, positions: Iterable[int]) -> list[Rewrite]:
        """Returns those that change one of these instructions or have their `place` at one."""
        found: dict[int, Rewrite] = {}
        for position in positions:
            stretch = self._stretch_at(position)
            for rewrite in stretch.near(position) if stretch else ():
                if position in rewrite.removed or position == self.place(rewrite):
                    found[id(rewrite)] = rewrite
        return sorted(found.values(), key=lambda rewrite: -rewrite.saved)

    def place(self, rewrite: Rewrite) -> int:
        """Returns the instruction at which to show a rewrite that was found here."""
        stretch = self._stretch_at(rewrite.replaced.start)
        assert stretch is not None
        return stretch.place(rewrite)

    def is_dead(self, write: Instr) -> bool:
        # Validation wants a local without a default written even for a read that never runs.
        is_safe = self._is_whole or write.effect.params[0].defaultable
        return is_safe and write in self._dead_writes

    @cached_property
    def _dead_writes(self) -> set[Instr]:
        if len(self._body.instrs) > _LONGEST_FOR_LIVENESS:
            return set()
        return {node.source for node in find_dead_writes(lift(self._func, self._body))}

    @cached_property
    def _is_whole(self) -> bool:
        everything = range(len(self._body.instrs) - 1)
        if len(everything) > LONGEST_WHOLE:
            return False
        is_exact = self._stretch(everything).bench.is_exact
        return is_exact or all(local.defaultable for local in self._body.locals)

    def _cut(self, before: int = maxsize) -> Iterator[range]:
        """Yields the stretches that start before a position."""
        count = len(self._body.instrs) - 1
        if self._is_whole:
            yield range(count)
            return
        for first in range(0, min(count, before), _LONGEST_STRETCH):
            yield from self._straight_from(first)

    def _straight_from(self, first: int) -> Iterator[range]:
        """Yields the runs of straight code in the longest stretch that could start there."""
        instrs = self._body.instrs[first : first + _LONGEST_STRETCH]
        for is_straight, run in groupby([instr.op in _STRAIGHT for instr in instrs]):
            stop = first + len(list(run))
            if is_straight:
                yield range(first, stop)
            first = stop

    def _stretch_at(self, position: int) -> "_Stretch | None":
        if self._is_whole:
            return self._stretch(range(len(self._body.instrs) - 1))
        runs = self._straight_from(position - position % _LONGEST_STRETCH)
        return next((self._stretch(run) for run in runs if position in run), None)

    def _stretch(self, positions: range) -> "_Stretch":
        if positions not in self._stretches:
            bench = Bench(self._context, self._func, self._body, positions)
            self._stretches[positions] = _Stretch(self, bench)
        return self._stretches[positions]


def _until_crowded(rewrites: Iterable[Rewrite]) -> Iterator[Rewrite]:
    """Yields rewrites until they overlap so much, as in a deep nest, that few can be taken."""
    covered = 0
    for rewrite in rewrites:
        yield rewrite
        covered += len(rewrite.replaced)
        if covered > _MOST_COVERINGS * len(rewrite.instrs):
            return


def _is_straight(op: Op) -> bool:
    nests = op.opens or op.divides or op.closes
    return not (nests or op.has_labels or op.terminates or op.writes == State.EVERYTHING)


_STRAIGHT: Final = frozenset(filter(_is_straight, OPS.values()))


class _Stretch:
    """The rewrites on one bench."""

    def __init__(self, finder: Finder, bench: Bench) -> None:
        self.bench = bench
        self._finder = finder
        self._may_move_control = bench.is_whole and bench.is_exact
        self._found: dict[tuple[Rule, int], Rewrite | None] = {}

    def rewrites(self, rules: Iterable[Rule], near: set[int] | None = None) -> Iterator[Rewrite]:
        bench = self.bench
        sites = bench.sites if near is None else {at: bench.sites[at] for at in sorted(near)}
        present = set(sites.values())
        for rule in rules:
            if rule is Rule.DEAD_CODE:
                yield from self._dead_code
                continue
            fits, _, moves_control = APPLICATIONS[rule]
            if fits.isdisjoint(present) or (moves_control and not self._may_move_control):
                continue
            for site in compress(sites, map(fits.__contains__, sites.values())):
                if rewrite := self._try(rule, site):
                    yield rewrite

    def near(self, position: int) -> Iterator[Rewrite]:
        return self.rewrites(Rule, self._sites_near(position))

    def place(self, rewrite: Rewrite) -> int:
        site = rewrite.site
        if site in rewrite.removed:
            return site
        return next((at for at in rewrite.removed[::-1] if site in self._sites_near(at)), site)

    def _sites_near(self, position: int) -> set[int]:
        user = self._users.get(position, -1)
        near = {position, user, self._users.get(user, -1), *self._ties.get(position, ())}
        return near & self.bench.sites.keys()

    @cached_property
    def _users(self) -> dict[int, int]:
        position = self.bench.position
        nodes = self.bench.tree.nodes
        return {
            position(kid): position(node)
            for node in nodes
            for kid in node.kids
            if kid.op is kid.source.op
        }

    @cached_property
    def _ties(self) -> dict[int, list[int]]:
        """The construct that each is in, divides or closes, and a local.get's last local.set."""
        bench = self.bench
        ties: dict[int, list[int]] = {}
        openers = [bench.position(bench.tree.root)]
        latest: dict[int, int] = {}
        for node in bench.function.code:
            position = bench.position(node)
            ties.setdefault(position, [openers.pop() if node.op.closes else openers[-1]])
            openers += [position] if node.op.opens else []
            if node.op is LOCAL_SET:
                latest[node.index] = position
            elif node.op is LOCAL_GET and node.index in latest:
                ties[position].append(latest[node.index])
        return ties

    @cached_property
    def _dead_code(self) -> list[Rewrite]:
        return list(filter(_is_worthwhile, self.bench.dead_code()))

    @cached_property
    def _needless_writes(self) -> set[int]:
        bench = self.bench
        return set(map(bench.position, find_needless_writes(bench.tree) if bench.is_whole else ()))

    def _try(self, rule: Rule, site: int) -> Rewrite | None:
        if (rule, site) not in self._found:
            rewrite = self._apply(rule, site) if self._is_wanted(rule, site) else None
            self._found[rule, site] = rewrite if rewrite and _is_worthwhile(rewrite) else None
        return self._found[rule, site]

    def _is_wanted(self, rule: Rule, site: int) -> bool:
        if rule is Rule.DEAD_WRITE:
            return self._finder.is_dead(self.bench.node(site).source)
        if rule is Rule.NEEDLESS_WRITE:
            return site in self._needless_writes and not self._try(Rule.DEAD_WRITE, site)
        if rule is Rule.STACK:
            return not self._try(Rule.TEE, site)
        return rule is not Rule.BR_IF or not self._try(Rule.IF, site)

    def _apply(self, rule: Rule, site: int) -> Rewrite | None:
        bench = self.bench
        if not APPLICATIONS[rule].apply(bench, bench.node(site)):
            return None
        alone = bench.conclude(rule, site)
        user = self._users.get(site) if rule is Rule.EXPRESSION else None
        if user is None or self._is_shortened_alone(user):
            return alone
        simplify_with_user(bench, bench.node(site), bench.node(user))
        both = bench.conclude(rule, site)
        return both if both and both.saved > (alone.saved if alone else 0) else alone

    def _is_shortened_alone(self, site: int) -> bool:
        """Returns whether an expression gets shorter by itself, and not just rearranged."""
        bench = self.bench
        is_changed = APPLICATIONS[Rule.EXPRESSION].apply(bench, bench.node(site))
        return is_changed and bench.conclude(Rule.EXPRESSION, site) is not None


def _is_worthwhile(rewrite: Rewrite) -> bool:
    """Returns whether a rewrite saves bytes, and leaves hints and signatures alone.

    A hint is the author's to move. A signature may be what declares a type, and numbers it.
    """
    changed = [rewrite.instrs[position] for position in rewrite.removed]
    changed += [step.instr for step in rewrite.added]
    return rewrite.saved > 0 and not any(
        instr.hint != NO_HINT or (instr.type and (instr.op.opens or instr.op.imm == Imm.INDIRECT))
        for instr in changed
    )
