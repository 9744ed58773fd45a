"""The StackIR view: the code as it is written to a binary."""

from typing import Final

from wat_lsp.binary.encoder import encode_instruction
from wat_lsp.printing.long_listing import LongListing
from wat_lsp.stackir.printer import print_function, print_module
from wat_lsp.system.progress import Progress
from wat_lsp.views.compile import Compiled, compile
from wat_lsp.views.level import Level
from wat_lsp.views.rendering import Rendering, ViewOptions
from wat_lsp.views.subject import Subject
from wat_lsp.wasm.listing import Listing

_NOTES: Final = {Level.NONE: "", Level.STACK_IR: " (StackIR optimized)", Level.FULL: " (optimized)"}


def render(subject: Subject, options: ViewOptions, progress: Progress) -> Rendering:
    if options.passes:
        return _render_passes(subject, options, progress)
    compiled = compile(subject, options.level, progress, skipped=options.skipped)
    title = f"StackIR of {subject.name}{_NOTES[options.level]}"
    code = list_stack_ir(compiled, options.annotate, links=True)
    return Rendering(title, Listing(), warnings=compiled.warnings, rest=code)


def _render_passes(subject: Subject, options: ViewOptions, progress: Progress) -> Rendering:
    from wat_lsp.views.history import render_histories
    from wat_lsp.views.stack_ir_passes import record_passes  # which imports the optimizer

    title = f"StackIR of {subject.name} (pass by pass)"
    histories, warnings = record_passes(subject, options, progress)
    step = None if subject.function is None else options.step
    rendering = render_histories(title, histories, step)
    rendering.warnings = warnings
    return rendering


def list_stack_ir(compiled: Compiled, annotate: bool = False, links: bool = False) -> LongListing:
    """Lists a module or a function. A module's code leads to its source only with `links`."""
    encode = encode_instruction if annotate else None
    if compiled.subject.function is None:
        return print_module(compiled.module(), compiled.optimizes_stack_ir, encode, links)
    return LongListing(print_function(*compiled.code(), compiled.optimizes_stack_ir, encode))
