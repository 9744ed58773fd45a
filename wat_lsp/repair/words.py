"""Repairs for one word that cannot be read where it stands."""

import re
from collections.abc import Iterator
from typing import Final

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.clauses import in_clauses
from wat_lsp.repair.evidence import CLEAR, NO_EVIDENCE, Evidence, Sign, Slip, cost_of
from wat_lsp.repair.scene import Scene
from wat_lsp.repair.typos import near
from wat_lsp.repair.vocabulary import meant_instructions
from wat_lsp.syntax.tree import Node, path_to
from wat_lsp.text.fields import FIELD_KEYWORDS
from wat_lsp.text.keywords import (
    BODIES,
    COMPOSITE_TYPES,
    FOLDED_ARMS,
    FUNCTION_CLAUSES,
    MODIFIERS,
    OTHER_LISTS,
    PACKED_TYPES,
)
from wat_lsp.text.literals import integer_bits
from wat_lsp.text.scanner import Token
from wat_lsp.wasm.instructions import OPS, Imm
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import spell_id
from wat_lsp.wasm.types import ABSTRACT_HEAP_TYPES, F32, F64, I32, I64, VALUE_TYPES, ValType

_CODES: Final = frozenset([
    "unexpected-token", "unknown-instruction", "misspelled-keyword", "unknown-value-type",
    "invalid-number", "number-out-of-range", "misplaced-clause",
])  # fmt: skip
# A bare number or name is read as an index where one may stand, and then shows as one of these.
_INDEX_CODES: Final = ("unknown-memory", "unknown-table", "too-few-values")
_LIST_KEYWORDS: Final = frozenset([
    *FIELD_KEYWORDS, *FUNCTION_CLAUSES, *COMPOSITE_TYPES, *FOLDED_ARMS, *OTHER_LISTS,
    "mut", "ref", "exact",
])  # fmt: skip
_BARE_KEYWORDS: Final = frozenset(
    [*VALUE_TYPES, *ABSTRACT_HEAP_TYPES, *PACKED_TYPES, *set(MODIFIERS) - _LIST_KEYWORDS]
)
KEYWORDS: Final = _LIST_KEYWORDS | _BARE_KEYWORDS
_FROM_OTHER_LANGUAGES: Final = {
    "var": "local", "let": "local", "function": "func", "fn": "func", "def": "func",
    "returns": "result", "return": "result", "parameter": "param", "arg": "param",
    "mutable": "mut", "const": "global", "int": "i32", "main": "start", "label": "block",
}  # fmt: skip
_WORDS_FOR_NUMBERS: Final = {"true": "1", "false": "0", "null": "0", "nullptr": "0", "nil": "0"}
_NUMBERS: Final = (I32, I64, F32, F64)
_NAME: Final = re.compile(r"[\w.\-+*/<>=!?@#%&|^~:']+", re.ASCII)
_MEMORY_ARGUMENT: Final = re.compile(r"(offset|align)(?:[ \t]*[=:][ \t]*|[ \t]+)(\d\w*)")
_MOST_NAMES: Final = 3


class _Token:
    """The token that an error is on, among its siblings."""

    def __init__(self, scene: Scene, path: list[Node]) -> None:
        self.node = path[-1]
        self.parent = path[-2]
        self.siblings = self.parent.children
        self.index = self.siblings.index(self.node)
        self.text = scene.text[self.node.start : self.node.end]
        self.previous = self.siblings[self.index - 1] if self.index else None
        self.next = next(iter(self.siblings[self.index + 1 : self.index + 2]), None)


def propose(scene: Scene) -> Iterator[Candidate]:
    code = scene.error.code
    if code not in _CODES and code not in _INDEX_CODES:
        return
    if code in _CODES:
        yield from in_clauses(scene)
    if code == "too-few-values" and scene.text[scene.start - 1] != "(":
        return
    for candidate in _candidates(scene):
        candidate.may_reveal = code in _CODES and not candidate.is_guess
        yield candidate


