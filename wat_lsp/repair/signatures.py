"""Finds where a type is written, and proposes to write another there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from wat_lsp.analysis.field import Field
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import ordinal, quote
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.evidence import Evidence, Sign
from wat_lsp.repair.facts import is_in_table, is_settled, seen_by_host
from wat_lsp.repair.scene import Scene
from wat_lsp.syntax.code import Code
from wat_lsp.syntax.source import Range
from wat_lsp.syntax.tree import Node, path_to, read_nodes
from wat_lsp.text.scanner import Token
from wat_lsp.wasm import ops
from wat_lsp.wasm.blocks import FUNCTION
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.module import Func, Item, Tag
from wat_lsp.wasm.source import NOWHERE, Span
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.subtyping import matches
from wat_lsp.wasm.types import FUNC, UNKNOWN, DefType, Signature, ValType

Types = tuple[ValType, ...]


def spell(*types: ValType) -> str:
    """Writes types as text. A reference to a function type that has no name is widened."""
    words: list[str] = []
    for type in types:
        if isinstance(type.heap, DefType) and type.heap.implicit:
            type = FUNC.reference(type.nullable)
        words.append(str(type))
    return " ".join(words)


def likely_results(code: Code, found: Types) -> list[Types]:
    """Returns the types that some values may be declared with, likeliest first.

    A reference fits many, and those that the function declares elsewhere come first.
    """
    if len(found) != 1 or found[0].heap is None:
        return [found]
    declared = [*code.func.type.signature.results, *code.locals]
    for instr in code.instrs:
        declared += instr.detail.signature.results + instr.detail.types
    fitting = [type for type, _ in Counter(declared).most_common() if matches(found[0], type)]
    return [(type,) for type in dict.fromkeys([*fitting[:2], found[0], found[0].with_null(True)])]


class Header:
    """The written signature of a function, tag, block or function type."""

    def __init__(
        self, scene: Scene, subject: str, signature: Signature, span: Span, name: Span
    ) -> None:
        assert isinstance(span.origin, Field)
        self.scene = scene
        self.subject = subject
        self.signature = signature
        self.function = -1  # the index of the function whose signature it is
        self._name = scene.range(name)
        self._shift = span.origin.offset - scene.field.offset
        self._end = span.relative_end
        self._source = scene.source_of(span.origin)
        self._text = self._source.text
        self._clauses = read_nodes(self._text, span.relative_start, span.relative_end)

    @property
    def place(self) -> Range:
        """The range of its clauses, or else of the word that they would follow."""
        end = self._shift + self._end
        return (self._shift + self._clauses[0].start, end) if self._clauses else self._last_word()

    def has(self, keyword: str) -> bool:
        return any(clause.keyword == keyword for clause in self._clauses)

    def retype(
        self, keyword: str, index: int, type: ValType, evidence: Evidence
    ) -> Iterator[Candidate]:
        written = self._types(keyword)
        if not 0 <= index < len(written) or type is UNKNOWN:
            return
        clause, node = written[index]
        noun = "parameter" if keyword == "param" else "result"
        what = f"the {ordinal(index)} {noun}" if len(written) > 1 else f"the {noun}"
        if clause.children[1].kind == Token.ID:
            what = f"parameter {quote(self._of(clause.children[1]))}"
        if self.function >= 0:
            is_imported = self.scene.module.funcs[self.function].imported
            given = self._of(node) if is_imported == (keyword == "result") else ""
            if is_imported or given:
                evidence += seen_by_host(self.scene, Space.FUNC, self.function, given)
        edit = self._source.replace(node.start, node.end, spell(type))
        yield retyping(self.scene, f"{what} of {self.subject}", self._moved(edit), type, evidence)

    def with_results(self, results: Types, evidence: Evidence) -> Iterator[Candidate]:
        if UNKNOWN in results or results == self.signature.results:
            return
        old = [clause for clause in self._clauses if clause.keyword == "result"]
        clause = f"(result {spell(*results)})" if results else ""
        place = self._last_word()
        if old:
            place = self._shift + old[0].start, self._shift + old[-1].end
        declared = quote(" ".join(map(self._of, old))) if old else "no result"
        gives = spell(*results) or "nothing"
        yield Candidate(
            f"Declare {quote(clause)} on {self.subject}"
            if results
            else f"Remove the result of {self.subject}",
            self._replaced(old, clause),
            evidence + Sign.MADE_UP_TYPE.when(any(type.heap for type in results)),
            f"{self.subject} declares {declared}, but the code has it give {gives}",
            place,
        )

    def with_param(self, index: int, written: str, evidence: Evidence) -> Iterator[Candidate]:
        """Proposes a new parameter at an index. `written` is what goes after `param`."""
        types = self._types("param")
        clause = f"(param {written})"
        if not types:
            at = self._clauses[0].start if self._clauses else self._end
            edit = Edit(at, at, f"{clause} " if self._clauses else f" {clause}")
        elif index >= len(types):
            edit = Edit(types[-1][0].end, types[-1][0].end, f" {clause}")
        elif index == 0 or types[index - 1][0] is not types[index][0]:
            edit = Edit(types[index][0].start, types[index][0].start, f"{clause} ")
        elif not written.startswith("$"):
            edit = Edit(types[index][1].start, types[index][1].start, f"{written} ")
        else:
            return
        where = f" as the {ordinal(index)} parameter" if types else ""
        message = f"{self.subject} lacks {quote(clause)}"
        title = f"Add {quote(clause)} to {self.subject}{where}"
        place = self._last_word()
        if types:
            beside = types[min(index, len(types) - 1)][0]
            place = self._shift + beside.start, self._shift + beside.end
        yield Candidate(title, [self._moved(edit)], evidence, message, place)

    def without_param(self, index: int, evidence: Evidence) -> Iterator[Candidate]:
        for clause, node in self._types("param")[index : index + 1]:
            is_alone = clause.children[1].kind == Token.ID or len(clause.children) == 2
            gone = clause if is_alone else node
            yield Candidate(
                f"Remove the {ordinal(index)} parameter of {self.subject}",
                [self._moved(self._source.replace(gone.start, gone.end, ""))],
                evidence,
                f"{self.subject} declares this parameter, but is not given it",
                (self._shift + gone.start, self._shift + gone.end),
            )

    def rewritten(self, clauses: str) -> list[Edit]:
        """Replaces the parameters and results."""
        return self._replaced([one for one in self._clauses if one.keyword != "type"], clauses)

    def revised(self, clauses: str) -> list[Edit]:
        """Replaces the parameters and results word by word, so that each comment keeps its own."""
        old = [one for one in self._clauses if one.keyword != "type"]
        start = old[0].start if old else self._end
        edits = self._source.revise(start, self._end, clauses) if old else []
        return [self._moved(edit) for edit in edits] or self.rewritten(clauses)

    def _replaced(self, old: list[Node], clauses: str) -> list[Edit]:
        """Puts new clauses in the place of some old ones, or else at the end."""
        edits = [
            self._source.replace(node.start, node.end, clauses if node is old[0] else "")
            for node in old
        ]
        return [self._moved(edit) for edit in edits or [Edit(self._end, self._end, " " + clauses)]]

    def agreeing_with(self, other: Header, evidence: Evidence) -> Iterator[Candidate]:
        """Takes over another's types, and keeps its own names if it has as many parameters."""
        own = [node for keyword in ("param", "result") for _, node in self._types(keyword)]
        theirs = [other._of(node) for key in ("param", "result") for _, node in other._types(key)]
        if len(own) == len(theirs) and len(self._types("param")) == len(other._types("param")):
            pairs = [
                (node, new) for node, new in zip(own, theirs, strict=True) if self._of(node) != new
            ]
            edits = [self._moved(self._source.replace(n.start, n.end, new)) for n, new in pairs]
        elif [self._of(n) for _, n in self._types("param")] == theirs[: len(other._types("param"))]:
            params = [self._plain(clause) for clause in self._clauses if clause.keyword == "param"]
            results = [other._plain(one) for one in other._clauses if one.keyword == "result"]
            edits = self.rewritten(" ".join(params + results))
        else:
            edits = self.rewritten(other.written())
        if edits:
            message = f"{self.subject} disagrees with {other.subject}"
            place = edits[0][:2] if edits[0][0] < edits[0][1] else self._last_word()
            yield Candidate(
                f"Make {self.subject} agree with {other.subject}", edits, evidence, message, place
            )

    def with_type_use(self, definition: DefType) -> Edit:
        clause = f"(type {definition.spell()})"
        if self.has("type"):
            old = self._clauses[0]
            return self._moved(self._source.replace(old.start, old.end, clause))
        at = self._clauses[0].start if self._clauses else self._end
        return self._moved(Edit(at, at, f"{clause} " if self._clauses else f" {clause}"))

    def written(self) -> str:
        """Returns the parameters and results, without their comments."""
        return " ".join(self._plain(one) for one in self._clauses if one.keyword != "type")

    def _plain(self, clause: Node) -> str:
        return f"({' '.join(map(self._of, clause.children))})"

    def _types(self, keyword: str) -> list[tuple[Node, Node]]:
        return [
            (clause, node)
            for clause in self._clauses
            if clause.keyword == keyword
            for node in clause.children[1:]
            if node.kind != Token.ID
        ]

    def _last_word(self) -> Range:
        if not self._clauses:
            is_named_here = "\n" not in self._text[self._name[1] - self._shift : self._end]
            end = self._shift + self._end
            return self._name if is_named_here else (end - 1, end)
        return self._shift + self._clauses[-1].start, self._shift + self._end

    def _of(self, node: Node) -> str:
        return self._text[node.start : node.end]

    def _moved(self, edit: Edit) -> Edit:
        return edit.moved(self._shift)


