"""What the client says that it understands, and how results are cut down to that."""

from typing import Any, Final

from lsprotocol.types import CompletionItemKind, SymbolKind

from wat_lsp.ide.hover.markdown import plain_text
from wat_lsp.server.positions import Json

_COMPLETION_ITEM: Final = "textDocument.completion.completionItem"
# For each kind of ours that the protocol's first version lacks, the nearest that it has.
_OLDER_SYMBOL_KINDS: Final = {
    SymbolKind.Object.value: SymbolKind.Array.value,
    SymbolKind.Struct.value: SymbolKind.Class.value,
    SymbolKind.Event.value: SymbolKind.Constant.value,
}
_OLDER_COMPLETION_KINDS: Final = {
    CompletionItemKind.Struct.value: CompletionItemKind.Class.value,
    CompletionItemKind.Event.value: CompletionItemKind.Value.value,
    CompletionItemKind.Operator.value: CompletionItemKind.Keyword.value,
    CompletionItemKind.TypeParameter.value: CompletionItemKind.Class.value,
}
_DEPRECATED: Final = 1  # the only tag of symbols and of completion items


class Abilities:
    """The capabilities that the client has stated.

    Paths are dotted, such as `window.showDocument.support`. It pickles, for workers.
    """

    def __init__(self, capabilities: Json) -> None:
        self._capabilities = capabilities

    def get(self, path: str) -> Any:
        value: Any = self._capabilities
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def lists(self, path: str, member: object) -> bool:
        members = self.get(path)
        return isinstance(members, list) and member in members

    @property
    def takes_only_commands(self) -> bool:
        """Whether the client takes only commands as code actions.

        One that says nothing of actions or of edits does not count, since it would then get no fix.
        """
        stated = "textDocument.codeAction"
        if any(
            self.get(f"{stated}.{key}") for key in ("codeActionLiteralSupport", "resolveSupport")
        ):
            return False
        return self.get(stated) is not None or bool(self.get("workspace.applyEdit"))

    def prefers_markdown(self, path: str) -> bool:
        formats = self.get(path)
        known = (
            [one for one in formats if one in ("markdown", "plaintext")]
            if isinstance(formats, list)
            else []
        )
        return known[:1] == ["markdown"]

    def markup(self, path: str, markdown: str) -> Json:
        """Returns MarkupContent in the first of the formats at `path`."""
        if self.prefers_markdown(path):
            return {"kind": "markdown", "value": markdown}
        return {"kind": "plaintext", "value": plain_text(markdown)}

    def documentation(self, path: str, markdown: str) -> Json | str:
        """Returns documentation in a form that the client shows.

        A client that lists no format may know only strings.
        """
        return self.markup(path, markdown) if self.prefers_markdown(path) else plain_text(markdown)

    def fit_symbols(self, path: str, symbols: list[Json]) -> list[Json]:
        """Changes symbols and their children, in place, to what the client knows."""
        kinds = self._replacements(f"{path}.symbolKind.valueSet", _OLDER_SYMBOL_KINDS)
        has_tags = self.lists(f"{path}.tagSupport.valueSet", _DEPRECATED)
        pending = list(symbols) if kinds or not has_tags else []
        while pending:
            symbol = pending.pop()
            pending += symbol.get("children", ())
            symbol["kind"] = kinds.get(symbol["kind"], symbol["kind"])
            if not has_tags and symbol.pop("tags", None):
                symbol["deprecated"] = True
        return symbols

    def fit_completion_items(self, items: list[Json]) -> list[Json]:
        """Changes completion items, in place, to what the client knows.

        Their `documentation` comes as a string of Markdown.
        """
        path = "textDocument.completion.completionItemKind.valueSet"
        kinds = self._replacements(path, _OLDER_COMPLETION_KINDS)
        has_tags = self.lists(f"{_COMPLETION_ITEM}.tagSupport.valueSet", _DEPRECATED)
        has_flag = self.get(f"{_COMPLETION_ITEM}.deprecatedSupport")
        for item in items:
            if item.get("kind") in kinds:
                item["kind"] = kinds[item["kind"]]
            if not has_tags and item.pop("tags", None) and has_flag:
                item["deprecated"] = True
            if "`" in item.get("documentation", ""):  # otherwise it reads the same as plain text
                item["documentation"] = self.completion_documentation(item["documentation"])
        return items

    def completion_documentation(self, markdown: str) -> Json | str:
        return self.documentation(f"{_COMPLETION_ITEM}.documentationFormat", markdown)

    def _replacements(self, path: str, older: dict[int, int]) -> dict[int, int]:
        return {kind: old for kind, old in older.items() if not self.lists(path, kind)}
