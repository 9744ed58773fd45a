import pytest

from tests.support.actions import check_action, errors, offered

FUNCTION = "Extract a function"


def test_locals_that_are_read_become_parameters():
    check_action(
        FUNCTION,
        """\
        (func $f (param $a i32) (result i32)
          (i32.mul (i32.const 2) «(i32.add (local.get $a) (i32.const 1))»))""",
        """\
        (func $f (param $a i32) (result i32)
          (i32.mul (i32.const 2) (call $extracted (local.get $a))))

        (func $extracted (param $a i32) (result i32)
          (i32.add (local.get $a) (i32.const 1)))""",
    )


def test_local_that_is_read_later_is_a_result_and_a_private_one_moves():
    check_action(
        FUNCTION,
        """\
        (func $f (result i32)
          (local $sum i32)
          (local $step i32) ;; scratch
          «;; compute
          (local.set $step (i32.const 2))
          (local.set $sum (local.get $step))» ;; done
          (local.get $sum))""",
        """\
        (func $f (result i32)
          (local $sum i32)
          (local.set $sum (call $extracted))
          (local.get $sum))

        (func $extracted (result i32)
          (local $sum i32)
          (local $step i32) ;; scratch
          ;; compute
          (local.set $step (i32.const 2))
          (local.set $sum (local.get $step)) ;; done
          (local.get $sum))""",
    )


def test_branch_out_is_taken_by_the_caller():
    check_action(
        FUNCTION,
        """\
        (func $f (param i32)
          block
            i32.const 1
            «local.get 0
            i32.add
            br_if 0»
          end)""",
        """\
        (func $f (param i32)
          block
            i32.const 1
            local.get 0
            call $extracted
            br_if 0
          end)

        (func $extracted (param $value i32) (param $local0 i32) (result i32)
          block $exit
            local.get $value
            local.get $local0
            i32.add
            br_if $exit
            i32.const 0
            return
          end
          i32.const 1)""",
    )


def test_new_function_goes_last_where_it_would_shift_an_index():
    result = offered("(func «(call 1)»)\n(func)")[FUNCTION]
    assert result == "(func (call $extracted))\n(func)\n\n(func $extracted\n  (call 1))"


@pytest.mark.parametrize(
    ("marked", "reason"),
    [
        (
            "(func $f (param i32) «(if (local.get 0) (then (return_call $f (i32.const 0))))» nop)",
            "a tail call can be extracted only with all the code after it",
        ),
        (
            "(func $f (local $x i32) try «i32.const 1 local.set $x call $f»"
            " catch_all local.get $x drop end)",
            "a handler may read local `$x`",
        ),
        ("(func try catch_all «rethrow 0» end)", "the `rethrow` refers to a label outside"),
        ("(func $f «nop» (@if x (call $f)))", "an unknown annotation in function `$f`"),
    ],
)
def test_refusals(marked, reason):
    assert offered(marked)[FUNCTION].startswith(reason)


def test_function_with_an_error_is_offered_none():
    assert FUNCTION not in offered("(func «i32.add»)")


def test_local_is_set_before_the_statement():
    check_action(
        "Extract a local",
        """\
        (func (param $a i32) (result i32)
          ;; twice
          (i32.mul (i32.const 2) (‸i32.eqz (local.get $a))))""",
        """\
        (func (param $a i32) (result i32)
          (local $value i32)
          ;; twice
          (local.set $value (i32.eqz (local.get $a)))
          (i32.mul (i32.const 2) (local.get $value)))""",
    )


def test_local_is_set_in_place_where_the_order_matters():
    check_action(
        "Extract a local",
        "(func $f (result i32) (i32.sub (call $f) «(call $f)»))",
        "(func $f (result i32) (local $value i32)"
        " (i32.sub (call $f) (local.tee $value (call $f))))",
    )


@pytest.mark.parametrize(
    ("title", "other"),
    [
        ("Extract a constant", "i32.const 16"),
        ("Extract a constant, also elsewhere…", "global.get $constant"),
    ],
)
def test_constant(title, other):
    check_action(
        title,
        "(global i32 (i32.const 16))\n(func i32.const ‸0x10 i32.const 16 i64.const 16 return)",
        "(global i32 (i32.const 16))\n(global $constant i32 (i32.const 0x10))\n"
        f"(func global.get $constant {other} i64.const 16 return)",
    )


def test_dead_code_may_leave_values():
    assert errors(offered("(func (block «br 0 i32.const 1» drop))")[FUNCTION]) == []


def test_dead_branch_table_whose_labels_differ_is_refused():
    found = offered(
        "(func (block (result f64) (block (result f32) unreachable «i32.const 1 br_table 0 1»)"
        " drop f64.const 0) drop)"
    )
    assert found["Extract a function"].startswith("this code is unreachable")
