"""Conditions, hit counts, logpoints and expressions, and the ways into a line."""

import pytest

from tests.adapter.client import values

COUNT = """(type $bytes (array i8)) (type $box (struct (field $n i32) (field $in (ref null $bytes))))
(memory 1) (data (i32.const 8) "\\07") (global $last (mut i32) (i32.const 0))
(func (export "count") (param $n i32) (local $i i32) (local $b (ref $box)) (local $no (ref null $box))
  (local.set $b (struct.new $box (i32.const 2) (array.new_default $bytes (i32.const 1002))))
  (loop $again
    (global.set $last (local.get $i))
    (br_if $again (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))
"""  # noqa: E501


def number(client, expression="$i"):
    return client.number(expression)


def test_conditions_hold_in_both_directions(client, launch):
    launch(COUNT, invoke="count", args="200000")
    period = "(i32.eqz (i32.rem_u (local.get $i) (i32.const 90000)))"
    other = "(i32.eq (global.get $last) (i32.load8_u (i32.const 8)))"
    client.break_at({"line": 6, "condition": period}, {"line": 7, "condition": other})
    stops = ["configurationDone", *["continue"] * 3, *["reverseContinue"] * 2, "continue"]
    seen = [(client.go(command)[1], number(client)) for command in stops]
    assert seen == [(6, 0), (7, 7), (6, 90000), (6, 180000), (6, 90000), (7, 7), (6, 90000)]


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("(i32.load offset=1 (i32.const 65532))", "out of bounds"),
        ("(i32.div_u (i32.const 1) (local.get $i))", "divide by zero"),
        ("(struct.get $box $n (local.get $no))", "null"),
        ("(array.get_u $bytes (struct.get $box $in (local.get $b)) (i32.const 1002))", "bounds"),
        ("(ref.is_null (ref.cast (ref $box) (local.get $no)))", "cast"),
        ("(i32.trunc_f32_s (f32.const nan))", "conversion"),
    ],
)
def test_a_condition_that_traps_stops_and_does_no_harm(client, launch, condition, cause):
    launch(COUNT, invoke="count", args="1")
    client.break_at({"line": 6, "condition": condition})
    assert client.go("configurationDone")[0] == "breakpoint"
    assert cause in client.stop["text"]
    assert client.finish() == 0


def test_hits_are_counted_and_logged_once(client, launch):
    launch(COUNT, invoke="count", args="7")
    log = {"line": 7, "logMessage": "i={$i} {$gone}", "hitCondition": "% 3"}
    client.break_at({"line": 6, "hitCondition": ">= 4", "condition": "$i"}, log)
    stops = ["configurationDone", "continue", "continue", "reverseContinue", "continue"]
    assert [(client.go(command), number(client))[1] for command in stops] == [4, 5, 6, 5, 6]
    assert client.finish() == 0
    assert [line.split(" <no ")[0] for line in client.output.splitlines()] == [
        "i=2 (0x2)", "i=5 (0x5)",
    ]  # fmt: skip


def test_a_faulty_rule_is_not_verified(client, launch):
    launch(COUNT, invoke="count", args="1")
    faults = {
        "(local.get $j)": "$j", "(i64.const 1)": "is an i32", "nop": "no values",
        "(local.tee $i (i32.const 1))": "may only read", "(memory.grow (i32.const 1))": "only read",
        "(br 0 (i32.const 1))": "of its own", "(ref.is_null (array.new_fixed $bytes 0))": "memory",
        "(loop (result i32) (br 0))": "never end", ") (func": "parenthesis",
        "(call 0 $i)": "cannot have `call`", "$i == 5": "`i32.eq A B`",
        "i32.const 0 global.set 0": "only read",
    }  # fmt: skip
    found = client.break_at(*[{"line": 6, "condition": one} for one in faults])
    for answer, phrase in zip(found, faults.values(), strict=True):
        assert (answer["verified"], phrase in answer["message"]) == (False, True), answer
    assert "no hit count" in client.break_at({"line": 6, "hitCondition": "% 0"})[0]["message"]
    assert client.finish("configurationDone") == 0


def test_any_expression_can_be_watched_and_any_element_reached(client, launch):
    launch(COUNT, invoke="count", args="9")
    client.break_at({"line": 6, "hitCondition": "3"})
    client.go("configurationDone")
    assert number(client, "(i32.load (i32.shl (local.get $i) (i32.const 2)))") == 7
    assert number(client, "local.get $b struct.get $box $n") == 2
    array = client.value("(struct.get $box $in (local.get $b))")
    assert array["result"] == "array $bytes of 1002"
    assert len(client.unfold(array, start=0, count=1002)) == 1002
    assert list(values(client.unfold(client.unfold(array)["…"]))) == ["1000", "1001"]
    place = {"source": {"path": client.path}, "line": 6, "column": 10}
    assert len(client.ask("breakpointLocations", **place)["breakpoints"]) == 1


