"""From a subject to its binary, for builds and views, in the editors and on the command line."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from wat_lsp.binary.writer import Encoded, encode_module, write_body
from wat_lsp.stackir.generate import SKIPPABLE, optimize_stack_ir
from wat_lsp.system.cores import available_jobs
from wat_lsp.system.progress import Progress
from wat_lsp.views.level import Level
from wat_lsp.views.stored import FunctionCode
from wat_lsp.views.subject import Subject
from wat_lsp.wasm.code import Body, Instr
from wat_lsp.wasm.module import Func, Module
from wat_lsp.wasm.spaces import ITEM_SPACES

if TYPE_CHECKING:
    from wat_lsp.optimizer.optimize import Optimized
    from wat_lsp.optimizer.oversight import Watcher


def compile(
    subject: Subject,
    level: Level,
    progress: Progress | None = None,
    names: bool = False,
    skipped: frozenset[str] = frozenset(),
    watcher: Watcher | None = None,
) -> Compiled:
    """Compiles a valid subject at a level, and leaves the subject as it is.

    Optimizing never makes the binary larger. A function is optimized by itself. A large module is
    shared out among all cores. `skipped` names passes to leave out, and `watcher` sees the others.
    """
    if level is not Level.FULL:
        return Compiled(subject, level, names, skipped)
    if subject.function is None and not names:
        subject.stored.read_from_bytes()
    baseline = Compiled(subject, Level.STACK_IR, names, skipped)
    most = len(baseline.binary)  # now, while the module need not be read again
    compiled = Compiled(subject, level, names, skipped, baseline)
    if subject.function is None:
        _optimize_module(compiled, progress, watcher)
    else:
        _optimize_function(compiled, watcher)
    if len(compiled.binary) <= most:
        return compiled
    unoptimized = Compiled(subject, level, names, skipped, baseline)
    unoptimized.notices, unoptimized.warnings = compiled.notices, compiled.warnings
    return unoptimized


class Compiled:
    """Bytes are written only when something asks for them."""

    def __init__(
        self,
        subject: Subject,
        level: Level,
        names: bool,
        skipped: frozenset[str] = frozenset(),
        baseline: Compiled | None = None,
    ) -> None:
        self.subject = subject
        self.level = level
        self.names = names  # whether a module gets a name section
        self.skipped = skipped
        # The rest is for Level.FULL.
        self.baseline = baseline  # at Level.STACK_IR, which the optimizer has to match
        self.optimized_module: Optimized | None = None  # these two are None if it did not
        self.optimized_body: Body | None = None
        self.savings: dict[str, int] = {}  # bytes of bodies, by pass
        self.notices: list[str] = []  # what the optimizer failed on
        self.warnings: list[str] = []  # those, and what else a user should know

    @property
    def optimizes_stack_ir(self) -> bool:
        """Whether the writer and the printer apply the StackIR passes, which is all or none."""
        return self.level is not Level.NONE and self.skipped.isdisjoint(SKIPPABLE)

    @property
    def _skips_in_stack_ir(self) -> bool:
        """Whether a StackIR pass is skipped, so that `written_module` has to apply the others."""
        return self.level is not Level.NONE and not self.optimizes_stack_ir

    def module(self) -> Module:
        if self._skips_in_stack_ir:
            return self.written_module
        return self.optimized_module.module if self.optimized_module else self.subject.module()

    @cached_property
    def written_module(self) -> Module:
        """The module with the very instructions that are written. It is the caller's own."""
        module = (
            self.optimized_module.module if self.optimized_module else self.subject.stored.take()
        )
        for func in module.funcs:
            if func.has_body and self.level is not Level.NONE:
                func.body = self._written(func, func.read_body())
        return module

    def written_code(self) -> FunctionCode:
        """Returns the function with the very instructions that are written."""
        module, index, body = self.subject.code()
        if self.level is not Level.NONE:
            body = self._written(module.funcs[index], self.optimized_body or body)
        return FunctionCode(module, index, body)

    def _written(self, func: Func, body: Body) -> Body:
        return with_code(body, optimize_stack_ir(func, body, self.skipped, None))

    def code(self) -> FunctionCode:
        if self._skips_in_stack_ir:
            return self.written_code()
        code = self.subject.code()
        return code._replace(body=self.optimized_body or code.body)

    @cached_property
    def encoded(self) -> Encoded:
        """The binary of a module, and where its bytes went."""
        if self.baseline and not self.optimized_module:
            return self.baseline.encoded
        module = self.module()
        if self.optimized_module and self.optimized_module.written and self.optimizes_stack_ir:
            encoded = encode_module(module, names=self.names, plain=self.optimized_module.written)
            return encoded._replace(is_stack_ir_optimized=True)
        plain = self.subject.stored.plain_bodies
        return encode_module(module, self.optimizes_stack_ir, self.names, plain=plain)

    @cached_property
    def binary(self) -> bytes:
        """The bytes of a module, or the locals and code of a function."""
        if self.subject.function is None:
            return self.encoded.data
        module, index, body = self.code()
        return write_body(module.funcs[index], body, self.optimizes_stack_ir)


def with_code(body: Body, instrs: list[Instr]) -> Body:
    """Returns a body with the same locals and other instructions."""
    other = Body(body.locals, instrs)
    other.local_names, other.annotated_names = body.local_names, body.annotated_names
    other.local_spans = body.local_spans
    return other


def is_closed(module: Module) -> bool:
    """Returns whether nothing outside a module can reach any of it."""
    return not module.exports and module.start is None


def _optimize_function(compiled: Compiled, watcher: Watcher | None) -> None:
    from wat_lsp.optimizer.optimize import optimize_function  # slow to import
    from wat_lsp.optimizer.oversight import Oversight

    module, index, body = compiled.subject.code()
    compiled.optimized_body = optimize_function(
        module,
        module.funcs[index],
        body,
        compiled.savings,
        compiled.notices,
        Oversight(compiled.skipped, watcher),
    )
    compiled.warnings += compiled.notices


def _optimize_module(
    compiled: Compiled, progress: Progress | None, watcher: Watcher | None
) -> None:
    from wat_lsp.optimizer.optimize import optimize_module  # slow to import
    from wat_lsp.optimizer.oversight import Oversight

    module = compiled.subject.stored.take()
    was_closed, before = is_closed(module), _definitions(module)
    keeps_positions = compiled.subject.stored.has_positions or watcher is not None
    oversight = Oversight(compiled.skipped, watcher, keeps_positions)
    result = compiled.optimized_module = optimize_module(
        module, available_jobs(), progress, oversight
    )
    compiled.savings, compiled.notices = result.savings, result.notices
    compiled.warnings += result.notices
    if was_closed and (after := _definitions(result.module)) < before:
        loss = "what the module does not need" if after else "all that the module defines"
        compiled.warnings.append(
            f"nothing is exported and nothing starts, so optimizing removed {loss}; "
            'add `(export "name")` to what the host should use'
        )


def _definitions(module: Module) -> int:
    return sum(len(module.items(space)) for space in ITEM_SPACES) - len(module.imports)
