"""Defines and resolves the names and indices in a component's text."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from wat_lsp.analysis.embedding.source import OuterSource
from wat_lsp.component.model import ItemScope, Member
from wat_lsp.component.sorts import OUTER_SORTS, Sort
from wat_lsp.diagnostics.wording import one, quote
from wat_lsp.syntax.tree import Node
from wat_lsp.text.literals import unsigned_value
from wat_lsp.text.scanner import Token
from wat_lsp.wasm.source import NOWHERE, Span
from wat_lsp.wasm.spelling import spell_id


@dataclass(eq=False)
class NamedScope(ItemScope):
    owner: Member | None = None  # by whose name `alias outer` knows it
    names: dict[tuple[Sort, str], Member] = field(default_factory=dict)
    named: dict[Sort, list[Member]] = field(default_factory=lambda: defaultdict(list))  # in order
    is_counted: bool = True  # until a field cannot be read, after which numbers mean nothing

    def chain(self) -> list[NamedScope]:
        return [scope for scope in self.outward() if isinstance(scope, NamedScope)]


@dataclass(eq=False, slots=True)
class ItemMention:
    """A name or number that stands for an item, or the keyword of an item without a name."""

    span: Span
    sort: Sort | None  # None for the first index of `alias outer`, which is of a scope
    name: str
    scopes: list[NamedScope]  # in which a name is looked for
    item: Member | None = None
    is_definition: bool = False

    def lookup(self, name: str) -> Member | None:
        for scope in self.scopes:
            if self.sort is None:
                if scope.owner and scope.owner.name == name:
                    return scope.owner
            elif found := scope.names.get((self.sort, name)):
                return found
        return None

    def visible(self) -> Iterator[Member]:
        """Yields the named items that could be written here, nearest scope first."""
        for scope in self.scopes:
            if self.sort is None:
                if scope.owner and scope.owner.name:
                    yield scope.owner
                continue
            for item in scope.named[self.sort]:
                if item.span.start >= self.span.start:
                    break
                yield item


class Resolver:
    """The scopes of a component that is being read, and every mention of an item so far."""

    def __init__(self, source: OuterSource) -> None:
        self.mentions: list[ItemMention] = []
        self.unread: set[str] = set()  # names that an error kept from being read
        self.scope = NamedScope()
        self._chain = [self.scope]
        self._source = source
        # The mentions that a later definition may explain.
        self._doubtful: list[tuple[ItemMention, NamedScope]] = []

    @contextmanager
    def inside(self, owner: Member | None) -> Iterator[NamedScope]:
        outer, chain = self.scope, self._chain
        self.scope = NamedScope(outer, owner=owner)
        self._chain = [self.scope, *chain]
        try:
            yield self.scope
        finally:
            self.scope, self._chain = outer, chain

    def new_item(self, sort: Sort, name: Node | None, keyword: Span) -> Member:
        """Returns an item that joins its index space only at `define`, after what it implies."""
        item = Member(sort, None, self._name(name) if name else "", keyword)
        if name:
            item.span = self._source.span(name)
        self.mentions.append(ItemMention(item.span, sort, item.name, [self.scope], item, True))
        return item

    def define(self, item: Member) -> None:
        self.scope.add(item)
        if not item.name:
            return
        self.scope.named[item.sort].append(item)
        first = self.scope.names.setdefault((item.sort, item.name), item)
        if first is not item:
            message = f"there is already {one(item.sort.noun)} named {quote(spell_id(item.name))}"
            self._source.report("duplicate-name", item.span, message).conflicts_with(
                first.span, "the first is here"
            )

    def imply(self, sort: Sort, shape: object) -> Member:
        """Adds the item that an abbreviation stands for, which takes an index as a field would."""
        return self.scope.add(Member(sort, shape))

    def resolve(self, sort: Sort, index: Node, only_in: NamedScope | None = None) -> Member:
        """Returns the item that a name or number stands for, or else one without a shape."""
        if index.kind == Token.NUMBER:
            return self._by_number(sort, index, only_in or self.scope)
        name = self._name(index)
        scopes = [only_in] if only_in else self._chain if sort in OUTER_SORTS else [self.scope]
        mention = ItemMention(self._source.span(index), sort, name, scopes)
        self.mentions.append(mention)
        item = mention.item = mention.lookup(name)
        if item is None or item is not scopes[0].names.get((sort, name)):
            self._doubtful.append((mention, self.scope))
            if item:
                self.imply(sort, item.shape)  # an outer alias
        return item or Member(sort)

    def outer_scope(self, index: Node) -> NamedScope | None:
        source, span = self._source, self._source.span(index)
        if index.kind == Token.NUMBER:
            depth = self.number(index)
            if depth is not None and depth >= len(self._chain):
                message = (
                    f"there is no component {depth} levels out: the most is {len(self._chain) - 1}"
                )
                source.report("unknown-component", span, message)
            return self._chain[depth] if depth is not None and depth < len(self._chain) else None
        mention = ItemMention(span, None, self._name(index), self._chain)
        self.mentions.append(mention)
        mention.item = mention.lookup(mention.name)
        if mention.item is None:
            self._report_unknown(mention, "enclosing component", "unknown-component")
        return next(
            (one for one in self._chain if mention.item and one.owner is mention.item), None
        )

    def number(self, token: Node) -> int | None:
        word = self._source.word(token)
        value = unsigned_value(word, 32)
        if value < 0:
            message = f"expected a whole number below 2³², found {quote(word)}"
            self._source.report("invalid-number", self._source.span(token), message)
            return None
        return value

    def give_up(self, field: Node, first_mention: int) -> None:
        """Notes the names in a field that could not be read to its end."""
        self.scope.is_counted = False
        read = {mention.span.start for mention in self.mentions[first_mention:]}
        pending = [field]
        while pending:
            node = pending.pop()
            pending += node.children
            if node.kind == Token.ID and node.start not in read:
                self.unread.add(self._source.name(node))

    def finish(self) -> None:
        for mention, scope in self._doubtful:
            assert mention.sort
            final = mention.lookup(mention.name)
            if final is not mention.item and final is not None:
                name = quote(spell_id(mention.name))
                message = f"{mention.sort.noun} {name} is used before it is defined"
                error = self._source.report(mention.sort.unknown_code, mention.span, message)
                error.advise("in a component, a field can use only those before it")
                error.relate(final.span, "it is defined here")
                mention.item = final
            elif final is None and mention.name and mention.name not in self.unread:
                self._report_unknown(
                    mention,
                    mention.sort.noun,
                    mention.sort.unknown_code,
                    _elsewhere(mention, scope),
                )
        self.mentions.sort(key=lambda mention: mention.span.start)

    def _name(self, token: Node) -> str:
        name = self._source.name(token)
        if not name:
            self._source.report("empty-name", self._source.span(token), "a name must follow `$`")
        return name

    def _by_number(self, sort: Sort, token: Node, scope: NamedScope) -> Member:
        index, span = self.number(token), self._source.span(token)
        if index is None or not scope.is_counted:
            return Member(sort)
        if index >= len(scope.members[sort]):
            self._source.add(scope.out_of_range(sort, index, span))
            return Member(sort)
        item = scope.members[sort][index]
        if item.span is NOWHERE:
            # Tools differ in the order of the types that one field implies.
            return Member(sort) if sort is Sort.TYPE else item
        self.mentions.append(ItemMention(span, sort, "", [scope], item))
        return item

    def _report_unknown(self, mention: ItemMention, noun: str, code: str, reason: str = "") -> None:
        names = (item.name for item in mention.visible())
        near = [spell_id(name) for name in self._source.suggester.near(mention.name, names)]
        message = f"unknown {noun} {quote(spell_id(mention.name))}"
        self._source.report(code, mention.span, message).explain(reason).guess(near)


def _elsewhere(mention: ItemMention, scope: NamedScope) -> str:
    """Says what has the name instead: core and component items are easily mixed up."""
    for sort in Sort:
        if (sort, mention.name) in scope.names and sort is not mention.sort:
            return f"that is the name of {one(sort.noun)}"
    if mention.sort and any((mention.sort, mention.name) in one.names for one in scope.chain()):
        return "the one outside cannot be used from in here"
    return ""
