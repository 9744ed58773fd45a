"""The syntax tree of a field, or of any other range of a text, however broken that is.

A list's `children` are its tokens and lists, as the parentheses nest them. Its `parts` are the same
children, grouped into the instructions and flat constructs that they spell:

    (func $f block $b br $b end)     LIST  func  $f  CONSTRUCT
                                                       ARM  HEAD(block $b)  HEAD(br $b)
                                                       HEAD(end)

Only white space and remarks lie between two nodes, so the tree loses nothing.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Final

from mypy_extensions import mypyc_attr

from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.syntax.edits import line_start
from wat_lsp.syntax.remarks import Remark, Side, read_remarks, remarks_before, starts_line
from wat_lsp.text.keywords import CATCH_CLAUSES, IMMEDIATE_CLAUSES
from wat_lsp.text.scanner import Scanner, Token
from wat_lsp.wasm import ops
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.instructions import Imm, Op
from wat_lsp.wasm.source import Origin

# The kinds of nodes. A token has its kind of Token.
LIST: Final = Token.OPEN
SKIPPED: Final = 8  # a range that the reader was told to pass over
HEAD: Final = 9  # an instruction's name and immediates; all there is to a flat instruction
ARM: Final = 10  # of a flat construct: the head of its opener or divider, then its instructions
CONSTRUCT: Final = 11  # a flat block, loop, if or try: its arms, then the head of its `end`

_REMARK_ON_LINE: Final = re.compile(r"[ \t)]*(?:;;|\([;@])")
_MOST_KEPT_TREES: Final = 8
_NO_CHILDREN: Final[list[Node]] = []  # shared by every token: never change it


@mypyc_attr(acyclic=True)
class Node:
    """A token, a list, or a group of them. Offsets are into the text that was read."""

    def __init__(self, kind: int, start: int, end: int) -> None:
        self.kind = kind
        self.start = start
        self.end = end
        self.children: list[Node] = [] if kind == LIST else _NO_CHILDREN
        self.keyword = ""  # of a list that starts with one, and of a group
        # What a word names, or the first word of a list or group. INVALID is a misspelled name.
        self.op: Op | None = None
        self.closed = True  # whether a list has its `)`, and a construct its `end`
        self._parts: list[Node] | None = None

    @property
    def parts(self) -> list[Node]:
        """The children, grouped into heads and flat constructs."""
        if self.kind != LIST:
            return self.children
        if self._parts is None:
            self._parts = _group(self)
        return self._parts

    @property
    def head(self) -> Node | None:
        """The name and immediates of an instruction, flat or folded, or of an arm."""
        node = self
        while node.kind != HEAD:
            if node.op is None or not node.children:
                return None
            node = node.parts[0]
        return node


class Tree:
    """The syntax of `text[start:end]`. Making one costs nothing: each part is read when needed.

    `instrs` are the field's instructions, whose offsets count from `start`. `floor` is where the
    field before it starts, since the comments above a field are in that one's text.
    `skipped` is as for `read_nodes`.
    """

    def __init__(
        self,
        text: str,
        start: int = 0,
        end: int = -1,
        instrs: list[Instr] | None = None,
        floor: int = -1,
        skipped: Sequence[tuple[int, int]] = (),
    ) -> None:
        self.text = text
        self.start = start
        self.end = end if end >= 0 else len(text)
        self.instrs = instrs or []
        self._floor = floor if floor >= 0 else start
        self._skipped = skipped
        self._reading = _Reading(start)
        self._positions: dict[int, int] | None = None

    @property
    def root(self) -> Node:
        """A list without parentheses, which holds everything."""
        reading = self._reading
        if reading.root is None:
            reading.root = Node(LIST, self.start, self.end)
            reading.root.children = read_nodes(
                self.text, self.start, self.end, skipped=self._skipped
            )
        elif reading.start != self.start:
            _move(reading.root, self.start - reading.start)
        reading.start = self.start
        return reading.root

    @property
    def nodes(self) -> list[Node]:
        """The outermost tokens and lists. In a field's tree, the first is the field."""
        return self.root.children

    def text_of(self, node: Node) -> str:
        return self.text[node.start : node.end]

    def around(self, offset: int) -> list[Node]:
        """Returns the lists, groups and token that hold or end at an offset, outermost first."""
        path: list[Node] = []
        node = _node_at(self.root.parts, offset)
        while node is not None:
            path.append(node)
            node = _node_at(node.parts, offset)
        return path

    def token_at(self, offset: int) -> Node | None:
        """Returns the word or string that a cursor is on or directly after."""
        for touched in (offset, offset - 1):
            for node in path_to(self.nodes, touched)[-1:]:
                if node.kind > Token.CLOSE and node.end >= offset:
                    return node
        return None

    def position_of(self, node: Node) -> int | None:
        """Returns the index in `instrs` of what a folded instruction, a group or a name spells."""
        if node.op is None:
            return None
        if self._positions is None:
            self._positions = {instr.start: at for at, instr in enumerate(self.instrs)}
        name = node.children[0] if node.kind == LIST else node
        return self._positions.get(name.start - self.start)

    def remarks(self, start: int, end: int) -> list[Remark]:
        """Returns the comments and annotations in a range that is bounded by nodes."""
        return read_remarks(self.text, start, end)

    def leading(self, start: int) -> list[Remark]:
        """Returns the remarks that lead the code which starts at an offset."""
        floor = self._floor if start == self.start else self._gap_around(start)[0]
        remarks = remarks_before(self.text, floor, start)
        return [remark for remark in remarks if remark.side is Side.LEADS]

    def trailing(self, start: int, end: int) -> list[Remark]:
        """Returns the remarks after a range of code that trail it, or a part of it."""
        found: list[Remark] = []
        gap_start = end
        while _REMARK_ON_LINE.match(self.text, gap_start):
            gap_end = self._gap_around(gap_start)[1]
            for remark in read_remarks(self.text, gap_start, gap_end):
                owner = self.owner(remark) if remark.side is Side.TRAILS else None
                if owner is not None and start <= owner.start < end:
                    found.append(remark)
            gap = self.text[gap_start:gap_end]
            if gap_end >= self.end or self.text[gap_end] != ")" or "\n" in gap or "\r" in gap:
                break
            gap_start = gap_end + 1
        return found

    def owner(self, remark: Remark) -> Node | None:
        """Returns the node that a remark is about, if this tree has it.

        One that leads is about the largest that starts next. One that trails is about the largest
        that it follows and that starts on its line. An arm owns nothing, and a word only if it
        starts a line outside any head. If that leaves none, it is the head or list around them.
        """
        anchor = remark.anchor
        if remark.side is Side.LOOSE:
            return None
        if remark.side is Side.LEADS:
            return self._outermost(self.around(anchor), lambda node: node.start == anchor)
        line = line_start(self.text, anchor)
        path = self.around(anchor - 1)
        # A module's `)` is in its last field's text, and is a stray one there.
        while path and path[-1].kind == Token.CLOSE and not starts_line(self.text, path[-1].start):
            anchor = self._gap_around(path[-1].start)[0]
            path = self.around(anchor - 1)
        last_closed = next((node for node in path if node.end == anchor), None)
        while path and path[-1].end <= anchor and path[-1].parts:
            if path[-1].parts[-1].end <= line:
                return last_closed  # the line has nothing but `)`
            path.append(path[-1].parts[-1])
        return self._outermost(path, lambda node: line <= node.start and node.end <= anchor)

    def _outermost(self, path: list[Node], qualifies: Callable[[Node], bool]) -> Node | None:
        """Returns the first node that qualifies and can own a remark, or else the last that can."""
        owner: Node | None = None
        for node in path:
            if node.kind == LIST or node.kind == HEAD or node.kind == CONSTRUCT:
                owner = node
                if qualifies(node):
                    break
            elif Token.KEYWORD <= node.kind <= Token.RESERVED and starts_line(
                self.text, node.start
            ):
                return owner if owner is not None and owner.kind == HEAD else node
        return owner

    def _gap_around(self, offset: int) -> tuple[int, int]:
        """Returns the end of the token before an offset, and the start of the token after it."""
        parent = self.root
        start, end = self.start, self.end
        while True:
            children = parent.children
            after = bisect_right(children, offset - 1, key=lambda node: node.start)
            if after < len(children):
                end = children[after].start
            if after == 0:
                return start, end
            parent = children[after - 1]
            if parent.kind != LIST or (parent.closed and parent.end <= offset):
                return parent.end, end
            start, end = parent.start + 1, parent.end - 1 if parent.closed else end


