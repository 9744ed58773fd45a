"""Decides what each import of a program is linked to, before anything is compiled."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Final

from wat_lsp.diagnostics.suggest import did_you_mean, near_names
from wat_lsp.diagnostics.wording import quote
from wat_lsp.run import js_math
from wat_lsp.run.loading import LoadedModule
from wat_lsp.run.program_files import Exporters
from wat_lsp.run.records import CannotRun, Request, UnknownImports
from wat_lsp.wasm import ops, wasi
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.module import Func, Global, Import, Item, Limits, Memory, Module, Table
from wat_lsp.wasm.spaces import SPACE_NOUNS, IndexSpace, Space
from wat_lsp.wasm.spelling import spell_string
from wat_lsp.workspace.imports import module_file

Given = Mapping[str, Collection[str]]  # the exports of a script's instances, by their names
ImportKey = tuple[str, str, IndexSpace]  # imports with the same key share one made item
# Older tutorials import WASI's first name. Only these functions have changed since.
_CHANGED_IN_WASI: Final = ("fd_seek", "fd_filestat_get", "path_filestat_get", "poll_oneoff")
_MOST_LISTED: Final = 20


class Supplier(Enum):
    MODULE = auto()  # one that is instantiated earlier
    GIVEN = auto()  # an instance of the script
    WASI = auto()
    MATH = auto()
    STAND_IN = auto()  # an item is made up, and the user is told
    NOTHING = auto()  # a function or a global that links, and stops the program when it is used


@dataclass(frozen=True)
class Links:
    """What one module's imports are linked to."""

    suppliers: dict[Import, Supplier] = field(default_factory=dict)
    exporters: dict[Import, LoadedModule] = field(default_factory=dict)  # for Supplier.MODULE
    # The globals that must not be read, by index, each with the import that its value would need.
    unreadable: dict[int, Import] = field(default_factory=dict)
    # For each memory and table that is made, limits that suit all the modules that import it.
    limits: dict[ImportKey, Limits] = field(default_factory=dict)
    # For any import of the program that a file beside its importer does not supply: why.
    misses: dict[Import, str] = field(default_factory=dict)

    def supplied_by(self, *suppliers: Supplier) -> list[Import]:
        return [entry for entry, supplier in self.suppliers.items() if supplier in suppliers]


class ImportResolver:
    """Links the modules of one program. Give it each after those that it imports from."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._exports: dict[LoadedModule, set[str]] = {}
        self._unreadable: dict[tuple[LoadedModule | None, str], Import] = {}  # by the export
        self._limits: dict[ImportKey, Limits] = {}
        self._misses: dict[Import, str] = {}

    def link(self, loaded: LoadedModule, exporters: Exporters, given: Given) -> Links:
        """Returns a module's links, and lets later ones import from it. Raises CannotRun."""
        module, links = loaded.module, Links(limits=self._limits, misses=self._misses)
        self._misses |= exporters.misses
        for entry in module.imports:
            item = module.items(entry.space)[entry.index]
            if exporter := self._exporter(entry, exporters, given):
                links.exporters[entry], supplier = exporter, Supplier.MODULE
            elif entry.name in given.get(entry.module, ()):
                supplier = Supplier.GIVEN
            else:
                supplier = self._from_host(entry, item, links)
            links.suppliers[entry] = supplier
            if isinstance(item, Global):
                lacking = self._unreadable.get((exporter, entry.name))
                if lacking or supplier is Supplier.NOTHING:
                    links.unreadable[entry.index] = lacking or entry
            elif isinstance(item, Memory | Table) and supplier is Supplier.STAND_IN:
                _narrow(self._limits.setdefault(import_key(entry), Limits()), item.limits)
        if links.unreadable:
            self._follow_constants(module, links)
        self._exports[loaded] = {export.name for export in module.exports}
        for export in module.exports:
            if export.space == Space.GLOBAL and export.index in links.unreadable:
                self._unreadable[loaded, export.name] = links.unreadable[export.index]
        return links

    def _exporter(self, entry: Import, exporters: Exporters, given: Given) -> LoadedModule | None:
        """Returns the module that supplies an import. Raises CannotRun if one has to, and fails."""
        modules = exporters.modules.get(entry.module, [])
        for module in modules:
            if entry.name in self._exports[module]:
                return module
        names = given.get(entry.module, ())
        if entry.name in names or entry.module in wasi.MODULES or entry in exporters.misses:
            return None
        if modules or entry.module in given:
            known = [*names, *(export.name for one in modules for export in one.module.exports)]
            lack = (
                f"does not export {quote(entry.name)}{did_you_mean(near_names(entry.name, known))}"
            )
            raise CannotRun(f"the module {quote(entry.module)} {lack}", 1)
        if entry.module in exporters.modules:
            raise CannotRun(
                f"{spell_import(entry)} is imported before {quote(entry.module)} is loaded; "
                "preload each module before those that import it"
            )
        return None

    def _from_host(self, entry: Import, item: Item, links: Links) -> Supplier:
        if entry.module in wasi.MODULES:
            _check_wasi_name(entry)
            return Supplier.WASI
        _refuse_wasi_slip(entry)
        if entry.module == js_math.MODULE and js_math.has(entry.name, item):
            return Supplier.MATH
        policy = self._request.unknown_imports
        if policy is UnknownImports.DEFAULT or isinstance(item, Memory):
            return Supplier.STAND_IN
        if isinstance(item, Table) and item.element.nullable:
            return Supplier.STAND_IN
        if isinstance(item, Func):
            prints = policy is UnknownImports.PRINT and not item.type.signature.results
            return Supplier.STAND_IN if prints else Supplier.NOTHING
        if isinstance(item, Global):
            return Supplier.NOTHING
        use = f"the {SPACE_NOUNS[entry.space]} {spell_import(entry)} is imported"
        raise CannotRun(describe_unsupplied(use, entry, links, self._request), 1)

    def _follow_constants(self, module: Module, links: Links) -> None:
        """Adds the globals that start from an unreadable one. Raises CannotRun for a segment."""
        unreadable = links.unreadable

        def needed(code: list[Instr] | None) -> Import | None:
            reads = (instr.index for instr in code or () if instr.op is ops.GLOBAL_GET)
            return next((unreadable[index] for index in reads if index in unreadable), None)

        for index, item in enumerate(module.globals):
            if entry := needed(item.init):
                unreadable[index] = entry
        for entry in filter(None, map(needed, _segment_constants(module))):
            use = f"the global {spell_import(entry)} is needed to fill a memory or a table"
            raise CannotRun(describe_unsupplied(use, entry, links, self._request), 1)


