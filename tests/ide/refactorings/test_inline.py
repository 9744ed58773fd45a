import pytest

from tests.support.actions import check_action, offered
from wat_lsp.ide.actions import code_actions
from wat_lsp.ide.rewriting.action import INLINE_LOCAL
from wat_lsp.syntax.style import Style
from wat_lsp.workspace.document import Document


def test_call_with_a_return_becomes_a_block():
    callee = """\
        (func $max (param $a i32) (param $b i32) (result i32)
          ;; the first
          (if (i32.gt_s (local.get $a) (local.get $b))
            (then (return (local.get $a))))
          (local.get $b))
        """
    check_action(
        "Inline this call",
        callee
        + """(func $g (param $a i32) (result i32)
          (‸call $max (i32.eqz (local.get $a)) (i32.const 1)))""",
        callee
        + """(func $g (param $a i32) (result i32)
          (local $a2 i32)
          (local.set $a2 (i32.eqz (local.get $a)))
          (block $max (result i32)
            ;; the first
            (if (i32.gt_s (local.get $a2) (i32.const 1))
              (then (br $max (local.get $a2))))
            (i32.const 1)))""",
    )


def test_every_call_and_locals_start_afresh_in_a_loop():
    callee = '(func $f (export "f") (result i32) (local $n i32) local.get $n)\n'
    check_action(
        "Inline every call of `$f`",
        callee.replace("$f", "‸$f") + "(func call $f drop)\n(func (loop (drop (call $f))))",
        callee + "(func (local $n i32) local.get $n drop)\n"
        "(func (local $n i32) (loop (drop\n  (local.set $n (i32.const 0))\n"
        "  (block (result i32)\n    local.get $n))))",
    )


def test_function_goes_with_its_last_call_and_leaves_its_comments():
    check_action(
        "Inline every call of `$f`",
        """\
        ;; Twice the next.
        (func ‸$f (;0;) (param $x i32) (result i32) ;; may wrap
          (i32.add (call 1) (local.get $x)))
        (func (;1;) (result i32) (i32.const 1))
        (func (;2;) (result i32)
          (call $f (call 1)))
        (export "main" (func 2))""",
        """\
        (func (;0;) (result i32) (i32.const 1))
        (func (;1;) (result i32)
          (local $x i32)
          ;; Twice the next.
          ;; may wrap
          (local.set $x (call 0))
          (i32.add (call 0) (local.get $x)))
        (export "main" (func 1))""",
    )


def test_function_in_a_table_stays():
    found = offered("(func ‸$f nop) (func call $f) (table funcref (elem $f))")
    assert (
        found["Inline every call of `$f`"] == "(func $f nop) (func nop) (table funcref (elem $f))"
    )


def test_local_goes_with_its_last_value():
    check_action(
        "Inline local `1`",
        """\
        (func (param i32) (result i32) (local i32 i32)
          (‸local.set 1 (i32.eqz (local.get 0))) ;; none
          (i32.add (local.get 1) (local.get 2)))""",
        """\
        (func (param i32) (result i32) (local i32)
          ;; none
          (i32.add (i32.eqz (local.get 0)) (local.get 1)))""",
    )


AROUND = """
    (import "" "" (func $host (result i32)))
    (memory 1) (global $fixed i32 (i32.const 1))
    (global $a (mut i32) (i32.const 1)) (global $b (mut i32) (i32.const 1))
    (type $s (struct (field i32) (field (mut i32)) (field (mut i32))))
    (func $pure (result i32) i32.const 0)
    (func $sets_a (global.set $a (call $pure)))
    (func $calls_sets_a call $sets_a)
    (func $next (result i32) call $sets_a global.get $a)
    (func $for_ever (result i32) call $for_ever)
    (func (param $p i32) (param $s (ref $s)) (result i32) (local $x i32)
"""
READ = "local.get $x"
SET_FIELD = "(struct.set $s 1 (local.get $s) (i32.const 0))"
IN_AN_ARM = "(if (result i32) (local.get $p) (then (local.get $x)) (else (i32.const 0)))"


def inlining(value, rest):
    text = f"{AROUND}{value} local.set $x {rest})"
    at = text.index("local.set $x")
    (action,) = code_actions(Document(text), Style(), at, at, [INLINE_LOCAL])
    return action


@pytest.mark.parametrize(
    ("value", "rest"),
    [
        ("global.get $fixed", f"call $host drop {READ}"),
        ("global.get $b", f"call $calls_sets_a {READ}"),
        ("call $pure", f"{READ} {READ} i32.add"),
        ("call $next", f"(global.set $b (local.get $p)) {READ}"),
        ("(i32.load (i32.const 0))", f"(i32.store (i32.const 4) (local.get $p)) {IN_AN_ARM}"),
        ("(i32.load (local.get $p))", f"(i32.load offset=4 (local.get $p)) {READ} i32.add"),
        ("(i32.div_s (local.get $p) (i32.const 2))", IN_AN_ARM),
        ("(struct.get $s 0 (local.get $s))", f"call $host drop {READ}"),
        ("(struct.get $s 2 (local.get $s))", f"{SET_FIELD} {READ}"),
        ("(block (result i32) (br 0 (local.get $p)))", READ),
    ],
)
def test_local_moves_past_what_does_not_touch_it(value, rest):
    action = inlining(value, rest)
    assert action.edits()
    assert not action.doubtful_edits()


