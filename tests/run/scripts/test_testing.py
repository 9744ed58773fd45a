"""Running scripts, as the command line and the server do."""

import os
import signal

import pytest

from tests.support.scripts import script_copy
from wat_lsp.run import binding
from wat_lsp.run.records import OUTPUT_LIMIT, NamedSource, Output
from wat_lsp.run.scripts.records import ScriptJob, Verdict
from wat_lsp.run.scripts.testing import run_script
from wat_lsp.script.assertions import assertions
from wat_lsp.system.child import Cancellation, Cancelled
from wat_lsp.system.cores import CAN_FORK
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.document import Document

MODULE = """(module
  (import "spectest" "print_f32" (func $print (param f32)))
  (type $s (struct)) (tag $e) (global $n (export "n") (mut i32) (i32.const 0))
  (func (export "next") (global.set $n (i32.add (global.get $n) (i32.const 1))))
  (func (export "i64") (param i64) (result i64) local.get 0)
  (func (export "f32") (param f32) (result f32) local.get 0)
  (func (export "v") (param v128) (result v128) local.get 0)
  (func (export "extern") (param externref) (result externref) local.get 0)
  (func (export "any") (param anyref) (result anyref) local.get 0)
  (func (export "struct") (result anyref) (struct.new $s))
  (func $trap unreachable)
  (func (export "trap") call $trap)
  (func (export "throw") throw $e)
  (func $deep (export "deep") call $deep)
  (func (export "spin") (loop br 0))
  (func (export "print") (param f32) (call $print (local.get 0))))
"""
NEXT = '(assert_return (invoke "next"))'


def job_for(script, tested=None, **options):
    return ScriptJob(script_copy(script, tested), **options)


def results(script, **job):
    report = run_script(job_for(MODULE + script, **job))
    assert report.errors == []
    return report.results


def verdicts(report):
    return [(result.index, result.verdict) for result in report.results]


def linked(program, script, listener=lambda event: None, **job):
    return run_script(job_for(script, program, **job), listener)


@pytest.mark.parametrize(
    ("function", "argument", "expected", "got"),
    [
        ("i64", "i64.const -2", "i64.const 2", "i64.const -2"),
        ("i64", "i64.const 255", "i64.const 0xfe", "i64.const 0xff"),
        ("f32", "f32.const -0", "f32.const 0", "f32.const -0"),
        ("f32", "f32.const -nan", "f32.const nan:canonical", None),
        ("f32", "f32.const nan:0x400001", "f32.const nan:arithmetic", None),
        ("f32", "f32.const nan:0x400001", "f32.const nan:canonical", "f32.const nan:0x400001"),
        ("f32", "f32.const nan:0x1", "f32.const nan:arithmetic", "f32.const nan:0x1"),
        ("f32", "f32.const 2", "either (f32.const 1) (either (f32.const 2))", None),
        ("f32", "f32.const 3", "either (f32.const 1) (f32.const 2)", "f32.const 3"),
        ("v", "v128.const i64x2 1 -1", "v128.const i32x4 1 0 -1 -1", None),
        ("v", "v128.const f64x2 1 2", "v128.const f64x2 1 nan:canonical", "v128.const f64x2 1 2"),
        ("extern", "ref.extern 0", "ref.extern", None),
        ("extern", "ref.extern 0", "ref.extern 1", "ref.extern 0"),
        ("extern", "ref.null extern", "ref.extern", "ref.null"),
        ("any", "ref.host 1", "ref.eq", "ref.host 1"),
        ("struct", "", "ref.eq", None),
        ("struct", "", "ref.array", "ref.struct"),
    ],
)
def test_results(function, argument, expected, got):
    argument = argument and f"({argument})"
    [result] = results(f'(assert_return (invoke "{function}" {argument}) ({expected}))')
    assert result.verdict is (Verdict.FAILED if got else Verdict.PASSED)
    assert result.got == (got and f"({got})")


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ('(invoke "trap")', "trap(): expected a normal return, got a trap: `unreachable`"),
        ('(assert_trap (invoke "next") "x")', 'expected a trap "x", got a normal return'),
        ('(assert_trap (invoke "throw") "")', "got an exception"),
        ('(assert_exception (invoke "trap"))', "expected an exception, got a trap"),
        ('(assert_exhaustion (invoke "trap") "call stack exhausted")', "got a trap"),
        (
            '(assert_exhaustion (invoke "trap") "unreachable")',
            'a stack overflow "unreachable", got a trap',
        ),
        ('(assert_trap (invoke "deep") "call stack exhausted")', "got a stack overflow"),
        ('(assert_unlinkable (module (memory 20000)) "")', "got a lack of memory"),
        ('(assert_trap (module (import "a" "b" (func))) "")', "got a link error: unknown import"),
        ('(assert_unlinkable (module (start 0) (func unreachable)) "")', "got a trap"),
        ('(assert_unlinkable (module) "")', "expected a link error, got an instance"),
        ('(module (import "spectest" "print" (memory 1)))', "incompatible import type"),
        ('(assert_invalid (module) "")', "this module is valid"),
    ],
)
def test_other_failures_leave_the_script_running(command, said):
    failure, after = results(f'{command} (module (func (export "next"))) {NEXT}')
    assert failure.diagnostic().code == "assertion-failed"
    assert said in failure.message
    assert after.verdict is Verdict.PASSED


