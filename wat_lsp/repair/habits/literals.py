"""Characters, strings, names and arithmetic where a number must stand."""

import operator
import re
from collections.abc import Callable, Iterator
from typing import Final

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.habits.spot import Spot, habit, lesson_up_to
from wat_lsp.repair.scene import Scene
from wat_lsp.repair.words import getter_of, type_of
from wat_lsp.text.literals import integer_bits
from wat_lsp.text.scanner import Token
from wat_lsp.wasm import ops
from wat_lsp.wasm.data_layout import constant_globals, integer_value
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.spaces import IndexSpace, Space

_CHARACTER: Final = re.compile(r"""(['"])(\\[0nrt\\'"]|\\x[0-9a-fA-F]{2}|(?!\1)[^\\\r\n])\1""")
_LANE: Final = re.compile(f";;.*|{_CHARACTER.pattern}")
# These characters break the text into other tokens.
_BREAKING: Final = re.compile(r""";;.*|\.const[ \t]+('(?:[()"]|[^\x00-\x7f])')""")
_ESCAPES: Final = {"0": 0, "n": 10, "r": 13, "t": 9}
_ARITHMETIC: Final[dict[str, Callable[[int, int], int]]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "|": operator.or_,
    "<<": lambda value, bits: value << min(bits, 64),
}  # fmt: skip
_TWO_TERMS: Final = re.compile(r"(\S+?) ?(<<|[-+*|]) ?(\$?\w\S*)")
_BYTES: Final = re.compile(r"([0-9]{1,9})([kmg])i?b?")
_AS_ITS_CODE: Final = "a character is written as its number"


def breaking_characters(scene: Scene) -> Iterator[Candidate]:
    """Recognizes `'('`, `')'` and `'"'`, all at once, since the field has no tree with them."""
    found = [one for one in _BREAKING.finditer(scene.text) if one[1]] if "'" in scene.text else []
    if found:
        edits = [Edit(*one.span(1), str(ord(one[1][1]))) for one in found]
        advice = f"{quote(found[0][1])} is {edits[0].text}"
        yield habit(found[0].span(1), _AS_ITS_CODE, advice, f"Change to `{edits[0].text}`", edits)


