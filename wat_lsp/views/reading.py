"""From a file's content to valid subjects."""

from wat_lsp.check.options import ERRORS_ONLY, CheckOptions
from wat_lsp.diagnostics.record import ERROR, Diagnostic
from wat_lsp.views.refusals import NoSubject, Rejected
from wat_lsp.views.stored import AnalysedText, BinaryFile, StoredModule, TextFile
from wat_lsp.views.subject import Subject
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import spell_id
from wat_lsp.workspace.contents import Kind, kind_of
from wat_lsp.workspace.document import Document


def read_subjects(
    content: str | bytes,
    kind: Kind = Kind.MODULE,
    options: CheckOptions = ERRORS_ONLY,
    selector: str | None = None,
    packs: bool = False,
) -> list[Subject]:
    """Returns the file's module, or those of a script or component.

    A selector is a function's name, export name or index. It picks that function from each module
    that has it, and lets the others have errors. For `packs`, see AnalysedText.
    Raises Rejected or NoSubject.
    """
    modules, file_errors = _stored_modules(content, kind, options, packs)
    if selector is not None:
        return _select_functions(modules, selector)
    _reject_any(modules[0].errors() if file_errors is None else file_errors)
    return [Subject(stored) for stored in modules]


def _stored_modules(
    content: str | bytes, kind: Kind, options: CheckOptions, packs: bool
) -> tuple[list[StoredModule], list[Diagnostic] | None]:
    """Returns the modules, and the file's errors unless it is just one module.

    Of a script, those are the modules that are written out and meant to be valid.
    """
    kind = kind_of(content, kind)
    if isinstance(content, bytes):
        if kind is Kind.COMPONENT:
            modules, errors = core_binaries(content, options)
            _reject_any(errors)
            return modules, []
        return [BinaryFile(content, options)], None
    if kind is Kind.MODULE:
        return [TextFile(content, options, packs)], None
    document = Document(content, kind, options)
    errors = [diagnostic for diagnostic in document.diagnostics() if diagnostic.severity == ERROR]
    return [AnalysedText(*module, packs) for module in document.valid_modules()], errors


def core_binaries(
    component: bytes, options: CheckOptions
) -> tuple[list[StoredModule], list[Diagnostic]]:
    """Returns a binary component's core modules, and the errors of the whole file."""
    from wat_lsp.component.binary import check_component  # few inputs are components

    checked = check_component(component, options.features)
    found: list[StoredModule] = []
    for core, module in checked.modules:
        found.append(BinaryFile(core.data, options, module))
        found[-1].title, found[-1].offset = core.name, core.offset
    return found, checked.errors


def _select_functions(modules: list[StoredModule], selector: str) -> list[Subject]:
    indices = [(stored, find_function(stored.declarations(), selector)) for stored in modules]
    for stored, index in indices:
        if index is not None:
            name = stored.declarations().funcs[index].spell(index)
            reason = f"function {name} cannot be shown until the errors above are fixed"
            _reject_any(stored.function_errors(index), reason)
    if found := [Subject(stored, index) for stored, index in indices if index is not None]:
        return found
    doubts = [error for stored in modules for error in stored.declaration_errors()]
    _reject_any(doubts, f"found no function {selector}, perhaps because of these errors")
    raise NoSubject(f"no function has the name, export name or index {selector}")


def find_function(module: Module, selector: str) -> int | None:
    names = {func.name: index for index, func in enumerate(module.funcs) if func.name}
    numbers = {str(index): index for index in range(len(module.funcs))}
    exports = {export.name: export.index for export in module.exports if export.space == Space.FUNC}
    # Each of these goes before those on its left. StackIR calls an unnamed function `$3`.
    choices = {"$" + number: index for number, index in numbers.items()} | exports | names
    choices |= {"$" + name: index for name, index in names.items()}
    choices |= {spell_id(name): index for name, index in names.items()} | numbers
    index = choices.get(selector, -1)
    if not 0 <= index < len(module.funcs):
        return None
    if module.funcs[index].imported:
        raise NoSubject(f"function {selector} is imported, so it has no code")
    return index


def _reject_any(errors: list[Diagnostic], reason: str = "") -> None:
    if errors:
        raise Rejected(errors, reason)
