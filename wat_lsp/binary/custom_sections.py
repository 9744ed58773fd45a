"""Says which custom sections depend on how the rest of a binary is laid out."""

from typing import Final

from wat_lsp.binary import format

LINKING_SECTION: Final = "linking"


def holds_code_offsets(name: str) -> bool:
    """Returns whether a section describes code by its offsets: DWARF, a source map or hints."""
    return name in (format.URL_SECTION, "external_debug_info") or name.startswith(
        (".debug_", "metadata.code.")
    )


def holds_relocations(name: str) -> bool:
    """Returns whether a section tells a linker which bytes of an object file to patch."""
    return name.startswith("reloc.")


def holds_indices(name: str) -> bool:
    """Returns whether a section refers to items by their indices, which optimizing changes."""
    return name in (format.NAME_SECTION, LINKING_SECTION)
