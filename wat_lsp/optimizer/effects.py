"""What running a tree can do, and so which trees may be dropped or change places.

A node's `reads` and `writes` are masks. Locals and globals share a few bits each, which keeps
the masks machine words and errs only toward caution.
"""

from collections.abc import Callable
from typing import Final

from mypy_extensions import i64

from wat_lsp.optimizer.cost import node_size
from wat_lsp.optimizer.node import ALL_OPS, GROUP, POP, CodeNode, Function
from wat_lsp.optimizer.operators import DIV_S, KINDS, REM_U, is_integer, significant_bits
from wat_lsp.wasm.instructions import Imm, Op, State
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.ops import CALL, GLOBAL_GET, I32_CONST, LOCAL_GET
from wat_lsp.wasm.types import STRUCT, FieldType

BOUNDS: Final = 1  # may trap on a memory access; two such traps look the same
TRAP: Final = 2  # may trap otherwise, throw, or never finish
BRANCH: Final = 4  # may go on somewhere else in this function
STACK: Final = 8  # takes an operand that lies on the stack before it

_LOCAL_BITS: Final = 48
_GLOBAL_BITS: Final = 12
GLOBALS: Final = 0xFFF << 48
MEMORY: Final = 1 << 60  # also tables, segments, structs and arrays
STATE: Final = GLOBALS | MEMORY


class PassContext:
    """What the passes may assume about the module around a function."""

    def __init__(self, module: Module, is_final: bool = True) -> None:
        self.module = module
        # False where the result goes back into the source, whose other fields may yet change.
        self.is_final = is_final
        # By function index, for those that are known to do less than everything.
        self.calls: dict[int, tuple[int, int, int]] = {}  # flags, reads, writes
        self.gives_flag: set[int] = set()  # the functions that are known to give only 0 or 1
        self.has_structs = any(each.kind is STRUCT for each in module.types)
        self.is_thorough = True  # False in a large module, which goes without the slowest steps
        self.catches = False  # whether the current function can catch an exception
        self.skipped: frozenset[str] = frozenset()  # the names of the passes to leave out
        self.show: Callable[[str, Function], None] | None = None  # is told what each pass made


def local_bit(index: i64) -> i64:
    return i64(1) << index % _LOCAL_BITS


def is_pure(node: CodeNode) -> bool:
    """Returns whether a tree has no effect other than giving its value."""
    return not node.flags and not node.writes


def commute(first: CodeNode, second: CodeNode) -> bool:
    """Returns whether two neighbouring trees may run in either order."""
    if (first.flags | second.flags) & STACK:
        return False
    return not conflicts(first, second.flags, second.reads, second.writes)


def conflicts(node: CodeNode, flags: int, reads: int, writes: int) -> bool:
    if node.writes & (reads | writes) or writes & node.reads:
        return True
    return _orders(node.flags, flags, writes) or _orders(flags, node.flags, node.writes)


def _orders(leaving: int, flags: int, writes: int) -> bool:
    """Returns whether a trap or branch in `leaving` could skip the other tree's effects."""
    if leaving & BRANCH and (writes or flags & (BOUNDS | TRAP | BRANCH)):
        return True
    if leaving & TRAP and flags & (BOUNDS | TRAP):
        return True
    return leaving & (BOUNDS | TRAP) != 0 and writes & STATE != 0


def refresh(context: PassContext, node: CodeNode) -> CodeNode:
    """Works out a node's effects and size from those of its children."""
    node.size = node_size(node)
    if node.op is LOCAL_GET or node.op is I32_CONST:  # half of all nodes
        is_read = node.op is LOCAL_GET
        node.flags = node.writes = 0
        node.reads = local_bit(node.index) if is_read else i64(0)
        node.bits = 64 if is_read else node.value.bit_length()
        node.inert = True
        node.unreachable = False
        return node
    describe_operator(context, node)
    node.bits = significant_bits(node)
    node.unreachable = node.op.terminates
    if node.op.opens:
        _add_arms(node)
    for kid in node.kids:
        node.flags |= kid.flags
        node.reads |= kid.reads
        node.writes |= kid.writes
        node.size += kid.size
        if kid.unreachable:
            node.unreachable = True
    return node


