"""A binary as text. Of a component, only the core modules are printed."""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import Final

from wat_lsp.binary.reader import is_readable
from wat_lsp.check.options import CheckOptions
from wat_lsp.printing.module import PrintedPlaces, print_pieces
from wat_lsp.views.reading import core_binaries
from wat_lsp.views.refusals import Rejected
from wat_lsp.views.stored import BinaryFile, StoredModule
from wat_lsp.workspace.contents import Kind, kind_of

_COMPONENT_OPENING: Final = (
    "(component ;; Only the core modules are shown; `wasm-tools print` has all."
)


class PrintableBinary:
    """An invalid binary can be printed too, and has `errors`. A malformed one is Rejected."""

    def __init__(self, data: bytes, options: CheckOptions) -> None:
        self._is_component = kind_of(data) is Kind.COMPONENT
        if self._is_component:
            self.modules, self.errors = core_binaries(data, options)
        else:
            self.modules = [BinaryFile(data, options)]
            self.errors = self.modules[0].errors()
        if not is_readable(self.errors):
            raise Rejected(self.errors)

    def pieces(
        self, fold: bool = False, offsets: bool = False, indents: bool = True
    ) -> Iterator[str]:
        """Yields the text as it is made."""
        if self._is_component:
            yield from print_core_modules(self.modules, fold, offsets, indents)
        else:
            yield from print_pieces(self.modules[0].whole(), fold, offsets, 0, indents)
            yield "\n"

    def place(self, module: int, function: int, position: int | None) -> tuple[int, int, str]:
        """Returns an instruction's line, column and spelling in the flat text."""
        line, column, spelling = self._places[module].find(function, position)
        return self._first_lines[module] + line, column, spelling

    @cached_property
    def _places(self) -> list[PrintedPlaces]:
        return [PrintedPlaces(stored.whole()) for stored in self.modules]

    @cached_property
    def _first_lines(self) -> list[int]:
        if not self._is_component:
            return [0]
        # Each module has a title, and the component an opening.
        return list(accumulate([one.line_count() + 1 for one in self._places[:-1]], initial=2))


def print_core_modules(
    modules: list[StoredModule], fold: bool, offsets: bool = False, indents: bool = True
) -> Iterator[str]:
    """Prints core modules inside a component, so that every editing feature works in the text."""
    yield _COMPONENT_OPENING
    openings: set[str] = set()
    for stored in modules:
        pieces = print_pieces(stored.whole(), fold, offsets, stored.offset, indents)
        opening = next(pieces)
        if opening in openings:  # two modules must not have one name
            opening = "(module"
        openings.add(opening)
        yield f"\n;; {stored.title}\n(core {opening.removeprefix('(')}"
        yield from pieces
    yield "\n)\n"
