"""Calls whose callee or result is known, and signatures that are fitted without a trial."""

import pytest

from tests.optimizer.behaviour import GENERATORS, assert_same_behaviour
from tests.optimizer.support import check_module, optimize
from tests.support.modules import build
from wat_lsp.optimizer import program

GIVE = '(import "host" "give" (func $give (result i32)))'
SLOT = "(elem (i32.const 0) $give)"
CALLER = '(func (export "f") (result i32) (call_indirect (result i32) (i32.const {})))'
POWER = """(func $power (export "power") (param i32) (result i32) (local i32)
  (local.set 1 (i32.const 1))
  (loop (result i32) (local.tee 1 (i32.mul (local.get 1) (i32.const 3)))
    (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1))))))"""


def test_a_constant_slot_of_a_private_table_is_called_directly():
    check_module(
        f"{GIVE} (table 2 funcref) {SLOT} {CALLER.format(0)}",
        f'{GIVE} (func (export "f") (result i32) (call $give))',
    )


@pytest.mark.parametrize(
    "fields",
    [
        f"(table 2 funcref) {CALLER.format(1)}",
        f'(table (export "t") 2 funcref) {CALLER.format(0)}',
        f'(import "host" "t" (table 2 funcref)) {CALLER.format(0)}',
        f"""(table 2 funcref) {CALLER.format(0)}
            (func (export "g") (table.set (i32.const 0) (ref.null func)))""",
        '(table 2 funcref) (func (export "f") (call_indirect (i32.const 0)))',
    ],
)
def test_a_slot_that_may_change_or_trap_is_not(fields):
    check_module(f"{GIVE} {fields} {SLOT}")


def test_a_call_on_constants_becomes_its_result_unless_it_takes_long():
    caller = '(func (export "f") (result i32) {})'
    call = "(call $power (i32.const {}))"
    check_module(POWER + caller.format(call.format(4)), POWER + caller.format("(i32.const 81)"))
    check_module(POWER + caller.format(call.format(0)))


def test_a_global_that_only_another_holds_moves_into_it():
    pair = "(type $pair (struct (field anyref) (field anyref)))"
    shared = "(global $twice anyref (struct.new_default $pair))"
    both = "(struct.new $pair (global.get $twice) (global.get $twice))"
    outer = '(global (export "g") anyref (struct.new $pair {} (ref.null any)))'
    check_module(
        f"{pair} {shared} (global $once anyref {both}) {outer.format('(global.get $once)')}",
        f"{pair} {shared} {outer.format(both)}",
    )


@pytest.mark.parametrize("kind", ["programs", "references", "objects"])
def test_changes_without_trials_keep_the_behaviour(monkeypatch, kind):
    monkeypatch.setattr(program, "_TRIAL_BUDGET", 0)
    assert sum(assert_same_behaviour(GENERATORS[kind](seed)) for seed in range(10)) > 0


def test_a_function_whose_calls_became_results_is_not_said_to_be_unreached():
    power = POWER.replace('(export "power")', "")
    result = check_module(
        f'{power} (func (export "f") (result i32) (call $power (i32.const 4)))',
        '(func (export "f") (result i32) (i32.const 81))',
    )
    assert str(result.fates[0]) == "removed: the calls that led to it became their results"


@pytest.mark.parametrize(("last", "is_flag"), [(0, True), (2, False)])
def test_a_call_that_gives_a_flag_needs_no_comparison(last, is_flag):
    module = f"""(import "host" "give" (func $give (result i32)))
      (func $test (export "test") (result i32)
        (if (call $give) (then (return (i32.eqz (call $give))))) (i32.const {last}))
      (func (export "f") (result i32) {{}})"""
    compared = module.format("(i32.eq (call $test) (i32.const 1))")
    result = optimize(build(f"(module {compared})"))
    names = [instr.op.name for instr in result.module.funcs[-1].read_body().instrs]
    assert ("i32.eq" not in names) == is_flag
