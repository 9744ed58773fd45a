"""The parts of a URI, and paths as text that a client can decode."""

import re
from pathlib import Path
from urllib.parse import unquote

from wat_lsp.system.paths import path_of


def folder_of(uri: str) -> Path | None:
    path = path_of(uri)
    return path.parent if path else None


def name_of(uri: str) -> str:
    """Returns the last segment of the path, under any scheme."""
    return unquote(re.split("[?#]", uri)[0].rpartition("/")[2])


def legible(text: str) -> str:
    """Returns text that a client can decode.

    A byte of a path that is not UTF-8 would be a lone surrogate, which JSON readers reject.
    """
    return re.sub("[\ud800-\udfff]", "\ufffd", text)
