"""Forms from other languages and old drafts. «written¦meant» marks what the first fix changes."""

import re

import pytest

from tests.support.actions import errors, offered
from tests.support.mistakes import judge

_CHANGE = re.compile(r"«(.*?)¦(.*?)»", re.DOTALL)
_FIELDS = """
  (type $act (func)) (type $text (array (mut i8))) (type $box (struct (field i32)))
  (type $acts (array funcref)) (tag $oops)
  (memory $low 1) (memory $high 1) (table $slots 8 funcref) (elem (i32.const 3) $tick $tock)
  (data $motto (i32.const 64) "hello") (data $spare "later")
  (global $SIZE i32 (i32.const 16)) (global $count (mut i32) (i32.const 0))
  (func $tick) (func $tock) (func $idle) (func $use (param i32)) (func $both (param i32 i32))
"""


def module(fields):
    return f"(module{_FIELDS}  {fields})\n"


def function(body):
    lines = "".join(f"\n    {line}" for line in body.split("\n"))
    return f"(func $f (param $n i32) (param $x f64){lines})"


def check_habit(fields, phrase, count=1):
    for line_break in ("\n", "\r\n"):
        marked = module(fields).replace("\n", line_break)
        text, meant = _CHANGE.sub(r"\1", marked), _CHANGE.sub(r"\2", marked)
        assert errors(meant) == []
        mistake = {"text": text, "meant": [(text, meant)], "errors": count}
        verdict = judge(mistake | {"lines": range(8, 99), "mentions": re.escape(phrase)})
        assert verdict.is_right, "\n".join(verdict.shown).replace(_FIELDS, "")


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        ("local.get $n\nif\n  nop\nend« if¦»", "`end` takes no"),
        ("loop $l\n  nop\nend« loop¦» ;; done\nnop", "`end` takes no"),
        ("block $b\n  nop\nend« block¦» $b", "`end` takes no"),
        ("loop\n  local.get $n\n  if\n    nop\n  end« if¦»\nend« loop¦»", "`end` takes no"),
        ("loop\n  nop\nend« while¦»", "`end` takes no"),
        ("local.get $n\nif\n  nop\n«END IF¦end»", "`end`"),
        ("local.get $n\nif\n  nop\n«endif¦end»", "`end`"),
        ("local.get $n\nif\n  nop\n«fi¦end»", "`end`"),
        ("loop\n  local.get $n\n  if\n    nop\n  «end_if¦end»\n«end_loop¦end»", "`end`"),
        ("block\n  nop\n«end-block¦end»", "`end`"),
        ("loop\n  nop\n«done¦end»", "`end`"),
        ("(if (local.get $n)\n  (then nop)\n  «endif¦»)", "`)`"),
        ("(if (local.get $n) (then nop))\n«(endif)¦»", "`)`"),
        ("nop\n«end_function¦»", "`)`"),
        ("nop\n«end func¦»", "`)`"),
        ("local.get $n\nif« then¦»\n  nop\nend", "`then`"),
        ("local.get $n\nif« then¦»\n  nop\nend« if¦»", "`then`"),
        ("loop $l« do¦»\n  nop\n«done¦end»", "`do`"),
        ("«begin¦»\n  nop\n«end¦»", "`begin`"),
        ("local.get $n\nif« {¦»\n  nop\n«} else {¦else»\n  nop\n«}¦end»", "braces"),
        ("«{¦»\n  nop\n«}¦»", "braces"),
        ("(loop $l« {¦»\n  (br_if $l (local.get $n))\n«}¦»)", "braces"),
        ("local.get $n\nif\n  nop\nend« if¦» call $tick", "`end` takes no"),
        ("(if (local.get $n) «{ (nop) } else { (nop) }¦(then (nop)) (else (nop))»)", "`(then"),
        (
            "(if (local.get $n) «(call $tick) else (nop)¦(then (call $tick)) (else (nop))»)",
            "`(then",
        ),
        ("(if (local.get $n) (then\n  (call $tick)«\nelse¦)\n(else»\n  (nop)))", "`(else"),
        ("«¦(if »(local.get $n)\n  (then (call $tick))\n  (else (nop))«¦)»", "no `if`"),
    ],
)
def test_opening_and_closing_words(body, phrase):
    check_habit(function(body), phrase)


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        ("«$l: loop¦loop $l»\n  (br_if $l (local.get $n))\nend", "after `loop`"),
        ("«$l:\n(block¦(block $l»\n  (br_if $l (local.get $n)))", "after `block`"),
        ("(«$l: loop¦loop $l» (br_if $l (local.get $n)))", "after `loop`"),
        ("«$l loop¦loop $l»\n  (br_if $l (local.get $n))\nend", "after `loop`"),
        ("«top: loop¦loop $top»\n  (br_if «top¦$top» (local.get $n))\nend", "after `loop`"),
        ("«$top:¦loop $top»\ncall $tick\nlocal.get $n\nbr_if $top«¦ end»\ncall $tock", "`loop`"),
        ("«$top:¦(loop $top»\n(call $tick)\n(br_if $top (local.get $n))«¦)»", "`loop`"),
        ("«¦block $out »local.get $n\nbr_if $out\ncall $tick\n«$out:¦end»\ncall $tock", "`block`"),
        ("«top:¦loop $top»\ncall $tick\n«goto top¦br $top end»", "`loop`"),
        ("«$b: block¦block $b»\n  «$l: loop¦loop $l»\n    br $b\n    br $l\n  end\nend", "after"),
        ("(block $h (try_table «(nop) (catch_all $h)¦(catch_all $h) (nop)»))", "before its body"),
        ("block «out¦$out»\n  local.get $n\n  br_if «out¦$out»\nend", "`$out`"),
        ("«(try_table $t¦(block $t (try_table» (catch $oops $t)\n  (call $tick))«¦)»", "try_table"),
        ("«try_table $t¦block $t try_table» (catch_all $t)\n  call $tick\nend«¦ end»", "try_table"),
        ("(block $b (loop $l\n  (if (local.get $n) (then («break¦br $b»)))\n  (br $l)))", "`br`"),
        ("block\n  loop\n    «break¦br 1»\n  end\nend", "`br`"),
        ("(loop $l (if (local.get $n) (then «continue¦br $l»)))", "`br`"),
        ("(block $b («br_unless¦br_if» $b «(local.get $n)¦(i32.eqz (local.get $n))»))", "zero"),
        ("block $b\n  local.get $n\n  «jz¦i32.eqz br_if» $b\nend", "zero"),
        ("«$l:loop¦loop $l»\n  br $l\nend", "colon"),
        ("«label $l¦loop $l»\ncall $tick\nbr $l«¦ end»", "`loop`"),
        ("«(label $l)¦(loop $l»\n(call $tick)\n(br $l)«¦)»", "`loop`"),
        ("«loop:¦loop $l»\ncall $tick\nbr «loop¦$l end»", "`loop`"),
        ("«again:¦loop $l»\nlocal.get $n\n«jnz again¦br_if $l end»", "`loop`"),
        ("«¦block $s »local.get $n\n«jz skip¦i32.eqz br_if $s»\nnop\n«skip:¦end»", "`block`"),
        ("(block $l («br $l if¦br_if $l» (local.get $n)))", "`br_if`"),
        ("block $l\n  «br $l if local.get $n¦local.get $n br_if $l»\nend", "`br_if`"),
        ("(loop «:top¦$top» (br «:top¦$top»))", "`$top`"),
        ("(block $h (try_table (catch «$h $oops¦$oops $h») (call $tick)))", "before the label"),
    ],
)
def test_labels_and_jumps(body, phrase):
    check_habit(function(body), phrase)


