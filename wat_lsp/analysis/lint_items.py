"""Lints that need the whole module, and the rules for when lints keep quiet."""

import re
from typing import Final

from wat_lsp.analysis.balance import is_wrapped
from wat_lsp.analysis.field import Field
from wat_lsp.analysis.mentions import mentioned_items
from wat_lsp.analysis.printed import is_printed
from wat_lsp.analysis.segment_names import misleading_segment_names
from wat_lsp.check.context import ModuleFacts
from wat_lsp.check.engine_limits import module_excesses
from wat_lsp.check.lints import at_levels, is_marked_unused
from wat_lsp.check.options import CheckOptions, has_style_lints
from wat_lsp.diagnostics.codes import DEFAULT_LINTS, LINTS
from wat_lsp.diagnostics.record import OFF, WARNING, Diagnostic, Severity
from wat_lsp.diagnostics.wording import quote
from wat_lsp.text.buffer import Buffer
from wat_lsp.text.outline import Declared
from wat_lsp.text.references import FUNC_REFERENCE, GLOBAL_READ, GLOBAL_WRITE, unpack_use, use_key
from wat_lsp.text.scope import Scope
from wat_lsp.wasm.module import Mode, Module
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.spaces import SPACE_NOUNS, Space
from wat_lsp.wasm.spelling import spell_id

_ALLOW: Final = r";;\s*wat-lsp:\s*allow\s+([a-z, -]+)"
_LONGEST_LINE: Final = 2_000


def lint_levels(text: Buffer, fields: list[Field], options: CheckOptions) -> dict[str, Severity]:
    """Returns the level of each lint in this module, or nothing if no lint runs.

    In a tool's output, a lint of style runs only if its level is not the default.
    """
    levels = options.lints
    if has_style_lints(levels) and is_printed(text, fields):
        levels = {
            code: OFF if DEFAULT_LINTS[code] == level and not LINTS[code].is_fault else level
            for code, level in levels.items()
        }
    return levels if any(level != OFF for level in levels.values()) else {}


def lint_items(
    text: Buffer, facts: ModuleFacts, scope: Scope, fields: list[Field], levels: dict[str, Severity]
) -> list[Diagnostic]:
    """Returns the module-wide lints of a module without errors, whose bodies are checked."""
    module = facts.module
    if facts.lints is None:
        facts.lints = _lint_declarations(text, module) + _empty_imports(fields)
    findings = module_excesses(module) + facts.lints
    if has_style_lints(levels):
        findings += _unused_items(module, scope, fields) + misleading_segment_names(module, fields)
    if module.datas and any(field.body is not None and field.body.ranges for field in fields):
        from wat_lsp.analysis.lint_strings import lint_strings

        findings += lint_strings(module, scope, fields)
    return at_levels(findings, levels)


def _lint_declarations(text: Buffer, module: Module) -> list[Diagnostic]:
    """Returns the lints that no body affects, importing each only where it could apply."""
    findings: list[Diagnostic] = []
    if module.datas:
        from wat_lsp.analysis.lint_data import lint_data

        findings += lint_data(module)
    if _may_import_wasi(module):
        from wat_lsp.analysis.lint_wasi import lint_wasi

        findings += lint_wasi(text, module)
    return findings


def _may_import_wasi(module: Module) -> bool:
    """Returns whether an import comes from a module whose name is like WASI's."""
    sources = " ".join({imported.module for imported in module.imports}).lower()
    return "wasi" in sources or "preview" in sources or "unstable" in sources


def _empty_imports(fields: list[Field]) -> list[Diagnostic]:
    message = "this imports nothing: the module's name has no name or `(item …)` after it"
    return [
        Diagnostic("empty-import", Span(field, 0, len("(import")), message)
        for field in fields
        if field.keyword == "import" and not field.declared
    ]


