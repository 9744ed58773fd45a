"""Sharing the check of a large text among all cores."""

from typing import cast

from wat_lsp.analysis.field import Summary
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.system.sharing import CHARACTERS_PER_BYTE, cores_for, map_by_size
from wat_lsp.wasm.limits import MAX_MODULE_ERRORS


def check_bodies_in_parallel(analysis: Analysis) -> None:
    """Checks a large module's bodies on several cores.

    A child reports only its clean bodies. The analysis checks the others when it needs them.
    As in one process, checking stops at the limit on errors.
    """
    fields = [field for field in analysis.fields if field.body_start >= 0 and field.body is None]
    sizes = {at: field.length // CHARACTERS_PER_BYTE for at, field in enumerate(fields)}
    if cores_for(sum(sizes.values())) == 1:
        return

    def check(at: int) -> tuple[int, set[int] | None]:
        analysis.check_bodies([fields[at]])
        body = cast("Summary", fields[at].body)
        return body.error_count, body.uses if body.has_only_uses() else None

    errors = 0
    for at, (count, uses) in map_by_size(sizes, check):
        if uses is not None and fields[at].body is None:
            fields[at].body = Summary([], uses, [])
        errors += count
        if errors >= MAX_MODULE_ERRORS:
            for field in fields[at + 1 :]:
                field.body = None  # it is chance which of these this process has checked
            break
