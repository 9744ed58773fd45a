import gc
import re

import pytest

from tests.mir.dumps import lines_of, listing_of
from tests.support.modules import build
from tests.support.outside import PROJECT
from wat_lsp.mir.dump import dump_function
from wat_lsp.mir.graph import MirNode
from wat_lsp.wasm.instructions import OPS, Imm

CLAMP = (PROJECT / "tests/cases/clamp.wat").read_text()
ITEMS = """
(type $s (struct (field $x (mut i8)) (field (mut anyref)))) (type $a (array (mut i16)))
(type $f (func (param i32) (result i64))) (memory $m 1) (table $t 1 funcref) (tag $e (param i32))
(global $g (mut i32) (i32.const 0)) (global $"a 1;;\\n" i64 (i64.const 0)) (data $d "")
(func $callee (type $f) i64.const 0) (func (result i32 f32 i64) unreachable)
"""


def test_clamp():
    assert listing_of(CLAMP).text() == (
        ";; func $clamp (param f32 f32) (result i32)\n"
        "  Block0:\n"
        "    0 = Float32.wasmparameter\n"
        "    1 = Float32.wasmparameter\n"
        "    2 = Pointer.wasmparameter\n"
        "    3 = Float32.sub 0 1\n"
        "    4 = Float32.abs 3\n"
        "    5 = Float32.wasmfloatconstant 2.147484e+09:f32\n"
        "    6 = Int32.compare ty=Float32 jsop=Lt 4 5\n"
        "    7 = None.test true->Block1 false->Block2 6\n"
        "  Block1:\n"
        "    8 = Int32.wasmtruncatetoint32 3\n"
        "    9 = None.goto Block3\n"
        "  Block2:\n"
        "    10 = Int32.constant 0x80000000\n"
        "    11 = None.goto Block3\n"
        "  Block3:\n"
        "    12 = Int32.phi 8 10\n"
        "    13 = Int32.constant 0x1\n"
        "    14 = Int32.wasmbinarybitwise And 12 13\n"
        "    15 = None.wasmreturn 14 2\n"
    )


def test_the_manual_shows_real_dumps():
    manual = (PROJECT / "docs/reference/mir.md").read_text()
    (source,) = re.findall(r"```wat\n(.*?)```", manual, re.DOTALL)
    plain, editor, optimized = re.findall(r"```mir\n(.*?)```", manual, re.DOTALL)
    assert plain == listing_of(source).text()
    assert editor in listing_of(source, explain=True).text()
    assert optimized == listing_of(source, optimize=True).text()


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("i32.const -1", "Int32.constant 0xffffffff"),
        ("f64.const -0", "Double.wasmfloatconstant -0.000000e+00:f64"),
        ("f32.const -inf", "Float32.wasmfloatconstant -inf:f32"),
        ("f32.const nan", "Float32.wasmfloatconstant nan:f32"),
        ("f64.const -nan:0x12", "Double.wasmfloatconstant -nan:f64 payload=0x12"),
        ("v128.const i64x2 1 -1", f"Simd128.wasmfloatconstant v128{{[1]={'f' * 16}:[0]={1:016}}}"),
        ("(i32.div_s (local.get 0) (local.get 0))", "Int32.div 0 0"),
        ("(i32.rem_u (local.get 0) (local.get 0))", "Int32.mod unsigned 0 0"),
        ("(i32.ge_u (local.get 0) (local.get 0))", "Int32.compare ty=UInt32 jsop=Ge 0 0"),
        ("(i64.trunc_sat_f32_u (f32.const 0))", "Int64.wasmtruncatetoint64 saturating unsigned 3"),
        ("(i32.load (local.get 0))", "Int32.wasmload (offs=0) 0"),
        ("(i64.load8_u offset=3 (local.get 0))", "Int64.wasmload (offs=3) width=8 unsigned 0"),
        ("(i32.atomic.load (local.get 0))", "None.wasmalignmentcheck (offs=0) align=4 0"),
        ("global.get $g", "Int32.wasmloadinstancedatafield global=$g (isConst=false) 2"),
        (
            "global.get 1",
            r'Int64.wasmloadinstancedatafield global=$"a\201\3b\3b\0a" (isConst=true) 2',
        ),
        ("(call $callee (local.get 0))", "None.wasmcalluncatchable callee=$callee 0 2"),
        ("call 1", "Float32.wasmstackresult result=1 3"),
        (
            "(call_indirect (type $f) (local.get 0) (i32.const 0))",
            "None.wasmcalluncatchable table=$t type=$f 0 2 3",
        ),
        (
            "(try_table (catch_all 0) (drop (call $callee (local.get 0))))",
            "None.wasmcallcatchable callee=$callee return->Block1 throw->Block3 0 2",
        ),
        ("data.drop $d", "None.wasmcalluncatchable builtin=data.drop data=$d 2"),
        (
            "(block (br_table 0 1 0 1 (local.get 0)))",
            "None.tableswitch 0->Block1 1->Block2 2->Block1 default->Block2 0",
        ),
        ("(br_table 0 0 (local.get 0))", "None.goto Block1"),
        (
            "(i8x16.extract_lane_u 9 (i8x16.splat (local.get 0)))",
            "Int32.wasmreducesimd128 op=i8x16.extract_lane_u lane=9 3",
        ),
        (
            "(struct.get_s $s $x (local.get 1))",
            "Int32.wasmloadfield type=$s field=$x (wideningOp=FromS8) 1",
        ),
        ("(ref.test eqref (local.get 1))", "Int32.wasmreftestabstract type=eq nullable 1"),
        ("(ref.cast (ref $a) (local.get 1))", "WasmAnyRef.wasmrefcastconcrete type=$a 1"),
    ],
)
def test_line(code, expected):
    lines = lines_of(f"{ITEMS} (func (param i32 (ref $s)) {code} return)")
    assert expected in [line.partition(" = ")[2] for line in lines]


