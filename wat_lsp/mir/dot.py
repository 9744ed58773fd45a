"""Control-flow graphs in Graphviz's dot language."""

import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Final

from wat_lsp.diagnostics.wording import count
from wat_lsp.mir.dump import make_graph, spell_node
from wat_lsp.mir.flow import Loops, put_in_order
from wat_lsp.mir.graph import Block, Graph
from wat_lsp.mir.remarks import Remarks
from wat_lsp.wasm.code import Body
from wat_lsp.wasm.listing import Listing
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.source import Span

_LINE_WIDTH: Final = 100
_EXPLAINED_WIDTH: Final = 72  # so that a block fits half of an editor's window
_PALEST: Final = 16  # of 255, the opacity of a block that has run
_DARKEST: Final = 112
_CASES_PER_EDGE: Final = 4  # the block's own text lists them all


@dataclass(frozen=True)
class GraphOptions:
    skipped: frozenset[str] = frozenset()  # passes
    explain: bool = False
    collapsed: frozenset[str] = frozenset()  # loops to draw as one node, by their headers' names
    counts: Mapping[int, int] | None = None  # of a profile, by the offset of a run's start


class GraphListing(Listing):
    """Each block is one line, mapped to the source of its first node."""

    def __init__(self) -> None:
        super().__init__()
        self.other_spans: list[tuple[int, Span]] = []  # a block's line, and each further node's


def graph_functions(
    functions: Sequence[tuple[Module, int, Body]],
    optimize: bool,
    options: GraphOptions | None = None,
) -> GraphListing:
    """Returns one digraph, so that it makes one picture.

    Each loop gets a cluster, and so does each function if there are several.
    """
    options = options or GraphOptions()
    listing = GraphListing()
    listing.add("digraph MIR {")
    # Graphviz knows Courier's widths even where it has no fonts to measure, as in a browser.
    # Without `newrank`, it ranks each cluster by itself, and may turn a loop upside down.
    listing.add('  graph [labelloc=t, newrank=true, fontname="Courier"];')
    listing.add('  node [shape=box, fontname="Courier"];')
    listing.add('  edge [fontname="Courier"];')
    for number, (module, index, body) in enumerate(functions):
        graph = make_graph(module, index, body, optimize, skipped=options.skipped)
        put_in_order(graph)
        func = module.funcs[index]
        prefix = f"F{number}_" if len(functions) > 1 else ""
        if prefix:
            listing.add(f"subgraph cluster_F{number} {{", func.span)
        listing.add(f'  label="func {_escape(func.spell(index))}";', func.span)
        counts = _block_counts(graph, func.span.origin.offset, options.counts or {})
        _Drawing(graph, body, prefix, options, counts, listing).draw()
        graph.discard()
        if prefix:
            listing.add("}", func.span)
    listing.add("}")
    return listing


