"""Inlining, signatures, equal functions and what calls are known to do."""

import random

import pytest

from tests.optimizer.behaviour import assert_same_behaviour
from tests.optimizer.support import check_module, optimize
from tests.support.modules import build
from wat_lsp.binary.writer import write_module
from wat_lsp.optimizer import program
from wat_lsp.optimizer.fates import Fate, Removal
from wat_lsp.optimizer.module_passes.signatures import TRIMMED

TAKE = '(import "host" "take" (func $take (param i32)))'
# Long enough that a second copy never pays.
WORK = "(call $take (local.get 0))" * 8


def test_a_function_with_one_call_is_inlined():
    result = check_module(
        """(func $double (param i32) (result i32) (i32.shl (local.get 0) (i32.const 1)))
           (func $main (export "main") (param i32) (result i32) (call $double (local.get 0)))""",
        '(func (export "main") (param i32) (result i32) (i32.shl (local.get 0) (i32.const 1)))',
    )
    assert result.fates == {0: Removal(Fate.INLINED, "$main")}
    assert result.new_index == [-1, 0]


def test_inlined_locals_start_as_zero_in_each_turn_of_a_loop():
    check_module(
        f"""{TAKE} (func $count (local i32)
              (loop (br_if 0 (i32.load (local.tee 0 (i32.add (local.get 0) (i32.const 4)))))))
            (memory 1) (func (export "main") (param i32) (loop (call $count) (br 0)))""",
        """(memory 1) (func (export "main") (param i32) (loop (local.set 0 (i32.const 0))
             (loop (br_if 0 (i32.load (local.tee 0 (i32.add (local.get 0) (i32.const 4))))))
             (br 0)))""",
    )


def test_inlining_that_would_grow_the_module_is_not_kept():
    result = check_module(
        f"""{TAKE} (func $work (param i32) {WORK})
            (func (export "main") (param i32) (call $work (local.get 0)) (call $work
              (i32.const 1)))"""
    )
    assert result.fates == {}


def test_a_function_that_makes_a_tail_call_is_not_inlined():
    check_module(
        f"""{TAKE} (func $last (param i32) (return_call $take (local.get 0)))
            (func (export "main") (param i32) (call $last (local.get 0)) (call $take
              (local.get 0)))"""
    )


def test_unused_and_constant_parameters_and_dropped_results_go():
    check_module(
        f"""{TAKE} (func $work (param i32 i32 f32) (result i32) {WORK} (call $take
          (local.get 1)) (i32.const 0))
            (func (export "main") (param i32)
              (drop (call $work (local.get 0) (i32.const 5) (f32.const 1)))
              (drop (call $work (i32.const 1) (i32.const 5) (f32.const 2))))""",
        f"""{TAKE} (func $work (param i32) {WORK} (call $take (i32.const 5)))
            (func (export "main") (param i32) (call $work (local.get 0)) (call $work
              (i32.const 1)))""",
    )


def test_equal_functions_are_merged():
    result = check_module(
        f'{TAKE} (func $a (export "a") (param i32) {WORK}) (func (export "b") '
        f"(param i32) nop {WORK})",
        f'{TAKE} (func (export "a") (export "b") (param i32) {WORK})',
    )
    assert result.fates == {2: Removal(Fate.MERGED, "it is the same as $a")}


@pytest.mark.parametrize(
    ("kind", "operator", "left", "right", "merges"),
    [
        ("i32", "add", "(local.get 0)", "(i32.clz (local.get 1))", True),
        ("i64", "xor", "(local.get 0)", "(i64.load (i32.const 8))", True),
        ("i32", "sub", "(local.get 0)", "(local.get 1)", False),
        ("f32", "add", "(local.get 0)", "(local.get 1)", False),
        ("i32", "add", "(call $next)", "(i32.load (i32.const 8))", False),
        (
            "i32",
            "add",
            "(i32.div_u (local.get 0) (local.get 1))",
            "(i32.load (local.get 1))",
            False,
        ),
    ],
)
def test_functions_that_differ_in_the_order_of_operands(kind, operator, left, right, merges):
    func = f'(func (export "{{}}") (param {kind} {kind}) (result {kind}) ({kind}.{operator} {{}}))'
    result = optimize(
        build(
            '(import "host" "next" (func $next (result i32))) (memory (export "memory") 1)'
            + func.format("a", left + right)
            + func.format("b", right + left)
        )
    )
    assert (result.new_index[2] == -1) == merges and not result.notices


