"""A module as text that builds to the same binary. An invalid one is printed as it is."""

from collections.abc import Iterator
from functools import cached_property
from typing import Final

from wat_lsp.printing.fields import FieldPrinter
from wat_lsp.printing.flat import flat_text, indent_lines, lay_out_flat
from wat_lsp.printing.folded import lay_out_folded
from wat_lsp.printing.function import FunctionHead, count_declarations
from wat_lsp.printing.instructions import spell_code, written_labels
from wat_lsp.printing.marks import mark_lines, spell_mark
from wat_lsp.printing.printed_names import PrintedNames
from wat_lsp.system.sharing import map_functions
from wat_lsp.wasm.code import Body, Instr
from wat_lsp.wasm.listing import Listing
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.ops import END
from wat_lsp.wasm.spaces import Space

_INDENT: Final = "  "


def print_text(module: Module, fold: bool = False, offsets: bool = False) -> str:
    return "".join(print_pieces(module, fold, offsets)) + "\n"


def print_pieces(
    module: Module, fold: bool, offsets: bool, start: int = 0, indents: bool = True
) -> Iterator[str]:
    """Yields a module's text as it is made, first its opening, and without a final line break.

    `offsets` is for a module that was read from a binary, at `start` in its file. Flat code keeps
    its line numbers with them. Unless it `indents`, code stands at its function's margin.
    """
    names = PrintedNames(module, invent=False)
    step = _INDENT if indents else ""

    def fields_text(listing: Listing) -> str:
        lines = listing.lines
        if offsets:
            lines = mark_lines(
                lines, [span.start if span else None for span in listing.spans], start
            )
        return "\n".join(["", *lines])

    def function_text(index: int) -> str:
        body = module.funcs[index].read_body(checked=fold)
        return _function_text(names, index, body, fold, offsets, start, _INDENT, step)

    declarations = _declarations(names)
    del declarations.spans[0]
    yield declarations.lines.pop(0)
    yield fields_text(declarations)
    yield from (text for _, text in map_functions(module, function_text))
    yield fields_text(_contents(names))
    yield ")"


def print_around(module: Module, index: int, body: Body, fold: bool, offsets: bool) -> str:
    """Returns a module's text in which only one function has its code."""
    names = PrintedNames(module, invent=False)
    empty = Body([], [Instr(END)])
    functions = [
        _function_text(names, at, body, fold, offsets, 0, _INDENT)
        if at == index
        else _function_text(names, at, empty, False, False, 0, _INDENT)
        for at, func in enumerate(module.funcs)
        if not func.imported
    ]
    return "\n".join(
        [*_declarations(names).lines, "".join(functions), *_contents(names).lines, ")"]
    )


def print_function(
    module: Module, index: int, body: Body, fold: bool, offsets: bool, start: int
) -> str:
    """Returns one function as it stands in `print_pieces`, but from the left edge."""
    names = PrintedNames(module, invent=False)
    return _function_text(names, index, body, fold, offsets, start, "")[1:] + "\n"


class PrintedPlaces:
    """Finds instructions in what `print_text` gives, without printing it."""

    def __init__(self, module: Module) -> None:
        self._names = PrintedNames(module, invent=False)
        self._functions: dict[int, _FlatFunction] = {}
        self._first_lines: dict[int, int] = {}
        self._code_end = len(_declarations(self._names).lines)
        for index, count in map_functions(module, self._count_lines):
            self._first_lines[index] = self._code_end
            self._code_end += count

    def _count_lines(self, index: int) -> int:
        func = self._names.module.funcs[index]
        body = func.read_body(checked=False)
        # The header makes up for the final `end`, which has no line.
        return count_declarations(len(func.type.signature.params), body) + len(body.instrs)

    def line_count(self) -> int:
        return self._code_end + len(_contents(self._names).lines)

    def find(self, index: int, position: int | None) -> tuple[int, int, str]:
        """Returns a line and a column, from 0, and the spelling. No position means the header."""
        if position is None:
            return self._first_lines[index], len(_INDENT) + 1, "func"
        if index not in self._functions:
            body = self._names.module.funcs[index].read_body(checked=False)
            self._functions[index] = _FlatFunction(self._names, index, body)
        line, column, spelling = self._functions[index].find(position)
        return self._first_lines[index] + line, column, spelling


class _FlatFunction:
    """Spells all its code only if a label, or the end of its last line, is asked for."""

    def __init__(self, names: PrintedNames, index: int, body: Body) -> None:
        self._names = names
        self._instrs = body.instrs
        self._head = FunctionHead(names, index, body)
        self._margins = lay_out_flat(body.instrs, [""] * len(body.instrs))

    def find(self, position: int) -> tuple[int, int, str]:
        declarations, instr = self._head.declarations, self._instrs[position]
        if position < len(self._margins):
            level, hint, _ = self._margins[position]
            if instr.op.opens or instr.op.has_labels:
                spelling = self._spellings[position]
            else:
                (spelling,) = spell_code(self._names, [instr], self._head.locals, {})
            return (
                1 + len(declarations) + position,
                len(_INDENT) * (level + 2) + len(hint),
                spelling,
            )
        if position:
            line, column, spelling = self.find(position - 1)
            return line, column + len(spelling), "end"
        last = _INDENT * 2 + declarations[-1][0] if declarations else _INDENT + self._head.header
        return len(declarations), len(last), "end"

    @cached_property
    def _spellings(self) -> list[str]:
        return _spell_body(self._names, self._instrs, self._head)


def _declarations(names: PrintedNames) -> Listing:
    """Returns what comes before the functions."""
    listing = Listing()
    fields = FieldPrinter(names, listing, _INDENT)
    fields.opening()
    fields.types()
    fields.imports()
    for space in (Space.TABLE, Space.MEMORY, Space.TAG, Space.GLOBAL):
        fields.definitions(space)
    fields.exports()
    fields.definitions(Space.ELEM)
    return listing


def _contents(names: PrintedNames) -> Listing:
    """Returns what comes after the functions."""
    listing = Listing()
    fields = FieldPrinter(names, listing, _INDENT)
    fields.datas()
    fields.customs()
    return listing


def _function_text(
    names: PrintedNames,
    index: int,
    body: Body,
    fold: bool,
    offsets: bool,
    start: int,
    margin: str,
    step: str = _INDENT,
) -> str:
    """Returns a function's lines, each after a line break."""
    head = FunctionHead(names, index, body)
    spellings = _spell_body(names, body.instrs, head)
    inner = margin + step
    lines = [margin + head.header, *[inner + text for text, _ in head.declarations]]
    if not fold and not offsets:
        return flat_text("\n".join(["", *lines]), body.instrs, spellings, inner, step)
    if fold:
        code = lay_out_folded(body.instrs, spellings, join=not offsets)
    else:
        code = lay_out_flat(body.instrs, spellings)
    lines += indent_lines(code, inner, step)
    if offsets:
        places = [names.module.funcs[index].span.start, *[None] * len(head.declarations)]
        lines = mark_lines(lines, [*places, *[instr.start for _, _, instr in code]], start)
        lines[-1] += " " + spell_mark(start + body.instrs[-1].start)
    lines[-1] += ")"
    return "\n".join(["", *lines])


def _spell_body(names: PrintedNames, instrs: list[Instr], head: FunctionHead) -> list[str]:
    return spell_code(names, instrs, head.locals, written_labels(instrs))
