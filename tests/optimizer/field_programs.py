"""Random programs whose structs have fields that are constant, unread or always of one type.

Two functions differ only in a callee.
"""

import random

_TYPES = """(rec (type $leaf (struct (field i32)))
    (type $a (sub (struct (field (mut i32)) (field (mut i8)) (field (mut eqref)) (field i32))))
    (type $b (sub $a (struct (field (mut i32)) (field (mut i8)) (field (mut eqref)) (field i32)
      (field (ref null $unary)))))
    (type $unary (func (param i32) (result i32))))
  (type $c (struct (field i32) (field i32))) (type $d (struct (field i32) (field (mut i32))))"""
_ITEMS = """(import "host" "log" (func $log (param i32)))
  (import "host" "global" (global $one (mut i32))) (import "host" "global" (global $two (mut i32)))
  (func $twice (type $unary) (i32.shl (local.get 0) (i32.const 1)))
  (func $less (type $unary) (i32.sub (local.get 0) (i32.const 1))) (elem declare func $twice $less)
  (func $noisy (param i32) (result i32) (call $log (local.get 0)) (local.get 0))
  (func $echo (param i32) (result i32) (call $log (global.get $one)) (i32.clz (local.get 0)))
  (export "noisy" (func $noisy)) (export "echo" (func $echo))
  (global $leaf (ref $leaf) (struct.new $leaf (i32.const 8)))"""


def field_program(seed):
    return _Writer(random.Random(seed)).module()


class _Writer:
    def __init__(self, generator):
        self.pick = pick = generator.choice
        # What each field is given, and which are read, is the same throughout a program.
        numbers = [["(i32.const 0)"], ["(i32.const 300)"], ["(i32.const 1)", "(i32.const 2)"]]
        leaves = ["(global.get $leaf)", "(struct.new $leaf (i32.const 5))"]
        self.constants = [pick(numbers), pick(numbers), leaves[: pick([1, 2])], pick(numbers)]
        self.constants[2] += pick([[], [], ["(ref.null eq)"], ["(ref.i31 (i32.const 1))"]])
        self.constants.append(["(ref.func $twice)", "(ref.func $less)"][: pick([1, 2])])
        self.varied = {index for index in (0, 1, 3) if pick([True, False])}
        self.read = [index for index in range(5) if pick([True, True, False])]
        self.has_defaults = pick([True, False, False])
        self.tests_types = pick([True, False])

    def module(self):
        made = f"(struct.new $b {' '.join(self.pick(each) for each in self.constants)})"
        held = self.pick(["eqref", "(ref null $a)"])
        start = f"(global.set $count (i32.const 7)) {self.pick(['', '(call $log (i32.const 1))'])}"
        functions = [
            f"""(func (export "f{index}") (param $n i32) (local $x (ref null $a))
              (local.set $x {self.made()}) {" ".join(self.statement() for _ in range(6))})"""
            for index in range(3)
        ]
        statements = " ".join(self.statement() for _ in range(20))
        functions += [
            f"""(func (export "with {callee}") (param $n i32) (local $x (ref null $a))
              (local.set $n (call {callee} (local.get $n))) (local.set $x {made}) {statements})"""
            for callee in ("$noisy", "$echo")
        ]
        return f"""(module {_TYPES} {_ITEMS}
          (global $kept (mut {held}) {self.pick([made, made, "(ref.null $a)"])})
          (global $count (mut i32) (i32.const 0))
          (func $start {start} (global.set $count (i32.const 9))) (start $start)
          (func $make (param $n i32) (result {self.pick(["anyref", "(ref null $a)"])})
            (call $log (global.get $count)) (call $log (local.get $n))
            (if (i32.eq (local.get $n) (i32.const 2)) (then (return {self.made()})))
            (if (result (ref null $a)) (local.get $n) (then {self.made()}) (else {self.made()})))
          {" ".join(functions)})"""

    def value(self, index):
        varied = ["(local.get $n)", "(call $noisy (global.get $two))"]
        return self.pick(self.constants[index] + varied * (index in self.varied))

    def made(self):
        name = self.pick(["$a", "$b", "$b", "$b"])
        if self.has_defaults and self.pick([True, False, False]):
            return f"(struct.new_default {name})"
        values = [self.value(index) for index in range(4 if name == "$a" else 5)]
        values[0] += self.pick(["", "", "", " (call $log (i32.const 4))"])
        return f"(struct.new {name} {' '.join(values)})"

    def reference(self):
        target = self.pick(["(ref $a)", "(ref null $a)", "(ref null $a)", "(ref $b)"])
        return self.pick([
            "(local.get $x)", self.made(), f"(ref.cast {target} (global.get $kept))",
            f"(ref.cast {target} (call $make (local.get $n)))",
        ])  # fmt: skip

    def statement(self):
        index = self.pick([0, 1, 2])
        pair = f"(struct.new {self.pick(['$c', '$d'])} (local.get $n) (i32.const 1))"
        either = f"(select (result anyref) {pair} {self.made()} (global.get $one))"
        choices = [
            f"(struct.set $a {index} {self.reference()} {self.value(index)})",
            f"(local.set $x {self.reference()})",
            f"(global.set $kept {self.reference()})",
            "(global.set $one (local.get $n))",
        ]
        choices += [f"(call $log (ref.test (ref $c) {either}))"] * self.tests_types
        return self.pick(choices + [f"(call $log {self.reading(each)})" for each in self.read])

    def reading(self, index):
        owner = self.reference()
        if index == 1:
            return f"(struct.get_{self.pick('su')} $a 1 {owner})"
        if index == 2:
            return f"(struct.get $leaf 0 (ref.cast (ref $leaf) (struct.get $a 2 {owner})))"
        if index == 4:
            return f"(call_ref $unary (local.get $n) (struct.get $b 4 (ref.cast (ref $b) {owner})))"
        return f"(struct.get $a {index} {owner})"
