"""One instance of an instrumented module, as the debugger reads it."""

from collections.abc import Iterator, Mapping

import wasmtime
from wasmtime._exportable import AsExtern

from wat_lsp.run import binding, image
from wat_lsp.run.code import OWN
from wat_lsp.run.debug import layout, support
from wat_lsp.run.debug.expressions import Expression
from wat_lsp.run.debug.sieve import Sieve
from wat_lsp.run.debug.stepped import SteppedModule
from wat_lsp.run.values import ValueKind, WasmValue
from wat_lsp.wasm.spaces import IndexSpace, Space
from wat_lsp.wasm.types import EXN, FUNC


class Instance:
    """An instance's state. Addresses are those of slots. Calls raise one of binding.FAILURES."""

    def __init__(
        self,
        store: wasmtime.Store,
        stepped: SteppedModule,
        exports: Mapping[str, AsExtern],
        number: int,
        sieve: Sieve,
    ) -> None:
        self.stepped = stepped
        self.number = number
        self._store = store
        self._exports = exports
        self._expressions: dict[Expression, Mapping[str, AsExtern]] = {}
        self._flagged: list[int] = []
        self._function_indices: dict[int, int] = {}  # by identity, as far as they were needed
        self._unseen_functions: Iterator[int] | None = None
        self.call(support.SET_NUMBER, number)
        for name, function in ((support.VISIT, sieve.visit), (support.WROTE, sieve.wrote)):
            hook = exports[OWN + name]
            assert isinstance(hook, wasmtime.Table)
            hook.set(store, 0, function)

    def flag(self, sites: list[int]) -> None:
        """Replaces the sites at which the instance asks the sieve."""
        flags = self.memory(self.stepped.instrumented.shadow.flags)
        for numbers, value in ((self._flagged, 0), (sites, 1)):
            for number in numbers:
                flags[layout.breakpoint_flag(number)] = value
                flags[layout.run_flag(self.stepped.sites[number].run[0].number)] = value
        self._flagged = sites

    def item(self, space: IndexSpace, index: int) -> AsExtern:
        return self._exports[OWN + support.STATE.format(space, index)]

    def memory(self, index: int) -> memoryview:
        return binding.memory_bytes(self._store, self.item(Space.MEMORY, index))

    def call(self, name: str, *arguments: int, results: int = 0) -> list[WasmValue]:
        """Calls one of support.py's exports."""
        values = [WasmValue(ValueKind.I32, one) for one in arguments]
        return binding.call(self._store, self._exports[OWN + name], values, results)

    def function_of(self, expression: Expression, name: str) -> AsExtern:
        """Returns an export of an expression, which reads this instance."""
        if expression not in self._expressions:
            imports = [self.item(*item) for item in expression.imports]
            made = binding.instantiate(self._store, expression.compiled, imports)
            self._expressions[expression] = made
        return self._expressions[expression][OWN + name]

    def function_at(self, address: int) -> int | None:
        """Returns the index of the function in a slot, unless only another module has it."""
        wanted = self._identity(support.REFERENCE.format(FUNC.name), address)
        if self._unseen_functions is None:
            self._unseen_functions = iter(range(len(self.stepped.module.funcs)))
        while wanted not in self._function_indices:
            if (index := next(self._unseen_functions, None)) is None:
                return None
            self._function_indices.setdefault(self._identity(support.FUNCTION, index), index)
        return self._function_indices[wanted]

    def exception_at(self, address: int) -> tuple[int | None, tuple[WasmValue, ...]]:
        """Returns an exception's values, after its tag's index if this module has the tag."""
        getter = self._exports[OWN + support.REFERENCE.format(EXN.name)]
        tag, payload = binding.call_for_exception(
            self._store, getter, WasmValue(ValueKind.I32, address)
        )
        for index in range(len(self.stepped.module.tags)):
            own = self._exports[OWN + image.TAG.format(index)]
            if isinstance(own, wasmtime.Tag) and binding.is_same_tag(self._store, own, tag):
                return index, payload
        return None, payload

    def _identity(self, getter: str, argument: int) -> int:
        value = WasmValue(ValueKind.I32, argument)
        return binding.call_for_function(self._store, self._exports[OWN + getter], value)
