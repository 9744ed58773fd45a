"""The size views of a module, a component and a function."""

import re
from collections.abc import Sequence
from typing import Final

from wat_lsp.diagnostics.wording import count
from wat_lsp.printing.demangling import demangled
from wat_lsp.size.breakdown import COMPONENT_OWN, PADDING, Breakdown
from wat_lsp.size.items import ItemSize, total
from wat_lsp.size.measure import FunctionSize, ModuleSize
from wat_lsp.size.table import (
    DEFAULT_TOP,
    ReportTable,
    change,
    figures,
    largest,
    more,
    plain,
    shortened,
)
from wat_lsp.wasm.listing import Listing

_DEEPEST: Final = 12  # levels of indentation
_ID: Final = re.compile(r"\$([^\s,]+)")


def module_size_view(size: ModuleSize | Breakdown, top: int = DEFAULT_TOP) -> Listing:
    """Returns the size report of a module.

    A Breakdown gives the view without the optimizer's figures.
    """
    breakdown, levels = (size, None) if isinstance(size, Breakdown) else (size.breakdown, size)
    listing = Listing()
    _totals(breakdown, levels).write(listing)
    notes = _notes(breakdown) + (_optimizer_notes(levels) if levels else [])
    for line in ["", *notes] if notes else []:
        listing.add(line)
    code = _Code(breakdown, levels)
    _sections(breakdown, levels).write(listing)
    code.packages(top).write(listing)
    code.functions(top).write(listing)
    _data(breakdown, top).write(listing)
    _retained(breakdown, top).write(listing)
    if levels:
        _savings(levels.savings).write(listing)
        _write_removed(listing, levels, top)
    return listing


def component_size_view(modules: list[Breakdown], file: bytes | None) -> Listing:
    """Returns the table of a component's core modules.

    Of a component in text, only the core modules have a size.
    """
    rows = [(module.title, module.size) for module in modules]
    whole = sum(size for _, size in rows)
    if file is not None:
        rows.append((COMPONENT_OWN, len(file) - whole))
        whole = len(file)
    table = ReportTable("Component", ["bytes", "share"])
    table.add("all core modules" if file is None else "the file", figures(whole), whole)
    for name, size in sorted(rows, key=lambda row: -row[1]):
        table.add(name, [f"{size:,}", f"{size / whole:.1%}"], size, depth=1)
    listing = Listing()
    table.write(listing)
    return listing


def function_size_view(size: FunctionSize) -> Listing:
    listing = Listing()
    totals = ReportTable(size.label, ["bytes", "change"])
    totals.add("as written", figures(size.written), size.written)
    for name, level in (("StackIR optimized", size.stack_ir), ("optimized alone", size.optimized)):
        totals.add(name, [*figures(level), change(level, size.written)], level)
    totals.write(listing)
    _savings(size.savings).write(listing)
    listing.add("")
    for note in _warnings(size.notices):
        listing.add(note)
    listing.add("These figures are function-local. The module's view adds inlining and the rest.")
    listing.spans = [size.span, *[None] * (len(listing.lines) - 1)]
    return listing


def _savings(savings: dict[str, int]) -> ReportTable:
    table = ReportTable("Saved by", ["bytes"])
    for name, saved in savings.items():
        table.add(name, figures(saved), max(saved, 0))
    return table


def _warnings(notices: list[str]) -> list[str]:
    return [f"Warning: {plain(notice)}." for notice in notices]


def _totals(breakdown: Breakdown, levels: ModuleSize | None) -> ReportTable:
    rows = [("as written", len(breakdown.written.data), breakdown.written_gzipped)]
    if breakdown.file is not None:
        rows.insert(
            0, ("in the file" if breakdown.title else "the file", breakdown.size, breakdown.gzipped)
        )
    if levels:
        rows.append(("StackIR optimized", levels.stack_ir, levels.stack_ir_gzipped))
        rows.append(("optimized", levels.optimized, levels.gzipped))
        if (other := levels.wasm_opt) and other.size and other.gzipped:
            rows.append((other.title, other.size, other.gzipped))
    table = ReportTable(
        plain(breakdown.title) or "Module", ["bytes", "change", "gzipped", "change"]
    )
    for position, (name, size, gzipped) in enumerate(rows):
        cells = [f"{size:,}", change(size, breakdown.size) if position else ""]
        cells += [f"{gzipped:,}", change(gzipped, breakdown.gzipped) if position else ""]
        table.add(name, cells, size)
    return table


def _notes(breakdown: Breakdown) -> list[str]:
    if breakdown.size == len(breakdown.written.data):
        return []
    losses = {"custom name": "its names", PADDING: "its padding"}
    lost = [loss for section, loss in losses.items() if section in breakdown.sections]
    return [
        f'"As written" is the binary without {" and ".join(lost or ["its needless sections"])}.'
    ]


def _optimizer_notes(levels: ModuleSize) -> list[str]:
    notes = _warnings(levels.notices)
    if (other := levels.wasm_opt) and other.size is None:
        notes.append(f"No figure from {other.title}: {plain(other.problem)}")
    if levels.exports_nothing:
        notes.append("Nothing is exported and nothing starts, so the module optimizes to nothing.")
        if levels.functions:
            notes.append('Under "alone" is the size of each function, optimized by itself.')
    return notes


