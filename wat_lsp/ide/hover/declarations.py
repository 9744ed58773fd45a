"""Hovers on names and indices: the declaration as written, with its comments."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Final

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.diagnostics.wording import count
from wat_lsp.ide.hover.markdown import code, code_block, excerpt, paragraphs
from wat_lsp.ide.navigation.items import field_extent, list_around, previous_start
from wat_lsp.printing.demangling import demangled
from wat_lsp.syntax.edits import LINE_BREAK, line_start
from wat_lsp.syntax.remarks import starts_line
from wat_lsp.syntax.tree import Tree
from wat_lsp.wasm.module import Data, Func, Memory, Module, Tag
from wat_lsp.wasm.source import NOWHERE, Span
from wat_lsp.wasm.spaces import SPACE_NOUNS, IndexSpace, Space
from wat_lsp.wasm.spelling import spell_id, spell_string

if TYPE_CHECKING:
    from wat_lsp.wasm.wasi import WasiFunction

_MOST_LINES: Final = 12
_MOST_COMMENT_LINES: Final = 30
_WIDEST_NAME: Final = 600
_REACH: Final = 4000  # how much is read of a declaration, and of the comment beside it


def describe_item(analysis: Analysis, space: IndexSpace, index: int) -> str:
    field = analysis.field_of(space, index)
    facts = ", ".join(
        [f"{SPACE_NOUNS[space].capitalize()} {index}", *_facts(analysis, space, index)]
    )
    if field is None:
        if space != Space.TYPE or index >= len(analysis.module.types):
            return ""
        declaration = code_block(f"(type {analysis.module.types[index]})")
        return paragraphs(declaration, f"{facts}, defined by an inline signature")
    source_name = _demangled_name(analysis.module, space, index)
    wasi = wasi_function(analysis.module, index) if space == Space.FUNC else None
    about = describe_wasi(wasi) if wasi else ""
    return paragraphs(source_name, written_item(analysis, space, index), facts, about)


def written_item(analysis: Analysis, space: IndexSpace, index: int) -> str:
    """Shows the declaration of an item that a field declares, with its comments."""
    field, text = analysis.field_of(space, index), analysis.text
    assert field is not None
    if field.keyword != "rec" and field.space != Space.NONE:
        return written_field(analysis, field)
    start, end = list_around(text, _member_span(analysis.module, space, index), field)
    return with_comments(text, field.offset, start, end, text[start : min(end, start + _REACH)])


def written_field(analysis: Analysis, field: Field) -> str:
    """Shows a field with its comments, and without a function's body."""
    text, floor = analysis.text, previous_start(analysis, field)
    if field.body_start >= 0:
        start, end = field.offset, _header_end(text, field)
        return with_comments(text, floor, start, end, text[start:end] + ")")
    start, end = field_extent(text, field)
    return with_comments(text, floor, start, end, text[start : min(end, start + _REACH)])


def describe_definition(analysis: Analysis, field: Field) -> str:
    """Describes a function where it is defined.

    Its header and comment are in sight there, so one line of them leaves room for what it becomes.
    """
    text, signature = analysis.text, analysis.module.funcs[field.index].type.signature
    first, *rest = LINE_BREAK.split(text[field.offset : _header_end(text, field)])
    return paragraphs(
        _demangled_name(analysis.module, Space.FUNC, field.index),
        code_block(excerpt([first + (" …" if rest else ")")], 1)),
        f"Function {field.index}, {code(excerpt([str(signature)], 1))}",
    )


def wasi_function(module: Module, index: int) -> WasiFunction | None:
    if not (0 <= index < len(module.funcs) and module.funcs[index].imported):
        return None
    from wat_lsp.wasm.wasi import imported_as

    return imported_as(module, index)


def describe_wasi(function: WasiFunction) -> str:
    signature = "\n  ".join([f"(func ${function.name}", *function.named_clauses()]) + ")"
    return paragraphs(f"In WASI preview 1: {function.description}", code_block(signature))


