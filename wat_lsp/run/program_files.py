"""Finds the files that a program is made of, and the order in which they are instantiated."""

import contextlib
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from wat_lsp.diagnostics.suggest import did_you_mean, near_names
from wat_lsp.run.loading import Build, LoadedModule, load_named, read_declarations
from wat_lsp.run.records import CannotRun, NamedSource, Request
from wat_lsp.wasm.module import Import, Module
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.imports import NotAModule, absolute
from wat_lsp.workspace.workspace import Workspace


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
        self._workspace = Workspace()
        self._workspace.base_settings = request.project.settings
        self._open = {absolute(one.path): one for one in request.project.open if one.path}
        for path, source in self._open.items():
            assert isinstance(source.content, str)
            options = request.project.settings.check_options()
            self._workspace.open(path, source.content, Kind.of_name(path.name), options)
        named = [*self.preloads, main] if main else self.preloads
        self._loaded = {absolute(one.source.path): one for one in named if one.source.path}
        self._declarations: dict[Path, tuple[Module, bool]] = {}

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
            elif path and name not in given and (found := self._find(name, path)):
                file, content, is_listed = found
                # A file beside may only happen to have the name of a module of the host.
                misses = {} if is_listed else self._misses(file, content, importer.module, entries)
                exporters.misses |= misses
                if len(misses) < len(entries):
                    exporters.modules[name] = [self._load(file, content)]
        return exporters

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
        if path not in self._loaded:
            self._loaded[path] = load_named(self._source(path, content), self._build)
        return self._loaded[path]

    def _source(self, path: Path, content: str | bytes) -> NamedSource:
        """Returns a file under a name like the main one's: a URI, or a whole or relative path."""
        if path in self._open:
            return self._open[path]
        features, root = self._workspace.settings_in(path.parent).features, self._root
        if root.name.startswith("file:"):
            return NamedSource(path.as_uri(), content, features, path)
        if root.path and not root.path.is_absolute():
            with contextlib.suppress(ValueError):  # it is on another drive
                path = Path(os.path.relpath(path))
        return NamedSource(str(path), content, features, path)

    def _misses(
        self, path: Path, content: str | bytes, importer: Module, entries: list[Import]
    ) -> dict[Import, str]:
        """Returns the imports that a file does not supply, each with why."""
        if path not in self._declarations:
            self._declarations[path] = read_declarations(self._source(path, content))
        module, is_complete = self._declarations[path]
        exports = {export.name: export for export in module.exports}
        misses = {}
        for entry in entries:
            if entry.name not in exports:
                advice = did_you_mean(near_names(entry.name, exports))
                lack = f"has no such export{advice}" if is_complete else "has errors"
                misses[entry] = f"{path.name} {lack}"
            elif exports[entry.name].space != entry.space:
                misses[entry] = f"{path.name} exports it with another type"
        return misses


def _describe_cycle(chain: list[LoadedModule], again: LoadedModule) -> str:
    first, *rest = [one.source.title for one in [*chain[chain.index(again) :], again]]
    steps = ", which imports from ".join(rest) if len(rest) > 1 else "itself"
    return f"the imports form a cycle, so no module can start first: {first} imports from {steps}"
