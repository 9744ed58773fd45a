"""Makes the entries of a module. This renames all that is in the module, which is used up."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Final

from wat_lsp.binary.custom_sections import holds_code_offsets
from wat_lsp.binary.format import NAME_SECTION
from wat_lsp.mir.dump import dump_function
from wat_lsp.mir.lookup import SYMBOL
from wat_lsp.printing.demangling import stable_name
from wat_lsp.printing.fields import FieldPrinter
from wat_lsp.printing.flat import indent_lines, lay_out_flat
from wat_lsp.printing.instructions import spell_code
from wat_lsp.printing.printed_names import PrintedNames
from wat_lsp.system.sharing import map_functions
from wat_lsp.views.comparing.entries import Entry, Gist, Shown, Side, gist_of, placeholder
from wat_lsp.views.compile import with_code
from wat_lsp.wasm.code import Body, sole_literal
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.listing import Listing
from wat_lsp.wasm.module import Data, Elem, Module
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.spaces import ITEM_SPACES, SPACE_KEYWORDS, Space
from wat_lsp.wasm.spelling import name_or_index, spell_id, spell_string
from wat_lsp.wasm.types import FUNC, DefType

# What tools call an item that has no name. Such a name moves with its index.
_NUMBERED: Final = re.compile(r"#?(?:[a-z]|func|type|global|[fgmt]import)?[$_]?\d+")
_DEPTH: Final = re.compile(r"(?<= )\d+\b")


def describe(module: Module, as_mir: bool = False, optimize_mir: bool = False) -> Side:
    return _Describer(module, as_mir, optimize_mir).describe()


class _PlainNames(PrintedNames):
    """Spells a plain function type as its signature, and equal types as one."""

    def __init__(self, module: Module) -> None:
        super().__init__(module, invent=True)
        self.firsts = {one.canonical: one for one in reversed(module.types)}
        self.plain = {
            one
            for group in module.groups
            for one in group.types
            if len(group.types) == 1 and one.kind is FUNC and one.final and not one.supertypes
        }

    def type_use(self, definition: DefType) -> str:
        if definition in self.plain:
            return self.signature(definition.signature)
        return super().type_use(definition)

    def optional_type_use(self, definition: DefType) -> str:
        return "" if definition in self.plain else self.type_use(definition)


class _Describer:
    def __init__(self, module: Module, as_mir: bool, optimize_mir: bool) -> None:
        self._module = module
        self._as_mir = as_mir
        self._optimize_mir = optimize_mir
        self._side = Side()
        self._names = _PlainNames(module)
        self._keys: dict[str, list[tuple[str, str]]] = {}

    def describe(self) -> Side:
        module = self._module
        self._rename()
        for entry in module.imports:
            entry.group = None
        items: dict[tuple[str, int], Listing] = {}
        for entry, code in zip(module.imports, self._print("imports", "(import"), strict=True):
            items[SPACE_KEYWORDS[entry.space], entry.index] = code
        for space in (Space.GLOBAL, Space.MEMORY, Space.TABLE, Space.TAG, Space.ELEM):
            defined = [at for at, item in enumerate(module.items(space)) if not item.imported]
            for index, code in zip(defined, self._print("definitions", "(", space), strict=True):
                items[SPACE_KEYWORDS[space], index] = code
        for index, code in enumerate(self._print("datas", "(data")):
            items["data", index] = code
        for index, elem in enumerate(module.elems):
            _tidy_elem(elem, items["elem", index])
        _note_order("elem", module.elems, items)
        _note_order("data", module.datas, items)
        for (kind, index), code in items.items():
            self._add_listing(kind, index, code)
        for index, gist in map_functions(module, self._function_gist):
            self._add("func", index, gist, partial(self._show_function, index))
        self._add_unindexed()
        self._add_types()
        return self._side

    def _rename(self) -> None:
        module, keys = self._module, self._keys
        for export in module.exports:
            symbol = f"{SPACE_KEYWORDS[export.space]}.{export.index}"
            keys.setdefault(symbol, []).append(("export", export.name))
        for entry in module.imports:
            symbol = f"{SPACE_KEYWORDS[entry.space]}.{entry.index}"
            keys.setdefault(symbol, []).append(("import", f"{entry.module}\0{entry.name}"))
        for space in (*ITEM_SPACES, Space.TYPE):
            kind = SPACE_KEYWORDS[space]
            for index, member in enumerate(module.members(space)):
                symbol = f"{kind}.{index}"
                self._side.names[symbol] = name_or_index(member.name, index)
                if member.name and not _NUMBERED.fullmatch(member.name):
                    own = keys.setdefault(symbol, [])
                    own += [("name", member.name), ("stem", stable_name(member.name))]
                member.name, member.annotated_name = placeholder(kind, index), None
        for definition in module.types:
            definition.name = placeholder("type", self._names.firsts[definition.canonical].index)
            definition.params = []
            for field in definition.fields:
                field.name = ""
        for func in module.funcs:
            func.params = []
        for tag in module.tags:
            tag.params = []
        for elem in module.elems:
            elem.explicit_table = False

    def _print(self, method: str, opening: str, *arguments: object) -> list[Listing]:
        """Returns each field that a method of the printer makes, by the start of its first line."""
        listing = Listing()
        getattr(FieldPrinter(self._names, listing, " "), method)(*arguments)
        fields: list[Listing] = []
        for line, span in zip(listing.lines, listing.spans, strict=True):
            if line.lstrip().startswith(opening):
                fields.append(Listing())
            if line.strip() not in ("(rec", ")"):
                fields[-1].add(line[1:], span)
        return fields

    def _add_listing(self, kind: str, index: int, code: Listing) -> Entry:
        return self._add(kind, index, gist_of(code.lines), partial(Shown, code, {}))

    def _add(self, kind: str, index: int, gist: Gist, show: Callable[[], Shown]) -> Entry:
        symbol = f"{kind}.{index}"
        keys = self._keys.get(symbol, [])
        title = f"{kind} {self._side.names[symbol]}"
        if "$" not in title and keys and keys[0][0] == "export":
            title += f", exported as {spell_string(keys[0][1])}"
        entry = self._side.entries[symbol] = Entry(symbol, title, gist, show, keys)
        return entry

    def _function_gist(self, index: int) -> Gist:
        return gist_of(self._show_function(index, has_spans=False).code.lines)

    def _show_function(self, index: int, has_spans: bool = True) -> Shown:
        names, func = self._names, self._module.funcs[index]
        signature = func.type.signature
        written = func.read_body(checked=self._as_mir)
        body, origins = _order_locals(len(signature.params), written)
        locals = [f"${placeholder('local', local)}" for local in range(len(origins))]
        shown = {
            f"local.{local}": name_or_index(body.local_names.get(origin), origin)
            for local, origin in enumerate(origins)
        }
        declared = [
            f"({'param' if local < len(signature.params) else 'local'} {locals[local]} "
            f"{names.value_type(value_type)})"
            for local, value_type in enumerate([*signature.params, *body.locals])
        ]
        code = Listing()
        head = [f"(func ${func.name}{names.optional_type_use(func.type)}"]
        head += declared[: len(signature.params)]
        code.add(" ".join(head) + names.clause("result", signature.results), func.span)
        if self._as_mir:
            dump = dump_function(self._module, index, body, self._optimize_mir)
            for line, span in zip(dump.lines[1:], dump.spans[1:], strict=True):
                code.add(SYMBOL.sub(_mir_symbol, line), span)
        else:
            for line in declared[len(signature.params) :]:
                code.add(" " + line, func.span)
            openers = [at for at, instr in enumerate(body.instrs) if instr.op.opens]
            labels = {at: placeholder("label", number) for number, at in enumerate(openers)}
            for number, at in enumerate(openers):
                label = body.instrs[at].detail.label
                shown[f"label.{number}"] = spell_id(label) if label else f"@{number + 1}"
            spellings = spell_code(names, body.instrs, locals, labels)
            for at, instr in enumerate(body.instrs):
                if instr.op.has_labels:  # the depth of the function's own label is no difference
                    spellings[at] = _DEPTH.sub("@0", spellings[at])
            lines = lay_out_flat(body.instrs, spellings)
            code.lines += indent_lines(lines, " ", " ")
            if has_spans:
                spans = [Span(func.span.origin, one.start, one.end) for _, _, one in lines]
                code.spans += [span.unless_empty(func.span) for span in spans]
        code.add(")", func.span)
        return Shown(code, shown)

    def _add_unindexed(self) -> None:
        module = self._module
        module.customs = [
            one
            for one in module.customs
            if one.name != NAME_SECTION and not holds_code_offsets(one.name)
        ]
        for custom in module.customs:
            custom.before, custom.anchor = False, "last"
        titles = [f"export {spell_string(export.name)}" for export in module.exports]
        titles += ["start"] if module.start is not None else []
        titles += [f"custom section {spell_string(custom.name)}" for custom in module.customs]
        fields = self._print("exports", "(") + self._print("customs", "(@custom")
        for number, (title, code) in enumerate(zip(titles, fields, strict=True)):
            symbol = f"{title.split()[0]}.{number}"
            self._side.entries[symbol] = Entry(
                symbol, title, gist_of(code.lines), partial(Shown, code, {}), [("export", title)]
            )

    def _add_types(self) -> None:
        """Adds the types but the plain function types that are only ever spelled out."""
        names, side = self._names, self._side
        fields = self._print("types", "(type")
        for group in self._module.groups:
            for before, member in pairwise(group.types):
                fields[member.index].add(f";; in a rec group, after ${before.name}", member.span)
        used = {symbol for entry in side.entries.values() for symbol in entry.gist.symbols}
        for member in reversed(self._module.types):  # a plain type is used only by later ones
            is_used = member not in names.plain or f"type.{member.index}" in used
            if is_used and names.firsts[member.canonical] is member:
                entry = self._add_listing("type", member.index, fields[member.index])
                used.update(entry.gist.symbols)


def _tidy_elem(elem: Elem, code: Listing) -> None:
    """Puts each function of a segment on a line of its own."""
    if len(elem.items) > 1:
        separator = " (?=\\$@func)" if elem.as_indices else r" (?=\(ref\.(?:func|null))"
        first, *rest = re.split(separator, code.lines[0].removesuffix(")"))
        code.lines = [first, *[" " + member for member in rest], ")"]
        code.spans *= len(code.lines)


def _note_order(
    kind: str, segments: Sequence[Elem | Data], items: dict[tuple[str, int], Listing]
) -> None:
    """Makes the order of active segments a part of them, if one may overwrite another."""
    active = [(at, one) for at, one in enumerate(segments) if one.offset is not None]
    extents = []
    for _, one in active:
        start = sole_literal(one.offset)
        target, size = (
            (one.table, len(one.items)) if isinstance(one, Elem) else (one.memory, len(one.content))
        )
        extents.append((target, start.value, start.value + size) if start else (target, 0, 1 << 65))
    if any(a[0] == b[0] and a[2] > b[1] for a, b in pairwise(sorted(extents))):
        for (before, _), (index, one) in pairwise(active):
            note = f";; written after ${placeholder(kind, before)}"
            items[kind, index].add(note, one.span)


def _order_locals(param_count: int, body: Body) -> tuple[Body, list[int]]:
    """Returns a copy with its locals in the order of first use, and the index that each had."""
    instrs = body.instrs[:]
    accesses = [at for at, instr in enumerate(instrs) if instr.op.imm == Imm.LOCAL]
    by_type = sorted(range(len(body.locals)), key=lambda local: str(body.locals[local]))
    order = [*range(param_count), *[instrs[at].index for at in accesses]]
    origins = list(dict.fromkeys(order + [param_count + local for local in by_type]))
    places = {origin: place for place, origin in enumerate(origins)}
    for at in accesses:
        instr = instrs[at] = instrs[at].copy()
        instr.index = places[instr.index]
    ordered = with_code(body, instrs)
    ordered.locals = [body.locals[origin - param_count] for origin in origins[param_count:]]
    if len(body.local_spans) == len(origins):
        ordered.local_spans = [body.local_spans[origin] for origin in origins]
    return ordered, origins


def _mir_symbol(found: re.Match[str]) -> str:
    return "$" + (
        placeholder("block", int(found[1])) if found[1] else placeholder("value", int(found[2]))
    )
