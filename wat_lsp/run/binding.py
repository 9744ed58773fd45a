"""Wasmtime, in terms of our own records.

Its Python wrappers lack v128, lose the bits of a NaN, and abort the process on some GC types. So
values go through its C API, and nothing here asks it for a type.
"""

import re
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Final, NamedTuple, cast

import wasmtime
from wasmtime import _bindings as ffi
from wasmtime import _func
from wasmtime._exportable import AsExtern
from wasmtime._extern import wrap_extern
from wasmtime._ffi import WASMTIME_EXTERN_SHAREDMEMORY, bytes_to_capi
from wasmtime._func import enter_wasm
from wasmtime._trap import FrameList

from wat_lsp.binary.reader import read_module
from wat_lsp.check.features import needed_proposals
from wat_lsp.run.image import RawFrame
from wat_lsp.run.records import MEMORY_LIMIT, CannotRun
from wat_lsp.run.values import WIDTHS, Referent, ValueKind, WasmValue
from wat_lsp.system.native import native_address, native_bytes, no_finalizer
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.types import I32, Signature, ValType

FAILURES: Final = (wasmtime.Trap, wasmtime.WasmtimeError)
_LACKING: Final = {
    # It has a switch for this one, with which `cont.new` aborts the process.
    "stack-switching": "Wasmtime's Python package cannot run stack switching",
    "custom-descriptors": "Wasmtime cannot run custom descriptors, which include exact types",
    "legacy-exceptions": "Wasmtime cannot run legacy exceptions "
    "(`try`, `catch`, `delegate`, `rethrow`); use `try_table`",
}
SLOT_BYTES: Final = 8  # what a table's element counts for against the cap
_LEAST_SLOTS: Final = 4  # the host's own tables must fit under any cap
_VECTOR_BYTES: Final = 16  # which is also the room of any value in an unchecked call
_OVER_CAP: Final = re.compile(
    "^GC heap out of memory|minimum size of .* exceeds (memory|table) limits$"
)


class Thrown(NamedTuple):
    tag: wasmtime.Tag
    payload: tuple[WasmValue, ...]


class FailureKind(Enum):
    TRAP = auto()
    EXHAUSTION = auto()  # of the call stack
    OVER_CAP = auto()  # a memory, a table or the heap would be larger than we allow
    TIMEOUT = auto()
    EXCEPTION = auto()  # that nothing caught
    LINK_ERROR = auto()
    UNSUPPLIED = auto()  # the use of an import that nothing supplies, which only the host can tell


@dataclass(frozen=True)
class WasmFailure:
    """Why a call or an instantiation failed, as Wasmtime reports it."""

    kind: FailureKind
    message: str
    frames: tuple[RawFrame, ...]  # innermost first
    thrown: Thrown | None = None


_TRAP_KINDS: Final[dict[wasmtime.TrapCode | None, FailureKind]] = {
    wasmtime.TrapCode.STACK_OVERFLOW: FailureKind.EXHAUSTION,
    wasmtime.TrapCode.INTERRUPT: FailureKind.TIMEOUT,
}


