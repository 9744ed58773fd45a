"""Times keystrokes, references and a rename in the server, with 100 linked files and with none.

Beside the time to the answer, it gives the server's CPU time until that is idle. It needs Linux.

Usage: python -m benchmarks.linked_files [SERVER COMMAND...]
"""

import contextlib
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from tests.support.client import SERVER, Client, RequestError

FILES = 100
FUNCTIONS = 200  # in the file that is edited
KEYSTROKES = 300
BODY = "(i32.add (local.get $x) (i32.const 1))"


def module(imports=(), functions=5):
    lines = [f'(import "{name}" "f0" (func ${name} (param i32) (result i32)))' for name in imports]
    lines += [
        f'(func $f{number} (export "f{number}") (param $x i32) (result i32)\n    {BODY})'
        for number in range(functions)
    ]
    lines += [f'(func (export "{name}") (drop (call ${name} (i32.const 0))))' for name in imports]
    return "(module\n  " + "\n  ".join(lines) + ")\n"


def main(command):
    names = [f"m{number}" for number in range(FILES)]
    text = module(names, FUNCTIONS)
    projects = {
        "no linked file": ({}, False),
        "importing from 100 files": ({name: module() for name in names}, False),
        "imported by 100 open files": ({f"user{name}": module(["main"]) for name in names}, True),
    }
    for title, (files, are_open) in projects.items():
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            for name, content in {**files, "main": text}.items():
                (root / f"{name}.wat").write_text(content)
            with Client(command, rootUri=root.as_uri()) as client:
                for name, content in files.items() if are_open else ():
                    client.open(content, (root / f"{name}.wat").as_uri())
                client.sync()
                print(title)
                measure(client, text, (root / "main.wat").as_uri())


def measure(client, text, uri):
    report("open", [timed(client, lambda: client.diagnostics(client.open(text, uri)))])
    in_body, in_export = text.index("1))", len(text) // 2), text.index('"f100"') + 1
    report("a keystroke in a body", keystrokes(client, uri, in_body, KEYSTROKES))
    report("a keystroke in an export", keystrokes(client, uri, in_export, KEYSTROKES // 10))
    place = client.at(uri, text.index('(export "f0")') + len('(export "'))
    for method, more in [
        ("references", {"context": {"includeDeclaration": True}}),
        ("rename", {"newName": "g"}),
    ]:
        ask = partial(client.request, f"textDocument/{method}", place | more)
        with contextlib.suppress(RequestError):  # an older server may not know how
            report(f"{method} of an export", [timed(client, ask) for _ in range(5)])


def keystrokes(client, uri, at, count):
    """Types a digit and deletes it, in turn."""

    def press(message):
        client.send(message)
        client.diagnostics(uri)

    edits = [(at, at + 1, "") if number % 2 else (at, at, "1") for number in range(count)]
    return [timed(client, partial(press, client.change_message(uri, [edit]))) for edit in edits]


def timed(client, action):
    """Returns the seconds until an action has its answer, and the CPU seconds of the server."""
    client.unclaimed.clear()
    cpu, started = cpu_seconds(client), time.perf_counter()
    action()
    waited = client.received_at - started
    client.sync()
    return waited, cpu_seconds(client) - cpu


def cpu_seconds(client):
    """Returns what the server's threads have used, without its workers."""
    threads = Path(f"/proc/{client.process.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def report(title, samples):
    waited, cpu = (statistics.median(column) * 1000 for column in zip(*samples, strict=True))
    print(f"  {title:28}{waited:8.2f} ms{cpu:8.2f} ms of CPU", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or SERVER)