def _sections(breakdown: Breakdown, levels: ModuleSize | None) -> ReportTable:
    first = "written" if breakdown.file is None else "file"
    table = ReportTable("Sections", [first, "StackIR", "optimized"] if levels else [first])
    after = {section.name: section for section in levels.sections} if levels else {}
    for name in breakdown.sections | after:
        size = breakdown.sections.get(name, 0)
        sizes = [size, 0, 0] if levels else [size]
        if name in after:
            sizes[1:] = after[name].stack_ir, after[name].optimized
        table.add(name, figures(*sizes), sizes[-1], size)
    return table


class _Code:
    """The tables whose rows are sums over functions."""

    def __init__(self, breakdown: Breakdown, levels: ModuleSize | None) -> None:
        self._breakdown = breakdown
        self._levels = {each.index: each for each in levels.functions} if levels else {}
        self._shared = levels.shared if levels else {}
        self._are_alone = levels is not None and levels.exports_nothing
        later = ["StackIR", "alone" if self._are_alone else "optimized"] if levels else []
        self._headings = ["written", *later]

    def packages(self, top: int) -> ReportTable:
        table = ReportTable("Packages", [*self._headings, "functions"])
        shown, rest = largest(list(self._breakdown.packages.items()), top)
        for name, members in shown:
            sizes = self._sums(members)
            table.add(name, figures(*sizes, len(members)), sizes[-1], sizes[0])
        if others := [function for _, members in rest for function in members]:
            table.add(more(rest, "package"), figures(*self._sums(others), len(others)))
        if shown:
            self._add_shared(table)
        return table

    def functions(self, top: int) -> ReportTable:
        table = ReportTable("Functions", [*self._headings, "retained"])
        shown, rest = largest(self._breakdown.functions, top)
        for function in shown:
            sizes = self._sums([function])
            cells = figures(*sizes, self._breakdown.retention.retained[function])
            if not sizes[-1] and (removal := self._levels[function.index].removal):
                cells[-2] = removal.fate.value
            table.add(function.label, cells, sizes[-1], sizes[0], function.span)
        if rest:
            table.add(more(rest, "function"), figures(*self._sums(rest)))
        self._add_shared(table)
        return table

    def _add_shared(self, table: ReportTable) -> None:
        if size := sum(self._shared.values()):
            table.add(count(len(self._shared), "shared function"), ["", "", *figures(size)], size)

    def _sums(self, functions: Sequence[ItemSize]) -> list[int]:
        written = total(functions)
        if not self._levels:
            return [written]
        sizes = [self._levels[function.index] for function in functions]
        return [written, sum(size.stack_ir for size in sizes), sum(map(self._optimized, sizes))]

    def _optimized(self, size: FunctionSize) -> int:
        return size.alone if self._are_alone and size.alone is not None else size.optimized


def _data(breakdown: Breakdown, top: int) -> ReportTable:
    table = ReportTable("Data", ["written", "address"])
    shown, rest = largest(breakdown.items_in("data"), top)
    for segment in shown:
        address = breakdown.addresses.get(segment.index)
        cells = [f"{segment.size:,}", "" if address is None else f"{address:#x}"]
        table.add(segment.label, cells, segment.size, span=segment.span)
    if rest:
        table.add(more(rest, "segment"), figures(total(rest)))
    return table


def _retained(breakdown: Breakdown, top: int) -> ReportTable:
    """Returns the top of the dominator tree. An item retains more than any that it keeps."""
    retained, keepers = breakdown.retention.retained, breakdown.retention.keepers
    keeping = set(keepers.values())
    ranked = [item for item in breakdown.items if item in keeping or item in keepers]
    shown, _ = largest(sorted(ranked, key=lambda item: -retained[item]), top)
    kept: dict[ItemSize | None, list[ItemSize]] = {}
    for item in reversed(shown):
        kept.setdefault(keepers.get(item), []).append(item)
    table = ReportTable("Dominator tree", ["own", "retained"])
    pending = [(item, 0) for item in kept.get(None, [])]
    while pending:
        item, depth = pending.pop()
        name = item.full_label if depth <= _DEEPEST else f"[{depth}] {item.full_label}"
        cells = figures(item.size, retained[item])
        table.add(name, cells, retained[item], span=item.span, depth=min(depth, _DEEPEST))
        pending += [(each, depth + 1) for each in kept.get(item, [])]
    return table


def _write_removed(listing: Listing, levels: ModuleSize, top: int) -> None:
    gone = [each for each in levels.functions + levels.removed_imports if each.removal]
    if not gone or levels.exports_nothing:
        return
    shown, rest = largest(gone, top)
    listing.add("")
    listing.add("Not in the optimized module")
    for function in sorted(shown, key=lambda function: function.index):
        fate = _ID.sub(
            lambda found: shortened(demangled(found[1]) or found[0]), str(function.removal)
        )
        listing.add(f"  {shortened(function.label)}: {fate}", function.span)
    if rest:
        size = count(sum(function.written for function in rest), "byte")
        listing.add(f"  {more(rest, 'function')}, of {size}")
