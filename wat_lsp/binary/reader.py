"""Reading a binary into module records. Their spans are offsets in bytes."""

from collections.abc import Callable
from functools import partial
from typing import Final

from wat_lsp.binary import format
from wat_lsp.binary.decoder import Decoder, Unreadable
from wat_lsp.binary.read_body import EncodedBody
from wat_lsp.binary.read_customs import read_hints, read_names
from wat_lsp.binary.read_sections import read_entry
from wat_lsp.check.context import ModuleFacts
from wat_lsp.check.engine_limits import body_excesses
from wat_lsp.check.module import check_declarations, check_function, check_module
from wat_lsp.check.options import DEFAULT_OPTIONS
from wat_lsp.diagnostics.record import Diagnostic, in_order
from wat_lsp.system.sharing import map_functions
from wat_lsp.wasm.code import Body, PackedBody
from wat_lsp.wasm.module import Custom, Func, Module
from wat_lsp.wasm.source import FILE_START, Span
from wat_lsp.wasm.subtyping import Canonicalizer
from wat_lsp.wasm.types import FUNC

# A few bytes can declare billions of locals. Real code spends bytes on each local that it has, so
# a module may declare one for each of its bytes, and this many more.
SPARE_LOCALS: Final = 1_000_000
_ORDER: Final = list(format.SECTION_IDS)
_UNREADABLE: Final = ("malformed-binary", "limit-exceeded", "unsupported-proposal")
_COMPONENT_VERSION: Final = b"\x0d\0\1\0"


def read_module(
    data: bytes, features: frozenset[str] = DEFAULT_OPTIONS.features
) -> tuple[Module, list[Diagnostic]]:
    """Returns the module, checked, and its errors. A malformed binary gives an empty module.

    The bodies about which there is nothing to report stay packed.
    """
    reader = _Reader(data)
    try:
        module = reader.read()
        reader.unpack_faulty_bodies()
        errors = reader.file.errors + check_module(module, features)
    except Unreadable as unreadable:
        module, errors = Module(), [unreadable.diagnostic]
    for error in errors:
        error.is_in_binary = True
    return module, in_order(errors)


def read_declarations(data: bytes) -> tuple[Module, list[Diagnostic]]:
    """Returns the module and the errors outside its functions' code, which is not read."""
    reader = _Reader(data)
    try:
        module = reader.read()
    except Unreadable as unreadable:
        return Module(), [unreadable.diagnostic]
    return module, reader.file.errors + check_declarations(ModuleFacts(module), None)


def is_readable(errors: list[Diagnostic]) -> bool:
    """Returns whether `read_module` decoded the whole binary, even if it is invalid."""
    return not any(error.code in _UNREADABLE for error in errors)


