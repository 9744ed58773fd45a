"""`wat-lsp locate`."""

import sys
from collections.abc import Callable
from functools import partial

import click

from wat_lsp.cli.shared.arguments import PATH
from wat_lsp.cli.shared.batch import run_on_inputs
from wat_lsp.cli.shared.console import FINE, HAS_ERRORS, Failure, complain, printable, write
from wat_lsp.cli.shared.inputs import STDIN, InputFile
from wat_lsp.cli.shared.loading import load_only_module, options_for
from wat_lsp.text.buffer import Buffer
from wat_lsp.text.lines import LineIndex
from wat_lsp.views.locating.locator import Location, Locator, NotLocated
from wat_lsp.views.locating.marks import find_marks
from wat_lsp.views.locating.table import table_of_binary, table_of_build, table_of_marks
from wat_lsp.views.locating.trace import NO_FRAMES, TraceFrame, read_frames
from wat_lsp.views.printing import PrintableBinary
from wat_lsp.views.stored import AnalysedText
from wat_lsp.workspace.contents import Kind, read_contents

# Gives a line and a column, both from 0, and the instruction there.
_Placer = Callable[[Location], tuple[int, int, str]]


@click.command("locate")
@click.argument("file", type=PATH)
@click.argument("offsets", metavar="OFFSET...", nargs=-1, required=True)
def command(file: str, offsets: tuple[str, ...]) -> None:
    """Find the instruction at each offset that an engine reports.

    An OFFSET is a number, such as 0x1f4, or a trace of V8, SpiderMonkey or Wasmtime; - reads one
    from standard input. For a binary, lines are those of `wat-lsp print`. For a text, offsets are
    those of its `(;@…;)` marks, or else of `wat-lsp build`.
    """
    if file == STDIN and STDIN in offsets:
        raise click.UsageError("standard input can hold the file or the trace, but not both")
    frames = [frame for argument in offsets for frame in _frames_in(argument)]
    sys.exit(run_on_inputs([file], partial(_locate, frames), "{}:"))


def _frames_in(argument: str) -> list[TraceFrame]:
    is_piped = argument == STDIN
    frames = read_frames(sys.stdin.buffer.read().decode(errors="replace") if is_piped else argument)
    if not frames:
        source = "standard input" if is_piped else f"`{printable(argument[:80])}`"
        raise click.UsageError(f"{source} {NO_FRAMES}")
    return frames


def _locate(frames: list[TraceFrame], source: InputFile) -> int:
    locator, place = (_open_text if source.binary is None else _open_binary)(source, frames)

    trace = locator.locate(frames)
    lines: dict[TraceFrame, str] = {}
    for frame, location in trace.frames.items():
        if isinstance(location, NotLocated):
            complain(f"{source.name}: {location}")
            continue
        line, column, instruction = place(location)
        where = f"{source.name}:{line + 1}:{column + 1}"
        lines[frame] = printable(f"{where}: {location.function_name}: {instruction}") + "\n"
    write("".join([lines.get(frame, "") for frame in frames]))
    if trace.doubt:
        complain(f"{source.name}: {trace.doubt}")
    return FINE if len(lines) == len(trace.frames) else HAS_ERRORS


def _open_binary(source: InputFile, frames: list[TraceFrame]) -> tuple[Locator, _Placer]:
    assert source.binary is not None
    binary = PrintableBinary(source.binary, options_for(source))
    locator = Locator(binary.modules, table_of_binary(binary.modules, _offsets(frames)))
    return locator, lambda found: binary.place(found.module, found.function, found.position)


def _open_text(source: InputFile, frames: list[TraceFrame]) -> tuple[Locator, _Placer]:
    locator = _by_marks(source)
    if locator is None:
        if source.kind is Kind.COMPONENT:
            raise Failure(f"{source.name}: this component's text has no offsets; give its binary")
        stored = load_only_module(source, packs=True).stored
        locator = Locator([stored], table_of_build(stored, _offsets(frames)))
    lines = LineIndex(source.text)

    def place(location: Location) -> tuple[int, int, str]:
        span, instruction = locator.in_text(location, source.text)
        return *lines.position(span.start), instruction

    return locator, place


def _offsets(frames: list[TraceFrame]) -> list[int]:
    return sorted(frame.offset for frame in frames if frame.offset is not None)


def _by_marks(source: InputFile) -> Locator | None:
    if not (marks := find_marks(source.text)):
        return None
    analyses = read_contents(Buffer(source.text), source.kind, options_for(source)).analyses
    table = table_of_marks(analyses, marks)
    return table and Locator([AnalysedText(analysis) for analysis in analyses], table)
