"""From checked bodies to nodes and back, losing nothing."""

from wat_lsp.optimizer.node import BlockScope, CodeNode, Function
from wat_lsp.wasm.code import Body, Detail, Instr
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.module import Func
from wat_lsp.wasm.ops import IF, LOOP
from wat_lsp.wasm.types import UNKNOWN, Signature


def lift(func: Func, body: Body) -> Function:
    """Returns the nodes of a checked body, which stays as it is."""
    signature = func.type.signature
    scopes = [BlockScope((), signature.results)]
    function = Function(scopes[0], len(signature.params), [*signature.params, *body.locals])
    for index, name in body.local_names.items():
        function.names[index] = name
    for instr in body.instrs:
        op = instr.op
        results = instr.effect.results
        result = results[0] if len(results) == 1 else UNKNOWN
        node = CodeNode(op, instr, len(instr.effect.params), len(results), result)
        node.value = instr.value
        node.hint = instr.hint
        if op.terminates:
            node.pushes = 0
        if op.divides or op.closes:
            node.scope = scopes.pop() if op.closes else scopes[-1]
            node.pops = 0
        if op.has_labels:
            node.targets = [scopes[-1 - depth] for depth in instr.labels()]
        elif op.imm == Imm.SELECT:
            node.value = len(instr.detail.types)
        else:
            node.index = instr.index
        if op.opens:
            _open(node, instr)
            node.scope.depth = len(scopes)
            scopes.append(node.scope)
        function.code.append(node)
    return function


def _open(node: CodeNode, instr: Instr) -> None:
    declared = instr.detail.signature
    node.scope = BlockScope(declared.params, declared.results)
    node.scope.type = instr.type
    node.scope.is_loop = instr.op is LOOP
    node.pops = len(declared.params) + (1 if instr.op is IF else 0)
    node.pushes = len(declared.results)
    node.type = declared.results[0] if node.pushes == 1 else UNKNOWN


def lower(function: Function) -> Body:
    """Returns a body that has yet to be checked."""
    instrs: list[Instr] = []
    depth = 0
    function.scope.depth = 0
    for node in function.code:
        op = node.op
        source = node.source
        instr = Instr(op, source.start, source.end)
        instr.hint = node.hint
        kind = op.imm
        if op.closes:
            depth -= 1
        if op.opens:
            _lower_opener(node, instr, depth)
            depth += 1
            node.scope.depth = depth
        elif kind == Imm.SELECT:
            if node.value:
                instr.detail = Detail()
                instr.detail.types = (node.type,)
        elif kind != Imm.NONE:
            instr.index = node.index
            instr.value = node.value
            if kind == source.op.imm:
                instr.extra = source.extra
                instr.align = source.align
                instr.type = source.type
                instr.detail = source.detail
                if op is not source.op:
                    instr.align = min(source.align, op.natural_align)
            if node.targets:
                instr.relabel([depth - target.depth for target in node.targets])
        instrs.append(instr)
    body = Body(function.locals[function.param_count :], instrs)
    body.local_names = {index: name for index, name in enumerate(function.names) if name}
    return body


def _lower_opener(node: CodeNode, instr: Instr, depth: int) -> None:
    written = node.source.detail
    instr.type = node.scope.type
    instr.detail = Detail()
    instr.detail.label = written.label
    instr.detail.signature = Signature(node.scope.params, node.scope.results)
    if node.targets:
        instr.detail.catches = written.catches
        instr.relabel([depth - target.depth for target in node.targets])
