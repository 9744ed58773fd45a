"""One run, from its request to its outcome, inside the process that is set apart for it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Final

import wasmtime

from wat_lsp.engine import configuration
from wat_lsp.run import binding, image
from wat_lsp.run.binding import FailureKind
from wat_lsp.run.buffers import overrun, texts_at
from wat_lsp.run.code import OWN
from wat_lsp.run.host import Exports, Fault, OnInstance, WasmHost
from wat_lsp.run.invocation import Entry, find_entry, find_memory
from wat_lsp.run.loading import load_module
from wat_lsp.run.parent import Parent
from wat_lsp.run.records import (
    ABORTED,
    Buffer,
    CannotRun,
    Ending,
    MemoryRange,
    Outcome,
    Request,
    Started,
    Write,
    timed_out,
)
from wat_lsp.run.units import Unit, compile_program, describe_linking
from wat_lsp.run.values import spell_value
from wat_lsp.run.wasi import ProgramExit, Wasi
from wat_lsp.system.memory import limit_growth
from wat_lsp.system.timers import call_later

# A store limits each memory by itself, and a shared one not at all. The process has room for a
# full memory, a full heap and Wasmtime's own needs.
_FULL_MEMORIES: Final = 2
_ENGINE_BYTES: Final = 256 << 20
_WRONG_REQUEST: Final = 2


def execute(
    request: Request,
    write: Write,
    inherits_streams: bool,
    announce: Callable[[Started], None],
    parent: Parent,
) -> None:
    """Reads, compiles and runs a program, and sends the Outcome. Raises CannotRun."""
    main = load_module(request.source)
    entry = find_entry(main.module, request)
    engine = configuration.engine(optimize=True, interruptible=request.timeout is not None)
    make_wasi = partial(Wasi, request=request, write=None if inherits_streams else write)
    host = WasmHost(engine, request, write, make_wasi)
    host.wasi.ask = parent.ask_for_input if request.asks_for_input else None
    units = compile_program(engine, request, main, entry.function)
    parent.send(run_announced(host, units, entry, announce))


def run_announced(
    host: WasmHost, units: list[Unit], entry: Entry, announce: Callable[[Started], None]
) -> Outcome:
    """Says that a program starts, and runs it within the request's limits. Raises CannotRun."""
    request = host.request
    started = Started(entry.spelled, describe_linking(request, units))
    announce(started)
    begin_limits(host.store, request)
    outcome = run_program(host, units, entry)
    names = {frame.source for frame in outcome.frames}
    others = tuple(one.loaded.source for one in units[:-1] if one.loaded.source.name in names)
    return replace(outcome, call=started.call, stand_ins=started.stand_ins, sources=others)


def begin_limits(store: wasmtime.Store, request: Request) -> None:
    """Starts the time of a program that is compiled, and caps its process."""
    if request.timeout is not None:
        store.set_epoch_deadline(1)
        call_later(request.timeout, store.engine.increment_epoch)
    limit_process(request)


def limit_process(request: Request, stores: int = 1) -> None:
    """Caps the memory that this process can still take, by the request's cap."""
    limit_growth(stores * (_FULL_MEMORIES * request.memory_limit + _ENGINE_BYTES))


def run_program(
    host: WasmHost, units: list[Unit], entry: Entry, on_instance: OnInstance | None = None
) -> Outcome:
    """Instantiates each unit, and calls the last one's entry. Raises CannotRun.

    `on_instance` gets the exports of that last unit, before any of its code runs.
    """
    outcome = _call(host, units, entry, on_instance)
    buffers, unread = [], []
    for wanted in host.request.reads:
        memory = _memory(host, units[-1], wanted.memory)
        if refusal := overrun("read", wanted, memory):
            unread.append(refusal)
        else:
            content = bytes(memory[wanted.address :][: wanted.length])
            buffers.append(Buffer(wanted.address, content, wanted.memory))
    status = outcome.status or (_WRONG_REQUEST if unread else 0)
    return replace(outcome, status=status, buffers=tuple(buffers), unread=tuple(unread))


def _call(
    host: WasmHost, units: list[Unit], entry: Entry, on_instance: OnInstance | None
) -> Outcome:
    def before_start(exports: Exports) -> None:
        if entry.function is None:  # the start function is the call
            _write_buffers(host, units[-1])
        if on_instance:
            on_instance(exports)

    unit = units[0]
    try:
        for unit in units:
            is_main = unit is units[-1]
            exports = host.load(unit, before_start if is_main else None)
            host.initialize(unit, exports, unless=entry.function if is_main else None)
        if entry.function is None:
            return Outcome(Ending.RETURNED, 0)
        _write_buffers(host, unit)
        result_count = len(unit.loaded.module.funcs[entry.function].type.signature.results)
        values = binding.call(host.store, exports[OWN + image.ENTRY], entry.arguments, result_count)
        texts = texts_at(values, host.memory(unit))
        return Outcome(Ending.RETURNED, 0, results=tuple(map(spell_value, values)), texts=texts)
    except ProgramExit as exit:
        return Outcome(Ending.EXITED, exit.status)
    except binding.FAILURES as error:
        return _failed(host.request, unit, host.explain(error))


def _write_buffers(host: WasmHost, unit: Unit) -> None:
    for address, content, name in host.request.writes:
        memory = _memory(host, unit, name)
        if refusal := overrun("write", MemoryRange(address, len(content), name), memory):
            raise CannotRun(refusal)
        if content:
            memory[address : address + len(content)] = content


def _memory(host: WasmHost, unit: Unit, name: str) -> memoryview:
    return host.memory(unit, find_memory(unit.loaded.module, name))


def _failed(request: Request, unit: Unit, fault: Fault) -> Outcome:
    """Returns the outcome of a fault in a unit. Raises CannotRun if it did not link."""
    if fault.kind is FailureKind.TIMEOUT:
        message = timed_out(request.timeout)
        return Outcome(Ending.TIMED_OUT, ABORTED, message=message, frames=fault.frames)
    frames = fault.frames
    if not frames and fault.kind in (FailureKind.LINK_ERROR, FailureKind.OVER_CAP):
        source = unit.loaded.source
        where = "" if source is request.source else f"in {source.title}: "
        raise CannotRun(where + fault.message, 1)
    if not frames and (segment := unit.loaded.overflowing_segment()):
        frames = (segment,)
    return Outcome(Ending.TRAPPED, ABORTED, message=fault.message, frames=frames)
