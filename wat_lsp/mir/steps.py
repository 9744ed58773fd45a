"""A function's dump after each pass, with ids that stay the same from one to the next."""

from wat_lsp.mir.build import build_graph
from wat_lsp.mir.dump import dump_blocks, list_blocks
from wat_lsp.mir.flow import put_in_order
from wat_lsp.mir.graph import Block, Graph, MirNode
from wat_lsp.mir.optimize import optimize_graph
from wat_lsp.wasm.code import Body
from wat_lsp.wasm.listing import Listing
from wat_lsp.wasm.module import Module


def dump_steps(
    module: Module, index: int, body: Body, skipped: frozenset[str], explain: bool
) -> list[tuple[str, Listing]]:
    """Returns the blocks as built, and then as each pass left them, with the pass's name."""
    graph = build_graph(module, module.funcs[index], body)
    numbers = _StableNumbers()
    steps = [("", numbers.dump(graph, body, explain))]
    optimize_graph(
        graph, skipped, lambda name: steps.append((name, numbers.dump(graph, body, explain)))
    )
    steps.append(("renumber", dump_blocks(graph, body, explain, "  ")))
    graph.discard()
    return steps


class _StableNumbers:
    def __init__(self) -> None:
        self._blocks: dict[Block, int] = {}
        self._nodes: dict[MirNode, int] = {}

    def dump(self, graph: Graph, body: Body, explain: bool) -> Listing:
        """Leaves the graph as it was, since the order of its blocks and edges steers the passes."""
        blocks = list(graph.blocks)
        edges = [list(block.predecessors) for block in blocks]
        ids = [(node, node.id) for block in blocks for node in block.definitions()]
        depths = put_in_order(graph)
        for block in graph.blocks:
            block.index = self._blocks.setdefault(block, len(self._blocks))
            for node in block.definitions():
                node.id = self._nodes.setdefault(node, len(self._nodes))
        for block in blocks:
            _order_edges(block, sorted(block.predecessors, key=lambda edge: edge.index))
        listing = list_blocks(graph, depths, body, explain, "  ")

        graph.set_blocks(blocks)
        for block, predecessors in zip(blocks, edges, strict=True):
            _order_edges(block, predecessors)
        for node, number in ids:
            node.id = number
        return listing


def _order_edges(block: Block, predecessors: list[Block]) -> None:
    positions = {edge: position for position, edge in enumerate(block.predecessors)}
    block.keep_predecessors([positions[edge] for edge in predecessors])
