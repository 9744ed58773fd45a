"""The constants that a script passes to a component, or expects from it."""

from typing import Final

from wat_lsp.analysis.embedding.source import OuterSource
from wat_lsp.component import values
from wat_lsp.component.model import MAX_DEPTH
from wat_lsp.component.values import Value
from wat_lsp.diagnostics.suggest import near_names
from wat_lsp.diagnostics.wording import quote
from wat_lsp.script.values import NAN_PATTERNS
from wat_lsp.syntax.tree import Node
from wat_lsp.text.scanner import Token

_KINDS: Final = {
    **{
        f"{kind}.const": kind
        for kind in ("bool", *values.INTEGERS, *values.FLOATS, "char", "list", "tuple", "record")
    },
    **{f"{kind}.const": kind for kind in ("variant", "enum", "flags")},
    "str.const": "string",
    **{f"option.{case}": "option" for case in ("none", "some")},
    **{f"result.{case}": "result" for case in ("ok", "err")},
}
_A_CONSTANT: Final = 'a component\'s constant, such as `(u32.const 0)` or `(str.const "")`'


class _Malformed(Exception):
    """Ends the reading of a constant, once its error is reported."""


def read_constants(source: OuterSource, nodes: list[Node]) -> list[Value]:
    """Returns the values of the constants that are well formed, and reports the others."""
    found = []
    for node in nodes:
        try:
            found.append(_Reader(source).constant(node))
        except _Malformed:
            continue
    return found


class _Reader:
    def __init__(self, source: OuterSource) -> None:
        self._source = source
        self._depth = 0

    def constant(self, node: Node) -> Value:
        if not node.keyword:
            raise self._unexpected(node, _A_CONSTANT)
        return self._bare(node, node.children)

    def _bare(self, node: Node, words: list[Node]) -> Value:
        """Reads a constant without its parentheses, as it stands in a record's field."""
        source, (head, *rest) = self._source, words
        keyword = source.word(head)
        if keyword not in _KINDS:
            message = f"expected {_A_CONSTANT}, found {quote(keyword)}"
            error = source.report("unexpected-token", source.span(head), message)
            error.guess(near_names(keyword, _KINDS))
            raise _Malformed
        if self._depth > MAX_DEPTH:
            message = f"constants nest at most {MAX_DEPTH} deep"
            source.report("limit-exceeded", source.span(head), message)
            raise _Malformed
        self._depth += 1
        value = self._value(node, _KINDS[keyword], keyword.partition(".")[2], rest)
        self._depth -= 1
        if rest:
            raise self._unexpected(rest[0], "`)`")
        return value

    def _value(self, node: Node, kind: str, case: str, rest: list[Node]) -> Value:
        """Reads a constant's operands, and takes them from `rest`."""
        if kind in values.ONE_CASE:
            case = self._label(self._take(node, rest, "a case")) if case == "const" else case
            payload = None
            if (case == "some" and kind == "option") or (rest and kind in ("variant", "result")):
                payload = self.constant(self._take(node, rest, "a value"))
            return Value(kind, 0, ((case, payload),))
        if kind not in ("list", "tuple", "record", "flags"):
            return self._scalar(kind, self._take(node, rest, "a value"))
        members, rest[:] = rest[:], []
        if kind == "flags":
            return values.flags(list(map(self._label, members)))
        if kind == "record":
            return Value(kind, 0, tuple(map(self._field, members)))
        return Value(kind, 0, tuple(("", self.constant(one)) for one in members))

    def _scalar(self, kind: str, node: Node) -> Value:
        word = self._source.word(node)
        if kind == "bool":
            if word not in ("true", "false"):
                raise self._unexpected(node, "`true` or `false`")
            return Value(kind, int(word == "true"))
        if kind in ("string", "char"):
            text = self._label(node)
            if kind == "char" and len(text) != 1:
                raise self._unexpected(node, "one character")
            return Value(kind, text)
        try:
            return values.number(kind, "nan" if word in NAN_PATTERNS else word)
        except ValueError as reason:
            message = quote(word) + str(reason).removeprefix("it")
            self._source.report("invalid-number", self._source.span(node), message)
            raise _Malformed from None

    def _field(self, node: Node) -> tuple[str, Value]:
        if node.keyword != "field" or len(node.children) < 3:
            raise self._unexpected(node, 'a field, such as `(field "x" u32.const 0)`')
        return self._label(node.children[1]), self._bare(node, node.children[2:])

    def _label(self, node: Node) -> str:
        if node.kind != Token.STRING:
            raise self._unexpected(node, "a string")
        try:
            return self._source.string(node).decode()
        except UnicodeDecodeError:
            raise self._unexpected(node, "a string in UTF-8") from None

    def _take(self, node: Node, rest: list[Node], what: str) -> Node:
        if not rest:
            self._source.report_missing(node, what)
            raise _Malformed
        return rest.pop(0)

    def _unexpected(self, node: Node, expected: str) -> _Malformed:
        self._source.report_unexpected(node, expected)
        return _Malformed()


def spell_constant(text: str, node: Node) -> str | None:
    """Returns a constant as `run` prints its value, or None if it is not a component's."""
    found = read_constants(OuterSource(text), [node]) if node.keyword in _KINDS else []
    return str(found[0]) if found else None
