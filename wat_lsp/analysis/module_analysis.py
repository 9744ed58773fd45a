"""One module's text, checked, and kept so across edits."""

from __future__ import annotations

from typing import Final, cast

from wat_lsp.analysis.balance import (
    foreign_text_error,
    is_wrapped,
    unbalanced_fields,
    unclosed_module,
)
from wat_lsp.analysis.collect import collect, explained
from wat_lsp.analysis.declare import TYPE_FIELDS, Declarer, module_fields
from wat_lsp.analysis.dependencies import forget_outdated_bodies
from wat_lsp.analysis.field import CheckedFunction, Field, Summary
from wat_lsp.analysis.function import read_function
from wat_lsp.analysis.lint_items import lint_items, lint_levels, without_allowed
from wat_lsp.analysis.mentions import item_references, mentioned_items
from wat_lsp.analysis.recut import cut_all, position_at, recut
from wat_lsp.analysis.redeclare import Redeclarer
from wat_lsp.check.context import ModuleFacts
from wat_lsp.check.features import body_proposals, check_declared_features, declared_proposals
from wat_lsp.check.loosened import still_errors, tags_with_results
from wat_lsp.check.module import check_declarations
from wat_lsp.check.options import DEFAULT_OPTIONS, ERRORS_ONLY, CheckOptions
from wat_lsp.diagnostics.codes import SWALLOWING_CODES
from wat_lsp.diagnostics.record import ERROR, Diagnostic, Severity, in_order
from wat_lsp.syntax.tree import KeptTrees, Tree
from wat_lsp.text.buffer import Buffer
from wat_lsp.text.references import Reference, use_key
from wat_lsp.text.scope import Scope, TypeTable
from wat_lsp.wasm.code import Body
from wat_lsp.wasm.limits import MAX_MODULE_ERRORS
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.source import Origin
from wat_lsp.wasm.spaces import IndexSpace, Space
from wat_lsp.wasm.types import DefType, RecGroup

_RECENT_FUNCTIONS: Final = 4
# An implicit type can refer to another by number, so their order may need a few passes to settle.
_MOST_NUMBERING_PASSES: Final = 3


