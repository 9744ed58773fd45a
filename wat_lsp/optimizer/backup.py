"""Undoes what the optimizer did to a module, so that it can start again after a fault."""

from collections.abc import Iterable

from wat_lsp.optimizer.program import constant_expressions
from wat_lsp.wasm.module import Module


class ModuleBackup:
    """Holds every attribute that a pass changes. No pass changes a body that it was given."""

    def __init__(self, module: Module) -> None:
        self._values: list[tuple[object, str, object]] = []
        self._note([module], "groups types imports funcs tables memories globals tags")
        self._note([module], "elems datas start customs")
        self._note(module.groups, "explicit")
        self._note(module.types, "index name canonical fields")
        self._note([*module.imports, *module.exports], "index")
        self._note(module.funcs, "type unpacked packed")
        self._note(module.globals, "type mutable")
        self._note(module.elems, "type table items explicit_table as_indices")
        self._note(module.datas, "memory")
        self._expressions = [
            (expression, [instr.copy() for instr in expression])
            for expression in constant_expressions(module)
        ]

    def _note(self, owners: Iterable[object], attributes: str) -> None:
        names = attributes.split()
        self._values += [
            (owner, name, _detached(getattr(owner, name))) for owner in owners for name in names
        ]

    def restore(self) -> None:
        for owner, name, value in self._values:
            setattr(owner, name, _detached(value))
        for expression, instrs in self._expressions:
            expression[:] = [instr.copy() for instr in instrs]


def _detached(value: object) -> object:
    return value.copy() if isinstance(value, list) else value
