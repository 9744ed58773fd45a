"""WASI preview 1 for one store: Wasmtime's functions, with some of its habits mended.

Wasmtime refuses an exit status above 125, reads or writes only the first of several buffers, and is
slow to hand us what a program prints.
"""

import functools
import os
import struct
from collections.abc import Callable, Mapping, Sequence
from typing import Final

import wasmtime
from wasmtime._exportable import AsExtern

from wat_lsp.diagnostics.wording import quote
from wat_lsp.run import binding
from wat_lsp.run.records import CannotRun, Request, Stream, Write, discard
from wat_lsp.wasm.module import Memory, Module
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.types import I32
from wat_lsp.wasm.wasi import FUNCTIONS, MEMORY_EXPORT, PREVIEW_1

VECTORED: Final[tuple[str, ...]] = ("fd_read", "fd_write", "fd_pread", "fd_pwrite")
VECTOR: Final = struct.Struct("<II")  # a buffer's address and length
WORD: Final = struct.Struct("<I")
_CLOSING: Final = ("fd_close", "fd_renumber")
# Calls the real function for one buffer at a time, until one is not done whole. Programs often
# put the count where a later buffer or its address is, so that word is restored in between.
_EACH_BUFFER: Final = """
(func $each_{name} (param $fd i32) (param $iovs i32) (param $left i32) {offset_param}
    (param $out i32) (result i32)
  (local $saved i32) (local $wanted i32) (local $done i32) (local $total i32) (local $errno i32)
  (if (i32.le_u (local.get $left) (i32.const 1))
    (then
      (call ${name} (local.get $fd) (local.get $iovs) (local.get $left) {offset} (local.get $out))
      (return)))
  (local.set $saved (i32.load ({address} (local.get $out))))
  (block $stop
    (loop $next
      (if (local.tee $wanted (i32.load offset=4 ({address} (local.get $iovs))))
        (then
          (call ${name} (local.get $fd) (local.get $iovs) (i32.const 1) {offset} (local.get $out))
          (if (local.tee $errno)
            (then (br_if $stop (local.get $total)) (return (local.get $errno))))
          (local.set $done (i32.load ({address} (local.get $out))))
          (i32.store ({address} (local.get $out)) (local.get $saved))
          (local.set $total (i32.add (local.get $total) (local.get $done)))
          (br_if $stop (i32.lt_u (local.get $done) (local.get $wanted)))))
      (local.set $iovs (i32.add (local.get $iovs) (i32.const 8)))
      (br_if $next (local.tee $left (i32.sub (local.get $left) (i32.const 1))))))
  (i32.store ({address} (local.get $out)) (local.get $total))
  (i32.const 0))"""
_OFFSET: Final = "(i64.add (local.get $offset) (i64.extend_i32_u (local.get $total)))"


class ProgramExit(Exception):
    """The program called `proc_exit`."""

    def __init__(self, status: int) -> None:
        self.status = status


