import pytest

from tests.optimizer.support import check, on_code, on_tree
from wat_lsp.optimizer.passes.fresh_structs import initialize_fields
from wat_lsp.optimizer.passes.null_branches import branch_on_non_null
from wat_lsp.optimizer.passes.propagate import propagate_values
from wat_lsp.optimizer.passes.references import sharpen_locals, simplify_references
from wat_lsp.optimizer.passes.stack import join_sets
from wat_lsp.optimizer.passes.structs import split_structs

NEW = "(struct.new $box (local.get $x))"
MAYBE = "(param $b (ref null $box)) (result i32)"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"(drop (ref.cast (ref struct) {NEW}))", f"(drop {NEW})"),
        (f"(drop (ref.test (ref eq) {NEW}))", f"(drop {NEW}) (drop (i32.const 1))"),
        (f"(drop (ref.test (ref null i31) {NEW}))", f"(drop {NEW}) (drop (i32.const 0))"),
        (f"(drop (ref.is_null {NEW}))", f"(drop {NEW}) (drop (i32.const 0))"),
        (f"(block (drop (br_on_null 0 {NEW})))", f"(block (drop {NEW}))"),
        (
            f"{MAYBE} (struct.get $box 0 (ref.as_non_null (local.get $b)))",
            f"{MAYBE} (struct.get $box 0 (local.get $b))",
        ),
        (f"{MAYBE} (ref.test (ref null i31) (local.get $b))", None),
        (f"{MAYBE} (struct.get $box 0 (ref.cast (ref $box) (local.get $b)))", None),
        ("(drop (struct.new $box (i32.const 0)))", "(drop (struct.new_default $box))"),
        (f"(drop (ref.cast (ref i31) {NEW}))", None),
    ],
)
def test_checks_that_the_types_decide(before, after):
    check(on_tree(simplify_references), before, after)


def test_a_local_gets_the_type_that_spares_a_cast():
    code = f"(local.set $r {NEW}) (drop (ref.cast (ref $box) (local.get $r)))"
    check(on_tree(sharpen_locals), f"(local $r anyref) {code}", f"(local $r (ref $box)) {code}")
    check(on_tree(sharpen_locals), f"(local $r anyref) (drop (local.get $r)) {code}")


def test_a_struct_that_stays_in_its_local_is_split():
    start = f"(local $r (ref null $box)) (local.set $r {NEW})"
    read = "(call $take (struct.get $box 0 (local.get $r)))"
    check(
        on_tree(split_structs),
        f"{start} {read}",
        "(local (ref null $box) i32) (local.set 4 (local.get $x)) (call $take (local.get 4))",
    )
    check(on_tree(split_structs), f"{start} {read} (drop (ref.is_null (local.get $r)))")
    check(on_tree(split_structs), f"(local $r (ref null $box)) {read} (local.set $r {NEW})")


@pytest.mark.parametrize(
    ("written", "read", "known"),
    [
        ("(global.set $g (i32.const 3))", "(global.get $g)", "(i32.const 3)"),
        ("(i32.store (local.get $x) (local.get $y))", "(i32.load (local.get $x))",
         "(local.get $y)"),
        ("(i32.store8 (local.get $x) (i32.const 511))", "(i32.load8_s (local.get $x))",
         "(i32.const -1)"),
        ("(i32.store8 (local.get $x) (local.get $y))", "(i32.load8_u (local.get $x))", None),
        ("(i32.store (local.get $x) (i32.const 3)) (call $effect)", "(i32.load (local.get $x))",
         None),
        ("", "(i32x4.extract_lane 1 (i32x4.neg (v128.const i32x4 1 2 3 4)))", "(i32.const -2)"),
    ],
)  # fmt: skip
def test_what_was_just_written_is_known(written, read, known):
    after = known and f"{written} (call $take {known})"
    check(on_tree(propagate_values), f"{written} (call $take {read})", after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("call $give call $give local.set $x local.set $y",
         "call $give local.set $y call $give local.set $x"),
        ("local.get $x call $effect local.set $y", "call $effect local.get $x local.set $y"),
        ("local.get $x local.get $y local.set $x local.set $y", None),
        ("block call $give local.get $x br_if 0 local.set $y end", None),
    ],
)  # fmt: skip
def test_a_set_joins_its_value(before, after):
    check(on_code(join_sets), before, after)


def test_a_struct_of_defaults_and_packed_fields_is_split():
    reads = [f"(call $take (struct.get_{sign} $cell 1 (local.get $r)))" for sign in "su"]
    check(
        on_tree(split_structs),
        "(local $r (ref null $cell)) (local.set $r (struct.new_default $cell))"
        f" (struct.set $cell 1 (local.get $r) (local.get $x)) {' '.join(reads)}",
        "(local (ref null $cell) i32 i32) i32.const 0 i32.const 0 local.set 5 local.set 4"
        " (local.set 5 (local.get $x)) (call $take (i32.extend8_s (local.get 5)))"
        " (call $take (i32.and (local.get 5) (i32.const 255)))",
    )


@pytest.mark.parametrize(
    ("made", "value", "whole"),
    [
        ("(struct.new_default $cell)", "(call $give)", "(call $give) (i32.const 0)"),
        ("(struct.new $cell (i32.const 1) (local.get $x))", "(call $give)",
         "(call $give) (local.get $x)"),
        ("(struct.new $cell (i32.const 1) (global.get $g))", "(call $give)", None),
        ("(struct.new $cell (call $give) (i32.const 1))", "(i32.const 2)", None),
        ("(struct.new_default $cell)", "(ref.is_null (local.get $r))", None),
    ],
)  # fmt: skip
def test_a_field_that_is_set_at_once_is_given_to_the_new_struct(made, value, whole):
    start = "(local $r (ref null $cell)) (local.set $r {})"
    before = f"{start.format(made)} (struct.set $cell 0 (local.get $r) {value})"
    check(on_tree(initialize_fields), before, whole and start.format(f"(struct.new $cell {whole})"))


def test_it_is_known_whether_a_local_was_given_null():
    test = "(call $take (ref.is_null (local.get $r)))"
    local, fill = "(local $r (ref null $box))", f"(local.set $r {NEW})"
    after = f"{local} (call $take (i32.const 1)) {fill} (call $take (i32.const 0))"
    check(on_tree(propagate_values), f"{local} {test} {fill} {test}", after)
    check(on_tree(propagate_values), f"{local} (if (call $give) (then {fill})) {test}")


def test_a_null_test_and_the_next_read_become_one_branch():
    head = "(param $b (ref null $box)) (result (ref null $box))"
    check(
        on_tree(branch_on_non_null),
        f"{head} (if (result (ref null $box)) (ref.is_null (local.get $b))"
        f" (then {NEW}) (else (local.get $b)))",
        f"{head} (block (result (ref null $box)) (br_on_non_null 0 (local.get $b)) {NEW})",
    )
