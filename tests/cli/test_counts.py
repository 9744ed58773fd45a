"""`run --profile` and `test --coverage`."""

import re
import signal
import subprocess
from pathlib import Path

from tests.cli.test_run import LOGS, posix_only
from tests.run.counting.test_profile import CAT
from tests.support.cli import PROGRAM, run, run_process

SIGN = """(import "lib" "one" (func $one (result i32)))
(func (export "sign") (param i32) (result i32)
  (if (i32.lt_s (local.get 0) (i32.const 0))
    (then
      (return (i32.const -1))))
  (call $one))
(func (export "a,b\\n") (param i32)
  (block
    (block (br_table 0 1 0 (local.get 0)))))
"""
ONE = '(func (export "one") (result i32) (i32.const 1))'


def test_a_profile_goes_to_standard_error_and_the_input_is_read_once(put):
    result = run_process("run", put("a.wat", CAT), "--profile", input=b"abcdef")
    report = result.stderr.decode()
    assert (result.returncode, result.stdout) == (0, b"abcdef")
    assert report.startswith("74 instructions ran. These are counts, not times.\nA plain run took ")
    assert re.search(r"\n74 100%  74 100% +1  _start at a.wat:9\n", report)
    assert re.search(r"\n69  93% +3  loop \$more in _start at a.wat:10\n", report)
    assert re.search(r"\n18  24% +3  a.wat:12  \(drop \(call \$read ", report)


def test_a_binary_has_offsets_and_a_name_stays_text(put):
    put("a.wat", '(func (export "_start") (call 1)) (func (export "\\1b[2J") (loop nop))')
    run("build", "a.wat")
    report = run_process("run", "--profile", "a.wasm").stderr.decode()
    assert re.search(r'1  "\\1b\[2J" at a.wasm:0x\w+\n', report)
    assert "\x1b" not in report and "lines" not in report


@posix_only
def test_an_interrupt_gives_the_counts_so_far(put):
    # It prints only after a while, by when the command has long heard that it runs.
    text = """(func (export "_start") (local i32)
      (loop (br_if 0 (local.tee 0 (i32.add (local.get 0) (i32.const 16)))))
      (call $log (i32.const 1)) (loop $l (br $l)))"""
    put("a.wat", LOGS + text)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*PROGRAM, "run", "--profile", "a.wat"], **pipes) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert b"_start at a.wat:1" in process.communicate()[1]


def test_coverage_adds_up_over_scripts_and_linked_files(put):
    put("sign.wat", SIGN)
    put("lib.wat", ONE)
    put("sign.wast", '(assert_return (invoke "sign" (i32.const 5)) (i32.const 1))')
    put("lib.wast", '(assert_return (invoke "one") (i32.const 1))')
    result = run("test", "--coverage", "lcov.info", "sign.wast", "lib.wast")
    assert result.stderr.splitlines() == [
        "2 passed in 2 scripts",
        "lib.wat: 1 of 1 lines (100%), no branches",
        "sign.wat: 2 of 5 lines (40%), 1 of 4 branches (25%); not run: 5, 8-9",
        "in all: 3 of 6 lines (50%), 1 of 4 branches (25%)",
    ]
    assert Path("lcov.info").read_text().split() == [
        "TN:", "SF:lib.wat", "FN:1,one", "FNDA:2,one", "FNF:1", "FNH:1", "BRF:0", "BRH:0",
        "DA:1,2", "LF:1", "LH:1", "end_of_record",
        "SF:sign.wat", "FN:2,sign", 'FN:7,"a\\2cb\\0a"', "FNDA:1,sign", 'FNDA:0,"a\\2cb\\0a"',
        "FNF:2", "FNH:1", "BRDA:3,0,0,0", "BRDA:3,0,1,1", "BRDA:9,0,0,-", "BRDA:9,0,1,-",
        "BRF:4", "BRH:1", "DA:3,1", "DA:5,0", "DA:6,1", "DA:8,0", "DA:9,0", "LF:5", "LH:2",
        "end_of_record",
    ]  # fmt: skip


def test_a_scripts_own_module_is_covered_up_to_a_trap_and_a_timeout(put):
    script = """(module
      (func (export "case") (param i32) (block (block (br_table 0 1 0 (local.get 0)))))
      (func (export "trap") (drop (i32.div_u (i32.const 1) (i32.const 0)))
        nop)
      (func (export "spin") (loop (br 0))))
    (invoke "case" (i32.const 0)) (invoke "case" (i32.const 1)) (invoke "case" (i32.const -1))
    (assert_trap (invoke "trap") "divide") (assert_trap (invoke "trap") "divide")
    (assert_return (invoke "spin"))"""
    result = run("test", "--timeout", "2", "--coverage", "lcov.info", put("a.wast", script))
    records = set(Path("lcov.info").read_text().split())
    assert result.exit_code == 1
    assert {"SF:a.wast", "BRDA:2,0,0,2", "BRDA:2,0,1,1", "DA:3,2", "DA:4,0", "FNH:3"} <= records


def test_coverage_replaces_only_lcov(put):
    put("a.wast", "(module)")
    assert run("test", "--coverage", "a.wast", "a.wast").exit_code == 2
    assert Path("a.wast").read_text() == "(module)"
    assert run("test", "--coverage", put("old", "TN:\nSF:gone\n"), "a.wast").exit_code == 0
    assert run("test", "-O", "--coverage", "old", "a.wast").exit_code == 2
    assert run("test", "--coverage", put("notes", "mine"), "a.wast").exit_code == 2
    assert run("test", "--coverage", "new.wast", "a.wast").exit_code == 2
    assert run("test", "--coverage", "-", "--format", "json", "a.wast").exit_code == 2
    assert run("test", "--coverage", put("old", "TN:\nSF:kept\n"), "gone.wast").exit_code == 2
    assert (Path("old").read_text(), Path("new.wast").exists()) == ("TN:\nSF:kept\n", False)
