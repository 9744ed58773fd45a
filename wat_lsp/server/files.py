"""A document that the client has open.

pygls's own document takes form feeds for line ends, and reads all its text for each position.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Final

from lsprotocol import types

from wat_lsp.server.cache import FileCache
from wat_lsp.server.positions import Encoding, Positions
from wat_lsp.server.view_files import is_view
from wat_lsp.system.paths import path_of
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.settings import Settings
from wat_lsp.workspace.workspace import Workspace

_BINARY_URI: Final = re.compile(r"^wat-lsp-binary:|\.wasm$", re.IGNORECASE)


class OpenFile:
    def __init__(
        self,
        item: types.TextDocumentItem,
        workspace: Workspace,
        settings: Settings,
        encoding: Encoding,
    ) -> None:
        self._workspace = workspace
        self.uri = item.uri
        self.path = path = path_of(item.uri)
        self.folder = path.parent if path else None
        self.stem = path.stem[:50] if path else "untitled"  # for the names of its views
        # One function's StackIR is no module, and checking it would only give noise.
        self.is_view = path is not None and is_view(path)
        # No edit is offered for it. An editor may open a binary's text before it has it printed.
        self.is_read_only = self.is_view or _BINARY_URI.search(item.uri) is not None
        self.version = item.version
        self.settings = settings
        self.encoding = encoding
        kind = Kind.SCRIPT if item.language_id == "wast" else Kind.of_name(item.uri)
        self.document = workspace.open(path, item.text, kind, self.settings.check_options())
        # Counts changes to the text or the settings, and closing. `version` is the client's count.
        self.revision = 0
        self.cache = FileCache()
        # Each is called once, at the next revision.
        self.on_change: set[Callable[[], object]] = set()

    @property
    def too_large(self) -> bool:
        return self.document.is_too_large

    @property
    def positions(self) -> Positions:
        if self.cache.positions is None:
            self.cache.positions = Positions(self.document.lines, self.encoding)
        return self.cache.positions

    def offset(self, position: types.Position) -> int:
        return self.positions.offset(position.line, position.character)

    def offsets(self, range: types.Range) -> tuple[int, int]:
        start, end = sorted((self.offset(range.start), self.offset(range.end)))
        return start, end

    def position(self, offset: int) -> types.Position:
        return types.Position(*self.positions.position(offset))

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def apply(self, change: types.TextDocumentContentChangeEvent) -> None:
        if isinstance(change, types.TextDocumentContentChangePartial):
            start, end = self.offsets(change.range)
        else:
            start, end = 0, self.document.length
        self.invalidate()
        self.document.edit(start, end, change.text)

    def configure(self, settings: Settings) -> None:
        old, self.settings = self.settings, settings
        self.invalidate()
        if (old.features, old.lints) != (settings.features, settings.lints):
            self.reset()
        elif old.modules != settings.modules:
            self.document.relink()

    def reset(self) -> None:
        """Forgets all analysis, and keeps the text."""
        old, options = self.document, self.settings.check_options()
        self._workspace.close(old)
        self.document = self._workspace.open(self.path, old.text, old.kind, options)

    def close(self) -> None:
        self.invalidate()
        self._workspace.close(self.document)

    def invalidate(self) -> None:
        self.revision += 1
        self.cache = FileCache()
        while self.on_change:
            self.on_change.pop()()
