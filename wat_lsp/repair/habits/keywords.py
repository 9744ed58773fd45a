"""Keywords and sigils that are left out, added or written in capitals."""

import re
from collections.abc import Iterator
from typing import Final

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.habits.spot import Spot, habit
from wat_lsp.repair.words import KEYWORDS
from wat_lsp.text.keywords import PACKED_TYPES
from wat_lsp.text.scanner import Token
from wat_lsp.wasm.instructions import OPS, Imm
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.types import VALUE_TYPES

_BARE_NAME: Final = re.compile(r"[%@:]?([A-Za-z_][\w-]*)", re.ASCII)
_DEFINED_BY: Final = {"param": "func", "result": "func", "field": "struct"}


def capitals(spot: Spot) -> Iterator[Candidate]:
    """Recognizes keywords in upper case, if there are several in the field."""
    if not (spot.word in KEYWORDS or spot.word in OPS) or spot.text == spot.word:
        return
    words = [one for one in spot.field.walk() if one.word in KEYWORDS or one.word in OPS]
    words = [one for one in words if one.text != one.word]
    if len(words) > 1:
        edits = [Edit(*one.range, one.word) for one in words]
        message = "keywords and instructions are written in lower case"
        yield habit(words[0].range, message, "", "Change them to lower case", edits)


def names_without_dollar(spot: Spot) -> Iterator[Candidate]:
    """Recognizes a name that is bare, or has another sigil, wherever the field has it."""
    bare = _BARE_NAME.fullmatch(spot.text) if spot.word and spot.has_error else None
    if not bare or spot.word in KEYWORDS or spot.op or spot.is_keyword:
        return
    if not re.search(rf"(?:param|local|block|loop|if)\s+{re.escape(spot.text)}\s", spot.scene.text):
        return
    same = [one for one in spot.field.walk() if one.word and one.text == spot.text]
    if len(same) > 1:
        name = quote(f"${bare[1]}")
        edits = [Edit(*one.range, f"${bare[1]}") for one in same]
        title = f"Change each {quote(spot.text)} to {name}"
        yield habit(same[0].range, "a name starts with `$`", f"write {name}", title, edits)


def in_segment(field: Spot) -> Iterator[Candidate]:
    """Recognizes functions without `func`, and a segment's offset as `offset=8`."""
    if field.keyword not in ("elem", "data") or field.parent:
        return
    for one in field.children:
        if one.word.startswith("offset="):
            written = f"(i32.const {one.text.removeprefix('offset=')})"
            message = "a segment's offset is an instruction"
            yield habit(one.range, message, "", f"Change to `{written}`", [one.becomes(written)])
    spaces = field.scene.analysis.scope.spaces
    name = field.child(1)
    first = field.child(1 + name.is_name)
    first = first.next if first.word == "declare" else first
    item = next((one for one in field.children if one.keyword in ("ref.func", "item")), None)
    if item and not any(map(_is_type, field.children)) and item.previous.word != "func":
        message = "a type comes before the expressions of a segment"
        yield habit(item.range, message, "", "Add `funcref`", [item.prefixed("funcref ")])
    if field.keyword == "data" or not first.is_name:
        return
    table = spaces[Space.TABLE].indices.get(name.text[1:]) if first.previous is name else None
    if table is not None or name.text[1:] in spaces[Space.FUNC].indices:
        written = f"(table {name.text}) (i32.const 0) func" if table else "(i32.const 0)"
        edit = name.prefixed(f"{written} ") if table is None else name.becomes(written)
        message = "a segment that fills a table says at which slot it starts"
        yield habit(name.range, message, "", "Start it at slot 0", [edit], is_sure=False)
    else:
        message = "`func` comes before the names of the functions"
        advice = "only a segment that has an offset and no `(table …)` can leave it out"
        yield habit(first.range, message, advice, "Add `func`", [first.prefixed("func ")])


def in_type(form: Spot) -> Iterator[Candidate]:
    """Recognizes a type without its `func` or `struct`, and a struct without its `field`s."""
    first = form.child(1 + form.child(1).is_name)
    first = first.next if form.keyword == "sub" and first.is_name else first
    if (
        form.keyword in ("type", "sub")
        and first.keyword in _DEFINED_BY
        and form.scene.field.body_start < 0
    ):
        written = f"({_DEFINED_BY[first.keyword]}"
        edits = [first.prefixed(f"{written} "), form.last_child.suffixed(")")]
        message = f"a type's `({first.keyword} …)` stands in `{written} …)`"
        yield habit(first.range, message, "", f"Add `{written} …)`", edits)
    elif form.keyword == "struct":
        yield from _bare_members(form.children[1:], "field", "a struct's")
    elif form.keyword == "func":
        bare: list[Spot] = []
        while first.is_list and not first.op:
            if first.child(0).is_name or first.keyword in VALUE_TYPES:
                bare.append(first)
            first = first.next
        yield from _bare_members(bare, "param", "a function's")


