"""What is compiled or viewed: a module, or one of its functions."""

from typing import NamedTuple

from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.text.lines import LineIndex
from wat_lsp.views.refusals import NoSubject
from wat_lsp.views.stored import AnalysedText, FunctionCode, StoredModule
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import spell_id
from wat_lsp.workspace.document import Document


class Subject(NamedTuple):
    """A module or one of its functions, whether it came as text, in a script or as a binary."""

    stored: StoredModule
    function: int | None = None
    span: Span | None = None  # of the function, if it was found by its place

    @property
    def name(self) -> str:
        if self.function is None:
            return "the module"
        spelled = self.stored.declarations().funcs[self.function].spell(self.function)
        return spelled if spelled.startswith("$") else f"function {spelled}"

    def errors(self) -> list[Diagnostic]:
        """Returns the errors that keep it from being compiled or viewed."""
        if self.function is None:
            return self.stored.errors()
        return self.stored.function_errors(self.function)

    def module(self) -> Module:
        """Returns the whole module, to read. Ask again after optimizing, which uses it up."""
        return self.stored.whole()

    def code(self) -> FunctionCode:
        assert self.function is not None
        return self.stored.function(self.function)

    def functions(self) -> list["Subject"]:
        """Returns each function that the module defines, or else this one."""
        if self.function is not None:
            return [self]
        funcs = self.module().funcs
        return [Subject(self.stored, index) for index, func in enumerate(funcs) if func.has_body]


def subject_at(analyses: list[Analysis], offset: int | None, packs: bool = False) -> Subject | None:
    """Returns the function at an offset in a document, or else its module.

    Outside the modules of a script, it is the one before the offset, or else the first.
    """
    around = [one for one in analyses if offset is not None and one.start <= offset <= one.end]
    if not around or offset is None:
        earlier = [one for one in analyses if one.start <= (offset or 0)]
        nearest = earlier[-1:] or analyses[:1]
        return Subject(AnalysedText(nearest[0], packs=packs)) if nearest else None
    analysis = around[0]
    field = analysis.field_at(offset)
    if field is not None and field.space == Space.FUNC and field.body_start >= 0:
        length = analysis.function(field.index).body.instrs[-1].end
        if offset <= field.offset + length:
            return Subject(AnalysedText(analysis), field.index, Span(field, 0, length))
    return Subject(AnalysedText(analysis, packs=packs))


def subjects_at(document: Document, offset: int | None, packs: bool = False) -> list[Subject]:
    """Returns the function or the module at an offset. Raises NoSubject if any has an error.

    With no offset, or one in a component's own text, they are all the modules of the document.
    """
    core = None if offset is None else document.core_module_at(offset)
    if core and offset is not None:
        offset = max(offset, core.analysis.start)  # its name is the component's text
    found: list[Subject | None] = []
    if offset is None or (core is None and document.component_at(offset)):
        modules = document.valid_modules()
        for analysis, title in modules:
            if not title and len(modules) > 1:
                name, line = analysis.module.name, document.lines.position(analysis.start)[0] + 1
                title = f"module {spell_id(name)}" if name else f"module on line {line}"
            found.append(Subject(AnalysedText(analysis, title, packs)))
    found = found or [subject_at(document.analyses(), offset, packs)]
    return [require_valid(subject, document.lines) for subject in found]


def require_valid(subject: Subject | None, lines: LineIndex) -> Subject:
    """Returns what `subject_at` found, if it is valid. Raises NoSubject, with its first error."""
    if subject is None:
        raise NoSubject("this file has no module in text form")
    errors = subject.errors()
    if not errors:
        return subject
    first = errors[0].span.start
    is_inside = subject.span is None or subject.span.start <= first <= subject.span.end
    culprit = subject.name if is_inside else f"a declaration that {subject.name} relies on"
    raise NoSubject(describe_errors(culprit, errors, lines))


def describe_errors(culprit: str, errors: list[Diagnostic], lines: LineIndex | None) -> str:
    """Says in one line how many errors something has, and what and where the first is.

    A binary has no lines.
    """
    amount = "an error" if len(errors) == 1 else f"{len(errors):,} errors, the first"
    place = f" on line {lines.position(errors[0].span.start)[0] + 1}" if lines else ""
    return f"{culprit} has {amount}{place}: {errors[0].message}"
