"""The facts that a diagnostic carries for the code that mends it."""

from typing import NamedTuple

from wat_lsp.wasm.spaces import IndexSpace
from wat_lsp.wasm.types import ValType


class Mismatch(NamedTuple):
    """The types that a place wants, and those that it gets."""

    expected: tuple[ValType, ...]
    found: tuple[ValType, ...]
    # For the operand stack: where, in its field, the instruction that met the values starts.
    noticed_at: int = -1


class Undefined(NamedTuple):
    """A name or an index that stands for nothing."""

    space: IndexSpace
    name: str  # without its `$`, and empty for an index


class Loosened(NamedTuple):
    """The proposal under which the code would be valid. Only the whole module can tell if it is."""

    proposal: str


class MisdeclaredImport(NamedTuple):
    """An imported function whose signature is not the one that its host gives it."""

    function: int


class UnmetImport(NamedTuple):
    """An imported item that another file does not export, or not with that type."""

    space: IndexSpace
    item: int


class SmallMemory(NamedTuple):
    """A memory, and the pages that it must start with to hold a data segment."""

    memory: int
    pages: int


Payload = Mismatch | Undefined | Loosened | MisdeclaredImport | UnmetImport | SmallMemory
