"""One run's store and its instances, as seen through their shadow."""

import contextlib
import itertools
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Final, NamedTuple

import wasmtime
from wasmtime._exportable import AsExtern

from wat_lsp.run import binding
from wat_lsp.run.debug import expressions, layout
from wat_lsp.run.debug.expressions import Expression
from wat_lsp.run.debug.instance import Instance
from wat_lsp.run.debug.origins import MemoryOrigins
from wat_lsp.run.debug.records import UNMADE, Watched
from wat_lsp.run.debug.sieve import Row, Sieve, Tally
from wat_lsp.run.debug.stepped import Moment, Spot, SteppedModule
from wat_lsp.run.journal import Answer
from wat_lsp.run.values import ValueKind, WasmValue
from wat_lsp.wasm.spaces import Space

EVERY_FRAME: Final = 0xFFFFFFFF
_WORD: Final = struct.Struct("<I")
_TIME: Final = struct.Struct("<Q")


class Trigger(NamedTuple):
    """A site that is reached, or an item that is written, as a reason to stop."""

    place: Spot | Watched
    tally: Tally
    condition: Expression | None
    scope: SteppedModule  # whose names the condition has


class Machine:
    """A run that can be armed and read.

    It calls `on_stop` at each reason to stop, and `warn` with each sentence about writes that a
    watchpoint misses, perhaps many times.
    """

    def __init__(
        self,
        store: wasmtime.Store,
        shadow: AsExtern,
        origins: MemoryOrigins,
        on_stop: Callable[["Machine"], None],
        warn: Callable[[str], None],
    ) -> None:
        self.instances: list[Instance] = []
        self._store = store
        self._shadow = shadow
        self._origins = origins
        self._warn = warn
        self._controls = binding.memory_bytes(store, shadow)  # growing does not move it
        self._triggers: Sequence[Trigger] = ()
        self._watched: list[Watched] = []  # the triggers' items, as far as they exist
        self._unstepped: list[tuple[str, AsExtern]] = []  # what other modules can write, by title

        def stop() -> None:
            self.update_tallies()
            on_stop(self)

        self._sieve = Sieve(store, shadow, stop)

    def add(self, stepped: SteppedModule, exports: Mapping[str, AsExtern]) -> None:
        """Takes in a new instance, before any of its code runs."""
        number = len(self.instances)
        self.instances.append(Instance(self._store, stepped, exports, number, self._sieve))
        self.update_tallies()
        self._fill()
        self._sieve.store_tallies()

    def add_unstepped(self, title: str, items: Sequence[AsExtern]) -> None:
        """Notes the imports and exports of a module that runs without the debugger."""
        kinds = wasmtime.Memory | wasmtime.SharedMemory | wasmtime.Global
        self._unstepped += [(title, item) for item in items if isinstance(item, kinds)]
        self._warn_of_unseen_writers()

    def begin(self) -> None:
        """Starts the clock. Earlier calls, which may have trapped, are no part of this run."""
        _TIME.pack_into(self._controls, layout.CLOCK, 0)
        _WORD.pack_into(self._controls, layout.TOP, 0)

    def release(self) -> None:
        """Lets go of the shadow memory, which must happen before that is closed."""
        self._controls.release()

    def interrupt(self) -> None:
        """Makes the run stop soon. Any thread may call it."""
        with contextlib.suppress(ValueError):  # it has been released
            self._controls[layout.DEADLINE : layout.DEADLINE + _TIME.size] = _TIME.pack(1)

    def arm(self, deadline: int, stepped: int, triggers: Sequence[Trigger] = ()) -> None:
        """Sets where to stop: from a time on, in frames up to one, and at triggers. 0 is none."""
        _TIME.pack_into(self._controls, layout.DEADLINE, deadline)
        _WORD.pack_into(self._controls, layout.STEPPED, stepped)
        if triggers is not self._triggers:
            self._triggers = triggers
            self._fill()
        self._sieve.store_tallies()

    def update_tallies(self) -> None:
        """Adds to the triggers' tallies what the run has counted. A stop does that by itself."""
        self._sieve.load_tallies()

    def observe(self, memory: AsExtern, answer: Answer) -> None:
        """Shows the watchpoints what a call of WASI has written."""
        for one, (start, content) in itertools.product(self._watched, answer.writes):
            if not one.is_global and one.start - len(content) < start < one.start + one.length:
                is_there = self._identity(self._item(one)) == self._identity(memory)
                if is_there and any(self.moments()):
                    key = layout.item_key(False, one.position)
                    self._sieve.note_write(one.instance, key, start, len(content))

    def unseen_writes(self, watched: Watched) -> str:
        """Returns a clause about the modules that have an item and are not stepped, if any."""
        wanted = self._identity(self._item(watched))
        titles = [title for title, item in self._unstepped if self._identity(item) == wanted]
        return f"what {' or '.join(dict.fromkeys(titles))} writes is not seen" if titles else ""

    def resolve(self, trigger: Trigger) -> Watched | None:
        """Returns a watchpoint's item, unless no instance has it yet."""
        place = trigger.place
        assert isinstance(place, Watched)
        if place.instance != UNMADE:
            return place if place.instance < len(self.instances) else None
        if made := [one.number for one in self.instances if one.stepped is trigger.scope]:
            return place._replace(instance=made[-1], scope=made[-1])
        wanted = self._origins.of(trigger.scope.loaded, place.position)
        for (
            one
        ) in self.instances:  # a library, whose start function runs before its importer is made
            for index in range(len(one.stepped.module.memories)):
                if self._origins.of(one.stepped.loaded, index) == wanted:
                    return place._replace(instance=one.number, position=index)
        return None

    def scope_of(self, watched: Watched) -> Instance | None:
        """Returns the instance in which a watchpoint's condition is read, once that is made."""
        return self.instances[watched.scope] if 0 <= watched.scope < len(self.instances) else None

    def first_holder(self, watched: Watched) -> Watched:
        """Returns an item as the earliest instance has it, which a replay makes first."""
        instance, index = next(self._holders(watched))
        return watched._replace(instance=instance, position=index)

    def evaluate(self, expression: Expression, instance: Instance, frame: int, slot: int) -> None:
        """Copies an expression's value to a slot. Raises one of binding.FAILURES."""
        arguments = [WasmValue(ValueKind.I32, one) for one in (frame, slot)]
        binding.call(self._store, instance.function_of(expression, expressions.VALUE), arguments, 0)

    def cause(self, error: wasmtime.Trap | wasmtime.WasmtimeError) -> str:
        return binding.failure_of(self._store, error).message

    def moments(self) -> Iterator[Moment]:
        """Yields the present, and then the call that each outer frame is making."""
        shadow = binding.memory_bytes(self._store, self._shadow)
        frame = top = _WORD.unpack_from(shadow, layout.TOP)[0]
        while frame:
            header = layout.FRAMES + frame
            instance = self.instances[_WORD.unpack_from(shadow, header + layout.INSTANCE)[0]]
            site = instance.stepped.sites[_WORD.unpack_from(shadow, header + layout.SITE)[0]]
            if frame == top:
                time = _TIME.unpack_from(shadow, layout.CLOCK)[0] - site.remaining
            else:
                time = _TIME.unpack_from(shadow, header + layout.CALLED_AT)[0]
            yield Moment(time, instance.stepped, site, frame, instance.number)
            frame = _WORD.unpack_from(shadow, header + layout.PARENT)[0]

    def now(self) -> Moment:
        return next(self.moments())

    def free_slots(self) -> int:
        """Returns the address from which slots are the debugger's, until the program moves."""
        return self.bits(self.now().frame + layout.LAST, _WORD.size) + layout.SLOT

    def bits(self, address: int, size: int) -> int:
        start, shadow = layout.FRAMES + address, binding.memory_bytes(self._store, self._shadow)
        return int.from_bytes(shadow[start : start + size], "little")

    def _fill(self) -> None:
        """Gives the sieve a row for each trigger in each instance that it is about."""
        rows = [row for trigger in self._triggers for row in self._rows(trigger)]
        self._sieve.fill(rows)
        for instance in self.instances:
            instance.flag(
                [row.key for row in rows if row.instance == instance.number and row.key >= 0]
            )
        _WORD.pack_into(self._controls, layout.HAS_WATCHPOINTS, any(row.key < 0 for row in rows))
        watched = [self.resolve(one) for one in self._triggers if isinstance(one.place, Watched)]
        self._watched = list(filter(None, watched))
        self._warn_of_unseen_writers()

    def _warn_of_unseen_writers(self) -> None:
        for one in self._watched:
            if unseen := self.unseen_writes(one):
                self._warn(f"{unseen} by the watchpoint on {one.name}")

    def _rows(self, trigger: Trigger) -> Iterator[Row]:
        place, tally, condition, _ = trigger

        def test(scope: Instance | None) -> AsExtern | None:
            if condition is None:
                return None
            return scope.function_of(condition, expressions.TEST) if scope else self._sieve.fail

        if isinstance(place, Spot):
            for instance in self.instances:
                if instance.stepped is place.stepped:
                    yield Row(instance.number, place.site.number, tally, test(instance))
        elif item := self.resolve(trigger):
            function = test(self.scope_of(item))
            for number, index in self._holders(item):
                key = layout.item_key(item.is_global, index)
                yield Row(number, key, tally, function, item.start, item.start + item.length)

    def _holders(self, watched: Watched) -> Iterator[tuple[int, int]]:
        """Yields each instance that has an item, with the index that it has there."""
        wanted = self._identity(self._item(watched))
        for instance in self.instances:
            module = instance.stepped.module
            for index, item in enumerate(module.globals if watched.is_global else module.memories):
                other = watched._replace(instance=instance.number, position=index)
                may_be_same = item.imported or (instance.number, index) == watched[:2]
                may_be_same = may_be_same or instance.number < watched.instance
                if may_be_same and self._identity(self._item(other)) == wanted:
                    yield instance.number, index

    def _item(self, watched: Watched) -> AsExtern:
        space = Space.GLOBAL if watched.is_global else Space.MEMORY
        return self.instances[watched.instance].item(space, watched.position)

    def _identity(self, item: AsExtern) -> object:
        return binding.identity(self._store, item)
