"""The host of a running program: it supplies imports, and explains what goes wrong."""

import random
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Final

import wasmtime
from wasmtime._exportable import AsExtern

from wat_lsp.binary.writer import write_module
from wat_lsp.run import binding, image, js_math, stand_ins
from wat_lsp.run.binding import FailureKind, WasmFailure
from wat_lsp.run.buffers import texts_at
from wat_lsp.run.code import OWN
from wat_lsp.run.invocation import exported_functions
from wat_lsp.run.linking import (
    ImportKey,
    Supplier,
    describe_unreadable,
    describe_unsupplied,
    import_key,
    spell_import,
)
from wat_lsp.run.loading import LoadedModule
from wat_lsp.run.records import CallFrame, Request, Write
from wat_lsp.run.units import Unit
from wat_lsp.run.values import WIDTHS, kind_of, spell_value
from wat_lsp.run.wasi import VECTORED, Wasi, exported_memory
from wat_lsp.wasm import ops
from wat_lsp.wasm.module import Import, Memory
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.types import I32, I64, Signature
from wat_lsp.wasm.wasi import MEMORY_EXPORT

Exports = Mapping[str, AsExtern]
OnInstance = Callable[[Exports], None]
Supply = Callable[[str, str], AsExtern]  # takes an import's two names
MakeWasi = Callable[[wasmtime.Store], Wasi]
_INITIALIZE: Final = "_initialize"
_REGION: Final = r"Region \{ start: (\d+), len: (\d+) \}"
# Wasmtime's messages about common slips, in the terms of the text format.
_REWORDINGS: Final = (
    (
        r"incompatible import type for `(.*)::(.*)`: .*expected type (`.*`), found type (`.*`)",
        "{0}.{1} is imported as {2}, but it is {3}",
    ),
    (
        r".*missing required memory export",
        'WASI needs the memory to be exported: write `(memory (export "memory") …)`',
    ),
    (
        rf".*Pointer not aligned to (\d+): {_REGION}",
        "WASI was given the address {1}, which has to be a multiple of {0}",
    ),
    (
        r".*Pointer out of bounds: Region \{ start: (\d+), len: 1 \}",
        "WASI was given 1 byte at the address {0}, which is past the end of the memory",
    ),
    (
        rf".*Pointer out of bounds: {_REGION}",
        "WASI was given {1} bytes at the address {0}, which go past the end of the memory",
    ),
)


@dataclass(frozen=True)
class Fault:
    """Why a call or an instantiation failed, in the user's terms."""

    kind: FailureKind
    message: str
    cause: str  # in Wasmtime's words, with which a script's assertion is compared
    frames: tuple[CallFrame, ...] = ()  # innermost first


