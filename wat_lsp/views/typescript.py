"""A module's imports and exports as TypeScript declarations, by the rules of the JavaScript API."""

import json
import re
from typing import Final

from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.views.output import DECLARATIONS_HEADER
from wat_lsp.views.stored import AnalysedText, StoredModule
from wat_lsp.wasm import types
from wat_lsp.wasm.module import Func, Global, Item, Memory, Table
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.subtyping import top
from wat_lsp.wasm.types import DefType, ValType

_NUMBERS: Final = {
    types.I32: "number", types.I64: "bigint", types.F32: "number", types.F64: "number",
}  # fmt: skip
# What a reference that is not null can be. A heap type that is not here has no such value.
_REFERENCES: Final = {
    types.FUNC: "Function",
    types.EXTERN: "{} | undefined",
    types.ANY: "{} | undefined",
    types.EQ: "number | object",
    types.I31: "number",
    types.STRUCT: "object",
    types.ARRAY: "object",
}
_GLOBAL_KINDS: Final = {
    **{number: number.name for number in [*_NUMBERS, types.V128]},
    types.FUNC.ref_null: "anyfunc",
    types.EXTERN.ref_null: "externref",
}
_RESERVED: Final = re.compile(
    "arguments|await|break|case|catch|class|const|continue|debugger|default|delete|do|else|enum"
    "|eval|export|extends|false|finally|for|function|if|implements|import|in|instanceof|interface"
    "|let|new|null|package|private|protected|public|return|static|super|switch|this|throw|true|try"
    r"|typeof|var|void|while|with|yield|\d.*"
)
_IDENTIFIER: Final = re.compile(r"[A-Za-z_$][\w$]*", re.ASCII)
# An editor shows a comment as Markdown, and takes a word after `@` for a tag.
_MARKUP: Final = re.compile(r"[\\`*\[<&@~]|(?<![^\W_])_|_(?![^\W_])")
# Older libraries lack the class. In newer ones it has no members, so that any value would pass.
_TAG: Final = """\
type Tag = (typeof WebAssembly extends { Tag: { prototype: infer T } } ? T : unknown) &
  object & { length?: never; buffer?: never; value?: never };
"""


def declarations(stored: StoredModule) -> str:
    """Returns a .d.ts file for a valid module, with the types `Imports` and `Exports`."""
    module = stored.whole()
    analysis = stored.analysis if isinstance(stored, AnalysedText) else None
    # A name can be imported twice, and then one value has to suit both.
    imported: dict[str, dict[str, list[tuple[Item, Span]]]] = {}
    for entry in module.imports:
        uses = imported.setdefault(entry.module, {}).setdefault(entry.name, [])
        uses.append((module.items(entry.space)[entry.index], entry.span))

    lines = [DECLARATIONS_HEADER, "", *([_TAG] if module.tags else []), "export type Imports = {"]
    for module_name, members in imported.items():
        items = [item for uses in members.values() for item, _ in uses]
        is_builtin = _engine_may_supply(module_name, items)
        lines.append(f"  {_key(module_name)}{'?' if is_builtin else ''}: {{")
        for name, uses in members.items():
            wanted = list(dict.fromkeys([_import_type(item) for item, _ in uses]))
            both = wanted[0] if len(wanted) == 1 else " & ".join([f"({one})" for one in wanted])
            lines += _documentation(analysis, [span for _, span in uses], "    ")
            lines.append(f"    {_key(name)}: {both};")
        lines.append("  };")
    lines += ["};", "", "export type Exports = {"]
    for export in module.exports:
        item = module.items(export.space)[export.index]
        lines += _documentation(analysis, [export.span, item.span], "  ")
        lines.append(f"  readonly {_key(export.name)}: {_export_type(item)};")
    return "\n".join([*lines, "};", ""])


def _engine_may_supply(module_name: str, items: list[Item]) -> bool:
    """Returns whether imports are builtins, or may be string constants.

    The host chooses the module name for those, and compilers take one like `'` or `strings`.
    """
    are_strings = all(
        isinstance(item, Global) and not item.mutable and item.type.heap is types.EXTERN
        for item in items
    )
    has_such_name = len(module_name) <= 1 or "string" in module_name.lower()
    return module_name.startswith("wasm:") or (are_strings and has_such_name)


