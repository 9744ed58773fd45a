"""Writes out the index of memory 0 or table 0 where the text leaves it out."""

from collections.abc import Iterator

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.ide.rewriting.fields import SEGMENT_KEYWORDS, code_of, field_node
from wat_lsp.syntax.code import Code
from wat_lsp.syntax.source import Source, name_of
from wat_lsp.text.scanner import Token
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.spaces import SPACE_KEYWORDS, IndexSpace, Space


def write_everywhere(
    source: Source, analysis: Analysis, space: IndexSpace, index: str
) -> Iterator[Edit]:
    """Writes `index` in each instruction and segment that implies item 0 of a space."""
    for field in analysis.fields_using(space, 0):
        if field.body_start >= 0:
            code = code_of(source, analysis, field)
            for position, instr in enumerate(code.instrs):
                if instr.op.space == space:
                    yield from write_in_instruction(code, position, index)
        elif field.keyword == SEGMENT_KEYWORDS[space]:
            yield from _write_in_segment(source, field, space, index)


def write_in_instruction(code: Code, position: int, index: str) -> list[Edit]:
    """Writes `index` in one instruction, unless that has its index already."""
    kind = code.instrs[position].op.imm
    name, *immediates = code.head_nodes(position)
    written = [node for node in immediates if node.kind in (Token.ID, Token.NUMBER)]
    if len(written) > int(kind in (Imm.MEMARG_LANE, Imm.MEMORY_DATA, Imm.TABLE_ELEM)):
        return []
    copies = 2 if kind in (Imm.MEMORIES, Imm.TABLES) else 1
    return [Edit(name.end, name.end, f" {index}" * copies)]


def _write_in_segment(
    source: Source, field: Field, space: IndexSpace, index: str
) -> Iterator[Edit]:
    if any(reference.space == space for reference in field.references):
        return
    segment = field_node(source.text, field)
    offset, *content = segment.children[2 if name_of(segment) else 1 :]
    yield Edit(offset.start, offset.start, f"({SPACE_KEYWORDS[space]} {index}) ")
    # Only a segment that leaves out its table may leave out `func`.
    if space == Space.TABLE and all(node.kind in (Token.ID, Token.NUMBER) for node in content[:1]):
        yield Edit(offset.end, offset.end, " func" if source.text[offset.end] in " )" else " func ")
