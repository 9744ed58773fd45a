import pytest

from tests.optimizer.support import check, on_code, on_tree
from wat_lsp.optimizer.passes.loops import rotate_loops, step_early, step_first

STEP = "(call $effect) (local.set $x (i32.add (local.get $x) (i32.const 1)))"
BELOW = "(i32.lt_u (local.get $x) (i32.const 9))"
DONE = "(i32.ge_u (local.get $x) (i32.const 9))"
START = "(local.set $x (i32.const {}))"


@pytest.mark.parametrize(
    ("loop", "rotated"),
    [
        (f"(loop (if {BELOW} (then {STEP} (br 1))))", f"(loop (block {STEP} (br_if 1 {BELOW})))"),
        (f"(loop (br_if 1 {DONE}) {STEP} (br 0))", f"(loop {STEP} (br_if 0 {BELOW}) (br 1))"),
    ],
)
def test_only_a_loop_that_is_sure_to_be_entered_tests_last(loop, rotated):
    check(on_tree(rotate_loops), START.format(0) + loop, START.format(0) + rotated)
    check(on_tree(rotate_loops), START.format(9) + loop)
    check(on_tree(rotate_loops), loop)


def test_a_loop_with_another_way_round_stays():
    loop = f"(loop (br_if 1 {DONE}) {STEP} (br_if 0 (call $give)) (call $effect) (br 0))"
    check(on_tree(rotate_loops), START.format(0) + loop)


def test_a_counter_steps_where_it_is_first_read():
    step = "(i32.add (local.get $x) (i32.const 1))"
    loop = "(loop (if (i32.lt_u {} (local.get $y)) (then {} (br 1))))"
    before = loop.format("(local.get $x)", STEP)
    after = loop.format(f"(local.tee $x {step})", "(call $effect)")
    check(on_code(step_first), START.format(0) + before, START.format(-1) + after)
    check(on_code(step_first), before)
    check(on_code(step_first), f"{START.format(0)} (br_if 0 (call $give)) {before}")


@pytest.mark.parametrize(("use", "adjusted"), [("add", 7), ("sub", 9), ("ne", 9), ("lt_u", None)])
def test_a_counter_steps_at_its_last_read_if_a_constant_makes_up_for_it(use, adjusted):
    code = "(global.set $g (i32.{} {} (i32.const {}))) {}"
    step = "(local.{} $x (i32.add (local.get $x) (i32.const 1)))"
    before = code.format(use, "(local.get $x)", 8, step.format("set"))
    after = adjusted and code.format(use, step.format("tee"), adjusted, "")
    check(on_code(step_early), before, after)
