"""Operators: the rows of the instruction table as objects."""

from __future__ import annotations

from typing import Final

from wat_lsp.wasm.instruction_table import TABLE
from wat_lsp.wasm.spaces import ITEM_SPACES, IndexSpace, Space
from wat_lsp.wasm.types import (
    ARRAY,
    CONT,
    FUNC,
    I32,
    I64,
    STRUCT,
    VALUE_TYPES,
    HeapType,
    Signature,
    ValType,
)


class Imm:
    """The kinds of immediates, each with the attributes of `Instr` that hold them.

    The numbers only tell them apart: their order means nothing.
    """

    NONE: Final = 0
    LOCAL: Final = 1  # index
    I32: Final = 2  # value: the bits, unsigned, as for every constant
    MEMARG: Final = 3  # index: memory, value: offset, align
    LABEL: Final = 4  # index: depth
    BLOCK: Final = 5  # detail.label, detail.signature, and type if it is given by index
    FUNC: Final = 6  # index
    GLOBAL: Final = 7  # index
    I64: Final = 8  # value
    F32: Final = 9  # value
    F64: Final = 10  # value
    LABELS: Final = 11  # detail.targets: depths, index: the default depth
    INDIRECT: Final = 12  # index: table, type
    SELECT: Final = 13  # detail.types; no detail when untyped. The typed opcode is one higher.
    MEMORY: Final = 14  # index
    MEMORIES: Final = 15  # index: destination, source
    MEMORY_DATA: Final = 16  # index: memory, segment
    DATA: Final = 17  # index
    TABLE: Final = 18  # index
    TABLES: Final = 19  # index: destination, source
    TABLE_ELEM: Final = 20  # index: table, segment
    ELEM: Final = 21  # index
    TAG: Final = 22  # index
    TRY_TABLE: Final = 23  # as BLOCK, and detail.catches
    HEAP: Final = 24  # detail.types: the one nullable reference type
    CAST: Final = 25  # detail.types: the target. A nullable target's opcode is one higher.
    BRANCH_CAST: Final = 26  # index: depth, detail.types: source and target
    TYPE: Final = 27  # type
    TYPES: Final = 28  # type, detail.source_type: the second, which `cont.bind` gives
    FIELD: Final = 29  # type, field
    TYPE_COUNT: Final = 30  # type, count
    TYPE_DATA: Final = 31  # type, segment
    TYPE_ELEM: Final = 32  # type, segment
    V128: Final = 33  # value: 128 bits, lane 0 lowest
    SHUFFLE: Final = 34  # value: 16 bytes, the first lowest
    LANE: Final = 35  # lane
    MEMARG_LANE: Final = 36  # as MEMARG, and lane
    FENCE: Final = 37  # nothing in text, a zero byte in binary
    HANDLERS: Final = 38  # type, detail.catches
    TAG_HANDLERS: Final = 39  # type, tag, detail.catches
    TYPE_TAG: Final = 40  # type, tag


class State:
    """The parts of the state that an instruction can read or write, as bits."""

    MEMORY: Final = 1
    GLOBALS: Final = 2
    TABLES: Final = 4
    OBJECTS: Final = 8  # the fields of structs and the elements of arrays
    SEGMENTS: Final = 16
    LENGTHS: Final = 32  # of arrays, which never change
    EVERYTHING: Final = 63  # that other code can reach
    LOCALS: Final = 64