@pytest.mark.parametrize(
    ("value", "rest"),
    [
        ("(i32.div_s (i32.const 1) (local.get $p))", IN_AN_ARM),
        ("(i32.div_s (local.get $p) (i32.const -1))", f"call $sets_a {READ}"),
        ("(i32.load (i32.const 65533))", IN_AN_ARM),
        ("call $for_ever", IN_AN_ARM),
    ],
)
def test_local_whose_trap_would_move_is_confirmed_as_a_whole(value, rest):
    action = inlining(value, rest)
    assert len(action.edits()) == 1
    assert action.doubtful_edits() == action.edits()


def test_what_an_import_does_is_for_the_user_to_say():
    action = inlining("call $host", f"{READ} {READ} i32.add")
    assert action.doubtful_edits() == action.edits() != []
    assert "unless the imported functions" in action.question


@pytest.mark.parametrize(
    ("value", "write", "suspect"),
    [
        ("global.get $b", "call $host drop", "`call $host`"),
        ("(i32.load (local.get $p))", "(i32.store (global.get $a) (i32.const 0))", "`i32.store`"),
        ("(i32.load (i32.const 0))", "(i64.store (local.get $p) (i64.const 0))", "`i64.store`"),
    ],
)
def test_whether_two_places_are_one_is_for_the_user_to_say(value, write, suspect):
    action = inlining(value, f"{write} {READ}")
    assert action.doubtful_edits() == action.edits() != []
    assert f"if {suspect} writes what the value reads" in action.question


@pytest.mark.parametrize(
    ("value", "rest", "reason", "is_known_at_once"),
    [
        ("local.get $p", f"i32.const 1 local.set $p {READ}", "`local.set $p` may change", True),
        ("(struct.get $s 1 (local.get $s))", f"{SET_FIELD} {READ}", "`struct.set $s 1`", True),
        (
            "(i32.load (i32.const 1))",
            f"(i32.store8 (i32.const 4) (local.get $p)) {READ}",
            "`i32.store8` may change",
            True,
        ),
        (
            "(i32.load offset=4 (i32.shl (local.get $p) (i32.const 2)))",
            f"(i64.store (i32.shl (local.get $p) (i32.const 2)) (i64.const 0)) {READ}",
            "`i64.store` may change",
            True,
        ),
        ("local.get $p if i32.const 1", f"end {READ}", "a read of this value may also", True),
        ("global.get $a", f"call $calls_sets_a {READ}", "`call $calls_sets_a` may", False),
        ("global.get $a", f"call $host drop call $sets_a {READ}", "`call $sets_a` may", False),
        ("call $next", f"{READ} {READ} i32.add", "happen more than once", False),
        ("call $next", f"loop {READ} br_if 0 end i32.const 0", "exactly once", False),
        ("call $next", f"global.get $a {READ} i32.add", "in another order", False),
        ("(br_if 0 (local.get $p) (local.get $p))", READ, "a branch out of it", False),
    ],
)
def test_local_is_not_inlined_where_that_would_differ(value, rest, reason, is_known_at_once):
    action = inlining(value, rest)
    assert bool(action.refusal) == is_known_at_once
    assert action.edits() == []
    assert reason in action.refusal


@pytest.mark.parametrize("word", ["$i i32", "local.set $i (i32.const", "local.tee", "local.get"])
def test_counter_is_not_offered(word):
    text = """(func (local $i i32) (local.set $i (i32.const 9))
      (loop (br_if 0 (local.tee $i (i32.sub (local.get $i) (i32.const 1))))))"""
    assert offered(text.replace(word, "‸" + word), [INLINE_LOCAL]) == {}


def test_calls_that_cannot_be_inlined():
    found = offered("(func $f (‸call $f))")
    assert found["Inline every call of `$f`"].startswith("the function calls itself")
    found = offered("(func $f return_call $f) (func ‸call $f nop)")
    assert found["Inline this call"].startswith("the function makes a tail call")


def test_comment_inside_an_argument_stays_once():
    callee = "(func $f (param i32) (drop (local.get 0)))\n"
    check_action(
        "Inline this call",
        callee + "(func (‸call $f (i32.const (; one ;) 1)))",
        callee + "(func (; one ;) (drop (i32.const 1)))",
    )


def test_annotated_function_stays():
    found = offered("(func (@host) ‸$f nop) (func call $f)")
    assert found["Inline every call of `$f`"] == "(func (@host) $f nop) (func nop)"
