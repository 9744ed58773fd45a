"""The coverage that `test` reports."""

import os
from collections.abc import Iterable
from itertools import chain
from typing import Final

from wat_lsp.cli.shared.console import FINE, Failure, complain, printable, write_error
from wat_lsp.cli.shared.inputs import STDIN, save
from wat_lsp.run.counts import SourceCounts
from wat_lsp.run.coverage import LCOV_STARTS, FileCoverage, describe_coverage, lcov
from wat_lsp.run.scripts.records import IN_SCRIPT

_ADVICE: Final = "give --coverage a name of its own, such as lcov.info"


class Coverage:
    """Adds up what scripts have run. Raises Failure if the LCOV would replace another file."""

    def __init__(self, lcov_path: str) -> None:
        if lcov_path.lower().endswith((".wat", ".wast", ".wasm")):
            raise Failure(f"{lcov_path}: is named like code, not like LCOV; {_ADVICE}")
        if lcov_path != STDIN and _holds_other_work(lcov_path):
            raise Failure(
                f"{lcov_path}: the coverage would replace this file, which is not LCOV; {_ADVICE}"
            )
        self._lcov_path = lcov_path
        self._files: dict[str, FileCoverage] = {}  # by the real path
        self._has_script = False

    def add(self, script: str, sources: Iterable[SourceCounts]) -> None:
        self._has_script = True
        for counts in sources:
            name = script if counts.source.name == IN_SCRIPT else counts.source.name
            if counts.functions:
                self._files.setdefault(os.path.realpath(name), FileCoverage(name)).add(counts)

    def finish(self) -> int:
        """Reports each file on standard error, writes the LCOV, and returns a status."""
        if not self._has_script:  # a mistyped path leaves the last report as it is
            return FINE
        files = sorted(self._files.values(), key=lambda file: file.name)
        for file in files:
            missed = file.missed_lines()
            line = f"{file.name}: {describe_coverage(file.lines.values(), file.ways.values())}"
            write_error(printable(line) + (f"; not run: {missed}\n" if missed else "\n"))
        if len(files) != 1:
            lines = chain.from_iterable(file.lines.values() for file in files)
            ways = chain.from_iterable(file.ways.values() for file in files)
            write_error(f"in all: {describe_coverage(lines, ways)}\n")
        try:
            save(self._lcov_path, lcov(files))
        except Failure as failure:
            complain(str(failure))
            return failure.status
        return FINE


def _holds_other_work(path: str) -> bool:
    if not os.path.isfile(path) or not os.path.getsize(path):
        return False
    try:
        with open(path, "rb") as file:
            return file.read(len(LCOV_STARTS[0])) not in LCOV_STARTS
    except OSError:
        return True
