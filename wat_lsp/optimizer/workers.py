"""Does the same work on many functions, in forked processes when that pays."""

import gc
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Final, TypeVar

from wat_lsp.optimizer.faults import OptimizerFault, for_each_function
from wat_lsp.system.cores import CAN_FORK
from wat_lsp.system.sharing import map_in_order

_Result = TypeVar("_Result")

# A worker is started for each this many instructions to read, up to the number of jobs.
SMALLEST_SHARE = 50_000
HEAVY: Final = 12  # about how many times as long a stage of passes takes
_BATCHES_PER_WORKER: Final = 16
_LONGEST_BATCH: Final = 20_000  # instructions; garbage is collected after each batch


def share_out(
    lengths: dict[int, int],
    work: Callable[[int], _Result],
    jobs: int,
    effort: int = 1,
    report: Callable[[float], None] | None = None,
) -> dict[int, _Result]:
    """Returns `work` of each index in `lengths`, in rising order. Raises OptimizerFault.

    `work` may run in a forked child, so its result must pickle, and it must change nothing.
    `report` gets the fraction that is done. If it raises, the workers are ended.
    """
    total = sum(lengths.values())
    workers = count_workers(total * effort, jobs)
    batches = _divide(lengths, min(total // (workers * _BATCHES_PER_WORKER), _LONGEST_BATCH))
    results: dict[int, _Result] = {}
    reasons: dict[int, str] = {}
    done = 0
    with closing(map_in_order(partial(_do_batch, work), batches, workers)) as outcomes:
        for found, faults in outcomes:
            results.update(found)
            reasons.update(faults)
            done += sum(lengths[index] for index in found)
            if report is not None:
                report(done / total)
    if reasons:
        raise OptimizerFault(dict(sorted(reasons.items())))
    return {index: results[index] for index in sorted(results)}


def count_workers(length: int, jobs: int) -> int:
    """Returns how many processes are worth starting to read so many instructions."""
    return max(min(jobs, length // SMALLEST_SHARE), 1) if CAN_FORK else 1


def _divide(lengths: dict[int, int], batch_length: int) -> list[list[int]]:
    """Returns batches with the longest functions first, so that the workers end together."""
    batches: list[list[int]] = []
    room = 0
    for index in sorted(lengths, key=lengths.__getitem__, reverse=True):
        if room <= 0:
            batches.append([])
            room = batch_length
        batches[-1].append(index)
        room -= lengths[index]
    return batches


def _do_batch(
    work: Callable[[int], _Result], batch: list[int]
) -> tuple[dict[int, _Result], dict[int, str]]:
    try:
        return for_each_function(batch, work), {}
    except OptimizerFault as fault:
        return {}, fault.reasons
    finally:
        gc.collect(0)  # which is quick now that the nodes are gone
