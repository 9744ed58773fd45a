"""The grammar's keywords, grouped by what they do. Neovim's copies are generated from these.

Those that start a field are in `text/fields.py`, and instructions in `wasm/instruction_table.py`.
"""

from typing import Final

from wat_lsp.wasm.instructions import OPS, Imm
from wat_lsp.wasm.spaces import IndexSpace, Space

# What a module can import and export.
ITEM_KEYWORDS: Final = ("func", "table", "memory", "global", "tag")
# Each starts a field if it holds a definition, and otherwise a clause of another field.
FIELDS_OR_CLAUSES: Final = ("type", "import", "export")
COMPOSITE_TYPES: Final = ("func", "struct", "array", "cont")
# These two are in the order in which they have to be written.
SIGNATURE_CLAUSES: Final = ("type", "param", "result")
FUNCTION_CLAUSES: Final = ("export", "import", "type", "param", "result", "local")
# The lists that are among an instruction's immediates, and so no operand of it.
IMMEDIATE_CLAUSES: Final = frozenset([*SIGNATURE_CLAUSES, "ref", "exact", "shared", "on"])
# Immediates of `try_table`, in the order of their encodings. Two also name arms of legacy `try`.
CATCH_CLAUSES: Final = ("catch", "catch_ref", "catch_all", "catch_all_ref")
# The keywords that start a list and are neither a field, an instruction nor one of the above.
OTHER_LISTS: Final = (
    "module", "sub", "describes", "descriptor", "field", "offset", "item", "pagesize",
)  # fmt: skip
MODIFIERS: Final = ("mut", "final", "exact", "shared", "declare", "null")
PACKED_TYPES: Final = ("i8", "i16")

OPENERS: Final = frozenset([name for name, op in OPS.items() if op.opens])
DIVIDERS: Final = frozenset([name for name, op in OPS.items() if op.divides])
CLOSERS: Final = frozenset([name for name, op in OPS.items() if op.closes])
# The keyword of the first arm of each construct that writes its arms as lists when it is folded.
FIRST_ARMS: Final = {"if": "then", "try": "do"}
FOLDED_ARMS: Final = frozenset([*FIRST_ARMS.values(), *DIVIDERS, "delegate"])
# The lists that hold a sequence of instructions, flat or folded.
BODIES: Final = frozenset(
    ["func", *OPENERS.difference(FIRST_ARMS), *FIRST_ARMS.values(), *DIVIDERS]
)

_SPACES_AFTER_WORDS: Final = {
    "func": Space.FUNC, "start": Space.FUNC, "table": Space.TABLE, "memory": Space.MEMORY,
    "global": Space.GLOBAL, "tag": Space.TAG, "type": Space.TYPE, "ref": Space.TYPE,
    "null": Space.TYPE, "param": Space.LOCAL, "local": Space.LOCAL, "field": Space.FIELD,
    "else": Space.LABEL, "end": Space.LABEL, "on": Space.TAG, "cont": Space.TYPE,
    "exact": Space.TYPE, "describes": Space.TYPE, "descriptor": Space.TYPE,
}  # fmt: skip


def space_after(word: str) -> IndexSpace:
    """Returns the space of a name that follows a word, or Space.NONE if the word does not say."""
    if word in _SPACES_AFTER_WORDS:
        return _SPACES_AFTER_WORDS[word]
    op = OPS.get(word)
    # After `catch` a label may be repeated first, and a segment may come without its target.
    if op is None or op.divides or op.imm in (Imm.MEMORY_DATA, Imm.TABLE_ELEM):
        return Space.NONE
    if op.opens:
        return Space.LABEL
    if op.space == Space.NONE and (op.type_kind or op.imm == Imm.HEAP):
        return Space.TYPE
    return op.space
