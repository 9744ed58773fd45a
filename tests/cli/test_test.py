import json
import signal
import subprocess
import sys

import pytest

from tests.support.cli import PROGRAM, run
from tests.support.outside import PROJECT

MODULE = """;; é😀
(func (export "div") (param i32 i32) (result i32)
\t(i32.div_s (local.get 0) (local.get 1)))
"""
PASSES = '(assert_return (invoke "div" (i32.const 4) (i32.const 2)) (i32.const 2))\n'
FAILS = PASSES.replace("const 4", "const 6")
TRAPS = PASSES.replace("const 2", "const 0", 1)


def test_the_examples_pass():
    result = run("test", PROJECT / "examples")
    assert (result.exit_code, result.stdout, result.stderr) == (0, "", "3 passed in 1 script\n")


@pytest.mark.parametrize("path", ["a.wast", "a.wat", "."])
def test_a_failure_shows_expected_and_got(put, path):
    put("a.wat", MODULE)
    put("a.wast", PASSES + FAILS)
    result = run("test", path)
    assert result.stdout.splitlines()[:2] == [
        "error[assertion-failed]: div(6, 2): expected (i32.const 2), got (i32.const 3)",
        " --> a.wast:2:1",
    ]
    assert (result.exit_code, result.stderr) == (1, "1 passed, 1 failed in 1 script\n")


@pytest.mark.parametrize(
    ("format", "shown"),
    [
        ("text", " ::: a.wat:3:3\n  |\n3 |     (i32.div_s "),
        ("concise", "got a trap: integer divide by zero, at a.wat:3:3\n"),
        ("github", "got a trap: integer divide by zero, at a.wat:3:3\n"),
        ("json", '"related": [{"file": "a.wat", "line": 3, "column": 3,'),
    ],
)
def test_a_trap_points_into_the_tested_file(put, format, shown):
    put("a.wat", MODULE.replace("\n", "\r\n").encode("utf-8-sig"))
    put("a.wast", TRAPS.encode("utf-8-sig"))
    assert shown in run("test", "--format", format, "a.wast").stdout


def test_errors_are_reported_in_their_own_file(put):
    put("a.wat", MODULE.replace("i32.div_s", "i32.div_x"))
    put("a.wast", PASSES)
    put("b.wast", b"\xff")
    put("c.wast", f"(module {MODULE}) {PASSES}")
    put("c.wat", "ignored")
    result = run("test", "--format", "json", ".")
    found = [(one["file"], one["code"]) for one in json.loads(result.stdout)]
    assert found == [("a.wat", "unknown-instruction"), ("b.wast", "not-utf8")]
    assert (result.exit_code, result.stderr) == (1, "1 passed, 1 not run, 2 errors in 3 scripts\n")


def test_standard_input_is_a_script():
    assert run("test", "-", input=f"(module {MODULE}) {FAILS}").exit_code == 1


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["a.wat"], "write its assertions in a.wast"),
        (["."], "holds no .wast file"),
        (["b.wast"], "cannot read"),
        (["a.wat", "--timeout", "0"], "--timeout"),
    ],
)
def test_nothing_to_run_is_no_success(put, arguments, said):
    put("a.wat", MODULE)
    result = run("test", *arguments)
    assert result.exit_code == 2
    assert said in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_an_interrupt_names_the_command(put):
    printer = '(import "spectest" "print_i32" (func $print (param i32)))'
    put("a.wat", f'{printer} (func (export "f") (call $print (i32.const 1)) (loop br 0))')
    put("a.wast", '\n(invoke "f")')
    with subprocess.Popen([*PROGRAM, "test", "a.wast"], stderr=subprocess.PIPE, text=True) as child:
        try:
            assert child.stderr.readline() == "1 : i32\n"
        finally:
            child.send_signal(signal.SIGINT)
        assert "a.wast:2:1: interrupted in this command" in child.stderr.read()
    assert child.returncode == 130


def test_imports_are_preloaded_and_the_cap_is_raised(put):
    put("a.wast", '(assert_return (invoke "grow") (i32.const 0))')
    put("host.wat", '(global (export "pages") i32 (i32.const 16385))')
    text = """(import "env" "pages" (global i32)) (memory 0)
      (func (export "grow") (result i32) (memory.grow (global.get 0)))"""
    put("a.wat", text)
    assert "export it from env.wat" in run("test", "a.wast").stdout
    flags = ["a.wast", "--preload", "env=host.wat"]
    assert "`-W max-memory-size=BYTES` raises it" in run("test", *flags).stderr
    assert run("test", *flags, "-W", f"max-memory-size={2 << 30}").exit_code == 0
    assert run("test", "a.wast", "-W", "unknown-imports-default").exit_code == 2
    assert run("test", "a.wast", "--preload", "env=gone.wat").exit_code == 2
