"""The function that a user names, and the arguments that they give it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from wat_lsp.diagnostics.suggest import did_you_mean, near_names
from wat_lsp.diagnostics.wording import count, ordinal, quote
from wat_lsp.run.records import START, CannotRun, Request
from wat_lsp.run.values import WasmValue, group_literals, parse_value, spell_value
from wat_lsp.wasm.module import Func, Module
from wat_lsp.wasm.spaces import IndexSpace, Space
from wat_lsp.wasm.spelling import spell_id

_MOST_LISTED: Final = 8


@dataclass(frozen=True)
class Entry:
    """The call that a run makes. Without a function, instantiating is all there is to do."""

    spelled: str
    function: int | None
    arguments: list[WasmValue]


def find_entry(module: Module, request: Request) -> Entry:
    """Returns the call that a request asks for. Raises CannotRun."""
    for memory in [one.memory for one in request.writes] + [one.memory for one in request.reads]:
        find_memory(module, memory)
    name, exports = request.invoke, exported_functions(module)
    if name is None and START not in exports:
        if module.start is None:
            advice = (
                f"name a function with {request.option_names.invoke}{list_exports(list(exports))}"
            )
            raise CannotRun(f"there is no `{START}`, so {advice}")
        return Entry("start", None, [])
    name = START if name is None else name
    index = find_function(module, name)
    func = module.funcs[index]
    if index == exports.get(START) and not func.type.signature.params:
        return Entry(" ".join([name, *request.args]), index, [])
    arguments = _read_arguments(func, name, group_literals(request.args))
    return Entry(f"{name}({', '.join(map(spell_value, arguments))})", index, arguments)


def exported_functions(module: Module) -> dict[str, int]:
    return {export.name: export.index for export in module.exports if export.space == Space.FUNC}


def find_function(module: Module, name: str) -> int:
    """Returns the index that an export, a `$name`, a number or a bare name means, in that order.

    Raises CannotRun.
    """
    choices = _names(module, Space.FUNC)
    if name in choices:
        return choices[name]
    exports = exported_functions(module)
    spelled = [spell_id(func.name) for func in module.funcs if func.name]
    advice = did_you_mean(near_names(name, [*exports, *spelled])) or list_exports(list(exports))
    raise CannotRun(f"no function is called {quote(name)}{advice}")


def find_memory(module: Module, name: str) -> int:
    """Returns the index that a name means, as `find_function` does. No name means the first."""
    if not module.memories:
        raise CannotRun("the module has no memory to write or read")
    choices = _names(module, Space.MEMORY) | {"": 0}
    if name not in choices:
        spelled = (quote(one.spell(index)) for index, one in enumerate(module.memories))
        raise CannotRun(f"no memory is called {quote(name)}; the module has {', '.join(spelled)}")
    return choices[name]


def _names(module: Module, space: IndexSpace) -> dict[str, int]:
    items = module.items(space)
    named = {item.name: index for index, item in enumerate(items) if item.name}
    numbers = {str(index): index for index in range(len(items))}
    spelled = {spell_id(name): index for name, index in named.items()}
    exports = {one.name: one.index for one in module.exports if one.space == space}
    return named | numbers | spelled | exports


def list_exports(names: list[str], owner: str = "module") -> str:
    """Returns the end of a message that lists the exported functions."""
    if not names:
        return f"; the {owner} exports no function"
    rest = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return f"; the {owner} exports {', '.join(map(quote, names[:_MOST_LISTED]))}{rest}"


def _read_arguments(func: Func, name: str, words: Sequence[str]) -> list[WasmValue]:
    """Returns the words as the function's arguments. Raises CannotRun, and calls it `name`."""
    names = func.body.local_names if func.body else {}
    params = [
        f"{spell_id(names[position])}: {value_type}" if names.get(position) else str(value_type)
        for position, value_type in enumerate(func.type.signature.params)
    ]
    if len(words) != len(params):
        wanted = count(len(params), "argument") + (f" ({', '.join(params)})" if params else "")
        raise CannotRun(f"{quote(name)} takes {wanted}, but got {len(words) or 'none'}")
    values = []
    for position, value_type in enumerate(func.type.signature.params):
        try:
            values.append(parse_value(words[position], value_type))
        except ValueError as reason:
            raise CannotRun(
                f"the {ordinal(position)} argument of {quote(name)} ({params[position]}) "
                f"cannot be {quote(words[position])}: {reason}"
            ) from None
    return values
