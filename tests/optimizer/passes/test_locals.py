import pytest

from tests.optimizer.support import check, on_code
from wat_lsp.optimizer.passes.coalesce import coalesce_locals, order_locals
from wat_lsp.optimizer.passes.initialization import mend_initialization
from wat_lsp.optimizer.passes.liveness import remove_dead_sets
from wat_lsp.optimizer.passes.splitting import split_locals
from wat_lsp.wasm.ops import NOP

SET = "(local.set $x (call $give))"
USE = "(call $take (local.get $x))"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{SET} {SET} {USE}", f"(drop (call $give)) {SET} {USE}"),
        ("(call $take (local.tee $x (call $give)))", "(call $take (call $give))"),
        (f"loop {USE} {SET} br 0 end", None),
        (f"try {SET} {SET} return catch_all {USE} end", None),
        (f"block try_table (catch_all 0) {SET} {SET} return end end {USE}", None),
    ],
)
def test_dead_sets(before, after):
    check(on_code(remove_dead_sets), before, after)


def test_a_read_many_back_edges_away_keeps_its_set():
    loops = "loop call $give br_if 1 " * 20
    check(
        on_code(remove_dead_sets),
        f"loop {USE} {loops} {SET} call $give br_if 0 unreachable {'end ' * 21}",
    )


@pytest.mark.parametrize(
    ("rewrite", "before", "after"),
    [
        (
            coalesce_locals,
            "(local i32) (local.set 3 (local.get $y)) (call $take (local.get 3))",
            "(local i32) (call $take (local.get $y))",
        ),
        (
            coalesce_locals,
            f"(local i32) (local.set 3 (local.get $x)) {SET} {USE} (call $take (local.get 3)) "
            "(call $take (local.get $y))",
            None,
        ),
        (
            coalesce_locals,
            "(local i32) (local.set 3 (call $give)) (call $take (local.get 3))",
            f"(local i32) {SET} {USE}",
        ),
        (coalesce_locals, "(local i32) (call $take (local.get 3))", None),
        (
            order_locals,
            "(local f32 i32 f64 f32) local.get 3 local.get 4 local.get 6 return",
            "(local f32 f32 i32) local.get 3 local.get 5 local.get 4 return",
        ),
        (
            split_locals,
            f"{USE} {SET} (if (call $give) (then {SET})) {USE}",
            f"(local i32) {USE} "
            + f"{SET} (if (call $give) (then {SET})) {USE}".replace("$x", "3"),
        ),
        (split_locals, f"{USE} (if (call $give) (then {SET})) {USE}", None),
        (split_locals, f"{USE} (block (br_if 0 (call $give)) {SET}) {USE}", None),
        (split_locals, f"loop {USE} {SET} {USE} br 0 end", None),
        (split_locals, f"try {SET} {USE} {SET} catch_all {USE} end", None),
    ],
)
def test_sharing(rewrite, before, after):
    check(on_code(rewrite), before, after)


def test_a_non_null_local_that_lost_its_proof_becomes_nullable():
    def lose_the_first_set(module, function):
        function.code[0].op = function.code[1].op = NOP
        return mend_initialization(function)

    store = "(local.set 3 (struct.new_default $box))"
    check(
        lose_the_first_set,
        f"(local (ref $box)) {store} (block {store}) (drop (local.get 3))",
        f"(local (ref null $box)) (block {store}) (drop (ref.as_non_null (local.get 3)))",
    )
