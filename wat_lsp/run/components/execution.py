"""One run of a component, inside the process that is set apart for it."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Final, NamedTuple

import wasmtime

from wat_lsp.component.exports import is_command
from wat_lsp.component.values import Value
from wat_lsp.diagnostics.suggest import did_you_mean, near_names
from wat_lsp.diagnostics.wording import quote
from wat_lsp.engine import configuration
from wat_lsp.run.binding import FailureKind, new_store
from wat_lsp.run.components import binding
from wat_lsp.run.components.arguments import read_line, read_words
from wat_lsp.run.components.imports import StandIns, wasi_linker
from wat_lsp.run.components.loading import LoadedComponent, load_component
from wat_lsp.run.execution import begin_limits
from wat_lsp.run.host import Fault, describe_cap
from wat_lsp.run.invocation import list_exports
from wat_lsp.run.parent import Parent
from wat_lsp.run.records import (
    ABORTED,
    CannotRun,
    Ending,
    Outcome,
    Request,
    Started,
    Write,
    timed_out,
)
from wat_lsp.run.wasi import grants

_CALL: Final = re.compile(r"([^(]*?)\s*\((.*)\)\s*", re.DOTALL)


class _Entry(NamedTuple):
    name: str
    signature: binding.FunctionType
    arguments: list[Value]
    spelled: str


def execute(
    request: Request,
    write: Write,
    inherits_streams: bool,
    announce: Callable[[Started], None],
    parent: Parent,
) -> None:
    """Checks, compiles and runs a component, and sends the Outcome. Raises CannotRun."""
    if request.preloads:
        raise CannotRun("a component cannot import from a preloaded module")
    if request.writes or request.reads:
        raise CannotRun("a component keeps its memories to itself, so none can be written or read")
    is_timed = request.timeout is not None
    engine = configuration.engine(optimize=True, interruptible=is_timed, components=True)
    loaded = load_component(engine, request.source)
    entry = _find_entry(loaded, request)
    store, linker = new_store(engine, request.memory_limit), wasi_linker(engine)
    granted = request if is_command(entry.name) else replace(request, args=())
    wasi = grants(granted, None if inherits_streams else write)
    imports = binding.items(loaded.compiled.type.imports(engine))
    is_fed = request.asks_for_input and any(name.startswith("wasi:cli/stdin@") for name in imports)
    if is_fed:
        wasi.inherit_stdin()
    store.set_wasi(wasi)
    stand_ins = StandIns(linker, loaded.compiled, request, write)
    announce(Started(entry.spelled, stand_ins.sentence))
    if is_fed:  # we cannot see when a component reads, so the user is asked at once
        parent.feed_standard_input(request.stdin)
    begin_limits(store, request)
    instance = None
    try:
        instance = binding.instantiate(store, linker, loaded.compiled)
        result = binding.call(store, instance, entry.name, entry.signature, entry.arguments)
        outcome = _returned(entry, result)
    except wasmtime.ExitTrap as exit:
        outcome = Outcome(Ending.EXITED, exit.code)
    except wasmtime.WasmtimeError as error:
        outcome = _failed(request, loaded.explain(store, error, has_started=instance is not None))
    parent.send(replace(outcome, call=entry.spelled, stand_ins=stand_ins.sentence))


def _find_entry(loaded: LoadedComponent, request: Request) -> _Entry:
    functions = loaded.functions
    call = _CALL.fullmatch(request.invoke or "")
    name = _full_name(call[1] if call else request.invoke, functions, request)
    signature, short = binding.function_type(functions[name]), _own_name(name)
    binding.require_readable(signature.result)
    if is_command(name) and not signature.params and not (call and call[2].strip()):
        return _Entry(name, signature, [], " ".join([short, *request.args]))
    if call and request.args:
        raise CannotRun("give the arguments between the parentheses or after them, not both")
    arguments = (
        read_line(short, signature.params, call[2])
        if call
        else read_words(short, signature.params, request.args)
    )
    return _Entry(name, signature, arguments, f"{short}({', '.join(map(str, arguments))})")


def _full_name(wanted: str | None, names: Collection[str], request: Request) -> str:
    """Returns the export that a name means. One in an interface needs that only if it is shared."""
    listed = list_exports(list(names), "component")
    if wanted is None:
        if command := next(filter(is_command, names), None):
            return command
        advice = f"name a function with {request.option_names.invoke}{listed}"
        raise CannotRun(f"the component exports no `wasi:cli/run`, so {advice}")
    found = [wanted] if wanted in names else [one for one in names if one.endswith(f"#{wanted}")]
    if len(found) > 1:
        raise CannotRun(f"{quote(wanted)} may be {' or '.join(f'`{one}`' for one in found)}")
    if not found:
        near = near_names(wanted, dict.fromkeys([*names, *map(_own_name, names)]))
        raise CannotRun(f"no function is called {quote(wanted)}{did_you_mean(near) or listed}")
    return found[0]


def _own_name(name: str) -> str:
    """Returns a function's name without that of its interface."""
    return name.rpartition("#")[2]


def _returned(entry: _Entry, result: Value | None) -> Outcome:
    if result and is_command(entry.name) and str(result) in ("ok", "err"):
        return Outcome(Ending.RETURNED, 0) if str(result) == "ok" else Outcome(Ending.EXITED, 1)
    return Outcome(Ending.RETURNED, 0, results=(str(result),) if result else ())


def _failed(request: Request, fault: Fault) -> Outcome:
    """Returns the outcome of a fault. Raises CannotRun if the component did not link."""
    frames, message = fault.frames, fault.message
    if fault.kind is FailureKind.TIMEOUT:
        return Outcome(Ending.TIMED_OUT, ABORTED, message=timed_out(request.timeout), frames=frames)
    if fault.kind is FailureKind.OVER_CAP:
        message += f"; {describe_cap(request)}"
    if not frames and fault.kind in (FailureKind.LINK_ERROR, FailureKind.OVER_CAP):
        raise CannotRun(message, 1)
    return Outcome(Ending.TRAPPED, ABORTED, message=message, frames=frames)
