"""The instances of a running script. They share one store."""

from collections.abc import Callable
from functools import partial

from wasmtime._exportable import AsExtern

from wat_lsp.diagnostics.wording import quote
from wat_lsp.run import binding
from wat_lsp.run.code import OWN
from wat_lsp.run.host import Exports, Fault, WasmHost
from wat_lsp.run.linking import describe_stand_ins, describe_unreadable
from wat_lsp.run.loading import LoadedModule
from wat_lsp.run.records import CannotRun, NamedSource
from wat_lsp.run.scripts import spectest
from wat_lsp.run.scripts.units import ScriptUnits
from wat_lsp.run.units import Unit
from wat_lsp.run.wasi import ProgramExit
from wat_lsp.script.commands import Command
from wat_lsp.wasm.module import Export

# Is told of stand-ins, and of each file before its code runs.
Note = Callable[[str | NamedSource], None]


class NoInstance(Exception):
    """A command needs what an earlier one failed to make."""


class UnknownImport(Exception):
    """A script's module imports a name that nothing has."""


class WrongCall(Exception):
    """An action cannot be made as it is written. No assertion can have expected that."""


class Faulted(Exception):
    """A component's instantiation or call has failed."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class FileFailed(Exception):
    """A file that a command needs did not start. No assertion can have expected that."""

    def __init__(self, file: NamedSource, fault: Fault) -> None:
        self.file = file
        self.fault = fault


class Instances:
    """Makes a script's instances on a host, and finds them again by their commands."""

    def __init__(self, host: WasmHost, units: ScriptUnits, note: Note) -> None:
        self._host = host
        self._units = units
        self._note = note
        self._instances: dict[Command, tuple[Unit, Exports]] = {}
        self._defined: set[Command] = set()
        # By the name that is imported. None if the module that was to be registered is missing.
        self._registered: dict[str, Exports | None] = {
            spectest.NAME: spectest.exports(host.store, host.write)
        }
        self._named: dict[str, Exports | None] = {}  # likewise, by their `$name`
        self._files: dict[LoadedModule, Exports | None] = {}  # likewise
        self._refused: set[str] = set()  # the names of the files that cannot be compiled

    def define(self, command: Command) -> None:
        """Compiles a command's module, and makes the instance unless it is only a definition."""
        module = command.module
        if module is None or (command.target and command.target not in self._defined):
            raise NoInstance
        if command.is_file:
            *needed, unit = units = self._units.of_tested()
            self._announce(units)
            self._start(needed)
            self._files[unit.loaded] = None
            exports = self._files[unit.loaded] = self._host.load(unit, given=self._given)
            self._instances[command] = unit, exports
            return
        unit = self._units.of_module(module, command.keyword == "assert_unlinkable")
        self._defined.add(command)
        if command.instantiates:
            supply = partial(self._import, command)
            written = [one for one in unit.compiled.imports if one.module != OWN]
            imports = [supply(one.module, one.name or "") for one in written]
            self._instances[command] = unit, self._host.instantiate(unit, imports)

    def start_target(self, user: Command) -> None:
        """Makes the instance of the file that a command names as `$name`, if it names one."""
        target = user.target
        if target and target.name and target.is_file:
            if (found := self._file(target.name, user)) is None:
                raise CannotRun(f"the file of {quote(target.name)} is gone")
            self._instances[target] = found

    def exports(self, command: Command | None) -> Exports:
        if command not in self._instances:
            raise NoInstance
        return self._instances[command][1]

    def register(self, name: str, command: Command | None) -> None:
        self._registered[name] = self.exports(command) if command in self._instances else None

    def offer_by_name(self, command: Command) -> None:
        """Lets later modules import from a command's `$name`, unless that name is registered."""
        self._named[command.name] = self.exports(command) if command in self._instances else None

    def why_unreadable(self, command: Command | None, exported_global: Export) -> str | None:
        """Returns the message for reading an instance's global, if nothing supplies its value."""
        assert command is not None
        links = self._instances[command][0].links
        entry = links.unreadable.get(exported_global.index)
        return describe_unreadable(entry, links, self._host.request) if entry else None

    def _import(self, importer: Command, module_name: str, name: str) -> AsExtern:
        if module_name in self._registered or module_name in self._named:
            return self._given(module_name, name)
        wanted = quote(f"{module_name}.{name}")
        if title := self._units.lacking_file(module_name, name, importer):  # which must not start
            raise UnknownImport(f"unknown import {wanted} of {title}")
        if (found := self._file(module_name, importer)) is None:
            raise UnknownImport(f"unknown import {wanted}: no earlier module or file has that name")
        unit, exports = found
        if name not in exports:
            raise UnknownImport(f"unknown import {wanted} of {unit.loaded.source.title}")
        return exports[name]

    def _given(self, module_name: str, name: str) -> AsExtern:
        known = self._registered if module_name in self._registered else self._named
        exports = known[module_name]
        if exports is None:
            raise NoInstance
        if name not in exports:
            raise UnknownImport(f"unknown import {quote(f'{module_name}.{name}')}")
        return exports[name]

    def _file(self, name: str, user: Command) -> tuple[Unit, Exports] | None:
        """Returns the one instance of the file that a name means, or None if it means none."""
        if name in self._refused:
            raise NoInstance
        try:
            units = self._units.of_file(name, user)
        except CannotRun:
            self._refused.add(name)
            raise
        if units is None:
            return None
        self._announce(units)
        return units[-1], self._start(units)[-1]

    def _announce(self, units: list[Unit]) -> None:
        new = [unit for unit in units if unit.loaded not in self._files]
        for unit in new:
            self._note(unit.loaded.source)
        if sentence := describe_stand_ins([unit.links for unit in new]):
            self._note(sentence)

    def _start(self, units: list[Unit]) -> list[Exports]:
        """Instantiates the files that have no instance yet, and returns the exports of each."""
        host, found = self._host, []
        for unit in units:
            if unit.loaded not in self._files:
                self._files[unit.loaded] = None
                try:
                    made = host.load(unit, given=self._given)
                    host.initialize(unit, made)
                except binding.FAILURES as error:
                    raise FileFailed(unit.loaded.source, host.explain(error)) from None
                except ProgramExit as exit:
                    status = f"exit status {exit.status}"
                    fault = Fault(binding.FailureKind.TRAP, status, status)
                    raise FileFailed(unit.loaded.source, fault) from None
                self._files[unit.loaded] = made
            if (exports := self._files[unit.loaded]) is None:
                raise NoInstance
            found.append(exports)
        return found
