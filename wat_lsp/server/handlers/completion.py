"""Completion and signature help."""

from typing import Any, Final

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Kind

from wat_lsp.ide.completion.entry import INSTRUCTION, KEYWORD, NUMBER, VALUE_TYPE, Completion
from wat_lsp.ide.completion.signature_help import signature_help
from wat_lsp.ide.completion.snippets import Snippet
from wat_lsp.ide.features import features_at
from wat_lsp.ide.hover.declarations import describe_item
from wat_lsp.ide.hover.exports import describe_origin
from wat_lsp.ide.hover.markdown import paragraphs
from wat_lsp.server.positions import Encoding, Positions
from wat_lsp.server.server import WatServer
from wat_lsp.server.text_edits import text_edits
from wat_lsp.text.lines import LineIndex
from wat_lsp.wasm.spaces import SPACES, Space

_KINDS: Final = {
    NUMBER: Kind.Value.value,
    KEYWORD: Kind.Keyword.value,
    INSTRUCTION: Kind.Operator.value,
    VALUE_TYPE: Kind.TypeParameter.value,
    Space.FUNC: Kind.Function.value,
    Space.GLOBAL: Kind.Variable.value,
    Space.LOCAL: Kind.Variable.value,
    Space.TAG: Kind.Event.value,
    Space.TYPE: Kind.Struct.value,
    Space.FIELD: Kind.Field.value,
    Space.LABEL: Kind.Reference.value,
}
_ITEM: Final = "textDocument.completion.completionItem."
_SIGNATURE: Final = "textDocument.signatureHelp.signatureInformation."


def register(server: WatServer) -> None:
    options = types.CompletionOptions(["$", "(", ".", "@", '"'], resolve_provider=True)
    server.feature(types.TEXT_DOCUMENT_COMPLETION, options)(completion)
    server.feature(types.COMPLETION_ITEM_RESOLVE)(resolve)
    help_options = types.SignatureHelpOptions(["(", " "], retrigger_characters=[")"])
    server.feature(types.TEXT_DOCUMENT_SIGNATURE_HELP, help_options)(help)


def completion(server: WatServer, params: types.CompletionParams) -> dict[str, Any]:
    file = server.file(params.text_document.uri)
    found = features_at(file.document, file.offset(params.position)).completions()
    replaced = file.positions.json_range(found.start, found.end)
    defaults = server.capability("textDocument.completion.completionList.itemDefaults")
    shares_range = isinstance(defaults, list) and "editRange" in defaults
    has_snippets = server.capability(_ITEM + "snippetSupport")
    has_label_details = server.capability(_ITEM + "labelDetailsSupport")
    items: list[dict[str, Any]] = []
    for position, entry in enumerate(found.entries):
        item = _item(entry, f"{position:04}")
        text = entry.text or entry.label
        if entry.needs_parens and has_snippets:
            text, item["insertTextFormat"] = f"({text}$0)", types.InsertTextFormat.Snippet.value
        elif entry.needs_parens:
            text = f"({text}"
        if not shares_range:
            item["textEdit"] = {"range": replaced, "newText": text}
        elif text != entry.label:
            item["textEditText"] = text
        if has_label_details and entry.detail:
            item["labelDetails"] = {"description": entry.detail}
        if entry.other_edits:
            edits = list(entry.other_edits)
            item["additionalTextEdits"] = text_edits(file.document.text, file.positions, edits)
        if 0 <= entry.kind <= Space.TYPE and entry.number >= 0:
            item["data"] = [file.uri, found.start, entry.kind, entry.number]
        items.append(item)
    if has_snippets:
        items += [_snippet_item(snippet, replaced) for snippet in found.snippets]
    shared = {"itemDefaults": {"editRange": replaced}} if shares_range else {}
    server.abilities.fit_completion_items(items)
    return {"isIncomplete": found.is_incomplete, "items": items, **shared}


def resolve(server: WatServer, item: types.CompletionItem) -> Any:
    """Adds an item's declaration, with its comment."""
    match item.data:
        case [str(uri), int(offset), int(space), int(index)] if uri in server.files:
            document = server.file(uri).document
            analysis = document.analysis_at(offset)
            if analysis and 0 <= space <= Space.TYPE and analysis.field_of(SPACES[space], index):
                declaration = paragraphs(
                    describe_item(analysis, SPACES[space], index),
                    describe_origin(document, analysis, SPACES[space], index),
                )
                documentation = server.abilities.completion_documentation(declaration)
                return {**server.converter.unstructure(item), "documentation": documentation}
    return item


def help(server: WatServer, params: types.SignatureHelpParams) -> dict[str, Any] | None:
    file = server.file(params.text_document.uri)
    found = signature_help(file.document, file.offset(params.position))
    if found is None:
        return None
    labels: list[object]
    if server.capability(_SIGNATURE + "parameterInformation.labelOffsetSupport"):
        units = Positions(LineIndex(found.label), Encoding.UTF16)
        labels = [[units.position(at)[1] for at in span] for span in found.operands]
    else:
        labels = [found.label[start:end] for start, end in found.operands]
    description: object = found.description
    if "`" in found.description:
        formats = _SIGNATURE + "documentationFormat"
        description = server.abilities.documentation(formats, found.description)
    parameters = [{"label": label} for label in labels]
    signature = {"label": found.label, "documentation": description, "parameters": parameters}
    return {"signatures": [signature], "activeSignature": 0, "activeParameter": found.active}


def _snippet_item(snippet: Snippet, replaced: object) -> dict[str, Any]:
    return {
        "label": snippet.label,
        "kind": Kind.Snippet.value,
        "detail": snippet.description,
        "insertTextFormat": types.InsertTextFormat.Snippet.value,
        "textEdit": {"range": replaced, "newText": snippet.body},
    }


def _item(entry: Completion, sort_text: str) -> dict[str, Any]:
    kind = _KINDS.get(entry.kind, Kind.Module.value)
    item: dict[str, Any] = {"label": entry.label, "kind": kind, "sortText": sort_text}
    if entry.detail:
        item["detail"] = entry.detail
    if entry.description:
        item["documentation"] = entry.description
    if entry.filter_text not in ("", entry.label):
        item["filterText"] = entry.filter_text
    if entry.deprecated:
        item["tags"] = [types.CompletionItemTag.Deprecated.value]
    return item
