"""Nodes, blocks and the graph of one function."""

from __future__ import annotations

from typing import Final

from wat_lsp.wasm.instructions import Op
from wat_lsp.wasm.source import NOWHERE, Span
from wat_lsp.wasm.types import F32, F64, I32, I64, V128, ValType

INT32: Final = "Int32"
INT64: Final = "Int64"
FLOAT32: Final = "Float32"
DOUBLE: Final = "Double"
SIMD128: Final = "Simd128"
REFERENCE: Final = "WasmAnyRef"
POINTER: Final = "Pointer"
STACK_RESULTS: Final = "StackResults"
ARRAY_DATA: Final = "WasmArrayData"
NO_VALUE: Final = "None"
_NUMBER_TYPES: Final = {I32: INT32, I64: INT64, F32: FLOAT32, F64: DOUBLE, V128: SIMD128}

# A node's effects. The low bits are the parts of the state that it reads; the same bits, shifted
# by `WRITES`, are those that it changes.
PURE: Final = 0
MEMORY: Final = 1
GLOBALS: Final = 2
TABLES: Final = 4
OBJECTS: Final = 8
STATE: Final = 15
WRITES: Final = 4
KEPT: Final = 1 << 8  # may trap or write: stays, and stays in place, even when nothing uses it
PINNED: Final = 1 << 9  # makes sense only where it is, such as after a bounds check
UNIQUE: Final = 1 << 10  # never the same as another node
ANYTHING: Final = STATE << WRITES | KEPT | UNIQUE

NO_LOCAL: Final = -1


def mir_type(value_type: ValType) -> str:
    return _NUMBER_TYPES.get(value_type.unpacked(), REFERENCE)


def writes(state: int) -> int:
    return state << WRITES | KEPT | UNIQUE


class MirNode:
    """One definition. The printer knows only `type`, `name`, `extras` and `operands`."""

    def __init__(
        self, type: str, name: str, fields: str, operands: list[MirNode], effects: int, span: Span
    ) -> None:
        self.type = type
        self.name = name
        self.fields = fields
        self.operands = operands
        self.effects = effects
        self.span = span
        self.op: Op | None = None  # the operator that it computes, if it is no more than that
        self.local = NO_LOCAL  # the local that a parameter, first value or phi stands for
        self.assigned = NO_LOCAL  # the first local that is set to it
        self.replacement: MirNode | None = None
        self.id = 0  # final once the graph is ordered; until then, scratch space for the passes
        self.live = False

    def extras(self) -> str:
        """Returns what is printed between the name and the operands."""
        return self.fields

    def current(self) -> MirNode:
        """Returns what stands for this node after all replacements."""
        found = self
        while found.replacement is not None:
            found = found.replacement
        node = self
        while node.replacement is not None:
            following = node.replacement
            node.replacement = found
            node = following
        return found

    def update_operands(self) -> None:
        operands = self.operands
        for position in range(len(operands)):
            if operands[position].replacement is not None:
                operands[position] = operands[position].current()


class Branch(MirNode):
    """The last node of a block. `labels[i]` says when it goes to `targets[i]`."""

    def __init__(
        self, name: str, fields: str, operands: list[MirNode], effects: int, span: Span
    ) -> None:
        super().__init__(NO_VALUE, name, fields, operands, effects | KEPT | UNIQUE, span)
        self.labels: list[str] = []
        self.targets: list[Block] = []

    def extras(self) -> str:
        words = [self.fields] if self.fields else []
        for position, target in enumerate(self.targets):
            label = self.labels[position]
            words.append(f"{label}->Block{target.index}" if label else f"Block{target.index}")
        return " ".join(words)


_NO_BRANCH: Final = Branch("", "", [], PURE, NOWHERE)


class Block:
    """A phi has one operand for each predecessor, and no predecessor is listed twice."""

    def __init__(self) -> None:
        self.index = 0
        self.span = NOWHERE
        # The `start` of an instruction that runs once each time the block does, or else -1.
        self.witness = -1
        self.predecessors: list[Block] = []
        self.phis: list[MirNode] = []
        self.nodes: list[MirNode] = []
        self.branch = _NO_BRANCH

    def add_phi(self, type: str, operands: list[MirNode]) -> MirNode:
        phi = MirNode(type, "phi", "", operands, PINNED, self.span)
        self.phis.append(phi)
        return phi

    def definitions(self) -> list[MirNode]:
        return [*self.phis, *self.nodes, self.branch]

    def jump_to(self, target: Block) -> None:
        """Replaces the branch by a goto. The caller sees to the predecessors."""
        self.branch = Branch("goto", "", [], PURE, self.branch.span)
        self.branch.labels.append("")
        self.branch.targets.append(target)

    def keep_predecessors(self, positions: list[int]) -> None:
        """Selects or reorders the predecessors, and the operands of the phis with them."""
        self.predecessors = [self.predecessors[position] for position in positions]
        for phi in self.phis:
            phi.operands = [phi.operands[position] for position in positions]


class Graph:
    """A function's basic blocks.

    Every block is reachable and follows its predecessors, back edges aside.
    """

    def __init__(self) -> None:
        self.blocks: list[Block] = []

    def set_blocks(self, blocks: list[Block]) -> None:
        self.blocks = blocks
        for index, block in enumerate(blocks):
            block.index = index

    def discard(self) -> None:
        """Breaks its circles, so that its nodes are freed without the collector."""
        for block in self.blocks:
            block.predecessors.clear()
            block.branch = _NO_BRANCH
            for phi in block.phis:
                phi.operands.clear()
