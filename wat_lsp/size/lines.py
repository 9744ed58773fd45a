"""Shares a function's bytes out among its source lines, as written and optimized alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from wat_lsp.binary.encoder import encode_instruction
from wat_lsp.binary.offsets import body_offsets
from wat_lsp.optimizer.rewrites.find import Finder
from wat_lsp.printing.function import FunctionHead
from wat_lsp.printing.instructions import spell_code
from wat_lsp.printing.printed_names import PrintedNames
from wat_lsp.stackir.generate import generate
from wat_lsp.text.lines import LineIndex
from wat_lsp.wasm.code import Body, Instr
from wat_lsp.wasm.module import Func, Module
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.types import ValType


@dataclass
class LineSize:
    place: int  # the line's number, or in a binary the instruction's offset
    text: str
    span: Span
    written: int = 0
    optimized: int = 0  # of the code that the optimizer made from this line's, wherever it went
    saving: int = 0  # the largest that a code action on the line offers


def measure_lines(
    module: Module, index: int, body: Body, optimized: Body, text: str | None
) -> list[LineSize]:
    """Returns the lines that have bytes. Without `text`, a line is an instruction of a binary."""
    func = module.funcs[index]
    rows = _InstructionRows(module, index, body) if text is None else _TextRows(func, body, text)
    declared: dict[ValType, list[int]] = {}
    spans = body.local_spans[len(body.local_spans) - len(body.locals) :]
    for first, value_type, size in _runs(body.locals):
        start = spans[first].start if body.local_spans else func.span.start
        declared.setdefault(value_type, []).append(start)
        rows.at(start).written += size
    for _, value_type, size in _runs(optimized.locals):
        starts = declared.get(value_type)
        rows.at(starts.pop(0) if starts else func.span.start).optimized += size
    header = rows.at(func.span.start)  # it has the count of those runs
    header.written += _count_size(body.locals)
    header.optimized += _count_size(optimized.locals)

    def row(instr: Instr) -> LineSize:
        return rows.at(func.span.origin.offset + instr.start) if instr.end else header

    for instr in body.instrs:
        row(instr).written += len(encode_instruction(instr))
    for instr in generate(func, optimized, optimize=True):
        row(instr).optimized += len(encode_instruction(instr))
    finder = Finder(module, func, body)
    for rewrite in finder.everywhere() if text is not None else ():
        line = row(body.instrs[finder.place(rewrite)])
        line.saving = max(line.saving, rewrite.saved)
    return [rows.found[place] for place in sorted(rows.found)]


def _runs(locals: list[ValType]) -> Iterator[tuple[int, ValType, int]]:
    """Yields the first local, the type and the bytes of each run of one type."""
    first = 0
    for value_type, members in groupby(locals):
        run = list(members)
        yield first, value_type, body_offsets(run, [])[0] - 1
        first += len(run)


def _count_size(locals: list[ValType]) -> int:
    return body_offsets(locals, [])[0] - sum(size for _, _, size in _runs(locals))


class _TextRows:
    def __init__(self, func: Func, body: Body, text: str) -> None:
        self.found: dict[int, LineSize] = {}
        self._origin = func.span.origin
        self._length = body.instrs[-1].end
        self._text = text
        self._lines = LineIndex(text)

    def at(self, offset: int) -> LineSize:
        line = self._lines.position(offset)[0]
        if line not in self.found:
            base = self._origin.offset
            start, end = self._lines.line_start(line), self._lines.line_end(line)
            span = Span(self._origin, max(start - base, 0), min(end - base, self._length))
            is_shared = bool(self._text[start:base].strip())  # with what comes before the function
            text = self._text[base if is_shared else start : end]
            self.found[line] = LineSize(line + 1, text, span)
        return self.found[line]


class _InstructionRows:
    def __init__(self, module: Module, index: int, body: Body) -> None:
        names = PrintedNames(module, invent=False)
        span = module.funcs[index].span
        spelled = spell_code(names, body.instrs, FunctionHead(names, index, body).locals, {})
        self.found = {span.start: LineSize(span.start, "(locals)", span)}
        for instr, text in zip(body.instrs, spelled, strict=True):
            place = Span(span.origin, instr.start, instr.end)
            self.found[place.start] = LineSize(place.start, text, place)

    def at(self, offset: int) -> LineSize:
        return self.found[offset]
