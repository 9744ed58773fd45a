"""The component model's values and their types, spelled as Wasmtime's `--invoke` spells them."""

from __future__ import annotations

from typing import Final, NamedTuple

from wat_lsp.printing.literals import spell_float
from wat_lsp.text.literals import MALFORMED, OUT_OF_RANGE, float_bits, integer_bits
from wat_lsp.wasm.evaluate_float import FLOAT_FORMATS
from wat_lsp.wasm.evaluate_integer import signed

INTEGERS: Final = ("s8", "u8", "s16", "u16", "s32", "u32", "s64", "u64")
FLOATS: Final = ("f32", "f64")
ONE_CASE: Final = ("variant", "enum", "option", "result")  # the kinds whose value is one case
# A case with one of these names is written with a `%` before it.
_KEYWORDS: Final = ("true", "false", "inf", "nan", "some", "none", "ok", "err")
_BRACKETS: Final = {"list": "[]", "tuple": "()", "record": "{}", "flags": "{}"}
ESCAPES: Final = {"\\": "\\", "\n": "n", "\r": "r", "\t": "t", '"': '"', "'": "'"}


class ValueType(NamedTuple):
    """A type. Its members are its fields, cases or flags, or with no label its elements."""

    kind: str
    members: tuple[tuple[str, ValueType | None], ...] = ()

    def __str__(self) -> str:
        if not self.members:
            return self.kind
        if self.kind in ("list", "tuple", "option", "result"):
            types = [one or "_" for label, one in self.members if label != "none"]
            return f"{self.kind}<{', '.join(map(str, types))}>"
        listed = [f"{label}: {one}" if one else label for label, one in self.members]
        return f"{self.kind} {{{', '.join(listed)}}}"


class Value(NamedTuple):
    """A value. Its members are its fields, its one case or its flags, or its elements."""

    kind: str
    scalar: int | str = 0  # an integer, a float's bits, 0 or 1 for a bool, or text
    members: tuple[tuple[str, Value | None], ...] = ()

    def __str__(self) -> str:
        kind, scalar = self.kind, self.scalar
        if isinstance(scalar, str):
            return _spell_text(scalar, "'" if kind == "char" else '"')
        if kind in FLOATS:
            return spell_float(scalar, int(kind[1:]))
        if kind in INTEGERS:
            return str(scalar)
        if kind == "bool":
            return "true" if scalar else "false"
        if kind in ONE_CASE:
            ((case, payload),) = self.members
            mark = "%" if case in _KEYWORDS and kind in ("variant", "enum") else ""
            return mark + case + (f"({payload})" if payload else "")
        if kind not in _BRACKETS:
            return f"<{kind}>"
        listed = [
            f"{label}: {one}" if label and one else str(one or label) for label, one in self.members
        ]
        return ", ".join(listed).join(_BRACKETS[kind])


def number(kind: str, literal: str) -> Value:
    """Reads a number as wat writes it. A ValueError says what is wrong with it."""
    width = int(kind[1:])
    bits = (float_bits if kind in FLOATS else integer_bits)(literal, width)
    if bits == MALFORMED:
        raise ValueError(f"it is not {'a number' if kind in FLOATS else 'an integer'}")
    value = signed(bits, width) if kind.startswith("s") and bits >= 0 else bits
    if bits == OUT_OF_RANGE or (kind in INTEGERS and value and (value < 0) != (literal[0] == "-")):
        raise ValueError(f"it is out of range for {kind}")
    return from_bits(kind, bits) if kind in FLOATS else Value(kind, value)


def from_bits(kind: str, bits: int) -> Value:
    """Returns a float. The component model has only one NaN."""
    form = FLOAT_FORMATS[kind]
    return Value(kind, form.canonical_nan if form.is_nan(bits) else bits)


def has_type(value: Value | None, wanted: ValueType | None) -> bool:
    if value is None or wanted is None:
        return value is None and wanted is None
    if value.kind != wanted.kind:
        return False
    if value.kind in ("record", "tuple"):
        return len(value.members) == len(wanted.members) and all(
            label == name and has_type(one, of)
            for (label, one), (name, of) in zip(value.members, wanted.members, strict=True)
        )
    types = dict(wanted.members)
    return all(label in types and has_type(one, types[label]) for label, one in value.members)


def flags(names: list[str]) -> Value:
    """Returns a set of flags, which is equal to the same in another order."""
    return Value("flags", members=tuple((name, None) for name in sorted(set(names))))


def _spell_text(text: str, mark: str) -> str:
    """Returns a literal in which nothing can steer a terminal or break a line."""

    def spell(character: str) -> str:
        if character in ESCAPES and character not in "'\"".replace(mark, ""):
            return "\\" + ESCAPES[character]
        return character if character.isprintable() else f"\\u{{{ord(character):x}}}"

    return mark + "".join(map(spell, text)) + mark
