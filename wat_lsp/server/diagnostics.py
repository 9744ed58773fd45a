"""Publishes the diagnostics of the files that changed."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from typing import Any, Final

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from wat_lsp.diagnostics.codes import LINTS
from wat_lsp.diagnostics.limit import cut_to_limit
from wat_lsp.diagnostics.record import ERROR, HINT, WARNING, Diagnostic, Severity
from wat_lsp.server.abilities import Abilities
from wat_lsp.server.editor import Editor
from wat_lsp.server.files import OpenFile
from wat_lsp.server.jobs import UNKNOWN_COST
from wat_lsp.server.scheduler import PAUSE_SECONDS, Scheduler
from wat_lsp.server.tasks import BackgroundTasks
from wat_lsp.system.cores import HAS_PROCESSES
from wat_lsp.system.progress import Progress
from wat_lsp.wasm.source import FILE_START, NOWHERE, Span
from wat_lsp.workspace.contents import Kind, SlowCheck
from wat_lsp.workspace.files import TOO_LARGE

_SEVERITIES: Final = {ERROR: 1, WARNING: 2, HINT: 4}
_FADED_CODES: Final = frozenset(code for code, lint in LINTS.items() if lint.fades)
_STATED: Final = "textDocument.publishDiagnostics"
_Finding = tuple[str, int, int, str, list[str], Severity]
logger = logging.getLogger(__name__)


class DiagnosticsPublisher:
    """Keeps the files whose diagnostics are due.

    The session calls `step` when no edit is waiting, so a burst of edits is checked once.
    """

    def __init__(
        self,
        editor: Editor,
        scheduler: Scheduler,
        tasks: BackgroundTasks,
        wake_session: Callable[[], None],
        pass_on_edit: Callable[[OpenFile], None],
    ) -> None:
        """`pass_on_edit` tells other files of an edit, once the edited file has had its turn."""
        self._pass_on_edit = pass_on_edit
        self._edited: set[OpenFile] = set()
        self._scheduler = scheduler
        self._tasks = tasks
        self._editor = editor
        self._wake_session = wake_session
        # By file, in the order of their last change: the diagnostics, once they are worked out.
        self._due: dict[OpenFile, list[dict[str, Any]] | None] = {}

    @property
    def busy(self) -> bool:
        return bool(self._due or self._edited)

    def request(self, file: OpenFile) -> None:
        self._due.pop(file, None)
        if not file.is_view:
            self._due[file] = None
            self._wake_session()

    def edited(self, file: OpenFile) -> None:
        self._edited.add(file)
        if file.settings.diagnostics_trigger == "change" or file in self._due:
            self.request(file)

    def clear(self, file: OpenFile) -> None:
        self._due.pop(file, None)
        self._edited.discard(file)
        self._publish({"uri": file.uri, "diagnostics": []})

    def step(self) -> bool:
        """Checks the latest file, or else publishes its diagnostics and returns True.

        An edit between the two steps voids the check.
        """
        if not self._due:
            try:
                self._pass_on_edit(edited := self._edited.pop())
            except Exception:
                logger.exception("following the links to %s failed", edited.uri)
            return True
        file, diagnostics = next(reversed(self._due.items()))
        if diagnostics is None:
            self._due[file] = [to_json(self._editor.abilities, file, one) for one in _shown(file)]
        else:
            del self._due[file]
            self._publish({"uri": file.uri, "version": file.version, "diagnostics": diagnostics})
            if file.cache.slow_diagnostics is None and file.document.kind is not Kind.MODULE:
                file.cache.slow_diagnostics = []
                file.on_change.add(self._tasks.start(self._check_slowly(file)).cancel)
        return diagnostics is not None

    async def _check_slowly(self, file: OpenFile) -> None:
        """Adds the findings of a document's slow check, after a pause. An edit cancels this."""
        await asyncio.sleep(PAUSE_SECONDS)
        slow_check = None if file.too_large else file.document.slow_check()
        if slow_check is None:
            return
        cost = UNKNOWN_COST if HAS_PROCESSES else 0  # without one, it only says what it left out
        try:
            found = await self._scheduler.run(partial(_findings, slow_check), cost)
        except JsonRpcException as error:
            found = [
                ("not-checked", 0, 0, "this file was not fully checked", [str(error)], WARNING)
            ]
        file.cache.slow_diagnostics = [_from_finding(finding) for finding in found]
        if found:
            self.request(file)

    def _publish(self, params: dict[str, Any]) -> None:
        self._editor.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)


def to_json(abilities: Abilities, file: OpenFile, diagnostic: Diagnostic) -> dict[str, Any]:
    json_range = file.positions.json_range
    result: dict[str, Any] = {
        "range": json_range(diagnostic.span.start, diagnostic.span.end),
        "severity": _SEVERITIES[diagnostic.severity],
        "code": diagnostic.code,
        "source": "wat-lsp",
        "message": "\n".join(diagnostic.message_lines),
    }
    faded = types.DiagnosticTag.Unnecessary.value
    if diagnostic.code in _FADED_CODES and abilities.lists(f"{_STATED}.tagSupport.valueSet", faded):
        result["tags"] = [faded]
    if diagnostic.related and abilities.get(f"{_STATED}.relatedInformation"):
        result["relatedInformation"] = [
            {
                "location": {"uri": file.uri, "range": json_range(note.span.start, note.span.end)},
                "message": note.message,
            }
            for note in diagnostic.related
        ]
    else:
        for note in diagnostic.related:
            line, _ = file.positions.position(note.span.start)
            result["message"] += f"\nline {line + 1}: {note.message}"
    return result


def _findings(slow_check: SlowCheck, _: Progress) -> list[_Finding]:
    """Returns diagnostics as tuples, since a compiled Span does not pickle."""
    return [(d.code, d.span.start, d.span.end, d.summary, d.help, d.severity) for d in slow_check()]


def _from_finding(finding: _Finding) -> Diagnostic:
    code, start, end, summary, help, severity = finding
    diagnostic = Diagnostic(code, Span(FILE_START, start, end), summary, severity)
    diagnostic.help = help
    return diagnostic


def _shown(file: OpenFile) -> list[Diagnostic]:
    if file.too_large:
        return [Diagnostic("limit-exceeded", NOWHERE, TOO_LARGE)]
    try:
        diagnostics = file.document.diagnostics()
    except Exception as error:
        logger.exception("checking %s failed", file.uri)
        file.reset()
        message = f"wat-lsp could not check this file ({type(error).__name__}); its log says more"
        return [Diagnostic("internal-error", NOWHERE, message)]
    marks = [run.mark for run in file.cache.runs.values() if run.mark]
    diagnostics = [*diagnostics, *(file.cache.slow_diagnostics or []), *marks]
    limit = file.settings.diagnostics_limit
    if len(diagnostics) <= limit:
        return diagnostics
    shown, (first_hidden, *_) = cut_to_limit(diagnostics, limit)
    message = f"showing {limit:,} of {len(diagnostics):,} diagnostics, errors first"
    notice = Diagnostic("limit-exceeded", first_hidden.span, message, first_hidden.severity)
    return [*shown, notice.advise("raise `diagnostics.limit` to see more")]
