"""A module in another file, as those that import from it see it."""

from __future__ import annotations

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from wat_lsp.wasm.module import Func, Module, Tag
from wat_lsp.wasm.spaces import IndexSpace

if TYPE_CHECKING:
    from wat_lsp.analysis.module_analysis import Analysis


class Exporter:
    """One state of a file's declarations. An edit inside a function's body makes no new one."""

    def __init__(
        self, path: Path, module: Module, is_complete: bool, analysis: Analysis | None = None
    ) -> None:
        self.path = path  # absolute
        self.module = module
        self.is_complete = is_complete  # whether no error can have hidden or changed an export
        self.analysis = analysis  # None for a binary
        self.is_module = True  # unless its text does not even start like one
        self.exports = {export.name: export for export in module.exports}

    def parameter_names(self, space: IndexSpace, index: int) -> list[str]:
        """Returns a name, or "", for each parameter of a function or a tag."""
        item, analysis = self.module.items(space)[index], self.analysis
        if not isinstance(item, Func | Tag):
            return []
        count = len(item.type.signature.params)
        if analysis is None and isinstance(item, Func) and item.has_body:
            from wat_lsp.binary.decoder import Unreadable

            with contextlib.suppress(Unreadable):  # its code has not been checked
                named = item.read_body(checked=False).local_names
                return [named.get(at, "") for at in range(count)]
        field = analysis.field_of(space, index) if analysis else None
        written = field.params if field and field.body_start >= 0 else item.params
        names = [param.name for param in written]
        names = names if any(names) else [param.name for param in item.type.params]
        return names if len(names) == count else [""] * count


class LinkedModule(NamedTuple):
    """What a module name means to one importer."""

    title: str  # the file, as messages call it
    is_certain: bool  # unlike a file that was only found beside, for which the host may stand
    exporter: Exporter | None
    fault: str = ""  # why there is no exporter. If that is empty too, the file is on its way.
