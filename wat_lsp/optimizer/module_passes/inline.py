"""Replaces the calls to a function by its code, where the module then comes out smaller."""

from dataclasses import dataclass, field
from functools import partial
from typing import Final

from wat_lsp.optimizer.build import default_value
from wat_lsp.optimizer.code import TAIL_CALLS, Code
from wat_lsp.optimizer.cost import SHORT_INDICES, node_size
from wat_lsp.optimizer.effects import STACK
from wat_lsp.optimizer.fates import Fate, Removal
from wat_lsp.optimizer.node import CodeNode, Function, local_access
from wat_lsp.optimizer.passes.dead_code import remove_dead_code
from wat_lsp.optimizer.passes.liveness import find_live_locals
from wat_lsp.optimizer.program import Calls, Program
from wat_lsp.optimizer.tree import build_tree, discard, flatten
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.ops import BLOCK, BR, CALL, LOCAL_GET, LOCAL_SET, RETURN
from wat_lsp.wasm.types import Signature

INLINED: Final = "inlining"
# Engines refuse functions with 50,000 locals or 7 MB of code, and are slow long before.
_MOST_LOCALS: Final = 1000
_MOST_INSTRUCTIONS: Final = 50_000
_MOST_NAMED_CALLERS: Final = 3


def inline_functions(program: Program) -> bool:
    return _Inliner(program).run()


def inline_trivial_functions(program: Program) -> bool:
    """Replaces a call by what the callee does with its arguments, if that is just as short."""
    actions: dict[int, list[CodeNode]] = {}
    for index, code in program.functions.items():
        if 0 < code.length - len(program.signature(index).params) <= 3:
            action = _sole_action(program.read(index))
            if action is not None:
                actions[index] = action
    callers: dict[int, list[int]] = {}
    for index, code in program.functions.items():
        for callee in actions.keys() & code.calls.keys() if index not in program.kept else ():
            if callee != index:
                callers.setdefault(callee, []).append(index)
    users = {index for each in callers.values() for index in each}
    if not program.rewrite(users, partial(_with_actions, program, actions), INLINED):
        return False
    calls = Calls(program)
    for index in sorted(callers.keys() - calls.pinned):
        if not calls.callers[index]:
            program.remove(index, INLINED, _inlined_into(program, sorted(callers[index])))
    return True


def _with_actions(program: Program, actions: dict[int, list[CodeNode]], index: int) -> Function:
    function = program.read(index)
    code: list[CodeNode] = []
    for node in function.code:
        action = actions.get(node.index) if node.op is CALL and node.index != index else None
        if action is None:
            code.append(node)
        else:
            code += [each.copy_at(node.source) for each in action]
    return function.with_code(code)


def _sole_action(function: Function) -> list[CodeNode] | None:
    """Returns the few bytes that follow the reads of all parameters in order, if that is all."""
    count = function.param_count
    reads, action = function.code[:count], function.code[count:-1]
    if any(node.op is not LOCAL_GET or node.index != at for at, node in enumerate(reads)):
        return None
    for node in action:
        if node.op.imm == Imm.LOCAL or node.op.opens or node.op.terminates or node.targets:
            return None
    is_short = sum(node_size(node) for node in action) <= 2
    return action if is_short or (len(action) == 1 and action[0].op is CALL) else None


def _inlined_into(program: Program, callers: list[int]) -> Removal:
    names = [program.name(caller) for caller in callers]
    are_few = len(names) <= _MOST_NAMED_CALLERS
    return Removal(Fate.INLINED, ", ".join(names) if are_few else f"{len(names)} functions")


@dataclass
class _Batch:
    """The functions that wait to go into one caller, so that it is copied once for them all."""

    locals_count: int  # of the caller, with them inside
    length: int
    callees: list[int] = field(default_factory=list)


