"""Finds the numbers that point into memory: in code, in globals, and in data."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import Final, NamedTuple

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.lint_strings import LENGTH_NAME
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.analysis.ranges import memory_of
from wat_lsp.check.constant_operands import operand_source, operand_user
from wat_lsp.check.constant_ranges import MEMORY_COPY, range_at
from wat_lsp.ide.addresses.content import Content
from wat_lsp.syntax.tree import read_nodes
from wat_lsp.wasm import ops
from wat_lsp.wasm.code import Instr, sole_literal
from wat_lsp.wasm.data_layout import ANY_MEMORY, Layout, is_text
from wat_lsp.wasm.instructions import OPS
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.spaces import Space

WORD: Final = 4
_NOT_OF_ADDRESSES: Final = re.compile(r"\.(mul|div|rem|sh|rot|and|x?or|convert|grow)|^(br|if)")
# The operands that are addresses. The others are a value, an offset in a segment, or a size.
_BULK_ADDRESSES: Final = {MEMORY_COPY: (0, 1), OPS["memory.fill"]: (0,), OPS["memory.init"]: (0,)}


class Form(IntEnum):
    LITERAL = 0
    BYTES = 1  # a little-endian word in a data segment


class Number(NamedTuple):
    """A number as it is written, from `start` to `end`."""

    start: int
    end: int
    value: int
    form: Form = Form.LITERAL


class Pointer(NamedTuple):
    """A number that may stand for an address. It `is_sure` if it serves for nothing else."""

    number: Number
    memory: int
    address: int
    is_sure: bool = False
    length: Number | None = None
    accessed: int = 0  # as in `Address`


class Address(NamedTuple):
    """The place in memory that an instruction's number stands for."""

    memory: int
    address: int
    accessed: int = 0  # how many bytes the code is sure to read or write from there


def address_of(
    module: Module, layout: Layout, instrs: list[Instr], position: int
) -> Address | None:
    """Returns what a constant or an `offset=` stands for, unless it is plainly no address.

    A constant may be a global's.
    """
    instr = instrs[position]
    if instr.op.width:
        base = operand_source(instrs, position, len(instr.effect.params) - 1)
        constant = layout.value_of(base) if base else None
        if constant is None:
            return Address(instr.index, instr.value)
        return Address(instr.index, instr.value + constant, instr.op.width)
    value = layout.value_of(instr)
    if value is None:
        return None
    at, depth = operand_user(instrs, position)
    if at < 0:
        return Address(memory_of(module, -1), value)
    user = instrs[at]
    slot = len(user.effect.params) - 1 - depth
    if user.op.width and slot == 0:
        return Address(user.index, value + user.value, user.op.width)
    if user.op in _BULK_ADDRESSES:
        memory = user.source if slot else user.index
        size = operand_source(instrs, at, 0)
        accessed = (layout.value_of(size) if size else None) or 1
        return Address(memory, value, accessed) if slot in _BULK_ADDRESSES[user.op] else None
    if 0 < user.op.width < WORD or _NOT_OF_ADDRESSES.search(user.op.name):
        return None
    callee = user.index if user.op.calls and user.op.space == Space.FUNC else -1
    return Address(memory_of(module, callee), value)


def pointers_into(analysis: Analysis, memory: int, start: int, end: int) -> list[Pointer]:
    """Returns all that may point from `start` to before `end`, in the order of the text.

    A global comes once more for each length that code gives with it.
    """
    found: list[Pointer] = []
    layout = Layout(analysis.module)
    for field in analysis.fields:
        if field.body_start >= 0:
            instrs = analysis.function(field.index).body.instrs
            found += _in_code(analysis, layout, field, instrs, range(start, end))
        elif field.space == Space.GLOBAL:
            found += _in_global(analysis, field)
        else:
            found += _in_data(analysis, layout, field, range(start, end))
    kept = [
        one for one in found if one.memory in (memory, ANY_MEMORY) and start <= one.address < end
    ]
    return sorted(kept, key=lambda one: one.number)