def describe_local(analysis: Analysis, field: Field, index: int) -> str:
    if field.body_start < 0:
        return ""
    body = analysis.function(field.index).body
    params = analysis.module.funcs[field.index].type.signature.params
    types = [*params, *body.locals]
    if len(types) != len(body.local_spans):  # the signature is broken
        return ""
    keyword, noun = ("param", "Parameter") if index < len(params) else ("local", "Local")
    name = body.local_names.get(index, "")
    declaration = _member(analysis, keyword, name, types[index], body.local_spans[index])
    return paragraphs(declaration, f"{noun} {index}")


def describe_field(analysis: Analysis, owner: int, index: int) -> str:
    types = analysis.module.types
    if not (0 <= owner < len(types) and index < len(types[owner].fields)):
        return ""
    member = types[owner].fields[index]
    declaration = _member(analysis, "field", member.name, member, member.span)
    return paragraphs(declaration, f"Field {index} of type {code(types[owner].spell())}")


def with_comments(text: str, floor: int, start: int, end: int, declaration: str) -> str:
    """Shows `declaration` with the comments about `text[start:end]`, if that starts its line.

    `floor` is the start of any earlier token.
    """
    lines = LINE_BREAK.split(declaration)
    if not starts_line(text, start):
        return code_block(excerpt(lines, _MOST_LINES))
    indent = text[line_start(text, start) : start].lstrip("\ufeff")
    lines[1:] = [line.removeprefix(indent) for line in lines[1:]]
    tree = Tree(text, start, min(end + _REACH, len(text)), floor=floor)
    above = [
        LINE_BREAK.sub("\n", text[line_start(text, one.start) : one.start] + one.text)
        if starts_line(text, one.start)
        else one.text
        for one in tree.leading(start)
        if not one.is_annotation
    ]
    comment = textwrap.dedent("\n".join(above).lstrip("\ufeff")).splitlines()
    if end - start <= _REACH:
        beside = [one.text for one in tree.trailing(start, end) if one.is_line_comment]
        under = "\n" + " " * (len(lines[-1]) + 1)
        lines[-1:] = f"{lines[-1]} {under.join(beside)}".rstrip().split("\n")
    shown = [excerpt(comment, _MOST_COMMENT_LINES), excerpt(lines, _MOST_LINES)]
    return code_block("\n".join(filter(None, shown)))


def _member(analysis: Analysis, keyword: str, name: str, type: object, span: Span) -> str:
    declaration = f"({keyword} {spell_id(name) + ' ' if name else ''}{type})"
    field = None if span is NOWHERE else analysis.field_at(span.start)
    if field is None:
        return code_block(declaration)
    start, end = list_around(analysis.text, span, field)
    return with_comments(analysis.text, field.offset, start, end, declaration)


def _member_span(module: Module, space: IndexSpace, index: int) -> Span:
    """Returns a place in the list that declares one member of a group of types or imports."""
    if space == Space.TYPE:
        return module.types[index].span
    entry = next((one for one in module.imports if (one.space, one.index) == (space, index)), None)
    return (entry or module.items(space)[index]).span


def _header_end(text: str, field: Field) -> int:
    """Returns the end of a function's signature, which is before any comment on its body."""
    return Tree(text, field.offset, field.offset + min(field.body_start, _REACH)).nodes[0].end


def _demangled_name(module: Module, space: IndexSpace, index: int) -> str:
    name = "" if space == Space.TYPE else demangled(module.items(space)[index].name)
    return name and code(excerpt([name], 1, _WIDEST_NAME))


def _facts(analysis: Analysis, space: IndexSpace, index: int) -> list[str]:
    module = analysis.module
    if space == Space.TYPE:
        function = module.types[index].function if index < len(module.types) else None
        return [code(excerpt([str(function.signature)], 1))] if function else []
    item = module.items(space)[index]
    facts = []
    if isinstance(item, Func | Tag):
        facts.append(code(excerpt([str(item.type.signature)], 1)))
    elif isinstance(item, Data):
        from wat_lsp.ide.hover.addresses import segment_range

        facts += filter(None, [count(len(item.content), "byte"), segment_range(module, index)])
    elif isinstance(item, Memory):
        facts.append(f"{item.initial_bytes:,} bytes at first")
    names = [e.name for e in module.exports if e.space == space and e.index == index]
    if names:
        facts.append("exported as " + code(excerpt([" ".join(map(spell_string, names))], 1)))
    return facts
