"""A component's text, checked."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from wat_lsp.analysis.embedding.pool import ModulePool
from wat_lsp.analysis.embedding.source import OuterSource
from wat_lsp.component.core_module import WrittenModule
from wat_lsp.component.cursor import Misfit
from wat_lsp.component.extents import Extent, find_extents
from wat_lsp.component.fields import Boundary, Definition, FieldReader
from wat_lsp.component.linking import Linker
from wat_lsp.component.model import Link, Member
from wat_lsp.component.own_text import OwnText, TooLarge
from wat_lsp.component.resolution import ItemMention
from wat_lsp.component.verdict import Inquiry, Place
from wat_lsp.diagnostics.codes import SWALLOWING_CODES
from wat_lsp.diagnostics.record import Diagnostic, in_order
from wat_lsp.engine.questions import Portion
from wat_lsp.repair.diagnosis import Budget
from wat_lsp.syntax.tree import SKIPPED, Node
from wat_lsp.text.buffer import Buffer
from wat_lsp.wasm.source import FILE_START, Span


class Component:
    """The component in a range of the pool's text. Its modules come from the pool.

    `known` has the extents of the modules that an edit left as they were.
    """

    def __init__(
        self, pool: ModulePool, start: int, end: int, known: Sequence[Extent] = ()
    ) -> None:
        self.start = start
        self.end = end
        self.root: Definition | None = None
        self.modules: list[WrittenModule] = []
        self.mentions: list[ItemMention] = []
        self.unread_names: set[str] = set()
        self.misfits: list[Misfit] = []
        self.links: list[Link] = []
        self.exports: dict[str, Member] = {}
        self.is_balanced = False  # outside its modules
        self._boundaries: list[Boundary] = []
        self._link_errors: tuple[list[object], list[Diagnostic]] | None = None
        self._unexplained: OwnText | None = None  # until the slip in its parentheses is looked for
        self._options = pool.options
        text = pool.text.whole()
        self.extents, self.is_by_layout = find_extents(text, start, end, known)
        self._source = source = OuterSource(text, [extent.end for extent in self.extents])
        try:
            own_text = OwnText(text, start, end, self.extents)
        except TooLarge as limit:
            source.report("limit-exceeded", source.between(start, start + 1), str(limit))
            return
        root = next((node for node in own_text.roots if node.keyword == "component"), None)
        if root is not None:
            reader = FieldReader(source, pool, root)
            self.root, self.modules, self.links = reader.root, reader.modules, reader.links
            self.mentions, self.unread_names = reader.names.mentions, reader.names.unread
            self.exports = reader.names.scope.exports
            self.misfits, self._boundaries = reader.misfits, reader.boundaries
        self._report_syntax(own_text, [node for node in own_text.roots if node is not root])

    @property
    def own_errors(self) -> list[Diagnostic]:
        """The errors in its own tokens, lists and names, other than unbalanced parentheses."""
        return self._source.diagnostics

    def diagnostics(self, budget: Budget) -> list[Diagnostic]:
        found = [one for module in self.modules for one in module.diagnostics(budget)]
        if self._unexplained is not None:
            self._report_parens(self._unexplained, budget)
            self._unexplained = None
        found += self.own_errors
        if self.is_balanced:
            found += self._check_links()
        return in_order(found)

    def inquiry(self) -> Inquiry:
        """Returns what to ask Wasmtime about a component in which we find no error."""
        source = self._source
        modules = iter(self.modules)
        root = self._boundaries[-1].field
        portions: list[Portion] = []
        places: list[Place] = []
        # A script's `definition` is no part of the component.
        is_definition = [source.word(word) for word in root.children[1:2]] == ["definition"]
        lead, start = "(component", root.children[1 if is_definition else 0].end
        for end, depth, field in self._boundaries:
            last = field.children[-1]
            is_module = last.kind == SKIPPED
            if is_module:
                text = source.text[start : last.start] + next(modules).declarations() + ")"
            else:
                text = source.text[start:end]
            portions.append(Portion(lead + text, depth))
            head = source.head(field)
            places.append(Place(head.start, head.end, is_module))
            lead, start = "", end
        return Inquiry(portions, places)

    def mention_at(self, offset: int) -> ItemMention | None:
        """Returns the name or number that a cursor is on or directly after."""
        at = bisect_right(self.mentions, offset, key=lambda mention: mention.span.start) - 1
        return self.mentions[at] if at >= 0 and offset <= self.mentions[at].span.end else None

    def mentions_like(self, offset: int) -> list[ItemMention]:
        """Returns every mention of the item at an offset, its definition among them."""
        found = self.mention_at(offset)
        item = found.item if found else None
        return [mention for mention in self.mentions if item and mention.item is item]

    def definitions(self) -> Iterator[Definition]:
        pending = [self.root] if self.root else []
        while pending:
            yield (definition := pending.pop())
            pending += definition.children

    def edit_module(
        self, position: int, text: Buffer, start: int, old_end: int, new_end: int
    ) -> None:
        """Passes an edit to the module whose fields it is among, and moves what follows."""
        distance = new_end - old_end
        for at, module in enumerate(self.modules):
            if at == position:
                module.analysis.edit(text, start, old_end, new_end)
            else:
                module.analysis.move(text, distance if at > position else 0)
        self.end += distance
        self.extents[position].end += distance
        self.extents[position + 1 :] = [one.moved(distance) for one in self.extents[position + 1 :]]
        self._source.move_after(position, distance)

    def _check_links(self) -> list[Diagnostic]:
        """Returns the errors in linking, which an edit to a function's body cannot change."""
        state: list[object] = [module.analysis.facts for module in self.modules]
        if self._link_errors is not None and self._link_errors[0] == state:
            return self._link_errors[1]
        linker = Linker()
        errors = linker.check(self.links)
        self._link_errors = None if linker.met_errors or errors else (state, errors)
        return errors

    def _report_syntax(self, own_text: OwnText, strays: list[Node]) -> None:
        source = self._source
        if not own_text.is_balanced:
            source.diagnostics.clear()  # the fields may not be what the author meant
        for error in own_text.token_errors:
            error.span = source.between(error.span.start, error.span.end)
            source.add(error)
        self.is_balanced = own_text.is_balanced and not own_text.token_errors
        if any(error.code in SWALLOWING_CODES for error in own_text.token_errors):
            return
        if not own_text.is_balanced:
            self._unexplained = own_text
            return
        for misfit in self.misfits:
            source.add(misfit.error)
        if strays:
            message = "a .wat file holds one component and nothing else"
            error = source.report("unexpected-token", source.head(strays[0]), message)
            error.advise("more belong in a .wast script")

    def _report_parens(self, own_text: OwnText, budget: Budget) -> None:
        """Reports the slip behind unbalanced parentheses, unless a module that has one does."""
        source = self._source
        left_open = {extent.start for extent in self.extents if not extent.is_closed}
        for module in self.modules:
            if module.analysis.start in left_open and module.analysis.unbalanced_fields():
                return
        # Imported here, so that valid code never pays for them.
        from wat_lsp.component.grammar import GRAMMAR
        from wat_lsp.component.parens import paren_slips

        def reads(text: str) -> bool:
            tried = Component(ModulePool(Buffer(text), self._options), 0, len(text))
            return tried.is_balanced and not tried.misfits

        whole = Span(FILE_START, self.start, self.end)
        slips = paren_slips(source.text, whole, GRAMMAR, reads, budget, own_text.abridged())
        source.diagnostics += slips
        for fault in [] if slips else own_text.faults:
            source.report_unbalanced(fault)
