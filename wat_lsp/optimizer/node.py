"""Instructions as the optimizer holds them.

The same nodes serve as flat code (`Function.code`) and, once tree.py has linked them, as a tree.
A branch points at its `BlockScope`, so that code can move without any renumbering.
"""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from wat_lsp.wasm.code import NO_HINT, Instr
from wat_lsp.wasm.instructions import OPS, Imm, Op
from wat_lsp.wasm.ops import DROP, LOCAL_GET, LOCAL_SET, LOCAL_TEE, NOP
from wat_lsp.wasm.types import UNKNOWN, DefType, ValType

# Two operators that exist only in trees, and write nothing of their own.
POP: Final = Op("(pop)", "ff", "", "> t", "", "pure")  # an operand already on the stack
GROUP: Final = Op("(group)", "ff", "", "… > …", "", "pure")  # its children, in turn
POP.number = len(OPS)
GROUP.number = len(OPS) + 1
ALL_OPS: Final = [*OPS.values(), POP, GROUP]
OPERATOR_COUNT: Final = len(ALL_OPS)


class BlockScope:
    """The signature, label and arms of a block, loop, if, try or function."""

    def __init__(self, params: tuple[ValType, ...], results: tuple[ValType, ...]) -> None:
        self.params = params
        self.results = results
        self.type: DefType | None = None  # if the signature is given by index
        self.is_loop = False
        # Kept true by dead-code removal, which follows every change.
        self.uses: i64 = 0
        self.depth: i64 = 0
        # Set with the tree.
        self.arms: list[list[CodeNode]] = []
        self.marks: list[CodeNode] = []  # the `else`, `catch`, `end` or `delegate` after each arm
        self.branches: list[CodeNode] = []
        self.opened_at = 0
        self.escapes = True  # whether a branch in it may leave for an outer label
        self.padded = False  # whether an `unreachable` must be written after it
        self.exit: BlockScope | None = None  # see `find_exits`
        self.live = 0  # the mask of the locals that are live at its label: liveness.py

    def carried(self) -> tuple[ValType, ...]:
        """Returns the types that a branch to this label carries."""
        return self.params if self.is_loop else self.results


NO_SCOPE: Final = BlockScope((), ())
# Shared by the nodes that have none: never change these.
NO_TARGETS: Final[list[BlockScope]] = []
NO_KIDS: Final[list[CodeNode]] = []


class CodeNode:
    """One instruction. An opener's `pops` and `pushes` are those of its whole construct."""

    def __init__(self, op: Op, source: Instr, pops: int, pushes: int, type: ValType) -> None:
        self.op = op
        self.source = source  # its position, and the immediates that no pass changes
        self.index = 0
        self.value = 0  # as in Instr; for select, whether its type is written
        self.hint = NO_HINT
        self.pops: i64 = pops
        self.pushes: i64 = pushes
        self.type = type  # of the result, if there is just one
        self.scope = NO_SCOPE  # of the construct that this opens, divides or closes
        self.targets = NO_TARGETS  # a br_table's default is last
        self.height: i64 = 0  # the values on the current arm's stack before this
        # Set with the tree. The rest describes a node together with its descendants.
        self.kids = NO_KIDS
        self.at: i64 = 0  # the place in flat code; for a construct, that of its end
        self.unreachable = False
        self.inert = False  # whether the operator itself has no side effect
        self.flags: i64 = 0
        self.reads: i64 = 0
        self.writes: i64 = 0
        self.size: i64 = 0
        self.bits = 64  # an integer result is below 2 ** bits
        # Each of these is set by one pass, and holds only until the code changes.
        self.number = 0  # of its value: numbering.py
        self.live_after = 0  # the mask of the live locals: liveness.py
        self.floor: i64 = 0  # of a local.set, the height at which its value would stay: stack.py

    def __repr__(self) -> str:
        return f"<{self.op.name} {self.kids}>"

    def become(self, other: CodeNode) -> None:
        """Takes the place of `other`, which must not be used again."""
        self.op = other.op
        self.source = other.source
        self.index = other.index
        self.value = other.value
        self.hint = other.hint
        self.pops = other.pops
        self.pushes = other.pushes
        self.type = other.type
        self.scope = other.scope
        self.targets = other.targets
        self.kids = other.kids
        self.unreachable = other.unreachable
        self.inert = other.inert
        self.flags = other.flags
        self.reads = other.reads
        self.writes = other.writes
        self.size = other.size
        self.bits = other.bits

    def copy(self) -> CodeNode:
        """Returns a node that shares this one's children and scope."""
        other = CodeNode(self.op, self.source, self.pops, self.pushes, self.type)
        other.become(self)
        other.height = self.height
        return other

    def copy_at(self, place: Instr) -> CodeNode:
        """Returns a copy for another function, where it stands at the position of `place`."""
        other = self.copy()
        other.source = self.source.copy()
        other.source.start = place.start
        other.source.end = place.end
        return other


