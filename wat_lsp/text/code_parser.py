"""Parses flat, folded and mixed instructions into one flat list.

The list is always well nested, whatever the text: a construct left open is closed, and text that
cannot be read becomes an INVALID instruction.
"""

from typing import Final

from mypy_extensions import mypyc_attr

from wat_lsp.text.immediates import read_immediates
from wat_lsp.text.keywords import IMMEDIATE_CLAUSES
from wat_lsp.text.locals import CodeScope
from wat_lsp.text.reader import ParseError, Reader
from wat_lsp.text.scanner import Token
from wat_lsp.text.unknown_words import (
    explain_array_access,
    explain_clause,
    explain_unknown_word,
    meant_clause,
)
from wat_lsp.wasm import ops
from wat_lsp.wasm.blocks import may_follow
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.instructions import OPS, Imm, Op
from wat_lsp.wasm.limits import MAX_FIELD_ERRORS, MAX_NESTING
from wat_lsp.wasm.types import UNKNOWN_DEFINITION

# What is open. The first four hold any instructions; the rest hold only lists.
_ROOT: Final = 0
_FLAT_BLOCK: Final = 1
_FOLDED_BLOCK: Final = 2
_ARM: Final = 3  # (then …), (else …), (do …), (catch …)
_OPERANDS: Final = 4
_CONDITION: Final = 5  # a folded if before its (then …)
_ARMS: Final = 6  # a folded if or try between its arms


@mypyc_attr(acyclic=True)
class _Open:
    def __init__(self, kind: int, instr: Instr) -> None:
        self.kind = kind
        self.instr = instr
        self.arm: Op | None = None  # what started the current arm: the opener, else, catch…
        self.first = 0  # where the output stood when this was opened
        self.reported = False


