"""The counts of a run, however it ends."""

import re

import pytest

from wat_lsp.run.launch import Counting, launch
from wat_lsp.run.records import Ending, InputWanted, NamedSource, Output, Request

WASI = """
(import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
(import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
(import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
(import "wasi_snapshot_preview1" "path_create_directory"
  (func $mkdir (param i32 i32 i32) (result i32)))
(memory (export "memory") 1)
"""
# Copies its input four bytes at a time, and traps if there was none.
CAT = f"""{WASI}
(func (export "_start") (local $all i32)
  (loop $more
    (i64.store (i32.const 0) (i64.const 0x4_00000010))
    (drop (call $read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 4)))
    (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))
    (local.set $all (i32.add (local.get $all) (i32.load (i32.const 4))))
    (br_if $more (i32.load (i32.const 4))))
  (drop (i32.div_u (i32.const 1) (local.get $all))))"""


def profiled(text, listener=lambda event: None, **members):
    request, counting = Request(NamedSource("a.wat", text), **members), Counting()
    return launch(request, listener, counting=counting), counting.profile


def by_function(profile):
    functions = [one for source in profile.sources for one in source.functions]
    return {one.name: (one.calls, one.own, one.total) for one in functions if one.calls}


def test_a_total_has_each_instruction_of_a_recursion_once():
    outcome, profile = profiled("""
      (func $even (param i32) (if (local.get 0) (then (call $odd (local.get 0)))))
      (func $odd (param i32) (call $leaf) (call $even (i32.sub (local.get 0) (i32.const 1))))
      (func $leaf nop)
      (func (export "_start") (call $leaf) (call $even (i32.const 3)))""")
    assert by_function(profile) == {
        "$even": (4, 14, 32), "$odd": (3, 15, 28), "$leaf": (4, 4, 4), "_start": (1, 3, 36),
    }  # fmt: skip
    assert outcome.status == 0 and profile.plain_run.startswith("A plain run took ")


def test_a_caught_exception_and_a_tail_call_end_a_total():
    _, profile = profiled("""(tag $e)
      (func $throws nop (throw $e))
      (func $between (call $throws) nop)
      (func $last nop nop nop)
      (func $leaves (return_call $last))
      (func (export "_start") (block (try_table (catch_all 0) (call $between))) (call $leaves))""")
    assert by_function(profile) == {
        "$throws": (1, 2, 2), "$between": (1, 1, 3), "$last": (1, 3, 3), "$leaves": (1, 1, 1),
        "_start": (1, 4, 11),
    }  # fmt: skip


@pytest.mark.parametrize(
    ("code", "ending", "own"),
    [
        ("(drop (i32.div_u (i32.const 1) (i32.const 0)))", Ending.TRAPPED, 3),
        ("(call $exit (i32.const 3))", Ending.EXITED, 2),
        ("(throw $e)", Ending.TRAPPED, 1),
    ],
)
def test_nothing_is_counted_after_the_end(code, ending, own):
    text = f"""{WASI} (tag $e) (func $f (param i32) {code} nop)
      (func (export "main") (param i32) (call $f (local.get 0)) nop)"""
    outcome, profile = profiled(text, invoke="main", args=("-4",))
    assert outcome.ending is ending
    assert by_function(profile) == {"$f": (1, own, own), "main": (1, 2, own + 2)}
    assert profile.plain_run.startswith("A plain run took ")


def test_a_timeout_and_an_overflow_leave_whole_rounds():
    outcome, profile = profiled('(func (export "_start") (loop $l nop (br $l)))', timeout=0.5)
    (loop,) = profile.sources[0].loops
    assert outcome.ending is Ending.TIMED_OUT
    assert (loop.label, profile.instructions) == ("loop $l in _start", 2 * loop.rounds + 1)
    assert profile.plain_run == "A plain run did not end within 0.5 s."
    _, profile = profiled('(func $f (export "_start") nop (call $f) nop)')
    ((calls, own, total),) = by_function(profile).values()
    assert own == total == 2 * calls > 1000


def test_a_program_that_waits_still_gives_its_counts():
    def interrupt(event):
        raise KeyboardInterrupt

    request, counting = Request(NamedSource("a.wat", CAT), asks_for_input=True), Counting()
    with pytest.raises(KeyboardInterrupt):
        launch(request, interrupt, counting=counting)
    assert by_function(counting.profile) == {"_start": (1, 9, 9)}


def test_totals_go_through_other_modules():
    library = NamedSource(
        "lib.wat",
        """(type $t (func)) (memory (export "m") 1) (data (i32.const 0) "\\07")
        (func (export "apply") (param (ref $t)) (call_ref $t (local.get 0)) nop)""",
    )
    text = """(type $t (func)) (import "lib" "apply" (func $apply (param (ref $t))))
      (import "lib" "m" (memory 1)) (memory $own 1) (data (memory $own) (i32.const 0) "\\09")
      (func $back (export "back") nop)
      (func (export "_start") (result i32 i32)
        (call $apply (ref.func $back)) (i32.load (i32.const 0)) (i32.load $own (i32.const 0)))"""
    outcome, profile = profiled(text, preloads=(("lib", library),))
    assert outcome.results == ("7", "9")
    assert by_function(profile) == {"apply": (1, 3, 4), "$back": (1, 1, 1), "_start": (1, 6, 10)}


