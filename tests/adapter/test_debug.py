"""`wat-lsp debug`, as an editor uses it."""

import base64

import pytest

from tests.adapter.client import values
from tests.run.test_buffers import CAPITALIZE

SQUARES = """\
(module
  (global $calls (mut i32) (i32.const 0))
  (func $square (param $x i32) (result i32)
    (global.set $calls (i32.add (global.get $calls) (i32.const 1)))
    (i32.mul (local.get $x) (local.get $x)))
  (func $sum (export "sum") (param $n i32) (result i32) (local $total i32)
    (loop $again
      ;; a comment
      (local.set $total (i32.add (local.get $total) (call $square (local.get $n))))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (;😀;) local.get $total))
"""


def test_breakpoints_frames_and_scopes(client, launch):
    launch("\ufeff" + SQUARES.replace("\n", "\r\n"), invoke="sum", args=["3"])
    found = client.break_at({"line": 8}, {"line": 5, "column": 5}, {"line": 11}, {"line": 40})
    places = [(one.get("line"), one.get("column")) for one in found]
    assert places == [(9, 35), (5, 6), (11, 12), (None, None)]
    assert [one["verified"] for one in found] == [True, True, True, False]
    locations = client.ask("breakpointLocations", source={"path": client.path}, line=5)
    assert [one["column"] for one in locations["breakpoints"]] == [6, 15, 30, 44]
    assert client.go("configurationDone") == ("breakpoint", 9, 35)
    assert client.go("continue") == ("breakpoint", 5, 6)
    client.go("continue")
    client.go("continue")
    assert [(one["name"], one["line"]) for one in client.frames()] == [("$square", 5), ("$sum", 9)]
    two = "2 (0x2)"
    assert values(client.scope("Stack")) == {"0: local.get $x": two, "1: local.get $x": two}
    assert values(client.scope("Stack", 1))["0: local.get $total"] == "9 (0x9)"
    assert values(client.scope("Locals", 1)) == {"$n": two, "$total": "9 (0x9)"}
    assert values(client.scope("Globals")) == {"$calls": two}
    assert client.evaluate("$x") == client.evaluate("(global.get 0)") == two
    assert "is called `$n`" in client.refusal("evaluate", expression="$n", frameId=1)
    other = client.ask("setBreakpoints", source={"path": "b.wat"}, breakpoints=[{"line": 5}])
    assert not other["breakpoints"][0]["verified"]
    client.break_at()
    named = client.ask("setFunctionBreakpoints", breakpoints=[{"name": "$square"}, {"name": "$no"}])
    assert [one["verified"] for one in named["breakpoints"]] == [True, False]
    assert client.go("continue") == ("function breakpoint", 4, 34)
    assert (client.finish(), client.output) == (0, "14\n")


def test_steps_in_both_directions(client, launch):
    launch(SQUARES, invoke="sum", args=["3"], stopOnEntry=True)
    assert client.go("configurationDone") == ("entry", 7, 6)
    assert [client.go("next")[2] for _ in range(4)] == [35, 68, 54, 26]
    assert client.go("stepBack") == ("step", 9, 54)
    assert client.evaluate("$calls") == "0 (0x0)"
    assert client.go("stepIn") == ("step", 4, 34)
    assert client.go("stepBack") == ("step", 9, 54)
    client.go("stepIn")
    assert client.go("stepOut") == ("step", 9, 26)
    assert values(client.scope("Stack"))["1: call $square"] == "9 (0x9)"
    lines = [client.go("next", granularity="line")[1:] for _ in range(3)]
    assert lines == [(10, 45), (9, 35), (10, 45)]
    assert [client.go("stepBack", granularity="line")[1:] for _ in range(2)] == lines[1::-1]
    assert client.go("stepIn", granularity="line")[1] == 9
    assert client.go("stepIn", granularity="line")[1] == 4
    client.break_at({"line": 5})
    for expected in ("2 (0x2)", "1 (0x1)"):
        client.go("continue")
        assert client.evaluate("$x") == expected
    for expected in ("2 (0x2)", "3 (0x3)"):
        assert client.go("reverseContinue") == ("breakpoint", 5, 15)
        assert client.evaluate("$x") == expected
    assert client.go("reverseContinue") == ("entry", 7, 6)
    client.break_at()
    assert (client.finish(), client.output) == (0, "14\n")


