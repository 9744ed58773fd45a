"""Which locals may still be read, and the writes that this makes needless."""

from typing import Final

from wat_lsp.optimizer.node import BlockScope, CodeNode, Function, cancel_write
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.ops import ELSE, IF, LOCAL_GET, TRY_TABLE

# Loops seldom need more than three walks. Past this, all locals count as live in them.
_MOST_WALKS: Final = 8


def remove_dead_sets(function: Function) -> bool:
    dead = find_dead_writes(function)
    for node in dead:
        cancel_write(node)
    return len(dead) > 0


def find_dead_writes(function: Function) -> list[CodeNode]:
    find_live_locals(function)
    return [
        node
        for node in function.code
        if node.op.imm == Imm.LOCAL
        and node.op is not LOCAL_GET
        and not node.live_after >> node.index & 1
    ]


def find_live_locals(function: Function) -> int:
    """Returns the mask of the locals live at entry, and sets each node's `live_after`."""
    handlers_of: dict[BlockScope, list[BlockScope]] = {}
    for node in function.code:
        if node.op.opens:
            node.scope.live = 0
            if node.op is TRY_TABLE:
                handlers_of[node.scope] = node.targets
    for _ in range(_MOST_WALKS):
        live = _walk(function.code, handlers_of)
        if live >= 0:
            return live
    for node in function.code:
        if node.op.opens:
            node.scope.live = (1 << len(function.locals)) - 1
    return _walk(function.code, handlers_of)


def _walk(code: list[CodeNode], handlers_of: dict[BlockScope, list[BlockScope]]) -> int:
    """Goes through the code backwards. Returns -1 if what a loop needs has grown."""
    live = 0
    handled = 0  # live in the handlers around the current place, and so at every step
    afters: list[int] = []  # for each open construct: live after it,
    others: list[int] = []  # live at the start of its later arms, or -1 if it has none,
    outer_handled: list[int] = []
    stable = True
    for node in reversed(code):
        op = node.op
        node.live_after = live | handled if handled else live
        if op.imm == Imm.LOCAL:
            if op is LOCAL_GET:
                live |= 1 << node.index
            else:
                live &= ~(1 << node.index)
        elif op.closes:
            afters.append(live)
            others.append(-1)
            outer_handled.append(handled)
            if not node.scope.is_loop:
                node.scope.live = live
            if handlers_of and node.scope in handlers_of:
                for target in handlers_of[node.scope]:
                    handled |= target.live
        elif op.divides:
            others[-1] = live if others[-1] < 0 else others[-1] | live
            if op is not ELSE:
                handled |= live
            live = afters[-1]
        elif op.opens:
            after = afters.pop()
            other = others.pop()
            live |= handled | (other if other >= 0 else after if op is IF else 0)
            handled = outer_handled.pop()
            if node.scope.is_loop and live & ~node.scope.live:
                node.scope.live |= live
                stable = False
        else:
            if op.terminates:
                live = 0
            for target in node.targets:
                live |= target.live
    return live if stable else -1
