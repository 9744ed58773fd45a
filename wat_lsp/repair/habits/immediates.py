"""A clause, or a whole segment, where an instruction takes a bare name.

Most of these clauses start a field, and so cut the function in two. They are found in the text.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Final

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.habits.literals import value_of
from wat_lsp.repair.habits.spot import habit
from wat_lsp.repair.scene import Scene
from wat_lsp.syntax.source import Source
from wat_lsp.syntax.tree import Node, read_nodes
from wat_lsp.text.literals import BadString, string_bytes
from wat_lsp.text.scanner import Token
from wat_lsp.wasm.instructions import OPS, Imm
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import fresh_name

_WRAPPED: Final = re.compile(
    r";;.*|(?<![\w.$])(?P<name>[a-z][\w.]*)(?:[ \t]+\$[^\s()]+)?[ \t]+"
    r"(?P<clause>\((?P<keyword>func|table|memory|global|tag|data|elem|type|local)[ \t]+"
    r"(?P<index>\$[^\s()]+|\d+)\))"
)
_CLAUSE: Final = re.compile(r"\((?:func|table|memory|global|tag|data|elem|type|local) +[^\s()]+\)")
_FUNCTION: Final = re.compile(r"\(func[ \t]+(\$[^\s()]+)\)")
_INLINE: Final = re.compile(
    r"(?:(?P<array>array\.new_(?:data|elem))\s+[^\s()]+|(?P<fill>(?:memory|table)\.init)"
    r'(?:\s+[^\s()"]+)?)\s+(?=\((?:data|elem)\s|")'
)
_MOST_LOOKED_AHEAD: Final = 4_000


def clause_for_name(scene: Scene) -> Iterator[Candidate]:
    """Recognizes `(i32.load (memory $m) …)`, `(call (func $f))` and their like."""
    text = _with_what_follows(scene)
    if scene.field.keyword == "elem" and text.startswith("(func ", len(scene.text)):
        items = list(_FUNCTION.finditer(text, 0, read_nodes(text)[0].end))
        if items:
            edits = [Edit(*one.span(), one[1]) for one in items]
            message = "a segment lists the bare names of its functions"
            found = habit(items[0].span(), message, "", "Write only the names", edits)
            yield replace(found, may_reveal=False)
    # A clause that starts no field has an error of its own, at its `(` or its keyword.
    starts = [len(scene.text), *(scene.range(error.span)[0] for error in scene.errors)]
    if any(_CLAUSE.match(text, at - step) for at in starts for step in (0, 1)):
        yield from _after_instructions(scene, text)


def _after_instructions(scene: Scene, text: str) -> Iterator[Candidate]:
    found: list[re.Match[str]] = []
    reach = len(scene.text)
    for one in _WRAPPED.finditer(text):
        if one.start() >= reach:
            break
        is_address = one["keyword"] == "data" and not re.search("data|init", one["name"])
        if is_address and one["name"] in OPS:
            yield from _address(scene, one)
        elif one["name"] and _takes_bare_name(one["name"], one["keyword"]):
            found.append(one)
            if one.start("clause") == len(scene.text):
                reach = read_nodes(text)[0].end
    if found:
        first = found[0]
        message = f"`{first['name']}` takes a bare name, not `({first['keyword']} …)`"
        edits = [Edit(*one.span("clause"), one["index"]) for one in found]
        yield habit(first.span("clause"), message, "", f"Change to {quote(first['index'])}", edits)


def _address(scene: Scene, found: re.Match[str]) -> Iterator[Candidate]:
    address, fact = value_of(scene, found["index"])
    if address is not None and fact:
        written, place = f"(i32.const {address})", found.span("clause")
        message = "a segment is no operand"
        yield habit(place, message, fact, f"Change to `{written}`", [Edit(*place, written)])


def _takes_bare_name(name: str, keyword: str) -> bool:
    op = OPS.get(name)
    if op is None or op.imm == Imm.NONE or op.opens:
        return name == "start" and keyword == "func"
    if keyword == "type":
        return op.imm == Imm.HEAP or (bool(op.type_kind) and "call" not in name)
    return keyword != "local" or op.imm == Imm.LOCAL


def inline_segment(scene: Scene) -> Iterator[Candidate]:
    """Recognizes `(array.new_data $t (data "…"))`, `(memory.init (data "…") …)` and their like."""
    may_have = "array.new_" in scene.text or ".init" in scene.text
    found = _INLINE.search(_with_what_follows(scene)) if may_have else None
    if not found or found.start() > len(scene.text):
        return
    text, taker = found.string, found["array"] or found["fill"]
    kind = "data" if taker in ("array.new_data", "memory.init") else "elem"
    inline = read_nodes(text, found.end())[0]
    content = inline.children[1:] or [inline]
    length = _length(text, content) if kind == "data" else len(content) - 1
    field = read_nodes(text)[0]
    if not field.closed or length < 0 or content[0].kind == Token.ID:
        return
    place = inline.start, inline.end
    message = f"`{taker}` takes the name of a segment, not its content"
    advice = f"declare a passive `({kind} …)`, and give a start and a length in it"
    space = scene.analysis.scope.spaces[Space.DATA if kind == "data" else Space.ELEM]
    name = "$" + fresh_name("bytes" if kind == "data" else "items", space.indices)
    segment = f"({kind} {name} {text[content[0].start : content[-1].end]})"
    is_flat = not text[: found.start()].rstrip().endswith("(")
    has_operands = is_flat or found["fill"] or text[inline.end :].lstrip().startswith("(")
    margin = scene.source.indent_at(0) if scene.source.starts_line(0) else None
    edits = [
        Source(text, margin=margin).insert_after(0, field.end, segment),
        Edit(*place, name if has_operands else f"{name} (i32.const 0) (i32.const {length})"),
    ]
    # A new segment shifts the numbers of those after it.
    is_sure = not space.spans
    yield habit(place, message, advice, f"Move it into a segment `{name}`", edits, is_sure)


def _length(text: str, strings: list[Node]) -> int:
    with suppress(BadString):
        if all(one.kind == Token.STRING for one in strings):
            return sum(len(string_bytes(text, one.start, one.end)) for one in strings)
    return -1


def _with_what_follows(scene: Scene) -> str:
    if scene.error.code != "unclosed-paren":
        return scene.text
    return scene.slice(0, len(scene.text) + _MOST_LOOKED_AHEAD)
