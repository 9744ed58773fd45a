"""The one way to add code to a module's functions: around each call, and around each site."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import groupby

from wat_lsp.run.code import CodeBuilder, add_type
from wat_lsp.run.instrumenting.sites import StopSite
from wat_lsp.wasm.module import Func, Module
from wat_lsp.wasm.types import DefType, ValType


class Rewriter(ABC):
    """The code that is added to one function. Each method appends to `code`."""

    code: CodeBuilder

    @abstractmethod
    def enter(self, sites: list[StopSite]) -> None:
        """Adds what runs first in a call. `sites` are the function's."""

    @abstractmethod
    def before(self, site: StopSite) -> None: ...

    @abstractmethod
    def after(self, site: StopSite) -> None: ...

    @abstractmethod
    def leave(self) -> None:
        """Adds what runs at the function's end, and after a branch to its label."""


def rewrite_functions(
    module: Module, sites: Sequence[StopSite], make_rewriter: Callable[[Func], Rewriter]
) -> None:
    """Replaces each function that has sites. `module` is an `extensible_copy`."""
    block_types: dict[tuple[ValType, ...], DefType] = {}
    for index, own in groupby(sites, lambda site: site.function):
        func, by_position = module.funcs[index], {site.position: site for site in own}
        assert func.body is not None
        results = func.type.signature.results
        if results not in block_types:
            block_types[results] = add_type(module, [], results)
        rewriter = make_rewriter(func)
        code = rewriter.code
        rewriter.enter(list(by_position.values()))
        code.typed("block", block_types[results])  # takes the function's label, and its final `end`
        for position, instr in enumerate(func.body.instrs):
            site = by_position.get(position)
            if site:
                rewriter.before(site)
            code.instrs.append(instr)
            if site:
                rewriter.after(site)
        rewriter.leave()
        module.funcs[index] = Func(func.type)
        module.funcs[index].body = code.finish()