def header_of_item(
    scene: Scene, item: Func | Tag, index: int, follows: bool = True
) -> Header | None:
    """Returns an item's signature for a repair to change, unless it is known from outside."""
    is_known = isinstance(item, Func) and item.type_span is not NOWHERE and is_settled(scene, index)
    return None if is_known else written_header(scene, item, index, follows)


def written_header(
    scene: Scene, item: Func | Tag, index: int, follows: bool = True
) -> Header | None:
    """Returns an item's signature. With `follows`, a lone `(type …)` gives that type's."""
    if item.type_span is NOWHERE:
        return None
    noun = "function" if isinstance(item, Func) else "tag"
    subject = describe_item(noun, item, index)
    if item.span.origin is scene.field and not item.name:
        subject = f"the {noun}"
    header = Header(scene, subject, item.type.signature, item.type_span, item.span)
    followed = _followed(scene, header, item.type) if follows else header
    if followed and isinstance(item, Func):
        followed.function = index
    return followed


def header_of_type(scene: Scene, definition: DefType) -> Header | None:
    owner = definition.span.origin
    if definition.kind is not FUNC or not isinstance(owner, Field):
        return None
    path = path_to(read_nodes(scene.text_of(owner)), definition.span.relative_start)
    node = path[-2] if len(path) > 1 else None
    while node is not None and node.keyword != "func":
        node = node.children[-1] if node.children else None
    if node is None:
        return None
    span = Span(owner, node.children[0].end, node.children[-1].end)
    subject = f"type {quote(definition.spell())}"
    return Header(scene, subject, definition.signature, span, definition.span)


