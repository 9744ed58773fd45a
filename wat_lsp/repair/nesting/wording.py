"""Turns a slip in the nesting into its message and its edit, in the style of the text around it."""

import re
from itertools import groupby
from typing import Final

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.evidence import NO_EVIDENCE
from wat_lsp.repair.nesting.marks import Mark
from wat_lsp.repair.nesting.readings import Move, NestingSlip, Search
from wat_lsp.repair.nesting.shapes import UNKNOWN, Form
from wat_lsp.repair.nesting.tail import Gap
from wat_lsp.syntax.edits import LINE_BREAK, in_order, line_start
from wat_lsp.syntax.source import Range, Source
from wat_lsp.text.scanner import Token

_NEXT_LINES: Final = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)(\s*\S{1,20})")
_HANGING_ARM: Final = re.compile(r"\) \((?:then|else)[ \t]*[\r\n]")
_LONGEST_QUOTE: Final = 30
_MOST_OPEN: Final = 6

_Related = list[tuple[Range, str]]


class Wording:
    """Makes candidates of the slips in one text.

    `base` and `module` are where the text and `(module` start, in a candidate's offsets.
    `code` is for a `)` in the wrong place, which has none of its own: the text may even parse.
    """

    def __init__(self, text: str, search: Search, base: int, module: int, code: str) -> None:
        self._text = text
        self._source = Source(text)
        self._marks = search.marks
        self._tail = search.tail
        self._base = base
        self._module = module - base, module - base + len("(module")
        self._code = code
        self.closes_alone = False  # whether the field before has its `)` on a line of its own

    def candidates(self, slip: NestingSlip) -> list[Candidate]:
        """Returns a slip's candidate, or one for each `end` if it lacks several."""
        if slip.outer:
            found = [self._missing_word(slip, opener) for opener in [slip.opener, *slip.outer]]
            return [self._moved(one) for one in found]
        return [self._moved(self._candidate(slip))]

    def unclosed(self, gaps: list[Gap]) -> Candidate:
        """Returns the candidate that closes all that unfinished code has open."""
        edits = [
            edit
            for at, group in groupby(gaps, key=lambda gap: gap.at)
            for edit in self._closers(at, list(group))
        ]
        opener, word = gaps[0].opener, _closer_of(gaps[0].opener)
        related = [(_of(self._marks[self._tail - 1]), "the code stops here")]
        related += [
            (self._whole(gap.opener), f"this {self._name(gap.opener)} is open too")
            for gap in gaps[1:_MOST_OPEN]
        ]
        title = f"Add the missing `{word}`" if len(gaps) == 1 else "Close all that is open"
        code = "missing-end" if word == "end" else "unclosed-paren"
        message = f"this {self._name(opener)} has no `{word}`"
        return self._moved(_found(title, edits, code, message, _of(opener), related))

    def is_shown(self, slip: NestingSlip) -> bool:
        """Returns whether the layout shows where an `end` is missing: the next line is outside."""
        mark, opener = self._marks[slip.at], slip.opener
        previous = self._marks[slip.at - 1]
        if mark.kind == Token.CLOSE:
            return opener.indent < previous.indent or opener.line == previous.line
        return not mark.starts_line or UNKNOWN < mark.indent <= opener.indent < previous.indent

    def _candidate(self, slip: NestingSlip) -> Candidate:
        if slip.move == Move.ADD_THEN_ARM or slip.move == Move.ADD_ELSE_ARM:
            found = self._missing_arm(slip)
        elif slip.move == Move.ADD_OPEN:
            found = self._missing_open(slip)
        elif slip.move == Move.DROP_OPEN:
            found = self._extra_open(slip)
        elif slip.partner >= 0:
            found = self._misplaced_close(slip)
        elif slip.move == Move.ADD_CLOSE:
            found = self._missing_close(slip)
        elif slip.move == Move.DROP_CLOSE:
            found = self._extra_close(slip)
        elif slip.move == Move.ADD_END or slip.move == Move.ADD_ELSE:
            found = self._missing_word(slip, slip.opener)
        else:
            found = self._wrong_word(slip)
        return found

    def _moved(self, found: Candidate) -> Candidate:
        base = self._base
        edits, found.edits, taken = in_order(found.edits), [], 0
        for start, end, text in edits:
            # Two removals may each take the gap between them along.
            start, taken = max(start, taken), max(end, taken)
            found.edits.append(Edit(start + base, taken + base, text))
        if found.place is not None:
            found.place = found.place[0] + base, found.place[1] + base
        found.related = tuple(
            ((start + base, end + base), message) for (start, end), message in found.related
        )
        return found

    def placed(self, candidate: Candidate) -> str:
        """Returns a title that tells the candidate from the same edit elsewhere."""
        at = max(end for _, end, _ in candidate.edits) - self._base
        words = self._text[max(at - 10 * _LONGEST_QUOTE, 0) : at].split()
        return f"{candidate.title} at {quote('…' + ' '.join(words)[-_LONGEST_QUOTE:])}"

    def _missing_close(self, slip: NestingSlip) -> Candidate:
        opener, previous = slip.opener, self._marks[slip.at - 1]
        name = self._name(opener)
        edit = self._add_close(slip.at, slip.count, opener)
        title = "Add the missing `)`" if slip.count == 1 else f"Add the {slip.count} missing `)`"
        related: _Related = []
        if self._are_on_one_line(opener, previous) or (slip.at >= self._tail and opener.start >= 0):
            place, message = _of(opener), f"this {name} has no `)`"
            related.append((_of(previous), "it belongs after this"))
            if not self._are_on_one_line(opener, previous):
                related += self._what_follows(edit[0], "`)`")
        else:
            place, message = _of(previous), f"a `)` is missing after this, to close the {name}"
            related.append((self._whole(opener), f"this {name} is left open"))
            if edit[2][0] != ")" or self._marks[slip.at].kind == Token.END:
                related += self._what_follows(edit[0], "`)`")
        found = _found(title, [edit], "unclosed-paren", message, place, related)
        found.advice = f"{slip.count} are missing in all" if slip.count > 1 else ""
        return found

    def _extra_close(self, slip: NestingSlip) -> Candidate:
        last = slip.at
        while self._marks[last + 1].kind == Token.CLOSE and not self._marks[last + 1].starts_line:
            last += 1
        start, end = self._marks[last - slip.count + 1].start, self._marks[last].end
        edits = [
            self._remove(mark.start, mark.end)
            for mark in self._marks[last - slip.count + 1 : last + 1]
        ]
        message = (
            "this `)` is one too many"
            if slip.count == 1
            else f"these {slip.count} `)` are too many"
        )
        title = "Remove `)`" if slip.count == 1 else f"Remove the {slip.count} extra `)`"
        return _found(title, edits, "extra-paren", message, (start, end))

    def _misplaced_close(self, slip: NestingSlip) -> Candidate:
        is_early = slip.move == Move.DROP_CLOSE
        written, meant = (slip.at, slip.partner) if is_early else (slip.partner, slip.at)
        closer, previous = self._marks[written], self._marks[meant - 1]
        edits = [self._remove(closer.start, closer.end), self._add_close(meant, 1, slip.opener)]
        name = self._name(slip.opener)
        return _found(
            "Move the `)`",
            edits,
            self._code,
            f"this `)` closes the {name} too {'early' if is_early else 'late'}",
            _of(closer),
            [
                (_of(previous), "it belongs after this"),
                (_of(slip.opener), f"the {name} starts here"),
            ],
        )

    def _missing_open(self, slip: NestingSlip) -> Candidate:
        mark = self._marks[slip.at]
        word = self._text[mark.start : mark.end]
        edits = [Edit(mark.start, mark.start, "(")]
        if slip.partner < 0:
            message = f"{quote(word)} needs a `(` before it"
            return _found("Add the missing `(`", edits, "unexpected-token", message, _of(mark))
        end = self._marks[slip.partner - 1].end
        message = f"{quote(word)} needs parentheses here: write {quote(f'({word} …)')}"
        edits.append(Edit(end, end, ")"))
        return _found("Add the parentheses", edits, "unexpected-token", message, _of(mark))

    def _extra_open(self, slip: NestingSlip) -> Candidate:
        start = self._marks[slip.at].start
        edits = [self._remove(start, start + 1)]
        if slip.partner < 0:
            message = "this `(` is one too many: it has no `)`"
            if self._marks[slip.at].shape is not None:
                message = f"this {self._name(self._marks[slip.at])} has no `)`, and needs no `(`"
            return _found("Remove `(`", edits, "unclosed-paren", message, _of(self._marks[slip.at]))
        closer = self._marks[slip.partner]
        edits.append(self._remove(closer.start, closer.end))
        message = "these parentheses do not belong here: only a keyword follows a `(`"
        end = closer.end if self._are_on_one_line(self._marks[slip.at], closer) else start + 1
        return _found("Remove the parentheses", edits, "unexpected-token", message, (start, end))

    def _missing_arm(self, slip: NestingSlip) -> Candidate:
        arm = "then" if slip.move == Move.ADD_THEN_ARM else "else"
        first, previous = self._marks[slip.at], self._marks[slip.at - 1]
        edits = [Edit(first.start, first.start, f"({arm} ")]
        if first.starts_line and _HANGING_ARM.search(self._text):
            edits = [Edit(previous.end, previous.end, f" ({arm}")]
        title, end = f"Add the missing `({arm}`", first.end
        if slip.partner >= 0:
            title, end = f"Wrap the body in `({arm} …)`", self._marks[slip.partner - 1].end
            edits.append(Edit(end, end, ")"))
        related = [(_of(previous), f"`({arm}` belongs after this")] if first.starts_line else []
        if arm == "else":
            message = "the second arm of a folded `if` belongs in `(else …)`"
            return _found(title, edits, "unexpected-token", message, (first.start, end), related)
        message = "the body of a folded `if` belongs in `(then …)`, which follows the condition"
        related.append((_of(self._marks[first.opener]), "this `if` has no `(then …)`"))
        return _found(title, edits, "missing-then", message, (first.start, end), related)

    def _missing_word(self, slip: NestingSlip, opener: Mark) -> Candidate:
        word = "end" if slip.move == Move.ADD_END else "else"
        previous, name = self._marks[slip.at - 1], self._name(opener)
        edit = Edit(previous.end, previous.end, f" {word}")
        if not self._are_on_one_line(opener, self._marks[slip.at]):
            edit = self._add_line(previous.end, opener, word)
        title, code = f"Add the missing `{word}`", f"missing-{word}"
        lacks, before = f"this {name} has no `{word}`", self._instruction_before(slip.at)
        follows = self._what_follows(edit[0], f"`{word}`")
        if self._are_on_one_line(opener, previous):
            follows = []
        elif slip.at < self._tail and not slip.outer and (word == "else" or self.is_shown(slip)):
            message = f"an `{word}` is missing after this, for the {name}"
            return _found(title, [edit], code, message, before, [(_of(opener), lacks), *follows])
        related = [(before, "it belongs after this"), *follows]
        return _found(title, [edit], code, lacks, _of(opener), related)

    def _wrong_word(self, slip: NestingSlip) -> Candidate:
        mark, name = self._marks[slip.at], self._name(slip.opener)
        word = self._text[mark.start : mark.end]
        related = [(_of(slip.opener), f"the {name} starts here")]
        if slip.move == Move.CLOSE_TO_END:
            message = f"a {name} without parentheses ends with `end`, not `)`"
            edit = Edit(
                mark.start, mark.end, "end" if self._text[mark.start - 1].isspace() else " end"
            )
            return _found("Change to `end`", [edit], "missing-end", message, _of(mark), related)
        code, message = "unmatched-end", f"this {quote(word)} is one too many"
        following = self._marks[slip.at + 1]
        if word == "then" or word == "do":
            code, message = "unexpected-token", f"only a folded construct has {quote(word)}"
        elif slip.opener.kind == Token.OPEN and following.kind == Token.CLOSE:
            message += f": a folded {name} ends with its `)`"
        elif word.startswith("end") and self._text.startswith("else", following.start):
            message += ": `else` ends the first arm by itself"
        edits = [self._remove(mark.start, mark.end)]
        return _found(f"Remove {quote(word)}", edits, code, message, _of(mark))

    def _closers(self, at: int, gaps: list[Gap]) -> list[Edit]:
        """Adds the closers of several constructs before a mark, the innermost first."""
        after = self._marks[at - 1].end
        edits = [Edit(after, after, "")]
        for opener, _, lacks_arm in gaps:
            if opener.kind == Token.OPEN:
                edit = self._add_close(at, 1, opener)
                if lacks_arm:
                    edit = edit._replace(text=edit.text.replace(")", " (then))"))
            elif self._are_on_one_line(opener, self._marks[at]):
                edit = Edit(after, after, " end")
            else:
                edit = self._add_line(after, opener, "end")
            if edit.start > edits[-1].start:
                edits.append(edit)
            else:
                edits[-1] = edits[-1]._replace(text=edits[-1].text + edit.text)
        return [edit for edit in edits if edit.text]

    def _add_close(self, at: int, count: int, opener: Mark) -> Edit:
        """Adds `)`, on a line of its own if its list spans several and that is how others end."""
        previous = self._marks[at - 1]
        if (
            count == 1
            and self._marks[at].starts_line
            and not self._are_on_one_line(opener, previous)
            and (self.closes_alone or any(mark.leading_closers == 1 for mark in self._marks[:-2]))
        ):
            return self._add_line(previous.end, opener, ")")
        return Edit(previous.end, previous.end, ")" * count)

    def _add_line(self, after: int, opener: Mark, word: str) -> Edit:
        """Adds a line with the opener's indentation. A comment stays with the line that it ends."""
        source = self._source
        at = source.line_rest_end(after) or after
        indent = source.indent_at(opener.start) if opener.start >= 0 else ""
        return Edit(at, at, source.line_break + indent + word)

    def _remove(self, start: int, end: int) -> Edit:
        """Removes a token with the gap or empty line that it would leave, and joins no lines."""
        text, source = self._text, self._source
        left, right = source.blanks_start(start), source.blanks_end(end)
        if source.starts_line(start):
            line_break = LINE_BREAK.match(text, right)
            return Edit(left, line_break.end(), "") if line_break else Edit(start, right, "")
        if right > end or text[end : end + 1] in ")\r\n":
            return Edit(left, end, "")
        is_between_words = left == start and text[start - 1] not in "()" and text[end] != "("
        return Edit(start, end, " " if is_between_words else "")

    def _what_follows(self, offset: int, closer: str) -> _Related:
        found = _NEXT_LINES.match(self._text, offset)
        if found is None:
            return [((offset, len(self._text)), f"the {closer} belongs here")]
        return [
            (
                (self._source.blanks_end(found.start(1)), found.end(1)),
                f"the {closer} belongs before this",
            )
        ]

    def _instruction_before(self, at: int) -> Range:
        first = at - 1
        while first and self._marks[first].shape is None and not self._marks[first].starts_line:
            first -= 1
        return self._marks[first].start, self._marks[at - 1].end

    def _whole(self, opener: Mark) -> Range:
        return _of(opener) if opener.start >= 0 else self._module

    def _name(self, opener: Mark) -> str:
        if opener.start < 0:
            return "`(module`"
        is_labelled = opener.shape is not None and opener.shape.form in (Form.BLOCK, Form.BRANCHING)
        label = f" {opener.label}" if opener.label and is_labelled else ""
        return quote(
            " ".join(self._text[opener.start : opener.end].split()).replace("( ", "(") + label
        )

    def _are_on_one_line(self, first: Mark, second: Mark) -> bool:
        return first.start >= line_start(self._text, max(second.start, 0))


def _of(mark: Mark) -> Range:
    return mark.start, mark.end


def _closer_of(opener: Mark) -> str:
    return ")" if opener.kind == Token.OPEN else "end"


def _found(
    title: str,
    edits: list[Edit],
    code: str,
    message: str,
    place: Range,
    related: _Related | None = None,
) -> Candidate:
    return Candidate(title, edits, NO_EVIDENCE, message, place, code, related=tuple(related or []))
