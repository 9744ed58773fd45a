"""What checking one piece of code knows about its surroundings, and where its errors go."""

from typing import Final

from wat_lsp.check.exactness import declares_exact_types
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.undefined import unknown_index
from wat_lsp.diagnostics.wording import quote
from wat_lsp.wasm import ops
from wat_lsp.wasm.code import UNRESOLVED, Instr
from wat_lsp.wasm.limits import MAX_FIELD_ERRORS
from wat_lsp.wasm.module import Item, Module
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.spaces import IndexSpace, Space
from wat_lsp.wasm.spelling import spell_id

# An instruction with types that is longer would crowd the cause out of a message.
_LONGEST_WITH_TYPES: Final = 32


class Unchecked(Exception):
    """An instruction's effect is unknown, for a reason that has been reported."""


class ModuleFacts:
    """Facts about a module that are worked out once for all its functions."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.lints: list[Diagnostic] | None = None  # of the declarations alone, once looked for
        # Whether a checked `br_on_cast` has a target that is not below its source, which only a
        # proposal allows. Until one has, no body is searched for them.
        self.has_widening_casts = False
        self.proposals: set[str] | None = None  # that the declarations use, once looked for
        self._declared: set[int] | None = None
        self._has_exact_types: bool | None = None

    def has_exact_types(self) -> bool:
        if self._has_exact_types is None:
            self._has_exact_types = declares_exact_types(self.module)
        return self._has_exact_types

    def declared_functions(self) -> set[int]:
        """Returns the functions that `ref.func` may name in a body: those named outside any."""
        if self._declared is None:
            module = self.module
            declared = {export.index for export in module.exports if export.space == Space.FUNC}
            expressions = [item for elem in module.elems for item in elem.items]
            expressions += [item.init for item in module.globals if item.init]
            expressions += [table.init for table in module.tables if table.init]
            for expression in expressions:
                declared.update([instr.index for instr in expression if instr.op is ops.REF_FUNC])
            self._declared = declared
        return self._declared


class Context:
    """The surroundings of one piece of code, and the errors found in it.

    `owner` is the item that holds the code, and `text` is its field's, if it came from text.
    """

    def __init__(self, facts: ModuleFacts, owner: Item, text: str = "") -> None:
        self.facts = facts
        self.module = facts.module
        self.owner = owner
        self.text = text
        self.diagnostics: list[Diagnostic] = []

    def span(self, instr: Instr) -> Span:
        return Span(self.owner.span.origin, instr.start, instr.end)

    def report(self, code: str, instr: Instr, message: str) -> Diagnostic:
        return self.report_at(code, self.span(instr), message)

    def report_at(self, code: str, span: Span, message: str) -> Diagnostic:
        return self.add(Diagnostic(code, span, message))

    def add(self, diagnostic: Diagnostic) -> Diagnostic:
        """Keeps a diagnostic, unless the field already has too many."""
        if len(self.diagnostics) < MAX_FIELD_ERRORS:
            self.diagnostics.append(diagnostic)
        return diagnostic

    def require_index(self, instr: Instr, space: IndexSpace, index: int, size: int) -> None:
        if not 0 <= index < size:
            if index != UNRESOLVED:
                self.add(unknown_index(self.span(instr), space, index, size))
            raise Unchecked

    def describe(self, instr: Instr) -> str:
        """Quotes an instruction for a message, with its immediates as the user wrote them."""
        if instr.op.opens:
            label = instr.detail.label
            return quote(f"{instr.op.name} {spell_id(label)}" if label else instr.op.name)
        written = " ".join(self.text[instr.start : min(instr.end, instr.start + 200)].split())
        has_long_types = "(" in written and len(written) > _LONGEST_WITH_TYPES
        is_shown = written.startswith(instr.op.name) and not has_long_types
        return quote(written if is_shown else instr.op.name)
