"""Moves values between locals and the stack."""

from typing import Final

from wat_lsp.optimizer.node import CodeNode, Function
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.ops import (
    DROP,
    LOCAL_GET,
    LOCAL_SET,
    LOCAL_TEE,
    NOP,
    REF_NULL,
    RETURN,
    TRY,
    TRY_TABLE,
)
from wat_lsp.wasm.types import UNKNOWN

MOST_PENDING: Final = 24


def keep_on_stack(function: Function, only: CodeNode | None = None) -> bool:
    """Leaves a value on the stack from a local.set to a local.get that wants it in that very place.

    The set becomes a tee, which is later removed if nothing else reads the local.
    """
    code = function.code
    latest: dict[int, CodeNode] = {}  # by local: the last write
    # For each open arm, the sets whose value could still lie on the stack. A set's `floor` is
    # the height of the stack under its value.
    arms: list[list[CodeNode]] = [[]]
    changed = False
    for at, node in enumerate(code):
        op = node.op
        pending = arms[-1]
        if op.closes or op.divides:
            pending.clear()
            if op.closes:
                arms.pop()
            continue
        floor = node.height - node.pops
        while pending and pending[-1].floor > floor:
            pending.pop()
        if op.opens:
            arms.append([])
        elif op is LOCAL_GET:
            write = latest.get(node.index)
            if write is not None and write in pending:
                changed = pair_with_read(pending, write, node, code[at + 1]) or changed
        elif op.imm == Imm.LOCAL:
            latest[node.index] = node
            if op is LOCAL_SET and (only is None or node is only):
                node.floor = floor
                pending.append(node)
                if len(pending) > MOST_PENDING:
                    del pending[0]
    return changed


def pair_with_read(pending: list[CodeNode], write: CodeNode, get: CodeNode, user: CodeNode) -> bool:
    """Lets the value that `write` sets or drops serve for `get`, if it lies in the right place."""
    position = pending.index(write)
    mirrored = user.op.mirror
    if get.height == write.floor:
        del pending[position]
        for later in pending[position:]:
            later.floor += 1
    elif get.height == write.floor + 1 and mirrored is not None:
        user.op = mirrored
        del pending[position:]
    else:
        return False
    write.op = NOP if write.op is DROP else LOCAL_TEE
    write.pushes = 1
    write.type = get.type
    get.op = NOP
    return True


def join_sets(function: Function) -> bool:
    """Brings a value and the instruction that takes it together, for passes on trees.

    Either a constant or a read moves down, or a `local.set` or `drop` moves up.
    """
    code = function.code
    catches = any(node.op is TRY or node.op is TRY_TABLE for node in code)
    named_at = [-1] * len(function.locals)
    written_at = [-1] * len(function.locals)
    left_at = -1  # the last instruction that may go on elsewhere in the function
    makers: list[int] = []  # for each value on the stack, where it was pushed alone, or -1
    bases = [0]
    on_top_at = list(range(len(code)))  # by maker: the last place after which its value was on top
    moved: dict[int, list[int]] = {}  # by an instruction's place: those to put after it
    for at, node in enumerate(code[:-1]):
        op = node.op
        place = -1  # where the operand above has gone
        for slot in range(len(makers) - 1, max(len(makers) - node.pops, bases[-1]) - 1, -1):
            source = makers[slot]
            if source < 0 or (place < 0 and on_top_at[source] == source):
                place = -1
                continue
            maker = code[source]
            if _is_unchanged_since(maker, source, written_at):
                place = max(place, on_top_at[source])
                moved.setdefault(place, []).insert(0, source)
                if maker.op is LOCAL_GET:
                    named_at[maker.index] = at
                continue
            place = -1
            if op is DROP or (op is LOCAL_SET and max(named_at[node.index], left_at) < source):
                moved[source] = [at]
        if op.imm == Imm.LOCAL:
            named_at[node.index] = at
            if op is not LOCAL_GET:
                written_at[node.index] = at
        elif node.targets or (catches and op.may_throw):
            left_at = at
        follow_stack(node, at, makers, bases)
        if len(makers) > bases[-1] and makers[-1] >= 0:
            on_top_at[makers[-1]] = at
    if moved:
        away = {source for sources in moved.values() for source in sources}
        function.code = []
        for at, node in enumerate(code):
            if at not in away:
                function.code.append(node)
            if at in moved:
                function.code += [code[source] for source in moved[at]]
    return len(moved) > 0


def _is_unchanged_since(maker: CodeNode, place: int, written_at: list[int]) -> bool:
    """Returns whether the instruction at this place would still give the same value."""
    if maker.op is LOCAL_GET:
        return written_at[maker.index] < place
    return maker.op.is_literal or maker.op is REF_NULL


def follow_stack(node: CodeNode, at: int, makers: list[int], bases: list[int]) -> None:
    """Does to `makers` what a node does to the stack. `bases` is where each open arm's starts."""
    op = node.op
    pushes = node.pushes
    ends_arm = op.closes or op.divides
    height = bases[-1] if ends_arm else max(len(makers) - node.pops, bases[-1])
    while len(makers) > height:  # quicker than deleting a slice, which is mostly empty
        makers.pop()
    if op.opens:
        bases.append(len(makers))
        pushes = len(node.scope.params)
    elif op.closes:
        bases.pop()
        pushes = len(node.scope.results)
    for _ in range(pushes):
        makers.append(at if pushes == 1 and not op.opens and not op.divides else -1)


def abandon_values(function: Function) -> bool:
    """Removes a `drop` when the arm branches away before anything needs the stack below.

    A function gets a final `return` if that spares several.
    """
    code = function.code
    last = code[-1]
    dropping = _find_abandoned(code)
    if len(code) > 1 and not code[-2].op.terminates:
        leave = CodeNode(RETURN, last.source, len(function.scope.results), 0, UNKNOWN)
        leave.height = last.height
        returning = [*code[:-1], leave, last]
        more = _find_abandoned(returning) if sum([node.op is DROP for node in code]) > 1 else []
        if len(more) > len(dropping) + 1:
            function.code, dropping = returning, more
    for node in dropping:
        node.op = NOP
    return len(dropping) > 0


def _find_abandoned(code: list[CodeNode]) -> list[CodeNode]:
    # Going backwards, for each open arm: the lowest height that its rest reaches down to, or
    # -1 if it finishes, and so needs the stack to be exact.
    floors = [-1]
    drops: list[CodeNode] = []
    for node in reversed(code):
        op = node.op
        if op.closes:
            floors.append(-1)
        elif op.divides:
            floors[-1] = -1
        else:
            if op.opens:
                floors.pop()
            floor = node.height - node.pops
            if op is DROP and floors[-1] >= floor:
                drops.append(node)
                floors[-1] = node.height  # the rest takes nothing that is on the stack now
                continue
            floors[-1] = floor if op.terminates else min(floors[-1], floor)
    return drops
