"""Debugging one assertion of a script."""

import pytest

from tests.adapter.client import values

SCRIPT = """\
(module $lib (func (export "twice") (param i32) (result i32) (i32.shl (local.get 0) (i32.const 1))))
(register "lib")
(module
  (import "lib" "twice" (func $twice (param i32) (result i32)))
  (import "spectest" "print_i32" (func $print (param i32)))
  (global $total (export "total") (mut i32) (i32.const 0))
  (func $begin (global.set $total (i32.const 100))) (start $begin)
  (func $add (export "add") (param $n i32) (result i32)
    (call $print (local.get $n))
    (global.set $total (i32.add (global.get $total) (i32.div_u (i32.const 6) (local.get $n))))
    (call $twice (global.get $total))))
(assert_trap (invoke "add" (i32.const 0)) "integer divide by zero")
(invoke "add" (i32.const 1))
(assert_return (invoke "add" (i32.const 2)) (i32.const 218))
(assert_return (invoke "add" (i32.const 3)) (i32.const 0))
(assert_return (get "total") (i32.const 111))
(assert_trap (module (func $s (drop (i32.const 5)) unreachable) (start $s)) "unreachable")
(module quote "(func (export \\"f\\"))")
(assert_return (invoke "f"))
"""


@pytest.fixture
def script(tmp_path):
    (tmp_path / "a.wast").write_text(SCRIPT)
    return tmp_path / "a.wast"


def test_earlier_commands_have_their_effect_and_never_stop(client, script):
    client.launch(script, assertion=1)
    client.break_at({"line": 7}, {"line": 11})
    assert client.go("configurationDone") == ("breakpoint", 11, 19)
    assert [frame["name"] for frame in client.frames()] == ["$add"]
    assert client.evaluate("$total") == "109 (0x6d)"
    assert client.go("reverseContinue") == ("entry", 9, 19)
    assert client.evaluate("$total") == "106 (0x6a)"
    assert client.go("continue") == ("breakpoint", 11, 19)
    assert client.finish() == 0
    assert client.output == "0 : i32\n1 : i32\n2 : i32\npassed: add(2) → 218\n"


def test_a_breakpoint_on_the_assertion_stops_at_its_start(client, script):
    client.launch(script, assertion=1)
    placed = client.break_at({"line": 10}, {"line": 12}, {"line": 14})
    assert [one["verified"] for one in placed] == [True, False, True]
    assert client.go("configurationDone") == ("breakpoint", 9, 19)
    client.break_at({"line": 1})
    assert client.go("continue")[:2] == ("breakpoint", 1)
    assert [(one["name"], one["line"]) for one in client.frames()] == [("twice", 1), ("$add", 11)]
    assert (client.number("local.get 0"), client.number("(i32.mul $total $n)", 1)) == (109, 218)
    assert client.finish() == 0


def test_a_failure_says_what_was_expected(client, script):
    client.launch(script, assertion=2)
    assert client.finish("configurationDone") == 1
    assert "failed: add(3): expected (i32.const 0), got (i32.const 222)\n" in client.output


def test_an_expected_trap_stops_and_then_passes(client, script):
    client.launch(script, assertion=0)
    assert client.go("configurationDone")[:2] == ("exception", 10)
    assert list(values(client.scope("Stack")).values()) == ["100 (0x64)", "6 (0x6)", "0 (0x0)"]
    assert client.go("stepBack")[:2] == ("step", 10)
    assert client.go("continue")[0] == "exception"
    assert client.finish() == 0


def test_the_start_function_of_an_asserted_module(client, script):
    client.launch(script, assertion=4, stopOnEntry=True)
    assert client.go("configurationDone") == ("entry", 17, 38)
    assert client.go("continue")[0] == "exception"
    client.go("stepBack")
    assert values(client.scope("Stack")) == {"0: i32.const 5": "5 (0x5)"}


@pytest.mark.parametrize(("preload", "status"), [({}, 1), ({"env": "host.wat"}, 0)])
def test_the_tested_module_needs_its_imports(client, tmp_path, preload, status):
    (tmp_path / "a.wat").write_text('(import "env" "abort" (func)) (func (export "f") call 0)')
    (tmp_path / "host.wat").write_text('(func (export "abort"))')
    (tmp_path / "a.wast").write_text('(assert_return (invoke "f"))')
    options = {"preload": preload, "unknownImportsDefault": True, "noDebug": True}
    client.launch(tmp_path / "a.wast", cwd=str(tmp_path), **options)
    assert client.finish("configurationDone") == status


def test_the_module_beside_a_script_is_stepped_in_its_own_file(client, tmp_path):
    module = tmp_path / "a.wat"
    module.write_text("""(import "wasi_snapshot_preview1" "random_get"
        (func $random (param i32 i32) (result i32))) (memory (export "memory") 1)
      (func (export "roll") (drop (call $random (i32.const 0) (i32.const 8))))
      (func (export "f") (i64.load (i32.const 0))
        drop)""")
    (tmp_path / "a.wast").write_text('(invoke "roll") (assert_return (invoke "f"))')
    client.launch(tmp_path / "a.wast")
    assert client.break_at({"line": 1})[0]["source"]["name"] == "a.wast"
    client.path = str(module)
    client.break_at({"line": 5})
    assert client.go("configurationDone") == ("breakpoint", 4, 37)
    assert client.go("continue") == ("breakpoint", 5, 9)
    assert client.frames()[0]["source"]["path"] == str(module)
    (rolled,) = values(client.scope("Stack")).values()
    client.go("stepBack")
    assert client.evaluate("i64.load 0") == rolled != "0 (0x0)"


@pytest.mark.parametrize(
    ("text", "arguments", "reason"),
    [
        (SCRIPT, {}, "6 assertions, so `assertion` has to be from 0 to 5"),
        (SCRIPT, {"assertion": -1}, "from 0 to 5"),
        (SCRIPT, {"assertion": 3}, "`total → 111`: it runs no function"),
        (SCRIPT, {"assertion": 5}, "quoted or binary"),
        (SCRIPT, {"invoke": "add"}, "`invoke` is for a module"),
        (SCRIPT.replace("$twice (g", "$twyce (g"), {"assertion": 0}, "an error on line 11"),
        ('(assert_return (invoke "f"))', {}, "a.wat, the module has an error on line 1"),
    ],
    ids=range(7),
)
def test_what_cannot_start_says_why(client, script, text, arguments, reason):
    script.write_text(text, "utf-8", newline="")
    script.with_suffix(".wat").write_text('(func (export "f") i32.const 1)')
    assert reason in client.refusal("launch", program=str(script), **arguments)
