"""A build that leads back to its text: by DWARF for Wasmtime, by a source map for browsers."""

import os
import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Final, NamedTuple
from urllib.parse import quote

from wat_lsp.binary.encoder import encode_name
from wat_lsp.binary.format import URL_SECTION
from wat_lsp.binary.offsets import body_extents, code_as_written, code_section
from wat_lsp.binary.write_dwarf import Subprogram, encode_dwarf
from wat_lsp.binary.write_source_map import Place, encode_source_map
from wat_lsp.binary.writer import Encoded, encode_custom
from wat_lsp.system.sharing import map_functions
from wat_lsp.text.lines import LineIndex
from wat_lsp.views.function_names import function_names
from wat_lsp.views.origins import Origins, Unstated
from wat_lsp.wasm.module import Module

_TWO_UNITS: Final = re.compile("[\U00010000-\U0010ffff]")  # in UTF-16


class _Function(NamedTuple):
    func_index: int
    # In the binary and in the text: first of the function itself, then of each instruction.
    offsets: Sequence[int]
    places: Sequence[int]
    lines: Sequence[int]
    columns: Sequence[int]
    end: int


def debug_sections(
    module: Module, encoded: Encoded, text: str, source: Path, dwarf: bool, map_path: Path | None
) -> tuple[bytes, bytes]:
    """Returns the sections to append to a binary, and its source map. The code stays in place."""
    functions = _functions(module, encoded, LineIndex(text))
    sections: dict[str, bytes] = {}
    source_map = b""
    if dwarf and functions:
        subprograms = _subprograms(module, functions, code_section(encoded).position)
        folder = source.parent if source.is_absolute() else Path.cwd()
        path = source.name if source.is_absolute() else str(source)
        sections = encode_dwarf(str(folder), path, subprograms)
    if map_path is not None:
        sections[URL_SECTION] = encode_name(quote(os.fsencode(map_path.name)))
        source_url = _url(source, map_path.parent)
        source_map = encode_source_map(
            source_url, text, _mapped_places(functions, text, source_url)
        )
    added = [encode_custom(name, content) for name, content in sections.items()]
    return b"".join(added), source_map


def _functions(module: Module, encoded: Encoded, line_index: LineIndex) -> list[_Function]:
    extents = body_extents(encoded)

    def placed(index: int) -> _Function:
        func = module.funcs[index]
        instrs, body = code_as_written(func, encoded, extents[index])
        origin = func.span.origin.offset
        places = [func.span.start, *[origin + instr.start for instr in instrs]]
        lines, columns = zip(*map(line_index.position, places), strict=True)
        offsets = array("i", [body.start, *body.instrs])
        return _Function(
            index, offsets, array("i", places), array("i", lines), array("i", columns), body.end
        )

    return [function for _, function in map_functions(module, placed)]


def _subprograms(module: Module, functions: list[_Function], section: int) -> list[Subprogram]:
    names = function_names(module, as_written=False)
    subprograms: list[Subprogram] = []
    for index, offsets, _, lines, columns, end in functions:
        addresses = array("i", [offset - section for offset in offsets])
        subprograms.append(Subprogram(names[index], addresses, lines, columns, end - section))
    return subprograms


def _mapped_places(
    functions: list[_Function], text: str, url: str
) -> Iterator[tuple[int, Place | None]]:
    origins = Origins(text)
    wide = [found.start() for found in _TWO_UNITS.finditer(text)]
    for _, offsets, places, lines, columns, _ in functions:
        for offset, place, line, column in zip(offsets, places, lines, columns, strict=True):
            if not isinstance(origin := origins.at(place), Unstated):
                yield offset, origin
                continue
            if wide:
                column += bisect_left(wide, place) - bisect_left(wide, place - column)
            yield offset, (url, line, column)


def _url(source: Path, folder: Path) -> str:
    try:
        return quote(os.fsencode(Path(os.path.relpath(source, folder)).as_posix()))
    except ValueError:  # they are on two drives
        return source.absolute().as_uri()
