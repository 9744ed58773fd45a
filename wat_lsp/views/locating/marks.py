"""The offsets that a text carries as `(;@1f4   ;)`, from our `print` or that of wasm-tools."""

import re
from array import array
from typing import Final

from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.binary.offsets import BodyOffsets, CodeOffsets
from wat_lsp.printing.marks import MARK_WIDTH
from wat_lsp.syntax.remarks import starts_line
from wat_lsp.wasm.ops import END

UNMARKED: Final = -1
# It ends where the word that it marks starts, which may be after a branch hint and a `(`.
_MARK: Final = re.compile(r"\(;@([0-9a-f]{1,7} *);\)[ \t]*(?:\(@[^()\n]*\)[ \t]*)?(?:\((?!;))?")


def find_marks(text: str) -> dict[int, int]:
    """Returns each one's offset, by the place in the text that it marks."""
    return {
        found.end(): int(found[1], 16)
        for found in _MARK.finditer(text)
        # `(;@1;)` after a block or a branch is the level of a label.
        if len(found[1]) >= MARK_WIDTH or starts_line(text, found.start())
    }


def offsets_as_marked(analysis: Analysis, marks: dict[int, int]) -> CodeOffsets:
    """Returns the offsets that a text's marks give its instructions.

    An instruction that was added later is UNMARKED. The module may have errors.
    """
    found: CodeOffsets = {}
    for field in analysis.fields:
        if field.body_start < 0:
            continue
        instrs = analysis.function(field.index).body.instrs
        offsets = [marks.get(field.offset + instr.start, UNMARKED) for instr in instrs]
        for position in reversed(range(1, len(instrs) - 1)):
            # Folded, an `end` is a `)` with no mark, or with that of the line before.
            before, own, after = offsets[position - 1 : position + 2]
            if instrs[position].op is END and own in (UNMARKED, before) and after != UNMARKED:
                offsets[position] = after - 1
        if known := [offset for offset in offsets if offset != UNMARKED]:
            start = marks.get(field.offset + 1, min(known))
            found[field.index] = BodyOffsets(start, array("i", offsets), max(known) + 1)
    return found
