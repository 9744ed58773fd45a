"""The range that an instruction has written, for watchpoints."""

from wat_lsp.run.debug import layout
from wat_lsp.run.debug.shadow import ShadowCode
from wat_lsp.wasm import ops
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.instructions import State
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.types import I32


def is_watchable(instr: Instr) -> bool:
    """Returns whether an instruction writes a global, or bytes of a memory."""
    op = instr.op
    is_bulk = op.space == Space.MEMORY and op.writes == State.MEMORY and not instr.effect.results
    return op is ops.GLOBAL_SET or op.stores or is_bulk


def report_write(code: ShadowCode, instr: Instr, frame: int, operands: int) -> None:
    """Appends code that follows a watchable instruction, and opens an `if` for watchpoints.

    Inside, it pushes the item's key, the start and the size. The instruction's operands are still
    in the slots from the offset `operands` of the frame in the local `frame`.
    """
    op, types = instr.op, instr.effect.params
    compares = op.stores and len(types) == 3  # `cmpxchg` writes only if it finds what it expects

    def operand(position: int, load: str = "") -> None:
        load = load or ("i64.load32_u" if types[position] is I32 else "i64.load")
        code.get(frame).in_frame(load, operands + layout.SLOT * position)

    if compares:
        found = code.new_local(types[1])
        code.op("local.tee", found)
    code.control("i32.load", layout.HAS_WATCHPOINTS).op("if")
    code.i32(layout.item_key(op is ops.GLOBAL_SET, instr.index))
    if op is ops.GLOBAL_SET:
        code.op("i64.const").op("i64.const", value=1)
        return
    operand(0)
    if not op.stores:
        operand(2)
        return
    code.op("i64.const", value=instr.value).op("i64.add").op("i64.const", value=op.width)
    if compares:
        code.op("i64.const").get(found).op("i64.extend_i32_u" if types[1] is I32 else "nop")
        operand(1, "i64.load" if op.width == 8 else f"i64.load{8 * op.width}_u")
        code.op("i64.eq").op("select")
