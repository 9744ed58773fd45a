"""What the code uses and nobody has written yet: the first fix writes it, and only adds."""

import pytest

from tests.support.actions import errors, offered

PAIR = "(func (param $a i32) (param $b f64)"


def first_fix(text):
    result = next(iter(offered(text, ["quickfix"]).values()))
    rest = iter(result)
    assert all(character in rest for character in text)
    assert errors(result) == []
    return result


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("(func (call $new))", ""),
        (f"{PAIR} (call $new (local.get $a) (local.get $b)))", " (param $a i32) (param $b f64)"),
        (f"{PAIR} local.get $a local.get $b call $new)", " (param $a i32) (param $b f64)"),
        (f"{PAIR} local.get $a call $new local.set $a)", " (param $a i32) (result i32)"),
        (
            f"{PAIR} local.get $b local.get $a call $new f64.add drop)",
            " (param $a i32) (result f64)",
        ),
        (f"{PAIR} (local.set $b (f64.add (local.get $b) (call $new))))", " (result f64)"),
        (
            f"{PAIR} (local.set $b (call $new (call $new (f64.const 1)))))",
            " (param f64) (result f64)",
        ),
        (
            f"{PAIR} (call $new (i32.const 1) (local.get $a) (local.get $a)))",
            " (param i32) (param $a i32) (param i32)",
        ),
        (f"{PAIR} local.get $b local.get $a i32.eqz call $new)", " (param $b f64) (param i32)"),
        ("(func (result i32 i64) (return_call $new))", " (result i32 i64)"),
        (
            "(func $a (call $new (ref.null i31))) (func $b (call $new (ref.null eq)))",
            " (param eqref)",
        ),
        ('(export "e" (func $new)) (func (call $new (f32.const 1)))', " (param f32)"),
        ("(type $t (func (param i64))) (global (ref $t) (ref.func $new))", " (type $t)"),
        ("(func (drop (ref.func $new)))", ""),
        ("(func $nex) (func $net) (func (call $nex) (call $net) (call $new))", ""),
        ('(func (export "other")) (func (call $new))', ""),
    ],
)
def test_a_function_gets_the_signature_that_its_uses_imply(text, clauses):
    words = " ".join(first_fix(text).split()).replace("(unreach", "unreach")
    assert f"(func $new{clauses} unreachable" in words


def test_a_function_follows_its_caller_unless_an_index_would_shift():
    text = "(module\n  (func\n    call $new)\n  (func $last\n    call $last))"
    assert first_fix(text) == text.replace("$new)", "$new)\n  (func $new\n    unreachable)")
    text = text.replace("call $last", "call 1")
    assert first_fix(text) == text.replace("1)", "1)\n  (func $new\n    unreachable)")


@pytest.mark.parametrize(
    ("text", "field"),
    [
        ("(func (global.set $g (f32.const 1)))", "(global $g (mut f32) (f32.const 0))"),
        ("(func (result i64) (global.get $g))", "(global $g i64 (i64.const 0))"),
        ("(global f64 (global.get $g))", "(global $g f64 (f64.const 0))"),
        (
            "(func (result (ref eq)) (global.get $g))",
            "(global $g (ref eq) (ref.i31 (i32.const 0)))",
        ),
        ("(func (local $g i32) (local.set $g (global.get $g)))", "(global $g i32 (i32.const 0))"),
        (
            "(type $s (struct (field (ref i31)))) (func (result (ref $s)) (global.get $g))",
            "(global $g (ref $s) (struct.new $s (ref.i31 (i32.const 0))))",
        ),
        ("(func (drop (memory.size)))", "(memory 1)"),
        ('(func (drop (memory.size))) (export "m" (memory $m))', "(memory $m 1)"),
        ('(data (i32.const 65536) "a")', "(memory 2)"),
        ('(func (drop (memory.size))) (export "m" (memory 0))', "(memory 1)"),
    ],
)
def test_a_global_or_a_memory_fits_its_uses(text, field):
    assert field in first_fix(text)


def test_a_name_that_resembles_just_one_other_is_a_typo():
    (error,) = errors("(func $print) (func (call $pritn))")
    assert error.fixes[0].is_preferred


@pytest.mark.parametrize(
    ("written", "new"),
    [
        ("get_x_of", "get_y_of"),
        ("set_key", "get_key"),
        ("BLIT_1BPP", "BLIT_2BPP"),
        ("a", "A"),
        (">=0", ">0"),
        ("two>r", "twor>"),
    ],
)
def test_a_name_that_differs_by_a_meaningful_part_is_not_written_yet(written, new):
    assert f"(func ${new}" in first_fix(f"(func ${written}) (func (call ${written}) (call ${new}))")


@pytest.mark.parametrize(("meant", "typo"), [("g", "gg"), ("zero", "zerg"), ("get_x", "gte_x")])
def test_a_stumble_is_a_typo_even_in_a_short_name(meant, typo):
    (error,) = errors(f"(func ${meant}) (func (call ${meant}) (call ${typo}))")
    assert error.fixes[0].title == f"Change to `${meant}`"
