"""Names everything that has only a number, in a function or a module, and uses the names."""

from collections.abc import Iterator
from functools import partial
from itertools import count

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.ide.refactorings.indices import named_uses
from wat_lsp.ide.refactorings.invented_names import ItemNames, local_stems
from wat_lsp.ide.rewriting.action import REWRITE, Action, Refusal
from wat_lsp.ide.rewriting.fields import field_end, field_node, is_bare_target
from wat_lsp.ide.rewriting.site import Site
from wat_lsp.ide.rewriting.spelling import written_signature
from wat_lsp.syntax.edits import apply_edits
from wat_lsp.syntax.patch import Patch
from wat_lsp.syntax.source import Source, clauses
from wat_lsp.syntax.tree import Node, all_nodes
from wat_lsp.text.references import FUNCTION_LABEL, Reference, Role
from wat_lsp.wasm.spaces import SPACE_KEYWORDS, SPACES, Space
from wat_lsp.wasm.spelling import fresh_name, spell_id
from wat_lsp.workspace.document import Document

# New names, with their `$`, by the space, owner and index of a reference.
_Names = dict[tuple[int, int, int], str]


def offer(site: Site) -> Iterator[Action]:
    if site.is_on_function_name and site.code and site.code_is_valid and site.field.body:
        has_unnamed = len(site.code.body.local_names) < len(site.code.locals)
        if has_unnamed or site.field.body.numbered_spaces & (1 << Space.LABEL):
            edits = partial(_in_function, site)
            yield Action("Name everything in this function", edits, REWRITE, site.field.length)


def offer_for_module(site: Site) -> Iterator[Action]:
    yield Action(
        "Name everything in this module", partial(_in_module, site), REWRITE, len(site.text)
    )


def with_everything_named(text: str) -> str:
    """Returns a document's text in which its modules use no number that a name can stand for."""
    source = Source(text)
    analyses = Document(text).analyses()
    return apply_edits(text, [edit for one in analyses for edit in _module_edits(source, one)])


def named_function(text: str, index: int) -> str:
    """Returns one function of a module's text, as `with_everything_named` would write it."""
    source, analysis = Source(text), Document(text).analyses()[0]
    field = analysis.field_of(Space.FUNC, index)
    assert field is not None
    items = ItemNames(analysis.module)
    site = Site(source, analysis, field, field.offset, field.offset)
    patch = Patch(source, _field_edits(site, items, _item_names(source, analysis, items)))
    return patch.block(field.offset, field_end(text, field))


def _in_function(site: Site) -> list[Edit]:
    return _some(_field_edits(site, ItemNames(site.module), {}))


def _in_module(site: Site) -> list[Edit]:
    return _some(_module_edits(site.source, site.analysis))


def _some(edits: list[Edit]) -> list[Edit]:
    if not edits:
        raise Refusal("everything that can have a name has one")
    return edits


def _module_edits(source: Source, analysis: Analysis) -> list[Edit]:
    items = ItemNames(analysis.module)
    names = _item_names(source, analysis, items)
    sites = (Site(source, analysis, field, field.offset, field.offset) for field in analysis.fields)
    return [edit for site in sites for edit in _field_edits(site, items, names)]


def _item_names(source: Source, analysis: Analysis, items: ItemNames) -> _Names:
    """Chooses the names of the items and struct fields that have a place for one."""
    taken = {space: set(analysis.scope.spaces[space].indices) for space in SPACES[: Space.TYPE + 1]}
    # Old text named a segment's memory or table in the place of the segment's own name.
    taken[Space.DATA] = taken[Space.MEMORY] = taken[Space.DATA] | taken[Space.MEMORY]
    taken[Space.ELEM] = taken[Space.TABLE] = taken[Space.ELEM] | taken[Space.TABLE]
    names: _Names = {}
    for field in analysis.fields:
        for one in field.references if not field.declaration.diagnostics else []:
            if one.role != Role.DEFINITION or one.name or one.index < 0:
                continue
            if one.space == Space.FIELD:
                members = analysis.module.types[one.owner]
                if members.kind.name == "struct":
                    others = {member.name for member in members.fields}
                    names[_key(one)] = _claim(f"field{one.index}", one.index, others)
            elif one.space in taken and _has_place_for_name(source, analysis, field, one):
                stem = items.stem(one.space, one.index)
                names[_key(one)] = _claim(stem, one.index, taken[one.space])
    return names


