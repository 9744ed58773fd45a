"""Finds the files that a program is made of, and the order in which they are instantiated."""

import contextlib
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from wat_lsp.analysis.exporter import Exporter
from wat_lsp.diagnostics.suggest import did_you_mean, near_names
from wat_lsp.run.loading import Build, LoadedModule, load_named
from wat_lsp.run.records import CannotRun, NamedSource, Request
from wat_lsp.wasm.linking import Matcher, item_of
from wat_lsp.wasm.module import Import, Module
from wat_lsp.workspace.imports import NotAModule, absolute, module_file, real_path
from wat_lsp.workspace.links import MISSING, NO_MODULE


@dataclass
class Exporters:
    """The modules that one module imports from."""

    # By the name that is imported. Only preloaded modules can share one, and the last goes first.
    modules: dict[str, list[LoadedModule]] = field(default_factory=dict)
    # The imports that a file beside does not supply, each with why. They are left to the host.
    misses: dict[Import, str] = field(default_factory=dict)


class ProgramFiles:
    """The preloaded modules of a run, and the files that imports lead to. Each is read once.

    `main` stands for its own file. `build` makes the module of each file that is found.
    """

    def __init__(self, request: Request, main: LoadedModule | None, build: Build | None) -> None:
        self.exporters: dict[LoadedModule, Exporters] = {}
        self.preloads = {load_named(source): name for name, source in request.preloads}
        self._root = request.source
        self._build = build
        self._workspace = request.project.files.open()
        self._workspace.base_settings = request.project.settings
        self._uris = request.project.uris
        named = [*self.preloads, main] if main else self.preloads
        self._loaded = {real_path(one.source.path): one for one in named if one.source.path}

    def load(self, name: str, importer: Path) -> LoadedModule | None:
        """Returns the file that a script means by a name, or None. Raises CannotRun."""
        found = self._find(name, importer)
        return self._load(*found[:2]) if found else None

    def in_order(self, last: LoadedModule, given: Collection[str]) -> list[LoadedModule]:
        """Returns the preloaded modules and `last`, each after all that it imports from.

        No file is looked for under a `given` name. Raises CannotRun.
        """
        done: dict[LoadedModule, None] = {}
        # Each imports from the next, and comes with the exporters that are still to be visited.
        chain: dict[LoadedModule, Iterator[LoadedModule]] = {}
        roots = iter([*self.preloads, last])
        while (module := next(next(reversed(chain.values()), roots), None)) or chain:
            if module is None:
                done[chain.popitem()[0]] = None
            elif module in chain:
                raise CannotRun(_describe_cycle(list(chain), module), 1)
            elif module not in done:
                if module not in self.exporters:
                    self.exporters[module] = self._exporters_of(module, given)
                needed = self.exporters[module].modules.values()
                chain[module] = (one for same_name in needed for one in same_name)
        return list(done)

    def _exporters_of(self, importer: LoadedModule, given: Collection[str]) -> Exporters:
        by_name: dict[str, list[Import]] = {}
        for entry in importer.module.imports:
            by_name.setdefault(entry.module, []).append(entry)
        exporters, path = Exporters(), importer.source.path
        for name, entries in by_name.items():
            if name in self.preloads.values():
                exporters.modules[name] = self._preloaded_before(importer, name)
            elif path is None or name in given:
                continue
            elif found := self._find(name, path):
                file, content, is_listed = found
                exporter = None if is_listed else self._workspace.exporter(file)
                misses = {}
                if isinstance(exporter, Exporter):
                    misses = _misses(exporter, importer.module, entries)
                exporters.misses |= misses
                if len(misses) < len(entries):
                    exporters.modules[name] = [self._load(file, content)]
            elif reason := self._passed_over(name, path):
                exporters.misses |= dict.fromkeys(entries, reason)
        return exporters

    def _passed_over(self, name: str, importer: Path) -> str | None:
        """Returns why the file beside an importer cannot serve as a module, if there is one."""
        beside = module_file(name, absolute(importer), {})
        if beside is None or (found := self._workspace.exporter(beside.path)) == MISSING:
            return None
        return f"{beside.path.name} {found if isinstance(found, str) else NO_MODULE}"

    def _preloaded_before(self, importer: LoadedModule, name: str) -> list[LoadedModule]:
        order = list(self.preloads)
        earlier = order[: order.index(importer)] if importer in self.preloads else order
        return [one for one in reversed(earlier) if self.preloads[one] == name]

    def _find(self, name: str, importer: Path) -> tuple[Path, str | bytes, bool] | None:
        try:
            found = self._workspace.find_module(name, absolute(importer))
        except NotAModule as refusal:
            raise CannotRun(str(refusal), 1) from None
        return (found[0].path, found[1], found[0].is_listed) if found else None

    def _load(self, path: Path, content: str | bytes) -> LoadedModule:
        if (real := real_path(path)) not in self._loaded:
            self._loaded[real] = load_named(self._source(path, content), self._build)
        return self._loaded[real]

    def _source(self, path: Path, content: str | bytes) -> NamedSource:
        """Returns a file under a name like the main one's: a URI, or a whole or relative path."""
        features, root = self._workspace.settings_in(path.parent).features, self._root
        if path in self._uris or root.name.startswith("file:"):
            return NamedSource(self._uris.get(path) or path.as_uri(), content, features, path)
        if root.path and not root.path.is_absolute():
            with contextlib.suppress(ValueError):  # it is on another drive
                path = Path(os.path.relpath(path))
        return NamedSource(str(path), content, features, path)


def _misses(beside: Exporter, importer: Module, entries: list[Import]) -> dict[Import, str]:
    """Returns the imports that are left to the host, each with why.

    A file that suits none may only happen to have the name of a host's module. One that suits any
    is meant, and then a wrong type has to fail to link.
    """
    name, lacking, unfit = beside.path.name, {}, {}
    with Matcher() as matcher:
        for entry in entries:
            export = beside.exports.get(entry.name)
            if export is None:
                advice = did_you_mean(near_names(entry.name, beside.exports))
                lack = f"has no such export{advice}" if beside.is_complete else "has errors"
                lacking[entry] = f"{name} {lack}"
            elif beside.is_complete and (
                found := item_of(beside.module, export.space, export.index)
            ):
                wanted = importer.items(entry.space)[entry.index]
                if not matcher.may_link(found, beside.module, wanted, importer):
                    unfit[entry] = f"{name} exports it with another type"
    return lacking | unfit if len(lacking) + len(unfit) == len(entries) else lacking


def _describe_cycle(chain: list[LoadedModule], again: LoadedModule) -> str:
    first, *rest = [one.source.title for one in [*chain[chain.index(again) :], again]]
    steps = ", which imports from ".join(rest) if len(rest) > 1 else "itself"
    return f"the imports form a cycle, so no module can start first: {first} imports from {steps}"
