"""The components of a running script. Each instance has its own store, which a trap spoils."""

from pathlib import Path
from typing import NamedTuple

import wasmtime
from wasmtime import component

from wat_lsp.analysis.embedding.source import OuterSource
from wat_lsp.component.values import Value, has_type
from wat_lsp.diagnostics.suggest import did_you_mean, near_names
from wat_lsp.diagnostics.wording import count, ordinal, quote
from wat_lsp.engine import configuration
from wat_lsp.run.binding import new_store
from wat_lsp.run.components import binding
from wat_lsp.run.components.imports import StandIns, wasi_linker
from wat_lsp.run.components.loading import LoadedComponent, load_component
from wat_lsp.run.records import CannotRun, NamedSource, Request, Write
from wat_lsp.run.scripts.instances import Faulted, NoInstance, Note, WrongCall
from wat_lsp.run.scripts.units import IN_STRINGS
from wat_lsp.run.wasi import ProgramExit, grants
from wat_lsp.script.analysis import Script
from wat_lsp.script.commands import Command
from wat_lsp.script.component_constants import read_constants
from wat_lsp.script.modules import Strings
from wat_lsp.syntax.tree import Node
from wat_lsp.text.scanner import Token


class _Instance(NamedTuple):
    loaded: LoadedComponent
    store: wasmtime.Store
    instance: component.Instance


class ScriptComponents:
    """Makes and calls a script's components. They can import WASI, with nothing granted.

    Its methods raise Faulted, WrongCall, ProgramExit, NoInstance or CannotRun.
    """

    def __init__(self, script: Script, request: Request, write: Write, note: Note) -> None:
        self._source = OuterSource(script.text)
        self._written = {one.start: one for one in script.components}
        self._request = request
        self._write = write
        self._note = note
        self._engine = configuration.engine(components=True)
        self._linker = wasi_linker(self._engine)
        self._stand_ins: StandIns | None = None  # kept, since Wasmtime calls back into it
        self._defined: dict[Command, LoadedComponent] = {}
        self._instances: dict[Command, _Instance] = {}

    def define(self, command: Command, node: Node) -> None:
        """Compiles the component of a command, and makes the instance unless it is a definition."""
        if command.target and command.target not in self._defined:
            raise NoInstance
        if command.component_path:
            loaded = self._load_tested(command.component_path)
        else:
            loaded = self._defined[command.target] if command.target else self._load(node)
        self._defined[command] = loaded
        if not command.instantiates:
            return
        if not command.is_assertion:  # an earlier instance without a name is now out of reach
            self._instances = {key: one for key, one in self._instances.items() if key.name}
        store = new_store(self._engine, self._request.memory_limit)
        store.set_wasi(grants(self._request, self._write))
        linker = self._linker
        if command.component_path:  # as for a module that is tested, using what is missing fails
            linker = wasi_linker(self._engine)
            self._stand_ins = StandIns(linker, loaded.compiled, self._request, self._write)
        try:
            instance = binding.instantiate(store, linker, loaded.compiled)
        except wasmtime.WasmtimeError as error:
            raise _explained(loaded, store, error, has_started=False) from None
        if not command.is_assertion:
            self._instances[command] = _Instance(loaded, store, instance)

    def invoke(self, command: Command, node: Node) -> Value | None:
        if node.keyword != "invoke":
            raise WrongCall("a component exports no globals")
        if command.target not in self._instances:
            raise NoInstance
        loaded, store, instance = self._instances[command.target]
        string = next(child for child in node.children if child.kind == Token.STRING)
        name, functions = self._source.label(string), loaded.functions
        if name not in functions:
            advice = did_you_mean(near_names(name, functions))
            raise WrongCall(f"the component exports no function {quote(name)}{advice}")
        signature = binding.function_type(functions[name])
        if command.keyword != "assert_trap":
            binding.require_readable(signature.result)
        arguments = self.constants(node.children[node.children.index(string) + 1 :])
        if len(arguments) != len(signature.params):
            raise WrongCall(f"it takes {count(len(signature.params), 'argument')}")
        for position, (_, wanted) in enumerate(signature.params):
            if not has_type(arguments[position], wanted):
                raise WrongCall(f"the {ordinal(position)} argument has to be of the type {wanted}")
        try:
            return binding.call(store, instance, name, signature, arguments)
        except wasmtime.WasmtimeError as error:
            if isinstance(error, wasmtime.ExitTrap) and not (error.code or signature.result):
                return None  # as for a module, an exit with 0 is a return of no results
            raise _explained(loaded, store, error, has_started=True) from None

    def constants(self, nodes: list[Node]) -> list[Value]:
        return read_constants(self._source, nodes)

    def spell_like(self, result: Value | None, patterns: list[Node]) -> str:
        """Spells a result. If what was expected reads the same, it is the type that differs."""
        expected = self.constants([one for one in patterns if one.kind == Token.OPEN])
        is_alike = result is not None and [str(result)] == list(map(str, expected))
        return f"{result} of another type" if is_alike else str(result or "")

    def _load_tested(self, path: Path) -> LoadedComponent:
        script, content = self._request.source, self._request.project.files.open().content(path)
        if content is None or script.path is None:
            raise CannotRun("it cannot be read")
        path = script.path.with_name(path.name)
        source = NamedSource(str(path), content, script.features, path)
        self._note(source)
        return load_component(self._engine, source)

    def _load(self, node: Node) -> LoadedComponent:
        source = self._source
        words = [child for child in node.children[1:4] if child.kind == Token.KEYWORD]
        if written := self._written.get(node.start):
            # A script's `definition` is no part of the component.
            is_definition = [source.word(word) for word in words[:1]] == ["definition"]
            text = "(component" + source.text[node.children[is_definition].end : node.end]
            analyses = [module.analysis for module in written.modules]
            return LoadedComponent(self._engine, self._request.source, text, analyses)
        content = Strings(source, node, words[-1]).content
        if content is None:
            raise CannotRun("it is not UTF-8")
        whole = content if isinstance(content, bytes) else f"(component {content}\n)"
        return LoadedComponent(self._engine, IN_STRINGS, whole)


def _explained(
    loaded: LoadedComponent, store: wasmtime.Store, error: wasmtime.WasmtimeError, has_started: bool
) -> Exception:
    if isinstance(error, wasmtime.ExitTrap):
        return ProgramExit(error.code)
    return Faulted(loaded.explain(store, error, has_started))
