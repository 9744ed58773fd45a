"""The `initialize` request."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from wat_lsp.server.abilities import Abilities
from wat_lsp.server.positions import Encoding
from wat_lsp.server.server import WatServer
from wat_lsp.system.paths import path_of


def initialize(server: WatServer, params: Any) -> types.InitializeResult:
    """Notes what the client can do, and returns what the server can.

    `params` stays JSON: typing it all is slow, and fails on any client's odd capability.
    """
    if not isinstance(params, dict) or not isinstance(params.get("capabilities"), dict):
        raise JsonRpcInvalidParams("`initialize` needs the client's `capabilities`")
    server.editor.abilities = Abilities(params["capabilities"])
    if isinstance(options := params.get("initializationOptions"), dict):
        server.editor.options = options
    offered = server.capability("general.positionEncodings")
    if isinstance(offered, list):
        known = (Encoding(name) for name in offered if name in list(Encoding))
        server.encoding = next(known, Encoding.UTF16)
    server.project.roots = _roots(params)
    server.editor.watch(params.get("processId"))

    prepares_rename = bool(server.capability("textDocument.rename.prepareSupport"))
    result = server.describe(server.encoding.value, prepares_rename)
    capabilities = result.capabilities
    if server.abilities.takes_only_commands:
        capabilities.code_action_provider = True
    folders = types.WorkspaceFoldersServerCapabilities(supported=True, change_notifications=True)
    capabilities.workspace = types.WorkspaceOptions(workspace_folders=folders)
    return result


def _roots(params: dict[str, Any]) -> list[Path]:
    folders = params.get("workspaceFolders")
    uris = [params.get("rootUri")]
    if folders and isinstance(folders, list):
        uris = [folder.get("uri") for folder in folders if isinstance(folder, dict)]
    return [path for uri in uris if isinstance(uri, str) and (path := path_of(uri))]
