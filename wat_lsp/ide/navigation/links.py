"""Links an instruction to others: a local's read to its writes and back, a call to its callees."""

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.syntax.positions import position_at_cursor
from wat_lsp.wasm import ops
from wat_lsp.wasm.code import Body, Instr
from wat_lsp.wasm.flow import ENTRY, Flow
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.module import Mode, Module
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.subtyping import heap_matches
from wat_lsp.wasm.types import DefType
from wat_lsp.workspace.document import Document


class Tables:
    """The functions that a module's tables start with."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._members: dict[int, dict[int, None]] = {}
        self._fitting: dict[tuple[int, DefType], list[int]] = {}
        filling = [(one.table, one.items) for one in module.elems if one.mode == Mode.ACTIVE]
        filling += [(index, [one.init]) for index, one in enumerate(module.tables) if one.init]
        for table, items in filling:
            known = (item[0] for item in items if item and item[0].op is ops.REF_FUNC)
            members = self._members.setdefault(table, {})
            members.update((one.index, None) for one in known if one.index >= 0)

    def holding(self, function: int) -> list[int]:
        return [table for table, members in self._members.items() if function in members]

    def callees(self, call: Instr) -> list[int]:
        """Returns the functions in the table of an indirect call that have its type."""
        if call.op.imm != Imm.INDIRECT or call.type is None:
            return []
        key, funcs = (call.index, call.type), self._module.funcs
        if key not in self._fitting:
            members = self._members.get(call.index, {})
            self._fitting[key] = [
                one for one in members if heap_matches(funcs[one].type, call.type)
            ]
        return self._fitting[key]


def linked_instructions(document: Document, offset: int) -> list[Span]:
    """Returns a read's writes, a write's reads, or the functions that an indirect call fits."""
    analysis, field = document.field_at(offset) or (None, None)
    if analysis is None or field is None or field.body_start < 0:
        return []
    body = analysis.function(field.index).body
    position = position_at_cursor(body.instrs, offset - field.offset)
    if position is None:
        return []
    instr = body.instrs[position]
    if instr.op.imm == Imm.INDIRECT:
        return [analysis.module.funcs[one].span for one in Tables(analysis.module).callees(instr)]
    if instr.op.imm != Imm.LOCAL or instr.index < 0:
        return []
    flow = Flow(body.instrs)
    follow = flow.writes_for if instr.op is ops.LOCAL_GET else flow.reads_of
    linked = follow([position], instr.index)
    return [_span(analysis, field, body, at, instr.index) for at in linked]


def _span(analysis: Analysis, field: Field, body: Body, position: int, local: int) -> Span:
    """A local's first value comes from its declaration."""
    if position != ENTRY:
        return Span(field, body.instrs[position].start, body.instrs[position].end)
    func = analysis.module.funcs[field.index]
    declared = body.local_spans[local] if local < len(body.local_spans) else func.span
    return declared.unless_empty(func.span)
