"""Makes globals of the long constants that recur, or reads them from a global that has them."""

from collections import Counter
from itertools import chain
from typing import Final

from wat_lsp.optimizer.cost import SHORT_INDICES, node_size
from wat_lsp.optimizer.module_passes.globals import DECLARATION, GLOBALS, SECTION
from wat_lsp.optimizer.module_passes.renumber import Renumbered
from wat_lsp.optimizer.node import CodeNode, constant
from wat_lsp.optimizer.packing import keyed_literal, literal_key
from wat_lsp.optimizer.run import add_saving
from wat_lsp.wasm.code import Instr, sole_literal
from wat_lsp.wasm.module import Global
from wat_lsp.wasm.ops import END

_SHORTEST: Final = 4  # bytes; to spare just one at each use costs too much after gzip
_READ: Final = 2  # the bytes of a `global.get`


def pool_in_globals(renumbered: Renumbered) -> None:
    items = renumbered.module.globals
    codes = [code for code in renumbered.functions if code not in renumbered.kept]
    counts = Counter(chain.from_iterable(code.long_literals for code in codes))
    for index, item in enumerate(items[:SHORT_INDICES]):
        held = None if item.mutable else sole_literal(item.init)
        key = literal_key(held) if held else -1
        if key in counts and node_size(_node(key)) > _READ:
            renumbered.pooled[key] = index
            saved = counts.pop(key) * (node_size(_node(key)) - _READ)
            add_saving(renumbered.savings, GLOBALS, saved)
    sizes = {key: node_size(_node(key)) for key, count in counts.items() if count > 1}
    sizes = {key: size for key, size in sizes.items() if size >= _SHORTEST}
    gains = {key: counts[key] * (size - _READ) - size - DECLARATION for key, size in sizes.items()}
    chosen = sorted([key for key in gains if gains[key] > 0], key=lambda key: -gains[key])
    chosen = chosen[: max(SHORT_INDICES - len(items), 0)]
    has_section = any(not item.imported for item in items)
    if sum(gains[key] for key in chosen) <= (1 if has_section else SECTION):
        return
    for key in chosen:
        literal = _node(key)
        renumbered.pooled[key] = len(items)
        items.append(Global(literal.type))
        items[-1].init = [literal.source, Instr(END)]
        add_saving(renumbered.savings, GLOBALS, counts[key] * (sizes[key] - _READ))


def _node(key: int) -> CodeNode:
    literal = keyed_literal(key)
    return constant(literal.op, literal.value, literal)
