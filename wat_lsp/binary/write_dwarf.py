"""DWARF 4 for a text file: one compilation unit, with its functions and its line table."""

import os
from collections.abc import Sequence
from typing import Final, NamedTuple

from wat_lsp import __version__
from wat_lsp.binary.encoder import Encoder


class Subprogram(NamedTuple):
    """A function, with a row for itself and then one for each instruction."""

    name: str
    addresses: Sequence[int]  # from the start of the code section's content
    lines: Sequence[int]  # these two count from 0
    columns: Sequence[int]
    end: int


_VERSION: Final = (4).to_bytes(2, "little")
_ADDRESS_SIZE: Final = 4  # also with 64-bit memories, since an address here is one of code

# Each abbreviation is its code, its tag and whether it has children, then attributes with forms.
_UNIT: Final = 1
_FUNCTION: Final = 2
_ABBREVIATIONS: Final = bytes([
    _UNIT, 0x11, 1,  # compile_unit
    0x25, 0x08,  # producer: string
    0x03, 0x08,  # name: string
    0x1B, 0x08,  # comp_dir: string
    0x10, 0x17,  # stmt_list: sec_offset
    0x11, 0x01,  # low_pc: addr
    0x12, 0x0F,  # high_pc: udata
    0, 0,
    _FUNCTION, 0x2E, 0,  # subprogram
    0x03, 0x08,  # name: string
    0x3A, 0x0F,  # decl_file: udata
    0x3B, 0x0F,  # decl_line: udata
    0x11, 0x01,  # low_pc: addr
    0x12, 0x0F,  # high_pc: udata
    0, 0,
    0,
])  # fmt: skip

# The opcodes of the line program.
_ADVANCE_PC: Final = 2
_ADVANCE_LINE: Final = 3
_SET_COLUMN: Final = 5
_END_SEQUENCE: Final = b"\0\1\1"
_SET_ADDRESS: Final = bytes([0, 1 + _ADDRESS_SIZE, 2])
_OPERAND_COUNTS: Final = bytes([0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1])
# Each opcode from here on adds a row, after a short step of both line and address.
_FIRST_SPECIAL: Final = len(_OPERAND_COUNTS) + 1
_LINE_STEPS: Final = range(-5, 9)
_LONGEST_STEP: Final = (256 - _FIRST_SPECIAL) // len(_LINE_STEPS) - 1


def encode_dwarf(folder: str, path: str, functions: list[Subprogram]) -> dict[str, bytes]:
    """Returns custom sections by name. `path` may be relative to `folder`."""
    return {
        ".debug_abbrev": _ABBREVIATIONS,
        ".debug_info": _unit(folder, path, functions),
        ".debug_line": _line_table(path, functions),
    }


def _unit(folder: str, path: str, functions: list[Subprogram]) -> bytes:
    out = Encoder()
    out.raw(_VERSION + _word(0) + bytes([_ADDRESS_SIZE, _UNIT]))
    out.raw(_string(f"wat-lsp {__version__}") + _path(path) + _path(folder) + _word(0))
    _write_range(out, functions[0].addresses[0], functions[-1].end)
    for function in functions:
        out.byte(_FUNCTION)
        out.raw(_string(function.name))
        out.unsigned(1)
        out.unsigned(function.lines[0] + 1)
        _write_range(out, function.addresses[0], function.end)
    out.byte(0)
    return _with_length(out.finish())


def _write_range(out: Encoder, start: int, end: int) -> None:
    out.raw(_word(start))
    out.unsigned(end - start)


def _line_table(path: str, functions: list[Subprogram]) -> bytes:
    # An instruction is at least one byte and one operation, and every row is a statement.
    header = bytes([1, 1, 1, _LINE_STEPS.start & 0xFF, len(_LINE_STEPS), _FIRST_SPECIAL])
    # No folders, then one file with no folder, time or size.
    header += _OPERAND_COUNTS + b"\0" + _path(path) + b"\0\0\0" + b"\0"
    program = Encoder()
    for function in functions:
        _write_sequence(program, function)
    return _with_length(_VERSION + _with_length(header) + program.finish())


def _write_sequence(out: Encoder, function: Subprogram) -> None:
    last_address, last_line, last_column = function.addresses[0], 0, -1
    out.raw(_SET_ADDRESS + _word(last_address))
    rows = zip(function.addresses, function.lines, function.columns, strict=True)
    for address, line, column in rows:
        distance, lines = address - last_address, line - last_line
        if column != last_column:
            out.byte(_SET_COLUMN)
            out.unsigned(column + 1)
        if lines not in _LINE_STEPS:
            out.byte(_ADVANCE_LINE)
            out.signed(lines)
            lines = 0
        if distance > _LONGEST_STEP:
            out.byte(_ADVANCE_PC)
            out.unsigned(distance)
            distance = 0
        out.byte(_FIRST_SPECIAL + lines - _LINE_STEPS.start + distance * len(_LINE_STEPS))
        last_address, last_line, last_column = address, line, column
    out.byte(_ADVANCE_PC)
    out.unsigned(function.end - last_address)
    out.raw(_END_SEQUENCE)


def _with_length(content: bytes) -> bytes:
    return _word(len(content)) + content


def _word(value: int) -> bytes:
    return value.to_bytes(4, "little")


def _string(text: str) -> bytes:
    """Encodes a string, and escapes any byte in it that would end it early."""
    return text.replace("\0", "\\00").encode() + b"\0"


def _path(path: str) -> bytes:
    return os.fsencode(path) + b"\0"
