import pytest

from tests.optimizer.support import check, on_tree
from wat_lsp.optimizer.passes.stores import hold_back_globals

TWICE = "(global.set $g (local.get $x)) {} (global.set $g (i32.eqz (global.get $g)))"


def test_a_global_that_is_written_twice_is_first_held_in_a_local():
    after = "(local i32) (local.set 3 (local.get $x)) (global.set $g (i32.eqz (local.get 3)))"
    check(on_tree(hold_back_globals), TWICE.format(""), after)


@pytest.mark.parametrize(
    "between", ["(call $effect)", "(drop (i32.load (local.get $y)))", "(br_if 0 (local.get $y))"]
)
def test_a_write_that_may_be_seen_stays(between):
    check(on_tree(hold_back_globals), TWICE.format(between))