def test_a_global_that_nothing_supplies_stops_its_reader(client, launch):
    text = """(import "js" "g" (global $g i32)) (import "Math" "random" (func $random (result f64)))
      (func (export "_start") call $random
        global.get $g
        drop drop)"""
    launch(text)
    assert client.go("configurationDone") == ("exception", 3, 9)
    assert client.stop["text"].startswith("the value of js.g was read")
    assert values(client.scope("Globals")) == {"$g": "not supplied"}
    stack = client.scope("Stack")
    client.go("stepBack")
    assert client.go("next")[1:] == (3, 9)
    assert client.scope("Stack") == stack
    assert client.finish() == 134


def test_zeros_can_be_asked_for(client, launch):
    text = '(import "js" "g" (global i32)) (func (export "_start") (result i32) global.get 0)'
    launch(text, unknownImportsDefault=True)
    assert client.finish("configurationDone") == 0
    assert client.output.endswith("global js.g\n0\n")


def test_going_back_repeats_no_effect(client, launch, tmp_path):
    text = """(module
      (import "wasi_snapshot_preview1" "fd_write" (func $put (param i32 i32 i32 i32) (result i32)))
      (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
      (import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32)))
      (import "wasi_snapshot_preview1" "path_open"
        (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
      (import "console" "log" (func $log (param i32)))
      (memory (export "memory") 1) (data (i32.const 0) "\\20\\00\\00\\00\\02\\00\\00\\00f")
      (func $copy
        (drop (call $read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 12)))
        (drop (call $put (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 12)))
        (drop (call $put (i32.load (i32.const 16)) (i32.const 0) (i32.const 1) (i32.const 12))))
      (func $begin (call $log (i32.const 7))) (start $begin)
      (func (export "_start")
        (drop (call $open (i32.const 3) (i32.const 0) (i32.const 8) (i32.const 1) (i32.const 9)
          (i64.const 64) (i64.const 0) (i32.const 0) (i32.const 16)))
        (drop (call $random (i32.const 64) (i32.const 8))) (call $copy)
        nop
        (call $copy)))"""
    launch(text, stdin="abcd", dirs=[f"{tmp_path}::."])
    client.break_at({"line": 18})
    client.go("configurationDone")
    client.go("next")
    watched = ("i64.load 64", "i32.load16_u 32", "i32.load 16")
    before = [client.evaluate(one) for one in watched]
    assert client.go("reverseContinue")[1] == 18
    assert [client.evaluate(one) for one in watched] == before
    assert client.go("reverseContinue")[:2] == ("entry", 13)
    assert client.evaluate("i64.load 64") == "0 (0x0)" != before[0]
    client.break_at()
    assert client.finish() == 0
    assert client.output.endswith("console.log\nconsole.log(7)\nabcd")
    assert (tmp_path / "f").read_text() == "abcd"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("i32.div_s drop", "integer divide by zero"),
        ("throw $oops", "uncaught exception $oops (-7, 0)"),
        ("return_call_indirect (param i32)", "uninitialized element"),
    ],
)
def test_a_fault_shows_its_operands(client, launch, code, message):
    text = f"""(tag $oops (param i32 i32)) (tag $e) (table 1 funcref) (func $throws (throw $e))
      (func $fails i32.const -7 i32.const 0\n{code})
      (func (export "_start") (block (try_table (catch_all 0) (call $throws))) (call $fails))"""
    launch(text)
    assert client.go("configurationDone") == ("exception", 3, 1)
    assert message in client.stop["text"]
    assert [frame["name"] for frame in client.frames()] == ["$fails", "_start"]
    assert list(values(client.scope("Stack")).values()) == ["-7 (0xfffffff9)", "0 (0x0)"]
    assert client.go("stepBack") == ("step", 2, 33)
    assert client.go("next") == ("exception", 3, 1)
    assert client.finish() == 134
    assert message in client.output


