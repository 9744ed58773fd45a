"""Compiling the modules of a program, each with what its imports are linked to."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import wasmtime

from wat_lsp.run import binding
from wat_lsp.run.image import Image
from wat_lsp.run.linking import ImportResolver, Links
from wat_lsp.run.loading import LoadedModule, load_named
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
    name: str | None = None  # by which it is imported, if it is preloaded


def compile_program(
    engine: wasmtime.Engine,
    request: Request,
    main: LoadedModule,
    entry: int | None = None,
    rewrite: Rewrite | None = None,
    given: Mapping[str, Collection[str]] | None = None,
) -> list[Unit]:
    """Returns the request's preloaded modules, and then the main one. Raises CannotRun.

    `entry` is for the main module, and `rewrite` for each. `given` is as for ImportResolver.
    """
    linker, units = ImportResolver(request, given or {}), []
    for name, source in request.preloads:
        loaded = load_named(source)
        try:
            links = linker.link(loaded.module, name)
            units.append(compile_unit(engine, loaded, links, name, rewrite=rewrite))
        except CannotRun as refusal:
            raise CannotRun(f"in {source.name}: {refusal}", refusal.status) from None
    links = linker.link(main.module, None)
    return [*units, compile_unit(engine, main, links, entry=entry, rewrite=rewrite)]


def compile_unit(
    engine: wasmtime.Engine,
    loaded: LoadedModule,
    links: Links,
    name: str | None = None,
    entry: int | None = None,
    rewrite: Rewrite | None = None,
) -> Unit:
    """Compiles one module. Raises CannotRun."""
    module = rewrite(loaded, links.unreadable) if rewrite else loaded.module
    image = Image(module, links.unreadable, entry)
    return Unit(loaded, links, image, binding.compile_module(engine, image.binary()), name)