_TEST = "(i32.lt_u (local.get $n) (i32.const 9))"
_STEP = "(local.set $n (i32.add (local.get $n) (i32.const 1)))"
_WHILE = f"(block $done (loop $next (br_if $done (i32.eqz {_TEST}))"


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        (f"«if {_TEST}¦{_TEST} if»\n  nop\nend", "before a flat `if`"),
        (f"«if {_TEST} then¦{_TEST} if»\n  nop\n«endif¦end»", "`if`"),
        ("«if local.get $n¦local.get $n if»\n  nop\nend", "before a flat `if`"),
        (f"block $b\n  «br_if $b {_TEST}¦(br_if $b {_TEST})»\nend", "parentheses"),
        ("«¦(»call $both (i32.const 1) (i32.const 2)«¦)»", "flat"),
        ("(call $both\n  «i32.const 0¦(i32.const 0)»\n  «local.get $n¦(local.get $n)»\n)", "paren"),
        ("(local.set $n «local.get $n i32.eqz¦(local.get $n) (i32.eqz)»)", "paren"),
        ("(if «local.get $n¦(local.get $n)» (then nop))", "paren"),
        (f"(block $b (br_if «{_TEST} $b¦$b {_TEST}»))", "before the operands"),
        ("(local.set «(i32.const 1) $n¦$n (i32.const 1)»)", "before the operands"),
        ("(drop (i32.load «(local.get $n) offset=4¦offset=4 (local.get $n)»))", "before the"),
        (f"(if (local.get $n) (then nop)\n  («elseif¦else (if» {_TEST} (then nop)«)¦»\n"
         "  (else (call $tick))«¦))»)", "inside the else arm"),
        (f"(if (local.get $n) (then nop)\n  (else «if¦(if» {_TEST} (then nop) (else nop)«¦)»))",
         "inside the else arm"),
        (f"(drop (if (result i32) (local.get $n) (then (i32.const 1))\n  («elif¦else (if (result"
         f" i32)» {_TEST} (then (i32.const 2))«)¦» (else (i32.const 3))«¦))»))", "else arm"),
        (f"local.get $n\nif\n  nop\n«elif {_TEST}¦else {_TEST} if»\n  call $tick\nelse\n  nop\n"
         "end«¦ end»", "inside the else arm"),
        (f"local.get $n\nif\n  nop\nelse «if {_TEST}¦{_TEST} if»\n  call $tick\nend«¦ end»",
         "inside the else arm"),
        (f"«(while {_TEST}¦{_WHILE}»\n  {_STEP}«¦ (br $next))»)", "no `while`"),
        (f"«(while {_TEST} (do¦{_WHILE}»\n  {_STEP}«¦ (br $next)»))", "no `while`"),
        (f"«(while {_TEST}¦{_WHILE}»\n  («break¦br $done»)«¦ (br $next))»)", "no `while`"),
        (f"«while {_TEST}¦{_WHILE}»\n  call $tick\n«end¦br $next))»", "no `while`"),
        (f"«while {_TEST} do¦{_WHILE}»\n  call $tick\n«done¦br $next))»", "no `while`"),
        (f"«(for (local.set $n (i32.const 0)) {_TEST} {_STEP}¦(local.set $n (i32.const 0))"
         f" {_WHILE}»\n  (call $tick)«¦ {_STEP} (br $next))»)", "no `for`"),
        (f"(«do¦loop $next» {_STEP}\n  («while¦br_if $next» {_TEST}))", "no `do`"),
        (f"(«repeat¦loop $next» {_STEP}\n  («until¦br_if $next (i32.eqz» {_TEST}«¦)»))", "no `rep"),
        ("(if (local.get $n) «then¦(then» (call $tick) «else¦) (else» (call $tock)«¦)»)", "partly"),
        ("(if (local.get $n) «then¦(then» (call $tick)\n«end¦)»)", "partly flat"),
        ("«if¦(if» (local.get $n)\n  (then (call $tick))\n  (else nop)\n«end¦)»", "partly flat"),
        (f"«if\n  {_TEST}¦{_TEST} if»\n  call $tick\nend", "before a flat `if`"),
        (f"«if {_TEST}¦{_TEST} if» (result i32)\n  i32.const 1\nelse\n  i32.const 2\nend\n"
         "drop", "`if`"),
        (f"block $b\n  «br_if {_TEST} $b¦(br_if $b {_TEST})»\nend", "flat"),
        ("(drop («+¦f64.add» (local.get $x) (f64.const 1)))", "`f64.add`"),
        ("(drop («<¦i32.lt_s» (local.get $n) (i32.const 1)))", "`i32.lt_s`"),
        ("(drop «((local.get $n) == (i32.const 1))¦(i32.eq (local.get $n) (i32.const 1))»)", "eq"),
        ("(if «($n != 0)¦(i32.ne (local.get $n) (i32.const 0))» (then nop))", "`i32.ne`"),
        ("local.get $x\nlocal.get $x\n«*¦f64.mul»\ndrop", "`f64.mul`"),
        ("«$n = 5¦(local.set $n (i32.const 5))»", "`local.set`"),
        ("«($count = (local.get $n))¦(global.set $count (local.get $n))»", "`global.set`"),
        (f"«$n++¦{_STEP}»", "`local.set`"),
        ("(drop «lt_s¦(i32.lt_s» (local.get $n) (i32.const 1)«¦)»)", ""),
        (f"«do¦loop»\n  nop\n«while {_TEST}¦{_TEST} br_if 0 end»", "`br_if`"),
        (f"«do {{¦loop»\n  nop\n«}} while {_TEST}¦{_TEST} br_if 0 end»", "`br_if`"),
        (f"«do¦loop»\n  nop\n«loop until {_TEST}¦{_TEST} i32.eqz br_if 0 end»", "`br_if`"),
        (f"«repeat¦loop»\n  nop\n«until {_TEST}¦{_TEST} i32.eqz br_if 0 end»", "`br_if`"),
        (f"«loop while {_TEST}¦{_WHILE}»\n  nop\n«end¦(br $next)))»", "`br_if`"),
        (f"«(while {_TEST}¦{_WHILE}» (block (br 0))«¦ (br $next))»)", "`br_if`"),
        (f"«while {_TEST}\n{{¦{_WHILE}»\n  nop\n«}}¦(br $next)))»", "`br_if`"),
        (f"«if {_TEST}\n{{¦{_TEST} if»\n  nop\n«}}\nelse\n{{¦else»\n  nop\n«}}¦end»", "stack"),
        ("«if $n¦local.get $n if»\n  nop\nend", "label"),
        ("«if ($x > 0)¦(f64.gt (local.get $x) (f64.const 0)) if»\n  nop\nend", "stack"),
        ("«$x *= 2¦(local.set $x (f64.mul (local.get $x) (f64.const 2)))»", "`*=`"),
        ("«call $both($n, 1)¦(call $both (local.get $n) (i32.const 1))»", "arguments"),
        ("«use(7);¦(call $use (i32.const 7))»", "arguments"),
        ("«call_indirect¦call» $idle", "`call`"),
        ("(«call_ref¦call» $use (local.get $n))", "`call`"),
        ("(call $use («i32.not¦i32.eqz» (local.get $n)))", "`xor`"),
    ],
)  # fmt: skip
def test_conditions_loops_and_operators(body, phrase):
    check_habit(function(body), phrase)