class _Inliner:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._calls = Calls(program)
        self._batches: dict[int, _Batch] = {}  # by caller
        self._destinations: dict[int, int] = {}  # by waiting callee: its caller

    def run(self) -> bool:
        program, calls = self._program, self._calls
        changed = False
        for index in sorted(program.functions, key=lambda each: program.functions[each].length):
            self._flush(index)
            for caller in [each for each in calls.callers[index] if each in self._destinations]:
                self._flush(self._destinations.get(caller, caller))
            if not calls.callers[index]:
                continue
            reason = _obstacle(program, calls, index)
            if not reason and not self._add_to_batch(index, min(calls.callers[index])):
                reason = self._try(index)
            program.not_inlined[index] = reason
            changed |= not reason
        for caller in list(self._batches):
            self._flush(caller)
        return changed

    def _try(self, index: int) -> str:
        """Inlines a function if a trial shows a saving. Returns why it did not, or else ""."""
        program, calls = self._program, self._calls
        if program.can_try([index, *calls.callers[index]]):
            for caller in list(calls.callers[index]):
                self._flush(caller)
        callers = sorted(calls.callers[index])
        if not callers or not program.can_try([index, *callers]):
            return "it was not sure to save bytes, and no trial could be spared for it"
        signature = program.signature(index)
        gain = 0
        if index not in calls.pinned:
            gain = program.final_size(index) + 1 + program.type_cost(signature, index)
        if _needs_block_type(program, index):
            gain -= 3 + len(signature.results)
        before = {caller: program.functions[caller] for caller in callers}
        expanded = partial(_expand_calls, program, {index})
        if not program.try_changes(callers, expanded, gain, INLINED):
            return "a trial made the module no smaller"
        self._account(before, [index])
        return ""

    def _add_to_batch(self, index: int, caller: int) -> bool:
        """Queues a call for inlining without a trial, if it is the only one.

        A function's entries in the sections seldom weigh less than the sets of its parameters.
        """
        program = self._program
        length, param_count = program.functions[index].length, len(program.signature(index).params)
        locals_count = _locals_count(program, index)
        batch = self._batches.get(caller)
        batch = batch or _Batch(_locals_count(program, caller), program.functions[caller].length)
        if (
            program.copying_budget < 0
            or index in self._calls.pinned
            or sum(self._calls.callers[index].values()) > 1
            or batch.locals_count + locals_count > SHORT_INDICES
            or batch.length + length > _MOST_INSTRUCTIONS
            or _needs_block_type(program, index)
            or (locals_count > param_count and find_live_locals(program.read(index)) >> param_count)
        ):
            return False
        batch.locals_count += locals_count
        batch.length += length + param_count
        batch.callees.append(index)
        self._batches[caller] = batch
        self._destinations[index] = caller
        return True

    def _flush(self, caller: int) -> None:
        batch = self._batches.pop(caller, None)
        if batch is None:
            return
        program = self._program
        before = {caller: program.functions[caller]}
        program.update(caller, _expand_calls(program, set(batch.callees), caller), INLINED)
        program.copying_budget -= batch.length
        for index in batch.callees:
            del self._destinations[index]
        self._account(before, batch.callees)

    def _account(self, before: dict[int, Code], callees: list[int]) -> None:
        """Counts the calls again after `callees` went into the callers, whose old code is given."""
        program, calls = self._program, self._calls
        for caller, code in before.items():
            calls.count(caller, code, -1)
            calls.count(caller, program.functions[caller], 1)
        for index in callees:
            if index not in calls.pinned:
                calls.count(index, program.functions[index], -1)
                program.remove(index, INLINED, _inlined_into(program, list(before)))


