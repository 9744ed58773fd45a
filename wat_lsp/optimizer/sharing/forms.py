"""Describes functions as rows of small numbers, in which alike stretches are quick to find."""

from array import array
from typing import Final, cast

from mypy_extensions import i64

from wat_lsp.binary.encoder import encode_instruction
from wat_lsp.optimizer.cost import node_size
from wat_lsp.optimizer.node import NO_SCOPE, OPERATOR_COUNT, CodeNode, Function
from wat_lsp.optimizer.packing import type_number
from wat_lsp.optimizer.passes.liveness import find_live_locals
from wat_lsp.optimizer.program import Program
from wat_lsp.wasm.code import NO_HINT
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.ops import BR, BR_IF, END, GLOBAL_GET, LOCAL_GET, LOOP, REF_FUNC, RETURN
from wat_lsp.wasm.types import FUNC, UNKNOWN

LONGEST: Final = 64  # instructions in a stretch that is shared; this bounds the work for each
# The reach of an instruction that would mean something else in another function.
IMMOVABLE: Final = 1 << 30
_LAST_END: Final = -1  # the key of a function's own `end`

# All that tells a shape from the others: the operator's number, the instruction's bytes and hint,
# its reach, and the numbers of the types that it pops and pushes.
Outline = tuple[int, bytes, int, int, tuple[int, ...], tuple[int, ...]]
# The forms, which are an outline and a constant or -1, and then the rows that `Shapes` joins. The
# first row has the number of each instruction's form, as an array.
Description = tuple[list[Outline], list[int], bytes, bytes, bytes, bytes]


def describe(program: Program, indices: list[int]) -> Description:
    describer = _Describer(program)
    for index in indices:
        describer.add(program.read(index))
    return (
        describer.outlines,
        describer.constants,
        array("i", cast("list[int]", describer.forms)).tobytes(),
        bytes(describer.sizes),
        bytes(describer.gaps),
        bytes(describer.traceless),
    )


class _Describer:
    def __init__(self, program: Program) -> None:
        self._module = program.module
        # To pass a `ref.func` takes a typed reference, which a module without GC may not have.
        self._has_gc = any(each.kind is not FUNC for each in program.module.types)
        self._numbers: dict[object, object] = {_LAST_END: 0}  # of the forms, by `_key`
        self.outlines: list[Outline] = [(END.number, b"", NO_HINT, IMMOVABLE, (), ())]
        self.constants = [-1]
        self.forms: list[object] = []  # as objects, so that compiled code makes no new ones
        self.sizes: list[int] = []
        self.gaps: list[int] = []
        self.traceless: list[int] = []

    def add(self, function: Function) -> None:
        find_live_locals(function)
        code = function.code
        named_at = [-LONGEST] * len(function.locals)
        types = [type_number(each) for each in function.locals]
        writes: list[CodeNode] = []
        depth: i64 = 0
        # A call would slow most a loop that has no loop or call in it, so no stretch ends in one.
        tight_loop = NO_SCOPE
        tight_start = 0
        for at, node in enumerate(code):
            op = node.op
            gap: i64 = 0
            key: object
            if op.imm == Imm.LOCAL:
                gap = at - named_at[node.index]
                named_at[node.index] = at
                key = types[node.index] * OPERATOR_COUNT + op.number
                if op is not LOCAL_GET:
                    node.at = at
                    writes.append(node)
            else:
                key = _LAST_END if op.closes and not depth else self._key(node, depth)
            form = self._numbers.get(key)
            if form is None:
                form = self._numbers[key] = len(self.outlines)
                self.outlines.append(self._outline(node, depth))
                self.constants.append(node.index + node.value if self._is_constant(node) else -1)
            self.forms.append(form)
            self.sizes.append(min(node_size(node), 0xFF))
            self.gaps.append(gap if gap < LONGEST else i64(0))
            self.traceless.append(_traceless(writes, node.live_after, at))
            depth += op.nesting
            if op is LOOP:
                tight_loop, tight_start = node.scope, len(self.traceless) - 1
            elif op.calls:
                tight_loop = NO_SCOPE
            elif op.closes and node.scope is tight_loop:
                self.traceless[tight_start:-1] = [0] * (len(self.traceless) - 1 - tight_start)

    def _key(self, node: CodeNode, depth: i64) -> object:
        """Returns what tells an instruction's form from the others; a number for common ones.

        Equal keys must have equal outlines, or the result would depend on what is in a batch.
        """
        op = node.op
        kind = op.imm
        effect = node.source.effect
        if op.is_literal or (kind == Imm.MEMARG and not node.index):
            return (node.value * 8 + node.source.align) * OPERATOR_COUNT + op.number
        if op is REF_FUNC:
            return node.index, type_number(node.type)
        if kind == Imm.GLOBAL or kind == Imm.FUNC:
            return node.index * OPERATOR_COUNT + op.number
        if kind == Imm.NONE and op.signature is not None:
            return op.number
        if not effect.results and node.hint < 0:
            if (op is BR and not effect.params) or (op is BR_IF and len(effect.params) == 1):
                return (depth - node.targets[0].depth) * OPERATOR_COUNT + op.number
            is_structure = kind == Imm.BLOCK or (kind == Imm.NONE and (op.closes or op.divides))
            scope = node.scope
            if is_structure and scope.type is None and not scope.params and not scope.results:
                return op.number
        return self._outline(node, depth)

    def _is_constant(self, node: CodeNode) -> bool:
        if node.op is GLOBAL_GET:
            return not self._module.globals[node.index].mutable
        return node.op.is_literal or (node.op is REF_FUNC and self._has_gc)

    def _outline(self, node: CodeNode, depth: i64) -> Outline:
        op = node.op
        effect = node.source.effect
        results = node.scope.results if op.opens else effect.results
        is_open = op.imm == Imm.LOCAL or self._is_constant(node)
        return (
            op.number,
            b"" if is_open else encode_instruction(node.source),
            node.hint,
            0 if is_open else _reach(node, depth),
            tuple([type_number(each) for each in effect.params]),
            tuple([type_number(each) for each in results]),
        )


def _reach(node: CodeNode, depth: i64) -> int:
    """Returns how many constructs around an instruction must move with it."""
    op = node.op
    effect = node.source.effect
    if UNKNOWN in effect.params or UNKNOWN in effect.results or op is REF_FUNC:
        return IMMOVABLE
    if node.targets:
        return depth - min([target.depth for target in node.targets]) + 1
    if op.terminates:
        return IMMOVABLE if op is RETURN or op.calls else 1
    if op.closes or op.divides:
        return 1
    return 0


def _traceless(writes: list[CodeNode], live: int, at: i64) -> i64:
    """Returns the length of the longest stretch that ends here and writes to no live local."""
    position: i64 = len(writes)
    while position:
        position -= 1
        write = writes[position]
        distance: i64 = at - write.at
        if distance >= LONGEST:
            break
        if live >> write.index & 1:
            return distance
    return LONGEST
