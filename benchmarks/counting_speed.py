"""Times counted runs beside plain ones, and fails above 3 times on a compute loop.

usage: python benchmarks/counting_speed.py [--runs N]

It times the call alone, without compiling, and keeps the least CPU time of each.
"""

import argparse
import sys
import time
from functools import partial

from wat_lsp.engine import configuration
from wat_lsp.run.counting.host import CountingHost
from wat_lsp.run.execution import run_program
from wat_lsp.run.invocation import find_entry
from wat_lsp.run.loading import load_module
from wat_lsp.run.records import NamedSource, Request, discard
from wat_lsp.run.units import compile_program
from wat_lsp.run.wasi import Wasi

MOST = 3
LOOP = """(memory 16) (func (export "_start") (result i32) (local $i i32) (local $x i32)
  (loop $next {}
    (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const {}))))
  (local.get $x))"""
LOOPS = {
    "sum": LOOP.format("(local.set $x (i32.add (local.get $x) (local.get $i)))", 300_000_000),
    "hash": LOOP.format(
        "(local.set $x (i32.mul (i32.xor (local.get $x) (local.get $i)) (i32.const 16777619)))",
        100_000_000,
    ),
    "histogram": LOOP.format(
        """(local.set $x (i32.and (i32.mul (local.get $i) (i32.const 1036)) (i32.const 0xfffc)))
        (i32.store (local.get $x) (i32.add (i32.load (local.get $x)) (i32.const 1)))""",
        100_000_000,
    ),
    "collatz": LOOP.format(
        """(local.set $x (i32.add (local.get $i) (i32.const 2)))
        (loop $step
          (if (i32.and (local.get $x) (i32.const 1))
            (then (local.set $x (i32.add (i32.mul (local.get $x) (i32.const 3)) (i32.const 1))))
            (else (local.set $x (i32.shr_u (local.get $x) (i32.const 1)))))
          (br_if $step (i32.gt_u (local.get $x) (i32.const 1))))""",
        100_000,
    ),
}
CALLS = {
    "leaf calls": "(func $id (param i32) (result i32) (local.get 0))"
    + LOOP.format("(local.set $x (call $id (local.get $i)))", 50_000_000),
    "recursion": """(func (export "_start") (result i32) (call $fib (i32.const 36)))
      (func $fib (param $n i32) (result i32)
        (if (i32.lt_u (local.get $n) (i32.const 2)) (then (return (local.get $n))))
        (i32.add (call $fib (i32.sub (local.get $n) (i32.const 1)))
                 (call $fib (i32.sub (local.get $n) (i32.const 2)))))""",
}


def seconds(text, is_counted):
    request, engine = Request(NamedSource("a.wat", text)), configuration.engine(optimize=True)
    main = load_module(request.source)
    entry = find_entry(main.module, request)
    host = CountingHost(engine, request, discard, partial(Wasi, request=request, write=discard))
    rewrite = host.rewrite if is_counted else None
    units = compile_program(engine, request, main, entry.function, rewrite)
    began = time.process_time()
    assert run_program(host, units, entry).status == 0
    return time.process_time() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    runs, ratios = range(parser.parse_args().runs), {}
    for name, text in (LOOPS | CALLS).items():
        plain, counted = (min(seconds(text, counts) for _ in runs) for counts in (False, True))
        ratios[name] = counted / plain
        print(f"{name}: {plain:.3f} s, counted {counted:.3f} s, {ratios[name]:.2f}x")
    sys.exit(max(ratios[name] for name in LOOPS) > MOST)


if __name__ == "__main__":
    main()
