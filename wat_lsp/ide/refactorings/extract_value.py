"""Extracts a local from an expression, and a constant from a number."""

from collections.abc import Iterator
from functools import partial

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.ide.rewriting.action import EXTRACT_CONSTANT, EXTRACT_LOCAL, Action, Doubtful, Refusal
from wat_lsp.ide.rewriting.effects import ModuleEffects
from wat_lsp.ide.rewriting.fields import add_definition, add_field_after, code_of, last_declaring
from wat_lsp.ide.rewriting.locals import NewLocals
from wat_lsp.ide.rewriting.site import Site
from wat_lsp.ide.rewriting.soundness import require_known_code
from wat_lsp.syntax.code import Code
from wat_lsp.syntax.patch import Patch, instruction
from wat_lsp.syntax.stretch import expression_at, expression_ending, statement_around
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import fresh_name, spell_id

_LOCAL_NAME = "value"


def offer(site: Site) -> Iterator[Action]:
    code = site.code
    position = site.selected[-1] if site.selected else site.position
    if code is None or position is None or not site.code_is_valid:
        return
    op = code.instrs[position].op
    is_value = len(code.pushes(position)) == 1 and not op.divides and op.imm != Imm.LOCAL
    if is_value and len(site.selected) > 1:
        value = expression_ending(code, position)
        is_value = value is not None and value.first <= site.selected[0]
    if is_value:
        name = spell_id(fresh_name(_LOCAL_NAME, code.body.local_names.values()))
        edits = partial(_extract_local, site, code, position)
        action = Action("Extract a local", edits, EXTRACT_LOCAL, site.field.length)
        yield action.naming(name, site.field.offset)
    if op.is_literal and len(site.selected) <= 1:
        name = spell_id(fresh_name("constant", site.analysis.scope.spaces[Space.GLOBAL].indices))
        edits = partial(_extract_constant, site, code, position, name)
        action = Action("Extract a constant", edits, EXTRACT_CONSTANT, site.field.length)
        yield action.naming(name, site.field.offset)
        edits = partial(_extract_everywhere, site, code, position, name)
        action = Action(
            "Extract a constant, also elsewhere…", edits, EXTRACT_CONSTANT, len(site.text)
        )
        action.question = "Does the number mean the same here?"
        yield action.naming(name, site.field.offset)


def _extract_local(site: Site, code: Code, position: int) -> list[Edit]:
    """Sets the local before the statement, or in place if the order of effects demands that."""
    require_known_code(site.analysis, site.field)
    value = expression_at(code, position)
    if value is None:
        raise Refusal("this takes values that do not come from the code just before it")
    added, patch = NewLocals(code), Patch(site.source)
    name = added.add(_LOCAL_NAME, value.signature.results[0])
    write = partial(instruction, value.is_folded)
    statement = statement_around(value)
    start, end = value.range

    def stored(keyword: str) -> list[str]:
        text, head = patch.block(start, end), f"{keyword} {name}"
        return [write(head, text)] if value.is_one_list else [text, write(head)]

    earlier = range(statement.first, value.first)
    if statement.range[0] == start:
        patch.put(start, end, [*stored("local.set"), write(f"local.get {name}")])
    elif ModuleEffects(site.analysis).commute(code, value.positions, earlier):
        first = statement.range[0]
        patch.put(first, first, [*stored("local.set"), ""])
        patch.put(start, end, [write(f"local.get {name}")])
    else:
        patch.put(start, end, stored("local.tee"))
    return added.declarations(site.node) + patch.edits


def _extract_constant(site: Site, code: Code, position: int, name: str) -> list[Edit]:
    """Adds the global after all others, where it shifts no index."""
    source, analysis = site.source, site.analysis
    literal = " ".join(map(source.of, code.head_nodes(position)))
    field = f"(global {name} {code.pushes(position)[0]} ({literal}))"
    last = last_declaring(analysis, Space.GLOBAL)
    if last is None or site.module.globals[-1].imported:
        first = next(one for one in analysis.fields if one.body_start >= 0)
        declaration = add_definition(source, analysis, first, field)
    else:
        declaration = add_field_after(source, last, field)
    return [declaration, source.replace(*code.head(position), f"global.get {name}")]


def _extract_everywhere(site: Site, code: Code, position: int, name: str) -> list[Edit]:
    edits = _extract_constant(site, code, position, name)
    literal = code.instrs[position]
    for field in site.analysis.fields:
        if field.body_start < 0 or site.analysis.function(field.index).errors:
            continue
        other = code_of(site.source, site.analysis, field)
        for at, instr in enumerate(other.instrs):
            is_same = instr.op is literal.op and instr.value == literal.value
            if is_same and (field, at) != (site.field, position):
                edits.append(Doubtful(*site.source.replace(*other.head(at), f"global.get {name}")))
    return edits
