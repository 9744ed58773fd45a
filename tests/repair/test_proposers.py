"""In each program, «written|meant» is a slip. It gets one error, whose first repair undoes it."""

import re

import pytest

from wat_lsp.check.options import ERRORS_ONLY
from wat_lsp.syntax.edits import apply_edits
from wat_lsp.workspace.document import Document

SLIP = re.compile(r"«([^|»]*)\|([^»]*)»")
TWO_CALLS = "(func (drop (call $f)) (drop (i32.eqz (call $f))))"
ADD = "(func (param $a i32) (param $b i32) (result i32)"
COUNTER = "(local.set $n (i32.const 1)) (drop (i32.eqz (local.get $n))))"

PREFERRED = [
    f"(func $f«| (result i32)» (i32.const 1)) {TWO_CALLS}",
    f"(func $f (result «f32|i32») (i32.const 1)) {TWO_CALLS}",
    f"(type $t (func«| (result i32)»)) (func $f (type $t) (i32.const 1)) {TWO_CALLS}",
    f"(func (local $n «i64|i32») {COUNTER}",
    f"{ADD} («i64|i32».add (local.get $a) (local.get $b)))",
    f"{ADD} (i32.shl (local.get $a) (local.get $b)« (local.get $b)|»))",
    f"{ADD} («global|local».get $a))",
    f"{ADD} (local.get «a|$a»))",
    f"{ADD} (i32.add «$a 1|(local.get $a) (i32.const 1)»))",
    f"{ADD} («add|i32.add» (local.get $a) (local.get $b)))",
    f"{ADD} («i32.neq|i32.ne» (local.get $a) (local.get $b)))",
    f"{ADD} («i32.udiv|i32.div_u» (local.get $a) (local.get $b)))",
    f"{ADD} (local.«get|set» $a (i32.const 1)) (local.get $b))",
    f"{ADD} (i32.eqz (local.«set|tee» $a (i32.const 1))))",
    f"{ADD} (i32.const «1.0|1»))",
    f"{ADD} («i32 (;sum;) add|i32.add (;sum;)» (local.get $a) (local.get $b)))",
    f"{ADD} local.get $a «i32.add 1|i32.const 1 i32.add»)",
    f"(memory 1) {ADD} (i32.load «ofset|offset»=4 (local.get $a)))",
    f"{ADD} («i32.const|local.get» $a))",
    "(func (param $total i32) (drop (local.get «$totl|$total»)))",
    "(func «$pritn|$print») (func (call $print)) (func (call $print))",
    "(global «$szie|$size» i32 (i32.const 0)) (func global.get $size global.get $size drop drop)",
    "(func (loop «$agian|$again» (br $again) (br $again)))",
    "(global $g «i32|(mut i32)» (i32.const 0)) (func (global.set $g (i32.const 1)))",
    "(global $g «f32|i32» (i32.const 0)) (func (drop (i32.eqz (global.get $g))))",
    "(type $t (func (param $n i32))) (func (type $t)«| (param $n i32)» (drop (local.get $n)))",
    "(rec (type $t (func)) (type (struct))) (func $f«| (type $t)») (global (ref $t) (ref.func $f))",
]
GUESSED = [
    f"{ADD} local.get $a local.get $b if «|(param i32) »(result i32) i32.eqz"
    " else «|drop »i32.const 7 end)",
    f"{ADD} (local.get $a) (if «|(param i32) »(result i32) (local.get $b) (then (i32.eqz))"
    " (else «|(drop) »(i32.clz (i32.const 7)))))",
    '(func $f (result i32) (i32.const 1)) (func (export "g") «(call $f)|(drop (call $f))» (nop))',
    f"(func«| (local $n i32)» {COUNTER}",
    f"(func (local «|$n »i32) {COUNTER}",
    "(func $log) (func «(drop (call $log))|(call $log)»)",
    f"{ADD} (if (local.get $a) (then (return (local.get $a))))«| (local.get $b)»)",
    "(func $f (param i32)«| (param i32)» nop) (func i32.const 1 i32.const 2 call $f nop)",
    f"{ADD} («i64|i32».lt_s (local.get $a) (i32.lt_u (local.get $a) (local.get $b))))",
    "(func (block (loop«| $again» (br $again))))",
    f"{ADD} («i32.mod|i32.rem_s» (local.get $a) (local.get $b)))",
    f"{ADD} (i32.sub (local.get $a)«| (local.get $b)»))",
    f"{ADD}\n  local.get $a\n«  local.get $a\n|»  i32.eqz)",
    "(memory 1) (func (param $p i32) (result i32)"
    " (i32.load «|(i32.add »(local.get $p) (global.get 0)«|)»)) (global i32 (i32.const 0))",
]