_STATES: Final = {
    "memory": State.MEMORY, "globals": State.GLOBALS, "tables": State.TABLES,
    "objects": State.OBJECTS, "segments": State.SEGMENTS, "lengths": State.LENGTHS,
    "locals": State.LOCALS,
}  # fmt: skip
# By the table's word: the kind, and the spaces that `Instr.index` and `Instr.extra` refer to.
_IMMEDIATES: Final[dict[str, tuple[int, IndexSpace, IndexSpace]]] = {
    "": (Imm.NONE, Space.NONE, Space.NONE),
    "local": (Imm.LOCAL, Space.LOCAL, Space.NONE),
    "global": (Imm.GLOBAL, Space.GLOBAL, Space.NONE),
    "func": (Imm.FUNC, Space.FUNC, Space.NONE),
    "tag": (Imm.TAG, Space.TAG, Space.NONE),
    "i32": (Imm.I32, Space.NONE, Space.NONE),
    "i64": (Imm.I64, Space.NONE, Space.NONE),
    "f32": (Imm.F32, Space.NONE, Space.NONE),
    "f64": (Imm.F64, Space.NONE, Space.NONE),
    "v128": (Imm.V128, Space.NONE, Space.NONE),
    "shuffle": (Imm.SHUFFLE, Space.NONE, Space.NONE),
    "lane": (Imm.LANE, Space.NONE, Space.NONE),
    "block": (Imm.BLOCK, Space.NONE, Space.NONE),
    "try_table": (Imm.TRY_TABLE, Space.NONE, Space.NONE),
    "label": (Imm.LABEL, Space.LABEL, Space.NONE),
    "labels": (Imm.LABELS, Space.LABEL, Space.NONE),
    "branch_cast": (Imm.BRANCH_CAST, Space.LABEL, Space.NONE),
    "mem": (Imm.MEMARG, Space.MEMORY, Space.NONE),
    "memlane": (Imm.MEMARG_LANE, Space.MEMORY, Space.NONE),
    "memory": (Imm.MEMORY, Space.MEMORY, Space.NONE),
    "memories": (Imm.MEMORIES, Space.MEMORY, Space.MEMORY),
    "memory_data": (Imm.MEMORY_DATA, Space.MEMORY, Space.DATA),
    "data": (Imm.DATA, Space.DATA, Space.NONE),
    "indirect": (Imm.INDIRECT, Space.TABLE, Space.NONE),
    "table": (Imm.TABLE, Space.TABLE, Space.NONE),
    "tables": (Imm.TABLES, Space.TABLE, Space.TABLE),
    "table_elem": (Imm.TABLE_ELEM, Space.TABLE, Space.ELEM),
    "elem": (Imm.ELEM, Space.ELEM, Space.NONE),
    "select": (Imm.SELECT, Space.NONE, Space.NONE),
    "heap": (Imm.HEAP, Space.NONE, Space.NONE),
    "cast": (Imm.CAST, Space.NONE, Space.NONE),
    "type": (Imm.TYPE, Space.NONE, Space.NONE),
    "types": (Imm.TYPES, Space.NONE, Space.NONE),
    "field": (Imm.FIELD, Space.NONE, Space.FIELD),
    "type_count": (Imm.TYPE_COUNT, Space.NONE, Space.NONE),
    "type_data": (Imm.TYPE_DATA, Space.NONE, Space.DATA),
    "type_elem": (Imm.TYPE_ELEM, Space.NONE, Space.ELEM),
    "type_tag": (Imm.TYPE_TAG, Space.NONE, Space.TAG),
    "handlers": (Imm.HANDLERS, Space.NONE, Space.NONE),
    "tag_handlers": (Imm.TAG_HANDLERS, Space.NONE, Space.TAG),
    "fence": (Imm.FENCE, Space.NONE, Space.NONE),
}
_TYPE_KINDS: Final = {"func": FUNC, "struct": STRUCT, "array": ARRAY, "cont": CONT}
_TRAITS: Final = frozenset([
    "terminates", "constant", "commutative", "mirror", "negation", "bits", "type", "divides",
    "closes", "descriptor", "on_failure",
])  # fmt: skip
_EFFECTS: Final = frozenset([
    "pure", "traps", "branches", "allocates", "reads", "writes", "throws", "calls", "atomic",
])  # fmt: skip
_LANE_TYPES: Final = {
    "i8x16": "i32", "i16x8": "i32", "i32x4": "i32", "i64x2": "i64", "f32x4": "f32", "f64x2": "f64",
}  # fmt: skip
LANE_COUNTS: Final = {shape: int(shape.partition("x")[2]) for shape in _LANE_TYPES}


