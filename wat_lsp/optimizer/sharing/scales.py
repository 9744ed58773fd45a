"""Weighs the bytes that a change saves against those that it costs after gzip."""

import zlib
from itertools import accumulate, pairwise
from typing import Final

from wat_lsp.optimizer.program import Program
from wat_lsp.optimizer.sharing.shapes import Shapes
from wat_lsp.wasm.ops import CALL

# All changes together may add this share to the gzipped code, or else these few bytes.
_MOST_GROWTH: Final = 0.08
_FEW_BYTES: Final = 20
_BUDGET: Final = 1_000_000  # the bytes that the weighing of stretches may compress
_ENTRY: Final = 3  # a function's length and type index, and a share of its type


class Scales:
    """Accepts a change that shrinks the code by a larger share than it grows the gzipped code."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._size, self._gzipped = _measure(program)
        self._limit = self._gzipped + max(self._gzipped * _MOST_GROWTH, _FEW_BYTES)
        self._budget = _BUDGET
        self._pieces: list[bytes] = []  # by place in `Shapes`: an instruction, or what replaces it
        self._gzipped_pieces = 0

    def is_past_limit(self) -> bool:
        return _measure(self._program)[1] > self._limit

    def load(self, shapes: Shapes) -> None:
        """Takes the code as it is now, so that `accepts` can work on its bytes."""
        self._size, self._gzipped = _measure(self._program)
        self._pieces = []
        for index, start in shapes.starts.items():
            code = self._program.functions[index]
            sizes = shapes.sizes[start : start + code.length]
            offsets = accumulate(sizes, initial=code.size - sum(sizes))
            self._pieces += [code.written.data[at:end] for at, end in pairwise(offsets)]
        self._gzipped_pieces = len(zlib.compress(b"".join(self._pieces)))

    def accepts(self, sites: list[int], length: int, passed: list[int], gain: int) -> bool:
        """Returns whether to share a stretch, and if so counts it as shared.

        `passed` has the offsets of the instructions that stay at each site, as arguments.
        """
        if self._budget < 0:
            return False
        pieces = [*self._pieces, b"".join(self._pieces[sites[0] : sites[0] + length])]
        call = bytes([CALL.code, len(pieces) % 0x80])
        for site in sites:
            arguments = b"".join([pieces[site + at] for at in passed])
            pieces[site : site + length] = [arguments + call] + [b""] * (length - 1)
        self._budget -= self._size
        gzipped_pieces = len(zlib.compress(b"".join(pieces)))
        gzipped = self._gzipped + gzipped_pieces - self._gzipped_pieces + 2 * _ENTRY
        if not self._is_better(self._size - gain, gzipped):
            return False
        self._pieces, self._gzipped_pieces = pieces, gzipped_pieces
        self._size, self._gzipped = self._size - gain, gzipped
        return True

    def _is_better(self, size: int, gzipped: int) -> bool:
        is_allowed = gzipped <= max(self._limit, self._gzipped)
        return is_allowed and size * gzipped < self._size * self._gzipped


def _measure(program: Program) -> tuple[int, int]:
    """Returns about the bytes that the functions take, plain and gzipped."""
    code = b"".join([each.written.data for each in program.functions.values()])
    entries = _ENTRY * len(program.functions)
    return len(code) + entries, len(zlib.compress(code)) + entries
