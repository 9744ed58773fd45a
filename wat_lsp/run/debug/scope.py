"""What can be named at a stop, in one frame or in a module: variables, memory and expressions."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Final

from wat_lsp.run import binding
from wat_lsp.run.buffers import overrun
from wat_lsp.run.debug import layout, support
from wat_lsp.run.debug.expressions import Expression
from wat_lsp.run.debug.handles import Handles
from wat_lsp.run.debug.instance import Instance
from wat_lsp.run.debug.instrument import local_types
from wat_lsp.run.debug.machine import Machine
from wat_lsp.run.debug.memory_view import MemoryView, watched_range
from wat_lsp.run.debug.records import Group, Refused, Variable, Watched
from wat_lsp.run.debug.stepped import Moment
from wat_lsp.run.debug.variables import FreeSlots, Variables
from wat_lsp.run.records import MemoryRange
from wat_lsp.wasm.spelling import name_or_index
from wat_lsp.wasm.types import I32, I64

_MOST_CHEAP_GLOBALS: Final = 200


class Scope:
    """Reads an instance, and one of its frames unless `moment` is None.

    Its methods raise Refused, or one of binding.FAILURES if there is no room to read with.
    """

    def __init__(
        self,
        machine: Machine,
        instance: Instance,
        moment: Moment | None,
        handles: Handles,
        free: FreeSlots,
    ) -> None:
        self._machine = machine
        self._instance = instance
        self._moment = moment
        self._handles = handles
        self._free = free
        self._variables = Variables(machine, instance, handles, free)
        self._stepped, self._module = instance.stepped, instance.stepped.module
        self._function = moment.site.function if moment else None
        self._frame = moment.frame if moment else 0
        self._locals = local_types(self._module.funcs[moment.site.function]) if moment else []
        self._names = self._stepped.declarations.names(self._function)

    def groups(self) -> list[Group]:
        module, depth = self._module, len(self._moment.site.types) if self._moment else 0

        def group(name: str, size: int, read: Callable[[int], Variable]) -> Group:
            is_expensive = read == self._global and size > _MOST_CHEAP_GLOBALS
            return Group(name, self._handles.add_sequence(range(size), read), is_expensive)

        found = [
            group("Stack", depth, self._operand),
            group("Locals", len(self._locals), self._local),
            group("Globals", len(module.globals), self._global),
        ]
        if module.memories:
            found.append(group("Memory", len(module.memories), self._whole_memory))
        return found

    def evaluate(self, text: str) -> Variable:
        if (memory := self._names.memory(text)) is not None:
            return self._whole_memory(memory)
        if sides := self._names.split_range(text):
            memory, start, length = self._extent(*sides)
            if refusal := overrun(
                "read", MemoryRange(start, length), self._instance.memory(memory)
            ):
                raise Refused(refusal)
            return self._memory(memory).range(text, start, length)
        if variable := self._variable(text):
            return variable
        expression = self._stepped.declarations.expression(self._function, text)
        return self._variables.read(text, expression.type, self._run(expression))

    def integer(self, expression: Expression) -> int:
        if expression.type not in (I32, I64):
            raise Refused(f"this has to be an integer, and it is {expression.type}")
        return self._machine.bits(self._run(expression), 4 if expression.type is I32 else 8)

    def watched(self, text: str) -> Watched | None:
        """Returns the global or the bytes that an expression shows. A number means one byte."""
        if (memory := self._names.memory(text)) is not None:
            return self._whole_memory(memory).watched
        if sides := self._names.split_range(text) or (text[:1].isdigit() and (text, "1")):
            extent = self._extent(*sides)
        elif variable := self._variable(text):
            return variable.watched
        else:
            extent = self._loaded(text)
        return watched_range(self._stepped, self._instance.number, *extent)

    def _run(self, expression: Expression) -> int:
        """Returns the address of a slot with the expression's value."""
        try:
            slot = self._free.take(self._instance, 1)
            self._machine.evaluate(expression, self._instance, self._frame, slot)
        except binding.FAILURES as error:
            raise Refused(self._machine.cause(error)) from None
        return slot

    def _variable(self, text: str) -> Variable | None:
        """Returns the variable that an expression only gets, which needs no compiling."""
        match self._names.variable(self._names.expand(text)):
            case (True, index) if index < len(self._module.globals):
                return self._global(index)
            case (False, index) if index < len(self._locals):
                return self._local(index)
        return None

    def _loaded(self, load: str) -> tuple[int, int, int]:
        """Returns the memory, the start and the length of what a load reads."""
        address = self._stepped.declarations.expression(self._function, load, to_address=True)
        return address.last.index, self.integer(address) + address.last.value, address.last.op.width

    def _extent(self, address: str, length: str) -> tuple[int, int, int]:
        """Returns the memory, the start and the length of `ADDRESS:LENGTH`."""
        if not self._module.memories:
            raise Refused("the module has no memory")
        memory, start, _ = self._loaded(f"i32.load8_u {address}")
        amount = self._stepped.declarations.expression(self._function, length)
        return memory, start, self.integer(amount)

    def _operand(self, at: int) -> Variable:
        assert self._moment is not None
        site, slot = self._moment.site, self._frame + layout.slot(len(self._locals) + at)
        name = f"{at}: {self._stepped.places.spell(site.function, site.pushers[at])}"
        return self._variables.read(name, site.types[at], slot)

    def _local(self, at: int) -> Variable:
        assert self._function is not None
        body = self._module.funcs[self._function].body
        name = name_or_index(body.local_names.get(at) if body else None, at)
        return self._variables.read(name, self._locals[at], self._frame + layout.slot(at))

    def _global(self, at: int) -> Variable:
        item, number = self._module.globals[at], self._instance.number
        name = item.spell(at)
        if at in self._stepped.instrumented.unreadable:
            return Variable(name, "not supplied", str(item.type))
        variable = self._variables.read(name, item.type, self._copied_globals + at * layout.SLOT)
        watched = Watched(number, at, True, number, name if item.name else f"global {at}")
        return replace(variable, watched=watched) if item.mutable else variable

    @cached_property
    def _copied_globals(self) -> int:
        start = self._free.take(self._instance, len(self._module.globals))
        self._instance.call(support.GLOBALS, start)
        return start

    def _whole_memory(self, at: int) -> Variable:
        item = self._module.memories[at]
        return self._memory(at).whole(item.spell(at) if item.name else f"memory {at}")

    def _memory(self, index: int) -> MemoryView:
        return MemoryView(self._instance, index, self._handles)
