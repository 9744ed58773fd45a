"""Tabulates what each pass of `build -O` gives, and what it costs, on sets of modules.

usage: python benchmarks/pass_costs.py [--only PASS]... FOLDER_OR_FILE...

A cell has two percentages. The first is how much larger the modules are when the pass is skipped, as
a geometric mean. The second is the share of the optimizer's CPU time, on one core, that is spent
inside the pass; that of a pass over the module includes its trials.
"""

import argparse
import time
from collections import Counter
from contextlib import ExitStack
from functools import wraps
from pathlib import Path
from statistics import geometric_mean
from unittest.mock import patch

from wat_lsp.binary.reader import read_module
from wat_lsp.binary.writer import write_module
from wat_lsp.optimizer import optimize, pipeline, run
from wat_lsp.optimizer.oversight import Oversight
from wat_lsp.views.pass_names import build_passes

SCHEDULES = (optimize, pipeline, run)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="binaries, or folders of them")
    parser.add_argument("--only", action="append", metavar="PASS")
    arguments = parser.parse_args()
    sets = [
        [file.read_bytes() for file in (sorted(path.glob("*.wasm")) if path.is_dir() else [path])]
        for path in arguments.paths
    ]
    names = [name for name in arguments.only or build_passes() if schedules_with(name)]
    timed = [time_passes(binaries, names) for binaries in sets]
    print(f"| Pass | {' | '.join(path.stem for path in arguments.paths)} |")
    for name in names:
        cells = []
        for binaries, (sizes, shares) in zip(sets, timed, strict=True):
            if name not in shares:
                cells.append("")
                continue
            ratios = [size(each, name) / usual for each, usual in zip(binaries, sizes, strict=True)]
            cells.append(f"{100 * geometric_mean(ratios) - 100:.2f} / {100 * shares[name]:.1f}")
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


def schedules_with(name):
    return [schedule for schedule in SCHEDULES if hasattr(schedule, name.replace("-", "_"))]


def size(binary, *skipped):
    module, _ = read_module(binary)
    optimized = optimize.optimize_module(module, oversight=Oversight(frozenset(skipped)))
    assert not optimized.notices, optimized.notices
    return len(write_module(optimized.module, optimize_stack_ir=True))


def time_passes(binaries, names):
    """Returns the optimized sizes, and the share of the time of each pass that ran."""
    seconds = Counter()

    def timed(name, rewrite):
        @wraps(rewrite)
        def call(subject):
            start = time.process_time()
            result = rewrite(subject)
            seconds[name] += time.process_time() - start
            return result

        return call

    with ExitStack() as patches:
        for name in names:
            attribute = name.replace("-", "_")
            for schedule in schedules_with(name):
                rewrite = timed(name, getattr(schedule, attribute))
                patches.enter_context(patch.object(schedule, attribute, rewrite))
        start = time.process_time()
        sizes = [size(binary) for binary in binaries]
        total = time.process_time() - start
    return sizes, {name: spent / total for name, spent in seconds.items()}


if __name__ == "__main__":
    main()
