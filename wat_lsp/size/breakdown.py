"""Where the bytes of a module are before optimizing: in its file, or else in its plain build."""

import gzip
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Final

from wat_lsp.binary import format
from wat_lsp.binary.offsets import read_sections
from wat_lsp.binary.writer import Encoded
from wat_lsp.size.items import ItemSize, list_items
from wat_lsp.size.packages import by_package
from wat_lsp.size.retention import Retention
from wat_lsp.system.sharing import cores_for, map_in_order
from wat_lsp.wasm.data_layout import placed_segments
from wat_lsp.wasm.module import Module

PADDING: Final = "padding"
COMPONENT_OWN: Final = "the component's own sections"
_NAMES: Final = f"custom {format.NAME_SECTION}"


class Breakdown:
    """A module's bytes by section, item and package.

    It keeps no hold on the module. Every list and table has the largest first.
    """

    def __init__(self, module: Module, written: Encoded, file: bytes | None, title: str) -> None:
        """Measures a module.

        `file` is the binary that the module was read from. A core module has a `title`.
        """
        self.title = title
        self.written = written
        self.file = file
        self.size = len(written.data if file is None else file)
        sections = self.written_sections = _summed(written.sections)
        if file is not None:
            sections = _without_padding(_summed(read_sections(file)), sections)
        self.sections = dict(sections.most_common())  # they add up to `size`
        items = list_items(module, written)
        self.items = sorted(items.values(), key=lambda item: -item.size)
        self.functions = self.items_in("code")
        self.retention = Retention(module, items)
        self.addresses = {placed.segment: placed.start for placed in placed_segments(module)}

    @cached_property
    def gzipped(self) -> int:
        return self.written_gzipped if self.file is None else gzipped_size(self.file)

    @cached_property
    def written_gzipped(self) -> int:
        return gzipped_size(self.written.data)

    @cached_property
    def packages(self) -> dict[str, list[ItemSize]]:
        return by_package(self.functions)

    def gzipped_beside(self, others: list[bytes]) -> list[int]:
        """Returns the gzipped sizes of other binaries, and works out its own on the same cores."""
        own = [self.written.data, self.file or self.written.data]
        distinct = list(dict.fromkeys(own + others))
        cores = cores_for(sum(map(len, distinct)) // 2)
        sizes = dict(zip(distinct, map_in_order(gzipped_size, distinct, cores), strict=True))
        self.written_gzipped, self.gzipped = sizes[own[0]], sizes[own[1]]
        return [sizes[binary] for binary in others]

    def items_in(self, section: str) -> list[ItemSize]:
        return [item for item in self.items if item.section == section]


def gzipped_size(data: bytes) -> int:
    return len(gzip.compress(data, mtime=0))


def _summed(sections: Iterable[tuple[str, int]]) -> Counter[str]:
    sums: Counter[str] = Counter()
    for name, size in sections:
        sums[name] += size
    return sums


def _without_padding(file: Counter[str], written: Counter[str]) -> Counter[str]:
    """Moves into a row of its own what each section loses in the shortest encoding."""
    padding = file - written
    for name in [_NAMES, *(file.keys() - written.keys())]:  # these the writer leaves out whole
        del padding[name]
    return file - padding + Counter({PADDING: padding.total()})
