"""Whatever is shared among the cores gives the same result when the system refuses a process."""

import errno
import os
import sys
import threading

import psutil
import pytest

from tests.support.cli import run
from wat_lsp.cli.shared import parallel
from wat_lsp.optimizer import workers
from wat_lsp.system import cores, sharing

pytestmark = pytest.mark.skipif(not cores.CAN_FORK, reason="needs fork")
TESTS_PROCESS = os.getpid()
TEXT = "".join(f'(func (export "{n}") (result i32) nop i32.const {n})' for n in range(12))


@pytest.fixture(autouse=True)
def everything_is_shared(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2}, raising=False)
    monkeypatch.setattr(parallel, "_WORTH_SHARING", 0)
    monkeypatch.setattr(sharing, "SMALLEST_SHARE", 1)
    monkeypatch.setattr(workers, "SMALLEST_SHARE", 1)


@pytest.mark.parametrize("allowed", [0, 1])
@pytest.mark.parametrize(
    "arguments", ["check bad.wat", "check .", "build -O a.wat -o -", "size --json a.wat"]
)
def test_fork_fails(put, monkeypatch, arguments, allowed):
    put("a.wat", TEXT), put("b.wat", TEXT), put("bad.wat", TEXT + "(func drop)")
    children = psutil.Process().children()
    expected = run(*arguments.split())
    fork, attempts = os.fork, []

    def scarce_fork():
        attempts.append(None)
        if len(attempts) > allowed:
            raise BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN))
        return fork()

    monkeypatch.setattr(os, "fork", scarce_fork)
    result = run(*arguments.split())
    assert len(attempts) > allowed
    assert (result.exit_code, result.stdout_bytes) == (expected.exit_code, expected.stdout_bytes)
    assert result.stderr == expected.stderr
    assert set(psutil.Process().children()) <= set(children)


def square_unless_in_a_worker(number):
    if number % 7 == 3 and os.getpid() != TESTS_PROCESS:
        os._exit(1)
    return number * number


def test_workers_die():
    numbers = list(range(200))
    results = parallel.map_over_files("", square_unless_in_a_worker, numbers, ["x"] * 200)
    assert results == [number * number for number in numbers]


def test_no_thread_starts(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert parallel.map_over_files("", abs, [-1, -2, -3], ["x"] * 3) == [1, 2, 3]


def process_id(_):
    return os.getpid()


def test_workers_do_the_work_when_they_can():
    assert os.getpid() not in parallel.map_over_files("", process_id, [0] * 9, ["x"] * 9)


@pytest.mark.parametrize(("platform", "jobs"), [("win32", 61), ("linux", 128)])
def test_many_cores(monkeypatch, platform, jobs):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(128)))
    monkeypatch.setattr(sys, "platform", platform)
    assert cores.available_jobs() == jobs
