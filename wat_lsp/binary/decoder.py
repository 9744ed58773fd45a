"""Decoding numbers, names and types from a range of a binary."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from wat_lsp.binary import format
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.wording import count as counted
from wat_lsp.wasm.other_proposals import SHARED_EVERYTHING, unsupported_message
from wat_lsp.wasm.source import FILE_START, Span
from wat_lsp.wasm.types import (
    ABSTRACT_HEAP_TYPES,
    I8,
    I16,
    REF_CODE,
    REF_NULL_CODE,
    UNKNOWN_DEFINITION,
    VALUE_TYPES,
    DefType,
    ValType,
)

_VALUE_TYPES: Final = {value_type.code: value_type for value_type in VALUE_TYPES.values()}
_HEAP_TYPES: Final = {heap.code: heap for heap in ABSTRACT_HEAP_TYPES.values()}


class Unreadable(Exception):
    """A fault in a binary after which nothing can be read."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__()
        self.diagnostic = diagnostic


class Decoder:
    """A cursor that raises Unreadable rather than pass `end`. Offsets are into the file."""

    def __init__(self, data: bytes, types: list[DefType]) -> None:
        self.data = data
        self.position: i64 = 0
        self.end: i64 = len(data)
        self.region = "file"  # what ends at `end`, for messages
        self.types = types
        self.errors: list[Diagnostic] = []  # the faults that reading can go on after

    def fault(self, message: str, start: int, code: str = "malformed-binary") -> Unreadable:
        return Unreadable(Diagnostic(code, self.span(start), message))

    def unsupported(self, what: str, proposal: str, start: int) -> Unreadable:
        return self.fault(unsupported_message(what, proposal), start, "unsupported-proposal")

    def shared(self, noun: str) -> Unreadable:
        """Returns the fault for a byte just read that made something other than a memory shared."""
        return self.unsupported(f"a shared {noun}", SHARED_EVERYTHING, self.position - 1)

    def report(self, code: str, message: str, start: int) -> None:
        self.errors.append(Diagnostic(code, self.span(start), message))

    def span(self, start: int) -> Span:
        return Span(FILE_START, start, max(start, self.position))

    def sized(self, region: str) -> Decoder:
        """Reads a size, and steps over that many bytes. Returns a decoder for them."""
        size = self._length(f"the {region} claims {{}} bytes")
        inner = Decoder(self.data, self.types)
        inner.position = self.position
        self.position += size
        inner.end = self.position
        inner.region = region
        inner.errors = self.errors
        return inner

    def expect_end(self) -> None:
        if self.position < self.end:
            left = self.end - self.position
            message = f"the {self.region} has {counted(left, 'byte')} after its content"
            raise self.fault(message, self.position)

    def peek(self) -> i64:
        value = self.byte()
        self.position -= 1
        return value

    def byte(self) -> i64:
        at = self.position
        if not 0 <= at < self.end:
            raise self._ended()
        self.position = at + 1
        return self.data[at]

    def take_byte(self, wanted: int) -> bool:
        """Steps over the next byte if it is that one."""
        is_next = self.peek() == wanted
        if is_next:
            self.position += 1
        return is_next

    def byte_below(self, limit: int, what: str) -> int:
        value = self.byte()
        if value >= limit:
            raise self.fault(f"malformed {what}: {value:#04x}", self.position - 1)
        return value

    def take(self, size: int) -> bytes:
        if size > self.end - self.position:
            raise self._ended()
        self.position += size
        return self.data[self.position - size : self.position]

    def unsigned(self, width: int = 32) -> int:
        start = self.position
        if 0 <= start < self.end and self.data[start] < 0x80:
            self.position = start + 1
            return self.data[start]
        value = self._continue_integer(self.byte(), width)
        if value >> width:
            raise self.fault(f"integer too large for {width} bits", start)
        return value

    def signed(self, width: int) -> int:
        start = self.position
        first = self.byte()
        if first < 0x80:
            return (first ^ 0x40) - 0x40
        value = self._continue_integer(first, width)
        length: int = self.position - start
        sign = 1 << (7 * length - 1)
        value = (value ^ sign) - sign
        excess = value >> (width - 1)
        if excess != 0 and excess != -1:
            raise self.fault(f"integer too large for {width} bits", start)
        return value

    def count(self) -> int:
        """Reads the length of a vector. Every entry takes a byte, which bounds what may follow."""
        return self._length("a vector claims {} entries")

    def content(self) -> bytes:
        return self.take(self._length("a string claims {} bytes"))

    def name(self) -> str:
        content = self.content()
        try:
            return content.decode()
        except UnicodeDecodeError:
            start = self.position - len(content)
            raise self.fault("malformed UTF-8 encoding in a name", start) from None

    def value_type(self) -> ValType:
        code = self.byte()
        if code == REF_CODE or code == REF_NULL_CODE:
            return self.reference_to_heap_type(code == REF_NULL_CODE)
        if code == format.SHARED:
            raise self.shared("type")
        if code not in _VALUE_TYPES:
            raise self.fault(f"malformed value type: {code:#04x}", self.position - 1)
        return _VALUE_TYPES[code]

    def value_types(self) -> tuple[ValType, ...]:
        return tuple([self.value_type() for _ in range(self.count())])

    def reference_type(self) -> ValType:
        start = self.position
        value_type = self.value_type()
        if value_type.heap is None:
            raise self.fault(f"malformed reference type: found {value_type}", start)
        return value_type

    def storage_type(self) -> ValType:
        code = self.peek()
        if code == I8.code or code == I16.code:
            return I8 if self.byte() == I8.code else I16
        return self.value_type()

    def reference_to_heap_type(self, nullable: bool) -> ValType:
        if self.peek() in _HEAP_TYPES:
            return _HEAP_TYPES[self.byte()].reference(nullable)
        if self.take_byte(format.SHARED):
            raise self.shared("type")
        if self.take_byte(format.EXACT):
            return self.type_index().exact_reference(nullable)
        return self.signed_type_index("heap type").reference(nullable)

    def type_index(self) -> DefType:
        start = self.position
        return self._definition(self.unsigned(), start)

    def signed_type_index(self, what: str) -> DefType:
        start = self.position
        index = self.signed(33)
        if index < 0:
            raise self.fault(f"malformed {what}: {self.data[start]:#04x}", start)
        return self._definition(index, start)

    def _ended(self) -> Unreadable:
        return self.fault(f"unexpected end of the {self.region}", self.end)

    def _definition(self, index: int, start: int) -> DefType:
        if index < len(self.types):
            return self.types[index]
        self.report("unknown-type", f"unknown type {index}", start)
        return UNKNOWN_DEFINITION

    def _length(self, claim: str) -> int:
        start = self.position
        length = self.unsigned()
        left = self.end - self.position
        if length > left:
            message = f"{claim.format(length)}, more than are left"
            error = Diagnostic("malformed-binary", self.span(start), message)
            raise Unreadable(error.advise(f"the {self.region} ends after {left}"))
        return length

    def _continue_integer(self, byte: int, width: int) -> int:
        start = self.position - 1
        value = byte & 0x7F
        shift = 7
        while byte >= 0x80:
            if shift >= width:
                raise self.fault(f"integer representation too long for {width} bits", start)
            byte = self.byte()
            value |= (byte & 0x7F) << shift
            shift += 7
        return value
