"""Random programs made of the idioms that single rules look for, and of near misses."""

from tests.optimizer.programs import GO_ON, FunctionWriter, random_program

_BOUNDS = (0, 0, 1, 2, 7, 8, 48, 64, 255, -1, -1, -2, -(2**31), 2**31 - 1)
_TESTS = "eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u"
_FRACTIONS = "0.5 0.25 -0.125 0x1p-12 0x1p-13 0.75 0.1 0.3 0.001 -0.05"


def idiom_program(seed):
    return random_program(seed, _IdiomWriter)


class _IdiomWriter(FunctionWriter):
    # No other code writes these, so they keep the bits that their idioms give them.
    named_locals = "(local $aligned i32) (local $flag i32)"

    def statement(self, depth):
        if self.random.random() < 0.5:
            return super().statement(depth)
        idioms = [self.update, self.stores, self.swap, self.counted_loop, self.set_and_branch]
        idioms += [self.logged_test, self.through_global, self.global_twice, self.aligned]
        idioms += [self.copies, self.last_turn, self.set_in_arm, self.flag, self.step_after_use]
        idioms += [self.compared_call, self.alike_endings, self.tested_tee, self.stacked]
        return self.random.choice(idioms)(max(depth - 1, 0))

    def body(self, depth):
        """Often ends in a loop and a plain result, which the way out of the loop can carry."""
        if len(self.results) != 1 or self.random.random() < 0.5:
            return super().body(depth)
        kind, before = self.results[0], self.statement(depth)
        result = self.local(kind)
        self.labels += [[], None]
        steps = [f"(local.set {result} {self.value(kind, 1)})", self.statement(0)]
        del self.labels[-2:]
        limit = self.random.choice([self.get(), "(i32.const 0)"])
        steps.append(f"(br_if 1 (i32.le_u {GO_ON} {limit}))")
        self.random.shuffle(steps)
        return f"{before} (block (loop {' '.join(steps)} (br 0))) (local.get {result})"

    def expression(self, kind, depth):
        if self.random.random() < 0.6:
            return super().expression(kind, depth)
        if kind == "f64":
            fraction = f"(f64.const {self.word(_FRACTIONS)})"
            return f"(f64.{self.word('mul div')} {self.value(kind, depth)} {fraction})"
        if kind == "i32" and self.random.random() < 0.7:
            return self.random.choice([self.tests, self.tests, self.bit, self.stepped])(depth)
        return self.common_factor(kind, depth)

    def bound(self, kind="i32"):
        return f"({kind}.const {self.random.choice(_BOUNDS)})"

    def get(self):
        return f"(local.get {self.local('i32')})"

    def tests(self, depth):
        tested = self.random.choice([self.get(), self.get(), self.value("i32", min(depth, 1))])
        text, name, bound = "", self.word(_TESTS), self.bound()
        for _ in range(self.random.randint(1, 4)):
            if self.random.random() < 0.3:
                tested = self.get()
            else:
                name, bound = self.word(_TESTS), self.bound()
            test = self.random.choice([f"(i32.{name} {tested} {bound})"] * 4 + [tested])
            test = f"(i32.eqz {test})" if self.random.random() < 0.25 else test
            text = f"(i32.{self.word('and and or or xor')} {text} {test})" if text else test
        return f"(i32.eqz {text})" if self.random.random() < 0.3 else text

    def bit(self, depth):
        value, mask = self.value("i32", depth), self.bound()
        shifted = f"(i32.{self.word('shr_u shr_s')} {value} {self.bound()})"
        return self.random.choice([
            f"(i32.{self.word('eq ne')} (i32.and {value} {mask}) {mask})",
            f"(i32.eqz (i32.and {shifted} (i32.const 1)))",
        ])  # fmt: skip

    def stepped(self, depth):
        base = self.random.choice([self.get(), self.value("i32", depth)])
        sides = [base, *[f"(i32.{self.word('add sub')} {base} {self.bound()})" for _ in range(2)]]
        return f"(select {' '.join(self.random.sample(sides, 2))} {self.tests(depth)})"

    def through_global(self, depth):
        return (
            f"(global.set $i64 {self.value('i64', depth)}) {self.statement(depth)}"
            " (call $log (i32.wrap_i64 (global.get $i64)))"
        )

    def global_twice(self, depth):
        read = "(global.get $i32)"
        step = f"(global.set $i32 (i32.xor {read} (i32.shl {read} {self.bound()})))"
        return f"{step} {self.random.choice(['', self.statement(0)])} {step}"

    def aligned(self, depth):
        scaled = f"(i32.{self.word('shl mul and')} {self.value('i32', 0)} {self.bound()})"
        place = f"(i32.add (local.get $aligned) (i32.const {self.word('1 2 3 4 8')}))"
        return (
            f"(local.set $aligned {scaled}) (call $log (local.get $aligned))"
            f" (if (i32.lt_u {place} (i32.const 99)) (then (call $log (i32.load8_u {place}))))"
        )

    def step_after_use(self, depth):
        index = self.local("i32")
        use = f"(i32.{self.word('add sub eq ne lt_u')} (local.get {index}) {self.bound()})"
        step = f"(i32.{self.word('add sub')} (local.get {index}) {self.bound()})"
        between = self.random.choice(["", self.statement(depth)])
        return (
            f"(global.set $i32 {use}) {between} (local.set {index} {step})"
            f" (call $log (global.get $i32)) (call $log (local.get {index}))"
        )

    def compared_call(self, depth):
        for index, (params, results) in enumerate(self.callees):
            if results == ["i32"]:
                call = f"(call $f{index} {self.values(params, 0)})"
                return f"(call $log (i32.{self.word('eq ne and')} {call} (i32.const 1)))"
        return self.logged_test(depth)

    def flag(self, depth):
        return (
            f"(if {self.value('i32', 0)} (then (local.set $flag {self.tests(0)})))"
            f" (call $log (i32.{self.word('eq ne and lt_s')} (local.get $flag) {self.bound()}))"
        )

    def copies(self, depth):
        value = self.random.choice([self.get(), self.get(), self.bound()])
        steps = [f"(local.set {self.local('i32')} {value})", f"(call $log {value})"]
        steps += [self.statement(depth), self.conditional_jump(0)]
        return " ".join(self.random.choices(steps, k=4))

    def last_turn(self, depth):
        index = self.local("i32")
        self.labels += [[], None]
        steps = [f"(local.set {index} {self.value('i32', 1)})", self.statement(0)]
        del self.labels[-2:]
        self.random.shuffle(steps)
        return f"(block (loop {' '.join(steps)} (br_if 0 {GO_ON}))) (call $log (local.get {index}))"

    def set_in_arm(self, depth):
        index = self.local("i32")
        old, new = f"(local.get {index})", f"(call $log {self.get()}) {self.get()}"
        first, second = self.random.sample([old, new], 2)
        return self.random.choice([
            f"(local.set {index} (if (result i32) {self.tests(0)} (then {first}) (else {second})))",
            f"(if {self.tests(0)} (then {new} (local.set {index})))",
        ]) + f" (call $log {old})"  # fmt: skip

    def alike_endings(self, depth):
        """Arms that end alike, and mostly go on to one place."""
        self.labels += [[], None, []]
        firsts = [self.random.choice(["", self.statement(0)]) for _ in range(3)]
        del self.labels[-3:]
        index = self.local("i32")
        ending = f"(call $log {self.get()}) (local.set {index} {self.value('i32', 0)})"
        leave = f"(return {self.values(self.results, 0)})"
        jump = self.random.choice(["(br 1)", "(br 2)", "", leave, "(unreachable)"])
        arms = [
            f"{self.tests(0)} (if (then {first} {ending} {self.random.choice([jump] * 3 + [''])}))"
            for first in firsts
        ]
        last = self.random.choice([ending, ending, ""]) + self.random.choice(
            ["(br 0)", "(br 1)", "", leave]
        )
        return f"(block (loop (br_if 1 (i32.eqz {GO_ON})) {' '.join(arms)} {last}))"

    def tested_tee(self, depth):
        index = self.local("i32")
        tee = f"(local.tee {index} {self.value('i32', depth)})"
        test = self.random.choice([tee, f"(i32.{self.word(_TESTS)} {tee} {self.get()})"])
        first, second = self.random.sample([f"(local.get {index})", self.value("i32", 0)], 2)
        return f"(call $log {test} (if (result i32) (then {first}) (else {second})))"

    def stacked(self, depth):
        """Operands that lie on the stack while other statements run."""
        values = [
            self.random.choice([self.get(), self.bound(), self.value("i32", 1)]) for _ in range(3)
        ]
        first, second, third = [f"{value} {self.statement(0)}" for value in values]
        return f"{first} {second} {third} i32.sub {self.statement(0)} i32.sub call $log"

    def logged_test(self, depth):
        return f"(call $log {self.tests(depth)})"

    def common_factor(self, kind, depth):
        inner, factor = self.word("mul shl shr_u shr_s and or xor rotl"), self.bound(kind)
        first = self.random.choice(
            [self.value(kind, depth), f"({kind}.add {self.value(kind, depth)} {self.bound(kind)})"]
        )
        second = self.random.choice(
            [f"({kind}.{inner} {self.value(kind, depth)} {factor})", self.bound(kind)]
        )
        return (
            f"({kind}.{self.word('add sub and or xor')} ({kind}.{inner} {first} {factor}) {second})"
        )

    def update(self, depth):
        space, name = self.random.choice([("local", self.local("i32")), ("global", "$i32")])
        step = self.random.choice(["(i32.const 1)", self.value("i32", 0)])
        changed = f"(i32.{self.word('add add sub or xor mul')} ({space}.get {name}) {step})"
        value = self.random.choice([changed, changed, "(i32.const 0)"])
        condition = self.random.choice([self.tests(depth), self.value("i32", depth + 1)])
        return f"{condition} (if (then ({space}.set {name} {value})))"

    def stores(self, depth):
        width, name = self.random.choice(
            [(1, "i32.store8"), (2, "i64.store16"), (4, "i32.store"), (4, "f32.store")]
        )
        start = self.random.choice([0, 3, 60, 60, 100, 65536 - 3 * width])
        step = self.random.choice([width, width, width, 1, -width if start > 20 else width])
        return " ".join(
            f"({name} (i32.const {start + step * at}) {self.bound(name[:3])})"
            for at in range(self.random.randint(2, 4))
        )

    def swap(self, depth):
        kept = self.local("i32")
        places = [self.address(0) for _ in range(2)]
        return (
            f"(local.set {kept} (i32.load8_u {places[0]})) {self.statement(0)}"
            f" (i32.store8 {places[0]} (i32.load8_u {places[1]}))"
            f" (i32.store8 {places[1]} (local.get {kept}))"
        )

    def counted_loop(self, depth):
        counter = self.local("i32")
        self.labels += [[], None]
        before, body = self.statement(0), self.statement(depth)
        del self.labels[-2:]
        get = f"(local.get {counter})"
        test = f"(i32.{self.word(_TESTS)} {get} {self.random.choice([self.get(), self.bound()])})"
        place = f"(i32.add (i32.shl {get} (i32.const {self.word('0 0 2')})) {self.bound()})"
        return (
            f"(local.set {counter} {self.bound()}) (block (loop {self.random.choice(['', before])}"
            f" (br_if 1 {test}) (br_if 1 (i32.eqz {GO_ON})) (call $log {get}) {body}"
            f" {self.random.choice(['', '', f'(call $log (i32.load8_u {place}))'])}"
            f" (local.set {counter} (i32.{self.word('add sub')} {get} {self.bound()})) (br 0)))"
        )

    def set_and_branch(self, depth):
        self.labels += [[], []]
        sets = [f"(local.set {self.local('i32')} {self.value('i32', 1)})" for _ in range(2)]
        self.labels.pop()
        text = f"{self.tests(0)} (if (then {' '.join(sets)} (br 1))) {self.statement(depth)}"
        self.labels.pop()
        return f"(block {text})"
