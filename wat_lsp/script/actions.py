"""Checks `invoke` and `get`, and the results that an assertion expects of them."""

from wat_lsp.analysis.embedding.source import OuterSource
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.wording import count, one, ordinal, quote
from wat_lsp.script.modules import ScriptModule
from wat_lsp.script.values import may_have_type, value_type
from wat_lsp.syntax.tree import Node
from wat_lsp.text.scanner import Token
from wat_lsp.wasm.module import Export, Item
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.spaces import SPACE_NOUNS, Space
from wat_lsp.wasm.spelling import spell_string
from wat_lsp.wasm.types import FUNC, Signature, spell_stack


class ScriptAction:
    """An `invoke` or `get` whose export was found. `span` is the name in it."""

    def __init__(
        self, span: Span, owner: ScriptModule, export: Export, signature: Signature
    ) -> None:
        self.span = span
        self.owner = owner
        self.export = export
        self.signature = signature

    @property
    def item(self) -> Item:
        return self.owner.module.items(self.export.space)[self.export.index]


def check_action(
    source: OuterSource, node: Node, operands: list[Node], owner: ScriptModule | None
) -> ScriptAction | None:
    """Checks an `invoke` or `get`, and returns the export that it uses.

    `operands` follow the module's name. Without an `owner`, only the syntax is checked.
    """
    if not operands or operands[0].kind != Token.STRING:
        source.report_missing(node, "the name of an export, in double quotes")
        return None
    action = _find_export(source, node, operands[0], owner) if owner else None
    check_values(source, node, operands[1:], action, False)
    return action


def check_values(
    source: OuterSource,
    node: Node,
    values: list[Node],
    action: ScriptAction | None,
    is_result: bool,
) -> None:
    found = tuple([value_type(source, value, is_result) for value in values])
    if action is None:
        return
    declared = action.signature.results if is_result else action.signature.params
    noun = "result" if is_result else "argument"
    name = quote(spell_string(action.export.name))
    if len(found) != len(declared):
        amount = "few" if len(found) < len(declared) else "many"
        span = source.span(values[len(declared)]) if amount == "many" else source.head(node)
        verb = "gives" if is_result else "takes"
        message = f"{name} {verb} {count(len(declared), noun)}, not {len(found)}"
        error = source.report(f"too-{amount}-values", span, message)
        error.advise(f"expected {spell_stack(declared)}, found {spell_stack(found)}")
        _relate(error, action)
        return
    for position, value in enumerate(values):
        if not may_have_type(found[position], declared[position]):
            message = (
                f"the {ordinal(position)} {noun} of {name} is"
                f" {declared[position]}, not {found[position]}"
            )
            _relate(source.report("type-mismatch", source.span(value), message), action)


def _find_export(
    source: OuterSource, node: Node, string: Node, owner: ScriptModule
) -> ScriptAction | None:
    name = source.label(string)
    export = owner.exports.get(name)
    span = source.span(string)
    space = Space.FUNC if node.keyword == "invoke" else Space.GLOBAL
    if export is None:
        if owner.is_complete:
            title = owner.file_name or "the module"
            source.add(source.suggester.missing_export(title, name, owner.exports, span))
        return None
    if export.space != space:
        message = (
            f"`{node.keyword}` needs {one(SPACE_NOUNS[space])}, but this export is"
            f" {one(SPACE_NOUNS[export.space])}"
        )
        source.report("unknown-export", span, message)
        return None
    module = owner.module
    if not 0 <= export.index < len(module.items(space)):
        return None
    if space == Space.GLOBAL:
        return ScriptAction(span, owner, export, module.globals[export.index].type.pushed)
    definition = module.funcs[export.index].type
    return (
        ScriptAction(span, owner, export, definition.signature) if definition.kind is FUNC else None
    )


def _relate(diagnostic: Diagnostic, action: ScriptAction) -> None:
    if action.owner.analysis is not None:
        diagnostic.relate(action.item.type_span, "its type is declared here")
