"""The syntax tree laid out flat, so that its parentheses can be paired in other ways."""

from typing import Final

from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.repair.nesting.shapes import (
    MANY,
    MISSPELLED,
    UNKNOWN,
    Form,
    Grammar,
    Shape,
    counted_shape,
)
from wat_lsp.syntax.tree import LIST, Node, Tree
from wat_lsp.text.keywords import COMPOSITE_TYPES
from wat_lsp.text.scanner import Token
from wat_lsp.wasm.instructions import OPS, Imm
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.types import STRUCT, UNKNOWN_DEFINITION, VALUE_TYPES

_BEFORE_HEAP_TYPES: Final = ("ref", "null", "ref.null", "declare")


class Mark:
    """A token. A `(` includes its keyword, and an `end` or `else` its label."""

    def __init__(self, kind: int, start: int, end: int, opener: int) -> None:
        self.kind = kind
        self.start = start
        self.end = end
        self.shape: Shape | None = None  # of a keyword, with or without `(`
        self.label = ""  # that it declares, branches to or repeats
        self.starts_line = False
        self.line = UNKNOWN  # its number, among the lines that have marks
        self.follows_gap = False  # an empty line or a comment
        self.indent = UNKNOWN  # of its line; unknown if the text has no indentation
        self.depth = 0  # of the parentheses before it, as they are written
        self.opener = opener  # the index of the `(` around it, or -1
        self.closer = -1  # of a `(`: the index of its `)`
        self.leading_closers = 0  # on the last `)` of those that start a line: how many they are


def read_marks(text: str, grammar: Grammar, analysis: Analysis | None) -> list[Mark]:
    """Returns the marks of a text that starts with its indentation, and one for its end.

    The analysis tells how many operands a call takes.
    """
    marks: list[Mark] = []
    # For each list that is open: the index of its mark, its node, and its next child.
    opener, parent, at = -1, Tree(text).root, 0
    outer: list[tuple[int, Node, int]] = []
    while at < len(parent.children) or outer:
        siblings = parent.children
        if at == len(siblings):
            if parent.closed:
                marks[opener].closer = len(marks)
                marks.append(Mark(Token.CLOSE, parent.end - 1, parent.end, opener))
            opener, parent, at = outer.pop()
            continue
        node = siblings[at]
        mark = Mark(node.kind, node.start, node.end, opener)
        at += 1
        if node.kind == LIST:
            outer.append((opener, parent, at))
            opener, parent, at = len(marks), node, _read_keyword(text, node, mark, grammar)
        elif node.kind == Token.KEYWORD and not _is_an_argument(text, parent, at - 1):
            word = text[node.start : node.end]
            mark.shape = grammar.shape_of(word) or (MISSPELLED if "." in word else None)
            if at < len(siblings) and _takes_second_word(text, word, siblings[at], mark, grammar):
                at += 1
        if mark.shape is not None and at < len(parent.children):
            index = parent.children[at]
            if index.kind == Token.ID or index.kind == Token.NUMBER:
                _read_index(text[index.start : index.end], mark, mark.shape, analysis)
                if mark.label and mark.shape.form >= Form.LATER_ARM:
                    mark.end = index.end
                    at += 1
        marks.append(mark)
    marks.append(Mark(Token.END, len(text), len(text), -1))
    _lay_out(text, marks)
    if len({mark.indent for mark in marks[1:-1] if mark.starts_line} | {marks[0].indent}) == 1:
        for mark in marks:
            mark.indent = UNKNOWN
    else:
        _level_statements(marks)
    return marks


def _read_keyword(text: str, node: Node, mark: Mark, grammar: Grammar) -> int:
    """Makes a list's mark its `(` and its keyword, and returns how many words that has."""
    word = node.keyword
    mark.end = node.start + 1
    if not word or word in VALUE_TYPES or "=" in word:
        return 0
    mark.shape, mark.end = grammar.shape_of(word) or MISSPELLED, node.children[0].end
    if len(node.children) > 1 and _takes_second_word(text, word, node.children[1], mark, grammar):
        return 2
    return 1


def _takes_second_word(text: str, first: str, node: Node, mark: Mark, grammar: Grammar) -> bool:
    """Adds a node to the mark of a keyword if they make one of two words, and returns whether."""
    if node.kind != Token.KEYWORD:
        return False
    second = text[node.start : node.end]
    longer = grammar.shape_of_two(first, second)
    if longer is not None:
        mark.shape, mark.end = longer, node.end
    return longer is not None or (second == "definition" and first in ("module", "component"))


