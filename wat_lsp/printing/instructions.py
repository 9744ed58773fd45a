"""Spelling instructions, one after another, with their immediates.

An index that is out of range, as in an invalid binary, is spelled as its number.
"""

from typing import Final

from mypy_extensions import i64

from wat_lsp.printing.literals import spell_float
from wat_lsp.printing.printed_names import PrintedNames
from wat_lsp.wasm.code import SWITCH, Instr
from wat_lsp.wasm.instructions import OPS, Imm, Op
from wat_lsp.wasm.ops import LOCAL_GET
from wat_lsp.wasm.spaces import IndexSpace, Space
from wat_lsp.wasm.spelling import spell_id

_ONE_ITEM: Final = frozenset([Imm.FUNC, Imm.GLOBAL, Imm.TABLE, Imm.TAG, Imm.ELEM, Imm.DATA])
_SIGN_32: Final = 1 << 31
_SIGN_64: Final = 1 << 63
# Most instructions have one small number. Their texts are kept, by operator and by that number.
_SMALL: Final = 1024
_KEPT: Final[list[list[str]]] = [[] for _ in OPS]


def spell_hint(instr: Instr) -> str:
    """Returns the annotation that goes before an instruction, if it has a branch hint."""
    return f'(@metadata.code.branch_hint "\\{instr.hint:02x}") ' if instr.hint >= 0 else ""


def spell_code(
    names: PrintedNames, instrs: list[Instr], locals: list[str], labels: dict[int, str]
) -> list[str]:
    """Returns the text of each instruction.

    `locals` is how to refer to each local, and `labels` names openers by their position.
    """
    speller = _Speller(names, locals)
    spellings = [""] * len(instrs)
    for position in range(i64(len(instrs))):
        instr = instrs[position]
        label = labels.get(position, "") if instr.op.opens and labels else ""
        spellings[position] = speller.spell(instr, label)
    return spellings


def written_labels(instrs: list[Instr]) -> dict[int, str]:
    """Returns the labels that openers have of their own, by position."""
    return {
        position: instr.detail.label
        for position, instr in enumerate(instrs)
        if instr.op.opens and instr.detail.label
    }


def _with_small_number(op: Op, number: i64) -> str:
    """Returns an instruction whose one immediate is an i32 or an offset."""
    kept = _KEPT[op.number]
    while len(kept) <= number:
        if op.imm != Imm.MEMARG:
            kept.append(f"{op.name} {len(kept)}")
        else:
            kept.append(f"{op.name} offset={len(kept)}" if kept else op.name)
    return kept[number]


