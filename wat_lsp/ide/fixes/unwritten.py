"""Fixes that write the function, global or memory that the code already uses. They only add."""

from collections.abc import Iterator
from functools import partial
from typing import Final

from wat_lsp.analysis.field import Field
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.payloads import Mismatch, Undefined
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.wording import quote
from wat_lsp.ide.fixes.implied_signature import Calls, implied_names, implied_signature
from wat_lsp.ide.rewriting.action import Action
from wat_lsp.ide.rewriting.fields import (
    add_definition,
    add_field_after,
    code_of,
    last_declaring,
    numbered_references,
    renumber,
)
from wat_lsp.ide.rewriting.site import Site
from wat_lsp.repair.trial import Copy
from wat_lsp.syntax.code import Code
from wat_lsp.text.fields import FIELD_KEYWORDS
from wat_lsp.wasm import ops
from wat_lsp.wasm.code import sole_literal
from wat_lsp.wasm.module import DEFAULT_PAGE_SIZE_LOG2, Module
from wat_lsp.wasm.spaces import IndexSpace, Space
from wat_lsp.wasm.spelling import spell_id
from wat_lsp.wasm.subtyping import matches
from wat_lsp.wasm.types import FUNC, I31, I32, STRUCT, UNKNOWN, DefType, ValType
from wat_lsp.wasm.wasi import MEMORY_EXPORT, MODULES

_MOST_TYPES: Final = 4
_DEEPEST_VALUE: Final = 2  # a struct may hold itself


def create_function(site: Site, diagnostic: Diagnostic) -> Iterator[Action]:
    """Adds a function with the signature that its uses imply, and a body that traps."""
    if name := _unknown_name(diagnostic):
        edits = partial(_function_edits, site, name, _uses(site, diagnostic))
        yield Action(f"Create function {quote(name)}", edits, cost=_cost(site))


def create_global(site: Site, diagnostic: Diagnostic) -> Iterator[Action]:
    """Adds a global of the type that its uses imply, which is mutable if one sets it."""
    if name := _unknown_name(diagnostic):
        edits = partial(_global_edits, site, name, _uses(site, diagnostic))
        yield Action(f"Create global {quote(name)}", edits, cost=_cost(site))


def create_memory(site: Site, diagnostic: Diagnostic) -> Iterator[Action]:
    """Adds a module's first memory, with the name that it is given and room for the data."""
    module = site.module
    if last := last_declaring(site.analysis, Space.MEMORY) if module.memories else None:
        if name := _unknown_name(diagnostic):
            edit = add_definition(site.source, site.analysis, last, f"(memory {name} 1)")
            if not module.memories[-1].imported:
                edit = add_field_after(site.source, last, f"(memory {name} 1)")
            yield Action(f"Add {quote(f'(memory {name} 1)')}", [edit])
        return
    errors = [diagnostic, *site.analysis.symptoms()]
    names = [_unknown_name(one) for one in errors if one.code == "unknown-memory"]
    words = ["memory", *[name for name in names if name][:1]]
    is_exported = any(one.name == MEMORY_EXPORT for one in module.exports)
    if any(one.module in MODULES for one in module.imports) and not is_exported:
        words.append(f'(export "{MEMORY_EXPORT}")')
    ends = [
        offset.value + len(data.content)
        for data in module.datas
        if (offset := sole_literal(data.offset)) and offset.op.name == "i32.const"
    ]
    pages = ((max([1, *ends]) - 1) >> DEFAULT_PAGE_SIZE_LOG2) + 1
    memory = f"({' '.join(words)} {pages})"
    edit = add_definition(site.source, site.analysis, site.field, memory)
    yield Action(f"Add {quote(memory)}", [edit])


def _unknown_name(diagnostic: Diagnostic) -> str:
    payload = diagnostic.payload
    return spell_id(payload.name) if isinstance(payload, Undefined) and payload.name else ""


def _cost(site: Site) -> int:
    return site.analysis.end - site.analysis.start


def _uses(site: Site, diagnostic: Diagnostic) -> dict[Field, set[int]]:
    """Returns the offsets at which each field has the unknown name."""
    uses = {site.field: {diagnostic.span.start}}
    for error in site.analysis.symptoms():
        if error.payload == diagnostic.payload and isinstance(error.span.origin, Field):
            uses.setdefault(error.span.origin, set()).add(error.span.start)
    return uses


def _in_code(site: Site, uses: dict[Field, set[int]]) -> Iterator[tuple[Code, list[int]]]:
    """Yields the code of the functions that have a name, with the positions of its uses."""
    for field in [field for field in uses if field.body_start >= 0]:
        code = code_of(site.source, site.analysis, field)
        positions = [code.holding(offset) for offset in sorted(uses[field])]
        yield code, [position for position in positions if position is not None]