def _is_an_argument(text: str, parent: Node, at: int) -> bool:
    """Returns whether a keyword is a plain word, as in `ref.null func` and `(on $t switch)`."""
    node, previous = parent.children[at], parent.children[at - 1]
    word = text[node.start : node.end]
    if word in COMPOSITE_TYPES:
        return at > 0 and text[previous.start : previous.end] in _BEFORE_HEAP_TYPES
    return word == "switch" and parent.keyword == "on"


def _read_index(word: str, mark: Mark, shape: Shape, analysis: Analysis | None) -> None:
    """Notes a label, or how many operands the function or struct that is named takes."""
    op = OPS.get(shape.name)
    if op is None:
        return
    if op.name == "end" or op.name == "else":
        mark.label = word if word[0] == "$" else ""
    elif op.opens or (op.imm == Imm.LABEL and shape.form == Form.PLAIN):
        mark.label = word
    elif shape.pops == UNKNOWN and op.imm in (Imm.FUNC, Imm.TYPE) and analysis is not None:
        module, scope = analysis.module, analysis.scope
        space = Space.FUNC if op.imm == Imm.FUNC else Space.TYPE
        index = int(word) if word.isdecimal() and len(word) < 9 else -1
        index = scope.spaces[space].indices.get(word[1:], -1) if word[0] == "$" else index
        if not 0 <= index < len(module.funcs if space == Space.FUNC else module.types):
            return
        type = module.funcs[index].type if space == Space.FUNC else module.types[index]
        if type is UNKNOWN_DEFINITION:
            return
        if type.kind is STRUCT:
            mark.shape = counted_shape(op, len(type.fields) + (1 if op.takes_descriptor else 0), 1)
        else:
            pops = len(type.signature.params) + (1 if space == Space.TYPE else 0)
            mark.shape = counted_shape(
                op, pops, 0 if op.terminates else len(type.signature.results)
            )


def _lay_out(text: str, marks: list[Mark]) -> None:
    """Notes each mark's line, indentation and depth."""
    depth = line = indent = end = 0
    for index, mark in enumerate(marks):
        previous = marks[index - 1]
        if index == 0 or mark.start > end + 1 or (mark.start > end and text[end] != " "):
            gap = text[end : mark.start]
            last_break = max(gap.rfind("\n"), gap.rfind("\r"))
            if last_break >= 0 or index == 0:
                mark.starts_line, mark.follows_gap = True, gap.count("\n") > 1
                before = gap[last_break + 1 :].expandtabs(4)
                indent = len(before) - len(before.lstrip(" "))
        if mark.kind == Token.END:
            mark.starts_line = mark.follows_gap = True
            indent = UNKNOWN
        if mark.starts_line:
            line += 1
        mark.depth, mark.line, mark.indent, end = depth, line, indent, mark.end
        if mark.kind == Token.OPEN:
            depth += 1
            if previous.kind == Token.OPEN and previous.shape is None and previous.starts_line:
                mark.starts_line = True
        elif mark.kind == Token.CLOSE:
            depth -= 1
            if mark.starts_line:
                mark.leading_closers = 1
            elif previous.leading_closers:
                mark.leading_closers, previous.leading_closers = previous.leading_closers + 1, 0


def _level_statements(marks: list[Mark]) -> None:
    """Gives all lines of a flat statement its least indentation, if the author indents operands.

    One uneven statement is no such habit: it may be where a block's `end` is missing.
    """
    uneven: list[tuple[int, int, int]] = []
    first = height = deepest = 0
    least = MANY
    for at, mark in enumerate(marks):
        shape = mark.shape
        is_flat = mark.kind == Token.KEYWORD
        if shape is None and mark.kind != Token.CLOSE:
            continue
        if shape is not None and is_flat and (shape.form == Form.PLAIN or shape.name == "if"):
            least, deepest = min(least, mark.indent), max(deepest, mark.indent)
            height += shape.pushes - shape.pops
            is_counted = shape.pops != UNKNOWN and shape.pushes != UNKNOWN and not shape.terminates
            if is_counted and shape.form == Form.PLAIN and (height > 0 or shape.pushes):
                continue
            if least < deepest:
                uneven.append((first, at + 1, least))
        first, height, least, deepest = at + 1, 0, MANY, 0
    if len(uneven) > 1:
        for first, end, least in uneven:
            while marks[first].shape is None:
                first += 1
            while marks[end].shape is None and not marks[end].starts_line:
                end += 1
            for mark in marks[first:end]:
                mark.indent = least
