import pytest

from tests.optimizer.support import check, on_tree
from wat_lsp.optimizer.passes.unused_values import remove_unused_values


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("(drop (i32.add (local.get $x) (global.get $g)))", " "),
        ("(drop (i32.add (call $give) (i32.const 1)))", "(drop (call $give))"),
        ("(drop (local.tee $x (call $give)))", "(local.set $x (call $give))"),
        ("(drop (i32.load (i32.const 65532)))", " "),
        ("(drop (i32.load (i32.const 65533)))", None),
        ("(drop (i32.div_u (local.get $x) (i32.const 3)))", " "),
        ("(drop (i32.div_s (local.get $x) (i32.const -1)))", None),
        ("(drop (i32.div_u (local.get $x) (local.get $y)))", None),
        (
            "(drop (if (result i32) (local.get $x) (then (call $give)) (else (i32.const 1))))",
            "(if (local.get $x) (then (drop (call $give))) (else (drop (i32.const 1))))",
        ),
        ("i32.const 1 call $effect return", "call $effect return"),
        ("call $pair i32.add drop", None),
        ("loop local.get $x br_if 0 end", None),
    ],
)
def test_unused_values(before, after):
    check(on_tree(remove_unused_values), before, after)
