"""A module with a few fields rewritten. It shares all the rest, and changes none of it."""

from __future__ import annotations

from wat_lsp.analysis.declare import Declarer
from wat_lsp.analysis.field import CheckedFunction, Field
from wat_lsp.analysis.function import read_function
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.check.context import ModuleFacts
from wat_lsp.check.module import check_declarations
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.text.buffer import Buffer
from wat_lsp.text.declarations import new_item
from wat_lsp.text.outline import Declared, outline
from wat_lsp.text.reader import Reader
from wat_lsp.text.scope import Names, Scope
from wat_lsp.wasm.module import Func, Module
from wat_lsp.wasm.spaces import ITEM_SPACES, IndexSpace


def read_edited_body(analysis: Analysis, field: Field, text: str) -> CheckedFunction:
    """Checks a function whose text has changed only after its header."""
    draft = Draft(analysis)
    draft.put(field, text, field.balance, True)
    return draft.function(field)


class Draft:
    """The rewritten fields of one trial, which are checked against the rest of the module."""

    def __init__(self, analysis: Analysis) -> None:
        self.fields: dict[Field, Field] = {}  # from the module's field to the draft's
        self.changed_items: list[tuple[IndexSpace, int]] = []
        self.new_names: list[str] = []
        self.changed_uses: set[int] = set()  # those that declarations have gained or lost
        self._analysis = analysis
        self._texts: dict[Field, Buffer] = {}
        self._module = analysis.module
        self._scope = analysis.scope
        self._facts = analysis.facts
        self._module_errors: list[Diagnostic] | None = None
        self.redeclared: set[Field] = set()

    @property
    def changes_declarations(self) -> bool:
        return bool(self.changed_items or self.changed_uses)

    def put(self, old: Field, text: str, balance: int, is_in_body: bool) -> bool:
        """Gives a field a new text. Returns whether that declares the same kinds of items."""
        new = self.fields[old] = Field(0, len(text), old.keyword, balance)
        self._texts[old] = Buffer(text)
        new.space, new.index = old.space, old.index
        if is_in_body:
            new.body_start, new.params, new.declaration = (
                old.body_start,
                old.params,
                old.declaration,
            )
            return True
        reader = Reader(text, new, self._scope, False)
        reader.advance()
        reader.advance()
        new.declared = outline(reader, old.keyword)
        if _kinds(new.declared) != _kinds(old.declared or []):
            return False
        self._redeclare(old, new)
        return True

    def keep(self, old: Field) -> None:
        """Adds a field as it is, to be checked against the others."""
        text = self._analysis.buffer.slice(old.offset, old.end)
        self.put(old, text, old.balance, old.body_start >= 0)

    def errors(self, old: Field) -> list[Diagnostic]:
        new = self.fields[old]
        errors = new.declaration.diagnostics or self._errors_of_module(old, new)
        if new.body_start < 0:
            return errors
        return errors + self.function(old).errors

    def function(self, old: Field) -> CheckedFunction:
        """Checks the body that a function has in the draft."""
        text, new, features = self._texts[old], self.fields[old], self._analysis.options.features
        return read_function(text, new, self._facts, self._scope, features, {}, False)

    def _errors_of_module(self, old: Field, new: Field) -> list[Diagnostic]:
        before = self._analysis.module_errors.get(old, [])
        if old not in self.redeclared or (new.body_start >= 0 and not before):
            return before
        if self._module_errors is None:
            self._module_errors = check_declarations(self._facts)
        return [error for error in self._module_errors if error.span.origin is new]

    def _redeclare(self, old: Field, new: Field) -> None:
        if not self.redeclared:
            self._module = _copy_without_types(self._module)
            self._scope = Scope(self._scope.types)
            self._scope.spaces = list(self._analysis.scope.spaces)
        self.redeclared.add(old)
        module = self._module
        module.imports = [one for one in module.imports if one.span.origin is not old]
        module.exports = [one for one in module.exports if one.span.origin is not old]
        if module.start_span.origin is old:
            module.start = None
        pairs = list(zip(old.declared or [], new.declared or [], strict=True))
        for before, after in pairs:
            after.index = before.index
            new_item(module, after)
            items = module.items(after.space)
            assert isinstance(items, list)
            items[after.index] = items.pop()
            if after.name != before.name:
                self._rename(before, after)
        Declarer(self._texts[old], module, self._scope).read_field(new)
        self._facts = ModuleFacts(module)
        self._module_errors = None
        self.changed_uses |= old.declaration.uses ^ new.declaration.uses
        for before, after in pairs:
            was = self._analysis.module.items(after.space)[after.index]
            now = module.items(after.space)[after.index]
            is_same = isinstance(was, Func) and isinstance(now, Func) and was.type is now.type
            if after.name != before.name or not is_same:
                self.changed_items.append((after.space, after.index))

    def _rename(self, before: Declared, after: Declared) -> None:
        old = self._scope.spaces[after.space]
        names = self._scope.spaces[after.space] = Names()
        names.spans, names.indices = old.spans, dict(old.indices)
        if names.indices.get(before.name) == before.index:
            del names.indices[before.name]
            for index, item in enumerate(self._module.items(after.space)):
                if item.name == before.name:
                    names.indices.setdefault(before.name, index)
        if after.name:
            names.indices.setdefault(after.name, after.index)
        self.new_names += [name for name in (after.name, before.name) if name]


def _kinds(declared: list[Declared]) -> list[tuple[int, bool]]:
    return [(item.space, item.imported) for item in declared]


def _copy_without_types(module: Module) -> Module:
    copy = Module()
    for space in ITEM_SPACES:
        items = copy.items(space)
        assert isinstance(items, list)
        items += module.items(space)
    copy.types, copy.imports, copy.exports = module.types, module.imports, module.exports
    copy.start, copy.start_span = module.start, module.start_span
    return copy
