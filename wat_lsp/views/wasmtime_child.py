"""Does the work that needs Wasmtime in a process of its own, so that a crash costs only that."""

from collections.abc import Callable
from typing import TypeVar

from wat_lsp.views.refusals import NoSubject

T = TypeVar("T")


def ask_wasmtime(question: Callable[[], T]) -> T:
    """Returns `question()`. Raises NoSubject if the process cannot start, or crashes."""
    from wat_lsp.system.child import Crashed, NoChild, call_in_child

    try:
        return call_in_child(question)
    except NoChild as error:
        raise NoSubject(f"no process could be started for Wasmtime: {error}") from None
    except Crashed as crash:
        raise NoSubject(f"Wasmtime's process failed: {crash}") from None
