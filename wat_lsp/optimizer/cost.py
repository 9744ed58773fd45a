"""How many bytes code takes in the binary format, without writing it."""

from typing import Final

from mypy_extensions import i64

from wat_lsp.optimizer.node import ALL_OPS, GROUP, POP, CodeNode, Function
from wat_lsp.wasm.instructions import Imm, Op
from wat_lsp.wasm.types import REF_CODE, REF_NULL_CODE, DefType, HeapType, ValType

SHORT_INDICES: Final = 0x80  # how many indices take one byte

_FIXED_IMMEDIATES: Final = {
    Imm.F32: 4, Imm.F64: 8, Imm.V128: 16, Imm.SHUFFLE: 16, Imm.LANE: 1, Imm.FENCE: 1,
    Imm.MEMARG: 1, Imm.MEMARG_LANE: 2, Imm.BRANCH_CAST: 1,
}  # fmt: skip


def function_size(function: Function) -> int:
    """Returns the bytes of the locals and the code. Scopes must know their depth."""
    size: i64 = _locals_size(function)
    depth: i64 = 0
    for node in function.code:
        size += node_size(node)
        if node.op.closes:
            depth -= 1
        if depth > 0x7F:
            for target in node.targets:
                size += unsigned_size(depth - target.depth) - 1
        if node.op.opens:
            depth += 1
    return size


def node_size(node: CodeNode) -> int:
    """Returns the bytes of one instruction, with one byte for each label."""
    kind = node.op.imm
    if (kind == Imm.LOCAL and node.index < 0x80) or (kind == Imm.I32 and node.value < 0x40):
        return 2
    size = _FIXED_SIZES[node.op.number]
    return size if kind == Imm.NONE else size + _immediates_size(node, kind)


def _immediates_size(node: CodeNode, kind: int) -> int:
    if kind == Imm.LOCAL or kind == Imm.FUNC or kind == Imm.GLOBAL:
        return unsigned_size(node.index)
    if kind == Imm.I32:
        return integer_size(node.value, 32)
    if kind == Imm.MEMARG or kind == Imm.MEMARG_LANE:
        return unsigned_size(node.value) + (unsigned_size(node.index) if node.index else 0)
    if kind == Imm.LABEL:
        return 1
    if kind == Imm.I64:
        return integer_size(node.value, 64)
    if kind == Imm.BLOCK:
        return _block_type_size(node)
    if kind == Imm.SELECT:
        return 1 + type_size(node.type) if node.value else 0
    return _rare_immediates_size(node, kind)


def _rare_immediates_size(node: CodeNode, kind: int) -> int:
    source = node.source
    labels = len(node.targets)
    if kind == Imm.LABELS:
        return unsigned_size(labels - 1) + labels
    if kind == Imm.TRY_TABLE:
        return _block_type_size(node) + _clauses_size(node)
    if kind == Imm.HEAP or kind == Imm.CAST or kind == Imm.BRANCH_CAST:
        return labels + sum([_target_size(each) for each in source.detail.types])
    if kind in _FIXED_IMMEDIATES:
        return 0
    if kind in (Imm.MEMORIES, Imm.TABLES, Imm.MEMORY_DATA, Imm.TABLE_ELEM):
        return unsigned_size(node.index) + unsigned_size(source.extra)
    if source.type is None:
        return unsigned_size(node.index)
    size = unsigned_size(source.type.index)
    if kind == Imm.TYPES:
        return size + unsigned_size(source.detail.source_type.index)
    if node.op.has_handlers:
        size += _clauses_size(node)
    if kind == Imm.TYPE or kind == Imm.HANDLERS:
        return size
    return size + unsigned_size(node.index if kind == Imm.INDIRECT else source.extra)


def _clauses_size(node: CodeNode) -> int:
    clauses = node.source.detail.catches
    tags = sum([unsigned_size(clause.tag) for clause in clauses if clause.tag is not None])
    return unsigned_size(len(clauses)) + len(clauses) + tags + len(node.targets)


def _block_type_size(node: CodeNode) -> int:
    scope = node.scope
    if scope.type is not None:
        return _heap_size(scope.type)
    return type_size(scope.results[0]) if scope.results else 1


def _locals_size(function: Function) -> int:
    size = runs = 0
    start = function.param_count
    types = function.locals
    for end in range(start + 1, len(types) + 1):
        if end == len(types) or types[end] is not types[start]:
            size += unsigned_size(end - start) + type_size(types[start])
            runs += 1
            start = end
    return size + unsigned_size(runs)


def type_size(value_type: ValType) -> int:
    if value_type.code == REF_CODE or value_type.code == REF_NULL_CODE:
        return 1 + _target_size(value_type)
    return 1


def _target_size(reference: ValType) -> int:
    heap = reference.heap
    if reference.exact and isinstance(heap, DefType):
        return 1 + unsigned_size(heap.index)
    return _heap_size(heap)


def _heap_size(heap: HeapType | None) -> int:
    return integer_size(heap.index, 32) if isinstance(heap, DefType) else 1


def unsigned_size(value: int) -> int:
    size = 1
    while value > 0x7F:
        value >>= 7
        size += 1
    return size


def integer_size(bits: int, width: int) -> int:
    """Returns the length in signed LEB128 of an integer that is given as unsigned bits."""
    if bits < 0x40:
        return 1
    magnitude = (1 << width) - 1 - bits if bits >> (width - 1) else bits
    return unsigned_size(magnitude << 1)


def _fixed_size(op: Op) -> int:
    if op is POP or op is GROUP:
        return 0
    return (1 + unsigned_size(op.code) if op.prefix else 1) + _FIXED_IMMEDIATES.get(op.imm, 0)


_FIXED_SIZES: Final = bytes([_fixed_size(op) for op in ALL_OPS])
