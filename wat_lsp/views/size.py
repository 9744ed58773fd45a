"""The size view: a subject's bytes at each level."""

from collections.abc import Sequence

from wat_lsp.size.breakdown import Breakdown
from wat_lsp.size.measure import FunctionSize, ModuleSize, list_functions
from wat_lsp.size.table import DEFAULT_TOP
from wat_lsp.size.treemap import treemap
from wat_lsp.size.view import component_size_view, function_size_view, module_size_view
from wat_lsp.size.wasm_opt import find_wasm_opt, measure_with_wasm_opt
from wat_lsp.system.progress import Progress
from wat_lsp.views.compile import Compiled, compile, is_closed
from wat_lsp.views.level import Level
from wat_lsp.views.rendering import Format, Rendering, ViewOptions, name_of
from wat_lsp.views.stored import AnalysedText, BinaryFile
from wat_lsp.views.subject import Subject
from wat_lsp.wasm.listing import Listing
from wat_lsp.workspace.contents import Kind, kind_of


def render_all(subjects: list[Subject], options: ViewOptions, progress: Progress) -> Rendering:
    """Returns the size of a function, or of modules. Their totals are added up."""
    title = f"Size of {name_of(subjects)}"
    if options.bytes_only:
        written = sum(len(compile(one, Level.NONE).binary) for one in subjects)
        optimized = sum(len(compile(one, Level.FULL, progress).binary) for one in subjects)
        return Rendering(title, Listing(), sizes=(written, optimized))
    if subjects[0].function is not None:
        return render_function(subjects[0])
    modules = list(zip(subjects, _own_binaries(subjects, options.file), strict=True))
    if options.format is Format.JSON:
        return Rendering(title, treemap(*[break_down(*one) for one in modules]), Format.JSON)
    wasm_opt = find_wasm_opt(options.wasm_opt)
    sizes = [measure_module(subject, progress, wasm_opt, file) for subject, file in modules]
    top = DEFAULT_TOP if options.top is None else options.top
    parts = [module_size_view(size, top) for size in sizes]
    if options.is_component:
        parts.insert(0, component_size_view([size.breakdown for size in sizes], options.file))
    listing = parts[0]
    for part in parts[1:]:
        listing.add("")
        listing.extend(part)
    totals = sum(size.written for size in sizes), sum(size.optimized for size in sizes)
    return Rendering(title, listing, sizes=totals)


def render_function(subject: Subject) -> Rendering:
    best = compile(subject, Level.FULL)
    size = measure_function(subject, best)
    listing = function_size_view(size)
    listing.extend(_lines(subject, best))
    return Rendering(f"Size of {subject.name}", listing, sizes=(size.written, size.optimized))


def _own_binaries(subjects: list[Subject], file: bytes | None) -> Sequence[bytes | None]:
    """Returns the part of `file` that each module's text was printed from, where that is known."""
    found = [] if file is None else [file]
    if file is not None and kind_of(file) is Kind.COMPONENT:
        from wat_lsp.component.sections import module_sections  # few need it

        found = [file[start:end] for _, start, end in module_sections(file)]
    return found if len(found) == len(subjects) else [None] * len(subjects)


def _lines(subject: Subject, best: Compiled) -> Listing:
    from wat_lsp.size.lines import measure_lines  # slow to import, and a hover does without
    from wat_lsp.size.lines_view import lines_view

    stored = subject.stored
    text = stored.analysis.text if isinstance(stored, AnalysedText) else None
    return lines_view(measure_lines(*subject.code(), best.code().body, text), text is not None)


def measure_function(subject: Subject, best: Compiled | None = None) -> FunctionSize:
    """Optimizes one function by itself, so the others may have errors."""
    module, index, _ = subject.code()
    best = best or compile(subject, Level.FULL)
    assert best.baseline is not None
    size = FunctionSize.of(module, index, len(compile(subject, Level.NONE).binary))
    size.stack_ir, size.optimized = len(best.baseline.binary), len(best.binary)
    size.notices = best.notices
    size.record_savings(best.savings)
    return size


def break_down(subject: Subject, file: bytes | None = None) -> Breakdown:
    """Measures a module without the optimizer.

    `file` is the binary that the subject's text was printed from.
    """
    stored = subject.stored
    if isinstance(stored, BinaryFile):
        file = stored.data
    stored.read_from_bytes()
    return Breakdown(subject.module(), compile(subject, Level.NONE).encoded, file, stored.title)


def measure_module(
    subject: Subject,
    progress: Progress | None = None,
    wasm_opt: str | None = None,
    file: bytes | None = None,
) -> ModuleSize:
    """Measures a module at every level. `wasm_opt` is a program to ask for its figure too."""
    breakdown = break_down(subject, file)
    written = breakdown.written
    functions, imports = list_functions(subject.module(), written)
    closed = is_closed(subject.module())
    notices: list[str] = []
    for function in functions if closed else []:
        alone = compile(Subject(subject.stored, function.index), Level.FULL)
        function.alone = len(alone.binary)
        notices += alone.notices
    best = compile(subject, Level.FULL, progress)
    assert best.baseline is not None
    size = ModuleSize.of(
        breakdown, functions, imports, best.baseline.encoded, best.encoded, best.optimized_module
    )
    size.notices = list(dict.fromkeys(notices + best.notices))
    size.exports_nothing = closed and size.is_emptied
    if wasm_opt is not None:
        size.wasm_opt = measure_with_wasm_opt(wasm_opt, written.data)
    return size
