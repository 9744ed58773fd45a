"""Bytes that a user puts into a program's memory, and ranges of it that they are shown."""

import contextlib
import io
import re
import shlex
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Final, NamedTuple

from wat_lsp.diagnostics.wording import count, quote
from wat_lsp.printing.literals import spell_bytes
from wat_lsp.run.records import OUTPUT_LIMIT, START, Buffer, CannotRun, MemoryRange
from wat_lsp.run.values import ValueKind, WasmValue
from wat_lsp.text.literals import MALFORMED, OUT_OF_RANGE, BadString, string_bytes, unsigned_value
from wat_lsp.wasm.limits import MAX_FILE_SIZE
from wat_lsp.wasm.spelling import spell_string
from wat_lsp.workspace.files import TOO_LARGE, read_bytes, stamp_of

_WORDS: Final = ""  # the key of those that belong to no flag
_WRITE: Final = "--write"
_READ: Final = "--read"
_FLAGS: Final = (_WRITE, _READ)
_END: Final = "--"  # of the flags
_AT_WRITE: Final = re.compile(rf"\s*{_WRITE}[\s=]")
_ROW: Final = 16  # bytes in a line of hex
_TEXT_LENGTHS: Final = range(2, 4097)  # one byte is too often a letter by chance
_INTEGERS: Final = (ValueKind.I32, ValueKind.I64)
_CONTROL: Final = re.compile(r"[\x00-\x1f\x7f]")


class CallLine(NamedTuple):
    """What a user gives a call in an editor."""

    words: tuple[str, ...]
    writes: tuple[Buffer, ...]
    reads: tuple[MemoryRange, ...]


def read_call(
    args: str | Sequence[str],
    writes: Sequence[str],
    reads: Sequence[str],
    invoke: str | None,
    folder: Path,
    source_folder: Path,
) -> CallLine:
    """Reads the words of a call, or one line of them, and its buffers. Raises CannotRun.

    A line may have more of those, as `--write` and `--read` before any `--`. Its paths start at
    `source_folder`, so that it means the same to a run and to the debugger.
    """
    try:
        found = _sort_words(args, invoke) if isinstance(args, str) else {_WORDS: list(args)}
    except ValueError as reason:
        raise CannotRun(f"cannot read the arguments: {str(reason).lower()}") from None
    in_line = [parse_write(one, source_folder) for one in found.get(_WRITE, ())]
    return CallLine(
        tuple(found[_WORDS]),
        (*in_line, *[parse_write(one, folder) for one in writes]),
        tuple(map(parse_read, [*found.get(_READ, ()), *reads])),
    )


def join_words(words: Sequence[str]) -> str:
    """Returns a line in which `read_call` finds these words, and no buffer."""
    has_ours = any(word == _END or word.partition("=")[0] in _FLAGS for word in words)
    return shlex.join([_END, *words] if has_ours else words)


def with_flags(line: str, writes: Sequence[str], reads: Sequence[str]) -> str:
    """Returns a line of arguments that also has these buffers."""
    pairs = [(_WRITE, one) for one in writes] + [(_READ, one) for one in reads]
    flags = shlex.join(chain.from_iterable(pairs))
    return " ".join(filter(None, (flags, line) if _END in line.split() else (line, flags)))


def without_flags(line: str, invoke: str | None) -> str:
    """Returns a line that `read_call` has accepted, without its buffers."""
    return join_words(_sort_words(line, invoke)[_WORDS])


def reads_file(line: str) -> bool:
    """Returns whether a line may have a `--write` of a file, whatever function it is for."""
    for invoke in (START, ""):
        with contextlib.suppress(ValueError):
            if any(map(names_file, _sort_words(line, invoke)[_WRITE])):
                return True
    return False


def names_file(write: str) -> bool:
    return write.partition("=")[2].startswith("@")


