"""All of a module's code in one row, described so that alike stretches are quick to find."""

from array import array
from functools import partial
from typing import Final

from mypy_extensions import i64

from wat_lsp.optimizer.node import ALL_OPS
from wat_lsp.optimizer.packing import numbered_type
from wat_lsp.optimizer.program import Program
from wat_lsp.optimizer.sharing.forms import LONGEST, Description, Outline, describe
from wat_lsp.optimizer.workers import count_workers
from wat_lsp.system.sharing import map_in_order
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.types import DefType

_BATCHES_PER_WORKER: Final = 4  # each has its own table of forms, which must be merged
_LONGEST_BATCH: Final = 200_000  # instructions


class Shape:
    """What instructions have in common if they differ in no more than their local or constant.

    A constant is a literal, the value of an immutable global or, with GC, a `ref.func`.
    """

    def __init__(self, outline: Outline, types: list[DefType], number: int) -> None:
        op_number, _, _, reach, params, results = outline
        op = self.op = ALL_OPS[op_number]
        self.number: i64 = number  # an access to a local has LONGEST numbers from here on
        self.reach: i64 = reach  # how many constructs around it must move with it
        self.params = tuple([numbered_type(each, types) for each in params])
        # Those of the whole construct, for an opener.
        self.results = tuple([numbered_type(each, types) for each in results])
        self.pops: i64 = len(params)
        self.pushes: i64 = len(results)
        self.nesting: i64 = op.nesting


class Form:
    """A shape with its constant, if it has one. There is one object for each."""

    def __init__(self, shape: Shape, is_constant: bool) -> None:
        self.shape = shape
        self.is_constant = is_constant
        self.number: i64 = shape.number  # here too, since the search reads it most of all
        self.weight: i64 = 0  # its bytes at a stretch's sites, while the search adds them up


class Shapes:
    """Each row has an entry for every instruction of some functions, by its *place*."""

    def __init__(self, program: Program, indices: list[int]) -> None:
        self.starts: dict[int, int] = {}  # by function index: the place of its first instruction
        self.forms: list[Form] = []
        self.number_count = 0  # of the shapes
        self._types = program.module.types
        self._shapes: dict[Outline, Shape] = {}
        self._forms: dict[tuple[Shape, int], Form] = {}
        total = program.length(indices)
        workers = count_workers(2 * total, program.jobs)
        batch_length = min(total // (workers * _BATCHES_PER_WORKER), _LONGEST_BATCH)
        batches: list[list[int]] = []
        place = 0
        for index in indices:
            if not batches or place > self.starts[batches[-1][0]] + batch_length:
                batches.append([])
            batches[-1].append(index)
            self.starts[index] = place
            place += program.functions[index].length
        parts = [
            self._add(each) for each in map_in_order(partial(describe, program), batches, workers)
        ]
        self._shapes.clear()
        self._forms.clear()
        self.sizes = b"".join([part[0] for part in parts])
        # How far back its local was last named, or 0 if that is too far to matter.
        self.gaps = b"".join([part[1] for part in parts])
        # The longest stretch that ends there and writes to no local that may be read later.
        self.traceless = b"".join([part[2] for part in parts])

    def _add(self, description: Description) -> tuple[bytes, bytes, bytes]:
        outlines, constants, row, sizes, gaps, traceless = description
        forms = [self._form(outline, constants[at]) for at, outline in enumerate(outlines)]
        self.forms.extend(map(forms.__getitem__, array("i", row)))
        return sizes, gaps, traceless

    def _form(self, outline: Outline, constant: int) -> Form:
        shape = self._shapes.get(outline)
        if shape is None:
            shape = self._shapes[outline] = Shape(outline, self._types, self.number_count)
            self.number_count += LONGEST if shape.op.imm == Imm.LOCAL else 1
        form = self._forms.get((shape, constant))
        if form is None:
            form = self._forms[shape, constant] = Form(shape, constant >= 0)
        return form
