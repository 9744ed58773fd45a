"""Where a module's data segments lie in memory, as far as the module alone decides it."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import Final, NamedTuple

from wat_lsp.wasm import ops
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.module import Module

ANY_MEMORY: Final = -1  # of an address whose memory does not show
_ARITHMETIC: Final = (".add", ".sub", ".mul")
_MOST_OVERLAPPING: Final = 8
_MOST_JUDGED: Final = 256
_LAYOUT_CHARACTERS: Final = dict.fromkeys(map(ord, "\0\t\n\r\x1b"))


class Placed(NamedTuple):
    memory: int
    start: int
    end: int
    segment: int


class Layout:
    """A module's placed segments, by memory and address."""

    def __init__(self, module: Module) -> None:
        self.constants = constant_globals(module)
        self.segments = sorted(_placed(module, self.constants))
        self._memories = {one.memory for one in self.segments}
        self._by_index = {one.segment: one for one in self.segments}

    def of_items(self, indices: Iterable[int]) -> list[Placed]:
        """Returns those of some segments whose address is known."""
        return [self._by_index[index] for index in indices if index in self._by_index]

    def value_of(self, instr: Instr) -> int | None:
        """Returns the integer that a constant or a constant global gives."""
        if instr.op is ops.I32_CONST or instr.op is ops.I64_CONST:
            return instr.value
        return self.constants.get(instr.index) if instr.op is ops.GLOBAL_GET else None

    def at(self, memory: int, address: int) -> Placed | None:
        """Returns the segment that fills an address. A later one overwrites an earlier one.

        For ANY_MEMORY, it is the only such segment of all memories.
        """
        if memory == ANY_MEMORY:
            found = [placed for one in self._memories if (placed := self.at(one, address))]
            return found[0] if len(found) == 1 else None
        after = bisect_right(self.segments, (memory, address + 1))
        near = self.segments[max(after - _MOST_OVERLAPPING, 0) : after]
        holding = [one for one in near if one.memory == memory and address < one.end]
        return max(holding, key=lambda one: one.segment, default=None)


def is_text(content: bytes) -> bool:
    """Returns whether bytes start as text: mostly letters and the like, with no binary data."""
    content = content[:_MOST_JUDGED]
    shown = content.decode("utf-8", "ignore").translate(_LAYOUT_CHARACTERS)
    return bool(content) and shown.isprintable() and 2 * len(shown.encode()) > len(content)


def placed_segments(module: Module) -> list[Placed]:
    """Returns the active segments whose address is known, in the order they are written."""
    return _placed(module, constant_globals(module))


def _placed(module: Module, known: dict[int, int]) -> list[Placed]:
    return [
        Placed(data.memory, start, start + len(data.content), index)
        for index, data in enumerate(module.datas)
        if data.offset and (start := integer_value(data.offset, known)) is not None
    ]


def constant_globals(module: Module) -> dict[int, int]:
    """Returns the value of each immutable integer global, if the module alone decides it."""
    known: dict[int, int] = {}
    for index, item in enumerate(module.globals):
        if (
            item.init
            and not item.mutable
            and (value := integer_value(item.init, known)) is not None
        ):
            known[index] = value
    return known


def integer_value(expression: list[Instr], known_globals: dict[int, int]) -> int | None:
    stack: list[int] = []
    for instr in expression[:-1]:
        value = None
        if instr.op is ops.I32_CONST or instr.op is ops.I64_CONST:
            value = instr.value
        elif instr.op is ops.GLOBAL_GET:
            value = known_globals.get(instr.index)
        elif instr.op.constant and instr.op.name.endswith(_ARITHMETIC) and len(stack) > 1:
            from wat_lsp.wasm.evaluate import evaluate

            value = evaluate(instr.op, [stack.pop(-2), stack.pop()])
        if value is None:
            return None
        stack.append(value)
    return stack[0] if len(stack) == 1 else None
