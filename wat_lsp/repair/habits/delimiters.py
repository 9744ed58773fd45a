"""The words and braces with which other languages start and end a block."""

import re
from collections.abc import Iterator
from typing import Final

from wat_lsp.diagnostics.wording import quote
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.habits.constructs import (
    closer_of,
    condition_after,
    flat_openers,
    head_end,
    is_chained_if,
    is_closer,
)
from wat_lsp.repair.habits.spot import Spot, habit

_CONSTRUCTS: Final = ("if", "loop", "block", "try", "try_table", "while", "for")
_FUNCTION_END: Final = re.compile(r"end[ _-]?(?:func|function|proc|sub)|endp")
_ENDS_FLAT: Final = "a flat `block`, `loop` or `if` ends with `end` alone"
_ENDS_FOLDED: Final = "whatever starts with `(` ends with its `)`"


def closing_word(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `end if`, `endif`, `fi`, `done`, `end_function` and their like."""
    second = spot.next_on_line
    # `end if` may also be the end of one construct and the start of the next.
    is_pair = spot.word == "end" and (second.word in _CONSTRUCTS or second.word.startswith("func"))
    if is_pair and not all(one.is_name for one in second.rest_of_line):
        is_pair = second.has_error and [one.word for one in flat_openers(spot)[-1:]] == [
            second.word
        ]
    last = second if is_pair else spot
    written = f"{spot.text} {second.text}" if is_pair else spot.text
    ends_function = _FUNCTION_END.fullmatch(written.lower())
    if written in ("end", "}") or not (ends_function or is_closer(spot)):
        return
    whole = spot.parent if spot.is_keyword and not last.next else spot
    start, end = whole.start, max(whole.end, last.end)
    source = spot.scene.source
    message = f"{quote(written)} is not WebAssembly"
    if flat_openers(whole) and not ends_function:
        message = f"`end` takes no {quote(second.text)} after it" if is_pair else message
        edits = [source.replace(start, end, "end")]
        yield habit((start, end), message, _ENDS_FLAT, "Change to `end`", edits)
    elif written.lower().startswith("end"):
        title = f"Remove {quote(written)}"
        yield habit((start, end), message, _ENDS_FOLDED, title, [source.replace(start, end, "")])


def opening_word(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `then`, `do` or `begin` before the body of a flat construct or a function."""
    if spot.word not in ("then", "do", "begin") or spot.is_keyword:
        return
    opener = next(reversed(flat_openers(spot)), spot.parent.child(0))
    edits = [spot.becomes("")]
    if spot.word == "begin" and opener.is_keyword and closer_of(spot):
        edits.append(closer_of(spot).becomes(""))
    elif opener.is_keyword and (opener.word, spot.word) not in (("loop", "do"), ("func", "begin")):
        return
    message = f"{quote(spot.text)} does not belong after a flat {quote(opener.word)}"
    message = f"there is no {quote(spot.text)}" if opener.is_keyword else message
    yield habit(spot.range, message, "the body starts at once", f"Remove `{spot.text}`", edits)


def braces(spot: Spot) -> Iterator[Candidate]:
    """Recognizes a body in `{` and `}`."""
    if spot.word != "{":
        return
    depth = 0
    for closer in spot.later:
        depth += (closer.word == "{") - (closer.word == "}")
        if depth < 0:
            break
    else:
        return
    opener = next(reversed(flat_openers(spot)), spot.child(-1))
    is_flat = spot.previous.word == "else" or (opener and spot in head_end(opener).rest_of_line)
    is_flat = is_flat or (opener and head_end(opener).next is spot)
    is_flat = is_flat or (opener and spot.previous in condition_after(opener))
    is_flat = is_flat or is_chained_if(spot.previous.previous)
    ends = is_flat and closer.next.word not in ("else", "end")
    edits = [spot.becomes(""), closer.becomes("end" if ends else "")]
    advice = _ENDS_FLAT if is_flat else _ENDS_FOLDED
    yield habit(spot.range, "a body has no braces", advice, "Write it without braces", edits)
