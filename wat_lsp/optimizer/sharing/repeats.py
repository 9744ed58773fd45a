"""Finds the stretches of code that recur, by growing all that start alike one step at a time."""

from __future__ import annotations

from array import array
from functools import partial
from typing import Final, cast

from mypy_extensions import i64, mypyc_attr

from wat_lsp.optimizer.sharing.forms import LONGEST
from wat_lsp.optimizer.sharing.shapes import Form, Shapes
from wat_lsp.optimizer.workers import count_workers
from wat_lsp.system.sharing import map_in_order
from wat_lsp.wasm.ops import LOCAL_GET

_MOST_ARGUMENTS: Final = 8
# A constant is built into a function of its own if its uses there take this many bytes.
_WORTH_A_FUNCTION: Final = 30
# A function's length, type index, count of locals and `end`.
_FUNCTION_BYTES: Final = 4
_PARTS_PER_WORKER: Final = 4
_LARGEST_PART: Final = 250_000  # places; a part's sites take 40 bytes each
_NO_PART: Final = 0xFF
_NO_SITES: Final[list[object]] = []

# The places where a stretch starts, as an array; its length; the bytes that it spares at each,
# before the call is counted; and about the bytes of its function.
Repeat = tuple[bytes, int, int, int]


def find_repeats(shapes: Shapes, call_cost: int, least_gain: int, jobs: int) -> list[Repeat]:
    """Returns those that promise to save bytes as a function. They may overlap."""
    places = len(shapes.forms)
    workers = count_workers(2 * places, jobs)
    count = max(workers * _PARTS_PER_WORKER if workers > 1 else 1, places // _LARGEST_PART)
    count = min(count, _NO_PART)
    search = partial(_search_part, shapes, call_cost, least_gain, _assign_parts(shapes, count))
    found: list[Repeat] = []
    for part in map_in_order(search, list(range(count)), workers):
        found += part
    # The order must not depend on the number of parts.
    found.sort()
    return found


def _assign_parts(shapes: Shapes, count: i64) -> bytes:
    """Returns for each place the part that searches from there, by the first two shapes."""
    forms = shapes.forms
    pieces: list[bytes] = []
    for start in range(0, len(forms), _LARGEST_PART):
        piece: list[int] = []
        end: i64 = min(start + _LARGEST_PART, len(forms) - 1)
        for place in range(i64(start), end):
            is_start = not forms[place].shape.reach
            part = (_pair(shapes, place) * 40_503 >> 8) % count
            piece.append(part if is_start else i64(_NO_PART))
        pieces.append(bytes(piece))
    return b"".join(pieces)


def _pair(shapes: Shapes, place: i64) -> i64:
    return shapes.forms[place].number * shapes.number_count + shapes.forms[place + 1].number


def _search_part(
    shapes: Shapes, call_cost: int, least_gain: int, parts: bytes, part: i64
) -> list[Repeat]:
    search = _Search(shapes, call_cost, least_gain)
    groups: dict[int, list[object]] = {}
    for place in range(i64(len(parts))):
        if parts[place] == part:
            pair = _pair(shapes, place)
            group = groups.get(pair)
            if group is None:
                groups[pair] = [place]
            else:
                group.append(place)
    while groups:
        search.run(groups.popitem()[1])
    return search.found


def _key(forms: list[Form], gaps: bytes, site: object, length: i64) -> i64:
    """Returns a number that is equal for the sites whose next instructions are alike."""
    place: i64 = i64(cast("int", site)) + length
    gap: i64 = gaps[place]
    return forms[place].number + (gap if gap <= length else i64(0))


@mypyc_attr(acyclic=True)
class _Stretch:
    """A stretch of code while it grows. Sizes are estimates."""

    def __init__(self, sites: list[object]) -> None:
        self.sites = sites  # ints, typed so that compiled code moves them without making new ones
        self.length: i64 = 0
        self.depth: i64 = 0  # of the constructs that it leaves open
        self.inputs: i64 = 0  # the values that it takes from the stack
        self.outputs: i64 = 0  # and leaves there
        self.arguments: i64 = 0  # the locals and constants to pass besides
        self.size: i64 = 0  # as a function's code
        self.spared: i64 = 0
        # Of the best of its beginnings, so that only better ones are reported.
        self.best_spared: i64 = 0
        self.best_count: i64 = 0  # of sites
        self.best_at: i64 = -1  # in the list of those that were found

    def at(self, sites: list[object]) -> _Stretch:
        """Returns the same stretch at some of its sites."""
        other = _Stretch(sites)
        other.length = self.length
        other.depth = self.depth
        other.inputs = self.inputs
        other.outputs = self.outputs
        other.arguments = self.arguments
        other.size = self.size
        other.spared = self.spared
        other.best_spared = self.best_spared
        return other


class _Search:
    def __init__(self, shapes: Shapes, call_cost: int, least_gain: int) -> None:
        self._forms = shapes.forms
        self._sizes = shapes.sizes
        self._gaps = shapes.gaps
        self._traceless = shapes.traceless
        self._call_cost: i64 = call_cost
        self._least_gain: i64 = least_gain
        self._groups = [_NO_SITES] * shapes.number_count  # by `_key`, while sites are divided
        self._filled: list[object] = []  # the first site of each of those groups
        self._pending: list[_Stretch] = []
        self.found: list[Repeat] = []

    def run(self, sites: list[object]) -> None:
        """Finds the repeats that start at some of these sites, whose first shapes are alike."""
        stretch = _Stretch(sites)
        if len(sites) > 1 and self._grow_alike(stretch):
            self._pending.append(stretch)
        while self._pending:
            stretch = self._pending.pop()
            while stretch.length < LONGEST and stretch.arguments <= _MOST_ARGUMENTS:
                if not self._divide(stretch) or not self._grow_alike(stretch):
                    break

    def _divide(self, stretch: _Stretch) -> bool:
        """Keeps the sites whose next instruction is like the first's. Returns whether two are left.

        The other sites go on as stretches of their own.
        """
        forms, gaps, groups = self._forms, self._gaps, self._groups
        sites, length = stretch.sites, stretch.length
        first = _key(forms, gaps, sites[0], length)
        if len(sites) == 2:
            return _key(forms, gaps, sites[1], length) == first
        filled = self._filled
        kept: i64 = 0
        for site in sites:
            key = _key(forms, gaps, site, length)
            if key == first:
                if filled:
                    sites[kept] = site
                kept += 1
            elif groups[key] is _NO_SITES:
                groups[key] = [site]
                filled.append(site)
            else:
                groups[key].append(site)
        if not filled:
            return True
        for site in filled:
            key = _key(forms, gaps, site, length)
            if len(groups[key]) > 1:
                other = stretch.at(groups[key])
                if self._grow_alike(other):
                    self._pending.append(other)
            groups[key] = _NO_SITES
        filled.clear()
        if kept > 1:
            del sites[kept:]
            stretch.best_at = -1
        return kept > 1

    def _grow_alike(self, stretch: _Stretch) -> bool:
        """Takes in an instruction that the sites agree on. Returns whether the stretch goes on."""
        forms, length = self._forms, stretch.length
        form = forms[i64(cast("int", stretch.sites[0])) + length]
        if form.shape.reach > stretch.depth:
            return False
        if form.is_constant:
            for site in stretch.sites:
                if forms[i64(cast("int", site)) + length] is not form:
                    return self._grow_by_constant(stretch)
        self._grow(stretch, False)
        return True

    def _grow_by_constant(self, stretch: _Stretch) -> bool:
        """Sets apart the sites of each frequent constant. The others pass theirs as an argument."""
        forms, length = self._forms, stretch.length
        kinds: list[Form] = []
        has_frequent = False
        for site in stretch.sites if len(stretch.sites) > 2 else _NO_SITES:
            place = i64(cast("int", site)) + length
            form = forms[place]
            if not form.weight:
                kinds.append(form)
            form.weight += self._sizes[place]
            has_frequent = has_frequent or form.weight >= _WORTH_A_FUNCTION
        varies = not has_frequent or len(kinds) - self._set_apart(stretch) > 1
        for form in kinds:
            form.weight = 0
        if len(stretch.sites) < 2:
            return False
        self._grow(stretch, varies)
        return True

    def _set_apart(self, stretch: _Stretch) -> int:
        """Makes a stretch for each frequent constant, and returns how many there are."""
        rare: list[object] = []
        frequent: dict[Form, _Stretch] = {}
        for site in stretch.sites:
            form = self._forms[i64(cast("int", site)) + stretch.length]
            if form.weight < _WORTH_A_FUNCTION:
                rare.append(site)
            elif form in frequent:
                frequent[form].sites.append(site)
            else:
                frequent[form] = stretch.at([site])
        for other in frequent.values():
            self._grow(other, False)
            self._pending.append(other)
        stretch.sites = rare
        return len(frequent)

    def _grow(self, stretch: _Stretch, varies: bool) -> None:
        place = i64(cast("int", stretch.sites[0])) + stretch.length
        shape = self._forms[place].shape
        if not stretch.depth:
            if shape.pops > stretch.outputs:
                stretch.inputs += shape.pops - stretch.outputs
                stretch.outputs = shape.pushes
            else:
                stretch.outputs += shape.pushes - shape.pops
        stretch.depth += shape.nesting
        gap: i64 = self._gaps[place]
        if varies or (shape.op is LOCAL_GET and not 0 < gap <= stretch.length):
            stretch.arguments += 1
            stretch.size += 2
        else:
            size: i64 = self._sizes[place]
            stretch.size += size
            stretch.spared += size
        stretch.length += 1
        if stretch.spared > stretch.best_spared and not stretch.depth and stretch.outputs <= 1:
            self._report(stretch)

    def _report(self, stretch: _Stretch) -> None:
        """Notes the stretch at the sites where a call can stand for it, if those are enough."""
        gain = stretch.spared - self._call_cost
        cost = _FUNCTION_BYTES + stretch.size + 2 * stretch.inputs
        if i64(len(stretch.sites)) * gain <= cost + self._least_gain:
            return
        length = stretch.length
        traceless, usable = self._traceless, stretch.sites
        count: i64 = 0
        for site in usable:
            if traceless[i64(cast("int", site)) + length - 1] >= length:
                count += 1
        if count * gain <= cost + self._least_gain:
            return
        if count < len(usable):
            usable = [at for at in usable if traceless[i64(cast("int", at)) + length - 1] >= length]
        repeat = (
            array("i", cast("list[int]", usable)).tobytes(),
            int(length),
            int(stretch.spared),
            int(cost),
        )
        if stretch.best_at >= 0 and stretch.best_count == count:
            self.found[stretch.best_at] = repeat
        else:
            stretch.best_at = len(self.found)
            self.found.append(repeat)
        stretch.best_spared = stretch.spared
        stretch.best_count = count
