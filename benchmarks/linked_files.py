"""Times keystrokes, references and a rename in the server, with 100 linked files and with none.

Usage: python -m benchmarks.linked_files [SERVER COMMAND...]
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support.client import SERVER, Client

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
    started = time.perf_counter()
    client.diagnostics(client.open(text, uri))
    report("open to diagnostics", [time.perf_counter() - started])
    in_body = text.index("1))", len(text) // 2)
    published, idle = keystrokes(client, uri, in_body, KEYSTROKES)
    report("keystroke in a body to its diagnostics", published)
    report("the same, until the server is idle", idle)
    in_export = text.index('"f100"') + 1
    published, idle = keystrokes(client, uri, in_export, KEYSTROKES // 10)
    report("keystroke in an export to its diagnostics", published)
    report("the same, until the server is idle", idle)
    place = client.at(uri, text.index('"f0")') + 1)
    for title, method, more in [
        ("references of an export", "references", {"context": {"includeDeclaration": True}}),
        ("renaming an export", "rename", {"newName": "g"}),
    ]:
        times = []
        for _ in range(5):
            started = time.perf_counter()
            client.request(f"textDocument/{method}", place | more)
            times.append(time.perf_counter() - started)
        report(title, times)


def keystrokes(client, uri, at, count):
    """Types a digit and deletes it, in turn."""
    published, idle = [], []
    for number in range(count):
        message = client.change_message(uri, [(at, at + 1, "") if number % 2 else (at, at, "1")])
        client.unclaimed.clear()
        started = time.perf_counter()
        client.send(message)
        client.diagnostics(uri)
        published.append(client.received_at - started)
        client.sync()
        idle.append(client.received_at - started)
    return published, idle


def report(title, seconds):
    print(f"  {title:45}{statistics.median(seconds) * 1000:8.2f} ms", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or SERVER)
