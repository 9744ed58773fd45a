"""Code as one instruction a line."""

from typing import Final

from mypy_extensions import i64

from wat_lsp.printing.instructions import spell_hint
from wat_lsp.wasm.code import Instr

# Deeper code is indented no further, or its text would grow with the square of its depth.
MAX_LEVEL: Final = 100

# A line without its indentation: its level of nesting, its text and the instruction it starts with.
Line = tuple[int, str, Instr]


def lay_out_flat(instrs: list[Instr], spellings: list[str]) -> list[Line]:
    """Returns a line for each instruction but the final `end`."""
    return [
        (level, _hinted(instrs[position], spellings[position]), instrs[position])
        for position, level in enumerate(_levels(instrs))
    ]


def flat_text(head: str, instrs: list[Instr], spellings: list[str], margin: str, step: str) -> str:
    """Returns `head`, those lines and a `)` as one text. No string is made for a single line."""
    starts = ["\n" + margin]
    levels = _levels(instrs)
    pieces = [")"] * (2 * len(levels) + 2)
    pieces[0] = head
    for position in range(i64(len(levels))):
        level: i64 = levels[position]
        while len(starts) <= level:
            starts.append(starts[-1] + step)
        pieces[2 * position + 1] = starts[level]
        pieces[2 * position + 2] = _hinted(instrs[position], spellings[position])
    return "".join(pieces)


def indent_lines(lines: list[Line], margin: str, step: str) -> list[str]:
    margins = [margin]
    indented: list[str] = []
    for level, text, _ in lines:
        while len(margins) <= level:
            margins.append(margins[-1] + step)
        indented.append(margins[level] + text)
    return indented


def _levels(instrs: list[Instr]) -> list[int]:
    """Returns how far each instruction but the final `end` is indented."""
    levels = [0] * max(len(instrs) - 1, 0)
    level = 0
    for position in range(i64(len(levels))):
        op = instrs[position].op
        if op.closes or op.divides:
            level -= 1
        levels[position] = min(level, MAX_LEVEL)
        if op.opens or op.divides:
            level += 1
    return levels


def _hinted(instr: Instr, spelling: str) -> str:
    return spelling if instr.hint < 0 else spell_hint(instr) + spelling
