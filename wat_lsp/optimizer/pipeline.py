"""The order of the passes over one function."""

from collections.abc import Callable
from typing import Final

from wat_lsp.optimizer.cost import function_size
from wat_lsp.optimizer.effects import PassContext
from wat_lsp.optimizer.node import Function
from wat_lsp.optimizer.oversight import UNDONE, pass_name
from wat_lsp.optimizer.passes.blocks import simplify_blocks
from wat_lsp.optimizer.passes.branches import remove_unused_labels, simplify_branches
from wat_lsp.optimizer.passes.branchless import avoid_branches
from wat_lsp.optimizer.passes.coalesce import (
    coalesce_copies,
    coalesce_locals,
    order_locals,
    use_fresh_zeros,
)
from wat_lsp.optimizer.passes.constants import pool_constants, shorten_constants
from wat_lsp.optimizer.passes.dead_code import remove_dead_code
from wat_lsp.optimizer.passes.fresh_structs import initialize_fields
from wat_lsp.optimizer.passes.hoist import hoist_operands
from wat_lsp.optimizer.passes.ifs import simplify_ifs
from wat_lsp.optimizer.passes.initialization import mend_initialization
from wat_lsp.optimizer.passes.jumps import prefer_branches, simplify_jumps
from wat_lsp.optimizer.passes.liveness import remove_dead_sets
from wat_lsp.optimizer.passes.loops import rotate_loops, step_first
from wat_lsp.optimizer.passes.null_branches import branch_on_non_null, branch_on_null
from wat_lsp.optimizer.passes.padding import remove_padding
from wat_lsp.optimizer.passes.peephole import simplify_expressions
from wat_lsp.optimizer.passes.propagate import propagate_values, reuse_values
from wat_lsp.optimizer.passes.references import sharpen_locals, simplify_references
from wat_lsp.optimizer.passes.returns import share_returns
from wat_lsp.optimizer.passes.sink import sink_sets
from wat_lsp.optimizer.passes.stack import abandon_values, join_sets, keep_on_stack
from wat_lsp.optimizer.passes.stores import join_stores
from wat_lsp.optimizer.passes.structs import split_structs
from wat_lsp.optimizer.passes.tails import merge_tails
from wat_lsp.optimizer.passes.unused_values import remove_unused_values
from wat_lsp.optimizer.tree import CodeTree, build_tree, discard, flatten, unlink

# What the savings are reported under.
DEAD_CODE: Final = "dead code and unused values"
EXPRESSIONS: Final = "constant folding and peepholes"
REFERENCES: Final = "casts, null checks and structs"
CONTROL: Final = "branches, blocks and ifs"
TAILS: Final = "common tails"
PROPAGATION: Final = "constant and copy propagation"
SINKING: Final = "sets sunk or left on the stack"
LOCALS: Final = "locals shared and dropped"
REUSE: Final = "repeated values"
CONSTANTS: Final = "shorter constants"

_MOST_ROUNDS: Final = 8
# Another round is worth its time if the last one saved at least this share of the function.
_WORTHWHILE: Final = 200

Savings = dict[str, int]
Reader = Callable[[], Function]  # gives a new copy of one function each time
Stage = Callable[[PassContext, Reader, Savings], Function]


def simplify(context: PassContext, read: Reader, savings: Savings) -> Function:
    """Returns the function in a small form that is still good for further passes."""
    run = Run(context, read)
    for _ in range(_MOST_ROUNDS):
        size = run.size
        run.changed = False
        _round(context, run)
        if not run.changed or (size - run.size + 1) * _WORTHWHILE < size:
            break
    run.flat(LOCALS, order_locals)
    return run.conclude(savings)


def _round(context: PassContext, run: "Run") -> None:
    run.flat(CONTROL, simplify_branches)
    run.flat(CONTROL, remove_unused_labels)
    run.flat(SINKING, join_sets)
    run.tree(PROPAGATION, propagate_values)
    run.flat(DEAD_CODE, remove_dead_sets)
    if run.tree(SINKING, sink_sets):
        run.flat(SINKING, remove_dead_sets)
    if context.has_structs:
        run.tree(REFERENCES, initialize_fields)
        run.tree(REFERENCES, split_structs)
    run.tree(REFERENCES, sharpen_locals)
    run.tree(REFERENCES, simplify_references)
    run.tree(DEAD_CODE, remove_unused_values)
    run.tree(EXPRESSIONS, simplify_expressions)
    run.tree(CONTROL, simplify_blocks)
    run.tree(TAILS, share_returns)
    run.tree(CONTROL, simplify_jumps)
    run.tree(TAILS, merge_tails)
    run.tree(CONTROL, simplify_ifs)
    run.flat(LOCALS, coalesce_copies)


