"""Random programs that box, cast and change structs, some of which are null or of another type."""

import random

PRELUDE = """(type $s (sub (struct (field i32) (field (mut i32)))))
  (type $t (sub $s (struct (field i32) (field (mut i32)) (field (mut (ref null $s))))))
  (type $u (sub $s (struct (field i32) (field (mut i32)) (field i64))))
  (type $p (struct (field (mut i8)) (field (mut i16)) (field (mut (ref null $s)))))
  (type $unary (func (param i32) (result i32)))
  (import "host" "log" (func $log (param i32)))
  (import "host" "global" (global $one (mut i32))) (import "host" "global" (global $two (mut i32)))
  (global $inner (ref $s) (struct.new $s (i32.const 3) (i32.const 4)))
  (global $alone (ref $s) (struct.new $s (i32.const 5) (i32.const 6)))
  (global $outer (ref $t) (struct.new $t (i32.const 1) (i32.const 2) (global.get $alone)))
  (global $kept (mut (ref null $s)) (global.get $inner))
  (table 4 funcref) (elem (i32.const 0) $steps $half $log)
  (func $half (type $unary) (i32.div_u (i32.const 100) (local.get 0)))
  (func $steps (type $unary) (local i32)
    (loop (local.set 1 (i32.add (local.get 1) (i32.const 3)))
      (br_if 0 (local.tee 0 (i32.shr_u (local.get 0) (i32.const 1)))))
    (if (result i32) (i32.lt_u (local.get 1) (i32.const 7))
      (then (call $half (local.get 1))) (else (return (local.get 1)))))"""
NULL_S = "(ref null $s)"


def object_program(seed):
    generator = random.Random(seed)
    functions = [_Writer(generator, index).function() for index in range(5)]
    return f"(module {PRELUDE} {' '.join(functions)})"


