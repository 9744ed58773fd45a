"""Finds what an id, a block or a node's name refers to, in the text of a dump."""

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from wat_lsp.mir.meanings import MEANINGS

# The groups are a block's number and a value's.
SYMBOL: Final = re.compile(r"(?<![^\s>])Block(\d+)\b|(?<=\s)(\d+)(?=\s|$)")
_DEFINITION: Final = re.compile(r"[ +-]\s*(?:(\d+) = \w+\.(\w+)|(Block\d+):)")
_IN_COMMENT: Final = re.compile(r"(?<= )Block\d+\b|(?<=#)\d+")


class Place(NamedTuple):
    line: int
    start: int
    end: int


class Found(NamedTuple):
    definition: Place
    uses: list[Place]
    line: str  # of the definition
    meaning: str


def look_up(lines: list[str], line: int, column: int) -> Found | None:
    """Returns the id or block at a place. Elsewhere on a node's line, it is that node.

    In a diff, a removed line sees the code as it was, and any other line as it is.
    """
    if not 0 <= line < len(lines) or not (own := _DEFINITION.match(lines[line])):
        return None
    symbols = [*_symbols(lines[line]), *_IN_COMMENT.finditer(lines[line], _code_end(lines[line]))]
    wanted = next((one[0] for one in symbols if one.start() <= column <= one.end()), None)
    wanted = wanted or own[1] or own[3]
    hidden = "+" if lines[line].startswith("-") else "-"
    definition: Place | None = None
    uses: list[Place] = []
    meaning = ""
    for row in _function_around(lines, line):
        head = _DEFINITION.match(lines[row])
        if head is None or wanted not in lines[row] or lines[row].startswith(hidden):
            continue
        for order, symbol in enumerate(_symbols(lines[row])):
            if symbol[0] == wanted and order:
                uses.append(Place(row, *symbol.span()))
            elif symbol[0] == wanted:
                definition, meaning = Place(row, *symbol.span()), MEANINGS.get(head[2], "")
    return definition and Found(definition, uses, lines[definition.line][1:].strip(), meaning)


def _symbols(line: str) -> Iterator[re.Match[str]]:
    return SYMBOL.finditer(line, 0, _code_end(line))


def _code_end(line: str) -> int:
    return len(line.partition("  ;;")[0])


def _function_around(lines: list[str], line: int) -> range:
    """Returns the lines between the comments that head a function or a pass."""
    start = end = line
    while start > 0 and not lines[start].startswith(";;"):
        start -= 1
    while end < len(lines) and not lines[end].startswith(";;"):
        end += 1
    return range(start, end)