def test_endless_recursion_stops_with_its_frames(client, launch):
    launch('(func $f (export "_start") (local $n i64) (local.set $n (i64.const 5)) (call $f))')
    assert client.go("configurationDone")[0] == "exception"
    assert client.ask("stackTrace", threadId=1, levels=1)["totalFrames"] > 1000
    assert client.evaluate("$n") == "5 (0x5)"
    seen = [(client.go("stepBack"), client.number("(i64.add $n 1)"))[1] for _ in range(3)]
    assert (seen, values(client.scope("Locals"))) == ([1, 1, 6], {"$n": "5 (0x5)"})


def test_vectors_objects_and_memory(client, launch):
    launch("""(type $bytes (array i8)) (type $shape (sub (struct (field $x f64))))
      (type $label (sub $shape (struct (field $x f64) (field $text (ref $bytes)) (field anyref))))
      (memory 1) (memory $second 1 1 shared) (data (i32.const 4) "\\08\\00\\00\\00\\ff")
      (func (export "_start") (local $p i32) (local $v v128) (local $s (ref $shape))
        (local $later (ref $shape)) (local $f funcref)
        (local.set $p (i32.const 4)) (local.set $v (v128.const f32x4 1 2 3 -4.5))
        (local.set $s (struct.new $label (f64.const 1.5)
          (array.new_fixed $bytes 2 (i32.const 1) (i32.const 255)) (ref.i31 (i32.const 5))))
        unreachable)""")
    client.go("configurationDone")
    found = client.scope("Locals")
    assert values(client.unfold(found["$v"]))["f32x4"] == "1 2 3 -4.5"
    assert [found[one]["value"] for one in ("$s", "$later", "$f")] == [
        "struct $label {$x: 1.5, $text: array $bytes of 2, 2: ref.i31 5}", "not set", "ref.null",
    ]  # fmt: skip
    fields = client.unfold(found["$s"])
    assert values(fields) == {"$x": "1.5", "$text": "array $bytes of 2", "2": "ref.i31 5"}
    assert values(client.unfold(fields["$text"], start=1, count=1)) == {"1": "-1 (0xff)"}
    pointer = found["$p"]["memoryReference"]
    read = client.ask("readMemory", memoryReference=pointer, offset=3, count=2)
    assert (read["address"], base64.b64decode(read["data"])) == ("0x7", b"\0\xff")
    second = client.ask("evaluate", expression="$second")["memoryReference"]
    end = client.ask("readMemory", memoryReference=second, offset=65535, count=4)
    assert (base64.b64decode(end["data"]), end["unreadableBytes"]) == (b"\0", 3)
    assert client.evaluate("i32.load8_u offset=4 $p") == "255 (0xff)"
    assert client.evaluate("(i32.load8_s (i32.load (local.get $p)))") == "-1 (0xffffffff)"
    assert client.evaluate("i32.load $second 4") == "0 (0x0)"
    assert "out of bounds" in client.refusal("evaluate", expression="i32.load 65533")
    assert "i32.load" in client.refusal("evaluate", expression="i32.load")


def test_references_to_functions_and_exceptions_have_names(client, launch, tmp_path):
    (tmp_path / "lib.wat").write_text("""(tag $private) (elem declare func $hidden) (func $hidden)
      (func (export "get") (result funcref) (ref.func $hidden)) (func (export "f") (throw 0))""")
    text = """(import "lib" "get" (func $get (result funcref))) (import "lib" "f" (func $f))
      (tag $other) (tag $oops (param i32 f32)) (type $box (struct (field $f funcref)))
      (table 2 funcref) (elem (i32.const 0) $f 3) (global $g funcref (ref.func $a))
      (func $a) (func)
      (func (export "_start")
        (table.get (i32.const 0)) (table.get (i32.const 1)) (call $get)
        (block (result exnref) (try_table (catch_all_ref 0) (call $f)) unreachable)
        (block (result exnref)
          (try_table (catch_all_ref 0) (throw $oops (i32.const 7) (f32.const 0.5))) unreachable)
        (struct.new $box (global.get $g))
        unreachable)"""
    launch(text, preload={"lib": str(tmp_path / "lib.wat")})
    client.go("configurationDone")
    *references, box = client.scope("Stack").values()
    assert [one["value"] for one in references] == [
        "ref.func $f", "ref.func 3", "ref.func of another module",
        "exception of another module", "exception $oops (7, 0.5)",
    ]  # fmt: skip
    assert client.evaluate("$g") == values(client.unfold(box))["$f"] == "ref.func $a"


