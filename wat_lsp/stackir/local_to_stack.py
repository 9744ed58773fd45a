"""Leaving a value on the stack instead of passing it through `local.set` and `local.get`."""

from typing import Final

from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.liveness import IGNORED, Liveness
from wat_lsp.wasm.ops import LOCAL_GET, LOCAL_SET
from wat_lsp.wasm.types import ValType

_NONE: Final = -1
# Each sweep carries liveness over one more back edge. Real code settles in a few.
_MAX_SWEEPS: Final = 12


def local_to_stack(instrs: list[Instr], param_count: int, locals: list[ValType]) -> list[Instr]:
    """Removes each set and get whose value can stay on the stack.

    `instrs` must hold no dead code.
    """
    partners = _pair(instrs, param_count, locals)
    for position in _sets_read_elsewhere(instrs, partners, param_count + len(locals)):
        _unpair(partners, position)
    if max(partners) == _NONE:
        return instrs
    _unpair_blocked_by_stack(instrs, partners)
    return [instr for position, instr in enumerate(instrs) if partners[position] == _NONE]


def _pair(instrs: list[Instr], param_count: int, locals: list[ValType]) -> list[int]:
    """Pairs each set with the next mention of its local, if that is a get in the same arm.

    Such a get sees no other set. Returns the position of each instruction's partner.
    """
    partners = [_NONE] * len(instrs)
    last_sets = [_NONE] * (param_count + len(locals))
    last_arms = [_NONE] * len(last_sets)
    arms = [len(instrs)]  # the open arms, each named by the position of its start
    # For each local that has no default, the sets that validation counts as initializing it.
    initializers: dict[int, list[int]] = {}
    initialized: list[int] = []  # the positions of all of those, in order
    for position, instr in enumerate(instrs):
        op = instr.op
        if op.imm == Imm.LOCAL:
            local = instr.index
            tracked = local >= param_count and not locals[local - param_count].defaultable
            if op is not LOCAL_GET:
                if tracked:
                    initializers.setdefault(local, []).append(position)
                    initialized.append(position)
            elif last_sets[local] != _NONE and last_arms[local] == arms[-1]:
                partners[position] = last_sets[local]
                partners[last_sets[local]] = position
            elif tracked and initializers.get(local):
                _unpair(partners, initializers[local][-1])
            last_sets[local] = position if op is LOCAL_SET else _NONE
            last_arms[local] = arms[-1]
            continue
        if op.closes or op.divides:
            start = arms.pop()
            while initialized and initialized[-1] > start:
                initializers[instrs[initialized.pop()].index].pop()
        if op.opens or op.divides:
            arms.append(position)
    return partners


def _sets_read_elsewhere(instrs: list[Instr], partners: list[int], local_count: int) -> list[int]:
    """Returns the paired sets that also reach a get that is not their partner.

    A paired get sees its own set alone. So with those gets ignored, a local is live after a
    paired set exactly when some other get can read it.
    """
    paired: list[int] = []
    numbers = [IGNORED] * local_count  # few bits keep a set of locals in one machine word
    count = 0
    for position, instr in enumerate(instrs):
        if instr.op is LOCAL_SET and partners[position] != _NONE:
            paired.append(position)
            if numbers[instr.index] == IGNORED:
                numbers[instr.index] = count
                count += 1
    if not paired:
        return paired
    bits = [IGNORED] * len(instrs)
    for position, instr in enumerate(instrs):
        if instr.op.imm == Imm.LOCAL and (instr.op is not LOCAL_GET or partners[position] == _NONE):
            bits[position] = numbers[instr.index]
    liveness = Liveness(instrs, bits)
    for _ in range(_MAX_SWEEPS):
        if liveness.sweep():
            return [at for at in paired if liveness.live[at + 1] & (1 << bits[at])]
    return paired


def _unpair_blocked_by_stack(instrs: list[Instr], partners: list[int]) -> None:
    """Keeps a pair only if its value would be on top at the get, and in nobody's way before."""
    births: list[int] = []  # for each value on the stack, the position at which it got there
    heights = [0]
    waiting: list[int] = []  # the paired sets so far, oldest first
    for position, instr in enumerate(instrs):
        op = instr.op
        partner = partners[position]
        if op is LOCAL_GET and partner != _NONE:
            if not births or births[-1] < partner:
                births.append(partner)
                continue
            _unpair(partners, position)
        if op.closes or op.divides:
            del births[heights.pop() :]
        elif instr.effect.params:
            oldest = position
            for _ in range(len(instr.effect.params)):
                oldest = births.pop()
            while waiting and waiting[-1] > oldest:
                buried = waiting.pop()
                if partners[buried] > position:
                    _unpair(partners, buried)
        if op.opens or op.divides:
            heights.append(len(births))
        elif op is LOCAL_SET and partner != _NONE:
            waiting.append(position)
        for _ in range(len(instr.effect.results)):
            births.append(position)


def _unpair(partners: list[int], position: int) -> None:
    if partners[position] != _NONE:
        partners[partners[position]] = _NONE
        partners[position] = _NONE
