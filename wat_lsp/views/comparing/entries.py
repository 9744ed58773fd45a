"""A module's items as lines in which every name and index is a symbol that can be matched."""

import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import sha256
from sys import intern
from typing import Final, NamedTuple

from wat_lsp.wasm.listing import Listing

# A symbol is written as an identifier, so that the printers can make it: `@`, its kind, `.` and an
# index. The kind is a space's keyword, or `value` or `block` in MIR.
_SYMBOL: Final = re.compile(r'("(?:[^"\\\n]|\\.)*")|\$@([a-z]+\.\d+)')
_LOCAL_KINDS: Final = ("local.", "label.", "value.", "block.")


def placeholder(kind: str, index: int) -> str:
    return f"@{kind}.{index}"


def is_local(symbol: str) -> bool:
    """Returns whether a symbol means something only inside its function."""
    return symbol.startswith(_LOCAL_KINDS)


def kind_of_symbol(symbol: str) -> str:
    return symbol.partition(".")[0]


def symbols_in(text: str) -> list[str]:
    return [symbol for _, symbol in _SYMBOL.findall(text) if symbol] if "$@" in text else []


def substitute(text: str, spell: Callable[[str], str]) -> str:
    if "$@" not in text:
        return text
    return _SYMBOL.sub(lambda found: found[1] or spell(found[2]), text)


class Gist(NamedTuple):
    """All that is needed to pair some lines, and to tell whether they differ."""

    head: str  # the first line
    digest: bytes  # of the shape
    symbols: list[str]
    compressed: bytes  # since a module's text is many times its binary, and little of it differs

    def text(self) -> str:
        """Returns the lines without indentation."""
        return zlib.decompress(self.compressed).decode()


def gist_of(lines: list[str]) -> Gist:
    text = "\n".join([line.lstrip() for line in lines])
    shape, symbols = take_apart(text)
    digest = sha256(shape.encode()).digest()
    compressed = zlib.compress(text.encode(), zlib.Z_BEST_SPEED)
    return Gist(text.partition("\n")[0], digest, symbols, compressed)


def take_apart(text: str) -> tuple[str, list[str]]:
    """Returns a text's *shape*, which has no more of each symbol than its kind, and its symbols."""
    parts = _SYMBOL.split(text)  # what lies between, then a string or else a symbol
    symbols = parts[2::3]
    parts[2::3] = [symbol and kind_of_symbol(symbol) for symbol in symbols]
    return "".join(filter(None, parts)), [intern(one) for one in symbols if one]


class Shown(NamedTuple):
    """An entry as a diff shows it."""

    code: Listing
    local_names: dict[str, str]  # of its local symbols


@dataclass(eq=False)
class Entry:
    """One item, export or custom section. A function's lines are made again if it differs."""

    symbol: str
    title: str
    gist: Gist
    show: Callable[[], Shown]
    # What identifies it in another build, the surest first. Each is a sort of key and a value.
    keys: list[tuple[str, str]] = field(default_factory=list)


@dataclass
class Side:
    """One of the two modules."""

    entries: dict[str, Entry] = field(default_factory=dict)  # by symbol
    names: dict[str, str] = field(default_factory=dict)  # by symbol: `$name`, or else the index