def header_of_construct(scene: Scene, code: Code, opener: int) -> Header | None:
    """Returns the signature of the block that opens at a position, or of the function."""
    if opener == FUNCTION:
        return header_of_item(scene, code.func, scene.field.index)
    instr = code.instrs[opener]
    span = Span(scene.field, instr.detail.signature_start, instr.detail.signature_end)
    name = Span(scene.field, instr.start, instr.end)
    header = Header(scene, code.describe(opener), instr.detail.signature, span, name)
    return _followed(scene, header, instr.type)


def header_of_callee(scene: Scene, code: Code, position: int) -> Header | None:
    """Returns the signature that a call or a throw goes by."""
    instr = code.instrs[position]
    name = instr.op.name
    if instr.op.imm in (Imm.FUNC, Imm.TAG) and instr.op is not ops.REF_FUNC:
        items = scene.module.funcs if instr.op.imm == Imm.FUNC else scene.module.tags
        is_known = 0 <= instr.index < len(items)
        return header_of_item(scene, items[instr.index], instr.index) if is_known else None
    if not instr.op.calls or instr.type is None:
        return None
    if instr.op.imm == Imm.INDIRECT and is_in_table(scene, instr.index, instr.type.signature):
        return None
    clauses = code.text.find("(", instr.start, instr.end)
    if clauses < 0:
        return header_of_type(scene, instr.type) if instr.op.imm == Imm.TYPE else None
    span = Span(scene.field, clauses, instr.end)
    header = Header(scene, f"the `{name}`", instr.type.signature, span, span)
    return _followed(scene, header, instr.type)


def _followed(scene: Scene, header: Header, definition: DefType | None) -> Header | None:
    """Follows a lone `(type …)` to its definition. A signature written twice gives None."""
    if not header.has("type") or definition is None:
        return header
    return (
        None if header.has("param") or header.has("result") else header_of_type(scene, definition)
    )


def written_type(scene: Scene, span: Span) -> tuple[Range, Range] | None:
    """Returns the range of the value type at or after a span, and its range with any `mut`."""
    if not isinstance(span.origin, Field):
        return None
    text = scene.text_of(span.origin)
    nodes = read_nodes(text, span.relative_start, min(span.relative_end + 300, len(text)))
    whole = next((node for node in nodes[:2] if node.kind != Token.ID), None)
    if whole is None:
        return None
    node = whole.children[-1] if whole.keyword == "mut" else whole
    shift = span.origin.offset - scene.field.offset
    return (node.start + shift, node.end + shift), (whole.start + shift, whole.end + shift)


def retype_at(
    scene: Scene, subject: str, span: Span, type: ValType, evidence: Evidence
) -> Iterator[Candidate]:
    """Proposes another type for the one that is written at a span, unless that holds a remark."""
    written = written_type(scene, span) if type is not UNKNOWN else None
    if written and not any(mark in scene.slice(*written[0]) for mark in ";@"):
        yield retyping(scene, subject, Edit(*written[0], spell(type)), type, evidence)


def retyping(
    scene: Scene, subject: str, edit: Edit, type: ValType, evidence: Evidence
) -> Candidate:
    """Returns the candidate for an edit that changes a declared type."""
    written = scene.slice(*edit[:2])
    message = f"{subject} is declared {quote(written)}, but it is used as {spell(type)}"
    title = f"Change the type of {subject} to {quote(spell(type))}"
    evidence += scene.type_rarity(type) + Sign.MADE_UP_TYPE.when(type.heap is not None)
    return Candidate(title, [edit], evidence, message)


def describe_item(noun: str, item: Item, index: int) -> str:
    return f"{noun} {quote(item.spell(index))}"
