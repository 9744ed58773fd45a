"""The MIR view: each function as SSA in basic blocks, or as a graph."""

from collections.abc import Iterable

from wat_lsp.mir.dot import GraphOptions, graph_functions
from wat_lsp.mir.dump import dump_function, heading
from wat_lsp.mir.steps import dump_steps
from wat_lsp.printing.long_listing import EachFunction, LongListing
from wat_lsp.system.progress import Progress
from wat_lsp.system.sharing import map_functions
from wat_lsp.views.history import History, render_histories
from wat_lsp.views.level import Level
from wat_lsp.views.rendering import Format, Rendering, ViewOptions, joined, name_of
from wat_lsp.views.subject import Subject
from wat_lsp.wasm.listing import Listing


def render_all(subjects: list[Subject], options: ViewOptions, progress: Progress) -> Rendering:
    if options.format is not Format.DOT:
        return joined(subjects, [render(subject, options, progress) for subject in subjects])
    functions = [function.code() for subject in subjects for function in subject.functions()]
    drawing = GraphOptions(options.skipped, options.annotate, options.collapsed, options.counts)
    graph = graph_functions(functions, options.level is Level.FULL, drawing)
    return Rendering(_title(subjects, options), graph, Format.DOT, other_spans=graph.other_spans)


def render(subject: Subject, options: ViewOptions, progress: Progress) -> Rendering:
    functions, title = subject.functions(), _title([subject], options)
    if options.passes:
        step = None if subject.function is None else options.step
        return render_histories(title, [_history(one, options) for one in functions], step)
    if subject.function is not None:
        return Rendering(title, dump(subject, options))

    def set_apart(index: int) -> Listing:
        listing = Listing()
        if index != functions[0].function:
            listing.add("")
        listing.extend(dump(Subject(subject.stored, index), options))
        return listing

    listing = Listing()
    if not functions:
        listing.add(";; the module defines no function")
    return Rendering(title, listing, rest=LongListing(EachFunction(subject.module(), set_apart)))


def _title(subjects: list[Subject], options: ViewOptions) -> str:
    note = " (optimized)" if options.level is Level.FULL else ""
    return f"MIR of {name_of(subjects)}{' (pass by pass)' if options.passes else note}"


def dump(function: Subject, options: ViewOptions) -> Listing:
    """Returns a function's dump.

    MIR has passes of its own, so it starts from the code as written at every level.
    """
    optimize = options.level is Level.FULL
    return dump_function(*function.code(), optimize, options.annotate, options.skipped)


def dump_pieces(subject: Subject, options: ViewOptions) -> Iterable[str]:
    """Returns the text of each function's dump. They are made as they are taken."""

    def text(index: int) -> str:
        return dump(Subject(subject.stored, index), options).text()

    if subject.function is not None:
        return [text(subject.function)]
    return (piece for _, piece in map_functions(subject.module(), text))


def _history(function: Subject, options: ViewOptions) -> History:
    module, index, body = function.code()
    history = History(heading(module, index), module.funcs[index].span)
    for name, listing in dump_steps(module, index, body, options.skipped, options.annotate):
        history.add(name, listing)
    return history
