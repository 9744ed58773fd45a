"""The options that `run` and `test` share. They are spelled as for `wasmtime run`."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Final

import click

from wat_lsp.cli.shared.console import Failure
from wat_lsp.cli.shared.inputs import STDIN, InputFile
from wat_lsp.cli.shared.loading import options_for
from wat_lsp.diagnostics.suggest import did_you_mean, near_names
from wat_lsp.run.records import MEMORY_LIMIT, NamedSource, UnknownImports
from wat_lsp.workspace.contents import Kind

_SECONDS: Final = {"": 1, "s": 1, "ms": 1e-3, "us": 1e-6, "m": 60, "h": 3600}
_YES: Final = ("y", "yes", "true")
_NO: Final = ("n", "no", "false")
_POLICIES: Final = {
    "unknown-imports-default": UnknownImports.DEFAULT,
    "unknown-imports-trap": UnknownImports.TRAP,
}
# Wasmtime's switches for what is on in every run.
_ALWAYS_ON: Final = (
    "all-proposals", "bulk-memory", "custom-page-sizes", "exceptions", "extended-const",
    "function-references", "gc", "gc-support", "memory64", "multi-memory", "multi-value",
    "reference-types", "relaxed-simd", "relaxed-simd-deterministic", "shared-memory", "simd",
    "tail-call", "threads", "wide-arithmetic",
)  # fmt: skip
_KEYS: Final = ("timeout", "max-memory-size", *_POLICIES, *_ALWAYS_ON)


def seconds(text: str) -> float:
    """Reads a time, such as `2` or `100ms`. Raises ValueError."""
    match = re.fullmatch(r"([0-9]+\.?[0-9]*|\.[0-9]+)([a-z]*)", text)
    if not match or match[2] not in _SECONDS or not float(match[1]):
        raise ValueError(f"{text!r} is not a time above zero, such as 2, 0.5s or 100ms")
    return float(match[1]) * _SECONDS[match[2]]


def _name_and_file(text: str) -> tuple[str, str]:
    name, _, path = text.partition("=")
    if not path:
        raise ValueError(f"{text!r} is not NAME=FILE")
    return name, path


def _wasm_settings(text: str) -> dict[str, Any]:
    """Returns the members of a Request that one `-W` sets. Raises ValueError."""
    members: dict[str, Any] = {}
    for key, equals, value in (part.partition("=") for part in text.split(",")):
        if key not in _KEYS:
            advice = did_you_mean(near_names(key, _KEYS)) or "; see --help"
            raise ValueError(f"wat-lsp has no option {key!r}{advice}")
        if key == "timeout":
            members["timeout"] = seconds(value)
        elif key == "max-memory-size":
            if not re.fullmatch("[0-9]{1,18}", value):
                raise ValueError(f"{value!r} is not a number of bytes")
            members["memory_limit"] = int(value)
        elif equals and value not in _YES + _NO:
            raise ValueError(f"write {key}, {key}=y or {key}=n")
        elif key in _POLICIES:
            members["unknown_imports"] = UnknownImports.PRINT if value in _NO else _POLICIES[key]
        elif value in _NO:
            raise ValueError(f"{key} is always on; `features` in wat-lsp.toml limits proposals")
    return members


preload_option: Final = click.option(
    "--preload",
    metavar="NAME=FILE",
    multiple=True,
    type=_name_and_file,
    help="Supply the imports from NAME with this module's exports.",
)


def wasm_option(more_help: str = "") -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Returns the decorator for `-W`, whose value `merged` reads."""
    return click.option(
        "-W",
        "--wasm",
        metavar="KEY[=VALUE]",
        multiple=True,
        type=_wasm_settings,
        help=f"timeout=TIME; max-memory-size=BYTES ({MEMORY_LIMIT >> 30} GiB if unset){more_help}.",
    )


def merged(timeout: float | None, wasm: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """Returns the members of a Request that `--timeout` and each `-W` set. The last one counts."""
    return {"timeout": timeout} | {key: value for one in wasm for key, value in one.items()}


def preloaded(flags: Iterable[tuple[str, str]]) -> tuple[tuple[str, NamedSource], ...]:
    """Reads the files of each `--preload`. Raises Failure."""
    return tuple((name, source_of(InputFile(path))) for name, path in flags)


def source_of(found: InputFile) -> NamedSource:
    """Returns a module or a component as the source of a run. Raises Failure for any other file."""
    if found.kind is Kind.SCRIPT:
        raise Failure(f"{found.name}: this is a script; use `wat-lsp test`")
    if found.errors:
        raise Failure(f"{found.name}: {found.errors[0].message}", 1)
    path = None if found.path == STDIN else Path(found.path)
    return NamedSource(found.name, found.content, options_for(found).features, path)
