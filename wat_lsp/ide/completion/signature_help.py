"""Signature help: the operands of the folded instruction, or flat call, at the cursor."""

import re
from typing import Final, NamedTuple

from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.ide.completion.cursor import EditorCursor, cursor_in, module_being_typed
from wat_lsp.ide.completion.prefix import Operands, Prefix
from wat_lsp.ide.hover.declarations import wasi_function
from wat_lsp.ide.hover.exports import describe_origin
from wat_lsp.ide.hover.operands import named_operands
from wat_lsp.syntax.edits import LINE_BREAK
from wat_lsp.syntax.tree import Node
from wat_lsp.wasm import ops
from wat_lsp.wasm.instructions import OPS, Imm
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import ID_CHARACTERS
from wat_lsp.workspace.document import Document

_REST_OF_WORD: Final = re.compile(f"[{re.escape(ID_CHARACTERS)}]*")


class SignatureHelp(NamedTuple):
    label: str
    operands: list[tuple[int, int]]  # where each is in the label
    active: int  # past the last when all are written, or when they come from the stack
    description: str


def signature_help(document: Document, offset: int) -> SignatureHelp | None:
    """Describes the operands of the innermost instruction at the cursor that takes any."""
    analysis = module_being_typed(document, offset)
    if analysis is None:
        return None
    rest = _REST_OF_WORD.match(document.text, offset)
    cursor, field = cursor_in(analysis, rest.end() if rest else offset)
    subjects = [] if cursor.is_prose else _subjects(cursor)
    if not subjects:
        return None
    source = analysis.text[field.offset : cursor.offset]
    prefix = Prefix(analysis, field, source, min(name.start for name, _ in subjects) - 1)
    for name, supplying in subjects:
        position = prefix.position_of(name.start)
        if position is None or prefix.instrs[position].op is ops.INVALID:
            continue
        prefix.check(position)
        operands = prefix.operands(position, supplying or [])
        written = " ".join(source[operands.instr.start : operands.instr.end].split())
        found = _describe(document, analysis, written, operands)
        if found and supplying is None:
            return found._replace(active=len(found.operands))
        if found and found.operands:
            return found
    return None


def _subjects(cursor: EditorCursor) -> list[tuple[Node, list[Node] | None]]:
    """Returns the names of instructions, innermost first, each with its complete operands."""
    if not cursor.lists:
        return []
    flat = None if cursor.opens else cursor.instruction()
    if flat and flat.op.calls and flat.name is not cursor.lists[-1].children[0]:
        is_same_line = not LINE_BREAK.search(cursor.text, flat.name.start, cursor.offset)
        return [(flat.name, None)] if is_same_line else []
    subjects: list[tuple[Node, list[Node] | None]] = []
    for node in cursor.lists[:-4:-1]:
        op = OPS.get(node.keyword)
        has_arm = any(child.keyword == "then" and child.closed for child in node.children[-2:])
        if op is None or has_arm or op.divides or op.closes or (op.opens and op is not ops.IF):
            break
        subjects.append((node.children[0], [child for child in node.children if child.closed]))
    return subjects


def _describe(
    document: Document, analysis: Analysis, written: str, operands: Operands
) -> SignatureHelp | None:
    instr, signature, supplied = operands
    if signature is None and instr.op.imm != Imm.NONE and instr.op is not ops.SELECT:
        return None
    named, results = named_operands(analysis, instr, signature, document)
    label = f"{written} ["
    spans: list[tuple[int, int]] = []
    for operand in named:
        label += ", " if spans else ""
        spans.append((len(label), len(label) + len(operand)))
        label += operand
    wasi = wasi_function(analysis.module, instr.index) if instr.op.imm == Imm.FUNC else None
    description = wasi.description if wasi else instr.op.description
    if instr.op.imm == Imm.FUNC:
        description = describe_origin(document, analysis, Space.FUNC, instr.index) or description
    return SignatureHelp(f"{label}] → {results}", spans, supplied, description)
