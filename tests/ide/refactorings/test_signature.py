import pytest

from tests.support.actions import check_action, offered

EFFECT = '(import "" "" (func $g (result i32)))\n'
TWO = "(func $f (param $a i32) (param ‸$b i32))\n"


@pytest.mark.parametrize(
    ("title", "params", "before", "after"),
    [
        (
            "Add a parameter before `$b`",
            "(param $a i32) (param $new i32) (param $b i32)",
            "(call $f (i32.const 1) (i32.const 2))",
            "(call $f (i32.const 1) (i32.const 0) (i32.const 2))",
        ),
        (
            "Move parameter `$b` left",
            "(param $b i32) (param $a i32)",
            "i32.const 1 call $g call $f",
            "call $g i32.const 1 call $f",
        ),
        (
            "Move parameter `$b` left",
            "(param $b i32) (param $a i32)",
            "(call $f (call $g) (call $g))",
            "(local $argument i32) (call $f (local.set $argument (call $g)) (call $g)"
            " (local.get $argument))",
        ),
        (
            "Remove parameter `$b`",
            "(param $a i32)",
            "(call $f (i32.const 1) (i32.const 2)) (call $f (i32.const 1) (call $g))",
            "(call $f (i32.const 1)) (call $f (i32.const 1) (drop (call $g)))",
        ),
        (
            "Remove parameter `$b`",
            "(param $a i32)",
            "(block (result i32 i32) unreachable) call $f",
            "(block (result i32 i32) unreachable) drop call $f",
        ),
    ],
)
def test_every_call_follows(title, params, before, after):
    check_action(
        title, f"{EFFECT}{TWO}(func {before})", f"{EFFECT}(func $f {params})\n(func {after})"
    )


def test_numbers_follow_and_the_type_goes():
    check_action(
        "Move parameter `0` right",
        "(type (func (param i32 f32)))\n(func (type 0) (param ‸i32 f32) local.get 1 drop)",
        "(type (func (param i32 f32)))\n(func (param f32) (param i32) local.get 0 drop)",
    )


@pytest.mark.parametrize(
    ("rest", "reason"),
    [
        ("(table funcref (elem $f))", "function `$f` is in a table"),
        ("(elem declare func $f)", "function `$f` is in an element segment"),
        ("(func call $f)", "function `1` has an error"),
    ],
)
def test_refusals(rest, reason):
    assert offered(TWO + rest)["Remove parameter `$b`"].startswith(reason)


def test_parameter_that_is_used_stays():
    found = offered("(func (param ‸$a i32) local.get $a drop)")
    assert found["Remove parameter `$a`"] == "the function uses parameter `$a`"


def test_export_is_named_in_the_title():
    assert "Add a parameter (exported: its host must follow)" in offered('(‸func (export "f"))')


def test_new_parameter_may_have_a_type_that_the_function_has():
    check_action(
        "Add a parameter of type `f64`",
        "(func ‸$f (param $a f64))\n(func (call $f (f64.const 1)))",
        "(func $f (param $a f64) (param $new f64))\n(func (call $f (f64.const 1) (f64.const 0)))",
    )


def test_calls_follow_a_parameter_that_was_written_by_hand():
    before = """\
        (type $t (struct))
        (func $f (param ‸$r (ref null $t)) (param $a i32)
          (drop (local.get $r))
          (call $f ①(local.get $a)))
        (func (call $f (ref.null $t) (i32.const 1)))
        (func
          ②i32.const 2
          call $f)"""
    after = before.replace("①", "(ref.null $t) ").replace("②", "ref.null $t\n          ")
    title = "Pass a default value for `$r` at every call"
    check_action(title, before.replace("①", "").replace("②", ""), after.replace("‸", ""))


def test_function_whose_calls_have_followed_in_part_is_refused():
    calls = "(func (call $f (i32.const 1)) (call $f (i32.const 1) (i32.const 2)))"
    refusal = offered(TWO + calls)["Pass a default value for `$b` at every call"]
    assert refusal == "function `1` has another error, or also a call with this argument"