def _obstacle(program: Program, calls: Calls, index: int) -> str:
    """Returns why inlining a function is not worth a trial, in words for the user, or else ""."""
    if index in calls.callers[index]:
        return "it calls itself"
    if not program.kept.isdisjoint([index, *calls.callers[index]]):
        return "it or a caller is kept as written"
    callee = program.functions[index]
    sites = sum(calls.callers[index].values())
    if sites > 1 and callee.length > 40:
        return f"its {callee.length} instructions would be copied to {sites} calls"
    if callee.has(TAIL_CALLS):
        return "it has a tail call, which would leave the caller too"
    for caller, count in calls.callers[index].items():
        if _locals_count(program, caller) + count * _locals_count(program, index) > _MOST_LOCALS:
            return f"{program.name(caller)} would have over {_MOST_LOCALS:,} locals"
        if program.functions[caller].length + count * callee.length > _MOST_INSTRUCTIONS:
            return f"{program.name(caller)} would have over {_MOST_INSTRUCTIONS:,} instructions"
    # At best each parameter is read once, and its argument takes the place of that read.
    size = callee.size
    growth = sites * (size - 4 - 2 * len(program.signature(index).params))
    if index in calls.pinned and growth > 4:
        return f"it is exported or referred to, so its {size} bytes would stay beside each copy"
    if growth > 3 * size + 16:
        return f"its {size} bytes would be copied to {sites} calls"
    return ""


def _locals_count(program: Program, index: int) -> int:
    return len(program.signature(index).params) + program.functions[index].local_count


def _needs_block_type(program: Program, index: int) -> bool:
    """Returns whether a function has several results, and may return before its end."""
    if len(program.signature(index).results) < 2:
        return False
    callee = program.read(index)
    return any(node.op is RETURN or callee.scope in node.targets for node in callee.code)


def _expand_calls(program: Program, callees: set[int], caller: int) -> Function:
    function = program.read(caller)
    bodies = {index: program.read(index) for index in callees}
    first_locals = _pass_arguments(program, function, bodies)
    funcs = program.module.funcs
    code: list[CodeNode] = []
    for node in function.code:
        if node in first_locals:
            shift = funcs[node.index].span.origin.offset - funcs[caller].span.origin.offset
            code += _as_block(program, node, bodies[node.index].copy(), first_locals[node], shift)
        else:
            code.append(node)
    function.code = code
    remove_dead_code(function)
    return function


def _pass_arguments(
    program: Program, function: Function, callees: dict[int, Function]
) -> dict[CodeNode, int]:
    """Gives each call its own copy of the callee's locals, and sets the parameters among them."""
    first_locals: dict[CodeNode, int] = {}
    tree = build_tree(program.context, function)
    for node in tree.nodes:
        if node.op is CALL and node.index in callees:
            first = first_locals[node] = len(function.locals)
            for value_type in callees[node.index].locals:
                function.add_local(value_type)
            sets = [
                local_access(LOCAL_SET, local, function.locals[local], node.source)
                for local in range(first, first + len(node.kids))
            ]
            if node.flags & STACK:
                node.kids = node.kids + sets[::-1]
            else:
                # Next to its argument, a set can sink.
                for each, argument in zip(sets, node.kids, strict=True):
                    each.kids = [argument]
                node.kids = sets
    function.code = flatten(tree)
    discard(tree)
    return first_locals


def _as_block(
    program: Program, call: CodeNode, callee: Function, first_local: int, shift: int
) -> list[CodeNode]:
    """Returns the code that takes the place of a call. It uses up the callee."""
    scope = callee.scope
    code: list[CodeNode] = []
    live = find_live_locals(callee)
    for local in range(callee.param_count, len(callee.locals)):
        value_type = callee.locals[local]
        if live >> local & 1 and value_type.defaultable:
            reset = local_access(LOCAL_SET, first_local + local, value_type, call.source)
            code += [default_value(value_type, call.source), reset]
    opener = CodeNode(BLOCK, call.source, 0, call.pushes, call.type)
    opener.scope = scope
    if len(scope.results) > 1:
        scope.type = program.type_for(Signature((), scope.results))
    for node in callee.code:
        node.source = node.source.copy()
        node.source.start += shift
        node.source.end += shift
        if node.op.imm == Imm.LOCAL:
            node.index += first_local
        elif node.op is RETURN:
            node.op = BR
            node.targets = [scope]
    return [*code, opener, *callee.code]
