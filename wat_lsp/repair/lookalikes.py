"""Instructions that are mistaken for one that takes more or fewer values."""

from collections.abc import Iterator
from typing import Final

from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.evidence import Evidence, Sign, Slip
from wat_lsp.syntax.code import Code
from wat_lsp.wasm.instructions import OPS

# The end of a name, and the end of the name that it was written for.
_Confusions = dict[tuple[str, str], Evidence]
TAKING_MORE: Final[_Confusions] = {
    ("local.tee", "local.set"): Slip.TEE_FOR_SET,
    ("al.get", "al.set"): Slip.GET_AND_SET_CONFUSED,
}
GIVING_MORE: Final[_Confusions] = {("local.set", "local.tee"): Slip.SET_FOR_TEE}
TAKING_FEWER: Final[_Confusions] = {
    ("al.set", "al.get"): Slip.GET_AND_SET_CONFUSED,
    (".eq", ".eqz"): Slip.EQ_FOR_EQZ,
    ("br_if", "br"): Slip.BR_IF_FOR_BR,
}


def lookalikes(
    code: Code, position: int, confusions: _Confusions, signs: Evidence
) -> Iterator[Candidate]:
    """Proposes the instructions that the one at a position may have been written for."""
    name = code.instrs[position].op.name
    for (ending, other), rule in confusions.items():
        meant = name.removesuffix(ending) + other
        if name.endswith(ending) and meant in OPS:
            message = f"`{name}` does not fit here, but `{meant}` does"
            if name == "local.tee":
                message = "`local.tee` leaves its value on the stack, unlike `local.set`"
            elif meant == "local.tee":
                message = "`local.set` leaves no value on the stack, unlike `local.tee`"
            edits = [code.rename(position, meant)]
            carries_values = meant == "br" and len(code.pops(position)) > 1
            evidence = rule + signs + Sign.MAY_LACK_ITS_VALUE.when(carries_values)
            following = code.instrs[code.next(position)].op
            is_last = following.closes or following.divides
            evidence += Sign.LEAVES_DEAD_CODE.when(meant == "br" and not is_last)
            yield Candidate(f"Change to `{meant}`", edits, evidence, message)
