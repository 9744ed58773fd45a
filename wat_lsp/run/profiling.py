"""A counted run, and then a plain one that is timed, inside the process that is set apart for them.

Only the counted run touches the world. The plain one gets the same input, and its output is
dropped. If it could change files, it does not call WASI at all, and gets the recorded answers.
"""

import contextlib
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Final

from wat_lsp.diagnostics.wording import count
from wat_lsp.engine import configuration
from wat_lsp.run.counting.host import CountingHost
from wat_lsp.run.execution import run_announced, run_program
from wat_lsp.run.host import MakeWasi, WasmHost
from wat_lsp.run.invocation import Entry, find_entry
from wat_lsp.run.journal import Answer, Recorder, Replayer
from wat_lsp.run.loading import load_module
from wat_lsp.run.parent import Parent
from wat_lsp.run.records import Ending, Request, Started, Write, discard
from wat_lsp.run.units import Unit, compile_program, compile_unit
from wat_lsp.run.wasi import Wasi

_MOST_INPUT: Final = 64 << 20  # bytes that are kept for the plain run
_SEED: Final = time.time_ns()  # both runs get the same numbers from `Math.random`


def profile(
    request: Request,
    write: Write,
    inherits_streams: bool,
    announce: Callable[[Started], None],
    parent: Parent,
) -> None:
    """Sends the Outcome, the Profile, Started again, and a sentence about the plain run's time.

    Raises CannotRun.
    """
    main = load_module(request.source)
    entry = find_entry(main.module, request)
    engine = configuration.engine(optimize=True, interruptible=request.timeout is not None)
    answers: list[Answer] = []
    read = bytearray()
    kind: Callable[..., Wasi] = partial(Recorder, answers=answers) if request.dirs else Wasi
    make_wasi = partial(kind, request=request, write=None if inherits_streams else write)
    host = CountingHost(engine, request, write, make_wasi, _SEED)
    host.wasi.ask = parent.ask_for_input if request.asks_for_input else None
    if not request.dirs:
        host.wasi.on_input = lambda more: read.extend(more[: _MOST_INPUT + 1 - len(read)])
    units = compile_program(engine, request, main, entry.function, host.rewrite)
    parent.offer_counts(host.profile)
    outcome = run_announced(host, units, entry, announce)
    parent.send(outcome)
    parent.send(host.profile())
    host.store.close()
    plain_engine = configuration.engine(optimize=True)
    plain = [
        compile_unit(
            plain_engine, one.loaded, one.links, entry.function if one is units[-1] else None
        )
        for one in units
    ]
    parent.send(Started(outcome.call, None))
    if len(read) > _MOST_INPUT:
        parent.send(f"No plain run was timed, since the input is over {_MOST_INPUT >> 20} MiB.")
    elif request.dirs:
        replayer = partial(Replayer, request=request, answers=answers)
        note = f", in which {count(len(answers), 'call')} of WASI got recorded answers"
        parent.send(_time(request, replayer, plain, entry, outcome.ending, note))
    else:
        silent = partial(Wasi, request=replace(request, stdin=bytes(read)), write=discard)
        parent.send(_time(request, silent, plain, entry, outcome.ending))


def _time(
    request: Request,
    make_wasi: MakeWasi,
    units: list[Unit],
    entry: Entry,
    counted: Ending,
    note: str = "",
) -> str:
    host = WasmHost(configuration.engine(optimize=True), request, discard, make_wasi, _SEED)
    times = [time.perf_counter()]
    with contextlib.suppress(StopIteration):  # the recorded answers have run out
        outcome = run_program(host, units, entry, lambda _: times.append(time.perf_counter()))
        if counted in (outcome.ending, Ending.TIMED_OUT):
            return f"A plain run took {_spell_time(time.perf_counter() - times[-1])}{note}."
    return "A plain run went another way, so it has no time to compare."


def _spell_time(seconds: float) -> str:
    if seconds < 0.001:  # the call itself takes a part of that
        return "less than 1 ms"
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.2f} s"