class Wasi:
    """Gives a store what the request grants. Without `write`, it has this process's streams.

    Before a module is linked, `ask` may be set to a function that waits for more of standard input
    and returns nothing at its end, and `on_input` to one that gets all that the program reads.
    """

    ask: Callable[[], bytes] | None = None
    on_input: Callable[[bytes], None] | None = None

    def __init__(self, store: wasmtime.Store, request: Request, write: Write | None) -> None:
        store.set_wasi(grants(request, write))
        self._store = store
        self._write = write or discard
        # Those that go to `write`, until the program closes or replaces them.
        self._streams: dict[int, Stream] = {}
        if self._write is not discard:
            self._streams = {1: "stdout", 2: "stderr"}
        self._calls = functools.cache(
            lambda name: binding.IntegerCalls(store, FUNCTIONS[name].signature)
        )
        self._unread = bytearray()  # of what `ask` has returned
        self._linker = wasmtime.Linker(store.engine)
        self._linker.define_wasi()
        self._linker.allow_shadowing = True
        takes_status = binding.function_type(FUNCTIONS["proc_exit"].signature)
        self._linker.define_func(PREVIEW_1, "proc_exit", takes_status, _exit)

    def function(self, name: str, memory: Memory | None) -> AsExtern:
        """Returns a function for a module that exports this memory. Subclasses wrap it."""
        real = self._linker.get(self._store, PREVIEW_1, name)
        reads = name == "fd_read" and (self.ask or self.on_input)
        prints = name in ("fd_write", *_CLOSING) and self._streams
        if memory is None or not (reads or prints):
            return real
        relays: list[wasmtime.Func] = []

        def call(caller: wasmtime.Caller, arguments: Sequence[int]) -> int:
            item = caller[MEMORY_EXPORT]
            content = binding.memory_bytes(self._store, item)
            if name == "fd_write" and self._print(content, *arguments):
                return 0
            if not relays:
                relays.append(self._relay(name, memory, item, real))
            if reads:
                return self._read(relays[0], content, arguments)
            errno = self._calls(name).call(relays[0], arguments)
            if name in _CLOSING and not errno:
                for descriptor in arguments:
                    self._streams.pop(descriptor, None)
            return errno

        return self._calls(name).define(call)

    def forwarders(self, names: list[str]) -> Mapping[str, AsExtern]:
        """Returns functions to import for these VECTORED ones, to be connected later.

        The loop over the buffers needs the importer's memory, which does not exist yet.
        """
        fields = [
            f'(func (export "{name}") {_signature(name)} {_arguments(name)}'
            f" (call_indirect {_signature(name)} (i32.const {slot})))"
            for slot, name in enumerate(names)
        ]
        return self._instantiate([f'(table (export "") {len(names)} funcref)', *fields], [])

    def connect(self, forwarders: Mapping[str, AsExtern], memory: Memory, item: AsExtern) -> None:
        """Points the forwarders at loops that work on `item`, the instance of `memory`."""
        names = [name for name in forwarders if name]
        fields = [
            '(import "" "" (table 0 funcref))',
            *_imports(names, memory),
            f"(elem (i32.const 0) func {' '.join(f'$each_{name}' for name in names)})",
        ]
        for name in names:
            has_offset = "offset" in FUNCTIONS[name].param_names
            loop = _EACH_BUFFER.format(
                name=name,
                offset_param="(param $offset i64)" if has_offset else "",
                offset=_OFFSET if has_offset else "",
                address="nop" if memory.limits.address is I32 else "i64.extend_i32_u",
            )
            fields.append(loop)
        functions = [self.function(name, memory) for name in names]
        self._instantiate(fields, [forwarders[""], item, *functions])

    def relay(self, name: str, memory: Memory, item: AsExtern) -> wasmtime.Func:
        """Returns a real function that the host can call. WASI works on its caller's memory."""
        return self._relay(name, memory, item, Wasi.function(self, name, memory))

    def _print(self, memory: memoryview, fd: int, vector: int, buffers: int, out: int) -> bool:
        """Does `fd_write` if it is a faultless one to a standard stream, and returns whether."""
        if fd not in self._streams or buffers != 1 or (vector | out) % WORD.size:
            return False
        if max(vector + VECTOR.size, out + WORD.size) > len(memory):
            return False
        start, size = VECTOR.unpack_from(memory, vector)
        if not size or start + size > len(memory):
            return False
        self._write(self._streams[fd], bytes(memory[start : start + size]))
        WORD.pack_into(memory, out, size)
        return True

    def _read(self, real: wasmtime.Func, memory: memoryview, arguments: Sequence[int]) -> int:
        """Does `fd_read` of at most one buffer. The real function checks the arguments."""
        descriptor, vector, buffers, out = arguments
        pair = bytes(memory[vector : vector + VECTOR.size])  # the count may overwrite it
        errno = self._calls("fd_read").call(real, arguments)
        if errno or descriptor or not buffers:
            return errno
        (start, room), (done,) = VECTOR.unpack(pair), WORD.unpack_from(memory, out)
        if self.ask and room and not done:
            self._unread += b"" if self._unread else self.ask()
            done = min(len(memory[start : start + room]), len(self._unread))
            memory[start : start + done] = self._unread[:done]
            del self._unread[:done]
            WORD.pack_into(memory, out, done)
        if self.on_input:
            self.on_input(bytes(memory[start : start + done]))
        return 0

    def _relay(self, name: str, memory: Memory, item: AsExtern, real: AsExtern) -> wasmtime.Func:
        relay = f'(func (export "") {_signature(name)} {_arguments(name)} call ${name})'
        found = self._instantiate([*_imports([name], memory), relay], [item, real])[""]
        assert isinstance(found, wasmtime.Func)
        return found

    def _instantiate(self, fields: list[str], imports: list[AsExtern]) -> Mapping[str, AsExtern]:
        compiled = _compile(self._store.engine, f"(module {' '.join(fields)})")
        return binding.instantiate(self._store, compiled, imports)


def exported_memory(module: Module) -> Memory | None:
    """Returns the memory that WASI works on when this module calls it."""
    for export in module.exports:
        if export.name == MEMORY_EXPORT and export.space == Space.MEMORY:
            return module.memories[export.index]
    return None


@functools.cache  # the debugger makes a new store for each step back
def _compile(engine: wasmtime.Engine, text: str) -> wasmtime.Module:
    return wasmtime.Module(engine, text)


def _imports(names: list[str], memory: Memory) -> list[str]:
    """Returns fields that import a memory, export it for WASI, and import these functions."""
    limits = memory.limits
    sharing = f"{limits.maximum} shared" if limits.shared else ""
    memory_type = f"{limits.address} 0 {sharing} (pagesize {1 << memory.page_log2})"
    return [
        f'(memory (export "{MEMORY_EXPORT}") (import "" "") {memory_type})',
        *[f'(import "" "" (func ${name} {_signature(name)}))' for name in names],
    ]


def _signature(name: str) -> str:
    return FUNCTIONS[name].signature.clauses()


def _arguments(name: str) -> str:
    return " ".join(f"local.get {at}" for at in range(len(FUNCTIONS[name].param_names)))


def _exit(status: int) -> None:
    raise ProgramExit(status)


def grants(request: Request, write: Write | None) -> wasmtime.WasiConfig:
    """Returns what a store may use. Without `write`, that includes this process's streams."""
    wasi = wasmtime.WasiConfig()
    name = os.path.basename(request.source.name) if request.argv0 is None else request.argv0
    try:
        wasi.argv = [name, *request.args]
        wasi.env = request.env
    except UnicodeEncodeError as error:
        raise CannotRun(f"WASI takes only UTF-8, which {quote(error.object)} is not") from None
    if write is None:
        wasi.inherit_stdin()
        wasi.inherit_stdout()
        wasi.inherit_stderr()
    else:
        binding.give_input(wasi, request.stdin)
        if write is not discard:  # Wasmtime drops it much faster by itself
            wasi.stdout_custom = functools.partial(write, "stdout")
            wasi.stderr_custom = functools.partial(write, "stderr")
    for grant in request.dirs:
        folder, _, guest = grant.partition("::")
        try:
            wasi.preopen_dir(folder, guest or folder)
        except (wasmtime.WasmtimeError, UnicodeEncodeError):
            raise CannotRun(f"cannot open the folder {quote(folder)}") from None
    return wasi