class _Writer:
    def __init__(self, generator, index):
        self.pick = generator.choice
        self.index = index

    def function(self):
        export = f'(export "f{self.index}")' * (self.index > 2)
        param = "" if export else f"(param $a {NULL_S})"
        local = f"(local $a {NULL_S})" if export else ""
        setup = f"(local.set $a {self.made(1)})" if export else ""
        return f"""(func $f{self.index} {export} (param $n i32) {param} (result {self.result()})
          {local} (local $m i32) (local $i1 i32) (local $i2 i32)
          (local $b {NULL_S}) (local $box {NULL_S}) (local $p (ref null $p))
          {setup} (local.set $p (struct.new_default $p))
          (local.set $box {self.made(0)}) (local.set $b {self.made(0)})
          {self.statements(2)} {self.number(2) if export else self.reference(2)})"""

    def result(self):
        return "i32" if self.index > 2 else NULL_S

    def statements(self, depth):
        return " ".join(self.statement(depth) for _ in range(self.pick([1, 2, 4])))

    def statement(self, depth):
        number, reference = self.number(depth), self.reference(depth)
        choices = [
            f"(call $log {number})",
            f"(call $log {number})",
            f"(local.set {self.pick(['$n', '$m'])} {number})",
            f"(local.set {self.pick(['$a', '$b'])} {reference})",
            f"(local.set $box {self.made(depth)})",
            f"(struct.set $s 1 {self.pick([reference, '(local.get $box)'])} {number})",
            f"(global.set {self.pick(['$one', '$two'])} {number})",
            f"(global.set $kept {reference})",
            f"(drop {reference})",
            f"(local.set $box {self.made(depth)}) (struct.set $s 1 (local.get $box) {number})",
            f"(local.set $p {self.packed(depth)}) {self.set_packed(depth)} {self.set_packed(0)}",
            self.set_packed(depth),
            f"{number} {reference} {self.number(0)} local.set $m local.set $b local.set $n",
        ]
        if depth:
            inner = self.statements(depth - 1)
            choices += [
                f"(if {number} (then {inner}))",
                self.counted(inner, f"$i{depth}"),
                f"(block (local.set $b (br_on_null 0 {reference})) {inner})",
                f"(block (br_if 0 (ref.is_null (local.tee $b {reference})))"
                f" (call $log (struct.get $s 0 (local.get {self.pick(['$a', '$b', '$b'])}))))",
                f"(block {number} (br_if 0 {self.number(0)}) {inner} local.set $m)",
            ]
        return self.pick(choices)

    def counted(self, body, counter):
        start = self.pick([f"(local.set {counter} (i32.const {n}))" for n in (0, 1, 3)] + [""])
        step = f"(local.set {counter} (i32.add (local.get {counter}) (i32.const 1)))"
        body += self.pick(["", f"(br_if 0 {self.number(0)})", f"(br_if 1 {self.number(0)})"])
        goes_on = f"(i32.lt_u (local.get {counter}) (i32.const 3))"
        return start + self.pick([
            f"(loop (if {goes_on} (then {step} {body} (br 1))))",
            f"(block (loop (br_if 1 (i32.eqz {goes_on})) {step} {body} (br 0)))",
        ])  # fmt: skip

    def made(self, depth):
        fields = f"{self.number(depth - 1)} {self.number(depth - 1)}"
        return self.pick([
            f"(struct.new $s {fields})", f"(struct.new $u {fields} (i64.const 9))",
            *[f"(struct.new $t {fields} (global.get $inner))"] * 4,
        ])  # fmt: skip

    def packed(self, depth):
        fields = f"{self.number(depth - 1)} (i32.const 0x18765) {self.reference(0)}"
        return self.pick(["(struct.new_default $p)", f"(struct.new $p {fields})"])

    def set_packed(self, depth):
        number = self.pick([self.number(depth), "(i32.const 0x1f0f1)"])
        return f"(struct.set $p {self.pick('01')} (local.get $p) {number})"

    def number(self, depth):
        leaves = ["(local.get $n)", "(local.get $m)", "(global.get $one)", "(global.get $two)"]
        if depth <= 0:
            return self.pick([*leaves, *[f"(i32.const {self.pick([0, 1, 2, 70])})"] * 3])
        field = self.pick("01")
        slot = self.pick("0" * 9 + "1234")
        return self.pick([
            lambda: f"(struct.get $s {field} {self.reference(depth - 1)})",
            lambda: f"(struct.get $s {field} {self.made(depth)})",
            lambda: f"(struct.get $s {field} (local.get $box))",
            lambda: f"(struct.get $s {field} (local.tee $box {self.made(depth - 1)}))",
            lambda: f"(ref.test {self.target()} {self.reference(depth - 1)})",
            lambda: f"(ref.is_null {self.reference(depth - 1)})",
            lambda: f"(ref.eq {self.reference(depth - 1)} {self.reference(0)})",
            lambda: f"(i32.div_u (i32.const 9) (i32.add {self.number(depth - 1)} (i32.const 1)))",
            lambda: f"(call_indirect (type $unary) {self.number(depth - 1)} (i32.const {slot}))",
            lambda: f"(struct.get_{self.pick('su')} $p {field} (local.get $p))",
            lambda: self.number(0),
        ])()  # fmt: skip

    def target(self):
        return f"(ref {self.pick(['', 'null '])}{self.pick(['$s', '$s', '$t', '$t', '$u'])})"

    def reference(self, depth):
        if depth <= 0:
            return self.pick([
                *["(local.get $a)", "(local.get $b)"] * 6, "(ref.null $s)", "(global.get $kept)",
                "(global.get $outer)", "(struct.get $t 2 (global.get $outer))", self.made(0),
            ])  # fmt: skip
        inner = self.reference(depth - 1)
        branch = f"{self.pick(['br_on_cast', 'br_on_cast_fail'])} 0 {NULL_S} {self.target()}"
        choices = [
            inner,
            self.made(depth),
            f"(ref.as_non_null {inner})",
            f"(ref.cast {self.pick([self.target(), '(ref $s)', NULL_S])} {inner})",
            f"(local.tee $b {inner})",
            f"(block (result {NULL_S}) (drop ({branch} {inner})) {self.reference(0)})",
            f"(block (result {NULL_S}) (br_on_non_null 0 {inner}) {self.reference(0)})",
        ]
        choices.append(
            f"(if (result {NULL_S}) (ref.is_null (local.tee $b {inner}))"
            f" (then {self.reference(0)}) (else (local.get {self.pick(['$a', '$b', '$b'])})))"
        )
        callees = [f"(call $f{at} {self.number(depth - 1)} {inner})" for at in range(3)]
        return self.pick(choices + callees[: self.index])
