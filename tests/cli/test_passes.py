import re

import pytest

from tests.support.cli import run
from wat_lsp.mir.optimize import PASSES
from wat_lsp.views.pass_names import build_passes

TEXT = """(module (import "m" "log" (func $log (param i32)))
  (func $twice (param $x i32) (result i32) (i32.add (local.get $x) (local.get $x)))
  (func $down (export "down") (param $n i32) (result i32)
    (call $log (local.get $n))
    (if (result i32) (local.get $n)
      (then (call $down (i32.sub (local.get $n) (i32.const 1)))) (else (i32.const 0))))
  (func $main (export "main") (param $n i32) (result i32) (local $k i32) (local $sum i32)
    nop
    (loop $again
      (local.set $k (i32.mul (i32.const 2) (i32.const 4)))
      (local.set $sum (i32.add (local.get $sum) (i32.mul (local.get $k) (local.get $n))))
      (br_if $again (i32.lt_u (local.get $sum) (i32.const 100))))
    (call $down (call $twice (local.get $sum)))))"""


def output(*arguments, input=TEXT):
    result = run(*arguments, "-", input=input)
    assert (result.exit_code, result.stderr) == (0, "")
    return result.stdout


def replayed(text):
    """Applies each diff to the code before it, and returns the last code without indentation."""
    first, *diffs = text.split("\n\n")
    code = [line.strip() for line in first.splitlines()[1:]]
    for diff in diffs:
        for hunk in re.split(r"^(?=@@)", diff, flags=re.M)[1:]:
            header, *lines = hunk.splitlines()
            start = int(re.search(r"\+(\d+)", header)[1]) - 1
            old = [line[1:].strip() for line in lines if line[0] in " -"]
            assert code[start : start + len(old)] == old
            code[start : start + len(old)] = [line[1:].strip() for line in lines if line[0] in " +"]
    return code


def stripped(text):
    return [line.strip() for line in text.splitlines()]


@pytest.mark.parametrize("level", ["-O", "--optimize-stack-ir"])
def test_the_diffs_lead_to_the_optimized_function(level):
    shown = output("stackir", "--func", "main", "--passes", level)
    assert replayed(shown) == stripped(output("stackir", "--func", "main", level))


def test_the_diffs_lead_to_the_optimized_mir_and_keep_their_ids():
    shown = output("mir", "--func", "main", "--passes")
    assert replayed(shown) == stripped(output("mir", "--func", "main", "-O"))[1:]
    hoisted = shown.partition(";; pass hoist-invariants")[2].partition("\n\n")[0].splitlines()
    moved = [sorted(line[1:] for line in hoisted if line[:1] == sign) for sign in "+-"]
    assert moved[0] == moved[1] != []


def test_the_savings_add_up():
    shown = output("stackir", "--func", "main", "--passes")
    size = int(re.search(r"as written: (\d+) bytes", shown)[1])
    steps = re.findall(r"^;; pass [\w-]+: (saved|added) (\d+) bytes?, \w+ (\d+)$", shown, re.M)
    assert len(steps) == shown.count(";; pass ") > 1
    for verb, amount, after in steps:
        size += int(amount) if verb == "added" else -int(amount)
        assert size == int(after)


@pytest.mark.parametrize("selection", [[], ["--func", "main"]])
def test_a_call_that_stays_says_why(selection):
    assert ";; $down is not inlined: it calls itself" in output("stackir", "--passes", *selection)


def test_a_module_shows_what_became_of_each_function():
    shown = output("stackir", "--passes")
    assert ";; inlined into $main" in shown and ";; pass inline-functions" in shown
    assert ";; $log is not inlined: it is imported" in shown
    skipped = output("stackir", "--passes", "--skip-pass", "inline-functions")
    assert ";; $twice is not inlined: inline-functions is skipped" in skipped


def test_a_skipped_pass_leaves_its_work_undone():
    assert "call $twice" not in output("stackir", "-O")
    assert "call $twice" in output("stackir", "-O", "--skip-pass", "inline-functions")
    assert "nop" in output("stackir", "--optimize-stack-ir", "--skip-pass", "stack-ir-nops")
    assert "0x8" in output("mir", "-O")
    assert "0x8" not in output("mir", "-O", "--skip-pass", "number-values")


@pytest.mark.parametrize("name", ["outline-repeats", "merge-similar-functions", "pass-callees"])
def test_the_passes_that_share_code_can_be_skipped(name):
    assert "(func" in output("stackir", "-O", "--skip-pass", name)


def test_any_pass_can_be_left_out():
    for name in build_passes():
        assert f"pass {name}:" not in output("stackir", "--passes", "--skip-pass", name)
    for name in PASSES:
        assert f"pass {name}\n" not in output("mir", "--passes", "--skip-pass", name)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["stackir", "-O", "--skip-pass", "sink-set"], "did you mean `sink-sets`?"),
        (["mir", "-O", "--skip-pass", "sink-sets"], "they are number-values"),
        (["build", "-O", "--skip-pass", "renumber"], "cannot be skipped"),
        (["test", "--skip-pass", "sink-sets"], "needs -O"),
    ],
)
def test_a_name_that_would_do_nothing_is_refused(arguments, message):
    result = run(*arguments, "-", input=TEXT)
    assert result.exit_code == 2 and message in result.stderr


@pytest.mark.parametrize("format", ["text", "dot"])
def test_comments_name_the_operands(format):
    shown = output("mir", "--annotate", "--format", format)
    for comment in [";; $sum = $sum + (", ";; $k = 2 * 4", ";; $k * $n", ";; if $sum <u 100"]:
        assert comment in shown