def _candidates(scene: Scene) -> Iterator[Candidate]:
    if scene.error.code == "too-few-values":
        head = scene.text[scene.start : scene.end].split()
        if len(head) < 2 or not (head[0] == "if" or "." in head[0]):
            return
    path = path_to(scene.nodes, scene.start)
    if path and scene.text.startswith(")", scene.start):
        closed = next((node for node in path if node.end == scene.start + 1), None)
        yield from _missing_immediate(scene, closed.children[-1:] if closed else [])
        return
    if len(path) == 1 and path[0].children:
        yield from _respellings(scene, _Token(scene, [path[0], path[0].children[0]]))
    if len(path) < 2:
        return
    word = _Token(scene, path)
    if scene.error.code in _INDEX_CODES:
        yield from _bare_operands(scene, word.parent)
        return
    yield from _missing_immediate(scene, [word.previous] if word.previous else [])
    if word.node.kind == Token.OPEN:
        if word.node.children:
            yield from _respellings(scene, _Token(scene, [*path, word.node.children[0]]))
        return
    yield from _respellings(scene, word)
    yield from _numbers(scene, word)
    yield from _memory_arguments(scene, word)
    yield from _values(scene, word)
    is_repeated = word.previous is not None and scene.source.of(word.previous) == word.text
    if word.index:
        edit = scene.source.replace(word.node.start, word.node.end, "")
        is_punctuation = not any(character.isalnum() for character in word.text)
        rule = Slip.WORD_REPEATED if is_repeated or is_punctuation else Slip.STRAY_WORD
        yield Candidate(f"Remove {quote(word.text)}", [edit], rule)


def _change(start: int, end: int, text: str, evidence: Evidence) -> Candidate:
    evidence += Sign.TOO_LITTLE_EVIDENCE.when(evidence.cost >= CLEAR)
    return Candidate(f"Change to {quote(text)}", [Edit(start, end, text)], evidence, word=text)


def _respellings(scene: Scene, word: _Token) -> Iterator[Candidate]:
    text, start, end = word.text, word.node.start, word.node.end
    if word.node.kind == Token.STRING:
        if word.index and _NAME.fullmatch(text[1:-1]):
            yield _change(start, end, spell_id(text[1:-1]), Slip.NAME_AS_STRING)
        return
    if word.index and _NAME.fullmatch(text):
        is_declared = f"${text}" in scene.text or scene.has_item_named(text)
        is_name = word.node.kind != Token.NUMBER and (
            word.index == 1 or _opens(scene, word.previous)
        )
        if is_declared:
            yield _change(start, end, f"${text}", Slip.DOLLAR_MISSING)
        elif is_name:
            is_keyword = text in _LIST_KEYWORDS or text in OPS or text in _BARE_KEYWORDS
            evidence = Slip.DOLLAR_MISSING_IN_DECLARATION + Sign.IS_A_KEYWORD.when(is_keyword)
            yield _change(start, end, f"${text}", evidence)
    if (stripped := text.rstrip(",;:.")) not in (text, ""):
        yield Candidate(
            f"Remove {quote(text[len(stripped) :])}",
            [Edit(start + len(stripped), end, "")],
            Slip.TRAILING_PUNCTUATION,
        )
    if word.node.kind == Token.ID and "." not in text:
        return
    keywords = _BARE_KEYWORDS if word.index else _LIST_KEYWORDS
    for typos, keyword in near(text, keywords)[:4]:
        type = VALUE_TYPES.get(keyword)
        yield _change(
            start,
            end,
            keyword,
            Slip.KEYWORD_MISSPELLED + typos + (scene.type_rarity(type) if type else NO_EVIDENCE),
        )
    callee = scene.analysis.scope.spaces[Space.FUNC].indices.get(text)
    if not word.index and callee not in (None, scene.field.index) and text not in KEYWORDS:
        yield _change(start, end, f"call ${text}", Slip.BARE_OPERAND + Sign.TOO_LITTLE_EVIDENCE)
    if meant := _FROM_OTHER_LANGUAGES.get(text):
        yield _change(start, end, meant, Slip.FOREIGN_KEYWORD)
    if scene.error.code != "unknown-value-type":
        for evidence, name in meant_instructions(text):
            yield _change(start, end, name, evidence + scene.word_rarity(name))
    for left, right in ((word.node, word.next), (word.previous, word.node)):
        for joint in "._" if left and right else "":
            if (
                left
                and right
                and (name := scene.source.of(left) + joint + scene.source.of(right)) in OPS
            ):
                joined = _change(left.start, right.end, name, Slip.INSTRUCTION_SPLIT)
                joined.edits = [scene.source.replace(left.start, right.end, name)]  # with comments
                yield joined