def _has_place_for_name(source: Source, analysis: Analysis, field: Field, item: Reference) -> bool:
    """Returns false for a segment inside its table or memory, and an import that shares a type."""
    if item.space in (Space.DATA, Space.ELEM) and field.space != item.space:
        return False
    groups = (one.group for one in analysis.module.imports if one.span.origin is field)
    if field.space == Space.NONE and any(group and group.shares_type for group in groups):
        return False
    return source.text[item.start : item.end] == SPACE_KEYWORDS[item.space]


def _field_edits(site: Site, items: ItemNames, item_names: _Names) -> list[Edit]:
    analysis, field = site.analysis, site.field
    references = analysis.references_in(field)
    is_readable = not field.declaration.diagnostics and (field.body_start < 0 or site.code_is_valid)
    own = _inner_names(site, items, references) if is_readable else {}
    edits: list[Edit] = []
    others: list[Reference] = []  # uses by number of what has a name already
    members: dict[int, str] = {}  # by where the type of a local or a struct's field starts
    for one in references:
        if one.name or one.index < 0:
            continue
        name = own.get(_key(one)) or item_names.get(_key(one))
        if one.role != Role.DEFINITION and not name:
            others.append(one)
        elif name and one.role != Role.DEFINITION:
            edits += [] if is_bare_target(analysis, one) else [Edit(one.start, one.end, name)]
        elif name and one.space in (Space.LOCAL, Space.FIELD):
            members[one.start] = name
        elif name:
            edits.append(site.source.apart(one.end, one.end, f" {name}"))
    if members:
        for node in all_nodes([field_node(site.text, field)]):
            edits += _named_clause(site, node, members)
    if (Space.LOCAL, -1, 0) in own:
        func = site.module.funcs[field.index]
        is_written = any(len(one.children) > 1 for one in clauses(site.node.children, "param"))
        if func.type.signature.params and not is_written:
            names = {at: name for (space, _, at), name in own.items() if space == Space.LOCAL}
            edits.append(written_signature(func, names))
    return edits + (named_uses(site, others) if is_readable else [])


def _inner_names(site: Site, items: ItemNames, references: list[Reference]) -> _Names:
    """Chooses the names of a function's locals, and of the labels that it branches to."""
    code = site.code
    if code is None:
        return {}
    taken = set(code.body.local_names.values())
    names: _Names = {
        (Space.LOCAL, -1, index): _claim(stem, index, taken)
        for index, stem in local_stems(items, code.func, code.body).items()
        if index not in code.body.local_names
    }
    used = {one.index for one in references if one.space == Space.LABEL and one.role == Role.USE}
    used.discard(FUNCTION_LABEL)
    openers = [instr for instr in code.instrs if instr.op.opens]
    labels, numbers = {opener.detail.label for opener in openers}, count(1)
    for opener in openers:
        if opener.start in used and not opener.detail.label:
            number = next(numbers)
            names[Space.LABEL, -1, opener.start] = _claim(
                f"{opener.op.name}{number}", number, labels
            )
    return names


def _named_clause(site: Site, clause: Node, names: dict[int, str]) -> Iterator[Edit]:
    """Names the types in a clause. It is split, since a name is for one type."""
    if clause.keyword not in ("param", "local", "field"):
        return
    separator = site.source.separator(clause.start) if clause.keyword != "param" else " "
    for previous, type in zip(clause.children, clause.children[1:], strict=False):
        name = names.get(type.start)
        if name and previous is clause.children[0]:
            yield site.source.apart(previous.end, previous.end, f" {name}")
        elif name:
            gap = site.text[previous.end : type.start]
            kept = separator if gap == " " else gap
            yield Edit(previous.end, type.start, f"){kept}({clause.keyword} {name} ")


def _claim(stem: str, index: int, taken: set[str]) -> str:
    """Returns a name that is not in `taken`, with its `$`, and adds it there."""
    is_shared = stem in taken and not stem[-1].isdigit()
    name = fresh_name(f"{stem}{index}" if is_shared else stem, taken, "_")
    taken.add(name)
    return spell_id(name)


def _key(reference: Reference) -> tuple[int, int, int]:
    return reference.space, reference.owner, reference.index
