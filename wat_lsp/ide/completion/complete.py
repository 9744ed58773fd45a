"""Completes keywords, instructions and names, with the best for the place first."""

import re
from typing import Final, NamedTuple

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.ide.completion.addresses import address_entries
from wat_lsp.ide.completion.cursor import (
    EditorCursor,
    OpenInstruction,
    cursor_in,
    module_being_typed,
)
from wat_lsp.ide.completion.entry import FITS, KEYWORD, MAY_FIT, MISFITS, VALUE_TYPE, Completion
from wat_lsp.ide.completion.fit import InstructionPlace
from wat_lsp.ide.completion.grammar import ANY_CODE, Allowed, allowed_at
from wat_lsp.ide.completion.immediates import optional_immediates, required_immediate
from wat_lsp.ide.completion.instructions import instruction_entries
from wat_lsp.ide.completion.script import export_entries, instance_entries, script_allows
from wat_lsp.ide.completion.snippets import Snippet, snippets_at
from wat_lsp.ide.completion.visible_names import MOST_NAMES, VisibleNames
from wat_lsp.ide.hover.glossary import GLOSSARY, sense_in_place
from wat_lsp.syntax.edits import LINE_BREAK
from wat_lsp.text.annotations import BRANCH_HINT
from wat_lsp.text.fields import PREAMBLE
from wat_lsp.text.keywords import CATCH_CLAUSES, PACKED_TYPES
from wat_lsp.wasm import ops
from wat_lsp.wasm.instructions import OPS
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.types import ABSTRACT_HEAP_TYPES, VALUE_TYPES
from wat_lsp.workspace.document import Document

_ANNOTATIONS: Final = {
    "@name": "The name that the binary's name section gives this item.",
    "@custom": "A custom section: its name, where it goes, and its bytes.",
    "@" + BRANCH_HINT: 'Whether the next branch is likely ("\\01") or not ("\\00").',
    "@deprecated": "Has editors strike through the name of the next field.",
}
_DESCRIPTIONS: Final = {
    **{name: op.description for name, op in OPS.items()},
    **{word: meaning.replace("`", "") for word, meaning in GLOSSARY.items()},
    "offset=": "A constant that is added to the address.",
}
# Few modules have a use for these, so they come after the others.
_PROPOSALS: Final = {
    **dict.fromkeys(["cont", "nocont", "contref", "nullcontref"], "stack-switching"),
    **dict.fromkeys(["exact", "describes", "descriptor"], "custom-descriptors"),
}
_TYPE_WORDS: Final = frozenset([*VALUE_TYPES, *ABSTRACT_HEAP_TYPES, *PACKED_TYPES])


class Completions(NamedTuple):
    """The entries, best first. Each replaces the text from `start` to `end`."""

    start: int
    end: int
    entries: list[Completion]
    snippets: list[Snippet]

    @property
    def is_incomplete(self) -> bool:
        return sum(entry.kind >= 0 for entry in self.entries) >= MOST_NAMES


def complete(document: Document, offset: int) -> Completions:
    analysis = module_being_typed(document, offset)
    if analysis is None:
        cursor = EditorCursor(document.text, document.text.rfind("\n(", 0, offset) + 1, offset)
        if exports := export_entries(document, cursor):
            return Completions(cursor.start, *exports, [])
        if instances := instance_entries(document, cursor):
            return Completions(cursor.start, cursor.end, instances, [])
        allowed = Allowed() if cursor.is_prose else script_allows(cursor)
        found = _keywords(cursor, allowed, document.options.features)
        return Completions(cursor.start, cursor.end, found, [])
    cursor, field = cursor_in(analysis, offset)
    if "import" in (cursor.keyword(), cursor.keyword(2)) and cursor.typed.startswith('"'):
        from wat_lsp.ide.completion.imports import import_entries

        end, found = import_entries(document, analysis, field, cursor) or (cursor.end, [])
        found.sort(key=lambda one: (cursor.typed[1:] not in one.label, one.rank))
        return Completions(cursor.start, end, found, [])
    snippets: list[Snippet] = []
    if cursor.is_prose or cursor.typed.startswith('"'):
        found = []
    elif cursor.typed.startswith("@"):
        found = [Completion(name, KEYWORD, FITS, "", what) for name, what in _ANNOTATIONS.items()]
    else:
        completer = _Completer(analysis, field, cursor, document.core_module_at(offset) is None)
        found = completer.entries()
        snippets = completer.snippets
    found.sort(key=lambda one: (_mismatch(one, cursor.typed), one.rank))
    return Completions(cursor.start, cursor.end, found, snippets)


def _mismatch(entry: Completion, typed: str) -> int:
    """Returns how poorly an entry matches what is typed: whole, in one piece, or scattered."""
    if entry.label == typed and not entry.needs_parens:
        return 0
    word = entry.filter_text or entry.label
    return 1 if typed.lower().removeprefix("$") in word.lower() else 2


