"""Checks what is taken from core instances, and what core modules are instantiated with."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, cast

from wat_lsp.analysis.embedding.suggestions import Suggester
from wat_lsp.analysis.linking import describe_type
from wat_lsp.component.model import (
    CanonFunc,
    CoreExport,
    Instantiation,
    Interface,
    Link,
    Member,
)
from wat_lsp.component.sorts import CORE_SPACES
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.wording import one, quote
from wat_lsp.wasm import module as core
from wat_lsp.wasm.linking import Matcher, item_of
from wat_lsp.wasm.source import NOWHERE, Span
from wat_lsp.wasm.spaces import SPACE_NOUNS, IndexSpace
from wat_lsp.wasm.spelling import spell_string
from wat_lsp.wasm.types import I32, function_type


class Provided(NamedTuple):
    """What a core instance exports under some name."""

    space: IndexSpace
    item: core.Item | None = None  # None if its type is not known
    owner: Interface | None = None

    @property
    def span(self) -> Span:
        """The place of its definition, if that is in a module of the file's text."""
        return self.item.span if self.item and self.owner and self.owner.is_written_out else NOWHERE


class Linker:
    """Follows and checks a component's links, for one state of its modules' declarations."""

    def __init__(self) -> None:
        self._complete: dict[Interface | None, bool] = {}
        self._errors: list[Diagnostic] = []
        self._exports: dict[object, dict[str, Provided] | None] = {}
        self._suggester = Suggester()
        self._matcher = Matcher()

    @property
    def met_errors(self) -> bool:
        """Whether an error in a module kept something from being reported."""
        return not all(self._complete.values())

    def check(self, links: Iterable[Link]) -> list[Diagnostic]:
        """Returns the errors of links, which must come in the order of the file."""
        with self._matcher:
            for link in links:
                if isinstance(link, CoreExport):
                    self._check_alias(link)
                else:
                    self._check_instantiation(link)
        return self._errors

    def exports(self, instance: Member) -> Mapping[str, Provided] | None:
        shape = instance.shape
        if instance not in self._exports:
            found = None
            if isinstance(shape, dict):
                found = {name: self.provided(item) for name, item in shape.items()}
            elif interface := _interface(shape):
                found = _module_exports(interface)
            self._exports[instance] = found
        return self._exports[instance]

    def provided(self, item: Member) -> Provided:
        space, shape = CORE_SPACES[item.sort], item.shape
        if isinstance(shape, CoreExport):
            found = (self.exports(shape.instance) or {}).get(shape.name)
            return found if found and found.space == space else Provided(space)
        if isinstance(shape, CanonFunc) and self._has_narrow_pointers(shape):
            return Provided(space, core.Func(function_type(shape.signature)))
        return Provided(space)

    def _has_narrow_pointers(self, func: CanonFunc) -> bool:
        memory = self.provided(func.memory).item if func.memory else core.Memory(core.Limits())
        return isinstance(memory, core.Memory) and memory.limits.address is I32

    def _is_complete(self, interface: Interface | None) -> bool:
        if interface not in self._complete:  # asking takes a look at every field
            self._complete[interface] = interface is None or interface.is_complete()
        return self._complete[interface]

    def _report(self, code: str, span: Span, message: str) -> Diagnostic:
        self._errors.append(Diagnostic(code, span, message))
        return self._errors[-1]

    def _check_alias(self, alias: CoreExport) -> None:
        exports = self.exports(alias.instance)
        if exports is None:
            return
        found, space = exports.get(alias.name), CORE_SPACES[alias.sort]
        if found is None and self._is_complete(_interface(alias.instance.shape)):
            names = (name for name, other in exports.items() if other.space == space)
            owner = _describe(alias.instance)
            self._errors.append(
                self._suggester.missing_export(owner, alias.name, names, alias.span)
            )
        elif found and found.space != space:
            message = (
                f"the export {_quoted(alias.name)} is {one(SPACE_NOUNS[found.space])},"
                f" not {one(SPACE_NOUNS[space])}"
            )
            self._report("unknown-export", alias.span, message).relate(found.span, "it is this")

    def _check_instantiation(self, made: Instantiation) -> None:
        importer = _interface(made)
        if importer is None:
            return
        unnamed: dict[str, list[core.Import]] = {}
        first_error = len(self._errors)
        for entry in importer.module.imports:
            if entry.module in made.arguments:
                self._check_import(made, importer, entry)
            else:
                unnamed.setdefault(entry.module, []).append(entry)
        used = {entry.module for entry in importer.module.imports} if unnamed else set()
        spare = [name for name in made.arguments if name not in used]
        for entries in unnamed.values():
            self._report_missing_argument(made, importer, entries, spare)
        if len(self._errors) > first_error and not self._is_complete(importer):
            del self._errors[first_error:]

    def _report_missing_argument(
        self, made: Instantiation, importer: Interface, entries: list[core.Import], spare: list[str]
    ) -> None:
        name = entries[0].module
        near = self._suggester.near(name, spare)
        more = f" and {len(entries) - 1:,} more" if len(entries) > 1 else ""
        message = (
            f"{made.module} needs a {quote(f'(with {spell_string(name)} …)')}, and there is none"
        )
        suggestions = [spell_string(name)] if near else []
        span = made.arguments[near[0]].span if near else made.span
        error = self._report("unmet-import", span, message).guess(suggestions)
        error.advise(f"it imports {_quoted(entries[0].name)}{more} from {_quoted(name)}")
        _relate_import(error, importer, entries[0])

    def _check_import(self, made: Instantiation, importer: Interface, entry: core.Import) -> None:
        argument = made.arguments[entry.module]
        exports = self.exports(argument.instance)
        if exports is None:
            return
        found, wanted = exports.get(entry.name), item_of(importer.module, entry.space, entry.index)
        if found and found.space == entry.space and self._suits(found, wanted, importer):
            return
        if not self._is_complete(found.owner if found else _interface(argument.instance.shape)):
            return
        imports = f"{made.module} imports {_quoted(entry.module)} {_quoted(entry.name)}"
        if found is None:
            near = [_quoted(other) for other in self._suggester.near(entry.name, exports)]
            message = f"{imports}, but {_describe(argument.instance)} has no such export"
            error = self._report("unmet-import", argument.span, message)
            error.advise(f"it has {near[0]}" if near else "")
        else:
            error = self._report("import-mismatch", argument.span, f"{imports} with another type")
            error.advise(f"it is imported as {describe_type(entry.space, wanted)}")
            error.advise(f"it is given {describe_type(found.space, found.item)}")
            error.relate(found.span, "it is given this")
        _relate_import(error, importer, entry)

    def _suits(self, found: Provided, wanted: core.Item | None, importer: Interface) -> bool:
        if found.item is None or wanted is None:
            return True
        exporter = found.owner.module if found.owner else None
        return self._matcher.suits(found.item, exporter, wanted, importer.module)


def _interface(instance_shape: object) -> Interface | None:
    shape = instance_shape.module.shape if isinstance(instance_shape, Instantiation) else None
    return cast(Interface, shape) if hasattr(shape, "is_complete") else None


def _module_exports(interface: Interface) -> dict[str, Provided]:
    module = interface.module
    return {
        export.name: Provided(export.space, item_of(module, export.space, export.index), interface)
        for export in module.exports
    }


def _describe(instance: Member) -> str:
    if isinstance(instance.shape, Instantiation):
        return str(instance.shape.module)
    return str(instance) if instance.name else "the instance"


def _quoted(name: str) -> str:
    return quote(spell_string(name))


def _relate_import(error: Diagnostic, importer: Interface, entry: core.Import) -> None:
    if importer.is_written_out:
        error.relate(entry.span, "the import is here")
