"""A profile and a script's coverage, as the editors get them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from wat_lsp.run.counts import Profile, SourceCounts
from wat_lsp.run.profile_report import FEW_FUNCTIONS, describe_profile
from wat_lsp.run.records import NamedSource
from wat_lsp.server.positions import Positions
from wat_lsp.server.server import WatServer
from wat_lsp.server.uris import legible
from wat_lsp.text.lines import LineIndex


def publish_profile(server: WatServer, profile: Profile) -> dict[str, Any]:
    """Returns a profile's JSON, and keeps its counts for the graphs of the unchanged files."""
    for counts in profile.sources:
        file = server.files.get(counts.source.name)
        if file and file.document.text == counts.source.content:
            file.cache.counts = {
                start: times for one in counts.functions for start, times in one.runs.items()
            }
    return {
        "instructions": profile.instructions,
        "report": legible("\n".join(describe_profile(profile, FEW_FUNCTIONS))),
        "files": json_counts(server, map(_what_ran, profile.sources)),
    }


def _what_ran(counts: SourceCounts) -> SourceCounts:
    lines = {line: one for line, one in counts.lines.items() if one.instructions}
    return SourceCounts(counts.source, [one for one in counts.functions if one.calls], lines=lines)


def json_counts(
    server: WatServer, sources: Iterable[SourceCounts], script_uri: str = ""
) -> list[dict[str, Any]]:
    """Returns the counts of each text that has code.

    A script's have no totals, which do not hold once a program goes on after a trap.
    """
    return [
        {
            "uri": uri_of(one.source) if one.source.name else script_uri,
            **_parts(server, one, text, has_totals=not script_uri),
        }
        for one in sources
        if one.functions and isinstance(text := one.source.content, str)
    ]


def uri_of(source: NamedSource) -> str:
    is_uri = source.name.startswith("file:")
    return source.path.as_uri() if source.path and not is_uri else source.name


def _parts(server: WatServer, counts: SourceCounts, text: str, has_totals: bool) -> dict[str, Any]:
    positions = Positions(LineIndex(text), server.encoding)

    def at(offset: int) -> Any:
        return positions.json_range(offset, offset)["start"]

    return {
        "functions": [
            {
                "name": one.name,
                "position": at(one.start),
                "calls": one.calls,
                "own": one.own,
                "total": one.total if has_totals else None,
            }
            for one in counts.functions
        ],
        "lines": [
            {"line": line, "entered": one.entered, "instructions": one.instructions}
            for line, one in sorted(counts.lines.items())
        ],
        "branches": [
            {"position": at(branch.start), "label": label, "taken": times}
            for branch in counts.branches
            for label, times in branch.ways
        ],
    }
