"""The names of Rust and C++ symbols, as their source spells them."""

import re
from functools import lru_cache
from typing import Final

from wat_lsp.wasm.spelling import spell_id, spell_string

# C++ and Rust's legacy scheme, then Rust's v0.
_MANGLED: Final = re.compile(r"_Z[A-Za-z0-9]|_R[CINMXY]")
_REPEAT_MARK: Final = re.compile(r"#\d+$")  # which the binary reader adds to a name that repeats
# What differs between two builds of one function: Rust's hash where a tool has demangled the
# rest, and the number that tells equal names apart.
_UNSTABLE: Final = re.compile(r'(?:::h[0-9a-f]{16})?(?:#\d+)?(?="?$)')


def demangled(name: str) -> str:
    """Returns one printable line, or nothing if the name is not mangled."""
    return _demangle(name) if _MANGLED.match(name) else ""


def readable_id(name: str) -> str:
    """Returns the demangled name, or else `$name`."""
    return demangled(name) or spell_id(name)


def stable_name(name: str) -> str:
    """Returns a name without the parts that differ from one build to the next."""
    return _UNSTABLE.sub("", name)


@lru_cache(maxsize=1 << 16)  # an outline is asked for after each edit
def _demangle(name: str) -> str:
    from demangle import demangle  # slow to import

    symbol = _REPEAT_MARK.sub("", name)
    plain = demangle(symbol, language=("rust", "itanium"))
    if plain == symbol:
        return ""
    return plain if plain.isprintable() else spell_string(plain)
