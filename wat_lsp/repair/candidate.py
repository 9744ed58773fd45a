"""An edit that might be what the author meant."""

from __future__ import annotations

from dataclasses import dataclass

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.repair.evidence import Evidence
from wat_lsp.syntax.source import Range


@dataclass
class Candidate:
    """Offsets count from the start of the error's field, so an earlier field's are negative."""

    title: str
    edits: list[Edit]
    evidence: Evidence
    # What is wrong at the slip's place, which is that of the first edit unless it is given.
    message: str = ""
    place: Range | None = None
    # With a code, the message replaces even a lone error. Otherwise a lone error keeps its own
    # words, and the message goes with a related place.
    code: str = ""
    # It mends text that could not be read, so the checker may then find other errors.
    may_reveal: bool = False
    # Candidates with the same meaning give the same program, and are not rivals.
    meaning: str = ""
    # For "did you mean".
    word: str = ""
    # Goes at the end of a message that keeps its own words.
    advice: str = ""
    related: tuple[tuple[Range, str], ...] = ()
    # Slips that can only be tried together. `edits` are all of theirs, and each gets an error.
    parts: tuple[Candidate, ...] = ()
    # Code that is still being typed. What the stack lacks or has too much of there is no error yet.
    # A lesson stands for all the errors in these ranges.
    in_hand: tuple[Range, ...] = ()

    @property
    def cost(self) -> float:
        return self.evidence.cost

    @property
    def is_guess(self) -> bool:
        return self.evidence.is_guess
