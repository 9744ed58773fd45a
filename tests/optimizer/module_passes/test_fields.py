"""The passes that change what a field, a global or a result holds."""

import pytest

from tests.optimizer.support import check_module, optimize
from tests.support.modules import build

TAKE = '(import "host" "take" (func $take (param i32)))'
# Its fields are read, never read, and always 7.
NODE = """(type $node (sub (struct (field i32) (field (mut i32)) (field i32))))
  (global $kept (mut (ref null $node)) (ref.null none))
  (func (export "put") (param i32)
    (global.set $kept (struct.new $node (local.get 0) (local.get 0) (i32.const 7))))
  (func (export "get") (result i32)
    (i32.mul (struct.get $node 0 (global.get $kept)) (struct.get $node 2 (global.get $kept))))"""


def fields_after(fields):
    module = optimize(build(f"(module {fields})")).module
    return [[str(field) for field in each.fields] for each in module.types if each.fields]


def test_unread_and_constant_fields_go():
    assert fields_after(NODE) == [["i32"]]


@pytest.mark.parametrize(
    "way_out",
    [
        '(export "kept" (global $kept))',
        '(func (export "f") (result anyref) (global.get $kept))',
        '(func (export "f") (param structref))',
        '(func (export "f") (result externref) (extern.convert_any (global.get $kept)))',
        '(type $list (array (ref null $node))) (table (export "t") 1 (ref null $list))',
        '(type $child (sub $node (struct (field i32 (mut i32) i32)))) (tag (export "t")'
        " (param (ref $child)))",
        '(tag (param (ref $node))) (func (export "f") (param exnref))',
        '(type (func (param (ref $node)))) (table (export "t") 1 funcref)',
    ],
)
def test_a_type_that_can_get_out_keeps_its_fields(way_out):
    assert ["i32", "(mut i32)", "i32"] in fields_after(f"{NODE} {way_out}")


def test_an_externref_shows_nothing_without_a_conversion():
    assert fields_after(f'{NODE} (func (export "f") (param externref))') == [["i32"]]


def test_a_type_in_the_group_of_an_exported_one_keeps_its_fields():
    grouped = NODE.replace("(type $node", "(rec (type $f (func)) (type $node").replace(
        "(global $kept", ") (global $kept"
    )
    assert fields_after(f'{grouped} (func (export "f") (type $f))') == [["i32", "(mut i32)", "i32"]]


def test_types_that_a_test_tells_apart_stay_apart():
    assert fields_after(
        """(type $a (struct (field i32))) (type $b (struct (field i64)))
        (global $kept (mut anyref) (struct.new $a (i32.const 1)))
        (func (export "f") (global.set $kept (struct.new $b (i64.const 1))))
        (func (export "g") (result i32) (ref.test (ref $a) (global.get $kept)))"""
    ) == [["i32"], ["i64"]]


def test_a_write_to_a_field_that_goes_still_traps_on_null():
    holder = "(global $kept (mut (ref null $s)) (ref.null none))"
    check_module(
        f"""(type $s (struct (field (mut i32)))) {holder}
        (func (export "f") (global.set $kept (struct.new_default $s)))
        (func (export "g") (param i32) (struct.set $s 0 (global.get $kept) (local.get 0)))""",
        f"""(type $s (struct)) {holder}
        (func (export "f") (global.set $kept (struct.new_default $s)))
        (func (export "g") (param i32) (drop (ref.as_non_null (global.get $kept))))""",
    )


def test_a_field_gets_the_type_that_spares_a_cast():
    assert fields_after(
        """(type $leaf (struct (field i32))) (type $s (struct (field anyref)))
        (global $kept (mut (ref null $s)) (ref.null none))
        (func (export "f") (param i32)
          (global.set $kept (struct.new $s (struct.new $leaf (local.get 0)))))
        (func (export "g") (result i32)
          (struct.get $leaf 0 (ref.cast (ref $leaf) (struct.get $s 0 (global.get $kept)))))"""
    ) == [["i32"], ["(ref $leaf)"]]


@pytest.mark.parametrize(("export", "expected"), [("", "(ref $s)"), ('(export "x")', "anyref")])
def test_a_private_global_or_result_gets_the_type_that_spares_casts(export, expected):
    reads = "(call $take (struct.get $s 0 (ref.cast (ref $s) (global.get $kept))))"
    reads += "(call $take (struct.get $s 0 (ref.cast (ref $s) (call $make (local.get 0)))))"
    module = optimize(
        build(f"""(module (type $s (struct (field i32))) {TAKE}
        (global $kept {export} (mut anyref) (struct.new $s (i32.const 1)))
        (func $make {export.replace('"x"', '"y"')} (param i32) (result anyref)
          (if (local.get 0) (then (drop (call $make (i32.sub (local.get 0) (i32.const 1))))))
          (global.set $kept (struct.new $s (local.get 0)))
          (if (result anyref) (local.get 0)
            (then (struct.new $s (local.get 0))) (else (call $take (i32.const 3))
              (struct.new $s (i32.const 2)))))
        (func (export "f") (param i32) {reads * 3}))""")
    ).module
    make = next(func for func in module.funcs if func.name == "make")
    assert [str(module.globals[0].type), str(make.type.signature.results[0])] == [expected] * 2


def test_a_global_that_carries_nothing_across_a_call_becomes_a_local():
    def uses_global(between):
        code = f"(global.set $g (i32.clz (local.get 0))) {between} (call $take (global.get $g))"
        fields = (
            f'{TAKE} (global $g (mut i32) (i32.const 0)) (func (export "f") (param i32) {code})'
        )
        return len(optimize(build(f"(module {fields})")).module.globals) > 0

    assert not uses_global("")
    assert uses_global("(call $take (i32.const 1))")  # the host may call `f` again
