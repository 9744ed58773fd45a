"""The order of the passes over one function."""

from collections.abc import Callable
from typing import Final

from wat_lsp.optimizer.effects import PassContext
from wat_lsp.optimizer.node import Function
from wat_lsp.optimizer.oversight import UNDONE
from wat_lsp.optimizer.passes.bit_counts import count_zeros
from wat_lsp.optimizer.passes.blocks import simplify_blocks
from wat_lsp.optimizer.passes.branches import remove_unused_labels, simplify_branches
from wat_lsp.optimizer.passes.branchless import avoid_branches
from wat_lsp.optimizer.passes.coalesce import coalesce_locals, order_locals
from wat_lsp.optimizer.passes.constants import pool_constants, shorten_constants
from wat_lsp.optimizer.passes.endings import share_endings
from wat_lsp.optimizer.passes.fresh_structs import initialize_fields
from wat_lsp.optimizer.passes.hoist import hoist_operands
from wat_lsp.optimizer.passes.ifs import simplify_ifs
from wat_lsp.optimizer.passes.jumps import prefer_branches, simplify_jumps
from wat_lsp.optimizer.passes.known_bits import narrow_locals, offset_aligned_addresses
from wat_lsp.optimizer.passes.leftovers import use_leftovers
from wat_lsp.optimizer.passes.liveness import remove_dead_sets
from wat_lsp.optimizer.passes.loops import rotate_loops, step_early, step_first
from wat_lsp.optimizer.passes.null_branches import branch_on_non_null
from wat_lsp.optimizer.passes.peephole import simplify_expressions
from wat_lsp.optimizer.passes.propagate import propagate_values, reuse_values
from wat_lsp.optimizer.passes.references import sharpen_locals, simplify_references
from wat_lsp.optimizer.passes.results import leave_with_result, set_inside_ifs
from wat_lsp.optimizer.passes.sink import sink_sets
from wat_lsp.optimizer.passes.splitting import split_locals
from wat_lsp.optimizer.passes.stack import abandon_values, join_sets, keep_on_stack
from wat_lsp.optimizer.passes.stores import hold_back_globals, join_stores
from wat_lsp.optimizer.passes.structs import split_structs
from wat_lsp.optimizer.passes.tails import merge_tails
from wat_lsp.optimizer.passes.unused_values import remove_unused_values
from wat_lsp.optimizer.run import DEAD_CODE, LOCALS, Reader, Run, Savings, add_saving, drop_padding

# What the savings are reported under.
EXPRESSIONS: Final = "constant folding and peepholes"
REFERENCES: Final = "casts, null checks and structs"
CONTROL: Final = "branches, blocks and ifs"
TAILS: Final = "common tails"
PROPAGATION: Final = "constant and copy propagation"
SINKING: Final = "sets sunk or left on the stack"
REUSE: Final = "repeated values"
CONSTANTS: Final = "shorter constants"

_MOST_ROUNDS: Final = 8
# Another round is worth its time if the last one saved at least this share of the function.
_WORTHWHILE: Final = 200
_WORTHWHILE_IN_LARGE_MODULE: Final = 20

Stage = Callable[[PassContext, Reader, Savings], Function]


def simplify(context: PassContext, read: Reader, savings: Savings) -> Function:
    """Returns the function in a small form that is still good for further passes."""
    return _simplify(context, Run(context, read), savings)


def skim(context: PassContext, read: Reader, savings: Savings) -> Function:
    """Finishes a function at once if a short round finds it optimized, or else simplifies it."""
    run = Run(context, read)
    size = run.size
    _round(context, run, is_full=False)
    if _is_worth_more(context, run, size):
        return _simplify(context, run, savings)
    return _finish(context, run, savings, is_full=False)


def finish(context: PassContext, read: Reader, savings: Savings) -> Function:
    """Returns a simplified function in its smallest form."""
    return _finish(context, Run(context, read), savings, is_full=True)


def refinish(context: PassContext, read: Reader, savings: Savings) -> Function:
    """Tries a finished function once more, with its locals split, and returns the smaller one."""
    run = Run(context, read)
    run.flat(LOCALS, split_locals)
    _round(context, run, is_full=True)
    found: Savings = {}
    second = _finish(context, run, found, is_full=True)
    if sum(found.values()) <= 0:
        first = read()
        first.is_finished = True
        if context.show is not None:
            context.show(UNDONE, first)
        return first
    for name, saved in found.items():
        add_saving(savings, name, saved)
    return second


