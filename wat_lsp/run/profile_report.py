"""A profile as text, for the command line and the editors' panels."""

from collections.abc import Callable, Sequence
from functools import cache
from heapq import nlargest
from typing import Final

from wat_lsp.diagnostics.wording import count
from wat_lsp.run.counts import Profile
from wat_lsp.run.records import NamedSource
from wat_lsp.text.lines import LineIndex
from wat_lsp.wasm.spelling import spell_string

FEW_FUNCTIONS: Final = 20  # for a screen
_HOTTEST_LOOPS: Final = 5
_HOTTEST_LINES: Final = 10
_LONGEST_EXCERPT: Final = 60
_Row = Sequence[str]


def describe_profile(profile: Profile, most_functions: int | None = None) -> list[str]:
    """Returns the lines of the report. A name or an excerpt in them may hold any character."""
    total = profile.instructions

    def share(instructions: int) -> str:
        return f"{instructions:,} {instructions / total:4.0%}"

    lines = [f"{count(total, 'instruction')} ran. These are counts, not times.", profile.plain_run]
    if not total:
        return lines
    functions = [(file, one) for file in profile.sources for one in file.functions if one.calls]
    hottest = nlargest(most_functions or len(functions), functions, lambda pair: pair[1].own)
    lines += _table(
        ("own", "total", "calls", "function"),
        [
            (share(one.own), share(one.total), f"{one.calls:,}", _at(file.source, *one[:3]))
            for file, one in hottest
        ],
    )
    if len(functions) > len(hottest):
        rest = total - sum(one.own for _, one in hottest)
        others = count(len(functions) - len(hottest), "other function")
        lines.append(f"and {count(rest, 'instruction')} in {others}")
    loops = [(file, one) for file in profile.sources for one in file.loops if one.instructions]
    lines += _table(
        ("own", "rounds", "hottest loops"),
        [
            (share(one.instructions), f"{one.rounds:,}", _at(file.source, *one[:3]))
            for file, one in nlargest(_HOTTEST_LOOPS, loops, lambda pair: pair[1].instructions)
        ],
    )
    ran = [(file, *line) for file in profile.sources for line in file.lines.items()]
    index = cache(lambda text: LineIndex(text))
    return lines + _table(
        ("own", "entered", "hottest lines"),
        [
            (share(one.instructions), f"{one.entered:,}", _excerpt(file.source, line, index))
            for file, line, one in nlargest(_HOTTEST_LINES, ran, lambda row: row[2].instructions)
            if one.instructions
        ],
    )


def _table(heads: _Row, rows: Sequence[_Row]) -> list[str]:
    """Returns a blank line and the rows, with all columns but the last aligned to the right."""
    if not rows:
        return []
    widths = [max(map(len, column)) for column in zip(heads, *rows, strict=True)]
    aligned = ([*map(str.rjust, row[:-1], widths), row[-1]] for row in (heads, *rows))
    return ["", *map("  ".join, aligned)]


def _at(source: NamedSource, name: str, start: int, line: int | None) -> str:
    place = f"{start:#x}" if line is None else line + 1
    return f"{name if name.isprintable() else spell_string(name)} at {source.title}:{place}"


def _excerpt(source: NamedSource, line: int, index: Callable[[str], LineIndex]) -> str:
    text = source.content
    assert isinstance(text, str)
    code = " ".join(text[index(text).line_start(line) : index(text).line_end(line)].split())
    cut = code if len(code) <= _LONGEST_EXCERPT else code[: _LONGEST_EXCERPT - 1] + "…"
    return f"{source.title}:{line + 1}  {cut}"
