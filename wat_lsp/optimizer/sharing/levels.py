"""Chooses how eagerly repeated code is shared: gzip finds repeats too, and for less."""

import zlib
from typing import Final

from wat_lsp.optimizer.program import Program
from wat_lsp.optimizer.sharing.outline import outline

# The bytes that each call must spare beyond its own, and that all calls must beyond their function.
_USUAL: Final = (2, 12)
_LEVELS: Final = [(0, 0), (1, 4), _USUAL, (8, 40)]
_MOST_SEARCHED: Final = 5_000  # instructions
_FUNCTION_BYTES: Final = 3  # its length and type index, and a share of its type
# A second search for repeats saves about a tenth of what the first did. A large module gets it if
# the first left less than this share of its code.
_WORTH_A_SECOND_SEARCH: Final = 0.9


def outline_repeats(program: Program) -> None:
    """A small module tries several levels, and keeps the one that is smallest plain and gzipped."""
    if program.length(program.functions) > _MOST_SEARCHED:
        _outline_twice(program, _USUAL)
        return
    start = best = program.checkpoint()
    least = _weigh(program)
    for level in _LEVELS:
        if not _outline_twice(program, level):
            break
        weight = _weigh(program)
        if weight < least:
            best, least = program.checkpoint(), weight
        program.go_back(start)
    program.go_back(best)


def _outline_twice(program: Program, level: tuple[int, int]) -> bool:
    size = _code_size(program)
    if not outline(program, *level):
        return False
    if program.context.is_thorough or _code_size(program) < size * _WORTH_A_SECOND_SEARCH:
        outline(program, *level)
    return True


def _code_size(program: Program) -> int:
    return sum(code.size for code in program.functions.values())


def _weigh(program: Program) -> int:
    """Returns a figure in which one percent after gzip counts as much as two before it."""
    bodies = [code.written.data for code in program.functions.values()]
    entries = _FUNCTION_BYTES * len(bodies)
    gzipped = len(zlib.compress(b"".join(bodies))) + entries
    return (_code_size(program) + entries) * gzipped * gzipped
