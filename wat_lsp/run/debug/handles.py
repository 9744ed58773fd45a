"""The handles by which a client asks for a variable's children, during one stop."""

from collections.abc import Callable
from typing import Final

from wat_lsp.run.debug.records import Refused, Variable

Children = Callable[[slice], list[Variable]]
_MOST_AT_ONCE: Final = 1000  # of a sequence, unless the client asks for a number


class Handles:
    def __init__(self) -> None:
        self._children: list[Children] = []
        self._shown: dict[tuple[int, str], Variable] = {}

    def add(self, children: Children) -> int:
        self._children.append(children)
        return len(self._children)

    def add_sequence(self, positions: range, read: Callable[[int], Variable]) -> int:
        """Adds children that are read only as far as they are shown. The rest is under `…`."""

        def children(page: slice) -> list[Variable]:
            wanted = positions[page]
            shown = wanted[:_MOST_AT_ONCE] if page.stop is None else wanted
            variables = list(map(read, shown))
            if rest := wanted[len(shown) :]:
                more = self.add_sequence(rest, read)
                variables.append(Variable("…", f"{len(rest):,} more", children=more))
            return variables

        return self.add(children)

    def children(self, handle: int, page: slice) -> list[Variable]:
        if not 1 <= handle <= len(self._children):
            raise Refused("the program has moved since this value was shown")
        found = self._children[handle - 1](page)
        self._shown |= {(handle, variable.name): variable for variable in found}
        return found

    def shown(self, handle: int, name: str) -> Variable | None:
        """Returns a child that the client has been given."""
        return self._shown.get((handle, name))
