"""What code may do beside its work on the stack, and so what it can be moved past.

The instruction table gives the parts of the state. They are narrowed here to one local, global or
field, to the bytes at a constant address, and to what a callee's own code does.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from graphlib import CycleError, TopologicalSorter
from typing import Final, NamedTuple

from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.binary.encoder import is_same
from wat_lsp.check.constant_operands import operand_source
from wat_lsp.ide.rewriting.soundness import why_unknown
from wat_lsp.syntax.code import Code
from wat_lsp.syntax.stretch import operand_stretches
from wat_lsp.wasm import ops
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.instructions import Imm, State
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.types import ARRAY

_WHOLE: Final = 1 << 65
_MOST_READ_OF_CALLEES: Final = 300_000  # characters; beyond them, a call may do anything
_BOUNDS: Final = 1  # one access out of bounds traps just as another does
_OTHER_TRAP: Final = 2


class _Place(NamedTuple):
    """The items or bytes from `start` to before `end`, in the parts of `State`."""

    parts: int
    start: int = -_WHOLE
    end: int = _WHOLE


class Effects:
    """The places that some instructions read and write, and the ways in which they may end."""

    def __init__(self) -> None:
        self.reads: set[_Place] = set()
        self.writes: set[_Place] = set()
        self.traps = 0
        self.leaves = False  # by a branch or an exception, after which locals may still be read
        self.allocates = False

    @property
    def are_none(self) -> bool:
        """Whether the code can be left out if its value is not needed."""
        return not (self.writes or self.traps or self.leaves)

    def change(self, other: Effects) -> bool:
        """Returns whether these may write what the others read."""
        return _overlap(self.writes, other.reads)

    def plainly_change(self, other: Effects) -> bool:
        """Returns whether these write a local, global or constant address that the others read."""
        return _overlap(filter(_is_known, self.writes), list(filter(_is_known, other.reads)))

    def commute_with(self, other: Effects) -> bool:
        """Returns whether it makes no difference which of the two runs first."""
        shows_trap = self._show_trap_of(other) or other._show_trap_of(self)
        return self.commute_unless_trapping(other) and not shows_trap

    def commute_unless_trapping(self, other: Effects) -> bool:
        """Returns whether the order makes no difference to a run that has no trap."""
        return not self._disturb(other) and not other._disturb(self)

    def _disturb(self, other: Effects) -> bool:
        skips = self.leaves and bool(other.writes or other.leaves)
        return skips or self.change(other) or _overlap(self.writes, other.writes)

    def _show_trap_of(self, other: Effects) -> bool:
        are_alike = not self.traps or self.traps == other.traps == _BOUNDS
        lasts = any(place.parts & State.EVERYTHING for place in self.writes)
        return bool(other.traps) and (self.leaves or lasts or not are_alike)


class ModuleEffects:
    """Finds the effects of code in one module, and reads each callee once.

    With `trusts_imports`, an imported function counts as doing nothing. That is only a guess.
    """

    def __init__(self, analysis: Analysis, trusts_imports: bool = False) -> None:
        self._trusts_imports = trusts_imports
        self._analysis = analysis
        self._module = analysis.module
        self._of_callees: dict[int, Effects | None] = {}

    def of(self, code: Code, positions: Collection[int]) -> Effects:
        """Returns the effects of some of a function's instructions."""
        effects = Effects()
        for position in positions:
            instr = code.instrs[position]
            callee = self._of_callee(instr.index) if instr.op is ops.CALL else None
            if callee:
                effects.reads |= callee.reads
                effects.writes |= callee.writes
                effects.traps |= callee.traps
                effects.leaves |= callee.leaves
                effects.allocates |= callee.allocates
            elif instr.op.imm == Imm.LOCAL:
                places = effects.reads if instr.op is ops.LOCAL_GET else effects.writes
                places.add(_Place(State.LOCALS, instr.index, instr.index + 1))
            else:
                self._add(effects, code.instrs, position)
                effects.leaves |= branches_out(code, position, positions)
        return effects

    def commute(self, code: Code, some: range, others: range) -> bool:
        """Returns whether it makes no difference which of two stretches runs first."""
        return self.of(code, some).commute_with(self.of(code, others))

    def _add(self, effects: Effects, instrs: list[Instr], position: int) -> None:
        """Adds what an instruction does to the state outside its function."""
        instr = instrs[position]
        op = instr.op
        within = self._narrowed(instrs, position) if op.writes != State.EVERYTHING else ()
        if op.reads & State.EVERYTHING and not self._reads_constant(instr):
            effects.reads.add(_Place(op.reads, *within))
        if op.writes & State.EVERYTHING:
            effects.writes.add(_Place(op.writes, *within))
        if op.width and not op.atomic:
            is_inside = within and within[1] <= self._module.memories[instr.index].initial_bytes
            effects.traps |= 0 if is_inside else _BOUNDS
        elif op is ops.LOOP or (op.may_trap and not _cannot_trap(instrs, position)):
            effects.traps |= _OTHER_TRAP  # never to end is much like a trap
        effects.leaves |= op.may_throw or op.calls
        effects.allocates |= op.allocates

    def _narrowed(self, instrs: list[Instr], position: int) -> tuple[int, ...]:
        """Returns the start and the end of what an instruction touches, if those are known."""
        instr = instrs[position]
        if instr.op.imm == Imm.GLOBAL:  # the host may give one global for any two imports
            index = -1 if self._module.globals[instr.index].imported else instr.index
            return index, index + 1
        if instr.op.imm == Imm.FIELD:  # of any struct, since types may be each other's subtypes
            return instr.field, instr.field + 1
        if instr.op.type_kind is ARRAY:
            return -1, 0
        if instr.op.width:
            base = operand_source(instrs, position, len(instr.effect.params) - 1)
            if base is not None and base.op.is_literal:
                return base.value + instr.value, base.value + instr.value + instr.op.width
        return ()

    def _reads_constant(self, instr: Instr) -> bool:
        if instr.op is ops.GLOBAL_GET:
            return not self._module.globals[instr.index].mutable
        if instr.op.reads == State.OBJECTS and instr.type and not instr.op.writes:
            return not instr.type.fields[instr.field if instr.op.imm == Imm.FIELD else 0].mutable
        return instr.op.reads == State.LENGTHS

    def _of_callee(self, index: int) -> Effects | None:
        if index not in self._of_callees:
            self._of_callees[index] = self._read_callees(index)
        return self._of_callees[index]

    def _read_callees(self, first: int) -> Effects | None:
        """Returns what a function and all that it calls may do, or None if that is not known."""
        effects, pending, budget = Effects(), [first], _MOST_READ_OF_CALLEES
        callees: dict[int, set[int]] = {}
        while pending:
            index = pending.pop()
            field = self._analysis.field_of(Space.FUNC, index)
            if index in callees or (self._trusts_imports and self._module.funcs[index].imported):
                continue
            if field is None or field.body_start < 0 or (budget := budget - field.length) < 0:
                return None
            instrs = self._analysis.function(index).body.instrs
            if why_unknown(self._analysis, field):
                return None
            callees[index] = set()
            for position, instr in enumerate(instrs):
                if instr.op.calls and instr.op.space == Space.FUNC:
                    callees[index].add(instr.index)
                else:
                    self._add(effects, instrs, position)
            pending += callees[index]
        try:
            TopologicalSorter(callees).prepare()
        except CycleError:
            effects.traps |= _OTHER_TRAP
        return effects


