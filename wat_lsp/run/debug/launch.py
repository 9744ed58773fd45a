"""Starting a debugging session in a process of its own."""

from functools import partial

from wat_lsp.run.records import CannotRun, Request
from wat_lsp.system.child import Child, NoChild, Pipe, Send


def launch_debugger(request: Request, receive: Send, never_stops: bool = False) -> Child:
    """Returns the session's process, whose messages go to `receive`. Raises CannotRun.

    records.py describes the messages.
    """
    try:
        child = Child(partial(_work, request, never_stops))
        child.listen(receive)
    except NoChild as error:
        raise CannotRun(f"cannot start a process to run in: {error}") from None
    return child


def _work(request: Request, never_stops: bool, parent: Pipe) -> None:
    from wat_lsp.run.debug.session import debug  # which imports Wasmtime

    debug(request, never_stops, parent, parent.send)
