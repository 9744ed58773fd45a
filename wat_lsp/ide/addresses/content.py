"""A data segment's bytes as text: where each is written, and how some are shown."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from typing import Final

from wat_lsp.analysis.field import Field
from wat_lsp.syntax.tree import all_nodes, read_nodes
from wat_lsp.text.literals import BadString, string_bytes
from wat_lsp.text.number_lists import NUMBER_LISTS
from wat_lsp.text.scanner import Token
from wat_lsp.wasm.spelling import spell_string

_CHARACTER: Final = re.compile(r"\\u\{[^}]*\}|\\[0-9a-fA-F]{2}|\\?.", re.DOTALL)


class Content:
    """The strings and numbers of a field's data segment, up to its first vector."""

    def __init__(self, text: str, field: Field) -> None:
        self._text = text
        self._field = field
        self._integers: set[int] = set()  # where those start that can hold an address

    @cached_property
    def _places(self) -> list[tuple[int, int]]:
        """For each byte, the range of the character, escape or number that spells it."""
        places: list[tuple[int, int]] = []
        nodes = all_nodes(read_nodes(self._text, self._field.offset, self._field.end))
        children = next((node.children for node in nodes if node.keyword == "data"), [])
        for node in children:
            if node.kind == Token.STRING:
                for found in _CHARACTER.finditer(self._text, node.start + 1, node.end - 1):
                    places += [found.span()] * _size(found.group())
            elif node.kind == Token.OPEN and node.keyword == "v128":
                break
            elif node.kind == Token.OPEN and node.keyword in NUMBER_LISTS:
                for number in node.children[1:]:
                    places += [(number.start, number.end)] * NUMBER_LISTS[node.keyword]
                    if node.keyword in ("i32", "i64"):
                        self._integers.add(number.start)
        return places

    def byte_at(self, offset: int) -> int | None:
        """Returns the byte that is written at an offset, or that ends there."""
        after = bisect_right(self._places, offset, key=lambda place: place[0])
        if after and offset <= self._places[after - 1][1]:
            return bisect_left(self._places, self._places[after - 1])
        is_on_quote = after < len(self._places) and offset + 1 == self._places[after][0]
        return after if is_on_quote else None

    def is_number(self, first: int, end: int) -> bool:
        """Returns whether some bytes are the low ones of one integer in a list."""
        places = self._places[max(first - 1, 0) : end]
        own = places[first - end :]
        is_one = (
            len(own) == end - first and len(set(own)) == 1 and (not first or places[0] != own[0])
        )
        return is_one and own[0][0] in self._integers

    def range_of(self, first: int, end: int) -> tuple[int, int]:
        """Returns where some bytes are written. It is empty if that is not known."""
        if end > len(self._places):
            return self._field.offset, self._field.offset
        return self._places[first][0], self._places[end - 1][1]


def spell_bytes(content: bytes, most: int) -> str:
    """Returns the first bytes as a string: text as text, and any other byte by its escape."""
    decoded = content[:most].decode("utf-8", "surrogateescape")
    spelled = [
        f"\\{ord(one) - 0xDC00:02x}"
        if "\udc80" <= one <= "\udcff"
        else {"\n": "\\n", "\t": "\\t"}.get(one) or spell_string(one)[1:-1]
        for one in decoded
    ]
    quoted = '"' + "".join(spelled) + '"'
    return quoted + "…" if len(content) > most else quoted


def _size(written: str) -> int:
    if written.isascii() and not written.startswith("\\u"):
        return 1
    try:
        return len(string_bytes(f'"{written}"', 0, len(written) + 2))
    except BadString:
        return 0
