"""Offers the savings on the cursor's line, and all of a function's at once."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import takewhile
from operator import eq
from typing import Final
from weakref import WeakKeyDictionary

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.ide.rewriting.action import SAVING, Action
from wat_lsp.ide.rewriting.site import Site
from wat_lsp.ide.savings.function import EditedFunction, is_named
from wat_lsp.ide.savings.spelling import Speller
from wat_lsp.optimizer.rewrites.find import LONGEST_WHOLE, Finder
from wat_lsp.optimizer.rewrites.record import Rewrite
from wat_lsp.syntax.code import Code
from wat_lsp.syntax.edits import LINE_BREAK, line_start
from wat_lsp.views.readiness import function_errors
from wat_lsp.workspace.document import Document

TAKE_ALL: Final = "Take every saving in this function"
_MOST_INSTRUCTIONS: Final = 40  # of a long line or a selection, those nearest to its start
_MOST_ACTIONS: Final = 5
# What the edits cost for each character of the function, in characters read.
_COST_OF_ONE: Final = 10
_COST_OF_ALL: Final = 200

# Each document's last finder, since the cursor moves within one function far more often than it
# leaves it. A finder holds its module, so it must not outlive the document.
_finders: Final[WeakKeyDictionary[Document, Callable[..., Finder]]] = WeakKeyDictionary()


def offer(document: Document, site: Site) -> Iterator[Action]:
    code, field = site.code, site.field
    # An annotation may stand for code that the optimizer does not see.
    if code is None or field.has_mentions() or function_errors(site.analysis, field.index):
        return
    last_finder = _finders.setdefault(document, lru_cache(maxsize=1)(Finder))
    finder = last_finder(site.module, code.func, code.body)
    found = [one for one in finder.at(_positions_near(site, code)) if not _loses_name(code, one)]
    by_title: dict[str, Rewrite] = {}
    for rewrite in found[:_MOST_ACTIONS]:
        by_title.setdefault(Speller(site.module, code.func, code.body).title(rewrite), rewrite)
    for title, rewrite in by_title.items():
        edits = partial(_edits, site, code, partial(_take, rewrite))
        yield Action(title, edits, SAVING, field.length * _COST_OF_ONE)
    is_on_header = line_start(site.text, site.start) <= field.offset <= site.start
    if found or (is_on_header and finder.has_any()):
        edits = partial(_edits, site, code, EditedFunction.taking_everything)
        yield Action(TAKE_ALL, edits, SAVING, field.length * _COST_OF_ALL)


def _positions_near(site: Site, code: Code) -> list[int]:
    line_end = LINE_BREAK.search(site.text, site.end, site.field.end)
    start = line_start(site.text, site.start) - code.base
    end = (line_end.start() if line_end else site.field.end) - code.base
    instrs, cursor = code.instrs, site.start - code.base
    # Only a folded instruction is out of the text's order, by the length of its operands.
    middle = bisect_left(instrs, cursor, key=lambda instr: instr.start)
    around = range(max(middle - LONGEST_WHOLE, 0), min(middle + LONGEST_WHOLE + 1, len(instrs)))
    positions = [at for at in around if start <= instrs[at].start < end]
    positions.sort(key=lambda at: max(instrs[at].start - 1 - cursor, cursor - instrs[at].end))
    return positions[:_MOST_INSTRUCTIONS]


def _loses_name(code: Code, rewrite: Rewrite) -> bool:
    """Returns whether a rewrite removes an opener whose label has a `@name`."""
    return any(is_named(code.source, code.base, code.instrs, at) for at in rewrite.removed)


def _take(rewrite: Rewrite, function: EditedFunction) -> EditedFunction | None:
    return function.taking([rewrite])


def _edits(
    site: Site, code: Code, change: Callable[[EditedFunction], EditedFunction | None]
) -> list[Edit]:
    field = site.field
    old = site.text[field.offset : field.end]
    changed = change(EditedFunction(site.analysis, field, site.source.style, old, code.body))
    if changed is None or changed.text == old:
        return []
    before, after = old.splitlines(keepends=True), changed.text.splitlines(keepends=True)
    head = sum(takewhile(bool, map(eq, before, after)))
    tail = sum(takewhile(bool, map(eq, before[head:][::-1], after[head:][::-1])))
    start, end = (field.offset + sum(map(len, before[:at])) for at in (head, len(before) - tail))
    return [Edit(start, end, "".join(after[head : len(after) - tail]))]
