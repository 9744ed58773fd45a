"""Wasmtime's verdict on components, as diagnostics.

We check a component's syntax, names and core modules, and how those are linked. Every other rule of
the component model is left to Wasmtime, which is asked in a process of its own.
"""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Final, NamedTuple

from wat_lsp.diagnostics.record import WARNING, Diagnostic
from wat_lsp.engine.questions import Question, Refusal
from wat_lsp.wasm.source import FILE_START, Span

SlowCheck = Callable[[], list[Diagnostic]]

_TIMEOUT: Final = 60  # in seconds
_RULES: Final = "the component model's type rules"


class Place(NamedTuple):
    """Where a diagnostic goes."""

    start: int
    end: int
    is_core_module: bool = False

    @property
    def span(self) -> Span:
        return Span(FILE_START, self.start, self.end)


class Inquiry(NamedTuple):
    """A question about a component, and where its answer goes. It is plain data."""

    question: Question
    # One for each portion of a text, and one for a script's binary. A binary file has none.
    places: list[Place]
    assertion: Place | None = None  # that expects the component to be refused


def slow_check(inquiries: list[Inquiry]) -> SlowCheck | None:
    """Returns a call that gets the verdicts. It pickles, so that a worker can make it."""
    return partial(verdicts, inquiries) if inquiries else None


def verdicts(inquiries: list[Inquiry]) -> list[Diagnostic]:
    """Returns an error for each component that is refused, and a warning for each unchecked one."""
    from wat_lsp.system.child import Crashed, NoChild, TimedOut, call_in_child

    if find_spec("wasmtime") is None:
        return [_nothing_checked(inquiries, "Wasmtime is not installed here")]
    try:
        refusals = call_in_child(partial(_ask, [one.question for one in inquiries]), _TIMEOUT)
    except NoChild:
        return [_nothing_checked(inquiries, "no process could be started for Wasmtime")]
    except TimedOut:
        return [_nothing_checked(inquiries, f"Wasmtime did not answer in {_TIMEOUT} seconds")]
    except Crashed as crash:
        return [_nothing_checked(inquiries, f"Wasmtime failed: {crash}")]
    found = [_verdict(*pair) for pair in zip(inquiries, refusals, strict=True)]
    return [diagnostic for diagnostic in found if diagnostic is not None]


def _ask(questions: list[Question]) -> list[Refusal | None]:
    from wat_lsp.engine.components import refusals  # only the child may load Wasmtime

    return refusals(questions)


def _nothing_checked(inquiries: list[Inquiry], reason: str) -> Diagnostic:
    first = inquiries[0]
    place = first.places[-1] if first.places else Place(0, 0)
    where = "" if len(inquiries) == 1 else ", in any component of this file"
    unchecked = _RULES if isinstance(first.question, list) else "the component's own sections"
    message = f"{unchecked} were not checked{where}"
    return Diagnostic("not-checked", place.span, message, WARNING).explain(reason)


def _verdict(inquiry: Inquiry, refusal: Refusal | None) -> Diagnostic | None:
    if refusal is None:
        if inquiry.assertion is None:
            return None
        message = "this assertion expects an error, but Wasmtime accepts the component"
        return Diagnostic("assertion-does-not-fail", inquiry.assertion.span, message)
    reason = refusal.reason
    if isinstance(inquiry.question, bytes):
        place = inquiry.places[0] if inquiry.places else Place(refusal.position, refusal.position)
        reason += f" (at offset {refusal.position:#x})"
    else:
        place = inquiry.places[refusal.position]
    # The text of a core module is ours to judge, and we know proposals that Wasmtime cannot read.
    if refusal.is_undecided or (refusal.is_about_text and place.is_core_module):
        extent = "" if refusal.is_about_text else " from here on"
        message = f"{_RULES} were not checked{extent}, since Wasmtime stops here"
        return Diagnostic("not-checked", place.span, message, WARNING).explain(reason)
    if inquiry.assertion is not None:
        return None
    return Diagnostic("invalid-component", place.span, "Wasmtime refuses this").explain(reason)
