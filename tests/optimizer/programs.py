"""Random programs in the style of hand-written code.

Those of `wasm-tools smith` cover the language, but seldom have the shapes that the passes look
for, and most of them trap early. These run on, reuse a few locals and constants, and log often.
"""

import random

_TYPES = ("i32", "i32", "i32", "i64", "f64")
_INTEGERS = (0, 0, 0, 1, 1, 1, -1, 2, 4, 8, 31, 32, 63, 64, 255, 1000, 0xFFFF, -(2**31), 2**31 - 1)
_FLOATS = ("0", "-0", "1", "0.5", "3.3", "-7", "1e100")
_ARITHMETIC = "add add add sub sub mul and and or xor shl shr_s shr_u rotl rotr"
_DIVISIONS = "div_s div_u rem_s rem_u"
_COMPARISONS = "eq eq ne ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u"
_ACCESSES = {
    "i32": ("", "8_s", "8_u", "16_s", "16_u"),
    "i64": ("", "8_u", "32_s", "32_u"),
    "f64": ("",),
}
_CONVERSIONS = {
    "i32": [("i32.wrap_i64", "i64"), ("i32.eqz", "i32"), ("i32.eqz", "i32"), ("i64.eqz", "i64"),
            ("i32.extend8_s", "i32"), ("i32.clz", "i32"), ("i32.trunc_sat_f64_s", "f64")],
    "i64": [("i64.extend_i32_u", "i32"), ("i64.extend_i32_s", "i32")],
    "f64": [("f64.convert_i32_s", "i32"), ("f64.neg", "f64"), ("f64.abs", "f64")],
}  # fmt: skip


def random_program(seed, writer=None):
    generator = random.Random(seed)
    signatures = []
    fields = [
        '(import "host" "log" (func $log (param i32)))',
        '(memory (export "memory") 1) (tag $oops (param i32))',
        "(global $fuel (mut i32) (i32.const 2000))",
        '(global $i32 (export "g") (mut i32) (i32.const 5))',
        "(global $i64 (mut i64) (i64.const 7)) (global $f64 (mut f64) (f64.const 2))",
        '(data (i32.const 0) "\\01\\00\\00\\00\\00\\00\\00\\00\\00\\ff\\80")',
        '(data (i32.const 9) "abc")',
    ]
    count = generator.randint(1, 5)
    throws = generator.random() < 0.25
    for index in range(count):
        function = (writer or FunctionWriter)(generator, list(signatures), throws)
        exported = index == count - 1 or generator.random() < 0.3
        fields.append(function.text(f'$f{index} (export "f{index}")' if exported else f"$f{index}"))
        signatures.append((function.params, function.results))
    return "(module\n" + "\n".join(fields) + ")"


