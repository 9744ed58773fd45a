"""The questions that `wat-lsp size` answers about an input."""

import os
from dataclasses import dataclass, field
from typing import Final

from wat_lsp.cli.shared.batch import run_on_inputs
from wat_lsp.cli.shared.console import FINE, HAS_ERRORS, UNUSABLE, Failure, complain, write
from wat_lsp.cli.shared.inputs import InputFile
from wat_lsp.cli.shared.loading import load_subjects
from wat_lsp.cli.shared.progress import ProgressBar
from wat_lsp.diagnostics.wording import count
from wat_lsp.size.breakdown import Breakdown
from wat_lsp.size.diff import Build, Difference
from wat_lsp.size.entry import Json, json_entry
from wat_lsp.size.items import ItemSize
from wat_lsp.size.measure import ModuleSize
from wat_lsp.size.table import largest, more, shortened
from wat_lsp.size.view import component_size_view, module_size_view
from wat_lsp.size.why import items_called, items_like, why_json, why_view
from wat_lsp.views.size import break_down, measure_module, render_function
from wat_lsp.views.subject import Subject
from wat_lsp.wasm.listing import Listing
from wat_lsp.workspace.contents import Kind

_MOST_CANDIDATES: Final = 5


@dataclass
class Sizing:
    """Prints each answer, or else adds it to `entries`. The methods return an exit status."""

    top: int
    budget: int | None
    as_json: bool
    entries: list[Json] = field(default_factory=list)

    def report(self, source: InputFile, optimize: bool, wasm_opt: str | None) -> int:
        sizes = [
            _measure(source, subject, wasm_opt) if optimize else break_down(subject)
            for subject in load_subjects(source, packs=True)
        ]
        modules = [size if isinstance(size, Breakdown) else size.breakdown for size in sizes]
        is_component = source.kind is Kind.COMPONENT
        if self.as_json:
            whole = {"component_size": len(source.binary)} if is_component and source.binary else {}
            self.entries += [json_entry(source.name, size) | whole for size in sizes]
        else:
            overview = [component_size_view(modules, source.binary)] if is_component else []
            _print(overview + [module_size_view(size, self.top) for size in sizes])
        return self._hold_to_budget(source, modules)

    def show_function(self, source: InputFile, selector: str) -> int:
        _print([render_function(one).listing for one in load_subjects(source, selector)])
        return FINE

    def explain(self, source: InputFile, name: str) -> int:
        modules = _break_down(source)
        found = _find(source, modules, name)
        if self.as_json:
            self.entries += [{"file": source.name, **why_json(*each)} for each in found]
        else:
            shown, rest = largest(found, self.top)
            _print([why_view(module, item, self.top) for module, item in shown])
            if rest:
                write(f"\nAnd {more(rest, 'item')} of this name.\n")
        return self._hold_to_budget(source, modules)

    def compare(self, old: str, new: str) -> int:
        """Shows how two builds differ. The budget is for the new build."""
        read: list[tuple[InputFile, list[Breakdown]]] = []
        status = FINE
        for path in old, new:
            if os.path.isdir(path):
                complain(f"{path}: --diff compares two files, and this is a folder")
                return UNUSABLE
            status = max(status, run_on_inputs([path], lambda s: read.append((s, _break_down(s)))))
        if status != FINE:
            return status
        difference = Difference(*[Build.of(modules, source.binary) for source, modules in read])
        if self.as_json:
            names = {"old": read[0][0].name, "new": read[1][0].name}
            self.entries.append(names | difference.json())
        else:
            _print([difference.view(self.top)])
        return self._hold_to_budget(*read[1])

    def _hold_to_budget(self, source: InputFile, modules: list[Breakdown]) -> int:
        size = len(source.binary) if source.binary else sum(module.size for module in modules)
        if self.budget is None or size <= self.budget:
            return FINE
        what = "the file" if source.binary else "its plain build"
        excess = f"{size - self.budget:,} over the budget of {self.budget:,}"
        complain(f"{source.name}: {what} has {count(size, 'byte')}, {excess}")
        return HAS_ERRORS


def _measure(source: InputFile, subject: Subject, wasm_opt: str | None) -> ModuleSize:
    with ProgressBar(f"Optimizing {source.name}") as progress:
        return measure_module(subject, progress, wasm_opt)


def _break_down(source: InputFile) -> list[Breakdown]:
    return [break_down(subject) for subject in load_subjects(source)]


def _find(
    source: InputFile, modules: list[Breakdown], name: str
) -> list[tuple[Breakdown, ItemSize]]:
    """Returns the items of a name, each with its module.

    A part of a name will do, if it is a part of only one.
    """
    if found := [(module, item) for module in modules for item in items_called(module, name)]:
        return found
    found = [(module, item) for module in modules for item in items_like(module, name)]
    labels = list(dict.fromkeys(item.full_label for _, item in found))
    if not labels:
        raise Failure(f"{source.name}: nothing has the name, export name or index {name}")
    if len(labels) > 1:
        listed = "; ".join(map(shortened, labels[:_MOST_CANDIDATES]))
        lead = ", first of all" if len(labels) > _MOST_CANDIDATES else ""
        raise Failure(f"{source.name}: {name} is a part of {len(labels):,} names{lead}: {listed}")
    return found


def _print(listings: list[Listing]) -> None:
    write("\n".join(listing.text() for listing in listings))
