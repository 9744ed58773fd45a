"""Why nothing can be made of an input."""

from wat_lsp.diagnostics.record import Diagnostic


class Rejected(Exception):
    """Ends the work on an input that has errors. `reason` is a last line after them."""

    def __init__(self, errors: list[Diagnostic], reason: str = "") -> None:
        self.errors = errors
        self.reason = reason


class NoSubject(Exception):
    """A refusal to work on what the user pointed at. The message says why."""
