"""The other files that one document's analysis has looked for, and what it found."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Final, Protocol

from wat_lsp.analysis.exporter import Exporter, LinkedModule
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.suggest import near_names
from wat_lsp.wasm.module import Module
from wat_lsp.workspace.imports import ModuleFile, absolute, module_file

if TYPE_CHECKING:
    from wat_lsp.analysis.module_analysis import Analysis

# What is at a path: a module, or else words that say why not and quote nothing of the file.
Found = Exporter | str
MISSING: Final = "does not exist"
NO_MODULE: Final = "is not a core module"
A_COMPONENT: Final = "is not a core module, but a component"
ON_ITS_WAY: Final = ""  # the built-in server has yet to copy it
_MOST_HOSTS: Final = 20  # each is compared with every listed name


class Files(Protocol):
    """The part of a workspace that leads from a name to a module."""

    def listed_modules(self, folder: Path) -> Mapping[str, Path]: ...

    def exporter(self, path: Path) -> Found: ...


class Links:
    """Finds the modules that a file names, and notes each path that it tries."""

    def __init__(self, path: Path | None, files: Files | None) -> None:
        self._path = absolute(path) if path and path.name else None
        self._files = files
        # What the diagnostics rest on. A later look at the same path does not replace it.
        self.found: dict[Path, Found] = {}
        self.given_tested: Exporter | None = None  # goes before the files beside a script
        self.given_component: Path | None = None  # likewise
        self._checked: tuple[Module, list[Diagnostic]] | None = None

    def forget(self) -> None:
        self.found, self._checked = {}, None

    def is_outdated(self, look_at: Callable[[Path], Found] | None = None) -> bool:
        """Returns whether a file that was looked for has come, gone or changed a declaration."""
        look_at = look_at or self._look_at
        return any(look_at(path) != found for path, found in self.found.items())

    def outdate(self) -> None:
        """Drops the diagnostics. The paths stay, so that each later change is noticed too."""
        paths = self.found
        self.forget()
        for path in paths:
            self._look_at(path)

    def module(self, name: str) -> LinkedModule | None:
        """Returns what a module name means just now, or None if the module is the host's."""
        if self._path is None or self._files is None:
            return None
        file = module_file(name, self._path, self._files.listed_modules(self._path.parent))
        return self._linked(file, self._path.parent) if file else None

    def module_files(self) -> list[ModuleFile]:
        """Returns the files that have a name here: the listed ones, then those beside."""
        if self._path is None or self._files is None:
            return []
        folder = self._path.parent
        listed, beside = self._files.listed_modules(folder), []
        with contextlib.suppress(OSError):
            beside = [
                one.removesuffix(".wat") for one in os.listdir(folder) if one.endswith(".wat")
            ]
        names = dict.fromkeys([*listed, *sorted(beside)])
        found = (module_file(name, self._path, listed) for name in names)
        return [file for file in found if file and file.path != self._path]

    def module_names(self) -> list[str]:
        return [file.name for file in self.module_files()]

    def tested(self) -> LinkedModule | None:
        """Returns the module beside a script that has its name, whatever errors it may have."""
        if self.given_component:
            return None
        if self.given_tested:
            return LinkedModule(self.given_tested.path.name, True, self.given_tested)
        for path in tested_paths(self._path) if self._path else []:
            found = self._look_at(path)
            if isinstance(found, Exporter):
                return LinkedModule(path.name, True, found)
            if found != MISSING:
                break
        return None

    def tested_component(self) -> Path | None:
        """Returns the file beside a script that has its name, if that is a component."""
        paths = tested_paths(self._path) if self._path else []
        there = next((path for path in paths if self._look_at(path) != MISSING), None)
        is_component = there is not None and self._look_at(there) == A_COMPONENT
        return self.given_component or (there if is_component else None)

    def check(self, importer: Analysis | Module) -> list[Diagnostic]:
        """Returns what keeps a module from linking. It is kept until a declaration changes."""
        module = importer if isinstance(importer, Module) else importer.module
        if self._checked is None or self._checked[0] is not module:
            self.forget()
            names = dict.fromkeys([entry.module for entry in module.imports])
            found: list[Diagnostic] = []
            if linked := {name: one for name in names if (one := self.module(name))}:
                from wat_lsp.analysis.linking import check_imports  # most modules link to no file

                found = check_imports(importer, linked)
            if not isinstance(importer, Module):
                found += self._misspellings(
                    importer, [name for name in names if name not in linked]
                )
            self._checked = module, found
        return self._checked[1]

    def _misspellings(self, importer: Analysis, hosts: list[str]) -> list[Diagnostic]:
        """Returns warnings for the host's modules that are likely meant to be listed ones."""
        listed = self._files.listed_modules(self._path.parent) if self._files and self._path else {}
        found = []
        for name in hosts[:_MOST_HOSTS] if listed else []:
            for meant in near_names(name, listed)[:1]:
                linked = self.module(meant)
                if linked and linked.exporter and linked.exporter.path != self._path:
                    from wat_lsp.analysis.linking import misspelled_module

                    found += misspelled_module(importer, name, meant, linked.exporter)
        return found

    def _linked(self, file: ModuleFile, folder: Path) -> LinkedModule | None:
        found = self._look_at(file.path)
        if isinstance(found, Exporter) and not found.is_module:
            found = NO_MODULE
        if isinstance(found, str) and not file.is_listed:
            return None
        title = title_of(file.path, folder)
        if isinstance(found, str):
            return LinkedModule(title, True, None, found)
        return LinkedModule(title, file.is_listed, found)

    def _look_at(self, path: Path) -> Found:
        found = self._files.exporter(path) if self._files else MISSING
        self.found.setdefault(path, found)
        return found


def title_of(path: Path, folder: Path) -> str:
    """Returns what a file is called in the messages about one in `folder`."""
    return os.path.relpath(path, folder).replace(os.sep, "/")


def tested_paths(script: Path) -> list[Path]:
    """Returns the files that a script without a module may test. It takes the first that exists."""
    return [script.with_suffix(".wat"), script.with_suffix(".wasm")]
