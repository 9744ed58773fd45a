"""Applies passes to one function, and keeps count of what they save."""

from collections.abc import Callable
from typing import Final

from wat_lsp.optimizer.cost import function_size
from wat_lsp.optimizer.effects import PassContext
from wat_lsp.optimizer.node import Function
from wat_lsp.optimizer.oversight import UNDONE, pass_name
from wat_lsp.optimizer.passes.dead_code import remove_dead_code
from wat_lsp.optimizer.passes.initialization import mend_initialization
from wat_lsp.optimizer.passes.padding import may_have_padding, remove_padding
from wat_lsp.optimizer.tree import CodeTree, build_tree, discard, flatten, unlink

# What the savings of its own steps are reported under.
DEAD_CODE: Final = "dead code and unused values"
LOCALS: Final = "locals shared and dropped"

Savings = dict[str, int]
Reader = Callable[[], Function]  # gives a new copy of one function each time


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
        _show(context, remove_dead_code, self.function)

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
        _show(self._context, rewrite, self.function)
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
            if self._context.show is not None:
                self._context.show(UNDONE, original)
            return original
        for name, saved in self._savings.items():
            add_saving(savings, name, saved)
        return self.function


def drop_padding(context: PassContext, function: Function, savings: Savings) -> Function:
    """Takes the last step, which must follow a run: its dead-code removal would undo it."""
    if _is_skipped(context, remove_padding) or not may_have_padding(function):
        return function
    tree = build_tree(context, function)
    if remove_padding(tree):
        size = function_size(function)
        function.code = flatten(tree)
        add_saving(savings, DEAD_CODE, size - function_size(function))
        _show(context, remove_padding, function)
    return unlink(function)


def _is_skipped(context: PassContext, rewrite: Callable[..., bool]) -> bool:
    return bool(context.skipped) and pass_name(rewrite) in context.skipped


def _show(context: PassContext, rewrite: Callable[..., bool], function: Function) -> None:
    if context.show is not None:
        context.show(pass_name(rewrite), function)
