"""The MIR dump of one function."""

from wat_lsp.mir.build import build_graph
from wat_lsp.mir.flow import put_in_order
from wat_lsp.mir.graph import Graph, MirNode
from wat_lsp.mir.locals import UNLIMITED
from wat_lsp.mir.optimize import optimize_graph
from wat_lsp.mir.remarks import Remarks, explain_block
from wat_lsp.wasm.code import Body
from wat_lsp.wasm.listing import Listing
from wat_lsp.wasm.module import Module


def dump_function(
    module: Module,
    index: int,
    body: Body,
    optimize: bool = False,
    explain: bool = False,
    skipped: frozenset[str] | None = None,
) -> Listing:
    """Returns a function's dump.

    `body` must have been checked without errors. `explain` adds comments to the lines.
    """
    listing = Listing()
    listing.add(f";; {heading(module, index)}", module.funcs[index].span)
    graph = make_graph(module, index, body, optimize, UNLIMITED, skipped)
    listing.extend(dump_blocks(graph, body, explain, "  "))
    graph.discard()
    return listing


def heading(module: Module, index: int) -> str:
    func = module.funcs[index]
    return f"func {func.spell(index)} {func.type.signature.clauses()}".rstrip()


def dump_blocks(graph: Graph, body: Body, explain: bool = False, margin: str = "") -> Listing:
    return list_blocks(graph, put_in_order(graph), body, explain, margin)


def list_blocks(graph: Graph, depths: list[int], body: Body, explain: bool, margin: str) -> Listing:
    """Lists a graph that is in order and numbered. `depths` are its blocks' loop depths."""
    listing = Listing()
    node_margin = margin + "  "
    remarks = Remarks(body) if explain else None
    for position, block in enumerate(graph.blocks):
        comment = f"  ;; {explain_block(block, depths[position])}" if explain else ""
        listing.add(f"{margin}Block{block.index}:{comment}", block.span)
        for node in block.definitions():
            listing.add(node_margin + spell_node(node, remarks), node.span)
    return listing


def make_graph(
    module: Module,
    index: int,
    body: Body,
    optimize: bool,
    budget: int = UNLIMITED,
    skipped: frozenset[str] | None = None,
) -> Graph:
    graph = build_graph(module, module.funcs[index], body, budget)
    if optimize:
        optimize_graph(graph, skipped or frozenset())
    return graph


def spell_node(node: MirNode, remarks: Remarks | None = None) -> str:
    """Returns the line of a definition, of whatever kind."""
    words = [f"{node.id} = {node.type}.{node.name}"]
    extras = node.extras()
    if extras:
        words.append(extras)
    for operand in node.operands:
        words.append(str(operand.id))
    remark = "" if remarks is None else remarks.explain(node)
    if remark:
        words.append(" ;; " + remark)
    return " ".join(words)
