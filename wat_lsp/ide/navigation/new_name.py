"""The name that a user typed for a rename."""

import re

from wat_lsp.text.scanner import Scanner, Token
from wat_lsp.wasm.source import FILE_START


class CannotRename(Exception):
    """A refusal to rename. Its message tells the user why."""


def name_from(typed: str) -> str:
    """Returns the name that was typed. Its `$` is optional, and so are its quotes."""
    name = typed.strip().removeprefix("$")
    scanner = Scanner(name, FILE_START)
    scanner.advance()
    if scanner.kind == Token.STRING and scanner.word() == name and not scanner.diagnostics:
        name = scanner.text_value(scanner.start, scanner.end) or ""
        if scanner.diagnostics:
            raise CannotRename(scanner.diagnostics[0].message)
    if not name:
        raise CannotRename("a name needs at least one character after `$`")
    return _valid_unicode(name)


def string_from(typed: str) -> str:
    """Returns the name that was typed as the inside of a string. Its quotes are optional."""
    written = typed if len(typed) > 1 and typed[0] == typed[-1] == '"' else f'"{typed}"'
    if written == '""':
        raise CannotRename("a name needs at least one character")
    scanner = Scanner(_valid_unicode(written), FILE_START)
    scanner.advance()
    if '"' in re.sub(r"\\.", "", written[1:-1]):
        raise CannotRename('write a quote inside a name as `\\"`')
    name = None if scanner.diagnostics else scanner.text_value(scanner.start, scanner.end)
    if name is None or scanner.diagnostics:
        raise CannotRename(scanner.diagnostics[0].message)
    return name


def _valid_unicode(name: str) -> str:
    if any("\ud800" <= character <= "\udfff" for character in name):
        raise CannotRename("a name must be valid Unicode")
    return name
