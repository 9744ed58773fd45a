"""Tells a component from a module. Every file is asked, so this imports little."""

from typing import Final

from wat_lsp.text.buffer import Buffer
from wat_lsp.text.scanner import Scanner, Token
from wat_lsp.wasm.source import FILE_START

COMPONENT_PREAMBLE: Final = b"\0asm\x0d\0\1\0"


def is_component_text(text: str | Buffer) -> bool:
    return first_keyword(text) == "component"


def first_keyword(text: str | Buffer) -> str | None:
    """Returns the keyword of the list that a text starts with, or "". None means it has no token.

    It reads no further.
    """
    size = 256
    while True:
        start = text[:size] if isinstance(text, str) else text.slice(0, size)
        scanner = Scanner(start, FILE_START)
        scanner.advance()
        keyword = scanner.peek_keyword()
        if scanner.reach < size:
            return None if scanner.kind == Token.END else keyword
        size *= 8