def finish(context: PassContext, read: Reader, savings: Savings) -> Function:
    """Returns a simplified function in its smallest form."""
    run = Run(context, read)
    if run.tree(CONTROL, rotate_loops):
        run.flat(CONTROL, simplify_branches)
        run.flat(CONTROL, remove_unused_labels)
    if run.flat(LOCALS, use_fresh_zeros):
        run.tree(LOCALS, remove_unused_values)
    if context.has_structs and run.tree(REFERENCES, branch_on_non_null):
        run.flat(CONTROL, simplify_branches)
    if context.is_thorough:
        run.flat(CONTROL, step_first)
        run.tree(EXPRESSIONS, join_stores)
        run.tree(CONTROL, avoid_branches)
    run.tree(REUSE, reuse_values)
    run.flat(REUSE, pool_constants)
    run.tree(SINKING, sink_sets)
    if run.tree(CONTROL, prefer_branches):
        run.flat(CONTROL, simplify_branches)
    if context.has_structs:
        run.flat(REFERENCES, branch_on_null)
    run.flat(CONTROL, remove_unused_labels)
    if context.is_thorough:
        run.flat(SINKING, remove_dead_sets)
        run.tree(SINKING, hoist_operands)
    for _ in range(_MOST_ROUNDS):
        run.flat(SINKING, remove_dead_sets)
        if not run.flat(SINKING, keep_on_stack):
            break
    run.flat(LOCALS, coalesce_locals)
    run.tree(DEAD_CODE, remove_unused_values)
    run.flat(DEAD_CODE, abandon_values)
    run.flat(CONSTANTS, shorten_constants)
    run.flat(LOCALS, order_locals)
    finished = run.conclude(savings)
    # Outside the run, whose dead-code removal would put the padding back.
    tree = build_tree(context, finished)
    if not _is_skipped(context, remove_padding) and remove_padding(tree):
        size = function_size(finished)
        finished.code = flatten(tree)
        add_saving(savings, DEAD_CODE, size - function_size(finished))
        _show(context, pass_name(remove_padding), finished)
    return unlink(finished)


def add_saving(savings: Savings, name: str, saved: int) -> None:
    savings[name] = savings.get(name, 0) + saved


def ranked(savings: Savings) -> Savings:
    ranking = sorted(savings.items(), key=lambda entry: (-entry[1], entry[0]))
    return {name: saved for name, saved in ranking if saved}


class Run:
    """Applies passes to a function, and notes what each saves."""

    def __init__(self, context: PassContext, read: Reader) -> None:
        self._context = context
        self._read = read
        self._tree: CodeTree | None = None
        self._savings: Savings = {}
        self._idle: set[object] = set()  # the passes that found nothing in the code as it is now
        self.function = read()
        self.size = self._original_size = function_size(self.function)
        if remove_dead_code(self.function):
            self.size = function_size(self.function)
        self._first_size = self.size
        self.changed = False
        _show(context, pass_name(remove_dead_code), self.function)

    def flat(self, name: str, rewrite: Callable[[Function], bool]) -> bool:
        if self._passes_over(rewrite) or not rewrite(self.function):
            return False
        remove_dead_code(self.function)
        return self._note(name, rewrite)

    def tree(self, name: str, rewrite: Callable[[CodeTree], bool]) -> bool:
        if self._passes_over(rewrite):
            return False
        if self._tree is None:
            self._tree = build_tree(self._context, self.function)
        if not rewrite(self._tree):
            return False
        self.function.code = flatten(self._tree)
        remove_dead_code(self.function)
        return self._note(name, rewrite)

    def _passes_over(self, rewrite: Callable[..., bool]) -> bool:
        """Returns whether a pass is skipped, or has seen this code already. Notes that it has."""
        if rewrite in self._idle:
            return True
        self._idle.add(rewrite)
        return _is_skipped(self._context, rewrite)

    def _note(self, name: str, rewrite: Callable[..., bool]) -> bool:
        _show(self._context, pass_name(rewrite), self.function)
        size = function_size(self.function)
        add_saving(self._savings, name, self.size - size)
        self.size = size
        if self._tree is not None:
            discard(self._tree)
        self._tree = None
        self._idle.clear()
        self.changed = True
        return True

    def conclude(self, savings: Savings) -> Function:
        """Returns the result and adds to `savings`, unless the function has grown."""
        self.flat(LOCALS, mend_initialization)
        unlink(self.function)
        add_saving(savings, DEAD_CODE, self._original_size - self._first_size)
        if self.size > self._first_size:
            original = self._read()
            remove_dead_code(original)
            _show(self._context, UNDONE, original)
            return original
        for name, saved in self._savings.items():
            add_saving(savings, name, saved)
        return self.function


def _is_skipped(context: PassContext, rewrite: Callable[..., bool]) -> bool:
    return bool(context.skipped) and pass_name(rewrite) in context.skipped


def _show(context: PassContext, name: str, function: Function) -> None:
    if context.show is not None:
        context.show(name, function)
