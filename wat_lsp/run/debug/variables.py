"""Slots of the shadow, as variables that a user reads and unfolds."""

from functools import partial
from typing import Final

from wat_lsp.printing.literals import spell_float
from wat_lsp.run.debug import layout, support
from wat_lsp.run.debug.handles import Handles
from wat_lsp.run.debug.instance import Instance
from wat_lsp.run.debug.machine import Machine
from wat_lsp.run.debug.records import Variable
from wat_lsp.run.values import WIDTHS, ValueKind, WasmValue, kind_of, spell_value
from wat_lsp.wasm.evaluate_integer import signed
from wat_lsp.wasm.instructions import LANE_COUNTS
from wat_lsp.wasm.spelling import name_or_index
from wat_lsp.wasm.types import ANY, ARRAY, I8, I16, DefType, ValType

_PACKED_WIDTHS: Final = {I8: 8, I16: 16}
_MOST_PREVIEWED: Final = 6  # fields of a struct


class FreeSlots:
    """The slots above the innermost frame, which are the debugger's during one stop."""

    def __init__(self, machine: Machine) -> None:
        self._next = machine.free_slots()

    def take(self, instance: Instance, count: int) -> int:
        start = self._next
        self._next += count * layout.SLOT
        instance.call(support.RESERVE, self._next)
        return start


class Variables:
    """Makes variables of the slots that one instance has filled."""

    def __init__(
        self, machine: Machine, instance: Instance, handles: Handles, free: FreeSlots
    ) -> None:
        self._module = instance.stepped.module
        self._machine = machine
        self._instance = instance
        self._handles = handles
        self._free = free

    def read(
        self, name: str, value_type: ValType, address: int, is_brief: bool = False
    ) -> Variable:
        """Returns a slot's variable. A brief one is for a struct's preview."""
        if value_type.heap is None:
            return self._number(name, value_type, address, is_brief)
        kind, instance = kind_of(value_type), self._instance
        if not self._machine.bits(address, 1):
            return Variable(name, "ref.null" if value_type.nullable else "not set", str(value_type))
        if kind in (ValueKind.FUNC, ValueKind.EXN):
            spell = self._function if kind is ValueKind.FUNC else self._exception
            return Variable(name, spell(address), str(value_type))
        (index,) = instance.call(support.CLASSIFY, address, results=1)
        if index.bits >= len(self._module.types):
            (found,) = instance.call(support.REFERENCE.format(ANY.name), address, results=1)
            spelled = spell_value(WasmValue(kind, found.bits, found.referent))
            return Variable(name, spelled, str(value_type))
        definition, declared = self._module.types[index.bits], value_type.heap
        if isinstance(declared, DefType) and declared.canonical == definition.canonical:
            definition = declared  # the same type, by the names that the code uses here
        spelled = f"{definition.kind} {definition.spell()}"
        if definition.kind is ARRAY:
            length = instance.call(support.LENGTH, address, results=1)[0].bits
            read = partial(self._element, definition, address)
            elements = self._handles.add_sequence(range(length), read)
            return Variable(name, f"{spelled} of {length}", str(value_type), elements, length)
        if is_brief or not definition.fields:
            return Variable(name, spelled, str(value_type))
        return self._struct(name, value_type, definition, address)

    def _number(self, name: str, value_type: ValType, address: int, is_brief: bool) -> Variable:
        kind = kind_of(value_type.unpacked())
        width = _PACKED_WIDTHS.get(value_type) or WIDTHS[kind]
        bits = self._machine.bits(address, width // 8)
        if kind not in (ValueKind.I32, ValueKind.I64):
            is_vector = kind is ValueKind.V128
            lanes = self._handles.add(lambda page: _lanes(bits)[page]) if is_vector else 0
            return Variable(name, spell_value(WasmValue(kind, bits)), str(value_type), lanes)
        spelled = str(signed(bits, width)) + ("" if is_brief else f" ({bits:#x})")
        memories = self._module.memories
        is_address = memories and memories[0].limits.address is value_type
        pointer = f"{self._instance.number}:0:{bits}" if is_address else None
        return Variable(name, spelled, str(value_type), address=pointer)

    def _function(self, address: int) -> str:
        index = self._instance.function_at(address)
        if index is None:
            return "ref.func of another module"
        return f"ref.func {self._module.funcs[index].spell(index)}"

    def _exception(self, address: int) -> str:
        index, payload = self._instance.exception_at(address)
        tag = "of another module" if index is None else self._module.tags[index].spell(index)
        values = f" ({', '.join(map(spell_value, payload))})" if payload else ""
        return f"exception {tag}{values}"

    def _struct(
        self, name: str, value_type: ValType, definition: DefType, address: int
    ) -> Variable:
        positions = range(len(definition.fields))
        start = self._free.take(self._instance, len(positions))
        self._instance.call(support.UNFOLD.format(definition.index), address, 0, start)

        def field(at: int, is_brief: bool = False) -> Variable:
            own = definition.fields[at]
            return self.read(
                name_or_index(own.name, at), own.type, start + at * layout.SLOT, is_brief
            )

        shown = [field(at, is_brief=True) for at in positions[:_MOST_PREVIEWED]]
        parts = [f"{one.name}: {one.value}" for one in shown]
        if len(shown) < len(positions):
            parts.append("…")
        spelled = f"struct {definition.spell()} {{{', '.join(parts)}}}"
        return Variable(
            name, spelled, str(value_type), self._handles.add_sequence(positions, field)
        )

    def _element(self, array: DefType, address: int, index: int) -> Variable:
        copy = self._free.take(self._instance, 1)
        self._instance.call(support.UNFOLD.format(array.index), address, index, copy)
        return self.read(str(index), array.fields[0].type, copy)


def _lanes(bits: int) -> list[Variable]:
    shapes = []
    for shape, count in LANE_COUNTS.items():
        width = WIDTHS[ValueKind.V128] // count
        lanes = [bits >> at * width & (1 << width) - 1 for at in range(count)]
        spell = spell_float if shape.startswith("f") else signed
        shapes.append(Variable(shape, " ".join(str(spell(lane, width)) for lane in lanes)))
    return shapes
