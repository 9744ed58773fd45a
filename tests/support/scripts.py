"""Making what runs a script."""

from pathlib import Path

from wat_lsp.check.options import ERRORS_ONLY
from wat_lsp.run.binding import compile_module
from wat_lsp.run.image import Image
from wat_lsp.run.linking import Links
from wat_lsp.run.loading import LoadedModule
from wat_lsp.run.records import NamedSource, Request, discard
from wat_lsp.run.scripts.runner import ScriptRunner, plain_host
from wat_lsp.run.scripts.units import ScriptUnits
from wat_lsp.run.units import Unit
from wat_lsp.wasm.module import Module
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.document import DocumentCopy


def script_copy(text, tested=None):
    """Returns a script p.wast, which has `tested` as the text of the p.wat beside it."""
    linked = {} if tested is None else {Path("p.wat"): tested}
    return DocumentCopy(text, Kind.SCRIPT, ERRORS_ONLY, Path("p.wast"), linked)


def runner_here(script, assemble=None, rewrite=None):
    """Returns a runner for this process, whose output is dropped.

    `assemble` makes the binary of each of the script's modules, in place of the runner.
    """
    source = NamedSource("\0", "")
    request = Request(NamedSource("", ""))
    host = plain_host(request, discard)
    units = ScriptUnits(host.store.engine, request, script, rewrite=rewrite)

    def compile_assembled(module, *_):
        compiled = compile_module(host.store.engine, assemble(module))
        return Unit(LoadedModule(source, Module()), Links(), Image(Module()), compiled)

    if assemble:
        units.of_module = compile_assembled
    return ScriptRunner(script, host, units)
