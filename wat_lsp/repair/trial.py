"""The one service that tries an edit. In a module, it checks only the fields that are affected."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Final

from wat_lsp.analysis.balance import is_wrapped
from wat_lsp.analysis.collect import explained
from wat_lsp.analysis.declare import TYPE_FIELDS
from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.analysis.recut import position_at
from wat_lsp.check.options import ERRORS_ONLY, CheckOptions
from wat_lsp.diagnostics.codes import DEFAULT_LINTS, SYNTAX_CODES
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.payloads import Loosened, Mismatch
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.repair.draft import Draft
from wat_lsp.repair.work import Work
from wat_lsp.syntax.edits import LINE_BREAK, WayBack, apply_edits, in_order
from wat_lsp.text.fields import FIELD_KEYWORDS, cut_fields
from wat_lsp.text.references import FUNC_REFERENCE, unpack_use, use_key
from wat_lsp.wasm.source import FILE_START, NOWHERE, Origin, Span
from wat_lsp.wasm.spaces import IndexSpace, Space

# What identifies an error from one check to the next: its field, its start there, and its code.
Key = tuple[Origin, int, str]

# Reading a declaration is as much work as checking this many characters of code.
_FOR_EACH_FIELD: Final = 400
# In the same unit: wording an error, and giving a field another declaration.
_FOR_EACH_ERROR: Final = 700
_FOR_REDECLARING: Final = 1_500
# For each field of the module, when all of them are gone through.
_FOR_A_GLANCE: Final = 2
# Cutting text into fields takes about this share of the work of checking it.
_CUTTING_SHARE: Final = 12
_COMMENT_LINE: Final = re.compile(r";;[^;\r\n]*[\r\n]\s*")


class TrialOutcome:
    """What some edits do to a text's errors.

    `added` are placed in the text as it stands. A partial trial ran out of work.
    """

    def __init__(self) -> None:
        self.mended: list[Key] = []
        self.left: list[Key] = []
        self.added: list[Diagnostic] = []
        self.is_partial = False
        # Of those added: the ones that speak of the edits' own text, and where the checker met
        # the values of each error about the stack.
        self.assumed: set[Diagnostic] = set()
        self.noticed_at: dict[Diagnostic, int] = {}

    def note_source(
        self, added: Diagnostic, edited: Diagnostic, way_back: WayBack, origin: int, base: int
    ) -> None:
        """Notes how an added error stood in an edited text, which has its field at `origin`.

        That text starts at `base` in the file.
        """
        spans = [edited.span, *(one.span for one in edited.related)]
        if any(
            way_back.has_new_words(origin + span.relative_start, origin + span.relative_end)
            for span in spans
            if span.origin is edited.span.origin
        ):
            self.assumed.add(added)
        if isinstance(edited.payload, Mismatch) and edited.payload.noticed_at >= 0:
            self.noticed_at[added] = base + way_back.offset(origin + edited.payload.noticed_at)

    def mends(self, error: Diagnostic) -> bool:
        """Returns whether an error at the place of this one is gone."""
        return any(origin.offset + start == error.span.start for origin, start, _ in self.mended)

    def unread_beside(self, text: str, edits: list[Edit]) -> list[Edit]:
        """Returns the edits to blame for new syntax errors: for each, the nearest on its line."""
        blamed: list[Edit] = []
        for error in self.added:
            if error.code in SYNTAX_CODES and error.code != "old-syntax":
                at = error.span.start
                nearest = min(edits, key=lambda edit: max(edit.start - at, at - edit.end))
                if not LINE_BREAK.search(text, min(at, nearest.end), max(at, nearest.start)):
                    blamed.append(nearest)
        return blamed


class Trials:
    """Tries edits on one state of a module's text, which has `errors`."""

    def __init__(self, analysis: Analysis, errors: list[Diagnostic]) -> None:
        self.analysis = analysis
        self.errors: dict[Field, list[Diagnostic]] = {}
        for error in errors:
            self.errors.setdefault(self.home(error), []).append(error)

    @property
    def size_class(self) -> int:
        """The module's length rounded up to a power of two, which few edits change."""
        return 1 << (self.analysis.end - self.analysis.start).bit_length()

    @property
    def _declarations_work(self) -> int:
        return self.size_class // _CUTTING_SHARE + _FOR_EACH_FIELD * len(self.analysis.fields)

    @property
    def module_work(self) -> int:
        return self.size_class * 3 // 4 + _FOR_EACH_FIELD * len(self.analysis.fields)

    def home(self, error: Diagnostic) -> Field:
        """Returns the field in which an error would be mended."""
        origin = error.span.origin
        assert isinstance(origin, Field)
        lacks_last_paren = origin.keyword == "module" and error.code == "unclosed-paren"
        return self.analysis.fields[-1] if lacks_last_paren else origin

    def key(self, error: Diagnostic) -> Key:
        home = self.home(error)
        return home, error.span.start - home.offset if error.span.origin is home else -1, error.code

    def has_error_at(self, span: Span) -> bool:
        errors = self.errors.get(span.origin, []) if isinstance(span.origin, Field) else []
        return any(error.span.start == span.start for error in errors)

    def users(self, work: Work, space: IndexSpace, index: int) -> list[Field]:
        return self._fields_using(work, {use_key(space, index)})

    def run(self, work: Work, edits: list[Edit], may_reveal: bool) -> TrialOutcome | None:
        """Tries sorted edits of the whole text. Returns None if that costs too much."""
        if all(map(self._adds_comment_line, edits)):
            return self._unchanged()
        # A draft does not number the types that inline signatures add, so it cannot judge code
        # that refers to one by number.
        types = self.analysis.scope.types
        wanted_implicit, types.wants_implicit = types.wants_implicit, False
        outcome = self._run_draft(work, edits, may_reveal)
        wants_implicit, types.wants_implicit = types.wants_implicit, wanted_implicit
        return self._run_whole(work, edits) if wants_implicit else outcome

    def _adds_comment_line(self, edit: Edit) -> bool:
        """Returns whether an edit only puts a comment above a line, which changes no token."""
        if edit.start != edit.end or not _COMMENT_LINE.fullmatch(edit.text):
            return False
        before = self.analysis.buffer.slice(edit.start - len(edit.text), edit.start)
        return before.rstrip(" \t").endswith(("\r", "\n"))

    def _unchanged(self) -> TrialOutcome:
        outcome = TrialOutcome()
        outcome.left = [self.key(error) for errors in self.errors.values() for error in errors]
        return outcome

    def _run_draft(self, work: Work, edits: list[Edit], may_reveal: bool) -> TrialOutcome | None:
        by_field: dict[Field, list[Edit]] = {}
        for edit in edits:
            owner = self.analysis.field_at(edit.start)
            if owner is None or edit.end > owner.end or not _stands_alone(owner):
                return self._run_whole(work, edits)
            by_field.setdefault(owner, []).append(edit.moved(-owner.offset))
        if not work.spend(sum(owner.length for owner in by_field)):
            return None
        work.fields.update(by_field)
        draft = Draft(self.analysis)
        for owner, own in by_field.items():
            if not self._put(draft, owner, own):
                return self._run_whole(work, edits)
        outcome = TrialOutcome()
        for owner, own in by_field.items():
            self._compare(outcome, owner, self._errors_of(draft, owner), own)
            if self._needs_a_proposal(owner, draft.fields[owner]):
                return self._run_whole(work, edits)
        if draft.changes_declarations and (may_reveal or not outcome.added):
            self._check_others(work, draft, outcome, by_field, may_reveal)
        work.spent += _FOR_EACH_ERROR * (len(outcome.added) + len(outcome.left))
        if draft.redeclared:
            work.spent += _FOR_REDECLARING + 3 * _FOR_A_GLANCE * len(self.analysis.fields)
        return outcome

    def _needs_a_proposal(self, old: Field, new: Field) -> bool:
        """Returns whether a field, before or after an edit, is valid only under some proposal."""
        was_refused = any(isinstance(one.payload, Loosened) for one in self.errors.get(old, []))
        return was_refused or bool(new.declaration.loosened or (new.body and new.body.loosened))

    def _put(self, draft: Draft, owner: Field, edits: list[Edit]) -> bool:
        """Returns whether the edited text is still one field that declares the same items."""
        before = self.analysis.buffer.slice(owner.offset, owner.end)
        text = apply_edits(before, edits)
        balance = owner.balance
        touched = "".join([before[start:end] + new for start, end, new in edits])
        is_in_body = owner.body_start >= 0 and edits[0].start > owner.header_reach
        if not is_in_body or any(character in touched for character in '()";'):
            cuts = cut_fields(text, False)
            if len(cuts) != 1 or cuts[0].start or cuts[0].keyword != owner.keyword:
                return False
            balance = cuts[0].balance
            if balance != owner.balance and self._surplus(owner, balance):
                return False
        return draft.put(owner, text, balance, is_in_body)

    def _surplus(self, owner: Field, balance: int) -> int:
        fields = self.analysis.fields
        return balance + 1 if owner is fields[-1] and is_wrapped(fields) else balance

    def _errors_of(self, draft: Draft, owner: Field) -> list[Diagnostic]:
        balance = draft.fields[owner].balance
        before = self.errors.get(owner, [])
        surplus = self._surplus(owner, balance)
        errors = draft.errors(owner)
        if swallowing := explained(errors, None):
            return swallowing
        if surplus and owner in self.analysis.unbalanced_fields():
            return before
        return errors + [
            error
            for error in before
            if _is_module_wide(error) or (surplus and error.span.origin is not owner)
        ]

    def _check_others(
        self,
        work: Work,
        draft: Draft,
        outcome: TrialOutcome,
        edited: Iterable[Field],
        goes_on: bool,
    ) -> None:
        """Checks what uses a changed declaration, first the fields that have errors."""
        keys = {use_key(*item) for item in draft.changed_items}
        others = set(self._fields_using(work, keys | _reference_keys(draft.changed_uses)))
        if draft.new_names:
            work.reads_errors = True
            work.fields.update(self.errors)
            others.update(other for other in self.errors if self._mentions(other, draft.new_names))
        has_allowance = work.take_allowance()
        for other in sorted(others - set(edited), key=lambda o: (o not in self.errors, o.offset)):
            # Text after the module has errors too, but is no field of it.
            if other.declared is None or other.keyword in TYPE_FIELDS:
                continue
            if other in self.analysis.unbalanced_fields():
                continue
            # The edit that caused them has had every one of these checked already.
            is_free = has_allowance and other in self.errors and work.spend_allowance(other.length)
            if not is_free and not work.spend(other.length):
                outcome.is_partial = True
                return
            draft.keep(other)
            self._compare(outcome, other, self._errors_of(draft, other), [])
            if outcome.added and not goes_on:
                return

    def _mentions(self, other: Field, names: list[str]) -> bool:
        text = self.analysis.buffer.slice(other.offset, other.end)
        return any(name in text for name in names)

    def _compare(
        self, outcome: TrialOutcome, owner: Field, after: list[Diagnostic], edits: list[Edit]
    ) -> None:
        before = self.errors.get(owner, [])
        keys = {self.key(error): None for error in before}
        seen: set[Key] = set()
        way_back = WayBack(edits)
        for error in after:
            is_old = error in before
            start = way_back.offset(error.span.relative_start)
            key = self.key(error) if is_old else (owner, start, error.code)
            if key in keys:
                seen.add(key)
            else:
                outcome.added.append(_moved_back(error, owner, way_back))
                outcome.note_source(outcome.added[-1], error, way_back, 0, owner.offset)
        for key in keys:
            (outcome.left if key in seen else outcome.mended).append(key)

    def _fields_using(self, work: Work, keys: set[int]) -> list[Field]:
        """Returns the fields that use any of some items, in one pass."""
        if not keys:
            return []
        work.items.update(keys)
        work.spent += _FOR_A_GLANCE * len(self.analysis.fields)
        users = [
            one
            for one in self.analysis.fields
            if not keys.isdisjoint(one.declaration.uses)
            or (one.body and not keys.isdisjoint(one.body.uses))
        ]
        work.fields.update(users)
        return users

    def _run_whole(self, work: Work, edits: list[Edit]) -> TrialOutcome | None:
        """Tries edits that change what the fields are, by reading all the declarations again."""
        analysis = self.analysis
        if not work.spend(self._declarations_work):
            return None
        fields = analysis.fields
        near: set[Field] = set()
        for start, end, _ in edits:
            near.update(fields[position_at(fields, start - 1) : position_at(fields, end) + 1])
        keys = {use_key(item.space, item.index) for one in near for item in one.declared or []}
        keys |= _reference_keys(use for one in near for use in one.declaration.uses)
        near.update(self._fields_using(work, keys))
        near.update(self.errors)
        work.reads_errors = True
        work.fields.update(near)
        copy = Copy(analysis, edits)
        edited = copy.analysis
        bodies = [new for new in edited.fields if copy.place(new.offset).origin in near]
        work.charge(sum(new.length for new in bodies if new.body_start >= 0))
        edited.check_bodies(bodies)
        found = edited.found_so_far()
        if edited.scope.types.wants_implicit:
            # The types that inline signatures add have numbers only once every body is read.
            if not work.spend(2 * self.size_class):
                return None
            found = edited.symptoms()
        work.charge(_FOR_EACH_ERROR * len(found))
        before = {
            (error.span.start, error.code): self.key(error)
            for errors in self.errors.values()
            for error in errors
        }
        sources = {copy.original(error): error for error in found}
        outcome = _outcome(before, list(sources))
        for error in outcome.added:
            source = sources[error]
            origin = source.span.origin.offset
            outcome.note_source(error, source, copy.way_back, origin, analysis.start)
        return outcome


