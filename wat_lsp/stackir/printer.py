"""StackIR as standard text, in Binaryen's layout."""

from typing import Final

from wat_lsp.printing.fields import FieldPrinter
from wat_lsp.printing.flat import indent_lines, lay_out_flat
from wat_lsp.printing.function import FunctionHead
from wat_lsp.printing.instructions import spell_code, written_labels
from wat_lsp.printing.long_listing import EachFunction, LongListing
from wat_lsp.printing.printed_names import PrintedNames
from wat_lsp.stackir.annotate import Encode, annotate_lines
from wat_lsp.stackir.generate import generate
from wat_lsp.wasm.blocks import find_targets
from wat_lsp.wasm.code import Body, Instr
from wat_lsp.wasm.listing import Listing
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.ops import BLOCK
from wat_lsp.wasm.source import Origin, Span
from wat_lsp.wasm.spaces import Space

_INDENT: Final = " "


def print_module(
    module: Module, optimize: bool = False, annotate: Encode | None = None, links: bool = False
) -> LongListing:
    """Returns a module's StackIR. Only with `links` do the lines of code know their source.

    With `annotate`, which encodes one instruction, each line gets its stack and its bytes.
    """
    names = PrintedNames(module, invent=True)

    def function(index: int) -> Listing:
        body = module.funcs[index].read_body(checked=optimize or annotate is not None)
        return _function(names, index, body, optimize, annotate, _INDENT, links)

    closing = Listing()
    closing.add(")")
    return LongListing(_declarations(names), EachFunction(module, function), closing)


def _declarations(names: PrintedNames) -> Listing:
    listing = Listing()
    fields = FieldPrinter(names, listing, _INDENT)
    fields.opening()
    fields.types()
    fields.imports()
    fields.definitions(Space.GLOBAL)
    fields.definitions(Space.MEMORY)
    fields.datas()
    for space in (Space.TABLE, Space.ELEM, Space.TAG):
        fields.definitions(space)
    fields.exports()
    return listing


def print_function(
    module: Module, index: int, body: Body, optimize: bool = False, annotate: Encode | None = None
) -> Listing:
    """Returns one function's StackIR.

    Its body must be checked and valid; the others may be missing.
    """
    return _function(PrintedNames(module, invent=True), index, body, optimize, annotate, "")


def list_function(names: PrintedNames, index: int, body: Body) -> Listing:
    """Returns a body's instructions as they are, in the layout of StackIR. It may be unchecked."""
    return _function(names, index, body, False, None, "")


def print_instructions(module: Module, index: int, body: Body) -> list[str]:
    """Returns the lines of `print_function` that are code, from the left edge."""
    names = PrintedNames(module, invent=True)
    instrs = generate(module.funcs[index], body, False)
    return _code_lines(names, FunctionHead(names, index, body), instrs, "")


def _function(
    names: PrintedNames,
    index: int,
    body: Body,
    optimize: bool,
    annotate: Encode | None,
    margin: str,
    links: bool = True,
) -> Listing:
    """Lists the header, each declaration and each instruction."""
    head = FunctionHead(names, index, body)
    instrs = generate(names.module.funcs[index], body, optimize)
    code = [*_code_lines(names, head, instrs, margin + _INDENT), margin + ")"]
    if annotate is not None:
        code = annotate_lines(names, instrs, code, annotate)
    declarations = [margin + _INDENT + text for text, _ in head.declarations]
    listing = Listing()
    listing.lines = [margin + head.header, *declarations, *code]
    span = names.module.funcs[index].span
    listing.spans = [span, *[declared_at for _, declared_at in head.declarations]]
    listing.spans += _spans(span.origin, instrs) if links else [None] * len(instrs)
    return listing


def _spans(origin: Origin, instrs: list[Instr]) -> list[Span | None]:
    return [Span(origin, one.start, one.end) if one.end > one.start else None for one in instrs]


def _code_lines(
    names: PrintedNames, head: FunctionHead, instrs: list[Instr], margin: str
) -> list[str]:
    spellings = spell_code(names, instrs, head.locals, _name_labels(instrs))
    return indent_lines(lay_out_flat(instrs, spellings), margin, _INDENT)


def _name_labels(instrs: list[Instr]) -> dict[int, str]:
    """Gives every construct that has a label or needs one a name of its own in the function."""
    written = written_labels(instrs)
    firsts = {label: position for position, label in reversed(written.items())}
    labels = {position: label for label, position in firsts.items()}
    taken = set(firsts)
    next_suffixes: dict[str, int] = {}
    for position in [*written, *find_targets(instrs)]:
        if position < 0 or position in labels:
            continue
        stem = written.get(position) or ("block" if instrs[position].op is BLOCK else "label")
        name = stem
        while name in taken:
            suffix = next_suffixes.get(stem, 0 if position in written else 1)
            next_suffixes[stem] = suffix + 1
            name = f"{stem}{suffix}"
        taken.add(name)
        labels[position] = name
    return labels