class CodeParser:
    def __init__(self, reader: Reader, code: CodeScope) -> None:
        self.reader = reader
        self.code = code
        self.instrs: list[Instr] = []
        # Set when the nesting had to be guessed, so that type errors would be noise.
        self.garbled = False
        self._top = _Open(_ROOT, Instr(ops.NOP))
        self._outer: list[_Open] = []

    def parse(self, single: bool = False) -> list[Instr]:
        """Reads up to the `)` of the enclosing list, or one folded instruction. Adds an `end`."""
        reader = self.reader
        while True:
            kind = reader.kind
            if kind == Token.CLOSE or kind == Token.END:
                self._close_flat_blocks()
                if self._top.kind == _ROOT:
                    break
                self._close_list()
                if single and self._top.kind == _ROOT:
                    break
            elif kind == Token.OPEN:
                self._open_list()
            else:
                self._flat()
            if len(self._outer) > MAX_NESTING or len(reader.diagnostics) >= MAX_FIELD_ERRORS:
                self._give_up()
                break
        end = reader.previous_end if single or reader.kind == Token.END else reader.end
        self.instrs.append(Instr(ops.END, max(end - 1, 0), end))
        return self.instrs

    def _give_up(self) -> None:
        reader = self.reader
        if len(self._outer) > MAX_NESTING:
            opener = self._top.instr
            message = f"instructions are nested more than {MAX_NESTING:,} deep"
            reader.report("limit-exceeded", opener.start, opener.end, message)
        self.instrs = []
        self.garbled = True
        reader.seek(len(reader.data))

    def _push(self, kind: int, instr: Instr) -> None:
        self._outer.append(self._top)
        self._top = _Open(kind, instr)

    def _pop(self) -> None:
        self._top = self._outer.pop()

    def _begin(self, opener: Instr) -> None:
        self.instrs.append(opener)
        self.code.open(opener)

    def _previous(self) -> Instr | None:
        """Returns the folded instruction that is open, or else the last one."""
        if self._top.kind == _OPERANDS:
            return self._top.instr
        return self.instrs[-1] if self.instrs else None

    def _other_dialect(self, fold_start: int) -> bool:
        """Reads an instruction of a draft or of Binaryen, if one is next."""
        from wat_lsp.text.dialects.instructions import read_dialect_instruction

        last = self.instrs[-1] if self.instrs else None
        instr = read_dialect_instruction(self.reader, self.code, fold_start, self._previous(), last)
        if instr is None:
            return False
        if instr.op is ops.INVALID:
            self._skip_immediates(instr.end)
        if fold_start < 0:
            self.instrs.append(instr)
        else:
            instr.fold_start = fold_start
            self._push(_OPERANDS, instr)
            self._top.reported = instr.op is ops.INVALID
        return True

    def _operator(self, op: Op | None) -> Instr:
        """Reads an instruction's name, which stands for `op`."""
        reader = self.reader
        if op is None:
            previous = self._previous()
            op = explain_unknown_word(reader, previous.op if previous else None)
        instr = Instr(op, reader.start, reader.end)
        if reader.kind >= Token.KEYWORD:
            reader.advance()
        return instr

    def _immediates(self, instr: Instr) -> None:
        reader = self.reader
        if instr.op.imm == Imm.NONE:
            if instr.op is ops.INVALID:
                self._skip_immediates(instr.end)
            return
        name_end = instr.end
        try:
            read_immediates(reader, self.code, instr)
        except ParseError:
            self._skip_immediates(name_end)
            if instr.op.opens:
                instr.type = UNKNOWN_DEFINITION
            else:
                instr.op = ops.INVALID
        instr.end = reader.previous_end

    def _skip_immediates(self, name_end: int) -> None:
        """Passes over what cannot start an instruction. A new line's keyword may be one."""
        reader = self.reader
        reader.seek(name_end)
        while reader.kind != Token.CLOSE and reader.kind != Token.END:
            if reader.kind == Token.OPEN:
                keyword = reader.peek_keyword()
                if keyword not in IMMEDIATE_CLAUSES and not (
                    keyword.startswith("catch") and self._top.kind != _ARMS
                ):
                    return
            elif reader.kind == Token.KEYWORD:
                word = reader.word()
                gap = reader.text[reader.previous_end : reader.start]
                if word in OPS or ("." in word or "\n" in gap or "\r" in gap):
                    return
            reader.skip()

    def _flat(self) -> None:
        top = self._top
        known = self.reader.operator()
        if known is None and self._other_dialect(-1):
            return
        instr = self._operator(known)
        op = instr.op
        if top.kind >= _OPERANDS:
            self._report_flat_in_folded(top, instr)
        if op.closes or op.divides:
            self._flat_divider(top, instr)
            return
        self._immediates(instr)
        if op.opens:
            self._begin(instr)
            self._push(_FLAT_BLOCK, instr)
            self._top.arm = op
        else:
            self.instrs.append(instr)

    def _report_flat_in_folded(self, top: _Open, instr: Instr) -> None:
        self.garbled = True
        if instr.op is not ops.INVALID and not top.reported:
            message = f"inside `({top.instr.op.name} …)` every instruction needs parentheses"
            error = self.reader.report("unexpected-token", instr.start, instr.end, message)
            error.advise(f"write `({instr.op.name} …)`")
        top.reported = True

    def _flat_divider(self, top: _Open, instr: Instr) -> None:
        """Handles `end`, `delegate`, `else`, `catch` and `catch_all`."""
        reader = self.reader
        op = instr.op
        if top.kind != _FLAT_BLOCK or not may_follow(top.arm, op):
            self._report_stray(top, instr)
            self._skip_immediates(instr.end)
            return
        if op is not ops.DELEGATE and (op is not ops.CATCH or reader.is_followed_by_index()):
            self.code.take_repeated_label(reader, top.instr)
        instr.end = reader.previous_end
        if op.closes:
            self.code.close()
            self._pop()
        top.arm = op
        self._divider_immediates(instr)

    def _divider_immediates(self, instr: Instr) -> None:
        op = instr.op
        self._immediates(instr)
        if instr.op is not op:
            self.garbled = True
            instr.op = ops.END if op.closes else ops.CATCH_ALL
        self.instrs.append(instr)

    def _report_stray(self, top: _Open, instr: Instr) -> None:
        if self.garbled:
            return
        self.garbled = True
        name = instr.op.name
        if instr.op is ops.END:
            message = "this `end` has no `block`, `loop` or `if` to close"
            if instr.fold_start >= 0:
                message = "`end` is never written in parentheses"
            elif top.kind != _ROOT:
                message = "this `end` has nothing to close: a folded construct ends with its `)`"
        else:
            owner = instr.op.follows[0].name
            message = f"this `{name}` has no `{owner}` to belong to"
            if top.instr.op.name == owner and top.arm is not None and top.arm.divides:
                message = f"`{name}` cannot follow this `{owner}`'s `{top.arm.name}`"
            elif top.instr.op.name == owner:
                message = f"the `{owner}` and its `{name}` must both be flat or both be folded"
        diagnostic = self.reader.report("unmatched-end", instr.start, instr.end, message)
        if top.kind != _ROOT:
            opener = self.reader.span(top.instr.start, top.instr.end)
            diagnostic.relate(opener, f"the innermost open construct is this `{top.instr.op.name}`")

    def _close_flat_blocks(self) -> None:
        reader = self.reader
        while self._top.kind == _FLAT_BLOCK:
            if not self.garbled:
                opener = _least_likely_closed(reader.text, self.instrs, self._top.instr)
                message = f"this `{opener.op.name}` has no `end`"
                reader.report("missing-end", opener.start, opener.end, message).relate(
                    reader.span(reader.start, reader.end), "it is still open here"
                )
            self.garbled = True
            self._end(reader.start, reader.end)
            self._pop()

    def _end(self, start: int, end: int) -> None:
        self.instrs.append(Instr(ops.END, start, end))
        self.code.close()

    def _open_list(self) -> None:
        reader = self.reader
        top = self._top
        start = reader.start
        if top.kind >= _CONDITION and self._open_arm(top):
            return
        reader.advance()
        known = reader.operator()
        if known is None:
            if self._other_dialect(start):
                return
            if clause := meant_clause(reader.word()):
                self._misplaced_clause(start, clause)
                return
        instr = self._operator(known)
        instr.fold_start = start
        if instr.op.closes or instr.op.divides:
            self._report_stray(top, instr)
            instr.op = ops.INVALID
            self._skip_immediates(instr.end)
            self._push(_ARM, instr)
            return
        self._immediates(instr)
        op = instr.op
        if not op.opens:
            self._push(_OPERANDS, instr)
            self._top.reported = op is ops.INVALID
        elif op is ops.IF:
            self._push(_CONDITION, instr)
            self._top.first = len(self.instrs)
        else:
            self._begin(instr)
            self._push(_ARMS if op is ops.TRY else _FOLDED_BLOCK, instr)

    def _misplaced_clause(self, start: int, keyword: str) -> None:
        reader = self.reader
        previous = self._previous()
        is_attached = previous is not None and not reader.text[previous.end : start].strip()
        if keyword == "type" and previous is not None and previous.op.width and is_attached:
            explain_array_access(reader, previous)
            self.garbled = True
            self._skip_immediates(previous.end)
            return
        if not self.garbled:
            explain_clause(reader, keyword)
        self.garbled = True
        reader.advance()
        if keyword == "then" or keyword == "do":
            self._push(_ARM, Instr(ops.INVALID, start, reader.previous_end))
            return
        if keyword == "param" or keyword == "local" or keyword == "export":
            self.code.knows_all_locals = False
        reader.seek(start)
        reader.skip()

    def _open_arm(self, top: _Open) -> bool:
        """Opens `(then`, `(else`, `(do`, `(catch`, `(catch_all` or `(delegate` if one is next."""
        reader = self.reader
        opener = top.instr
        keyword = reader.peek_keyword()
        start = reader.start
        if top.arm is None and keyword == ("then" if opener.op is ops.IF else "do"):
            reader.take_open(keyword)
            if top.kind == _CONDITION:
                self._begin(opener)
            top.kind = _ARMS
            top.arm = opener.op
            self._push(_ARM, opener)
            return True
        op = OPS.get(keyword, ops.INVALID)
        if op is ops.END or not may_follow(top.arm, op):
            if top.kind == _ARMS or op is ops.ELSE:
                if not top.reported:
                    reader.report_unexpected(_expected_arm(top))
                top.reported = self.garbled = True
            return False
        reader.advance()
        instr = self._operator(op)
        instr.fold_start = start
        top.arm = op
        if op is ops.DELEGATE:
            self.code.close()
        self._divider_immediates(instr)
        self._push(_ARM, instr)
        if op is ops.DELEGATE and reader.kind != Token.CLOSE and not self.garbled:
            reader.report_unexpected("`)`")
            self.garbled = True
        return True

    def _close_list(self) -> None:
        reader = self.reader
        top = self._top
        instr = top.instr
        if top.kind == _OPERANDS:
            self.instrs.append(instr)
        elif top.kind != _ARM:
            if top.kind != _FOLDED_BLOCK and top.arm is None:
                self._report_missing_arm(top)
            if top.kind == _CONDITION:
                self._begin(instr)
            if top.arm is not ops.DELEGATE:
                self._end(reader.start, reader.end)
        if top.kind != _ARM or not instr.op.opens:
            instr.fold_end = reader.end
        self._pop()
        reader.advance()

    def _report_missing_arm(self, top: _Open) -> None:
        reader = self.reader
        opener = top.instr
        self.garbled = True
        if top.reported:
            return
        if opener.op is ops.TRY:
            message = "expected `(do …)` in this `try`"
            reader.report("unexpected-token", opener.start, opener.end, message)
            return
        lists = _outermost_lists(self.instrs[top.first :])
        message = "the body of a folded `if` belongs in `(then …)`, which follows the condition"
        if len(lists) < 2:
            reader.report("missing-then", opener.start, opener.end, message)
            return
        start, end = lists[1].fold_start, lists[-1].fold_end
        diagnostic = reader.report("missing-then", start, end, message)
        diagnostic.relate(reader.span(opener.start, opener.end), "this `if` has no `(then …)`")
        if len(lists) == 3 and opener.detail.signature.results:
            first, second = [reader.text[arm.fold_start : arm.fold_end] for arm in lists[1:]]
            gap = reader.text[lists[1].fold_end : lists[2].fold_start]
            diagnostic.suggestions = [f"(then {first}){gap}(else {second})"]
        else:
            diagnostic.suggestions = [f"(then {reader.text[start:end]})"]


