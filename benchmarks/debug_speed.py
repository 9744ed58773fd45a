"""Times the debugger. Fails if a figure is above its limit.

usage: python -m benchmarks.debug_speed

The compute loops are the least CPU time of three calls, instrumented and plain, without compiling.
The rest is the least wall time of three sessions over the protocol, from a request to its event.
"""

import contextlib
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from tests.adapter.client import Client
from wat_lsp.engine import configuration
from wat_lsp.run.debug.instrument import instrument
from wat_lsp.run.host import WasmHost
from wat_lsp.run.launch import launch
from wat_lsp.run.loading import load_module
from wat_lsp.run.records import NamedSource, Request, discard
from wat_lsp.run.units import compile_program
from wat_lsp.run.wasi import Wasi

MOST = 20  # times a plain run
MOST_SECONDS = 1
LOOP = """(memory 1) (func (export "f") (param $n i32) (result i32) (local $x i32)
  (loop $again {} (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
  (local.get $x))"""
SUM = "(local.set $x (i32.add (local.get $x) (local.get $n)))"
HASH = "(local.set $x (i32.mul (i32.xor (local.get $x) (local.get $n)) (i32.const 16777619)))"
STORE = "(i32.store8 (i32.and (local.get $n) (i32.const 0xfff)) (local.get $x))"
FIBONACCI = """(func $f (export "f") (param $n i32) (result i32)
  (if (result i32) (i32.lt_u (local.get $n) (i32.const 2)) (then (local.get $n))
    (else (i32.add (call $f (i32.sub (local.get $n) (i32.const 1)))
                   (call $f (i32.sub (local.get $n) (i32.const 2)))))))"""
PROGRAMS = {
    "sum": (LOOP.format(SUM), 30_000_000),
    "hash": (LOOP.format(HASH), 30_000_000),
    "stores": (LOOP.format(HASH + STORE), 30_000_000),
    "calls": (FIBONACCI, 33),
}
ROUNDS = 100_000
WRITES = 20_000
COUNTING = """(memory 1)
(func (export "f") (param $n i32) (local $i i32)
  (loop $again
    (i32.store (i32.and (local.get $i) (i32.const 0xffc)) (local.get $i))
    (br_if $again (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n))))
  (i32.store8 (i32.const 0x2000) (i32.const 1))
  unreachable)"""
PRINTING = """(import "wasi_snapshot_preview1" "fd_write"
  (func $write (param i32 i32 i32 i32) (result i32)))
(memory (export "memory") 1)
(data (i32.const 0) "\\10\\00\\00\\00\\03") (data (i32.const 16) "hi\\n")
(func (export "f") (param $n i32)
  (loop $again
    (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))
    (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))"""


def compute_seconds(text, argument, rewrite=None):
    request, engine = Request(NamedSource("", text)), configuration.engine(optimize=True)
    (unit,) = compile_program(engine, request, load_module(request.source), rewrite=rewrite)
    host = WasmHost(engine, request, discard, partial(Wasi, request=request, write=discard))
    func, times = host.load(unit)["f"], []
    for _ in range(3):
        start = time.process_time()
        func(host.store, argument)
        times.append(time.process_time() - start)
    return min(times)


def instrumented(loaded, unreadable):
    return instrument(loaded.module, unreadable).module


def timed(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def session_seconds(text, rounds, measure):
    """Returns the least of what `measure` gives for a client that is stopped at the entry."""
    times = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder, contextlib.closing(Client()) as client:
            path = Path(folder, "a.wat")
            path.write_text(text)
            client.launch(path, invoke="f", args=str(rounds), stopOnEntry=True)
            client.go("configurationDone")
            times.append(measure(client))
    return min(times)


def ruled(**rule):
    def measure(client):
        seconds = timed(lambda: (client.break_at({"line": 4, **rule}), client.go("continue")))
        assert client.number("$i") == ROUNDS
        return seconds

    return measure


def watched(client):
    seconds = timed(lambda: (client.watch("0x2000:1"), client.go("continue")))
    assert client.stop["reason"] == "data breakpoint"
    return seconds


def last_writer(client):
    client.go("continue")
    seconds = timed(lambda: (client.watch("0:4"), client.go("reverseContinue")))
    assert client.stop["reason"] == "data breakpoint"
    return seconds


def printing(client):
    seconds = timed(client.finish)
    assert client.output.count("hi") == WRITES
    return seconds


def pause(client):
    client.ask("continue", threadId=1)
    time.sleep(1)
    return timed(lambda: client.go("pause"))


def run_printing_seconds(rounds):
    request = Request(NamedSource("", PRINTING), "f", (str(rounds),))
    return min(timed(lambda: launch(request, lambda output: None)) for _ in range(3))


def main():
    # A run forks, so it comes before this process has used Wasmtime.
    run = run_printing_seconds(WRITES) - run_printing_seconds(1)
    debugged = session_seconds(PRINTING, WRITES, printing)
    ratios = [debugged / run]
    print(f"{WRITES:,} writes: {run:.2f} s in a run, {debugged:.2f} s debugged, {ratios[0]:.1f}×")
    condition = f"(i32.eq (i32.add (i32.load8_u (i32.const 0x2000)) $i) {ROUNDS})"
    sessions = {
        f"a condition that is false {ROUNDS:,} times": (
            COUNTING,
            2 * ROUNDS,
            ruled(condition=condition),
        ),
        f"a hit count of {ROUNDS + 1:,}": (
            COUNTING,
            2 * ROUNDS,
            ruled(hitCondition=str(ROUNDS + 1)),
        ),
        f"a watchpoint past {100 * ROUNDS:,} other stores": (COUNTING, 100 * ROUNDS, watched),
        "back to the last writer after as many": (COUNTING, 100 * ROUNDS, last_writer),
        "Pause after a second of printing": (PRINTING, -1, pause),
    }
    times = []
    for name, session in sessions.items():
        times.append(session_seconds(*session))
        print(f"{name}: {times[-1] * 1000:.0f} ms")
    for name, program in PROGRAMS.items():
        plain, slow = compute_seconds(*program), compute_seconds(*program, instrumented)
        ratios.append(slow / plain)
        print(
            f"{name}: {plain * 1000:.0f} ms, instrumented {slow * 1000:.0f} ms, {ratios[-1]:.1f}×"
        )
    sys.exit(max(ratios) > MOST or max(times) > MOST_SECONDS)


if __name__ == "__main__":
    main()
