"""Finds the function and the instruction that a frame is in."""

from bisect import bisect_right
from functools import cache
from operator import itemgetter
from typing import Final, NamedTuple

from wat_lsp.binary.offsets import BodyOffsets
from wat_lsp.printing.demangling import demangled
from wat_lsp.views.function_names import function_names
from wat_lsp.views.locating.marks import UNMARKED
from wat_lsp.views.locating.table import Basis, OffsetTable
from wat_lsp.views.locating.trace import TraceFrame
from wat_lsp.views.stored import StoredModule
from wat_lsp.wasm.instructions import Op
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.ops import END, LOOP
from wat_lsp.wasm.source import Span

_REMEDIES: Final = {
    Basis.BINARY: "give the very binary that ran",
    Basis.MARKS: "print the binary that ran again, with --offsets",
    Basis.BUILD: "give the binary that ran; a build with -O also needs -g or --source-map to lead "
    "to this text",
}


class NotLocated(Exception):
    """The message says why."""


class Location(NamedTuple):
    module: int  # its position in the file
    function: int
    position: int | None  # of the instruction in the body; None before the first
    function_name: str


class LocatedTrace(NamedTuple):
    frames: dict[TraceFrame, Location | NotLocated]
    doubt: str  # why no place can be trusted; empty if every frame that ran fits


class Locator:
    def __init__(self, modules: list[StoredModule], table: OffsetTable) -> None:
        self._modules = modules
        self._table = table
        self._starts = sorted(
            (body.start, module, index)
            for module, offsets in enumerate(table.modules)
            for index, body in offsets.items()
            # An editor may show a text that is older than its binary.
            if module < len(modules) and _defines(modules[module].declarations(), index)
        )
        self._instrs = cache(lambda module, index: _in_order(table.modules[module][index]))
        self._names = cache(lambda module: function_names(modules[module].declarations()))

    def locate(self, frames: list[TraceFrame]) -> LocatedTrace:
        """Finds each frame's place. One that ran and cannot fit casts doubt on all the others."""
        found: dict[TraceFrame, Location | NotLocated] = {}
        doubt = ""
        # A stack that overflowed repeats a few frames thousands of times.
        for frame in dict.fromkeys(frames):
            try:
                found[frame] = self._locate(frame)
            except NotLocated as reason:
                found[frame] = reason
                if frame.is_executed:
                    doubt = (
                        "this trace is of another build or module, so any place found for it may "
                        f"be wrong: {_REMEDIES[self._table.basis]}"
                    )
        return LocatedTrace(found, doubt)

    def _locate(self, frame: TraceFrame) -> Location:
        """Returns a frame's place, or raises NotLocated if that would contradict the frame."""
        offset = frame.offset
        if offset is None:
            return self._by_function(frame)
        module, index = self._function_at(offset)
        basis = self._table.basis.value
        if frame.function not in (None, index):
            raise NotLocated(
                f"{frame} is in function {index} of {basis}, not in function {frame.function}"
            )
        instrs = self._instrs(module, index)
        following = bisect_right(instrs, offset, key=itemgetter(0))
        start, position = instrs[following - 1] if following else (None, None)
        if frame.is_executed and position is not None:
            if start != offset:
                raise NotLocated(f"no instruction of {basis} starts at {frame}")
            instrs_of_body = self._modules[module].function(index).body.instrs
            if position < len(instrs_of_body) and not _can_stop(op := instrs_of_body[position].op):
                raise NotLocated(f"{frame} is `{op.name}` in {basis}, which cannot trap or call")
        return Location(module, index, position, self._name(module, index))

    def in_text(self, location: Location, text: str) -> tuple[Span, str]:
        """Returns the instruction's place in the modules' text, and its words on one line."""
        module, index, body = self._modules[location.module].function(location.function)
        listed = self._table.modules[location.module][index].instrs
        if listed and len(listed) != len(body.instrs):
            raise NotLocated(f"the text of {location.function_name} is not that of the binary")
        if location.position is None:
            return module.funcs[index].span, "func"
        instr = body.instrs[location.position]
        span = Span(module.funcs[index].span.origin, instr.start, instr.end)
        written = "end" if instr.op is END else text[span.start : span.end]
        return span, " ".join(written.split())

    def _function_at(self, offset: int) -> tuple[int, int]:
        basis, modules = self._table.basis.value, self._table.modules
        if not self._starts:
            raise NotLocated(f"{offset:#x} is in no function: {basis} has no code")
        following = bisect_right(self._starts, offset, key=itemgetter(0))
        if following:
            _, module, index = self._starts[following - 1]
            if offset < modules[module][index].end:
                return module, index
        _, module, index = self._starts[-1]
        first, end = self._starts[0][0], modules[module][index].end
        if first <= offset < end:
            raise NotLocated(f"{offset:#x} is between two functions of {basis}")
        raise NotLocated(
            f"{offset:#x} is in no function: the code of {basis} is at {first:#x} to {end - 1:#x}"
        )

    def _by_function(self, frame: TraceFrame) -> Location:
        found = [
            (module, index)
            for _, module, index in self._starts
            if index == frame.function
            or self._modules[module].declarations().funcs[index].name == frame.name
        ]
        if len(found) != 1:
            raise NotLocated(f"the frame of {frame} has no offset, and names no one function")
        ((module, index),) = found
        return Location(module, index, None, self._name(module, index))

    def _name(self, module: int, index: int) -> str:
        func = self._modules[module].declarations().funcs[index]
        return demangled(func.annotated_name or func.name) or self._names(module)[index]


def _can_stop(op: Op) -> bool:
    """Returns whether a trace can show this instruction. An engine times out at a loop's head."""
    return op.may_trap or op.may_throw or op.calls or op.allocates or op is LOOP


def _in_order(body: BodyOffsets) -> list[tuple[int, int]]:
    """Returns the offset and the position of each instruction that has an offset."""
    return sorted((at, position) for position, at in enumerate(body.instrs) if at != UNMARKED)


def _defines(module: Module, index: int) -> bool:
    return index < len(module.funcs) and not module.funcs[index].imported