def import_key(entry: Import) -> ImportKey:
    return entry.module, entry.name, entry.space


def spell_import(entry: Import) -> str:
    """Returns an import's two names, such as `console.log`."""
    parts = (entry.module, entry.name)
    return ".".join(part if part and part.isprintable() else spell_string(part) for part in parts)


def describe_stand_ins(links: Sequence[Links]) -> str | None:
    """Returns the sentence that lists the imports that are made up, if there are any."""
    made = [
        f"{SPACE_NOUNS[entry.space]} {spell_import(entry)}"
        + (f" ({one.misses[entry]})" if entry in one.misses else "")
        for one in links
        for entry in one.supplied_by(Supplier.STAND_IN)
    ]
    return list_stand_ins(made)


def list_stand_ins(made: list[str]) -> str | None:
    names = list(dict.fromkeys(made))
    rest = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    listed = ", ".join(names[:_MOST_LISTED])
    return f"stood in for missing imports: {listed}{rest}" if names else None


def describe_unsupplied(use: str, entry: Import, links: Links, request: Request) -> str:
    """Returns a message that starts with the `use` of an import, and says how to supply it."""
    if entry in links.misses:
        return f"{use}, but {links.misses[entry]}"
    beside = module_file(entry.module, Path("importer"), {})
    place = f"{beside.path.name} beside the importer" if beside else "a file in `[modules]`"
    message = f"{use}, but nothing supplies it; export it from {place}"
    if request.unknown_imports is UnknownImports.PRINT:
        return f"{message}, or have it made up with {request.option_names.unknown_imports_default}"
    return message


def describe_unreadable(entry: Import, links: Links, request: Request) -> str:
    """Returns the message for a read of a global whose value would come from this import."""
    use = f"the value of {spell_import(entry)} was read"
    return describe_unsupplied(use, entry, links, request)


def _refuse_wasi_slip(entry: Import) -> None:
    """Raises CannotRun for an import that is meant for WASI, but misses it."""
    module = quote(entry.module)
    if entry.module.startswith("wasi:"):
        raise CannotRun(
            f"{module} is an interface for components; "
            f"a core module imports WASI from `{wasi.PREVIEW_1}`",
            1,
        )
    near = near_names(entry.module, wasi.MODULES)
    if near or ("wasi" in entry.module.lower() and entry.name in wasi.FUNCTIONS):
        raise CannotRun(f"{module} is not WASI's name{did_you_mean(near or [wasi.PREVIEW_1])}", 1)


def _check_wasi_name(entry: Import) -> None:
    if entry.name not in wasi.FUNCTIONS:
        advice = did_you_mean(near_names(entry.name, wasi.FUNCTIONS))
        raise CannotRun(f"WASI has no {quote(entry.name)}{advice}", 1)
    if entry.module != wasi.PREVIEW_1 and entry.name in _CHANGED_IN_WASI:
        message = f"has changed, and only the one in {wasi.PREVIEW_1} is provided"
        raise CannotRun(f"{spell_import(entry)} {message}", 1)


def _narrow(merged: Limits, wanted: Limits) -> None:
    """Makes `merged` suit one more importer. If the importers conflict, instantiating says so."""
    merged.address, merged.shared = wanted.address, wanted.shared
    maxima = [one for one in (merged.maximum, wanted.maximum) if one is not None]
    merged.maximum = min(maxima, default=None)
    merged.minimum = min([max(merged.minimum, wanted.minimum), *maxima])


def _segment_constants(module: Module) -> Iterator[list[Instr] | None]:
    yield from (table.init for table in module.tables)
    yield from (data.offset for data in module.datas)
    for elem in module.elems:
        yield from (elem.offset, *elem.items)
