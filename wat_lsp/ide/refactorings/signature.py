"""Adds, removes or moves a parameter, with every call.

`Change` and `call_edits` know nothing of where the callers are, nor how they were found.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.ide.navigation.skipped import has_errors
from wat_lsp.ide.refactorings.callers import (
    Caller,
    direct_callers,
    export_names,
    require_only_direct_calls,
    why_callers_unknown,
)
from wat_lsp.ide.rewriting.action import SIGNATURE, Action, Refusal
from wat_lsp.ide.rewriting.effects import ModuleEffects
from wat_lsp.ide.rewriting.fields import field_node, renumber
from wat_lsp.ide.rewriting.locals import NewLocals, declaration_of, default_value
from wat_lsp.ide.rewriting.site import Site
from wat_lsp.ide.rewriting.soundness import require_known_code, require_named_types
from wat_lsp.ide.rewriting.spelling import spell_clauses, writable_type
from wat_lsp.repair.trial import Copy
from wat_lsp.syntax.code import Code
from wat_lsp.syntax.patch import Patch, instruction
from wat_lsp.syntax.source import Source, clauses, is_named
from wat_lsp.syntax.stretch import Stretch, operand_stretches
from wat_lsp.syntax.tree import Node
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import fresh_name, spell_id
from wat_lsp.wasm.types import I32, Signature, ValType

_MOST_TYPES_OFFERED = 4


class Change(NamedTuple):
    """Adds a parameter at an index, removes that one, or swaps it with the next."""

    verb: str  # "add", "remove" or "swap"
    at: int
    type: ValType = I32  # of a new parameter

    def order(self, count: int) -> list[int | None]:
        """Returns the old index of each parameter afterwards. None is the new one."""
        at, old = self.at, range(count)
        if self.verb == "add":
            return [*old[:at], None, *old[at:]]
        if self.verb == "remove":
            return [*old[:at], *old[at + 1 :]]
        return [*old[:at], at + 1, at, *old[at + 2 :]]


def offer(site: Site) -> Iterator[Action]:
    code = site.code
    if code is None or site.position is not None or not site.code_parses:
        return
    params = code.func.type.signature.params
    if site.is_on_function_name:
        # Any other type is written by hand, and then passed at every call.
        types = [one for one in dict.fromkeys([I32, *code.locals]) if one.defaultable]
        changes = {
            "Add a parameter" + (f" of type `{type}`" if type is not I32 else ""): Change(
                "add", len(params), type
            )
            for type in types[:_MOST_TYPES_OFFERED]
        }
    elif (index := _parameter_at(site, code)) is not None:
        spelled = quote(code.spell_local(index))
        if any(map(has_errors, site.analysis.fields_using(Space.FUNC, site.field.index))):
            edits = partial(_passing, site, code, index)
            title = f"Pass a default value for {spelled} at every call"
            yield Action(title, edits, SIGNATURE, len(site.text))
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
        edits = partial(_edits, site, code, change, name)
        action = Action(title + note, edits, SIGNATURE, len(site.text))
        action.requiring(partial(_require_possible, code, change, unknown))
        yield action.naming(name, site.field.offset) if change.verb == "add" else action


def call_edits(patch: Patch, effects: ModuleEffects, caller: Caller, change: Change) -> None:
    """Adds the edits of one function's calls. Its operands are evaluated in the same order."""
    code, added = caller.code, NewLocals(caller.code)
    for call in caller.calls:  # a call comes after those in its operands
        operands = operand_stretches(code, call)
        rest = [one for one in operands[change.at :] if one is not None]
        if len(rest) < len(operands) - change.at:
            _through_locals(patch, added, code, call, change)
        elif change.verb == "swap":
            _swap(patch, added, rest[0], rest[1], effects)
        elif change.verb == "remove":
            _discard(patch, rest[0], effects)
        elif rest:
            start, end = rest[0].range
            patch.put(
                start,
                end,
                [
                    instruction(rest[0].is_folded, default_value(change.type)),
                    patch.block(start, end),
                ],
            )
        else:
            _before_call(patch, code, call, [default_value(change.type)])
    patch.edits += added.declarations(field_node(code.text, caller.field))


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
    uses = (one.index for one in code.instrs if one.op.imm == Imm.LOCAL)
    if change.verb == "remove" and change.at in uses:
        raise Refusal(f"the function uses parameter {quote(code.spell_local(change.at))}")


def _passing(site: Site, code: Code, index: int) -> list[Edit]:
    """Makes the calls follow a parameter that was written by hand.

    They are edited in a copy of the module in which it is a local, and they are still valid.
    """
    analysis, span = site.analysis, code.body.local_spans[index]
    require_only_direct_calls(analysis, site.field.index)
    change = Change("add", index, code.locals[index])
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
    found = (copy.analysis.field_of(Space.FUNC, user.index) for user in users)
    patch = Patch(source)
    for caller in direct_callers(source, copy.analysis, site.field.index, [*filter(None, found)]):
        call_edits(patch, effects, caller, change)
    return [
        Edit(copy.place(one.start).start, copy.place(one.end).start, one.text)
        for one in patch.edits
    ]