def test_no_two_operators_look_alike():
    immediates = {Imm.NONE: "", Imm.MEMARG: "", Imm.FENCE: "", Imm.LANE: "1", Imm.MEMARG_LANE: "1"}
    dumps = {}
    for op in OPS.values():
        if op.signature and op.imm in immediates and not op.terminates:
            operands = " ".join(f"local.get {n}" for n in range(len(op.signature.params)))
            code = f"{operands} {op.name} {immediates[op.imm]}"
            dump = tuple(lines_of(f"(memory 1) (func {op.signature.clauses()} {code})"))
            assert dumps.setdefault(dump, op) is op
    assert len(dumps) > 450


def test_a_memory_is_named_once_there_are_several():
    lines = lines_of("(memory 1) (memory $b 1) (func (i32.store8 $b (i32.const 0) (i32.const 1)))")
    assert "3 = None.wasmstore (offs=0) width=8 memory=$b 1 2" in lines


def test_dead_code_makes_no_nodes():
    dead = "i32.add (if (then (loop (br 0))) (else try catch_all end)) (i32.const 5)"
    assert lines_of(f"(func (result i32) (local i64) i32.const 1 return {dead})") == [
        "Block0:",
        "0 = Pointer.wasmparameter",
        "1 = Int32.constant 0x1",
        "2 = None.wasmreturn 1 0",
    ]


def test_only_locals_that_differ_and_are_read_get_phis():
    lines = lines_of(
        """(func (param $c i32) (result i32) (local $read i32) (local $dead i32) (local $copy i32)
          (loop
            (local.set $copy (local.get $c)) (local.set $c (local.get $copy))
            (local.set $dead (local.get $read))
            (local.set $read (i32.clz (local.get $read)))
            (br_if 0 (local.get $c)))
          (local.get $read))""",
        explain=True,
    )
    assert [line for line in lines if "phi" in line] == [
        "4 = Int32.phi 2 7  ;; $read = phi(0, $read)"
    ]


def test_editor_form():
    lines = lines_of(
        """(func (param i32) (result f64)
          (f64.const 0.123456789)
          (loop $outer (param f64) (result f64)
            (loop $inner (br_if $inner (local.get 0)))
            (br_if $outer (f64.sqrt) (local.get 0))))""",
        explain=True,
    )
    assert [line for line in lines if ";;" in line and "None" not in line] == [
        "Block0:  ;; entry, loop depth 0",
        "0 = Int32.wasmparameter  ;; local 0",
        "1 = Pointer.wasmparameter  ;; instance",
        "2 = Double.wasmfloatconstant 1.234568e-01:f64  ;; 0.123456789",
        "Block1:  ;; preds Block0 Block8, loop depth 1",
        "4 = Double.phi 2 13  ;; stack value = phi(0.123456789, #13)",
        "Block2:  ;; preds Block1, loop depth 1",
        "Block3:  ;; preds Block2 Block5, loop depth 2",
        "Block4:  ;; preds Block3, loop depth 2",
        "Block5:  ;; preds Block4, loop depth 2",
        "Block6:  ;; preds Block4, loop depth 1",
        "Block7:  ;; preds Block6, loop depth 1",
        "13 = Double.sqrt 4  ;; sqrt(#4)",
        "Block8:  ;; preds Block7, loop depth 1",
        "Block9:  ;; preds Block7, loop depth 0",
        "Block10:  ;; preds Block9, loop depth 0",
    ]


@pytest.mark.parametrize("optimize", [False, True])
def test_lines_know_their_source(optimize):
    listing = listing_of(CLAMP, optimize)
    sources = {
        line.partition(" = ")[2] or line.strip(): CLAMP[span.start : span.end]
        for line, span in zip(listing.lines, listing.spans, strict=True)
    }
    assert all(sources.values())
    assert sources["Block0:"] == "$clamp"
    assert sources["Float32.wasmparameter"] == "$y"
    assert sources["Float32.abs 3"] == "f32.abs"
    assert sources["Int32.constant 0x1"] == "i32.const 1"
    assert sources["None.test true->Block1 false->Block2 6"].startswith("if")


@pytest.mark.corpus
@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("block", "local.get 0 br_if 0 local.get 0 i32.clz local.set 0 end"),
        ("loop", "local.get 0 i32.clz local.tee 0 br_if 0 end"),
        ("local.get 0 i32.clz local.tee 0 if", "end"),
        ("try call 0", "catch_all rethrow 0 end"),
    ],
)
def test_deep_nesting(opening, closing):
    depth = 10_000
    code = f"{opening} " * depth + f"{closing} " * depth
    module = build(f"(func) (func (param i32) (result i32) {code} local.get 0)")
    for optimize in (False, True):
        lines = dump_function(module, 1, module.funcs[1].body, optimize, explain=True).lines
        assert sum(line.startswith("  Block") for line in lines) >= depth


def test_a_dump_leaves_no_nodes_to_the_collector():
    def count_nodes():
        return sum(isinstance(one, MirNode) for one in gc.get_objects())

    loop = "(loop (br_if 0 (local.tee 0 (i32.add (local.get 0) (i32.const 1)))))"
    gc.disable()
    try:
        before = count_nodes()
        assert "phi" in listing_of(f"(func (param i32) {loop})").text()
        assert count_nodes() == before
    finally:
        gc.enable()
