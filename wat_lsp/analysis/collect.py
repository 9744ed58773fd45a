"""Gathers the fields' diagnostics, leaving out those that follow from another."""

from wat_lsp.analysis.field import Field
from wat_lsp.diagnostics.codes import DEFAULT_LINTS, SWALLOWING_CODES
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.wasm.limits import MAX_MODULE_ERRORS
from wat_lsp.wasm.source import Origin


def collect(
    fields: list[Field],
    module_errors: dict[Origin, list[Diagnostic]],
    unbalanced: dict[Field, Diagnostic | None],
    with_bodies: bool,
    loosened: list[Diagnostic],
) -> list[Diagnostic]:
    """Returns the fields' diagnostics, and adds to `loosened` those that a proposal may waive."""
    found: list[Diagnostic] = []
    errors = 0
    for field in fields:
        own = field.declaration.diagnostics or (module_errors.get(field) if module_errors else None)
        body = field.body if with_bodies else None
        if body is not None and body.diagnostics:
            own = (own or []) + body.diagnostics
        if unbalanced and field in unbalanced and (with_bodies or field.body_start < 0):
            own = explained(own or [], unbalanced[field])
        elif field.declaration.loosened:
            loosened += field.declaration.loosened
        elif body is not None and body.loosened:
            loosened += body.loosened
        if not own:
            continue
        found += explained(own, None) or own
        errors += sum(1 for diagnostic in own if diagnostic.code not in DEFAULT_LINTS)
        if errors >= MAX_MODULE_ERRORS:
            message = f"checking stopped here, after {MAX_MODULE_ERRORS:,} errors"
            found.append(Diagnostic("limit-exceeded", found[-1].span, message))
            break
    return found


def explained(diagnostics: list[Diagnostic], imbalance: Diagnostic | None) -> list[Diagnostic]:
    """Returns the cause of a field's errors alone, if it has one that garbles everything."""
    swallowing = [found for found in diagnostics if found.code in SWALLOWING_CODES]
    return swallowing[:1] or ([imbalance] if imbalance else [])
