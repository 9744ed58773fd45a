"""Decides which symbol of the old module is which of the new.

Any pairing is sound: two entries are shown as equal only if they are, symbol for symbol. A better
pairing only makes the difference shorter.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Final

from wat_lsp.views.comparing.entries import (
    Entry,
    Gist,
    Side,
    is_local,
    kind_of_symbol,
    symbols_in,
    take_apart,
)
from wat_lsp.views.unified import equal_runs

_KEYS: Final = ("import", "name", "export", "stem")


class Pairing:
    """Symbols of one kind, paired one to one."""

    def __init__(self) -> None:
        self.new_of: dict[str, str] = {}
        self.old_of: dict[str, str] = {}

    def add(self, old: str, new: str) -> bool:
        if old in self.new_of or new in self.old_of or kind_of_symbol(old) != kind_of_symbol(new):
            return False
        self.new_of[old], self.old_of[new] = new, old
        return True


def pair_entries(old: Side, new: Side) -> Pairing:
    return _Matcher(old, new).run()


def pair_locals(old: Entry, new: Entry) -> Pairing:
    """Pairs the locals, labels and values of two functions that most often stand side by side."""
    pairing = Pairing()
    # A parameter is known by its position, whatever is done with it.
    heads = [filter(is_local, symbols_in(one.gist.head)) for one in (old, new)]
    for before, after in zip(*heads, strict=False):
        pairing.add(before, after)
    for (before, after), _ in Counter(_side_by_side(old.gist, new.gist)).most_common():
        if is_local(before):
            pairing.add(before, after)
    return pairing


def _side_by_side(old: Gist, new: Gist) -> Iterator[tuple[str, str]]:
    """Yields the symbols that stand in the same place of two lines of one shape."""
    if old.digest == new.digest:
        yield from zip(old.symbols, new.symbols, strict=True)
        return
    texts = old.text(), new.text()
    old_lines, new_lines = (text.split("\n") for text in texts)
    old_shapes, new_shapes = (take_apart(text)[0].split("\n") for text in texts)
    for old_start, new_start, size in equal_runs(old_shapes, new_shapes):
        before = symbols_in("\n".join(old_lines[old_start : old_start + size]))
        after = symbols_in("\n".join(new_lines[new_start : new_start + size]))
        yield from zip(before, after, strict=True)


def _likeness(entry: Entry) -> list[str]:
    """Returns what a nameless entry has in common with its changed self: a function's signature."""
    if entry.keys:
        return []
    return [take_apart(entry.gist.head)[0] if entry.symbol.startswith("func.") else ""]


class _Matcher:
    def __init__(self, old: Side, new: Side) -> None:
        self._old, self._new = old.entries, new.entries
        self._pairing = Pairing()
        self._unexplored: list[tuple[str, str]] = []

    def run(self) -> Pairing:
        for sort in _KEYS:
            self._pair_by(lambda entry, sort=sort: [key for key in entry.keys if key[0] == sort])
        self._pair_by(lambda entry: [entry.gist.digest], only_unique=True)
        self._follow_uses()
        self._pair_by(lambda entry: [entry.gist.digest], follow=True)
        # What is left has changed, and nothing that is paired uses it in the same place.
        self._pair_by(_likeness, follow=True)
        return self._pairing

    def _pair_by(
        self,
        keys_of: Callable[..., Iterable[Hashable]],
        only_unique: bool = False,
        follow: bool = False,
    ) -> None:
        """Pairs the entries that are still single and have a key in common, in their order."""
        pairing = self._pairing
        groups: dict[Hashable, tuple[list[str], list[str]]] = {}
        for side, (entries, paired) in enumerate(
            [(self._old, pairing.new_of), (self._new, pairing.old_of)]
        ):
            for symbol, entry in entries.items():
                for key in () if symbol in paired else keys_of(entry):
                    groups.setdefault((kind_of_symbol(symbol), key), ([], []))[side].append(symbol)
        for olds, news in groups.values():
            if only_unique and (len(olds), len(news)) != (1, 1):
                continue
            singles = (symbol for symbol in news if symbol not in pairing.old_of)
            for old in olds:
                if old not in pairing.new_of and (new := next(singles, None)):
                    self._add(old, new)
                    if follow:
                        self._follow_uses()

    def _follow_uses(self) -> None:
        """Pairs what two paired entries use in the same place."""
        while self._unexplored:
            old, new = self._unexplored.pop()
            gist = self._old[old].gist
            if all(is_local(one) or one in self._pairing.new_of for one in set(gist.symbols)):
                continue
            for before, after in _side_by_side(gist, self._new[new].gist):
                if before in self._old and after in self._new:
                    self._add(before, after)

    def _add(self, old: str, new: str) -> None:
        if self._pairing.add(old, new):
            self._unexplored.append((old, new))
