"""A text with modules in it: one plain module, a script, or a component."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from typing import TYPE_CHECKING, Protocol

from wat_lsp.check.options import CheckOptions
from wat_lsp.component.detection import COMPONENT_PREAMBLE, is_component_text
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.text.buffer import Buffer

if TYPE_CHECKING:
    from wat_lsp.analysis.module_analysis import Analysis
    from wat_lsp.component.analysis import Component
    from wat_lsp.script.links import LinkedFiles


# Finds the diagnostics that take too long for a keystroke. It pickles, and may start a process.
SlowCheck = Callable[[], list[Diagnostic]]


class Kind(Enum):
    MODULE = "module"
    SCRIPT = "script"
    COMPONENT = "component"

    @staticmethod
    def of_name(name: str) -> Kind:
        """Returns what a file's name says. Only its content tells a component from a module."""
        return Kind.SCRIPT if name.lower().endswith(".wast") else Kind.MODULE


class Contents(Protocol):
    """What is known of a module, a script or a component, kept current across edits."""

    @property
    def analyses(self) -> list[Analysis]:
        """The modules that are written out, in order. Their offsets count in the whole text."""

    @property
    def valid_analyses(self) -> list[Analysis]:
        """The modules that are meant to be valid, unlike that of an `assert_invalid`."""

    @property
    def components(self) -> list[Component]:
        """The outermost components that are written out, in order."""

    def edit(self, text: Buffer, start: int, old_end: int, new_end: int) -> None:
        """Follows an edit. `text` is the old text with `start` to `old_end` replaced."""

    def diagnostics(self) -> list[Diagnostic]: ...

    def slow_check(self) -> SlowCheck | None:
        """Returns the check that is too slow for a keystroke, if there is one."""


def kind_of(content: Buffer | str | bytes, named: Kind = Kind.MODULE) -> Kind:
    """Returns the kind of a text or a binary. `named` is what the file's name says."""
    if isinstance(content, bytes):
        return Kind.COMPONENT if content.startswith(COMPONENT_PREAMBLE) else Kind.MODULE
    if named is Kind.SCRIPT:
        return named
    return Kind.COMPONENT if is_component_text(content) else Kind.MODULE


def read_contents(
    text: Buffer, kind: Kind, options: CheckOptions, files: LinkedFiles | None = None
) -> Contents:
    # A command seldom needs more than one of these, and the check of a binary needs none.
    if kind is Kind.SCRIPT:
        from wat_lsp.script.analysis import Script

        return Script(text, options, files)
    if kind is Kind.COMPONENT:
        from wat_lsp.component.file import ComponentFile

        return ComponentFile(text, options)
    from wat_lsp.workspace.plain_module import PlainModule

    return PlainModule(text, options)
