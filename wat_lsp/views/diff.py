"""The view of what differs between two builds."""

from itertools import zip_longest

from wat_lsp.system.progress import Progress
from wat_lsp.views.comparing.describing import describe
from wat_lsp.views.comparing.entries import Side
from wat_lsp.views.comparing.report import report
from wat_lsp.views.compile import compile
from wat_lsp.views.level import Level
from wat_lsp.views.reading import read_subjects
from wat_lsp.views.refusals import NoSubject, Rejected
from wat_lsp.views.rendering import Rendering, ViewOptions, add_remarks
from wat_lsp.views.subject import Subject
from wat_lsp.wasm.listing import Listing
from wat_lsp.workspace.files import SourceFile


def render_all(subjects: list[Subject], options: ViewOptions, progress: Progress) -> Rendering:
    """Compares a document's modules with those of `options.old`. Raises NoSubject."""
    assert options.old is not None
    source = SourceFile(*options.old)
    try:
        if source.errors:
            raise Rejected(source.errors)
        old = read_subjects(source.content, source.kind, packs=options.level is not Level.FULL)
    except Rejected as rejected:
        raise NoSubject(f"{source.name} has an error: {rejected.errors[0].message}") from None
    rendering = compare(old, subjects, options, progress)
    note = " (optimized)" if options.level is Level.FULL else ""
    rendering.title = f"Changes {'to MIR ' if options.compares_mir else ''}from {source.name}{note}"
    if not rendering.listing.lines:
        add_remarks(rendering.listing, ["no difference"])
    return rendering


def compare(
    old: list[Subject], new: list[Subject], options: ViewOptions, progress: Progress
) -> Rendering:
    """Returns a diff that is empty if nothing differs. Modules are paired in their order.

    If the subjects are functions, only those are compared.
    """
    rendering = Rendering("", Listing())
    out = rendering.listing
    is_of_function = any(subject.function is not None for subject in (*old, *new))
    for number, pair in enumerate(zip_longest(old, new), 1):
        (before, first), (after, second) = (
            _side(subject, options, progress, rendering.warnings) for subject in pair
        )
        part = report(before, after, (first, second) if is_of_function else None)
        is_unpaired = None in pair
        if (part.lines or is_unpaired) and (is_unpaired or len(old) > 1):
            title = (pair[1] or pair[0]).stored.title or f"module {number}"
            fate = ": added" if pair[0] is None else ": removed" if pair[1] is None else ""
            add_remarks(out, [title + fate])
        out.extend(part)
    return rendering


def _side(
    subject: Subject | None, options: ViewOptions, progress: Progress, warnings: list[str]
) -> tuple[Side, int | None]:
    """Returns a module's entries, and the index of the subject among them if it is a function."""
    if subject is None:
        return Side(), None
    level = Level.NONE if options.compares_mir else options.level  # MIR has passes of its own
    if subject.function is None:
        compiled = compile(subject, level, progress)
        module = compiled.written_module
    else:
        subject.module()  # so that the function's code belongs to the module that is taken
        compiled = compile(subject, level, progress)
        body = compiled.written_code().body
        module = subject.stored.take()
        module.funcs[subject.function].body = body
    warnings += compiled.warnings
    return describe(module, options.compares_mir, options.level is Level.FULL), subject.function