class _Reading:
    """The nodes of a tree, which outlive it while only the text around them changes."""

    def __init__(self, start: int) -> None:
        self.start = start
        self.root: Node | None = None


class KeptTrees:
    """Keeps the nodes of the fields that were last asked for, until those are edited."""

    def __init__(self) -> None:
        self._readings: dict[Origin, _Reading] = {}

    def tree(self, field: Origin, text: str, end: int, instrs: list[Instr], floor: int) -> Tree:
        tree = Tree(text, field.offset, end, instrs, floor)
        tree._reading = self._readings[field] = self._readings.pop(field, tree._reading)
        if len(self._readings) > _MOST_KEPT_TREES:
            del self._readings[next(iter(self._readings))]
        return tree

    def forget(self, field: Origin) -> None:
        self._readings.pop(field, None)


def read_nodes(
    text: str,
    start: int = 0,
    end: int = -1,
    errors: list[Diagnostic] | None = None,
    skipped: Sequence[tuple[int, int]] = (),
) -> list[Node]:
    """Returns the outermost nodes of `text[start:end]`, and adds to `errors` those between tokens.

    A stray `)` is a node. A list that is left open ends with its last token. Each of the sorted
    ranges in `skipped` becomes one node, and its text is never looked at.
    """
    open_lists = [Node(LIST, -1, -1)]
    for first, last in skipped:
        _read_into(open_lists, Scanner(text[start:first], Origin(start)), errors)
        open_lists[-1].children.append(Node(SKIPPED, first, last))
        start = last
    scanner = Scanner(text[start : end if end >= 0 else len(text)], Origin(start))
    _read_into(open_lists, scanner, errors)
    for unclosed in open_lists[1:]:
        unclosed.closed = False
        unclosed.end = start + scanner.previous_end
    return open_lists[0].children


