"""Removes nops and the code that cannot be reached.

This follows every other change, so all passes can rely on what it leaves: nothing follows a
terminating instruction in its arm, and heights, depths and uses are true.
"""

from mypy_extensions import i64

from wat_lsp.optimizer.node import CodeNode, Function
from wat_lsp.wasm.ops import IF, NOP, UNREACHABLE
from wat_lsp.wasm.types import UNKNOWN


def remove_dead_code(function: Function) -> bool:
    code = function.code
    kept: list[CodeNode] = []
    start: i64 = 0  # of the nodes that stay, and are not yet in `kept`; mostly that is all of them
    end: i64 = 0
    function.scope.uses = 0
    scopes = [function.scope]
    bases = [0]  # for each open construct, the height of the stack around it
    finishes = [False]  # and whether a way to its end is known, apart from branches
    lacks_else = [False]
    height: i64 = 0
    dead = False
    skipped = 0  # the depth of the constructs that were opened in dead code
    for node in code:
        op = node.op
        end += 1
        if op is NOP or (dead and (skipped > 0 or not (op.closes or op.divides))):
            skipped += op.nesting
            if start < end - 1:
                kept += code[start : end - 1]
            start = end
            continue
        node.height = height
        for target in node.targets:
            target.uses += 1
        scope = node.scope
        if op.opens:
            scope.uses = 0
            scope.depth = len(bases)
            scopes.append(scope)
            bases.append(height - node.pops)
            finishes.append(False)
            lacks_else.append(op is IF)
            height = len(scope.params)
        elif op.divides:
            finishes[-1] = finishes[-1] or not dead
            lacks_else[-1] = False
            height = node.pushes
            dead = False
        elif op.closes:
            height = bases.pop() + len(scope.results)
            scopes.pop()
            earlier_arm = finishes.pop()
            if lacks_else.pop() or earlier_arm or (scope.uses and not scope.is_loop):
                dead = False
            if dead and scopes and (height or scopes[-1].results):
                # Validation does not know that the construct never finishes.
                kept += code[start:end]
                start = end
                kept.append(CodeNode(UNREACHABLE, node.source, 0, 0, UNKNOWN))
                kept[-1].height = height
        else:
            height += node.pushes - node.pops
            dead = op.terminates
    if start:
        function.code = kept + code[start:]
    return len(function.code) != len(code)
