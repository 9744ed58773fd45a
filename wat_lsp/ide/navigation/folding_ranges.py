"""Finds the ranges of lines that an editor can fold."""

import re
from collections.abc import Iterator
from itertools import chain, count
from typing import Final, NamedTuple

from wat_lsp.ide.navigation.items import field_extent
from wat_lsp.syntax.remarks import Remark, read_remarks, starts_line
from wat_lsp.syntax.source import Range
from wat_lsp.syntax.tree import ARM, CONSTRUCT, LIST, SKIPPED, Node, Tree
from wat_lsp.text.fields import PREAMBLE
from wat_lsp.text.lines import LineIndex
from wat_lsp.workspace.document import Document

_MARKER: Final = re.compile(r";;+\s*#(end)?region\b")
_CLOSERS: Final = re.compile(r"[ \t)]*")
_HOLDERS: Final = frozenset([LIST, CONSTRUCT, ARM])


class Fold(NamedTuple):
    """A fold, which hides the lines after `first`, up to and including `last`."""

    first: int
    last: int
    kind: str = ""  # "comment" or "region", if it is not code


def folds(document: Document, limit: int) -> list[Fold]:
    """Returns the folds of code and comments. Past the limit, the deepest are left out."""
    text, lines = document.text, document.lines
    remarks = read_remarks(text, 0, len(text))
    annotations = [(remark.start, remark.end) for remark in remarks if remark.is_annotation]
    # Of those that start on one line, an editor takes one: it should be the outermost.
    code: dict[int, Fold] = {}
    for start, end in chain.from_iterable(_ranges_by_depth(document, annotations)):
        first, last = _lines(lines, start, end)
        if first < last and first not in code:
            # A `)` on a line of its own stays in sight, as an `end` does.
            if _CLOSERS.fullmatch(text, lines.line_start(last), end):
                last -= 1
            if first < last:
                code[first] = Fold(first, last)
            if len(code) >= limit:
                break
    comments = [remark for remark in remarks if not remark.is_annotation]
    return sorted([*code.values(), *_comment_folds(text, lines, comments)][:limit])


def _ranges_by_depth(document: Document, annotations: list[Range]) -> Iterator[list[Range]]:
    """Yields each depth's lists and arms of flat constructs, from the outermost on.

    Each field is read by itself, so that what it leaves open ends with it.
    """
    text = document.text
    fields = sorted(
        field_extent(text, field)
        for analysis in document.analyses()
        for field in analysis.fields
        if field.keyword not in (PREAMBLE, "module") and field.length
    )
    parents = [Tree(text, skipped=fields).root]
    for depth in count():
        nodes: list[Node] = []
        for parent in parents:
            for node in parent.parts:
                if node.kind == SKIPPED:
                    parents.append(Tree(text, node.start, node.end).root)
                elif node.kind in _HOLDERS:
                    nodes.append(node)
        found = [(node.start, node.end) for node in nodes if node.kind != CONSTRUCT]
        yield sorted(found + annotations if depth == 1 else found)
        if not nodes and depth:
            return
        parents = nodes


def _lines(lines: LineIndex, start: int, end: int) -> tuple[int, int]:
    return lines.position(start)[0], lines.position(end)[0]


def _comment_folds(text: str, lines: LineIndex, comments: list[Remark]) -> list[Fold]:
    """Folds block comments, runs of whole-line comments, and `;; #region` to `;; #endregion`."""
    found: list[Fold] = []
    markers: list[int] = []
    run_end = -2
    for comment in comments:
        if comment.is_line_comment and not starts_line(text, comment.start):
            continue
        first, last = _lines(lines, comment.start, comment.end)
        if not comment.is_line_comment:
            found.append(Fold(first, last, "comment"))
        elif marker := _MARKER.match(comment.text):
            if not marker[1]:
                markers.append(first)
            elif markers:
                found.append(Fold(markers.pop(), first, "region"))
        else:
            found.append(
                Fold(found.pop().first if run_end == first - 1 else first, last, "comment")
            )
            run_end = last
    return [fold for fold in found if fold.first < fold.last]
