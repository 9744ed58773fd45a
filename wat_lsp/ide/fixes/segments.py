"""Fixes that give a segment the table or memory that it needs."""

from collections.abc import Iterator

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.payloads import SmallMemory, Undefined
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.wording import count, quote
from wat_lsp.ide.rewriting.action import Action
from wat_lsp.ide.rewriting.fields import add_definition
from wat_lsp.ide.rewriting.site import Site
from wat_lsp.text.scanner import Token
from wat_lsp.wasm.code import sole_literal
from wat_lsp.wasm.module import Mode
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import spell_id
from wat_lsp.wasm.types import FUNC


def add_table(site: Site, diagnostic: Diagnostic) -> Iterator[Action]:
    """Adds a module's first table, with room for every segment whose offset is a constant."""
    if site.module.tables or not isinstance(diagnostic.payload, Undefined):
        return
    active = [elem for elem in site.module.elems if elem.mode == Mode.ACTIVE]
    ends = [
        offset.value + len(elem.items)
        for elem in active
        if (offset := sole_literal(elem.offset)) and offset.op.name == "i32.const"
    ]
    heap = (active[0].type.heap if active else None) or FUNC
    name = f"{spell_id(diagnostic.payload.name)} " if diagnostic.payload.name else ""
    table = f"(table {name}{max([1, *ends])} {heap.ref_null})"
    # Without segments the table would stay empty, and it may be meant to be imported.
    is_sure = bool(active) and len(ends) == len(active)
    edit = add_definition(site.source, site.analysis, site.field, table)
    yield Action(f"Add {quote(table)}", [edit], is_preferred=is_sure)


def enlarge_memory(site: Site, diagnostic: Diagnostic) -> Iterator[Action]:
    """Raises the sizes that are too small. A memory with inline data has none to change."""
    if not isinstance(diagnostic.payload, SmallMemory):
        return
    memory, pages = site.module.memories[diagnostic.payload.memory], diagnostic.payload.pages
    nodes = site.source.nodes(memory.type_span.start, memory.type_span.end)
    numbers = [node for node in nodes if node.kind == Token.NUMBER]
    edits = [
        Edit(node.start, node.end, str(pages))
        for node, size in zip(numbers, (memory.limits.minimum, memory.limits.maximum), strict=False)
        if size is not None and size < pages
    ]
    yield Action(f"Start the memory with {count(pages, 'page')}", edits)


def fill_namesake(site: Site, diagnostic: Diagnostic) -> Iterator[Action]:
    """Makes a segment fill the memory or table that has its name."""
    field = site.field
    keyword = "memory" if field.space == Space.DATA else "table"
    name = site.text[site.start : site.end]
    edits = [Edit(site.end, site.end, f" ({keyword} {name})")]
    if field.space == Space.ELEM:
        elem = site.module.elems[field.index]
        at = elem.type_span.start
        # A segment that names its table cannot leave out `func`.
        if elem.as_indices and elem.type_span.end == at:
            edits.append(Edit(at, at, "func " if elem.items else " func"))
    yield Action(f"Fill {keyword} {quote(name)} instead", edits)
