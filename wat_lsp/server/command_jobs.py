"""What the commands do in a worker. A view comes back as JSON, so the server only passes it on."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Final, NamedTuple

from wat_lsp.printing.long_listing import LongListing
from wat_lsp.server.errors import RequestFailed
from wat_lsp.server.jobs import Snapshot
from wat_lsp.server.positions import Positions
from wat_lsp.system.atomic import write_atomically
from wat_lsp.system.progress import Progress
from wat_lsp.views import subject as subjects
from wat_lsp.views.level import Level
from wat_lsp.views.pass_names import pass_names
from wat_lsp.views.refusals import NoSubject
from wat_lsp.views.registry import View
from wat_lsp.views.rendering import Format, ViewOptions, add_remarks, name_of
from wat_lsp.views.subject import Subject, subjects_at
from wat_lsp.wasm.listing import Listing
from wat_lsp.wasm.source import Span
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.document import Document
from wat_lsp.workspace.files import SourceFile, read_source

_MAPPING: Final = (
    b'{"line":%%d,"range":{"start":{"line":%d,"character":%d},"end":{"line":%d,"character":%d}}}'
)


@dataclass
class ViewRequest:
    view: View
    offset: int | None
    options: ViewOptions
    folder: Path | None = None  # where to save the text, if it is to be shown
    stem: str = ""


def make_view(
    request: ViewRequest, snapshot: Snapshot, progress: Progress
) -> tuple[bytes, Path | None]:
    document, positions = snapshot.document, snapshot.positions
    try:
        found = subjects_at(document, request.offset, _may_pack(request))
        subject = found[0]
        is_component = subject.function is None and document.kind is Kind.COMPONENT
        is_whole = is_component and len(found) == len(document.analyses())
        options = replace(request.options, is_component=is_whole)
        rendering = request.view.render(found, options, progress)
    except NoSubject as reason:
        raise RequestFailed(str(reason)) from None
    warnings = Listing()
    add_remarks(warnings, [f"warning: {warning}" for warning in rendering.warnings])
    whole = LongListing(warnings, rendering.listing, *rendering.rest.parts)
    parts = list(whole.map(partial(_encode_part, positions), progress))
    large = {"text": encode_text(part.text for part in parts), "mappings": _mappings(parts)}
    title = rendering.title
    if options.skipped and options.level is not Level.NONE:
        title += f" without {', '.join(sorted(options.skipped))}"
    result: dict[str, Any] = {"title": title}
    if subject.span is not None:
        result["range"] = positions.json_range(subject.span.start, subject.span.end)
    if rendering.other_spans:
        others = _Part("", 0, *_encode_links(rendering.other_spans, positions))
        large["otherMappings"] = _mappings([others])
    if rendering.step is not None:
        result["step"] = rendering.step
        known = pass_names(request.view is View.MIR)
        result["steps"] = [
            {"name": name, "summary": summary, "canSkip": name in known}
            for name, summary in rendering.steps
        ]
    if rendering.sizes is not None:
        result["bytes"] = {"written": rendering.sizes[0], "optimized": rendering.sizes[1]}
        result |= {"modules": len(found)} if subject.function is None else {}
        result |= {"component": True} if is_component else {}
    path = None
    if request.folder is not None:
        name = re.sub(r"[^\w.-]+", "_", name_of(found).removeprefix("the ").lstrip("$"))[:30]
        path = request.folder / f"{request.stem}.{name}{request.view.suffix(rendering.format)}"
        write_file(path, "".join(part.text for part in parts).encode(errors="replace"))
    return encode_result(result, **large), path


def _may_pack(request: ViewRequest) -> bool:
    """Returns whether a view reads each body once, and links no optimized code to its source."""
    view, options = request.view, request.options
    if view in (View.STACK_IR, View.DIFF):
        return options.level is not Level.FULL
    return view is View.SIZE or (view is View.MIR and options.format is Format.TEXT)


def require_valid(document: Document, subject: Subject | None) -> Subject:
    try:
        return subjects.require_valid(subject, document.lines)
    except NoSubject as reason:
        raise RequestFailed(str(reason)) from None


class _Part(NamedTuple):
    """One listing of a view, encoded. Its lines are numbered once those before it are known."""

    text: str
    line_count: int
    linked_lines: list[int]
    mappings: bytes  # their JSON, with `%d` for each line. As objects, each would take a kilobyte.


def _encode_part(positions: Positions, listing: Listing) -> _Part:
    links = _encode_links(enumerate(listing.spans), positions)
    return _Part(listing.text(), len(listing.lines), *links)


def _encode_links(
    spans: Iterable[tuple[int, Span | None]], positions: Positions
) -> tuple[list[int], bytes]:
    """Returns the lines that have a source, and their mappings as a `_Part` holds them."""
    lines: list[int] = []
    offsets: list[int] = []
    for line, span in spans:
        if span is not None and span.relative_start < span.relative_end:
            lines.append(line)
            offsets += span.start, span.end
    numbers = tuple(chain.from_iterable(positions.each(offsets)))
    return lines, b",".join([_MAPPING] * len(lines)) % numbers


def _mappings(parts: list[_Part]) -> Iterator[bytes]:
    """Yields their list as JSON."""
    yield b"["
    first, comma = 0, b""
    for part in parts:
        if part.linked_lines:
            yield comma
            yield part.mappings % tuple(map(first.__add__, part.linked_lines))
            comma = b","
        first += part.line_count
    yield b"]"


def read_file(path: Path) -> SourceFile:
    """Reads a file for a request. Raises RequestFailed."""
    try:
        source = read_source(path)
    except OSError as error:
        raise RequestFailed(f"cannot read {path}: {error.strerror}") from error
    if source.errors:
        raise RequestFailed(f"{path.name}: {source.errors[0].message}")
    return source


def write_file(path: Path, content: bytes) -> None:
    try:
        write_atomically(path, content)
    except OSError as error:
        raise RequestFailed(f"cannot write {path}: {error.strerror}") from error


def encode_text(pieces: Iterable[str]) -> Iterator[bytes]:
    """Yields a text as a string of JSON."""
    yield b'"'
    for piece in pieces:
        yield json.dumps(piece)[1:-1].encode()
    yield b'"'


def encode_result(result: dict[str, Any], **large: Iterable[bytes]) -> bytes:
    """Returns an object as JSON. The values of its `large` members are JSON already, in pieces."""
    encoded = io.BytesIO()
    encoded.write(json.dumps(result, separators=(",", ":")).removesuffix("}").encode())
    for name, pieces in large.items():
        encoded.write(f',"{name}":'.encode())
        encoded.writelines(pieces)
    encoded.write(b"}")
    return encoded.getvalue()
