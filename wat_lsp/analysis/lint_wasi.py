"""Finds what keeps a module from linking to WASI preview 1, or from calling it."""

from typing import Final

from wat_lsp.analysis.import_strings import module_string, name_string
from wat_lsp.diagnostics.payloads import MisdeclaredImport
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.suggest import names_within, near_names
from wat_lsp.diagnostics.wording import one, quote
from wat_lsp.text.buffer import Buffer
from wat_lsp.wasm.module import Func, Import, Module
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.spaces import SPACE_NOUNS, Space
from wat_lsp.wasm.wasi import FUNCTIONS, MEMORY_EXPORT, MODULES, PREVIEW_1, WasiFunction

_SHORTENED: Final = ("wasi", "wasi_snapshot", "wasi_preview1", "wasip1")
# Some hosts add functions of their own to WASI's module.
_EXTENSIONS: Final = ("sock_", "adapter_")


def lint_wasi(text: Buffer, module: Module) -> list[Diagnostic]:
    found = [_import_fault(text, module, imported) for imported in module.imports]
    # The members of a group would each report its module's name.
    by_place = {one.span.start: one for one in [*found, _hidden_memory(module)] if one}
    return list(by_place.values())


def _import_fault(text: Buffer, module: Module, imported: Import) -> Diagnostic | None:
    function = FUNCTIONS.get(imported.name)
    if imported.module not in MODULES:
        return _misspelled_module(text, imported) if function else None
    if function is None:
        return _unknown_name(text, imported)
    if imported.space != Space.FUNC:
        message = f"WASI's `{function.name}` is a function, not {one(SPACE_NOUNS[imported.space])}"
        return Diagnostic("wasi-import", imported.span, message)
    func = module.funcs[imported.index]
    if function.has_signature(func.type.signature):
        return None
    return _wrong_signature(imported, func, function)


def _misspelled_module(text: Buffer, imported: Import) -> Diagnostic | None:
    near = near_names(imported.module, MODULES) or (
        [PREVIEW_1] if imported.module in _SHORTENED else []
    )
    if not near:
        return None
    message = f"WASI has no module {quote(imported.module)}"
    return _misspelling(module_string(text, imported), message, near)


def _unknown_name(text: Buffer, imported: Import) -> Diagnostic | None:
    name = imported.name
    if name.startswith(_EXTENSIONS) and not names_within(name, FUNCTIONS, 1):
        return None
    near = near_names(name, FUNCTIONS) or [full for full in FUNCTIONS if full.endswith(f"_{name}")]
    message = f"WASI preview 1 has no function {quote(name)}"
    return _misspelling(name_string(text, imported), message, near[:3])


def _misspelling(span: Span, message: str, near: list[str]) -> Diagnostic:
    return Diagnostic("wasi-import", span, message).guess([f'"{name}"' for name in near])


def _wrong_signature(imported: Import, func: Func, function: WasiFunction) -> Diagnostic:
    named = " ".join(function.named_clauses())
    message = f"WASI's `{function.name}` has another signature, so this does not link"
    finding = Diagnostic("wasi-import", func.type_span.unless_empty(imported.span), message)
    finding.advise(f"it is `{named}`" if named else "it has no parameters and no result")
    finding.advise(f"it is imported as {quote(str(func.type.signature))}")
    finding.payload = MisdeclaredImport(imported.index)
    return finding


def _hidden_memory(module: Module) -> Diagnostic | None:
    user = next((imported for imported in module.imports if imported.module in MODULES), None)
    exports = {export.name: export.space for export in module.exports}
    if user is None or exports.get(MEMORY_EXPORT) == Space.MEMORY:
        return None
    memory = module.memories[0] if module.memories else None
    # A library may be merged into a program, or have a host that reaches its memory another way.
    is_library = "_start" not in exports
    if memory is None:
        if is_library:
            return None
        message = 'WASI needs a memory that is exported as "memory", and this module has none'
        return Diagnostic("wasi-memory", user.span, message)
    if memory.imported or (is_library and Space.MEMORY in exports.values()):
        return None
    message = 'this memory is not exported as "memory", so calls to WASI fail'
    finding = Diagnostic("wasi-memory", memory.span, message)
    return finding.relate(user.span, "WASI is imported here")
