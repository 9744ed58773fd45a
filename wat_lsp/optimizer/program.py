"""A module while it is being optimized."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Final, TypeVar

from wat_lsp.check.context import ModuleFacts
from wat_lsp.check.module import check_function
from wat_lsp.optimizer.code import TAIL_CALLS, Code
from wat_lsp.optimizer.convert import lift, lower
from wat_lsp.optimizer.cost import function_size, type_size, unsigned_size
from wat_lsp.optimizer.effects import PassContext
from wat_lsp.optimizer.fates import Removal
from wat_lsp.optimizer.faults import for_each_function
from wat_lsp.optimizer.node import Function
from wat_lsp.optimizer.oversight import UNSEEN, Oversight, pass_name
from wat_lsp.optimizer.packing import pack, unpack
from wat_lsp.optimizer.pipeline import finish, simplify
from wat_lsp.optimizer.run import Reader, Savings, add_saving
from wat_lsp.optimizer.workers import share_out
from wat_lsp.text.references import unpack_use, use_key
from wat_lsp.wasm.code import Body, Instr
from wat_lsp.wasm.module import Func, Mode, Module
from wat_lsp.wasm.ops import REF_FUNC
from wat_lsp.wasm.spaces import IndexSpace, Space
from wat_lsp.wasm.types import FUNC, DefType, RecGroup, Signature, ValType, function_type

# These count instructions. Counting work rather than time keeps the output the same everywhere.
_LARGE = 100_000  # from here on, a module goes without what gives little for its time
_TRIAL_BUDGET = 40_000  # that all trials together may optimize; a large module has none
_COPYING_BUDGET = 2_000_000  # that inlining without a trial may copy
# `finish` is slow, so a trial goes through it only if that may turn the result.
_CLOSE_CALL: Final = 3  # bytes won or lost, up to which it may
_SHORT_TRIAL: Final = 500  # instructions, below which any lost trial gets that chance
_CLEAR_LOSS: Final = 8  # bytes lost, past which a trial leaves out its remaining functions

_SHARED: Final = "shared-"  # with a number, the name of a function that the optimizer makes

_Key = tuple[tuple[ValType, ...], tuple[ValType, ...]]  # a signature's parameters and results
Checkpoint = tuple[dict[int, Code], list[Func], dict[_Key, list[int]], Savings]
_Result = TypeVar("_Result")


class Program:
    """Items keep their source indices until the very end, when the unused ones are dropped.

    Functions are kept as bytes. A pass chooses by their digests those that concern it, and works
    on one at a time with `survey` or `rewrite`, which use up to `jobs` processes.
    """

    def __init__(
        self, module: Module, kept: set[int], jobs: int = 1, oversight: Oversight = UNSEEN
    ) -> None:
        self.module = module
        self.kept = kept  # the functions that no pass may rewrite, since one failed on them
        self.jobs = 1 if oversight.watcher else jobs
        self.context = PassContext(module)
        self.context.skipped = oversight.skipped
        self.watcher = oversight.watcher
        self._keeps_positions = oversight.keeps_positions
        self._facts = ModuleFacts(module)
        self.functions = self._take_bodies()  # the defined functions that are still there
        self.stale = set(self.functions)  # changed since they were last simplified
        self.fates: dict[int, Removal] = {}
        self.not_inlined: dict[int, str] = {}  # why the calls to a function stay
        self.savings: Savings = {}
        self.context.is_thorough = self.length(self.functions) < _LARGE
        self.budget = _TRIAL_BUDGET if self.context.is_thorough else 0
        self.copying_budget = _COPYING_BUDGET
        # From the index of a function that `declare` appends to the number in its name.
        self._name_shift = _first_free_number(module.funcs) - len(module.funcs)
        self._final_sizes: dict[Code, int] = {}
        self._surveys: dict[object, dict[int, tuple[Code, Any]]] = {}  # see `remember`
        self._users: dict[_Key, list[int]] = {}  # the functions that have each signature
        for index, func in enumerate(module.funcs):
            self._users.setdefault(_key(func.type.signature), []).append(index)
        self._plain_types: dict[_Key, DefType] = {}
        self._grouped: set[DefType] = set()  # the types that can only go with their whole group
        for group in module.groups:
            members = set(group.types)
            self._grouped.update(members if len(members) > 1 else [])
            for found in group.types:
                # A type that names another of its group keeps that group in the module anyway.
                is_free = len(members) == 1 or any(t.heap in members for t in found.value_types())
                if is_free and found.kind is FUNC and found.final and not found.supertypes:
                    self._plain_types.setdefault(_key(found.signature), found)

    def _take_bodies(self) -> dict[int, Code]:
        funcs = self.module.funcs
        lengths = {index: func.code_size // 2 for index, func in enumerate(funcs) if func.has_body}
        functions = share_out(
            lengths, lambda index: self.pack(funcs[index].read_body(False)), self.jobs
        )
        for index in functions:
            funcs[index].body = None
        return functions

    def body(self, index: int) -> Body:
        """Returns a new copy of a function's instructions, without their effects."""
        return unpack(self.functions[index], self.module.types)

    def read(self, index: int) -> Function:
        """Returns a new copy of a function's nodes, with the types that the module now gives."""
        func, body = self.module.funcs[index], self.body(index)
        # Errors wait for the last check, since a later pass may mend them.
        check_function(self._facts, func, body, "")
        return lift(func, body)

    def pack(self, function: Function | Body) -> Code:
        if isinstance(function, Body):
            return pack(self.module, function, self._keeps_positions)
        return pack(self.module, lower(function), self._keeps_positions, function.is_finished)

    def unfinished(self) -> set[int]:
        return {index for index, code in self.functions.items() if not code.is_finished}

    def length(self, indices: Iterable[int]) -> int:
        return sum(self.functions[index].length for index in indices)

    def exported(self, space: IndexSpace) -> set[int]:
        return {export.index for export in self.module.exports if export.space == space}

    def having(self, operators: int) -> list[int]:
        """Returns the functions that have an operator of this mask."""
        return [index for index, code in self.functions.items() if code.has(operators)]

    def naming(self, space: IndexSpace, items: Iterable[int]) -> list[int]:
        """Returns the functions that name one of these items."""
        wanted = set(items)
        keys = {use_key(space, item) for item in wanted}
        return [
            index
            for index, code in (self.functions.items() if wanted else ())
            if not keys.isdisjoint(code.uses)
            or (space == Space.FUNC and not wanted.isdisjoint(code.calls))
        ]

    def survey(self, indices: Iterable[int], work: Callable[[int], _Result]) -> dict[int, _Result]:
        """Returns `work` of each function, in order. It must change nothing; its results pickle."""
        lengths = {index: self.functions[index].length for index in indices}
        return share_out(lengths, work, self.jobs)

    def remember(
        self, indices: list[int], work: Callable[["Program", int], _Result]
    ) -> dict[int, _Result]:
        """Is like `survey`, but leaves out the functions that are as `work` last saw them."""
        known = self._surveys.setdefault(work, {})
        functions = self.functions
        changed = [i for i in indices if i not in known or known[i][0] is not functions[i]]
        for index, result in self.survey(changed, partial(work, self)).items():
            known[index] = (functions[index], result)
        return {index: known[index][1] for index in indices}

    def rewrite(
        self, indices: Iterable[int], work: Callable[[int], Function | Body | None], reason: str
    ) -> bool:
        """Replaces each function by what `work` makes of it, unless that is None or it is kept.

        Returns whether any has changed. Those will be simplified again.
        """

        def packed(index: int) -> Code | None:
            function = work(index)
            return None if function is None else self.pack(function)

        results = self.survey([index for index in indices if index not in self.kept], packed)
        changed = {index: code for index, code in results.items() if code is not None}
        for index, code in changed.items():
            self.store(index, code, reason)
        self.stale.update(changed)
        return len(changed) > 0

    def replace(self, index: int, function: Function, reason: str) -> None:
        self.store(index, self.pack(function), reason)

    def store(self, index: int, code: Code, reason: str) -> None:
        """Gives a function its new code, or one that `declare` has made its first."""
        before = self.functions[index].size if index in self.functions else 0
        add_saving(self.savings, reason, before - code.size)
        self.functions[index] = code

    def apply(self, module_pass: Callable[["Program"], object]) -> bool:
        """Runs a pass over the module unless it is skipped. Returns whether it reports a change."""
        name = pass_name(module_pass)
        if name in self.context.skipped:
            return False
        changed = bool(module_pass(self))
        self.show(name)
        return changed

    def show(self, name: str) -> None:
        if self.watcher is not None:
            for index in self.functions:
                self.watcher(name, self.module, index, self.read(index))

    def name(self, index: int) -> str:
        return name_function(self.module, index)

    def signature(self, index: int) -> Signature:
        return self.module.funcs[index].type.signature

    def declare(self, signature: Signature, model: int) -> int:
        """Appends a function whose code will come from the function `model`. Returns its index."""
        index = len(self.module.funcs)
        func = Func(self.type_for(signature))
        func.span = self.module.funcs[model].span
        func.name = f"{_SHARED}{index + self._name_shift}"
        self.module.funcs.append(func)
        self._users.setdefault(_key(signature), []).append(index)
        return index

    def checkpoint(self) -> Checkpoint:
        """Notes the functions as they are. That is all that sharing changes, but for new types."""
        users = {key: list(indices) for key, indices in self._users.items()}
        return dict(self.functions), list(self.module.funcs), users, dict(self.savings)

    def go_back(self, checkpoint: Checkpoint) -> None:
        """Undoes the sharing since a checkpoint, which it uses up."""
        self.functions, self.module.funcs, self._users, self.savings = checkpoint

    def remove(self, index: int, reason: str, removal: Removal) -> None:
        add_saving(self.savings, reason, self.functions.pop(index).size)
        self.stale.discard(index)
        self.fates[index] = removal

    def can_try(self, indices: list[int]) -> bool:
        """Returns whether the budget allows a trial, and the functions are simplified for it."""
        return self.length(indices) <= self.budget and self.stale.isdisjoint(indices)

    def update(self, index: int, function: Function, reason: str) -> None:
        """Replaces a function, and simplifies it now if the budget allows, for later trials."""
        if len(function.code) <= self.budget:
            function = self._simplified(index, lambda _: function)
            self.stale.discard(index)
        else:
            self.stale.add(index)
        self.replace(index, function, reason)

    def try_changes(
        self, indices: list[int], change: Callable[[int], Function], gain: int, reason: str
    ) -> bool:
        """Keeps what `change` makes of functions if, once optimized, they grow by under `gain`.

        It starts with the shortest, and gives up as soon as the change has clearly lost. One
        function does not show that: a callee grows by the constants that its callers lose.
        """
        changed: dict[int, Function] = {}
        saving = gain
        for index in sorted(indices, key=lambda each: self.functions[each].length):
            if len(changed) > 1 and saving < -_CLEAR_LOSS:
                return False
            changed[index] = self._simplified(index, change)
            saving += self.functions[index].size - function_size(changed[index])
        after: dict[int, int] = {}
        if abs(saving) <= _CLOSE_CALL or (saving < 0 and self.length(indices) < _SHORT_TRIAL):
            before = for_each_function(changed, self.final_size)
            after = for_each_function(changed, lambda index: self._size_after(changed[index].copy))
            saving = gain + sum(before.values()) - sum(after.values())
        if saving <= 0:
            return False
        for index, function in changed.items():
            self.replace(index, function, reason)
        self._final_sizes.update({self.functions[index]: size for index, size in after.items()})
        return True

    def _simplified(self, index: int, change: Callable[[int], Function]) -> Function:
        def work(index: int) -> Function:
            function = change(index)
            self.budget -= len(function.code)
            return simplify(self.context, function.copy, {})

        return for_each_function([index], work)[index]

    def final_size(self, index: int) -> int:
        """Returns the bytes that a simplified function will take in the code section."""
        code = self.functions[index]
        if code not in self._final_sizes:
            self._final_sizes[code] = self._size_after(partial(self.read, index))
        return self._final_sizes[code]

    def _size_after(self, read: Reader) -> int:
        size = function_size(finish(self.context, read, {}))
        return size + unsigned_size(size)

    def type_cost(self, signature: Signature, ignored: int) -> int:
        """Returns the bytes of a signature's type, or 0 if the module has it anyway."""
        if self._plain_types.get(_key(signature)) in self._grouped:
            return 0
        users = self._users.get(_key(signature), [])
        while users and users[-1] in self.fates:
            users.pop()
        if any(index != ignored and index not in self.fates for index in reversed(users)):
            return 0
        return 3 + sum(type_size(each) for each in signature.params + signature.results)

    def retype(self, index: int, signature: Signature) -> None:
        func = self.module.funcs[index]
        self._users[_key(func.type.signature)].remove(index)
        self._users.setdefault(_key(signature), []).append(index)
        func.type = self.type_for(signature)

    def type_for(self, signature: Signature) -> DefType:
        if _key(signature) not in self._plain_types:
            definition = function_type(signature, len(self.module.types))
            self.module.types.append(definition)
            self.module.groups.append(RecGroup([definition], False))
            self._plain_types[_key(signature)] = definition
        return self._plain_types[_key(signature)]


