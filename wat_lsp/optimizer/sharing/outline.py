"""Moves a stretch of code that recurs into a function of its own.

The stretches are chosen from the rows of `Shapes` alone. Then each function is read once, to give
up its stretches and to make the functions of those for which it is the model.
"""

import heapq
from array import array
from bisect import bisect_right
from typing import Final, NamedTuple

from wat_lsp.optimizer.code import Code
from wat_lsp.optimizer.cost import type_size, unsigned_size
from wat_lsp.optimizer.node import BlockScope, CodeNode, Function, local_access, mark
from wat_lsp.optimizer.passes.coalesce import order_locals
from wat_lsp.optimizer.passes.initialization import mend_initialization
from wat_lsp.optimizer.program import Program
from wat_lsp.optimizer.sharing.repeats import Repeat, find_repeats
from wat_lsp.optimizer.sharing.scales import Scales
from wat_lsp.optimizer.sharing.shapes import Shapes
from wat_lsp.optimizer.sharing.templates import Variation, call_to
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.ops import END, LOCAL_GET
from wat_lsp.wasm.types import Signature, ValType

OUTLINED: Final = "repeated code shared"
_SITE_BYTES: Final = array("i").itemsize


class Level(NamedTuple):
    """The bytes that sharing a stretch must spare."""

    margin: int  # at each site, beyond those of the call
    quick_margin: int  # the same, if it neither calls nor allocates, so that a call slows it much
    least_gain: int  # in all


def outline(program: Program, level: Level, scales: Scales | None = None) -> bool:
    """Shares the stretches that reach `level`, and that `scales` accept. Returns whether any do."""
    return _Outliner(program, level, scales).run()


