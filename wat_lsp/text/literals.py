"""The values of number and string literals. Integers and floats become unsigned bit patterns."""

import re
from typing import Final

from mypy_extensions import i64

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

_CODE_POINT: Final = re.compile(rf"\\u\{{({_HEX})\}}")
_ESCAPES: Final = {"\\": 0x5C, "t": 0x09, "n": 0x0A, "r": 0x0D, '"': 0x22, "'": 0x27}
_BACKSLASH: Final = 0x5C
_LONGEST_LIST: Final = 1 << 16  # of bytes, each of which takes eight in a list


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
    content = text[start + 1 : end - 1]
    if "\\" not in content and content.isprintable():
        return content.encode()
    done = bytearray()
    recent: list[int] = []  # compiled code appends to a list several times faster
    at: i64 = 0
    while at < len(content):
        code: i64 = ord(content[at])
        if code == _BACKSLASH:
            at = _read_escape(content, at, recent, start + 1)
        elif 0x20 <= code < 0x7F:
            recent.append(code)
            at += 1
        elif code > 0x7F and _is_scalar(code):
            recent.extend(content[at].encode())
            at += 1
        else:
            raise BadString(start + 1 + at)
        if len(recent) >= _LONGEST_LIST or at == len(content):
            done += bytearray(recent)
            recent.clear()
    return bytes(done)


def _read_escape(content: str, at: i64, into: list[int], offset: int) -> i64:
    """Adds the bytes of the escape at `at`, and returns its end. `offset` is that of `content`."""
    if at + 2 < len(content):
        high, low = _hex_digit(ord(content[at + 1])), _hex_digit(ord(content[at + 2]))
        if high >= 0 and low >= 0:
            into.append(high << 4 | low)
            return at + 3
    if (byte := _ESCAPES.get(content[at + 1 : at + 2])) is not None:
        into.append(byte)
        return at + 2
    found = _CODE_POINT.match(content, at)
    if found is None or not _is_scalar(code := _natural(found.group(1), 16)):
        raise BadString(offset + at)
    into.extend(chr(code).encode())
    return found.end()


def _hex_digit(code: i64) -> i64:
    if 0x30 <= code <= 0x39:
        return code - 0x30
    return (code | 0x20) - 0x57 if 0x61 <= code | 0x20 <= 0x66 else -1


def _is_scalar(code: int) -> bool:
    return code < 0xD800 or 0xE000 <= code <= 0x10FFFF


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
