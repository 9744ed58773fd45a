"""Reads the component model's value and function types, into their shapes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Final

from wat_lsp.analysis.embedding.source import OuterSource
from wat_lsp.component import abi
from wat_lsp.component.cursor import Cursor
from wat_lsp.component.resolution import Resolver
from wat_lsp.component.sorts import Sort
from wat_lsp.syntax.tree import Node
from wat_lsp.text.scanner import Token
from wat_lsp.wasm.types import VALUE_TYPES, ValType

COMPOUND_TYPES: Final = (
    "list", "option", "result", "tuple", "record", "variant", "enum", "flags", "own", "borrow",
    "stream", "future", "map",
)  # fmt: skip
_OLD_PRIMITIVES: Final = {"float32": "f32", "float64": "f64"}  # wasm-tools still takes them
PRIMITIVE_TYPES: Final = (*abi.PRIMITIVES, *_OLD_PRIMITIVES)


def primitive(cursor: Cursor) -> abi.Flat | None:
    word = cursor.word(PRIMITIVE_TYPES)
    return abi.PRIMITIVES[_OLD_PRIMITIVES.get(word, word)] if word else None


def core_value_type(cursor: Cursor) -> ValType:
    cursor.describe("a core value type, such as `i32`")
    return VALUE_TYPES[cursor.expect_word(*VALUE_TYPES)]


class ValueTypes:
    def __init__(self, source: OuterSource, names: Resolver) -> None:
        self._source = source
        self._names = names

    def value_type(self, cursor: Cursor) -> object:
        cursor.describe("a value type, such as `u32`, `string`, `(list …)` or a type's name")
        if flat := primitive(cursor):
            return flat
        if index := cursor.index():
            return self._names.resolve(Sort.TYPE, index).shape
        return self._names.imply(
            Sort.TYPE, self.compound(cursor.expect_list(*COMPOUND_TYPES))
        ).shape

    def compound(self, cursor: Cursor) -> object:
        shape: object = abi.ONE_WORD
        match cursor.keyword:
            case "record":
                shape = abi.flat_record(self._each(cursor, "field", self._labelled))
            case "variant":
                shape = abi.flat_variant(self._each(cursor, "case", self._case))
            case "list":
                element, length = self.value_type(cursor), cursor.token("", Token.NUMBER)
                shape = abi.POINTER_AND_LENGTH
                if length:
                    shape = abi.flat_array(element, self._names.number(length) or 0)
            case "map":
                self.value_type(cursor)
                self.value_type(cursor)
                shape = abi.POINTER_AND_LENGTH
            case "tuple":
                members = []
                while cursor.next:
                    members.append(self.value_type(cursor))
                shape = abi.flat_record(members)
            case "flags" | "enum":
                while cursor.next:
                    cursor.expect_label()
            case "option":
                shape = abi.flat_variant([self.value_type(cursor)])
            case "result":
                has_ok = cursor.next is not None and cursor.next.keyword != "error"
                ok = self.value_type(cursor) if has_ok else ()
                shape = abi.flat_variant([ok, self.clause(cursor, "error")])
            case "own" | "borrow":
                self._names.resolve(Sort.TYPE, cursor.expect_index())
            case _:
                self._optional(cursor)
        cursor.end()
        return shape

    def function(self, cursor: Cursor) -> object:
        """Reads a function type's parameters and result, and returns its shape."""
        cursor.word(("async",))
        params = self._each(cursor, "param", self._labelled)
        shape = abi.func_shape(params, self.clause(cursor, "result"))
        clauses = [one.children for one in cursor.node.children if one.keyword == "param"]
        del clauses[len(params) :]  # those out of their place may be anything
        results = [one.children for one in cursor.node.children if one.keyword == "result"]
        return shape and replace(
            shape,
            written_params=tuple(
                (self._written(one[1])[1:-1], self._written(one[-1])) for one in clauses
            ),
            written_results=tuple(self._written(one[-1]) for one in results),
        )

    def _written(self, node: Node) -> str:
        return " ".join(self._source.word(node).split())

    def clause(self, cursor: Cursor, keyword: str) -> object:
        """Reads `(keyword type)`, if it is there."""
        inner = cursor.list(keyword)
        if inner is None:
            return ()
        shape = self.value_type(inner)
        inner.end()
        return shape

    def _each(self, cursor: Cursor, keyword: str, read: Callable[[Cursor], object]) -> list[object]:
        shapes = []
        while inner := cursor.list(keyword):
            shapes.append(read(inner))
            inner.end()
        return shapes

    def _labelled(self, cursor: Cursor) -> object:
        cursor.expect_label()
        return self.value_type(cursor)

    def _case(self, cursor: Cursor) -> object:
        cursor.identifier()
        cursor.expect_label()
        return self._optional(cursor)

    def _optional(self, cursor: Cursor) -> object:
        return self.value_type(cursor) if cursor.next else ()