class FunctionWriter:
    named_locals = ""

    def __init__(self, generator, callees, throws):
        self.random = generator
        self.callees = callees
        self.throws = throws
        self.params = generator.choices(_TYPES, k=generator.randint(0, 3))
        self.results = generator.choices(_TYPES, k=generator.choice([0, 1, 1, 1, 2]))
        self.locals = [*self.params, "i32", "i64", "f64", *["i32"] * generator.randint(0, 2)]
        self.labels = [self.results]  # what each carries; None for a loop's
        self.recent = {}  # by type: expressions without labels, to repeat

    def text(self, head):
        declared = " ".join(self.locals[len(self.params) :])
        depth = self.random.randint(2, 4)
        return (
            f"(func {head} (param {' '.join(self.params)}) (result {' '.join(self.results)})"
            f" (local {declared}) {self.named_locals}\n{self.body(depth)})"
        )

    def word(self, words):
        return self.random.choice(words.split())

    def local(self, kind):
        return self.random.choice([at for at, each in enumerate(self.locals) if each == kind])

    def values(self, kinds, depth):
        return " ".join(self.value(kind, depth) for kind in kinds)

    def body(self, depth):
        statements = [self.statement(depth) for _ in range(self.random.randint(1, 7))]
        shown = [self.local("i32") for _ in range(self.random.randint(0, 2))]
        statements += [f"(call $log (local.get {index}))" for index in shown]
        return "\n".join([*statements, self.values(self.results, depth - 1)])

    def loop_body(self, results, depth):
        statements = "\n".join(self.statement(depth) for _ in range(self.random.randint(1, 4)))
        if results or self.random.random() < 0.5:
            return f"{statements} (br_if 0 {GO_ON}) {self.values(results, depth)}"
        return f"(br_if 1 (i32.eqz {GO_ON})) {statements} (br 0)"

    def arm(self, results, depth, longest=3):
        statements = [self.statement(depth) for _ in range(self.random.randint(0, longest))]
        ending = self.jump(depth) if self.random.random() < 0.2 else self.values(results, depth)
        return "\n".join([*statements, ending])

    def construct(self, results, depth):
        kind = self.word("block block if if if loop loop" + " try" * 2 * self.throws)
        result = f"(result {' '.join(results)})"
        condition = self.value("i32", depth) if kind == "if" else ""
        self.labels.append(results)
        if kind == "loop":
            self.labels.append(None)
            text = f"(block {result} (loop {result} {self.loop_body(results, depth)}))"
            self.labels.pop()
        elif kind == "if":
            arms = [self.arm(results, depth) for _ in range(2)]
            if self.random.random() < 0.3 and not results:
                shared = self.random.choice(["(call $log)", f"(local.set {self.local('i32')})"])
                arms = [f"{arm} {self.value('i32', 0)} {shared}" for arm in arms]
            has_else = results or self.random.random() < 0.5
            text = f"(if {result} {condition} (then {arms[0]}) (else {arms[1] * bool(has_else)}))"
        elif kind == "try":
            self.labels += [["i32"], []]
            body = self.arm([], depth)
            del self.labels[-2:]
            text = (
                f"(block {result} (local.set {self.local('i32')} (block (result i32)"
                f" (try_table (catch $oops 0) {body}) (i32.const 3))) {self.arm(results, depth)})"
            )
        else:
            text = f"(block {result} {self.arm(results, depth, 4)})"
        self.labels.pop()
        return text

    def jump(self, depth):
        label = self.random.randrange(len(self.labels))
        carried = self.labels[-1 - label]
        if carried is None:
            leave = "unreachable" if self.labels[-2 - label] else f"(br {label + 2})"
            return f"(if (i32.eqz {GO_ON}) (then {leave})) (br {label})"
        values = self.values(carried, depth - 1)
        choice = self.random.random()
        if choice < 0.15:
            alike = [at for at, each in enumerate(reversed(self.labels)) if each == carried]
            targets = " ".join(map(str, self.random.choices(alike, k=self.random.randint(1, 4))))
            return f"(br_table {targets} {values} {self.value('i32', depth - 1)})"
        if choice < 0.3 and self.throws:
            return f"(throw $oops {self.value('i32', 0)})"
        if choice < 0.5:
            return f"(return {self.values(self.results, depth - 1)})"
        return f"(br {label} {values})"

    def statement(self, depth):
        kind = self.random.choice(_TYPES)
        choice = self.word("set set set set log log store global drop br_if br_if stack call")
        if depth > 0 and self.random.random() < 0.35:
            return self.construct([], depth - 1)
        depth = self.random.randint(0, max(depth, 1))
        if choice == "set":
            return f"(local.set {self.local(kind)} {self.value(kind, depth)})"
        if choice == "store":
            width = self.random.choice(_ACCESSES[kind]).partition("_")[0]
            return f"({kind}.store{width} {self.address(depth)} {self.value(kind, depth)})"
        if choice == "global":
            return f"(global.set ${kind} {self.value(kind, depth)})"
        if choice == "drop":
            return f"(drop {self.value(kind, depth)})"
        if choice == "br_if":
            return self.conditional_jump(depth)
        if choice == "stack":
            return f"{self.value(kind, depth)} {self.statement(0)} local.set {self.local(kind)}"
        if choice == "call" and self.callees:
            index = self.random.randrange(len(self.callees))
            params, results = self.callees[index]
            ends = [self.word(f"drop local.set_{self.local(each)}") for each in reversed(results)]
            return f"(call $f{index} {self.values(params, depth - 1)}) " + " ".join(ends).replace(
                "_", " "
            )
        return f"(call $log {self.value('i32', depth)})"

    def conditional_jump(self, depth):
        label = self.random.randrange(min(len(self.labels), 3))
        carried = self.labels[-1 - label]
        if carried is None:
            return f"(br_if {label} {GO_ON})"
        operands = self.values([*carried, "i32"], depth)
        return f"(br_if {label} {operands})" + " drop" * len(carried)

    def address(self, depth):
        offset = f"offset={self.random.choice([0, 0, 4, 100])}"
        choice = self.random.random()
        if choice < 0.4:
            return f"{offset} (i32.const {self.random.choice([0, 4, 8, 70])})"
        mask = 15 if choice < 0.98 else 0x1FFFF
        return f"{offset} (i32.and {self.value('i32', depth - 1)} (i32.const {mask}))"

    def value(self, kind, depth):
        seen = self.recent.setdefault(kind, [])
        if seen and self.random.random() < 0.15:
            return self.random.choice(seen[-4:])
        text = self.leaf(kind) if depth <= 0 else self.expression(kind, depth - 1)
        if "br" not in text and "catch" not in text and len(text) < 200:
            seen.append(text)
        return text

    def leaf(self, kind):
        choice = self.random.random()
        if choice < 0.55:
            return f"(local.get {self.local(kind)})"
        if choice < 0.65:
            return f"(global.get ${kind})"
        return f"({kind}.const {self.random.choice(_FLOATS if kind == 'f64' else _INTEGERS)})"

    def expression(self, kind, depth):
        choice = self.word(
            "op op op op compare compare convert convert load tee select nest call leaf"
        )
        if choice == "compare" and kind == "i32":
            other = self.random.choice(_TYPES)
            name = self.word("eq ne lt ge" if other == "f64" else _COMPARISONS)
            return f"({other}.{name} {self.value(other, depth)} {self.value(other, depth // 2)})"
        if choice == "convert":
            name, other = self.random.choice(_CONVERSIONS[kind])
            return f"({name} {self.value(other, depth)})"
        if choice == "load":
            return f"({kind}.load{self.random.choice(_ACCESSES[kind])} {self.address(depth)})"
        if choice == "tee":
            return f"(local.tee {self.local(kind)} {self.value(kind, depth)})"
        if choice == "select":
            return f"(select {self.values([kind, kind], depth // 2)} {self.value('i32', depth)})"
        if choice == "nest":
            return self.construct([kind], depth // 2)
        callees = [at for at, (_, results) in enumerate(self.callees) if results == [kind]]
        if choice == "call" and callees:
            index = self.random.choice(callees)
            return f"(call $f{index} {self.values(self.callees[index][0], depth)})"
        if choice == "leaf":
            return self.leaf(kind)
        names = _DIVISIONS if self.random.random() < 0.03 else _ARITHMETIC
        name = self.word("add sub mul" if kind == "f64" else names)
        operands = [self.value(kind, depth), self.value(kind, depth // 2)]
        return f"({kind}.{name} {' '.join(operands[:: self.random.choice([1, 1, -1])])})"


_BURN = "(global.set $fuel (i32.sub (global.get $fuel) (i32.const 1))) (global.get $fuel)"
GO_ON = f"(i32.gt_s (i32.rem_s {_BURN} (i32.const 4)) (i32.const 0))"
