"""A memory as a tree of variables, which any client can show: ranges, then rows, then bytes."""

import re
from typing import Final

from wat_lsp.diagnostics.wording import count
from wat_lsp.run.buffers import spell_content
from wat_lsp.run.debug.handles import Handles
from wat_lsp.run.debug.instance import Instance
from wat_lsp.run.debug.records import Refused, Variable, Watched
from wat_lsp.run.debug.stepped import SteppedModule

NO_MEMORY: Final = "no module that is stepped through has a memory"
_ROW: Final = 16  # bytes
_MOST_PARTS: Final = 64  # of a range
_PREVIEWED: Final = 32  # bytes of a range
_LONGEST_SEARCHED: Final = 1 << 20
_ADDRESS_SPACE: Final = 1 << 64
_NOT_ZERO: Final = re.compile(rb"[^\0]")
_LEGIBLE: Final = bytes(code if 32 <= code < 127 else ord(".") for code in range(256))


def watched_range(
    stepped: SteppedModule, instance: int, index: int, start: int, length: int
) -> Watched:
    """Returns bytes of an instance's memory, which may be past its present end. Raises Refused."""
    if not 0 <= start < start + length < _ADDRESS_SPACE:
        raise Refused(f"{count(length, 'byte')} cannot be watched there")
    memories = stepped.module.memories
    name = f"the {'byte' if length == 1 else count(length, 'byte')} at {start:#x}"
    if len(memories) > 1:
        name += f" of memory {memories[index].spell(index)}"
    return Watched(instance, index, False, instance, name, start, length)


class MemoryView:
    """One memory of an instance, during one stop."""

    def __init__(self, instance: Instance, index: int, handles: Handles) -> None:
        self._instance = instance
        self._index = index
        self._handles = handles
        self._content = instance.memory(index)

    def whole(self, name: str) -> Variable:
        size = len(self._content)
        return self._variable(name, count(size, "byte"), 0, size)

    def range(self, name: str, start: int, length: int) -> Variable:
        """Returns a range, which must be in bounds, with its first bytes as a wat string."""
        shown = bytes(self._content[start : start + min(length, _ROW * _MOST_PARTS)])
        return self._variable(
            name, spell_content(shown) + "…" * (len(shown) < length), start, length
        )

    def _variable(self, name: str, value: str, start: int, length: int) -> Variable:
        parts = (
            self._handles.add(lambda page: self._parts(start, length)[page]) if length > 1 else 0
        )
        instance = self._instance
        address = f"{instance.number}:{self._index}:{start}"
        watched = (
            watched_range(instance.stepped, instance.number, self._index, start, length)
            if length
            else None
        )
        return Variable(name, value, "memory", parts, address=address, watched=watched)

    def _parts(self, start: int, length: int) -> list[Variable]:
        step = 1 if length <= _ROW else _ROW
        while length > step * _MOST_PARTS:
            step *= _MOST_PARTS
        sizes = [(at, min(step, start + length - at)) for at in range(start, start + length, step)]
        return [
            self._variable(f"{at:#010x}", self._preview(at, size, step), at, size)
            for at, size in sizes
        ]

    def _preview(self, start: int, length: int, step: int) -> str:
        if step == 1:
            return f"{self._content[start]} ({self._content[start]:#x})"
        if step == _ROW:
            row = bytes(self._content[start : start + length])
            return f"{row.hex(' ')}  {row.translate(_LEGIBLE).decode()}"
        size = count(length, "byte")
        if length > _LONGEST_SEARCHED:
            return size
        if not (found := _NOT_ZERO.search(self._content, start, start + length)):
            return f"{size}, all zero"
        first = bytes(
            self._content[found.start() : min(found.start() + _PREVIEWED, start + length)]
        )
        return f"{size}, from {found.start():#x}: {first.translate(_LEGIBLE).decode()}"
