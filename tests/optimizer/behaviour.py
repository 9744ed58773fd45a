"""Everything that a host can see of a module, to compare before and after optimization."""

import random
import zlib

import wasmtime

from tests.optimizer.field_programs import field_program
from tests.optimizer.idiom_programs import idiom_program
from tests.optimizer.object_programs import object_program
from tests.optimizer.programs import random_program
from tests.optimizer.reference_programs import reference_program
from tests.optimizer.stack_programs import stack_program
from tests.optimizer.support import optimize_binary
from tests.optimizer.twin_programs import twin_program
from tests.optimizer.variations import with_aliases, with_echoes
from tests.support.modules import smith
from wat_lsp.binary.reader import read_module
from wat_lsp.engine.configuration import engine
from wat_lsp.run.binding import FAILURES, call, failure_of, global_value
from wat_lsp.run.values import Referent, WasmValue, kind_of
from wat_lsp.wasm.spaces import Space

_SMITH_FLAGS = (
    "--ensure-termination --max-imports 0 --min-funcs 2 --min-types 2 --min-exports 2 "
    "--max-memory32-bytes 1000000 --max-memory64-bytes 1000000 --memory-max-size-required true "
    "--max-table-elements 1000 --table-max-size-required true --limit-arrays-in-const-exprs true "
    "--threads-enabled false --max-memories 2 --max-tables 3"
)
_ARGUMENTS = (0, 0, 1, 1, 2, 7, 64, 255, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF)
_CALLS = 3
_MEMORY_LIMIT = 1 << 26


def smith_module(seed):
    """Varies how much is exported and whether it may trap, since each hides some passes."""
    flags = _SMITH_FLAGS.split()
    flags += ["--export-everything", "true"] if seed % 3 else []
    flags += ["--disallow-traps", "true"] if seed % 2 else []
    flags += ["--gc-enabled", "false"] if seed % 5 < 3 else []
    return smith(seed, *flags)


def _assembled(write):
    return lambda seed: bytes(wasmtime.wat2wasm(write(seed)))


# Each makes a binary from a seed.
GENERATORS = {
    "smith": smith_module,
    "programs": _assembled(random_program),
    "idioms": _assembled(idiom_program),
    "alias-idioms": _assembled(lambda seed: with_aliases(idiom_program(seed), seed)),
    "stacks": _assembled(stack_program),
    "references": _assembled(reference_program),
    "objects": _assembled(object_program),
    "fields": _assembled(field_program),
    "twins": _assembled(twin_program),
    "aliases": _assembled(lambda seed: with_aliases(random_program(seed), seed)),
    "echoes": _assembled(lambda seed: with_echoes(random_program(seed), seed)),
    "alias-echoes": _assembled(
        lambda seed: with_aliases(with_echoes(random_program(seed), seed), seed)
    ),
    "reference-echoes": _assembled(lambda seed: with_echoes(reference_program(seed), seed)),
}


def assert_same_behaviour(binary):
    """Returns how many calls ran to their end."""
    module, _ = read_module(binary)
    before = observe(module, binary)
    after = observe(module, optimize_binary(binary))
    for position, (expected, found) in enumerate(zip(before, after, strict=False)):
        if "call stack exhausted" in (expected[-1], found[-1]):
            return 0  # how deep is too deep depends on the size of the frames
        assert found == expected, f"event {position}"
    assert len(after) == len(before)
    return sum(event[0] == "returned" for event in before)


def observe(module, binary):
    events = []
    store = wasmtime.Store(engine(canonical_nans=True))
    store.set_limits(memory_size=_MEMORY_LIMIT)
    linker = wasmtime.Linker(store.engine)
    log = wasmtime.FuncType([wasmtime.ValType.i32()], [])
    linker.define_func("host", "log", log, lambda value: events.append(("logged", value)))
    counter = wasmtime.Global(store, wasmtime.GlobalType(wasmtime.ValType.i32(), True), 5)
    linker.define(store, "host", "global", counter)
    memory = wasmtime.Memory(store, wasmtime.MemoryType(wasmtime.Limits(1, None)))
    linker.define(store, "host", "memory", memory)
    compiled = wasmtime.Module(store.engine, binary)
    try:
        instance = linker.instantiate(store, compiled)
    except FAILURES as failure:
        return [("not instantiated", failure_of(store, failure).message)]
    exports = _exports(store, instance, module)
    generator = random.Random(0)
    for export, item in exports * _CALLS:
        signature = export.space == Space.FUNC and module.funcs[export.index].type.signature
        if not signature or not all(map(_can_pass, signature.params)):
            continue
        arguments = [_argument(generator, param) for param in signature.params]
        try:
            events.append(("returned", call(store, item, arguments, len(signature.results))))
        except FAILURES as failure:
            events.append(("failed", failure_of(store, failure).message))
            events += _state(store, exports)
    return events + _state(store, exports)


def _state(store, exports):
    events = []
    for export, item in exports:
        if export.space == Space.MEMORY:
            events.append(
                ("memory", zlib.crc32(item.get_buffer_ptr(store)) if item.data_len(store) else 0)
            )
        elif export.space == Space.GLOBAL:
            events.append(("global", global_value(store, item)))
    return events


def _exports(store, instance, module):
    found = instance.exports(store)
    return [(export, found.by_index[at]) for at, export in enumerate(module.exports)]


def _can_pass(value_type):
    return value_type.heap is None or value_type.nullable


def _argument(generator, value_type):
    if value_type.heap is not None:
        return WasmValue(kind_of(value_type), 0, Referent.NULL)
    return WasmValue(kind_of(value_type), generator.choice(_ARGUMENTS))