def _import_type(item: Item) -> str:
    if not isinstance(item, Global):
        return _export_type(item)
    if item.mutable or not _crosses(item.type):
        return _global_class(item)
    return f"{_value_type(item.type)} | {_global_class(item)}"


def _export_type(item: Item) -> str:
    match item:
        case Func():
            return _function_type(item)
        case Global():
            return _global_class(item) if item.mutable else f"Readonly<{_global_class(item)}>"
        case Memory():
            return "WebAssembly.Memory"
        case Table():
            return "WebAssembly.Table"
    return "Tag"


def _global_class(item: Global) -> str:
    kind = _GLOBAL_KINDS.get(item.type)
    return f'WebAssembly.Global<"{kind}">' if kind else "WebAssembly.Global"


def _function_type(func: Func) -> str:
    signature = func.type.signature
    if not all(map(_crosses, signature.params + signature.results)):
        return "(...notCallableFromJavaScript: never) => unknown"
    named = zip(_parameter_names(func), signature.params, strict=True)
    params = ", ".join([f"{name}: {_value_type(param)}" for name, param in named])
    results = ", ".join(map(_value_type, signature.results))
    return f"({params}) => {f'[{results}]' if len(signature.results) > 1 else results or 'void'}"


def _crosses(value: ValType) -> bool:
    """Returns whether JavaScript can pass and receive values of a type."""
    if value.heap is None:
        return value in _NUMBERS
    return top(value.heap) not in (types.EXN, types.CONT)


def _value_type(value: ValType) -> str:
    heap = value.heap
    if heap is None:
        return _NUMBERS[value]
    if value.nullable and heap in (types.EXTERN, types.ANY):
        return "unknown"
    present = _REFERENCES.get(heap.kind if isinstance(heap, DefType) else heap)
    if value.nullable:
        return f"{present} | null" if present else "null"
    return present or "never"


def _parameter_names(func: Func) -> list[str]:
    """Returns a distinct identifier for each parameter, as near to its own name as can be."""
    written = {at: param.name for at, param in enumerate(func.params or func.type.params)}
    if func.has_body:
        written |= func.read_body(checked=False).local_names
    names: list[str] = []
    for at in range(len(func.type.signature.params)):
        name = re.sub(r"[^\w$]", "_", written.get(at) or f"p{at}", flags=re.ASCII)
        if _RESERVED.fullmatch(name):
            name = f"_{name}"
        while name in names:
            name += f"_{at}"
        names.append(name)
    return names


def _key(name: str) -> str:
    return name if _IDENTIFIER.fullmatch(name) else json.dumps(name)


def _documentation(analysis: Analysis | None, places: list[Span], indent: str) -> list[str]:
    """Returns the comment of the first field that has one, as JSDoc."""
    comments = (_comment(analysis, place) for place in places if analysis)
    lines = [_as_text(line) for line in next(filter(None, comments), "").splitlines()]
    if len(lines) <= 1:
        return [f"{indent}/** {line} */" for line in lines]
    return [f"{indent}/**", *[f"{indent} * {line}".rstrip() for line in lines], f"{indent} */"]


def _comment(analysis: Analysis, place: Span) -> str:
    """Returns the words above the field at a place, and those beside it unless it has a body.

    A member of a group of imports may have words of its own.
    """
    field = analysis.field_at(place.start)
    if field is None:
        return ""
    tree = analysis.tree(field)
    remarks = tree.leading(field.offset)
    if field.body_start < 0:
        remarks += tree.trailing(field.offset, tree.nodes[0].end)
    for member in tree.nodes[0].children:
        if member.keyword == "item" and member.start <= place.start < member.end:
            own = tree.leading(member.start) + tree.trailing(member.start, member.end)
            remarks = own or tree.leading(field.offset)
    words = [
        one.text.lstrip(";") if one.is_line_comment else one.text[2:-2].strip(";")
        for one in remarks
        if not one.is_annotation
    ]
    return "\n".join(words).strip()


def _as_text(line: str) -> str:
    """Keeps a line from ending its comment, and from being read as markup."""
    printable = "".join([character if character.isprintable() else " " for character in line])
    return _MARKUP.sub(r"\\\g<0>", printable.strip()).replace("*/", r"*\/")
