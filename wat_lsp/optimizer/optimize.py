"""The size optimizer's entry points."""

import gc
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Final

from wat_lsp.binary.writer import WrittenBody, encode_body
from wat_lsp.check.context import ModuleFacts
from wat_lsp.check.module import check_body, check_declarations, check_function
from wat_lsp.optimizer.backup import ModuleBackup
from wat_lsp.optimizer.code import Code
from wat_lsp.optimizer.convert import lift, lower
from wat_lsp.optimizer.effects import PassContext
from wat_lsp.optimizer.fates import Removal
from wat_lsp.optimizer.faults import (
    OptimizerFault,
    describe,
    notice,
    require_valid,
)
from wat_lsp.optimizer.module_passes.calls import call_directly, evaluate_calls
from wat_lsp.optimizer.module_passes.customs import update_customs
from wat_lsp.optimizer.module_passes.data import pack_data
from wat_lsp.optimizer.module_passes.duplicates import merge_equal_functions, merge_forwarders
from wat_lsp.optimizer.module_passes.elems import pack_elems
from wat_lsp.optimizer.module_passes.fields import simplify_fields
from wat_lsp.optimizer.module_passes.globals import simplify_globals
from wat_lsp.optimizer.module_passes.inline import inline_functions, inline_trivial_functions
from wat_lsp.optimizer.module_passes.objects import nest_globals
from wat_lsp.optimizer.module_passes.pooling import pool_in_globals
from wat_lsp.optimizer.module_passes.renumber import renumber
from wat_lsp.optimizer.module_passes.scratch import localize_globals
from wat_lsp.optimizer.module_passes.sharpen import sharpen_results_and_globals
from wat_lsp.optimizer.module_passes.signatures import trim_signatures
from wat_lsp.optimizer.module_passes.summaries import summarize_calls, summarize_results
from wat_lsp.optimizer.module_passes.types import compact_types
from wat_lsp.optimizer.module_passes.unused import remove_unused
from wat_lsp.optimizer.oversight import UNDONE, UNSEEN, Oversight, pass_name
from wat_lsp.optimizer.pipeline import Stage, finish, refinish, simplify, skim
from wat_lsp.optimizer.program import Program, name_function
from wat_lsp.optimizer.run import Savings, add_saving, ranked
from wat_lsp.optimizer.sharing.callees import pass_callees
from wat_lsp.optimizer.sharing.levels import outline_repeats
from wat_lsp.optimizer.sharing.similar import merge_similar_functions
from wat_lsp.optimizer.workers import HEAVY, share_out
from wat_lsp.system.progress import Progress
from wat_lsp.wasm.code import Body
from wat_lsp.wasm.module import Func, Module
from wat_lsp.wasm.spaces import Space

# Each attempt costs as much as the first, and finds all the faults of one stage.
_MOST_ATTEMPTS: Final = 4
# A module counts as optimized before unless `skim` leaves this share of its code unfinished.
_ROUGH_SHARE: Final = 0.25


@dataclass
class Optimized:
    module: Module
    new_index: list[int]  # by a function's index in the source; -1 if it is gone
    fates: dict[int, Removal] = field(default_factory=dict)  # why it is gone
    savings: Savings = field(default_factory=dict)  # bytes of bodies, by pass and largest first
    not_inlined: dict[int, str] = field(default_factory=dict)  # why the calls to one stay
    written: dict[int, WrittenBody] | None = None  # by new index, after the StackIR passes
    # For the user: a sentence for each function that a fault of ours left as written.
    notices: list[str] = field(default_factory=list)


def optimize_module(
    module: Module, jobs: int = 1, progress: Progress | None = None, oversight: Oversight = UNSEEN
) -> Optimized:
    """Makes a valid module small. The argument is used up, and the result is checked.

    An instruction's position stays relative to the origin of the function that now holds it.
    """
    # Collecting would take longer than the passes, and find little until they are done.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return _optimize_around_faults(module, jobs, _Stages(progress), oversight)
    finally:
        if was_collecting:
            gc.enable()


def optimize_function(
    module: Module,
    func: Func,
    body: Body,
    savings: Savings | None = None,
    notices: list[str] | None = None,
    oversight: Oversight = UNSEEN,
) -> Body:
    """Returns a checked, smaller body. It looks at no other, and changes none of its arguments.

    After a fault it adds to `notices` and returns `body`. With nowhere to say so, it raises.
    """
    context = PassContext(module)
    context.skipped = oversight.skipped
    if watcher := oversight.watcher:
        index = module.funcs.index(func)
        context.show = lambda name, function: watcher(name, module, index, function)
    found: Savings = {}
    try:
        simplified = simplify(context, partial(lift, func, body), found)
        optimized = lower(finish(context, simplified.copy, found))
        require_valid(check_body(module, func, optimized))
    except Exception as error:
        if notices is None or isinstance(error, MemoryError):
            raise
        notices.append(notice(name_function(module, module.funcs.index(func)), describe(error)))
        return body
    if savings is not None:
        savings.update(ranked(found))
    return optimized


