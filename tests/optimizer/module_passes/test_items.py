"""Unused items, globals, segments, types and the order of indices."""

from itertools import pairwise

import pytest

from tests.optimizer.support import check_module, optimize
from tests.support.modules import build

MEMORY = '(memory (export "memory") 1)'


def test_what_nothing_reaches_is_dropped():
    result = check_module(
        """(type (struct)) (import "host" "f" (func (param f32))) (import "host" "g" (global i32))
           (table 1 funcref) (elem (i32.const 0) $a) (memory 1) (data (i32.const 0) "x") (data "y")
           (tag) (global (mut i32) (i32.const 0)) (func $a (call $a)) (func $empty) (start $empty)
           (func (export "main") (result i32) (i32.const 1))""",
        '(func (export "main") (result i32) (i32.const 1))',
    )
    assert result.new_index == [-1, -1, -1, 0]
    assert sorted(result.fates) == [0, 1, 2]


@pytest.mark.parametrize(
    "fields",
    [
        '(memory 0) (data (i32.const 0) "x")',
        '(import "host" "memory" (memory 1)) (data (i32.const 0) "\\00")',
        '(import "host" "table" (table 1 funcref)) (elem (i32.const 0) 0) (func)',
        '(import "host" "at" (global i32)) (memory 1) (data (global.get 0) "x")',
    ],
)
def test_segments_that_can_trap_or_write_to_an_import_stay(fields):
    check_module(fields)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('(data (i32.const 0) "\\00\\00a\\00")', '(data (i32.const 2) "a")'),
        ('(data (i32.const 3) "b") (data (i32.const 0) "a")', '(data (i32.const 0) "a\\00\\00b")'),
        (
            '(data (i32.const 1) "bcd") (data (i32.const 0) "ax\\00")',
            '(data (i32.const 0) "ax\\00d")',
        ),
        (
            '(data (i32.const 0) "a' + "\\00" * 20 + 'b")',
            '(data (i32.const 0) "a") (data (i32.const 21) "b")',
        ),
        ('(data (i32.add (i32.const 1) (i32.const 2)) "a")', '(data (i32.const 3) "a")'),
    ],
)
def test_data_is_packed(before, after):
    check_module(MEMORY + before, MEMORY + after)


def test_gaps_in_an_imported_memory_are_not_written():
    memory = '(import "host" "memory" (memory 1))'
    check_module(
        f'{memory} (data (i32.const 0) "a") (data (i32.const 1) "\\00") (data (i32.const 3) "b")',
        f'{memory} (data (i32.const 0) "a\\00") (data (i32.const 3) "b")',
    )


def test_element_segments_are_joined_and_shortened():
    table = '(table (export "table") 2 funcref) (func)'
    check_module(
        f"{table} (elem (table 0) (i32.const 0) funcref (ref.func 0)) (elem (i32.const 1) 0)",
        f"{table} (elem (i32.const 0) 0 0)",
    )


def test_a_reference_stays_declared_when_its_segment_goes():
    functions = '(func $f) (func (export "get") (result funcref) (ref.func $f))'
    check_module(
        f"{functions} (table 1 funcref) (elem (i32.const 0) $f)",
        f"{functions} (elem declare func $f)",
    )


def test_unwritten_globals_are_constants_and_unread_ones_go():
    check_module(
        """(global (mut i32) (i32.const 40)) (global (mut i32) (i32.const 0))
           (func (export "main") (result i32)
             (global.set 1 (i32.const 1)) (i32.add (global.get 0) (i32.const 2)))""",
        '(func (export "main") (result i32) (i32.const 42))',
    )


def test_an_exported_mutable_global_may_change():
    check_module(
        """(global (export "g") (mut i32) (i32.const 1))
           (func (export "get") (result i32) (global.get 0))"""
    )


def test_a_long_constant_of_several_functions_goes_in_a_global():
    def functions(constant):
        return "".join(
            f'(func (export "{op}") (param f64) (result f64) (f64.{op} (local.get 0) {constant}))'
            for op in ("add", "sub", "mul")
        )

    check_module(
        functions("(f64.const 0.1)"), "(global f64 (f64.const 0.1))" + functions("(global.get 0)")
    )


def test_equivalent_types_become_one():
    check_module(
        """(rec (type $a (struct))) (type $b (struct))
           (global (export "a") (ref $a) (struct.new $a)) (global (export "b") (ref $b)
             (struct.new $b))""",
        """(type $a (struct))
           (global (export "a") (ref $a) (struct.new $a)) (global (export "b") (ref $a)
             (struct.new $a))""",
    )


def test_the_most_used_function_gets_a_short_index():
    others = "".join(f'(func (export "{n}") (result i32) (i32.const {n}))' for n in range(200))
    text = f'(module {others} (func $busy (export "busy") (call $busy) (call $busy)))'
    assert optimize(build(text)).new_index[200] < 128


def test_custom_sections_stay_unless_they_describe_the_old_code():
    text = '(module (@custom "producers" "x") (@custom ".debug_line" "y"))'
    assert [custom.name for custom in optimize(build(text)).module.customs] == ["producers"]


def test_many_functions_are_ordered_by_type():
    kinds = ["i32", "i64"] * 100
    functions = [
        f'(func (export "f{n}") (result {kind}) ({kind}.const {n}))' for n, kind in enumerate(kinds)
    ]
    funcs = optimize(build(f"(module {' '.join(functions)})")).module.funcs
    assert sum(one.type is not other.type for one, other in pairwise(funcs)) == 3


def test_a_long_constant_is_read_from_a_global_that_always_has_it():
    module = '(global (export "g") {} (i32.const 1000)) (func (export "f") (result i32) {})'
    check_module(module.format("i32", "(i32.const 1000)"), module.format("i32", "(global.get 0)"))
    check_module(module.format("(mut i32)", "(i32.const 1000)"))
