"""Code actions. Editors list them at every move of the cursor, so costly edits come on resolve."""

from functools import partial
from pathlib import Path
from typing import Any, Final

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from wat_lsp.ide.actions import code_actions
from wat_lsp.ide.formatting import style_of
from wat_lsp.ide.rewriting.action import KINDS, PROGRAM_CHANGES, SAVING, Action
from wat_lsp.server.action_edits import (
    SELECT_NAME,
    Worked,
    confirmed_edit,
    select_name,
    selection_command,
    work_out,
)
from wat_lsp.server.arguments import CommandArgument
from wat_lsp.server.diagnostics import to_json
from wat_lsp.server.errors import DocumentChanged, RequestFailed
from wat_lsp.server.files import OpenFile
from wat_lsp.server.jobs import Snapshot
from wat_lsp.server.other_files import edits_by_path, searching, workspace_edit
from wat_lsp.server.running.offers import run_actions
from wat_lsp.server.scheduler import is_quick
from wat_lsp.server.server import WatServer
from wat_lsp.server.text_edits import text_edits
from wat_lsp.syntax.style import indentation_of
from wat_lsp.system.progress import Progress
from wat_lsp.views.registry import LINKED_VIEWS, View
from wat_lsp.workspace.document import Document
from wat_lsp.workspace.settings import Settings

_VIEW: Final = "source.view"
_RUN: Final = "source.run"
_APPLY: Final = "wat-lsp.applyAction"
_STATED: Final = "textDocument.codeAction"


def register(server: WatServer) -> None:
    options = types.CodeActionOptions([*KINDS, _VIEW, _RUN], resolve_provider=True)
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, options)(code_action)
    server.feature(types.CODE_ACTION_RESOLVE)(resolve)
    server.command(_APPLY)(apply)
    server.command(SELECT_NAME)(select_name)


def code_action(server: WatServer, params: types.CodeActionParams) -> list[Any]:
    file = server.file(params.text_document.uri)
    if file.is_view:
        return []
    start, end = file.offsets(params.range)
    only = [getattr(kind, "value", kind) for kind in params.context.only or []]
    is_editable = not file.is_read_only
    actions = _list(file.document, file.settings, start, end, only) if is_editable else []
    # All that is needed to find each action again.
    places = [
        [file.uri, file.version, start, end, only, at, action.cost, str(action.exporter or "")]
        for at, action in enumerate(actions)
    ]
    views = _views(server, file, start) if _wants_views(only, params.context) else []
    # Never for `source` alone, which an editor may apply on save.
    runs = run_actions(server, file, start) if not only or _RUN in only else []
    others: list[Any] = [*views, *runs]
    if server.abilities.takes_only_commands:
        if not server.capability("workspace.applyEdit"):
            return others
        edits: list[Any] = list(map(_as_command, actions, places))
    else:
        edits = list(map(partial(_as_literal, server, file), actions, places))
        # VS Code would move actions of these kinds out of its menu of actions.
        has_kinds = only or not server.client_view_command
        others = [
            types.CodeAction(command.title, kind if has_kinds else None, command=command)
            for kind, group in ((_VIEW, views), (_RUN, runs))
            for command in group
        ]
    # Enter takes a menu's first entry. Failing a fix or a refactoring, that is a view, which
    # changes nothing, and never a saving, which trades the author's wording for bytes.
    first: list[Any] = []
    last: list[Any] = []
    for action, edit in zip(actions, edits, strict=True):
        (last if action.kind == SAVING or action.refusal else first).append(edit)
    return list(filter(None, [*first, *others, *last]))


async def resolve(server: WatServer, params: types.CodeAction) -> Any:
    found = await _find_edit(server, params.title, params.data)
    return server.converter.unstructure(params) | found if found else params


