"""What grew and shrank between two builds: `size --diff`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from wat_lsp.printing.demangling import stable_name
from wat_lsp.size.breakdown import COMPONENT_OWN, Breakdown, gzipped_size
from wat_lsp.size.entry import Json
from wat_lsp.size.items import ItemSize, total
from wat_lsp.size.table import ReportTable, change, figures, largest, more
from wat_lsp.wasm.listing import Listing


@dataclass(frozen=True)
class SizeChange:
    """A size is None in the build that lacks the thing."""

    name: str
    old: int | None
    new: int | None

    @property
    def growth(self) -> int:
        return (self.new or 0) - (self.old or 0)


@dataclass
class Build:
    """A file's bytes, summed over its modules."""

    size: int
    gzipped: int
    sections: Counter[str]
    packages: Counter[str]
    functions: list[ItemSize]
    data: list[ItemSize]

    @staticmethod
    def of(modules: list[Breakdown], file: bytes | None) -> Build:
        content = file or b"".join(module.written.data for module in modules)
        build = Build(len(content), gzipped_size(content), Counter(), Counter(), [], [])
        for module in modules:
            build.sections.update(module.sections)
            build.packages.update({name: total(each) for name, each in module.packages.items()})
            build.functions += sorted(module.functions, key=lambda item: item.index)
            build.data += sorted(module.items_in("data"), key=lambda item: item.index)
        if wrapping := build.size - build.sections.total():
            build.sections[COMPONENT_OWN] = wrapping
        return build


class Difference:
    """How the sizes of two builds differ.

    Each list has only what changed, the largest change first.
    """

    def __init__(self, old: Build, new: Build) -> None:
        self._totals = [SizeChange("bytes", old.size, new.size)]
        self._totals.append(SizeChange("gzipped", old.gzipped, new.gzipped))
        self._sections = _changed(_by_name(old.sections, new.sections))
        self._packages = _changed(_by_name(old.packages, new.packages))
        self._functions = _changed(_matched(old.functions, new.functions))
        self._data = _changed(_matched(old.data, new.data))

    def view(self, top: int) -> Listing:
        listing = Listing()
        totals = ReportTable("File", ["old", "new", "change", ""])
        for row in self._totals:
            totals.add(row.name, [*_cells(row), change(row.new or 0, row.old) if row.old else ""])
        totals.write(listing)
        _table("Sections", "section", self._sections, 0).write(listing)
        _table("Packages", "package", self._packages, top).write(listing)
        _table("Functions", "function", self._functions, top).write(listing)
        _table("Data", "segment", self._data, top).write(listing)
        if not (self._sections or self._functions or self._data):
            listing.add("")
            listing.add("No section, function or data segment differs in size.")
        return listing

    def json(self) -> Json:
        size, gzipped = self._totals
        lists = {
            "sections": self._sections,
            "packages": self._packages,
            "functions": self._functions,
            "data": self._data,
        }
        return {"size": _sizes(size), "gzipped": _sizes(gzipped)} | {
            key: [{"name": row.name, **_sizes(row)} for row in rows] for key, rows in lists.items()
        }


def _changed(rows: list[SizeChange]) -> list[SizeChange]:
    return sorted((row for row in rows if row.growth), key=lambda row: -abs(row.growth))


def _by_name(old: Counter[str], new: Counter[str]) -> list[SizeChange]:
    return [SizeChange(name, old.get(name), new.get(name)) for name in {**old, **new}]


def _matched(old: list[ItemSize], new: list[ItemSize]) -> list[SizeChange]:
    """Items of one name, such as a generic function's copies, count as one."""
    sums: list[Counter[str]] = [Counter(), Counter()]
    unnamed: list[list[ItemSize]] = [[], []]
    for side, items in enumerate((old, new)):
        for item in items:
            if name := _stable_name(item):
                sums[side][name] += item.size
            else:
                unnamed[side].append(item)
    return _by_name(*sums) + _aligned(*unnamed)


def _stable_name(item: ItemSize) -> str:
    if item.name:
        return stable_name(item.label)
    return f"export {item.spelled_export}" if item.exported_as else ""


def _aligned(old: list[ItemSize], new: list[ItemSize]) -> list[SizeChange]:
    """Indices shift when an item comes or goes, so this pairs them as `diff` does lines."""
    matcher = SequenceMatcher(None, [item.size for item in old], [item.size for item in new])
    rows: list[SizeChange] = []
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        before, after = old[old_start:old_end], new[new_start:new_end]
        if len(before) == len(after):
            rows += map(_paired, before, after)
        else:
            rows += [SizeChange(item.place, item.size, None) for item in _unmatched(before, after)]
            rows += [SizeChange(item.place, None, item.size) for item in _unmatched(after, before)]
    return rows


def _paired(old: ItemSize, new: ItemSize) -> SizeChange:
    moved = "" if old.index == new.index else f" → {new.index}"
    return SizeChange(old.place + moved, old.size, new.size)


def _unmatched(items: list[ItemSize], others: list[ItemSize]) -> Iterator[ItemSize]:
    """Yields the items that are left when each of the others cancels one of its size."""
    sizes = Counter(other.size for other in others)
    for item in items:
        sizes[item.size] -= 1
        if sizes[item.size] < 0:
            yield item


def _table(title: str, noun: str, rows: list[SizeChange], top: int) -> ReportTable:
    table = ReportTable(title, ["old", "new", "change"])
    shown, rest = largest(rows, top)
    for row in shown:
        table.add(row.name, _cells(row), max(row.growth, 0), -row.growth)
    if rest:
        old, new = sum(row.old or 0 for row in rest), sum(row.new or 0 for row in rest)
        table.add(more(rest, noun), _cells(SizeChange("", old, new)))
    return table


def _cells(row: SizeChange) -> list[str]:
    sizes = ["–" if size is None else figures(size)[0] for size in (row.old, row.new)]
    return [*sizes, f"{row.growth:+,}" if row.growth else "0"]


def _sizes(row: SizeChange) -> Json:
    return {"old": row.old, "new": row.new, "change": row.growth}
