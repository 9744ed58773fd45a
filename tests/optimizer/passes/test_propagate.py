import pytest

from tests.optimizer.behaviour import assert_same_behaviour
from tests.optimizer.support import check, on_tree
from tests.support.modules import build
from wat_lsp.binary.writer import write_module
from wat_lsp.optimizer.passes.propagate import propagate_values, reuse_values

SET = "(local.set $x (i32.const 3))"
USE = "(call $take (local.get $x))"
LOAD = "(i32.load (local.get $y))"
SUM = "(i32.add (local.get $x) (local.get $y))"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{SET} {USE}", f"{SET} (call $take (i32.const 3))"),
        (
            f"(local.set $x (local.get $y)) {USE}",
            "(local.set $x (local.get $y)) (call $take (local.get $y))",
        ),
        ("(local i32) (local.set 3 (i32.const 0))", "(local i32) (drop (i32.const 0))"),
        ("(local anyref) (local.set 3 (ref.null none))", "(local anyref) (drop (ref.null none))"),
        ("(call $take (global.get $seven))", "(call $take (i32.const 7))"),
        (
            f"(if (call $give) (then {SET}) (else {SET})) {USE}",
            f"(if (call $give) (then {SET}) (else {SET})) (call $take (i32.const 3))",
        ),
        (f"(if (call $give) (then {SET})) {USE}", None),
        (f"{SET} loop {USE} (local.set $x (call $give)) br 0 end", None),
        (f"{SET} try (local.set $x (i32.const 4)) call $effect {SET} catch_all {USE} end", None),
        (f"(local.set $x {LOAD}) (call $take {LOAD})", f"(local.set $x {LOAD}) {USE}"),
        (f"(local.set $x {LOAD}) call $effect (call $take {LOAD})", None),
    ],
)
def test_propagation(before, after):
    check(on_tree(propagate_values), before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            f"(call $take {SUM})" * 3,
            f"(local i32) (call $take (local.tee 3 {SUM}))" + "(call $take (local.get 3))" * 2,
        ),
        (f"(call $take {SUM})" * 2, None),
        (f"(if (call $give) (then (call $take {SUM})))" * 3, None),
        (f"(call $take {SUM}) (local.set $x (call $give))" * 3, None),
    ],
)
def test_reuse(before, after):
    check(on_tree(reuse_values), before, after)


@pytest.mark.parametrize("null", ["(ref.null none)", "(global.get $nothing)"])
@pytest.mark.parametrize(
    "trapping",
    [
        "(struct.set $any 0 NULL (local.get $v)) (local.set $w (struct.get $some 0 NULL))",
        "(struct.set $int 0 NULL (i32.const 1)) (global.set $g (struct.get $any 0 NULL))",
        "(global.set $n (i64.add (i64.extend_i32_u (struct.get $int 0 NULL))"
        " (i64.mul (struct.get $long 0 NULL) (struct.get $long 0 NULL))))",
        "(global.set $n (i64.add (i64.extend_i32_u (array.get $ints NULL (i32.const 999)))"
        " (array.get $longs NULL (i32.const 999))))",
    ],
)
def test_one_null_as_objects_of_two_types(trapping, null):
    text = f"""(module
      (type $any (struct (field (mut anyref)))) (type $some (struct (field (mut (ref any)))))
      (type $int (struct (field (mut i32)))) (type $long (struct (field (mut i64))))
      (type $ints (array i32)) (type $longs (array i64))
      (global $g (export "g") (mut anyref) (ref.null any))
      (global $n (export "n") (mut i64) (i64.const 0))
      (global $nothing (export "nothing") (mut nullref) (ref.null none))
      (func (export "f") (result i32) (local $v anyref) (local $w anyref)
        (local.set $v (global.get $g))
        (if (i32.wrap_i64 (global.get $n)) (then {trapping.replace("NULL", null)}))
        (ref.is_null (local.get $v))))"""
    assert assert_same_behaviour(write_module(build(text))) > 0
