"""A module as the engine gets it, and the way back from the engine's frames to its code."""

import itertools
from collections.abc import Collection
from typing import Final, NamedTuple

from wat_lsp.binary import format
from wat_lsp.binary.encoder import encode_name
from wat_lsp.binary.offsets import body_offsets
from wat_lsp.binary.writer import encode_custom, encode_section, write_module
from wat_lsp.run.barriers import BARRIER_PARTS, with_barriers
from wat_lsp.run.code import (
    OWN,
    CodeBuilder,
    add_export,
    add_function,
    add_hook,
    add_type,
    extensible_copy,
)
from wat_lsp.wasm import ops
from wat_lsp.wasm.code import Body, Instr
from wat_lsp.wasm.instructions import OPS
from wat_lsp.wasm.module import Func, Import, Limits, Memory, Module, Table
from wat_lsp.wasm.source import NOWHERE
from wat_lsp.wasm.spaces import SPACE_KEYWORDS, IndexSpace, Space
from wat_lsp.wasm.types import I32, I64

# The exports that an image adds.
ENTRY: Final = "entry"
START: Final = "start"
TAG: Final = "tag {}"
MEMORY: Final = "memory {}"
GROWTH_HOOK: Final = "growth"  # gets a position in `Image.growing`, the size, and the amount

MOST_COMMON_PAGES: Final = 1 << 16

_MEMORY_GROW: Final = OPS["memory.grow"]
_ADAPTED: Final = frozenset([ops.GLOBAL_GET, ops.TABLE_GROW, _MEMORY_GROW])
_LABELS: Final = map(str, itertools.count())


class RawFrame(NamedTuple):
    """A frame as the engine reports it."""

    module: str  # the label of its image
    function: int
    offset: int  # in bytes, from the function's locals
    function_start: int = 0  # of those locals, in the binary that was compiled


def add_common_memory(module: Module, pages: int) -> int:
    """Appends the memory that all the images in a store share, and returns its index.

    It is the host's, so no cap applies to it, and any thread can read it. Add no memory after it.
    """
    memory = Memory(Limits(pages))
    memory.imported, memory.limits.shared, memory.limits.maximum = True, True, MOST_COMMON_PAGES
    module.memories.append(memory)
    return len(module.memories) - 1


class Image:
    """A valid module with its bodies, adapted so that the host sees what it has to explain.

    - Reading one of the `unreadable` globals traps.
    - A `memory.grow` or `table.grow` that fails calls GROWTH_HOOK.
    - The tags, the memories and the function `entry` are exported. So is the start function,
      which the host calls once its hooks are in place.
    - A trap's frame stands at the very instruction that traps.
    - After `add_common_memory`, the last imports are its own memories and then the common one.

    Items are only appended. Apart from the barriers, instructions are replaced one for one.
    """

    def __init__(
        self, module: Module, unreadable: Collection[int] = (), entry: int | None = None
    ) -> None:
        self.label = next(_LABELS)
        self.growing: list[Memory | Table] = []
        self._original = module
        self._unreadable = unreadable
        self._module = adapted = extensible_copy(module)
        self._growers: dict[tuple[IndexSpace, int], int] = {}  # the function that grows each item
        self._hook: int | None = None
        for index, func in enumerate(module.funcs):
            if func.body is not None:
                instrs = func.body.instrs
                instrs = [self._adapt(one) if one.op in _ADAPTED else one for one in instrs]
                adapted.funcs[index] = Func(func.type)
                adapted.funcs[index].body = Body(func.body.locals, with_barriers(instrs))
        for index in range(len(module.tags)):
            add_export(adapted, TAG.format(index), Space.TAG, index)
        for index in range(len(module.memories)):
            add_export(adapted, MEMORY.format(index), Space.MEMORY, index)
        self.own_memories = Module()  # exports those that the image imports instead of defining
        self.common_pages = 0  # that it needs of the common memory, if it imports that
        imported = sum(one.space == Space.MEMORY for one in module.imports)
        if any(memory.imported for memory in module.memories[imported:]):
            self._import_memories(imported)
        for name, function in ((ENTRY, entry), (START, module.start)):
            if function is not None:
                add_export(adapted, name, Space.FUNC, function)
        adapted.start = None

    def binary(self) -> bytes:
        """Returns the module's bytes, with the label as its name."""
        names = encode_section(format.MODULE_NAMES, encode_name(self.label))
        return write_module(self._module) + encode_custom(format.NAME_SECTION, names)

    def instr_at(self, frame: RawFrame) -> Instr | None:
        """Returns the original instruction at which a frame stands, if it stands at one."""
        if frame.function >= len(self._original.funcs):
            return None
        original, adapted = (
            one.funcs[frame.function].body for one in (self._original, self._module)
        )
        assert original is not None and adapted is not None
        placed = zip(adapted.instrs, body_offsets(adapted.locals, adapted.instrs), strict=False)
        offsets = [offset for one, offset in placed if one not in BARRIER_PARTS]
        instr = original.instrs[offsets.index(frame.offset)] if frame.offset in offsets else None
        return instr if instr and instr.end else None  # one that a rewrite has added has no place

    def _import_memories(self, first: int) -> None:
        """Imports the common memory. Imports come first, so those before it become imports too."""
        module = self._module
        for index, memory in enumerate(module.memories[first:], first):
            module.imports.append(Import(OWN, "", Space.MEMORY, index, NOWHERE))
            if not memory.imported:
                add_export(self.own_memories, str(index), Space.MEMORY, index - first)
                self.own_memories.memories.append(memory)
                module.memories[index] = imported = Memory(memory.limits)
                imported.imported, imported.page_size_log2 = True, memory.page_size_log2
        self.common_pages = module.memories[-1].limits.minimum

    def _adapt(self, instr: Instr) -> Instr:
        if instr.op is ops.GLOBAL_GET:
            return Instr(ops.UNREACHABLE) if instr.index in self._unreadable else instr
        grown = (instr.op.space, instr.index)
        if grown not in self._growers:
            self._growers[grown] = self._add_grower(*grown)
        call = Instr(ops.CALL)
        call.index = self._growers[grown]
        return call

    def _add_grower(self, space: IndexSpace, index: int) -> int:
        """Appends a function that grows a memory or a table, and tells the host if that fails."""
        module, keyword = self._module, SPACE_KEYWORDS[space]
        item = module.items(space)[index]
        assert isinstance(item, Memory | Table)
        if self._hook is None:
            self._hook = add_hook(module, GROWTH_HOOK)
        address = item.limits.address
        params = [item.element, address] if isinstance(item, Table) else [address]
        widen = "i64.extend_i32_u" if address is I32 else "nop"
        code = CodeBuilder(len(params))
        result = code.new_local(address)
        for param in range(len(params)):
            code.get(param)
        code.op(f"{keyword}.grow", index).op("local.tee", result)
        code.op(f"{address}.const", value=1).op(f"{address}.add").op(f"{address}.eqz").op("if")
        code.i32(len(self.growing)).op(f"{keyword}.size", index).op(widen)
        code.get(len(params) - 1).op(widen)
        code.i32(0).typed("call_indirect", add_type(module, [I32, I64, I64], []), self._hook)
        self.growing.append(item)
        return add_function(module, add_type(module, params, [address]), code.op("end").get(result))
