"""The signatures that are known whatever the code says: WASI's, the entry's, a table's."""

from typing import Final

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.diagnostics.payloads import Mismatch
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.repair.evidence import NO_EVIDENCE, Evidence, Sign
from wat_lsp.repair.scene import Scene
from wat_lsp.wasm import ops
from wat_lsp.wasm.module import Mode, Module
from wat_lsp.wasm.spaces import IndexSpace, Space
from wat_lsp.wasm.subtyping import all_equivalent
from wat_lsp.wasm.types import DefType, Signature
from wat_lsp.wasm.wasi import imported_as

# A host calls these with nothing, and takes nothing back.
_ENTRIES: Final = ("_start", "_initialize")


def own_entry_name(scene: Scene) -> str:
    """Names the error's field, if that is a function that must have no parameters or results."""
    return _entry_name(scene.module, scene.field.index) if scene.field.space == Space.FUNC else ""


def _entry_name(module: Module, index: int) -> str:
    for export in module.exports:
        if (export.space, export.index) == (Space.FUNC, index) and export.name in _ENTRIES:
            return f"`{export.name}`"
    return "the start function" if module.start == index else ""


def is_settled(scene: Scene, index: int) -> bool:
    """Returns whether no guess may change a function's signature."""
    signature = scene.module.funcs[index].type.signature
    is_empty = not (signature.params or signature.results)
    return (is_empty and bool(_entry_name(scene.module, index))) or imported_as(
        scene.module, index
    ) is not None


def seen_by_host(scene: Scene, space: IndexSpace, index: int, written: str) -> Evidence:
    """Returns the signs against changing a type in an item, if that is imported or exported.

    `written` is the type, if the host gives a value of it. A conversion is then likelier missing,
    unless the type is foreign to the code around it.
    """
    is_imported = scene.module.items(space)[index].imported
    exports = ((one.space, one.index) for one in scene.module.exports)
    if not is_imported and (space, index) not in exports:
        return NO_EVIDENCE
    is_met = is_imported or scene.surroundings.count(written) > 1
    is_usual = written == "i32" or (written == "f64" and is_met)
    return Sign.SEEN_BY_THE_HOST + Sign.TYPE_IS_USUAL.when(is_usual)


def with_advice_for_entry(analysis: Analysis, error: Diagnostic) -> Diagnostic:
    """Returns an error without the advice to declare a result, if its function can have none."""
    field, payload = error.span.origin, error.payload
    if error.code != "too-many-values" or not isinstance(field, Field) or field.body_start < 0:
        return error
    entry = _entry_name(analysis.module, field.index)
    if not entry or not isinstance(payload, Mismatch) or payload.expected:
        return error
    if payload.noticed_at != analysis.function(field.index).body.instrs[-1].start:
        return error
    advised = error.copy()
    advised.help = [f"{entry} has no result, so drop it"]
    return advised


def types_in_table(scene: Scene, table: int) -> list[DefType]:
    """Returns the types of the functions that the segments put into a table."""
    funcs = scene.module.funcs
    types = [
        funcs[item[0].index].type
        for elem in scene.module.elems
        if elem.mode == Mode.ACTIVE and elem.table == table
        for item in elem.items
        if item and item[0].op is ops.REF_FUNC and 0 <= item[0].index < len(funcs)
    ]
    return list(dict.fromkeys(types))


def is_in_table(scene: Scene, table: int, signature: Signature) -> bool:
    return any(
        all_equivalent(own.params, signature.params)
        and all_equivalent(own.results, signature.results)
        for own in (type.signature for type in types_in_table(scene, table))
    )
