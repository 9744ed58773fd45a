"""Adds, removes or moves a parameter, with every call."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Final

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.ide.navigation.skipped import has_errors
from wat_lsp.ide.refactorings.callers import (
    direct_callers,
    export_names,
    require_only_direct_calls,
    why_callers_unknown,
)
from wat_lsp.ide.refactorings.signature_edits import Change, call_edits, header_edits
from wat_lsp.ide.refactorings.signature_users import EditsByDocument, with_users
from wat_lsp.ide.rewriting.action import SIGNATURE, Action, Refusal
from wat_lsp.ide.rewriting.effects import ModuleEffects
from wat_lsp.ide.rewriting.fields import renumber
from wat_lsp.ide.rewriting.locals import declaration_of
from wat_lsp.ide.rewriting.site import Site
from wat_lsp.ide.rewriting.soundness import require_known_code, require_named_types
from wat_lsp.ide.rewriting.spelling import writable_type
from wat_lsp.repair.trial import Copy
from wat_lsp.syntax.code import Code
from wat_lsp.syntax.patch import Patch
from wat_lsp.syntax.source import Source
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import fresh_name, spell_id
from wat_lsp.wasm.types import I32

_MOST_TYPES_OFFERED: Final = 4


def offer(site: Site) -> Iterator[Action]:
    code = site.code
    if code is None or site.position is not None or not site.code_parses:
        return
    params = code.func.type.signature.params
    if site.is_on_function_name:
        # Any other type is written by hand, and then passed at every call.
        types = [one for one in dict.fromkeys([I32, *code.locals]) if one.defaultable]
        changes: dict[str, Change] = {}
        for type in types[:_MOST_TYPES_OFFERED]:
            title = "Add a parameter" + (f" of type `{type}`" if type is not I32 else "")
            changes[title] = Change("add", len(params), type)
    elif (index := _parameter_at(site, code)) is not None:
        spelled = quote(code.spell_local(index))
        if _may_be_new(site, code, index):
            title = f"Pass a default value for {spelled} at every call"
            change = Change("add", index, params[index])
            yield _action(site, title, partial(_passing, site, code, change))
        changes = {f"Add a parameter before {spelled}": Change("add", index)}
        if index > 0:
            changes[f"Move parameter {spelled} left"] = Change("swap", index - 1)
        if index < len(params) - 1:
            changes[f"Move parameter {spelled} right"] = Change("swap", index)
        changes[f"Remove parameter {spelled}"] = Change("remove", index)
    else:
        return
    if not site.code_is_valid:
        return
    is_exported = export_names(site.module, site.field.index)
    note = " (exported: its host must follow)" if is_exported else ""
    name = spell_id(fresh_name("new", code.body.local_names.values()))
    unknown = why_callers_unknown(site.analysis, site.field.index)
    for title, change in changes.items():
        action = _action(site, title + note, partial(_edits, site, code, change, name))
        action.requiring(partial(_require_possible, code, change, unknown))
        yield action.naming(name, site.field.offset) if change.verb == "add" else action


def _action(site: Site, title: str, work: Callable[[], EditsByDocument]) -> Action:
    assert site.document is not None
    document = site.document

    def edits() -> list[Edit]:
        action.elsewhere = work()
        return action.elsewhere.pop(document, [])

    action = Action(title, edits, SIGNATURE, len(site.text))
    if export_names(site.module, site.field.index) and (exporter := document.exporter()):
        action.exporter = exporter.path
    return action


def _may_be_new(site: Site, code: Code, index: int) -> bool:
    """Returns whether a parameter may have been added by hand, and its calls not changed yet."""
    if site.field.declaration.diagnostics:
        return False
    if any(map(has_errors, site.analysis.fields_using(Space.FUNC, site.field.index))):
        return True
    return bool(export_names(site.module, site.field.index)) and not _is_used(code, index)


def _is_used(code: Code, local: int) -> bool:
    return any(one.index == local and one.op.imm == Imm.LOCAL for one in code.instrs)


def _parameter_at(site: Site, code: Code) -> int | None:
    clause = next((node for node in site.path if node.keyword == "param"), None)
    if clause is None or len(clause.children) < 2:
        return None
    if site.reference and site.reference.space == Space.LOCAL:
        return site.reference.index
    spans = code.body.local_spans
    return next((index for index, span in enumerate(spans) if span.start >= clause.start), None)


def _require_possible(code: Code, change: Change, why_callers_are_unknown: str) -> None:
    if why_callers_are_unknown:
        raise Refusal(why_callers_are_unknown)
    if change.verb == "remove" and _is_used(code, change.at):
        raise Refusal(f"the function uses parameter {quote(code.spell_local(change.at))}")


def _passing(site: Site, code: Code, change: Change) -> EditsByDocument:
    """Makes the calls follow a parameter that was written by hand.

    They are edited in a copy of the module in which it is a local, and they are still valid.
    """
    analysis, index = site.analysis, change.at
    span = code.body.local_spans[index]
    require_only_direct_calls(analysis, site.field.index)
    declaration = declaration_of(site.source, site.header, span.start, span.end)
    name = code.spell_local(index) if index in code.body.local_names else ""
    end = site.node.children[-1].end
    as_local = [
        Edit(declaration.code_start, declaration.end, ""),
        Edit(end, end, f" (local {name} {writable_type(change.type)})"),
    ]
    copy = Copy(analysis, as_local)
    source, effects = Source(copy.analysis.text, site.source.style), ModuleEffects(copy.analysis)
    users = filter(has_errors, analysis.fields_using(Space.FUNC, site.field.index))
    copied = (copy.analysis.field_of(Space.FUNC, user.index) for user in users)
    patch = Patch(source)
    callers = [*filter(None, copied)]
    for field in callers:
        if copy.analysis.function(field.index).errors:
            func = quote(analysis.module.funcs[field.index].spell(field.index))
            raise Refusal(f"function {func} has another error, or also a call with this argument")
    for caller in direct_callers(source, copy.analysis, site.field.index, callers):
        call_edits(patch, effects, caller, change)
    edits = [
        Edit(copy.place(one.start).start, copy.place(one.end).start, one.text)
        for one in patch.edits
    ]
    found = with_users(site, edits, change, len(code.func.type.signature.params) - 1, name)
    if not any(found.values()):
        raise Refusal("no call lacks this argument")
    return found


def _edits(site: Site, code: Code, change: Change, name: str) -> EditsByDocument:
    analysis, field = site.analysis, site.field
    require_known_code(analysis, field)
    require_named_types(analysis)
    references = analysis.references_in(field)
    count = len(code.func.type.signature.params)
    order = [*change.order(count), *range(count, len(code.locals))]
    new_indices = {old: new for new, old in enumerate(order)}
    renumbered = renumber(site.text, references, Space.LOCAL, lambda old: new_indices.get(old, old))
    patch = Patch(site.source, renumbered)
    edits = header_edits(site.source, site.node, code.func.type.signature, change, name)
    effects = ModuleEffects(analysis)
    for caller in direct_callers(site.source, analysis, field.index):
        own = patch if caller.field is field else Patch(site.source)
        call_edits(own, effects, caller, change)
        edits += [] if own is patch else own.edits
    return with_users(site, edits + patch.edits, change, count, name)
