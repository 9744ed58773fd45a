"""Times every command and view, with its peak memory, beside the native tool that does the same.

usage: python -m benchmarks.commands FILE... [--only "ROW;..."] [--budget SECONDS]
       python -m benchmarks.commands --targets TEXT.wat BINARY.wasm

Each file is a valid module, as text or as a binary. Use the compiled build on a quiet Linux
machine, with wasm-tools and wasm-opt on PATH.
"""

import argparse
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks.compare.measuring import memory_with_children, print_table

MOST_RUNS = 9
SAMPLING_SECONDS = 0.02
# Each row is our arguments, and the native tool's command. IN and OUT stand for files.
COMMANDS = {
    "check": ("check IN", "wasm-tools validate IN"),
    "build": ("build IN -o OUT", "wasm-tools parse IN -o OUT"),
    "build -O": ("build -O IN -o OUT", "wasm-opt -all -Oz IN -o OUT"),
    "print": ("print IN", "wasm-tools print IN"),
    "print, beside -o": ("print IN", "wasm-tools print IN -o OUT"),  # which buffers its lines
    "print --fold": ("print --fold IN", "wasm-tools print -f IN -o OUT"),
    "print --offsets": ("print --offsets IN", "wasm-tools print -p IN -o OUT"),
    "stackir": ("stackir IN", "wasm-opt -all --print-stack-ir IN"),
    "mir": ("mir IN", ""),
    "mir -O": ("mir -O IN", ""),
    "size": ("size IN", "wasm-opt -all -Oz IN -o OUT"),
    "locate": ("locate IN OFFSET", ""),
    "diff": ("diff IN IN", ""),
    "asm --func": ("asm --func FUNC IN", ""),
    "fmt": ("fmt --check IN", ""),
}
# The server's commands. The first is for a binary, and the others for an open text.
VIEWS = {
    "view: print": ("print", {}),
    "view: StackIR": ("stackIR", {}),
    "view: MIR": ("mir", {}),
    "view: size": ("size", {}),
    "view: treemap": ("size", {"format": "json"}),
    "view: build": ("build", {}),
    "every saving": ("", {}),  # the code action, in the longest function
}
TEXT_TARGETS = ["build", "build -O", "stackir"]
BINARY_TARGETS = ["check", "build -O", "print", "print, beside -o"]


class Cost(NamedTuple):
    wall: float
    cpu: float | None
    memory: int


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--only", type=lambda rows: rows.split(";"), default=[*COMMANDS, *VIEWS])
    parser.add_argument("--targets", action="store_true", help="only the rows that have a target")
    parser.add_argument("--budget", type=float, default=2, help="for repeating one row")
    parser.add_argument("--wat-lsp", type=shlex.split, default=["wat-lsp"])
    arguments = parser.parse_args()
    heading = ["", "time", "CPU", "memory", "native tool", "time", "CPU", "memory", "ratio"]
    for path in arguments.files:
        names = arguments.only
        if arguments.targets:
            names = BINARY_TARGETS if is_binary(path) else TEXT_TARGETS
        rows = [measure_apart(name, path, arguments) for name in names if applies(name, path)]
        print_table(f"{path.name}, {path.stat().st_size:,} bytes", heading, rows)


def is_binary(path):
    return path.suffix == ".wasm"


def applies(name, path):
    if name == "view: print":
        return is_binary(path)
    return not is_binary(path) or not (name == "fmt" or name in VIEWS)


