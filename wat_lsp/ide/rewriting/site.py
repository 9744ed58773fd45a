"""The place that code actions are asked for. Whatever takes work is found on first use."""

from __future__ import annotations

from functools import cached_property

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.diagnostics.codes import SYNTAX_CODES
from wat_lsp.ide.rewriting.fields import code_of, header_tree
from wat_lsp.syntax.code import Code
from wat_lsp.syntax.source import Source
from wat_lsp.syntax.tree import HEAD, Node, Tree, path_to
from wat_lsp.text.fields import FIELD_KEYWORDS
from wat_lsp.text.references import Reference
from wat_lsp.workspace.document import Document


def site_at(document: Document, source: Source, start: int, end: int) -> Site | None:
    """Returns the site of a range, if that starts in a module."""
    place = document.field_at(start)
    return Site(source, *place, start, max(start, end), document) if place else None


class Site:
    """A range of a text, with the module and the field in which it starts."""

    def __init__(
        self,
        source: Source,
        analysis: Analysis,
        field: Field,
        start: int,
        end: int,
        document: Document | None = None,
    ) -> None:
        self.document = document  # leads to other files
        self.source = source
        self.text = source.text
        self.analysis = analysis
        self.module = analysis.module
        self.field = field
        self.start = start
        self.end = end

    @cached_property
    def header(self) -> Tree:
        """The tree of the field, without a function's instructions."""
        return header_tree(self.text, self.field)

    @property
    def node(self) -> Node:
        """The field's list, without a function's instructions."""
        return next(iter(self.header.nodes), self.header.root)

    @property
    def is_declaration_read(self) -> bool:
        """Whether the field is whole, and has no syntax error outside a function's body."""
        field = self.field
        is_last = field is self.analysis.fields[-1]
        return (
            field.keyword in FIELD_KEYWORDS
            and (field.balance == 0 or (is_last and field.balance == -1))
            and all(found.code not in SYNTAX_CODES for found in field.declaration.diagnostics)
        )

    @cached_property
    def code(self) -> Code | None:
        has_body = self.field.body_start >= 0
        return code_of(self.source, self.analysis, self.field) if has_body else None

    @cached_property
    def code_parses(self) -> bool:
        """Whether the field is a function whose body has no syntax error."""
        return self.field.body_start >= 0 and all(
            error.code not in SYNTAX_CODES
            for error in self.analysis.function(self.field.index).errors
        )

    @cached_property
    def code_is_valid(self) -> bool:
        return self.code_parses and not self.analysis.function(self.field.index).errors

    @cached_property
    def selected(self) -> range:
        """The positions from the first to the last instruction that a selection touches."""
        if self.code is None or self.start == self.end:
            return range(0)
        start, end = self.start - self.code.base, self.end - self.code.base
        instrs = enumerate(self.code.instrs[:-1])
        touched = [at for at, instr in instrs if start < instr.end and instr.start < end]
        return range(touched[0], touched[-1] + 1) if touched else range(0)

    @property
    def is_on_module_start(self) -> bool:
        """Whether the cursor is on the keyword `module`, or else on that of the first field."""
        fields = (one for one in self.analysis.fields if one.keyword)
        if self.field is not next(fields, None):
            return False
        return any(self.start <= keyword.end for keyword in self.node.children[:1])

    @property
    def is_on_function_name(self) -> bool:
        """Whether the cursor is on the keyword or the name of a function that has a body."""
        if self.field.body_start < 0:
            return False
        return self.start <= max(self.module.funcs[self.field.index].span.end, self.field.offset)

    @cached_property
    def position(self) -> int | None:
        """The position of the instruction under the cursor, in code that parses."""
        return self.code.at_cursor(self.start) if self.code and self.code_parses else None

    @cached_property
    def reference(self) -> Reference | None:
        return self.analysis.reference_at(self.start)

    @cached_property
    def path(self) -> list[Node]:
        """The nodes around the cursor, from its field or its instruction inwards."""
        if self.code is None or self.position is None:
            return path_to([self.node], self.start)
        head = Node(HEAD, *self.code.head(self.position))
        head.children = self.code.head_nodes(self.position)
        head.keyword = self.code.instrs[self.position].op.name
        return path_to([head], self.start)
