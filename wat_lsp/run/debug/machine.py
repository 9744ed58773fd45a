"""One instance of an instrumented module, as seen through its shadow."""

import contextlib
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Final, NamedTuple

import wasmtime
from wasmtime._exportable import AsExtern

from wat_lsp.run import binding, image
from wat_lsp.run.code import OWN
from wat_lsp.run.debug import expressions, layout, support
from wat_lsp.run.debug.expressions import Expression
from wat_lsp.run.debug.instrument import Instrumented
from wat_lsp.run.instrumenting.sites import StopSite
from wat_lsp.run.values import ValueKind, WasmValue
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.types import EMPTY, EXN, FUNC

EVERY_FRAME: Final = 0xFFFFFFFF
_WORD: Final = struct.Struct("<I")
_TIME: Final = struct.Struct("<Q")


class Moment(NamedTuple):
    """A frame, just before an instruction. A deeper frame has a higher address."""

    time: int  # the first instruction of a run is at 1
    site: StopSite
    frame: int


class Flags(NamedTuple):
    """The sites with breakpoints. True marks one where the machine can test the conditions."""

    sites: Mapping[int, bool]
    conditions: Sequence[Expression]


NO_FLAGS: Final = Flags({}, ())


class Machine:
    """A running instance that can be armed and read. It calls `on_stop` at each reason to stop."""

    def __init__(
        self,
        instrumented: Instrumented,
        store: wasmtime.Store,
        exports: Mapping[str, AsExtern],
        on_stop: Callable[["Machine"], None],
    ) -> None:
        self._module = instrumented.original
        self._sites = instrumented.sites
        self._frames = instrumented.shadow.frames
        self._store = store
        self._exports = exports
        # A 32-bit memory has all its addresses reserved, so growing does not move it.
        self._controls = self._shadow()
        # Earlier calls, which may have trapped, are no part of this run.
        _TIME.pack_into(self._controls, layout.CLOCK, 0)
        _WORD.pack_into(self._controls, layout.TOP, 0)
        self._flagged = NO_FLAGS
        self._instances: dict[Expression, Mapping[str, AsExtern]] = {}
        binding.set_hook(store, exports[OWN + support.HOOK], EMPTY, lambda: on_stop(self))

    def release(self) -> None:
        """Lets go of the shadow memory, which must happen before the store is closed."""
        self._controls.release()

    def interrupt(self) -> None:
        """Makes the instance stop soon. Any thread may call it."""
        with contextlib.suppress(ValueError):  # it has been released
            self._controls[layout.DEADLINE : layout.DEADLINE + _TIME.size] = _TIME.pack(1)

    def arm(self, deadline: int, watch: int, breakpoints: Flags = NO_FLAGS) -> None:
        """Sets where to stop: from a time on, in frames up to `watch`, and at sites. 0 is none."""
        _TIME.pack_into(self._controls, layout.DEADLINE, deadline)
        _WORD.pack_into(self._controls, layout.WATCH, watch)
        if breakpoints is not self._flagged:
            self._chain(breakpoints.conditions)
            for number in self._flagged.sites:
                self._flag(number, 0)
            for number, is_conditional in breakpoints.sites.items():
                self._flag(number, layout.CONDITIONAL if is_conditional else layout.PLAIN)
            self._flagged = breakpoints

    def evaluate(self, expression: Expression, frame: int, slot: int) -> None:
        """Copies an expression's value to a slot. Raises one of binding.FAILURES."""
        if expression not in self._instances:
            self._instances[expression] = self._instantiate(expression)
        arguments = [WasmValue(ValueKind.I32, one) for one in (frame, slot)]
        function = self._instances[expression][OWN + expressions.VALUE]
        binding.call(self._store, function, arguments, 0)

    def cause(self, error: wasmtime.Trap | wasmtime.WasmtimeError) -> str:
        return binding.failure_of(self._store, error).message

    def moments(self) -> Iterator[Moment]:
        """Yields the present, and then the call that each outer frame is making."""
        shadow = self._shadow()
        frame = top = _WORD.unpack_from(shadow, layout.TOP)[0]
        while frame:
            header = self._frames + frame
            site = self._sites[_WORD.unpack_from(shadow, header + layout.SITE)[0]]
            if frame == top:
                time = _TIME.unpack_from(shadow, layout.CLOCK)[0] - site.remaining
            else:
                time = _TIME.unpack_from(shadow, header + layout.CALLED_AT)[0]
            yield Moment(time, site, frame)
            frame = _WORD.unpack_from(shadow, header + layout.PARENT)[0]

    def now(self) -> Moment:
        return next(self.moments())

    def free_slots(self) -> int:
        """Returns the address from which slots are the debugger's, until the program moves."""
        return self.bits(self.now().frame + layout.LAST, _WORD.size) + layout.SLOT

    def bits(self, address: int, size: int) -> int:
        start = self._frames + address
        return int.from_bytes(self._shadow()[start : start + size], "little")

    def memory(self, index: int) -> memoryview:
        name = support.STATE.format(Space.MEMORY, index)
        return binding.memory_bytes(self._store, self._exports[OWN + name])

    def call(self, name: str, *arguments: int, results: int = 0) -> list[WasmValue]:
        """Calls one of support.py's exports."""
        values = [WasmValue(ValueKind.I32, one) for one in arguments]
        return binding.call(self._store, self._exports[OWN + name], values, results)

    def function_at(self, address: int) -> int | None:
        """Returns the index of the function in a slot, unless only another module has it."""
        return self._indices.get(self._identity(support.REFERENCE.format(FUNC.name), address))

    def exception_at(self, address: int) -> tuple[int | None, tuple[WasmValue, ...]]:
        """Returns an exception's values, after its tag's index if this module has the tag."""
        getter = self._exports[OWN + support.REFERENCE.format(EXN.name)]
        tag, payload = binding.call_for_exception(
            self._store, getter, WasmValue(ValueKind.I32, address)
        )
        for index in range(len(self._module.tags)):
            own = self._exports[OWN + image.TAG.format(index)]
            if isinstance(own, wasmtime.Tag) and binding.is_same_tag(self._store, own, tag):
                return index, payload
        return None, payload

    @cached_property
    def _indices(self) -> dict[int, int]:
        referable = enumerate(support.referable_functions(self._module))
        return {self._identity(support.FUNCTION, position): index for position, index in referable}

    def _flag(self, site: int, flag: int) -> None:
        self._controls[layout.breakpoint_flag(site)] = flag
        self._controls[layout.run_flag(self._sites[site].run[0].number)] = flag

    def _chain(self, conditions: Sequence[Expression]) -> None:
        """Has the instance call the first condition's filter, and each filter the next."""
        hook = self._exports[OWN + support.CONDITIONS]
        for exports in map(self._instantiate, conditions):
            assert isinstance(hook, wasmtime.Table)
            hook.set(self._store, 0, exports[OWN + expressions.FILTER])
            hook = exports[OWN + expressions.NEXT_FILTER]

    def _instantiate(self, expression: Expression) -> Mapping[str, AsExtern]:
        names = [support.STATE.format(*item) for item in support.state_items(self._module)]
        imports = [self._exports[OWN + name] for name in names]
        return binding.instantiate(self._store, expression.compiled, imports)

    def _identity(self, getter: str, argument: int) -> int:
        value = WasmValue(ValueKind.I32, argument)
        return binding.call_for_function(self._store, self._exports[OWN + getter], value)

    def _shadow(self) -> memoryview:
        return binding.memory_bytes(self._store, self._exports[OWN + support.SHADOW])
