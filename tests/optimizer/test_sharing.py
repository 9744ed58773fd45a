"""Code that recurs is kept once."""

import pytest

from tests.optimizer.behaviour import assert_same_behaviour
from tests.optimizer.support import check_module, optimize
from tests.support.modules import build
from wat_lsp.binary.writer import write_module
from wat_lsp.check.features import needed_proposals
from wat_lsp.check.options import FEATURES
from wat_lsp.optimizer.sharing.outline import OUTLINED
from wat_lsp.optimizer.sharing.similar import SIMILAR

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


def test_similar_functions_merge_whatever_is_described_beside_them():
    """Functions are described in batches, whose ends depend on the number of cores."""
    body = "(drop (br_if 0 ({0}.const 0) (local.get 0)))" + "(call $log (i32.const 1))" * 9
    function = '(func (export "{0}{1}") (param i32) (result {0}) ' + body + " ({0}.const {1}))"
    functions = [function.format(kind, n) for kind in ("i32", "i64", "f32") for n in range(1, 6)]
    module = optimize(build(f"(module {LOG} {' '.join(functions)})")).module
    callees = [
        instr.index
        for export in module.exports
        for instr in module.funcs[export.index].read_body().instrs
        if instr.op.calls
    ]
    assert len(callees) == 15
    assert len(set(callees)) == 3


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
