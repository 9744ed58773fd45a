"""Where an import's two names are written. Its record has one span for both."""

from wat_lsp.text.buffer import Buffer
from wat_lsp.text.scanner import Scanner, Token
from wat_lsp.wasm.module import Import
from wat_lsp.wasm.source import Span


def module_string(text: Buffer, entry: Import) -> Span:
    return _tokens(text, (entry.group or entry).span)[0]


def name_string(text: Buffer, entry: Import) -> Span:
    return _tokens(text, entry.span)[-1]


def _tokens(text: Buffer, span: Span) -> list[Span]:
    scanner = Scanner(text.slice(span.start, span.end), span.origin)
    scanner.seek(0)
    found = []
    while scanner.kind != Token.END:
        at = span.relative_start
        found.append(Span(span.origin, at + scanner.start, at + scanner.end))
        scanner.advance()
    return found
