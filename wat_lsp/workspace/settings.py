"""The settings: what they are, and how wat-lsp.toml and a client's values are read."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any, Final, NamedTuple

from wat_lsp.check.options import FEATURES, TARGETS, CheckOptions, features_named
from wat_lsp.diagnostics.codes import DEFAULT_LINTS
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.wasm.source import FILE_START, Span

FILE_NAME: Final = "wat-lsp.toml"
_MODULES: Final = "modules"


class Settings(NamedTuple):
    """The value of every setting. An attribute's name is its key, with `_` for `.` and `-`."""

    diagnostics_trigger: str = "change"
    diagnostics_limit: int = 1000
    features: frozenset[str] = FEATURES
    lints: Mapping[str, str] = DEFAULT_LINTS
    format_indent: int | None = None  # None: as the editor asks, or the formatter's default
    format_tabs: bool | None = None
    format_width: int = 100
    format_closing_parens: str = "same-line"
    inlay_hints_stack: bool = True
    inlay_hints_names: bool = True
    inlay_hints_labels: bool = True
    inlay_hints_types: bool = False
    inlay_hints_strings: bool = True
    code_lens_run: bool = True
    code_lens_size: bool = True
    code_lens_references: bool = True
    code_lens_views: bool = True
    size_top: int = 20
    wasm_opt: str | None = None
    modules: Mapping[str, Path] = {}  # by the name that imports use; the paths are absolute

    def check_options(self) -> CheckOptions:
        return CheckOptions(self.features, dict(self.lints))

    def updated(self, values: Mapping[str, Any]) -> Settings:
        """Returns these settings with validated values, keyed as users write them, on top."""
        lints = dict(self.lints)
        changes: dict[str, Any] = {"lints": lints}
        for key, value in values.items():
            if key.startswith("lints."):
                lints[key.removeprefix("lints.")] = value
            elif key == "features":
                changes[key] = features_named(_as_list(value))
            else:
                changes[re.sub("[.-]", "_", key)] = value
        return self._replace(**changes)


DEFAULT_SETTINGS: Final = Settings()


class SettingsFile(NamedTuple):
    """A wat-lsp.toml: its valid values, and a diagnostic into `text` for each other one."""

    path: Path
    text: str
    values: dict[str, Any]
    problems: list[Diagnostic]
    features_fault: str = ""  # why it does not say which features it means

    @property
    def modules(self) -> Mapping[str, Path]:
        return self.values.get(_MODULES) or {}


def find_settings_file(folder: Path) -> Path | None:
    """Returns the nearest wat-lsp.toml in `folder` or above it."""
    return next(filter(os.path.isfile, possible_settings_files(folder)), None)


def possible_settings_files(folder: Path) -> Iterator[Path]:
    folder = Path(os.path.abspath(folder))
    return (parent / FILE_NAME for parent in (folder, *folder.parents))


