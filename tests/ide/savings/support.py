"""Takes savings in whole modules, and checks what can be checked without running them."""

from collections import Counter

from tests.support.modules import build
from wat_lsp.binary.writer import encode_module
from wat_lsp.check.options import ERRORS_ONLY
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.ide.savings.function import EditedFunction
from wat_lsp.optimizer.rewrites.find import Finder
from wat_lsp.syntax.edits import apply_edits
from wat_lsp.syntax.source import Source
from wat_lsp.syntax.style import Style
from wat_lsp.workspace.document import Document


def drafts_of(text):
    analysis = Document(text, options=ERRORS_ONLY).analyses()[0]
    return [
        EditedFunction(analysis, field, Style(), text[field.offset : field.end], body)
        for field in analysis.fields
        if field.body_start >= 0
        for body in [analysis.function(field.index).body]
    ]


def finder_of(draft):
    module = draft.analysis.module
    return Finder(module, module.funcs[draft.field.index], draft.body)


def with_drafts(text, drafts):
    return apply_edits(text, [Edit(one.field.offset, one.field.end, one.text) for one in drafts])


def with_every_saving(text):
    return with_drafts(text, [draft.taking_everything() for draft in drafts_of(text)])


def with_single_savings(text):
    """Yields the module with each function's first saving, then each one's second, and so on."""
    found = [(draft, list(finder_of(draft).everywhere())) for draft in drafts_of(text)]
    size, notes = code_size(text), remarks(text)
    for turn in range(max((len(rewrites) for _, rewrites in found), default=0)):
        chosen = [(draft, rewrites[turn]) for draft, rewrites in found if turn < len(rewrites)]
        taken = [draft.taking([rewrite]) for draft, rewrite in chosen]
        for (draft, rewrite), result in zip(chosen, taken, strict=True):
            assert result, f"{rewrite.rule} at {rewrite.site} cannot be written:\n{draft.text}"
        result = with_drafts(text, taken)
        assert size - code_size(result) == sum(rewrite.saved for _, rewrite in chosen)
        assert remarks(result) == notes
        yield result, len(chosen)


def code_size(text):
    return sum(encode_module(build(text)).functions.values())


def remarks(text):
    source = Source(text, Style())
    return Counter(remark.text.rstrip() for remark in source.remarks(0, len(text)))
