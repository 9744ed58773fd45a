"""What a function becomes: the part of its hover that takes time in proportion to its length."""

from itertools import takewhile
from typing import Final

from wat_lsp.diagnostics.wording import count
from wat_lsp.ide.budget import is_affordable, value_budget
from wat_lsp.ide.hover.markdown import code_block, excerpt, paragraphs
from wat_lsp.mir.dump import dump_blocks, make_graph
from wat_lsp.mir.locals import OverBudget
from wat_lsp.stackir.printer import print_instructions
from wat_lsp.views.compile import compile
from wat_lsp.views.level import Level
from wat_lsp.views.size import measure_function
from wat_lsp.views.subject import Subject, subject_at
from wat_lsp.wasm.code import Body
from wat_lsp.wasm.module import Module
from wat_lsp.workspace.document import Document

# Of each excerpt. With the signature, that is what VS Code shows of a hover without scrolling.
_MOST_LINES: Final = 3
_WIDEST_LINE: Final = 80
_WIDEST_MESSAGE: Final = 300


def describe_size(document: Document, offset: int) -> str:
    """Returns a clause with the size of the function at `offset`, or nothing if it has errors."""
    subject = _function_at(document, offset)
    return "" if subject.errors() else _size(subject)[0]


def describe_output(document: Document, offset: int) -> str:
    """Returns a clause with the size of the function at `offset`, and then its StackIR and MIR."""
    subject = _function_at(document, offset)
    if errors := subject.errors():
        reason = "it has no size, StackIR or MIR until this error is mended"
        return paragraphs(reason, _message(errors[0].headline))
    size, notices = _size(subject)
    module, index, body = subject.code()
    if not is_affordable(body):
        return paragraphs(size, "It is too large to compile for a hover: open its views.")
    instructions = print_instructions(module, index, body) or [";; no instructions"]
    return paragraphs(
        size,
        *map(_message, notices),
        _excerpt("StackIR", instructions, 0, "wat"),
        _describe_mir(module, index, body),
    )


def _function_at(document: Document, offset: int) -> Subject:
    subject = subject_at(document.analyses(), offset)
    assert subject is not None and subject.function is not None
    return subject


def _size(subject: Subject) -> tuple[str, list[str]]:
    """Returns a clause with the size, and the optimizer's notices."""
    if not is_affordable(subject.code()[2]):
        return f"**{count(len(compile(subject, Level.NONE).binary), 'byte')}** as written", []
    size = measure_function(subject)
    written = count(size.written, "byte")
    return f"**{written}** as written, **{size.optimized:,}** optimized by itself", size.notices


def _describe_mir(module: Module, index: int, body: Body) -> str:
    try:
        graph = make_graph(module, index, body, False, value_budget(body))
    except OverBudget:
        return "Its MIR is too large to build for a hover: open its view."
    lines = dump_blocks(graph, body).lines
    graph.discard()
    # Every function starts with its parameters, which would fill the excerpt.
    first = 1 + sum(1 for _ in takewhile(lambda line: "wasmparameter" in line, lines[1:]))
    return _excerpt("MIR", lines, first, "wat-mir")


def _excerpt(title: str, lines: list[str], first: int, language: str) -> str:
    shown = lines[first : first + _MOST_LINES]
    part = "" if len(shown) == len(lines) else f" ({len(shown)} of {len(lines):,} lines)"
    block = code_block(excerpt(shown, _MOST_LINES, _WIDEST_LINE), language)
    return paragraphs(f"**{title}**{part}", block)


def _message(text: str) -> str:
    return code_block(excerpt([text], 1, _WIDEST_MESSAGE), "text")
