import tracemalloc

import pytest
import wasmtime

from tests.support.modules import build
from wat_lsp.binary.reader import is_readable, read_module
from wat_lsp.binary.writer import write_module

HEADER = "0061736d 01000000"
ONE_FUNC = f"{HEADER} 01 04 01 600000  03 02 01 00"
HUGE = "ffffffff0f"


def with_body(body):
    size = len(bytes.fromhex(body))
    return f"{ONE_FUNC} 0a {size + 2:02x} 01 {size:02x} {body}"


def only_error(digits):
    _, (error,) = read_module(bytes.fromhex(digits))
    return error


@pytest.mark.parametrize(
    ("digits", "offset", "words"),
    [
        ("", 0, "unexpected end of the file"),
        (b"(module)".hex(), 0, "not a WebAssembly binary"),
        ("0061736d 02000000", 4, "unknown binary version 2"),
        (f"{HEADER} 0e 00", 8, "malformed section id: 0x0e"),
        (f"{HEADER} 01 05 00", 9, "the type section claims 5 bytes, more than are left"),
        (f"{HEADER} 01 02 00 00", 11, "the type section has 1 byte after its content"),
        (f"{HEADER} 03 01 00 01 01 00", 11, "type section must not come after the func section"),
        (f"{HEADER} 01 01 00 01 01 00", 11, "type section must not come twice"),
        (f"{HEADER} 01 06 808080808000", 10, "integer representation too long"),
        (f"{HEADER} 01 05 8080808010", 10, "integer too large"),
        (f"{HEADER} 00 02 01 ff", 11, "malformed UTF-8"),
        (f"{HEADER} 0c 01 01", 11, "the data count is 1, but there are 0"),
        (f"{HEADER} 05 08 01 08 00 {HUGE}", 13, "invalid custom page size"),
        (ONE_FUNC, 18, "there is no code section"),
        (with_body("00 01"), 24, "unexpected end of the function"),
        (with_body("00 0b 01"), 24, "the function has 1 byte after its content"),
        (with_body("00 ff 0b"), 23, "illegal opcode 0xff"),
        (with_body("00 fc 7f 0b"), 23, "illegal opcode 0xfc 0x7f"),
        (with_body("00 0240 05 0b 0b"), 25, "misplaced `else`"),
        (with_body("00 0640 19 1800 0b"), 26, "misplaced `delegate`"),
        (with_body("00 fc0900 0b"), 23, "`data.drop` needs a data count section"),
    ],
)
def test_malformed(digits, offset, words):
    error = only_error(digits)
    assert (error.code, error.span.start) == ("malformed-binary", offset)
    assert words in error.message
    assert error.message.endswith(f"(at offset {offset:#x})")
    assert not is_readable([error])


def test_a_component_is_named():
    assert "component" in only_error("0061736d 0d000100").message


@pytest.mark.parametrize(
    "digits",
    [
        f"{HEADER} 01 05 {HUGE}",
        f"{HEADER} 01 07 01 4e {HUGE}",
        f"{HEADER} 01 07 01 60 {HUGE}",
        f"{HEADER} 0b 07 01 01 {HUGE}",
        with_body(f"01 {HUGE} 7f 0b"),
        with_body(f"00 0e {HUGE} 0b"),
        with_body(f"00 1f 40 {HUGE} 0b"),
        # Each of these functions alone would be within the limit.
        f"{HEADER} 01 04 01 600000 03 04 03 000000 0a 16 03 {'06 01 a0c21e 7f 0b' * 3}",
    ],
)
def test_counts_are_checked_before_anything_is_allocated(digits):
    tracemalloc.start()
    try:
        error = only_error(digits)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "more than are left" in error.message or "too many locals" in error.message
    assert peak < 20 << 20


@pytest.mark.parametrize(
    "text",
    [f"(func {'block ' * 100_001}{'end ' * 100_001})", f"(func (param{' i32' * 1001}))"],
    ids=["nesting", "parameters"],
)
def test_the_limits_of_text_hold_for_binaries(text):
    _, (error,) = read_module(bytes(wasmtime.wat2wasm(text)))
    assert error.code == "limit-exceeded"


def test_equivalent_types_match():
    text = "(type (struct)) (type (struct)) (func (result (ref 0)) struct.new 1)"
    assert read_module(bytes(wasmtime.wat2wasm(text)))[1] == []


def test_every_invalid_function_is_reported_at_its_instruction():
    binary = bytes(wasmtime.wat2wasm("(func i64.const 0 i32.eqz drop) (func) (func call 7)"))
    _, errors = read_module(binary)
    assert is_readable(errors)
    assert len(errors) == 2
    assert binary[errors[1].span.start : errors[1].span.end] == b"\x10\x07"


@pytest.mark.parametrize(
    "code", ["global.set 63", "call 63", "throw 63", "table.set 63", "br_if 63"]
)
def test_an_unknown_index_on_an_instruction_that_also_lacks_operands(code):
    _, errors = read_module(bytes(wasmtime.wat2wasm(f"(func {code})")))
    assert errors[0].code.startswith("unknown-")


@pytest.mark.parametrize(
    "field",
    [
        *[
            f"(func (param i32) unreachable {opener} (type 0) end)"
            for opener in ("block", "if", "try_table")
        ],
        "(func (param i32) unreachable call_indirect (type 0))",
        "(func (param i32) unreachable return_call_ref 0)",
        "(func (type 0))",
        "(tag (type 0))",
    ],
)
def test_a_signature_must_be_a_function_type(field):
    binary = bytes(wasmtime.wat2wasm(f"(type (func)) (table 1 funcref) {field}"))
    as_array = binary.replace(b"\x60\x00\x00", b"\x5e\x7f\x00", 1)
    assert [error.code for error in read_module(as_array)[1]] == ["wrong-type-kind"]


def test_an_unknown_type_is_one_error():
    error = only_error(f"{HEADER} 03 02 01 05 0a 04 01 02 00 0b")
    assert (error.span.start, error.message) == (11, "unknown type 5 (at offset 0xb)")


def test_every_cut_inside_a_section_is_malformed():
    binary = write_module(build("(func (drop (f64.const 1)))"))
    accepted = [size for size in range(len(binary)) if is_readable(read_module(binary[:size])[1])]
    assert accepted == [8, 14]  # after the header, and after the types


def test_repeated_names_become_distinct_identifiers():
    text = '(func (@name "f")) (func (@name "f")) (func (@name "f#1"))'
    module, _ = read_module(bytes(wasmtime.wat2wasm(text)))
    assert [func.name for func in module.funcs] == ["f", "f#1#1", "f#1"]
    assert [func.annotated_name for func in module.funcs] == [None, "f", None]


@pytest.mark.parametrize("name", ["name", "metadata.code.branch_hint"])
def test_a_malformed_custom_section_is_kept_as_it_is(name):
    binary = bytes(wasmtime.wat2wasm(f'(func) (@custom "{name}" "\\01\\7f")'))
    module, errors = read_module(binary)
    assert not errors
    assert write_module(module, names=True) == binary


def test_names_of_missing_items_are_ignored():
    names = "\\01\\04\\01\\09\\01x" + "\\02\\06\\01\\00\\01\\09\\01y"
    module, errors = read_module(bytes(wasmtime.wat2wasm(f'(func) (@custom "name" "{names}")')))
    assert not errors
    assert write_module(module, names=True) == wasmtime.wat2wasm("(func)")
