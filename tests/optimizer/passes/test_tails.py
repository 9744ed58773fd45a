import trace

import pytest

from tests.optimizer.support import check, lift_snippet, on_tree
from wat_lsp.optimizer.passes import tails
from wat_lsp.optimizer.passes.endings import share_endings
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
        on_tree(share_endings),
        f"(result i32) {fail * 3} call $give",
        f"(result i32) block {leave * 3} (return (call $give)) end (return (i32.const -1))",
    )
    check(on_tree(share_endings), f"(result i32) {fail} call $give")


def test_ways_round_a_loop_share_their_last_statements():
    step = "(local.set $x (i32.add (local.get $x) (i32.const 1)))"
    guard = "(if (call $give) (then call $effect {} br 1)) (call $take (local.get $x))"
    before = f"(loop {guard.format(step)} {step} br 0)"
    check(on_tree(share_endings), before, f"(loop (block {guard.format('')}) {step} br 0)")
    check(on_tree(share_endings), f"(loop {guard.format(step)} {step} return)")


def test_long_endings_are_shared_in_linear_time():
    def lines_run(length):
        ending = "call $effect " * length + "return"
        module, function = lift_snippet(f"(if (call $give) (then {ending})) " * 3 + ending)
        tracer = trace.Trace(trace=False)
        assert tracer.runfunc(on_tree(share_endings), module, function)
        assert sum(node.op.name == "call" for node in function.code) == length + 3
        return sum(tracer.results().counts.values())

    assert lines_run(200) <= 4 * lines_run(50)  # compiled lines go unseen


def test_an_ending_stays_in_its_try():
    leave = "(call $take (i32.const 1000)) (call $take (i32.const 2000)) return"
    check(on_tree(share_endings), f"try (if (call $give) (then {leave})) catch_all end {leave}")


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


def test_the_branches_to_a_shared_ending_keep_their_own_places():
    ending = "(call $take (i32.const 1000)) return"
    module, function = lift_snippet(f"(if $a (call $give) (then {ending})) call $effect {ending}")
    opener = next(node.source.start for node in function.code if node.op.name == "if")
    replaced = [node.source.start for node in function.code if node.op.name == "call"][1]
    assert on_tree(share_endings)(module, function)
    added = {node.op.name: node.source for node in function.code}
    assert (added["block"].start, added["br"].start) == (opener, replaced)
    assert not added["block"].detail.label