@pytest.mark.parametrize(
    ("function", "frames"),
    [
        ("trap", [("$trap", "unreachable"), ("trap", "call $trap")]),
        ("deep", [("$deep", "call $deep")]),
    ],
)
def test_a_trap_points_at_its_instructions(function, frames):
    [result] = results(f'(assert_return (invoke "{function}"))')
    found = [(one.function, MODULE[one.start : one.end]) for one in result.frames]
    assert found[-len(frames) :] == frames
    assert len(result.diagnostic().related) == len(found) <= 2


def test_only_the_chosen_are_reported_and_what_precedes_them_runs():
    script = f'{NEXT} (invoke "next") (assert_return (get "n") (i32.const 2)) (invoke "spin")'
    [result] = results(script, only=frozenset([1]))
    assert (result.index, result.verdict) == (1, Verdict.PASSED)


def test_a_shared_memory_is_registered_and_a_name_registered_again_is_replaced():
    importer = '(module (import "m" "shared" (memory 1 1 shared)))'
    script = f"""(module (memory (export "shared") 1 1 shared)) (register "m") {importer}
    (register "m") (assert_unlinkable {importer} "unknown import")"""
    assert [result.verdict for result in results(script)] == [Verdict.PASSED]


def giving(name, value, imports=""):
    return f'(module {name} {imports} (global (export "g") i32 (i32.const {value})))'


IMPORTER = """(module (global (export "g") (import "m" "g") i32))
(assert_return (get "g") (i32.const 1))"""


@pytest.mark.parametrize(
    ("before", "verdict"),
    [
        (giving("$m", 1), Verdict.PASSED),
        (giving("$m", 2) + giving("$m", 1, '(import "m" "g" (global i32))'), Verdict.PASSED),
        (giving("definition $d", 1) + "(module instance $m $d)", Verdict.PASSED),
        (giving("", 1) + '(register "m")' + giving("$m", 2), Verdict.PASSED),
        (giving("definition $m", 1), Verdict.SKIPPED),
        (giving("$m", 1) + "(module $m (func $f unreachable) (start $f))", Verdict.SKIPPED),
    ],
    ids=["named", "named again", "instance", "registered first", "no instance", "failed"],
)
def test_a_named_module_is_imported_without_register(before, verdict):
    assert results(before + IMPORTER)[-1].verdict == verdict


def test_a_timeout_names_its_command():
    script = f'{MODULE}{NEXT} (invoke "spin") {NEXT}'
    report = run_script(job_for(script, timeout=2))
    assert verdicts(report) == [(0, "passed"), (None, "failed"), (1, "skipped")]
    stopped = report.results[1]
    assert script[stopped.start : stopped.end] == '(invoke "spin")'
    assert stopped.message == "spin(): timed out after 2 s"
    assert report.summary == "1 passed, 1 not run, 1 error"


