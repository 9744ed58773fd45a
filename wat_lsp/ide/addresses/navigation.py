"""Definition leads from an address to its bytes, and references from those to what points there."""

from typing import NamedTuple

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.ide.addresses.content import Content
from wat_lsp.ide.addresses.pointers import WORD, Pointer, address_of, pointers_into
from wat_lsp.syntax.positions import position_at_cursor
from wat_lsp.wasm.data_layout import ANY_MEMORY, Layout, Placed
from wat_lsp.wasm.source import FILE_START, Span
from wat_lsp.wasm.spaces import Space
from wat_lsp.workspace.document import Document


class Place(NamedTuple):
    """A segment, and one address in it unless the whole of it is meant."""

    analysis: Analysis
    segment: Placed
    address: int | None


def address_definition(document: Document, offset: int) -> Span | None:
    """Returns the byte that a constant, an `offset=` or a word of data points to."""
    place = place_at(document, offset)
    if place is None or place.address is None:
        return None
    analysis, segment, address = place.analysis, place.segment, place.address
    if document.field_at(offset) == (analysis, _field_of(analysis, segment)):
        within = address - segment.start
        first = within - min(address % WORD, within)
        word = analysis.module.datas[segment.segment].content[first : first + WORD]
        address = int.from_bytes(word, "little")
        target = _pointed_to(Layout(analysis.module), segment, address)
        if target is None:
            return None
        segment = target
    within = address - segment.start
    start, end = Content(analysis.text, _field_of(analysis, segment)).range_of(within, within + 1)
    return Span(FILE_START, start, end)


def address_references(document: Document, offset: int) -> list[Span]:
    """Returns what points into a segment, or to the string or the word at a place in it."""
    place = place_at(document, offset)
    if place is None:
        return []
    analysis, segment, address = place
    end = segment.end if address is None else address + 1
    found = pointers_into(analysis, segment.memory, segment.start, end)
    if address is not None:
        content = analysis.module.datas[segment.segment].content
        found = _reaching(found, address, content[: address - segment.start], segment.start)
    numbers = dict.fromkeys(one.number for one in found)
    return [Span(FILE_START, one.start, one.end) for one in numbers]


def place_at(document: Document, offset: int) -> Place | None:
    """Returns the data that the cursor is in, or that the number under it points to."""
    analysis, field = document.field_at(offset) or (None, None)
    if analysis is None or field is None or not analysis.module.datas:
        return None
    layout = Layout(analysis.module)
    own = layout.of_items(item.index for item in field.declared or [] if item.space == Space.DATA)
    if own:
        byte = Content(analysis.text, field).byte_at(offset)
        if byte is None and (field.space != Space.DATA or offset > _header_end(analysis, field)):
            return None
        return Place(analysis, own[0], None if byte is None else own[0].start + byte)
    if analysis.reference_at(offset):
        return None
    if len(analysis.module.memories) > 1:  # a callee's body shows which one is meant
        analysis.check_bodies(analysis.fields)
    instrs = analysis.tree(field).instrs
    position = position_at_cursor(instrs, offset - field.offset)
    found = None if position is None else address_of(analysis.module, layout, instrs, position)
    if found is None or position is None or not (found.address or instrs[position].op.is_literal):
        return None
    segment = layout.at(found.memory, found.address)
    return Place(analysis, segment, found.address) if segment else None


def _pointed_to(layout: Layout, holder: Placed, address: int) -> Placed | None:
    """Returns the segment that a word of data points to: in its own memory, or else another."""
    if not address:
        return None
    return layout.at(holder.memory, address) or layout.at(ANY_MEMORY, address)


def _reaching(pointers: list[Pointer], address: int, before: bytes, base: int) -> list[Pointer]:
    """Keeps the pointers of the same string that are nearest, or whose length reaches there."""
    nearest = max((one.address for one in pointers), default=address)
    between = before[nearest - base :]
    is_same_string = b"\0" not in between or len(between) < 2 * WORD

    def reaches(one: Pointer) -> bool:
        is_long_enough = one.length and address < one.address + one.length.value
        return bool(is_long_enough and b"\0" not in before[one.address - base :])

    return [one for one in pointers if (one.address == nearest and is_same_string) or reaches(one)]


def _header_end(analysis: Analysis, field: Field) -> int:
    data = analysis.module.datas[field.index]
    return max(data.span.end, *(field.offset + instr.end for instr in data.offset or []))


def _field_of(analysis: Analysis, segment: Placed) -> Field:
    field = analysis.field_of(Space.DATA, segment.segment)
    assert field is not None
    return field
