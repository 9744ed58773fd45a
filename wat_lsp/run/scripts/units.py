"""Compiles a script's modules, and the files that they need."""

from typing import Final

import wasmtime

from wat_lsp.analysis.build import build_module
from wat_lsp.run.linking import Given, Links
from wat_lsp.run.loading import LoadedModule
from wat_lsp.run.records import NamedSource, Request
from wat_lsp.run.scripts import spectest
from wat_lsp.run.scripts.optimizing import Optimizer
from wat_lsp.run.units import Program, Rewrite, Unit, compile_unit
from wat_lsp.script.analysis import Script
from wat_lsp.script.commands import Command
from wat_lsp.script.modules import ScriptModule
from wat_lsp.text.literals import string_bytes

# The source of a quoted or binary module, whose frames have no place.
IN_STRINGS: Final = NamedSource("\0", "")


class ScriptUnits:
    """What a script's commands instantiate. Each is compiled once, for any number of hosts.

    The request's source is the script, and `tested` is NAME.wat if the script tests that. A file
    is linked to the modules that the script has when it first needs that file. Raises CannotRun.
    """

    def __init__(
        self,
        engine: wasmtime.Engine,
        request: Request,
        script: Script,
        tested: LoadedModule | None = None,
        optimizer: Optimizer | None = None,
        rewrite: Rewrite | None = None,
    ) -> None:
        self._engine = engine
        self._request = request
        self._script = script
        self._tested = tested
        self._optimizer = optimizer
        self._rewrite = rewrite
        self._program: Program | None = None
        self._loaded: dict[ScriptModule, LoadedModule] = {}
        self._modules: dict[ScriptModule, Unit] = {}
        self._files: dict[str, list[Unit] | None] = {}

    def loaded(self, module: ScriptModule, keeps_imports: bool = False) -> LoadedModule:
        """Returns one of the script's own modules as it is compiled."""
        if module not in self._loaded:
            source = self._request.source if module.analysis else IN_STRINGS
            if self._optimizer and not keeps_imports:  # optimizing drops those that are not used
                built = self._optimizer.optimize_in_script(module)
            elif module.analysis:
                built = module.analysis.build()
            elif isinstance(module.content, bytes):
                built = module.module
            else:
                built = build_module(module.content)[0]
            self._loaded[module] = LoadedModule(source, built)
        return self._loaded[module]

    def of_module(self, module: ScriptModule, keeps_imports: bool = False) -> Unit:
        """Returns one of the script's own modules."""
        if module not in self._modules:
            loaded = self.loaded(module, keeps_imports)
            unit = compile_unit(self._engine, loaded, Links(), rewrite=self._rewrite)
            self._modules[module] = unit
        return self._modules[module]

    def of_tested(self) -> list[Unit]:
        """Returns NAME.wat, after what it needs."""
        assert self._tested is not None
        return self._linked().units(self._tested, {spectest.NAME: spectest.NAMES})

    def lacking_file(self, module_name: str, name: str, user: Command) -> str | None:
        """Returns the title of the file that an import names, if that has no such export."""
        linked = self._script.links.imported_module(module_name, user.node.start)
        if not (linked and linked.exporter) or name in linked.exporter.exports:
            return None
        return linked.title if linked.exporter.is_complete or not linked.is_certain else None

    def of_file(self, name: str, user: Command) -> list[Unit] | None:
        """Returns the file that a command means by a name, after what it needs, or None."""
        if name not in self._files:
            path = self._request.source.path
            loaded = self._linked().files.load(name, path) if path else None
            given = self._given_to(user) if loaded else {}
            self._files[name] = self._linked().units(loaded, given) if loaded else None
        return self._files[name]

    def needed_files(self, command: Command) -> list[Unit]:
        """Returns the files that a command is, names or imports from, ahead of its run."""
        if command.target and command.target.is_file:
            command = command.target
        if command.module is None or not command.instantiates or command.errors:
            return []
        if command is self._script.tested:
            return self.of_tested()
        if command.is_file:
            return self.of_file(command.name, command) or []
        return [unit for units in self.imported_files(command).values() for unit in units]

    def imported_files(self, command: Command) -> dict[str, list[Unit]]:
        """Returns `of_file` for each name by which a command's own module imports from a file."""
        assert command.module is not None
        names = dict.fromkeys(entry.module for entry in command.module.module.imports)
        given = self._given_to(command) if names else {}
        files = {name: self.of_file(name, command) for name in names if name not in given}
        return {name: units for name, units in files.items() if units}

    def _linked(self) -> Program:
        if self._program is None:  # a script that needs no file reads no preloaded one
            build = self._optimizer.optimize if self._optimizer else None
            self._program = Program(self._engine, self._request, self._tested, self._rewrite, build)
        return self._program

    def _given_to(self, user: Command) -> Given:
        """Returns the exports of the instances that have a name before a command."""
        named, registered = {}, {spectest.NAME: [*spectest.NAMES]}
        for command in self._script.commands:
            if command.node.end > user.node.start:
                break
            if command.keyword == "register" and not command.errors:
                module = command.target.module if command.target else None
                name = registered_name(self._script.text, command)
                registered[name] = [*module.exports] if module else []
            elif command.name and command.instantiates and command.module:
                named[command.name] = [*command.module.exports]
        return named | registered


def registered_name(text: str, register: Command) -> str:
    string = register.node.children[1]
    return string_bytes(text, string.start, string.end).decode(errors="replace")
