"""Random modules with functions that differ only in the order of operands, effects or not."""

import random

_HEADER = """
(import "host" "log" (func $log (param i32))) (memory (export "memory") 1) (tag $stop)
(global $g (export "g") (mut i32) (i32.const 3))
"""
_LEAVES = ["(local.get 0)", "(local.get 1)", "(global.get $g)", "(i32.const 9)"]
_WRAPPERS = [
    "(i32.clz {})",
    "(local.tee 0 {})",
    "(i32.load {})",
    "(i32.div_u (i32.const 99) {})",
    "(block (result i32) (global.set $g {}) (local.get 1))",
    "(block (result i32) (i32.store (i32.const 0) {}) (local.get 1))",
    "(block (result i32) (call $log {}) (local.get 1))",
    "(br_if $out {} (local.get 1))",
    "(if (result i32) {} (then (throw $stop)) (else (local.get 1)))",
]
_CATCHING = "(block $caught (try_table (catch_all $caught) (br $out {}))) (local.get 0)"
_OPERATORS = ["add", "mul", "xor", "or", "eq", "sub"]


def twin_program(seed):
    choices = random.Random(seed)
    functions = []
    for number in range(16):
        shape = choices.random()
        for twin in range(2):
            value = _binary(random.Random(shape), choices, depth=2)
            body = _CATCHING.format(value) if number % 4 == 0 else value
            head = f'(export "f{number}.{twin}") (param i32 i32) (result i32)'
            functions.append(f"(func {head} (block $out (result i32) {body}))")
    return f"(module {_HEADER} {''.join(functions)})"


def _binary(shape, order, depth):
    operands = [_operand(shape, order, depth - 1) for _ in range(2)]
    order.shuffle(operands)
    return f"(i32.{shape.choice(_OPERATORS)} {' '.join(operands)})"


def _operand(shape, order, depth):
    inner = _binary(shape, order, depth) if shape.random() < depth / 3 else shape.choice(_LEAVES)
    return shape.choice(_WRAPPERS).format(inner) if shape.random() < 0.7 else inner