def new_store(engine: wasmtime.Engine, memory_limit: int = MEMORY_LIMIT) -> wasmtime.Store:
    """Returns a store in which each memory, each table and the heap may take so many bytes."""
    store = wasmtime.Store(engine)
    store.set_limits(memory_limit, max(memory_limit // SLOT_BYTES, _LEAST_SLOTS))
    return store


def compile_module(engine: wasmtime.Engine, binary: bytes) -> wasmtime.Module:
    """Compiles a valid module. Raises CannotRun if Wasmtime lacks something that it uses."""
    try:
        return wasmtime.Module(engine, binary)
    except wasmtime.WasmtimeError as error:
        module, errors = read_module(binary)
        refuse_lacking([] if errors else [module])
        raise CannotRun(f"Wasmtime cannot run this module: {cause_of(error)}", 1) from None


def refuse_lacking(modules: Sequence[Module]) -> None:
    """Raises CannotRun if one of some valid modules needs a proposal that Wasmtime lacks."""
    for module in modules:
        for proposal in needed_proposals(module, _LACKING):
            raise CannotRun(_LACKING[proposal], 1) from None


def function_type(signature: Signature) -> wasmtime.FuncType:
    """Converts a signature that has only numbers."""
    return wasmtime.FuncType(
        *[list(map(_number_type, types)) for types in (signature.params, signature.results)]
    )


def new_function(
    store: wasmtime.Store, signature: Signature, action: Callable[..., object]
) -> wasmtime.Func:
    """Returns a function of the host, whose signature has only numbers."""
    return wasmtime.Func(store, function_type(signature), action)


class IntegerCalls:
    """Calls in both directions, for a signature of unsigned integers with one i32 result.

    They skip the wrappers' conversion of each value, which is most of the time of a call of WASI.
    """

    def __init__(self, store: wasmtime.Store, signature: Signature) -> None:
        self._store = store
        self._signature = signature
        self._layout = struct.Struct(
            "<" + "".join("I12x" if one is I32 else "Q8x" for one in signature.params)
        )
        self._room = ffi.wasmtime_val_raw_t * max(len(signature.params), 1)
        self._callbacks: list[object] = []  # which must live as long as the store runs code

    def define(self, action: Callable[[wasmtime.Caller, Sequence[int]], int]) -> wasmtime.Func:
        """Returns a function of the host, which works for as long as this object is kept."""

        def callback(_: object, caller: Any, values: Any, count: int) -> int:
            try:
                arguments = self._layout.unpack(native_bytes(values, self._layout.size))
                values[0].i32 = action(wasmtime.Caller(caller), arguments)
                return 0
            except BaseException as error:  # `enter_wasm` raises it again
                _func.LAST_EXCEPTION = error  # type: ignore[assignment]
                return native_address(wasmtime.Trap("")._consume())

        self._callbacks.append(ffi.wasmtime_func_unchecked_callback_t(callback))
        raw, kind = ffi.wasmtime_func_t(), function_type(self._signature)
        ffi.wasmtime_func_new_unchecked(
            self._store._context(), kind.ptr(), self._callbacks[-1], None, no_finalizer(), raw
        )
        return wasmtime.Func._from_raw(raw)

    def call(self, func: wasmtime.Func, arguments: Sequence[int]) -> int:
        """Calls a function that has this very signature. Raises one of FAILURES."""
        values = self._room()
        self._layout.pack_into(values, 0, *arguments)
        with enter_wasm(self._store) as trap:
            error = ffi.wasmtime_func_call_unchecked(
                self._store._context(), func._func, values, len(values), trap
            )
            if error:
                raise wasmtime.WasmtimeError._from_ptr(error)
        return values[0].i32


def new_constant(store: wasmtime.Store, number_type: ValType, value: float) -> wasmtime.Global:
    return wasmtime.Global(store, wasmtime.GlobalType(_number_type(number_type), False), value)


def set_hook(
    store: wasmtime.Store, hook: AsExtern, signature: Signature, action: Callable[..., None]
) -> None:
    """Puts a function of the host into a table that `code.add_hook` has added."""
    assert isinstance(hook, wasmtime.Table)
    hook.set(store, 0, new_function(store, signature, action))


def instantiate(
    store: wasmtime.Store, module: wasmtime.Module, imports: Sequence[AsExtern]
) -> Mapping[str, AsExtern]:
    """Returns a new instance's exports. Raises one of FAILURES."""
    externs = (ffi.wasmtime_extern_t * len(imports))(*map(_to_extern, imports))
    instance = ffi.wasmtime_instance_t()
    with enter_wasm(store) as trap:
        error = ffi.wasmtime_instance_new(
            store._context(), module.ptr(), externs, len(externs), instance, trap
        )
        if error:
            raise wasmtime.WasmtimeError._from_ptr(error)
    return _Exports(store, instance)


class _Exports(Mapping[str, AsExtern]):
    """An instance's exports, looked up by name. Listing them takes the square of their number."""

    def __init__(self, store: wasmtime.Store, instance: ffi.wasmtime_instance_t) -> None:
        self._store = store
        self._instance = wasmtime.Instance._from_raw(instance)
        self._found: dict[str, AsExtern] = {}

    def __getitem__(self, name: str) -> AsExtern:
        if name not in self._found:
            spelled, item = name.encode(errors="surrogatepass"), ffi.wasmtime_extern_t()
            context, instance = self._store._context(), self._instance._instance
            if not ffi.wasmtime_instance_export_get(context, instance, spelled, len(spelled), item):
                raise KeyError(name)
            self._found[name] = wrap_extern(item)
        return self._found[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._instance.exports(self._store))

    def __len__(self) -> int:
        return len(self._instance.exports(self._store))


def give_input(wasi: wasmtime.WasiConfig, content: bytes) -> None:
    ffi.wasi_config_set_stdin_bytes(wasi.ptr(), bytes_to_capi(content))


def call(
    store: wasmtime.Store, func: AsExtern, arguments: Sequence[WasmValue], result_count: int
) -> list[WasmValue]:
    """Calls a function, and returns its results. Raises one of FAILURES."""
    return [_from_raw(store, raw) for raw in _call(store, func, arguments, result_count)]


def call_for_function(store: wasmtime.Store, func: AsExtern, argument: WasmValue) -> int:
    """Calls a getter of a function reference, and returns a number that identifies the function."""
    (raw,) = _call(store, func, [argument], 1)
    return cast(int, ffi.wasmtime_func_to_raw(store._context(), raw.of.funcref))


def call_for_exception(store: wasmtime.Store, func: AsExtern, argument: WasmValue) -> Thrown:
    """Calls a getter of an exception reference, and returns the exception."""
    (raw,) = _call(store, func, [argument], 1)
    return _thrown(store, raw.of.exnref)


def _call(
    store: wasmtime.Store, func: AsExtern, arguments: Sequence[WasmValue], result_count: int
) -> list[ffi.wasmtime_val_t]:
    assert isinstance(func, wasmtime.Func)
    params = (ffi.wasmtime_val_t * len(arguments))(*[_to_raw(store, one) for one in arguments])
    results = (ffi.wasmtime_val_t * result_count)()
    with enter_wasm(store) as trap:
        error = ffi.wasmtime_func_call(
            store._context(), func._func, params, len(params), results, result_count, trap
        )
        if error:
            raise wasmtime.WasmtimeError._from_ptr(error)
    return list(results)


def global_value(store: wasmtime.Store, item: AsExtern) -> WasmValue:
    assert isinstance(item, wasmtime.Global)
    raw = ffi.wasmtime_val_t()
    ffi.wasmtime_global_get(store._context(), item._global, raw)
    return _from_raw(store, raw)


def memory_bytes(store: wasmtime.Store, memory: AsExtern) -> memoryview:
    """Returns a view of a memory's bytes. Do not keep it while code runs, or past its store."""
    if isinstance(memory, wasmtime.SharedMemory):
        data = ffi.wasmtime_sharedmemory_data(memory.ptr())
        size = ffi.wasmtime_sharedmemory_data_size(memory.ptr())
    else:
        assert isinstance(memory, wasmtime.Memory)
        data, size = memory.data_ptr(store), memory.data_len(store)
    return native_bytes(data, size)


def identity(store: wasmtime.Store, item: AsExtern) -> object:
    """Returns a value that is equal for one memory or global, whichever instance has given it.

    That of a memory holds until code runs.
    """
    if isinstance(item, wasmtime.Global):
        return tuple([getattr(item._global, field[0]) for field in item._global._fields_])
    if isinstance(item, wasmtime.SharedMemory):
        return native_address(ffi.wasmtime_sharedmemory_data(item.ptr()))
    assert isinstance(item, wasmtime.Memory)
    return native_address(item.data_ptr(store))


def failure_of(store: wasmtime.Store, error: wasmtime.Trap | wasmtime.WasmtimeError) -> WasmFailure:
    """Reads one of FAILURES, and takes a pending exception so that the store can be used again."""
    trace = FrameList(error)
    is_trap = isinstance(error, wasmtime.Trap)
    (ffi.wasm_trap_trace if is_trap else ffi.wasmtime_error_wasm_trace)(error.ptr(), trace.vec)
    found = [wasmtime.Frame._from_ptr(trace.vec.data[at], trace) for at in range(trace.vec.size)]
    frames = tuple(
        RawFrame(
            one.module_name or "",
            one.func_index,
            one.func_offset,
            one.module_offset - one.func_offset,
        )
        for one in found
    )
    context, exception = store._context(), ffi.wasmtime_exnref_t()
    if not ffi.wasmtime_context_take_exception(context, exception):
        cause = cause_of(error)
        return WasmFailure(_kind_of_failure(error, cause, frames), cause, frames)
    thrown = _thrown(store, exception)
    return WasmFailure(FailureKind.EXCEPTION, "uncaught exception", frames, thrown)


def _kind_of_failure(error: Exception, cause: str, frames: tuple[RawFrame, ...]) -> FailureKind:
    if _OVER_CAP.search(cause):
        return FailureKind.OVER_CAP
    if isinstance(error, wasmtime.Trap):
        return _TRAP_KINDS.get(error.trap_code, FailureKind.TRAP)
    return FailureKind.TRAP if frames else FailureKind.LINK_ERROR  # WASI's errors have frames


def _thrown(store: wasmtime.Store, exception: ffi.wasmtime_exnref_t) -> Thrown:
    """Returns an exception's tag and values, and releases the reference."""
    context, tag = store._context(), ffi.wasmtime_tag_t()
    ffi.wasmtime_exnref_tag(context, exception, tag)
    fields = (ffi.wasmtime_val_t * ffi.wasmtime_exnref_field_count(context, exception))()
    for position, field in enumerate(fields):
        ffi.wasmtime_exnref_field(context, exception, position, field)
    ffi.wasmtime_exnref_unroot(exception)
    return Thrown(wasmtime.Tag._from_raw(tag), tuple(_from_raw(store, field) for field in fields))


def is_same_tag(store: wasmtime.Store, one: wasmtime.Tag, other: wasmtime.Tag) -> bool:
    return ffi.wasmtime_tag_eq(store._context(), one._tag, other._tag)


def cause_of(error: Exception) -> str:
    """Returns Wasmtime's chain of causes in one line, without its backtrace."""
    head, _, rest = str(error).partition("\n\nCaused by:\n")
    causes = [re.sub(r"^\s*(\d+: )?", "", line) for line in rest.splitlines() if line.strip()]
    if causes and causes[-1].startswith("wasm trap: "):
        causes = causes[-1:]
    elif not head.startswith("error while executing"):
        causes.insert(0, " ".join(head.split()))
    return ": ".join(causes).removeprefix("wasm trap: ").removeprefix("wasm ")


def _number_type(number_type: ValType) -> wasmtime.ValType:
    return cast(wasmtime.ValType, getattr(wasmtime.ValType, number_type.name)())


def _to_extern(item: AsExtern) -> ffi.wasmtime_extern_t:
    if isinstance(item, wasmtime.SharedMemory):  # whose own conversion raises a TypeError
        union = ffi.wasmtime_extern_union(sharedmemory=item.ptr())
        return ffi.wasmtime_extern_t(WASMTIME_EXTERN_SHAREDMEMORY, union)
    return item._as_extern()


def _to_raw(store: wasmtime.Store, value: WasmValue) -> ffi.wasmtime_val_t:
    context, raw = store._context(), ffi.wasmtime_val_t(value.kind)
    if value.referent is Referent.HOST:
        host = wasmtime.Val.externref(value.bits + 1)._new_raw(store)  # 0 would be null
        if value.kind is ValueKind.EXTERN:
            return host
        address = ffi.wasmtime_externref_to_raw(context, host.of.externref)
        ffi.wasmtime_anyref_from_raw(context, address, raw.of.anyref)
    elif value.referent is Referent.I31:
        ffi.wasmtime_anyref_from_i31(context, value.bits, raw.of.anyref)
    else:
        memoryview(raw.of).cast("B")[:_VECTOR_BYTES] = value.bits.to_bytes(_VECTOR_BYTES, "little")
    return raw


def _from_raw(store: wasmtime.Store, raw: ffi.wasmtime_val_t) -> WasmValue:
    """Converts a raw value, and releases it."""
    kind, content = ValueKind(bytes(raw)[0]), bytes(raw.of)
    if kind in WIDTHS:
        return WasmValue(kind, int.from_bytes(content[: WIDTHS[kind] // 8], "little"))
    if not any(content[:8]):
        return WasmValue(kind, 0, Referent.NULL)
    try:
        if kind in (ValueKind.FUNC, ValueKind.EXN):
            return WasmValue(kind, 0, Referent[kind.name])
        return _heap_value(store, kind, raw)
    finally:
        ffi.wasmtime_val_unroot(raw)


def _heap_value(store: wasmtime.Store, kind: ValueKind, raw: ffi.wasmtime_val_t) -> WasmValue:
    """Converts an `any` or an `extern`. Code casts between them, so each may refer to anything."""
    context = store._context()
    if kind is ValueKind.ANY:
        address = ffi.wasmtime_anyref_to_raw(context, raw.of.anyref)
    else:
        address = ffi.wasmtime_externref_to_raw(context, raw.of.externref)
    if address & 1:
        return WasmValue(kind, address >> 1, Referent.I31)
    internal = ffi.wasmtime_anyref_t()
    ffi.wasmtime_anyref_from_raw(context, address, internal)
    is_struct = ffi.wasmtime_anyref_is_struct(context, internal)
    is_array = ffi.wasmtime_anyref_is_array(context, internal)
    ffi.wasmtime_anyref_unroot(internal)
    if is_struct or is_array:
        return WasmValue(kind, 0, Referent.STRUCT if is_struct else Referent.ARRAY)
    host = ffi.wasmtime_val_t(ValueKind.EXTERN)
    ffi.wasmtime_externref_from_raw(context, address, host.of.externref)
    return WasmValue(kind, wasmtime.Val._from_raw(store, host).value - 1, Referent.HOST)
