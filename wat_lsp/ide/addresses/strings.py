"""The text at an address, for inlay hints, and the addresses and lengths that completion offers."""

from typing import Final

from wat_lsp.check.constant_operands import operand_user
from wat_lsp.check.constant_ranges import range_at
from wat_lsp.ide.addresses.content import spell_bytes
from wat_lsp.ide.addresses.pointers import address_of
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.data_layout import Layout, Placed, is_text
from wat_lsp.wasm.module import Module

MOST_SHOWN: Final = 24
_MOST_READ: Final = 200
# A smaller number is more often a count or a character than an address.
_LEAST_PLAIN_ADDRESS: Final = 256
_LEAST_START: Final = 16
_SHORTEST_PLAIN_TEXT: Final = 2  # one printable byte is as likely to be a small number


def text_at(module: Module, layout: Layout, instrs: list[Instr], position: int) -> str:
    """Returns the string that a constant or a global plainly points to, if there is one."""
    place = address_of(module, layout, instrs, position)
    segment = layout.at(place.memory, place.address) if place else None
    if place is None or segment is None:
        return ""
    content, within = module.datas[segment.segment].content, place.address - segment.start
    is_start = within == 0 or content[within - 1] == 0
    pair = range_at(module, instrs, position)
    length = (layout.value_of(instrs[pair.length]) or 0) if pair else 0
    is_whole = is_start and content[within + length : within + length + 1] in (b"", b"\0")
    fits = 0 < length <= len(content) - within
    is_unended = within == 0 and b"\0" not in content  # so only a length can end it
    if fits and (is_whole or is_unended or place.address >= _LEAST_PLAIN_ADDRESS):
        text = content[within : within + min(length, _MOST_READ)]
    elif (
        is_start
        and instrs[position].op.is_literal
        and _may_be_pointer(instrs, position, place.address)
    ):
        text = content[within : within + _MOST_READ].partition(b"\0")[0]
        text = text if len(text) >= _SHORTEST_PLAIN_TEXT else b""
    else:
        return ""
    return spell_bytes(text, MOST_SHOWN) if is_text(text[:MOST_SHOWN]) else ""


def describe_segment(module: Module, placed: Placed) -> str:
    """Returns a segment's name and its first text."""
    data = module.datas[placed.segment]
    name = data.spell(placed.segment) if data.name else ""
    text = spell_bytes(data.content, MOST_SHOWN) if is_text(data.content[:MOST_SHOWN]) else ""
    return " ".join(filter(None, (name, text))) or f"data {placed.segment}"


def _may_be_pointer(instrs: list[Instr], position: int, address: int) -> bool:
    """Returns whether a number is large enough, or is passed to a function or starts a global."""
    if address >= _LEAST_PLAIN_ADDRESS:
        return True
    user = operand_user(instrs, position)[0]
    return address >= _LEAST_START and (len(instrs) == 2 or (user >= 0 and instrs[user].op.calls))
