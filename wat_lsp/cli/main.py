"""The entry point of `wat-lsp`."""

import gc
import os
import sys
from typing import Final, TextIO

from wat_lsp.cli.shared.console import INTERRUPTED

# A module is many small objects that all survive: frequent collections would find nothing.
_COLLECTOR_THRESHOLD: Final = 1_000_000


def main() -> None:
    gc.set_threshold(_COLLECTOR_THRESHOLD)
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115
    sys.stdout, sys.stderr = _reopen(sys.stdout), _reopen(sys.stderr)
    try:
        _run(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()  # spares the collections at exit


def _reopen(stream: TextIO | None) -> TextIO:
    """Returns a stream that writes UTF-8 with LF.

    It is buffered, since under PYTHONUNBUFFERED a partial write goes unnoticed.
    """
    descriptor = stream.fileno() if stream else os.open(os.devnull, os.O_WRONLY)
    return open(descriptor, "w", 1, "utf-8", "backslashreplace", newline="\n", closefd=False)


def _run(arguments: list[str]) -> None:
    # Importing click takes a quarter of a small job, and these forms leave it nothing to parse.
    match arguments:
        case ["check", *paths] if _all_exist(paths):
            from wat_lsp.cli.shared.diagnosing import check_paths

            sys.exit(check_paths(paths))
        case ["build", *paths] if _all_exist(paths):
            sys.exit(_build(paths, None))
        case ["build", path, "-o", output] if _all_exist([path]) and not os.path.isdir(path):
            sys.exit(_build([path], output))

    from wat_lsp.cli.program import program
    from wat_lsp.system.paths import expand_wildcards

    # Left to itself on Windows, click would also take a function's `$name` for a variable.
    program(expand_wildcards(arguments), prog_name="wat-lsp")


def _build(paths: list[str], output: str | None) -> int:
    from wat_lsp.cli.shared.building import build_paths

    return build_paths(paths, output)


def _all_exist(arguments: list[str]) -> bool:
    """Returns whether there are some, and all are paths that cannot be taken for options."""
    return bool(arguments) and all(one[:1] != "-" and os.path.exists(one) for one in arguments)
