"""Completes the two strings of an import, from WASI or another file, and writes the rest of it."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Final

from wat_lsp.analysis.exporter import LinkedModule
from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.ide.completion.cursor import EditorCursor
from wat_lsp.ide.completion.entry import FITS, IMPORT, MAY_FIT, MISFITS, Completion
from wat_lsp.ide.completion.visible_names import MOST_NAMES
from wat_lsp.ide.hover.exports import exported_declaration
from wat_lsp.ide.hover.markdown import plain_text
from wat_lsp.ide.navigation.exports import Exported, first_export
from wat_lsp.ide.navigation.items import item_type
from wat_lsp.ide.navigation.symbols import name_pattern
from wat_lsp.ide.rewriting.import_types import ImportTypes
from wat_lsp.syntax.edits import line_start
from wat_lsp.syntax.source import Source
from wat_lsp.syntax.style import indentation_of
from wat_lsp.syntax.tree import read_nodes
from wat_lsp.text.keywords import ITEM_KEYWORDS
from wat_lsp.text.literals import BadString, string_bytes
from wat_lsp.text.scanner import Token
from wat_lsp.wasm.linking import Matcher
from wat_lsp.wasm.spaces import SPACE_KEYWORDS, IndexSpace, Space
from wat_lsp.wasm.spelling import fresh_name, spell_id, spell_string
from wat_lsp.wasm.wasi import FUNCTIONS, MODULES, PREVIEW_1
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.document import Document
from wat_lsp.workspace.files import stamp_of

_NAME: Final = r'[^\s"();\\]*'
_REST_OF_NAME: Final = re.compile(rf'{_NAME}"(?![\w$])|\w*')
_LOOK_AHEAD: Final = 1_000
# Before a module is named, the exports of all are offered, as far as these bytes of files go.
_MOST_READ: Final = 300_000


def import_entries(
    document: Document, analysis: Analysis, field: Field, cursor: EditorCursor
) -> tuple[int, list[Completion]] | None:
    """Returns the end of the text to replace in an import's string, and the entries."""
    if not re.fullmatch(f'"{_NAME}', cursor.typed):
        return None
    group = cursor.lists[0].children[1:2] if cursor.keyword() == "item" else []
    written = [*group, *cursor.before]
    if len(written) > 1 or cursor.keyword(2) not in ("", "import", *ITEM_KEYWORDS):
        return None
    completer = _ImportCompleter(document, analysis, field, cursor)
    if not written:
        return completer.end, [*completer.modules(), *islice(completer.imports(), MOST_NAMES)]
    try:
        module = string_bytes(cursor.text, written[0].start, written[0].end).decode()
    except (BadString, UnicodeDecodeError):
        return None
    return completer.end, list(islice(completer.exports(module, ""), MOST_NAMES))


