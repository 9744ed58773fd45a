"""Which of a script's module names stand for other files."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import Protocol

from wat_lsp.analysis.embedding.source import OuterSource
from wat_lsp.analysis.exporter import LinkedModule
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.script.commands import Command
from wat_lsp.script.modules import ScriptModule, outside_module
from wat_lsp.syntax.tree import Node
from wat_lsp.wasm.source import Span


class LinkedFiles(Protocol):
    """The modules in other files, as one script sees them."""

    def tested(self) -> LinkedModule | None:
        """Returns the NAME.wat beside a NAME.wast, if there is one."""

    def tested_component(self) -> Path | None: ...

    def module(self, name: str) -> LinkedModule | None: ...

    def module_names(self) -> list[str]: ...


class ScriptLinks:
    """The other files, for one reading of a script. The script's own names hide theirs."""

    def __init__(self, source: OuterSource, files: LinkedFiles | None) -> None:
        self.uses: list[tuple[Span, LinkedModule]] = []  # each `$name` that stands for a file
        self._source = source
        self._files = files
        self._commands: dict[Path, Command] = {}  # for each file that is tested or named
        self._modules: dict[str, LinkedModule | None] = {}  # by name, as far as it has been asked
        self._registrations: dict[str, list[Command]] = {}
        self._first_named_at: dict[str, int] = {}

    def note_definition(self, command: Command) -> None:
        self._first_named_at.setdefault(command.name, command.node.end)

    def note_registration(self, name: str, command: Command) -> None:
        self._registrations.setdefault(name, []).append(command)

    @cached_property
    def project_names(self) -> list[str]:
        return self._files.module_names() if self._files else []

    def project_module(self, name: str) -> LinkedModule | None:
        """Returns the file that has a name in the project, whatever the script has defined."""
        if name not in self._modules:
            self._modules[name] = self._files.module(name) if self._files else None
        return self._modules[name]

    def imported_module(self, name: str, offset: int) -> LinkedModule | None:
        """Returns the file that an import at an offset takes from, if it takes from one.

        A registered name goes first, then that of an earlier module, and then the project's.
        """
        registered = [one for one in self._registrations.get(name, []) if one.node.end <= offset]
        if registered:
            module = registered[-1].target.module if registered[-1].target else None
            return module.linked._replace(is_certain=True) if module and module.linked else None
        is_own = self._first_named_at.get(name, offset + 1) <= offset
        return None if is_own else self.project_module(name)

    def tested(self, first: Node) -> Command | None:
        """Returns a command for the file that a script without a module tests, if there is one."""
        if self._files and (found := self._files.tested()):
            return self._command_for(found, first)
        if self._files and (path := self._files.tested_component()):
            command = Command(first, "component")
            command.is_about_component, command.component_path = True, path
            return command
        return None

    def instance(self, linked: LinkedModule, name: Node) -> Command | None:
        """Returns the command for the file that a `$name` means, or reports why it cannot serve."""
        span = self._source.span(name)
        if linked.exporter is None:
            if linked.fault:
                from wat_lsp.analysis.linking import unusable_module

                self._source.add(unusable_module(linked, span))
            return None
        self.uses.append((span, linked))
        return self._command_for(linked, name, self._source.name(name))

    def check_imports(self, module: ScriptModule, node: Node) -> list[Diagnostic]:
        """Returns what keeps a module from linking to other files."""
        names = dict.fromkeys([entry.module for entry in module.module.imports])
        linked = {name: one for name in names if (one := self.imported_module(name, node.start))}
        if not linked or (module.errors and not module.analysis):
            return []
        from wat_lsp.analysis.linking import check_imports  # most scripts link to no file

        found = check_imports(module.analysis or module.module, linked, may_have_run=True)
        if module.analysis:
            return found
        head = self._source.head(node)  # for an import among the strings
        found = [error.moved(lambda _: head) for error in found]
        for error in found:
            error.is_in_binary, error.suggestions, error.payload = False, [], None
        return found

    def _command_for(self, linked: LinkedModule, first_use: Node, name: str = "") -> Command:
        """Returns the one command that stands for a file, which has one instance in the script."""
        assert linked.exporter is not None
        if linked.exporter.path not in self._commands:
            command = self._commands[linked.exporter.path] = Command(first_use, "module")
            command.name, command.module = name, outside_module(linked)
        return self._commands[linked.exporter.path]