async def apply(server: WatServer, argument: CommandArgument) -> None:
    title = str(argument.members.get("title"))
    found = await _find_edit(server, title, argument.members.get("action"))
    if found is None:
        raise JsonRpcInvalidParams("`action` is not one of wat-lsp's actions")
    await server.editor.ask(types.WORKSPACE_APPLY_EDIT, {"label": title, "edit": found["edit"]})
    if "command" in found:
        await select_name(server, CommandArgument(found["command"]["arguments"][0]))


def _as_command(action: Action, place: list[Any]) -> types.Command:
    argument = {"uri": place[0], "title": action.title, "action": place}
    return types.Command(action.title, _APPLY, arguments=[argument])


def _as_literal(
    server: WatServer, file: OpenFile, action: Action, place: list[Any]
) -> dict[str, Any] | None:
    abilities = server.abilities
    result: dict[str, Any] = {"title": action.title, "kind": action.kind}
    if action.refusal and abilities.get(f"{_STATED}.disabledSupport"):
        return result | {"disabled": {"reason": action.refusal}}
    if action.diagnostic:
        result["diagnostics"] = [to_json(abilities, file, action.diagnostic)]
        if abilities.get(f"{_STATED}.isPreferredSupport"):
            result["isPreferred"] = action.is_preferred
    resolves = abilities.lists(f"{_STATED}.resolveSupport.properties", "edit")
    if action.cost and resolves and abilities.get(f"{_STATED}.dataSupport") is not False:
        return result | {"data": place}
    can_apply = abilities.get("workspace.applyEdit")
    # Any other is worked out only once it is chosen, when it can give the reason for a refusal.
    if is_quick(action.cost) and not (
        action.question or (can_apply and action.kind in PROGRAM_CHANGES)
    ):
        edits = text_edits(file.document.text, file.positions, action.edits())
        elsewhere = edits_by_path(action.elsewhere, file.encoding)
        edit = workspace_edit(server, file, edits, elsewhere)
        return result | {"edit": edit} if edits or elsewhere else None
    if can_apply:
        return result | {"command": _as_command(action, place)}
    return None


async def _find_edit(server: WatServer, title: str, place: Any) -> dict[str, Any] | None:
    """Returns the `edit` of an action that was listed, and any `command` to run after that."""
    match place:
        case [
            str(uri),
            int(version),
            int(start),
            int(end),
            list() | None as only,
            int(at),
            int(cost),
            str(exporter),
        ]:
            file = server.file(uri)
        case _:
            return None
    if version != file.version:
        raise DocumentChanged()
    job = partial(_edits, start, end, only or [], at, title)
    path = Path(exporter) if exporter else None
    async with searching(server, path, for_edits=True) as search_cost:
        cost = max(file.document.length, cost) + search_cost
        worked = await server.scheduler.run_on(file, job, cost, title=title)
    if worked is None:
        raise RequestFailed("this action no longer applies")
    command = selection_command(server, file, worked)
    found = {"edit": await confirmed_edit(server, file, worked)}
    return found | {"command": command} if command else found


def _edits(
    start: int, end: int, only: list[str], position: int, title: str, file: Snapshot, _: Progress
) -> Worked | None:
    for action in _list(file.document, file.settings, start, end, only)[position : position + 1]:
        if action.title == title:
            return work_out(action, file.document, file.encoding)
    return None


def _list(
    document: Document, settings: Settings, start: int, end: int, only: list[str]
) -> list[Action]:
    style = style_of(settings, indentation_of(document.text))
    return code_actions(document, style, start, end, only)


def _wants_views(only: list[str], context: types.CodeActionContext) -> bool:
    if not only or "" in only or _VIEW in only:
        return True
    # An editor that runs every source action on save must not open three views.
    is_automatic = context.trigger_kind == types.CodeActionTriggerKind.Automatic
    return "source" in only and not (is_automatic and len(only) == 1)


def _views(server: WatServer, file: OpenFile, offset: int) -> list[types.Command]:
    _, field = file.document.field_at(offset) or (None, None)
    if field is None or field.body_start < 0:
        return []
    return [
        server.view_command(f"Show {view.title} of this function", view, file, field.offset)
        for view in (*LINKED_VIEWS, View.ASM)
    ]
