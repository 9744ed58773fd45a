"""Compiles a user's wat expression into a module of its own, which imports the program's state.

The front end reads it as a function beside the program's declarations, so its names, types and
errors are those of any other code.
"""

from collections.abc import Collection
from functools import cached_property
from typing import Final

import wasmtime

from wat_lsp.binary.writer import write_module
from wat_lsp.diagnostics.wording import count, quote
from wat_lsp.printing.module import print_text
from wat_lsp.run import binding
from wat_lsp.run.code import add_function, add_hook, add_type, extensible_copy
from wat_lsp.run.debug import layout, support
from wat_lsp.run.debug.guards import guard
from wat_lsp.run.debug.instrument import Instrumented, local_types
from wat_lsp.run.debug.records import Refused
from wat_lsp.run.debug.shadow import ShadowCode
from wat_lsp.run.instrumenting.sites import find_sites
from wat_lsp.run.records import CannotRun
from wat_lsp.views.reading import read_subjects
from wat_lsp.views.refusals import Rejected
from wat_lsp.wasm import ops
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.module import Global, Import, Item, Memory, Module, Table
from wat_lsp.wasm.source import NOWHERE
from wat_lsp.wasm.spelling import spell_id
from wat_lsp.wasm.types import I32, ValType

# The exports of an expression's module.
VALUE: Final = "value"  # (frame, to): copies the value to a slot
FILTER: Final = "filter"  # (frame, site) → 0 if it and the later conditions are surely false there
NEXT_FILTER: Final = "next filter"  # a hook, for the next condition's FILTER

_FRAME: Final = 0
_PARAM_COUNT: Final = 2


class Expression:
    """Code with one result and no effect, in the scope of a function. Raises Refused.

    As a condition, it is for the stop sites with these numbers.
    """

    def __init__(
        self, program: "Declarations", function: int, text: str, sites: Collection[int] = ()
    ) -> None:
        self._program = program
        self._sites = sites
        self._module = program.parse(function, text)
        body = self._module.funcs[0].body
        assert body is not None
        self._locals, self._instrs = body.locals, body.instrs[:-2]
        for instr in self._instrs:
            self._check(instr)
        types = find_sites(self._module)[-1].types
        if len(types) != 1:
            raise Refused(f"an expression has one value, and this has {count(len(types), 'value')}")
        self.type = types[0]
        if sites and self.type is not I32:
            raise Refused(f"a condition is an i32, and this is {self.type}")
        try:
            self.compiled = self._compile()
        except CannotRun as refusal:
            raise Refused(str(refusal)) from None

    def _compile(self) -> wasmtime.Module:
        module = extensible_copy(self._module)
        code = self._evaluation(is_guarded=False)
        code.mirror_operands([self.type], 1, 0)
        add_function(module, add_type(module, [I32, I32], []), code.op("drop"), VALUE)
        if self._sites:
            self._add_filter(module)
        return binding.compile_module(self._program.engine, write_module(module))

    def _check(self, instr: Instr) -> None:
        op = instr.op
        steers = op.has_labels or op.terminates or op is ops.LOOP
        if steers or op.writes or op.allocates or op in (ops.LOCAL_SET, ops.LOCAL_TEE):
            raise Refused(f"an expression may only read, so it cannot have {quote(op.name)}")
        if op is ops.GLOBAL_GET and instr.index in self._program.instrumented.unreadable:
            name = self._module.globals[instr.index].spell(instr.index)
            raise Refused(f"nothing supplies the value of {quote(name)}")

    def _evaluation(self, is_guarded: bool) -> ShadowCode:
        code = ShadowCode(self._program.instrumented.shadow, _PARAM_COUNT)
        for instr in self._instrs:
            if instr.op is ops.LOCAL_GET:
                code.read_slot(self._locals[instr.index], _FRAME, layout.slot(instr.index))
                continue
            if is_guarded and instr.op.may_trap:
                guard(code, self._module, instr)
            code.instrs.append(instr)
        return code

    def _add_filter(self, module: Module) -> None:
        signature, hook = add_type(module, [I32, I32], [I32]), add_hook(module, NEXT_FILTER)
        may_hold = add_function(module, signature, self._evaluation(is_guarded=True))
        code = ShadowCode(self._program.instrumented.shadow, _PARAM_COUNT).i32(0)
        for site in self._sites:
            code.get(1).i32(site).op("i32.eq").op("i32.or")
        code.op("if").get(0).get(1).op("call", may_hold)
        code.op("if").i32(1).op("return").op("end").op("end")
        code.i32(0).op("table.get", hook).op("ref.is_null").op("if").i32(0).op("return").op("end")
        code.get(0).get(1).i32(0).typed("call_indirect", signature, hook)
        add_function(module, signature, code, FILTER)


class Declarations:
    """A program's types, and its state as imports, beside which expressions are read."""

    def __init__(self, engine: wasmtime.Engine, instrumented: Instrumented) -> None:
        self.engine = engine
        self.instrumented = instrumented
        self._watched: dict[tuple[int, str], Expression] = {}

    def watch(self, function: int, text: str) -> Expression:
        """Returns an expression, which is compiled only once. Raises Refused."""
        if (function, text) not in self._watched:
            self._watched[function, text] = Expression(self, function, text)
        return self._watched[function, text]

    def parse(self, function: int, text: str) -> Module:
        """Returns a module whose one function is `text` and `unreachable`. Raises Refused."""
        func = self.instrumented.original.funcs[function]
        names = func.body.local_names if func.body else {}
        spelled = {index: spell_id(name) for index, name in names.items() if name}
        if (text := text.strip()).startswith("$"):
            text = f"{'local' if text in spelled.values() else 'global'}.get {text}"
        locals = [
            f"(local {spelled.get(index, '')} {_nullable(value_type)})"
            for index, value_type in enumerate(local_types(func))
        ]
        try:
            (subject,) = read_subjects(
                f"{self._text}\n(func {' '.join(locals)} nop\n{text}\nunreachable))"
            )
        except Rejected as rejected:
            raise Refused(rejected.errors[0].message) from None
        module = subject.module()
        if len(module.funcs) != 1:
            raise Refused("an expression cannot close a parenthesis that it has not opened")
        return module

    @cached_property
    def _text(self) -> str:
        """The module, without its last parenthesis."""
        original, whole = self.instrumented.original, self.instrumented.module
        module = Module()
        module.groups, module.types = list(original.groups), list(original.types)
        for space, index in support.state_items(original):
            item = _as_import(whole.items(space)[index])
            module.items(space).append(item)  # type: ignore[attr-defined]
            module.imports.append(Import("", "", space, index, NOWHERE))
        return print_text(module).rstrip().removesuffix(")")


def _as_import(item: Item) -> Item:
    """Returns an import with the name and the type of a global, a table or a memory."""
    imported: Item
    if isinstance(item, Global):
        imported = Global(item.type, item.mutable)
    elif isinstance(item, Table):
        imported = Table(item.limits, item.element)
    else:
        assert isinstance(item, Memory)
        imported = Memory(item.limits)
        imported.page_size_log2 = item.page_size_log2
    imported.name, imported.imported = item.name, True
    return imported


def _nullable(value_type: ValType) -> ValType:
    """Returns the type as which a local is read, since it may not be set yet."""
    return value_type.heap.ref_null if value_type.heap else value_type
