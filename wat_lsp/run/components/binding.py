"""Wasmtime's components, in terms of our own values and types.

Its Python wrappers drop the case of some variants, and cannot run what is `async` inside. So values
and calls go through its C API.
"""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Final, NamedTuple

import wasmtime
from wasmtime import _bindings as ffi
from wasmtime import component
from wasmtime._ffi import bytes_to_capi, to_bytes
from wasmtime.component._enter import catch_exceptions, enter_wasm

from wat_lsp.component import values
from wat_lsp.component.values import Value, ValueType
from wat_lsp.run.records import CannotRun
from wat_lsp.system.native import no_finalizer, null_pointer
from wat_lsp.wasm.evaluate_float import FLOAT_FORMATS

# In the order of the C API's numbers.
_KINDS: Final = (
    "bool", *values.INTEGERS, *values.FLOATS, "char", "string", "list", "record", "tuple",
    "variant", "enum", "option", "result", "flags", "resource",
)  # fmt: skip
_HANDLES: Final = {"own": "resource", "borrow": "resource", "errorcontext": "error-context"}


class FunctionType(NamedTuple):
    params: list[tuple[str, ValueType]]
    result: ValueType | None


def items(externs: dict[str, Any]) -> dict[str, Any]:
    """Returns the types of imports or exports by name, less those that the wrappers cannot give."""
    found = {}
    for name, extern in externs.items():
        try:
            found[name] = extern.ty
        except TypeError:  # a map's type, which needs no supplier and cannot be called
            continue
    return found


def exported_functions(engine: wasmtime.Engine, compiled: component.Component) -> dict[str, Any]:
    """Returns each function's type by its name. One in an instance is `instance#name`."""
    found, pending = {}, list(items(compiled.type.exports(engine)).items())[::-1]
    while pending:
        name, item = pending.pop()
        if isinstance(item, component.FuncType):
            found[name] = item
        elif isinstance(item, component.ComponentInstanceType):
            members = items(item.exports(engine))
            pending += [(f"{name}#{inner}", members[inner]) for inner in reversed(members)]
    return found


def function_type(raw: component.FuncType) -> FunctionType:
    """Converts a function's type. Raises CannotRun."""
    try:
        params = [(name, _value_type(one)) for name, one in raw.params]
        result = _value_type(raw.result) if raw.result else None
    except TypeError:
        raise CannotRun("Wasmtime's Python package cannot pass a `map` in or out", 1) from None
    return FunctionType(params, result)


def require_suppliable(raw: component.FuncType, name: str) -> None:
    """Raises CannotRun for an import that no function of ours could be called as."""
    if ffi.wasmtime_component_func_type_async(raw.ptr()):
        raise CannotRun(f"Wasmtime's Python package cannot supply the `async` {name}", 1)
    with contextlib.suppress(TypeError):  # a map's type. Such an import traps when it is called.
        for _, param in raw.params:
            require_readable(_value_type(param), f"supply {name}, which takes")


def _value_type(raw: Any) -> ValueType:
    kind = type(raw).__name__.lower().removesuffix("type")
    members: Iterable[tuple[str, Any]] = ()
    match kind:
        case "list":
            members = [("", raw.element)]
        case "tuple":
            members = [("", one) for one in raw.elements]
        case "record":
            members = raw.fields
        case "variant":
            members = raw.cases
        case "enum" | "flags":
            members = [(name, None) for name in raw.names]
        case "option":
            members = [("none", None), ("some", raw.payload)]
        case "result":
            members = [("ok", raw.ok), ("err", raw.err)]
    converted = tuple((label, one and _value_type(one)) for label, one in members)
    return ValueType(_HANDLES.get(kind, kind), converted)


def instantiate(
    store: wasmtime.Store, linker: component.Linker, compiled: component.Component
) -> component.Instance:
    """Returns a new instance. Raises WasmtimeError."""
    raw = ffi.wasmtime_component_instance_t()
    start = ffi.wasmtime_component_linker_instantiate_async
    enter_wasm(lambda: _wait_for(start, linker.ptr(), store._context(), compiled.ptr(), raw))
    return component.Instance._from_raw(raw)


def require_readable(received: ValueType | None, use: str = "return") -> None:
    """Raises CannotRun for a type that the C API has no value for. Receiving one would abort."""
    if received and received.kind not in _KINDS:
        raise CannotRun(f"Wasmtime's Python package cannot {use} a `{received.kind}`", 1)
    for _, member in received.members if received else ():
        require_readable(member, use)


