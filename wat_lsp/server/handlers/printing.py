"""The command `wat-lsp.print`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Final

from pygls.exceptions import JsonRpcException

from wat_lsp.check.options import CheckOptions
from wat_lsp.server.arguments import CommandArgument
from wat_lsp.server.command_jobs import encode_result, encode_text, read_file
from wat_lsp.server.errors import RequestFailed
from wat_lsp.server.jobs import UNKNOWN_COST, Cost
from wat_lsp.server.printed import Printed
from wat_lsp.server.server import WatServer
from wat_lsp.server.uris import folder_of, name_of
from wat_lsp.system.progress import Progress
from wat_lsp.views.printing import PrintableBinary
from wat_lsp.views.refusals import Rejected
from wat_lsp.views.rendering import add_remarks
from wat_lsp.wasm.limits import MAX_FILE_SIZE
from wat_lsp.wasm.listing import Listing
from wat_lsp.workspace.files import TOO_LARGE, stamp_of

_MOST_ERRORS: Final = 20
_PRINTING_COST: Final = 100  # of each byte
# VS Code gives no extension a longer text. Three quarters of a compiler's code is indentation.
_LONGEST_INDENTED: Final = 50 << 20
_UNINDENTED: Final = " ;; This long text is not indented. Over 50 MiB, it has no hover or views."


class _TooLong(Exception):
    pass


def register(server: WatServer) -> None:
    server.command("wat-lsp.print")(partial(print_binary, server))


async def print_binary(server: WatServer, argument: CommandArgument) -> bytes:
    data = argument.binary("data")
    features = server.configuration.settings_in(folder_of(argument.uri)).features
    source = argument.path() if data is None else data
    text_uri = argument.text("textUri") or argument.uri
    layout = argument.switch("fold"), argument.switch("offsets")
    job = partial(_print, name_of(argument.uri), source, features, *layout)
    try:
        result, printed = await server.scheduler.run(job, _cost(source), title="wat-lsp: printing")
    except JsonRpcException:
        server.printed.forget(text_uri)
        raise
    server.printed.remember(text_uri, printed)
    if opened := server.files.get(text_uri):
        opened.is_read_only = True
    return result


def _cost(source: Path | bytes) -> Cost:
    if isinstance(source, bytes):
        return len(source) * _PRINTING_COST
    stamp = stamp_of(source)
    return stamp.size * _PRINTING_COST if stamp else UNKNOWN_COST


def _print(
    name: str,
    source: Path | bytes,
    features: frozenset[str],
    fold: bool,
    offsets: bool,
    _: Progress,
) -> tuple[bytes, Printed]:
    """Returns the command's result. An invalid binary is printed too, and then its errors."""
    from wat_lsp.views.locating.table import table_of_binary

    content = source if isinstance(source, bytes) else read_file(source).content
    data = content if isinstance(content, bytes) else content.encode()  # which is then rejected
    if len(data) > MAX_FILE_SIZE:
        raise RequestFailed(TOO_LARGE)
    try:
        binary = PrintableBinary(data, CheckOptions(features, {}))
    except Rejected as rejected:
        raise RequestFailed(f"{name}: {rejected.errors[0].message}") from None
    remarks = Listing()
    add_remarks(remarks, [f"error: {error.message}" for error in binary.errors[:_MOST_ERRORS]])

    def encoded(pieces: Iterable[str], most: int) -> bytes:
        text = _no_longer_than(most, chain(pieces, [remarks.text()]))
        return encode_result({"title": name, "mappings": []}, text=encode_text(text))

    result = None
    with suppress(_TooLong):
        result = encoded(binary.pieces(fold, offsets), _LONGEST_INDENTED)
    with suppress(_TooLong):
        bare = binary.pieces(fold, offsets, indents=False)
        result = result or encoded(chain([next(bare), _UNINDENTED], bare), MAX_FILE_SIZE)
    if result is None:
        raise RequestFailed(
            f"{name} is too large for an editor: its text is over {MAX_FILE_SIZE >> 20} MiB; "
            "`wat-lsp size` lists its functions, and `wat-lsp print --func` shows one"
        )
    return result, Printed(data, table_of_binary(binary.modules))


def _no_longer_than(most: int, pieces: Iterable[str]) -> Iterator[str]:
    for piece in pieces:
        most -= len(piece)
        if most < 0:
            raise _TooLong
        yield piece