_SET = "(local.set $a (i32.const 5))"


@pytest.mark.parametrize(
    ("fields", "phrase"),
    [
        (f"(func (local $a i32« (i32.const 5))¦) {_SET}» (call $use (local.get $a)))", "zero"),
        (f"(func (local $a i32« 5)¦) {_SET}» nop)", "zero"),
        (f"(func (local $a i32« = 5)¦) {_SET}» nop)", "zero"),
        (f"(func (local $a «(i32.const 5))¦i32) {_SET}» nop)", "zero"),
        (f"(func (local $a i32« i32.const 5)¦) {_SET}»\n  nop)", "zero"),
        (f"(func\n  (local $a i32« 5¦»)\n  (local $b f64« 0.5¦»)\n  (local $c i32)\n"
         f"  «¦{_SET} (local.set $b (f64.const 0.5))» nop)", "zero"),
        (f"(func«¦ (local $a i32)»\n  (call $tick)\n  «(local $a i32 (i32.const 5))¦{_SET}»)",
         "zero"),
        ("(global $g i32 «5¦(i32.const 5)»)", ""),
        ("(global $g f64 «= 0.5¦(f64.const 0.5)»)", "an instruction"),
        ("(global $g «(i32) 5¦i32 (i32.const 5)»)", "an instruction"),
        ("(global $g «5¦i32 (i32.const 5)»)", "an instruction"),
        ("(global $g «mut i32 5¦(mut i32) (i32.const 5)»)", "an instruction"),
        ("(global $g «mut i32¦(mut i32)» (i32.const 5))", ""),
        (function("«int $a = 5;¦(local $a i32) (local.set $a (i32.const 5))»"), "`(local"),
        (function("«¦(local f64) »nop\n«double r;¦»"), "`(local"),
        (function("(«local.set¦local» $a i32)\n(call $use (local.get $a))"), "declared"),
        (function("(local «$a¦$a i32) (local» $b i32)"), ""),
        (function("(local $a i32«,¦) (local» $b i32)"), "own clause"),
    ],
)  # fmt: skip
def test_initializers(fields, phrase):
    check_habit(fields, phrase)


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        ("(call $use (i32.const «'a'¦97»))", "97"),
        ("(call $use (i32.const «' '¦32»))", "32"),
        ("(call $use (i32.const «'\\n'¦10»))", "10"),
        ("(call $use (i32.const «'\\0'¦0»))", "0"),
        ("(call $use (i32.const «'('¦40»))", "40"),
        ("(call $use (i32.const «')'¦41»))", "41"),
        ("(call $use (i32.const «'\"'¦34»))", "34"),
        ("(call $use (i32.const «';'¦59»))", "59"),
        ('(call $use (i32.const «"\\t"¦9»))', "9"),
        ("i32.const «'é'¦233»\ncall $use", "233"),
        ("(call $use «'a'¦(i32.const 97)»)", "97"),
        ("(call $use (i32.const «true¦1»))", "1"),
        ("(call $use (i32.const «NULL¦0»))", "0"),
        ("(call $use (i32.const «0b1000_0001¦129»))", ""),
        ("(call $use (i32.const «0FFh¦255»))", ""),
        ("(call $use (i32.const «#12¦12»))", ""),
        ("(call $use (i32.const «1,000¦1000»))", ""),
        ("(call $use (i32.const «4*8¦32»))", "32"),
        ("(call $use (i32.const «1 << 4¦16»))", "16"),
        ("(call $use (i32.const «$motto¦64»))", "address 64"),
        ("i32.const «$motto¦64»\ncall $use", "address 64"),
        ("(call $use (i32.const «$motto+2¦66»))", "66"),
        ("(call $use («global.get $motto¦i32.const 64»))", "address 64"),
        ("(call $use «$motto¦(i32.const 64)»)", "address 64"),
        ("(call_indirect (type $act) (i32.const «$tock¦4»))", "slot 4"),
        ("(call_indirect (type $act) («ref.func $tock¦i32.const 4»))", "slot 4"),
        ("(call_indirect (type $act) «$tock¦(i32.const 4)»)", "slot 4"),
        ("(call_indirect (type $act) («global.get $tock¦i32.const 4»))", "slot 4"),
        ("(call_ref $act «$tock¦(ref.func $tock)»)", ""),
        ("(drop (i32.load «$motto¦(i32.const 64)»))", "address 64"),
        ("(call $use (i32.const «&motto¦64»))", "address 64"),
        ("(call $use «(i32.const (global.get $SIZE))¦(global.get $SIZE)»)", "not an instruction"),
        ("(drop (i32.load «(offset 4)¦offset=4» (local.get $n)))", "`offset=N`"),
        ("(call $use («i32.const SIZE¦global.get $SIZE»))", "global.get"),
        ("(call $use (i32.load offset=«$SIZE¦16» (local.get $n)))", "holds 16"),
        ("local.get $n\ni32.load offset=«$motto¦64»\ndrop", "address 64"),
        ("(drop (i32.load offset=«SIZE¦16» (local.get $n)))", "holds 16"),
        ("(drop (i32.load offset=«4*2¦8» (local.get $n)))", "8"),
        ("(drop (i32.load «offset=(global.get $SIZE)¦offset=16» (local.get $n)))", "holds 16"),
        ("(drop (v128.const i32x4 «'a' 'b'¦97 98» 0 0))", "number"),
        ("(drop (i32.load «offset $SIZE¦offset=16» (local.get $n)))", "`offset=N`"),
        ("(drop (i32.load «offset=(i32.const 4)¦offset=4» (local.get $n)))", "`offset=N`"),
        ("(drop (i64.const «$SIZE¦16»))", "holds 16"),
        ("(drop («f64.const¦local.get» $x))", "`local.get $x`"),
        ("(call $use (i32.const «-$SIZE¦-16»))", "holds 16"),
        ("(call $use «(data $motto)¦(i32.const 64)»)", "address 64"),
        ("«ref.func $tock¦i32.const 4»\ncall_indirect (type $act)", "slot 4"),
        ("(drop (table.get $slots «$tick¦(i32.const 3)»))", "slot 3"),
    ],
)
def test_something_else_where_a_number_must_stand(body, phrase):
    check_habit(function(body), phrase)


