"""A module of text that is stepped through, and the moments of a run."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import wasmtime

from wat_lsp.run.debug.expressions import Declarations
from wat_lsp.run.debug.instrument import Instrumented, instrument
from wat_lsp.run.debug.places import Places
from wat_lsp.run.instrumenting.sites import StopSite
from wat_lsp.run.loading import LoadedModule


class SteppedModule:
    """An instrumented module, with what it takes to speak of it in its author's terms."""

    def __init__(
        self, engine: wasmtime.Engine, loaded: LoadedModule, unreadable: Collection[int]
    ) -> None:
        self.loaded = loaded
        self.module = loaded.module
        self._engine = engine
        self._unreadable = unreadable

    @cached_property
    def instrumented(self) -> Instrumented:
        return instrument(self.module, self._unreadable)

    @cached_property
    def sites(self) -> list[StopSite]:
        return self.instrumented.sites

    @cached_property
    def declarations(self) -> Declarations:
        return Declarations(self._engine, self.instrumented)

    @cached_property
    def places(self) -> Places:
        return Places(self.loaded, self.sites)


class Spot(NamedTuple):
    """A site of a module."""

    stepped: SteppedModule
    site: StopSite


class Moment(NamedTuple):
    """A frame, just before an instruction. A deeper frame has a higher address."""

    time: int  # the first instruction of a run is at 1
    stepped: SteppedModule
    site: StopSite
    frame: int
    instance: int  # its number, which is the same in every replay

    def goes_on(self, earlier: "Moment") -> bool:
        """Returns whether both are in one pass over a line. A loop's next round is another."""
        one, other, places = earlier.site, self.site, self.stepped.places
        return (
            (earlier.frame, earlier.instance) == (self.frame, self.instance)
            and one.function == other.function
            and one.number < other.number
            and places.line(one) == places.line(other)
        )
