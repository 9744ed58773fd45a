"""Which of a call's arguments is the one that is missing, where the types allow several."""

import re
from itertools import pairwise
from typing import Final

from wat_lsp.analysis.lint_strings import LENGTH_NAME
from wat_lsp.diagnostics.wording import ordinal, quote
from wat_lsp.repair.scene import Scene
from wat_lsp.syntax.code import Code
from wat_lsp.wasm import ops
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import spell_id

_NAME: Final = re.compile(r"\$[^\s();]+")
_WORD: Final = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_STEM: Final = 3  # `len` and `length` are one word


class Gaps:
    """The places at which an instruction may lack operands, likeliest first.

    `givers` are the positions of the operands that it has, and `places` are those that fit by type.
    """

    def __init__(
        self, scene: Scene, code: Code, position: int, givers: list[int], places: list[int]
    ) -> None:
        instr = code.instrs[position]
        is_direct = instr.op.calls and instr.op.imm == Imm.FUNC
        callee = scene.analysis.field_of(Space.FUNC, instr.index) if is_direct else None
        self.places = places
        self._is_open = instr.op.calls and len(places) > 1
        self._lacking = len(code.pops(position)) - len(givers)
        self._names: list[str] = []
        if callee is None or not self._is_open:
            return
        text = scene.text_of(callee)
        params = callee.params or scene.module.funcs[instr.index].params
        if len(params) != len(code.pops(position)):
            return
        self._names = [spell_id(one.name) if one.name else "" for one in params]
        self._read = set(_NAME.findall(text, callee.body_start if callee.body_start >= 0 else 0))
        self._given = ["".join(_NAME.findall(code.text, *code.head(at))[:1]) for at in givers]
        self._may_be_length = [False] + [
            one.op is other.op is ops.I32_CONST and one.value > other.value
            for one, other in pairwise(code.instrs[at] for at in givers)
        ]
        self.places = sorted(places, key=self._signs, reverse=True)

    def name_at(self, place: int) -> str:
        """Returns the name of the parameter at a place, if that is known."""
        return self._names[place] if self._names else ""

    def describe(self, place: int) -> str:
        """Returns the end of a title, which tells one place from the others."""
        if not self._is_open:
            return ""
        name = self.name_at(place)
        return f" for {quote(name)}" if name else f" as the {ordinal(place)} argument"

    def _signs(self, place: int) -> int:
        """Weighs what shows that the arguments around a place belong to their parameters."""
        end = place + self._lacking
        # A parameter that was just added is not read yet.
        signs = 2 * sum(bool(name) and name not in self._read for name in self._names[place:end])
        for index, name in enumerate(self._names[:place] + self._names[end:]):
            given = self._given[index]
            signs += 2 * (given == name != "") + bool(_stems(given) & _stems(name))
            is_length = self._may_be_length[index] and LENGTH_NAME.search(name[1:])
            signs += bool(is_length) and index != place
        return signs


def _stems(name: str) -> set[str]:
    return {word.lower()[:_STEM] for word in _WORD.findall(name)}
