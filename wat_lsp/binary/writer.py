"""Writing a valid module as a binary, and accounting for its bytes."""

from typing import NamedTuple

from wat_lsp.binary import format
from wat_lsp.binary.encoder import Encoder, encode_name, encode_sized, encode_unsigned
from wat_lsp.binary.write_names import BodyNames, encode_names
from wat_lsp.binary.write_sections import encode_declarations, encode_vector
from wat_lsp.stackir.generate import generate
from wat_lsp.system.sharing import map_functions
from wat_lsp.wasm.code import Body
from wat_lsp.wasm.module import Custom, Func, Module


def write_module(module: Module, optimize_stack_ir: bool = False, names: bool = False) -> bytes:
    return encode_module(module, optimize_stack_ir, names).data


def write_body(func: Func, body: Body, optimize_stack_ir: bool = False) -> bytes:
    """Returns the locals and the code, without the size before them."""
    return encode_body(func, body, optimize_stack_ir).data


class WrittenBody(NamedTuple):
    """A function's bytes, and what other sections need to know of it."""

    data: bytes
    hints: list[tuple[int, int]]
    uses_data_count: bool
    names: BodyNames


def encode_body(func: Func, body: Body, optimize_stack_ir: bool = False) -> WrittenBody:
    encoder = Encoder()
    encoder.locals(body.locals)
    encoder.code(generate(func, body, optimize_stack_ir))
    names = BodyNames(body.local_names | body.annotated_names, encoder.labels)
    return WrittenBody(encoder.finish(), encoder.hints, encoder.uses_data_count, names)


class Encoded(NamedTuple):
    """A binary, and where its bytes went."""

    data: bytes
    # In order, from `header` on, with each section's id and size counted. A custom section is
    # called `custom NAME`. The sizes add up to the length of `data`.
    sections: list[tuple[str, int]]
    functions: dict[int, int]  # by index: the length of `write_body`
    is_stack_ir_optimized: bool
    bodies: dict[int, WrittenBody]


def encode_module(
    module: Module,
    optimize_stack_ir: bool = False,
    names: bool = False,
    customs: list[Custom] | None = None,
    plain: dict[int, WrittenBody] | None = None,
) -> Encoded:
    """Encodes a valid module.

    `customs` take the place of the module's own. `plain` has bodies that are already encoded as
    they stand, which saves encoding them again unless `optimize_stack_ir` is set.
    """
    bodies = _encode_bodies(module, optimize_stack_ir, plain)
    hints = [(index, body.hints) for index, body in bodies.items() if body.hints]
    contents = encode_declarations(module)
    if bodies:
        contents["code"] = encode_vector([body.data for body in bodies.values()], Encoder.sized)
    if any(body.uses_data_count for body in bodies.values()):
        contents["datacount"] = encode_unsigned(len(module.datas))

    layout = _Layout(module.customs if customs is None else customs)
    layout.add_customs("first")
    for keyword, section_id in format.SECTION_IDS.items():
        layout.add_customs(keyword, before=True)
        if keyword == "code" and hints:
            layout.add_derived(format.HINT_SECTION, encode_vector(hints, _write_hints))
        if keyword in contents:
            layout.add(keyword, section_id, contents[keyword])
        layout.add_customs(keyword, before=False)
    if names:
        inner = {index: body.names for index, body in bodies.items()}
        layout.add_derived(format.NAME_SECTION, encode_names(module, inner))
    layout.add_customs("last")

    data = b"".join([content for _, content in layout.parts])
    sections = [(name, len(content)) for name, content in layout.parts]
    functions = {index: len(body.data) for index, body in bodies.items()}
    return Encoded(data, sections, functions, optimize_stack_ir, bodies)


def encode_section(section_id: int, content: bytes) -> bytes:
    return bytes([section_id]) + encode_sized(content)


def encode_custom(name: str, content: bytes) -> bytes:
    return encode_section(format.CUSTOM_SECTION, encode_name(name) + content)


def _encode_bodies(
    module: Module, optimize: bool, plain: dict[int, WrittenBody] | None
) -> dict[int, WrittenBody]:
    known = plain if plain and not optimize else {}

    def encode(index: int) -> WrittenBody:
        func = module.funcs[index]
        return known.get(index) or encode_body(func, func.read_body(checked=optimize), optimize)

    # Merely encoding is faster than a child's copying of the pages that it reads.
    is_slow = optimize or (not known and any(func.packed for func in module.funcs))
    return dict(map_functions(module, encode, shares=is_slow))


def _write_hints(out: Encoder, entry: tuple[int, list[tuple[int, int]]]) -> None:
    index, hints = entry
    out.unsigned(index)
    out.unsigned(len(hints))
    for offset, hint in hints:
        out.unsigned(offset)
        out.sized(bytes([hint]))


class _Layout:
    """The sections in their order, each with its name."""

    def __init__(self, customs: list[Custom]) -> None:
        self._customs = customs
        self.parts = [("header", format.MAGIC + format.VERSION)]

    def add(self, name: str, section_id: int, content: bytes) -> None:
        self.parts.append((name, encode_section(section_id, content)))

    def add_customs(self, anchor: str, before: bool | None = None) -> None:
        for custom in self._customs:
            if custom.anchor == anchor and (before is None or custom.before == before):
                self._add_custom(custom.name, custom.content)

    def add_derived(self, name: str, content: bytes) -> None:
        """Adds a custom section that comes from the code, unless the module spells out its own."""
        if content and all(custom.name != name for custom in self._customs):
            self._add_custom(name, content)

    def _add_custom(self, name: str, content: bytes) -> None:
        self.parts.append((f"custom {name}", encode_custom(name, content)))