def _opens(scene: Scene, node: Node | None) -> bool:
    op = OPS.get(scene.source.of(node)) if node else None
    return op is not None and op.opens


def _numbers(scene: Scene, word: _Token) -> Iterator[Candidate]:
    text, start, end = word.text, word.node.start, word.node.end
    if word.previous is None or not scene.source.of(word.previous).endswith(".const"):
        return
    whole = re.fullmatch(r"([+-]?\d\w*)\.0*", text)
    spellings = [
        whole.group(1) if whole else "",
        re.sub(r"^([+-]?)\.", r"\g<1>0.", text),
        text.rstrip("fFlLuU") if "x" not in text else "",
        text.replace(",", "."),
        text.replace("0X", "0x"),
        text.lower() if text.isalpha() else "",
        hex(int(text, 0)) if re.fullmatch(r"0b(_?[01]){1,64}|0o(_?[0-7]){1,22}", text) else "",
        re.sub(r"^(\d[0-9a-fA-F]*)[hH]$", r"0x\1", text),
        re.sub(r"^#(?=\d+$)", "", text),
        text.replace(",", "_") if re.fullmatch(r"\d{1,3}(,\d{3})+", text) else "",
        _WORDS_FOR_NUMBERS.get(text.lower(), ""),
        f"0x{text}" if re.fullmatch(r"[0-9a-fA-F]+", text) and not text.isdecimal() else "",
    ]
    for spelling in dict.fromkeys(spellings):
        if spelling and spelling != text:
            yield _change(start, end, spelling, Slip.FOREIGN_NUMBER)
    if not whole and (fraction := re.fullmatch(r"([+-]?\d+)\.\d+", text)):
        yield _change(start, end, fraction.group(1), Slip.FRACTION_IN_INTEGER)
    if word.node.kind == Token.NUMBER:
        for type in _NUMBERS:
            name = f"{type}.const"
            if name != scene.source.of(word.previous):
                yield _change(
                    word.previous.start,
                    word.previous.end,
                    name,
                    Slip.CONSTANT_OF_OTHER_TYPE + scene.type_rarity(type),
                )


def _memory_arguments(scene: Scene, word: _Token) -> Iterator[Candidate]:
    for node in (word.node, word.previous):
        found = _MEMORY_ARGUMENT.match(scene.text, node.start) if node else None
        if found and found.group() != (meant := "=".join(found.groups())):
            yield _change(*found.span(), meant, Slip.MEMORY_ARGUMENT_MISWRITTEN)
    earlier = scene.source.of(word.previous) if word.previous else ""
    if word.previous and earlier.startswith("align=") and word.text.startswith("offset="):
        edits = [Edit(word.previous.start, word.previous.end, word.text)]
        edits.append(Edit(word.node.start, word.node.end, earlier))
        yield Candidate(
            f"Change to {quote(f'{word.text} {earlier}')}", edits, Slip.MEMORY_ARGUMENT_MISWRITTEN
        )
    name, equals, value = word.text.partition("=")
    for typos, keyword in near(name, ("offset", "align")) if equals else ():
        yield _change(
            word.node.start, word.node.end, f"{keyword}={value}", Slip.KEYWORD_MISSPELLED + typos
        )


def getter_of(scene: Scene, name: str) -> str:
    """Returns the instruction that gives what a name stands for."""
    spaces = scene.analysis.scope.spaces
    if scene.code and name[1:] in scene.code.body.local_names.values():
        return "local.get"
    if name[1:] in spaces[Space.GLOBAL].indices:
        return "global.get"
    return "call" if name[1:] in spaces[Space.FUNC].indices else ""


def type_of(scene: Scene, name: str) -> ValType | None:
    """Returns the type of the local or global that has a name."""
    code = scene.code
    for index, own in code.body.local_names.items() if code else ():
        if code and name == f"${own}":
            return code.locals[index]
    found = scene.analysis.scope.spaces[Space.GLOBAL].indices.get(name[1:])
    return None if found is None or name[0] != "$" else scene.module.globals[found].type


