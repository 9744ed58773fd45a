"""Does the same work on each function of a module, on all cores when the module is large."""

from collections.abc import Callable, Generator, Iterator
from typing import Final, TypeVar

from wat_lsp.system.cores import CAN_FORK, available_jobs
from wat_lsp.wasm.module import Module

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

# In bytes of code. Less than this is done before a process has started.
SMALLEST_SHARE = 100_000
CHARACTERS_PER_BYTE: Final = 10  # of a function's text and its code, about
_BATCHES_PER_SHARE: Final = 8  # small ones even out the work, and keep little text in memory


def cores_for(code_size: int) -> int:
    """Returns how many processes are worth starting for so many bytes of code."""
    return max(min(available_jobs(), code_size // SMALLEST_SHARE), 1) if CAN_FORK else 1


def map_functions(
    module: Module, work: Callable[[int], _Result], shares: bool = True
) -> Iterator[tuple[int, _Result]]:
    """Yields the index of each function that has a body, in order, and `work` of that index.

    `work` may run in a forked child, so its result must pickle, and what it changes may be lost.
    """
    sizes = {index: func.code_size for index, func in enumerate(module.funcs) if func.has_body}
    return map_by_size(sizes, work, shares)


def map_by_size(
    sizes: dict[int, int], work: Callable[[int], _Result], shares: bool = True
) -> Iterator[tuple[int, _Result]]:
    """Yields each key of `sizes`, which are in bytes of code, and `work` of that key."""
    batches: list[list[int]] = []
    room = 0
    for index, size in sizes.items():
        if room <= 0:
            batches.append([])
            room = SMALLEST_SHARE // _BATCHES_PER_SHARE
        batches[-1].append(index)
        room -= size

    def do_batch(batch: list[int]) -> list[tuple[int, _Result]]:
        return [(index, work(index)) for index in batch]

    for results in map_in_order(do_batch, batches, cores_for(sum(sizes.values())) if shares else 1):
        yield from results


def map_in_order(
    work: Callable[[_Job], _Result], jobs: list[_Job], cores: int
) -> Generator[_Result, None, None]:
    """Yields each result as soon as those before it are there."""
    early: dict[int, _Result] = {}
    done = 0
    if cores > 1 and len(jobs) > 1:
        from wat_lsp.system.teamwork import map_with_children  # late, since few modules are large

        for position, result in map_with_children(work, jobs, min(cores, len(jobs)) - 1):
            early[position] = result
            while done in early:
                yield early.pop(done)
                done += 1
    for position in range(done, len(jobs)):
        yield early.pop(position) if position in early else work(jobs[position])
