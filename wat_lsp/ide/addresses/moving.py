"""Moves a data segment, or makes room after one that grew, with the numbers that point there."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Final

from wat_lsp.analysis.ranges import known_ranges
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.wording import count
from wat_lsp.ide.addresses.pointers import (
    WORD,
    Form,
    Number,
    Pointer,
    number_of,
    pointers_into,
)
from wat_lsp.ide.rewriting.action import QUICK_FIX, REWRITE, Action, Doubtful, Refusal
from wat_lsp.ide.rewriting.site import Site
from wat_lsp.wasm.data_layout import ANY_MEMORY, Layout, Placed, is_text
from wat_lsp.wasm.spaces import Space

_QUESTION: Final = "Is this an address or a length in the data that changes?"
_MOST_ALIGNMENT: Final = 16
_PLAIN_WORD: Final = re.compile(r"(\\[0-9a-fA-F]{2}|\\[^u]|[ !#-\[\]-~]){4}")


def offer(site: Site, overlap: Diagnostic | None) -> Iterator[Action]:
    """Offers the changes of layout for the segment at the cursor.

    `overlap` is the diagnostic there that making room would mend.
    """
    if site.field.space != Space.DATA:
        return
    layout = Layout(site.module)
    for own in layout.of_items([site.field.index]):
        row = [one for one in layout.segments if one.memory == own.memory and one.start < one.end]
        if own not in row:
            return
        # The diagnostic is on the segment that is overwritten or on the other: either may ask.
        overlapping = [a for a, b in pairwise(row) if a.start < b.start < a.end and own in (a, b)]
        if overlapping:
            grown = overlapping[0]
            title = "Make room after " + ("this segment" if grown is own else "the segment before")
            action = _action(site, title, row, _pushed(site, row, grown), grown)
            if overlap:
                action.kind, action.diagnostic = QUICK_FIX, overlap
            yield action
        elif _has_other_length(site, layout, own):
            yield _action(site, "Update the lengths that go with this segment", row, {}, own)
        if own is not row[-1] or overlapping:
            start = _aligned(site, own, max(one.end for one in row if one is not own))
            title = f"Move this segment after the last one, to {start}"
            yield _action(site, title, row, {own: start}, own if own in overlapping else None)


def _action(
    site: Site, title: str, row: list[Placed], moves: dict[Placed, int], grown: Placed | None
) -> Action:
    action = Action(title, partial(_edits, site, row, moves, grown), REWRITE, len(site.text))
    action.question = _QUESTION
    return action


def _has_other_length(site: Site, layout: Layout, own: Placed) -> bool:
    """Returns whether code has the segment's address with a length that is not its own."""
    ranges = known_ranges(site.module, site.analysis.scope, site.analysis.fields, layout)
    here = (one for one in ranges if one.memory in (own.memory, ANY_MEMORY))
    lengths = {one.length for one in here if one.address == own.start}
    is_string = bool(lengths) and is_text(site.module.datas[own.segment].content)
    return is_string and bool(lengths - {own.end - own.start})


def _pushed(site: Site, row: list[Placed], grown: Placed) -> dict[Placed, int]:
    """Returns the new start of each segment that has to give way."""
    moves: dict[Placed, int] = {}
    end = grown.end
    for one in row[row.index(grown) + 1 :]:
        if one.start >= end:
            break
        moves[one] = _aligned(site, one, end)
        end = moves[one] + one.end - one.start
    return moves


def _aligned(site: Site, segment: Placed, address: int) -> int:
    """Returns the next address at which a segment that is not text is aligned as it was."""
    if is_text(site.module.datas[segment.segment].content):
        return address
    alignment = min(segment.start & -segment.start or _MOST_ALIGNMENT, _MOST_ALIGNMENT)
    return address + -address % alignment


