"""Applies a rule of the passes at one place. The rules themselves are all in `passes/`."""

from collections.abc import Callable
from typing import Final, NamedTuple

from wat_lsp.optimizer.node import CodeNode, Function
from wat_lsp.optimizer.passes.blocks import simplify_blocks
from wat_lsp.optimizer.passes.branches import find_exits, remove_unused_labels, shorten_branch
from wat_lsp.optimizer.passes.constants import shortest_form
from wat_lsp.optimizer.passes.ifs import simplify_if
from wat_lsp.optimizer.passes.jumps import prefer_branches, simplify_jumps
from wat_lsp.optimizer.passes.peephole import simplify_expressions
from wat_lsp.optimizer.passes.propagate import skip_write
from wat_lsp.optimizer.passes.sink import sink_sets
from wat_lsp.optimizer.passes.stack import keep_on_stack
from wat_lsp.optimizer.passes.tails import merge_tails
from wat_lsp.optimizer.passes.unused_values import shorten_drop
from wat_lsp.optimizer.rewrites.bench import Bench
from wat_lsp.optimizer.rewrites.record import Rule
from wat_lsp.optimizer.tree import CodeTree, flatten
from wat_lsp.wasm import ops
from wat_lsp.wasm.instructions import OPS, Imm, Op

# If it returns False it has changed nothing. Otherwise `bench.function` has the new code.
Apply = Callable[[Bench, CodeNode], bool]


class Application(NamedTuple):
    fits: frozenset[Op]
    apply: Apply
    moves_control: bool = False  # and so needs the whole function, with no dead code in it


def _on_tree(change: Apply) -> Apply:
    def apply(bench: Bench, node: CodeNode) -> bool:
        if not change(bench, node):
            return False
        bench.function.code = flatten(bench.tree)
        return True

    return apply


def _focused(run_pass: Callable[[CodeTree], bool]) -> Apply:
    return _on_tree(lambda bench, node: run_pass(bench.focus(node)))


def _among(*fitting: Op) -> frozenset[Op]:
    return frozenset(fitting)


def _where(fits: Callable[[Op], bool]) -> frozenset[Op]:
    return frozenset(filter(fits, OPS.values()))


def _skip_write(bench: Bench, node: CodeNode) -> bool:
    is_set = node.op is ops.LOCAL_SET
    skip_write(bench.context, node)
    if is_set:
        shorten_drop(bench.context, node)
    return True


def _unwrap(bench: Bench, node: CodeNode) -> bool:
    if node is bench.tree.root:
        return False
    ends = Function(bench.function.scope, 0, [])
    ends.code = [node, *node.scope.marks]
    return remove_unused_labels(ends)


def _shorten_branch(bench: Bench, node: CodeNode) -> bool:
    find_exits(bench.function)
    return shorten_branch(bench.function, node, bench.function.code[node.at + 1])


def _shorten_constant(bench: Bench, node: CodeNode) -> bool:
    form = shortest_form(node)
    bench.function.code[node.at : node.at + 1] = form
    return len(form) > 1


def simplify_with_user(bench: Bench, node: CodeNode, user: CodeNode) -> None:
    """Simplifies an expression and then its user, which may become simpler only through it."""
    tree = bench.focus(node)
    tree.nodes.append(user)
    simplify_expressions(tree)
    bench.function.code = flatten(bench.tree)


_WRITES: Final = _among(ops.LOCAL_SET, ops.LOCAL_TEE)
_OPENERS: Final = _where(lambda op: op.opens)
APPLICATIONS: Final = {
    Rule.LABEL: Application(_among(ops.BLOCK, ops.LOOP), _unwrap, True),
    Rule.BRANCH: Application(_among(ops.BR, ops.BR_IF, ops.RETURN), _shorten_branch, True),
    Rule.DEAD_WRITE: Application(_WRITES, _on_tree(_skip_write)),
    Rule.NEEDLESS_WRITE: Application(_WRITES, _on_tree(_skip_write)),
    Rule.UNUSED_VALUE: Application(
        _among(ops.DROP), _on_tree(lambda bench, node: shorten_drop(bench.context, node))
    ),
    Rule.EXPRESSION: Application(
        _where(lambda op: op.imm != Imm.LOCAL and not op.is_literal), _focused(simplify_expressions)
    ),
    Rule.BLOCK: Application(_OPENERS, _focused(simplify_blocks), True),
    Rule.JUMP: Application(_OPENERS | {ops.BR_IF, ops.BR_TABLE}, _focused(simplify_jumps), True),
    Rule.TAIL: Application(_among(ops.IF), _focused(merge_tails), True),
    Rule.IF: Application(
        _among(ops.IF), _on_tree(lambda bench, node: simplify_if(bench.tree, node)), True
    ),
    Rule.TEE: Application(
        _among(ops.LOCAL_SET), _on_tree(lambda bench, node: sink_sets(bench.tree, node))
    ),
    Rule.BR_IF: Application(_among(ops.IF), _focused(prefer_branches), True),
    Rule.STACK: Application(
        _among(ops.LOCAL_SET), lambda bench, node: keep_on_stack(bench.function, node)
    ),
    Rule.CONSTANT: Application(_where(lambda op: op.is_literal), _shorten_constant),
}
