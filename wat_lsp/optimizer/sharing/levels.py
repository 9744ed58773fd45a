"""Chooses how eagerly repeated code is shared: a call takes time, and gzip finds repeats too."""

from typing import Final

from wat_lsp.optimizer.program import Program
from wat_lsp.optimizer.sharing.outline import Level, outline
from wat_lsp.optimizer.sharing.scales import Scales

_EAGER: Final = Level(margin=0, quick_margin=0, least_gain=0)
_USUAL: Final = Level(margin=2, quick_margin=10, least_gain=12)
_SPARING: Final = Level(margin=10, quick_margin=10, least_gain=12)
_SMALL: Final = 5_000  # instructions
# A second search for repeats saves about a tenth of what the first did. A large module gets it if
# the first left less than this share of its code.
_WORTH_A_SECOND_SEARCH: Final = 0.9


def outline_repeats(program: Program) -> None:
    if not program.context.is_thorough:
        _outline_large(program)
        return
    scales = Scales(program)
    if program.length(program.functions) > _SMALL:
        _outline_medium(program, scales)
    elif outline(program, _EAGER, scales):
        outline(program, _EAGER, scales)


def _outline_large(program: Program) -> None:
    """Shares without asking gzip; without structs only long stretches, as short ones run often."""
    level = _USUAL if program.context.has_structs else _SPARING
    size = _code_size(program)
    if outline(program, level) and _code_size(program) < size * _WORTH_A_SECOND_SEARCH:
        outline(program, level)


def _outline_medium(program: Program, scales: Scales) -> None:
    """Shares without asking gzip, which is slow, and starts again with it if that cost too much."""
    start = program.checkpoint()
    if outline(program, _USUAL):
        outline(program, _USUAL)
    if scales.is_past_limit():
        program.go_back(start)
        outline(program, _EAGER._replace(quick_margin=_USUAL.quick_margin), scales)


def _code_size(program: Program) -> int:
    return sum(code.size for code in program.functions.values())
