"""Initial values that are written as in other languages."""

import re
from collections.abc import Iterator
from typing import Final

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.habits.operands import as_operand, word_as_operand
from wat_lsp.repair.habits.spot import Spot, habit, lesson_up_to
from wat_lsp.text.keywords import BODIES, FUNCTION_CLAUSES
from wat_lsp.wasm.types import VALUE_TYPES

_C_TYPES: Final = {"int": "i32", "var": "i32", "long": "i64", "float": "f32", "double": "f64"}
_C_DECLARATION: Final = re.compile(r"\$?([A-Za-z_]\w*)(?:\s*=\s*([^;]+))?;?", re.ASCII)


def local_with_value(clause: Spot) -> Iterator[Candidate]:
    """Recognizes `(local $x i32 (i32.const 5))`, and a value for a parameter or a field."""
    name = clause.child(1)
    if clause.keyword not in ("local", "param", "field"):
        return
    type, value = _type_and_value(name.later if name.is_name else clause.children[1:])
    if not name.is_name and (not name.later or clause.keyword != "local"):
        return
    if not value or not clause.node.closed:
        return
    place = name.later[-1].range if value == name.later[-1].text else clause.range
    if clause.keyword == "param":
        yield habit(place, "a parameter has no default value", "every call gives all of them")
    elif clause.keyword == "field":
        yield habit(place, "a field has no initial value", "`struct.new` takes one for each field")
    else:
        message = "a local has no initial value of its own"
        advice = "it starts as zero or null, until a `local.set` gives it a value"
        edits = _declare_and_set(clause, f"(local {name.text} {type})", value)
        if name.is_name:
            yield habit(place, message, advice, "Set it with `local.set`", edits)
        yield habit(place, message, advice)


def _declare_and_set(clause: Spot, declaration: str, value: str) -> list[Edit]:
    source, last = clause.scene.source, _header_end(clause.field)
    setter = f"(local.set {clause.child(1).text} {value})"
    is_in_header = clause.end <= last.end
    stays, moves = (declaration, setter) if is_in_header else (setter, declaration)
    return [clause.becomes(stays), source.insert_after(last.start, last.end, moves)]


def _header_end(function: Spot) -> Spot:
    last = function.child(1) if function.child(1).is_name else function.child(0)
    while last.next.keyword in FUNCTION_CLAUSES:
        last = last.next
    return last


def declaration_as_in_c(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `int $i = 0;` on a line of its own."""
    source, rest = spot.scene.source, spot.rest_of_line
    type = _C_TYPES.get(spot.word, spot.word)
    if type not in _C_TYPES.values() or not rest or not source.starts_line(spot.start):
        return
    found = _C_DECLARATION.fullmatch(source.text, rest[0].start, rest[-1].end)
    if not found or spot.parent.keyword not in BODIES or rest[-1].next.word == "=":
        return
    name, value = f"${found[1]}", found[2] or ""
    type = "f64" if spot.word == "var" and "." in value else type
    operand = value if value.startswith("(") else word_as_operand(spot.scene, value, type)
    declaration, last = f"(local {name} {type})", _header_end(spot.field)
    message = "a local is declared in `(local …)`, before the function's code"
    advice = "it starts as zero, until a `local.set` gives it a value"
    if operand or not value:
        setter = f"(local.set {name} {operand})" if operand else ""
        edits = [source.replace(spot.start, rest[-1].end, setter)]
        is_first = last.keyword != "local"
        beside = spot.field if is_first else last
        edits.append(source.insert_after(beside.start, last.end, declaration, is_first))
        yield habit(spot.range, message, advice, f"Declare {quote(declaration)}", edits)
    yield lesson_up_to(rest[-1].end, spot.range, message, advice)


def set_for_declaration(form: Spot) -> Iterator[Candidate]:
    """Recognizes `(local.set $x i32)`."""
    if form.child(1).is_name and form.child(2).word in VALUE_TYPES and not form.child(3):
        word = form.child(0)
        message = "a local is declared with `local`, not `local.set`"
        yield habit(word.range, message, "", "Change to `local`", [word.becomes("local")])


def global_with_bare_value(field: Spot) -> Iterator[Candidate]:
    """Recognizes `(global $g i32 = 5)`, also without its type or with a bare `mut`."""
    if field.keyword != "global" or field.parent:
        return
    rest = [one for one in field.children[1 + field.child(1).is_name :] if one.keyword != "export"]
    is_mutable = bool(rest) and rest[0].word == "mut"
    type, value = _type_and_value(rest[is_mutable:])
    if not value:
        return
    # Other proposers add a missing type, and a flat instruction is as good as a folded one.
    is_instruction = rest[-1].is_list or rest[-1].previous.op
    if is_instruction and not any(one.word == "=" for one in rest):
        return
    written = f"(mut {type}) {value}" if is_mutable else f"{type} {value}"
    edits = [field.scene.source.replace(rest[0].start, rest[-1].end, written)]
    message = "a global's value is an instruction, which follows its type"
    yield habit(
        rest[-1].range, message, f"write {quote(written)}", f"Change to {quote(written)}", edits
    )


def _type_and_value(spots: list[Spot]) -> tuple[str, str]:
    """Reads `TYPE = VALUE` or a part of it that has the value, which becomes an instruction."""
    spots = [one for one in spots if one.word not in ("=", ":=")]
    type = ""
    if spots and (spots[0].word in VALUE_TYPES or spots[0].keyword in ("ref", "mut")):
        type, spots = spots[0].text, spots[1:]
    elif spots and spots[0].keyword in VALUE_TYPES and not spots[0].child(1):
        type, spots = spots[0].keyword, spots[1:]
    if len(spots) == 2 and spots[0].word.endswith(".const"):
        value = f"({spots[0].text} {spots[1].text})"
    elif len(spots) == 1 and not spots[0].is_name and (spots[0].op or not spots[0].is_list):
        number_type = type.removeprefix("(mut ").removesuffix(")")
        value = as_operand(spots[0], number_type or ("f64" if "." in spots[0].word else "i32"))
    else:
        return "", ""
    type = type or (value[1:4] if value[4:10] == ".const" else "")
    return (type, value) if type else ("", "")
