"""A function as the optimizer keeps it between passes: its bytes, and a digest of them."""

from dataclasses import dataclass
from typing import Final

from mypy_extensions import mypyc_attr

from wat_lsp.binary.writer import WrittenBody
from wat_lsp.wasm.instructions import OPS, Op


@mypyc_attr(serializable=True)
@dataclass(eq=False)
class Code:
    """It never changes, so what is worked out from it holds for as long as the function has it.

    The digest lets a module pass choose the functions to read. Each table gives a count.
    """

    written: WrittenBody
    positions: bytes  # of the instructions in the source, if they are kept
    length: int  # in instructions
    local_count: int  # without the parameters
    operators: int  # a mask, by `Op.number`; the accesses to locals are left out
    skeleton: int  # a hash that functions share if they differ only in constants or items
    beginning: bytes  # the last byte of the opcode of each of the first instructions
    calls: dict[int, int]  # by callee, of `call` alone
    uses: dict[int, int]  # by use key: the types and items that it names in any other way
    global_sets: dict[int, int]
    references: tuple[int, ...]  # the functions that `ref.func` names
    constant_calls: tuple[tuple[int, ...], ...]  # a callee with one result, and its arguments
    has_constant_slot: bool  # whether a literal chooses the callee of an indirect call
    long_literals: tuple[int, ...]  # by `literal_key`, each time that one occurs
    is_finished: bool  # whether the last stage of passes made it

    @property
    def size(self) -> int:
        """The bytes of the locals and the code."""
        return len(self.written.data)

    def has(self, operators: int) -> bool:
        return self.operators & operators != 0


def mask_of(*operators: Op) -> int:
    """Returns the argument of `Code.has` that asks for any of these."""
    return sum([1 << op.number for op in operators])


TAIL_CALLS: Final = mask_of(*[op for op in OPS.values() if op.terminates and op.calls])
