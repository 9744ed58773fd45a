"""Moves a signature between its use and a `(type …)` field."""

from collections.abc import Iterator
from itertools import pairwise

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.ide.rewriting.action import EXTRACT, INLINE, REWRITE, Action
from wat_lsp.ide.rewriting.fields import (
    add_field_after,
    first_field,
    last_declaring,
    place_before,
)
from wat_lsp.ide.rewriting.site import Site
from wat_lsp.ide.rewriting.spelling import spell_clauses
from wat_lsp.syntax.source import clauses, is_named
from wat_lsp.syntax.tree import Node
from wat_lsp.text.keywords import SIGNATURE_CLAUSES
from wat_lsp.wasm import ops
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import fresh_name, spell_id
from wat_lsp.wasm.types import FUNC, UNKNOWN, DefType, Signature


def offer(site: Site) -> Iterator[Action]:
    path = site.path
    if site.field.keyword in ("type", "rec"):
        return
    for owner, node in pairwise(path):
        if node.keyword not in SIGNATURE_CLAUSES:
            continue
        signature, definition = _declared(site)
        if signature is None or UNKNOWN in signature.params + signature.results:
            return
        written = clauses(owner.children, "param", "result")
        uses = clauses(owner.children, "type")
        if not uses:
            yield from _extract(site, signature, written)
        elif definition is not None and definition.kind is FUNC:
            yield from _inline(site, definition, uses[0], written)


def _declared(site: Site) -> tuple[Signature | None, DefType | None]:
    if site.code and site.position is not None:
        instr = site.code.instrs[site.position]
        if instr.op is ops.SELECT or not (instr.op.opens or instr.type):
            return None, None
        return (instr.type.signature if instr.type else instr.detail.signature), instr.type
    space, index = site.field.space, site.field.index
    if space not in (Space.FUNC, Space.TAG):
        return None, None
    definition = (site.module.funcs[index] if space == Space.FUNC else site.module.tags[index]).type
    return (definition.signature if definition.kind is FUNC else None), definition


def _inline(site: Site, definition: DefType, use: Node, written: list[Node]) -> Iterator[Action]:
    spelled = spell_clauses(definition.signature)
    is_spelled = any(len(clause.children) > 1 for clause in written)
    if spelled and not written:
        edit = Edit(use.end, use.end, " " + spelled)
        yield Action("Write out the signature after the type", [edit], REWRITE)
    # Without its name, a signature stands for the first final type that has it.
    meant = site.analysis.scope.types.for_signature(definition.signature)
    is_same = meant.canonical == definition.canonical and meant.final and not meant.supertypes
    if is_same and (is_spelled or not written):
        edit = site.source.replace(use.start, use.end, "" if is_spelled else spelled)
        yield Action(f"Inline type {quote(definition.spell())}", [edit], INLINE)


def _extract(site: Site, signature: Signature, written: list[Node]) -> Iterator[Action]:
    source, analysis = site.source, site.analysis
    types = analysis.scope.types
    existing = types.for_signature(signature)
    if not existing.implicit:
        name = existing.spell()
        yield Action(f"Use type {quote(name)}", _use(site, name, written), REWRITE)
    elif not types.wants_implicit:  # a new type would shift those that only a number names
        owner = (
            ""
            if site.position is not None
            else site.module.items(site.field.space)[site.field.index].name
        )
        name = spell_id(fresh_name(f"{owner}_type" if owner else "type", types.names.indices))
        definition = f"func {spell_clauses(signature)}".rstrip()
        field = f"(type {name} ({definition}))"
        if last := last_declaring(analysis, Space.TYPE):
            declaration = add_field_after(source, last, field)
        else:
            declaration = source.insert_before(
                place_before(source, analysis, first_field(analysis)), field
            )
        title = f"Extract the signature as type {quote(name)}"
        yield Action(title, [declaration, *_use(site, name, written)], EXTRACT)


def _use(site: Site, name: str, written: list[Node]) -> list[Edit]:
    """Makes a signature a `(type …)`. One with named parameters stays, to keep the names."""
    start = written[0].start
    if any(is_named(site.source, clause) for clause in written):
        return [site.source.insert_before(start, f"(type {name})")]
    return [site.source.replace(start, written[-1].end, f"(type {name})")]
