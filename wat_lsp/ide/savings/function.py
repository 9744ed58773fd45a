"""A function's text, which takes rewrites. Each result is read again before it is believed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.binary.encoder import is_same
from wat_lsp.ide.savings.spelling import Speller
from wat_lsp.ide.savings.splice import rewritten_steps, splice
from wat_lsp.optimizer.rewrites.record import Replacement
from wat_lsp.optimizer.rewrites.rounds import all_savings
from wat_lsp.repair.draft import read_edited_body
from wat_lsp.syntax.source import Source
from wat_lsp.syntax.style import Style
from wat_lsp.wasm.code import Body, Instr


@dataclass
class EditedFunction:
    analysis: Analysis
    field: Field
    style: Style
    text: str
    body: Body

    def taking(self, rewrites: Sequence[Replacement]) -> EditedFunction | None:
        """Returns the function after some rewrites, if it is valid and lacks no code or remark."""
        module = self.analysis.module
        source = Source(self.text, self.style)
        text = splice(source, Speller(module, module.funcs[self.field.index], self.body), rewrites)
        checked = read_edited_body(self.analysis, self.field, text)
        meant = [step.instr for step in rewritten_steps(rewrites, range(len(self.body.instrs)))]
        found = checked.body.instrs
        if checked.errors or len(found) != len(meant) or not all(map(is_same, found, meant)):
            return None
        if _remarks(Source(text, self.style)) != _remarks(source):
            return None
        return replace(self, text=text, body=checked.body)

    def taking_everything(self) -> EditedFunction | None:
        """Takes savings until none is left, and writes the text once."""
        source, instrs = Source(self.text, self.style), self.body.instrs
        named = {at for at in range(len(instrs)) if is_named(source, 0, instrs, at)}
        func = self.analysis.module.funcs[self.field.index]
        replacements = all_savings(self.analysis.facts, func, self.body, named)
        return self.taking(replacements) if replacements else self


def is_named(source: Source, base: int, instrs: list[Instr], at: int) -> bool:
    """Returns whether an instruction opens a construct whose label has a `@name`."""
    if not instrs[at].op.opens:
        return False
    start, end = base + instrs[at].start, base + instrs[at + 1].start
    return source.text.find("@", start, end) >= 0 and source.has_name_annotation(start, end)


def _remarks(source: Source) -> Counter[str]:
    return Counter(remark.text.rstrip() for remark in source.remarks(0, len(source.text)))