class _Completer:
    def __init__(
        self, analysis: Analysis, field: Field, cursor: EditorCursor, is_outermost: bool
    ) -> None:
        self._is_outermost = is_outermost
        self._analysis = analysis
        self._field = field
        self._cursor = cursor
        self.snippets: list[Snippet] = []  # found along with the entries

    def entries(self) -> list[Completion]:
        cursor = self._cursor
        allowed = allowed_at(cursor)
        is_first = self._field.keyword == PREAMBLE or cursor.paren == self._analysis.start
        if is_first and self._is_outermost:
            allowed = Allowed(("module", "component", *allowed.clauses))
        is_catch_clause = cursor.keyword() in CATCH_CLAUSES and cursor.keyword(2) != "try"
        found: list[Completion] = []
        if (is_catch_clause or cursor.keyword() == "on") and len(cursor.lists) > 1:
            return self._offer(allowed, cursor.instruction(2), 2)
        if (allowed.code or cursor.keyword() in OPS) and (instruction := cursor.instruction()):
            op, name, immediates = instruction
            written = [cursor.word(node) for node in immediates]
            if op is ops.I32_CONST and not written and not cursor.opens:
                is_address = cursor.lists[0].keyword in ("func", "global")
                return address_entries(self._analysis.module, cursor) if is_address else []
            if required := required_immediate(op, written):
                return self._offer(required, instruction)
            found += self._offer(optional_immediates(op, written), instruction)
            if LINE_BREAK.search(cursor.text, name.end, cursor.start) and not cursor.opens:
                found = [entry._replace(rank=MISFITS) for entry in found]
            if (op is ops.END or op is ops.ELSE) and not written and cursor.typed[:1] == "$":
                return self._repeated_label(instruction)
        found += self._offer(allowed, None)
        self.snippets = snippets_at(self._analysis, cursor, allowed)
        if allowed.code and not re.match(r"[$\d]", cursor.typed):
            needs_parens = allowed.code != ANY_CODE and not cursor.opens
            found += self._instructions(needs_parens)
        return found

    def _instructions(self, needs_parens: bool) -> list[Completion]:
        cursor, field = self._cursor, self._field
        is_folded = cursor.opens or needs_parens
        place = InstructionPlace(self._analysis, field, cursor.start, cursor.lists[-1], is_folded)
        constant = cursor.lists[0].keyword != "func"
        return instruction_entries(self._analysis, place, cursor.pattern, constant, needs_parens)

    def _offer(
        self, allowed: Allowed, instruction: OpenInstruction | None, level: int = 1
    ) -> list[Completion]:
        cursor = self._cursor
        found = _keywords(cursor, allowed, self._analysis.options.features)
        if cursor.opens or not allowed.spaces or cursor.typed[:1].isalpha():
            return found
        names = self._names(instruction, level)
        for space in allowed.spaces:
            if space == Space.LOCAL:
                found += names.locals()
            elif space == Space.LABEL:
                found += names.labels()
            elif space == Space.FIELD:
                found += names.fields(cursor.word(cursor.before[-1]))
            else:
                found += names.items(space, allowed.type_kind)
        return found

    def _names(self, instruction: OpenInstruction | None, level: int) -> VisibleNames:
        cursor = self._cursor
        op = place = None
        if instruction is not None:
            op, name, _ = instruction
            is_folded = name is cursor.lists[-level].children[0]
            if is_folded and op is ops.DELEGATE and len(cursor.lists) > 2:
                level, name = 2, cursor.lists[-2].children[0]  # it sees the labels that `try` does
            outward = level + 1 if is_folded else level
            parent = cursor.lists[-min(outward, len(cursor.lists))]
            place = InstructionPlace(self._analysis, self._field, name.start, parent, is_folded)
        return VisibleNames(self._analysis, self._field, cursor, op, place)

    def _repeated_label(self, instruction: OpenInstruction) -> list[Completion]:
        labels = self._names(instruction, 1).labels()
        return [label for label in labels if label.number == 0 and label.label[0] == "$"]


def _keywords(cursor: EditorCursor, allowed: Allowed, features: frozenset[str]) -> list[Completion]:
    found = [
        Completion(word, VALUE_TYPE if word in _TYPE_WORDS else KEYWORD, FITS, "", _describe(word))
        for word in (() if cursor.opens else allowed.words)
    ]
    found += [
        Completion(word, KEYWORD, FITS, "", _describe_clause(word, allowed), not cursor.opens)
        for word in allowed.clauses
    ]
    return [
        entry._replace(rank=MAY_FIT) if entry.label in _PROPOSALS else entry
        for entry in found
        if cursor.pattern.match(entry.label) and _PROPOSALS.get(entry.label, "mvp") in features
    ]


def _describe_clause(word: str, allowed: Allowed) -> str:
    is_of_try_table = word in CATCH_CLAUSES and "catch_ref" in allowed.clauses
    return sense_in_place(word, "(", []) if is_of_try_table else _describe(word)


def _describe(word: str) -> str:
    if word.startswith("align="):
        return "A hint that the address is a multiple of this many bytes."
    return _DESCRIPTIONS.get(word, "")
