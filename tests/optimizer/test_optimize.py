import os

import pytest
import wasmtime

from tests.optimizer.behaviour import GENERATORS, assert_same_behaviour, smith_module
from tests.optimizer.programs import random_program
from tests.optimizer.reference_programs import reference_program
from tests.optimizer.support import optimize
from tests.support.modules import build
from wat_lsp.binary.writer import write_body, write_module
from wat_lsp.optimizer import workers
from wat_lsp.optimizer.optimize import optimize_function, optimize_module
from wat_lsp.optimizer.sharing.outline import OUTLINED
from wat_lsp.system.cores import CAN_FORK

BATCH = 25
DEPTH = 10_000


@pytest.mark.corpus
@pytest.mark.parametrize("first", range(0, 200, BATCH))
def test_smith_modules_behave_the_same(first):
    seeds = range(first, first + BATCH)
    assert sum(assert_same_behaviour(smith_module(seed)) for seed in seeds) > 0


@pytest.mark.corpus
@pytest.mark.parametrize("first", range(0, 400, BATCH))
def test_random_programs_behave_the_same(first):
    programs = [wasmtime.wat2wasm(random_program(seed)) for seed in range(first, first + BATCH)]
    assert sum(assert_same_behaviour(bytes(program)) for program in programs) > BATCH


@pytest.mark.corpus
@pytest.mark.parametrize("first", range(0, 200, BATCH))
def test_programs_with_references_behave_the_same(first):
    seeds = range(first, first + BATCH)
    programs = [wasmtime.wat2wasm(reference_program(seed)) for seed in seeds]
    assert sum(assert_same_behaviour(bytes(program)) for program in programs) > BATCH


@pytest.mark.parametrize(
    "kind",
    [
        "objects",
        "fields",
        "idioms",
        "stacks",
        "twins",
        "aliases",
        "alias-echoes",
        "reference-echoes",
    ],
)
def test_varied_programs_behave_the_same(kind):
    assert sum(assert_same_behaviour(GENERATORS[kind](seed)) for seed in range(8)) > 0


@pytest.mark.corpus
@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("block ", "(br_if 0 (call $give)) end (drop (call $give)) "),
        ("loop (br_if 1 (call $give)) ", "end "),
        ("call $give if ", "else (local.set 0 (call $give)) end "),
        ("(if (call $give) (then (drop (call $give)) return)) ", ""),
        ("(local.set 0 (i32.xor (local.get 0) (call $give))) ", ""),
        ("call $give ", "local.set 0 "),
    ],
)
def test_depth_takes_no_recursion(opening, closing):
    module = build(
        f"""(module (import "host" "give" (func $give (result i32)))
            (func (export "f") (param i32) {opening * DEPTH} {closing * DEPTH}
              (if (local.get 0) (then unreachable))))"""
    )
    result = optimize(module)
    assert len(write_module(result.module, True)) + result.savings.get(OUTLINED, 0) > DEPTH


@pytest.fixture
def small_shares(monkeypatch):
    monkeypatch.setattr(workers, "SMALLEST_SHARE", 1)


@pytest.mark.parametrize("seed", range(8))
def test_the_output_does_not_depend_on_the_workers(small_shares, seed):
    def outcome(jobs):
        result = optimize(build(random_program(seed)), jobs)
        bodies = [func.body for func in result.module.funcs if func.body]
        places = [instr.start for body in bodies for instr in body.instrs]
        return write_module(result.module, True, names=True), places, result.savings, result.fates

    assert outcome(1) == outcome(2) == outcome(3)


MANY = "".join(f'(func (export "{n}") (result i32) nop (i32.const {n}))' for n in range(6))


def test_progress_rises_to_the_total():
    reports = []
    optimize_module(build(MANY), progress=lambda done, total: reports.append(done / total))
    assert len(reports) > 2
    assert reports == sorted(reports)
    assert reports[-1] == 1


