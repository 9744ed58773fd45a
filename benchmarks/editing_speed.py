"""Times formatting, the outline and code actions on a large module, in CPU time.

Usage: python benchmarks/editing_speed.py FILE.wat
"""

import gc
import statistics
import sys
import time
from pathlib import Path

from wat_lsp.format.layout import format_edits
from wat_lsp.ide.actions import code_actions
from wat_lsp.ide.features import outline
from wat_lsp.ide.formatting import format_range
from wat_lsp.ide.rewriting.action import EXTRACT_FUNCTION
from wat_lsp.syntax.edits import apply_edits
from wat_lsp.syntax.style import Style
from wat_lsp.workspace.document import Document

PLACES = 50
SELECTED = 9
FAULT = "i64.const 1 i32.eqz drop "


def main(path):
    gc.set_threshold(1_000_000)  # as the program does
    text = Path(path).read_bytes().decode()
    report("format the file", [timed(format_edits, text, Style())[0]])
    document = Document(text)
    document.diagnostics()
    report("the outline", [timed(outline, document)[0]])
    fields = [field for field in document.analyses()[0].fields if field.body_start >= 0]
    fields.sort(key=lambda field: field.length)
    for name, field in (("median", fields[len(fields) // 2]), ("largest", fields[-1])):
        print(f"The {name} function, {field.length:,} characters")
        time_function(document, field.offset, field.end)


def time_function(document, start, end):
    text = document.text
    places = [start + (end - start) * step // PLACES for step in range(1, PLACES)]
    places = [
        text.index("local.get", min(place, text.rindex("local.get", 0, end))) for place in places
    ]
    times = [timed(code_actions, document, Style(), place, place)[0] for place in places]
    report("  list actions on entering it", times[:1])
    report("  list actions at each move", times[1:])
    times = [timed(code_actions, document, Style(), at, at + SELECTED)[0] for at in places]
    report("  list actions for a selection", times)
    middle = places[len(places) // 2]
    extract = code_actions(document, Style(), middle, middle + SELECTED, [EXTRACT_FUNCTION])[0]
    report("  extract a function", [timed(extract.edits)[0]])
    report("  format one line", [timed(format_range, document, Style(), middle, middle)[0]])
    actions = code_actions(document, Style(), middle, middle)
    fold = next(action for action in actions if action.title == "Fold the function")
    report("  fold it", [timed(lambda: apply_edits(text, fold.edits()))[0]])
    document.edit(middle, middle, FAULT)
    error = document.diagnostics()[0].span.start
    report(
        "  list fixes for a wrong operand",
        [timed(code_actions, document, Style(), error, error)[0]],
    )
    document.edit(middle, middle + len(FAULT), "")
    document.diagnostics()


def timed(function, *arguments):
    before = time.process_time()
    result = function(*arguments)
    return time.process_time() - before, result


def report(what, seconds):
    spread = f" (median; worst {max(seconds) * 1000:.1f})" if len(seconds) > 1 else ""
    print(f"{what}: {statistics.median(seconds) * 1000:.1f} ms{spread}")


if __name__ == "__main__":
    main(sys.argv[1])