def _expected_arm(top: _Open) -> str:
    if top.arm is None:
        return "`(then …)`" if top.instr.op is ops.IF else "`(do …)`"
    if top.arm is ops.IF:
        return "`(else …)` or `)`"
    return "`(catch …)`, `(catch_all …)` or `)`" if may_follow(top.arm, ops.CATCH) else "`)`"


def _outermost_lists(instrs: list[Instr]) -> list[Instr]:
    lists: list[Instr] = []
    for instr in sorted(instrs, key=lambda instr: instr.fold_start):
        if instr.fold_start >= (lists[-1].fold_end if lists else 0):
            lists.append(instr)
    return lists


def _least_likely_closed(text: str, instrs: list[Instr], fallback: Instr) -> Instr:
    """Returns the first flat opener whose `end` is indented less than it is: that is another's."""
    openers: list[Instr] = []
    for instr in instrs:
        if instr.op.opens:
            openers.append(instr)
        elif instr.op.closes:
            opener = openers.pop()
            if opener.fold_start < 0 and 0 <= _indent(text, instr) < _indent(text, opener):
                return opener
    return fallback


def _indent(text: str, instr: Instr) -> int:
    """Returns the column of an instruction that starts its line, otherwise -1."""
    at = instr.start
    while at > 0 and text[at - 1] in " \t":
        at -= 1
    return instr.start - at if at > 0 and text[at - 1] in "\r\n" else -1
