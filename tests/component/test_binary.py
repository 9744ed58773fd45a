"""Binary components, and the command line."""

import random

import pytest

from tests.component.samples import GREETER, wasm_tools
from tests.support.cli import run
from wat_lsp.check.options import FEATURES
from wat_lsp.component.binary import check_component, component_diagnostics


@pytest.fixture(params=["wat", "wasm"])
def greeter(request, tmp_path):
    path = tmp_path / f"greeter.{request.param}"
    path.write_bytes(GREETER.encode() if request.param == "wat" else wasm_tools("parse", GREETER))
    return str(path)


def test_core_modules_are_listed_with_their_places():
    binary = wasm_tools("parse", GREETER)
    found = [core for core, _ in check_component(binary, FEATURES).modules]
    assert [one.name for one in found] == [
        "core module $libc",
        "core module $main",
        "core module $spare in component $inner",
    ]
    for one in found:
        assert binary[one.offset :].startswith(one.data) and wasm_tools("validate", one.data) == b""


def test_an_error_has_its_offset_in_the_file():
    binary = wasm_tools("parse", "(component (core module) (core module (func i64.eqz drop)))")
    (error,) = check_component(binary, FEATURES).errors
    assert binary[error.span.start] == 0x50
    assert error.message.endswith(f"(at offset {error.span.start:#x})")


def test_damage_gives_errors_and_no_exception():
    binary, generator = wasm_tools("parse", GREETER), random.Random(0)
    verdicts = set()
    for _ in range(400):
        damaged = bytearray(binary)
        damaged[generator.randrange(8, len(binary))] = generator.choice([0, 1, 2, 0x41, 0x50, 255])
        verdicts.add(bool(check_component(bytes(damaged), FEATURES).errors))
    assert verdicts == {False, True}
    assert check_component(binary[:-1], FEATURES).errors[0].code == "malformed-binary"


def test_check_passes_a_valid_one(greeter):
    result = run("check", greeter)
    assert (result.exit_code, result.output) == (0, "No problems in 1 file\n")


@pytest.mark.parametrize("suffix", ["wat", "wasm", "wast"])
@pytest.mark.parametrize("format", ["text", "json", "github"])
@pytest.mark.parametrize(
    ("fields", "status", "code"),
    [("(type (record))", 1, "invalid-component"), ("(type (list u8 4))", 0, "not-checked")],
)
def test_check_gives_wasmtimes_verdict(tmp_path, suffix, format, fields, status, code):
    text, path = f"(component {fields})", tmp_path / f"a.{suffix}"
    path.write_bytes(wasm_tools("parse", text) if suffix == "wasm" else text.encode())
    result = run("check", "--format", format, str(path))
    assert result.exit_code == status and code in result.output


def test_running_needs_a_command_or_a_function(greeter):
    result = run("run", greeter)
    assert result.exit_code == 2 and "name a function with --invoke" in result.output


@pytest.mark.parametrize("command", ["stackir", "mir"])
def test_views_cover_every_core_module(greeter, command):
    whole, one = run(command, greeter).output, run(command, greeter, "--func", "twice").output
    assert "$twice" in whole and "$idle" in whole
    assert ";; core module $main\n" in one and "$twice" in one and "$idle" not in one


def test_modules_are_numbered_with_those_that_are_imported_aliased_and_exported():
    text = """(component
      (import "r" (type (sub resource)))
      (import "m" (core module))
      (import "i" (instance $i (export "m" (core module)) (export "c" (component))))
      (alias export $i "m" (core module))
      (alias export $i "c" (component))
      (export "again" (core module 0))
      (core module $named)
      (component (alias outer 1 0 (core module)) (core module)))"""
    binary = wasm_tools("parse", text)
    assert [core.name for core, _ in check_component(binary, FEATURES).modules] == [
        "core module $named",
        "core module 1 in component 1",
    ]
    assert component_diagnostics(binary, FEATURES) == []
