"""Sharing work out among all cores: many files, or the functions of a large one."""

import contextlib
import os
from collections.abc import Callable, Iterator
from typing import Final, TypeVar, cast

from wat_lsp.analysis.field import Summary
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.cli.shared.inputs import STDIN
from wat_lsp.cli.shared.progress import ProgressBar
from wat_lsp.system.cores import available_jobs
from wat_lsp.system.sharing import CHARACTERS_PER_BYTE, cores_for, map_by_size
from wat_lsp.wasm.limits import MAX_MODULE_ERRORS

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

# In bytes of input. Less than this is done before workers have started.
_WORTH_SHARING: Final = 1 << 20
_COST_PER_FILE: Final = 4 << 10


def map_over_files(
    title: str, work: Callable[[_Job], _Result], jobs: list[_Job], paths: list[str]
) -> list[_Result]:
    """Returns `work` of each job, in order. `paths` is the file that each one reads."""
    costs = [_cost(path) for path in paths]
    total = sum(costs)
    is_shared = len(jobs) > 1 and total >= _WORTH_SHARING and STDIN not in paths
    results: dict[int, _Result] = {}
    done = 0
    with ProgressBar(title) as progress:
        for position, result in _outcomes(work, jobs, available_jobs() if is_shared else 1):
            results[position] = result
            done += costs[position]
            if done < total:
                progress(done, total)
    return [results[position] for position in range(len(jobs))]


def _cost(path: str) -> int:
    with contextlib.suppress(OSError):
        return _COST_PER_FILE + os.path.getsize(path)
    return _COST_PER_FILE


def _outcomes(
    work: Callable[[_Job], _Result], jobs: list[_Job], cores: int
) -> Iterator[tuple[int, _Result]]:
    """Yields each job's position and result. This process does what the children leave undone."""
    undone = dict(enumerate(jobs))
    if cores > 1:
        from wat_lsp.system.parallel import map_in_children

        for position, result in map_in_children(work, jobs, min(cores, len(jobs))):
            del undone[position]
            yield position, result
    for position, job in undone.items():
        yield position, work(job)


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
