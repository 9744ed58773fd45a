"""Compiles a user's wat expression into a module of its own, which imports the program's state.

The front end reads it as a function beside the program's declarations, so its names, types and
errors are those of any other code.
"""

import functools
from collections.abc import Iterator
from functools import cached_property
from typing import Final

import wasmtime

from wat_lsp.binary.writer import write_module
from wat_lsp.check.observe import stack_states
from wat_lsp.check.options import ERRORS_ONLY
from wat_lsp.diagnostics.record import ERROR
from wat_lsp.diagnostics.wording import count, quote
from wat_lsp.printing.module import print_text
from wat_lsp.run import binding
from wat_lsp.run.code import add_function, add_type
from wat_lsp.run.debug import layout, support
from wat_lsp.run.debug.guards import guard
from wat_lsp.run.debug.instrument import Instrumented, local_types
from wat_lsp.run.debug.records import Refused
from wat_lsp.run.debug.shadow import ShadowCode
from wat_lsp.run.debug.shorthand import Names, is_load
from wat_lsp.run.records import CannotRun
from wat_lsp.wasm import ops
from wat_lsp.wasm.code import Body, Instr
from wat_lsp.wasm.module import Func, Global, Import, Item, Memory, Module, Table
from wat_lsp.wasm.source import NOWHERE
from wat_lsp.wasm.spaces import IndexSpace, Space
from wat_lsp.wasm.types import I32, ValType
from wat_lsp.workspace.document import Document

# The exports of an expression's module.
VALUE: Final = "value"  # (frame, to): copies the value to a slot
TEST: Final = "test"  # (frame) → what sieve.py expects of a condition

_FRAME: Final = 0


class Declarations:
    """A module's types and items, beside which expressions are read.

    An expression is in the scope of a function, or outside any if that is None.
    """

    def __init__(self, engine: wasmtime.Engine, instrumented: Instrumented) -> None:
        self.engine = engine
        self.instrumented = instrumented
        self.names = functools.cache(functools.partial(Names, instrumented.original))
        self.expression = functools.cache(functools.partial(Expression, self))
        self._length = 0  # of the last expression's function, which ends the document

    def parse(self, function: int | None, text: str) -> tuple[Body, tuple[ValType, ...]]:
        """Returns a body that is `text` and `unreachable`, and what `text` leaves on the stack.

        Raises Refused.
        """
        original, names, document = self.instrumented.original, self.names(function), self._document
        spelled = {index: name for name, index in names.locals.items()}
        types = [] if function is None else local_types(original.funcs[function])
        locals = [f"(local {spelled.get(at, '')} {_nullable(one)})" for at, one in enumerate(types)]
        field = f"(func {' '.join(locals)} nop\n{names.expand(text)}\nunreachable)"
        end = document.length - 1
        document.edit(end - self._length, end, field)
        self._length = len(field)
        for error in document.diagnostics():
            if error.severity == ERROR:
                raise Refused(error.message)
        (analysis,), index = document.analyses(), len(original.funcs)
        body, module = analysis.function(index).body, analysis.module
        last = len(body.instrs) - 2
        return body, stack_states(module, module.funcs[index], body, last, last)[0].types

    @cached_property
    def _document(self) -> Document:
        """A module that imports every item. Each expression is an edit to it."""
        original = self.instrumented.original
        module = _with_types(original)
        for space in (Space.FUNC, Space.TABLE, Space.MEMORY, Space.GLOBAL):
            for item in original.items(space):
                _import(module, space, item)
        declared = f"(elem declare func {' '.join(map(str, range(len(original.funcs))))})"
        text = print_text(module).rstrip().removesuffix(")")
        return Document(f"{text}\n{declared}\n)", options=ERRORS_ONLY)


