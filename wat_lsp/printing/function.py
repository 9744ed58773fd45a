"""The header and the locals of a function."""

from wat_lsp.printing.printed_names import PrintedNames, spell_annotated
from wat_lsp.wasm.code import Body
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import fresh_name, name_or_index


class FunctionHead:
    def __init__(self, names: PrintedNames, index: int, body: Body) -> None:
        self._names = names
        self._body = body
        func = names.module.funcs[index]
        signature = func.type.signature
        self._types = [*signature.params, *body.locals]
        taken = set(body.local_names.values())
        # How code refers to each local.
        self.locals = [self._refer(local, taken) for local in range(len(self._types))]
        self._has_labels = bool(names.invent or body.local_names or body.annotated_names)

        params = self._clauses("param", range(len(signature.params)))
        self.header = (
            f"(func {names.declare(Space.FUNC, index)}{names.optional_type_use(func.type)}"
            + "".join([" " + clause for clause, _ in params])
            + names.clause("result", signature.results)
        )
        self.declarations = self._clauses("local", range(len(signature.params), len(self._types)))

    def _refer(self, local: int, taken: set[str]) -> str:
        name = self._body.local_names.get(local)
        if not name and self._names.invent:
            name = fresh_name(str(local), taken, "_", 1)
        return name_or_index(name, local)

    def _clauses(self, keyword: str, indices: range) -> list[tuple[str, Span | None]]:
        """Gives a local with a name its own clause, and the others one for each run."""
        labels = [self._label(local) for local in indices] if self._has_labels else []
        types = self._types[indices.start : indices.stop]
        spans = self._body.local_spans
        return [
            (clause.lstrip(), spans[indices[first]] if len(spans) == len(self._types) else None)
            for first, clause in self._names.clauses(keyword, labels, types)
        ]

    def _label(self, local: int) -> str:
        name = " " + self.locals[local] if self.locals[local].startswith("$") else ""
        return name + spell_annotated(self._body.annotated_names.get(local))


def count_declarations(param_count: int, body: Body) -> int:
    """Returns the length of `FunctionHead.declarations`, without spelling them."""
    named = {local for local, name in body.local_names.items() if name} | set(body.annotated_names)
    named -= set(range(param_count))
    # A run of locals without names starts with the first local, or after one with a name.
    starts = {param_count, *[local + 1 for local in named]} - named
    return len(named) + len(starts - {param_count + len(body.locals)})
