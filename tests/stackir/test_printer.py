import pytest

from tests.support.modules import build
from tests.support.outside import PROJECT
from wat_lsp.binary.encoder import encode_instruction
from wat_lsp.binary.writer import write_body, write_module
from wat_lsp.stackir.printer import print_function, print_module

IDLE = (PROJECT / "tests/cases/idle.wat").read_text()


def function_lines(text, index=0, **options):
    module = build(text)
    return print_function(module, index, module.funcs[index].body, **options).lines


def test_idle_plain():
    assert print_module(build(IDLE)).text().splitlines() == [
        "(module",
        " (type $0 (func (param i32) (result i32)))",
        ' (export "f" (func $f))',
        " (func $f (param $n i32) (result i32)",
        "  (local $t i32)",
        "  local.get $n",
        "  i32.const 3",
        "  i32.mul",
        "  local.set $t",
        "  block $idle",
        "   nop",
        "  end",
        "  local.get $t",
        "  if (result i32)",
        "   i32.const 1",
        "  else",
        "   local.get $n",
        "   drop",
        "   unreachable",
        "  end",
        " )",
        ")",
    ]


def test_idle_optimized():
    assert function_lines(IDLE, optimize=True) == [
        "(func $f (param $n i32) (result i32)",
        " (local $t i32)",
        " local.get $n",
        " i32.const 3",
        " i32.mul",
        " if (result i32)",
        "  i32.const 1",
        " else",
        "  local.get $n",
        "  unreachable",
        " end",
        ")",
    ]


def test_fields_come_in_binaryens_order_with_invented_names():
    text = """(func (param i32) (local i64 i64)) (start 1) (func) (tag) (elem (i32.const 0) 1)
      (table 1 funcref) (data (i32.const 8) "a\\n") (memory 1) (export "g" (global 0))
      (global i32 (i32.add (i32.const 1) (i32.const -2)))"""
    assert print_module(build(text)).text().splitlines() == [
        "(module",
        " (type $0 (func (param i32)))",
        " (type $1 (func))",
        " (global $global$0 i32 (i32.add (i32.const 1) (i32.const -2)))",
        " (memory $0 1)",
        ' (data $0 (i32.const 8) "a\\0a")',
        " (table $0 1 funcref)",
        " (elem $0 (i32.const 0) func $1)",
        " (tag $0)",
        ' (export "g" (global $global$0))',
        " (start $1)",
        " (func $0 (param $0 i32)",
        "  (local $1 i64)",
        "  (local $2 i64)",
        " )",
        " (func $1",
        " )",
        ")",
    ]


def test_invented_names_avoid_the_written_ones():
    lines = function_lines("(func (param i32) (param $0 i32) call 1) (func $0)")
    assert lines == ["(func $0_1 (param $0_1 i32) (param $0 i32)", " call $0", ")"]


def test_labels_are_unique_and_invented_only_for_targets():
    code = """block $a block $a br 1 end end block end block loop br 0 br 1 br 2 end end
      block br 0 end i32.const 0 if br 0 end"""
    lines = [line.strip() for line in function_lines(f"(func {code})")[1:-1]]
    assert ", ".join(lines) == (
        "block $a, block $a0, br $a, end, end, block, end, "
        "block $block, loop $label, br $label, br $block, br 2, end, end, "
        "block $block1, br $block1, end, i32.const 0, if $label1, br $label1, end"
    )


def test_a_type_is_named_only_where_the_signature_does_not_imply_it():
    text = """(type $a (func (param i32))) (type $b (func (param i32)))
      (func (type $b) local.get 0 block (type $a) loop (type $b) drop end end)"""
    assert function_lines(text)[:4] == [
        "(func $0 (type $b) (param $0 i32)",
        " local.get $0",
        " block (param i32)",
        "  loop (type $b) (param i32)",
    ]


def test_annotations_give_the_stack_of_the_current_block_and_the_bytes():
    text = "(func (result i64) i64.const 300 i32.const 1 if unreachable f32.const 1 drop end)"
    assert function_lines(text, annotate=encode_instruction) == [
        "(func $0 (result i64)",
        " i64.const 300  ;; [i64]              42 ac 02",
        " i32.const 1    ;; [i64 i32]          41 01",
        " if             ;; []                 04 40",
        "  unreachable   ;; [unreachable]      00",
        "  f32.const 1   ;; [unreachable f32]  43 00 00 80 3f",
        "  drop          ;; [unreachable]      1a",
        " end            ;; [i64]              0b",
        ")               ;; [i64]              0b",
    ]


@pytest.mark.parametrize("optimize", [False, True])
def test_annotated_bytes_are_the_written_ones(optimize):
    lines = function_lines(IDLE, optimize=optimize, annotate=encode_instruction)
    shown = bytes.fromhex("".join(line.partition("]")[2] for line in lines))
    module = build(IDLE)
    func = module.funcs[0]
    assert write_body(func, func.body, optimize) == b"\x01\x01\x7f" + shown


def test_lines_know_their_source():
    module = build(IDLE)
    listing = print_function(module, 0, module.funcs[0].body, optimize=True)
    sources = [IDLE[span.start : span.end] for span in listing.spans]
    assert sources[:5] == ["$f", "$t", "local.get $n", "i32.const 3", "i32.mul"]


def test_deep_code_and_deep_stacks_print_in_linear_size():
    depth = 10_000
    code = "block " * depth + "i32.const 0 " * depth + f"br {depth - 1} " + "end " * depth
    module = build(f"(func {code})")
    text = print_module(module, annotate=encode_instruction).text()
    assert len(text) < 3 * depth * 200
    assert write_module(build(text)) == write_module(module)
    assert print_module(module, optimize=True).text().splitlines()[-4:-2] == [
        "   br $block",
        "  end",
    ]
