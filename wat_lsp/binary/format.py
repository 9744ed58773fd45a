"""The binary format's constants."""

from typing import Final

from wat_lsp.wasm.spaces import Space

MAGIC: Final = b"\0asm"
VERSION: Final = b"\1\0\0\0"

CUSTOM_SECTION: Final = 0
# In the order in which they must come. The names are the anchors of `(@custom …)`.
SECTION_IDS: Final = {
    "type": 1, "import": 2, "func": 3, "table": 4, "memory": 5, "tag": 13, "global": 6,
    "export": 7, "start": 8, "elem": 9, "datacount": 12, "code": 10, "data": 11,
}  # fmt: skip
SECTION_KEYWORDS: Final = {section_id: keyword for keyword, section_id in SECTION_IDS.items()}
NAME_SECTION: Final = "name"
URL_SECTION: Final = "sourceMappingURL"
HINT_SECTION: Final = "metadata.code.branch_hint"

MODULE_NAMES: Final = 0
# The other subsections of the name section, in order.
NAME_SUBSECTIONS: Final = {
    1: Space.FUNC, 2: Space.LOCAL, 3: Space.LABEL, 4: Space.TYPE, 5: Space.TABLE, 6: Space.MEMORY,
    7: Space.GLOBAL, 8: Space.ELEM, 9: Space.DATA, 10: Space.FIELD, 11: Space.TAG,
}  # fmt: skip
# These come last, and name the parameters of a type or a tag. An import's count as its locals.
PARAM_SUBSECTIONS: Final = {12: Space.TYPE, 13: Space.TAG}

REC_GROUP: Final = 0x4E
SUB_FINAL: Final = 0x4F
SUB_OPEN: Final = 0x50
DESCRIBES: Final = 0x4C
DESCRIPTOR: Final = 0x4D
CONT_TYPE: Final = 0x5D
ARRAY_TYPE: Final = 0x5E
STRUCT_TYPE: Final = 0x5F
FUNC_TYPE: Final = 0x60
SHARED: Final = 0x65  # before a heap type or a definition
EXACT: Final = 0x62  # before the index of a heap type
EXACT_FUNC: Final = 0x20  # a kind of import
EMPTY_BLOCK: Final = 0x40
TABLE_WITH_INIT: Final = 0x40
MEMARG_HAS_ORDERING: Final = 0x10
MEMARG_HAS_ARRAY: Final = 0x20
MEMARG_HAS_MEMORY: Final = 0x40
ACQUIRE_RELEASE_ORDER: Final = 1
GLOBAL_SHARED: Final = 2

# In place of an import's kind, after an empty name.
IMPORT_GROUP: Final = 0x7F
IMPORT_GROUP_OF_ONE_TYPE: Final = 0x7E

LIMITS_HAVE_MAXIMUM: Final = 1
LIMITS_SHARED: Final = 2
LIMITS_64: Final = 4
LIMITS_HAVE_PAGE_SIZE: Final = 8

SEGMENT_NOT_ACTIVE: Final = 1
SEGMENT_HAS_INDEX: Final = 2  # together with SEGMENT_NOT_ACTIVE: declared
SEGMENT_HAS_EXPRESSIONS: Final = 4

CATCH_WITH_REF: Final = 1
CATCH_ANY_TAG: Final = 2
ON_LABEL: Final = 0
ON_SWITCH: Final = 1
CAST_SOURCE_NULLABLE: Final = 1
CAST_TARGET_NULLABLE: Final = 2
