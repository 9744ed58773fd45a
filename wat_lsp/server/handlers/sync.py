"""The notifications that keep files, settings and jobs current."""

from lsprotocol import types

from wat_lsp.server.files import OpenFile
from wat_lsp.server.progress_report import cancel_reported_job
from wat_lsp.server.server import WatServer
from wat_lsp.server.uris import folder_of
from wat_lsp.system.paths import path_of


def register(server: WatServer) -> None:
    server.feature(types.INITIALIZED)(initialized)
    server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(did_change_configuration)
    server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(did_change_folders)
    server.feature(types.WINDOW_WORK_DONE_PROGRESS_CANCEL)(cancel_job)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(did_open)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(did_change)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(did_save)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(did_close)


def initialized(server: WatServer, params: types.InitializedParams) -> None:
    server.configuration.take_from_client(server.editor.options)
    if server.capability("workspace.configuration"):
        server.tasks.start(server.configuration.ask_client())
    if server.capability("workspace.didChangeConfiguration.dynamicRegistration"):
        method = types.WORKSPACE_DID_CHANGE_CONFIGURATION
        registrations = [{"id": method, "method": method}]
        server.editor.tell(types.CLIENT_REGISTER_CAPABILITY, {"registrations": registrations})


def did_change_configuration(server: WatServer, params: types.DidChangeConfigurationParams) -> None:
    if server.capability("workspace.configuration"):
        server.tasks.start(server.configuration.ask_client())
    else:
        server.configuration.take_from_client(params.settings or server.editor.options)


def did_change_folders(server: WatServer, params: types.DidChangeWorkspaceFoldersParams) -> None:
    removed = [path_of(folder.uri) for folder in params.event.removed]
    added = [path_of(folder.uri) for folder in params.event.added]
    kept = [root for root in server.project.roots if root not in removed]
    server.project.roots = [*kept, *filter(None, added)]


def cancel_job(server: WatServer, params: types.WorkDoneProgressCancelParams) -> None:
    cancel_reported_job(server.editor, params.token)


def did_open(server: WatServer, params: types.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    if item.uri in server.files:
        _close(server, item.uri)
    settings = server.configuration.settings_in(folder_of(item.uri))
    server.files[item.uri] = file = OpenFile(item, server.project, settings, server.encoding)
    file.is_read_only |= server.printed.get(item.uri) is not None
    _check_its_dependents(server, file)
    server.diagnostics.request(file)


def did_change(server: WatServer, params: types.DidChangeTextDocumentParams) -> None:
    if file := server.files.get(params.text_document.uri):
        for change in params.content_changes:
            file.apply(change)
        file.version = params.text_document.version
        server.diagnostics.edited(file)


def did_save(server: WatServer, params: types.DidSaveTextDocumentParams) -> None:
    server.refresh()
    if file := server.files.get(params.text_document.uri):
        _check_its_dependents(server, file)
        server.diagnostics.request(file)


def did_close(server: WatServer, params: types.DidCloseTextDocumentParams) -> None:
    if params.text_document.uri in server.files:
        _close(server, params.text_document.uri)


def _close(server: WatServer, uri: str) -> None:
    server.runs.stop(uri)
    file = server.files.pop(uri)
    file.close()
    server.diagnostics.clear(file)
    _check_its_dependents(server, file)


def _check_its_dependents(server: WatServer, file: OpenFile) -> None:
    for dependent in server.relink(server.project.dependents(file.path)):
        server.diagnostics.request(dependent)
