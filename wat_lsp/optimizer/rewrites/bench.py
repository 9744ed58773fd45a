"""Holds code as the passes want it, and reads off what one of their rules did to it."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain
from operator import attrgetter, indexOf, is_
from typing import Final

from wat_lsp.binary.encoder import is_same
from wat_lsp.optimizer.convert import lift, lower
from wat_lsp.optimizer.cost import function_size
from wat_lsp.optimizer.effects import PassContext
from wat_lsp.optimizer.node import CodeNode, Function
from wat_lsp.optimizer.passes.dead_code import remove_dead_code
from wat_lsp.optimizer.passes.initialization import find_unproven
from wat_lsp.optimizer.rewrites.record import Rewrite, Rule, Step
from wat_lsp.optimizer.tree import CodeTree, build_tree, discard
from wat_lsp.wasm.code import Body, Instr
from wat_lsp.wasm.module import Func
from wat_lsp.wasm.ops import BLOCK, NOP, UNREACHABLE

_OP: Final = attrgetter("op")
_SOURCE: Final = attrgetter("source")


class Bench:
    """A tree on which one rewrite is tried.

    It holds a whole function, or a stretch in which nothing branches, calls or nests.
    """

    def __init__(self, context: PassContext, func: Func, body: Body, stretch: range) -> None:
        self.context = context
        self.stretch = stretch  # without the final `end`
        self.is_whole = len(stretch) == len(body.instrs) - 1
        self._func = func
        self._instrs = body.instrs
        own = [*body.instrs[stretch.start : stretch.stop], body.instrs[-1]]
        self._body = Body(body.locals, own)
        self._positions = dict(zip(own, [*stretch, len(body.instrs) - 1], strict=True))
        self._has_unreachable = UNREACHABLE in map(_OP, own)
        self._names = [(at, instr.detail.label) for at, instr in enumerate(own) if instr.op.opens]
        self._tree: CodeTree | None = None
        self.function = self._lift()
        # The passes count on code without nops or dead code, so their changes are told from this.
        self._sources: list[Instr] = list(map(_SOURCE, self.function.code))
        self._ops = list(map(_OP, self.function.code))
        self._size = function_size(self.function)
        # Where each reachable instruction is in that code. A construct is at its opener.
        self._indices = {
            self._positions[source]: index
            for index, (source, op) in enumerate(zip(self._sources, self._ops, strict=True))
            if op is source.op and not (op.closes or op.divides)
        }
        # The operator at each position where a rule may apply. The last stands for the function.
        self.sites = {position: self._ops[index] for position, index in self._indices.items()}
        self.sites[len(body.instrs) - 1] = BLOCK

    @property
    def tree(self) -> CodeTree:
        if self._tree is None:
            self._tree = build_tree(self.context, self.function)
        return self._tree

    def node(self, site: int) -> CodeNode:
        root = self.tree.root
        return self.function.code[self._indices[site]] if site in self._indices else root

    def position(self, node: CodeNode) -> int:
        return self._positions[node.source]

    @cached_property
    def is_exact(self) -> bool:
        """Whether the passes see the control flow that is written: none of it is dead."""
        return [instr for instr in self._body.instrs if instr.op is not NOP] == self._sources

    def focus(self, node: CodeNode) -> CodeTree:
        """Returns the tree in such a form that a pass visits only this node."""
        tree = CodeTree(self.context, self.function)
        tree.root = self.tree.root
        tree.nodes = [node]
        tree.constructs = [node] if node.op.opens else []
        return tree

    def dead_code(self) -> Iterator[Rewrite]:
        """Yields each stretch that the passes never see, with the `unreachable` that it needs."""
        if self._sources == self._body.instrs:
            return
        start = self.stretch.start
        steps: list[Step] = []
        for source, op in zip(self._sources, self._ops, strict=True):
            position = self._positions[source]
            if op is not source.op:
                steps = [Step(Instr(op), start, 0, 0)]
                continue
            if start < min(position, self.stretch.stop):
                replaced = range(start, min(position, self.stretch.stop))
                yield Rewrite(self._instrs, replaced, steps, Rule.DEAD_CODE, start)
            start, steps = position + 1, []

    def conclude(self, rule: Rule, site: int) -> Rewrite | None:
        """Returns how `function` has changed, if it is shorter, and makes it as it was."""
        function = self.function
        self._tidy(function)
        is_shorter = function_size(function) < self._size
        is_valid = not (self.is_whole and find_unproven(function))
        rewrite = self._difference(rule, site) if is_shorter and is_valid else None
        if self._tree is not None:
            discard(self._tree)
        self.function, self._tree = self._lift(), None
        return rewrite

    def _difference(self, rule: Rule, site: int) -> Rewrite | None:
        code, instrs = self.function.code, lower(self.function).instrs
        sources = list(map(_SOURCE, code))
        first = min(
            _count_alike(is_, sources, self._sources), _count_alike(is_same, instrs, self._baseline)
        )
        last = min(
            min(len(self._sources), len(code)) - first,
            _count_alike(is_, reversed(sources), reversed(self._sources)),
            _count_alike(is_same, reversed(instrs), reversed(self._baseline)),
        )
        changed = self._sources[first : len(self._sources) - last]
        if not changed or list(map(_OP, changed)) != self._ops[first : first + len(changed)]:
            return None
        replaced = range(self._positions[changed[0]], self._positions[changed[-1]] + 1)
        steps: list[Step] = []
        for node, instr in zip(code[first : len(code) - last], instrs[first:], strict=False):
            if instr.op.opens:  # a name goes with its label, which another construct may take over
                instr.detail.label = self._labels.get(node.scope) or instr.detail.label
            origin = self._positions.get(node.source, site)  # a value on the stack has no source
            steps.append(Step(instr, origin, node.pops, node.pushes))
        return Rewrite(self._instrs, replaced, steps, rule, site)

    @cached_property
    def _baseline(self) -> list[Instr]:
        pairs = zip(self._sources, self._ops, strict=True)
        return [source if source.op is op else Instr(op) for source, op in pairs]

    def _lift(self) -> Function:
        function = lift(self._func, self._body)
        self._labels = {function.code[at].scope: label for at, label in self._names}
        self._tidy(function)
        return function

    def _tidy(self, function: Function) -> None:
        remove_dead_code(function)
        for node in function.code if self._has_unreachable else ():
            if node.op is UNREACHABLE and node.source.op.closes:
                following = self._instrs[self.position(node) + 1]
                if following.op is UNREACHABLE:  # the padding that it needs is written
                    node.source = following


def _count_alike(
    is_alike: Callable[[Instr, Instr], bool], new: Iterable[Instr], old: Iterable[Instr]
) -> int:
    """Returns how many instructions at the start are alike."""
    return indexOf(chain(map(is_alike, new, old), [False]), False)