def test_arguments_may_be_one_line(client, launch):
    launch(SQUARES, invoke="sum", args=" '3' ")
    assert (client.finish("configurationDone"), client.output) == (0, "14\n")


def test_pause_and_disconnect_in_an_endless_loop(client, launch):
    launch('(func (export "_start") (loop (br 0)))')
    client.ask("configurationDone")
    assert "not stopped" in client.refusal("stackTrace", threadId=1)
    assert client.go("pause")[0] == "pause"
    assert client.go("stepBack")[0] == "step"
    client.ask("continue", threadId=1)
    client.ask("disconnect")


SPINS = '(func (export "_start") (loop (br 0)))'
SLEEPS = """(import "wasi_snapshot_preview1" "poll_oneoff"
    (func $poll (param i32 i32 i32 i32) (result i32)))
  (memory (export "memory") 1) (data (i32.const 16) "\\01") (data (i32.const 29) "\\01")
  (func (export "_start")
    (drop (call $poll (i32.const 0) (i32.const 64) (i32.const 1) (i32.const 128))))"""


@pytest.mark.parametrize(("text", "is_plain"), [(SPINS, False), (SPINS, True), (SLEEPS, False)])
def test_the_timeout_ends_a_run(client, launch, text, is_plain):
    launch(text, timeout=0.1, noDebug=is_plain)
    assert client.finish("configurationDone") == 134
    assert "timeout of 0.1 s" in client.output


def test_without_debugging_and_with_a_preload(client, launch, tmp_path):
    (tmp_path / "lib.wat").write_text('(func (export "f") unreachable)')
    text = '(import "lib" "f" (func $f)) (func (export "_start") (call $f))'
    launch(text, noDebug=True, stopOnEntry=True, cwd=str(tmp_path), preload={"lib": "lib.wat"})
    assert client.finish("configurationDone") == 134
    assert "unreachable" in client.output


def test_what_cannot_start_says_why(client, tmp_path):
    path = tmp_path / "a.wat"
    client.write(b"[not json")
    assert "no program" in client.refusal("next", threadId=1)
    assert "`program` has to be a string" in client.refusal("launch")
    assert "cannot read" in client.refusal("launch", program=str(path))
    path.write_text("(func (result i32)\n  i64.const 1)")
    assert "no closing quotation" in client.refusal("launch", program=str(path), args="'1")
    assert "for a .wast script" in client.refusal("launch", program=str(path), assertion=0)
    assert "each item of `args`" in client.refusal("launch", program=str(path), args=[1])
    assert "an error on line 2: the result of the function" in client.refusal(
        "launch", program=str(path)
    )


def test_buffers_are_written_in_replays_too(client, launch):
    launch(CAPITALIZE, invoke="capitalize", args="8, 2", write=["8=hi"], read=["8:2"])
    client.break_at({"line": 6})
    client.go("configurationDone")
    assert client.evaluate("i32.load8_u 8") == "72 (0x48)"
    client.go("stepBack")
    assert client.evaluate("i32.load8_u 8") == "104 (0x68)"
    client.break_at()
    assert client.finish() == 0
    assert client.output.endswith('8\n2\n;; 8:2 "Hi"\n8:2 "Hi"\n  0x00000008  48 69\n')


