"""Builds the binary that a user asks for, with only those custom sections that still fit it."""

from pathlib import Path
from typing import Final, NamedTuple

from wat_lsp.binary.custom_sections import LINKING_SECTION, holds_code_offsets, holds_relocations
from wat_lsp.binary.format import NAME_SECTION
from wat_lsp.binary.offsets import code_section, read_sections
from wat_lsp.binary.writer import Encoded, encode_module
from wat_lsp.system.progress import Progress
from wat_lsp.views.compile import Compiled, compile
from wat_lsp.views.level import Level
from wat_lsp.views.refusals import NoSubject
from wat_lsp.views.stored import BinaryFile
from wat_lsp.views.subject import Subject

_OBJECT_FILE: Final = (
    "this is an object file, and its relocations would not fit the new binary; "
    "link it first, with `wasm-ld`"
)


class DebugOptions(NamedTuple):
    source: Path
    dwarf: bool  # which comes with names
    source_map: Path | None  # where it will be written, which is beside the binary


class Built(NamedTuple):
    binary: bytes
    source_map: bytes
    warnings: list[str]
    declarations: bytes = b""  # for TypeScript


def build(
    subject: Subject,
    level: Level,
    progress: Progress,
    text: str,
    debug: DebugOptions,
    names: bool = False,
    skipped: frozenset[str] = frozenset(),
    dts: bool = False,
) -> tuple[Built, Compiled]:
    """Builds a valid module. Raises NoSubject for an object file that would be damaged.

    A binary keeps its names, unless it is optimized for size. `text` is the source, if it is text.
    """
    original = subject.stored.data if isinstance(subject.stored, BinaryFile) else None
    given = [custom.name for custom in subject.module().customs]
    has_relocations = any(map(holds_relocations, given))
    if level is Level.FULL and (has_relocations or LINKING_SECTION in given):
        raise NoSubject(_OBJECT_FILE)
    declared = _declarations(subject) if dts else b""  # before optimizing uses the module up
    names = names or debug.dwarf or (original is not None and level is not Level.FULL)
    compiled = compile(subject, level, progress, names, skipped)
    encoded = compiled.encoded
    if has_relocations and encoded.data != original:
        raise NoSubject(_OBJECT_FILE)

    warnings = list(compiled.warnings)
    stale = [name for name in given if holds_code_offsets(name)]
    if stale and (compiled.optimized_module or not _has_same_code(encoded, original)):
        module = compiled.module()
        kept = [custom for custom in module.customs if custom.name not in stale]
        if len(kept) < len(module.customs):
            again = encode_module(module, False, names, kept, encoded.bodies)
            encoded = encoded._replace(data=again.data, sections=again.sections)
        warnings.append(f"dropped what describes the code of another binary: {_listed(stale)}")
    if not names and original is not None and _has_names(original):
        warnings.append("dropped the names, to save their bytes; --names keeps them")

    sections = source_map = b""
    if debug.dwarf or debug.source_map:
        from wat_lsp.views.debug_info import debug_sections  # few builds ask for them

        sections, source_map = debug_sections(compiled.module(), encoded, text, *debug)
    return Built(encoded.data + sections, source_map, warnings, declared), compiled


def _declarations(subject: Subject) -> bytes:
    from wat_lsp.views.typescript import declarations  # few builds ask for them

    return declarations(subject.stored).encode()


def _has_same_code(encoded: Encoded, original: bytes | None) -> bool:
    """Returns whether every instruction has the bytes and the offset that it had before."""
    if original is None:
        return False
    end = code_section(encoded).end if encoded.functions else 0
    return encoded.data[:end] == original[:end]


def _has_names(binary: bytes) -> bool:
    return any(name == f"custom {NAME_SECTION}" for name, _ in read_sections(binary))


def _listed(sections: list[str]) -> str:
    kinds = ["DWARF" if name.startswith(".debug_") else f"`{name}`" for name in sections]
    return ", ".join(dict.fromkeys(kinds))
