"""Makes one change of parameters in a written signature, and in the arguments of calls."""

from functools import partial
from typing import NamedTuple

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.ide.refactorings.callers import Caller
from wat_lsp.ide.rewriting.action import Refusal
from wat_lsp.ide.rewriting.effects import ModuleEffects
from wat_lsp.ide.rewriting.fields import field_node
from wat_lsp.ide.rewriting.locals import NewLocals, default_value
from wat_lsp.ide.rewriting.spelling import spell_clauses, writable_type
from wat_lsp.syntax.code import Code
from wat_lsp.syntax.patch import Patch, instruction
from wat_lsp.syntax.source import Source, clauses, is_named
from wat_lsp.syntax.stretch import Stretch, operand_stretches
from wat_lsp.syntax.tree import Node
from wat_lsp.wasm.types import I32, Signature, ValType


class Change(NamedTuple):
    """Adds a parameter at an index, removes that one, or swaps it with the next."""

    verb: str  # "add", "remove" or "swap"
    at: int
    type: ValType = I32  # of a new parameter

    @property
    def argument(self) -> str:
        """The instruction that gives a new parameter its value."""
        return default_value(self.type)

    def order(self, count: int) -> list[int | None]:
        """Returns the old index of each parameter afterwards. None is the new one."""
        at, old = self.at, range(count)
        if self.verb == "add":
            return [*old[:at], None, *old[at:]]
        if self.verb == "remove":
            return [*old[:at], *old[at + 1 :]]
        return [*old[:at], at + 1, at, *old[at + 2 :]]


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
            new = instruction(rest[0].is_folded, change.argument)
            patch.put(start, end, [new, patch.block(start, end)])
        else:
            _before_call(patch, code, call, [change.argument])
    patch.edits += added.declarations(field_node(code.text, caller.field))


def header_edits(
    source: Source, func: Node, signature: Signature, change: Change, name: str
) -> list[Edit]:
    """Rewrites the parameters. A `(type …)` goes, since it no longer says what they are.

    `name` is for a new parameter.
    """
    children = func.children
    new = f"(param {f'{name} {writable_type(change.type)}'.lstrip()})"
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
        simple := _clause_edits(source, params, change, new)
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


def _clause_edits(source: Source, params: list[Node], change: Change, new: str) -> list[Edit]:
    """Edits parameters that have a clause each, and their comments."""
    at = change.at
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
    loads = [change.argument if old is None else f"local.get {names[old]}" for old in order]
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
