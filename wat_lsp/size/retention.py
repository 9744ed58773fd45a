"""What keeps each item alive, and what would go with it."""

from collections import deque
from functools import partial
from typing import Final

from wat_lsp.optimizer.uses import DeclaredUses, Use, add_code_uses
from wat_lsp.size.dominators import find_dominators
from wat_lsp.size.items import ItemSize
from wat_lsp.system.sharing import map_functions
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import spell_string

_HOST: Final = 0  # the node that uses the exports and whatever else instantiation needs


class Retention:
    def __init__(self, module: Module, items: dict[Use, ItemSize]) -> None:
        self._items = list(items.values())
        self._start = None if module.start is None else items[Space.FUNC, module.start]
        self._uses = _graph(module, list(items))
        self._reached_from = _reach(self._uses, _HOST, {})
        dominators = find_dominators(self._with_dead_items())
        # An item without a keeper is needed by the host, or by several items that are.
        self.keepers = {
            self._item(node): self._item(keeper)
            for node, keeper in dominators.items()
            if keeper != _HOST
        }
        self.retained = {item: item.size for item in self._items}
        for item, keeper in reversed(self.keepers.items()):
            self.retained[keeper] += self.retained[item]
        # The last link of a shortest chain from the host. A dead item has no entry.
        self.reached_by = {
            self._item(node): None if user == _HOST else self._item(user)
            for node, user in self._reached_from.items()
        }

    def chain(self, item: ItemSize) -> list[ItemSize]:
        """Returns a shortest chain of uses that ends at the item, or nothing if it is dead."""
        links: list[ItemSize] = []
        link = item if item in self.reached_by else None
        while link is not None:
            links.append(link)
            link = self.reached_by[link]
        return links[::-1]

    def users(self, item: ItemSize) -> list[ItemSize]:
        node = self._items.index(item) + 1
        users = zip(self._items, self._uses[1:], strict=True)
        return [user for user, used in users if node in used and user is not item]

    def role(self, root: ItemSize) -> str:
        """Says why the first item of a chain is alive."""
        if root.exported_as:
            return f"exported as {spell_string(root.exported_as[0])}"
        return "the start function" if root is self._start else "written at instantiation"

    def _item(self, node: int) -> ItemSize:
        return self._items[node - 1]

    def _with_dead_items(self) -> list[list[int]]:
        """Returns the graph of uses in which unused dead items stand in for exports.

        So dead code has dominators too, among itself.
        """
        live = self._reached_from
        uses = [
            used if node in live or node == _HOST else [one for one in used if one not in live]
            for node, used in enumerate(self._uses)
        ]
        dead = [node for node in range(1, len(uses)) if node not in live]
        used_by_others = {used for node in dead for used in uses[node] if used != node}
        reached: dict[int, int] = {}
        uses[_HOST] = list(uses[_HOST])
        for node in sorted(dead, key=used_by_others.__contains__):
            if node not in reached:
                uses[_HOST].append(node)
                _reach(uses, node, reached)
        return uses


def _graph(module: Module, keys: list[Use]) -> list[list[int]]:
    """Returns what each node uses. The items are the nodes from 1 on."""
    nodes = {key: node for node, key in enumerate(keys, 1)}
    declared = DeclaredUses(module)
    by_code = dict(map_functions(module, partial(_code_uses, module)))
    uses = [declared.roots]
    for space, index in keys:
        uses.append(by_code.get(index, []) if space == Space.FUNC else declared.of(space, index))
    return [[nodes[use] for use in dict.fromkeys(used)] for used in uses]


def _code_uses(module: Module, index: int) -> list[Use]:
    found: list[Use] = []
    add_code_uses(found, module.funcs[index].read_body(checked=False).instrs)
    return list(dict.fromkeys(found))


def _reach(uses: list[list[int]], start: int, reached_from: dict[int, int]) -> dict[int, int]:
    """Searches breadth first, and adds each new node with the one that led to it."""
    pending = deque([start])
    while pending:
        node = pending.popleft()
        for used in uses[node]:
            if used not in reached_from:
                reached_from[used] = node
                pending.append(used)
    return reached_from
