"""What the outline shows inside a long function."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from wat_lsp.analysis.field import Field, Landmark
from wat_lsp.analysis.landmarks import find_landmarks
from wat_lsp.analysis.module_analysis import Analysis

_FEWEST_LINES: Final = 40
_DEEPEST: Final = 8


class Nested(NamedTuple):
    landmark: Landmark
    children: list["Nested"]


def landmarks(analysis: Analysis, field: Field) -> list[Nested]:
    """Returns a long function's landmarks, nested as its code is."""
    found: Sequence[Landmark] | None = field.body.landmarks if field.body else None
    if field.body_start < 0 or found == ():
        return []
    if analysis.text.count("\n", field.offset, field.end) < _FEWEST_LINES:
        return []
    if found is None:
        found = find_landmarks(analysis.function(field.index).body.instrs)
    outermost: list[Nested] = []
    around: list[Nested] = []
    for one in sorted(found, key=lambda one: (one.start, -one.end)):
        while around and around[-1].landmark.end < one.end:
            around.pop()
        nested = Nested(one, [])
        (around[-1].children if around else outermost).append(nested)
        if len(around) < _DEEPEST:
            around.append(nested)
    return outermost
