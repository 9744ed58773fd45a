"""A large module's functions are shared among cores and stay packed, with the same results."""

import pytest
import wasmtime

from tests.support.cli import run
from wat_lsp.binary.reader import read_module
from wat_lsp.binary.writer import write_module
from wat_lsp.printing.module import print_text
from wat_lsp.system import sharing

FUNCTIONS = """
(memory 1) (data $d "a") (table 1 funcref)
(func $named (param $p i32) (result i32) (local $l i32)
  (block $unused (block $out (@metadata.code.branch_hint "\\01") (br_if $out (local.get $p))))
  (local.set $l (i32.const -5)) (local.get $l))
(func $data (data.drop $d))
(func $implicit (call_indirect (param f64) (f64.const 1) (i32.const 0)))
(func $last (export "f") (drop (call $named (i32.const 1))))
"""
INPUTS = {
    "valid.wat": FUNCTIONS,
    "numbered.wat": FUNCTIONS + "(func (call_indirect (type 2) (f64.const 1) (i32.const 0)))",
    "invalid.wat": FUNCTIONS + "(func i32.add)",
    "valid.wasm": bytes(wasmtime.wat2wasm(FUNCTIONS)),
    "invalid.wasm": bytes(wasmtime.wat2wasm(FUNCTIONS + "(func i32.add)")),
}
COMMANDS = [
    "check", "print", "print --fold --offsets", "stackir --annotate", "mir -O",
    "build -o - --names", "build -o - --names --optimize-stack-ir", "build -o - -O",
]  # fmt: skip


@pytest.mark.parametrize("name", INPUTS)
def test_sharing_changes_no_output(put, monkeypatch, name):
    path = put(name, INPUTS[name])

    def outputs():
        results = [run(*command.split(), path) for command in COMMANDS]
        return [(one.exit_code, one.stdout_bytes, one.stderr) for one in results]

    alone = outputs()
    assert {status for status, _, _ in alone} == {1 if "invalid" in name else 0}
    monkeypatch.setattr(sharing, "SMALLEST_SHARE", 1)
    monkeypatch.setattr(sharing, "available_jobs", lambda: 2)
    assert outputs() == alone


def test_sharing_changes_nothing_that_leads_back_to_a_text(put, monkeypatch, tmp_path):
    fields = "(type $s (struct (field $x i32))) (func (param $r (ref $s)) {} drop)"
    old = put("old.wat", FUNCTIONS + fields.format("(struct.get $s $x (local.get $r))"))
    new = put("new.wat", FUNCTIONS + fields.format("(local.get $r)"))
    built = tmp_path / "old.wasm"

    def outputs():
        assert run("build", "-g", "--source-map", old, "-o", str(built)).exit_code == 0
        located = run("locate", old, *map(hex, range(100, 140))).stdout
        assert "$named" in located
        differences = run("diff", old, new).stdout
        assert "struct.get $s" in differences
        return built.read_bytes(), built.with_suffix(".wasm.map").read_bytes(), located, differences

    alone = outputs()
    monkeypatch.setattr(sharing, "SMALLEST_SHARE", 1)
    monkeypatch.setattr(sharing, "available_jobs", lambda: 2)
    assert outputs() == alone


def test_going_through_a_binary_leaves_its_valid_bodies_packed():
    valid = read_module(INPUTS["valid.wasm"])[0]
    print_text(valid, fold=True)
    write_module(valid, optimize_stack_ir=True, names=True)
    assert all(func.packed for func in valid.funcs)
    invalid = read_module(INPUTS["invalid.wasm"])[0]
    assert [func.packed is None for func in invalid.funcs] == [False] * 4 + [True]


def test_a_fault_in_a_body_is_reported_before_one_in_a_later_section():
    binary = bytes(wasmtime.wat2wasm("(func nop)")).replace(b"\1\x0b", b"\xff\x0b") + b"\x7f"
    (error,) = read_module(binary)[1]
    assert error.message == "illegal opcode 0xff (at offset 0x17)"


def test_repeats_are_found_alike_on_several_cores(put, monkeypatch):
    work = " ".join(f"(call 0 (i32.mul (local.get 0) (i32.const {n}777)))" for n in range(1, 5))
    functions = [
        f'(func (export "{name}") (param i32) {work} (call 0 (i32.{name} (local.get 0))))'
        for name in ("clz", "ctz", "popcnt", "eqz")
    ]
    path = put("a.wat", '(import "host" "log" (func (param i32)))' + "".join(functions))
    alone = run("build", "-O", path, "-o", "-").stdout_bytes
    assert len(read_module(alone)[0].funcs) == 6  # with one for the work
    monkeypatch.setattr(sharing, "SMALLEST_SHARE", 1)
    monkeypatch.setattr(sharing, "available_jobs", lambda: 2)
    assert run("build", "-O", path, "-o", "-").stdout_bytes == alone
