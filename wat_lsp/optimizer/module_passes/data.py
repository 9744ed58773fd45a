"""Lays out active data afresh: without the zeros that memory starts with, in the fewest bytes."""

import re
from typing import Final

from wat_lsp.optimizer.cost import integer_size, unsigned_size
from wat_lsp.optimizer.module_passes.renumber import Renumbered
from wat_lsp.optimizer.uses import data_start
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.module import Data, Module
from wat_lsp.wasm.ops import END, I32_CONST, I64_CONST
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.types import I64

# A segment costs at least five bytes, so a shorter run of zeros never splits one.
_WORTH_KEEPING: Final = re.compile(rb"[^\0]+(?:\0{1,5}[^\0]+)*")
_MOST_SEGMENTS: Final = 100_000  # what engines accept

_Piece = tuple[int, bytearray]  # start, content


def pack_data(renumbered: Renumbered) -> None:
    module = renumbered.module
    active = [data for data in module.datas if data.offset is not None]
    # If one can trap, it shows which were written before it; two imports may be one memory.
    if any(data_start(module, data) is None for data in active):
        return
    if len({data.memory for data in active if module.memories[data.memory].imported}) > 1:
        return
    named = sorted(renumbered.named(Space.DATA))
    if any(module.datas[index].offset is not None for index in named):
        return
    packed: list[Data] = []
    for memory in sorted({data.memory for data in active}):
        packed += _pack(module, memory, [data for data in active if data.memory == memory])
    if len(packed) + len(named) > _MOST_SEGMENTS or _size(module, packed) > _size(module, active):
        return
    places = {old: new for new, old in enumerate(named)}
    renumbered.places[Space.DATA] = [places.get(old, -1) for old in renumbered.places[Space.DATA]]
    module.datas = [module.datas[index] for index in named] + packed


def _pack(module: Module, memory: int, segments: list[Data]) -> list[Data]:
    pieces = _image([(data_start(module, data) or 0, data.content) for data in segments])
    if not module.memories[memory].imported:
        pieces = _without_zeros(module, memory, pieces)
    is_wide = module.memories[memory].limits.address is I64
    packed: list[Data] = []
    for start, content in pieces:
        data = Data(bytes(content))
        data.memory = memory
        data.offset = [Instr(I64_CONST if is_wide else I32_CONST), Instr(END)]
        data.offset[0].value = start
        packed.append(data)
    return packed


def _image(writes: list[tuple[int, bytes]]) -> list[_Piece]:
    """Returns the stretches of memory that get written, as they are after the last write."""
    pieces: list[_Piece] = []
    homes: dict[int, _Piece] = {}
    for start, content in sorted(writes):
        if not pieces or start > pieces[-1][0] + len(pieces[-1][1]):
            pieces.append((start, bytearray()))
        base, image = homes[start] = pieces[-1]
        image.extend(bytes(max(start + len(content) - base - len(image), 0)))
    for start, content in writes:
        base, image = homes[start]
        image[start - base : start - base + len(content)] = content
    return pieces


def _without_zeros(module: Module, memory: int, pieces: list[_Piece]) -> list[_Piece]:
    kept: list[_Piece] = []
    for base, image in pieces:
        for run in _WORTH_KEEPING.finditer(image):
            start = base + run.start()
            if kept:
                last_start, last = kept[-1]
                gap = start - last_start - len(last)
                joined = unsigned_size(len(last) + gap + len(run[0])) - unsigned_size(len(last))
                if gap + joined <= _overhead(module, memory, start, len(run[0])):
                    last.extend(bytes(gap) + run[0])
                    continue
            kept.append((start, bytearray(run[0])))
    return kept


def _overhead(module: Module, memory: int, start: int, length: int) -> int:
    width = 64 if module.memories[memory].limits.address is I64 else 32
    return (
        3
        + (unsigned_size(memory) if memory else 0)
        + integer_size(start, width)
        + unsigned_size(length)
    )


def _size(module: Module, segments: list[Data]) -> int:
    return unsigned_size(len(segments)) + sum(
        len(data.content)
        + _overhead(module, data.memory, data_start(module, data) or 0, len(data.content))
        for data in segments
    )
