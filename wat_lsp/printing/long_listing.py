"""A listing of a whole module, which is never held at once."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from wat_lsp.system.progress import Progress, no_progress
from wat_lsp.system.sharing import map_functions
from wat_lsp.wasm.listing import Listing
from wat_lsp.wasm.module import Module

T = TypeVar("T")


class EachFunction(NamedTuple):
    """The listings of a module's functions, which are made only when they are written."""

    module: Module
    listing_of: Callable[[int], Listing]

    def map(self, finish: Callable[[Listing], T], progress: Progress) -> Iterator[T]:
        def work(index: int) -> T:
            return finish(self.listing_of(index))

        for index, finished in map_functions(self.module, work):
            progress(index, len(self.module.funcs))
            yield finished


class LongListing:
    """Listings that follow one another."""

    def __init__(self, *parts: Listing | EachFunction) -> None:
        self.parts = list(parts)

    def map(self, finish: Callable[[Listing], T], progress: Progress = no_progress) -> Iterator[T]:
        """Yields `finish` of each listing in turn. As in `map_functions`, it may fork."""
        for part in self.parts:
            if isinstance(part, Listing):
                yield finish(part)
            else:
                yield from part.map(finish, progress)

    def pieces(self) -> Iterator[str]:
        """Yields the text as it is made."""
        return self.map(Listing.text)

    def text(self) -> str:
        return "".join(self.pieces())
