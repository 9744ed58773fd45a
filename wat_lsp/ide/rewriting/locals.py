"""Adds locals to a function, finds their declarations, and gives their default values."""

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.ide.rewriting.action import Refusal
from wat_lsp.ide.rewriting.spelling import writable_type
from wat_lsp.repair.operands import zero
from wat_lsp.syntax.attached import Attached
from wat_lsp.syntax.code import Code
from wat_lsp.syntax.source import Source, name_of
from wat_lsp.syntax.tree import Node, Tree, path_to
from wat_lsp.wasm.spelling import fresh_name, spell_id
from wat_lsp.wasm.types import ValType


class NewLocals:
    """Locals that go after a function's own, where they shift no index."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._taken = set(code.body.local_names.values())
        self.clauses: list[str] = []

    def add(self, stem: str, type: ValType) -> str:
        """Returns the name of one more local, with its `$`."""
        name = fresh_name(stem, self._taken)
        self._taken.add(name)
        self.clauses.append(f"(local {spell_id(name)} {writable_type(type)})")
        return spell_id(name)

    def declarations(self, header: Node) -> list[Edit]:
        """Returns the edit that declares them, in the function's list without its instructions."""
        if not self.clauses:
            return []
        source, last = self._code.source, header.children[-1]
        first_code = min(map(self._code.start, range(len(self._code.instrs))))
        line_end = source.line_rest_end(last.end)
        if line_end is None or line_end > first_code:
            return [Edit(last.end, last.end, "".join(f" {clause}" for clause in self.clauses))]
        # At the start of the next line, since the last local's own line may be removed.
        at = line_end + (2 if source.text.startswith("\r\n", line_end) else 1)
        margin = source.indent_at(first_code)
        return [Edit(at, at, "".join(margin + one + source.line_break for one in self.clauses))]


def declaration_of(source: Source, header: Tree, start: int, end: int) -> Attached:
    """Returns what declares the local that is defined in a range, with its remarks."""
    function = header.nodes[0]
    clause = path_to([function], start)[1]
    if not name_of(clause) and len(clause.children) > 2:
        return Attached(source, header, start, end)
    # The comments between the signature and the first local may well be about the function.
    is_first = function.children[function.children.index(clause) - 1].keyword != "local"
    return Attached(source, header, clause.start, clause.end, not is_first)


def default_value(type: ValType) -> str:
    """Returns the instruction that gives a type's default value, or refuses."""
    spelled = writable_type(type)
    if not type.defaultable:
        raise Refusal(f"this needs a default value, and `{spelled}` has none")
    return zero(type)