def _edits(
    site: Site, row: list[Placed], moves: dict[Placed, int], grown: Placed | None
) -> list[Edit]:
    """Returns the edits that give segments new starts, and the `grown` one its length.

    `row` is all the segments of their memory, by address.
    """
    analysis, memory = site.analysis, row[0].memory
    if any(f.body_start >= 0 and analysis.function(f.index).errors for f in analysis.fields):
        raise Refusal("an error may hide a use of the data: mend that first")
    ends = [start + one.end - one.start for one, start in moves.items()]
    size = site.module.memories[memory].initial_bytes
    if max(ends, default=0) > size:
        raise Refusal(f"the data would not fit the memory's {count(size, 'byte')}")
    edits: dict[int, Edit] = {}
    for segment, start in moves.items():
        number = _offset_of(site, segment)
        edits[number.start] = _respelled(site.text, number, start)
    touched = [*moves, *([grown] if grown else [])]
    last = max([*ends, *(one.end + 1 for one in touched)])
    for pointer in pointers_into(analysis, memory, 0, last):  # an earlier access may reach far
        owner = _owner(row, pointer.address)
        is_inside = owner is not None and pointer.address < owner.end
        if pointer.accessed:
            _require_same_bytes(site, pointer, owner if is_inside else None, row, moves)
        is_beside = pointer.accessed and not is_inside
        if owner in moves and not is_beside and pointer.number.start not in edits:
            value = pointer.number.value + moves[owner] - owner.start
            edit = _respelled(site.text, pointer.number, value)
            edits[edit.start] = edit if pointer.is_sure else Doubtful(*edit)
        length = pointer.length if grown and pointer.address == grown.start else None
        if grown and length and length.value != grown.end - grown.start:
            edits[length.start] = Doubtful(*_respelled(site.text, length, grown.end - grown.start))
    if not edits:
        raise Refusal("every length that goes with the segment is its own")
    return list(edits.values())


def _owner(row: list[Placed], address: int) -> Placed | None:
    """Returns the last segment to start by an address, if that is in it or just after it."""
    owner = next((one for one in reversed(row) if one.start <= address), None)
    return owner if owner and address <= owner.end else None


def _require_same_bytes(
    site: Site, access: Pointer, owner: Placed | None, row: list[Placed], moves: dict[Placed, int]
) -> None:
    """Refuses if an access would meet other data than before. It moves with its `owner`."""
    start, end = owner.end if owner else access.address, access.address + access.accessed
    own_shift = moves[owner] - owner.start if owner in moves else 0
    for other in row if start < end else []:
        shift = moves.get(other, other.start) - other.start - own_shift
        met_before, met_after = (max(start, other.start + step) for step in (0, shift))
        if shift and met_before < min(end, other.end):
            problem = f"address {met_before} together with bytes that would no longer be beside it"
        elif shift and met_after < min(end, other.end + shift):
            problem = f"address {met_after}, where the data would go"
        else:
            continue
        line = site.text.count("\n", 0, access.number.start) + 1
        raise Refusal(f"line {line} uses {problem}")


def _offset_of(site: Site, segment: Placed) -> Number:
    """Returns the number that says where a segment is, also if a global holds it."""
    data = site.module.datas[segment.segment]
    expression = data.offset or []
    is_simple = len(expression) == 2
    number = number_of(site.analysis, data.span.origin.offset, expression[0]) if is_simple else None
    if number is None:
        raise Refusal(f"the address of the segment at {segment.start} is not one number")
    return number


def _respelled(text: str, number: Number, value: int) -> Edit:
    """Writes another value in a number's own way."""
    old = text[number.start : number.end]
    if number.form is Form.BYTES:
        if not _PLAIN_WORD.fullmatch(old):
            raise Refusal("data may point here with bytes that are not in one string or one number")
        new = "\\" + value.to_bytes(WORD, "little").hex("\\")
    elif old.startswith("0x"):
        new = f"0x{value:0{len(old) - 2}{'X' if old[2:].isupper() else 'x'}}"
    else:
        new = str(value)
    return Edit(number.start, number.end, new)
