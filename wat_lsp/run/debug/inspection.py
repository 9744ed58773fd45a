"""Answers about a stopped program: its frames, scopes, memory and expressions."""

import itertools
import re
from functools import cached_property
from typing import Final

from wat_lsp.diagnostics.wording import quote
from wat_lsp.run import binding
from wat_lsp.run.debug import records
from wat_lsp.run.debug.expressions import Expression
from wat_lsp.run.debug.handles import Handles
from wat_lsp.run.debug.instance import Instance
from wat_lsp.run.debug.machine import Machine
from wat_lsp.run.debug.memory_view import NO_MEMORY, watched_range
from wat_lsp.run.debug.records import Refused, StackFrame, Variable, Watched
from wat_lsp.run.debug.scope import Scope
from wat_lsp.run.debug.stepped import Moment, SteppedModule
from wat_lsp.run.debug.variables import FreeSlots

# INSTANCE:MEMORY:ADDRESS, or an address in the innermost frame's first memory.
_ADDRESS: Final = re.compile(r"(?:(\d{1,9}):)??(?:(\d{1,9}):)?(0x[0-9a-fA-F]+|\d{1,20})")
_NO_ROOM: Final = "the program has left no stack or memory to read this with"


class Inspector:
    """Answers questions about a program during one stop.

    An expression without a frame is read in the module `main`.
    """

    def __init__(self, machine: Machine, main: SteppedModule | None = None) -> None:
        self._machine = machine
        self._main = main
        self._handles = Handles()
        self._free = FreeSlots(machine)
        self._scopes: dict[int | None, Scope] = {}

    def answer(self, question: records.Question) -> object:
        """Returns what the question's record says that it gives. Raises Refused."""
        try:
            match question:
                case records.GetFrames(start, count):
                    shown = self._moments[_page(start, count)]
                    return list(map(_stack_frame, shown)), len(self._moments)
                case records.GetScopes(frame):
                    return self._scope(frame).groups()
                case records.GetVariables(handle, start, count):
                    return self._handles.children(handle, _page(start, count))
                case records.Evaluate():
                    return self.evaluate(question)
                case records.ReadMemory(address, offset, count):
                    return self._read_memory(address, offset, count)
                case records.GetWatchedAddress(start, length):
                    return self._watchable_address(start, length)
                case records.GetWatched():
                    return self._watchable(question)
        except binding.FAILURES:
            raise Refused(_NO_ROOM) from None

    def evaluate(self, question: records.Evaluate) -> Variable:
        """Returns an expression's value. Raises Refused."""
        try:
            return self._scope(question.frame).evaluate(question.expression.strip())
        except binding.FAILURES:
            raise Refused(_NO_ROOM) from None

    def holds(self, condition: Expression, watched: Watched | None) -> bool:
        """Returns whether a condition is true for a watchpoint, or else in the innermost frame.

        Raises Refused if it traps, or cannot be read yet.
        """
        if watched is None:
            return self._scope(0).integer(condition) != 0
        if (instance := self._machine.scope_of(watched)) is None:
            raise Refused("the module whose names it has is not instantiated yet")
        return self._new_scope(instance, None).integer(condition) != 0

    @cached_property
    def _moments(self) -> list[Moment]:
        return list(self._machine.moments())

    def _moment(self, frame: int) -> Moment:
        if frame == 0:  # a logpoint should not cost more in a deep stack
            return self._machine.now()
        if not 0 <= frame < len(self._moments):
            raise Refused("there is no such frame")
        return self._moments[frame]

    def _scope(self, frame: int | None) -> Scope:
        if frame not in self._scopes:
            instances, moment = self._machine.instances, self._moment(frame or 0)
            main = [one for one in instances if one.stepped is self._main and frame is None]
            instance = main[-1] if main else instances[moment.instance]
            self._scopes[frame] = self._new_scope(instance, None if frame is None else moment)
        return self._scopes[frame]

    def _new_scope(self, instance: Instance, moment: Moment | None) -> Scope:
        return Scope(self._machine, instance, moment, self._handles, self._free)

    def _watchable(self, question: records.GetWatched) -> tuple[Watched, str]:
        if question.handle:
            variable = self._handles.shown(question.handle, question.name)
            watched = variable.watched if variable else None
        else:
            watched = self._scope(question.frame).watched(question.name.strip())
        if watched is None:
            raise Refused("only a mutable global, or memory, can be watched")
        return self._as_first_held(watched)

    def _watchable_address(self, start: int, length: int) -> tuple[Watched, str]:
        """Returns bytes of the innermost memory on the stack, or else of the latest instance's."""
        instances = self._machine.instances
        on_stack = (instances[moment.instance] for moment in self._machine.moments())
        for instance in itertools.chain(on_stack, reversed(instances)):
            if instance.stepped.module.memories:
                return self._as_first_held(
                    watched_range(instance.stepped, instance.number, 0, start, length)
                )
        raise Refused(NO_MEMORY)

    def _as_first_held(self, watched: Watched) -> tuple[Watched, str]:
        unseen = self._machine.unseen_writes(watched)
        return self._machine.first_holder(watched), watched.name + (unseen and f" ({unseen})")

    def _read_memory(self, address: str, offset: int, count: int) -> tuple[int, bytes]:
        found, instances = _ADDRESS.fullmatch(address), self._machine.instances
        number = int(found[1]) if found and found[1] else self._machine.now().instance
        if not found or number >= len(instances):
            raise Refused(f"{quote(address)} is not an address")
        index, start = int(found[2] or 0), int(found[3], 16 if "x" in found[3] else 10) + offset
        if start < 0:
            raise Refused("the memory starts at 0")
        if index >= len(instances[number].stepped.module.memories):
            raise Refused(f"the module has no memory {index}")
        return start, bytes(instances[number].memory(index)[start : start + max(count, 0)])


def _stack_frame(moment: Moment) -> StackFrame:
    stepped, site = moment.stepped, moment.site
    return StackFrame(stepped.loaded.function_name(site.function), stepped.places.place(site))


def _page(start: int, count: int | None) -> slice:
    return slice(start, start + count if count else None)
