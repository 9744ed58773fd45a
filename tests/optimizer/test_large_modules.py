"""What only a large module goes through, tried on small ones by lowering the thresholds."""

import json
import os
import tracemalloc

import pytest

from tests.optimizer.behaviour import GENERATORS, assert_same_behaviour
from tests.optimizer.programs import random_program
from tests.optimizer.support import optimize, optimize_binary
from tests.support.cli import run
from tests.support.modules import build
from wat_lsp.binary.reader import read_module
from wat_lsp.binary.writer import write_module
from wat_lsp.optimizer import program, workers
from wat_lsp.optimizer.packing import pack, unpack
from wat_lsp.system import sharing


@pytest.fixture
def all_are_large(monkeypatch):
    monkeypatch.setattr(program, "_LARGE", 0)


@pytest.mark.parametrize("kind", ["alias-echoes", "reference-echoes"])
def test_behaviour_stays_on_rough_and_on_optimized_code(all_are_large, kind):
    binaries = [GENERATORS[kind](seed) for seed in range(3)]
    assert sum(assert_same_behaviour(binary) for binary in binaries) > 0
    assert sum(assert_same_behaviour(optimize_binary(binary)) for binary in binaries) > 0


def test_a_rough_function_still_gets_every_pass(all_are_large):
    module = build(
        """(func (export "f") (result i32) (local $a i32) (local $b i32)
             (local.set $a (i32.const 6)) (local.set $b (i32.add (local.get $a) (i32.const 1)))
             (i32.mul (local.get $a) (local.get $b)))"""
    )
    (func,) = optimize(module).module.funcs
    assert [(each.op.name, each.value) for each in func.body.instrs[:-1]] == [("i32.const", 42)]


@pytest.mark.parametrize(
    "arguments",
    ["build -O -o -", "build -O --names -o -", "build -O -g -o -", "size --json --wasm-opt none"],
)
def test_one_core_and_many_give_the_same(all_are_large, monkeypatch, tmp_path, arguments):
    source = tmp_path / "a.wat"
    named = '(func (export "n") (param $p (@name "the p") i32) (result i32) (local.get $p))'
    source.write_text(random_program(3).rstrip().removesuffix(")") + named + ")")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0}, raising=False)
    alone = run(*arguments.split(), source)
    assert alone.exit_code == 0
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    monkeypatch.setattr(sharing, "SMALLEST_SHARE", 8)
    monkeypatch.setattr(workers, "SMALLEST_SHARE", 1)
    assert run(*arguments.split(), source).stdout_bytes == alone.stdout_bytes
    if "--json" in arguments:
        assert json.loads(alone.stdout)[0]["optimized"] > 0


def test_a_packed_body_keeps_its_names_hints_and_positions():
    module = build(
        """(func (param $p i32) (local $l i64)
             (block $out (@metadata.code.branch_hint "\\01") (br_if $out (local.get $p))))"""
    )

    def facts(body):
        code = [(one.op, one.start, one.end, one.hint, one.detail.label) for one in body.instrs]
        return body.locals, body.local_names, code

    body = module.funcs[0].body
    assert facts(unpack(pack(module, body, True), module.types)) == facts(body)


def test_functions_wait_as_bytes():
    steps = 1000
    text = f"(func (param i32) {'(local.set 0 (i32.clz (local.get 0)))' * steps})"
    module, _ = read_module(write_module(build(text * 4)))
    tracemalloc.start()
    try:
        held = program.Program(module, set())
        memory, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert memory < 20 * held.length(held.functions)