@pytest.mark.parametrize(
    ("fields", "phrase"),
    [
        ("(elem $more «¦func »$tick $tock)", "`func`"),
        ("(elem declare «¦func »$tick)", "`func`"),
        ("(elem (table $slots) (i32.const 0) «¦func »$tick)", "`func`"),
        ("(elem $more «funcref¦func» $tick $tock)", "`func`"),
        ("(elem $more «¦funcref »(ref.func $tick))", "a type"),
        ("(elem (i32.const 0) «¦funcref »(ref.func $tick))", "a type"),
        ("(elem (i32.const 0) «(func $tick) (func $tock)¦$tick $tock»)", "bare names"),
        ("(table $t funcref «$tick $tock¦(elem $tick $tock)»)", "`(elem …)`"),
        ("(table $t «2 ¦»funcref (elem $tick $tock))", "either"),
        ("(memory $m «$SIZE¦16»)", "holds 16"),
        ("(type $t (sub «(field i32)¦(struct (field i32))»))", "struct"),
        ("(type $t (func («¦param »i32) (result i32)))", "`(param …)`"),
        ("(func $g («¦param »i32 i32) nop)", "`(param …)`"),
        ("(func (drop (ref.null «(type $box)¦$box»)))", "bare name"),
        ('«¦(data $d "abc") »(func (drop (array.new_data $text «"abc"¦$d» (i32.const 1)'
         " (i32.const 2))))", "segment"),
        ("(elem «0¦(i32.const 0)» $tick)", "offset"),
        ('(data «8¦(i32.const 8)» "x")', "offset"),
        ('(data (offset «8¦(i32.const 8)») "x")', ""),
        ('(data «offset=8¦(i32.const 8)» "x")', "offset"),
        ("(type $t «(param i32) (result i32)¦(func (param i32) (result i32))»)", "`(func …)`"),
        ("(type $t «(field i32) (field f64)¦(struct (field i32) (field f64))»)", "`(struct …)`"),
        ("(type $t «func (param i32)¦(func (param i32))»)", ""),
        ("(type $t (struct «i32 (mut f64)¦(field i32) (field (mut f64))»))", "`(field …)`"),
        ("(type $t (struct («¦field »$a i32) («¦field »$b f64)))", "`(field …)`"),
        ("(type $t (array «(field i8)¦i8»))", ""),
        ("(type $t (array «mut i8¦(mut i8)»))", ""),
        ("(table $t «funcref 2¦2 funcref»)", "size"),
        ("(func $g («¦param »$a i32) («¦param »$b i32) nop)", "`(param …)`"),
        ("(func $g (param «$a: i32¦$a i32») (call $use (local.get $a)))", ""),
        ("(func $g «(result void)¦» nop)", "`void`"),
        ("(«FUNC¦func» («PARAM I32¦param i32») («DROP¦drop» («LOCAL.GET¦local.get» 0)))", "lower"),
        ("(func (param «a¦$a» i32) (call $both (local.get «a¦$a») (local.get «a¦$a»)))", "`$a`"),
        ("(func (param «%a¦$a» i32) (call $use (local.get «%a¦$a»)))", "`$a`"),
        ("(func (drop (i32.load «(memory $high)¦$high» (i32.const 0))))", "bare name"),
        ("(func (drop (table.get «(table $slots)¦$slots» (i32.const 0))))", "bare name"),
        ("(func (call «(func $tick)¦$tick»))", "bare name"),
        ("(func\n  global.get «(global $SIZE)¦$SIZE»\n  drop)", "bare name"),
        ("(func (data.drop «(data $spare)¦$spare»))", "bare name"),
        ("(func (drop (struct.new «(type $box)¦$box» (i32.const 0))))", ""),
        ("(func (throw «(tag $oops)¦$oops»))", "bare name"),
        ("(start «(func $tick)¦$tick»)", "bare name"),
        ("(func (call_indirect «(table $slots)¦$slots» (type $act) (i32.const 0)))", "bare name"),
        ('«¦(data $d "abc") »(func (drop (array.new_data $text «(data "abc")¦$d (i32.const 0)'
         " (i32.const 3)»)))", "segment"),
        ('«¦(data $d "a\\00") »(func (drop (array.new_data $text «"a\\00"¦$d (i32.const 0)'
         " (i32.const 2)»)))", "segment"),
        ("«¦(elem $e func $tick) »(func (drop (array.new_elem $acts «(elem func $tick)¦$e"
         " (i32.const 0) (i32.const 1)»)))", "segment"),
        ("(func (call_indirect $slots «$act¦(type $act)» (i32.const 0)))", "`(type …)`"),
        ("(func $g (param $a i32«,¦) (param» $b i32) nop)", "own clause"),
        ("(type $t (func «i32 f64¦(param i32 f64)»))", "`(param …)`"),
        ("(func $g «i32¦(param i32)» (drop (local.get 0)))", "`(param …)`"),
        ("(memory $m «128KB¦2»)", "pages"),
        ('(export «¦"tick" »(func $tick))', "name"),
        ('(export "m" («func¦memory» $low))', "memory"),
        ('«¦(data $d "ab") »(func (memory.init «(data "ab")¦$d»'
         " (i32.const 0) (i32.const 0) (i32.const 2)))", "segment"),
        ('«¦(data $d "ab") »(func i32.const 0 i32.const 2 array.new_data $text «"ab"¦$d» drop)',
         "segment"),
    ],
)  # fmt: skip
def test_keywords_and_clauses(fields, phrase):
    check_habit(fields, phrase)