@pytest.mark.skipif(not CAN_FORK, reason="only a fork inherits the patch")
def test_a_crash_names_its_command(monkeypatch):
    monkeypatch.setattr(binding, "global_value", lambda *_: os.kill(os.getpid(), signal.SIGKILL))
    _, crashed, skipped = results(f'{NEXT} (assert_return (get "n") (i32.const 1)) {NEXT}')
    assert crashed.message == "n: Wasmtime's process crashed (signal SIGKILL)"
    assert (crashed.verdict, skipped.verdict) == (Verdict.FAILED, Verdict.SKIPPED)


def test_output_comes_as_it_is_written_and_a_run_can_be_cancelled():
    cancellation, heard = Cancellation(), []

    def listen(event):
        if isinstance(event, Output):
            heard.append(event)
            cancellation.cancel()

    with pytest.raises(Cancelled):
        script = MODULE + '(invoke "print" (f32.const 0.1)) (invoke "spin")'
        run_script(job_for(script), listen, cancellation)
    assert heard == [Output("stdout", "0.1 : f32\n")]


@pytest.mark.parametrize(
    "cause",
    [
        '(module $m (func (export "next") try end))',
        '(module $m (func (export "next") drop))',
        '(module $m (import "a" "b" (func)) (func (export "next")))',
    ],
)
def test_what_needs_a_missing_module_is_not_run(cause):
    importer = '(assert_unlinkable (module (import "m" "next" (memory 1))) "")'
    report = run_script(job_for(f'{MODULE}{cause} {NEXT} (register "m" $m) {importer}'))
    assert report.summary == "2 not run, 1 error"
    assert len(report.errors) + sum(bool(one.diagnostic()) for one in report.results) == 1


@pytest.mark.parametrize(
    ("command", "summary"),
    [
        ('(input "other.wast")', "1 error"),
        (f"(thread $t {NEXT}) (wait $t)", "1 not run, 1 error"),
    ],
)
def test_a_command_that_is_not_run_says_so(command, summary):
    report = run_script(job_for(MODULE + command))
    assert report.results[0].diagnostic().code == "not-run"
    assert report.summary == summary


@pytest.mark.parametrize(
    "broken",
    [
        '(assert_return (invoke "nxet"))',
        '(assert_trap (invoke "trap") "\\q")',
        '(assert_return (invoke "f32" (f32.const 1)) (either (f32.const 1) (f32.const x)))',
        '(assert_return (invoke "extern" (ref.extern)) (ref.extern))',
        '(assert_return (invoke "any" (ref.i31)) (ref.i31))',
        '(module definition $d (func (export "f"))) (assert_return (invoke $d "f"))',
    ],
)
def test_an_error_fails_its_assertion_alone(broken):
    report = run_script(job_for(f"{MODULE}{broken} {NEXT}"))
    assert (report.summary, len(report.errors)) == ("1 passed, 1 failed", 1)


WASI_PROGRAM = """
(import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
(import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
(import "spectest" "print_i32" (func $log (param i32)))
(import "js" "table" (table 1 funcref))
(import "spectest" "global_i32" (global $g i32))
(memory (export "memory") 1) (data (i32.const 0) "\\10\\00\\00\\00") (data (i32.const 16) "é\\n")
(func (export "main") (param $length i32) (param $status i32)
  (i32.store (i32.const 4) (local.get $length))
  (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))
  (call $log (global.get $g))
  (call $exit (local.get $status)))"""


def test_the_tested_program_gets_wasi_and_spectest():
    script = """(assert_return (invoke "main" (i32.const 3) (i32.const 0)))
    (assert_trap (invoke "main" (i32.const 0) (i32.const 3)) "exit status 3")
    (assert_return (invoke "main" (i32.const 0) (i32.const 3)))"""
    heard = []
    report = linked(WASI_PROGRAM, script, heard.append)
    assert verdicts(report) == [(0, "passed"), (1, "passed"), (2, "failed")]
    assert report.notes == ["stood in for missing imports: table js.table"]
    output = "".join(event.text for event in heard if isinstance(event, Output))
    assert output == "é\n" + "666 : i32\n" * 3


