"""Undoes what the optimizer did to a module, so that it can start again after a fault."""

from collections.abc import Sequence

from wat_lsp.optimizer.program import constant_expressions
from wat_lsp.wasm.module import Module


class ModuleBackup:
    """Holds every attribute that a pass changes.

    No pass changes a body that it was given, nor more of a constant instruction than its index.
    """

    def __init__(self, module: Module) -> None:
        self._values: list[tuple[Sequence[object], str, list[object]]] = []  # one for each owner
        self._note([module], "groups types imports funcs tables memories globals tags")
        self._note([module], "elems datas start customs")
        self._note(module.groups, "explicit")
        self._note(module.types, "index name canonical fields")
        self._note([*module.imports, *module.exports], "index")
        self._note(module.funcs, "type unpacked packed")
        self._note(module.globals, "type mutable")
        self._note(module.elems, "type table items explicit_table as_indices")
        self._note(module.datas, "memory")
        self._expressions = [(each, tuple(each)) for each in constant_expressions(module)]
        naming = [instr for each, _ in self._expressions for instr in each if instr.op.names_item]
        self._note(naming, "index")

    def _note(self, owners: Sequence[object], attributes: str) -> None:
        owners = list(owners)
        for name in attributes.split():
            self._values.append((owners, name, [_detached(getattr(one, name)) for one in owners]))

    def restore(self) -> None:
        for owners, name, values in self._values:
            for owner, value in zip(owners, values, strict=True):
                setattr(owner, name, _detached(value))
        for expression, instrs in self._expressions:
            expression[:] = instrs


def _detached(value: object) -> object:
    return value.copy() if isinstance(value, list) else value
