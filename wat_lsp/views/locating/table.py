"""The offset of every instruction in a file, and which binary those offsets are of."""

from bisect import bisect_left
from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.binary.offsets import (
    BodyOffsets,
    CodeOffsets,
    body_extents,
    code_as_written,
    offsets_as_read,
)
from wat_lsp.binary.writer import encode_module
from wat_lsp.system.sharing import map_functions
from wat_lsp.views.locating.marks import UNMARKED, offsets_as_marked
from wat_lsp.views.stored import StoredModule
from wat_lsp.wasm.module import Module


class Basis(Enum):
    BINARY = "the binary"
    MARKS = "the marked binary"
    BUILD = "the plain build"


class OffsetTable(NamedTuple):
    basis: Basis
    modules: list[CodeOffsets]

    def offset_of(self, module: int, function: int, position: int) -> int | None:
        body = self.modules[module].get(function) if module < len(self.modules) else None
        offset = body.instrs[position] if body and position < len(body.instrs) else UNMARKED
        return None if offset == UNMARKED else offset


def table_of_binary(modules: list[StoredModule], wanted: list[int] | None = None) -> OffsetTable:
    """Returns the offsets of a binary's own instructions.

    Given the `wanted` offsets in order, lists the instructions of their functions alone.
    """
    return OffsetTable(Basis.BINARY, [_as_read(stored, wanted) for stored in modules])


def _as_read(stored: StoredModule, wanted: list[int] | None) -> CodeOffsets:
    module, base = stored.whole(), stored.offset
    spans = {index: func.span for index, func in enumerate(module.funcs)}
    extents = {index: range(base + span.start, base + span.end) for index, span in spans.items()}
    return _listed(module, extents, wanted, lambda at: offsets_as_read(module.funcs[at], base))


def table_of_marks(analyses: list[Analysis], marks: dict[int, int]) -> OffsetTable | None:
    """Returns None if no instruction is marked."""
    modules = [offsets_as_marked(analysis, marks) for analysis in analyses if marks]
    return OffsetTable(Basis.MARKS, modules) if any(modules) else None


def table_of_build(stored: StoredModule, wanted: list[int] | None = None) -> OffsetTable:
    """Returns the offsets of a valid module's plain build. `wanted` is as for a binary."""
    module = stored.whole()
    encoded = encode_module(module, plain=stored.plain_bodies)
    extents = body_extents(encoded)

    def offsets(index: int) -> BodyOffsets:
        return code_as_written(module.funcs[index], encoded, extents[index])[1]

    return OffsetTable(Basis.BUILD, [_listed(module, extents, wanted, offsets)])


def _listed(
    module: Module,
    extents: dict[int, range],
    wanted: list[int] | None,
    offsets_of: Callable[[int], BodyOffsets],
) -> CodeOffsets:
    def offsets(index: int) -> BodyOffsets:
        start, end = extents[index].start, extents[index].stop
        if wanted is None or bisect_left(wanted, start) < bisect_left(wanted, end):
            return offsets_of(index)
        return BodyOffsets(start, (), end)

    return dict(map_functions(module, offsets, shares=wanted is None))