@pytest.mark.parametrize(
    ("fields", "phrase"),
    [
        (function('(call $both "hello" (i32.const 5))'), "`(data"),
        (function('(call $use (i32.const "hello"))'), "`(data"),
        (function('i32.const "hello"\ncall $use'), "`(data"),
        (function("(call $use (i32.const $spare))"), "passive"),
        (function("(call $use (i32.const $idle))"), "table"),
        (function("(drop (i32.load offset=$n (local.get $n)))"), "add"),
        (function("(drop (i32.load offset=$count (local.get $n)))"), "add"),
        (function("(drop (i32.load offset=$Rect.top (local.get $n)))"), "number"),
        (function("(drop (i32.load offset=-4 (local.get $n)))"), "subtract"),
        (function("(loop $l (break))"), "`block`"),
        (function("(for $i 0 10 (call $tick))"), "`br_if`"),
        (function("(switch (local.get $n) (case 0 (call $tick)) (default nop))"), "`br_table`"),
        (function("local.get $n\ndup\ncall $both"), "`local.tee`"),
        (function("local.get $n\nlocal.get $n\nswap\ncall $both"), "locals"),
        (function("(loop $l (while (local.get $n)) (call $tick))"), "`br_if`"),
        (function("(block $h (try_table (nop) (catch $oops (call $tick))))"), "before its body"),
        (function('(drop (array.new_fixed $text "abc"))'), "`array.new_data`"),
        ('(global $g i32 "text")', "`(data"),
        ("(func (local i32 (i32.const 5)) nop)", "zero"),
        ("(func (param $a i32 (i32.const 5)) nop)", "default"),
        ("(type $t (struct (field $a i32 (i32.const 5))))", "`struct.new`"),
        (function("for $n 0 10\n  call $tick\nend"), "`br_if`"),
        (function("for ($n = 0; $n < 9; $n++) {\n  call $tick\n}"), "`br_if`"),
        (function("loop\n  do\n    break\n  while (local.get $n)\nend"), "`br_if`"),
        (function("(drop (i32.load [$n + 4]))"), "`offset=4`"),
        (function("(call $use (i32.neg (local.get $n)))"), "subtract"),
        (function("(call $use (i32.min (local.get $n) (local.get $n)))"), "`select`"),
        (function("(drop (f64.pow (local.get $x) (local.get $x)))"), "import"),
        (function("i32.add $n, 1\ndrop"), "`local.get`"),
        (function("(try_table (catch $oops) (call $tick))"), "`block`"),
        (function("(call $use (i32.const 'ab'))"), "`(data"),
        (function("(let (local $a i32) (nop))"), "draft"),
    ],
)
def test_a_habit_without_a_sure_fix_is_only_explained(fields, phrase):
    (error,) = errors(module(fields))
    assert phrase in error.message
    assert not error.fixes
    assert not offered(module(fields), ["quickfix"])


