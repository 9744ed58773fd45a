"""The addresses and lengths that a module's code passes on together, as constants."""

import struct
from collections.abc import Iterator
from typing import Final, NamedTuple

from wat_lsp.analysis.field import Field, WrittenRange
from wat_lsp.text.references import unpack_use
from wat_lsp.text.scope import Scope
from wat_lsp.wasm.data_layout import ANY_MEMORY, Layout
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.spaces import IndexSpace, Space
from wat_lsp.wasm.wasi import FUNCTIONS, MEMORY_EXPORT, imported_as

_BUFFER: Final = struct.Struct("<II")  # WASI's record of an address and a length
_BUFFERS_SLOT: Final = 1  # of `fd_write`
_MOST_BUFFERS: Final = 16


class KnownRange(NamedTuple):
    """A written range with its numbers. It `is_buffer` if `fd_write` reads those from data."""

    field: Field
    written: WrittenRange
    callee: int  # or -1
    memory: int
    address: int
    length: int
    is_buffer: bool = False


def known_ranges(
    module: Module, scope: Scope, fields: list[Field], layout: Layout
) -> Iterator[KnownRange]:
    """Yields the ranges of the bodies' summaries, with the values that the globals have now."""

    def value(operand: int | str) -> int | None:
        if isinstance(operand, int):
            return operand
        return layout.constants.get(_index(scope, Space.GLOBAL, operand))

    for field in fields:
        for one in field.body.ranges if field.body else []:
            address, length = value(one.address), value(one.length)
            if address is None or length is None:
                continue
            name, _, target = one.user.partition(" ")
            callee = _index(scope, Space.FUNC, target) if name in ("call", "return_call") else -1
            memory = memory_of(module, callee)
            if name == "memory.copy":
                memory = _index(scope, Space.MEMORY, target.partition(" ")[2] or "0")
            found = KnownRange(field, one, callee, memory, address, length)
            if one.slot == _BUFFERS_SLOT and imported_as(module, callee) is FUNCTIONS["fd_write"]:
                yield from _buffers(module, layout, found)
            else:
                yield found


def memory_of(module: Module, callee: int) -> int:
    """Returns the memory of an address that is passed to a function, or -1, as far as that shows.

    That is the one memory that the function accesses, or that the host can see.
    """
    if len(module.memories) == 1:
        return 0
    origin = module.funcs[callee].span.origin if 0 <= callee < len(module.funcs) else None
    found: set[int] = set()
    if isinstance(origin, Field) and origin.body:
        found = {at for space, at in map(unpack_use, origin.body.uses) if space == Space.MEMORY}
    elif origin is not None and module.funcs[callee].imported:
        is_wasi = imported_as(module, callee) is not None
        exports = [one for one in module.exports if not is_wasi or one.name == MEMORY_EXPORT]
        found = {one.index for one in exports if one.space == Space.MEMORY}
        found |= {at for at, one in enumerate(module.memories) if one.imported and not is_wasi}
    return found.pop() if len(found) == 1 else ANY_MEMORY


def _buffers(module: Module, layout: Layout, records: KnownRange) -> Iterator[KnownRange]:
    placed = layout.at(records.memory, records.address)
    if placed is None:
        return
    content, first = module.datas[placed.segment].content, records.address - placed.start
    count = min(records.length, _MOST_BUFFERS, (len(content) - first) // _BUFFER.size)
    for address, length in _BUFFER.iter_unpack(content[first : first + count * _BUFFER.size]):
        yield records._replace(address=address, length=length, is_buffer=True)


def _index(scope: Scope, space: IndexSpace, written: str) -> int:
    if written.isascii() and written.isdigit():
        return int(written)
    return scope.spaces[space].indices.get(written[1:], -1)