@pytest.mark.skipif(not CAN_FORK, reason="needs fork")
def test_cancelling_leaves_no_worker(small_shares, monkeypatch):
    children = []
    fork = os.fork
    monkeypatch.setattr(os, "fork", lambda: children.append(fork()) or children[-1])

    def cancel(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        optimize_module(build(MANY), 3, cancel)
    assert len(children) >= 3
    for child in children:
        with pytest.raises(ChildProcessError):
            os.waitpid(child, os.WNOHANG)


def test_a_dead_workers_share_is_still_done(small_shares, monkeypatch):
    expected = write_module(optimize_module(build(MANY)).module)
    parent, do_batch = os.getpid(), workers._do_batch
    monkeypatch.setattr(
        workers, "_do_batch", lambda *job: do_batch(*job) if os.getpid() == parent else os._exit(9)
    )
    assert write_module(optimize_module(build(MANY), 2).module) == expected


def test_one_function_needs_no_other_and_changes_nothing():
    module = build(
        "(func $other) (func (result i32) (call $other) (i32.add (i32.const 1) (i32.const 2)))"
    )
    module.funcs[0].body = None
    func = module.funcs[1]
    before = write_body(func, func.body)
    optimized = optimize_function(module, func, func.body)
    assert [instr.op.name for instr in optimized.instrs] == ["call", "i32.const", "end"]
    assert write_body(func, func.body) == before


def test_instructions_keep_their_source_even_when_inlined():
    text = """(func $half (param i32) (result i32) (i32.div_s (local.get 0) (i32.const 2)))
              (func (export "f") (param i32) (result i32) (i32.clz (call $half (local.get 0))))"""
    (func,) = optimize(build(text)).module.funcs
    origin = func.span.origin.offset
    sources = [text[origin + instr.start : origin + instr.end] for instr in func.body.instrs]
    assert sources[1:] == ["i32.const 2", "i32.div_s", "i32.clz", ")"]


def test_a_branch_hint_turns_with_its_condition():
    module = build(
        """(func $f (export "f") (param i32)
             (@metadata.code.branch_hint "\\01")
             (if (local.get 0) (then) (else (call $f (i32.const 0))))
             (call $f (i32.const 1)))"""
    )
    instrs = optimize(module).module.funcs[0].body.instrs
    assert [(instr.op.name, instr.hint) for instr in instrs[1:3]] == [("i32.eqz", -1), ("if", 0)]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("(local.set $old (global.get $a)) (global.set $b (i32.const 99)) (local.get $old)", 1),
        ("(local.set $old (global.get $a)) (call $set_b) (local.get $old)", 1),
        ("(global.set $a (i32.const 5)) (global.set $b (i32.const 99)) (global.get $a)", 99),
        (
            "(local.set $old (i32.load $m (i32.const 0)))"
            "(i32.store $n (i32.const 0) (i32.const 9)) (local.get $old)",
            0,
        ),
    ],
)
def test_two_imports_may_be_one_item(body, expected):
    text = f"""(import "h" "g" (global $a (mut i32))) (import "h" "other" (global $b (mut i32)))
      (import "h" "m" (memory $m 1)) (import "h" "n" (memory $n 1))
      (func $set_b (export "set") (global.set $b (i32.const 99)))
      (func (export "f") (result i32) (local $old i32) {body})"""
    store = wasmtime.Store()
    linker = wasmtime.Linker(store.engine)
    host = '(global (export "g") (export "other") (mut i32) (i32.const 1))'
    host += '(memory (export "m") (export "n") 1)'
    linker.define_instance(
        store, "h", linker.instantiate(store, wasmtime.Module(store.engine, f"(module {host})"))
    )
    binary = write_module(optimize_module(build(text)).module)
    instance = linker.instantiate(store, wasmtime.Module(store.engine, binary))
    assert instance.exports(store)["f"](store) == expected
