import random
import re
import tracemalloc

import pytest

from wat_lsp.text.lines import LineIndex

PIECES = ["\n", "\r\n", "\r", "x", "\u2028\f", "🌞", " " * 3000]


@pytest.mark.parametrize("seed", range(10))
def test_edits_keep_positions_right(seed):
    generator = random.Random(seed)
    pieces = PIECES if seed % 2 else [piece for piece in PIECES if "\r" not in piece]
    text = "".join(generator.choices(pieces, k=200))
    index = LineIndex(text)
    for _ in range(60):
        breaks = [match.start() for match in re.finditer("[\r\n]", text)]
        start = generator.choice(breaks) + generator.randrange(2)
        end = min(start + generator.choice([0, 1, 2, 5000]), len(text))
        replacement = "".join(generator.choices(PIECES, k=generator.randrange(6)))
        text = text[:start] + replacement + text[end:]
        index.edit(start, end, replacement)
        found = list(re.finditer("\r\n|\r|\n", text))
        starts = [0] + [match.end() for match in found]
        ends = [match.start() for match in found] + [len(text)]
        for line in generator.choices(range(len(starts)), k=5):
            assert (index.line_start(line), index.line_end(line)) == (starts[line], ends[line])
            assert index.position(ends[line]) == (line, ends[line] - starts[line])
    assert index.buffer.whole() == text
    assert index.line_count == len(starts)
    assert index.line_start(len(starts)) == len(text)


def test_a_long_last_line_is_read_only_once_to_count_the_lines():
    index = LineIndex("x\n" * 10_000 + "x" * 1_000_000)
    assert index.line_count == 10_001
    tracemalloc.start()
    count, (_, most_bytes) = index.line_count, tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 10_001 and most_bytes < 1_000_000
