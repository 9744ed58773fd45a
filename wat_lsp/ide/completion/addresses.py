"""Offers the address and the length of each data segment as an integer constant."""

import re
from typing import Final

from wat_lsp.ide.addresses.strings import describe_segment
from wat_lsp.ide.completion.cursor import EditorCursor
from wat_lsp.ide.completion.entry import FITS, MAY_FIT, MISFITS, NUMBER, Completion
from wat_lsp.ide.completion.visible_names import MOST_NAMES
from wat_lsp.wasm.data_layout import placed_segments
from wat_lsp.wasm.module import Module

_NUMBER_BEFORE: Final = re.compile(r"const\s+(0x[0-9a-fA-F]+|[1-9]\d*|0)[\s()]+i\d\d\.const\s+\Z")
_REACH: Final = 100


def address_entries(module: Module, cursor: EditorCursor) -> list[Completion]:
    """Returns two entries for each segment.

    They are found by its name or text, so that typing a number never chooses one.
    """
    if cursor.typed[:1].isdigit() or cursor.typed[:1] in ("-", "+"):
        return []
    before = _NUMBER_BEFORE.search(cursor.text, max(cursor.start - _REACH, 0), cursor.start)
    address = int(before.group(1), 0) if before else None
    found: list[Completion] = []
    for placed in placed_segments(module):
        what = describe_segment(module, placed)
        words = re.sub(r"\\.|[^\w$ ]|\d", "", what).strip()
        if cursor.pattern.match(words) and len(found) < MOST_NAMES:
            rank = FITS if placed.start == address else MISFITS
            found += [
                Completion(
                    str(placed.start), NUMBER, MAY_FIT, f"address of {what}", filter_text=words
                ),
                Completion(
                    str(placed.end - placed.start),
                    NUMBER,
                    rank,
                    f"length of {what}",
                    filter_text=words,
                ),
            ]
    return found
