"""Reads a function as one that is still being typed: right so far, and not closed yet."""

from typing import NamedTuple

from wat_lsp.repair.nesting.marks import Mark
from wat_lsp.repair.nesting.readings import Search
from wat_lsp.repair.nesting.shapes import Form
from wat_lsp.repair.nesting.walk import Nest
from wat_lsp.text.scanner import Token


class Gap(NamedTuple):
    """A construct that lacks its `)` or `end`, and the mark before which that goes."""

    opener: Mark
    at: int
    lacks_arm: bool  # it is a folded `if` that has only its condition so far


def open_at_tail(search: Search) -> list[Nest]:
    """Returns what is open where the code stops, innermost first, if that is in a function."""
    nests: list[Nest] = []
    nest = search.nest_at_tail
    while nest is not None and nest.parent is not None:
        nests.append(nest)
        nest = nest.parent
    return nests if any(nest.shape.form == Form.FUNCTION for nest in nests) else []


def gaps_at_tail(search: Search) -> list[Gap]:
    """Returns the closers that the tail lacks."""
    pending = open_at_tail(search)[::-1]
    lacking = search.surplus
    gaps: list[Gap] = []
    for at in range(search.tail, len(search.marks)):
        closer = search.marks[at]
        while pending and (pending[-1].is_flat or (lacking and _is_outside(closer, pending[-1]))):
            nest = pending.pop()
            lacking -= 0 if nest.is_flat else 1
            lacks_arm = nest.shape.name == "if" and not (nest.is_flat or nest.arms)
            gaps.append(Gap(nest.mark, at, lacks_arm))
        del pending[-1:]
    return gaps if gaps and gaps[0].opener.start >= 0 else []  # not for `(module` alone


def _is_outside(closer: Mark, nest: Nest) -> bool:
    """Returns whether a mark of the tail is too far left to close a list."""
    return closer.kind == Token.END or (closer.starts_line and closer.indent < nest.mark.indent)
