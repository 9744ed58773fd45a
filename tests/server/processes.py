"""Finds and watches the processes of a server that a test started."""

import contextlib
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.programs import python_program

_folder = tempfile.TemporaryDirectory()


def start_long_job(client, text='(func (export "f"))'):
    """Returns the request's id, and its processes: the worker first, then what that started."""
    folder = Path(tempfile.mkdtemp(dir=_folder.name))
    # Stands in for a wasm-opt that hangs, which makes a job last as long as a test needs.
    code = f"import os, time\nopen({str(folder)!r} + f'/{{os.getpid()}}.pid', 'w')\ntime.sleep(60)"
    client.configure({"wasm-opt": str(python_program(folder / "wasm-opt", code))})
    request = client.start_command("wat-lsp.size", uri=client.open(text))
    [note] = eventually(lambda: list(folder.glob("*.pid")))
    processes, children = [psutil.Process(int(note.stem))], _children(client)
    while processes[0] not in children:
        processes.insert(0, processes[0].parent())
    return request, processes


def started_by(client):
    """Returns a list of the running program's process, which unlike a worker keeps its priority."""

    def programs():
        # A worker that is still starting lowers it soon.
        found = [child for child in _children(client) if _is_program(child)]
        return found if len(found) == 1 else None

    return eventually(programs)


def wait_until_gone(processes):
    eventually(lambda: not any(map(_is_running, processes)))


def _children(client):
    server = psutil.Process(client.process.pid)
    if sys.platform == "win32" and sys.prefix != sys.base_prefix:
        [server] = server.children()  # there a venv's python.exe only starts the real one
    return server.children()


def _is_program(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        is_pythons_own = sys.platform != "win32" and "resource_tracker" in str(process.cmdline())
        return process.nice() == psutil.Process().nice() and not is_pythons_own
    return False


def _is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def eventually(probe):
    deadline = time.monotonic() + 30
    while not (result := probe()):
        assert time.monotonic() < deadline, "this did not happen in 30 s"
        time.sleep(0.02)
    return result