def test_every_way_into_a_line_stops(client, launch):
    text = """(func (export "f") (param $n i32)
      (local.set $n
        (i32.const 3))
      (block (loop $again
        (if (i32.and (local.get $n) (i32.const 1))
          (then (nop) (nop)) (else (nop)))
        (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))))"""
    launch(text, invoke="f", args="0")
    client.break_at({"line": 1}, {"line": 4}, {"line": 6})
    assert client.go("configurationDone")[1] == 3
    rounds = [client.go("continue")[1:] for _ in range(6)]
    assert rounds == [(5, 23), (6, 18), (5, 23), (6, 37), (5, 23), (6, 18)]
    assert client.finish() == 0


def test_output_comes_in_few_events(client, launch):
    text = """(import "a" "b" (func $b)) (func (export "f") (param i32)
      (loop (call $b) (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1))))))"""
    launch(text, invoke="f", args="2000")
    assert client.finish("configurationDone") == 0
    assert client.output.count("a.b()\n") == 2000
    assert client.output_events < 2000


def test_a_condition_reads_every_kind_of_state(client, launch):
    text = """(memory i64 1) (memory $shared 1 1 shared) (table $t 1 funcref (ref.func $f))
      (type $a (sub (struct (field i32)))) (type $b (sub $a (struct (field i32) (field f64))))
      (func $f (export "f") (param $e externref) (param $v v128) (local $any anyref) (local funcref)
        (local.set $any (struct.new $b (i32.const 1) (f64.const 2))) (local.set 3 (ref.func $f))
        nop)"""
    launch(text, invoke="f", args="ref.extern 1, i32x4 0 0 5 0")
    terms = [
        "(struct.get $a 0 (ref.as_non_null (ref.cast (ref null $b) (local.get $any))))",
        "(i32x4.extract_lane 2 (local.get $v))",
        "(ref.is_null (local.get $e)) (ref.is_null (local.get 3)) i32.add",
        "(i32.load $shared (i32.const 0)) (i32.load (i64.const 0)) i32.add",
        "(ref.is_null (table.get $t (i32.const 0)))",
    ]
    total = " ".join([*terms, *["i32.add"] * (len(terms) - 1)])
    assert client.break_at({"line": 5, "condition": total})[0]["verified"]
    assert client.go("configurationDone") == ("breakpoint", 5, 9)
    assert (number(client, total), "text" in client.stop) == (6, False)


def test_short_forms_and_harmless_code_are_read_everywhere(client, launch):
    launch(
        COUNT + "(global $a:2 i64 (i64.const 3)) (func $f) (memory $far i64 1) (table 8 funcref)",
        invoke="count",
        args="100000",
    )
    client.break_at({"line": 6, "condition": "i32.eq $i (i32.load8_u offset=8 0)"})
    client.go("configurationDone")
    expected = {
        "$i": 7, "i32.load8_u i32.const 8": 7, "i32.load i32.load8_u offset=1 local.get $i": 1792,
        "(i64.add $a:2 4)": 7, "$a:2": 3, "(struct.get $box $n $b) ;; why": 2, "0x10": 16,
        "(i32.sub (i32.const 9) $i)": 2, "i32.const 8 i32.load8_u 0": 7,
        "(if (result i32) (i32.eqz $i) (then 1) (else $last))": 6,
        "(block (result i32) (br_if 0 (i32.const 4) (local.get $i)) (br 0) i32.add)": 4,
        "(i32.atomic.load8_u 8)": 7, "i32.load 1 $i": 0, "(select 1 2 $i)": 1,
        "(ref.test (ref $box) $b)": 1, "ref.is_null (table.get $i)": 1,
        "(block $l (try_table (catch_all $l))) 3": 3, "(block (result i32) $i)": 7,
        "(if $l (result i32) $i (then 1) (else 2))": 1, "(if (result i32) 0 (then 1) (else 2))": 2,
    }  # fmt: skip
    assert {text: number(client, text) for text in expected} == expected
    assert client.evaluate("(ref.func $f)") == "ref.func $f"
    assert client.evaluate("(struct.new_default $box)") == "struct $box {$n: 0, $in: ref.null}"
    client.break_at({"line": 6, "hitCondition": "50000"})
    assert (client.go("continue")[1], number(client)) == (6, 50007)


def test_memory_is_shown_as_variables(client, launch):
    text = '(memory $m 2) (data (i32.const 1040) "hi\\ff") (func (export "_start") (local $p i32))'
    launch(text, stopOnEntry=True)
    client.go("configurationDone")
    assert values(client.scope("Memory")) == {"$m": "131,072 bytes"}
    pages = client.unfold(client.value("memory"))
    assert pages["0x00010000"]["value"] == "65,536 bytes, all zero"
    row = client.unfold(client.unfold(pages["0x00000000"])["0x00000400"])["0x00000410"]
    assert row["value"] == "68 69 ff" + " 00" * 13 + "  hi" + "." * 14
    assert values(client.unfold(row))["0x00000412"] == "255 (0xff)"
    assert (
        client.evaluate("$m:1040:2")
        == client.evaluate("$m offset=1040 $p:(i32.add $p 2)")
        == '"hi"'
    )
    assert "131,072 bytes" in client.refusal("evaluate", expression="131071:2")
