"""Turns a call whose result is returned into a tail call, and back."""

from collections.abc import Iterator

from wat_lsp.ide.rewriting.action import REWRITE, Action
from wat_lsp.ide.rewriting.site import Site
from wat_lsp.syntax.code import Code
from wat_lsp.wasm import ops
from wat_lsp.wasm.blocks import openers_around
from wat_lsp.wasm.instructions import OPS
from wat_lsp.wasm.subtyping import all_match


def offer(site: Site) -> Iterator[Action]:
    code, position = site.code, site.position
    if code is None or position is None:
        return
    if code.instrs[position].op is ops.RETURN and position > 0:
        position -= 1
    op = code.instrs[position].op
    if op.calls and op.terminates and not is_in_try(code, position):
        name = op.name.removeprefix("return_")
        edits = [*code.apply_to(position, "return"), code.rename(position, name)]
        yield Action(f"Turn into `{name}` and `return`", edits, REWRITE)
    elif (
        op.calls
        and not op.terminates
        and not site.field.has_mentions()  # which may stand for code after the call
        and f"return_{op.name}" in OPS
        and "tail-call" in site.analysis.options.features
    ):
        yield from _to_tail_call(code, position)


def _to_tail_call(code: Code, position: int) -> Iterator[Action]:
    call = code.instrs[position]
    is_returned = code.instrs[position + 1].op is ops.RETURN
    if not (is_returned or _ends_function(code, position)):
        return
    if not all_match(call.effect.results, code.func.type.signature.results):
        return
    if not is_in_try(code, position):
        name = f"return_{call.op.name}"
        edits = [code.rename(position, name), *(code.unwrap(position + 1) if is_returned else [])]
        yield Action(f"Turn into `{name}`", edits, REWRITE)


def _ends_function(code: Code, position: int) -> bool:
    """Returns whether only the ends of arms come between a position and the function's end."""
    position += 1
    while position < len(code.instrs) and code.instrs[position].op in (ops.END, ops.ELSE):
        is_else = code.instrs[position].op is ops.ELSE
        position = code.closers[code.openers[position]] if is_else else position + 1
    return position == len(code.instrs)


def is_in_try(code: Code, position: int) -> bool:
    """Returns whether a handler is around a call. It would not catch what a tail call throws."""
    around = openers_around(code.instrs, position)
    return any(code.instrs[opener].op in (ops.TRY, ops.TRY_TABLE) for opener in around)
