"""Offsets into a text as LSP positions, and back."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import accumulate
from typing import Any, Final, NamedTuple

from wat_lsp.text.lines import LineIndex

Json = dict[str, Any]


class Encoding(StrEnum):
    """What a position's `character` counts the units of."""

    UTF8 = "utf-8"
    UTF16 = "utf-16"
    UTF32 = "utf-32"


# The codec of each encoding in which a character can be several units, and a unit's bytes.
_CODECS: Final = {Encoding.UTF8: ("utf-8", 1), Encoding.UTF16: ("utf-16-le", 2)}
_STRIDE: Final = 2048


class _LongLine(NamedTuple):
    start: int
    end: int
    number: int
    characters: list[int]  # at every _STRIDE code points


class Positions:
    """Converts between offsets and LSP's positions, for one version of a text."""

    def __init__(self, lines: LineIndex, encoding: Encoding) -> None:
        self._text = lines.buffer
        self._lines = lines
        self._codec, self._unit = ("", 0) if self._text.is_ascii else _CODECS.get(encoding, ("", 0))
        # Sorted. Without them, each position in a minified file would cost a pass over it.
        self._long_lines: list[_LongLine] = []

    def position(self, offset: int) -> tuple[int, int]:
        """Returns the line and the character."""
        earlier = bisect_left(self._long_lines, (offset + 1,))
        if earlier and offset <= self._long_lines[earlier - 1].end:
            start, _, line, characters = self._long_lines[earlier - 1]
            strides, rest = divmod(offset - start, _STRIDE)
            return line, characters[strides] + self._units(offset - rest, offset)
        line, column = self._lines.position(offset)
        if column > _STRIDE:
            self._remember(line)
        if not self._codec:
            return line, column
        end = min(offset, self._text.length)
        end -= self._text.slice(end - 1, end + 1) == "\r\n" and end > 0  # as LineIndex counts it
        return line, self._units(end - column, end)

    def each(self, offsets: Iterable[int]) -> Iterator[tuple[int, int]]:
        """Yields `position` of each offset, and is quicker for ASCII that is not minified."""
        is_plain = not self._codec and self._text.length < _STRIDE * self._lines.line_count
        return map(self._lines.position if is_plain else self.position, offsets)

    def offset(self, line: int, character: int) -> int:
        """Returns the offset of a position.

        Past the end of a line or the text, it is that end, and inside a character, its start.
        """
        if line >= self._lines.line_count:
            return self._text.length
        start = self._lines.line_start(line)
        end = min(start + character, self._lines.line_end(line))
        if not self._codec:
            return end
        low = start
        while self._units(low, end) > character:
            middle = (low + end + 1) // 2
            units = self._units(low, middle)
            if units <= character:
                low, character = middle, character - units
            else:
                end = middle - 1
        return end

    def json_range(self, start: int, end: int) -> dict[str, dict[str, int]]:
        start_line, start_character = self.position(start)
        end_line, end_character = self.position(end)
        return {
            "start": {"line": start_line, "character": start_character},
            "end": {"line": end_line, "character": end_character},
        }

    def _remember(self, line: int) -> None:
        start, end = self._lines.line_start(line), self._lines.line_end(line)
        lengths = [self._units(at, at + _STRIDE) for at in range(start, end - _STRIDE + 1, _STRIDE)]
        insort(self._long_lines, _LongLine(start, end, line, [0, *accumulate(lengths)]))

    def _units(self, start: int, end: int) -> int:
        if not self._codec:
            return end - start
        return len(self._text.slice(start, end).encode(self._codec, "surrogatepass")) // self._unit
