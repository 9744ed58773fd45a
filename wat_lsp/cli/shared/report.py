"""Diagnostics in each of the output formats."""

from typing import Final

from wat_lsp.cli.shared.console import printable
from wat_lsp.cli.shared.elsewhere import Elsewhere
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.limit import cut_to_limit
from wat_lsp.diagnostics.record import ERROR, HINT, WARNING, Diagnostic, Related, in_order
from wat_lsp.text.lines import LineIndex
from wat_lsp.wasm.source import Span

FORMATS: Final = ("text", "concise", "json", "github")
_GITHUB_LEVELS: Final[dict[str, str]] = {ERROR: "error", WARNING: "warning", HINT: "notice"}


def render(
    name: str, content: str | bytes, diagnostics: list[Diagnostic], format: str, color: bool
) -> list[str]:
    """Returns one entry for each diagnostic. For JSON, those are the members of an array."""
    if not diagnostics:
        return []
    lines = LineIndex(content) if isinstance(content, str) else None
    if format == "text":
        from wat_lsp.cli.shared.excerpt import Excerpts  # a clean file needs none

        excerpts = Excerpts(name, content, lines, color)
        return [excerpts.render(diagnostic) for diagnostic in diagnostics]
    if format == "json":
        return [_json(name, lines, diagnostic) for diagnostic in diagnostics]
    if format == "concise":
        return [_concise(_record(name, lines, diagnostic)) for diagnostic in diagnostics]
    return [_github(_record(name, lines, one), one.message_lines) for one in diagnostics]


def json_array(members: list[str]) -> str:
    return "[\n  " + ",\n  ".join(members) + "\n]\n" if members else "[]\n"


def most_severe(diagnostics: list[Diagnostic], limit: int) -> list[Diagnostic]:
    """Returns at most `limit` diagnostics, in the order of the file."""
    shown, _ = cut_to_limit(diagnostics, limit)
    return in_order(shown)


def _record(name: str, lines: LineIndex | None, diagnostic: Diagnostic) -> dict[str, str | int]:
    return {
        "file": name,
        **_place(lines, diagnostic.span),
        "severity": diagnostic.severity,
        "code": diagnostic.code,
        "message": diagnostic.message,
    }


def _place(lines: LineIndex | None, span: Span | Edit) -> dict[str, int]:
    # A binary counts as one line of bytes.
    (line, column), (end_line, end_column) = [
        (0, offset) if lines is None else lines.position(offset)
        for offset in (span.start, span.end)
    ]
    return {
        "line": line + 1,
        "column": column + 1,
        "end_line": end_line + 1,
        "end_column": end_column + 1,
    }


def _concise(record: dict[str, str | int]) -> str:
    line = "{file}:{line}:{column}: {severity}[{code}]: {message}".format_map(record)
    return printable(line) + "\n"


def _json(name: str, lines: LineIndex | None, diagnostic: Diagnostic) -> str:
    import json

    related = [_related(lines, one) for one in diagnostic.related]
    fixes = [
        {
            "title": fix.title,
            "preferred": fix.is_preferred,
            "edits": [{**_place(lines, one), "text": one.text} for one in fix.edits],
        }
        for fix in diagnostic.fixes
    ]
    return json.dumps({**_record(name, lines, diagnostic), "related": related, "fixes": fixes})


def _related(lines: LineIndex | None, note: Related) -> dict[str, str | int]:
    if isinstance(note, Elsewhere):
        return {"file": note.name, **_place(note.lines, note.span), "message": note.message}
    return {**_place(lines, note.span), "message": note.message}


def _github(record: dict[str, str | int], message_lines: list[str]) -> str:
    keys = {"file": "file", "line": "line", "endLine": "end_line", "title": "code"}
    if record["line"] == record["end_line"]:  # GitHub rejects columns on several lines
        keys |= {"col": "column", "endColumn": "end_column"}
    properties = [
        f"{key}={_escape(record[field]).replace(':', '%3A').replace(',', '%2C')}"
        for key, field in keys.items()
    ]
    level = _GITHUB_LEVELS[str(record["severity"])]
    message = _escape("\n".join(message_lines))
    return f"::{level} {','.join(properties)}::{message}\n"


def _escape(value: str | int) -> str:
    return printable(str(value).replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
