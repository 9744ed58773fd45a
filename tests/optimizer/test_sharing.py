"""Code that recurs is kept once."""

import pytest

from tests.optimizer.behaviour import assert_same_behaviour
from tests.optimizer.support import check_module, optimize, optimize_text
from tests.support.modules import build
from wat_lsp.binary.writer import write_module
from wat_lsp.check.features import needed_proposals
from wat_lsp.check.options import FEATURES
from wat_lsp.optimizer.sharing.outline import OUTLINED
from wat_lsp.optimizer.sharing.similar import SIMILAR
from wat_lsp.size.breakdown import gzipped_size

LOG = '(import "host" "log" (func $log (param i32)))'
WORK = "(call $log (i32.xor (i32.mul (local.get 0) (i32.const 7777)) (i32.const {})))"
LONG = " ".join(WORK.format(n) for n in (1, 2, 3))


def test_functions_that_differ_in_a_constant_share_a_body():
    body = "(br_if 0 (local.get 0))" + " ".join(f"(call $log (i32.const {n}))" for n in range(9))
    check_module(
        f"""{LOG} (func (export "a") (param i32) {body} (call $log (i32.const 20)))
                  (func (export "b") (param i32) {body} (call $log (i32.const 30)))""",
        f"""{LOG} (func (export "a") (param i32) (call 3 (local.get 0) (i32.const 20)))
                  (func (export "b") (param i32) (call 3 (local.get 0) (i32.const 30)))
                  (func (param i32 i32) {body} (call $log (local.get 1)))""",
    )


def outlined_bytes(template):
    """Optimizes four functions that end differently, and checks that they do the same."""
    functions = [
        f"""(func (export "{name}") (param i32) (result i32) (local i32)
              {template} (i32.{name} (local.get 0)))"""
        for name in ("add", "sub", "shl", "rotl")
    ]
    text = f"(module {LOG} (tag $oops) {' '.join(functions)})"
    assert assert_same_behaviour(write_module(build(text)))
    return optimize(build(text)).savings.get(OUTLINED, 0)


@pytest.mark.parametrize(
    "template",
    [
        f"{LONG} (i32.const 1)",
        f"(if (local.get 0) (then {LONG})) (i32.const 1)",
        f"(br_if 0 (i32.const 2) (local.get 0)) {LONG}",
        f"(if (local.get 0) (then {LONG} (return (i32.const 3)))) (i32.const 1)",
        f"(local.set 0 (i32.popcnt (local.get 0))) {LONG} (i32.const 1)",
        f"(if (local.get 0) (then (local.set 1 (i32.const 9)) {LONG})) (local.get 1)",
        f"""(block (try_table (catch_all 0) (local.set 1 (i32.clz (local.get 0))) {LONG}
              (if (local.get 0) (then (throw $oops))) (local.set 1 (i32.const 4))))
            (local.get 1)""",
    ],
)
def test_a_repeated_stretch_becomes_a_function(template):
    assert outlined_bytes(template) > 40


def test_sharing_brings_in_no_typed_function_references():
    slot = "(i32.mul (i32.add (local.get 0) (i32.const 5555555)) (i32.const 7777777))"
    stores = [f"(table.set {slot} (ref.func $f{n}))" for n in range(9)]
    functions = [f'(func $f{n} (export "f{n}") (param i32) {stores[n]})' for n in range(9)]
    result = optimize(build(f'(module (table (export "t") 1 funcref) {" ".join(functions)})'))
    assert "function-references" not in needed_proposals(result.module, FEATURES)
    assert result.savings[OUTLINED] > 0


def test_a_short_stretch_stays():
    assert outlined_bytes("(call $log (local.get 0)) (i32.const 1)") == 0


def test_sharing_costs_little_after_gzip():
    """Passing several characters at once would be shortest, but gzip would see no more pattern."""
    text = "a call for each character of a sentence, and then a call for each of the same" * 3
    calls = " ".join(f"(drop (call $add (local.get 0) (i32.const {ord(each)})))" for each in text)
    module = f"""(module (import "host" "add" (func $add (param i32 i32) (result i32)))
      (func (export "f") (param i32) (loop {calls} (br_if 0 (local.get 0)))))"""
    before, after = write_module(build(module)), optimize_text(module)
    assert len(after) < 0.9 * len(before)
    assert gzipped_size(after) < gzipped_size(before) + 30


def test_a_loop_without_calls_gets_none():
    work = "(i32.xor (i32.mul (i32.popcnt (local.get 0)) (i32.const 5555555)) (i32.const 99999))"
    again = "(br_if 0 (local.tee 0 (i32.shr_u (local.get 0) (i32.const 1))))"
    loop = f"(loop {{}} (local.set 1 (i32.add (local.get 1) {work})) {again})"
    assert outlined_bytes(f"{loop.format('(call $log (local.get 1))')} (local.get 1)") > 20
    assert outlined_bytes(f"{loop.format('')} (local.get 1)") == 0


@pytest.mark.parametrize("has_gc", [True, False])
def test_with_gc_functions_that_differ_in_a_callee_share_a_body(has_gc):
    logs = " ".join(f"(call $log (i32.const {n * 1000}))" for n in range(20))
    names = ("clz", "ctz", "popcnt")
    functions = [
        f"""(func ${name} (export "{name}") (param i32) (call $log (i32.{name} (local.get 0))))
            (func (export "with {name}") (param i32)
              (br_if 0 (i32.eqz (local.get 0))) (call ${name} (local.get 0)) {logs})"""
        for name in names
    ]
    text = f"(module {'(type (struct))' * has_gc} {LOG} {' '.join(functions)})"
    assert assert_same_behaviour(write_module(build(text)))
    result = optimize(build(text))
    assert (result.savings.get(SIMILAR, 0) > 100) == has_gc
    assert ("function-references" in needed_proposals(result.module, FEATURES)) == has_gc