def measure_apart(name, path, arguments):
    """Measures a row in a new process, since a child's peak memory starts at its parent's."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(measure_row, name, path, arguments).result()


def measure_row(name, path, arguments):
    print(f"{path.name}: {name}", file=sys.stderr)
    if name in VIEWS:
        return [name, *cells(view_cost(arguments.wat_lsp, path, *VIEWS[name])), *[""] * 5]
    ours, theirs = COMMANDS[name]
    if name == "build" and is_binary(path):
        theirs = ""  # it would only copy the file
    with tempfile.TemporaryDirectory() as folder:
        words = {"IN": str(path), "OUT": f"{folder}/out"}
        if "OFFSET" in ours:
            words["OFFSET"] = middle_of_code(path)
        if "FUNC" in ours:
            words["FUNC"] = middle_function(path)
        commands = [arguments.wat_lsp + [words.get(word, word) for word in ours.split()]]
        if name == "size":  # or it would run wasm-opt itself
            commands[0] = ["env", "PATH=", *resolved(commands[0])]
        if theirs:
            commands.append([words.get(word, word) for word in theirs.split()])
        costs = command_costs(commands, Path(folder, "printed"), arguments.budget)
    if not theirs:
        return [name, *cells(costs[0]), *[""] * 5]
    tool = theirs.replace(" IN", "").replace(" OUT", "").replace(" -all", "")
    ratio = f"{costs[0].wall / costs[1].wall:.2g}"
    return [name, *cells(costs[0]), tool, *cells(costs[1]), ratio]


def resolved(command):
    return [shutil.which(command[0]) or sys.exit(f"needs {command[0]} on PATH"), *command[1:]]


def middle_of_code(path):
    sections = subprocess.check_output(["wasm-tools", "objdump", path], text=True).splitlines()
    extent = next(line for line in sections if line.split()[0] == "code").split("|")[1]
    return hex(sum(int(bound, 16) for bound in extent.split("-")) // 2)


def middle_function(path):
    """Returns an index among the functions that have code."""
    printed = subprocess.check_output(["wasm-tools", "print", "--skeleton", path], text=True)
    indices = re.findall(r"^  \(func .*?\(;(\d+);\)", printed, re.M)
    return indices[len(indices) // 2]


def cells(cost):
    seconds = [f"{amount:.3g} s" if amount else "" for amount in (cost.wall, cost.cpu)]
    return [*seconds, f"{cost.memory / 1e6:,.0f} MB"]


def command_costs(commands, printed, budget):
    """Runs the commands in turn: once to watch their memory, and then on the clock."""
    memories = [run(command, printed, watches=True).memory for command in commands]
    deadline = time.monotonic() + budget
    rounds = []
    while not rounds or (len(rounds) < MOST_RUNS and time.monotonic() < deadline):
        rounds.append([run(command, printed, watches=False) for command in commands])
    return [
        Cost(
            statistics.median(one.wall for one in runs),
            statistics.median(one.cpu for one in runs),
            memory,
        )
        for runs, memory in zip(zip(*rounds, strict=True), memories, strict=True)
    ]


def run(command, printed, watches):
    with printed.open("wb") as output, tempfile.TemporaryFile() as errors:
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=errors)
        watch = MemoryWatch(process.pid) if watches else None
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        shared = watch.stop() if watch else 0
        errors.seek(0)
        if process.returncode and "--check" not in command:
            sys.exit(f"{shlex.join(command)} failed:\n{errors.read().decode()}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, max(usage.ru_maxrss * 1024, shared))


def view_cost(wat_lsp, path, command, options):
    """Asks a new server once. The time is from the request, and the memory includes the server."""
    # Late, or our children would start with its memory.
    from tests.support.client import CAPABILITIES, Client

    CAPABILITIES["textDocument"]["codeAction"]["resolveSupport"] = {"properties": ["edit"]}
    server = ["env", "PATH=", *resolved(wat_lsp)]  # or the size view would run wasm-opt too
    with Client(server, timeout=3600) as client, tempfile.TemporaryDirectory() as folder:
        uri = path.resolve().as_uri()
        if not is_binary(path):
            uri = client.open(path.read_text(), Path(folder, path.name).as_uri())
            client.diagnostics(uri)
        send = partial(client.command, f"wat-lsp.{command}", uri=uri, **options)
        if not command:
            send = every_saving(client, uri)
        watch = MemoryWatch(client.process.pid)
        began = time.perf_counter()
        send()
        return Cost(client.received_at - began, None, watch.stop())


def every_saving(client, uri):
    """Returns a call that takes every saving in the longest function that offers them."""
    text = client.texts[uri]
    starts = [found.start(1) for found in re.finditer(r"^\s*(\(func)\b", text, re.M)]
    for start, _ in sorted(pairwise([*starts, len(text)]), key=lambda pair: pair[0] - pair[1]):
        params = {
            "textDocument": {"uri": uri},
            "range": client.range(uri, start, start),
            "context": {"diagnostics": [], "only": ["refactor.saving"]},
        }
        for action in client.request("textDocument/codeAction", params):
            if action["title"].startswith("Take every"):
                return partial(client.request, "codeAction/resolve", action)
    sys.exit("no function offers a saving")


class MemoryWatch(threading.Thread):
    """Samples the memory of a process together with its children."""

    def __init__(self, process_id):
        super().__init__(daemon=True)
        self._process_id = process_id
        self._is_over = threading.Event()
        self._peak = 0
        self.start()

    def run(self):
        while True:
            self._peak = max(self._peak, memory_with_children(self._process_id))
            if self._is_over.wait(SAMPLING_SECONDS):
                return

    def stop(self):
        self._is_over.set()
        self.join()
        return self._peak


if __name__ == "__main__":
    main()
