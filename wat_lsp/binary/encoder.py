"""Encoding numbers, types and instructions."""

from typing import Final

from wat_lsp.binary import format
from wat_lsp.wasm.code import NO_DETAIL, SWITCH, Instr
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.types import REF_CODE, REF_NULL_CODE, DefType, ValType

_SIGN_32: Final = 1 << 31
_SIGN_64: Final = 1 << 63


def encode_instruction(instr: Instr) -> bytes:
    encoder = Encoder()
    encoder.instruction(instr)
    return encoder.finish()


def is_same(one: Instr, other: Instr) -> bool:
    """Returns whether two instructions have the same bytes and the same hint."""
    if one.op is not other.op or one.hint != other.hint:
        return False
    is_plain = one.detail is other.detail is NO_DETAIL and one.type is other.type
    has_same_numbers = one.index == other.index and one.value == other.value
    if is_plain and has_same_numbers and one.align == other.align and one.extra == other.extra:
        return True
    return encode_instruction(one) == encode_instruction(other)


def encode_unsigned(value: int) -> bytes:
    encoder = Encoder()
    encoder.unsigned(value)
    return encoder.finish()


def encode_sized(content: bytes) -> bytes:
    """Returns the content after its length."""
    return encode_unsigned(len(content)) + content


def encode_name(name: str) -> bytes:
    return encode_sized(name.encode())