class _Outliner:
    def __init__(self, program: Program, level: Level, scales: Scales | None) -> None:
        self._margin = level.margin
        self._quick_margin = level.quick_margin
        self._least_gain = level.least_gain
        self._scales = scales
        self._program = program
        self._owners = sorted(program.functions.keys() - program.kept)
        self._shapes = Shapes(program, self._owners)
        self._starts = list(self._shapes.starts.values())
        self._taken = bytearray(len(self._shapes.forms))
        self._calls: dict[int, dict[int, _Stretch]] = {}  # by function, then by place
        imported = sum([func.imported for func in program.module.funcs])
        self._count = imported + len(program.functions)

    def run(self) -> bool:
        program = self._program
        if self._scales is not None:
            self._scales.load(self._shapes)
        self._choose(find_repeats(self._shapes, self._call_cost(), self._least_gain, program.jobs))
        self._shapes.forms.clear()
        made: dict[int, Code] = {}
        for codes in program.survey(self._calls, self._rewrite).values():
            made.update(codes)
        for index in sorted(made):
            program.store(index, made[index], OUTLINED)
        return len(made) > 0

    def _choose(self, repeats: list[Repeat]) -> None:
        """Takes the most promising one each time, at those of its sites that are still free."""
        count = len(repeats)
        # An entry is a promise and a position in one number, which compares faster than a pair.
        queue = [
            at - count * self._promise(repeat, len(repeat[0]) // _SITE_BYTES)
            for at, repeat in enumerate(repeats)
        ]
        heapq.heapify(queue)
        while queue:
            at = heapq.heappop(queue) % count
            repeat = repeats[at]
            sites = self._free_sites(array("i", repeat[0]).tolist(), repeat[1])
            promise = self._promise(repeat, len(sites))
            if promise > 0 and queue and promise < -(queue[0] // count):
                heapq.heappush(queue, at - count * promise)
            elif promise > 0:
                self._outline(sites, repeat[1])

    def _call_cost(self) -> int:
        return 1 + unsigned_size(self._count) + self._margin

    def _promise(self, repeat: Repeat, site_count: int) -> int:
        _, _, spared, cost = repeat
        return site_count * (spared - self._call_cost()) - cost - self._least_gain

    def _free_sites(self, sites: list[int], length: int) -> list[int]:
        taken = self._taken
        free: list[int] = []
        end = 0
        for site in sites:
            has_free_ends = site >= end and not taken[site] and not taken[site + length - 1]
            if has_free_ends and taken.find(1, site, site + length) < 0:
                free.append(site)
                end = site + length
        return free

    def _owner(self, place: int) -> int:
        return self._owners[bisect_right(self._starts, place) - 1]

    def _outline(self, sites: list[int], length: int) -> None:
        program, sizes = self._program, self._shapes.sizes
        stretch = _Stretch(self._shapes, sites, length)
        gain = 0
        for site in sites:
            gain += sum(sizes[site : site + length]) - self._call_cost()
            for at in stretch.arguments:
                gain -= sizes[site + at]
        if stretch.is_quick and gain < len(sites) * (self._quick_margin - self._margin):
            return
        gain -= stretch.size + 2 + program.type_cost(stretch.signature, -1)
        if gain <= self._least_gain:
            return
        if self._scales and not self._scales.accepts(sites, length, stretch.arguments, gain):
            return
        stretch.index = program.declare(stretch.signature, self._owner(sites[0]))
        self._count += 1
        for site in sites:
            self._taken[site : site + length] = b"\1" * length
            self._calls.setdefault(self._owner(site), {})[site] = stretch

    def _rewrite(self, index: int) -> dict[int, Code]:
        """Returns the new code of a function, and of those that are made from it."""
        program = self._program
        old = program.read(index)
        start = self._shapes.starts[index]
        calls = self._calls[index]
        made: dict[int, Code] = {}
        function = old.with_code([])
        done = 0
        for site in sorted(calls):
            stretch = calls[site]
            code = old.code[site - start : site - start + stretch.length]
            if site == stretch.model:
                made[stretch.index] = program.pack(stretch.as_function(code, old.locals))
            function.code += old.code[done : site - start]
            function.code += [code[at] for at in stretch.arguments]
            function.code.append(call_to(stretch.index, stretch.signature, code[-1].source))
            done = site - start + stretch.length
        function.code += old.code[done:]
        mend_initialization(function)
        order_locals(function)
        made[index] = program.pack(function)
        return made


class _Stretch:
    """What a stretch needs as a function. Offsets count from its start."""

    def __init__(self, shapes: Shapes, sites: list[int], length: int) -> None:
        self.index = -1  # of the function
        self.model = sites[0]
        self.length = length
        self._variation = Variation(shapes, sites, length)
        self._reads: list[int] = []  # one for each local that may not have been written by then
        own_types = self._find_locals(shapes)
        self.arguments = self._reads + self._variation.offsets
        inputs, outputs = self._stack_effect(shapes)
        passed = [shapes.forms[self.model + at].shape.results[0] for at in self.arguments]
        self.signature = Signature((*inputs, *passed), outputs)
        self.size = 2 + 2 * len(inputs) + sum([1 + type_size(each) for each in own_types])
        self.is_quick = True
        for at in range(length):
            op = shapes.forms[self.model + at].shape.op
            self.is_quick = self.is_quick and not op.calls and not op.allocates
            is_short = op.imm == Imm.LOCAL or at in self._variation.arguments
            self.size += 2 if is_short else shapes.sizes[self.model + at]

    def _find_locals(self, shapes: Shapes) -> set[ValType]:
        """Notes the reads of values from before the stretch. Returns the other locals' types."""
        firsts: list[int] = []  # by offset: where the same local is first named
        reads: dict[int, int] = {}
        written: dict[int, ValType] = {}
        arms: list[list[int]] = [[]]  # for each open arm, the locals that it has written
        for at in range(self.length):
            shape = shapes.forms[self.model + at].shape
            op = shape.op
            gap = shapes.gaps[self.model + at]
            local = firsts[at - gap] if 0 < gap <= at else at
            firsts.append(local)
            if op.closes or op.divides:
                arms.pop()
            if op.opens or op.divides:
                arms.append([])
            elif op is LOCAL_GET:
                if not any([local in arm for arm in arms]):  # noqa: C419
                    reads.setdefault(local, at)
            elif op.imm == Imm.LOCAL:
                arms[-1].append(local)
                written[local] = shape.params[0]
        self._reads = list(reads.values())
        return {value_type for local, value_type in written.items() if local not in reads}

    def _stack_effect(self, shapes: Shapes) -> tuple[tuple[ValType, ...], tuple[ValType, ...]]:
        inputs: tuple[ValType, ...] = ()
        stack: tuple[ValType, ...] = ()
        depth = 0
        for form in shapes.forms[self.model : self.model + self.length]:
            shape = form.shape
            if not depth:
                pops = len(shape.params)
                missing = max(pops - len(stack), 0)
                inputs = shape.params[:missing] + inputs
                stack = stack[: len(stack) + missing - pops] + shape.results
            depth += shape.op.nesting
        return inputs, stack

    def as_function(self, code: list[CodeNode], types: list[ValType]) -> Function:
        """Returns the function, given the model's code and locals. It shares their inner scopes."""
        params = list(self.signature.params)
        function = Function(BlockScope((), self.signature.results), len(params), params)
        first = len(params) - len(self.arguments)
        function.code = [
            local_access(LOCAL_GET, index, params[index], code[0].source) for index in range(first)
        ]
        places = {code[at].index: first + position for position, at in enumerate(self._reads)}
        for at, node in enumerate(code):
            twin = self._variation.in_function(at, node, first + len(self._reads))
            if node.op.imm == Imm.LOCAL:
                if node.index not in places:
                    places[node.index] = function.add_local(types[node.index])
                twin.index = places[node.index]
            function.code.append(twin)
        function.code.append(mark(END, function.scope, code[-1].source))
        order_locals(function)
        return function
