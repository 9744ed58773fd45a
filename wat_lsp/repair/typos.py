"""How likely one word is a slip of the fingers for another."""

import re
from collections.abc import Iterable
from typing import Final

from wat_lsp.diagnostics.suggest import names_within
from wat_lsp.repair.evidence import Evidence, Sign

_MOST_NEAR: Final = 8
_PART: Final = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\w.-]+")
_SYMBOL: Final = re.compile(r"[^\w.-]")
_NUMBER: Final = re.compile(r"\d+")
_OPPOSITES: Final = (("get", "set"), ("min", "max"), ("row", "col"), ("enc", "dec"), ("inc", "dec"))


def near(written: str, words: Iterable[str]) -> list[tuple[Evidence, str]]:
    """Returns the words that may have been meant, each with its evidence, likeliest first."""
    limit = 1 if len(written) < 4 else 2 if len(written) < 11 else 3
    return [
        (Sign.TYPO.when(distance > 0) + Sign.FURTHER_TYPO.times(max(distance - 1, 0)), word)
        for distance, word in names_within(written, words, limit)[:_MOST_NEAR]
    ]


def is_stumble(written: str, meant: str) -> bool:
    """Returns whether two words differ as only fingers make them: by a doubled or swapped key."""
    if _NUMBER.sub("0", written) == _NUMBER.sub("0", meant) or _differ_in_symbols(written, meant):
        return False
    if len(written) == len(meant):
        return len(meant) > 2 and sorted(written) == sorted(meant)
    longer, shorter = sorted((written, meant), key=len, reverse=True)
    doubles = [at for at in range(1, len(longer)) if longer[at] == longer[at - 1]]
    return any(longer[:at] + longer[at + 1 :] == shorter for at in doubles)


def is_another_word(written: str, meant: str, names: Iterable[str]) -> bool:
    """Returns whether two names differ as `$get_x` and `$get_y` do: by a part that means something.

    That is a letter or two, a number, a symbol, the opposite of the other's part, or a part of one
    of `names`.
    """
    if _differ_in_symbols(written, meant):
        return True
    if "".join(_parts(written)) == "".join(_parts(meant)):
        return len(meant) == 1
    own, other = _parts(written), _parts(meant)
    while own and other and own[0] == other[0]:
        del own[0], other[0]
    while own and other and own[-1] == other[-1]:
        del own[-1], other[-1]
    if not own or not other:
        return True
    if len(own) > 1 or len(other) > 1:
        return False
    first, second = own[0], other[0]
    if min(len(first), len(second)) <= 2 or (first.isdigit() and second.isdigit()):
        return True
    if first[1:] == second[1:] and {first[0], second[0]} == {"l", "r"}:
        return True
    if any(first.replace(*pair) == second or second.replace(*pair) == first for pair in _OPPOSITES):
        return True
    return len(first) > 2 and any(first in _parts(name) for name in names if first in name.lower())


def _differ_in_symbols(written: str, meant: str) -> bool:
    """Returns whether two names differ as `$>0` and `$>=0` do, or `$r>` and `$>r`."""
    symbols = [
        [(one.start(), one[0]) for one in _SYMBOL.finditer(name)] for name in (written, meant)
    ]
    is_shifted = [mark for _, mark in symbols[0]] == [mark for _, mark in symbols[1]]
    return symbols[0] != symbols[1] and not (is_shifted and len(written) != len(meant))


def _parts(name: str) -> list[str]:
    return [part.lower() for part in _PART.findall(name)]