def branches_out(code: Code, position: int, positions: Collection[int]) -> bool:
    """Returns whether an instruction may go to a label whose construct is not in some positions."""
    instr = code.instrs[position]
    if not instr.op.has_labels:
        return instr.op.branches
    around = code.around(code.openers[position] if instr.op.closes else position)
    targets = (around[depth] for depth in instr.labels())
    return any(at not in positions or code.closers[at] not in positions for at in targets)


def access_the_same(code: Code, write: int, read: int) -> bool:
    """Returns whether a store and a load name their place in the same words."""
    store, load = code.instrs[write], code.instrs[read]
    if store.op.calls or not store.op.writes & load.op.reads or store.index != load.index:
        return False
    if store.op.width and load.op.width:
        is_apart = not -store.op.width < store.value - load.value < load.op.width
    else:
        is_apart = store.extra != load.extra
    place = _operands(code, read)
    written = _operands(code, write)[: len(place)]
    return not is_apart and len(written) == len(place) and all(map(is_same, written, place))


def _operands(code: Code, position: int) -> list[Instr]:
    """Returns the code of an instruction's operands, as far back as each is one expression."""
    known = filter(None, operand_stretches(code, position))
    return [code.instrs[at] for operand in known for at in operand.positions]


def _is_known(place: _Place) -> bool:
    return place.start >= 0 and place.parts != State.OBJECTS


def _overlap(some: Iterable[_Place], others: Collection[_Place]) -> bool:
    return any(
        one.parts & other.parts and one.start < other.end and other.start < one.end
        for one in some
        for other in others
    )


def _cannot_trap(instrs: list[Instr], position: int) -> bool:
    """Returns whether its divisor is a harmless constant, or its reference cannot be null."""
    instr = instrs[position]
    op = instr.op
    if op in ops.DIVISIONS:
        divisor = operand_source(instrs, position, 0)
        is_positive = divisor is not None and 0 < divisor.value < 1 << 31
        return is_positive and divisor is not None and divisor.op.is_literal
    if op.imm == Imm.FIELD or op.reads == State.LENGTHS or op.name.startswith("i31.get"):
        source = operand_source(instrs, position, len(instr.effect.params) - 1)
        types = source.effect.results if source else ()
        return len(types) == 1 and types[0].heap is not None and not types[0].nullable
    return False