class _Drawing:
    """The nodes, clusters and edges of one function."""

    def __init__(
        self,
        graph: Graph,
        body: Body,
        prefix: str,
        options: GraphOptions,
        counts: Mapping[int, int],
        listing: GraphListing,
    ) -> None:
        self._blocks = blocks = graph.blocks
        self._prefix = prefix
        self._listing = listing
        remarks = Remarks(body) if options.explain else None
        self._counts = counts
        self._hottest = max(counts.values(), default=0)
        self._labels = [_label(block, counts.get(block.index), remarks) for block in blocks]
        loops = Loops(graph)
        # A loop goes by its header's index, and the function by 0. A header precedes its members.
        self._members: dict[int, list[int]] = {0: []}
        self._shown_as = list(range(len(blocks)))  # a block, or the collapsed loop that holds it
        self._collapsed: set[int] = set()
        for index, loop in enumerate(loops.innermost):
            is_header = loop == index > 0
            outer = loops.tree.parents[index] if is_header else loop
            if self._shown_as[outer] in self._collapsed:
                self._shown_as[index] = self._shown_as[outer]
                continue
            self._members[outer].append(index)
            if is_header and self._name(index) in options.collapsed:
                self._collapsed.add(index)
            elif is_header:
                self._members[index] = []

    def draw(self) -> None:
        lines = self._add_nodes()
        for block in self._blocks:
            line = lines[self._shown_as[block.index]]
            self._listing.other_spans += [(line, node.span) for node in block.definitions()]
        drawn: set[str] = set()
        for block in self._blocks:
            for edge in self._edges(block):
                if edge not in drawn:
                    drawn.add(edge)
                    self._listing.add(edge, block.branch.span)

    def _add_nodes(self) -> dict[int, int]:
        """Returns the line of each block that is drawn."""
        listing, sizes = self._listing, Counter(self._shown_as)
        lines: dict[int, int] = {}
        pending = self._members[0][::-1]
        while pending:
            index = pending.pop()
            if index < 0:
                listing.add("  }")
                continue
            block, name = self._blocks[index], self._name(index)
            span = (block.nodes[0] if block.nodes else block.branch).span
            attributes = f'label="{self._labels[index]}"{self._shade(index)}'
            if index in self._collapsed:
                size = count(sizes[index], "block")
                attributes = f'label="+ loop at Block{index}: {size}", shape=box3d, class=collapsed'
            elif index and index in self._members:
                style = 'label="- loop"; labeljust=l; style=rounded; class=loop;'
                listing.add(f"  subgraph cluster_{name} {{ {style}", span)
                pending += [-1, *self._members[index][::-1]]
            lines[index] = len(listing.lines)
            listing.add(f"  {name} [{attributes}];", span)
        return lines

    def _shade(self, index: int) -> str:
        """Returns the attributes that tint a block by its count. The background shows through."""
        if not self._counts.get(index):
            return ""
        opacity = round(_PALEST + (_DARKEST - _PALEST) * self._counts[index] / self._hottest)
        return f', style=filled, fillcolor="#ff6000{opacity:02x}", class=ran'

    def _edges(self, block: Block) -> list[str]:
        source = self._shown_as[block.index]
        cases: dict[int, list[str]] = {}
        for label, target in zip(block.branch.labels, block.branch.targets, strict=True):
            cases.setdefault(self._shown_as[target.index], []).append(label)
        edges = []
        for index, labels in cases.items():
            if len(labels) > _CASES_PER_EDGE:
                labels[_CASES_PER_EDGE - 1 : -1] = ["..."]
            is_hidden = source in self._collapsed
            attributes = [f'label="{", ".join(labels)}"'] if labels[0] and not is_hidden else []
            if index <= block.index:
                attributes.append("style=dashed")
            suffix = f" [{', '.join(attributes)}]" if attributes else ""
            if not (is_hidden and index == source):
                edges.append(f"  {self._name(source)} -> {self._name(index)}{suffix};")
        return edges

    def _name(self, index: int) -> str:
        return f"{self._prefix}Block{index}"


def _block_counts(graph: Graph, origin: int, counts: Mapping[int, int]) -> dict[int, int]:
    """Returns how often each block ran, by its index. One that has no instruction has no count."""
    starts = {block.index: origin + block.witness for block in graph.blocks if block.witness >= 0}
    return {index: counts[start] for index, start in starts.items() if start in counts}


def _label(block: Block, times: int | None, remarks: Remarks | None) -> str:
    ran = "" if times is None else f" ran {times:,} time{'' if times == 1 else 's'}"
    lines = [f"Block{block.index}:{ran}"]
    width = _LINE_WIDTH if remarks is None else _EXPLAINED_WIDTH
    for node in block.definitions():
        line = spell_node(node, remarks)
        if len(line) <= width:
            lines.append(line)
            continue
        code, _, remark = line.partition("  ;; ")
        for part in [code, f"  ;; {remark}"] if remark else [code]:
            lines += textwrap.wrap(part, width, subsequent_indent="  ", break_on_hyphens=False)
    return "".join([_escape(line) + "\\l" for line in lines])


def _escape(text: str) -> str:
    """Escapes the backslash sequences and character entities that Graphviz reads in a label."""
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