class Analysis:
    """One module's fields, declarations and checked bodies, kept up to date across edits.

    The module is `text[start:end]`, and every offset is into `text`. Declarations are always up to
    date. A body is checked when something first needs it, and only its summary is kept.
    """

    def __init__(
        self,
        text: str | Buffer,
        start: int = 0,
        end: int | None = None,
        options: CheckOptions = DEFAULT_OPTIONS,
    ) -> None:
        self.buffer = Buffer(text) if isinstance(text, str) else text
        self.options = options
        self._all_fields = cut_all(self.buffer, start, self.buffer.length if end is None else end)
        self.fields: list[Field] = []
        self.module = Module()
        self.scope = Scope(TypeTable())
        self.facts = ModuleFacts(self.module)
        self._foreign: Field | None = None
        self.module_errors: dict[Origin, list[Diagnostic]] = {}
        self._tags_with_results: list[Diagnostic] = []
        self._trees = KeptTrees()
        self._recent: dict[Field, CheckedFunction] = {}
        # What `repair/` remembers of the module, which is dropped when a declaration changes,
        # and the functions whose bodies have changed since it last looked.
        self.memo: object = None
        self.edited_bodies: set[Field] = set()
        self._unbalanced: dict[Field, Diagnostic | None] | None = None
        self._numbering_is_stale = True
        self._lint_levels: dict[str, Severity] = {}
        self._declare(None)
        self._settle_implicit_types()

    @property
    def text(self) -> str:
        return self.buffer.whole()

    @property
    def start(self) -> int:
        return self._all_fields[0].offset

    @property
    def end(self) -> int:
        return self._all_fields[-1].end

    def edit(self, text: Buffer, start: int, old_end: int, new_end: int) -> None:
        """Takes in a new text, in which `start` to `old_end`, inside the module, was replaced."""
        self.buffer = text
        self._unbalanced = None
        edited = self._all_fields[position_at(self._all_fields, start)]
        self._trees.forget(edited)
        changed = recut(self._all_fields, text, start, old_end, new_end)
        if changed:
            self._declare_again(changed)
        else:
            self.edited_bodies.add(edited)
        self._settle_implicit_types()

    def move(self, text: Buffer, distance: int) -> None:
        """Takes in a new text that differs from the old one only outside the module."""
        self.buffer = text
        for field in self._all_fields:
            field.offset += distance

    def item_lints(self) -> list[Diagnostic]:
        """Returns the lints that need the whole module. Its symptoms must hold no error."""
        levels = self._lint_levels
        return (
            lint_items(self.buffer, self.facts, self.scope, self.fields, levels) if levels else []
        )

    def without_allowed(self, found: list[Diagnostic]) -> list[Diagnostic]:
        """Returns the diagnostics in the order of the text, less the lints that comments allow."""
        return without_allowed(self.buffer, self.fields, in_order(found))

    def symptoms(self) -> list[Diagnostic]:
        """Returns what the parser and the checker report, before any search for its causes."""
        self._check_every_body()
        return self.found_so_far()

    def found_so_far(self) -> list[Diagnostic]:
        """Returns the symptoms, without those of the bodies that nothing has needed yet."""
        return self._collect(True)

    def declaration_errors(self) -> list[Diagnostic]:
        """Returns the errors outside function bodies. Those in a body are `function`'s."""
        return [found for found in self._collect(False) if found.severity == ERROR]

    def has_complete_exports(self) -> bool:
        """Returns whether no error can have hidden or changed an export. It reads one body."""
        # A comment that is never closed takes the later fields into the last one.
        last = self.fields[-1]
        self.check_bodies([last])
        if last.body is not None and any(
            one.code in SWALLOWING_CODES for one in last.body.diagnostics
        ):
            return False
        # Each `(` typed in the last body leaves the module without its own `)` for a moment.
        opening = self.fields[1] if is_wrapped(self.fields) else None
        errors = self.declaration_errors()
        return all(
            error.code == "unclosed-paren" and error.span.origin is opening for error in errors
        )

    def field_at(self, offset: int) -> Field | None:
        field = self.fields[position_at(self.fields, offset)]
        return field if field.offset <= offset <= field.end else None

    def field_of(self, space: IndexSpace, index: int) -> Field | None:
        """Returns the field that declares a module-level item."""
        spans = self.scope.spaces[space].spans if 0 <= space <= Space.TYPE else []
        return cast("Field", spans[index].origin) if 0 <= index < len(spans) else None

    def function(self, index: int) -> CheckedFunction:
        """Returns a defined function's checked body. The result is shared: do not change it."""
        field = cast("Field", self.scope.spaces[Space.FUNC].spans[index].origin)
        checked = self._function(field, False)
        if self._numbering_is_stale and field.body is not None and field.body.implicit_types:
            self._number_implicit_types()
        errors = field.declaration.diagnostics + checked.errors
        if field.body is not None and field.body.loosened:
            errors += still_errors(field.body.loosened, self.options.features, self._uses_proposal)
        unbalanced = self.unbalanced_fields()
        if field in unbalanced:
            errors = explained(errors, unbalanced[field]) or errors
        return CheckedFunction(checked.body, in_order(errors), checked.references)

    def tree(self, field: Field) -> Tree:
        """Returns a field's syntax tree, with the instructions of its body or its initial value."""
        instrs = None
        if field.body_start >= 0:
            instrs = self._function(field, False).body.instrs
        elif field.space == Space.GLOBAL:
            instrs = self.module.globals[field.index].init
        elif field.space == Space.DATA:
            instrs = self.module.datas[field.index].offset
        floor = self._all_fields[position_at(self._all_fields, field.offset - 1)].offset
        return self._trees.tree(field, self.text, field.end, instrs or [], floor)

    def references_in(self, field: Field) -> list[Reference]:
        """Returns the definitions and uses in a field, in the order of the text."""
        in_body = self._function(field, True).references if field.body_start >= 0 else None
        found = field.references + (in_body or [])
        if field.has_mentions():
            found += item_references(self.scope, field)
        found.sort(key=lambda reference: reference.relative_start)
        return found

    def reference_at(self, offset: int) -> Reference | None:
        """Returns the definition or use at an offset, or that ends just there."""
        field = self.field_at(offset)
        if field is None:
            return None
        relative = offset - field.offset
        in_body = self._function(field, True).references if field.body_start >= 0 else None
        mentioned = item_references(self.scope, field) if field.has_mentions() else []
        for references in (field.references, in_body or [], mentioned):
            for reference in references:
                if reference.relative_start <= relative <= reference.relative_end:
                    return reference
        return None

    def fields_using(self, space: IndexSpace, index: int) -> list[Field]:
        """Returns the fields that use a module-level item, even if no token names it."""
        self._check_every_body()
        key = use_key(space, index)
        return [
            field
            for field in self.fields
            if key in field.declaration.uses
            or (field.body is not None and key in field.body.uses)
            or (field.has_mentions() and key in mentioned_items(self.scope, field))
        ]

    def check_bodies(self, fields: list[Field]) -> None:
        """Checks those of the fields' bodies that are not checked yet."""
        errors = 0
        for field in fields:
            if field.body_start >= 0 and field.body is None:
                self._recent.pop(field, None)
                self._read(field, False)
            errors += field.body.error_count if field.body is not None else 0
            if errors >= MAX_MODULE_ERRORS:
                break

    def build(self) -> Module:
        """Returns a module of its own, with every body. It is valid only if there are no errors."""
        return Analysis(self.buffer, self.start, self.end, ERRORS_ONLY).into_module()

    def into_module(self) -> Module:
        """Gives its own module the bodies that are not packed. It must not be edited afterwards."""
        self._recent.clear()
        while True:
            module = self.module
            for field in self.fields:
                if field.body_start >= 0 and module.funcs[field.index].packed is None:
                    module.funcs[field.index].body = self.read_body(field)
            self._settle_implicit_types()
            if module is self.module:
                break
        self._number_implicit_types()
        for field in self.fields:
            module.customs += field.declaration.customs + (field.body.customs if field.body else [])
        return module

    def read_body(self, field: Field) -> Body:
        """Parses and checks a body that is the caller's alone."""
        return self._read(field, False).body

    def _declare(self, types: TypeTable | None) -> None:
        """Reads every declaration. Pass `types` to keep those of an earlier pass."""
        self.fields, self._foreign = module_fields(self._all_fields)
        self.module = Module()
        self.scope = Scope(types or TypeTable())
        self.facts = ModuleFacts(self.module)
        Declarer(self.buffer, self.module, self.scope).declare(self.fields, types is None)
        for field in self.fields:
            field.body = None
        self._lint_levels = lint_levels(self.buffer, self.fields, self.options)
        self._check_declarations(None)

    def _declare_again(self, changed: list[Field]) -> None:
        """Reads the declarations, and forgets the bodies, that the change can affect."""
        fields, foreign = module_fields(self._all_fields)
        types_changed = any(field.keyword in TYPE_FIELDS for field in changed)
        can_keep_types = not types_changed or self.scope.types.can_have_successor()
        if foreign is not self._foreign or not can_keep_types:
            self._declare(None)
            return
        declarer = Redeclarer(self.buffer, self.module, self.scope, types_changed)
        declarer.redeclare(fields)
        if types_changed and declarer.scope.types.refers_forward:
            self._declare(None)
            return
        facts = ModuleFacts(declarer.module)
        forget_outdated_bodies(fields, declarer, self.facts, facts)
        levels = lint_levels(self.buffer, fields, self.options)
        has_other_lints = levels != self._lint_levels
        self.fields, self.module, self.scope = fields, declarer.module, declarer.scope
        self.facts, self._lint_levels = facts, levels
        unsettled: set[Origin] = {*declarer.read, *self.module_errors}
        for field in fields:
            if has_other_lints:
                field.body = None
            if not declarer.replaced.isdisjoint(field.declaration.uses):
                unsettled.add(field)
        self._check_declarations(unsettled)

    def _check_declarations(self, unsettled: set[Origin] | None) -> None:
        self._recent.clear()
        self.memo = None
        self.edited_bodies.clear()
        errors = check_declarations(self.facts, unsettled)
        errors += check_declared_features(self.module, self.options.features)
        self._tags_with_results = tags_with_results(self.module)
        self.module_errors = {}
        for error in errors:
            own = self.module_errors.setdefault(error.span.origin, [])
            # Imports that share a type would each report it.
            if not own or own[-1].span.start != error.span.start or own[-1].code != error.code:
                own.append(error)
        self._number_implicit_types()

    def _read(self, field: Field, keep_references: bool) -> CheckedFunction:
        self._numbering_is_stale = self._numbering_is_stale or field.body is None
        return read_function(
            self.buffer,
            field,
            self.facts,
            self.scope,
            self.options.features,
            self._lint_levels,
            keep_references,
        )

    def _function(self, field: Field, keep_references: bool) -> CheckedFunction:
        checked = self._recent.pop(field, None)
        if (
            checked is None
            or field.body is None
            or (keep_references and checked.references is None)
        ):
            checked = self._read(field, keep_references)
            if self._settle_implicit_types():
                checked = self._read(field, keep_references)
        self._recent[field] = checked
        if len(self._recent) > _RECENT_FUNCTIONS:
            del self._recent[next(iter(self._recent))]
        return checked

    def _check_every_body(self) -> None:
        self.check_bodies(self.fields)
        if self._settle_implicit_types():
            self.check_bodies(self.fields)

    def _uses_proposal(self, proposal: str) -> bool:
        """Returns whether the module has any of a proposal's own syntax."""
        if self.facts.proposals is None:
            self.facts.proposals = declared_proposals(self.module)
        if proposal in self.facts.proposals:
            return True
        for field in self.fields:
            if field.body_start < 0:
                continue
            found = field.body.proposals if field.body is not None else None
            if found is None:
                body = self._function(field, False).body
                found = body_proposals(self.module.funcs[field.index], body)
                cast("Summary", field.body).proposals = found
            if proposal in found:
                return True
        return False

    def _implicit_order(self) -> list[DefType]:
        order: dict[DefType, None] = {}
        for field in self.fields:
            for definition in field.declaration.implicit_types:
                order[definition] = None
            if field.body is not None:
                for definition in field.body.implicit_types:
                    order[definition] = None
        return list(order)

    def _number_implicit_types(self) -> None:
        types = self.scope.types
        order = self._implicit_order()
        for position, definition in enumerate(order):
            definition.index = len(types.explicit) + position
        self._numbering_is_stale = False
        self.module.types = types.explicit + order
        self.module.groups = types.groups + [RecGroup([member], False) for member in order]

    def _settle_implicit_types(self) -> bool:
        """Reads everything again if a number refers to implicit types that have moved."""
        types = self.scope.types
        changed = False
        for _ in range(_MOST_NUMBERING_PASSES if types.wants_implicit else 0):
            self.check_bodies(self.fields)
            order = self._implicit_order()
            if order == types.implicit:
                break
            types.implicit = order
            self._declare(types)
            changed = True
        return changed

    def unbalanced_fields(self) -> dict[Field, Diagnostic | None]:
        if self._unbalanced is None:
            self._unbalanced = unbalanced_fields(self.buffer, self.fields)
        return self._unbalanced

    def _collect(self, with_bodies: bool) -> list[Diagnostic]:
        unbalanced = self.unbalanced_fields()
        loosened = [
            error
            for error in self._tags_with_results
            if error.span.origin not in unbalanced
            and not cast("Field", error.span.origin).declaration.diagnostics
        ]
        found = collect(self.fields, self.module_errors, unbalanced, with_bodies, loosened)
        if loosened:
            found += still_errors(loosened, self.options.features, self._uses_proposal)
        if self._foreign is not None:
            found.append(foreign_text_error(self.buffer, self.fields, self._foreign))
        elif not explained(found, None):
            found += unclosed_module(self.buffer, self.fields)
        return in_order(found)
