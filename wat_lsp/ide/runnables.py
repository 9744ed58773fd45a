"""The functions that a user can ask to run, and what to ask them first. Nothing here runs code."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Final

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.run.records import START
from wat_lsp.syntax.edits import LINE_BREAK
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import spell_id, spell_string

if TYPE_CHECKING:
    from wat_lsp.script.analysis import Script
    from wat_lsp.script.commands import Command

_BUFFERS: Final = "--write ADDRESS=TEXT or --read ADDRESS:LENGTH"
_REACH: Final = 4000  # how much text is searched for comments
_ONLY_COMMENTS: Final = re.compile(r"(?:\s++|;;[^\r\n]*+)*+")
_EXAMPLE: Final = re.compile(r";;+\s*run:(.*)")


@dataclass(frozen=True)
class Runnable:
    """A function that can be run. The range is its name, or else its keyword."""

    index: int
    name: str  # its export's, else its `$name`, else its index
    is_exported: bool
    start: int
    end: int
    params: list[tuple[str | None, str]]  # name and type
    results: list[str]
    reads_command_line: bool
    runs_by_itself: bool  # as the start function of a module that has no `_start`
    takes_buffers: bool  # its module has a memory, for `--write` and `--read`
    is_of_component: bool = False

    @property
    def label(self) -> str:
        name = self.name.rpartition("#")[2] if self.is_of_component else self.name
        return name if name and name.isprintable() else spell_string(name)

    def prompt(self, wants_buffers: bool = False) -> str | None:
        """Returns what to ask. Without parameters, there is a question only if `wants_buffers`."""
        more = f", and any {_BUFFERS}" if self.takes_buffers else ""
        if self.params:
            listed = (f"{name}: {type}" if name else type for name, type in self.params)
            return f"Arguments of {self.label} ({', '.join(listed)}){more}"
        if self.reads_command_line:
            return f"Command line of {self.label}{more}"
        if wants_buffers and self.takes_buffers:
            return f"Buffers of {self.label}, each as {_BUFFERS}"
        return None


class Runnables:
    """The functions of one module that can be run."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        exports = [one for one in analysis.module.exports if one.space == Space.FUNC]
        self._by_export = {export.name: export.index for export in exports}
        self._names = {export.index: export.name for export in reversed(exports)}
        if START in self._by_export:
            self._names[self._by_export[START]] = START

    def is_exported(self, field: Field) -> bool:
        return field.body_start >= 0 and field.index in self._names

    def all(self) -> list[Runnable]:
        return [self._describe(field) for field in self._analysis.fields if field.body_start >= 0]

    def at(self, offset: int) -> Runnable | None:
        """Returns the function at an offset. The comments above a function count as part of it."""
        field = self._analysis.field_at(offset)
        if field is not None and field.end - offset < _REACH:
            text = self._analysis.text
            before = LINE_BREAK.split(text[max(offset - _REACH, field.offset) : offset])[-1]
            if _ONLY_COMMENTS.fullmatch(text, offset - len(before), field.end):
                field = self._analysis.field_at(field.end)
        return self._describe(field) if field and field.body_start >= 0 else None

    def named(self, name: str) -> Runnable | None:
        funcs = self._analysis.module.funcs
        spelled = (at for at, func in enumerate(funcs) if name in (func.spell(at), str(at)))
        index = self._by_export.get(name, next(spelled, None))
        field = None if index is None else self._analysis.field_of(Space.FUNC, index)
        return self._describe(field) if field and field.body_start >= 0 else None

    def likeliest(self, offset: int | None) -> Runnable | None:
        """Returns the one at the offset, else `_start`, the only export or the start function."""
        if offset is not None and (found := self.at(offset)):
            return found
        only = next(iter(self._names.values())) if len(self._names) == 1 else START
        start = self._analysis.module.start
        return self.named(only) or (None if start is None else self.named(str(start)))

    def examples(self, function: Runnable) -> list[str]:
        field = self._analysis.field_of(Space.FUNC, function.index)
        assert field is not None
        return examples_above(self._analysis.text, field.offset)

    def _describe(self, field: Field) -> Runnable:
        module, index = self._analysis.module, field.index
        func = module.funcs[index]
        name = self._names.get(index, func.spell(index))
        if self._by_export.get(name, index) != index:  # another function is exported as that
            name = str(index)
        names = {at: spell_id(param.name) for at, param in enumerate(field.params) if param.name}
        signature = func.type.signature
        return Runnable(
            index,
            name,
            index in self._names,
            func.span.start,
            func.span.end,
            [(names.get(at), str(type)) for at, type in enumerate(signature.params)],
            [str(type) for type in signature.results],
            name == START and any(one.name == "args_get" for one in module.imports),
            index == module.start and START not in self._by_export,
            bool(module.memories),
        )


def examples_above(text: str, offset: int) -> list[str]:
    """Returns the arguments in the `;; run: 2 3` lines of the comment above a function.

    One that would put a file into memory is left out, since a checkout grants nothing.
    """
    from wat_lsp.run.buffers import reads_file  # editing needs none of the rest

    *above, indent = LINE_BREAK.split(text[max(offset - _REACH, 0) : offset].lstrip("\ufeff"))
    found: list[str] = []
    while not indent.strip() and above and (line := above.pop().strip()).startswith(";;"):
        if (example := _EXAMPLE.fullmatch(line)) and not reads_file(example[1]):
            found.insert(0, example[1].strip())
    return found


def steppable(script: Script) -> list[tuple[int, Command]]:
    """Returns the assertions that a debugger can step through, each with its index."""
    from wat_lsp.script.assertions import stepped_module  # a module's editing needs none of it

    found = enumerate(command for command in script.commands if command.is_assertion)
    return [(index, one) for index, one in found if not isinstance(stepped_module(one), str)]
