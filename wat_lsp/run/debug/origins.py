"""Which modules of a program will share a memory, before any of them is instantiated."""

from collections.abc import Iterable

from wat_lsp.run.linking import ImportKey, import_key
from wat_lsp.run.loading import LoadedModule
from wat_lsp.run.units import Unit
from wat_lsp.wasm.module import Import
from wat_lsp.wasm.spaces import Space


class MemoryOrigins:
    """Follows the imports of memories. Two memories with the same origin are one."""

    def __init__(self) -> None:
        self.exporters: dict[Import, LoadedModule] = {}

    def add(self, units: Iterable[Unit]) -> None:
        for unit in units:
            self.exporters |= unit.links.exporters

    def of(self, loaded: LoadedModule, index: int) -> tuple[LoadedModule, int] | ImportKey:
        """Returns where a memory is defined, or else the import by which the host supplies it."""
        entries = [entry for entry in loaded.module.imports if entry.space == Space.MEMORY]
        if index >= len(entries):
            return loaded, index
        entry = entries[index]
        if exporter := self.exporters.get(entry):
            for export in exporter.module.exports:
                if (export.name, export.space) == (entry.name, Space.MEMORY):
                    return self.of(exporter, export.index)
        return import_key(entry)
