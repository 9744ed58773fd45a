"""From a body to the bytes in which the optimizer keeps it, and back.

Bytes take a fiftieth of the memory of nodes, and can be sent from one process to another.
"""

from functools import partial
from typing import Final

from mypy_extensions import i64

from wat_lsp.binary.decoder import Decoder
from wat_lsp.binary.encoder import Encoder
from wat_lsp.binary.read_body import EncodedBody
from wat_lsp.binary.write_names import BodyNames
from wat_lsp.binary.writer import WrittenBody
from wat_lsp.check.context import ModuleFacts
from wat_lsp.check.module import check_function
from wat_lsp.optimizer.code import Code
from wat_lsp.optimizer.node import ALL_OPS, OPERATOR_COUNT
from wat_lsp.optimizer.uses import Use, add_type_uses, add_uses
from wat_lsp.text.references import use_key
from wat_lsp.wasm.code import NO_DETAIL, Body, Instr, PackedBody
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.module import Func, Module
from wat_lsp.wasm.ops import CALL, GLOBAL_SET, REF_FUNC
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.types import ABSTRACT_HEAP_TYPES, UNKNOWN, VALUE_TYPES, DefType, ValType

_POSITION_BITS: Final = 64
_FIRST_MEMORY: Final = use_key(Space.MEMORY, 0)
_BEGINNING: Final = 40  # instructions
_BUILT_IN_TYPES: Final = [
    UNKNOWN, *VALUE_TYPES.values(), *[heap.ref for heap in ABSTRACT_HEAP_TYPES.values()]
]  # fmt: skip
_TYPE_NUMBERS: Final = {each: number for number, each in enumerate(_BUILT_IN_TYPES)}


def pack(module: Module, body: Body, keeps_positions: bool, is_finished: bool = False) -> Code:
    """Returns the bytes and the digest of a body, which need not have been checked."""
    encoder = Encoder()
    encoder.locals(body.locals)
    encoder.code(body.instrs)
    names = BodyNames(body.local_names, encoder.labels)
    digest = _Digest(module, body)
    return Code(
        WrittenBody(encoder.finish(), encoder.hints, encoder.uses_data_count, names),
        _write_positions(body.instrs) if keeps_positions else b"",
        len(body.instrs),
        len(body.locals),
        digest.operators,
        digest.skeleton,
        bytes([instr.op.code & 0xFF for instr in body.instrs[:_BEGINNING]]),
        digest.calls,
        digest.uses,
        digest.global_sets,
        tuple(digest.references),
        tuple(digest.constant_calls),
        digest.has_constant_slot,
        tuple(digest.long_literals),
        is_finished,
    )


def unpack(code: Code, types: list[DefType]) -> Body:
    """Returns a body that has yet to be checked. `types` are those that it was packed with."""
    body = _decode(code.written, types)
    positions: bytes = code.positions
    if positions:
        source = Decoder(positions, types)
        end = 0
        for instr in body.instrs:
            instr.start = end + source.signed(_POSITION_BITS)
            instr.end = end = instr.start + source.signed(_POSITION_BITS)
    return body


def packed_body(facts: ModuleFacts, func: Func, written: WrittenBody) -> PackedBody:
    """Returns a function's body as one that is read from these bytes."""
    return PackedBody(partial(_read, facts, func, written, facts.module.types), len(written.data))


def _read(
    facts: ModuleFacts, func: Func, written: WrittenBody, types: list[DefType], checked: bool
) -> Body:
    body = _decode(written, types)
    if checked:
        check_function(facts, func, body, "")
    return body


def _decode(written: WrittenBody, types: list[DefType]) -> Body:
    """Returns a body that has yet to be checked, and whose positions mean nothing."""
    encoded = EncodedBody(Decoder(written.data, types), True)
    encoded.local_names = written.names.locals
    encoded.labels = written.names.labels
    encoded.hints = {offset: bytes([hint]) for offset, hint in written.hints}
    return encoded.decode([])


