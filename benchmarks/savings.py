"""Counts the savings that the editors offer, and how much of `build -O`'s they reach.

usage: python -m benchmarks.savings FOLDER...    each saving is also taken, and the result checked
       python -m benchmarks.savings              what they add to a request for code actions
"""

import statistics
import sys
import time
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from tests.ide.savings.support import (
    drafts_of,
    finder_of,
    remarks,
    with_every_saving,
    with_single_savings,
)
from tests.support.execution import is_valid
from wat_lsp.ide import actions
from wat_lsp.syntax.style import Style
from wat_lsp.views.compile import compile
from wat_lsp.views.level import Level
from wat_lsp.views.stored import TextFile
from wat_lsp.views.subject import Subject
from wat_lsp.workspace.document import Document

EMPTY_MODULE = 8
STATEMENTS = """
    (local.set $t (i32.load (local.get $at)))
    (i32.store8 (local.get $t) (i32.and (local.get $at) (i32.const 255)))
    (if (i32.lt_u (local.get $t) (i32.const 9)) (then (call $f (local.get $t))))"""
INSTRUCTIONS = 15  # in those


def size(subject, level):
    return len(compile(subject, level).binary)


def reach(folder):
    totals, rules = Counter(), Counter()
    for path in sorted(filter(Path.is_file, folder.rglob("*.wat"))):
        text = path.read_bytes().decode("utf-8-sig")
        module = Subject(TextFile(text))
        if module.errors():
            continue
        drafts = drafts_of(text)
        for draft in drafts:
            rules.update(one.rule.name.lower() for one in finder_of(draft).everywhere())
        totals["checked"] += sum(taken for _, taken in with_single_savings(text))
        shorter = with_every_saving(text)
        before, after = (
            compile(Subject(TextFile(one)), Level.NONE).binary for one in (text, shorter)
        )
        assert remarks(shorter) == remarks(text) and is_valid(after) == is_valid(before), path
        totals.update(modules=1, functions=len(drafts), taken=len(before) - len(after))
        for function in module.functions():
            totals["alone"] += size(function, Level.NONE) - size(function, Level.FULL)
        if (optimized := size(module, Level.FULL)) > EMPTY_MODULE:
            totals.update(whole=len(before) - optimized, taken_of_whole=len(before) - len(after))
    print(
        f"{folder.name}: {totals['modules']} modules, {totals['functions']:,} functions,",
        f"{rules.total():,} savings ({totals['checked']:,} checked); all of them save",
        f"{totals['taken']:,} bytes, {totals['taken'] / totals['alone']:.0%} of each function",
        f"optimized alone, {totals['taken_of_whole'] / totals['whole']:.0%} of -O",
    )
    print(" ", dict(rules.most_common()))


def request_times(count):
    """Returns the median milliseconds on a line with a saving: after an edit, and after a move."""
    body = STATEMENTS * (count // INSTRUCTIONS)
    document = Document(f"(memory 1) (func $f (param $at i32) (local $t i32){body})")
    line = document.text.index("(local.set", document.length // 2)
    times = []
    for _ in range(5):
        document.edit(document.length - 1, document.length - 1, " ")
        document.diagnostics()
        document.analyses()[0].references_in(document.analyses()[0].fields[-1])
        for cursor in (line, line + 1):
            start = time.process_time()
            actions.code_actions(document, Style(), cursor, cursor)
            times.append((time.process_time() - start) * 1000)
    return statistics.median(times[::2]), statistics.median(times[1::2])


def cost():
    print("instructions  after an edit  after a move  (ms, without and with savings)")
    for count in (100, 1_000, 9_000, 50_000):
        with patch.object(actions, "_savings", lambda *_: []):
            without = request_times(count)
        cells = (f"{a:6.1f} {b:6.1f}" for a, b in zip(without, request_times(count), strict=True))
        print(f"{count:12,} ", *cells)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        reach(Path(name))
    if not sys.argv[1:]:
        cost()