def read_settings_file(path: Path) -> SettingsFile:
    import tomllib

    text = ""
    try:
        text = path.read_text(encoding="utf-8-sig")
        table = tomllib.loads(text)
    except (OSError, ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        line = int(place[1]) - 1 if place else 0
        start = sum(len(earlier) + 1 for earlier in text.split("\n")[:line])
        problem = _diagnostic(start, start, f"cannot read the settings: {error}")
        return SettingsFile(path, text, {}, [problem], problem.message)
    modules, module_faults = _validate_modules(table.pop(_MODULES, {}), path.parent)
    values, faults = validate(table)
    if modules:
        values[_MODULES] = modules
    faults |= module_faults
    if values.pop("wasm-opt", None):
        faults["wasm-opt"] = (
            "`wasm-opt` names a program to run, so only the editor or a flag may set it"
        )
    problems = [_diagnostic(*_locate(text, key), message) for key, message in faults.items()]
    return SettingsFile(path, text, values, problems, features_fault(faults))


def features_fault(faults: Mapping[str, str]) -> str:
    """Returns the fault, among those of `validate`, that leaves `features` in doubt, or "".

    A build must not go on under other features than the user meant.
    """
    about_features = (
        message for key, message in faults.items() if "features" in (key, _meant_key(key))
    )
    return next(about_features, "")


def validate(table: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """Returns the valid values and a message for each other one, both by dotted key."""
    values: dict[str, Any] = {}
    faults: dict[str, str] = {}
    for key, value in _flatten(table):
        kind = KINDS.get(key)
        if kind is None:
            faults[key] = _unknown_key(key)
        elif kind.accepts(value):
            values[key] = value
        elif key == "features":
            faults[key] = _unknown_feature(value)
        else:
            found = _spelled(value)
            faults[key] = f"`{key}` must be {kind.description}, but is {found}"
    return values, faults


def _validate_modules(table: Any, folder: Path) -> tuple[dict[str, Path], dict[str, str]]:
    """Returns the valid entries of `[modules]`, and a message for each other one by its key."""
    if not isinstance(table, dict):
        return {}, {_MODULES: '`modules` must be a table, with entries such as alloc = "alloc.wat"'}
    paths, faults = {}, {}
    for name, value in table.items():
        if fault := _module_path_fault(value):
            faults[f"{_MODULES}.{name}"] = f"{_spelled(name)} in `[modules]` {fault}"
        else:
            paths[name] = Path(os.path.abspath(folder / value.replace("\\", "/")))
    return paths, faults


def _module_path_fault(value: Any) -> str:
    if isinstance(value, dict):
        return "must be a path, but is a table; write a name with a dot in quotes"
    if not isinstance(value, str) or not value.lower().endswith((".wat", ".wasm")) or "\0" in value:
        return f"must be the path of a .wat or .wasm file, but is {_spelled(value)}"
    # Windows would contact another host just to look at a path on it.
    if PureWindowsPath(value).anchor:
        return f"must be a path relative to {FILE_NAME}, but is {_spelled(value)}"
    return ""


class _ValueKind(NamedTuple):
    description: str
    accepts: Callable[[Any], bool]


def _choice(*words: str) -> _ValueKind:
    *others, last = [f'"{word}"' for word in words]
    return _ValueKind(f"{', '.join(others)} or {last}", lambda value: value in words)


def _number(low: int, high: int) -> _ValueKind:
    return _ValueKind(
        f"a whole number from {low} to {high}",
        lambda value: type(value) is int and low <= value <= high,
    )


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


_SWITCH: Final = _ValueKind("true or false", lambda value: isinstance(value, bool))
_FEATURE: Final = _choice(*TARGETS, *sorted(FEATURES))
KINDS: Final = {
    "diagnostics.trigger": _choice("change", "save"),
    "diagnostics.limit": _number(1, 100_000),
    "features": _ValueKind(
        f"{_FEATURE.description}, or a list of those",
        lambda value: all(map(_FEATURE.accepts, _as_list(value))),
    ),
    **{f"lints.{lint}": _choice("off", "hint", "warning", "error") for lint in DEFAULT_LINTS},
    "format.indent": _number(1, 16),
    "format.tabs": _SWITCH,
    "format.width": _number(20, 10_000),
    "format.closing-parens": _choice("same-line", "own-line"),
    **{f"inlay-hints.{hint}": _SWITCH for hint in ("stack", "names", "labels", "types", "strings")},
    **{f"code-lens.{lens}": _SWITCH for lens in ("run", "size", "references", "views")},
    "size.top": _number(0, 1_000_000),
    "wasm-opt": _ValueKind("a path", lambda value: isinstance(value, str)),
}
_SECTIONS: Final = {key.partition(".")[0] for key in KINDS if "." in key}


def _flatten(table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if name in _SECTIONS and isinstance(value, dict):
            members = [(f"{name}.{key}", member) for key, member in value.items()]
        else:
            members = [(name, value)]
        # Editors send null or "" for "not set", and Lua cannot tell {} from [].
        yield from [(key, member) for key, member in members if member not in (None, "", [])]


def _unknown_key(key: str) -> str:
    if key == _MODULES:
        return f"`{key}` can only be set in {FILE_NAME}; its paths are relative to that file"
    if key in _SECTIONS:
        members = ", ".join(f"`{known}`" for known in KINDS if known.startswith(key + "."))
        return f"`{key}` must be a table; it holds {members}"
    meant = _meant_key(key)
    advice = f"; did you mean `{meant}`?" if meant else ""
    return f"unknown setting `{_spelled(key)[1:-1]}`{advice}"


def _unknown_feature(value: Any) -> str:
    import difflib

    wrong = next(name for name in _as_list(value) if not _FEATURE.accepts(name))
    near = difflib.get_close_matches(str(wrong), [*TARGETS, *FEATURES], n=1, cutoff=0.7)
    if near:
        return f'`features` has no value {_spelled(wrong)}; did you mean "{near[0]}"?'
    return f"`features` has no value {_spelled(wrong)}; it takes {KINDS['features'].description}"


def _meant_key(key: str) -> str | None:
    import difflib

    near = [known for known in KINDS if known.endswith("." + key)]
    near = near or difflib.get_close_matches(key, [*KINDS, *_SECTIONS, _MODULES], n=1, cutoff=0.75)
    return near[0] if near else None


def _locate(text: str, key: str) -> tuple[int, int]:
    """Finds where a key is written. tomllib keeps no positions."""
    start = end = 0
    for part in key.split("."):
        pattern = re.compile(rf"""(?<![\w-]){re.escape(part)}(?=["']?[ \t]*[=.\]])""")
        if found := pattern.search(text, end):
            start, end = found.span()
    return start, end


def _diagnostic(start: int, end: int, message: str) -> Diagnostic:
    problem = Diagnostic("invalid-setting", Span(FILE_START, start, end), message)
    cause, *details = re.split(r"; |: |, but (?=is )", message, maxsplit=1)
    return problem.shorten(cause, re.sub("^is ", "it is ", details[0])) if details else problem


def _spelled(value: object) -> str:
    import json  # late, since `check` starts faster without it

    return json.dumps(value, default=str)
