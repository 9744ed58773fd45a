"""A script's commands on components."""

import json
from pathlib import Path

import pytest

from tests.component.test_suite import FOLDER
from tests.run.components.samples import MATH, echo
from tests.support.cli import run
from tests.support.outside import lacking
from tests.support.scripts import script_copy
from wat_lsp.run.scripts.records import ScriptJob
from wat_lsp.run.scripts.testing import run_script

# Wasmtime lacks something that these use.
NOT_RUN = {
    "binary", "cancellable", "during-sync-call-may-block-if-other-ready-threads",
    "during-sync-call-no-exclusive-resume", "during-sync-call-no-sibling-resume", "indicies",
    "kebab", "max-value-size", "post-return", "trap-if-block-and-sync",
    "trap-if-sync-and-waitable-set",
}  # fmt: skip
# Wasmtime does otherwise than these expect.
FAILING = {"dont-block-start", "sync-streams", "trap-on-reenter", "zero-length"}


def messages(script):
    report = run_script(ScriptJob(script_copy(script)))
    return [one.message or one.verdict.value for one in report.results]


def test_values_are_compared_with_their_types():
    one = '(list.const (record.const (field "a" option.some (u8.const {}))))'.format
    assert messages(f"""{echo('(record (field "a" (option u8)))')}
      (assert_return (invoke "echo" {one(1)}) {one(1)})
      (assert_return (invoke "echo" {one(1)}) {one(2)})
      (assert_return (invoke "echo" {one(1)}) {one(1).replace("u8", "s8")})
      (assert_return (invoke "say" (str.const "a")))
      (assert_trap (invoke "say" (char.const "a")) "")
      (assert_trap (invoke "sai") "")
      (assert_trap (invoke "say" (str.const "")) "")""") == [
        "passed",
        "echo([{a: some(1)}]): expected [{a: some(2)}], got [{a: some(1)}]",
        "echo([{a: some(1)}]): expected [{a: some(1)}], got [{a: some(1)}] of another type",
        'say("a"): expected a normal return, got "a"',
        "say('a'): the first argument has to be of the type string",
        "sai(): the component exports no function `sai`; did you mean `say`?",
        'say(""): expected a trap, got ""',
    ]


def test_an_exit_with_0_is_a_return_as_in_a_module():
    exiting = """(component
      (import "wasi:cli/exit@0.2.0" (instance $e (export "exit" (func (param "status" (result))))))
      (core func $exit (canon lower (func $e "exit")))
      (core module $m (import "" "exit" (func $exit (param i32)))
        (func (export "f") (param i32) (call $exit (local.get 0))))
      (core instance $i (instantiate $m (with "" (instance (export "exit" (func $exit))))))
      (func (export "f") (param "n" u8) (canon lift (core func $i "f"))))"""
    returns = '(assert_return (invoke "f" (u8.const {})))'.format
    assert messages(exiting + returns(0) + exiting + returns(1)) == [
        "passed",
        "f(1): expected a normal return, got exit status 1",
    ]


def test_a_trap_spoils_only_its_own_instance_and_leads_to_its_line():
    script = f"""{MATH.replace("(component", "(component definition $math", 1)}
      (component instance $a $math) (component instance $b $math)
      (assert_return (invoke $a "inverse" (u32.const 0)) (u32.const 0))
      (assert_return (invoke $b "inverse" (u32.const 4)) (u32.const 25))
      (assert_exhaustion (invoke $b "my:math/all@1.0.0#deep") "call stack exhausted")"""
    failed, *others = run_script(ScriptJob(script_copy(script))).results
    assert script[failed.frames[0].start :].startswith("i32.div_u")
    assert [one.verdict.value for one in others] == ["passed", "passed"]


def test_a_script_tests_the_component_beside_it(tmp_path):
    text, script = tmp_path / "math.wat", tmp_path / "math.wast"
    text.write_text(MATH.replace("(component", '(component (import "log" (func))', 1), "utf-8")
    returns = '(assert_return (invoke "inverse" (u32.const {})) (u32.const 25))\n'
    script.write_text(returns.format(4) + returns.format(0))
    assert run("check", script).exit_code == 0
    result = run("test", "--format", "concise", script)
    assert result.stdout.endswith("math.wat:6:10\n") and result.stdout.count("\n") == 1
    assert run("build", text).exit_code == 0
    assert "math.wasm:0x" in run("test", "--format", "concise", tmp_path / "math.wasm").stdout
    text.write_text(MATH.replace("i32.div_u", "i32.divide"), "utf-8")
    assert "math.wat: the component has an error on line 6" in run("test", script).stdout


def test_a_script_with_a_component_is_not_built_as_its_core_module(tmp_path):
    (script := tmp_path / "a.wast").write_text("(component (core module))")
    assert "the script holds a component" in run("build", script).stderr


def test_wasmtime_judges_what_is_rejected():
    assert messages("""
      (assert_invalid (component (type (record))) "")
      (assert_invalid (component (type u8)) "")
      (assert_unlinkable (component (import "f" (func))) "was not found")
      (assert_unlinkable (component quote "") "")
      (assert_trap
        (component (core module (func unreachable) (start 0)) (core instance (instantiate 0)))
        "unreachable")""") == [
        "passed",
        "this assertion expects an error, but Wasmtime accepts the component",
        "passed",
        "the component: expected a link error, got an instance",
        "passed",
    ]


@pytest.mark.parametrize(
    "constant",
    [
        "(i32.const 1)",
        "(u8.const 256)",
        "(option.some)",
        '(char.const "ab")',
        "(list.const " * 200 + ")" * 200,
    ],
    ids=range(5),
)
def test_a_malformed_constant_is_an_error_of_check(constant):
    assert len(script_copy(f'(component) (invoke "f" {constant})').open().diagnostics()) == 1


@pytest.mark.corpus
def test_the_component_models_own_tests():
    if not FOLDER.is_dir():
        lacking("needs the tests of WebAssembly/component-model: see docs/developers/testing.md")
    result = run("test", "--format", "json", FOLDER)
    found = {(Path(one["file"]).stem, one["code"]) for one in json.loads(result.stdout)}
    assert found == {(name, "not-run") for name in NOT_RUN} | {
        (name, "assertion-failed") for name in FAILING
    }
    assert result.stderr.startswith("888 passed")
