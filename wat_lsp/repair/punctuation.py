"""Repairs of what stands between and around words: spaces, quotes and strays."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Final

from wat_lsp.diagnostics.codes import SYNTAX_CODES
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.evidence import Sign, Slip
from wat_lsp.repair.scene import Scene
from wat_lsp.syntax.tree import Node, path_to
from wat_lsp.text.fields import FIELD_KEYWORDS
from wat_lsp.text.keywords import FUNCTION_CLAUSES, MODIFIERS, OTHER_LISTS, PACKED_TYPES
from wat_lsp.text.scanner import Token
from wat_lsp.wasm.instructions import LANE_COUNTS, OPS, Imm
from wat_lsp.wasm.types import ABSTRACT_HEAP_TYPES, VALUE_TYPES

_CODE: Final = "unexpected-token"
_KEYWORDS: Final = frozenset(
    [
        *FIELD_KEYWORDS, *VALUE_TYPES, *ABSTRACT_HEAP_TYPES, *LANE_COUNTS,
        *FUNCTION_CLAUSES, *OTHER_LISTS, *MODIFIERS, *PACKED_TYPES, "ref", "end",
    ]
)  # fmt: skip
_OPERAND: Final = re.compile(r'\$.+|".*"|[+-]?\d[\w.+-]*|(offset|align)=\w+|-?(inf|nan)')
_QUOTE_MARKS: Final = "'`‘’“”"
_LONGEST_WORD: Final = 120


def propose(scene: Scene) -> Iterator[Candidate]:
    if scene.error.code not in SYNTAX_CODES and not scene.error.code.startswith("unknown-"):
        return
    path = path_to(scene.nodes, scene.start)
    if path and scene.text.startswith("(", scene.start) and path[-1].children:
        path.append(path[-1].children[0])
    parent = next((node for node in reversed(path) if node.children), None)
    if parent is None:
        return
    before = [node for node in parent.children if node.start <= scene.start + 1][-2:]
    for node in before:
        if node.kind >= Token.KEYWORD and node.end - node.start <= _LONGEST_WORD:
            yield from _spaces(scene, node)
    if scene.error.code in SYNTAX_CODES and before:
        yield from _quotes(scene, parent)
        yield from _own_clauses(scene, parent)
        yield from _stray(scene, path)


def _spaces(scene: Scene, node: Node) -> Iterator[Candidate]:
    """Proposes a space inside a word such as `i32.const0`, `(param$x`, `$xi32`, `"a""b"`."""
    word = scene.text[node.start : node.end]
    if word in OPS or word in _KEYWORDS or node.kind == Token.STRING:
        return
    for at in range(1, len(word)):
        first, second = word[:at], word[at:]
        if _are_two_words(first, second):
            mended = quote(f"{first} {second}")
            yield Candidate(
                f"Change to {mended}",
                [Edit(node.start + at, node.start + at, " ")],
                Slip.SPACE_MISSING,
                f"a space is missing: write {mended}",
                (node.start, node.end),
                scene.error.code if scene.error.code in SYNTAX_CODES else "",
                may_reveal=scene.error.code in SYNTAX_CODES,
            )


def _are_two_words(first: str, second: str) -> bool:
    is_keyword = first in _KEYWORDS or (first in OPS and OPS[first].imm != Imm.NONE)
    if is_keyword:
        return second in _KEYWORDS or bool(_OPERAND.fullmatch(second))
    if first[0] == '"':
        return first[-1] == '"' and len(first) > 1 and second[0] == '"'
    is_whole = second in _KEYWORDS or second[0] == "$" or second.startswith("align=")
    return is_whole and bool(_OPERAND.fullmatch(first))


def _quotes(scene: Scene, parent: Node) -> Iterator[Candidate]:
    """Proposes double quotes, as for `(export main)` or `(import 'env' 'log')`."""
    count = {"export": 1, "import": 2, "item": 1, "data": len(parent.children)}.get(
        parent.keyword, 0
    )
    words = [
        (node, scene.text[node.start : node.end])
        for node in parent.children[1 : count + 1]
        if node.kind not in (Token.OPEN, Token.STRING)
    ]
    if parent.keyword == "data":
        words = [(node, word) for node, word in words if word[0] not in "$+-0123456789"]
        words = words if len(words) == 1 else []
    if not words or any('"' in word for _, word in words):
        return
    edits = [Edit(node.start, node.end, f'"{word.strip(_QUOTE_MARKS)}"') for node, word in words]
    yield Candidate(
        f"Change to {quote(' '.join([edit[2] for edit in edits]))}",
        edits,
        Slip.QUOTES_MISSING + Sign.QUOTES_A_NAME.when(words[0][0].kind == Token.ID),
        f"a string stands in double quotes: write {quote(edits[0][2])}",
        code=_CODE if scene.error.code == _CODE else "",
        may_reveal=True,
    )


def _own_clauses(scene: Scene, parent: Node) -> Iterator[Candidate]:
    """Proposes a clause for each name, as for `(param $a i32 $b i32)` and `(local $a $b i32)`."""
    if parent.keyword not in ("param", "local", "field"):
        return
    words = parent.children[1:]
    edits = [
        Edit(before.end, before.end, f") ({parent.keyword}")
        for position, (before, node) in enumerate(pairwise(words))
        if node.kind == Token.ID or (position and words[position - 1].kind == Token.ID)
    ]
    if len(words) > 2 and all(word.kind == Token.ID for word in words[:-1]):
        shared = f" {scene.source.of(words[-1])}) ({parent.keyword}"
        edits = [Edit(word.end, word.end, shared) for word in words[:-2]]
    if edits:
        yield Candidate(
            f"Give each its own `({parent.keyword} …)`",
            edits,
            Slip.NAMES_SHARE_A_CLAUSE,
            may_reveal=True,
        )


def _stray(scene: Scene, path: list[Node]) -> Iterator[Candidate]:
    """Proposes to remove something from a header that the rest can do without."""
    node = path[-1]
    is_content = 0 <= scene.field.body_start <= node.start or scene.field.keyword == "data"
    if (
        scene.error.code != _CODE
        or is_content
        or (node.start, node.end) != (scene.start, scene.end)
    ):
        return
    start = len(scene.text[: node.start].rstrip(" \t"))
    word = quote(scene.text[node.start : node.end])
    yield Candidate(f"Remove {word}", [Edit(start, node.end, "")], Slip.STRAY_IN_HEADER)
