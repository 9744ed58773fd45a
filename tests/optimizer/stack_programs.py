"""Random programs in stack style, whose arms often end alike."""

import random

_LOCALS = 4
_BINARY = ("add", "sub", "xor", "and", "lt_u", "eq", "mul")
_HAS_FUEL = "local.get $fuel i32.const 1 i32.add local.tee $fuel i32.const 5 i32.lt_u"


def stack_program(seed):
    generator = random.Random(seed)
    signatures, functions = [], []
    for index in range(generator.randint(1, 4)):
        params, results = generator.randint(0, 3), generator.choice([0, 0, 1, 1, 2])
        code = _Writer(generator, signatures, results).body()
        export = f'(export "f{index}")' if generator.random() < 0.5 else ""
        functions.append((export, _type(params, results), "(local i32)" * (_LOCALS - params), code))
        signatures.append((params, results))
    functions[-1] = ('(export "last")', *functions[-1][1:])
    text = "\n".join(
        f"(func $f{index} {export} {type} {locals} (local $fuel i32) (local $box (ref $box))\n"
        f"{code})"
        for index, (export, type, locals, code) in enumerate(functions)
    )
    return f"""(module (type $box (struct (field (mut i32))))
      (import "host" "log" (func $log (param i32)))
      (memory (export "memory") 1) (global $g (export "g") (mut i32) (i32.const 5))
      (global $scratch (mut i32) (i32.const 0)) (tag $oops (param i32))
      {text})"""


def _type(params, results):
    return f"(param{' i32' * params}) (result{' i32' * results})"


class _Writer:
    """Every value on the stack is an i32, so a height says all about it."""

    def __init__(self, generator, callees, results):
        self.random = generator
        self.callees = callees
        self.results = results
        self.labels = [results]  # how many values each carries; None for a loop
        self.catches = generator.random() < 0.25
        self.has_box = generator.random() < 0.2
        self.endings = [self.statement() + self.statement() for _ in range(2)]
        self.carried = [self.value(), self.value()]

    def body(self):
        start = "(local.set $box (struct.new $box (local.get 0))) " if self.has_box else ""
        return start + self.arm(0, self.results)

    def local(self):
        return self.random.randrange(_LOCALS)

    def value(self):
        choices = [f"local.get {self.local()} "] * 5 + ["global.get $g ", "global.get $scratch "]
        choices += [f"i32.const {self.random.choice([0, 1, 2, 70000])} "] * 2
        choices += ["(struct.get $box 0 (local.get $box)) "] if self.has_box else []
        return self.random.choice(choices)

    def taker(self):
        choices = [f"local.set {self.local()} "] * 4 + ["call $log "] * 3
        choices += ["drop ", "global.set $g ", "global.set $scratch "]
        choices += ["struct.new $box local.set $box "] * 2 if self.has_box else []
        return self.random.choice(choices)

    def statement(self):
        return f"{self.value()}{self.value()}i32.{self.random.choice(_BINARY)} {self.taker()}"

    def arm(self, height, results):
        code = ""
        for _ in range(self.random.choice([0, 1, 2, 4, 8]) + 6 * (len(self.labels) == 1)):
            step, pops, pushes = self.step(height)
            code += "".join(self.value() for _ in range(pops - height)) + step + "\n"
            height = max(height - pops, 0) + pushes
            while height and self.random.random() < 0.3:
                code += self.taker()
                height -= 1
        ending = self.random.choice([*self.endings, self.endings[0], ""])
        if self.random.random() < 0.4:
            return code + ending + self.jump()
        code += "".join(self.taker() for _ in range(height - results)) + ending
        return code + "".join(self.carried[at] for at in range(height, results))

    def jump(self):
        depth, carried = self.label()
        leave = self.random.choice(
            [f"br {depth} "] * 9 + ["unreachable ", "i32.const 3 throw $oops "]
        )
        return "".join(self.carried[:carried]) + leave

    def label(self):
        labels = enumerate(reversed(self.labels))
        return self.random.choice([each for each in labels if each[1] is not None])

    def step(self, height):
        """Returns some code, and how many values it pops and pushes."""
        depth, carried = self.label()
        steps = [
            (self.value(), 0, 1),
            (self.value(), 0, 1),
            (self.statement(), 0, 0),
            (self.taker(), 1, 0),
            (f"local.tee {self.local()}", 1, 1),
            (f"i32.{self.random.choice(_BINARY)}", 2, 1),
            self.random.choice([("select", 3, 1), ("i32.store8", 2, 0), ("i32.load", 1, 1)]),
            (f"br_if {depth}", carried + 1, carried),
            (
                f"local.tee {self.local()} if (result i32) {self.value()} else {self.value()} end",
                1,
                1,
            ),
        ]
        if self.callees:
            callee = self.random.randrange(len(self.callees))
            steps.append((f"call $f{callee}", *self.callees[callee]))
        if len(self.labels) < 5 and self.random.random() < 0.35:
            return self.construct()
        return self.random.choice(steps)

    def construct(self):
        params, results = (self.random.choice([0] * 6 + [1, 1, 2]) for _ in range(2))
        kind = self.random.choice(["block", "loop", "if", "if", "if"] + ["try"] * self.catches)
        head = f"{kind} {_type(params, results)} "
        if kind == "try":
            self.labels += [1, 1]
            code = self.arm(0, 1)
            del self.labels[-2:]
            return f"block (result i32) try_table (result i32) (catch $oops 0) {code} end end", 0, 1
        self.labels.append(None if kind == "loop" else results)
        code = self.arm(params, params if kind == "loop" else results)
        if kind == "loop":
            head, results = f"loop {_type(params, params)} ", params
            for _ in range(self.random.choice([0, 1, 2]) if not params else 0):
                code = f"{_HAS_FUEL} if {self.endings[0]} br 1 end {code}"
            code += f"{_HAS_FUEL} br_if 0 "
        elif kind == "if" and (params != results or self.random.random() < 0.4):
            code += "else " + self.arm(params, results)
        self.labels.pop()
        return f"{head}{code}end", params + (kind == "if"), results
