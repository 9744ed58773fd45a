"""Symbols by name, in the open files and in the workspace's other .wat and .wast files."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Final

from lsprotocol import types

from wat_lsp.check.options import ERRORS_ONLY
from wat_lsp.ide.features import outline
from wat_lsp.ide.navigation.symbols import name_pattern
from wat_lsp.server.files import OpenFile
from wat_lsp.server.jobs import Snapshot
from wat_lsp.server.positions import Encoding, Json, Positions
from wat_lsp.server.server import WatServer
from wat_lsp.server.symbols import with_information
from wat_lsp.system.paths import uri_of
from wat_lsp.system.progress import Progress
from wat_lsp.workspace.document import Document
from wat_lsp.workspace.files import Stamp, find_sources, read_source, stamp_of

_MOST_RESULTS: Final = 500
MOST_FILES: Final = 2_000
_MOST_BYTES: Final = 64 << 20  # of all the files that are not open
_FRESH_SECONDS: Final = 3.0  # an editor searches again on each key of the query

Version = tuple[Path, Stamp]  # of a file that is not open
Symbols = list[tuple[Json, str]]  # each with its mangled name, if it has one


@dataclass(frozen=True)
class _SymbolsRead:
    opened: dict[str, Symbols]  # by URI
    versions: list[Version]  # of all the files that are not open
    changed: dict[Version, Symbols]


def register(server: WatServer) -> None:
    on_disk: dict[Version, Symbols] = {}

    async def search(server: WatServer, params: types.WorkspaceSymbolParams) -> list[Json]:
        pattern = name_pattern(params.query)
        await server.prepare_search(_FRESH_SECONDS)
        lists = await _all_symbols(server, on_disk)
        found: list[Json] = []
        for symbol, mangled in chain.from_iterable(lists):
            if pattern.match(symbol["name"]):
                found.append(symbol)
            elif mangled and pattern.match(mangled):  # editors drop a name that does not match
                found.append(symbol | {"name": mangled})
        query = params.query.lower().removeprefix("$")
        found.sort(key=lambda symbol: _distance(symbol["name"].lower().removeprefix("$"), query))
        return server.abilities.fit_symbols("workspace.symbol", found[:_MOST_RESULTS])

    server.feature(types.WORKSPACE_SYMBOL)(search)


def _distance(name: str, query: str) -> tuple[bool, bool, bool]:
    return name != query, not name.startswith(query), query not in name


async def _all_symbols(server: WatServer, on_disk: dict[Version, Symbols]) -> list[Symbols]:
    """Returns each file's symbols. A worker reads the files that changed since the last search."""
    files = [(file, file.cache) for file in server.files.values() if _is_searched(file)]
    stale = {
        file.uri: Snapshot.of(file) for file, cache in files if cache.workspace_symbols is None
    }
    open_paths = {file.path for file in server.files.values()}
    known = dict(on_disk)
    job = partial(_read, stale, server.project.roots, open_paths, set(known), server.encoding)
    read = await server.scheduler.run(job, title="Searching for symbols")
    known |= read.changed
    on_disk.clear()
    on_disk.update({version: known[version] for version in read.versions})
    for file, cache in files:  # after an edit, that is no longer the file's cache
        if cache.workspace_symbols is None:
            cache.workspace_symbols = read.opened[file.uri]
    return [*(cache.workspace_symbols or [] for _, cache in files), *on_disk.values()]


def _is_searched(file: OpenFile) -> bool:
    return not file.too_large and not file.is_view


def _read(
    stale: dict[str, Snapshot],
    roots: list[Path],
    open_paths: set[Path | None],
    known: set[Version],
    encoding: Encoding,
    progress: Progress,
) -> _SymbolsRead:
    opened = {uri: _symbols(uri, file.document, encoding) for uri, file in stale.items()}
    versions = [version for version in _find_files(roots) if version[0] not in open_paths]
    read: dict[Version, Symbols] = {version: [] for version in versions if version not in known}
    for done, (path, stamp) in enumerate(read):
        progress(done, len(read))
        with contextlib.suppress(OSError):
            if not (source := read_source(path)).errors:
                document = Document(source.text, source.kind, ERRORS_ONLY)
                read[path, stamp] = _symbols(uri_of(path), document, encoding)
    return _SymbolsRead(opened, versions, read)


def _find_files(roots: list[Path]) -> list[Version]:
    names = (name for root in roots for name in find_sources(str(root.absolute())))
    paths = dict.fromkeys(map(Path, islice(names, MOST_FILES)))
    return those_that_fit((path, stamp_of(path)) for path in paths)


def those_that_fit(files: Iterable[tuple[Path, Stamp | None]]) -> list[Version]:
    """Returns as many of the files as one search may read."""
    fitting, room = [], _MOST_BYTES
    for path, stamp in files:
        if stamp and stamp.size <= room:
            room -= stamp.size
            fitting.append((path, stamp))
    return fitting


def _symbols(uri: str, document: Document, encoding: Encoding) -> Symbols:
    positions = Positions(document.lines, encoding)
    symbols = with_information(positions, uri, outline(document, with_members=False))
    return [
        (json, symbol.mangled)
        for symbol, json in symbols
        if symbol.name not in ("module", "component")
    ]
