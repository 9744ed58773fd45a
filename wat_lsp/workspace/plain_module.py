"""The contents of a text that is one module."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.check.options import CheckOptions
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.repair.diagnosis import diagnose
from wat_lsp.text.buffer import Buffer

if TYPE_CHECKING:
    from wat_lsp.component.analysis import Component


class PlainModule:
    def __init__(self, text: Buffer, options: CheckOptions) -> None:
        self._analysis = Analysis(text, options=options)
        self.analyses = self.valid_analyses = [self._analysis]
        self.components: list[Component] = []

    def edit(self, text: Buffer, start: int, old_end: int, new_end: int) -> None:
        self._analysis.edit(text, start, old_end, new_end)

    def diagnostics(self) -> list[Diagnostic]:
        return diagnose(self._analysis)

    def slow_check(self) -> None:
        return None
