import pytest

from tests.optimizer.support import check, on_tree
from wat_lsp.optimizer.passes.ifs import simplify_ifs


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("(if (i32.const 0) (then unreachable) (else call $effect))", "(block call $effect)"),
        ("(if (call $give) (then))", "(drop (call $give))"),
        (
            "(if (call $give) (then) (else call $effect))",
            "(if (i32.eqz (call $give)) (then call $effect))",
        ),
        ("(if (call $give) (then return)) call $effect", "(br_if 0 (call $give)) call $effect"),
        (
            "(if (call $give) (then call $effect return) (else call $effect))",
            "(if (call $give) (then call $effect return)) call $effect",
        ),
        (
            "(result i32) (if (result i32) (call $give) (then local.get $x) (else i32.const 2))",
            "(result i32) (select (local.get $x) (i32.const 2) (call $give))",
        ),
        (
            "(result i32) (if (result i32) (call $give) (then global.get $g) (else i32.const 2))",
            None,
        ),
        (
            "(result i32) (if (result i32) (local.get $x) (then (i32.load (local.get $x))) "
            "(else i32.const 2))",
            None,
        ),
        (
            "(if (local.get $x) (then (if (i32.eqz (local.get $y)) (then call $effect))))",
            "(if (i32.mul (local.get $x) (i32.eqz (local.get $y))) (then call $effect))",
        ),
        ("(if (local.get $x) (then (if (local.get $y) (then call $effect))))", None),
        (
            "(if (local.get $y) (then (local.set $x (i32.const 1)))) (call $take (local.get $x))",
            "(local.set $x (select (i32.const 1) (local.get $x) (local.get $y))) "
            "(call $take (local.get $x))",
        ),
        (
            "(local.set $x (call $give)) (if (local.get $y) (then (local.set $x (local.get $y))))",
            "(local.set $x (call $give)) "
            "(local.set $x (select (local.get $y) (local.get $x) (local.get $y)))",
        ),
        (
            "(result i32) (if (result i32) (local.tee $x (call $give)) (then local.get $x) "
            "(else i32.const 2))",
            "(result i32) (local.set $x (call $give)) "
            "(select (local.get $x) (i32.const 2) (local.get $x))",
        ),
    ],
)
def test_ifs(before, after):
    check(on_tree(simplify_ifs), before, after)