def _write_positions(instrs: list[Instr]) -> bytes:
    out = Encoder()
    end = 0
    for instr in instrs:
        out.signed(instr.start - end)
        out.signed(instr.end - instr.start)
        end = instr.end
    return out.finish()


class _Digest:
    """Works out the attributes of `Code` that have these names."""

    def __init__(self, module: Module, body: Body) -> None:
        self._module = module
        self.operators = 0
        self.skeleton = 0
        self.calls: dict[int, int] = {}
        self.uses: dict[int, int] = {}
        self.global_sets: dict[int, int] = {}
        self.references: list[int] = []
        self.constant_calls: list[tuple[int, ...]] = []
        self.has_constant_slot = False
        self.long_literals: list[int] = []
        self._read(body)

    def _read(self, body: Body) -> None:
        instrs = body.instrs
        found: list[Use] = [
            (Space.TYPE, each.heap.index) for each in body.locals if isinstance(each.heap, DefType)
        ]
        is_seen = [False] * OPERATOR_COUNT
        skeleton: i64 = 0
        literals: i64 = 0  # how many of the last instructions are literals
        for at, instr in enumerate(instrs):
            op = instr.op
            number: i64 = op.number
            if op.imm == Imm.LOCAL:
                number += instr.index
            elif not is_seen[number]:
                is_seen[number] = True
                self.operators |= 1 << op.number
            skeleton = (skeleton * 31 + number) & 0xFFFF_FFFF_FFFF
            if op.is_literal:
                if is_long_literal(instr):
                    self.long_literals.append(literal_key(instr))
            elif op is CALL:
                self._note_call(instrs, at, literals)
            elif op.imm == Imm.MEMARG and not instr.index:
                self.uses[_FIRST_MEMORY] = 1  # nobody needs this count
            elif op.names_item or instr.type is not None or instr.detail is not NO_DETAIL:
                add_uses(found, instr)
                add_type_uses(found, instr)
                self._note(instr, literals)
            literals = literals + 1 if op.is_literal else i64(0)
        self.skeleton = skeleton
        for space, index in found:
            key = use_key(space, index)
            self.uses[key] = self.uses.get(key, 0) + 1

    def _note_call(self, instrs: list[Instr], at: i64, literals: i64) -> None:
        callee = instrs[at].index
        self.calls[callee] = self.calls.get(callee, 0) + 1
        signature = self._module.funcs[callee].type.signature
        count: i64 = len(signature.params)
        if count <= literals and len(signature.results) == 1:
            self.constant_calls.append((callee, *[each.value for each in instrs[at - count : at]]))

    def _note(self, instr: Instr, literals: i64) -> None:
        if instr.op is GLOBAL_SET:
            self.global_sets[instr.index] = self.global_sets.get(instr.index, 0) + 1
        elif instr.op is REF_FUNC:
            self.references.append(instr.index)
        elif instr.op.imm == Imm.INDIRECT and literals:
            self.has_constant_slot = True


def is_long_literal(instr: Instr) -> bool:
    """Returns whether it is a literal that may take more than two bytes."""
    kind = instr.op.imm
    return instr.op.is_literal and (instr.value >= 0x40 or (kind != Imm.I32 and kind != Imm.I64))


def literal_key(literal: Instr) -> int:
    return literal.value * OPERATOR_COUNT + literal.op.number


def keyed_literal(key: int) -> Instr:
    literal = Instr(ALL_OPS[key % OPERATOR_COUNT])
    literal.value = key // OPERATOR_COUNT
    return literal


def type_number(value_type: ValType) -> int:
    """Returns a number that stands for a type in every process."""
    heap = value_type.heap
    if not isinstance(heap, DefType):
        return _TYPE_NUMBERS[value_type]
    return -1 - (4 * heap.index + 2 * value_type.exact + value_type.nullable)


def numbered_type(number: int, types: list[DefType]) -> ValType:
    if number >= 0:
        return _BUILT_IN_TYPES[number]
    bits = -1 - number
    heap, nullable = types[bits >> 2], bits & 1 != 0
    return heap.exact_reference(nullable) if bits & 2 else heap.reference(nullable)
