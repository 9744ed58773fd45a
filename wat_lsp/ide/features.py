"""Chooses the features for the kind of text at a cursor, so that no feature has to ask."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.ide import script_features
from wat_lsp.ide.addresses.navigation import address_definition, address_references
from wat_lsp.ide.completion.complete import Completions, complete
from wat_lsp.ide.hover.exports import linked_hover
from wat_lsp.ide.hover.find import hover
from wat_lsp.ide.hover.markdown import Hover
from wat_lsp.ide.navigation.definition import definition
from wat_lsp.ide.navigation.highlights import Highlight, highlights
from wat_lsp.ide.navigation.links import linked_instructions
from wat_lsp.ide.navigation.references import references_at
from wat_lsp.ide.navigation.rename import prepare_rename, rename
from wat_lsp.ide.navigation.symbols import Symbol, document_symbols
from wat_lsp.ide.navigation.target import target_at
from wat_lsp.ide.runnables import Runnables
from wat_lsp.wasm.source import Span
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.document import Document

if TYPE_CHECKING:
    from wat_lsp.ide.component.runnables import ComponentRunnables


class Features(Protocol):
    """What an editor can ask at one offset of a document."""

    def hover(self) -> Hover | None: ...

    def definition(self) -> Span | None: ...

    def references(self, with_definition: bool) -> list[Span]: ...

    def highlights(self) -> list[Highlight]: ...

    def prepare_rename(self) -> Edit: ...

    def rename(self, typed: str) -> list[Edit]: ...

    def completions(self) -> Completions: ...


def features_at(document: Document, offset: int) -> Features:
    if component := document.component_at(offset):
        from wat_lsp.ide.component.features import ComponentFeatures  # few files have one

        return ComponentFeatures(document, component, offset)
    return _CoreFeatures(document, offset)


def outline(document: Document, with_members: bool = True) -> list[Symbol]:
    """Returns a document's symbols. Members are named locals, landmarks and struct fields."""
    if document.components():
        from wat_lsp.ide.component.outline import component_outline

        return component_outline(document, with_members)
    return document_symbols(document, with_members)


def runnables_of(document: Document) -> Runnables | ComponentRunnables:
    """Returns the functions that can be run of a document that is not a script."""
    if document.kind is Kind.COMPONENT:
        from wat_lsp.ide.component.runnables import ComponentRunnables

        return ComponentRunnables(document.components()[0], document.text)
    return Runnables(document.analyses()[0])


class _CoreFeatures:
    """The features of a module, and of a script's commands around it."""

    def __init__(self, document: Document, offset: int) -> None:
        self._place = document, offset

    def hover(self) -> Hover | None:
        place = self._place
        return linked_hover(*place) or script_features.script_hover(*place) or hover(*place)

    def definition(self) -> Span | None:
        place = self._place
        found = script_features.script_definition(*place) or definition(*place)
        return found or address_definition(*place)

    def references(self, with_definition: bool) -> list[Span]:
        named = references_at(*self._place, with_definition)
        is_name = target_at(*self._place) is not None
        if not is_name and (linked := linked_instructions(*self._place)):
            return linked
        # The name of a data segment has uses of both kinds.
        return named + address_references(*self._place)

    def highlights(self) -> list[Highlight]:
        return highlights(*self._place)

    def prepare_rename(self) -> Edit:
        return prepare_rename(*self._place)

    def rename(self, typed: str) -> list[Edit]:
        return rename(*self._place, typed)

    def completions(self) -> Completions:
        return complete(*self._place)