def _unused_items(module: Module, scope: Scope, fields: list[Field]) -> list[Diagnostic]:
    uses: set[int] = set()
    in_bodies: set[int] = set()
    # What the code may not show: a preprocessor's uses, and WASI's use of the first memory.
    hidden: set[int] = {use_key(Space.MEMORY, 0)} if _may_import_wasi(module) else set()
    for field in fields:
        uses |= field.declaration.uses
        if field.has_mentions():
            hidden |= mentioned_items(scope, field)
        if field.body is not None:
            own = use_key(Space.FUNC, field.index)
            in_bodies |= field.body.uses - {own} if own in field.body.uses else field.body.uses
    uses |= in_bodies
    exported = {export.index for export in module.exports if export.space == Space.GLOBAL}
    referenced = {
        use_key(Space.FUNC, index)
        for space, index in map(unpack_use, in_bodies)
        if space == FUNC_REFERENCE
    }
    findings: list[Diagnostic] = []
    # A member of a recursion group shapes the others; an inline segment fills its owner.
    separable = [
        (field, item)
        for field in fields
        for item in field.declared or []
        if item.grouped or len(field.declared or []) == 1
    ]
    for field, item in separable:
        if is_marked_unused(item.name) or use_key(item.space, item.index) in hidden:
            continue
        if use_key(item.space, item.index) not in uses:
            # Naming a function there may be all that lets a body take a reference to it.
            named = field.declaration.uses
            declares = item.space != Space.FUNC and not named.isdisjoint(referenced)
            if _needs_a_use(module, item) and not declares:
                findings.append(_finding("unused", item, "is never used"))
        elif item.space == Space.GLOBAL and not item.imported and item.index not in exported:
            if use_key(GLOBAL_READ, item.index) not in uses:
                findings.append(_finding("unread", item, "is set but never read"))
            elif (
                module.globals[item.index].mutable and use_key(GLOBAL_WRITE, item.index) not in uses
            ):
                finding = _finding("needless-mut", item, "is never set, so it need not be mutable")
                finding.span = module.globals[item.index].type_span
                findings.append(finding)
    return findings


def without_allowed(text: Buffer, fields: list[Field], found: list[Diagnostic]) -> list[Diagnostic]:
    """Drops what a comment allows: on its line, or above that, its field or the module."""
    if not any(_can_be_allowed(diagnostic) for diagnostic in found):
        return found
    everywhere = allowed_at(text, fields[1].offset) if is_wrapped(fields) else []
    return [
        diagnostic
        for diagnostic in found
        if not _can_be_allowed(diagnostic)
        or diagnostic.code
        not in everywhere
        + allowed_at(text, diagnostic.span.start)
        + allowed_at(text, diagnostic.span.origin.offset)
    ]


def allowed_at(text: Buffer, offset: int) -> list[str]:
    before = text.slice(offset - _LONGEST_LINE, offset)
    after = text.slice(offset, offset + _LONGEST_LINE)
    if "wat-lsp:" not in before and "wat-lsp:" not in after:
        return []
    lines = re.split("\r\n|\r|\n", before)
    lines[-1] += re.split("[\r\n]", after, maxsplit=1)[0]
    comments = [lines.pop()]
    while lines and lines[-1].lstrip().startswith(";;"):
        comments.append(lines.pop())
    return [
        code
        for line in comments
        for codes in re.findall(_ALLOW, line)
        for code in re.split("[, ]+", codes)
    ]


def _can_be_allowed(diagnostic: Diagnostic) -> bool:
    return diagnostic.code in DEFAULT_LINTS or diagnostic.severity == WARNING


def _needs_a_use(module: Module, item: Declared) -> bool:
    if item.space == Space.ELEM:
        return module.elems[item.index].mode == Mode.PASSIVE
    if item.space == Space.DATA:
        return module.datas[item.index].offset is None
    # With no way in, the module is a sketch or an example, and every function would be flagged.
    is_sketch = not module.exports and module.start is None
    return item.space != Space.FUNC or item.imported or not is_sketch


def _finding(code: str, item: Declared, predicate: str) -> Diagnostic:
    spelled = quote(spell_id(item.name)) if item.name else str(item.index)
    return Diagnostic(code, item.span, f"{SPACE_NOUNS[item.space]} {spelled} {predicate}")