def _pushes(scene: Scene, node: Node) -> list[tuple[Evidence, str]]:
    """Returns the instructions that a bare name or number may stand for, with their evidence."""
    text = scene.source.of(node)
    if node.kind == Token.ID:
        getter = getter_of(scene, text)
        getters = ["call", "ref.func"] if getter == "call" else [getter]
        return [(Slip.BARE_OPERAND, one) for one in getters if one]
    if node.kind != Token.NUMBER:
        return []
    types = (F32, F64) if "." in text else _NUMBERS
    found = [(Slip.BARE_OPERAND + scene.type_rarity(type), f"{type}.const") for type in types]
    locals = scene.code.locals if scene.code else []
    is_local = text.isdecimal() and 0 <= integer_bits(text, 32) < len(locals)
    if is_local and re.search(r"local\.get \d", scene.text):
        found.append((Slip.BARE_LOCAL_INDEX, "local.get"))
    return found


def _values(scene: Scene, word: _Token) -> Iterator[Candidate]:
    """Proposes the instruction that gives a name or a number which stands in its place."""
    op = OPS.get(word.parent.keyword)
    if scene.error.code != "unexpected-token":
        return
    if word.index and (
        (op and not op.opens) or word.parent.keyword not in ("func", "block", "loop")
    ):
        yield from _bare_operands(scene, word.parent, word.node)
    start = word.node.start
    for evidence, name in _pushes(scene, word.node):
        title = f"Change to {quote(f'{name} {word.text}')}"
        is_folded = word.index and any(one.keyword in OPS for one in word.siblings)
        if is_folded and word.parent.keyword in BODIES:
            edits = [Edit(start, word.node.end, f"({name} {word.text})")]
        else:
            edits = [Edit(start, start, f"{name} ")]
        yield Candidate(title, edits, evidence, meaning=name)
        earlier = word.siblings[max(word.index - 2, 1) : word.index]
        flat = next((one for one in reversed(earlier) if scene.source.of(one) in OPS), None)
        if flat and "\n" not in scene.text[flat.end : start]:
            edits = [scene.source.insert_before(flat.start, f"{name} {word.text}")]
            edits.append(scene.source.replace(start, word.node.end, ""))
            title = f"Put {quote(f'{name} {word.text}')} before {quote(scene.source.of(flat))}"
            yield Candidate(title, edits, evidence)


def _bare_operands(scene: Scene, form: Node, first: Node | None = None) -> Iterator[Candidate]:
    """Wraps every bare name and number of a folded instruction, from `first` on."""
    bare = [node for node in form.children[1:] if node.kind in (Token.ID, Token.NUMBER)]
    starts = range(len(bare)) if first is None else [bare.index(first)] if first in bare else []
    op = OPS.get(form.keyword)
    if first in bare[1:2] and op and op.width:
        starts = [0, 1]
    for index in list(starts)[:2]:
        choices = [_pushes(scene, node) for node in bare[index:]]
        for variant in range(max(map(len, choices)) if all(choices) else 0):
            chosen = [ways[min(variant, len(ways) - 1)] for ways in choices]
            edits = [
                Edit(node.start, node.end, f"({name} {scene.source.of(node)})")
                for node, (_, name) in zip(bare[index:], chosen, strict=True)
            ]
            title = f"Change to {quote(' '.join(edit[2] for edit in edits))}"
            message = f"an operand is an instruction in parentheses: write {quote(edits[0][2])}"
            code = "" if first else scene.error.code
            evidence = max(chosen, key=cost_of)[0]
            yield Candidate(title, edits, evidence, message, code=code, meaning=chosen[0][1])


def _missing_immediate(scene: Scene, nodes: list[Node]) -> Iterator[Candidate]:
    op = OPS.get(scene.source.of(nodes[0])) if nodes else None
    if op is None or scene.code is None:
        return
    choices: list[str] = []
    if op.imm == Imm.LOCAL:
        choices = [spell_id(name) for name in scene.code.body.local_names.values()] or ["0"]
    elif op.imm in (Imm.GLOBAL, Imm.FUNC):
        space = Space.GLOBAL if op.imm == Imm.GLOBAL else Space.FUNC
        choices = [
            item.spell(at) for at, item in enumerate(scene.module.items(space)[:_MOST_NAMES])
        ]
    elif op.imm == Imm.LABEL or op.is_literal:
        choices = ["0"]
    for choice in choices[:_MOST_NAMES]:
        edits = [Edit(nodes[0].end, nodes[0].end, f" {choice}")]
        message = f"`{op.name}` lacks what comes after it"
        place = nodes[0].start, nodes[0].end
        title = f"Change to {quote(f'{op.name} {choice}')}"
        yield Candidate(title, edits, Slip.IMMEDIATE_MISSING, message, place)
