"""A large module's views are made on all cores, with the same results."""

from pathlib import Path

import psutil
import pytest

from tests.cli.test_shared_functions import FUNCTIONS
from tests.server.processes import eventually, wait_until_gone
from tests.support.client import Client, RequestError, patched_server
from wat_lsp.system.cores import CAN_FORK

pytestmark = pytest.mark.skipif(not CAN_FORK, reason="only forked children share the work")

SHARING = """
from wat_lsp.server import scheduler
from wat_lsp.system import sharing
scheduler.MOST_QUICK_COST, sharing.SMALLEST_SHARE, sharing.available_jobs = 0, 1, lambda: 2"""
HANGING = """
import time, wat_lsp.views.mir
wat_lsp.views.mir.dump = lambda *_: time.sleep(60)"""
REQUESTS = [
    ("stackIR", {}),
    ("stackIR", {"optimize": "full"}),
    ("mir", {"optimize": "full"}),
    ("size", {"bytesOnly": True}),
    ("size", {"format": "json"}),
]


def answers(client, folder):
    module = client.open(f"(; é😀 ;) {FUNCTIONS}", (folder / "a.wat").as_uri())
    script = client.open(f"(module {FUNCTIONS})\n(module {FUNCTIONS})", suffix=".wast")
    found = [
        client.command(f"wat-lsp.{name}", uri=uri, **options)
        for uri in (module, script)
        for name, options in REQUESTS
    ]
    for options in ({}, {"optimize": "full"}, {"optimize": "full", "debug": True}):
        built = client.command("wat-lsp.build", uri=module, **options)
        found.append(Path(built["path"]).read_bytes())
    return found


def test_sharing_changes_no_answer(client, tmp_path):
    with Client(patched_server(SHARING)) as sharing:
        assert answers(sharing, tmp_path) == answers(client, tmp_path)


def test_an_edit_ends_every_process_of_a_view():
    with Client(patched_server(SHARING + HANGING)) as client:
        uri, server = client.open("(func) (func)"), psutil.Process(client.process.pid)
        request = client.start_command("wat-lsp.mir", uri=uri)
        eventually(lambda: len(server.children(recursive=True)) == 2)
        processes = server.children(recursive=True)
        client.edit(uri, 0, 0, " ")
        with pytest.raises(RequestError, match=r"^-32801"):
            client.result(request)
        wait_until_gone(processes)
