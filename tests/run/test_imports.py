"""What a program's imports are linked to, and what happens where nothing supplies one."""

import json
import math
import struct
import subprocess

import pytest

from tests.run.test_launch import binary, places, printed, refusal, run
from tests.support.outside import require_tool
from wat_lsp.run import js_math
from wat_lsp.run.records import EDITOR_OPTIONS, Ending, NamedSource, StoodIn, UnknownImports
from wat_lsp.wasm.types import F64, Signature

NEEDY = """(import "env" "pow" (func $pow (param f64 f64) (result f64)))
  (import "env" "rate" (global $rate i32))
  (global $twice i32 (i32.mul (global.get $rate) (i32.const 2)))
  (func $cube (result f64) (call $pow (f64.const 2) (f64.const 3)))
  (func $rate (result i32) (global.get $rate))
  (func $twice (result i32) (global.get $twice))
  (func $one (result i32) (i32.const 1))"""


@pytest.mark.parametrize(
    ("function", "use", "instruction"),
    [
        ("$cube", "env.pow(2, 3) was called", "call $pow"),
        ("$rate", "the value of env.rate was read", "global.get $rate"),
        ("$twice", "the value of env.rate was read", "global.get $twice"),
    ],
)
def test_using_what_nothing_supplies_stops_the_program_there(function, use, instruction):
    outcome, events = run(NEEDY, function)
    assert (outcome.status, outcome.results, events) == (134, (), [])
    assert outcome.message == (
        f"{use}, but nothing supplies it; export it from env.wat beside the importer, "
        "or have it made up with `-W unknown-imports-default`"
    )
    assert places(NEEDY, outcome) == [(function, instruction)]


def test_a_read_in_a_binary_stops_it_too():
    data = binary(NEEDY)
    assert places(data, run(data, "$rate")[0]) == [("$rate", b"\x23\x00")]


def test_an_import_that_is_not_used_stops_nothing():
    assert run(NEEDY, "$one")[0].results == ("1",)


def test_an_editor_is_advised_in_its_own_terms():
    message = run(NEEDY, "$cube", option_names=EDITOR_OPTIONS)[0].message
    assert "`unknownImportsDefault`" in message
    assert "--preload" not in message


def test_a_global_that_a_preloaded_module_passes_on_is_not_made_up():
    library = NamedSource("lib.wat", '(global (export "g") (import "js" "g") i32)')
    text = '(import "lib" "g" (global i32)) (func $f (result i32) (global.get 0))'
    outcome, _ = run(text, "$f", preloads=(("lib", library),))
    assert outcome.message.startswith("the value of js.g was read")


@pytest.mark.parametrize(
    ("policy", "ending", "output"),
    [
        (UnknownImports.PRINT, Ending.RETURNED, "a.log(1)\n"),
        (UnknownImports.TRAP, Ending.TRAPPED, ""),
    ],
)
def test_a_function_with_no_result_prints_and_a_memory_is_made(policy, ending, output):
    text = """(import "a" "log" (func $log (param i32))) (import "a" "memory" (memory 1))
      (func $f (call $log (memory.size)))"""
    outcome, events = run(text, "$f", unknown_imports=policy)
    assert (outcome.ending, printed(events)) == (ending, output)
    assert isinstance(events[0], StoodIn)


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ('(import "a" "e" (tag))', "the tag a.e is imported, but nothing supplies it"),
        ('(import "a" "t" (table 1 (ref extern)))', "the table a.t is imported, but"),
        ('(import "a" "at" (global i32)) (memory 1) (data (global.get 0) "x")', "a.at is needed"),
    ],
)
def test_what_instantiating_needs_is_made_up_only_on_request(field, message):
    assert message in str(refusal(f"{field} (func $f)", "$f"))
    assert run(f"{field} (func $f)", "$f", unknown_imports=UnknownImports.DEFAULT)[0].status == 0


