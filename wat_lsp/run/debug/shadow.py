"""Writing the code that works on the shadow memory and the shadow tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, Self

from wat_lsp.run.code import CodeBuilder
from wat_lsp.run.debug import layout
from wat_lsp.wasm.subtyping import top
from wat_lsp.wasm.types import ANY, EXN, EXTERN, FUNC, HeapType, ValType

HIERARCHIES: Final = (ANY, FUNC, EXN)  # each has a shadow table


@dataclass(frozen=True)
class Shadow:
    """Where a module's shadow is. See layout.py."""

    flags: int  # a memory
    memory: int
    first_table: int

    @property
    def functions(self) -> int:
        """The table that has each of the module's functions at its index."""
        return self.first_table + len(HIERARCHIES)

    def table(self, heap: HeapType) -> int:
        return self.first_table + HIERARCHIES.index(ANY if top(heap) is EXTERN else top(heap))


class ShadowCode(CodeBuilder):
    """The code of a function that also reads or writes the shadow."""

    def __init__(self, shadow: Shadow, param_count: int, locals: Sequence[ValType] = ()) -> None:
        super().__init__(param_count, locals)
        self._shadow = shadow
        self._scratch: dict[tuple[ValType, int], int] = {}

    def control(self, load: str, address: int) -> Self:
        return self.i32(0).access(load, address)

    def flag(self, offset: int) -> Self:
        """Pops an address, and pushes the flag at `offset` from it."""
        return self.op("i32.load8_u", self._shadow.flags, offset)

    def access(self, name: str, offset: int) -> Self:
        return self.op(name, self._shadow.memory, offset)

    def in_frame(self, name: str, offset: int) -> Self:
        return self.access(name, layout.FRAMES + offset)

    def table_index(self, base: int, offset: int = 0) -> Self:
        """Pushes the table index of the slot at `offset` from the address in the local `base`."""
        return self.get(base).i32(offset).op("i32.add").i32(layout.SLOT_LOG2).op("i32.shr_u")

    def mirror_local(self, local: int, value_type: ValType, base: int, offset: int) -> None:
        """Copies a local to the slot at `offset` from the address in the local `base`."""
        self.get(base).get(local)
        if value_type.heap is None:
            self.in_frame(f"{value_type}.store", offset)
            return
        self.op("ref.is_null").op("i32.eqz").in_frame("i32.store", offset)
        if top(value_type.heap) in (EXTERN, *HIERARCHIES):
            self.table_index(base, offset).get(local)
            if top(value_type.heap) is EXTERN:
                self.op("any.convert_extern")
            self.op("table.set", self._shadow.table(value_type.heap))

    def read_slot(self, value_type: ValType, base: int, offset: int) -> None:
        """Pushes what `mirror_local` has copied. A reference's type must be nullable."""
        heap = value_type.heap
        if heap is None:
            self.get(base).in_frame(f"{value_type}.load", offset)
            return
        self.table_index(base, offset).op("table.get", self._shadow.table(heap))
        if top(heap) is EXTERN:
            self.op("extern.convert_any")
        found = self.new_local(top(heap).ref_null)
        self.set(found).get(base).in_frame("i32.load", offset).op("i32.eqz").op("if")
        self.of_reference("ref.null", top(heap).ref_null).set(found).op("end")  # it is stale
        self.get(found).of_reference("ref.cast", value_type)

    def mirror_operands(self, types: Sequence[ValType], base: int, offset: int) -> None:
        """Copies the top of the stack to the slots from `offset` on, and leaves it as it was."""
        keys = [(value_type, position) for position, value_type in enumerate(types)]
        for key in reversed(keys):
            if key not in self._scratch:
                self._scratch[key] = self.new_local(key[0])
            self.set(self._scratch[key])
        for value_type, position in keys:
            local = self._scratch[value_type, position]
            self.mirror_local(local, value_type, base, offset + layout.SLOT * position)
            self.get(local)
