"""Sharing many files out among all cores."""

import contextlib
import os
from collections.abc import Callable, Iterator
from typing import Final, TypeVar

from wat_lsp.cli.shared.inputs import STDIN
from wat_lsp.cli.shared.progress import ProgressBar
from wat_lsp.system.cores import available_jobs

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
