"""A text that can be edited without copying it."""

from __future__ import annotations

from bisect import bisect_right
from typing import Final

_MOST_PIECES: Final = 256
# An edit takes over this much of the text on each side, so that typing on adds no more pieces.
_MARGIN: Final = 1024


class _Piece:
    def __init__(self, source: str, start: int, end: int) -> None:
        self.source = source
        self.start = start
        self.end = end


class Buffer:
    """One version of a text, as pieces of earlier strings. They are joined when it is needed whole.

    Copying a large text costs more than checking the function that was edited, so the way from a
    keystroke to its diagnostics reads only slices.
    """

    def __init__(self, text: str) -> None:
        self._pieces = [_Piece(text, 0, len(text))]
        self._offsets = [0]
        self.length = len(text)
        # These two err on the safe side once the last such character is deleted.
        self.is_ascii = text.isascii()
        self.has_cr = "\r" in text

    def whole(self) -> str:
        first = self._pieces[0]
        if len(self._pieces) > 1 or first.end - first.start != len(first.source):
            self._pieces = [_Piece(self.slice(0, self.length), 0, self.length)]
            self._offsets = [0]
        return self._pieces[0].source

    def slice(self, start: int, end: int) -> str:
        """Returns a range of the text, clamped to its ends."""
        first = self._pieces[0]
        if 0 <= start <= end <= first.end - first.start:  # as every range is until an edit
            return first.source[first.start + start : first.start + end]
        return "".join([part.source[part.start : part.end] for part in self._between(start, end)])

    def find(self, character: str, start: int, end: int) -> int:
        """Returns `end` if the character is not in the range."""
        for position in range(bisect_right(self._offsets, start) - 1, len(self._pieces)):
            piece = self._pieces[position]
            shift = self._offsets[position] - piece.start
            first, last = max(start - shift, piece.start), min(end - shift, piece.end)
            found = piece.source.find(character, first, last)
            if found >= 0:
                return found + shift
            if last < piece.end:
                break
        return end

    def replaced(self, start: int, end: int, replacement: str) -> Buffer:
        if len(self._pieces) > _MOST_PIECES:
            self.whole()
        before, after = max(start - _MARGIN, 0), min(end + _MARGIN, self.length)
        middle = self.slice(before, start) + replacement + self.slice(end, after)
        result = Buffer(middle)
        if before == 0 and after == self.length:
            return result
        result.is_ascii = result.is_ascii and self.is_ascii
        result.has_cr = result.has_cr or self.has_cr
        result._pieces = (
            self._between(0, before) + result._pieces + self._between(after, self.length)
        )
        result._offsets = []
        result.length = 0
        for piece in result._pieces:
            result._offsets.append(result.length)
            result.length += piece.end - piece.start
        return result

    def _between(self, start: int, end: int) -> list[_Piece]:
        start = max(start, 0)
        parts: list[_Piece] = []
        for position in range(bisect_right(self._offsets, start) - 1, len(self._pieces)):
            piece = self._pieces[position]
            shift = self._offsets[position] - piece.start
            if self._offsets[position] >= end:
                break
            first, last = max(start - shift, piece.start), min(end - shift, piece.end)
            if first < last:
                parts.append(_Piece(piece.source, first, last))
        return parts
