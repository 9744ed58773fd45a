"""What the editor features say about a module's items, and where those are written."""

import re
from typing import Final

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.analysis.recut import position_at
from wat_lsp.diagnostics.wording import count
from wat_lsp.syntax.remarks import Side, remarks_before
from wat_lsp.text.body_parser import read_locals
from wat_lsp.text.reader import Reader
from wat_lsp.text.references import Reference
from wat_lsp.text.trivia import list_end, shadow
from wat_lsp.wasm.module import Data, Elem, Func, Global, Memory, Module, Table, Tag
from wat_lsp.wasm.source import NOWHERE, Span
from wat_lsp.wasm.spaces import IndexSpace, Space
from wat_lsp.wasm.spelling import spell_string
from wat_lsp.wasm.types import FUNC, Binding, DefType

_DEPRECATION: Final = re.compile(r'\(@deprecated[\s")]')
_LONGEST_DEPRECATION: Final = 500
_LONGEST_TAIL: Final = 200


def item_name(module: Module, space: IndexSpace, index: int) -> str:
    """Returns a module-level item's name without its `$`, if it has one."""
    items = module.members(space)
    return items[index].name if index < len(items) else ""


def declared_name(module: Module, reference: Reference) -> str:
    """Returns the name of the module-level item or struct field that a reference stands for."""
    if reference.space == Space.FIELD:
        return module.types[reference.owner].fields[reference.index].name
    return item_name(module, reference.space, reference.index)


def item_type(module: Module, space: IndexSpace, index: int) -> str:
    """Sums up a module-level item in a few words."""
    item = module.members(space)[index]
    match item:
        case DefType(function=DefType() as function):
            return f"cont {function.signature}"
        case DefType():
            return f"func {item.signature}" if item.kind is FUNC else item.kind.name
        case Func() | Tag():
            return str(item.type.signature)
        case Global():
            return f"(mut {item.type})" if item.mutable else str(item.type)
        case Table():
            return f"{item.limits} {item.element}"
        case Memory():
            return str(item.limits)
        case Elem():
            return f"{len(item.items)} × {item.type}"
    assert isinstance(item, Data)
    return count(len(item.content), "byte")


def outside_names(module: Module) -> dict[tuple[int, int], str]:
    """Returns what the host calls each item, in quotes. Stripped code has no other names."""
    names = {(entry.space, entry.index): entry.name for entry in module.imports}
    names |= {(entry.space, entry.index): entry.name for entry in reversed(module.exports)}
    return {key: spell_string(name) for key, name in names.items()}


def locals_of(analysis: Analysis, field: Field) -> list[Binding]:
    """Returns a function's parameters, then its locals, without reading its code."""
    params = analysis.module.funcs[field.index].type.signature.params
    found = list(field.params) or [Binding("", param, NOWHERE) for param in params]
    if field.body_start < 0:
        return found
    reader = Reader(analysis.text[field.offset : field.end], field, analysis.scope, False)
    reader.seek(field.body_start)
    read_locals(reader, found)
    return found


def is_deprecated(analysis: Analysis, field: Field) -> bool:
    """Returns whether a `(@deprecated)` leads the field."""
    text = analysis.text
    if text.rfind("(@deprecated", max(field.offset - _LONGEST_DEPRECATION, 0), field.offset) < 0:
        return False
    remarks = remarks_before(text, previous_start(analysis, field), field.offset)
    return any(one.side is Side.LEADS and _DEPRECATION.match(one.text) for one in remarks)


def previous_start(analysis: Analysis, field: Field) -> int:
    """Returns the start of the field before this one, whose text has the remarks above it."""
    return (analysis.field_at(field.offset - 1) or field).offset


def field_extent(text: str, field: Field) -> tuple[int, int]:
    """Returns the field without the comments that follow it."""
    if field.body and not field.body.error_count and field.balance == 0:
        # A function may be long, and mostly ends where its text does.
        tail = text[max(field.end - _LONGEST_TAIL, field.offset) : field.end]
        line = tail.rstrip().rpartition("\n")
        is_plain = line[1] and line[2].endswith(")") and ";" not in line[2]
        if is_plain and text.find("(@", field.offset, field.end) < 0:
            return field.offset, field.end - len(tail) + len(tail.rstrip())
    return _list_at(text, field.offset, field.end)


def list_around(text: str, span: Span, field: Field) -> tuple[int, int]:
    """Returns the list that a span comes first in, or directly after the keyword."""
    start, end = _list_at(text, text.rfind("(", field.offset, span.start), field.end)
    return (start, end) if field.offset <= start <= span.end <= end else (span.start, span.end)


def fields_between(analysis: Analysis, start: int, end: int) -> list[Field]:
    fields = analysis.fields
    return fields[position_at(fields, start) : position_at(fields, end) + 1]


def _list_at(text: str, start: int, limit: int) -> tuple[int, int]:
    size = 256
    while True:
        source = text[start : min(start + size, limit)]
        length = list_end(shadow(source), 0)
        if length >= 0 or start + size >= limit:
            return start, start + (length if length >= 0 else len(source.rstrip()))
        size *= 16
