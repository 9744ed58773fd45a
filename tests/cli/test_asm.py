"""These fail if an upgrade of Wasmtime changes the format of its tables."""

import platform
import re

import pytest
import wasmtime

from tests.support.cli import run

TEXT = """(module (import "m" "log" (func $log (param i32)))
  (memory 1) (table 2 funcref) (elem (i32.const 0) $unused $pick) (data (i32.const 0) "a")
  (func $unused (export "unused") (param i32) (result i32) (loop (br 0)) unreachable)
  (func $pick (param $n i32) (result i32)
    (block (block (block (br_table 0 1 2 (local.get $n))) (return (i32.const 5)))
      (return (call_indirect (param i32) (result i32) (local.get $n) (local.get $n))))
    (i32.const 7))
  (func $main (export "main") (param $a i32) (param $b i32) (result i32)
    (call $log
      (i32.load (local.get $a)))
    (drop (memory.grow (i32.const 1)))
    (call $pick
      (i32.div_u (local.get $a) (local.get $b)))))"""


def output(*arguments, input=TEXT):
    result = run("asm", "-", *arguments, input=input)
    assert (result.exit_code, result.stderr) == (0, "")
    return result.stdout


def headings_of(text, wanted):
    """Returns the heading above each line that holds `wanted`."""
    runs = re.split(r"^;; ", text, flags=re.M)
    return [run.partition("\n")[0] for run in runs if wanted in run.partition("\n")[2]]


def test_traps_and_callees_stand_under_their_lines():
    shown = output("--func", "main")
    assert headings_of(shown, "memory out of bounds") == ["10: (i32.load (local.get $a)))"]
    assert headings_of(shown, ";; $log") == ["9: (call $log"]
    assert headings_of(shown, "memory_grow") == ["11: (drop (memory.grow (i32.const 1)))"]
    assert headings_of(shown, " $pick") == ["12: (call $pick"]
    assert {one[:3] for one in headings_of(shown, "integer division by zero")} == {"13:"}


def test_tables_of_many_blocks():
    stores = [f"(i32.store offset={4 * n} (local.get 0) (local.get 0))" for n in range(700)]
    shown = output(input="(memory 1) (func (param i32)\n" + "\n".join(stores) + ")")
    lines = [int(one.partition(":")[0]) for one in headings_of(shown, "memory out of bounds")]
    assert lines == list(range(2, 702))


def test_one_function_has_the_code_that_it_has_in_the_module():
    assert "\n".join(output("--func", name) for name in ("unused", "pick", "main")) == output()


def test_a_segment_has_the_place_that_it_has_in_the_module():
    init = "(func $init (memory.init 1 (i32.const 0) (i32.const 0) (i32.const 2)))"
    text = f'{TEXT[:-1]} (data "ab") {init})'
    assert output(input=text).endswith(output("--func", "init", input=text))


@pytest.mark.parametrize("use", ["", "(data.drop 0)"])
def test_a_global_has_the_place_that_it_has_in_the_module(use):
    text = f"""(type $box (struct (field funcref) (field anyref))) (data "ab")
      (func $a) (func $b) (func $c) (table 1 funcref (ref.func $c))
      (global $unused (ref $box) (struct.new $box (ref.func $a) (ref.null any)))
      (global $wide (mut v128) (v128.const i64x2 1 2))
      (global $inner (ref $box) (struct.new $box (ref.func $b) (ref.null any)))
      (global $outer (ref $box) (struct.new $box (ref.null func) (global.get $inner)))
      (global $count (mut i32) (i32.const 0)) (global $step i32 (i32.const 7))
      (func $get (result anyref) {use} (global.set $count (global.get $step)) global.get $outer)"""
    assert output(input=text).endswith(output("--func", "get", input=text))


def test_every_branch_has_its_label():
    shown = output("--func", "pick")
    assert (
        set(re.findall(r"^(L\d+):$", shown, re.M)) == set(re.findall(r" (L\d+)\b", shown)) != set()
    )
    if platform.machine().lower() in ("x86_64", "amd64"):
        assert re.findall(r"\.case +(\d)", shown) == ["0", "1", "2"]


def test_a_binary_has_offsets_for_lines():
    shown = output("--func", "main", input=bytes(wasmtime.wat2wasm(TEXT)))
    assert re.fullmatch(r"0x\w+: i32.load", *headings_of(shown, "memory out of bounds"))


def test_optimized_code():
    text = '(func $one (result i32) (i32.const 1)) (func (export "f") (result i32) (call $one))'
    assert " $one\n" in output(input=text) and " $one\n" not in output("-O", input=text)


def test_nothing_is_run():
    assert "trap: unreachable" in output(input="(func $f unreachable) (start $f)")


@pytest.mark.parametrize("selection", [[], ["--func", "0"]])
def test_what_wasmtime_lacks_is_named(selection):
    result = run("asm", "-", *selection, input="(func try catch_all end)")
    assert result.exit_code == 2 and "Wasmtime cannot compile" in result.stderr
    assert "legacy" in result.stderr
