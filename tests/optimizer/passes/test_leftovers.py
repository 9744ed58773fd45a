import pytest

from tests.optimizer.support import check, on_code
from wat_lsp.optimizer.passes.leftovers import use_leftovers
from wat_lsp.optimizer.passes.stack import abandon_values

COPY = "local.get $x local.set $y"
USE = "local.get $x call $take"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{COPY} call $effect {USE}", "local.get $x local.tee $y call $effect call $take"),
        (f"{COPY} call $give local.tee $x call $take {USE}", None),
        (
            "(result i32) i32.const 1 local.get $x br_if 0 drop local.get $y i32.const 1 i32.lt_u",
            "(result i32) i32.const 1 local.get $x br_if 0 local.get $y i32.gt_u",
        ),
        ("(result i32) local.get $x call $give local.tee $x br_if 0 drop local.get $x", None),
        (
            f"loop call $give local.set $x local.get $y br_if 0 end {USE}",
            "loop (result i32) call $give local.tee $x local.get $y br_if 0 end call $take",
        ),
        (f"block local.get $y br_if 0 call $give local.set $x end {USE}", None),
    ],
)
def test_a_value_that_is_copied_dropped_or_set_in_a_loop_stays_for_its_next_use(before, after):
    check(on_code(use_leftovers), before, after)


def test_several_drops_in_a_row_are_abandoned():
    check(on_code(abandon_values), "call $pair drop drop unreachable", "call $pair unreachable")
