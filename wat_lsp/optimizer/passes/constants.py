"""Writes long constants in fewer bytes. This comes late, since it hides their values."""

import math
from typing import Final

from wat_lsp.optimizer.cost import node_size
from wat_lsp.optimizer.node import CodeNode, Function, constant, local_access, operator
from wat_lsp.optimizer.operators import EXTEND_U, SHL, integer_op, is_integer
from wat_lsp.wasm.evaluate import fold
from wat_lsp.wasm.evaluate_float import FLOAT_FORMATS
from wat_lsp.wasm.evaluate_integer import signed
from wat_lsp.wasm.instructions import OPS, Op
from wat_lsp.wasm.ops import (
    F32_CONST,
    F64_CONST,
    I32_CONST,
    I64_CONST,
    LOCAL_GET,
    LOCAL_SET,
    V128_CONST,
)

_FROM_INTEGER: Final = {F32_CONST: OPS["f32.convert_i32_s"], F64_CONST: OPS["f64.convert_i32_s"]}
_RECIPROCALS: Final = {
    OPS[f"{each}.{one}"]: OPS[f"{each}.{other}"]
    for each in ("f32", "f64")
    for one, other in (("mul", "div"), ("div", "mul"))
}
_LARGEST_DIVISOR: Final = 4096  # the last power of two that is shorter than an f32
_LONGEST_REPEATED: Final = 4  # bytes
_DEMOTE: Final = OPS["f32.demote_f64"]
_PROMOTE: Final = OPS["f64.promote_f32"]
_SPLATS: Final = [
    (8, OPS["i8x16.splat"]),
    (16, OPS["i16x8.splat"]),
    (32, OPS["i32x4.splat"]),
    (64, OPS["i64x2.splat"]),
]


def pool_constants(function: Function) -> bool:
    """Puts a long constant that is used often in a local."""
    users: dict[tuple[Op, int], list[CodeNode]] = {}
    for node in function.code:
        if node.op.is_literal and not is_best_repeated(node):
            users.setdefault((node.op, node.value), []).append(node)
    declared = set(function.locals[function.param_count :])
    setup: list[CodeNode] = []
    changed = False
    for nodes in users.values():
        first = nodes[0]
        size = shortest_size(first)
        cost = (size + 2 if first.value else 0) + (0 if first.type in declared else 2)
        if len(nodes) * (size - 2) <= cost or len(function.locals) > 0x7F:
            continue
        declared.add(first.type)
        index = function.add_local(first.type)
        if first.value:
            setup += [first.copy(), local_access(LOCAL_SET, index, first.type, first.source)]
        for node in nodes:
            node.become(local_access(LOCAL_GET, index, node.type, node.source))
        changed = True
    function.code = setup + function.code
    return changed


def is_best_repeated(node: CodeNode) -> bool:
    """Returns whether a node is an integer for which a local would spare little.

    Code that keeps such constants is more alike, so more of it is shared and gzip packs it better.
    """
    return is_integer(node) and node_size(node) <= _LONGEST_REPEATED


def shorten_constants(function: Function) -> bool:
    code: list[CodeNode] = []
    for at, node in enumerate(function.code):
        if node.op.is_literal and node_size(node) > 4:
            _invert_fraction(node, function.code[at + 1])
            code += shortest_form(node)
        else:
            code.append(node)
    changed = len(code) > len(function.code)
    function.code = code
    return changed


def _invert_fraction(node: CodeNode, user: CodeNode) -> None:
    """Makes `x / 4` of `x * 0.25`. With a power of two, that is exact."""
    if node.op not in _FROM_INTEGER or user.op not in _RECIPROCALS:
        return
    number = abs(_number(node))
    if 0 < number < 1 and math.frexp(number)[0] == 0.5 and number * _LARGEST_DIVISOR >= 1:
        inverse = fold(_FROM_INTEGER[node.op], [int(1 / _number(node)) % (1 << 32)])
        assert inverse is not None
        node.value = inverse
        user.op = _RECIPROCALS[user.op]


def _number(node: CodeNode) -> float:
    return FLOAT_FORMATS["f64" if node.op is F64_CONST else "f32"].decode(node.value)


def shortest_size(node: CodeNode) -> int:
    return sum([node_size(each) for each in shortest_form(node)])


def shortest_form(node: CodeNode) -> list[CodeNode]:
    """Returns the shortest code that is known to give exactly the bits of a constant."""
    best = [node]
    for form in _other_forms(node):
        if sum([node_size(each) for each in form]) < sum([node_size(each) for each in best]):
            best = form
    return best


def _other_forms(node: CodeNode) -> list[list[CodeNode]]:
    value = node.value
    if node.op is V128_CONST:
        return [
            _converted(node, splat, I64_CONST if bits == 64 else I32_CONST, value % (1 << bits))
            for bits, splat in _SPLATS
            if value == value % (1 << bits) * ((1 << 128) // ((1 << bits) - 1))
        ]
    forms: list[list[CodeNode]] = []
    if is_integer(node):
        width = 64 if node.op is I64_CONST else 32
        zeros = (value & -value).bit_length() - 1
        if zeros > 0:
            parts = [signed(value, width) >> zeros & (1 << width) - 1, zeros]
            shift = operator(integer_op(SHL, width), node.source)
            forms.append([*[constant(node.op, part, node.source) for part in parts], shift])
        if width == 64 and not value >> 32:
            forms.append(_converted(node, EXTEND_U, I32_CONST, value))
        return forms
    is_double = node.op is F64_CONST
    number = _number(node)
    if abs(number) < 1 << 31 and fold(_FROM_INTEGER[node.op], [int(number) % (1 << 32)]) == value:
        forms.append(_converted(node, _FROM_INTEGER[node.op], I32_CONST, int(number) % (1 << 32)))
    single = fold(_DEMOTE, [value]) if is_double else None
    if single is not None and fold(_PROMOTE, [single]) == value:
        forms.append(_converted(node, _PROMOTE, F32_CONST, single))
    return forms


def _converted(node: CodeNode, conversion: Op, op: Op, value: int) -> list[CodeNode]:
    return [constant(op, value, node.source), operator(conversion, node.source)]
