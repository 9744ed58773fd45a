"""Output and exit statuses, shared by the commands."""

import os
import sys
from collections.abc import Iterable
from typing import Final, TextIO

from wat_lsp.system.terminal import accept_escapes, means_reader_left

FINE: Final = 0
HAS_ERRORS: Final = 1
UNUSABLE: Final = 2  # wrong usage, or a path that cannot be read or written
INTERRUPTED: Final = 130
_WORTH_A_WRITE: Final = 1 << 16


class Failure(Exception):
    """Ends the work on one input. The message is one line, and names the path it is about."""

    def __init__(self, message: str, status: int = UNUSABLE) -> None:
        super().__init__(message)
        self.status = status


def as_failure(path: str, error: Exception) -> Failure:
    """Returns a Failure for whatever stopped the work on one input, so that the others go on."""
    if isinstance(error, Failure):
        return error
    if isinstance(error, MemoryError):
        return Failure(f"{path}: out of memory")
    return Failure(f"{path}: wat-lsp itself failed on this file, which is a bug: {error!r}")


def write(output: str | bytes) -> None:
    """Writes to standard output. If the reader has left, the command finishes in silence."""
    try:
        if isinstance(output, str):
            sys.stdout.write(output)
        else:
            sys.stdout.buffer.write(output)
        sys.stdout.flush()
    except OSError as error:
        _silence(sys.stdout)
        if not means_reader_left(error):
            complain(f"cannot write the output: {error.strerror}")
            sys.exit(UNUSABLE)


def write_pieces(pieces: Iterable[str]) -> None:
    """Writes text as it is made, without a system call for each small piece."""
    pending: list[str] = []
    length = 0
    for piece in pieces:
        pending.append(piece)
        length += len(piece)
        if length >= _WORTH_A_WRITE:
            write("".join(pending[:-1]))
            for start in range(0, len(piece), _WORTH_A_WRITE):  # or it would be copied whole
                write(piece[start : start + _WORTH_A_WRITE])
            pending, length = [], 0
    write("".join(pending))


def write_error(output: str) -> None:
    try:
        sys.stderr.write(output)
        sys.stderr.flush()
    except OSError:
        _silence(sys.stderr)


def complain(message: str) -> None:
    write_error(f"wat-lsp: {printable(message)}\n")


def warn(name: str, warnings: list[str]) -> None:
    for warning in warnings:
        complain(f"{name}: warning: {warning}")


def printable(text: str) -> str:
    """Returns one line in which nothing can steer a terminal, with one character for each."""
    if text.isprintable():
        return text
    return "".join([_stand_in(character) for character in text])


def wants_color(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR"):
        return True
    return accept_escapes(stream) and os.environ.get("TERM") != "dumb"


def _stand_in(character: str) -> str:
    if character.isprintable():
        return character
    if character < " ":
        return chr(ord("␀") + ord(character))
    return " " if character in "\N{NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}" else "\ufffd"


def _silence(stream: TextIO) -> None:
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())
