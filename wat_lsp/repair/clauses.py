"""Repairs for a clause that is out of order, or lacks its type."""

from collections.abc import Iterator
from typing import Final

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.payloads import Mismatch
from wat_lsp.diagnostics.wording import quote
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.evidence import Sign, Slip
from wat_lsp.repair.operands import zero
from wat_lsp.repair.scene import Scene
from wat_lsp.repair.signatures import spell
from wat_lsp.syntax.tree import Node, path_to
from wat_lsp.text.keywords import FUNCTION_CLAUSES
from wat_lsp.text.scanner import Token
from wat_lsp.wasm.types import F32, F64, I32, I64, V128

_ORDER: Final = {keyword: rank for rank, keyword in enumerate(FUNCTION_CLAUSES)}
_CODE: Final = len(_ORDER)


def in_clauses(scene: Scene) -> Iterator[Candidate]:
    """Proposes a type for the clause around the error, or an earlier place."""
    path = path_to(scene.nodes, scene.start)
    lists = [node for node in path if node.kind == Token.OPEN and node.end > scene.start]
    if not lists:
        return
    yield from _missing_type(scene, lists[0] if lists[0].keyword == "global" else lists[-1])
    if len(lists) > 1 and lists[-1].keyword in _ORDER:
        yield from _moves(scene, lists[-2], lists[-1])


def _is_untyped(clause: Node) -> bool:
    is_bare = clause.keyword in ("param", "local", "field") and len(clause.children) == 2
    return is_bare and clause.children[1].kind == Token.ID


def _missing_type(scene: Scene, clause: Node) -> Iterator[Candidate]:
    named = [child for child in clause.children[1:2] if child.kind == Token.ID]
    is_bare = _is_untyped(clause)
    if named and (is_bare or clause.keyword == "global"):
        end = named[0].end
        name = quote(scene.text[named[0].start : end])
        untyped = filter(_is_untyped, scene.nodes[0].children if is_bare else [])
        others = [one.children[1].end for one in untyped if one.start > clause.start]
        types = [I32, I64, F32, F64, V128]
        is_empty_global = clause.keyword == "global" and len(clause.children) == 2
        # The errors that come with the wrong type tell the right one.
        outcome = scene.attempt([Edit(end, end, " i32")], True)
        for error in outcome.added[:2] if outcome else ():
            if isinstance(error.payload, Mismatch):
                types += [one for one in error.payload.found + error.payload.expected if one.heap]
        for type in dict.fromkeys(types):
            title = f"Give {name} the type {quote(spell(type))}"
            evidence = (
                Slip.TYPE_MISSING
                + scene.type_rarity(type)
                + Sign.MADE_UP_VALUE.when(is_empty_global)
            )
            evidence += Sign.MADE_UP_TYPE.when(type.heap is not None)
            written = f" {spell(type)}" + (f" ({zero(type)})" if is_empty_global else "")
            yield Candidate(title, [Edit(end, end, written)], evidence)
            if others:
                edits = [Edit(at, at, written) for at in (end, *others)]
                title = f"Give {name} and {len(others)} more the type {quote(spell(type))}"
                yield Candidate(title, edits, evidence)


def _moves(scene: Scene, owner: Node, clause: Node) -> Iterator[Candidate]:
    """Puts a clause before the first thing that must come after it."""
    # A bare `(local)` is the start of `(local.get …)`.
    if owner.keyword not in ("func", "block", "loop", "if") or len(clause.children) < 2:
        return
    earlier = [
        one for one in owner.children[1 : owner.children.index(clause)] if one.kind != Token.ID
    ]
    later = [one for one in earlier if _ORDER.get(one.keyword, _CODE) > _ORDER[clause.keyword]]
    if not later:
        return
    source = scene.source
    if later == earlier[-1:] and later[0].kind == Token.OPEN:
        edits = source.exchange((later[0].start, later[0].end), (clause.start, clause.end))
    elif source.has_remark_after(clause.end):
        return
    else:
        edits = [source.insert_before(later[0].start, source.of(clause))]
        edits.append(source.remove(clause.start, clause.end))
    yield Candidate(
        f"Move this `({clause.keyword} …)` up", edits, Slip.CLAUSE_OUT_OF_ORDER, may_reveal=True
    )
