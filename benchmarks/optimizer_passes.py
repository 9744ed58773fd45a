"""Lists the CPU time that each pass of `build -O` takes, and the bytes of code that it saves.

usage: python -m benchmarks.optimizer_passes FILE.wasm...

Use the compiled build. The work is done on one core, so the times add up. A function pass is
charged with the tree that is built for it. A trial's passes count as part of their module pass.
"""

import sys
import time
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from benchmarks.compare.measuring import print_table
from wat_lsp.binary.reader import read_module
from wat_lsp.optimizer import pipeline
from wat_lsp.optimizer.optimize import optimize_module
from wat_lsp.optimizer.oversight import pass_name
from wat_lsp.optimizer.program import Program
from wat_lsp.optimizer.run import Run

LEAST_SHARE = 0.02  # of the time, on some module; a quicker pass counts as part of the rest
REST = "the rest, with reading and writing"


def main():
    paths = [Path(argument) for argument in sys.argv[1:]]
    ledgers = [measure(read_module(path.read_bytes())[0]) for path in paths]
    names = {
        name: None
        for ledger in ledgers
        for name, took in ledger.seconds.most_common()
        if took >= LEAST_SHARE * ledger.total_seconds
    }
    rows = [[name] for name in [*names, REST]]
    for ledger in ledgers:
        ledger.seconds[REST] = ledger.total_seconds - sum(ledger.seconds[name] for name in names)
        ledger.saved[REST] = ledger.total_saved - sum(ledger.saved[name] for name in names)
        for row in rows:
            row += [f"{ledger.seconds[row[0]] * 1000:,.0f}", f"{ledger.saved[row[0]]:,}"]
    heading = [cell for path in paths for cell in (f"{path.stem}: ms", "bytes")]
    print_table("Passes", ["pass", *heading], rows)


class Ledger:
    def __init__(self):
        self.seconds, self.saved = Counter(), Counter()
        self.total_seconds = self.total_saved = 0
        self._is_busy = False

    def charge(self, step, work, size):
        """Returns what `work` does, and notes by how much it makes `size()` fall."""
        if self._is_busy:
            return work()
        self._is_busy = True
        before, began = size(), time.process_time()
        result = work()
        self.seconds[pass_name(step)] += time.process_time() - began
        self.saved[pass_name(step)] += before - size()
        self._is_busy = False
        return result


def measure(module):
    ledger = Ledger()
    apply = Program.apply

    def timed_apply(program, step):
        return ledger.charge(
            step, lambda: apply(program, step), lambda: -sum(program.savings.values())
        )

    class TimedRun:
        def __init__(self, *arguments):
            vars(self)["run"] = Run(*arguments)

        def __getattr__(self, name):
            return getattr(self.run, name)

        def __setattr__(self, name, value):
            setattr(self.run, name, value)

        def flat(self, name, step):
            return ledger.charge(step, lambda: self.run.flat(name, step), lambda: self.run.size)

        def tree(self, name, step):
            return ledger.charge(step, lambda: self.run.tree(name, step), lambda: self.run.size)

    with patch.object(Program, "apply", timed_apply), patch.object(pipeline, "Run", TimedRun):
        began = time.process_time()
        ledger.total_saved = sum(optimize_module(module).savings.values())
        ledger.total_seconds = time.process_time() - began
    return ledger


if __name__ == "__main__":
    main()
