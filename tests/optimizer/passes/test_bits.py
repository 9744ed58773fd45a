import pytest

from tests.optimizer.support import check, on_tree
from wat_lsp.optimizer.passes.bit_counts import count_zeros
from wat_lsp.optimizer.passes.known_bits import narrow_locals, offset_aligned_addresses


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("i32.const 1 i32.and drop", "i32.ctz i32.eqz drop"),
        ("i32.const 0 i32.lt_s drop", "i32.clz i32.eqz drop"),
        ("i32.const 0 i32.ge_s br_if 0", "i32.clz br_if 0"),
        ("i32.const 0 i32.ge_s drop", None),
        ("i32.const 0 i32.gt_s br_if 0", None),
    ],
)
def test_counting_zeros_tests_an_outermost_bit(before, after):
    check(on_tree(count_zeros), f"local.get $x {before}", after and f"local.get $x {after}")


def test_a_local_that_only_holds_flags_needs_no_comparison():
    code = "(local i32) (local.set 3 {}) (call $take {})"
    flag, is_one = "(i32.eqz (call $give))", "(i32.ne (local.get 3) (i32.const 1))"
    check(
        on_tree(narrow_locals),
        code.format(flag, is_one),
        code.format(flag, "(i32.eqz (local.get 3))"),
    )
    check(on_tree(narrow_locals), code.format("(i32.add (local.get 3) (i32.const 1))", is_one))


def test_only_a_constant_below_an_addresss_alignment_becomes_an_offset():
    code = "(local i32) (local.set 3 (i32.add (local.get 3) (i32.const 4))) (drop (i32.load8_u {}))"
    plus = "(i32.add (local.get {}) (i32.const {}))"
    run = on_tree(offset_aligned_addresses)
    check(run, code.format(plus.format(3, 3)), code.format("offset=3 (local.get 3)"))
    check(run, code.format(plus.format(3, 4)))
    check(run, code.format(plus.format("$x", 1)))