def try_in_text(
    text: str,
    start: int,
    errors: list[Diagnostic],
    edits: list[Edit],
    check: Callable[[str], list[Diagnostic]],
) -> TrialOutcome:
    """Tries edits on text that is no module, such as a script's command or a component's field.

    `text` stands at `start` in the file, and has `errors`. The edits have offsets into the file.
    `check` returns the diagnostics of the edited text, with offsets into that text.
    """
    own = in_order(edit.moved(-start) for edit in edits)
    way_back = WayBack(own)

    def back(span: Span) -> Span:
        first, last = way_back.offset(span.start), way_back.offset(span.end)
        return Span(FILE_START, start + first, start + last)

    found = [error.moved(back) for error in check(apply_edits(text, own))]
    # When the first of some merged errors is mended, the next takes its place.
    merged = {(one.span.start, error.code) for error in errors for one in error.related}
    found = [error for error in found if (error.span.start, error.code) not in merged]
    return _outcome({(error.span.start, error.code): _key_of(error) for error in errors}, found)


def _key_of(error: Diagnostic) -> Key:
    return error.span.origin, error.span.relative_start, error.code


def _outcome(before: dict[tuple[int, str], Key], after: list[Diagnostic]) -> TrialOutcome:
    """Compares the errors after an edit with those before, which are given by start and code."""
    outcome = TrialOutcome()
    for error in after:
        key = before.get((error.span.start, error.code))
        if key is not None:
            outcome.left.append(key)
        elif error.code not in DEFAULT_LINTS:
            outcome.added.append(error)
    left = set(outcome.left)
    outcome.mended = [key for key in before.values() if key not in left]
    return outcome