@pytest.mark.parametrize(
    "body",
    [
        f"while (; why ;) {_TEST} do\n  nop\ndone",
        f"(while (; why ;) {_TEST} (nop))",
        f"if {_TEST} (; why ;) then\n  nop\nend (; why ;) if",
        "nop\n(local $a (i32.const (; why ;) 5))",
        "(drop (i32.load offset=(global.get (; why ;) $SIZE) (local.get $n)))",
    ],
)
def test_no_fix_loses_or_repeats_a_comment(body):
    text = module(function(body))
    for fixed in offered(text, ["quickfix"]).values():
        assert fixed.count("(; why ;)") == text.count("(; why ;)")


@pytest.mark.parametrize(
    "fields",
    [
        function("(drop (i64.const $count))"),
        function("(call $use (i32.not (local.get $n)))"),
        function("if ($n < 1)\n  nop\nend"),
        "(type $t (func i32 i32))",
        "(func $g i32)",
    ],
)
def test_a_fix_that_chooses_a_meaning_is_not_preferred(fields):
    (error,) = errors(module(fields))
    fixes = error.fixes + error.rewrites
    assert fixes
    assert not any(fix.is_preferred for fix in fixes)


def test_no_message_names_the_instruction_that_stands_for_unread_text():
    assert not any("(invalid)" in error.message for error in errors("(func $f $g(1))"))
