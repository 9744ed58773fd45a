"""How printed text refers to the items and types of a module."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from mypy_extensions import mypyc_attr

from wat_lsp.wasm.module import Module
from wat_lsp.wasm.spaces import IndexSpace, Space
from wat_lsp.wasm.spelling import fresh_name, name_or_index, spell_id, spell_string
from wat_lsp.wasm.types import (
    FUNC,
    UNKNOWN_DEFINITION,
    Binding,
    DefType,
    HeapType,
    Signature,
    ValType,
)


@mypyc_attr(allow_interpreted_subclasses=True)
class PrintedNames:
    """Spells references to a module's items and types.

    With `invent`, whatever has no name gets one, as in Binaryen. Otherwise it is an index.
    """

    def __init__(self, module: Module, invent: bool) -> None:
        self.module = module
        self.invent = invent
        self._taken: dict[int, set[str]] = {}
        self._spellings: dict[int, dict[int, str]] = defaultdict(dict)  # by space and index
        self._references: dict[ValType, str] = {}
        self._first_types: dict[tuple[tuple[ValType, ...], ...], DefType | None] = {}

    def refer(self, space: IndexSpace, index: int) -> str:
        spelling = self._spellings[space].get(index)
        if spelling is None:
            members = self.module.members(space)
            name = members[index].name if 0 <= index < len(members) else ""
            if not name and self.invent:
                stem = f"global${index}" if space == Space.GLOBAL else str(index)
                name = fresh_name(stem, self._names_in(space), "_", 1)
            spelling = self._spellings[space][index] = name_or_index(name, index)
        return spelling

    def declare(self, space: IndexSpace, index: int) -> str:
        """Returns what follows the keyword of a declaration."""
        reference = self.refer(space, index)
        annotated = spell_annotated(self.module.members(space)[index].annotated_name)
        spelled = reference + annotated if reference.startswith("$") else annotated.lstrip()
        # An engine's trace calls a function by its index.
        if not spelled or (space == Space.FUNC and not self.invent):
            return f"{spelled} (;{index};)".lstrip()
        return spelled

    def heap_type(self, heap: HeapType | None) -> str:
        if isinstance(heap, DefType) and heap is not UNKNOWN_DEFINITION:
            return self.refer(Space.TYPE, heap.index)
        return str(heap)

    def value_type(self, value_type: ValType) -> str:
        if value_type.name:
            return value_type.name
        if value_type not in self._references:
            self._references[value_type] = value_type.spell_around(self.heap_type(value_type.heap))
        return self._references[value_type]

    def clause(self, keyword: str, types: Sequence[ValType]) -> str:
        """Returns a clause such as `(param i32)` with a space before it, or nothing."""
        if not types:
            return ""
        return f" ({keyword} {' '.join([self.value_type(member) for member in types])})"

    def signature(self, signature: Signature, params: Sequence[Binding] = ()) -> str:
        """Returns the clauses of a signature. A parameter that has a name gets its own."""
        labels = [
            (f" {spell_id(param.name)}" if param.name else "")
            + spell_annotated(param.annotated_name)
            for param in params
        ]
        clauses = [clause for _, clause in self.clauses("param", labels, signature.params)]
        return "".join(clauses) + self.clause("result", signature.results)

    def clauses(
        self, keyword: str, labels: Sequence[str], types: Sequence[ValType]
    ) -> Iterator[tuple[int, str]]:
        """Yields a clause for each labelled value and each run of others, with its first index.

        `labels` has one text for each type, or is empty.
        """
        if types and not labels:
            yield 0, self.clause(keyword, types)
        for _, members in groupby(range(len(labels)), lambda at: at if labels[at] else -1):
            run = list(members)
            yield run[0], self.clause(keyword + labels[run[0]], types[run[0] : run[-1] + 1])

    def type_use(self, definition: DefType) -> str:
        return f" (type {self.heap_type(definition)})"

    def optional_type_use(self, definition: DefType) -> str:
        """Returns `(type …)`, or nothing in Binaryen's layout if the signature implies the type."""
        if self.invent and not self._first_types:
            for group in self.module.groups:
                for member in group.types:
                    if member.kind is FUNC:
                        key = (member.signature.params, member.signature.results)
                        is_plain = member.final and not member.supertypes and not group.explicit
                        self._first_types.setdefault(key, member if is_plain else None)
        signature = definition.signature
        implied = self._first_types.get((signature.params, signature.results))
        return "" if implied is definition else self.type_use(definition)

    def _names_in(self, space: IndexSpace) -> set[str]:
        if space not in self._taken:
            self._taken[space] = {member.name for member in self.module.members(space)}
        return self._taken[space]


def spell_annotated(name: str | None) -> str:
    return "" if name is None else f" (@name {spell_string(name)})"