class Copy:
    """The module read again with some edits, and the way back to the text as it stands."""

    def __init__(self, analysis: Analysis, edits: list[Edit]) -> None:
        first = analysis.start
        self._original = analysis
        self._edits = [edit.moved(-first) for edit in edits]
        self.way_back = WayBack(self._edits)
        text = apply_edits(analysis.buffer.slice(first, analysis.end), self._edits)
        options = CheckOptions(analysis.options.features, ERRORS_ONLY.lints)
        self.analysis = Analysis(text, options=options)

    def place(self, offset: int) -> Span:
        at = self._original.start + self.way_back.offset(offset)
        owner = self._original.field_at(at) or self._original.fields[-1]
        return Span(owner, at - owner.offset, at - owner.offset)

    def span(self, span: Span) -> Span:
        start = self.place(span.start)
        length = max(self.place(span.end).start - start.start, 0)
        return Span(start.origin, start.relative_start, start.relative_start + length)

    def original(self, error: Diagnostic) -> Diagnostic:
        return error.moved(self.span)

    def touches_edit(self, span: Span) -> bool:
        first, last = self.way_back.offset(span.start), self.way_back.offset(span.end)
        return any(start <= last and first <= end for start, end, _ in self._edits)


def _reference_keys(uses: Iterable[int]) -> set[int]:
    """Returns the key of each `ref.func` that some uses in declarations allow."""
    items = map(unpack_use, uses)
    return {use_key(FUNC_REFERENCE, index) for space, index in items if space == Space.FUNC}


def _is_module_wide(error: Diagnostic) -> bool:
    """Returns whether other fields decide an error, so that a draft of its own cannot."""
    return error.code == "misplaced-import" or isinstance(error.payload, Loosened)


def _stands_alone(owner: Field) -> bool:
    return owner.keyword in FIELD_KEYWORDS and owner.keyword not in TYPE_FIELDS


def _moved_back(error: Diagnostic, owner: Field, way_back: WayBack) -> Diagnostic:
    def back(span: Span) -> Span:
        if span.origin is not error.span.origin:
            return NOWHERE
        return Span(owner, way_back.offset(span.relative_start), way_back.offset(span.relative_end))

    return error.moved(back)
