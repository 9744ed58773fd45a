"""Works out the signature that the calls of a function imply, before the function is written.

Flat code does not say how many values a call takes, so each pair of counts is played through the
arms that hold the calls, and the pair that fits best gives the types.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import product, takewhile
from typing import Final, NamedTuple

from wat_lsp.syntax.code import Code
from wat_lsp.wasm import ops
from wat_lsp.wasm.blocks import FUNCTION
from wat_lsp.wasm.code import UNRESOLVED
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.subtyping import least_upper_bound, matches
from wat_lsp.wasm.types import I32, UNKNOWN, Signature, ValType

_MOST_PARAMS: Final = 16
_MOST_RESULTS: Final = 4
_MOST_ARMS: Final = 8


class Calls(NamedTuple):
    """The positions at which one function's code calls the unwritten one."""

    code: Code
    positions: list[int]


def implied_signature(callers: list[Calls]) -> Signature:
    arms = list(
        {
            (id(calls.code), arm[0]): (calls, arm)
            for calls in callers
            for arm in (_arm_of(calls.code, at) for at in calls.positions[:_MOST_ARMS])
        }.values()
    )[:_MOST_ARMS]
    most = max([len(one.code.operands(at)) for one in callers for at in one.positions], default=0)
    counts = product(range(max(most, _MOST_PARAMS) + 1), range(_MOST_RESULTS + 1))
    plays = [_Play(params, results) for params, results in counts] if arms else [_Play(0, 0)]
    for play, (calls, arm) in product(plays, arms):
        play.through(calls, arm)
    return min(plays, key=_Play.rank).signature()


def implied_names(callers: list[Calls], count: int) -> list[str]:
    """Returns a name for each parameter: that of the variable which is most often passed, or ""."""
    passed: list[Counter[str]] = [Counter() for _ in range(count)]
    for code, positions in callers:
        for call in positions[:_MOST_ARMS]:
            for names, source in zip(reversed(passed), _arguments(code, call), strict=False):
                op, last = code.instrs[source].op, code.words(code.head(source))[-1]
                is_read = op.imm in (Imm.LOCAL, Imm.GLOBAL, Imm.FIELD) and last.startswith("$")
                names.update([last] if is_read and '"' not in last else [])
    chosen: list[str] = []
    for names in passed:
        chosen.append(next((name for name, _ in names.most_common() if name not in chosen), ""))
    return chosen


def _arguments(code: Code, call: int) -> Iterator[int]:
    """Yields the instruction that gives each value before a call, from the last backwards."""
    if operands := code.operands(call):
        yield from takewhile(lambda at: len(code.pushes(at)) <= 1, reversed(operands))
        return
    taken = 0  # by later instructions, from the values before them
    for at in code.before(call, call):
        instr = code.instrs[at]
        if instr.op is ops.INVALID or (instr.op.calls and instr.index == UNRESOLVED):
            return
        given = len(code.pushes(at))
        yield from [at] * (given - taken)
        taken = max(taken - given, 0) + len(code.pops(at))


def _arm_of(code: Code, position: int) -> list[int]:
    """Returns the instructions of the arm that holds one, with the `end` or divider after them."""
    arm = [*reversed(code.before(position, position)), position]
    while not (code.instrs[arm[-1]].op.closes or code.instrs[arm[-1]].op.divides):
        arm.append(code.next(arm[-1]))
    return arm


class _Play:
    """The stack of some arms, if the function takes and gives so many values."""

    def __init__(self, params: int, results: int) -> None:
        self._params = [UNKNOWN] * params
        self._results = [UNKNOWN] * results
        self._faults = 0  # values that are lacking, left over, or of another type
        self._oddities = 0  # the same, where the checker would not object
        self._surely_taken = 0
        # A number stands for one of the function's own results.
        self._stack: list[ValType | int] = []
        self._is_bottomless = False

    def rank(self) -> tuple[int, ...]:
        """Returns a key that sorts the likeliest first. A call seldom leaves a value waiting."""
        results = len(self._results)
        untaken = len(self._params) - self._surely_taken
        return self._faults, self._oddities, max(results, 1), untaken, -len(self._params), results

    def signature(self) -> Signature:
        types = [*self._params, *self._results]
        usual = next((type for type in types if type is not UNKNOWN and type.heap is None), I32)
        known = tuple(usual if type is UNKNOWN else type for type in types)
        return Signature(known[: len(self._params)], known[len(self._params) :])

    def through(self, calls: Calls, arm: list[int]) -> None:
        code = calls.code
        self._stack = list(code.instrs[arm[0] - 1].effect.results) if arm[0] else []
        self._is_bottomless = False
        for position in arm[:-1]:
            instr = code.instrs[position]
            if position in calls.positions:
                self._call(code, position)
            elif instr.op is ops.INVALID or (
                instr.op.imm == Imm.FUNC and instr.index == UNRESOLVED
            ):
                self._unknown(code, position)
            else:
                self._take(code.pops(position))
                self._stack += code.pushes(position)
            if instr.op.terminates:
                self._oddities += len(self._stack)
                self._stack, self._is_bottomless = [], True
        opener = code.openers[arm[-1]]
        self._take(code.func.type.signature.results if opener == FUNCTION else code.pushes(opener))
        self._faults += len(self._stack)

    def _call(self, code: Code, position: int) -> None:
        self._surely_taken = max(self._surely_taken, min(len(self._stack), len(self._params)))
        if code.is_folded(position):
            given = sum(len(code.pushes(one)) or 1 for one in code.operands(position))
            self._oddities += given != len(self._params)
            self._oddities += code.is_operand(position) and not self._results
        for index in reversed(range(len(self._params))):
            value, known = self._pop(), self._params[index]
            found = self._results[value] if isinstance(value, int) else value
            if found is not UNKNOWN:
                joined = found if known is UNKNOWN else least_upper_bound(known, found)
                self._faults += joined is None
                self._params[index] = joined or known
            elif isinstance(value, int):
                self._results[value] = known
        self._stack += range(len(self._results))
        if code.instrs[position].op.terminates:
            self._take(code.func.type.signature.results)

    def _unknown(self, code: Code, position: int) -> None:
        """Passes an instruction of which only the parentheses tell anything."""
        if code.is_folded(position) and code.is_operand(position):
            self._take((UNKNOWN,) * len(code.operands(position)))
            self._stack.append(UNKNOWN)
        else:
            self._stack, self._is_bottomless = [], True

    def _take(self, types: tuple[ValType, ...]) -> None:
        for wanted in reversed(types):
            value = self._pop()
            if wanted is UNKNOWN:
                continue
            if not isinstance(value, int):
                self._faults += not matches(value, wanted)
            elif self._results[value] is UNKNOWN or matches(wanted, self._results[value]):
                self._results[value] = wanted
            else:
                self._faults += not matches(self._results[value], wanted)

    def _pop(self) -> ValType | int:
        if self._stack:
            return self._stack.pop()
        self._faults += not self._is_bottomless
        return UNKNOWN
