"""One entry in an editor's menu of code actions."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Final

from wat_lsp.diagnostics.edit import Edit, Fix
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.syntax.edits import apply_edits, without_overlaps
from wat_lsp.workspace.document import Document

QUICK_FIX: Final = "quickfix"
REWRITE: Final = "refactor.rewrite"
INLINE: Final = "refactor.inline"
EXTRACT: Final = "refactor.extract"
# No editor has a group for this kind, so those that sort by kind put it last.
SAVING: Final = "refactor.saving"
FIX_ALL: Final = "source.fixAll"
EXTRACT_FUNCTION: Final = "refactor.extract.function"
EXTRACT_LOCAL: Final = "refactor.extract.local"
EXTRACT_CONSTANT: Final = "refactor.extract.constant"
INLINE_CALL: Final = "refactor.inline.call"
INLINE_LOCAL: Final = "refactor.inline.local"
SIGNATURE: Final = "refactor.rewrite.signature"
# These are worked out only when they are chosen, and may then refuse.
PROGRAM_CHANGES: Final = (
    EXTRACT_FUNCTION, EXTRACT_LOCAL, EXTRACT_CONSTANT, INLINE_CALL, INLINE_LOCAL, SIGNATURE,
)  # fmt: skip
KINDS: Final = (QUICK_FIX, REWRITE, INLINE, EXTRACT, *PROGRAM_CHANGES, SAVING, FIX_ALL)


class Refusal(Exception):
    """Stops the working out of an action's edits. Its message tells the user why."""


class Doubtful(Edit):
    """An edit that may not be meant, and that is made only if the user confirms it."""

    @staticmethod
    def of_all(text: str, edits: list[Edit]) -> Doubtful:
        """Joins edits into one, since an editor may let the user confirm only some of several."""
        apart = without_overlaps(edits)
        start, end = apart[0].start, apart[-1].end
        return Doubtful(start, end, apply_edits(text, apart, start, end))


class Action:
    """A title and its edits.

    Edits that take work are given as a function, with the characters that it reads as `cost`. It
    returns none if they turn out not to work, or raises a `Refusal`.
    """

    def __init__(
        self,
        title: str,
        edits: list[Edit] | Callable[[], list[Edit]],
        kind: str = QUICK_FIX,
        cost: int = 0,
        is_preferred: bool = False,
    ) -> None:
        self.title = title
        self.kind = kind
        self.cost = cost
        self.diagnostic: Diagnostic | None = None
        self.is_preferred = is_preferred
        self.may_reveal = False  # it is known to be right, so errors that follow are the code's
        self.refusal = ""  # why there are no edits, once that is known
        self.question = ""  # to ask about its doubtful edits, if it may have some
        self.new_name: tuple[str, int] | None = None  # see `naming`
        # Its edits of other files, which are known once its own have been asked for.
        self.elsewhere: dict[Document, list[Edit]] = {}
        self.exporter: Path | None = None  # the file whose importers it has to find for that
        self._edits = edits

    @staticmethod
    def of(fix: Fix) -> Action:
        return Action(fix.title, fix.edits, is_preferred=fix.is_preferred)

    def naming(self, name: str, offset: int) -> Action:
        """Notes that the cursor should end on a new name, where it first stands after an offset."""
        self.new_name = name, offset
        return self

    def requiring(self, check: Callable[[], object]) -> Action:
        """Makes a cheap check at once, so that a menu can show its refusal."""
        try:
            check()
        except Refusal as refusal:
            self._edits, self.refusal = [], str(refusal)
        return self

    def edits(self) -> list[Edit]:
        """Returns the edits, in order, with the doubtful ones."""
        return without_overlaps(self._worked_out())

    def doubtful_edits(self) -> list[Edit]:
        return [edit for edit in self._worked_out() if isinstance(edit, Doubtful)]

    def _worked_out(self) -> list[Edit]:
        if callable(self._edits):
            try:
                self._edits = self._edits()
            except Refusal as refusal:
                self._edits, self.elsewhere, self.refusal = [], {}, str(refusal)
        return self._edits