def path_to(nodes: list[Node], offset: int) -> list[Node]:
    """Returns the lists and the token that hold or end at an offset, outermost first."""
    path: list[Node] = []
    node = _node_at(nodes, offset)
    while node is not None:
        path.append(node)
        node = _node_at(node.children, offset)
    return path


def all_nodes(nodes: list[Node]) -> list[Node]:
    """Returns some nodes and all the tokens and lists in them, in the order of the text."""
    found: list[Node] = []
    pending = nodes[::-1]
    while pending:
        node = pending.pop()
        found.append(node)
        if node.children:
            pending += node.children[::-1]
    return found


def _group(parent: Node) -> list[Node]:
    """Returns a list's children, grouped into heads and flat constructs.

    An `end` or `else` that has no construct is a head like any other.
    """
    nodes = parent.children
    if parent.keyword == "on":  # where `switch` is no instruction
        return nodes
    parts: list[Node] = []
    constructs: list[Node] = []  # those that are open
    at = 0
    while at < len(nodes):
        part = nodes[at]
        op = part.op if part.kind == Token.KEYWORD else None
        is_flat = at > 0 or parent.op is None
        at += 1
        if op is not None:
            first = at - 1
            while at < len(nodes) and _is_immediate(nodes[at], op):
                at += 1
            part = _new_group(HEAD, op, nodes[first:at])
            if is_flat and op.opens:
                constructs.append(_new_group(CONSTRUCT, op, [_new_group(ARM, op, [part])]))
                continue
            if constructs and op.divides:
                constructs[-1].children.append(_new_group(ARM, op, [part]))
                continue
            if constructs and op.closes:
                constructs[-1].children.append(part)
                part = _finish(constructs.pop(), True)
        (constructs[-1].children[-1].children if constructs else parts).append(part)
    while constructs:
        part = _finish(constructs.pop(), False)
        (constructs[-1].children[-1].children if constructs else parts).append(part)
    return parts


def _read_into(open_lists: list[Node], scanner: Scanner, errors: list[Diagnostic] | None) -> None:
    start = scanner.origin.offset
    current = open_lists[-1]
    kind: int = Token.END
    while True:
        is_first = kind == Token.OPEN
        scanner.advance()
        kind = scanner.kind
        if kind == Token.END:
            break
        if kind == Token.CLOSE and len(open_lists) > 1:
            open_lists.pop().end = start + scanner.end
            current = open_lists[-1]
            continue
        node = Node(kind, start + scanner.start, start + scanner.end)
        current.children.append(node)
        if kind == Token.OPEN:
            open_lists.append(node)
            current = node
        elif kind == Token.KEYWORD:
            node.op = _operator(scanner)
            if is_first:
                current.keyword, current.op = scanner.word(), node.op
    if errors is not None:
        errors += scanner.diagnostics


def _operator(scanner: Scanner) -> Op | None:
    op = scanner.operator()
    if op is not None:
        return op
    word = scanner.word()
    return ops.INVALID if "." in word and "=" not in word else None


def _is_immediate(node: Node, op: Op) -> bool:
    if node.kind == LIST:
        is_catch = op.imm == Imm.TRY_TABLE and node.keyword in CATCH_CLAUSES
        return is_catch or node.keyword in IMMEDIATE_CLAUSES
    return node.op is None and Token.KEYWORD <= node.kind <= Token.RESERVED


def _new_group(kind: int, op: Op, children: list[Node]) -> Node:
    node = Node(kind, children[0].start, children[-1].end)
    node.children = children
    node.keyword = op.name
    node.op = op
    return node


def _finish(construct: Node, is_closed: bool) -> Node:
    for arm in construct.children:
        arm.end = arm.children[-1].end
    construct.end = construct.children[-1].end
    construct.closed = is_closed
    return construct


def _node_at(nodes: list[Node], offset: int) -> Node | None:
    position = bisect_right(nodes, offset, key=lambda node: node.start) - 1
    return nodes[position] if position >= 0 and offset <= nodes[position].end else None


def _move(root: Node, distance: int) -> None:
    for node in all_nodes([root]):
        node.start += distance
        node.end += distance
        node._parts = None
