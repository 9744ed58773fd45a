import struct
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wat_lsp.text.literals import (
    MALFORMED,
    OUT_OF_RANGE,
    BadString,
    float_bits,
    integer_bits,
    string_bytes,
)


@pytest.mark.parametrize(
    ("literal", "bits"),
    [
        ("-1", 0xFFFF_FFFF),
        ("0xffff_ffff", 0xFFFF_FFFF),
        ("-2147483648", 0x8000_0000),
        ("-2147483649", OUT_OF_RANGE),
        ("+2147483648", OUT_OF_RANGE),
        ("1__0", MALFORMED),
        ("١", MALFORMED),
        pytest.param("0" * 1_000_000 + "7", 7, id="long"),
        pytest.param("9" * 1_000_000, OUT_OF_RANGE, id="huge"),
    ],
)
def test_integers(literal, bits):
    assert integer_bits(literal, 32) == bits


@pytest.mark.parametrize(
    ("literal", "bits"),
    [
        # Halfway between 1 and the next float, and just above: a double cannot tell them apart.
        ("1.000000059604644775390625", 0x3F80_0000),
        pytest.param("1.000000059604644775390625" + "0" * 100_000 + "1", 0x3F80_0001, id="long"),
        ("0x1p-150", 0),
        ("0x1.000002p-150", 1),
        ("0x1.ffffffp127", OUT_OF_RANGE),
        ("-0e999999999999", 0x8000_0000),
        ("1e-999999999999", 0),
        ("nan:0x1", 0x7F80_0001),
        ("nan:0x0", OUT_OF_RANGE),
        (".5", MALFORMED),
    ],
)
def test_f32(literal, bits):
    assert float_bits(literal, 32) == bits


@settings(derandomize=True, max_examples=300)
@given(st.integers(0, 10**30), st.integers(-360, 270))
def test_f64_rounds_as_python_does(digits, exponent):
    expected = struct.unpack("<Q", struct.pack("<d", digits * Fraction(10) ** exponent))[0]
    assert float_bits(f"{digits}e{exponent}", 64) == expected


@pytest.mark.parametrize(
    ("literal", "content"),
    [
        (r'"a\00\ffé\u{1F31E}"', b"a\0\xff" + "é🌞".encode()),
        (r'"\\t\\\n\\u{41}\\41\5c41"', b"\\t\\\n\\u{41}\\41\\41"),
        (r""" "\"\'\r\t" """.strip(), b"\"'\r\t"),
        ('"\xa0\x85"', "\xa0\x85".encode()),
        pytest.param('"' + r"\Fe." * 40_000 + '"', b"\xfe." * 40_000, id="long"),
    ],
)
def test_strings(literal, content):
    assert string_bytes(literal, 0, len(literal)) == content


@pytest.mark.parametrize(
    "literal", [r'"ab\q"', '"ab\x7f"', r'"ab\u{110000}"', r'"ab\u{d800}"', r'"ab\0"', '"ab\t"']
)
def test_a_bad_string_says_where(literal):
    with pytest.raises(BadString) as raised:
        string_bytes(literal, 0, len(literal))
    assert raised.value.offset == 3