def number_of(analysis: Analysis, origin: int, instr: Instr) -> Number | None:
    """Returns an instruction's constant, its global's, or its `offset=` if that is written."""
    if instr.op is ops.GLOBAL_GET:
        item = analysis.module.globals[instr.index]
        literal = sole_literal(item.init)
        return number_of(analysis, item.span.origin.offset, literal) if literal else None
    text, prefix = analysis.text, "" if instr.op.is_literal else "offset="
    immediates = read_nodes(text, origin + instr.start, origin + instr.end)[1:]
    written = (node for node in immediates if text.startswith(prefix, node.start))
    return next((Number(one.start + len(prefix), one.end, instr.value) for one in written), None)


def _in_code(
    analysis: Analysis, layout: Layout, field: Field, instrs: list[Instr], wanted: range
) -> Iterator[Pointer]:
    lengths: set[int] = set()
    for position, instr in enumerate(instrs):
        if instr.op.width:
            base = operand_source(instrs, position, len(instr.effect.params) - 1)
            # Of a constant and an offset, the larger is the address and the other goes on from it.
            constant = layout.value_of(base) if base else None
            if constant is not None and constant >= instr.value:
                continue
        elif instr.op.is_literal:
            if instr.value >= wanted.stop or position in lengths:
                continue
        elif instr.op is not ops.GLOBAL_GET or position in lengths:
            continue
        place = address_of(analysis.module, layout, instrs, position)
        if place is None or place.address not in wanted:
            continue
        number = number_of(analysis, field.offset, instr)
        if number is None or (not instr.op.width and place.address > 2 * number.value):
            continue
        pair = range_at(analysis.module, instrs, position)
        length = number_of(analysis, field.offset, instrs[pair.length]) if pair else None
        # What follows an address may be another address, unless it would fit as a length.
        if pair and length and length.value < place.address:
            lengths.add(pair.length)
        # A global may also serve in other ways.
        is_sure = place.accessed > 0 and instr.op is not ops.GLOBAL_GET
        yield Pointer(number, place.memory, place.address, is_sure, length, place.accessed)


def _in_global(analysis: Analysis, field: Field) -> Iterator[Pointer]:
    """Yields a global's constant as a pointer. The next global is its length if named so."""
    numbers: list[Number | None] = []
    for index, item in enumerate(analysis.module.globals[field.index : field.index + 2]):
        literal = sole_literal(item.init)
        is_integer = literal is not None and literal.op in (ops.I32_CONST, ops.I64_CONST)
        fits = is_integer and bool(LENGTH_NAME.search(item.name)) == bool(index)
        numbers.append(
            number_of(analysis, item.span.origin.offset, literal) if literal and fits else None
        )
    if numbers[0]:
        yield Pointer(
            numbers[0],
            memory_of(analysis.module, -1),
            numbers[0].value,
            False,
            numbers[1] if numbers[1:] else None,
        )


def _in_data(analysis: Analysis, layout: Layout, field: Field, wanted: range) -> Iterator[Pointer]:
    """Yields a segment's aligned words as pointers. The word after each may be its length."""
    for placed in layout.of_items(
        item.index for item in field.declared or [] if item.space == Space.DATA
    ):
        data = analysis.module.datas[placed.segment].content
        if is_text(data) and b"\0\0" not in data:
            continue
        content = Content(analysis.text, field)

        def word(at: int, data: bytes = data, content: Content = content) -> Number:
            value = int.from_bytes(data[at : at + WORD], "little")
            form = Form.LITERAL if content.is_number(at, at + WORD) else Form.BYTES
            return Number(*content.range_of(at, at + WORD), value, form)

        for phase in {0, -placed.start % WORD}:
            for at in range(phase, len(data) - WORD + 1, WORD):
                value = int.from_bytes(data[at : at + WORD], "little")
                if value and value in wanted:
                    length = word(at + WORD) if at + 2 * WORD <= len(data) else None
                    yield Pointer(word(at), memory_of(analysis.module, -1), value, False, length)
