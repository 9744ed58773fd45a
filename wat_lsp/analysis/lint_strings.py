"""Finds an address and a length that run from one string into the next, or past its end."""

import re
from typing import Final

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.ranges import KnownRange, known_ranges
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.wording import count
from wat_lsp.text.scope import Scope
from wat_lsp.wasm.data_layout import ANY_MEMORY, Layout, Placed, is_text
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.source import Span

LENGTH_NAME: Final = re.compile(r"(?i)len(gth)?$|^len")
_PLACEHOLDER: Final = re.compile(rb"[ 0x.,:_-]*")  # for digits that the program writes
_NEXT_STRING: Final = re.compile(rb"\0[^\0]")


def lint_strings(module: Module, scope: Scope, fields: list[Field]) -> list[Diagnostic]:
    """Reports only where something shows that the second number is a length."""
    layout = Layout(module)
    texts = {one for one in layout.segments if is_text(module.datas[one.segment].content)}
    known = known_ranges(module, scope, fields, layout)
    ranges = [
        (one, at) for one in known if (at := layout.at(one.memory, one.address)) in texts and at
    ]
    # What a call does with one string, the like calls do with the others of that memory.
    starting = [(one, at) for one, at in ranges if one.address == at.start and one.length > 0]
    take_whole = {_use(one, at) for one, at in starting if one.address + one.length == at.end}
    take_start = {_use(one, at) for one, at in starting if one.address + one.length <= at.end}
    findings: list[Diagnostic] = []
    for one, placed in ranges:
        written, fault = one.written, _fault(module, layout, placed, one)
        proven = take_start if _is_midway(module, placed, one.address) else take_whole
        if fault and (_use(one, placed) in proven or _is_sure(module, one)):
            message = f"the {count(one.length, 'byte')} at address {one.address} run {fault}"
            finding = Diagnostic(
                "string-range", Span(one.field, written.start, written.end), message
            )
            if one.is_buffer:
                finding.advise("the address and the length are in the data that this points to")
            note = f"this fills addresses {placed.start} to {placed.end - 1}"
            findings.append(finding.relate(module.datas[placed.segment].span, note))
    return findings


def _use(known: KnownRange, placed: Placed) -> tuple[str, int, int]:
    return known.written.user, known.written.slot, placed.memory


def _is_midway(module: Module, placed: Placed, address: int) -> bool:
    within = address - placed.start
    return within > 0 and module.datas[placed.segment].content[within - 1] != 0


def _fault(module: Module, layout: Layout, first: Placed, known: KnownRange) -> str:
    start, end = known.address, known.address + known.length
    last = layout.at(first.memory, end - 1)
    content = module.datas[first.segment].content
    within = start - first.start
    is_midway = _is_midway(module, first, start)
    if known.length >= 1 << 31:  # a negative number is a flag, not a length
        return ""
    if end <= first.end:
        is_joined = is_midway and _NEXT_STRING.search(content, within, end - first.start)
        return "from one string into the next" if is_joined else ""
    if last is not None:
        # Strings that follow each other may be meant as one.
        is_whole = not is_midway and last.end == end
        return "" if is_whole else "from one string into the next"
    # The zero after a string may count, and a program may write a value after a label.
    if not is_midway and (end == first.end + 1 or content.endswith((b" ", b":", b"="))):
        return ""
    if _PLACEHOLDER.fullmatch(content):
        return ""
    return f"{count(end - first.end, 'byte')} past the end of their string"


def _is_sure(module: Module, known: KnownRange) -> bool:
    """Returns whether their use shows the numbers' memory, and that the second is a length."""
    name = known.written.user.partition(" ")[0]
    if name == "i32.store":
        imported = {one.name for one in module.imports}
        return "fd_write" in imported and "fd_read" not in imported
    if known.memory == ANY_MEMORY:
        return False
    if known.is_buffer or not 0 <= known.callee < len(module.funcs):
        return known.is_buffer or name == "memory.copy"
    func = module.funcs[known.callee]
    params = func.params or (func.span.origin.params if isinstance(func.span.origin, Field) else [])
    return any(LENGTH_NAME.search(one.name) for one in params[known.written.slot + 1 :][:1])
