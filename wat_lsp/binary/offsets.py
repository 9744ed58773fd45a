"""Where each instruction lies in a binary."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

from wat_lsp.binary import format
from wat_lsp.binary.decoder import Decoder
from wat_lsp.binary.encoder import Encoder
from wat_lsp.binary.writer import Encoded
from wat_lsp.stackir.generate import generate
from wat_lsp.system.sharing import map_functions
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.module import Func, Module
from wat_lsp.wasm.types import ValType


class BodyOffsets(NamedTuple):
    """The offsets of a body and its instructions, from the start of the file as engines count."""

    start: int  # of the locals, after the size
    instrs: Sequence[int]
    end: int


CodeOffsets = dict[int, BodyOffsets]  # by function index


def body_offsets(locals: list[ValType], instrs: list[Instr], start: int = 0) -> list[int]:
    """Returns where each instruction starts in a written body, and then where the body ends."""
    encoder = Encoder()
    encoder.locals(locals)
    return encoder.offsets(instrs, start)


def offsets_as_read(func: Func, start: int = 0) -> BodyOffsets:
    """Returns the offsets of a function that was read from a binary, whose module is at `start`."""
    starts = array("i", [start + instr.start for instr in func.read_body(checked=False).instrs])
    return BodyOffsets(start + func.span.start, starts, start + func.span.end)


def offsets_as_written(module: Module, encoded: Encoded) -> CodeOffsets:
    """Returns the offsets of the instructions that were written, by function."""
    extents = body_extents(encoded)

    def offsets(index: int) -> BodyOffsets:
        return code_as_written(module.funcs[index], encoded, extents[index])[1]

    return dict(map_functions(module, offsets))


def body_extents(encoded: Encoded) -> dict[int, range]:
    """Returns where each function's body was written."""
    if not encoded.functions:
        return {}
    section = code_section(encoded)
    section.count()
    bodies = ((index, section.sized("function")) for index in encoded.functions)
    return {index: range(body.position, body.end) for index, body in bodies}


def code_as_written(func: Func, encoded: Encoded, extent: range) -> tuple[list[Instr], BodyOffsets]:
    """Returns the instructions that were written of a function, and their offsets."""
    body = func.read_body()
    instrs = generate(func, body, encoded.is_stack_ir_optimized)
    starts = array("i", body_offsets(body.locals, instrs, extent.start)[:-1])
    return instrs, BodyOffsets(extent.start, starts, extent.stop)


def code_section(encoded: Encoded) -> Decoder:
    """Returns a decoder at the start of its content. The module defines a function."""
    file = Decoder(encoded.data, [])
    for name, size in encoded.sections:
        if name == "code":
            break
        file.position += size
    file.byte()
    return file.sized("code section")


def read_sections(data: bytes) -> list[tuple[str, int]]:
    """Returns a valid binary's sections as `Encoded.sections` has them."""
    file = Decoder(data, [])
    sections = [("header", len(file.take(len(format.MAGIC + format.VERSION))))]
    while file.position < file.end:
        start = file.position
        keyword = format.SECTION_KEYWORDS.get(file.byte())
        content = file.sized("section")
        sections.append((keyword or f"custom {content.name()}", file.position - start))
    return sections
