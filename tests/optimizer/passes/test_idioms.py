"""The rules for what people write by hand. Snippets are flat, with `$x` for `local.get $x`."""

import re

import pytest

from tests.optimizer.support import check, on_code, on_tree
from wat_lsp.optimizer.passes.branchless import avoid_branches
from wat_lsp.optimizer.passes.constants import shorten_constants
from wat_lsp.optimizer.passes.hoist import hoist_operands
from wat_lsp.optimizer.passes.jumps import prefer_branches
from wat_lsp.optimizer.passes.peephole import simplify_expressions
from wat_lsp.optimizer.passes.stack import abandon_values
from wat_lsp.optimizer.passes.stores import join_stores
from wat_lsp.wasm.instructions import OPS

SHORTHANDS = {
    r"\$[xy]": "local.get {}",
    r"=(\$[xy])": "local.set {}",
    r"-?\d+": "i32.const {}",
    r"(?:give|take|effect)": "call ${}",
    r"(br_if|br):(\d)": "{} {}",
}


def spell(word):
    for pattern, form in SHORTHANDS.items():
        if match := re.fullmatch(pattern, word):
            return form.format(*match.groups() or [word])
    return f"i32.{word}" if f"i32.{word}" in OPS else word.replace(":", " ")


def check_short(run, before, after=None):
    check(run, *[text and " ".join(map(spell, text.split())) for text in (before, after)])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("$x 48 ge_u $x 57 le_u and", "$x 48 sub 10 lt_u"),
        ("$x 0 lt_s $x 49 gt_s or", "$x 50 ge_u"),
        ("$y $x 0 ge_s and $x 9 lt_s and", "$y $x 9 lt_u and"),
        ("$x eqz $x 1 eq or", "$x 2 lt_u"),
        ("$x 5 ne $x 9 lt_u and", None),
        ("$x 48 ge_u $y 57 le_u and", None),
        ("give 48 ge_u give 57 le_u and", None),
        ("$x 0 lt_s $y 0 lt_s or", "$x $y or 0 lt_s"),
        ("$x 0 ge_s $y 0 ge_s and", "$x $y or 0 ge_s"),
        ("$x 2 shl $y 2 shl add", "$x $y add 2 shl"),
        ("$x 2 shr_u $y 2 shr_u add", None),
        ("$x 1 add 2 shl 8 add", "$x 2 shl 12 add"),
        ("$x 1 eq $y 2 lt_s and eqz", "$x 1 ne $y 2 ge_s or"),
        ("$x 1 eq $y and eqz", None),
        ("$x $y -1 mul add", "$x $y sub"),
        ("1 $x shl -1 xor", "-2 $x rotl"),
        ("$x 4 and 4 ne", "$x 4 and eqz"),
        ("$x 6 and 6 ne", None),
        ("$x 3 shr_u 1 and eqz", "$x 8 and eqz"),
        ("$x 1 add $x 1 sub $y select", "$x 1 -1 $y select add"),
        ("$x 255 and 8 add load", "$x 255 and i32.load:offset=8"),
        ("$x 3 shl 4 add load", "$x 3 shl i32.load:offset=4"),
        ("$x 3 shl 8 add load", None),
    ],
)
def test_tests_and_factors_are_joined(before, after):
    check_short(on_tree(simplify_expressions), f"{before} take", after and f"{after} take")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("give eqz if $x 1 add =$x end", "give eqz $x add =$x"),
        ("give eqz if $x $y add =$x end", "give eqz $y mul $x add =$x"),
        ("give if 0 =$x end", "give eqz $x mul =$x"),
        ("give if $x $y add =$x end", None),
        ("give eqz if $x give add =$x end", None),
        ("loop $x if $x 1 sub =$y br:1 end end", "loop $x $x 1 sub =$y br_if:0 end"),
        ("loop $x if $x 1 sub =$y br:1 end end $y take", None),
        ("$x 2 eq $y eqz and take", "$x 2 eq $y gt_u take"),
    ],
)
def test_a_condition_is_computed_with(before, after):
    check_short(on_tree(avoid_branches), before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("4 1 store8 5 2 store8 6 3 store8 7 4 store8", "4 67305985 store:align=1"),
        ("4 1 store 0 -1 store", "0 i64.const:0x1ffffffff i64.store:align=4"),
        ("4 1 store8 6 2 store8", None),
        ("65535 1 store8 65536 2 store8", None),
        ("$x 1 store8 $x 2 i32.store8:offset=1", None),
    ],
)
def test_constant_stores_that_cannot_trap_are_joined(before, after):
    check_short(on_tree(join_stores), before, after and after.replace(" store:", " i32.store:"))


def test_an_operand_goes_under_the_value_that_waits():
    check_short(
        on_tree(hoist_operands), "give =$x effect $y $x store", "$y give =$x effect $x store"
    )
    check_short(on_tree(hoist_operands), "give =$x give =$y $y 1 add $x store")
    check_short(on_tree(hoist_operands), "give =$x effect global.get:$g $x store")


def test_an_arm_that_is_one_value_leaves_with_it():
    before = "(result:i32) $x if:(result:i32) 1 else give end"
    check_short(on_tree(prefer_branches), before, "(result:i32) 1 $x br_if:0 drop give")


def test_one_return_stands_for_several_drops():
    check_short(on_code(abandon_values), "give drop give drop", "give give return")
    check_short(on_code(abandon_values), "give drop")


def test_only_a_power_of_two_is_inverted():
    product = "$x f32.convert_i32_s f32.const:{} f32.mul drop"
    quotient = "$x f32.convert_i32_s -4 f32.convert_i32_s f32.div drop"
    check_short(on_code(shorten_constants), product.format(-0.25), quotient)
    check_short(on_code(shorten_constants), product.format(0.2))