def describe_operator(context: PassContext, node: CodeNode) -> None:
    """Sets the effects to those of the operator alone."""
    op = node.op
    flags: i64 = 0
    reads: i64 = 0
    writes: i64 = 0
    if op.imm == Imm.LOCAL:
        if op is LOCAL_GET:
            reads = local_bit(node.index)
        else:
            writes = local_bit(node.index)
    elif op.imm == Imm.GLOBAL:
        item = context.module.globals[node.index]
        # The host may give one global for any two imports, so they all share a bit.
        bit = 1 << (_LOCAL_BITS + (0 if item.imported else node.index % _GLOBAL_BITS))
        if op is not GLOBAL_GET:
            writes = bit
        elif item.mutable or not context.is_final:
            reads = bit
    elif op.imm != Imm.I32:
        own = _EFFECTS[op.number]
        flags, reads, writes = own.flags, own.reads, own.writes
        if op is CALL and node.index in context.calls:
            flags, reads, writes = context.calls[node.index]
        elif flags and node.kids and _cannot_trap(context, node):
            flags = 0
        if op.imm == Imm.FIELD and context.is_final and not named_field(node).mutable:
            reads = 0
        if context.catches and flags & TRAP and writes == STATE:
            flags |= BRANCH
    node.flags = flags
    node.reads = reads
    node.writes = writes
    node.inert = not flags and not writes and not op.opens and op is not GROUP


def named_field(node: CodeNode) -> FieldType:
    """Returns the field that a `struct.get` or `struct.set` names."""
    definition = node.source.type
    assert definition is not None
    return definition.fields[node.source.field]


def _add_arms(node: CodeNode) -> None:
    scope = node.scope
    inner = TRAP if scope.is_loop and scope.uses else 0
    for arm in scope.arms:
        node.size += 1
        for item in arm:
            inner |= item.flags
            node.reads |= item.reads
            node.writes |= item.writes
            node.size += item.size
    node.flags |= inner & (BOUNDS | TRAP | BRANCH if scope.escapes else BOUNDS | TRAP)
    if node.targets:
        node.flags |= BRANCH


def _cannot_trap(context: PassContext, node: CodeNode) -> bool:
    op = node.op
    if op.width and op.writes != State.EVERYTHING and is_integer(node.kids[0]):
        end = node.kids[0].value + node.value + op.width
        return context.is_final and end <= context.module.memories[node.index].initial_bytes
    if op.imm == Imm.FIELD or op.reads == State.LENGTHS:
        reference = node.kids[0].type
        return context.is_final and reference.heap is not None and not reference.nullable
    kind = KINDS[op.number]
    if DIV_S <= kind <= REM_U and is_integer(node.kids[1]):
        return node.kids[1].value != 0 and (kind != DIV_S or node.kids[1].bits < 32)
    return False


class _OwnEffects:
    """Those of an operator. Compiled code reads attributes faster than the members of a tuple."""

    def __init__(self, flags: int, reads: int, writes: int) -> None:
        self.flags: i64 = flags
        self.reads: i64 = reads
        self.writes: i64 = writes


def _effects(op: Op) -> tuple[int, int, int]:
    if op is POP:
        return STACK, 0, 0
    # Whatever may throw is among these, which is how `describe_operator` knows a call that may.
    if op.writes == State.EVERYTHING:
        return TRAP | (BRANCH if op.branches or op.terminates else 0), STATE, STATE
    reads, writes = _mask(op.reads), _mask(op.writes)
    if op.width:
        return BOUNDS, reads, writes
    flags = (TRAP if op.may_trap else 0) | (BRANCH if op.branches else 0)
    return flags, reads | writes, writes


def _mask(state: int) -> int:
    others = state & ~(State.GLOBALS | State.LOCALS)
    return (GLOBALS if state & State.GLOBALS else 0) | (MEMORY if others else 0)


_EFFECTS: Final = [_OwnEffects(*_effects(op)) for op in ALL_OPS]