def test_a_call_without_effects_is_dropped_but_not_one_that_may_never_end():
    square = '(func $f (export "f") (param i32) (result i32) (i32.mul (local.get 0) (local.get 0)))'
    caller = '(func (export "main") (param i32) (drop (call $f (local.get 0))))'
    check_module(square + caller, square + '(func (export "main") (param i32))')
    check_module(
        square.replace(
            "(i32.mul (local.get 0) (local.get 0))",
            "(call $f (i32.clz (i32.ctz (call $f (local.get 0)))))",
        )
        + caller
    )


def test_a_caller_is_copied_once_for_all_that_goes_in_without_a_trial(monkeypatch):
    monkeypatch.setattr(program, "_TRIAL_BUDGET", 0)
    monkeypatch.setattr(program, "_COPYING_BUDGET", 0)  # which the first copy uses up
    calls = [f"(call $take (i32.const {n}))" for n in range(20)]
    callees = "".join(f"(func $f{n} {call})" for n, call in enumerate(calls))
    main = "".join(f"(call $f{n})" for n in range(20))
    check_module(
        f'{TAKE} {callees} (func (export "main") {main})',
        f'{TAKE} (func (export "main") {"".join(calls)})',
    )


@pytest.mark.parametrize("seed", range(10))
def test_inlining_without_trials_keeps_the_behaviour(monkeypatch, seed):
    """Each function is called once, by any earlier one, so callers wait to be inlined too."""
    monkeypatch.setattr(program, "_TRIAL_BUDGET", 0)
    generator = random.Random(seed)
    log = "(call $log (i32.add (local.get 0) (i32.const {})))"
    bodies = [log.format(n) * generator.randint(1, 4) for n in range(20)]
    for n in range(1, 20):
        bodies[generator.randrange(n)] += f"(call $f{n} (i32.mul (local.get 0) (i32.const {n})))"
    text = '(import "host" "log" (func $log (param i32))) (export "f" (func $f0))' + "".join(
        f"(func $f{n} (param i32) {body})" for n, body in enumerate(bodies)
    )
    assert assert_same_behaviour(write_module(build(text)))
    assert len(optimize(build(text)).fates) == 19


def test_a_function_that_only_hands_on_its_arguments_gives_way_to_its_callee():
    host = '(import "host" "take" (func $take (param i32 i32)))'
    body = "(param i32 i32)" + " (call $take (local.get 0) (local.get 1))" * 3
    wrapper = '(func (export "b") (param i32 i32) (call {} (local.get {}) (local.get {})))'
    callee = f'{host} (func $a (export "a") {body})'
    check_module(callee + wrapper.format("$a", 0, 1), f'{callee} (export "b" (func $a))')
    check_module(callee + wrapper.format("$a", 1, 0))
    check_module(host + wrapper.format("$take", 0, 1))


def test_a_trial_goes_on_after_the_callee_has_grown():
    host = '(import "host" "point" (func $point (param f64 f64 f64)))'
    point = "(call $point (local.get 3) (local.get 2) (local.get 1))"
    callee = f"(func $f (param i32 f64 f64 f64) {WORK * 2} {point})"
    call = "(call $f (local.get 0) (f64.const 0.123) (f64.const 4.567) (f64.const 8.901))"
    callers = [f'(func (export "{n}") (param i32) {WORK * n} {call})' for n in range(3, 7)]
    result = optimize(build(f"(module {TAKE} {host} {callee} {' '.join(callers)})"))
    assert result.savings[TRIMMED] > 0
