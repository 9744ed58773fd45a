"""The values of number and string literals. Integers and floats become unsigned bit patterns."""

import re
from typing import Final

MALFORMED: Final = -1
OUT_OF_RANGE: Final = -2

_DECIMAL: Final = "[0-9]++(?:_[0-9]++)*+"
_HEX: Final = "[0-9a-fA-F]++(?:_[0-9a-fA-F]++)*+"
_INTEGER: Final = re.compile(f"([+-]?)(?:0x({_HEX})|({_DECIMAL}))")
_DECIMAL_FLOAT: Final = re.compile(rf"({_DECIMAL})(?:\.({_DECIMAL})?)?(?:[eE]([+-]?{_DECIMAL}))?")
_HEX_FLOAT: Final = re.compile(rf"0x({_HEX})(?:\.({_HEX})?)?(?:[pP]([+-]?{_DECIMAL}))?")
# No float's rounding depends on more digits than this, only on whether any follow.
_SIGNIFICANT_DIGITS: Final = 800
_HUGE: Final = 10**40

_STRING_CONTENT: Final = re.compile(
    r"(?:[^\\\x00-\x1f\x7f\ud800-\udfff]++|\\[0-9a-fA-F][0-9a-fA-F]"
    rf"""|\\(?:[tnr"'\\]|u\{{{_HEX}\}}))*+"""
)
_CODE_POINT: Final = re.compile(rf"\\u\{{({_HEX})\}}")
# The backslash comes first, so that every later one starts an escape.
_ESCAPES: Final = {"\\": "5c", "t": "09", "n": "0a", "r": "0d", '"': "22", "'": "27"}


class BadString(Exception):
    """A string literal is malformed at `offset`."""

    def __init__(self, offset: int) -> None:
        super().__init__()
        self.offset = offset


def unsigned_value(literal: str, bits: int) -> int:
    """Returns the value of a literal without a sign, or MALFORMED, or OUT_OF_RANGE."""
    return MALFORMED if literal.startswith(("+", "-")) else integer_bits(literal, bits)


def integer_bits(literal: str, bits: int) -> int:
    """Returns the bits of a signed or unsigned literal, or MALFORMED, or OUT_OF_RANGE."""
    match = _INTEGER.fullmatch(literal)
    if match is None:
        return MALFORMED
    sign: str = match.group(1)
    hexadecimal: str | None = match.group(2)
    value = _natural(hexadecimal, 16) if hexadecimal else _natural(match.group(3), 10)
    if sign == "-":
        return OUT_OF_RANGE if value > 1 << (bits - 1) else -value & ((1 << bits) - 1)
    return OUT_OF_RANGE if value >> (bits - 1 if sign else bits) else value


def float_bits(literal: str, bits: int) -> int:
    """Returns the bits of the nearest float, ties to even, or MALFORMED, or OUT_OF_RANGE."""
    fraction_bits = 23 if bits == 32 else 52
    infinity = (1 << (bits - 1)) - (1 << fraction_bits)
    sign = 1 << (bits - 1) if literal.startswith("-") else 0
    if literal.startswith(("+", "-")):
        literal = literal[1:]
    if literal == "inf":
        return sign | infinity
    if literal == "nan":
        return sign | infinity | 1 << (fraction_bits - 1)
    if literal.startswith("nan:0x"):
        payload = unsigned_value(literal[4:], fraction_bits)
        return sign | infinity | payload if payload > 0 else payload or OUT_OF_RANGE
    ratio = _ratio(literal)
    if ratio is None:
        return MALFORMED
    magnitude = _round(ratio[0], ratio[1], fraction_bits, -149 if bits == 32 else -1074)
    return sign | magnitude if magnitude < infinity else OUT_OF_RANGE


def string_bytes(text: str, start: int, end: int) -> bytes:
    """Returns the bytes of the literal `text[start:end]`, quotes included. Raises BadString."""
    valid = _STRING_CONTENT.match(text, start + 1, end - 1)
    assert valid is not None
    if valid.end() < end - 1:
        raise BadString(valid.end())
    content = text[start + 1 : end - 1]
    if "\\" not in content:
        return content.encode()
    # A data segment may hold millions of escapes, so they all become `\xNN` for one library call.
    for letter, digits in _ESCAPES.items():
        content = content.replace("\\" + letter, "\\" + digits)
    pieces: list[str] = _CODE_POINT.split(content)
    for position in range(1, len(pieces), 2):
        code = _natural(pieces[position], 16)
        if code > 0x10FFFF or 0xD800 <= code < 0xE000:
            raise BadString(text.index(f"\\u{{{pieces[position]}}}", start))
        pieces[position] = "\\" + chr(code).encode().hex("\\")
    return "".join(pieces).replace("\\", "\\x").encode().decode("unicode_escape").encode("latin-1")


def _natural(digits: str, base: int) -> int:
    """Saturates, so that a million digits cost no more than reading them."""
    digits = digits.replace("_", "").lstrip("0")
    return _HUGE if len(digits) > 40 else int(digits or "0", base)


def _ratio(literal: str) -> tuple[int, int] | None:
    """Returns a numerator and a denominator that round as the unsigned literal does."""
    hexadecimal = literal.startswith("0x")
    match = (_HEX_FLOAT if hexadecimal else _DECIMAL_FLOAT).fullmatch(literal)
    if match is None:
        return None
    fraction: str = (match.group(2) or "").replace("_", "")
    digits: str = (match.group(1).replace("_", "") + fraction).lstrip("0")
    written: str = match.group(3) or "0"
    exponent = _natural(written.lstrip("+-"), 10) * (-1 if written.startswith("-") else 1)
    shift = -len(fraction)
    if len(digits) > _SIGNIFICANT_DIGITS:
        sticky = "1" if digits[_SIGNIFICANT_DIGITS:].strip("0") else "0"
        shift += len(digits) - _SIGNIFICANT_DIGITS - 1
        digits = digits[:_SIGNIFICANT_DIGITS] + sticky
    exponent = max(-5000, min(exponent + shift * (4 if hexadecimal else 1), 5000))
    scale: int = 1 << abs(exponent) if hexadecimal else 10 ** abs(exponent)
    value = int(digits or "0", 16 if hexadecimal else 10)
    return (value * scale, 1) if exponent >= 0 else (value, scale)


def _round(numerator: int, denominator: int, fraction_bits: int, lowest_exponent: int) -> int:
    if numerator == 0:
        return 0
    exponent = numerator.bit_length() - denominator.bit_length()
    if numerator << max(-exponent, 0) < denominator << max(exponent, 0):
        exponent -= 1
    exponent = max(exponent - fraction_bits, lowest_exponent)
    denominator <<= max(exponent, 0)
    mantissa, remainder = divmod(numerator << max(-exponent, 0), denominator)
    if remainder * 2 > denominator or (remainder * 2 == denominator and mantissa & 1):
        mantissa += 1
    # The hidden bit, and a carry out of the mantissa, both add into the exponent field.
    return ((exponent - lowest_exponent) << fraction_bits) + mantissa