READS = """(import "wasi_snapshot_preview1" "fd_read"
    (func $read (param i32 i32 i32 i32) (result i32)))
  (memory (export "memory") 1) (data (i32.const 0) "\\20\\00\\00\\00\\08")
  (func (export "_start") (local $i i32) (loop $again
    (local.set $i (i32.add (local.get $i) (i32.const 1)))
    (drop (call $read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 8)))
    (br_if $again (i32.load (i32.const 8)))))"""


def test_pause_stops_a_program_that_waits_for_input(client, launch):
    launch(READS, interactive=True)
    client.ask("configurationDone")
    client.event("wat-lsp/input")
    assert (client.go("pause"), client.number("$i")) == (("pause", 6, 12), 1)
    assert [client.go(step)[::2] for step in ("stepBack", "next")] == [("step", 66), ("step", 12)]
    client.ask("continue", threadId=1)
    assert client.go("pause") == ("pause", 6, 12)
    client.ask("wat-lsp/input", text="ab")  # which is kept for the call
    assert (client.go("next"), client.evaluate("32:2")) == (("step", 6, 6), '"ab"')
    client.ask("continue", threadId=1)
    client.event("wat-lsp/input")
    assert client.finish("wat-lsp/input") == 0


def test_hits_are_counted_across_input(client, launch):
    launch(READS, interactive=True)
    client.break_at({"line": 5, "hitCondition": "4"})
    client.ask("configurationDone")
    for _ in range(3):
        client.event("wat-lsp/input")
        client.ask("wat-lsp/input", text="a")
    assert (client.event("stopped")["reason"], client.number("$i")) == ("breakpoint", 3)


def test_input_is_asked_for_once(client, launch):
    text = """(import "wasi_snapshot_preview1" "fd_read"
        (func $read (param i32 i32 i32 i32) (result i32)))
      (memory (export "memory") 1) (data (i32.const 0) "\\20\\00\\00\\00\\08")
      (func (export "_start") (call $read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 8))
        drop)"""
    launch(text, interactive=True)
    client.ask("configurationDone")
    client.event("wat-lsp/input")
    client.break_at({"line": 5})
    assert client.go("wat-lsp/input", text="hé")[:2] == ("breakpoint", 5)
    client.go("stepBack")
    assert client.go("next")[1] == 5
    assert client.evaluate("32:(i32.load 8)") == '"hé"'


def test_printing_fails_as_in_a_run(client, launch):
    text = """(import "wasi_snapshot_preview1" "fd_write"
        (func $write (param i32 i32 i32 i32) (result i32)))
      (import "wasi_snapshot_preview1" "fd_close" (func $close (param i32) (result i32)))
      (memory (export "memory") 1) (data (i32.const 0) "\\08\\00\\00\\00\\02\\00\\00\\00hi")
      (func $put (param $fd i32) (param $out i32)
        (drop (call $write (local.get $fd) (i32.const 0) (i32.const 1) (local.get $out))))
      (func (export "_start")
        (call $put (i32.const 1) (i32.const 16)) (drop (call $close (i32.const 1)))
        (call $put (i32.const 1) (i32.const 20)) (call $put (i32.const 2) (i32.const 25)))"""
    launch(text)
    assert client.go("configurationDone")[0] == "exception"
    assert "multiple of 4" in client.stop["text"]
    assert (client.number("i32.load 16"), client.number("i32.load 20")) == (2, 0)


def test_without_debugging_recursion_goes_as_deep_as_in_a_run(client, launch):
    text = """(func $f (export "f") (param $n i32) (result i32)
      (if (result i32) (local.get $n) (then (call $f (i32.sub (local.get $n) (i32.const 1))))
        (else (i32.const 7))))"""
    launch(text, invoke="f", args="14000", noDebug=True)
    client.break_at({"line": 2})
    assert (client.finish("configurationDone"), client.output) == (0, "7\n")


def test_a_cap_below_one_page_is_refused(client, tmp_path):
    (tmp_path / "a.wat").write_text('(func (export "_start"))')
    refusal = client.refusal("launch", program=str(tmp_path / "a.wat"), maxMemorySize=1000)
    assert "at least 65,536 bytes" in refusal