def _simplify(context: PassContext, run: Run, savings: Savings) -> Function:
    for _ in range(_MOST_ROUNDS):
        size = run.size
        run.changed = False
        _round(context, run, is_full=True)
        if not _is_worth_more(context, run, size):
            break
    run.flat(LOCALS, order_locals)
    return run.conclude(savings)


def _is_worth_more(context: PassContext, run: Run, size_before: int) -> bool:
    worthwhile = _WORTHWHILE if context.is_thorough else _WORTHWHILE_IN_LARGE_MODULE
    return run.changed and (size_before - run.size + 1) * worthwhile >= size_before


def _round(context: PassContext, run: Run, is_full: bool) -> None:
    run.flat(CONTROL, simplify_branches)
    run.flat(CONTROL, remove_unused_labels)
    if is_full:
        run.flat(SINKING, join_sets)
        run.tree(PROPAGATION, propagate_values)
    run.flat(DEAD_CODE, remove_dead_sets)
    if run.tree(SINKING, sink_sets):
        run.flat(SINKING, remove_dead_sets)
    if context.has_structs:
        run.tree(REFERENCES, initialize_fields)
        run.tree(REFERENCES, split_structs)
    if is_full:
        run.tree(REFERENCES, sharpen_locals)
        run.tree(REFERENCES, simplify_references)
    run.tree(DEAD_CODE, remove_unused_values)
    run.tree(EXPRESSIONS, simplify_expressions)
    run.tree(CONTROL, simplify_blocks)
    if is_full:
        run.tree(TAILS, share_endings)
    run.tree(CONTROL, simplify_jumps)
    run.tree(TAILS, merge_tails)
    run.tree(CONTROL, simplify_ifs)


def _finish(context: PassContext, run: Run, savings: Savings, is_full: bool) -> Function:
    if context.is_thorough:
        _reshape(run)
    if context.has_structs and run.tree(REFERENCES, branch_on_non_null):
        run.flat(CONTROL, simplify_branches)
    run.tree(REUSE, reuse_values)
    run.flat(REUSE, pool_constants)
    if is_full:
        run.tree(SINKING, sink_sets)
    if run.tree(CONTROL, prefer_branches):
        run.flat(CONTROL, simplify_branches)
    run.flat(CONTROL, remove_unused_labels)
    if is_full:
        run.flat(SINKING, remove_dead_sets)
    if context.is_thorough:
        run.tree(SINKING, hoist_operands)
    for _ in range(_MOST_ROUNDS):
        if not run.flat(SINKING, keep_on_stack):
            break
        run.flat(SINKING, remove_dead_sets)
    run.flat(LOCALS, coalesce_locals)
    if is_full:
        run.tree(DEAD_CODE, remove_unused_values)
    if context.is_thorough:
        _spare_reads(run)
    run.flat(DEAD_CODE, abandon_values)
    run.flat(CONSTANTS, shorten_constants)
    run.flat(LOCALS, order_locals)
    run.function.is_finished = True
    return drop_padding(context, run.conclude(savings), savings)


def _reshape(run: Run) -> None:
    """Runs the passes that pay on hand-written code, but hide structure from a round."""
    if run.tree(CONTROL, rotate_loops):
        run.flat(CONTROL, simplify_branches)
        run.flat(CONTROL, remove_unused_labels)
    if run.flat(CONTROL, step_first):
        run.tree(CONTROL, simplify_ifs)
    run.tree(EXPRESSIONS, narrow_locals)
    run.tree(EXPRESSIONS, offset_aligned_addresses)
    run.tree(SINKING, hold_back_globals)
    run.tree(EXPRESSIONS, join_stores)
    run.tree(CONTROL, avoid_branches)
    if run.tree(EXPRESSIONS, count_zeros):
        run.tree(EXPRESSIONS, simplify_expressions)
        run.tree(CONTROL, simplify_ifs)
    if run.tree(CONTROL, leave_with_result):
        run.flat(CONTROL, remove_unused_labels)


def _spare_reads(run: Run) -> None:
    """Runs the passes that need the locals to have been shared."""
    run.flat(SINKING, step_early)
    run.tree(CONTROL, set_inside_ifs)
    if run.flat(SINKING, use_leftovers):
        run.flat(SINKING, remove_dead_sets)