def errors_of(text):
    return Document(text, options=ERRORS_ONLY).diagnostics()


def repaired(text, repair):
    return apply_edits(text, repair.edits)


@pytest.mark.parametrize("marked", PREFERRED + GUESSED)
def test_the_first_repair_undoes_the_slip(marked):
    for line_break in ("\n", "\r\n"):
        written, meant = [
            SLIP.sub(side, marked).replace("\n", line_break) for side in (r"\1", r"\2")
        ]
        assert errors_of(meant) == []
        (error,) = errors_of(written)
        assert repaired(written, error.fixes[0]) == meant
        assert [repair.is_preferred for repair in error.fixes].count(True) == (marked in PREFERRED)


def test_the_error_stands_at_the_declaration_and_relates_the_uses():
    text = "(func $pritn) (func (call $print)) (func (call $print))"
    (error,) = errors_of(text)
    assert (error.code, text[error.span.start : error.span.end]) == ("unknown-function", "$pritn")
    assert [text[one.span.start : one.span.end] for one in error.related] == ["$print", "$print"]


def test_a_name_that_does_not_fit_is_not_suggested():
    text = "(func (param $size1 f32) (param $size2 i32) (result i32) (i32.eqz (local.get $size)))"
    (error,) = errors_of(text)
    assert "`$size2`" in error.message
    assert "$size1" not in error.message
    (error,) = errors_of(text.replace("$size2 i32", "$other i32"))
    assert "$size1" not in error.message


def test_a_missing_value_is_named_with_the_locals_that_fit():
    (error,) = errors_of("(func (param $a i32) (param $x f32) (result f32) (f32.neg))")
    assert error.message.endswith("the missing f32 could be `$x`")


def test_a_name_that_nothing_explains_is_one_error():
    (error,) = errors_of("(func (call $log)) (func (call $log) (call $log))")
    assert [one.message for one in error.related].count("unknown function `$log`") == 2


def test_a_cast_that_would_always_trap_is_not_offered():
    (error,) = errors_of("(func (param i31ref) (result i32) (array.len (local.get 0)))")
    assert not any("ref.cast" in repair.title for repair in error.fixes)


def test_several_results_are_not_made_up_unasked():
    (error,) = errors_of("(memory 1) (func (i32.load (i32.const 0) (i32.const 1)))")
    assert error.fixes and not any(fix.is_preferred for fix in error.fixes)


def test_a_fix_stays_inside_its_core_module():
    text = "(component (core module (func // (a\n)) (type u8))"
    for written in (text, text.replace("// (a\n", ";")):
        edits = [edit for error in errors_of(written) for fix in error.fixes for edit in fix.edits]
        assert edits and all(edit.end < written.index("(type") for edit in edits)


def test_a_removal_keeps_the_comments():
    text = f"{ADD} (i32.eqz (local.get $a) (local.get (; again ;) $a)))"
    (error,) = errors_of(text)
    assert all("(; again ;)" in repaired(text, repair) for repair in error.fixes)


@pytest.mark.parametrize("after", ["(component)", "(module (func $t))", '(invoke "t")', "(module"])
@pytest.mark.parametrize(
    "field",
    ["(func t)", "(func $t (drop (call $u)))", "(global t i32 (i32.const 0))", "(func end)"],
)
def test_text_after_the_module_is_left_alone(field, after):
    text = f"(module {field})\n{after}\n"
    found = errors_of(text)
    assert found[0].span.start < text.index("\n")
    edits = [edit for error in found for fix in error.fixes for edit in fix.edits]
    assert all(edit.end <= text.index("\n") + 1 for edit in edits)


@pytest.mark.parametrize(
    "text",
    [
        "(func (drop (i32.add {} 2)))",
        "(table 1 externref) (func) (elem (i32.const 0) externref (ref.func {}))",
    ],
)
def test_a_number_may_have_more_digits_than_python_converts(text):
    def codes(number):
        return [one.code for one in Document(text.format(number)).diagnostics()]

    assert codes("0" * 5000) == codes("0")
