"""A unified diff for each item that differs, under its name."""

from functools import cache
from typing import NamedTuple

from wat_lsp.system.sharing import map_by_size
from wat_lsp.views.comparing.entries import Entry, Shown, Side, gist_of, is_local, substitute
from wat_lsp.views.comparing.matching import Pairing, pair_entries, pair_locals
from wat_lsp.views.unified import Run, add_diff, equal_runs
from wat_lsp.wasm.listing import Listing


def report(old: Side, new: Side, only: tuple[int | None, int | None] | None = None) -> Listing:
    """Returns nothing if the modules do not differ. `only` has a function's index on each side.

    Every line that has a source leads into the new module.
    """
    pairing = pair_entries(old, new)
    pairs = [
        (old.entries.get(pairing.old_of.get(symbol, ""), _ABSENT), entry)
        for symbol, entry in new.entries.items()
    ]
    pairs += [(one, _ABSENT) for symbol, one in old.entries.items() if symbol not in pairing.new_of]
    if only is not None:
        side = 1 if only[1] is not None else 0
        pairs = [pair for pair in pairs if pair[side].symbol == f"func.{only[side]}"]
    sizes = {at: len(after.gist.compressed) for at, (_, after) in enumerate(pairs)}
    out = Listing()
    for at, alignment in map_by_size(sizes, lambda at: _align(pairing, *pairs[at])):
        if alignment is not None:
            _Difference(old, new, pairing, *pairs[at], alignment).add_to(out)
    return out


_ABSENT = Entry("", "", gist_of([]), lambda: Shown(Listing(), {}))


class _Alignment(NamedTuple):
    locals: Pairing
    runs: list[Run]


def _align(items: Pairing, before: Entry, after: Entry) -> _Alignment | None:
    """Finds what two entries have in common. Returns None if that is everything."""
    locals = Pairing() if _ABSENT in (before, after) else pair_locals(before, after)

    @cache
    def as_in_new(symbol: str) -> str:
        return (locals if is_local(symbol) else items).new_of.get(symbol) or f"old.{symbol}"

    old, new = before.gist, after.gist
    if old.digest == new.digest and list(map(as_in_new, old.symbols)) == new.symbols:
        return None
    old_lines = substitute(old.text(), lambda one: f"$@{as_in_new(one)}").splitlines()
    return _Alignment(locals, equal_runs(old_lines, new.text().splitlines()))


class _Difference:
    def __init__(
        self, old: Side, new: Side, items: Pairing, before: Entry, after: Entry, found: _Alignment
    ) -> None:
        self._old, self._new, self._items = old, new, items
        self._before, self._after = before, after
        self._locals, self._runs = found
        self._old_shown, self._new_shown = before.show(), after.show()

    def add_to(self, out: Listing) -> None:
        before, after, runs = self._before, self._after, self._runs
        old_name, new_name = cache(self._old_name), cache(self._new_name)
        old, new = Listing(), Listing()
        old.lines = [substitute(line, old_name) for line in self._old_shown.code.lines]
        new.lines = [substitute(line, new_name) for line in self._new_shown.code.lines]
        new.spans = self._new_shown.code.spans
        # A removed line leads to what stands in its place.
        for old_start, new_start, size in runs:
            gap = old_start + size - len(old.spans)
            place = new_start - 1 if new_start else 0
            old.spans += [new.spans[place] if new.spans else None] * gap

        if after is _ABSENT:
            title = f"{before.title}: removed"
        elif before is _ABSENT:
            title = f"{after.title}: added"
        else:
            title = after.title + ("" if before.title == after.title else f" (was {before.title})")
        if out.lines:
            out.add("")
        out.add(f";; {title}", new.spans[0] if new.spans else None)
        add_diff(out, old, new, runs)

    def _pairing(self, symbol: str) -> Pairing:
        return self._locals if is_local(symbol) else self._items

    def _new_name(self, symbol: str) -> str:
        """Returns what to call a symbol: by its own name, or else by the one that it had."""
        own = _name(self._new, self._new_shown, symbol)
        earlier = self._pairing(symbol).old_of.get(symbol)
        if earlier and not own.startswith("$"):
            name = _name(self._old, self._old_shown, earlier)
            return name if name.startswith("$") else own
        return own

    def _old_name(self, symbol: str) -> str:
        if later := self._pairing(symbol).new_of.get(symbol):
            return self._new_name(later)
        own = _name(self._old, self._old_shown, symbol)
        is_clear = own.startswith("$") or self._after is _ABSENT
        return own if is_clear else f"{own}'"  # the new module may use that number for another


def _name(side: Side, shown: Shown, symbol: str) -> str:
    kind, _, number = symbol.partition(".")
    if kind == "block":
        return f"Block{number}"
    return shown.local_names.get(symbol) or side.names.get(symbol, number)
