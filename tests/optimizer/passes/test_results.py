import pytest

from tests.optimizer.support import check, on_tree
from wat_lsp.optimizer.passes.jumps import prefer_branches
from wat_lsp.optimizer.passes.results import leave_with_result, set_inside_ifs

X = "(local.get $x)"
Y = "(local.get $y)"


def test_the_way_out_of_a_loop_carries_the_result():
    loop = "(result i32) (loop (if (i32.lt_u {} {}) (then (call $effect) (br 1)))) {}"
    leave = f"(drop (br_if 1 {X} (i32.ge_u {X} {Y})))"
    after = f"(result i32) (loop {leave} (call $effect) (br 0)) unreachable"
    check(on_tree(leave_with_result), loop.format(X, Y, X), after)
    check(on_tree(leave_with_result), loop.format("(local.tee $x (call $give))", Y, X))


def test_the_only_way_out_of_a_block_carries_the_result():
    block = "(result i32) (block (loop (call $effect) {} (br 0))) {}"
    after = block.format(f"(drop (br_if 2 {X} {Y}))", "unreachable")
    check(on_tree(leave_with_result), block.format(f"(br_if 1 {Y})", X), after)
    check(on_tree(leave_with_result), block.format(f"(br_if 1 {Y}) (br_if 1 {X})", X))


@pytest.mark.parametrize(
    ("arms", "condition"),
    [(f"(then (call $give)) (else {X})", Y), (f"(then {X}) (else (call $give))", f"(i32.eqz {Y})")],
)
def test_an_arm_that_gives_a_local_its_own_value_goes(arms, condition):
    choice = f"(if (result i32) {Y} {arms})"
    after = f"(if {condition} (then (local.set $x (call $give))))"
    check(on_tree(set_inside_ifs), f"(local.set $x {choice})", after)
    check(on_tree(set_inside_ifs), f"(drop (local.tee $x {choice}))", f"{after} (drop {X})")
    check(on_tree(set_inside_ifs), f"(local.set $y {choice})")


def test_a_branch_carries_two_results():
    before = f"(result i32 i32) (if {X} (then (return {X} {Y}))) (call $pair)"
    after = f"(result i32 i32) (br_if 0 {X} {Y} {X}) drop drop (call $pair)"
    check(on_tree(prefer_branches), before, after)
