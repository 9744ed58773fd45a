"""Hover and definition for the parts of a script that are outside its modules."""

from typing import Final

from wat_lsp.ide.hover.markdown import Hover, code_block, paragraphs
from wat_lsp.ide.navigation.exports import covers
from wat_lsp.script.actions import ScriptAction
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.spaces import SPACE_KEYWORDS, Space
from wat_lsp.wasm.spelling import spell_string
from wat_lsp.workspace.document import Document

_MOST_ERRORS: Final = 5


def script_hover(document: Document, offset: int) -> Hover | None:
    """Shows an expected error, on it or on its assertion's keyword, or an invoked export's type."""
    script = document.script()
    for rejection in script.rejections if script else []:
        span = rejection.span
        if not covers(span, offset):
            continue
        errors = [error for error in rejection.errors if covers(error.span, offset)]
        if errors:
            span = errors[0].span
        elif covers(rejection.keyword_span, offset):
            errors, span = rejection.errors, rejection.keyword_span
        if errors:
            lines = [f"{error.message} [{error.code}]" for error in errors[:_MOST_ERRORS]]
            heading = "Rejected, as the script expects:"
            return Hover(
                span.start, span.end, paragraphs(heading, code_block("\n".join(lines), "text"))
            )
    action = _action_at(document, offset)
    if action is None:
        return None
    export = action.export
    type_text = (
        action.signature.clauses()
        if export.space == Space.FUNC
        else str(action.signature.results[0])
    )
    item = f"{SPACE_KEYWORDS[export.space]} {action.item.spell(export.index)} {type_text}".strip()
    declaration = f"(export {spell_string(export.name)} ({item}))"
    return Hover(action.span.start, action.span.end, code_block(declaration))


def script_definition(document: Document, offset: int) -> Span | None:
    """Returns the definition of a module's name, or of the export in an `invoke` or a `get`."""
    script = document.script()
    for use, definition in script.module_uses if script else []:
        if covers(use, offset):
            return definition
    action = _action_at(document, offset)
    return action.item.span if action and action.owner.analysis else None


def _action_at(document: Document, offset: int) -> ScriptAction | None:
    script = document.script()
    actions = script.actions if script else []
    return next((action for action in actions if covers(action.span, offset)), None)
