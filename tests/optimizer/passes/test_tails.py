import pytest

from tests.optimizer.support import check, on_tree
from wat_lsp.optimizer.passes import tails
from wat_lsp.optimizer.passes.returns import share_returns
from wat_lsp.optimizer.passes.tails import merge_tails


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "(if (call $give) (then (drop (call $give)) call $effect) (else call $effect))",
            "(if (call $give) (then (drop (call $give))) (else)) call $effect",
        ),
        (
            "(if (call $give) (then (local.set $x (i32.const 1))) (else (local.set $x "
            "(call $give))))",
            "(local.set $x (if (result i32) (call $give) (then i32.const 1) (else call $give)))",
        ),
        (
            "(if (local.get $y) (then (i32.store (local.get $x) (i32.const 1))) (else "
            "(i32.store (local.get $x) (local.get $y))))",
            "(i32.store (local.get $x) (if (result i32) (local.get $y) (then i32.const 1) "
            "(else local.get $y)))",
        ),
        (
            "(if (local.tee $x (call $give)) (then (i32.store (local.get $x) "
            "(i32.const 1))) (else (i32.store (local.get $x) (local.get $y))))",
            None,
        ),
        (
            "block (if (call $give) (then call $effect br 1)) (drop (call $give)) call $effect end",
            "block (if (call $give) (then br 1)) (drop (call $give)) end call $effect",
        ),
        (
            "block (br_if 0 (call $give)) (if (call $give) "
            "(then call $effect br 1)) call $effect end",
            None,
        ),
    ],
)
def test_tails(before, after):
    check(on_tree(merge_tails), before, after)


def test_equal_returns_share_one_copy():
    fail = "(if (call $give) (then (return (i32.const -1))))"
    leave = "(if (call $give) (then br 1))"
    check(
        on_tree(share_returns),
        f"(result i32) {fail * 3} call $give",
        f"(result i32) block {leave * 3} (return (call $give)) end (return (i32.const -1))",
    )
    check(on_tree(share_returns), f"(result i32) {fail} call $give")


def test_a_long_tail_moves_in_one_step(monkeypatch):
    inferred = []
    finalize = tails.finalize
    monkeypatch.setattr(tails, "finalize", lambda node: inferred.append(node) or finalize(node))
    tail = "(call $take (i32.const 1)) call $effect " * 10
    check(
        on_tree(merge_tails),
        f"(if (call $give) (then (drop (call $give)) {tail}) (else {tail}))",
        f"(if (call $give) (then (drop (call $give))) (else)) {tail}",
    )
    # It reads all the arms, so once for each statement is quadratic. Compiled calls go unseen.
    assert len(inferred) == tails.__file__.endswith(".py")
