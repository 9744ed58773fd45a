"""Supplies a component's imports: WASI 0.2 from Wasmtime, and stand-ins by the rules of any run."""

import re
from functools import partial
from typing import Any, Final

import wasmtime
from wasmtime import component

from wat_lsp.component import values
from wat_lsp.component.values import Value, ValueType
from wat_lsp.run.components import binding
from wat_lsp.run.linking import list_stand_ins
from wat_lsp.run.records import CannotRun, Request, UnknownImports, Write

_WASI: Final = re.compile(r"wasi:(?:cli|clocks|filesystem|io|random|sockets)/[^@]*@0\.2\.\d+")


def wasi_linker(engine: wasmtime.Engine) -> component.Linker:
    """Returns a linker with WASI. Its sockets refuse every address, as no store grants one."""
    linker = component.Linker(engine)
    linker.add_wasip2()
    return linker


class StandIns:
    """Adds to a linker whatever else a component imports. Keep it while the component runs.

    Wasmtime's own stubs would hide its WASI from an import of an older minor version.
    """

    def __init__(
        self,
        linker: component.Linker,
        compiled: component.Component,
        request: Request,
        write: Write,
    ) -> None:
        self._engine = linker.engine
        self._request = request
        self._write = write
        self._made: list[str] = []
        self._callbacks: list[object] = []
        self._resources: list[component.ResourceType] = []
        with linker.root() as root:
            for name, item in binding.items(compiled.type.imports(self._engine)).items():
                self._supply(None if _WASI.fullmatch(name) else root, name, name, item)
        self.sentence = list_stand_ins(self._made)

    def _supply(
        self, parent: component.LinkerInstance | None, name: str, path: str, item: Any
    ) -> None:
        """Defines an item. Without a parent it is WASI's, and only its resources are noted."""
        if isinstance(item, component.ComponentInstanceType):
            inner = parent.add_instance(name) if parent else None
            for member, one in binding.items(item.exports(self._engine)).items():
                self._supply(inner, member, f"{path}#{member}", one)
            if inner:
                inner.close()
        elif isinstance(item, component.ResourceType) and item not in self._resources:
            self._resources.append(item)  # any later import of it only gives it another name
            if parent:
                made = component.ResourceType.host(len(self._resources))
                parent.add_resource(name, made, lambda *_: None)
        elif isinstance(item, component.FuncType) and parent:
            binding.require_suppliable(item, path)
            returns, result = self._result(item)
            if returns:
                self._made.append(f"function {path}")
            action = partial(self._on_call, path, returns, result)
            self._callbacks.append(binding.define_function(parent, name, action))

    def _result(self, item: component.FuncType) -> tuple[bool, Value | None]:
        """Returns whether a missing function returns, and what."""
        policy = self._request.unknown_imports
        try:
            result = binding.function_type(item).result
            if result is None:
                return policy is not UnknownImports.TRAP, None
            return (True, _zero(result)) if policy is UnknownImports.DEFAULT else (False, None)
        except CannotRun:
            return False, None

    def _on_call(
        self, path: str, returns: bool, result: Value | None, arguments: list[Value]
    ) -> Value | None:
        call = f"{path}({', '.join(map(str, arguments))})"
        if returns:
            self._write("stdout", f"{call}\n".encode())
            return result
        message = f"{call} was called, but nothing supplies it"
        if self._request.unknown_imports is UnknownImports.PRINT:
            message += (
                f"; have it made up with {self._request.option_names.unknown_imports_default}"
            )
        raise wasmtime.WasmtimeError(message)


def _zero(of: ValueType) -> Value:
    """Returns the value of a type that is all zeros. Raises CannotRun for a handle."""
    if of.kind in ("record", "tuple", *values.ONE_CASE):
        members = of.members[:1] if of.kind in values.ONE_CASE else of.members
        return Value(of.kind, 0, tuple((label, one and _zero(one)) for label, one in members))
    if of.kind in ("bool", "list", "flags", *values.INTEGERS, *values.FLOATS):
        return Value(of.kind)
    if of.kind in ("string", "char"):
        return Value(of.kind, "" if of.kind == "string" else "\0")
    raise CannotRun(f"no {of.kind} can be made up")
