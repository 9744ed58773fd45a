"""Values as plain records, and as a user writes and reads them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum
from typing import Final

from wat_lsp.printing.literals import spell_float
from wat_lsp.text.literals import MALFORMED, OUT_OF_RANGE, float_bits, integer_bits
from wat_lsp.wasm import types
from wat_lsp.wasm.evaluate_integer import signed
from wat_lsp.wasm.instructions import LANE_COUNTS
from wat_lsp.wasm.subtyping import top
from wat_lsp.wasm.types import CONT, ValType


class ValueKind(IntEnum):
    """A number type or a hierarchy of references, numbered as in Wasmtime's C API."""

    I32 = 0
    I64 = 1
    F32 = 2
    F64 = 3
    V128 = 4
    FUNC = 5
    EXTERN = 6
    ANY = 7
    EXN = 8


class Referent(Enum):
    NULL = "null"
    HOST = "host"
    FUNC = "func"
    I31 = "i31"
    STRUCT = "struct"
    ARRAY = "array"
    EXN = "exn"


@dataclass(frozen=True)
class WasmValue:
    kind: ValueKind
    bits: int = 0  # unsigned; also the content of an i31, and the number of a host's reference
    referent: Referent | None = None  # None for a number or a vector


WIDTHS: Final = {
    ValueKind.I32: 32,
    ValueKind.I64: 64,
    ValueKind.F32: 32,
    ValueKind.F64: 64,
    ValueKind.V128: 128,
}
_I31_WIDTH: Final = 31
# One argument in words that are joined by NUL: in parentheses, a head with its numbers, or a word.
_ARGUMENT: Final = "|".join(
    [
        r"\([^()]*\)",
        r"(?:ref\.i31|ref\.extern|[if]\d\d\.const)\x00[^\x00]+",
        *[rf"{shape}(?:\x00[^\x00]+){{{lanes}}}" for shape, lanes in LANE_COUNTS.items()],
        r"[^\x00\s][^\x00(]*",
    ]
)


def kind_of(value_type: ValType) -> ValueKind:
    heap = value_type.heap
    if heap is None:
        return ValueKind[value_type.name.upper()]
    # A module with continuations is refused when it is compiled. Until then, they are as opaque.
    return ValueKind.EXN if top(heap) is CONT else ValueKind[top(heap).name.upper()]


def spell_value(value: WasmValue) -> str:
    """Returns a value as a literal, in the form that `parse_value` reads. Integers are signed."""
    kind, bits, referent = value.kind, value.bits, value.referent
    if referent is Referent.I31:
        return f"ref.i31 {signed(bits, _I31_WIDTH)}"
    if referent is Referent.HOST:
        return f"ref.{'extern' if kind is ValueKind.EXTERN else 'host'} {bits}"
    if referent is not None:
        return f"ref.{referent.value}"
    if kind is ValueKind.V128:
        return "i32x4 " + " ".join(f"{bits >> at & 0xFFFFFFFF:#010x}" for at in range(0, 128, 32))
    if kind in (ValueKind.F32, ValueKind.F64):
        return spell_float(bits, WIDTHS[kind])
    return str(signed(bits, WIDTHS[kind]))


def parse_value(text: str, value_type: ValType) -> WasmValue:
    """Reads a literal, alone or in its instruction. A ValueError says what is wrong with it."""
    text = text.strip()
    words = (text[1:-1] if text.startswith("(") and text.endswith(")") else text).split()
    kind = kind_of(value_type)
    if kind not in WIDTHS:
        return _reference(words, value_type)
    if words[:1] == [f"{value_type}.const"]:
        del words[0]
    if kind is not ValueKind.V128:
        return WasmValue(kind, _bits(" ".join(words), value_type.name))
    if not words or words[0] not in LANE_COUNTS:
        raise ValueError("write a shape and its lanes, such as 'i32x4 1 2 3 4'")
    lane, _, count = words[0].partition("x")
    if len(words) - 1 != int(count):
        raise ValueError(f"{words[0]} has {count} lanes")
    width = int(lane[1:])
    return WasmValue(
        kind, sum(_bits(word, lane) << width * at for at, word in enumerate(words[1:]))
    )


def group_literals(words: Sequence[str]) -> list[str]:
    """Returns one text for each value, wherever a shell has split `1, 2` or `(i32.const 1)`."""
    line = "\0".join(words)
    pieces = line.split(",") if "," in line else re.findall(_ARGUMENT, line)
    return [piece.replace("\0", " ").strip() for piece in pieces]


def _bits(literal: str, type_name: str) -> int:
    is_integer = type_name.startswith("i")
    bits = (integer_bits if is_integer else float_bits)(literal, int(type_name[1:]))
    if bits == MALFORMED:
        example = "an integer, such as -7 or 0xff" if is_integer else "a number, such as 1.5 or nan"
        raise ValueError(f"write {example}")
    if bits == OUT_OF_RANGE:
        raise ValueError(f"it is out of range for {type_name}")
    return bits


def _reference(words: list[str], value_type: ValType) -> WasmValue:
    kind, heap = kind_of(value_type), value_type.heap
    choices = ["`ref.null`"] if value_type.nullable else []
    head = words[0] if words else ""
    if choices and head in ("null", "ref.null") and len(words) <= 2:
        return WasmValue(kind, 0, Referent.NULL)
    if heap is types.EXTERN:
        choices.append("`ref.extern N`")
        if head == "ref.extern" and len(words) == 2:
            return WasmValue(kind, _bits(words[1], "i32"), Referent.HOST)
    if heap in (types.ANY, types.EQ, types.I31):
        choices.append("`ref.i31 N`")
        if head == "ref.i31" and len(words) == 2:
            return WasmValue(kind, _bits(words[1], f"i{_I31_WIDTH}"), Referent.I31)
    if not choices:
        raise ValueError("no literal has this type; call it from a function that makes one")
    raise ValueError(f"write {' or '.join(choices)}")