def _bare_members(members: list[Spot], keyword: str, whose: str) -> Iterator[Candidate]:
    edits: list[Edit] = []
    for member in members:
        is_named = member.child(0).is_name and _is_type(member.child(1))
        if is_named or member.keyword in VALUE_TYPES:
            edits.append(member.child(0).prefixed(f"{keyword} "))
        elif _is_type(member):
            start = member.previous if member.previous.is_name else member
            edits += [start.prefixed(f"({keyword} "), member.suffixed(")")]
    if edits:
        place = next(one.range for one in members if one.end > edits[0].start)
        message = f"each of {whose} types stands in `({keyword} …)`"
        yield habit(place, message, "", f"Add `{keyword}`", edits)


def _is_type(spot: Spot) -> bool:
    return spot.word in VALUE_TYPES or spot.word in PACKED_TYPES or spot.keyword in ("mut", "ref")


def void(clause: Spot) -> Iterator[Candidate]:
    """Recognizes `(result void)` and `(param void)`."""
    type = clause.child(1)
    if clause.keyword in ("param", "result") and type.word in ("void", "none") and not type.next:
        message = f"there is no {quote(type.text)} type"
        advice = f"a function that has no {clause.keyword} leaves the clause out"
        yield habit(
            type.range, message, advice, f"Remove {quote(clause.text)}", [clause.becomes("")]
        )


def in_table(field: Spot) -> Iterator[Candidate]:
    """Recognizes `(table funcref 2)`, `(table funcref $f)` and `(table 1 funcref (elem $f))`."""
    type = next(filter(_is_type, field.children), None) if field.keyword == "table" else None
    if not type or not type.next:
        return
    last = field.last_child
    if all(one.word.isdecimal() for one in type.later):
        edits = [type.becomes(""), last.suffixed(f" {type.text}")]
        yield habit(type.range, "a table's size comes before its type", "", "Swap them", edits)
    elif all(one.is_name for one in type.later):
        edits = [type.next.prefixed("(elem "), last.suffixed(")")]
        message = "a table's functions stand in `(elem …)`"
        yield habit(type.next.range, message, "", "Add `(elem …)`", edits)
    elif last.keyword == "elem" and type.previous.word.isdecimal():
        message = "a table has either a size or an `(elem …)` inside it"
        advice = "to have both, write the segment as a field of its own, with an offset"
        if type.previous.word == str(len(last.children) - 1):
            edits = [type.previous.becomes("")]
            yield habit(last.child(0).range, message, advice, "Remove the size", edits)
        yield habit(last.child(0).range, message, advice)


def bare_type_index(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `call_indirect 1`, where the number once was the type, and `$table $type`."""
    is_number = spot.node.kind == Token.NUMBER and spot.has_error
    before, call = spot.previous.op, spot.previous.previous.op
    is_type = spot.is_name and spot.text[1:] in spot.scene.analysis.scope.spaces[Space.TYPE].indices
    if is_type and spot.has_error and call and call.imm == Imm.INDIRECT and not before:
        written = f"(type {spot.text})"
        message = f"the type of a `{call.name}` stands in `(type …)`"
        yield habit(spot.range, message, "", f"Change to {quote(written)}", [spot.becomes(written)])
    if is_number and before and before.imm == Imm.INDIRECT and spot.next.keyword not in _DEFINED_BY:
        written = f"(type {spot.text})"
        message = f"a number after `{before.name}` is a table, and no longer a type"
        if spot.next.keyword != "type":
            yield habit(
                spot.range, message, "", f"Change to {quote(written)}", [spot.becomes(written)]
            )


def incomplete_import(field: Spot) -> Iterator[Candidate]:
    """Recognizes an import with one name, and one that does not say what it imports."""
    names = [one for one in field.children if one.node.kind == Token.STRING]
    if field.keyword != "import" or not names or not field.node.closed:
        return
    if len(names) == 1 and names[0].next.keyword in ("func", "global", "memory", "table", "tag"):
        message = "an import has two names: its module's, and the name to import"
        edits = [names[0].prefixed('"env" ')]
        place = names[0].next.start, names[0].next.child(0).end
        yield habit(place, message, "", 'Import it from "env"', edits, is_sure=False)
    elif len(names) == 2 and not names[1].next:
        message = "this import does not say what it is"
        advice = "a `(func …)`, `(global …)`, `(memory …)`, `(table …)` or `(tag …)` comes last"
        edits = [names[1].suffixed(" (func)")]
        yield habit(names[1].range, message, advice, "Import a function", edits, is_sure=False)


def unnamed_export(field: Spot) -> Iterator[Candidate]:
    """Recognizes `(export (func $f))`."""
    item = field.child(1)
    name = item.child(1).text[1:]
    if not field.parent and item.child(1).is_name and not item.next and '"' not in name:
        message = "an export has a name, in double quotes"
        edits = [item.prefixed(f'"{name}" ')]
        title = f"Export it as {quote(edits[0].text.strip())}"
        if "\\" not in name:
            yield habit((item.start, item.child(0).end), message, "", title, edits, is_sure=False)
