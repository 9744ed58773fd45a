"""Tabulates what each pass of `build -O` gives in the end, and what it costs, on sets of modules.

usage: python -m benchmarks.skipped_passes [--only PASS]... FOLDER_OR_FILE...

A cell has two percentages: how much larger the binaries are when the pass is skipped, as a
geometric mean, and the pass's share of the CPU time, as `optimizer_passes` counts it.
"""

import argparse
from pathlib import Path
from statistics import geometric_mean

from benchmarks.optimizer_passes import measure
from wat_lsp.binary.reader import read_module
from wat_lsp.views.compile import compile
from wat_lsp.views.level import Level
from wat_lsp.views.pass_names import build_passes
from wat_lsp.views.stored import BinaryFile
from wat_lsp.views.subject import Subject


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="binaries, or folders of them")
    parser.add_argument("--only", action="append", metavar="PASS")
    arguments = parser.parse_args()
    sets = [Modules(path) for path in arguments.paths]
    print(f"| pass | {' | '.join(path.stem for path in arguments.paths)} |")
    for name in arguments.only or build_passes():
        print(f"| {name} | {' | '.join(each.cell(name) for each in sets)} |", flush=True)


class Modules:
    def __init__(self, path):
        files = sorted(path.glob("*.wasm")) if path.is_dir() else [path]
        self._binaries = [file.read_bytes() for file in files]
        self._ledgers = [measure(read_module(binary)[0]) for binary in self._binaries]
        self._sizes = self._optimized_sizes()

    def cell(self, name):
        sizes = zip(self._optimized_sizes(name), self._sizes, strict=True)
        growth = geometric_mean([size / usual for size, usual in sizes]) - 1
        seconds = sum(ledger.seconds[name] for ledger in self._ledgers)
        share = seconds / sum(ledger.total_seconds for ledger in self._ledgers)
        return f"{100 * growth:.2f} / " + (f"{100 * share:.1f}" if seconds else "–")

    def _optimized_sizes(self, *skipped):
        subjects = [Subject(BinaryFile(binary)) for binary in self._binaries]
        return [
            len(compile(each, Level.FULL, skipped=frozenset(skipped)).binary) for each in subjects
        ]


if __name__ == "__main__":
    main()
