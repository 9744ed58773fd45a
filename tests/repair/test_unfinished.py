"""Code that is not finished is not wrong, and being valid afterwards is no evidence."""

import re
from textwrap import indent

import pytest

from tests.support.actions import errors
from tests.support.diagnostics import diagnose
from tests.support.markers import read_markers
from wat_lsp.syntax.edits import apply_edits

HEADER = "(module\n  (func (param $n i32) (result i32)\n    (local $sum i32)"
LOOP = """
    block $done
      loop $next
        local.get $n
        i32.eqz
        br_if $done
        local.get $n
        i32.const 1
        i32.and
        if
          local.get $sum
          local.get $n
          i32.add
          local.set $sum
        end
        br $next
      end""".splitlines()[1:]


def fixed(text, error):
    return apply_edits(text, error.fixes[0].edits)


@pytest.mark.parametrize("tail", ["\n  )\n)", "))", "\n)", ""])
@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_a_loop_that_is_being_typed_lacks_only_the_end_of_its_innermost_opener(tail, line_break):
    openers = []
    for count, line in enumerate(LOOP, 1):
        word = line.split()[0]
        if word in ("block", "loop", "if"):
            openers.append(word)
        elif word == "end":
            openers.pop()
        text = ("\n".join([HEADER, *LOOP[:count]]) + tail).replace("\n", line_break)
        (error,) = errors(text)
        assert error.code == "missing-end"
        assert text[error.span.start : error.span.end] == openers[-1]
        assert all(edit.start == edit.end for edit in error.fixes[0].edits)
        left = {one.code for one in errors(fixed(text, error))}
        assert left <= {"too-few-values", "too-many-values"}


@pytest.mark.parametrize(
    ("marked", "code"),
    [
        ("(func (param i32 i32)\n  local.get 0\n  local.get 1\n«)»", "too-many-values"),
        ("(func (param i32 i32)\n  local.get 0\n  local.get 1«)»", "too-many-values"),
        ("(func $f (result i32) unreachable) (func\n  call $f\n«)»", "too-many-values"),
        ("(func (result i64)\n  i32.const 1\n«)»\n(; the next ;)\n(func)", "type-mismatch"),
        ("(func (result f32)\n  (local i32)\n  local.get 0\n«)»", "type-mismatch"),
        ("(func (param i32) (result i32)\n  local.get 0\n  local.get 0\n«)»", "too-many-values"),
        (
            "(func (result f64)\n  i32.const 1\n  nop\n  f64.const 1\n  f64.const 2\n«)»",
            "too-many-values",
        ),
        ("(memory 1) (func (loop\n  (memory.grow (i32.const 1))\n  (nop)\n«)»)", "too-many-values"),
        (
            "(func (param i32)\n  local.get 0\n  «if» (result i32)\n    i32.const 1\n)",
            "missing-end",
        ),
        ("(func\n  block «block» block\n    nop\n  end\n    nop\n)", "missing-end"),
        ("(func (param $long i32)\n  local.get $long\n  local.get «$l»\n)", "unknown-local"),
        ("(func\n  (block\n    (drop «(i32.add» (i32.const 1)\n", "unclosed-paren"),
        ("(func\n  (loop\n    (nop)\n    (if «(i32.and» (i32.const 1)\n", "unclosed-paren"),
        ("(func (param i32)\n  («if» (i32.eqz (local.get 0))\n  )\n)", "missing-then"),
    ],
)
def test_values_that_wait_mark_no_finished_line(marked, code):
    (error,) = diagnose(marked, code)
    assert not any(fix.is_preferred for fix in error.fixes)


def test_an_end_closes_the_inner_of_two_openers_at_its_indentation():
    diagnose("(func\n  «block»\n  loop\n    br 0\n  end\n)", "missing-end")


def test_a_mistake_in_the_finished_lines_is_still_reported():
    marked = "(func\n  «loop»\n    i64.const 1\n    «i32.eqz»\n    i32.const 2\n)"
    diagnose(marked, "missing-end", "type-mismatch")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("(func (result i32))", "(func (result i32) (unreachable))"),
        ("(func (result (ref any))\n)", "(func (result (ref any))\n  unreachable\n)"),
    ],
)
def test_an_empty_body_keeps_its_result(written, meant):
    (error,) = errors(written)
    assert fixed(written, error) == meant
    assert all(edit.start == edit.end for fix in error.fixes for edit in fix.edits)


