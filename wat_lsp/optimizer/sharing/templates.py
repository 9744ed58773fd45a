"""What the passes that share code have in common."""

from wat_lsp.optimizer.node import CodeNode, local_access
from wat_lsp.optimizer.sharing.shapes import Form, Shapes
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.ops import CALL, LOCAL_GET
from wat_lsp.wasm.types import UNKNOWN, Signature


class Variation:
    """The constants in which stretches of one shape differ, and so have to be passed."""

    def __init__(self, shapes: Shapes, sites: list[int], length: int) -> None:
        self.offsets: list[int] = []  # for each argument, where it is first used
        self.arguments: dict[int, int] = {}  # by offset
        known: dict[tuple[Form, ...], int] = {}
        for at in range(length):
            first = shapes.forms[sites[0] + at]
            if first.is_constant:
                values = tuple([shapes.forms[site + at] for site in sites])
                if values.count(first) == len(values):
                    continue
                if values not in known:
                    known[values] = len(self.offsets)
                    self.offsets.append(at)
                self.arguments[at] = known[values]

    def in_function(self, at: int, node: CodeNode, first_param: int) -> CodeNode:
        """Returns a copy of the first site's node, or the read of the parameter in its place."""
        if at in self.arguments:
            index = first_param + self.arguments[at]
            return local_access(LOCAL_GET, index, node.type, node.source)
        return node.copy()


def call_to(index: int, signature: Signature, source: Instr) -> CodeNode:
    results = signature.results
    result = results[0] if len(results) == 1 else UNKNOWN
    node = CodeNode(CALL, source, len(signature.params), len(results), result)
    node.index = index
    return node
