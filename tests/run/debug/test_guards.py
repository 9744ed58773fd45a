"""A condition leaves the program exactly when it would trap."""

import itertools
import math

import pytest
import wasmtime

from wat_lsp.analysis.build import build_module
from wat_lsp.binary.writer import write_module
from wat_lsp.engine import configuration
from wat_lsp.run.code import OWN, CodeBuilder, add_function
from wat_lsp.run.debug.guards import guard
from wat_lsp.run.debug.sieve import WOULD_TRAP

BOUNDS = [sign * 2.0**power for sign in (1, -1) for power in (0, 31, 32, 63, 64)]
NEAR = [
    bound * (1 + step)
    for bound in BOUNDS
    for step in (0, 2**-53, 2**-52, 2**-24, 2**-23, -(2**-53), -(2**-24))
]
REALS = [*NEAR, 0.0, -0.5, -(2.0**31) - 0.5, -(2.0**31) - 1, math.nan, math.inf]
SAMPLES = {
    "i32": [0, 1, -1, 2, 4, 65528, 65531, 65532, 65533, -(2**31)],
    "i64": [0, 1, -1, -4, 65531, 65532, 65533, 2**32, -(2**63)],
    "f32": REALS,
    "f64": REALS,
}
CASES = [
    *[(f"{t}.{op}", [t, t]) for t in ("i32", "i64") for op in ("div_s", "div_u", "rem_s", "rem_u")],
    *[(f"{t}.trunc_{f}_{s}", [f]) for t in ("i32", "i64") for f in ("f32", "f64") for s in "su"],
    ("i32.load offset=1", ["i32"]), ("i32.load $far", ["i64"]), ("i32.load $none", ["i32"]),
    ("i32.load $far offset=0xffff_ffff_ffff_fffe", ["i64"]), ("i32.atomic.load offset=2", ["i32"]),
    ("table.get 0", ["i32"]), ("table.get 1", ["i64"]),
]  # fmt: skip


@pytest.mark.parametrize(("instruction", "types"), CASES, ids=[one for one, _ in CASES])
def test_a_guard_is_exact(instruction, types):
    gets = " ".join(f"local.get {at}" for at in range(len(types)))
    module, _ = build_module(f"""(memory 1) (memory $far i64 1) (memory $none 0)
      (table 2 funcref) (table i64 2 funcref)
      (func (export "plain") (param {" ".join(types)}) (result i32)
        {gets} {instruction} drop i32.const 0)""")
    instrs, code = module.funcs[0].body.instrs, CodeBuilder(len(types))
    code.instrs += instrs[: len(types)]
    guard(code, module, instrs[len(types)])
    code.instrs += instrs[len(types) : -1]
    add_function(module, module.funcs[0].type, code, "guarded")
    store = wasmtime.Store(configuration.engine())
    compiled = wasmtime.Module(store.engine, write_module(module))
    exports = wasmtime.Instance(store, compiled, []).exports(store)
    for arguments in itertools.product(*[SAMPLES[one] for one in types]):
        try:
            expected = exports["plain"](store, *arguments)
        except wasmtime.Trap:
            expected = WOULD_TRAP
        assert exports[OWN + "guarded"](store, *arguments) == expected, arguments