class Function:
    """A function's flat code, which ends with the `end` of `scope`."""

    def __init__(self, scope: BlockScope, param_count: int, locals: list[ValType]) -> None:
        self.scope = scope
        self.param_count = param_count
        self.locals = locals  # parameters first
        self.names = [""] * len(locals)
        self.code: list[CodeNode] = []
        self.is_finished = False  # whether the last stage has made it

    def add_local(self, value_type: ValType) -> int:
        self.locals.append(value_type)
        self.names.append("")
        return len(self.locals) - 1

    def reorder_locals(self, order: list[int]) -> None:
        """Keeps the locals that `order` lists, in that order, and renumbers the code."""
        places = {old: new for new, old in enumerate(order)}
        for node in self.code:
            if node.op.imm == Imm.LOCAL:
                node.index = places[node.index]
        self.locals = [self.locals[index] for index in order]
        self.names = [self.names[index] for index in order]

    def with_code(self, code: list[CodeNode]) -> Function:
        """Returns a function that takes this one's place, and uses up its nodes and scopes."""
        other = Function(self.scope, self.param_count, list(self.locals))
        other.names = list(self.names)
        other.code = code
        return other

    def copy(self) -> Function:
        other = Function(BlockScope((), self.scope.results), self.param_count, list(self.locals))
        other.names = list(self.names)
        other.scope.uses = self.scope.uses
        scopes = {self.scope: other.scope}
        for node in self.code:
            twin = node.copy()
            twin.kids = NO_KIDS
            if node.op.opens:
                scopes[node.scope] = _copy_scope(node.scope)
            if node.scope is not NO_SCOPE:
                twin.scope = scopes[node.scope]
            if node.targets:
                twin.targets = [scopes[target] for target in node.targets]
            other.code.append(twin)
        return other


def _copy_scope(scope: BlockScope) -> BlockScope:
    other = BlockScope(scope.params, scope.results)
    other.type = scope.type
    other.is_loop = scope.is_loop
    other.uses = scope.uses
    other.depth = scope.depth
    return other


def constant(op: Op, value: int, source: Instr) -> CodeNode:
    assert op.signature is not None
    node = CodeNode(op, source, 0, 1, op.signature.results[0])
    node.value = value
    return node


def operator(op: Op, source: Instr) -> CodeNode:
    """Returns an instruction that has a fixed signature and one result."""
    assert op.signature is not None
    return CodeNode(op, source, len(op.signature.params), 1, op.signature.results[0])


def local_access(op: Op, index: int, value_type: ValType, source: Instr) -> CodeNode:
    pops, pushes = 0 if op is LOCAL_GET else 1, 0 if op is LOCAL_SET else 1
    node = CodeNode(op, source, pops, pushes, value_type)
    node.index = index
    return node


def drop(source: Instr) -> CodeNode:
    return CodeNode(DROP, source, 1, 0, UNKNOWN)


def mark(op: Op, scope: BlockScope, source: Instr) -> CodeNode:
    """Returns an `else` or an `end`."""
    node = CodeNode(op, source, 0, len(scope.params), UNKNOWN)
    node.scope = scope
    return node


def cancel_write(node: CodeNode) -> None:
    """Makes a local.set or local.tee in flat code leave its local alone."""
    node.op = NOP if node.op is LOCAL_TEE else DROP
    node.pops = 1 if node.op is DROP else 0
    node.pushes = 0
    node.index = 0