class Expression:
    """Code with one result and no effect. Raises Refused.

    With `to_address`, the text has to be a load, and the result is the address that it is given.
    """

    def __init__(
        self,
        declarations: Declarations,
        function: int | None,
        text: str,
        is_condition: bool = False,
        to_address: bool = False,
    ) -> None:
        self._instrumented = declarations.instrumented
        body, types = declarations.parse(function, text)
        self._locals, self._instrs = body.locals, list(_reachable(body.instrs[:-2]))
        self._check(is_condition)
        if len(types) != 1:
            raise Refused(f"an expression has one value, and this has {count(len(types), 'value')}")
        self.type, self.last = types[0], self._instrs[-1]
        if is_condition and self.type is not I32:
            raise Refused(f"a condition is an i32, and this is {self.type}")
        if to_address:
            if not is_load(self.last.op):
                raise Refused("watch a global, a load such as `i32.load $p`, or ADDRESS:LENGTH")
            self.type = self._instrs.pop().effect.params[0]
        read = dict.fromkeys(one.index for one in self._instrs if one.op is ops.GLOBAL_GET)
        self._globals = {index: position for position, index in enumerate(read)}
        whole = self._instrumented.module
        self.imports: list[tuple[IndexSpace, int]] = [
            *support.indexed_state(whole, self._instrumented.shadow),
            *[(Space.GLOBAL, index) for index in read],
        ]
        try:
            binary = write_module(self._module(is_condition))
            self.compiled = binding.compile_module(declarations.engine, binary)
        except CannotRun as refusal:
            raise Refused(str(refusal)) from None

    def _check(self, is_condition: bool) -> None:
        """Refuses what only checked code shows. `Names.expand` has refused what writes."""
        depth = 0
        for instr in self._instrs:
            op = instr.op
            if op is ops.LOOP:
                raise Refused("an expression cannot have a `loop`, which might never end")
            if op.allocates and is_condition:
                raise Refused(
                    f"a condition cannot have {quote(op.name)}, which may run out of memory"
                )
            if op is ops.RETURN or (op.has_labels and max(instr.labels(), default=-1) >= depth):
                raise Refused("an expression can branch only to a block of its own")
            if op is ops.GLOBAL_GET and instr.index in self._instrumented.unreadable:
                name = self._instrumented.original.globals[instr.index].spell(instr.index)
                raise Refused(f"nothing supplies the value of {quote(name)}")
            depth += op.nesting

    def _module(self, is_condition: bool) -> Module:
        module = _with_types(self._instrumented.original)
        for space, index in self.imports:
            _import(module, space, self._instrumented.module.items(space)[index])
        code = self._evaluation(module, 2, is_guarded=False)
        code.mirror_operands([self.type], 1, 0)
        add_function(module, add_type(module, [I32, I32], []), code.op("drop"), VALUE)
        if is_condition:
            code = self._evaluation(module, 1, is_guarded=True).op("i32.eqz").op("i32.eqz")
            add_function(module, add_type(module, [I32], [I32]), code, TEST)
        return module

    def _evaluation(self, module: Module, param_count: int, is_guarded: bool) -> ShadowCode:
        shadow = self._instrumented.shadow
        code = ShadowCode(shadow, param_count)
        for instr in self._instrs:
            if instr.op is ops.LOCAL_GET:
                code.read_slot(self._locals[instr.index], _FRAME, layout.slot(instr.index))
            elif instr.op is ops.GLOBAL_GET:
                code.op("global.get", self._globals[instr.index])
            elif instr.op is ops.REF_FUNC:
                code.i32(instr.index).op("table.get", shadow.functions)
                code.of_reference("ref.cast", instr.effect.results[0])
            else:
                if is_guarded and instr.op.may_trap:
                    guard(code, module, instr)
                code.instrs.append(instr)
        return code


def _reachable(instrs: list[Instr]) -> Iterator[Instr]:
    """Yields the code without what follows an instruction that never falls through."""
    dead = None  # how many constructs the dead code has opened
    for instr in instrs:
        op = instr.op
        if dead is not None and (dead or not (op.closes or op.divides)):
            dead += op.nesting
        else:
            dead = 0 if op.terminates else None
            yield instr


def _with_types(original: Module) -> Module:
    module = Module()
    module.groups, module.types = list(original.groups), list(original.types)
    return module


def _import(module: Module, space: IndexSpace, item: Item) -> None:
    """Appends an import with the name and the type of another module's item."""
    imported: Item
    if isinstance(item, Func):
        imported = Func(item.type)
    elif isinstance(item, Global):
        imported = Global(item.type, item.mutable)
    elif isinstance(item, Table):
        imported = Table(item.limits, item.element)
    else:
        assert isinstance(item, Memory)
        imported = Memory(item.limits)
        imported.page_size_log2 = item.page_size_log2
    imported.name, imported.imported = item.name, True
    module.imports.append(Import("", "", space, len(module.items(space)), NOWHERE))
    module.items(space).append(imported)  # type: ignore[attr-defined]


def _nullable(value_type: ValType) -> ValType:
    """Returns the type as which a local is read, since it may not be set yet."""
    return value_type.heap.ref_null if value_type.heap else value_type
