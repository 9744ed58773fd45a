"""A place in a field's tree, as the recognizers of habits look at it, and what they yield."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Final

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.evidence import Sign, Slip
from wat_lsp.repair.scene import Scene
from wat_lsp.syntax.source import Range
from wat_lsp.syntax.tree import LIST, Node
from wat_lsp.text.scanner import Token
from wat_lsp.wasm import ops

_NO_NODE: Final = Node(Token.END, 0, 0)


class Spot:
    """A token or a list, which knows its neighbours. One that is not there is false and empty."""

    def __init__(self, scene: Scene, node: Node, parent: Spot | None, index: int = 0) -> None:
        self.scene = scene
        self.node = node
        self.index = index
        self.start, self.end = node.start, node.end
        self.range = node.start, node.end
        self.is_list = node.kind == LIST
        self.is_name = node.kind == Token.ID
        self.op = node.op if node.op is not ops.INVALID else None
        # Of a token. Habits come in any case, so words are compared in lower case.
        self.word = "" if self.is_list else self.text.lower()
        self._parent = parent
        self._children: dict[int, Spot] = {}

    def __bool__(self) -> bool:
        return self.node is not _NO_NODE

    @property
    def text(self) -> str:
        return self.scene.text[self.start : self.end]

    @property
    def parent(self) -> Spot:
        return self._parent or Spot(self.scene, _NO_NODE, None)

    @cached_property
    def children(self) -> list[Spot]:
        return [self.child(index) for index in range(len(self.node.children))]

    def child(self, index: int) -> Spot:
        """Returns an absent spot if there is no such child, so `child(-1)` stands for "none"."""
        # They are made one by one, since a keystroke looks at a few of a body's thousands.
        if index not in self._children:
            is_there = 0 <= index < len(self.node.children)
            node = self.node.children[index] if is_there else _NO_NODE
            self._children[index] = Spot(self.scene, node, self if is_there else None, index)
        return self._children[index]

    @property
    def last_child(self) -> Spot:
        return self.child(len(self.node.children) - 1)

    @property
    def field(self) -> Spot:
        """The outermost list around it."""
        spot = self
        while spot.parent:
            spot = spot.parent
        return spot

    @property
    def keyword(self) -> str:
        """The first word of a list."""
        return self.child(0).word

    @property
    def is_keyword(self) -> bool:
        """Whether it directly follows a `(`."""
        return self.index == 0 and bool(self.word)

    @property
    def previous(self) -> Spot:
        return self.parent.child(self.index - 1)

    @property
    def next(self) -> Spot:
        return self.parent.child(self.index + 1)

    @property
    def later(self) -> list[Spot]:
        return self.parent.children[self.index + 1 :]

    @property
    def before_on_line(self) -> Spot:
        return self.previous if self.previous.next_on_line else self.child(-1)

    @property
    def next_on_line(self) -> Spot:
        is_on_line = self.next and self.scene.source.is_one_line(self.end, self.next.start)
        return self.next if is_on_line else self.child(-1)

    @property
    def rest_of_line(self) -> list[Spot]:
        rest = [self]
        while rest[-1].next_on_line:
            rest.append(rest[-1].next)
        return rest[1:]

    @property
    def has_error(self) -> bool:
        """Whether an error starts in it. A form that may be valid is no habit without one."""
        base = self.scene.field.offset
        return any(self.start <= one.span.start - base < self.end for one in self.scene.errors)

    def walk(self) -> Iterator[Spot]:
        """Yields it and everything in it, in the order of the text."""
        pending = [self]
        while pending:
            spot = pending.pop()
            yield spot
            if spot.is_list:
                pending += spot.children[::-1]

    def becomes(self, text: str) -> Edit:
        """Replaces it, or with no text removes it, and keeps the comments in it."""
        return self.scene.source.replace(self.start, self.end, text)

    def prefixed(self, text: str) -> Edit:
        return Edit(self.start, self.start, text)

    def suffixed(self, text: str) -> Edit:
        return Edit(self.end, self.end, text)


# Yields the readings of the habit at a spot, likeliest first, and nothing if there is none.
Recognizer = Callable[[Spot], Iterable[Candidate]]


def habit(
    place: Range,
    message: str,
    advice: str,
    title: str = "",
    edits: Iterable[Edit] = (),
    is_sure: bool = True,
) -> Candidate:
    """Returns a habit with its fix. Without edits it is a *lesson*, which only explains."""
    evidence = Slip.HABIT + Sign.TOO_LITTLE_EVIDENCE.when(not is_sure)
    return Candidate(title, list(edits), evidence, message, place, may_reveal=True, advice=advice)


def lesson_up_to(end: int, place: Range, message: str, advice: str) -> Candidate:
    """Returns a lesson that stands for all the errors from its place up to an offset."""
    return replace(habit(place, message, advice), in_hand=((place[0], end),))