@pytest.mark.parametrize("policy", [UnknownImports.PRINT, UnknownImports.DEFAULT])
@pytest.mark.parametrize(
    ("names", "message"),
    [
        ('"lib" "prnt"', "the module `lib` does not export `prnt`; did you mean `print`?"),
        ('"wasi_snapshot_preview_1" "proc_exit"', "did you mean `wasi_snapshot_preview1`?"),
        ('"wasi" "proc_exit"', "`wasi` is not WASI's name"),
        ('"wasi:cli/exit@0.2.0" "exit"', "is an interface for components"),
    ],
)
def test_a_slip_in_an_import_is_an_error(names, message, policy):
    preloads = (("lib", NamedSource("lib.wat", '(func (export "print") (param i32))')),)
    text = f"(import {names} (func (param i32))) (func $f)"
    found = refusal(text, "$f", preloads=preloads, unknown_imports=policy)
    assert message in str(found)
    assert found.status == 1


def test_a_module_that_is_preloaded_too_late_is_an_error():
    user = ("user", NamedSource("user.wat", '(import "lib" "f" (func))'))
    library = ("lib", NamedSource("lib.wat", '(func (export "f"))'))
    found = refusal("(func $f)", "$f", preloads=(user, library))
    assert str(found).startswith("in user.wat: lib.f is imported before `lib` is loaded")
    assert run("(func $f)", "$f", preloads=(library, user))[0].status == 0


def test_math_is_converted_as_an_engine_does():
    text = """(import "Math" "pow" (func $pow (param i32 f32) (result i32)))
      (import "Math" "sin" (func $sin (result f64)))
      (import "Math" "exp" (func $exp (param f64) (result f32)))
      (import "Math" "random" (func $random (result f64)))
      (import "Math" "PI" (global $pi f64))
      (func $f (result i32 f64 f32 f64 i32)
        (call $pow (i32.const 2) (f32.const 31)) (f64.abs (call $sin)) (call $exp (f64.const 100))
        (global.get $pi) (f64.ne (call $random) (call $random)))"""
    outcome, events = run(text, "$f")
    assert outcome.results == ("-2147483648", "nan", "inf", "3.141592653589793", "1")
    assert events == []


def test_math_agrees_with_javascript():
    node = require_tool("node", "https://nodejs.org")
    sizes = [
        0,
        0.49999999999999994,
        0.5,
        1,
        2,
        2.5,
        3,
        70000,
        2**32 + 5,
        2**52 + 1,
        1e300,
        math.inf,
    ]
    numbers = [math.nan, *[float(size) * sign for size in sizes for sign in (1, -1)]]
    spelled = json.dumps(numbers)
    names = sorted({*js_math.FUNCTIONS} - {"random"})
    script = f"""const numbers = {spelled}, found = {{}};
      const hex = (x) => Buffer.from(new Float64Array([x]).buffer).toString("hex");
      for (const name of {json.dumps([*names, *js_math.CONSTANTS])}.filter((one) => one in Math))
        found[name] = typeof Math[name] == "number" ? [hex(Math[name])]
          : numbers.flatMap((x) => numbers.map((y) => hex(Math[name](x, y))));
      console.log(JSON.stringify(found));"""
    found = json.loads(subprocess.run([node, "-e", script], capture_output=True, check=True).stdout)
    assert len(found) > 40
    for name, answers in found.items():
        if name in js_math.CONSTANTS:
            ours = [js_math.CONSTANTS[name]]
        else:
            function = js_math.function(name, Signature((F64, F64), (F64,)), None)
            ours = [function(x, y) for x in numbers for y in numbers]
        theirs = [struct.unpack("d", bytes.fromhex(one))[0] for one in answers]
        # The language leaves the last digits of most functions to the engine.
        assert ours == pytest.approx(theirs, rel=1e-13, abs=0, nan_ok=True), name
        zeros = [(one, other) for one, other in zip(ours, theirs, strict=True) if other == 0]
        assert all(math.copysign(1, one) == math.copysign(1, other) for one, other in zeros), name