NEEDY = """(import "env" "abort" (func $abort (param i32))) (import "env" "rate" (global $rate i32))
(import "Math" "pow" (func $pow (param f64 f64) (result f64)))
(export "rate" (global $rate))
(func (export "check") (call $abort (i32.const 1)))
(func (export "tax") (result i32) (global.get $rate))
(func (export "cube") (result f64) (call $pow (f64.const 2) (f64.const 3)))"""


@pytest.mark.parametrize(
    "assertion",
    [
        '(assert_return (invoke "check"))',
        '(assert_trap (invoke "check") "")',
        '(assert_return (invoke "tax") (i32.const 0))',
        '(assert_trap (invoke "tax") "unreachable")',
        '(assert_return (get "rate") (i32.const 0))',
    ],
)
def test_using_an_import_that_nothing_supplies_fails_its_assertion_alone(assertion):
    failure, after = linked(
        NEEDY, f'{assertion} (assert_return (invoke "cube") (f64.const 8))'
    ).results
    assert (failure.verdict, after.verdict) == (Verdict.FAILED, Verdict.PASSED)
    assert failure.message.endswith("export it from env.wat beside the importer")


def test_a_preloaded_module_supplies_the_tested_one():
    stub = '(func (export "abort") (param i32)) (global (export "rate") i32 (i32.const 7))'
    script = '(assert_return (invoke "check")) (assert_return (invoke "tax") (i32.const 7))'
    assert (
        linked(NEEDY, script, preloads=(("env", NamedSource("e.wat", stub)),)).summary == "2 passed"
    )


def test_a_misspelled_import_keeps_the_tested_program_from_running():
    report = linked('(import "wasi" "proc_exit" (func (param i32))) (func (export "next"))', NEXT)
    assert "is not WASI's name" in report.results[0].message
    assert report.summary == "1 not run, 1 error"


def test_a_failure_after_the_cap_says_so_and_the_cap_can_be_raised():
    script = """(module (memory 0) (func (export "grow") (result i32) (memory.grow (i32.const 17))))
    (assert_return (invoke "grow") (i32.const 0))"""
    [result] = run_script(job_for(script, memory_limit=1 << 20)).results
    assert "got (i32.const -1), after `memory.grow` returned -1" in result.message
    assert run_script(job_for(script, memory_limit=2 << 20)).summary == "1 passed"


def test_a_slip_with_wasi_is_explained():
    program = WASI_PROGRAM.replace('(export "memory")', "")
    [result] = linked(program, '(invoke "main" (i32.const 0) (i32.const 0))').results
    assert "WASI needs the memory to be exported" in result.message


def test_output_has_a_limit():
    heard = []
    script = '(invoke "main" (i32.const 4000) (i32.const 0))' * 300
    report = linked(WASI_PROGRAM, script, heard.append)
    assert sum(len(event.text) for event in heard if isinstance(event, Output)) == OUTPUT_LIMIT
    assert "dropped" in report.notes[-1]


def test_a_tested_program_with_errors_is_not_run():
    report = linked('(func (export "next") drop)', NEXT)
    assert [error.code for error in report.tested_errors] == ["too-few-values"]
    assert report.summary == "1 not run, 1 error"


def test_a_start_function_of_the_tested_program_is_named():
    report = linked('(func (export "next") unreachable) (start 0)', NEXT)
    assert report.results[0].message.startswith("p.wat: expected an instance, got a trap")
    assert report.results[0].frames[0].source == "p.wat"


def test_titles():
    script = f"""{MODULE}
    (assert_return (invoke "f32" (f32.const 1.5)) (either (f32.const 1) (f32.const nan)))
    (invoke "next") {NEXT} (assert_trap (invoke "trap") "unreachable")
    (assert_return (get "n") (i32.const 2)) (assert_invalid (module (func drop)) "type mismatch")"""
    assert [one.title for one in assertions(Document(script, Kind.SCRIPT).script())] == [
        "f32(1.5) → 1 or nan",
        "next() returns",
        "trap() traps: unreachable",
        "n → 2",
        "the module is invalid: type mismatch",
    ]