class _Speller:
    def __init__(self, names: PrintedNames, locals: list[str]) -> None:
        self._names = names
        self._locals = locals
        self._has_many_memories = len(names.module.memories) > 1
        self._invents = names.invent
        self._accesses = [""] * (3 * len(locals))  # each local's get, set and tee, once spelled
        self._labels = [""]  # of the open constructs, from the function inward
        self._levels: dict[str, list[int]] = {}  # where each name is in that list

    def spell(self, instr: Instr, label: str) -> str:
        op = instr.op
        kind = op.imm
        if op.closes and len(self._labels) > 1 and (closed := self._labels.pop()):
            self._levels[closed].pop()
        if kind == Imm.NONE or kind == Imm.FENCE:
            return op.name
        if kind == Imm.LOCAL:
            return self._access(op, instr.index)
        if op.opens:
            return op.name + self._open(instr, label)
        if instr.value < _SMALL and (kind == Imm.I32 or self._has_only_offset(instr)):
            return _with_small_number(op, instr.value)
        return op.name + self._immediates(instr, kind)

    def _access(self, op: Op, local: i64) -> str:
        if not 0 <= local < len(self._locals):
            return f"{op.name} {local}"
        slot = 3 * local + op.code - LOCAL_GET.code
        if not self._accesses[slot]:
            self._accesses[slot] = f"{op.name} {self._locals[local]}"
        return self._accesses[slot]

    def _has_only_offset(self, instr: Instr) -> bool:
        is_plain = instr.op.imm == Imm.MEMARG and instr.align == instr.op.natural_align
        return is_plain and instr.index == 0 and not self._has_many_memories

    def _open(self, instr: Instr, label: str) -> str:
        names = self._names
        level = len(self._labels)
        text = f" {spell_id(label)}" if label else self._level_comment(level)
        signature = instr.detail.signature
        if instr.type is not None:
            needs_type = bool(signature.params) or len(signature.results) > 1
            text += (names.optional_type_use if needs_type else names.type_use)(instr.type)
        if signature.params or signature.results:
            text += names.signature(signature)
        if instr.detail.catches:
            text += self._catches(instr)
        self._labels.append(label)
        if label:
            self._levels.setdefault(label, []).append(level)
        return text

    def _catches(self, instr: Instr) -> str:
        text = ""
        for catch in instr.detail.catches:
            tag = "" if catch.tag is None else self._item(Space.TAG, catch.tag)
            target = " switch" if catch.label == SWITCH else self._label(catch.label)
            text += f" ({catch.keyword}{tag}{target})"
        return text

    def _immediates(self, instr: Instr, kind: int) -> str:
        if kind == Imm.I32:
            return f" {(instr.value ^ _SIGN_32) - _SIGN_32}"
        if kind == Imm.MEMARG:
            return self._memory_argument(instr)
        if kind == Imm.LABEL:
            return self._label(instr.index)
        if kind in _ONE_ITEM:
            return self._item(instr.op.space, instr.index)
        if kind == Imm.I64:
            return f" {(instr.value ^ _SIGN_64) - _SIGN_64}"
        if kind == Imm.F32 or kind == Imm.F64:
            return " " + spell_float(instr.value, 32 if kind == Imm.F32 else 64)
        if kind == Imm.LABELS:
            return "".join([self._label(depth) for depth in instr.labels()])
        if kind == Imm.MEMORY:
            return self._memory(instr.index)
        if kind == Imm.MEMORIES:
            return self._memory(instr.index) + self._memory(instr.source)
        if kind == Imm.MEMORY_DATA:
            return self._memory(instr.index) + self._item(Space.DATA, instr.segment)
        if kind == Imm.TABLES:
            return self._item(Space.TABLE, instr.index) + self._item(Space.TABLE, instr.source)
        if kind == Imm.TABLE_ELEM:
            return self._item(Space.TABLE, instr.index) + self._item(Space.ELEM, instr.segment)
        if kind == Imm.V128:
            lanes = [instr.value >> shift & 0xFFFFFFFF for shift in range(0, 128, 32)]
            return " i32x4" + "".join([f" 0x{lane:08x}" for lane in lanes])
        if kind == Imm.SHUFFLE:
            return "".join([f" {lane}" for lane in instr.value.to_bytes(16, "little")])
        if kind == Imm.LANE:
            return f" {instr.lane}"
        if kind == Imm.MEMARG_LANE:
            return f"{self._memory_argument(instr)} {instr.lane}"
        return self._type_immediates(instr, kind)

    def _type_immediates(self, instr: Instr, kind: int) -> str:
        names = self._names
        types = instr.detail.types
        if kind == Imm.SELECT:
            return names.clause("result", types)
        if kind == Imm.HEAP:
            return " " + types[0].spell_target(names.heap_type(types[0].heap))
        if instr.type is None:
            label = self._label(instr.index) if kind == Imm.BRANCH_CAST else ""
            return label + "".join([" " + names.value_type(member) for member in types])
        if kind == Imm.INDIRECT:
            table = self._item(Space.TABLE, instr.index)
            return ("" if table == " 0" else table) + names.type_use(instr.type)
        text = " " + names.heap_type(instr.type)
        if kind == Imm.TYPES:
            return f"{text} {names.heap_type(instr.detail.source_type)}"
        if instr.op.names_item:
            return text + self._item(instr.op.extra_space, instr.extra) + self._catches(instr)
        if kind == Imm.HANDLERS:
            return text + self._catches(instr)
        fields = instr.type.fields
        if kind == Imm.FIELD and instr.field < len(fields) and fields[instr.field].name:
            return f"{text} {spell_id(fields[instr.field].name)}"
        return text if kind == Imm.TYPE else f"{text} {instr.extra}"

    def _item(self, space: IndexSpace, index: int) -> str:
        return " " + self._names.refer(space, index)

    def _memory(self, index: int) -> str:
        is_needed = index > 0 or self._has_many_memories
        return self._item(Space.MEMORY, index) if is_needed else ""

    def _memory_argument(self, instr: Instr) -> str:
        text = self._memory(instr.index)
        if instr.value:
            text += f" offset={instr.value}"
        if instr.align != instr.op.natural_align:
            text += f" align={1 << instr.align}"
        return text

    def _label(self, depth: int) -> str:
        level = len(self._labels) - 1 - depth
        if level < 0:
            return f" {depth}"
        label = self._labels[level]
        if not label:
            return f" {depth}{self._level_comment(level)}"
        is_shadowed = self._levels[label][-1] != level
        return f" {depth} (;outer;)" if is_shadowed else " " + spell_id(label)

    def _level_comment(self, level: int) -> str:
        return "" if self._invents else f" (;@{level};)"
