"""Hovers on instructions and labels."""

from typing import Final

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.binary.encoder import encode_instruction
from wat_lsp.check.observe import StackState, stack_states
from wat_lsp.ide.hover.declarations import with_comments
from wat_lsp.ide.hover.markdown import bullets, code, code_block, excerpt, paragraphs
from wat_lsp.ide.hover.operands import named_operands
from wat_lsp.syntax.positions import position_at
from wat_lsp.text.references import FUNCTION_LABEL
from wat_lsp.views.readiness import function_errors
from wat_lsp.wasm import ops
from wat_lsp.wasm.blocks import opener_of
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.instructions import Op
from wat_lsp.wasm.spelling import spell_id
from wat_lsp.wasm.types import UNKNOWN, Signature, ValType, spell_top
from wat_lsp.workspace.document import Document

_MOST_VALUES: Final = 12
_MOST_BYTES: Final = 20
_WIDEST_LINE: Final = 300


def describe_operator(op: Op) -> str:
    """Describes an instruction outside a function, where no stack is observed."""
    return paragraphs(_operator(None, Instr(op, 0, 0)), op.description, _encoding(op))


class CodeDescriber:
    """Describes the parts of one function's body."""

    def __init__(self, document: Document, analysis: Analysis, field: Field) -> None:
        self._document = document
        self._analysis = analysis
        self._index = field.index
        self._origin = field.offset
        self._body = analysis.function(field.index).body
        self._func = analysis.module.funcs[field.index]
        self._instrs = self._body.instrs

    def instruction(self, position: int) -> str:
        instr = self._instrs[position]
        op = instr.op
        before, after = stack_states(
            self._analysis.module, self._func, self._body, position, position
        )
        later = "inside" if op.opens or op.divides else "after"
        stacks = f"Stack before: {_state(before)}; {later}: {_state(after)}"
        if op.opens or op.divides or op.closes:
            opening = position if op.opens else opener_of(self._instrs, position)
            opener = self._instrs[opening]
            heading, summary = self._heading(opening), op.description
            if not op.opens:
                action = "Closes" if op.closes else f"{summary} It belongs to"
                summary = f"{action} the `{opener.op.name}` on line {self._line(opener)}."
            facts = bullets(_block_signature(opener), _branch_rule(opener), stacks)
        else:
            is_known = UNKNOWN not in instr.effect.params + instr.effect.results
            effect = instr.effect if is_known else None
            heading = _operator(self._analysis, instr, effect, self._document)
            summary, facts = op.description, stacks
        encoded = None if function_errors(self._analysis, self._index) else instr
        return paragraphs(heading, summary, facts, _encoding(op, encoded))

    def label(self, opener_start: int) -> str:
        if opener_start == FUNCTION_LABEL:
            results = _types(self._func.type.signature.results)
            return f"The function's own label. A branch to it returns, and must carry {results}."
        position = position_at(self._instrs, opener_start)
        if position is None:
            return ""
        opener = self._instrs[position]
        summary = f"The label of the `{opener.op.name}` on line {self._line(opener)}."
        facts = bullets(_block_signature(opener), _branch_rule(opener))
        return paragraphs(self._heading(position), summary, facts)

    def _heading(self, position: int) -> str:
        opener = self._instrs[position]
        detail = opener.detail
        words = [
            opener.op.name,
            detail.label and spell_id(detail.label),
            detail.signature.clauses(),
        ]
        start = self._origin + (opener.start if opener.fold_start < 0 else opener.fold_start)
        declaration = " ".join(filter(None, words))
        earlier = (one.start for one in self._instrs[position::-1] if one.start < opener.start)
        floor = self._origin + next(earlier, 0)
        text, end = self._document.text, self._origin + opener.end
        return with_comments(text, floor, start, end, declaration)

    def _line(self, instr: Instr) -> int:
        return self._document.lines.position(self._origin + instr.start)[0] + 1


def _block_signature(opener: Instr) -> str:
    signature = opener.detail.signature
    return f"Signature: {_arrow(signature.params, signature.results)}"


def _branch_rule(opener: Instr) -> str:
    signature = opener.detail.signature
    if opener.op is ops.LOOP:
        target, carried, what = "start", signature.params, "parameters"
    else:
        target, carried, what = "end", signature.results, "results"
    load = f"must carry its {what}, {_types(carried)}" if carried else "carries no values"
    return f"A branch to its {target} {load}"


def _operator(
    analysis: Analysis | None,
    instr: Instr,
    effect: Signature | None = None,
    document: Document | None = None,
) -> str:
    operands, results = named_operands(analysis, instr, effect, document)
    if len(operands) > _MOST_VALUES:
        operands[:-_MOST_VALUES] = ["…"]
    if effect is not None:
        results = spell_top(effect.results, _MOST_VALUES)
    line = f"{instr.op.name} [{', '.join(operands)}] → {results}"
    return code_block(excerpt([line], 1, _WIDEST_LINE))


def _encoding(op: Op, instr: Instr | None = None) -> str:
    """Returns the hover's last line. The server adds the offset to it."""
    encoding = encode_instruction(instr) if instr else b""
    opcode = f"{op.prefix:#04x} {op.code:#04x}" if op.prefix else f"{op.code:#04x}"
    text = f"Opcode {code(opcode)}"
    if op.proposal != "mvp":
        text += f" ({op.proposal} proposal)"
    if (2 if op.prefix else 1) < len(encoding) <= _MOST_BYTES:
        text += f", encoded as {code(encoding.hex(' '))}"
    return text


def _state(state: StackState) -> str:
    return _types(state.types) + (", unreachable" if state.unreachable else "")


def _types(types: tuple[ValType, ...]) -> str:
    return code(spell_top(types, _MOST_VALUES))


def _arrow(params: tuple[ValType, ...], results: tuple[ValType, ...]) -> str:
    return code(f"{spell_top(params, _MOST_VALUES)} → {spell_top(results, _MOST_VALUES)}")