def character(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `'a'` or `"a"` after `const`, and `'a'` as an operand."""
    found = _CHARACTER.match(spot.scene.text, spot.start)
    head = spot
    while head.previous.word and not head.op:
        head = head.previous
    is_number = spot.previous.word.endswith(".const") or head.word == "v128.const"
    if not found or not (is_number or (spot.parent.op and found[1] == "'")):
        return
    code = _code_of(found)
    written = str(code) if is_number else f"(i32.const {code})"
    edits, title = [Edit(*found.span(), written)], f"Change to `{written}`"
    if head.word == "v128.const":
        end = next((one.previous.end for one in spot.later if one.op), spot.parent.end)
        lanes = list(_LANE.finditer(spot.scene.text, head.end, end))
        edits = [Edit(*lane.span(), str(_code_of(lane))) for lane in lanes if lane[1]]
        title = title if len(edits) == 1 else "Change the characters to their numbers"
    yield habit(found.span(), _AS_ITS_CODE, f"{quote(found[0])} is {code}", title, edits)


def _code_of(character: re.Match[str]) -> int:
    inside = character[2]
    return _ESCAPES.get(inside[1:], int(inside[2:], 16) if inside[2:] else ord(inside[-1]))


def string(spot: Spot) -> Iterator[Candidate]:
    """Recognizes a string as a constant or an operand."""
    before = spot.previous.op
    is_name = before and before.imm not in (Imm.NONE, Imm.I32, Imm.I64)
    is_in_code = spot.previous.word.endswith(".const") or (spot.parent.op and not is_name)
    is_in_code = is_in_code or (spot.parent.keyword == "global" and not spot.next)
    is_text = spot.node.kind == Token.STRING or re.fullmatch(r"'\w\w+'", spot.word)
    if is_text and is_in_code:
        advice = 'put it in memory with `(data (i32.const 0) "…")`, and pass its address and length'
        if spot.parent.keyword.startswith("array."):
            advice = 'put it in a passive `(data $name "…")`, and copy that with `array.new_data`'
        yield habit(spot.range, "a string is no value", advice)


def constant(spot: Spot) -> Iterator[Candidate]:
    """Recognizes a name or arithmetic after `const`."""
    type, _, operation = spot.previous.word.partition(".")
    if not spot.word or operation != "const" or type == "v128":
        return
    if not (spot.has_error or spot.next_on_line.word in _ARITHMETIC):
        return
    scene = spot.scene
    last = spot.next.next_on_line if spot.next_on_line.word in _ARITHMETIC else spot
    place = spot.start, (last or spot).end
    name = "$" + spot.text.removeprefix("$")
    getter = getter_of(scene, name) if last is spot else ""
    own_type = type_of(scene, name) if last is spot else None
    if str(own_type) != type and getter != "local.get":
        yield from _as_number(scene, place, "`const` takes a number", "")
    if own_type or (getter and spot.is_name and _gives(scene, name, type)):
        edits = [spot.previous.becomes(getter), spot.becomes(name)]
        written, is_same = quote(f"{getter} {name}"), str(own_type or type) == type
        advice = f"write {written}" + f", which gives {own_type}" * (not is_same)
        message = "`const` takes a number, not a name"
        is_sure = is_same and getter != "call"
        yield habit(place, message, advice, f"Change to {written}", edits, is_sure)
        return
    index = _index(scene, Space.FUNC, name)
    if _index(scene, Space.DATA, name) is not None:
        advice = "a passive segment has no address until `memory.init` copies it to one"
        yield habit(place, "`const` takes a number, not a segment", advice)
    elif index is not None and not scene.module.funcs[index].type.signature.results:
        advice = "put it in a table with `(elem …)`, and use the number of its slot"
        yield habit(place, "`const` takes a number, not a function", advice)


def _gives(scene: Scene, name: str, type: str) -> bool:
    """Returns whether a function that is in no table takes nothing, and gives a type."""
    index = _index(scene, Space.FUNC, name)
    if index is None or value_of(scene, name)[0] is not None:
        return False
    signature = scene.module.funcs[index].type.signature
    return not signature.params and list(map(str, signature.results)) == [type]


def segment_as_operand(spot: Spot) -> Iterator[Candidate]:
    """Recognizes a segment or a function that is read as a variable, or stands as an operand."""
    scene = spot.scene
    is_read = spot.previous.word in ("global.get", "local.get")
    if not (spot.is_name and (is_read or spot.parent.op) and spot.has_error):
        return
    value, fact = value_of(scene, spot.text)
    getter = getter_of(scene, spot.text)
    takes_slot = spot.parent.keyword.endswith("call_indirect") and spot.index > 1
    is_slot = getter == "call" and (is_read or takes_slot or spot.parent.keyword == "table.get")
    if value is not None and (is_slot or not getter):
        written = f"i32.const {value}" if is_read else f"(i32.const {value})"
        edits = [
            scene.source.replace((spot.previous if is_read else spot).start, spot.end, written)
        ]
        message = f"the name of a {'function' if is_slot else 'segment'} stands for no number"
        yield habit(spot.range, message, fact, f"Change to `{written}`", edits)


def reference_as_index(call: Spot) -> Iterator[Candidate]:
    """Recognizes `ref.func` as the last operand of `call_indirect`."""
    if not call.op or call.op.imm != Imm.INDIRECT or call.is_keyword:
        return
    last = call.last_child if call.is_list else call.previous
    name = last.child(1) if last.is_list else last
    if name.previous.word == "ref.func" and name.is_name:
        slot, fact = value_of(call.scene, name.text)
        message = f"`{call.op.name}` takes the number of a slot, not a reference"
        if slot is not None:
            written, place = f"i32.const {slot}", (name.previous.start, name.end)
            edits = [call.scene.source.replace(*place, written)]
            yield habit(place, message, fact, f"Change to `{written}`", edits)


def computed_constant(form: Spot) -> Iterator[Candidate]:
    """Recognizes `(i32.const (global.get $g))`."""
    inner = form.child(1)
    if form.keyword.endswith(".const") and inner.is_list and inner.op and not inner.next:
        edits = form.scene.source.unwrap(form.start, inner.start, form.end)
        message = "`const` takes a number, not an instruction"
        advice = "an instruction gives its value by itself"
        yield habit((inner.start, inner.child(0).end), message, advice, "Remove the `const`", edits)


def size(spot: Spot) -> Iterator[Candidate]:
    """Recognizes a name or arithmetic as the size of a memory or a table."""
    if spot.parent.keyword in ("memory", "table") and spot.word and spot.has_error:
        yield from _as_number(spot.scene, spot.range, "a size is a number", "")
        if spot.parent.keyword == "memory" and (found := _BYTES.fullmatch(spot.word)):
            kibibytes = int(found[1]) << 10 * "kmg".index(found[2])
            pages = str(-(-kibibytes // 64))
            message = "a memory's size is a number of pages"
            edits = [spot.becomes(pages)]
            yield habit(spot.range, message, "a page has 64 KiB", f"Change to `{pages}`", edits)


def offset(spot: Spot) -> Iterator[Candidate]:
    """Recognizes a name, arithmetic or a negative number after `offset=`."""
    number, last = spot.child(-1), spot
    if spot.keyword == "offset" and spot.parent.op and not spot.child(2):
        number = spot.child(1)
    elif spot.word == "offset" and not spot.is_keyword and spot.next_on_line.is_name:
        number = last = spot.next
    elif spot.word == "offset=" and spot.next.keyword.endswith(".const"):
        number, last = spot.next.child(1), spot.next
    value, fact = value_of(spot.scene, number.text) if number.word else (None, "")
    if value is not None:
        edits = [spot.scene.source.replace(spot.start, last.end, f"offset={value}")]
        message = "the offset of a load or store is written `offset=N`"
        yield habit((spot.start, last.end), message, fact, f"Change to `offset={value}`", edits)
    written = spot.text.removeprefix("offset=")
    if not spot.word.startswith("offset=") or not spot.has_error or spot.scene.field.body_start < 0:
        return
    message = "`offset=` takes a number"
    if not written and spot.next.keyword == "global.get" and spot.next.start == spot.end:
        place, text = spot.next.range, spot.next.child(1).text
    else:
        place, text = (spot.end - len(written), spot.end), written
    yield from _as_number(spot.scene, place, message, text)
    if written.startswith("-"):
        yield habit(spot.range, "an offset cannot be negative", "subtract from the address instead")
    elif text.startswith("$"):
        advice = "there are no named constants, and what is computed is added to the address"
        yield habit(spot.range, f"{message}, not a name", advice)


def address_in_brackets(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `i32.load [$at + 4]`."""
    last = next((one for one in [spot, *spot.rest_of_line] if "]" in one.word), None)
    if last and spot.before_on_line.op and spot.previous.op and spot.previous.op.width:
        advice = "it is the first operand, and a constant is added to it with `offset=4`"
        yield lesson_up_to(last.end, spot.range, "an address has no brackets", advice)


def _as_number(scene: Scene, place: tuple[int, int], rule: str, text: str) -> Iterator[Candidate]:
    text = text or scene.slice(*place)
    value, fact = value_of(scene, text)
    message = f"{rule}, not a name"
    if text.startswith("-$") and (negated := value_of(scene, text[1:]))[0]:
        value, fact = -(negated[0] or 0), negated[1]
    if value is None and (terms := _TWO_TERMS.fullmatch(text)):
        left, right = value_of(scene, terms[1])[0], value_of(scene, terms[3])[0]
        if left is not None and right is not None:
            value = _ARITHMETIC[terms[2]](left, right)
            message, fact = f"{rule}, not arithmetic", f"{quote(text)} is {value}"
    if value is not None and fact:
        yield habit(place, message, fact, f"Change to `{value}`", [Edit(*place, str(value))])


def _index(scene: Scene, space: IndexSpace, name: str) -> int | None:
    return scene.analysis.scope.spaces[space].indices.get(name.lstrip("&$"))


def value_of(scene: Scene, text: str) -> tuple[int | None, str]:
    """Returns the number that a word stands for, and for a name a clause that says why."""
    if text[:1].isdigit():
        bits = integer_bits(text, 64)
        return bits if bits >= 0 else None, ""
    module = scene.module
    known = constant_globals(module)
    name = quote("$" + text.lstrip("&$"))
    if (index := _index(scene, Space.GLOBAL, text)) is not None:
        return known.get(index), f"the global {name} holds {known.get(index)}"
    if (index := _index(scene, Space.DATA, text)) is not None:
        address = integer_value(module.datas[index].offset or [], known)
        return address, f"the segment {name} is at address {address}"
    index = _index(scene, Space.FUNC, text)
    for elem in module.elems if index is not None else ():
        first = integer_value(elem.offset or [], known)
        for at, item in enumerate(elem.items if first is not None else ()):
            if first is not None and item[0].op is ops.REF_FUNC and item[0].index == index:
                return first + at, f"the function {name} is in slot {first + at} of the table"
    return None, ""
