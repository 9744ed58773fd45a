"""Operands, operators and assignments where other languages put them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Final

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.habits.constructs import OPERATORS, is_infix
from wat_lsp.repair.habits.spot import Spot, habit, lesson_up_to
from wat_lsp.repair.scene import Scene
from wat_lsp.repair.vocabulary import meant_instructions
from wat_lsp.repair.words import getter_of, type_of
from wat_lsp.syntax.tree import CONSTRUCT, HEAD
from wat_lsp.text.keywords import BODIES
from wat_lsp.text.literals import float_bits
from wat_lsp.wasm.instructions import OPS, Imm
from wat_lsp.wasm.types import I32, ValType

_BY_INDEX: Final = (Imm.LOCAL, Imm.GLOBAL, Imm.FUNC, Imm.LABEL)
_UPDATES: Final = {"+=": "add", "-=": "sub", "*=": "mul"}
_KEEP_IN_A_LOCAL: Final = "keep a value with `local.tee`, and get it again with `local.get`"
_CHOOSE: Final = "`br_table` chooses among the labels of nested blocks"
_NO_SUCH_THING: Final = {
    "dup": _KEEP_IN_A_LOCAL,
    "over": _KEEP_IN_A_LOCAL,
    "swap": "put the values in locals, and get them in the other order",
    "rot": "put the values in locals, and get them in another order",
    "switch": _CHOOSE,
    "mov": "there are no registers: `local.get` pushes a value, and `local.set` stores one",
    "cmp": "a comparison such as `i32.lt_s` leaves 1 or 0, for an `if` or a `br_if`",
}
# Each of these names is near that of an instruction which does something else.
_ARITHMETIC_LACKING: Final = {
    r"i(32|64)\.neg": "subtract the value from zero",
    r"i(32|64)\.(abs|min|max)(_[su])?": "compare, and choose the value with `select`",
    r"i(32|64)\.sqrt": "convert the value to f64, and use `f64.sqrt`",
    r"[if](32|64)\.(inc|dec)": "add or subtract a constant 1",
    r"f(32|64)\.(rem|mod)": "compute `a - b * trunc(a / b)`, or import a function",
    r"[if](32|64)\.(pow|exp|log|ln|sin|cos|tan|atan2?)": "import a function for it, or write one",
}


def operands_after_flat(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `call $f (a) (b)`: a flat instruction that is followed by its operands."""
    is_unknown = spot.word[:1].isalpha() and not spot.op
    is_plain = spot.op and not (spot.op.opens or spot.op.closes or spot.op.divides)
    if spot.is_list or spot.is_keyword or not (is_plain or is_unknown):
        return
    if spot.op and spot.parent.keyword not in BODIES:
        return
    is_indexed = spot.op and spot.op.imm in _BY_INDEX
    if not (spot.has_error or (is_indexed and spot.next.is_list and spot.next.has_error)):
        return
    rest = spot.rest_of_line
    # The name that the instruction takes may come after them too.
    late = rest[-1:] if len(rest) > 1 and rest[0].is_list and rest[-1].is_name else []
    rest = rest[: len(rest) - len(late)]
    operands = [one for one in rest if one.op and one.is_list]
    if not operands or operands != [one for one in rest if one.op] or rest[-1] not in operands:
        return
    message = "a flat instruction takes no operands after it"
    advice = "put it in parentheses with them, or write them before it"
    for name in [spot.text] if spot.op else [name for _, name in meant_instructions(spot.text)]:
        head = " ".join([name, *(one.text for one in late)])
        edits = [spot.becomes(f"({head}"), rest[-1].suffixed(")")]
        edits += [one.becomes("") for one in late]
        found = habit(spot.range, message, advice, f"Change to {quote(f'({name} …)')}", edits)
        if not OPS[name].opens:
            found.evidence += spot.scene.word_rarity(name)
            yield replace(found, may_reveal=False)


def flat_operands(spot: Spot) -> Iterator[Candidate]:
    """Recognizes flat instructions among the operands of a folded one."""
    form = spot.parent
    takes_operands = form.op and (form.keyword == "if" or not (form.op.opens or form.op.divides))
    if spot.is_list or spot.is_keyword or not (spot.op and takes_operands and spot.has_error):
        return
    parts = form.node.parts[1:]
    heads = [part for part in parts if part.kind == HEAD]
    if any(part.kind == CONSTRUCT or (part.op and part.op.closes) for part in parts):
        return
    if form.keyword == "if" and not any(one.keyword == "then" for one in spot.later):
        return
    edits = [Edit(head.start, head.start, "(") for head in heads]
    edits += [Edit(head.end, head.end, ")") for head in heads]
    message = f"each operand of {quote(f'({form.keyword} …)')} needs parentheses"
    advice = "flat instructions stand only in the body of a function, a block or an arm"
    found = habit(spot.range, message, advice, "Add the parentheses", edits)
    yield replace(found, may_reveal=False)


