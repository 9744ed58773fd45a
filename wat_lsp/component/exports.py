"""The functions that a component exports, by the names under which they are run."""

from collections.abc import Mapping

from wat_lsp.component.model import Member
from wat_lsp.component.sorts import Sort


def exported_functions(exports: Mapping[str, Member]) -> dict[str, Member]:
    """Returns a component's own functions, and those of its interfaces as `interface#name`."""
    found: dict[str, Member] = {}
    for name, item in exports.items():
        if item.sort is Sort.FUNC:
            found[name] = item
        elif item.sort is Sort.INSTANCE and isinstance(item.shape, dict):
            members = item.shape.items()
            found |= {f"{name}#{inner}": one for inner, one in members if one.sort is Sort.FUNC}
    return found


def is_command(name: str) -> bool:
    """Returns whether a function is the one by which WASI runs a program."""
    return name.startswith(("wasi:cli/run@", "wasi:cli/run#")) and name.endswith("#run")
