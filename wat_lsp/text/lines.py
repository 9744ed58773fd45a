"""Lines and columns. A line ends at LF, CRLF or a lone CR, as in LSP, and at nothing else."""

from bisect import bisect_right
from typing import Final

from wat_lsp.text.buffer import Buffer

_BLOCK: Final = 8192


class LineIndex:
    """Remembers the line at one offset in every few thousand, so that an edit updates little.

    It is filled in only as far as a query needs.
    """

    def __init__(self, text: str) -> None:
        self.buffer = Buffer(text)
        self._offsets = [0]  # each is the start of a line
        self._lines = [0]
        self._line_count = 0  # known once the offsets reach the last block
        # Queries come in runs, so the last block that was asked about is kept, with its lines.
        self._block = 0
        self._block_text = ""
        self._starts = [0]  # of its lines, and then its end: past the text, if it is the last

    @property
    def line_count(self) -> int:
        while self._extend():
            pass
        return self._line_count

    def position(self, offset: int) -> tuple[int, int]:
        """Returns the line and the column in code points, both counted from 0."""
        offset = max(0, min(offset, self.buffer.length))
        if not self._starts[0] <= offset < self._starts[-1]:
            while self._offsets[-1] <= offset and self._extend():
                pass
            self._open(bisect_right(self._offsets, offset) - 1)
        line = bisect_right(self._starts, offset) - 1
        column = offset - self._starts[line]
        if self.buffer.has_cr and column:
            column -= self._block_text.startswith("\r\n", offset - self._starts[0] - 1)
        return self._lines[self._block] + line, column

    def line_start(self, line: int) -> int:
        """Returns the offset at which a line starts, or past the last line the text's end."""
        line = max(line, 0)
        if not 0 <= line - self._lines[self._block] < len(self._starts) - 1:
            while self._lines[-1] <= line and self._extend():
                pass
            self._open(bisect_right(self._lines, line) - 1)
        within = line - self._lines[self._block]
        return self._starts[within] if within < len(self._starts) - 1 else self.buffer.length

    def line_end(self, line: int) -> int:
        """Returns the offset before the line's break."""
        return self._break_after(self.line_start(line))

    def edit(self, start: int, end: int, replacement: str) -> None:
        offsets, lines = self._offsets, self._lines
        kept = max(bisect_right(offsets, start - 1), 1)
        resumed = bisect_right(offsets, end + 1)
        self.buffer = self.buffer.replaced(start, end, replacement)
        self._block, self._block_text, self._starts = 0, "", [0]
        self._line_count = 0
        self._offsets, self._lines = offsets[:kept], lines[:kept]
        if resumed < len(offsets) and len(replacement) < _BLOCK:
            moved = len(replacement) - (end - start)
            between = self.buffer.slice(offsets[kept - 1], offsets[resumed] + moved)
            added = lines[kept - 1] + self._breaks(between) - lines[resumed]
            self._offsets += [offset + moved for offset in offsets[resumed:]]
            self._lines += [number + added for number in lines[resumed:]]

    def _open(self, block: int) -> None:
        """Lists the lines of a block, whose end must be known."""
        start, is_last = self._offsets[block], block + 1 == len(self._offsets)
        text = self.buffer.slice(start, self.buffer.length if is_last else self._offsets[block + 1])
        self._block, self._block_text = block, text
        if self.buffer.has_cr:  # every line break then ends with LF, and is as long as it was
            text = text.replace("\r\n", " \n").replace("\r", "\n")
        self._starts = [start]
        at = text.find("\n")
        while at >= 0:
            self._starts.append(start + at + 1)
            at = text.find("\n", at + 1)
        if is_last:
            self._starts.append(self.buffer.length + 1)

    def _extend(self) -> bool:
        """Finds the start of one more block. Returns whether there was one."""
        if self._line_count:
            return False
        last = self._offsets[-1]
        following = self._next_line(last + _BLOCK)
        end = self.buffer.length if following < 0 else following
        line = self._lines[-1] + self._breaks(self.buffer.slice(last, end))
        if following < 0:
            self._line_count = line + 1
            return False
        self._offsets.append(following)
        self._lines.append(line)
        return True

    def _breaks(self, text: str) -> int:
        count = text.count("\n")
        return count + text.count("\r") - text.count("\r\n") if self.buffer.has_cr else count

    def _is_crlf(self, at: int) -> bool:
        return self.buffer.has_cr and self.buffer.slice(at, at + 2) == "\r\n"

    def _break_after(self, at: int) -> int:
        buffer = self.buffer
        if not buffer.has_cr:
            return buffer.find("\n", at, buffer.length)
        # In steps, since the text may have only one kind of break and the other is sought in vain.
        while at < buffer.length:
            limit = min(at + _BLOCK, buffer.length)
            at = buffer.find("\r", at, buffer.find("\n", at, limit))
            if at < limit:
                return at
        return buffer.length

    def _next_line(self, at: int) -> int:
        end = self._break_after(at)
        if end >= self.buffer.length:
            return -1
        return end + (2 if self._is_crlf(end) else 1)