def call(
    store: wasmtime.Store,
    instance: component.Instance,
    name: str,
    signature: FunctionType,
    arguments: Sequence[Value],
) -> Value | None:
    """Calls an export with values of its types, and returns its result. Raises WasmtimeError."""
    index = None
    for part in name.split("#"):
        index = instance.get_export_index(store, part, index)
    func = instance.get_func(store, index) if index else None
    assert func is not None
    params = (ffi.wasmtime_component_val_t * len(arguments))(*map(_to_raw, arguments))
    results = (ffi.wasmtime_component_val_t * bool(signature.result))()
    operands = (func._func, store._context(), params, len(params), results, len(results))
    try:
        enter_wasm(lambda: _wait_for(ffi.wasmtime_component_func_call_async, *operands))
        return _from_raw(results[0]) if results else None
    finally:
        for raw in (*params, *results):
            ffi.wasmtime_component_val_delete(raw)


def _wait_for(start: Callable[..., Any], *operands: Any) -> Any:
    """Makes an asynchronous call, and returns a pointer to its error, if it has one.

    The host's functions all block, so it is pending only when a task of the guest yields.
    """
    error = null_pointer(ffi.wasmtime_error_t)
    future = start(*operands, error)
    while not ffi.wasmtime_call_future_poll(future):
        pass
    ffi.wasmtime_call_future_delete(future)
    return error


def define_function(
    parent: component.LinkerInstance, name: str, action: Callable[[list[Value]], Value | None]
) -> object:
    """Supplies a function, which traps by raising WasmtimeError. Keep the result while it lives."""

    def callback(
        _: int, context: Any, __: Any, args: Any, count: int, results: Any, ___: int
    ) -> Any:
        def run(_: object) -> None:
            if result := action([_from_raw(args[at]) for at in range(count)]):
                results[0] = _to_raw(result)

        return catch_exceptions(context, run)

    native, encoded = ffi.wasmtime_component_func_callback_t(callback), name.encode()
    enter_wasm(
        lambda: ffi.wasmtime_component_linker_instance_add_func(
            parent.ptr(), encoded, len(encoded), native, None, no_finalizer()
        )
    )
    return native


def _to_raw(value: Value) -> ffi.wasmtime_component_val_t:
    """Returns a raw value, which owns all that it points to."""
    kind, scalar = value.kind, value.scalar
    raw = ffi.wasmtime_component_val_t(_KINDS.index(kind))
    of: Any = raw.of
    if isinstance(scalar, str):
        if kind == "char":
            of.character = ord(scalar)
        else:
            of.string = _name(scalar)
    elif kind in values.ONE_CASE:
        ((case, payload),) = value.members
        boxed = ffi.wasmtime_component_val_new(_to_raw(payload)) if payload else None
        if kind == "variant":
            of.variant.discriminant, of.variant.val = _name(case), boxed
        elif kind == "result":
            of.result.is_ok, of.result.val = case == "ok", boxed
        elif kind == "option":
            of.option = boxed
        else:
            of.enumeration = _name(case)
    elif kind in ("list", "tuple", "record", "flags"):
        vector = getattr(of, kind)
        getattr(ffi, f"wasmtime_component_val{kind}_new_uninit")(vector, len(value.members))
        for at, (label, member) in enumerate(value.members):
            if member is None:
                vector.data[at] = _name(label)
            elif kind == "record":
                vector.data[at].name, vector.data[at].val = _name(label), _to_raw(member)
            else:
                vector.data[at] = _to_raw(member)
    elif kind in values.FLOATS:
        setattr(of, kind, FLOAT_FORMATS[kind].decode(scalar))
    else:
        setattr(of, "boolean" if kind == "bool" else kind, scalar)
    return raw


def _from_raw(raw: Any) -> Value:
    kind, of = _KINDS[raw.kind] if raw.kind < len(_KINDS) else "map", raw.of

    def case(label: str, payload: Any = None) -> Value:
        return Value(kind, 0, ((label, _from_raw(payload[0]) if payload else None),))

    if kind in values.INTEGERS:
        return Value(kind, getattr(of, kind))
    if kind in values.FLOATS:
        return values.from_bits(kind, of.u32 if kind == "f32" else of.u64)
    match kind:
        case "bool":
            return Value(kind, int(of.boolean))
        case "char":
            return Value(kind, chr(of.character))
        case "string":
            return Value(kind, _text(of.string))
        case "list" | "tuple":
            return Value(kind, 0, tuple(("", _from_raw(one)) for one in _each(getattr(of, kind))))
        case "record":
            fields = ((_text(one.name), _from_raw(one.val)) for one in _each(of.record))
            return Value(kind, 0, tuple(fields))
        case "flags":
            return values.flags(list(map(_text, _each(of.flags))))
        case "variant":
            return case(_text(of.variant.discriminant), of.variant.val)
        case "enum":
            return case(_text(of.enumeration))
        case "option":
            return case("some" if of.option else "none", of.option)
        case "result":
            return case("ok" if of.result.is_ok else "err", of.result.val)
    return Value(kind)


def _each(vector: Any) -> list[Any]:
    return list(vector.data[: vector.size]) if vector.size else []


def _name(text: str) -> ffi.wasm_byte_vec_t:
    return bytes_to_capi(text.encode())


def _text(name: ffi.wasm_byte_vec_t) -> str:
    return to_bytes(name).decode() if name.size else ""
