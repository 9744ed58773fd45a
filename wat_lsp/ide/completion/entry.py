"""One entry of a completion list."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from wat_lsp.diagnostics.edit import Edit

# Ranks: how well an entry suits the operands that are there, or the value that is needed.
FITS: Final = 0
MAY_FIT: Final = 1
MISFITS: Final = 2

# What an entry is, where that is not an index space.
KEYWORD: Final = -1
INSTRUCTION: Final = -2
VALUE_TYPE: Final = -3
IMPORT: Final = -4
NUMBER: Final = -5


class Completion(NamedTuple):
    label: str
    kind: int
    rank: int = MAY_FIT
    detail: str = ""
    description: str = ""
    needs_parens: bool = False  # it starts a list, whose `(` is not typed yet
    filter_text: str = ""  # what the typed text has to match, if not the label
    number: int = -1  # its index, or the depth of a label
    deprecated: bool = False
    text: str = ""  # what it writes, if not the label
    other_edits: Sequence[Edit] = ()  # declare what its text needs


def rank_of(fits: bool) -> int:
    return FITS if fits else MISFITS