def _sort_words(line: str, invoke: str | None) -> dict[str, list[str]]:
    """Returns the values of each flag, and the other words. Raises ValueError.

    A backslash is wat's, except in the words of a program's command line, where it is a shell's.
    """
    stream = io.StringIO(line)
    lexer = shlex.shlex(stream, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    escape = "\\" if invoke in (None, START) else ""
    found: dict[str, list[str]] = {_WORDS: [], _WRITE: [], _READ: []}
    while True:
        lexer.escape = "" if _AT_WRITE.match(line, stream.tell()) else escape
        word = lexer.get_token()
        if word is None or word == _END:
            found[_WORDS] += lexer
            return found
        flag, equals, value = word.partition("=")
        if flag in _FLAGS:
            found[flag].append(value if equals else next(lexer, ""))
        else:
            found[_WORDS].append(word)


def parse_write(text: str, folder: Path) -> Buffer:
    """Reads `[MEMORY:]ADDRESS=TEXT`, or `@FILE` from `folder` for TEXT. Raises CannotRun."""
    place, equals, content = text.partition("=")
    memory, _, start = place.rpartition(":")
    address = _natural(start)
    if address is None or not equals or content == "@":
        raise CannotRun(f"{quote(text)} is not ADDRESS=TEXT or ADDRESS=@FILE")
    if names_file(text):
        return Buffer(address, _read_file(folder / content[1:]), memory)
    # A literal cannot hold a line break, but a word of a command line can.
    literal = '"' + _CONTROL.sub(lambda found: f"\\{ord(found[0]):02x}", content) + '"'
    try:
        return Buffer(address, string_bytes(literal, 0, len(literal)), memory)
    except BadString:
        advice = r"write a backslash as `\\`, and a byte as `\ff`"
        raise CannotRun(f"{quote(content)} is not the text of a wat string: {advice}") from None


def parse_read(text: str) -> MemoryRange:
    """Reads `[MEMORY:]ADDRESS:LENGTH`. Raises CannotRun."""
    place, _, amount = text.rpartition(":")
    memory, _, start = place.rpartition(":")
    address, length = _natural(start), _natural(amount)
    if address is None or length is None:
        raise CannotRun(f"{quote(text)} is not ADDRESS:LENGTH")
    if length > OUTPUT_LIMIT:
        raise CannotRun(f"{quote(text)} is too long: a range has at most {OUTPUT_LIMIT >> 20} MiB")
    return MemoryRange(address, length, memory)


def overrun(verb: str, wanted: MemoryRange, memory: memoryview) -> str | None:
    """Returns the sentence that refuses a range, if it goes past the end of the memory."""
    if wanted.address + wanted.length <= len(memory):
        return None
    amount, size = count(wanted.length, "byte"), count(len(memory), "byte")
    name = f"memory {quote(wanted.memory)}" if wanted.memory else "the memory"
    return f"cannot {verb} {amount} at {wanted.address}: {name} has {size}"


def spell_buffer(buffer: Buffer) -> str:
    """Returns a line with the bytes as a wat string, and then lines of hex."""
    address, content, memory = buffer
    text = spell_content(content)
    rows = [
        f"  {address + at:#010x}  {content[at : at + _ROW].hex(' ')}\n"
        for at in range(0, len(content), _ROW)
    ]
    return f"{memory and memory + ':'}{address}:{len(content)} {text}\n{''.join(rows)}"


def spell_content(content: bytes) -> str:
    """Returns bytes as a wat string, in which UTF-8 stays text."""
    try:
        return spell_string(content.decode())
    except UnicodeDecodeError:
        return spell_bytes(content)


def texts_at(values: Sequence[WasmValue], memory: memoryview) -> str:
    """Returns a comment with the text of which neighbouring values may be an address and a length.

    It is empty if there is no such text.
    """
    found, position = [], 0
    while position + 1 < len(values):
        address, length = values[position : position + 2]
        if text := _readable(address, length, memory):
            found.append(f"{address.bits}:{length.bits} {spell_string(text)}")
        position += 2 if text else 1
    return f";; {', '.join(found)}" if found else ""


def _readable(address: WasmValue, length: WasmValue, memory: memoryview) -> str | None:
    end = address.bits + length.bits
    if address.kind not in _INTEGERS or length.kind not in _INTEGERS:
        return None
    if length.bits not in _TEXT_LENGTHS or end > len(memory):
        return None
    try:
        text = str(memory[address.bits : end], "utf-8")
    except UnicodeDecodeError:
        return None
    return text if re.sub(r"[\t\n\r]", "", text).isprintable() else None


def _read_file(path: Path) -> bytes:
    if stamp_of(path) is None:
        raise CannotRun(f"cannot read {path}: there is no such regular file")
    try:
        content = read_bytes(path)
    except OSError as error:
        raise CannotRun(f"cannot read {path}: {error.strerror}") from None
    if len(content) > MAX_FILE_SIZE:
        raise CannotRun(f"cannot read {path}: {TOO_LARGE}")
    return content


def _natural(literal: str) -> int | None:
    value = unsigned_value(literal, 64)
    return None if value in (MALFORMED, OUT_OF_RANGE) else value