class _ImportCompleter:
    def __init__(
        self, document: Document, analysis: Analysis, field: Field, cursor: EditorCursor
    ) -> None:
        self._document = document
        self._analysis = analysis
        self._field = field
        self._cursor = cursor
        self._pattern = name_pattern(cursor.typed[1:])
        is_core = document.kind is not Kind.COMPONENT and not document.core_module_at(cursor.offset)
        self._files = document.links.module_files() if is_core else []
        # The keyword of the item that the import is written inside, if it is.
        self._inside = cursor.keyword(2) if cursor.keyword(2) in ITEM_KEYWORDS else ""
        rest = _REST_OF_NAME.match(cursor.text, cursor.offset)
        self.end = rest.end() if rest else cursor.offset
        self._following = _following(cursor, self.end)
        # The type goes between the import's `)` and the item's, so the first is written again.
        is_closed = self._following == [")", ")"] and cursor.text.startswith(")", self.end)
        self._closer = ")" if self._inside and is_closed else ""
        if self._closer:
            self.end += 1
            del self._following[0]

    def modules(self) -> Iterator[Completion]:
        described = {PREVIEW_1: "WASI preview 1"} if self._inside in ("", "func") else {}
        described |= {file.name: file.path.name for file in self._files}
        for name, what in described.items():
            if self._pattern.match(name):
                label = spell_string(name)
                yield Completion(label, IMPORT, FITS, "", what, text=label + self._closer)

    def imports(self) -> Iterator[Completion]:
        """Yields the exports of every module, each with its module's name."""
        if self._following[:1] == ['"']:
            return
        used = {entry.module for entry in self._analysis.module.imports}
        room = _MOST_READ
        for file in sorted(self._files, key=lambda file: file.name not in used):
            stamp = None if file.name in used else stamp_of(file.path)
            if stamp is None or stamp.size <= room:
                room -= stamp.size if stamp else 0
                yield from self.exports(file.name, spell_string(file.name) + " ")
        if all(file.name != PREVIEW_1 for file in self._files):
            yield from self.exports(PREVIEW_1, f'"{PREVIEW_1}" ')

    def exports(self, module: str, prefix: str) -> list[Completion]:
        """Returns one module's exports. `prefix` is written before each."""
        if linked := self._document.linked_module(module, self._cursor.offset):
            with Matcher() as matcher:
                return list(islice(self._of_file(module, linked, prefix, matcher), MOST_NAMES))
        is_wasi = module in MODULES and self._inside in ("", "func")
        return [
            Completion(
                f'"{name}"',
                IMPORT,
                MAY_FIT,
                " ".join(function.param_names),
                function.description,
                text=f'{prefix}"{name}"'
                + self._rest(Space.FUNC, name, function.signature.clauses()),
            )
            for name, function in (FUNCTIONS.items() if is_wasi else ())
            if self._pattern.match(name)
        ]

    def _of_file(
        self, module: str, linked: LinkedModule, prefix: str, matcher: Matcher
    ) -> Iterator[Completion]:
        exporter, analysis = linked.exporter, self._analysis
        if exporter is None:
            return
        source = Source(analysis.text, indentation_of(analysis.text))
        types = ImportTypes(source, analysis, self._field, exporter, matcher)
        others = (one for one in analysis.module.imports if one.span.origin is not self._field)
        imported = {one.name for one in others if one.module == module}
        typed = self._cursor.typed[1:]
        for name in sorted(
            filter(self._pattern.match, exporter.exports), key=lambda one: typed not in one
        ):
            exported = Exported.of(exporter, name)
            if exported is None or self._inside not in ("", SPACE_KEYWORDS[exported.export.space]):
                continue
            space, label = exported.export.space, spell_string(name)
            type = types.of(exported.export)
            rest = self._rest(space, name, type.clauses) if type else self._closer
            detail = item_type(exporter.module, *exported.item)
            yield Completion(
                label,
                space,
                MISFITS if name in imported else FITS,
                f"{detail} in {linked.title}" if prefix else detail,
                plain_text(exported_declaration(first_export(self._document, exported))),
                text=prefix + label + rest,
                other_edits=type.definitions if type and rest != self._closer else [],
            )

    def _rest(self, space: IndexSpace, name: str, clauses: str) -> str:
        """Writes what is missing after the name, and keeps a `)` that is there."""
        following, clauses = self._following, clauses and f" {clauses}"
        if not self._inside:
            if following[:1] == ["("]:
                return ""
            own = fresh_name(name or "import", self._analysis.scope.spaces[space].indices)
            item = f" ({SPACE_KEYWORDS[space]} {spell_id(own)}{clauses})"
            return item if following[:1] == [")"] else item + ")"
        if not following:
            return f"){clauses})"
        if following == [")"]:
            return f"){clauses}"
        # The first `)` that is there then closes the last clause.
        return f"){clauses[:-1]}" if following == [")", ")"] and clauses.endswith(")") else ""


def _following(cursor: EditorCursor, end: int) -> list[str]:
    """Returns the first character of each of the next tokens that belong to this field."""
    text = cursor.text
    start = cursor.lists[-1 if cursor.keyword() == "item" else 0].start
    column = start - line_start(text, start)
    found = []
    for node in read_nodes(text, end, min(end + _LOOK_AHEAD, len(text)))[:2]:
        line = line_start(text, node.start)
        # On a later line, only the indentation tells this field's parts from the next field.
        least_column = column if node.kind == Token.CLOSE else column + 1
        if line > end and node.start - line < least_column:
            break
        found.append(text[node.start])
    return found
