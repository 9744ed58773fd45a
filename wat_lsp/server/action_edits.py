"""From a chosen action to a workspace edit: its refusal, its doubtful edits and its new name."""

import re
from pathlib import Path
from typing import Final, NamedTuple

from lsprotocol import types

from wat_lsp.diagnostics.wording import count
from wat_lsp.ide.rewriting.action import Action
from wat_lsp.server.arguments import CommandArgument
from wat_lsp.server.errors import RequestFailed
from wat_lsp.server.files import OpenFile
from wat_lsp.server.other_files import edits_by_path, unchanged, workspace_edit
from wat_lsp.server.positions import Encoding, Json, Positions
from wat_lsp.server.server import WatServer
from wat_lsp.server.showing import show_document
from wat_lsp.server.text_edits import text_edits
from wat_lsp.workspace.document import Document

SELECT_NAME: Final = "wat-lsp.selectName"
_ANNOTATION: Final = "doubtful"
_MOST_LISTED: Final = 30
_LONGEST_LISTED: Final = 60
_CHANGE: Final = "Change these too"
_LEAVE: Final = "Leave these"
_GO_ON: Final = "Go on"
_CANCEL: Final = "Cancel"


class Worked(NamedTuple):
    """An action that has been worked out, perhaps in a worker."""

    sure: list[Json]
    doubtful: list[Json]
    listing: list[str]  # a line for each doubtful edit
    question: str
    refusal: str
    new_name: tuple[str, int] | None
    elsewhere: dict[Path, list[Json]]  # these go with the sure edits, or else with the doubtful


def work_out(action: Action, document: Document, encoding: Encoding) -> Worked:
    positions = Positions(document.lines, encoding)
    text, lines, doubtful = document.text, document.lines, sorted(action.doubtful_edits())
    edits = [
        {"range": positions.json_range(one.start, one.end), "newText": one.text} for one in doubtful
    ]
    listing = []
    for edit in doubtful[:_MOST_LISTED]:
        line = lines.position(edit.start)[0]
        start = max(lines.line_start(line), edit.start - _LONGEST_LISTED)
        code = text[start : min(lines.line_end(line), edit.start + _LONGEST_LISTED // 2)]
        is_brief = len(edit.text) < _LONGEST_LISTED and "\n" not in edit.text
        listing.append(f"line {line + 1}: {code.strip()}" + (f" → {edit.text}" if is_brief else ""))
    # Edits that are joined would overlap the doubtful ones between them.
    unsure = set(doubtful)
    groups = [[one] for one in action.edits() if one not in unsure] if unsure else [action.edits()]
    sure = [edit for group in groups for edit in text_edits(text, positions, group)]
    elsewhere = edits_by_path(action.elsewhere, encoding)
    return Worked(sure, edits, listing, action.question, action.refusal, action.new_name, elsewhere)


async def confirmed_edit(server: WatServer, file: OpenFile, worked: Worked) -> Json:
    """Returns the edit. What is doubtful is marked for the editor to confirm, or is asked about."""
    if worked.refusal:
        raise RequestFailed(worked.refusal)
    if not (worked.sure or worked.doubtful or worked.elsewhere):
        raise RequestFailed("this action was tried and would break the code, so nothing changed")
    if not worked.doubtful:
        return workspace_edit(server, file, worked.sure, worked.elsewhere)
    stated = server.abilities.get("workspace.workspaceEdit") or {}
    can_mark = stated.get("documentChanges") and stated.get("changeAnnotationSupport") is not None
    # An editor may let the user confirm the edits of one file and not of another.
    # Nor does VS Code show the question, which is all that a lone edit has to explain it.
    if can_mark and not worked.elsewhere and len(worked.sure + worked.doubtful) > 1:
        marked = [edit | {"annotationId": _ANNOTATION} for edit in worked.doubtful]
        annotations = {_ANNOTATION: {"label": worked.question, "needsConfirmation": True}}
        return workspace_edit(server, file, worked.sure + marked) | {
            "changeAnnotations": annotations
        }
    with unchanged(server.files.values() if worked.elsewhere else [file]):
        is_confirmed = await _ask(server, worked)
    edits = worked.sure + (worked.doubtful if is_confirmed else [])
    return workspace_edit(server, file, edits, worked.elsewhere if edits else {})


def selection_command(server: WatServer, file: OpenFile, worked: Worked) -> Json | None:
    """Returns the command that puts the cursor on an action's new name, after its edit."""
    if worked.new_name is None or not server.capability("window.showDocument.support"):
        return None
    name, offset = worked.new_name
    argument = {
        "uri": file.uri,
        "name": name,
        "position": file.positions.json_range(offset, offset)["start"],
    }
    return {"title": "Go to the new name", "command": SELECT_NAME, "arguments": [argument]}


async def select_name(server: WatServer, argument: CommandArgument) -> None:
    file, name = server.file(argument.uri), argument.text("name") or ""
    start = file.offset(argument.position() or types.Position(0, 0))
    if found := re.compile(re.escape(name) + r"(?=[\s();])").search(file.document.text, start):
        cursor = file.positions.json_range(found.start(), found.start())
        await show_document(server, {"uri": file.uri, "selection": cursor})


async def _ask(server: WatServer, worked: Worked) -> bool:
    """Lists the doubtful edits. Only those that were all shown can be confirmed."""
    unlisted = len(worked.doubtful) - len(worked.listing)
    rest = [f"and {count(unlisted, 'other place')}, too many to confirm here"] if unlisted else []
    yes, no = (_CHANGE, _LEAVE) if worked.sure else (_GO_ON, _CANCEL)
    params = {
        "type": types.MessageType.Info.value,
        "message": "\n".join([worked.question, *worked.listing, *rest]),
        "actions": [{"title": title} for title in ([no] if unlisted else [yes, no])],
    }
    reply = await server.editor.ask(types.WINDOW_SHOW_MESSAGE_REQUEST, params)
    if not isinstance(reply, dict):
        raise RequestFailed("the question was not answered, so nothing changed")
    return reply.get("title") == yes
