"""Which file an import's module name means."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Final, NamedTuple

from wat_lsp.binary.format import MAGIC, VERSION
from wat_lsp.component.detection import first_keyword
from wat_lsp.text.buffer import Buffer
from wat_lsp.text.fields import FIELD_KEYWORDS
from wat_lsp.wasm import wasi

# The hosts that we know. Only `[modules]` can put a file in the place of one.
_HOSTS: Final = frozenset([*wasi.MODULES, "Math", "spectest"])
# A name that is one file's on every platform, and leads out of no folder.
_PLAIN_NAME: Final = re.compile(r'(?!\.)[^\x00-\x1f\x7f/\\:*?"<>|]{1,200}')


class ModuleFile(NamedTuple):
    """The file that a module name stands for. It may not exist."""

    name: str
    path: Path  # absolute
    is_listed: bool  # in `[modules]`. Otherwise the host may well supply another module.


class NotAModule(Exception):
    """A file cannot serve as a module. The message quotes nothing of it: it may be anything."""

    def __init__(self, file: ModuleFile, reason: str) -> None:
        super().__init__(file, reason)
        self.file, self.reason = file, reason

    def __str__(self) -> str:
        return f"`[modules]` in wat-lsp.toml names {self.file.path.name}, which {self.reason}"


def module_file(name: str, importer: Path, listed: Mapping[str, Path]) -> ModuleFile | None:
    """Returns where to look for the module that a file imports from, or None for the host's.

    `importer` is absolute.
    """
    if name in listed:
        return ModuleFile(name, listed[name], True)
    if name in _HOSTS or not _PLAIN_NAME.fullmatch(name):
        return None
    beside = importer.with_name(f"{name}.wat")
    return None if beside == importer else ModuleFile(name, beside, False)


def is_module(content: Buffer | str | bytes) -> bool:
    """Returns whether a text or a binary starts as a core module does. It may have errors."""
    if isinstance(content, bytes):
        return content.startswith(MAGIC + VERSION)
    return first_keyword(content) in (None, "module", *FIELD_KEYWORDS)


def absolute(path: Path) -> Path:
    """Returns the spelling by which a path is known. It keeps symbolic links, as editors do."""
    return Path(os.path.abspath(path))


def real_path(path: Path) -> Path:
    """Returns where symbolic links lead, by which two paths are known to be of one file."""
    return Path(os.path.realpath(path))
