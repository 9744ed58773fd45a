"""Finds a function's loops, its labelled blocks and the arms of its `br_table`s."""

from typing import Final

from wat_lsp.analysis.field import Landmark
from wat_lsp.wasm import ops
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.spelling import spell_id

_MOST_CASES_NAMED: Final = 4


def find_landmarks(instrs: list[Instr]) -> list[Landmark]:
    found: list[Landmark] = []
    openers: list[int] = []
    cases: dict[int, list[str]] = {}  # by opener: which of a `br_table`'s values go to its label
    # By depth: the `end` after which an arm runs, to the next such or the end of the code around.
    arms: dict[int, tuple[Instr, Instr, list[str]]] = {}
    for position, instr in enumerate(instrs):
        op = instr.op
        if op is ops.BR_TABLE:
            own: dict[int, list[str]] = {}
            for value, depth in enumerate(instr.labels()):
                if 0 <= depth < len(openers) and instrs[openers[-1 - depth]].op is not ops.LOOP:
                    name = str(value) if value < len(instr.detail.targets) else "default"
                    own.setdefault(openers[-1 - depth], []).append(name)
            for at, values in own.items():
                cases.setdefault(at, values)
        elif op.opens:
            openers.append(position)
        elif op.closes or op.divides:
            if arms:
                found += _arm(arms.pop(len(openers), None), instr.start)
            if op.divides or not openers:
                continue
            at = openers.pop()
            opener, label = instrs[at], instrs[at].detail.label
            start = opener.start if opener.fold_start < 0 else opener.fold_start
            if cases and at in cases:
                found += _arm(arms.get(len(openers)), start)
                arms[len(openers)] = opener, instr, cases[at]
            elif opener.op is ops.LOOP or (opener.op is ops.BLOCK and label):
                name = f"{opener.op.name} {spell_id(label)}" if label else opener.op.name
                found.append(Landmark(name, "", start, instr.end, opener.start, opener.end))
    return found


def _arm(arm: tuple[Instr, Instr, list[str]] | None, end: int) -> list[Landmark]:
    if arm is None:
        return []
    opener, start, values = arm
    if "default" in values:
        name = "default"
    else:
        name = "case " + ", ".join(values[:_MOST_CASES_NAMED])
        name += ", …" if len(values) > _MOST_CASES_NAMED else ""
    label = spell_id(opener.detail.label) if opener.detail.label else ""
    last = max(end, start.end)
    return [Landmark(name, label, start.start, last, start.start, start.end)]
