"""Hovers on data: where a segment or a string lies, and what is at a constant address."""

from typing import Final

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.diagnostics.wording import count
from wat_lsp.ide.addresses.content import spell_bytes
from wat_lsp.ide.addresses.pointers import address_of
from wat_lsp.ide.hover.markdown import code, code_block, paragraphs
from wat_lsp.syntax.positions import position_at
from wat_lsp.text.reader import ParseError, Reader
from wat_lsp.text.segments import read_content
from wat_lsp.wasm.data_layout import Layout, placed_segments
from wat_lsp.wasm.module import Data, Module
from wat_lsp.wasm.spaces import Space

_MOST_BYTES: Final = 60


def segment_range(module: Module, index: int) -> str:
    """Says which addresses an active segment covers, or nothing if they are not known."""
    start = _start_of(module, index)
    return "" if start is None else _range(start, len(module.datas[index].content))


def describe_string(analysis: Analysis, field: Field, start: int) -> str:
    """Says where the string at `start` lies, if it is a part of a data segment."""
    index = next((item.index for item in field.declared or [] if item.space == Space.DATA), None)
    if index is None:
        return ""
    # A reader joins the strings that follow each other, so the place is counted from the end.
    text = analysis.buffer.slice(start, field.end)
    reader = Reader(text, field, analysis.scope, False)
    reader.seek(0)
    own = Reader(reader.word(), field, analysis.scope, False)
    own.seek(0)
    following = Data()
    try:
        size = len(own.strings())
        read_content(reader, following)
    except ParseError:
        return ""
    data = analysis.module.datas[index]
    rest = len(following.content)
    if rest > len(data.content) or reader.diagnostics:
        return ""
    within = len(data.content) - rest
    base = _start_of(analysis.module, index)
    segment = f"data segment {code(data.spell(index))}"
    if base is None:
        return f"{count(size, 'byte').capitalize()}, from byte {within} of {segment}"
    return f"{count(size, 'byte').capitalize()} of {segment}, {_range(base + within, size)}"


def describe_address(analysis: Analysis, field: Field, offset: int) -> str:
    """Shows the data at the address that an integer constant, or an `offset=`, stands for."""
    module = analysis.module
    if not module.datas:
        return ""
    instrs = analysis.tree(field).instrs if field.space != Space.DATA else []
    position = position_at(instrs, offset - field.offset)
    layout = Layout(module)
    place = None if position is None else address_of(module, layout, instrs, position)
    placed = layout.at(place.memory, place.address) if place else None
    if place is None or placed is None:
        return ""
    data, within = module.datas[placed.segment], place.address - placed.start
    where = f"byte {within} of" if within else "the start of"
    summary = f"Address {place.address} is {where} data segment {code(data.spell(placed.segment))}:"
    return paragraphs(summary, code_block(spell_bytes(data.content[within:], _MOST_BYTES)))


def _start_of(module: Module, index: int) -> int | None:
    return next((one.start for one in placed_segments(module) if one.segment == index), None)


def _range(start: int, size: int) -> str:
    if size == 0:
        return f"at address {start}"
    end = start + size
    return f"at addresses {start} to {end - 1} ({start:#x} to {end - 1:#x}); the next is {end}"
