"""The outline of a document, and the search for symbols by name."""

import re
from collections.abc import Sequence
from typing import Final, NamedTuple

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.ide.navigation.items import (
    field_extent,
    is_deprecated,
    item_name,
    item_type,
    list_around,
    locals_of,
    outside_names,
)
from wat_lsp.ide.navigation.landmarks import Nested, landmarks
from wat_lsp.printing.demangling import demangled, readable_id
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.spaces import SPACE_KEYWORDS, IndexSpace, Space
from wat_lsp.wasm.spelling import spell_id
from wat_lsp.wasm.types import STRUCT
from wat_lsp.workspace.document import Document

MODULE: Final = -1  # stands where an index space would


class Symbol(NamedTuple):
    """An entry of the outline. `extent` is its definition, and `token` its name or keyword."""

    name: str
    space: IndexSpace
    detail: str
    extent: tuple[int, int]
    token: tuple[int, int]
    children: Sequence["Symbol"] = ()
    deprecated: bool = False
    mangled: str = ""  # its identifier, if `name` is that demangled


def document_symbols(document: Document, with_members: bool = True) -> list[Symbol]:
    """Returns the modules' outlines. Members are named locals, landmarks and struct fields."""
    return [
        symbol
        for analysis in document.analyses()
        for symbol in module_symbols(analysis, with_members)
    ]


def name_pattern(query: str) -> re.Pattern[str]:
    """Matches what has the query's characters in order, as editors filter."""
    return re.compile("".join(f"[^{c}]*+{c}" for c in map(re.escape, query)), re.IGNORECASE)


class ItemSymbols:
    """Makes the symbols of one module's items."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._outside_names = outside_names(analysis.module)

    def of(self, space: IndexSpace, index: int) -> Symbol:
        """Returns the symbol of an item that a field declares."""
        analysis = self._analysis
        text, module = analysis.text, analysis.module
        field = analysis.field_of(space, index)
        assert field is not None
        span = analysis.scope.spaces[space].spans[index]
        is_whole_field = field.space == space and field.keyword != "rec"
        extent = field_extent(text, field) if is_whole_field else list_around(text, span, field)
        name = item_name(module, space, index)
        quoted = self._outside_names.get((space, index), "")
        outside = demangled(quoted[1:-1]) or quoted
        return Symbol(
            readable_id(name) if name else f"{SPACE_KEYWORDS[space]} {index} {outside}".rstrip(),
            space,
            item_type(module, space, index),
            (extent[0], max(extent[1], span.end)),
            (span.start, span.end),
            deprecated=is_deprecated(analysis, field),
            mangled=spell_id(name) if demangled(name) else "",
        )


def module_symbols(analysis: Analysis, with_members: bool) -> list[Symbol]:
    items = ItemSymbols(analysis)
    symbols: list[Symbol] = []
    for field in analysis.fields:
        for declared in field.declared or []:
            symbol = items.of(declared.space, declared.index)
            if with_members:
                members = _members(analysis, field, declared.space, declared.index)
                symbol = symbol._replace(children=members)
            symbols.append(symbol)
    header = next((field for field in analysis.fields[:2] if field.keyword == "module"), None)
    if header is None:
        return symbols
    name = analysis.module.name
    last = analysis.fields[-1]
    end = last.offset + len(analysis.text[last.offset : last.end].rstrip())
    keyword = analysis.text.index("module", header.offset)
    token = (keyword, keyword + len("module"))
    title = f"module {spell_id(name)}" if name else "module"
    return [Symbol(title, MODULE, "", (header.offset, end), token, symbols)]


def _landmark(nested: Nested, base: int) -> Symbol:
    name, detail, start, end, token_start, token_end = nested.landmark
    children = [_landmark(child, base) for child in nested.children]
    token = (base + token_start, base + token_end)
    return Symbol(name, Space.LABEL, detail, (base + start, base + end), token, children)


def _members(analysis: Analysis, field: Field, space: IndexSpace, index: int) -> list[Symbol]:
    def member(name: str, space: IndexSpace, type: object, span: Span) -> Symbol:
        token = (span.start, span.end)
        extent = list_around(analysis.text, span, field) if name[0] == "$" else token
        return Symbol(name, space, str(type), extent, token)

    if space == Space.FUNC:
        named = [local for local in locals_of(analysis, field) if local.name]
        found = [member(spell_id(one.name), Space.LOCAL, one.type, one.span) for one in named]
        return found + [_landmark(one, field.offset) for one in landmarks(analysis, field)]
    if space != Space.TYPE or analysis.module.types[index].kind is not STRUCT:
        return []
    return [
        member(spell_id(one.name) if one.name else f"field {number}", Space.FIELD, one, one.span)
        for number, one in enumerate(analysis.module.types[index].fields)
    ]