def _edits(site: Site, code: Code, change: Change, name: str) -> list[Edit]:
    analysis, field = site.analysis, site.field
    require_known_code(analysis, field)
    require_named_types(analysis)
    references = analysis.references_in(field)
    count = len(code.func.type.signature.params)
    order = [*change.order(count), *range(count, len(code.locals))]
    new_indices = {old: new for new, old in enumerate(order)}
    renumbered = renumber(site.text, references, Space.LOCAL, lambda old: new_indices.get(old, old))
    patch = Patch(site.source, renumbered)
    edits = _header_edits(
        site, code.func.type.signature, change, f"(param {name} {writable_type(change.type)})"
    )
    effects = ModuleEffects(analysis)
    for caller in direct_callers(site.source, analysis, field.index):
        own = patch if caller.field is field else Patch(site.source)
        call_edits(own, effects, caller, change)
        edits += [] if own is patch else own.edits
    return edits + patch.edits


def _header_edits(site: Site, signature: Signature, change: Change, new: str) -> list[Edit]:
    """Rewrites the parameters. A `(type …)` goes, since it no longer says what they are."""
    source, children = site.source, site.node.children
    uses, results = clauses(children, "type"), clauses(children, "result")
    params = [one for one in clauses(children, "param") if len(one.children) > 1]
    is_written = params or any(len(one.children) > 1 for one in results)
    if uses and not is_written:
        written = [f"(param {writable_type(type)})" for type in signature.params]
        text = [new if old is None else written[old] for old in change.order(len(written))]
        text.append(spell_clauses(Signature((), signature.results)))
        before = source.replace(uses[0].start, uses[0].end, " ".join(text).rstrip())
        return [
            before,
            *(
                source.replace(one.start, one.end, "")
                for one in clauses(children, "param", "result")
            ),
        ]
    edits = [source.replace(one.start, one.end, "") for one in uses]
    if not params:
        last = [one for one in children if one.keyword not in ("result", "local", "param")][-1]
        return [*edits, Edit(last.end, last.end, f" {new}")]
    if len(params) == len(signature.params) and (
        simple := _clause_edits(site, params, change, new)
    ):
        return edits + simple
    written = []
    for clause in params:
        if is_named(source, clause):
            if source.has_name_annotation(clause.start, clause.end):
                raise Refusal("split the parameters first, so that each keeps its annotation")
            written.append(f"({' '.join(map(source.of, clause.children))})")
        else:
            written += [f"(param {source.of(type)})" for type in clause.children[1:]]
    text = [new if old is None else written[old] for old in change.order(len(written))]
    return edits + source.revise(params[0].start, params[-1].end, " ".join(text))


def _clause_edits(site: Site, params: list[Node], change: Change, new: str) -> list[Edit]:
    """Edits parameters that have a clause each, and their comments."""
    source, at = site.source, change.at
    if change.verb == "swap":
        first, second = params[at : at + 2]
        return source.exchange((first.start, first.end), (second.start, second.end))
    if change.verb == "remove":
        is_named_by_annotation = source.has_name_annotation(params[at].start, params[at].end)
        remove = source.remove if is_named_by_annotation else partial(source.replace, content="")
        return [remove(params[at].start, params[at].end)]
    if at < len(params):
        return [source.insert_before(params[at].start, new)]
    return [source.insert_after(params[-1].start, params[-1].end, new)]


def _swap(
    patch: Patch, added: NewLocals, first: Stretch, second: Stretch, effects: ModuleEffects
) -> None:
    source = patch.source
    is_same_form = all(
        one.code.is_folded(at) == first.is_folded for one in (first, second) for at in one.outermost
    )
    is_free = effects.commute(first.code, first.positions, second.positions)
    if is_free and is_same_form and (swapped := source.exchange(first.range, second.range)):
        one, other = (patch.take(edit.start, edit.end) for edit in swapped)
        patch.edits += [swapped[0]._replace(text=other), swapped[1]._replace(text=one)]
        return
    name = added.add("argument", first.signature.results[0])
    _apply_to(patch, first, f"local.set {name}")
    read = instruction(second.code.is_folded(second.outermost[-1]), f"local.get {name}")
    patch.put(*second.range, [patch.block(*second.range), read])


def _discard(patch: Patch, operand: Stretch, effects: ModuleEffects) -> None:
    if effects.of(operand.code, operand.positions).are_none:
        patch.take(*operand.range)
        patch.edits.append(patch.source.replace(*operand.range, ""))
    else:
        _apply_to(patch, operand, "drop")


def _apply_to(patch: Patch, operand: Stretch, head: str) -> None:
    text = patch.block(*operand.range)
    write = partial(instruction, operand.code.is_folded(operand.outermost[-1]))
    patch.put(*operand.range, [write(head, text)] if operand.is_one_list else [text, write(head)])


def _through_locals(patch: Patch, added: NewLocals, code: Code, call: int, change: Change) -> None:
    """Rearranges arguments on the stack, whose code cannot be told apart."""
    types = code.pops(call)
    order = change.order(len(types))[change.at :]
    names = {old: added.add("argument", types[old]) for old in order if old is not None}
    stores = [
        f"local.set {names[old]}" if old in names else "drop"
        for old in range(change.at, len(types))
    ]
    loads = [
        default_value(change.type) if old is None else f"local.get {names[old]}" for old in order
    ]
    _before_call(patch, code, call, stores[::-1] + loads)


def _before_call(patch: Patch, code: Code, call: int, heads: list[str]) -> None:
    """Adds instructions that run just before a call."""
    start, end = code.range(call)
    if code.is_folded(call):
        operands = code.operands(call)
        start, end = code.range(operands[-1]) if operands else code.head(call)
        separator = patch.source.separator(start) if operands else " "
        added = "".join(f"{separator}({head})" for head in heads)
        patch.edits.append(Edit(end, end, added))
    else:
        patch.put(start, end, [*heads, patch.block(start, end)])