def _function_edits(site: Site, name: str, uses: dict[Field, set[int]]) -> list[Edit]:
    from wat_lsp.repair.signatures import spell  # a lint needs no part of the search

    callers = [
        Calls(code, [at for at in positions if code.instrs[at].op.calls])
        for code, positions in _in_code(site, uses)
    ]
    signature = implied_signature(callers)
    clauses = [f"(param {spell(*signature.params)})"] if signature.params else []
    if any(names := implied_names(callers, len(signature.params))):
        pairs = zip(names, signature.params, strict=True)
        clauses = [f"(param {own}{' ' if own else ''}{spell(type)})" for own, type in pairs]
    clauses += [f"(result {spell(*signature.results)})"] if signature.results else []
    is_flat = any(not one.code.is_folded(at) for one in callers for at in one.positions)
    after = _place_of_function(site)
    source, start = site.source, after.offset
    gap = source.separator(start, deeper=True)
    body = gap + ("unreachable" if is_flat else "(unreachable)")

    def written(header: list[str], besides: str = "") -> list[Edit]:
        return [
            add_field_after(source, after, f"(func {' '.join([name, *header])}{body}){besides}")
        ]

    if sum(len(one.positions) for one in callers) == sum(map(len, uses.values())):
        return written(clauses)
    # What a reference to it must be shows once there is a function.
    errors = _symptoms(site, written(clauses))
    for _, wanted in _mismatches(errors):
        if isinstance(wanted.heap, DefType) and wanted.heap.kind is FUNC:
            clauses = [f"(type {wanted.heap.spell()})"]
    is_undeclared = any(error.code == "undeclared-function-reference" for error in errors)
    declaration = f"{source.separator(start)}(elem declare func {name})"
    return written(clauses, declaration if is_undeclared else "")


def _place_of_function(site: Site) -> Field:
    """Returns the field that a new function follows: its caller, unless an index would shift."""
    analysis, field = site.analysis, site.field
    is_free = field.body_start >= 0 and not analysis.scope.types.wants_implicit
    if is_free and not _renumbering(site, Space.FUNC, field.index + 1):
        return field
    return [one for one in analysis.fields if one.keyword in FIELD_KEYWORDS][-1]


def _renumbering(site: Site, space: IndexSpace, new: int) -> list[Edit]:
    """Returns the edits that keep the numbers right when an item is added with an index."""
    references = numbered_references(site.analysis, space)
    return renumber(site.text, references, space, lambda index: index + (index >= new))


def _global_edits(site: Site, name: str, uses: dict[Field, set[int]]) -> list[Edit]:
    from wat_lsp.repair.declarations import type_taken  # a lint needs no part of the search
    from wat_lsp.repair.signatures import spell

    types: list[ValType] = []
    is_mutable = False
    for code, positions in _in_code(site, uses):
        for at in positions:
            is_set = code.instrs[at].op is ops.GLOBAL_SET
            if len(types) < _MOST_TYPES:
                stored = [one.type for one in code.stack(at)[-1:]] if is_set else []
                types += [one for one in stored or type_taken(code, at) if one is not UNKNOWN]
            is_mutable = is_mutable or is_set

    def written(type: ValType) -> list[Edit]:
        declared = f"(mut {spell(type)})" if is_mutable else spell(type)
        value = _first_value(site.module, type)
        return _add_global(site, uses, f"(global {name} {declared} {value})")

    first = types[0] if types else I32
    # The errors that come with a type that does not fit every use show which one does.
    for pair in _mismatches(_symptoms(site, written(first))):
        types += pair if first in pair else ()
    choices = [written(type) for type in dict.fromkeys([first, *types])][:_MOST_TYPES]
    if len(choices) == 1:
        return choices[0]
    return min(choices, key=lambda edits: len(_symptoms(site, edits)))


def _symptoms(site: Site, edits: list[Edit]) -> list[Diagnostic]:
    return Copy(site.analysis, sorted(edits)).analysis.symptoms()


def _add_global(site: Site, uses: dict[Field, set[int]], content: str) -> list[Edit]:
    """Adds a global after the others, or before the first whose initial value needs it."""
    source, analysis = site.source, site.analysis
    needy = [field for field in uses if field.space == Space.GLOBAL]
    if needy:
        first = min(needy, key=lambda field: field.offset)
        shifted = _renumbering(site, Space.GLOBAL, first.index)
        return [add_definition(source, analysis, first, content), *shifted]
    last = last_declaring(analysis, Space.GLOBAL)
    if last is not None and not site.module.globals[-1].imported:
        return [add_field_after(source, last, content)]
    functions = (field for field in analysis.fields if field.body_start >= 0)
    return [add_definition(source, analysis, next(functions, site.field), content)]


def _first_value(module: Module, type: ValType, depth: int = 0) -> str:
    """Returns a constant of a type, as far as there is an obvious one."""
    from wat_lsp.repair.operands import zero

    if type.defaultable:
        return f"({zero(type)})"
    if matches(I31.ref, type) or not isinstance(type.heap, DefType):
        return "(ref.i31 (i32.const 0))"
    if type.heap.kind is FUNC:
        fitting = (at for at, one in enumerate(module.funcs) if matches(one.type.ref, type))
        return next((f"(ref.func {module.funcs[at].spell(at)})" for at in fitting), "")
    if type.heap.kind is STRUCT:
        types = [field.type.unpacked() for field in type.heap.fields]
        if depth == _DEEPEST_VALUE or all(one.defaultable for one in types):
            return f"(struct.new_default {type.heap.spell()})"
        values = [_first_value(module, one, depth + 1) for one in types]
        return f"(struct.new {type.heap.spell()} {' '.join(values)})"
    return f"(array.new_fixed {type.heap.spell()} 0)"


def _mismatches(errors: list[Diagnostic]) -> Iterator[tuple[ValType, ValType]]:
    """Yields each type that some errors find, with the other type that they want there."""
    for error in errors:
        if isinstance(error.payload, Mismatch):
            pairs = zip(error.payload.found[::-1], error.payload.expected[::-1], strict=False)
            yield from (pair for pair in pairs if not matches(*pair))
