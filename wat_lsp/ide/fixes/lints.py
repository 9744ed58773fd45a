"""Fixes for the lints about code, and the comment that silences any lint."""

from collections.abc import Iterator
from itertools import groupby

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.wording import quote
from wat_lsp.ide.rewriting.action import Action
from wat_lsp.ide.rewriting.fields import fixes_type_indices
from wat_lsp.ide.rewriting.site import Site
from wat_lsp.syntax.edits import line_start
from wat_lsp.syntax.source import clauses
from wat_lsp.text.scanner import Token
from wat_lsp.wasm import ops
from wat_lsp.wasm.blocks import arm_ends
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import fresh_name, spell_id


def allow(site: Site, diagnostic: Diagnostic) -> Action:
    """Adds the comment that silences a lint, above its line."""
    source = site.source
    first = source.blanks_end(line_start(site.text, site.start))
    if site.text.startswith("\ufeff", first):
        first += 1
    edit = source.insert_before(first, f";; wat-lsp: allow {diagnostic.code}")
    return Action(f"Allow `{diagnostic.code}` here", [edit])


def remove_unreachable(site: Site, diagnostic: Diagnostic) -> list[Action]:
    """Removes dead code, but not the `)` of an instruction among whose operands it starts."""
    code = site.code
    if code is None or site.field.has_mentions() or fixes_type_indices(site.analysis, site.field):
        return []
    runs = groupby(site.source.nodes(site.start, site.end), lambda node: node.kind == Token.CLOSE)
    stretches = [list(nodes) for is_close, nodes in runs if not is_close]
    edits = [edit for nodes in stretches for edit in code.removal(nodes[0].start, nodes[-1].end)]
    return [Action("Remove the unreachable code", edits, is_preferred=True)]


def rename_label(site: Site, diagnostic: Diagnostic) -> Iterator[Action]:
    definition = site.reference
    if definition is None:
        return
    labels = [
        reference
        for reference in site.analysis.references_in(site.field)
        if reference.space == Space.LABEL and reference.name
    ]
    name = spell_id(fresh_name(definition.name, {label.name for label in labels}))
    edits = [Edit(one.start, one.end, name) for one in labels if one.index == definition.index]
    yield Action(f"Rename the inner label to {quote(name)}", edits, is_preferred=True)


def compare_as_signed(site: Site, diagnostic: Diagnostic) -> Iterator[Action]:
    """Makes a comparison signed. That changes a valid program, so it is not preferred."""
    position = site.code.holding(site.start) if site.code else None
    if site.code and position is not None:
        for name in diagnostic.suggestions:
            yield Action(f"Compare as signed, with `{name}`", [site.code.rename(position, name)])


def remove_mut(site: Site, diagnostic: Diagnostic) -> Iterator[Action]:
    for clause in clauses(site.node.children, "mut"):
        edits = site.source.unwrap(clause.start, clause.children[-1].start, clause.end)
        yield Action("Remove `mut`", edits, is_preferred=True)


def remove_try(site: Site, diagnostic: Diagnostic) -> list[Action]:
    code, source = site.code, site.source
    opener = code.holding(diagnostic.span.start) if code else None
    if code is None or opener is None:
        return []
    if site.start != code.head(opener)[0]:
        edits = code.removal(site.start, site.end)
        return [Action("Remove this catch clause", edits, is_preferred=True)]
    if fixes_type_indices(site.analysis, site.field):
        return []
    edits = [code.rename(opener, "block")]
    ends = arm_ends(code.instrs, opener)
    if code.instrs[opener].op is ops.TRY_TABLE:
        catches = [node for node in code.head_nodes(opener) if node.keyword.startswith("catch")]
        edits += code.removal(catches[0].start, catches[-1].end) if catches else []
    elif code.is_folded(opener):
        body, *arms = source.nodes(code.head(opener)[1], code.end(opener) - 1)
        edits.append(source.replace(body.start, body.children[0].end, ""))
        edits.append(source.remove(body.end - 1, body.end))
        edits += code.removal(arms[0].start, arms[-1].end) if arms else []
    else:
        if len(ends) > 1:
            arms_end = source.nodes(code.start(ends[0]), code.start(ends[-1]))[-1].end
            edits += code.removal(code.start(ends[0]), arms_end)
        if code.instrs[ends[-1]].op is ops.DELEGATE:
            edits.append(source.replace(*code.head(ends[-1]), "end"))
    title = f"Turn the `{code.instrs[opener].op.name}` into a `block`"
    return [Action(title, edits, is_preferred=True)]