@pytest.mark.parametrize(
    "text",
    [
        "(func (param i32)\n  i32.const 1\n  local.set 0\n  if\n    nop\n  end)",
        "(func (param i32) (result i32)\n  i32.const 1\n  local.set 0\n)",
        "(func $f (param i32)) (func (call $f (i32.const 1) (i32.const 2)) (nop))",
    ],
)
def test_a_fix_that_adds_comes_before_one_that_changes_right_code(text):
    (error,) = errors(text)
    assert all(edit.start == edit.end for edit in error.fixes[0].edits)
    assert not any(fix.is_preferred for fix in error.fixes)


def test_an_else_and_its_end_are_not_deleted_unasked():
    found = errors("(func\ni32.const 1\ndrop\nelse\nnop\nend\nnop)")
    assert found and not any(fix.is_preferred for error in found for fix in error.fixes)


@pytest.mark.parametrize(
    ("marked", "opener"),
    [
        ("(func\n  nop\n    nop\n    br $again\n  «end»)", "loop $again"),
        ("(func\n  nop\n    (br_if $out (i32.const 1))\n    nop\n    nop\n  «end»)", "block $out"),
        ("(func\n  i32.const 1\n    nop\n  «end»)", "if"),
    ],
)
def test_the_indentation_shows_where_an_opener_is_missing(marked, opener):
    (error,) = diagnose(marked, "unmatched-end")
    lines = read_markers(marked).text.split("\n")
    assert fixed("\n".join(lines), error).split("\n") == [*lines[:2], f"  {opener}", *lines[2:]]


def test_a_body_that_is_level_with_its_opener_is_not_taken_for_empty():
    text = "(func $f\n  loop\n  call $f\n  br 0\n  call $f)"
    (error,) = errors(text)
    assert fixed(text, error) == text.replace("br 0", "br 0\n  end")


def test_what_is_known_is_never_changed():
    wasi = '(import "wasi_snapshot_preview1" "fd_close" (func $close (param i32) (result i32)))'
    table = "(type $t (func (param i32))) (table funcref (elem $f)) (func $f (param i32))"
    for known, code in [
        (wasi, "(func (call $close (i32.const 1)) (nop))"),
        (wasi, "(func (drop (call $close (i64.const 1))))"),
        (table, "(func (call_indirect (type $t) (f32.const 1) (i32.const 0)))"),
        ("(start $s) (func $s (nop)", "(i32.const 1) (nop))"),
    ]:
        (error,) = errors(f"{known} {code}")
        assert error.fixes
        assert all(edit.start >= len(known) for fix in error.fixes for edit in fix.edits)


@pytest.mark.parametrize(
    "body",
    [
        # Operands are indented under what takes them.
        "loop\n    local.get 0\n  call $f\n    local.get 0\n  br_if 0\n«end\n»"
        "  i32.const 0\ncall $f",
        "block\nloop\n  local.get 0\n  br_if 1\n  br 0\nend\n«end\n»nop",
        "loop\nnop\nlocal.get 0\nbr_if 0\n«end\n»nop",
        "local.get 0\nif return« end»\nnop\nnop",
    ],
)
def test_a_missing_end_is_placed_without_a_plain_indentation(body):
    marked = "(func $f (param i32)\n" + indent(body, "  ") + ")"
    text = re.sub(r"«[^»]*»", "", marked)
    (error,) = errors(text)
    assert fixed(text, error).split() == re.sub("[«»]", "", marked).split()


@pytest.mark.parametrize(
    "text",
    [
        '(import "a" "b" (func (result f64))) (func (result i32) (i32.eqz (call 0)))',
        '(func (export "f") (param i32) (result f64) (f64.sqrt (local.get 0)))',
        "(func (param i32) (block br_if 0 nop))",
        "(func (param i32) (local.set 0 (local.get 0) (i32.const 4)))",
        "(func $g (result i32) unreachable) (func (call $g) (call $g))",
    ],
)
def test_the_first_fix_keeps_the_hosts_types_and_the_authors_code(text):
    (error,) = errors(text)
    assert all(edit.start == edit.end for edit in error.fixes[0].edits)
    assert "unreachable" not in error.fixes[0].title


@pytest.mark.parametrize("entry", ['(export "_start" (func $f))', "(start $f)"])
def test_an_entry_is_never_advised_to_declare_a_result(entry):
    (error,) = errors(f"{entry} (func $f (local i32)\n  i32.const 1\n)")
    assert "has no result" in error.message
    assert "declare" not in error.message


def test_an_empty_arm_keeps_its_result():
    (error,) = errors("(func (drop (if (result i32) (i32.const 1) (then) (else (i32.const 1)))))")
    assert all(edit.start == edit.end for fix in error.fixes for edit in fix.edits)