class Encoder:
    """Collects bytes, and notes what the code among them needs from other sections."""

    def __init__(self) -> None:
        # Compiled code appends to a list several times faster than to a bytearray.
        self._recent: list[int] = []
        self._chunks: list[bytes] = []
        self.hints: list[tuple[int, int]] = []  # offset since the last `raw`, and value
        self.uses_data_count = False
        self.labels: dict[int, str] = {}  # by the number of the opener

    def finish(self) -> bytes:
        return b"".join(self._chunks) + bytes(self._recent)

    def byte(self, value: int) -> None:
        self._recent.append(value)

    def raw(self, content: bytes) -> None:
        self._chunks.append(bytes(self._recent))
        self._chunks.append(content)
        self._recent = []

    def sized(self, content: bytes) -> None:
        self.unsigned(len(content))
        self.raw(content)

    def name(self, name: str) -> None:
        self.sized(name.encode())

    def unsigned(self, value: int) -> None:
        while value > 0x7F:
            self._recent.append(value & 0x7F | 0x80)
            value >>= 7
        self._recent.append(value)

    def signed(self, value: int) -> None:
        while value > 0x3F or value < -0x40:
            self._recent.append(value & 0x7F | 0x80)
            value >>= 7
        self._recent.append(value & 0x7F)

    def value_type(self, value_type: ValType) -> None:
        self.byte(value_type.code)
        if value_type.code == REF_CODE or value_type.code == REF_NULL_CODE:
            self._heap_type(value_type)

    def value_types(self, types: tuple[ValType, ...]) -> None:
        self.unsigned(len(types))
        for value_type in types:
            self.value_type(value_type)

    def locals(self, types: list[ValType]) -> None:
        run_ends = [
            end
            for end in range(1, len(types) + 1)
            if end == len(types) or types[end] is not types[end - 1]
        ]
        self.unsigned(len(run_ends))
        start = 0
        for end in run_ends:
            self.unsigned(end - start)
            self.value_type(types[start])
            start = end

    def code(self, instrs: list[Instr]) -> None:
        openers = 0
        for instr in instrs:
            if instr.op.opens:
                if instr.detail.label:
                    self.labels[openers] = instr.detail.label
                openers += 1
            if instr.hint >= 0:
                self.hints.append((len(self._recent), instr.hint))
            self.instruction(instr)

    def offsets(self, instrs: list[Instr], start: int) -> list[int]:
        """Writes code, and returns where each instruction starts and then where the last ends.

        `start` is the offset of the first byte since the last `raw`.
        """
        found = [start + len(self._recent)]
        for instr in instrs:
            self.instruction(instr)
            found.append(start + len(self._recent))
        return found

    def instruction(self, instr: Instr) -> None:
        op = instr.op
        kind = op.imm
        if op.prefix:
            self.byte(op.prefix)
            is_nullable_cast = kind == Imm.CAST and instr.detail.types[0].nullable
            self.unsigned(op.code + 1 if is_nullable_cast else op.code)
        else:
            self.byte(op.code + 1 if kind == Imm.SELECT and instr.detail.types else op.code)
        if kind == Imm.NONE:
            return
        if kind == Imm.LOCAL or kind == Imm.LABEL or kind == Imm.FUNC or kind == Imm.GLOBAL:
            self.unsigned(instr.index)
        elif kind == Imm.I32:
            self.signed((instr.value ^ _SIGN_32) - _SIGN_32)
        elif kind == Imm.MEMARG:
            self._memory_argument(instr)
        elif kind == Imm.BLOCK:
            self._block_type(instr)
        else:
            self._rare_immediates(instr, kind)

    def _rare_immediates(self, instr: Instr, kind: int) -> None:
        detail = instr.detail
        if kind == Imm.I64:
            self.signed((instr.value ^ _SIGN_64) - _SIGN_64)
        elif kind == Imm.F32:
            self._fixed(instr.value, 4)
        elif kind == Imm.F64:
            self._fixed(instr.value, 8)
        elif kind == Imm.V128 or kind == Imm.SHUFFLE:
            self._fixed(instr.value, 16)
        elif kind == Imm.LABELS:
            self.unsigned(len(detail.targets))
            for depth in detail.targets:
                self.unsigned(depth)
            self.unsigned(instr.index)
        elif kind == Imm.SELECT:
            if detail.types:
                self.value_types(detail.types)
        elif kind == Imm.MEMORIES or kind == Imm.TABLES:
            self.unsigned(instr.index)
            self.unsigned(instr.source)
        elif kind == Imm.MEMORY_DATA or kind == Imm.TABLE_ELEM:
            self.unsigned(instr.segment)
            self.unsigned(instr.index)
        elif kind == Imm.TRY_TABLE:
            self._block_type(instr)
            self._catches(instr)
        elif kind == Imm.HEAP or kind == Imm.CAST:
            self._heap_type(detail.types[0])
        elif kind == Imm.BRANCH_CAST:
            source, target = detail.types
            self.byte(
                (format.CAST_SOURCE_NULLABLE if source.nullable else 0)
                | (format.CAST_TARGET_NULLABLE if target.nullable else 0)
            )
            self.unsigned(instr.index)
            self._heap_type(source)
            self._heap_type(target)
        elif kind == Imm.LANE:
            self.byte(instr.lane)
        elif kind == Imm.MEMARG_LANE:
            self._memory_argument(instr)
            self.byte(instr.lane)
        elif kind == Imm.FENCE:
            self.byte(0)
        elif instr.type is None:
            self.unsigned(instr.index)
        else:
            self.unsigned(instr.type.index)
            if kind == Imm.INDIRECT:
                self.unsigned(instr.index)
            elif kind == Imm.TYPES:
                self.unsigned(detail.source_type.index)
            elif kind != Imm.TYPE and kind != Imm.HANDLERS:
                self.unsigned(instr.extra)
            if instr.op.has_handlers:
                self._handlers(instr)
        if instr.op.names_data:
            self.uses_data_count = True

    def _fixed(self, bits: int, size: int) -> None:
        self._recent.extend(bits.to_bytes(size, "little"))

    def _memory_argument(self, instr: Instr) -> None:
        if instr.index:
            self.unsigned(instr.align | format.MEMARG_HAS_MEMORY)
            self.unsigned(instr.index)
        else:
            self.unsigned(instr.align)
        self.unsigned(instr.value)

    def _block_type(self, instr: Instr) -> None:
        if instr.type is not None:
            self.signed(instr.type.index)
            return
        signature = instr.detail.signature
        assert not signature.params and len(signature.results) < 2, "needs a type index"
        if signature.results:
            self.value_type(signature.results[0])
        else:
            self.byte(format.EMPTY_BLOCK)

    def _catches(self, instr: Instr) -> None:
        self.unsigned(len(instr.detail.catches))
        for catch in instr.detail.catches:
            with_ref = format.CATCH_WITH_REF if catch.with_ref else 0
            if catch.tag is None:
                self.byte(format.CATCH_ANY_TAG | with_ref)
            else:
                self.byte(with_ref)
                self.unsigned(catch.tag)
            self.unsigned(catch.label)

    def _handlers(self, instr: Instr) -> None:
        self.unsigned(len(instr.detail.catches))
        for handler in instr.detail.catches:
            assert handler.tag is not None
            self.byte(format.ON_SWITCH if handler.label == SWITCH else format.ON_LABEL)
            self.unsigned(handler.tag)
            if handler.label != SWITCH:
                self.unsigned(handler.label)

    def _heap_type(self, reference: ValType) -> None:
        heap = reference.heap
        assert heap is not None
        if not isinstance(heap, DefType):
            self.byte(heap.code)
        elif reference.exact:
            self.byte(format.EXACT)
            self.unsigned(heap.index)
        else:
            self.signed(heap.index)
