"""Fits a function's signature to its calls.

Parameters go if they are unused or always the same, and a result if it is always dropped. A
parameter that the function casts gets the type that every call passes.
"""

from dataclasses import dataclass
from functools import partial
from typing import Final

from wat_lsp.optimizer.build import dropped
from wat_lsp.optimizer.cost import node_size
from wat_lsp.optimizer.effects import is_pure
from wat_lsp.optimizer.module_passes.call_sites import (
    NOT_CONSTANT,
    CallSites,
    Survey,
    constant_node,
    merge_sites,
    survey_function,
)
from wat_lsp.optimizer.node import CodeNode, Function, drop, local_access
from wat_lsp.optimizer.packing import numbered_type
from wat_lsp.optimizer.passes.dead_code import remove_dead_code
from wat_lsp.optimizer.passes.initialization import mend_initialization
from wat_lsp.optimizer.passes.references import is_needless_check
from wat_lsp.optimizer.program import Calls, Program
from wat_lsp.optimizer.tree import build_tree, discard, flatten
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.ops import CALL, LOCAL_GET, LOCAL_SET, NOP, RETURN
from wat_lsp.wasm.subtyping import matches
from wat_lsp.wasm.types import Signature, ValType

TRIMMED: Final = "unused parameters and results"


@dataclass
class _Plan:
    """A change to one function's signature."""

    removed: dict[int, CodeNode | None]  # by parameter: the constant that it becomes, if it is used
    sharpened: dict[int, ValType]
    loses_result: bool
    signature: Signature
    saving: int  # in code, as an estimate


def trim_signatures(program: Program) -> bool:
    """Tries each change while the budget lasts, and then makes those that promise a saving."""
    calls = Calls(program)
    free = {
        index: sorted({index, *callers})
        for index, callers in calls.callers.items()
        if callers and index not in calls.pinned and program.kept.isdisjoint([index, *callers])
    }
    changed = False
    plans = _plan(program, free)
    for index in plans:
        involved = free[index]
        if program.can_try(involved):
            # Earlier trials may have changed the calls.
            plan = _plan(program, {index: free.pop(index)}).get(index)
            changed |= plan is not None and _try(program, index, involved, plan)
    if changed:
        plans = _plan(program, {index: free[index] for index in plans if index in free})
    plans = {
        index: plan
        for index, plan in plans.items()
        if index in free and plan.saving + _type_gain(program, index, plan) > 0
    }
    users = {each for index in plans for each in free[index]}
    program.rewrite(users, partial(_rewritten, program, plans), TRIMMED)
    for index, plan in plans.items():
        program.retype(index, plan.signature)
    return changed or len(plans) > 0


def _try(program: Program, index: int, involved: list[int], plan: _Plan) -> bool:
    change = partial(_rewritten, program, {index: plan})
    if not program.try_changes(involved, change, _type_gain(program, index, plan), TRIMMED):
        return False
    program.retype(index, plan.signature)
    return True


def _type_gain(program: Program, index: int, plan: _Plan) -> int:
    old = program.signature(index)
    return program.type_cost(old, index) - program.type_cost(plan.signature, index)


def _plan(program: Program, involved: dict[int, list[int]]) -> dict[int, _Plan]:
    """Returns the changes that are possible, given each function and its callers."""
    everyone = sorted({each for functions in involved.values() for each in functions})
    surveys = program.remember(everyone, survey_function)
    sites: dict[int, CallSites] = {}
    for survey in surveys.values():
        for callee, found in survey[0].items():
            if callee in sites:
                sites[callee] = merge_sites(program, callee, sites[callee], found)
            elif callee in involved:
                sites[callee] = found
    plans = {index: _fit(program, index, surveys[index], sites[index]) for index in sorted(sites)}
    return {
        index: plan
        for index, plan in plans.items()
        if plan.removed or plan.sharpened or plan.loses_result
    }


def _fit(program: Program, index: int, survey: Survey, sites: CallSites) -> _Plan:
    _, live, has_plain_returns = survey
    count, is_dropped, arguments = sites
    old = program.signature(index)
    removed: dict[int, CodeNode | None] = {}
    sharpened: dict[int, ValType] = {}
    saving = 0
    for at, (constant, type_number, is_removable, size) in enumerate(arguments):
        passed = numbered_type(type_number, program.module.types)
        if is_removable and not live >> at & 1:
            removed[at] = None
            saving += size
        elif is_removable and constant != NOT_CONSTANT:
            known = removed[at] = constant_node(constant, passed)
            saving += size - node_size(known) - 1
        elif passed is not old.params[at] and matches(passed, old.params[at]):
            checks = _needless_checks(program, index, at, passed)
            if checks:
                sharpened[at] = passed
                saving += checks
    loses_result = is_dropped and has_plain_returns
    params = [sharpened.get(at, each) for at, each in enumerate(old.params) if at not in removed]
    signature = Signature(tuple(params), () if loses_result else old.results)
    return _Plan(removed, sharpened, loses_result, signature, saving + loses_result * count)


def _needless_checks(program: Program, index: int, param: int, passed: ValType) -> int:
    """Returns the bytes of the casts and null checks that a parameter of this type would spare."""
    callee = program.read(index)
    spared = 0
    for at, node in enumerate(callee.code):
        if node.op.imm == Imm.LOCAL and node.index == param:
            if node.op is not LOCAL_GET:
                return 0
            if is_needless_check(callee.code[at + 1], passed):
                spared += node_size(callee.code[at + 1])
    return spared


def _rewritten(program: Program, plans: dict[int, _Plan], index: int) -> Function:
    """Returns a function with its calls changed to fit the plans, and itself if it has one."""
    function = program.read(index)
    context = program.context
    tree = build_tree(context, function)
    for node in tree.nodes:
        plan = plans.get(node.index) if node.op is CALL else None
        if plan is not None:
            node.kids = [
                dropped(context, kid) if at in plan.removed else kid
                for at, kid in enumerate(node.kids)
                if at not in plan.removed or not is_pure(kid)
            ]
            node.pops = len(plan.signature.params)
            if plan.loses_result:
                node.pushes = 0
                function.code[node.at + 1].op = NOP
    function.code = flatten(tree)
    discard(tree)
    if index in plans:
        _change_params(function, plans[index])
        if plans[index].loses_result:
            _remove_result(function)
    remove_dead_code(function)
    return function


def _change_params(callee: Function, plan: _Plan) -> None:
    """The parameters that go become the first locals."""
    for index, value_type in plan.sharpened.items():
        callee.locals[index] = value_type
    kept = [index for index in range(callee.param_count) if index not in plan.removed]
    order = [*kept, *plan.removed, *range(callee.param_count, len(callee.locals))]
    setup: list[CodeNode] = []
    for index, known in plan.removed.items():
        if known is not None:
            value = known.copy_at(callee.code[0].source)
            setup += [value, local_access(LOCAL_SET, index, callee.locals[index], value.source)]
    callee.code = setup + callee.code
    callee.reorder_locals(order)
    callee.param_count = len(kept)
    mend_initialization(callee)


def _remove_result(callee: Function) -> None:
    code: list[CodeNode] = []
    for node in callee.code:
        if node.op is RETURN or node is callee.code[-1]:
            code.append(drop(node.source))
            node.pops = 0
        code.append(node)
    callee.code = code
    callee.scope.results = ()
