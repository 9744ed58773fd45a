"""The names of the passes that can be skipped."""

from collections.abc import Iterable
from inspect import isroutine
from typing import Final

from wat_lsp.diagnostics.suggest import did_you_mean, near_names
from wat_lsp.stackir.generate import SKIPPABLE
from wat_lsp.views.refusals import NoSubject

_PASS_PACKAGES: Final = tuple(
    f"wat_lsp.optimizer.{name}." for name in ("passes", "module_passes", "sharing")
)
# Without these, later passes would go wrong or the module would be invalid.
_NEEDED: Final = frozenset([
    "remove-dead-code", "mend-initialization", "remove-unused", "renumber", "update-customs",
    "pack-elems", "stack-ir-dead-code", "undone",
])  # fmt: skip
_NOT_PASSES: Final = frozenset(["may-have-padding"])


def pass_names(is_mir: bool) -> list[str]:
    from wat_lsp.mir.optimize import PASSES  # slow to import

    return list(PASSES) if is_mir else build_passes()


def build_passes() -> list[str]:
    """Returns those of `build -O`: the passes that the optimizer's schedules import."""
    from wat_lsp.optimizer import optimize, pipeline, run  # slow to import
    from wat_lsp.optimizer.oversight import pass_name

    imported = [*vars(run).values(), *vars(pipeline).values(), *vars(optimize).values()]
    names = {
        pass_name(one)
        for one in imported
        if isroutine(one) and str(one.__module__).startswith(_PASS_PACKAGES)
    }
    return [*sorted(names - _NEEDED - _NOT_PASSES), *SKIPPABLE]


def skipped_passes(names: Iterable[str], is_mir: bool = False) -> frozenset[str]:
    """Returns the names as a set. Raises NoSubject for one that cannot be skipped."""
    wanted = frozenset(names)
    if not wanted:
        return wanted
    known = pass_names(is_mir)
    for name in sorted(wanted.difference(known)):
        if name in _NEEDED:
            raise NoSubject(f"`{name}` cannot be skipped, since what follows it needs it")
        advice = did_you_mean(near_names(name, known)) or f"; they are {', '.join(known)}"
        raise NoSubject(f"no pass is called `{name}`{advice}")
    return wanted
