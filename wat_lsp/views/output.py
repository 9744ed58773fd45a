"""Where a build may be written."""

import os
from pathlib import Path
from typing import Final

from wat_lsp.binary.format import MAGIC

DECLARATIONS_HEADER: Final = "// Written by `wat-lsp build --dts`, which replaces this file."


def would_lose_work(output: Path) -> bool:
    """Returns whether `output` holds something that no build wrote, such as a source."""
    if os.path.realpath(output).lower().endswith(".wasm") or not os.path.isfile(output):
        return False
    try:
        with output.open("rb") as file:
            return file.read(len(MAGIC)) not in (b"", MAGIC)
    except OSError:
        return True


def source_map_path(output: Path) -> Path:
    return Path(f"{output}.map")


def would_lose_map(path: Path) -> bool:
    """Returns whether `path` holds something other than a source map, such as a linker's map."""
    if not os.path.isfile(path) or not os.path.getsize(path):
        return False
    import json  # few builds write a map

    try:
        return "mappings" not in json.loads(path.read_bytes())
    except (OSError, ValueError, TypeError, RecursionError):
        return True


def declarations_path(output: Path) -> Path:
    return Path(f"{os.path.splitext(output)[0]}.d.ts")


def would_lose_declarations(path: Path) -> bool:
    """Returns whether `path` holds something that no build wrote, such as a script's own types."""
    if not os.path.isfile(path) or not os.path.getsize(path):
        return False
    try:
        return not path.read_text("utf-8-sig", "replace").startswith(DECLARATIONS_HEADER)
    except OSError:
        return True