def _optimize_around_faults(
    module: Module, jobs: int, stages: "_Stages", oversight: Oversight
) -> Optimized:
    """Starts again without the functions that it fails on; in the end, without any."""
    backup = ModuleBackup(module)
    kept: set[int] = set()
    notices: list[str] = []
    for _ in range(_MOST_ATTEMPTS):
        try:
            program = Program(module, kept, jobs, oversight)
            return replace(_optimize(program, stages), notices=notices)
        except OptimizerFault as fault:
            reasons, reason = fault.reasons, next(iter(fault.reasons.values()))
        except Exception as error:
            if stages.cancelled or isinstance(error, MemoryError):
                raise
            reasons, reason = {}, describe(error)
        backup.restore()
        # A function that the optimizer made cannot be kept as written.
        reasons = {index: why for index, why in reasons.items() if index < len(module.funcs)}
        if kept.issuperset(reasons):
            break
        for index in sorted(reasons.keys() - kept):
            notices.append(notice(name_function(module, index), reasons[index]))
        kept.update(reasons)
    return Optimized(module, list(range(len(module.funcs))), notices=[notice("the module", reason)])


def _optimize(program: Program, stages: "_Stages") -> Optimized:
    program.show(UNDONE)
    remove_unused(program)
    program.apply(simplify_globals)
    program.apply(summarize_calls)
    # Compilers with GC leave their output to an optimizer; the others have mostly had their own.
    is_rough = program.context.is_thorough or program.context.has_structs
    stages.run(program, simplify if is_rough else skim, until=60)
    unfinished = program.length(program.unfinished())
    is_rough = is_rough or unfinished > program.length(program.functions) * _ROUGH_SHARE
    for lap in range(2):
        changed = program.apply(call_directly)
        remove_unused(program)
        changed = program.apply(evaluate_calls) or changed
        program.apply(merge_equal_functions)
        changed = program.apply(inline_functions) or changed
        changed = program.apply(inline_trivial_functions) or changed
        changed = (is_rough and program.apply(trim_signatures)) or changed
        changed = (program.context.is_thorough and program.apply(localize_globals)) or changed
        changed = program.apply(simplify_globals) or changed
        if program.context.has_structs:
            changed = program.apply(simplify_fields) or changed
        if program.context.has_structs and program.context.is_thorough:
            changed = program.apply(sharpen_results_and_globals) or changed
        stages.run(program, simplify, until=65 + 5 * lap)
        if not changed:
            break
    remove_unused(program)
    if program.context.is_thorough:
        program.apply(summarize_results)
    program.stale = program.unfinished()
    stages.run(program, finish, until=90)
    if program.context.is_thorough:
        program.stale = set(program.functions)
        stages.run(program, refinish, until=95)
    program.apply(merge_forwarders)
    program.apply(merge_equal_functions)
    if program.context.has_structs:
        program.apply(pass_callees)
    program.apply(merge_similar_functions)
    program.apply(outline_repeats)
    program.apply(nest_globals)
    renumbered = renumber(program, remove_unused(program))
    for module_pass in (pool_in_globals, pack_elems, pack_data, compact_types):
        if pass_name(module_pass) not in program.context.skipped:
            module_pass(renumbered)
    module, new_index = program.module, renumbered.places[Space.FUNC]
    update_customs(module)
    written = _write(program, new_index)
    stages.report(100)
    savings = ranked(program.savings)
    return Optimized(module, new_index, program.fates, savings, program.not_inlined, written)


def _write(program: Program, new_index: list[int]) -> dict[int, WrittenBody]:
    """Checks the finished module. Returns the bytes of its functions, by their new indices."""
    module = program.module
    facts = ModuleFacts(module)
    require_valid(check_declarations(facts))

    def write(index: int) -> WrittenBody:
        func = module.funcs[new_index[index]]
        body = func.read_body(checked=False)
        require_valid(check_function(facts, func, body, ""))
        return encode_body(func, body, optimize_stack_ir=True)

    written = program.survey(program.functions, write)
    return {new_index[index]: body for index, body in written.items()}


class _Stages:
    """Runs stages over the stale functions, and counts progress in percent."""

    def __init__(self, progress: Progress | None) -> None:
        self._progress = progress
        self.done = 0
        self.cancelled = False  # `progress` raised, which is no fault of ours

    def run(self, program: Program, stage: Stage, until: int) -> None:
        start = self.done
        context, watcher = program.context, program.watcher

        def report(fraction: float) -> None:
            self.report(start + int(fraction * (until - start)))

        def work(index: int) -> tuple[Code, Savings]:
            if watcher is not None:  # only here, so the trials of module passes go unseen
                context.show = lambda name, function: watcher(name, program.module, index, function)
            savings: Savings = {}
            function = stage(context, partial(program.read, index), savings)
            return program.pack(function), savings

        stale = {index: program.functions[index].length for index in program.stale - program.kept}
        results = share_out(stale, work, program.jobs, HEAVY, report)
        for index, (code, savings) in results.items():
            program.functions[index] = code
            for name, saved in savings.items():
                add_saving(program.savings, name, saved)
        context.show = None
        program.stale = set()

    def report(self, done: int) -> None:
        if done > self.done and self._progress is not None:
            self.cancelled = True
            self._progress(done, 100)
            self.cancelled = False
        self.done = max(self.done, done)