def test_a_line_is_entered_once_however_its_code_is_folded():
    text = """(func $f (param i32) (result i32)
        (i32.add (i32.const 1)
          (if (result i32) (local.get 0)
            (then (i32.const 2)) (else (i32.const 3)))))
      (func (export "_start") (local $i i32)
        (loop $l
          (drop (call $f (local.get $i)))
          (br_if $l (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 3)))
        )
      )"""
    (counts,) = profiled(text)[1].sources
    assert counts.lines == {1: (3, 6), 2: (3, 6), 3: (3, 3), 5: (3, 1), 6: (3, 9), 7: (3, 21)}
    assert [one.ways for one in counts.branches] == [
        (("then", 2), ("else", 1)),
        (("taken", 2), ("not taken", 1)),
    ]


@pytest.mark.parametrize(
    ("code", "entered"),
    [
        ("(if (local.get $odd) (then\n nop)) nop", 5),
        ("(if (local.get $odd) (then nop) (else\n nop)) nop", 5),
        ("(if (local.get $odd) (then\n nop) (else nop)) nop", 5),
        ("(block (br_if 0 (local.get $odd))\n nop) nop", 5),
        ("(if (local.get $odd) (then\n (br_if 1 (local.get $odd)))) nop", 5),
        ("(if (local.get $odd) (then\n (call $f (i32.const 1)))) nop", 5 + 2),
    ],
)
def test_a_line_with_an_arm_and_what_follows_is_entered_once(code, entered):
    text = f"""(func $f (export "f") (param $n i32) (local $odd i32) (loop $l
      (local.set $odd (i32.and (i32.add (local.get $n) (i32.const 1)) (i32.const 1)))
      (block {code})
      (br_if $l (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))"""
    (counts,) = profiled(text, invoke="f", args=("5",))[1].sources
    assert counts.lines[3].entered == entered


@pytest.mark.parametrize(
    ("code", "own"),
    [
        ("(i32.store (local.get 0) (i32.add (‸i32.load (local.get 0)) (local.get 0)))", 3),
        ("(i32.store (i32.const 0) (i32.add (‸i32.load (local.get 0)) (local.get 0)))", 3),
        ("(drop (i32.load (‸i32.load (local.get 0))))", 2),
        ("(drop (i32.trunc_f32_s (f32.add (f32.const 1) (‸f32.load (local.get 0)))))", 3),
        ("(‸i32.store (local.get 0) (i32.const 1)) (i32.store (local.get 0) (i32.const 2))", 3),
        ("(if (local.get 0) (then ‸unreachable))", 3),
        ("(block (br_if 0 (i32.eqz (local.get 0))) ‸unreachable)", 5),
    ],
)
def test_a_trap_is_at_its_own_instruction_whatever_wasmtime_could_merge(code, own):
    marked = f'(memory 1) (func (export "f") (param i32) {code})'
    text, call = marked.replace("‸", ""), {"invoke": "f", "args": ("-4",)}
    counted, profile = profiled(text, **call)
    plain = launch(Request(NamedSource("a.wat", text), **call), print)
    assert plain.frames[0].start == counted.frames[0].start == marked.index("‸")
    assert profile.instructions == own


def test_the_plain_run_gets_the_same_input_and_prints_nothing():
    lines, printed = [b"first line\n", b"2\n", b""], []

    def listen(event):
        if isinstance(event, InputWanted):
            event.give(lines.pop(0))
        elif isinstance(event, Output):
            printed.append(event.text)

    outcome, profile = profiled(CAT, listen, stdin=b"given ", asks_for_input=True)
    assert (outcome.status, "".join(printed), lines) == (0, "given first line\n2\n", [])
    assert profile.plain_run.startswith("A plain run took ")  # without input, it would trap


def test_the_plain_run_changes_no_file(tmp_path):
    text = f"""{WASI} (data (i32.const 0) "new") (func (export "_start")
      (if (call $mkdir (i32.const 3) (i32.const 0) (i32.const 3)) (then unreachable)))"""
    outcome, profile = profiled(text, dirs=(f"{tmp_path}::.",))
    assert outcome.status == 0 and (tmp_path / "new").is_dir()
    assert re.fullmatch(r"A plain run took .*, in which 1 call of WASI got .*", profile.plain_run)


def test_the_counters_are_not_under_the_cap_on_memory():
    text = '(memory 1) (func (export "_start") (result i32) (memory.grow (i32.const 1)))'
    outcome, profile = profiled(text, memory_limit=65536)
    assert (outcome.results, profile.instructions) == (("-1",), 2)