def immediate_last(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `(br_if (test) $label)` and `(i32.load (address) offset=4)`."""
    form = spot.parent
    if not (form.op and spot.word) or form.op.opens or form.op.divides:
        return
    first = next((one for one in form.children if one.is_list), spot)
    if not first.op or spot.index <= first.index:
        return
    is_index = (spot.is_name or spot.word.isdecimal()) and form.op.imm in _BY_INDEX
    if (is_index and first.index == 1) or spot.word.startswith(("offset=", "align=")):
        late = [one for one in [spot, *spot.later] if one.word]
        written = " ".join(one.text for one in late)
        edits = [first.previous.suffixed(f" {written}"), *(one.becomes("") for one in late)]
        message = f"{quote(written)} comes before the operands"
        advice = "names, labels and offsets directly follow the instruction's name"
        yield habit(spot.range, message, advice, f"Move {quote(written)} up", edits)


def operator(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `(+ a b)`, `(a + b)` and a flat `+`."""
    operation = OPERATORS.get(spot.word)
    if not operation or (spot.word == "=" and not spot.is_keyword):
        return
    form = spot.parent
    is_between = spot.index == 1 and is_infix(form)
    is_alone = not (spot.before_on_line or spot.next_on_line) and form.keyword
    if not (is_between or is_alone or (spot.is_keyword and len(form.children) == 3)):
        return
    operands = [] if is_alone else [one for one in form.children if one is not spot]
    for type in spot.scene.number_types:
        values = [as_operand(one, type) for one in operands]
        for name in (f"{type}.{operation}{ending}" for ending in ("", "_s", "_u")):
            if name not in OPS or not all(values):
                continue
            edits = [spot.becomes("" if is_between else name)]
            edits += [spot.previous.prefixed(f"{name} ")] * is_between
            edits += [one.becomes(value) for one, value in zip(operands, values, strict=True)
                      if not one.is_list]  # fmt: skip
            message = f"there is no {quote(spot.text)} operator"
            advice = f"an instruction names its type, as {quote(name)} does"
            found = habit(spot.range, message, advice, f"Change to {quote(name)}", edits)
            found.evidence += spot.scene.type_rarity(type) + spot.scene.word_rarity(name)
            yield found


def as_condition(spot: Spot) -> str:
    """Returns the code for a condition, which may be written as `($n < 10)`, or else ""."""
    if not is_infix(spot):
        return spot.text
    left, sign, right = spot.children
    types = (type_of(spot.scene, one.text) for one in (left, right))
    type = next(filter(None, types), I32)
    names = (f"{type}.{OPERATORS[sign.word]}{ending}" for ending in ("", "_s"))
    parts = [next(filter(OPS.get, names), ""), as_operand(left, type), as_operand(right, type)]
    return f"({' '.join(parts)})" if all(parts) else ""


def as_operand(spot: Spot, type: ValType | str) -> str:
    """Returns the folded instruction that gives a list, a name or a number, if there is one."""
    return spot.text if spot.is_list else word_as_operand(spot.scene, spot.text, type)


def word_as_operand(scene: Scene, word: str, type: ValType | str) -> str:
    if word.startswith("$"):
        getter = getter_of(scene, word)
        return f"({getter} {word})" if getter else ""
    return f"({type}.const {word})" if word and float_bits(word, 64) >= 0 else ""


def assignment(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `$x = value`, `$x += value`, `$x++` and `$x--`."""
    step = {"++": "add", "--": "sub"}.get(spot.word[-2:])
    name = spot.text[:-2] if step else spot.text
    value = spot.child(-1) if step else spot.next_on_line.next_on_line
    operation = step or _UPDATES.get(spot.next.word)
    if not spot.is_name or not (step or (value and (operation or spot.next.word in ("=", ":=")))):
        return
    getter = getter_of(spot.scene, name)
    last = value or spot
    if not getter.endswith(".get") or last.next_on_line or spot.before_on_line:
        return
    setter = getter.replace("get", "set")
    whole = spot.parent.range if spot.is_keyword and not last.next else (spot.start, last.end)
    for type in spot.scene.number_types:
        if operand := f"({type}.const 1)" if step else as_operand(value, type):
            if operation:
                operand = f"({type}.{operation} ({getter} {name}) {operand})"
            written = f"({setter} {name} {operand})"
            edits = [spot.scene.source.replace(*whole, written)]
            message = f"there is no {quote(spot.word[-2:] if step else spot.next.text)}"
            advice = f"`{setter}` gives a variable a new value"
            found = habit((spot.start, last.end), message, advice, f"Change to {quote(written)}")
            yield replace(
                found, edits=edits, evidence=found.evidence + spot.scene.type_rarity(type)
            )


def missing_instruction(spot: Spot) -> Iterator[Candidate]:
    """Recognizes what other machines and languages have, and no one instruction does."""
    is_table = spot.word == "switch" and not any(one.keyword == "case" for one in spot.later)
    if spot.word in _NO_SUCH_THING and not is_table:
        yield habit(spot.range, f"there is no {quote(spot.text)}", _NO_SUCH_THING[spot.word])


def missing_arithmetic(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `i32.neg`, `i32.not`, `f64.pow` and their like."""
    if spot.op:
        return
    message = f"there is no {quote(spot.text)}"
    if spot.word in ("i32.not", "i64.not"):
        test = f"{spot.word[:3]}.eqz"
        advice = f"`{test}` negates a condition, and an `xor` with -1 inverts the bits"
        edits = [spot.becomes(test)]
        yield habit(spot.range, message, advice, f"Change to `{test}`", edits, is_sure=False)
    for pattern, advice in _ARITHMETIC_LACKING.items():
        if re.fullmatch(pattern, spot.word):
            yield habit(spot.range, message, advice)


def operands_with_commas(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `i32.add $a, 1`, as an assembler writes it."""
    rest = spot.rest_of_line
    is_plain = spot.op and spot.op.imm == Imm.NONE and not spot.is_keyword and spot.word
    if (
        is_plain
        and len(rest) > 1
        and rest[0].word.endswith(",")
        and not any(one.op for one in rest)
    ):
        message = "a flat instruction takes no operands after it"
        advice = "push each before it, as with `local.get` or `i32.const`"
        yield lesson_up_to(rest[-1].end, spot.range, message, advice)
