"""Watching and skipping passes by name. A pass is called after its function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from wat_lsp.optimizer.node import Function
from wat_lsp.wasm.module import Module

# What a watcher is told when code goes back to what it was, because it grew or a pass failed.
UNDONE: Final = "undone"

# Gets a pass's name, and a function as that pass left it, by its index in the source.
Watcher = Callable[[str, Module, int, Function], None]


@dataclass(frozen=True)
class Oversight:
    skipped: frozenset[str] = frozenset()
    watcher: Watcher | None = None
    keeps_positions: bool = True  # whether the result must lead back to its source


UNSEEN: Final = Oversight()


def pass_name(rewrite: Callable[..., object]) -> str:
    return rewrite.__name__.replace("_", "-")
