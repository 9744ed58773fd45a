"""A host whose modules count their instructions."""

from collections import Counter
from collections.abc import Callable, Collection
from functools import cache, cached_property

import wasmtime

from wat_lsp.run import binding
from wat_lsp.run.counting.instrument import FIRST_FREE, CountedModule, instrument
from wat_lsp.run.counting.reading import Cells, read_counts
from wat_lsp.run.counts import Profile
from wat_lsp.run.host import Fault, WasmHost
from wat_lsp.run.loading import LoadedModule
from wat_lsp.text.lines import LineIndex
from wat_lsp.wasm.module import Module


class CountingHost(WasmHost):
    """Counts in the modules that were compiled with `rewrite`. All instances of one add up."""

    def rewrite(self, loaded: LoadedModule, unreadable: Collection[int] = ()) -> Module:
        start = self._counted[-1][1].end if self._counted else FIRST_FREE
        text = loaded.source.content
        index = self._index_of(text) if isinstance(text, str) else None
        self._counted.append((loaded, instrument(loaded.module, index, start)))
        return self._counted[-1][1].module

    def explain(self, error: wasmtime.Trap | wasmtime.WasmtimeError) -> Fault:
        """Also notes where the failure left a straight run, which has been counted whole."""
        fault = super().explain(error)
        self._failures.update((top.source, top.start) for top in fault.frames[:1])
        return fault

    def profile(self) -> Profile:
        """Returns the counts so far. Any thread may call it, even while the program runs."""
        counted = list(self._counted)
        size = counted[-1][1].end if counted else FIRST_FREE
        content = bytes(binding.memory_bytes(self.store, self.common_memory)[:size])
        return Profile(read_counts(counted, Cells(content.ljust(size, b"\0")), self._failures))

    @cached_property
    def _counted(self) -> list[tuple[LoadedModule, CountedModule]]:
        return []

    @cached_property
    def _index_of(self) -> Callable[[str], LineIndex]:
        return cache(lambda text: LineIndex(text))  # a script's modules share one text

    @cached_property
    def _failures(self) -> Counter[tuple[str, int]]:
        return Counter()