def _unpack(facts: ModuleFacts, func: Func, encoded: EncodedBody, checked: bool) -> Body:
    body = encoded.decode([])
    if checked:
        check_function(facts, func, body, "")
    return body


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._module = Module()
        self.file = Decoder(data, self._module.types)
        self._rank = -1  # in _ORDER, of the last section
        self._data_count: int | None = None
        self._locals_left = SPARE_LOCALS + len(data)
        self._customs: list[tuple[Custom, Decoder]] = []
        self._bodies: dict[int, EncodedBody] = {}
        self._facts = ModuleFacts(self._module)

    def read(self) -> Module:
        """Reads all but the code of the functions."""
        try:
            self._read_sections()
        except Unreadable:
            for body in self._bodies.values():
                body.decode([])  # a fault in there comes first
            raise
        canonicalizer = Canonicalizer()
        for group in self._module.groups:
            canonicalizer.add(group.types)
        self._interpret_customs()
        return self._module

    def unpack_faulty_bodies(self) -> None:
        for index, is_clean in list(map_functions(self._module, self._is_clean)):
            if not is_clean:
                self._module.funcs[index].body = self._bodies[index].decode(self.file.errors)

    def _is_clean(self, index: int) -> bool:
        func, facts = self._module.funcs[index], self._facts
        errors: list[Diagnostic] = []
        try:
            body = self._bodies[index].decode(errors)
        except Unreadable:
            return False
        facts.has_widening_casts = False
        return func.type.kind is FUNC and not (
            errors
            or check_function(facts, func, body, "")
            or facts.has_widening_casts
            or body_excesses(func, body, func.code_size)
        )

    def _read_sections(self) -> None:
        self._read_header()
        while self.file.position < self.file.end:
            self._read_section()
        module = self._module
        if any(not func.imported and not func.has_body for func in module.funcs):
            message = "functions are declared, but there is no code section"
            raise self.file.fault(message, self.file.end)
        if self._data_count not in (None, len(module.datas)):
            message = f"the data count is {self._data_count}, but there are {len(module.datas)}"
            raise self.file.fault(message, self.file.end)

    def _read_header(self) -> None:
        file = self.file
        if not format.MAGIC.startswith(file.data[:4]):
            raise file.fault("not a WebAssembly binary, which starts with 00 61 73 6d", 0)
        version = file.take(8)[4:]
        if version == _COMPONENT_VERSION:
            raise file.fault(
                "this is a component, and not a core module", 4, "unsupported-proposal"
            )
        if version != format.VERSION:
            raise file.fault(f"unknown binary version {int.from_bytes(version, 'little')}", 4)

    def _read_section(self) -> None:
        start = self.file.position
        section_id = self.file.byte_below(max(format.SECTION_KEYWORDS) + 1, "section id")
        if section_id == format.CUSTOM_SECTION:
            self._read_custom(self.file.sized("custom section"))
            return
        keyword = format.SECTION_KEYWORDS[section_id]
        rank = _ORDER.index(keyword)
        if rank <= self._rank:
            place = "twice" if rank == self._rank else f"after the {_ORDER[self._rank]} section"
            raise self.file.fault(f"the {keyword} section must not come {place}", start)
        self._rank = rank
        source = self.file.sized(f"{keyword} section")
        if keyword == "start":
            self._module.start = source.unsigned()
            self._module.start_span = source.span(start)
        elif keyword == "datacount":
            self._data_count = source.unsigned()
        elif keyword == "code":
            self._read_code(source)
        else:
            for _ in range(source.count()):
                read_entry(source, self._module, keyword)
        source.expect_end()

    def _read_code(self, section: Decoder) -> None:
        defined = [entry for entry in enumerate(self._module.funcs) if not entry[1].imported]
        start = section.position
        count = section.count()
        if count != len(defined):
            message = f"the func section has {len(defined)} entries, but the code section {count}"
            raise section.fault(message, start)
        for index, func in defined:
            source = section.sized("function")
            body = EncodedBody(source, self._data_count is not None)
            self._locals_left -= body.local_count
            if self._locals_left < 0:
                code = "malformed-binary" if body.local_count >> 32 else "limit-exceeded"
                message = f"too many locals: this function declares {body.local_count:,}"
                raise source.fault(message, body.start, code)
            self._bodies[index] = body
            func.span = Span(FILE_START, body.start, source.end)
            unpack = partial(_unpack, self._facts, func, body)
            func.packed = PackedBody(unpack, source.end - body.start)

    def _read_custom(self, source: Decoder) -> None:
        name = source.name()
        custom = Custom(name, source.data[source.position : source.end])
        if self._rank < 0:
            custom.before, custom.anchor = True, "first"
        elif _ORDER[self._rank] == "datacount":  # which other tools do not know as an anchor
            custom.before, custom.anchor = True, "code"
        else:
            custom.anchor = _ORDER[self._rank]
        self._customs.append((custom, source))

    def _interpret_customs(self) -> None:
        """Names and hints move into the records. Every other custom section stays as it is."""
        readers = {format.NAME_SECTION: read_names, format.HINT_SECTION: read_hints}
        final_anchor = _ORDER[self._rank] if self._rank >= 0 else "first"
        after_names = False  # which the writer puts after every anchor but `last`
        for custom, source in self._customs:
            read = readers.pop(custom.name, None)
            if read is not None and self._interprets(read, source):
                after_names |= read is read_names and custom.anchor == final_anchor
                continue
            if after_names:
                custom.before, custom.anchor = False, "last"
            self._module.customs.append(custom)

    def _interprets(
        self, read: Callable[[Decoder, Module, dict[int, EncodedBody]], None], source: Decoder
    ) -> bool:
        try:
            read(source, self._module, self._bodies)
        except Unreadable:
            return False
        return True
