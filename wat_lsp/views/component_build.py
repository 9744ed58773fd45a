"""Builds a component's text, which Wasmtime encodes in a process of its own."""

from functools import partial
from importlib.util import find_spec

from wat_lsp.diagnostics.record import ERROR
from wat_lsp.views.building import Built, DebugOptions
from wat_lsp.views.level import Level
from wat_lsp.views.refusals import NoSubject, Rejected
from wat_lsp.views.wasmtime_child import ask_wasmtime
from wat_lsp.workspace.document import Document


def build_component(document: Document, level: Level, debug: DebugOptions, dts: bool) -> Built:
    """Builds a component that `check` accepts. Raises Rejected or NoSubject.

    The other arguments are those of a module's build. Whatever they ask for is refused.
    """
    extras = {
        "optimizing": level is not Level.NONE,
        "recording lines": debug.dwarf or debug.source_map,
        "writing types for TypeScript": dts,
    }
    for extra, is_wanted in extras.items():
        if is_wanted:
            raise NoSubject(f"this is a component, and {extra} needs a core module")
    if find_spec("wasmtime") is None:
        raise NoSubject("building a component needs Wasmtime, which is not installed here")
    slow_check = document.slow_check()
    verdict = slow_check() if slow_check else []
    if errors := [one for one in document.diagnostics() + verdict if one.severity == ERROR]:
        raise Rejected(errors)
    encoded = ask_wasmtime(partial(_encode, document.text.removeprefix("\ufeff")))
    if isinstance(encoded, str):
        raise NoSubject(f"Wasmtime cannot encode this component: {encoded}")
    return Built(encoded, b"", [one.message for one in verdict])


def _encode(text: str) -> bytes | str:
    from wat_lsp.engine.components import encode  # only the child may load Wasmtime

    return encode(text)
