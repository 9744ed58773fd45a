"""The exported functions of a component, which a user can ask to run."""

from wat_lsp.component.analysis import Component
from wat_lsp.component.exports import exported_functions, is_command
from wat_lsp.component.model import FuncShape, Member
from wat_lsp.component.sorts import Sort
from wat_lsp.ide.runnables import Runnable, examples_above
from wat_lsp.wasm.source import NOWHERE


class ComponentRunnables:
    """Answers as Runnables does. A function stands where it is defined, or else its interface."""

    def __init__(self, component: Component, text: str) -> None:
        self._text = text
        fields = {one.item: one for one in component.definitions()}
        reads_arguments = any(
            one.item.sort is Sort.INSTANCE and one.label.startswith("wasi:cli/environment")
            for one in fields.values()
        )
        self._functions: list[Runnable] = []
        self._ranges: dict[str, range] = {}  # of their fields
        for index, (name, func) in enumerate(exported_functions(component.exports).items()):
            placed = component.exports[name.partition("#")[0]] if func.span is NOWHERE else func
            if field := fields.get(placed):
                self._functions.append(_describe(index, name, func, placed, reads_arguments))
                self._ranges[name] = range(field.first.start, field.last.end + 1)

    def all(self) -> list[Runnable]:
        return self._functions

    def at(self, offset: int) -> Runnable | None:
        return next((one for one in self._functions if offset in self._ranges[one.name]), None)

    def named(self, name: str) -> Runnable | None:
        exact = [one for one in self._functions if one.name == name]
        found = exact or [one for one in self._functions if one.name.endswith(f"#{name}")]
        return found[0] if len(found) == 1 else None

    def likeliest(self, offset: int | None) -> Runnable | None:
        """Returns the one at the offset, else WASI's `run`, or the only export."""
        if offset is not None and (found := self.at(offset)):
            return found
        functions = self.all()
        commands = [one for one in functions if one.runs_by_itself]
        return commands[0] if commands else functions[0] if len(functions) == 1 else None

    def examples(self, function: Runnable) -> list[str]:
        return examples_above(self._text, self._ranges[function.name].start)


def _describe(
    index: int, name: str, func: Member, placed: Member, reads_arguments: bool
) -> Runnable:
    shape = func.shape if isinstance(func.shape, FuncShape) else FuncShape((), ())
    return Runnable(
        index,
        name,
        True,
        placed.span.start,
        placed.span.end,
        list(shape.written_params),
        list(shape.written_results),
        reads_command_line=is_command(name) and reads_arguments,
        runs_by_itself=is_command(name),
        takes_buffers=False,
        is_of_component=True,
    )
