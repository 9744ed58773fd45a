"""Rewrites a module so that it copies its state to a shadow, and decides by itself when to stop.

Everything is appended, so no index changes. Each straight run of code advances the clock and looks
for a reason to stop once; each instruction then tests only a local.
"""

from collections.abc import Collection
from dataclasses import dataclass

from wat_lsp.run.code import extensible_copy
from wat_lsp.run.debug import layout, support, writes
from wat_lsp.run.debug.shadow import HIERARCHIES, Shadow, ShadowCode
from wat_lsp.run.image import add_common_memory
from wat_lsp.run.instrumenting.rewriter import Rewriter, rewrite_functions
from wat_lsp.run.instrumenting.sites import StopSite, find_sites
from wat_lsp.wasm import ops
from wat_lsp.wasm.module import DEFAULT_PAGE_SIZE_LOG2, Func, Limits, Memory, Module, Table
from wat_lsp.wasm.types import I32, ValType


@dataclass(frozen=True)
class Instrumented:
    """A module, and the copy of it that can be stepped through."""

    original: Module
    module: Module
    sites: list[StopSite]
    shadow: Shadow
    unreadable: Collection[int]  # the globals whose values nothing supplies


def instrument(original: Module, unreadable: Collection[int] = ()) -> Instrumented:
    """Returns an instrumented copy of a valid module with its bodies."""
    sites = find_sites(original)
    module = extensible_copy(original)
    shadow = Shadow(len(original.memories), len(original.memories) + 1, len(original.tables))
    pages = (layout.breakpoint_flag(len(sites)) >> DEFAULT_PAGE_SIZE_LOG2) + 1
    module.memories.append(Memory(Limits(pages)))
    add_common_memory(module, 1)
    module.tables += [Table(Limits(), one.ref_null) for one in HIERARCHIES]
    added = support.add_support(module, shadow, unreadable)
    rewrite_functions(module, sites, lambda func: _Rewriter(shadow, added, func, unreadable))
    return Instrumented(original, module, sites, shadow, unreadable)


def local_types(func: Func) -> list[ValType]:
    return [*func.type.signature.params, *(func.body.locals if func.body else [])]


class _Rewriter(Rewriter):
    code: ShadowCode

    def __init__(
        self, shadow: Shadow, added: support.Support, func: Func, unreadable: Collection[int]
    ) -> None:
        assert func.body is not None
        self._unreadable = unreadable
        self._support = added
        self._instrs = func.body.instrs
        self._param_count = len(func.type.signature.params)
        self._locals = local_types(func)
        self._catches = any(instr.op is ops.TRY_TABLE for instr in self._instrs)
        self.code = ShadowCode(shadow, self._param_count, func.body.locals)
        self._frame = self.code.new_local(I32)
        self._may_stop = self.code.new_local(I32)

    def enter(self, sites: list[StopSite]) -> None:
        code = self.code
        size = layout.slot(len(self._locals) + max(len(site.types) for site in sites))
        code.i32(size).i32(sites[0].number).op("call", self._support.enter).set(self._frame)
        for local in range(len(self._locals)):
            if local < self._param_count:
                self._mirror_local(local)
            else:
                code.get(self._frame).op("v128.const").in_frame("v128.store", layout.slot(local))

    def leave(self) -> None:
        self.code.i32(0).get(self._frame).in_frame("i32.load", layout.PARENT)
        self.code.access("i32.store", layout.TOP)

    def _become_top(self) -> None:
        self.code.i32(0).get(self._frame).access("i32.store", layout.TOP)

    def _mirror_local(self, local: int) -> None:
        self.code.mirror_local(local, self._locals[local], self._frame, layout.slot(local))

    def before(self, site: StopSite) -> None:
        code, frame, op = self.code, self._frame, site.instr.op
        if site.position:
            # After an `end` or a `loop`, these are also what a branch has brought.
            kept = len(site.types) - len(self._instrs[site.position - 1].effect.results)
            code.mirror_operands(site.types[kept:], frame, layout.slot(len(self._locals) + kept))
        if site is site.run[0]:
            self._start_run(site)
        code.get(self._may_stop).op("if").i32(site.number).i32(site.remaining)
        code.op("call", self._support.probe).op("end")
        is_unreadable = op is ops.GLOBAL_GET and site.instr.index in self._unreadable
        if op.may_trap or op.allocates or is_unreadable or op is ops.GLOBAL_SET:
            code.get(frame).i32(site.number).in_frame("i32.store", layout.SITE)
        if op.calls:
            code.get(frame).control("i64.load", layout.CLOCK)
            code.in_frame("i64.store", layout.CALLED_AT)
            if op.terminates:
                code.get(frame).i32(1).in_frame("i32.store", layout.IS_LEAVING)
        elif op is ops.RETURN:
            self.leave()

    def after(self, site: StopSite) -> None:
        op = site.instr.op
        if op in (ops.LOCAL_SET, ops.LOCAL_TEE):
            self._mirror_local(site.instr.index)
        elif op.calls and not op.terminates:
            self._become_top()  # another module may have caught what ours threw
        elif writes.is_watchable(site.instr):
            below = len(self._locals) + len(site.types) - len(site.instr.effect.params)
            writes.report_write(self.code, site.instr, self._frame, layout.slot(below))
            self.code.i32(site.remaining).op("call", self._support.wrote)
            self.code.get(self._may_stop).op("i32.or").set(self._may_stop).op("end")

    def _start_run(self, site: StopSite) -> None:
        code = self.code
        if self._catches:
            self._become_top()
        code.i32(0).control("i64.load", layout.CLOCK).op("i64.const", value=len(site.run))
        code.op("i64.add").access("i64.store", layout.CLOCK).control("i64.load", layout.CLOCK)
        support.reasons_to_stop(code, self._frame)
        code.control("i32.load", layout.WAS_WRITTEN).op("i32.or")
        code.i32(0).flag(layout.run_flag(site.number)).op("i32.or").set(self._may_stop)
