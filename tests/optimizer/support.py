"""Helpers for the optimizer's tests."""

from tests.support.modules import build
from wat_lsp.binary.reader import read_module
from wat_lsp.binary.writer import write_module
from wat_lsp.check.module import check_body
from wat_lsp.optimizer.convert import lift, lower
from wat_lsp.optimizer.effects import PassContext
from wat_lsp.optimizer.optimize import optimize_module
from wat_lsp.optimizer.passes.dead_code import remove_dead_code
from wat_lsp.optimizer.tree import build_tree, flatten
from wat_lsp.stackir.printer import print_function, print_module

# What the snippets of the pass tests can use.
SURROUNDINGS = """
  (import "host" "effect" (func $effect))
  (import "host" "give" (func $give (result i32)))
  (import "host" "take" (func $take (param i32)))
  (import "host" "pair" (func $pair (result i32 i32)))
  (type $box (struct (field i32))) (type $cell (struct (field (mut i32)) (field (mut i8))))
  (memory 1) (tag $oops)
  (global $g (mut i32) (i32.const 0)) (global $seven i32 (i32.const 7))
"""
PARAMS = "(param $x i32) (param $y i32) (param $w i64)"


def lift_snippet(snippet):
    """A snippet is what follows the parameters of a function."""
    module = build(f"(module {SURROUNDINGS} (func {PARAMS} {snippet}))")
    return module, lift(module.funcs[-1], module.funcs[-1].body)


def on_tree(rewrite):
    """Makes a pass on trees into one for `check`."""

    def run(module, function):
        tree = build_tree(PassContext(module), function)
        changed = rewrite(tree)
        function.code = flatten(tree)
        return changed

    return run


def on_code(rewrite):
    return lambda module, function: rewrite(function)


def check(run, before, after=None, tidy=True):
    """Checks what one pass makes of a snippet; without `after`, that it leaves it alone."""
    module, function = lift_snippet(before)
    remove_dead_code(function)
    changed = run(module, function)
    if tidy:
        remove_dead_code(function)
    assert listed(module, function) == listed(*lift_snippet(after or before))
    assert changed == (after is not None)


def listed(module, function):
    """Returns the function's lines without names, after checking that it is valid."""
    body = lower(function)
    body.local_names = {}
    for instr in body.instrs:
        if instr.op.opens:
            instr.detail.label = ""
    assert check_body(module, module.funcs[-1], body) == []
    return [line.strip() for line in print_function(module, len(module.funcs) - 1, body).lines]


def optimize(module, jobs=1):
    """The whole optimizer, where working round a fault of its own is a failure."""
    result = optimize_module(module, jobs)
    assert result.notices == []
    return result


def check_module(before, after=None):
    """Checks the binary that the whole optimizer makes of a module's fields."""
    result = optimize(build(f"(module {before})"))
    found, _ = read_module(write_module(result.module))
    expected, _ = read_module(write_module(build(f"(module {before if after is None else after})")))
    assert print_module(found).text().splitlines() == print_module(expected).text().splitlines()
    return result


def optimize_text(text):
    return _optimize(build(text))


def optimize_binary(binary):
    module, errors = read_module(binary)
    assert errors == []
    return _optimize(module)


def _optimize(module):
    plain = write_module(module)
    optimized = write_module(optimize(module).module, optimize_stack_ir=True)
    assert len(optimized) <= len(plain)
    return optimized
