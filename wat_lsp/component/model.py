"""The items, scopes and links that a component is read into.

The component model's type rules are Wasmtime's, so of each item only its *shape* is kept: as much
as it takes to follow core modules, core exports and lowered functions to where they are linked.
A shape of None is not known, and nothing is reported about it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import Final, Protocol

from wat_lsp.component.sorts import Sort
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.wording import count
from wat_lsp.wasm.module import Export, Module
from wat_lsp.wasm.source import NOWHERE, Span
from wat_lsp.wasm.spelling import spell_id
from wat_lsp.wasm.types import Signature, ValType

# Of components and types in each other. They are read by recursion; wasm-tools stops at 100.
MAX_DEPTH: Final = 110


@dataclass(eq=False, slots=True)
class Member:
    """A member of an index space. One that an abbreviation implies has no `span`."""

    sort: Sort
    shape: object = None
    name: str = ""
    span: Span = NOWHERE  # its name, or else its keyword
    index: int = -1

    def spell(self) -> str:
        return spell_id(self.name) if self.name else str(self.index)

    def __str__(self) -> str:
        return f"{self.sort.noun} {self.spell()}"


@dataclass(eq=False)
class ItemScope:
    """A component, or a component, instance or module type."""

    parent: ItemScope | None = None
    members: dict[Sort, list[Member]] = field(default_factory=lambda: defaultdict(list))
    exports: dict[str, Member] = field(default_factory=dict)

    def add(self, item: Member) -> Member:
        members = self.members[item.sort]
        item.index = len(members)
        members.append(item)
        return item

    def outward(self) -> list[ItemScope]:
        """Returns this one, then those around it."""
        scopes = [self]
        while parent := scopes[-1].parent:
            scopes.append(parent)
        return scopes

    def out_of_range(self, sort: Sort, index: int, span: Span) -> Diagnostic:
        size = len(self.members[sort])
        defined = f"{count(size, sort.noun)} {'is' if size == 1 else 'are'} defined before this"
        message = f"unknown {sort.noun} {index}: {defined}{', numbered from 0' if size else ''}"
        return Diagnostic(sort.unknown_code, span, message)


class Interface(Protocol):
    """The shape of a core module or a module type. That of a module in text follows its edits."""

    @property
    def module(self) -> Module: ...

    @property
    def is_written_out(self) -> bool:
        """Whether the spans in `module` are places in the file."""

    def is_complete(self) -> bool:
        """Returns whether no error can have hidden an import or an export."""


@dataclass(eq=False)
class FixedInterface:
    """The interface that a module type gives."""

    module: Module
    is_written_out = False

    def is_complete(self) -> bool:
        return True


def module_type(declared: Module, exported: Container[int]) -> FixedInterface:
    """Returns the interface of a module of imports. Those at the given positions are exports."""
    imports, declared.imports = declared.imports, []
    for position, entry in enumerate(imports):
        if position in exported:
            declared.exports.append(Export(entry.name, entry.space, entry.index, entry.span))
        else:
            declared.imports.append(entry)
    return FixedInterface(declared)


@dataclass(frozen=True)
class Resource:
    representation: ValType


@dataclass(frozen=True)
class FuncShape:
    """The core types that its parameters and its result flatten to."""

    params: tuple[ValType, ...]
    results: tuple[ValType, ...]
    # For the user who runs it: the types as they are written, and the parameters' names.
    written_params: tuple[tuple[str, str], ...] = field(default=(), compare=False)
    written_results: tuple[str, ...] = field(default=(), compare=False)


@dataclass(eq=False)
class CoreExport:
    """The shape of an alias of a core instance's export. `span` is the export's name."""

    instance: Member
    name: str
    sort: Sort
    span: Span


@dataclass(eq=False)
class CanonFunc:
    """The shape of a core function that `canon` defines. Its pointers are into `memory`."""

    signature: Signature
    memory: Member | None


@dataclass(eq=False)
class Argument:
    instance: Member
    span: Span  # of its name


@dataclass(eq=False)
class Instantiation:
    """The shape of a core instance of a module. That of any other instance is its exports."""

    module: Member
    span: Span
    arguments: dict[str, Argument] = field(default_factory=dict)


Link = CoreExport | Instantiation


def exported_shape(instance: Member, name: str, sort: Sort) -> object:
    """Returns the shape of an export of an instance, a component, or the type of either."""
    found = instance.shape.get(name) if isinstance(instance.shape, dict) else None
    return found.shape if found and found.sort is sort else None


def module_title(path: Sequence[Member]) -> str:
    """Returns a name such as "core module 0 in component $a", given the items from outside in."""
    return " in ".join([str(item) for item in reversed(path)])