class Op:
    """One operator. There is one object for each, so compare with `is`.

    instruction_table.py says what the traits and the effects mean.
    """

    def __init__(
        self, name: str, opcode: str, immediates: str, notation: str, traits: str, effects: str
    ) -> None:
        self.name = name
        self.spelling = name.encode()
        prefix, _, code = opcode.rpartition(":")
        self.prefix = int(prefix, 16) if prefix else 0
        self.code = int(code, 16)  # one byte, or LEB128 after a prefix
        self.width = 0  # the bytes that a memory access touches
        if immediates.startswith("mem") and immediates[-1].isdigit():
            kind = immediates.rstrip("0123456789")
            self.width = int(immediates[len(kind) :])
            immediates = kind
        imm, space, extra_space = _IMMEDIATES[immediates]
        self.imm = imm
        self.space = space  # that `Instr.index` refers to
        self.extra_space = extra_space  # that `Instr.extra` refers to
        self.names_item = space in ITEM_SPACES or extra_space in ITEM_SPACES
        self.names_data = space == Space.DATA or extra_space == Space.DATA
        self.has_handlers = imm == Imm.HANDLERS or imm == Imm.TAG_HANDLERS
        # See `Instr.labels`.
        self.has_labels = space == Space.LABEL or imm == Imm.TRY_TABLE or self.has_handlers
        self.opens = imm == Imm.BLOCK or imm == Imm.TRY_TABLE
        self.is_literal = imm in (Imm.I32, Imm.I64, Imm.F32, Imm.F64, Imm.V128)
        self.natural_align = max(self.width.bit_length() - 1, 0)
        self.lanes = 16 // self.width if self.width else LANE_COUNTS.get(name.partition(".")[0], 0)
        self.notation = notation
        # None when the types depend on the immediates or the operands. The first is for
        # 32-bit addresses, the second for 64-bit ones.
        self.signature = _signature(notation, I32)
        self.signature64 = _signature(notation, I64) if "addr" in notation else self.signature

        stated = _words(traits, _TRAITS)
        self.terminates = "terminates" in stated
        self.constant = "constant" in stated
        self.commutative = "commutative" in stated
        self.result_bits = int(stated.get("bits", "0"))  # 0 if nothing is known
        self.type_kind: HeapType | None = _TYPE_KINDS[stated["type"]] if "type" in stated else None
        self.divides = "divides" in stated
        self.closes = "closes" in stated
        self.nesting = 1 if self.opens else -1 if self.closes else 0  # its change to the depth
        self.takes_descriptor = "descriptor" in stated
        self.branches_on_failure = "on_failure" in stated
        # These three name other rows, so `_link` sets them.
        self.mirror: Op | None = None
        self.negation: Op | None = None
        self.follows: list[Op] = []  # what may have started the arm that this ends, opener first

        stated = _words(effects, _EFFECTS)
        unclassified = not stated
        self.calls = "calls" in stated
        self.atomic = "atomic" in stated
        self.may_trap = "traps" in stated or unclassified
        self.may_throw = "throws" in stated or (self.calls and not self.terminates) or unclassified
        self.branches = "branches" in stated or (unclassified and self.has_labels)
        self.allocates = "allocates" in stated
        # Whether it writes `width` bytes itself, which `writes` does not tell of an atomic.
        self.stores = self.width > 0 and stated.get("writes", "") == "memory"
        runs_others = self.may_throw or self.calls or self.atomic
        self.reads = State.EVERYTHING if runs_others else _state(stated.get("reads", ""))
        self.writes = State.EVERYTHING if runs_others else _state(stated.get("writes", ""))

        self.number = 0  # dense, for tables that are indexed by operator
        self.proposal = ""
        self.description = ""

    def __repr__(self) -> str:
        return self.name

    def spell_signature(self) -> str:
        """Returns the general signature, such as `[t t i32] → [t]`."""
        sides = [
            " ".join(["v128" if word == "v" else word for word in side.split()])
            for side in self.notation.split(">")
        ]
        return f"[{sides[0]}] → [{sides[1]}]"


def _words(cell: str, known: frozenset[str]) -> dict[str, str]:
    """Returns each word of a cell with what follows its `=`."""
    words: dict[str, str] = {}
    for entry in cell.split():
        word, _, value = entry.partition("=")
        if word not in known:
            raise ValueError(f"unknown word in the instruction table: {word}")
        words[word] = value
    return words


def _state(parts: str) -> int:
    return sum([_STATES[part] for part in parts.split(",")]) if parts else 0


def _signature(notation: str, address: ValType) -> Signature | None:
    sides: list[tuple[ValType, ...]] = []
    for side in notation.split(">"):
        types: list[ValType] = []
        for word in side.split():
            known = address if word == "addr" else VALUE_TYPES.get("v128" if word == "v" else word)
            if known is None:
                return None
            types.append(known)
        sides.append(tuple(types))
    return Signature(sides[0], sides[1])


def _read_table() -> dict[str, Op]:
    operators: dict[str, Op] = {}
    with_traits: list[tuple[Op, str]] = []
    proposal = ""
    for line in TABLE.split("\n"):
        if line.startswith("@"):
            proposal = line[1:]
        elif line:
            name, opcodes, immediates, notation, traits, effects, description = [
                cell.strip() for cell in line.split("|")
            ]
            for entry in opcodes.split():
                member, _, opcode = entry.rpartition("=")
                types = notation.replace("T", member).replace("L", _LANE_TYPES.get(member, ""))
                op = Op(name.replace("T", member), opcode, immediates, types, traits, effects)
                op.number = len(operators)
                op.proposal = proposal
                op.description = description.replace(" T", " " + member)
                operators[op.name] = op
                if traits:
                    with_traits.append((op, traits.replace("T", member)))
    for op, traits in with_traits:
        _link(op, _words(traits, _TRAITS), operators)
    return operators


def _link(op: Op, traits: dict[str, str], operators: dict[str, Op]) -> None:
    if op.commutative:
        op.mirror = op
    elif "mirror" in traits:
        op.mirror = operators[traits["mirror"]]
    if "negation" in traits:
        op.negation = operators[traits["negation"]]
    if arms := traits.get("divides") or traits.get("closes"):
        op.follows = [operators[name] for name in arms.split(",")]


OPS: Final = _read_table()
