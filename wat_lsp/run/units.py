"""Compiling the modules of a program, each with what its imports are linked to."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import wasmtime

from wat_lsp.run import binding
from wat_lsp.run.image import Image
from wat_lsp.run.linking import Given, ImportResolver, Links, describe_stand_ins
from wat_lsp.run.loading import Build, LoadedModule
from wat_lsp.run.program_files import ProgramFiles
from wat_lsp.run.records import CannotRun, Request
from wat_lsp.wasm.module import Module

# Returns the module to run in place of one, such as an instrumented copy. It also gets the
# indices of the globals that must not be read.
Rewrite = Callable[[LoadedModule, Collection[int]], Module]


@dataclass(frozen=True)
class Unit:
    """A compiled module, which any number of stores can instantiate."""

    loaded: LoadedModule
    links: Links
    image: Image
    compiled: wasmtime.Module


class Program:
    """Compiles the files of a run as they are needed, each once. Raises CannotRun.

    `main` and `build` are as for ProgramFiles.
    """

    def __init__(
        self,
        engine: wasmtime.Engine,
        request: Request,
        main: LoadedModule | None,
        rewrite: Rewrite | None = None,
        build: Build | None = None,
    ) -> None:
        self.files = ProgramFiles(request, main, build)
        self._engine = engine
        self._main = main
        self._rewrite = rewrite
        self._resolver = ImportResolver(request)
        self._units: dict[LoadedModule, Unit] = {}

    def units(self, last: LoadedModule, given: Given, entry: int | None = None) -> list[Unit]:
        """Returns what to instantiate for a module, in order. `entry` is a function of that one."""
        order = self.files.in_order(last, given)
        for loaded in order:
            if loaded not in self._units:
                self._units[loaded] = self._compile(
                    loaded, given, entry if loaded is last else None
                )
        return [self._units[loaded] for loaded in order]

    def _compile(self, loaded: LoadedModule, given: Given, entry: int | None) -> Unit:
        try:
            links = self._resolver.link(loaded, self.files.exporters[loaded], given)
            return compile_unit(self._engine, loaded, links, entry, self._rewrite)
        except CannotRun as refusal:
            if loaded is self._main:
                raise
            raise CannotRun(f"in {loaded.source.title}: {refusal}", refusal.status) from None


def compile_program(
    engine: wasmtime.Engine,
    request: Request,
    main: LoadedModule,
    entry: int | None = None,
    rewrite: Rewrite | None = None,
) -> list[Unit]:
    """Returns the preloaded and the linked modules, and then the main one. Raises CannotRun."""
    units = Program(engine, request, main, rewrite).units(main, {}, entry)
    if units[-1].loaded is not main:
        raise CannotRun("a preloaded module imports from the one that is run")
    return units


def describe_linking(request: Request, units: list[Unit]) -> str | None:
    """Returns the notice of what was made up, and of the files that share a run's grants."""
    named = [request.source, *(source for _, source in request.preloads)]
    found = [unit.loaded.source.title for unit in units if unit.loaded.source not in named]
    sentences = [describe_stand_ins([unit.links for unit in units])]
    if found and (request.dirs or request.env):
        sentences.append(f"what is granted is also open to the linked {', '.join(found)}")
    return "; ".join(filter(None, sentences)) or None


def compile_unit(
    engine: wasmtime.Engine,
    loaded: LoadedModule,
    links: Links,
    entry: int | None = None,
    rewrite: Rewrite | None = None,
) -> Unit:
    """Compiles one module. Raises CannotRun."""
    module = rewrite(loaded, links.unreadable) if rewrite else loaded.module
    image = Image(module, links.unreadable, entry)
    return Unit(loaded, links, image, binding.compile_module(engine, image.binary()))