def name_function(module: Module, index: int) -> str:
    name = module.funcs[index].spell(index)
    return name if name.startswith("$") else f"function {name}"


def _key(signature: Signature) -> _Key:
    return signature.params, signature.results


class Calls:
    """The callers of each function, and the functions that are reached in other ways."""

    def __init__(self, program: Program) -> None:
        module = program.module
        self.callers: dict[int, dict[int, int]] = {index: {} for index in program.functions}
        # Reached in some other way than by `call`, and so bound to stay as they are.
        self.pinned = program.exported(Space.FUNC)
        if module.start is not None:
            self.pinned.add(module.start)
        for expression in constant_expressions(module, with_declared=False):
            for instr in expression:
                if instr.op is REF_FUNC:
                    self.pinned.add(instr.index)
        for index, code in program.functions.items():
            self.count(index, code, 1)

    def count(self, index: int, code: Code, step: int) -> None:
        """Adds the calls that a function makes or, with a step of -1, takes them away."""
        for callee, count in code.calls.items():
            callers = self.callers.get(callee)
            if callers is not None:
                callers[index] = callers.get(index, 0) + step * count
                if not callers[index]:
                    del callers[index]
        if code.references or code.has(TAIL_CALLS):
            for key in code.uses:
                space, item = unpack_use(key)
                if space == Space.FUNC:
                    self.pinned.add(item)


def _first_free_number(funcs: list[Func]) -> int:
    """Returns the number after those of the shared functions that an earlier build has made."""
    endings = [func.name[len(_SHARED) :] for func in funcs if func.name.startswith(_SHARED)]
    numbers = [int(ending) for ending in endings if ending.isdecimal()]
    return max(numbers) + 1 if numbers else 0


def constant_expressions(module: Module, with_declared: bool = True) -> list[list[Instr]]:
    found = [item.init for item in module.globals] + [item.init for item in module.tables]
    found += [data.offset for data in module.datas]
    for elem in module.elems:
        if with_declared or elem.mode != Mode.DECLARED:
            found += [elem.offset, *elem.items]
    return [expression for expression in found if expression is not None]