class WasmHost:
    """One store and its instances. `write` gets what stand-ins print, and the host's own notes.

    Hosts with the same seed get the same numbers from `Math.random`.
    """

    def __init__(
        self,
        engine: wasmtime.Engine,
        request: Request,
        write: Write,
        make_wasi: MakeWasi,
        seed: int | None = None,
    ) -> None:
        self.store = binding.new_store(engine, request.memory_limit)
        self.request = request
        self.write = write
        self.wasi = make_wasi(self.store)
        self.refused_growth: str | None = None  # about the latest one; the caller may clear it
        self._has_noted_cap = False
        self._random = random.Random(seed)
        self._loaded: dict[LoadedModule, Exports] = {}
        self._made: dict[ImportKey, AsExtern] = {}
        self._units: dict[str, Unit] = {}  # by the label of the image
        self._exports: dict[str, Exports] = {}  # likewise, of its latest instance
        self._tags: list[tuple[wasmtime.Tag, str]] = []  # each with the words that name it
        self._unsupplied_call: str | None = None  # the message for the trap that follows it

    def load(
        self, unit: Unit, on_instance: OnInstance | None = None, given: Supply | None = None
    ) -> Exports:
        """Instantiates a module of a program with the imports that its links name."""
        module, links = unit.loaded.module, unit.links
        memory = exported_memory(module)
        from_wasi = {entry.name for entry in links.supplied_by(Supplier.WASI)}
        vectored = [name for name in VECTORED if name in from_wasi]
        forwarders = self.wasi.forwarders(vectored) if memory and vectored else {}
        made = self._stand_in(unit)

        def supply(entry: Import) -> AsExtern:
            match links.suppliers[entry]:
                case Supplier.MODULE:
                    return self._loaded[links.exporters[entry]][entry.name]
                case Supplier.GIVEN:
                    assert given is not None
                    return given(entry.module, entry.name)
                case Supplier.WASI:
                    return forwarders.get(entry.name) or self.wasi.function(entry.name, memory)
                case Supplier.MATH:
                    return self._from_math(unit, entry)
            return made[entry]

        def connect(exports: Exports) -> None:
            if memory and forwarders:
                self.wasi.connect(forwarders, memory, exports[MEMORY_EXPORT])
            if on_instance:
                on_instance(exports)

        exports = self.instantiate(unit, list(map(supply, module.imports)), connect)
        self._loaded[unit.loaded] = exports
        return exports

    def instantiate(
        self, unit: Unit, imports: Sequence[AsExtern], on_instance: OnInstance | None = None
    ) -> Exports:
        """Returns a new instance's exports. `on_instance` gets them before the start function runs.

        Raises whatever a call can: ProgramExit, or one of binding.FAILURES.
        """
        self._units[unit.image.label] = unit
        if unit.image.common_pages:
            imports = [*imports, *self._memories_to_import(unit.image)]
        exports = binding.instantiate(self.store, unit.compiled, imports)
        self._exports[unit.image.label] = exports
        for index, declared in enumerate(unit.loaded.module.tags):
            tag = exports[OWN + image.TAG.format(index)]
            assert isinstance(tag, wasmtime.Tag)
            self._tags.append((tag, declared.spell(index) if declared.name else f"of tag {index}"))
        if unit.image.growing:
            hook, signature = exports[OWN + image.GROWTH_HOOK], Signature((I32, I64, I64), ())
            binding.set_hook(self.store, hook, signature, partial(self._growth_failed, unit))
        if on_instance:
            on_instance(exports)
        if start := exports.get(OWN + image.START):
            binding.call(self.store, start, [], 0)
        return exports

    def initialize(self, unit: Unit, exports: Exports, unless: int | None = None) -> None:
        """Calls a library's `_initialize`, as WASI asks, unless that is the function given."""
        module = unit.loaded.module
        index = exported_functions(module).get(_INITIALIZE)
        if index is not None and index != unless:
            signature = module.funcs[index].type.signature
            if not signature.params:
                binding.call(self.store, exports[_INITIALIZE], [], len(signature.results))

    @cached_property
    def common_memory(self) -> wasmtime.SharedMemory:
        """The memory that `image.add_common_memory` adds to a module. Growing does not move it."""
        limits = wasmtime.Limits(1, image.MOST_COMMON_PAGES)
        return wasmtime.SharedMemory(self.store.engine, wasmtime.MemoryType(limits, shared=True))

    def memory(self, unit: Unit, index: int = 0) -> memoryview:
        """Returns a view of it, which is empty if there is none. Do not keep it while code runs."""
        memory = self._exports.get(unit.image.label, {}).get(OWN + image.MEMORY.format(index))
        return (
            memoryview(bytearray()) if memory is None else binding.memory_bytes(self.store, memory)
        )

    def explain(self, error: wasmtime.Trap | wasmtime.WasmtimeError) -> Fault:
        """Returns the meaning of one of binding.FAILURES. The store can then be used again."""
        failure = binding.failure_of(self.store, error)
        found = [(self._units.get(raw.module), raw) for raw in dict.fromkeys(failure.frames)]
        places = {
            raw: unit.loaded.frame(raw.function, unit.image.instr_at(raw))
            for unit, raw in found
            if unit and raw.function < len(unit.loaded.module.funcs)
        }
        frames = tuple(places[raw] for raw in failure.frames if raw in places)
        if message := self._unsupplied_use(failure):
            return Fault(FailureKind.UNSUPPLIED, message, message, frames)
        message = _reword(failure.message)
        if failure.thrown:
            tag, payload = failure.thrown
            names = [name for one, name in self._tags if binding.is_same_tag(self.store, one, tag)]
            values = [f"({', '.join(map(spell_value, payload))})"] if payload else []
            message = " ".join([message, *names[-1:], *values])
        elif failure.kind is FailureKind.OVER_CAP:
            message += f"; {describe_cap(self.request)}"
        return Fault(failure.kind, message, failure.message, frames)

    def _memories_to_import(self, importer: image.Image) -> list[AsExtern]:
        common = self.common_memory
        common.grow(max(importer.common_pages - common.grow(0), 0))
        if not importer.own_memories.memories:
            return [common]
        own = binding.compile_module(self.store.engine, write_module(importer.own_memories))
        return [*binding.instantiate(self.store, own, []).values(), common]

    def _unsupplied_use(self, failure: WasmFailure) -> str | None:
        """Returns the message for a trap that the use of an unsupplied import has caused."""
        call, self._unsupplied_call = self._unsupplied_call, None
        if call or failure.kind is not FailureKind.TRAP or not failure.frames:
            return call
        unit = self._units.get(failure.frames[0].module)
        instr = unit.image.instr_at(failure.frames[0]) if unit else None
        if unit and instr and instr.op is ops.GLOBAL_GET and instr.index in unit.links.unreadable:
            return describe_unreadable(unit.links.unreadable[instr.index], unit.links, self.request)
        return None

    def _growth_failed(self, unit: Unit, position: int, size: int, amount: int) -> None:
        """Tells the user if it was the cap, and not the module's own maximum, that refused."""
        item = unit.image.growing[position]
        wanted = size + amount % (1 << 64)
        is_memory = isinstance(item, Memory)
        unit_bytes = 1 << item.page_log2 if isinstance(item, Memory) else binding.SLOT_BYTES
        addresses = 1 << WIDTHS[kind_of(item.limits.address)]
        most = addresses // unit_bytes if is_memory else addresses - 1
        if wanted > (most if item.limits.maximum is None else item.limits.maximum):
            return
        if item.imported and wanted * unit_bytes <= self.request.memory_limit:
            return  # its exporter has declared a lower maximum
        self.refused_growth = (
            f"`{'memory' if is_memory else 'table'}.grow` returned -1, "
            f"since it needs {wanted * unit_bytes:,} bytes; {describe_cap(self.request)}"
        )
        if not self._has_noted_cap:
            self._has_noted_cap = True
            self.write("stderr", f"wat-lsp: {self.refused_growth}\n".encode())

    def _from_math(self, unit: Unit, entry: Import) -> AsExtern:
        module = unit.loaded.module
        if entry.space == Space.GLOBAL:
            number_type = module.globals[entry.index].type
            return binding.new_constant(self.store, number_type, js_math.CONSTANTS[entry.name])
        signature = module.funcs[entry.index].type.signature
        operation = js_math.function(entry.name, signature, self._random)
        return binding.new_function(self.store, signature, operation)

    def _stand_in(self, unit: Unit) -> dict[Import, AsExtern]:
        """Returns an item for each import that nothing real supplies. Raises CannotRun."""
        module, unmet = unit.loaded.module, stand_ins.unmet_imports(unit.links)
        if not unmet:
            return {}

        def on_call(position: int) -> None:
            entry = unmet[position]
            func, supplier = module.funcs[entry.index], unit.links.suppliers[entry]
            slots = [
                exports[OWN + stand_ins.ARGUMENT.format(position, at)]
                for at in range(len(func.type.signature.params))
            ]
            values = [binding.global_value(self.store, slot) for slot in slots]
            call = f"{spell_import(entry)}({', '.join(map(spell_value, values))})"
            if stand_ins.returns(func, supplier):
                texts = texts_at(values, self.memory(unit)) if len(values) > 1 else ""
                self.write("stdout", (f"{call} {texts}".rstrip() + "\n").encode())
            else:
                self._unsupplied_call = describe_unsupplied(
                    f"{call} was called", entry, unit.links, self.request
                )

        binary = stand_ins.make_stand_ins(module, unit.links)
        compiled = binding.compile_module(self.store.engine, binary)
        reporter = binding.new_function(self.store, Signature((I32,), ()), on_call)
        exports = binding.instantiate(self.store, compiled, [reporter])
        items = {}
        for position, entry in enumerate(unmet):
            item = exports[OWN + stand_ins.ITEM.format(position)]
            # One name may be imported with several signatures, but one memory is the same for all.
            is_shared = entry.space != Space.FUNC
            items[entry] = self._made.setdefault(import_key(entry), item) if is_shared else item
        return items


def describe_cap(request: Request) -> str:
    option = request.option_names.memory_limit
    return f"the cap is {request.memory_limit:,} bytes, and {option} raises it"


def _reword(message: str) -> str:
    for pattern, wording in _REWORDINGS:
        if match := re.fullmatch(pattern, message):
            return wording.format(*match.groups())
    return message
