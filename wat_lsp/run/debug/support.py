"""The functions that are added to a module: some for its own code, some for the debugger."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Final

from wat_lsp.run.code import CodeBuilder, add_export, add_function, add_hook, add_type
from wat_lsp.run.debug import layout
from wat_lsp.run.debug.shadow import HIERARCHIES, Shadow, ShadowCode
from wat_lsp.wasm.module import DEFAULT_PAGE_SIZE_LOG2, Elem, Global, Limits, Mode, Module, Table
from wat_lsp.wasm.spaces import IndexSpace, Space
from wat_lsp.wasm.types import ANY, ARRAY, FUNC, I32, I64, STRUCT, DefType, FieldType, HeapType

# The exports. Each address is a slot's.
STATE: Final = "state {} {}"  # by space and index: each of `indexed_state`, and each global
VISIT: Final = "visit"  # hooks, for sieve.py's functions
WROTE: Final = "wrote"
SET_NUMBER: Final = "set number"  # (the instance's)
RESERVE: Final = "reserve"  # (end): makes room for slots
GLOBALS: Final = "globals"  # (to): copies every global
REFERENCE: Final = "reference {}"  # (at) → the reference, from the table of this hierarchy
FUNCTION: Final = "function"  # (index) → its reference
CLASSIFY: Final = "classify"  # (at) → the index of the object's type, or -1
LENGTH: Final = "length"  # (at) → the array's
UNFOLD: Final = "unfold {}"  # (at, element, to): copies a struct's fields or one element

# Reading a stopped program takes stack. So each time that its frames have grown by so many bytes,
# it makes so many nested calls, and overflows while that much is still left.
_DEPTH_STEP: Final = 512
_SPARE_CALLS: Final = 1500


@dataclass(frozen=True)
class Support:
    """The indices of the added functions that a module's own code calls."""

    enter: int  # (size, site) → the new frame
    probe: int  # (site, remaining): asks the sieve if there may be a reason to stop
    wrote: int  # (key, start, size, remaining) → whether a watchpoint is on that


def add_support(module: Module, shadow: Shadow, unreadable: Collection[int]) -> Support:
    """Appends the functions, and exports the state. They leave out the `unreadable` globals."""
    _add_function_references(module, shadow)
    for space, index in indexed_state(module, shadow):
        add_export(module, STATE.format(space, index), space, index)
    for index in range(len(module.globals)):
        add_export(module, STATE.format(Space.GLOBAL, index), Space.GLOBAL, index)
    _add_inspectors(module, shadow, unreadable)
    number = _add_global(module)
    code = CodeBuilder().get(0).op("global.set", number)
    add_function(module, add_type(module, [I32], []), code, SET_NUMBER)
    enter = _add_enter(module, shadow, number)
    return Support(enter, _add_probe(module, shadow), _add_wrote(module, shadow, number))


def indexed_state(module: Module, shadow: Shadow) -> list[tuple[IndexSpace, int]]:
    """Returns the memories and the tables, up to the shadow's. An expression imports them all."""
    sizes = {Space.MEMORY: len(module.memories), Space.TABLE: shadow.functions + 1}
    return [(space, index) for space, size in sizes.items() for index in range(size)]


def _add_global(module: Module) -> int:
    module.globals.append(Global(I32, True))
    module.globals[-1].init = CodeBuilder().i32(0).finish().instrs
    return len(module.globals) - 1


def _add_function_references(module: Module, shadow: Shadow) -> None:
    elem = Elem(FUNC.ref_null)
    elem.items = [
        CodeBuilder().op("ref.func", index).finish().instrs for index in range(len(module.funcs))
    ]
    elem.mode, elem.table, elem.explicit_table = Mode.ACTIVE, shadow.functions, True
    elem.offset, elem.as_indices = CodeBuilder().i32(0).finish().instrs, True
    module.elems.append(elem)
    module.tables.append(Table(Limits(len(elem.items)), FUNC.ref_null))
    code = ShadowCode(shadow, 1).get(0).op("table.get", elem.table)
    add_function(module, add_type(module, [I32], [FUNC.ref_null]), code, FUNCTION)


def _add_reserve(module: Module, shadow: Shadow) -> int:
    code, end = ShadowCode(shadow, 1), 0
    pages = code.new_local(I32)
    code.get(end).i32(layout.FRAMES).op("i32.add").i32(DEFAULT_PAGE_SIZE_LOG2).op("i32.shr_u")
    code.op("local.tee", pages).op("memory.size", shadow.memory).op("i32.ge_u").op("if")
    code.get(pages).op("memory.grow", shadow.memory).op("drop").op("end")
    for heap in HIERARCHIES:
        table = shadow.table(heap)
        code.table_index(end).op("table.size", table).op("i32.ge_u").op("if")
        code.of_reference("ref.null", heap.ref_null).table_index(end, layout.SLOT)
        code.op("table.grow", table).op("drop").op("end")
    return add_function(module, add_type(module, [I32], []), code, RESERVE)


def _add_deepen(module: Module, shadow: Shadow, deepest: int) -> int:
    """Adds a function that prepares for frames up to an end, which is past the global `deepest`."""
    takes_number = add_type(module, [I32], [])
    code = CodeBuilder().get(0).op("if").get(0).i32(1).op("i32.sub").op("call", len(module.funcs))
    recurse = add_function(module, takes_number, code.op("end"))
    code = CodeBuilder().i32(_SPARE_CALLS).op("call", recurse)
    code.get(0).i32(_DEPTH_STEP).op("i32.add").op("global.set", deepest)
    code.op("global.get", deepest).op("call", _add_reserve(module, shadow))
    return add_function(module, takes_number, code)


def _add_enter(module: Module, shadow: Shadow, number: int) -> int:
    deepest = _add_global(module)
    deepen = _add_deepen(module, shadow, deepest)
    code, size, site = ShadowCode(shadow, 2), 0, 1
    parent, frame, end = (code.new_local(I32) for _ in range(3))
    code.control("i32.load", layout.TOP).op("local.tee", parent)
    code.in_frame("i32.load", layout.IS_LEAVING).op("if")
    code.get(parent).in_frame("i32.load", layout.PARENT).set(parent).op("end")
    code.get(parent).in_frame("i32.load", layout.LAST).i32(layout.HEADER).op("i32.add")
    code.op("local.tee", frame).get(size).op("i32.add").op("local.tee", end)
    code.op("global.get", deepest).op("i32.gt_u").op("if")
    code.get(end).op("call", deepen).op("end")
    code.get(frame).get(end).i32(layout.SLOT).op("i32.sub").in_frame("i32.store", layout.LAST)
    code.get(frame).get(parent).in_frame("i32.store", layout.PARENT)
    code.get(frame).get(site).in_frame("i32.store", layout.SITE)
    code.get(frame).i32(0).in_frame("i32.store", layout.IS_LEAVING)
    code.get(frame).op("global.get", number).in_frame("i32.store", layout.INSTANCE)
    code.i32(0).get(frame).access("i32.store", layout.TOP).get(frame)
    return add_function(module, add_type(module, [I32, I32], [I32]), code)


def reasons_to_stop(code: ShadowCode, frame: int) -> None:
    """Appends code that pops a time, and pushes whether to stop. A deadline of 0 wraps to never."""
    code.control("i64.load", layout.DEADLINE).op("i64.const", value=1).op("i64.sub").op("i64.gt_u")
    code.get(frame).control("i32.load", layout.STEPPED).op("i32.le_u").op("i32.or")


def _add_probe(module: Module, shadow: Shadow) -> int:
    hook = add_hook(module, VISIT)
    code, site, remaining = ShadowCode(shadow, 2), 0, 1
    frame, stops, time = code.new_local(I32), code.new_local(I32), code.new_local(I64)
    code.control("i32.load", layout.TOP).op("local.tee", frame)
    code.get(site).in_frame("i32.store", layout.SITE)
    code.control("i64.load", layout.CLOCK).get(remaining).op("i64.extend_i32_u").op("i64.sub")
    reasons_to_stop(code.op("local.tee", time), frame)
    code.op("local.tee", stops).control("i32.load", layout.WAS_WRITTEN).op("i32.or")
    code.get(site).get(site).op("i32.add").flag(layout.breakpoint_flag(0)).op("i32.or").op("if")
    code.get(frame).get(site).get(time).get(stops).i32(0)
    code.typed("call_indirect", add_type(module, [I32, I32, I64, I32], []), hook).op("end")
    return add_function(module, add_type(module, [I32, I32], []), code)


def _add_wrote(module: Module, shadow: Shadow, number: int) -> int:
    hook, params = add_hook(module, WROTE), [I32, I64, I64, I32]
    code = ShadowCode(shadow, len(params)).op("global.get", number)
    for param in range(len(params)):
        code.get(param)
    code.i32(0).typed("call_indirect", add_type(module, [I32, *params], []), hook)
    code.control("i32.load", layout.WAS_WRITTEN)
    return add_function(module, add_type(module, params, [I32]), code)


def _add_inspectors(module: Module, shadow: Shadow, unreadable: Collection[int]) -> None:
    """Adds the functions that read globals and objects, whose types only the module can name."""
    aggregates = [one for one in module.types if one.kind in (STRUCT, ARRAY)]

    def reference(code: ShadowCode, heap: HeapType = ANY) -> ShadowCode:
        return code.table_index(0).op("table.get", shadow.table(heap))

    code = ShadowCode(shadow, 1)
    for index, item in enumerate(module.globals):
        if index not in unreadable:
            code.op("global.get", index).mirror_operands([item.type], 0, layout.SLOT * index)
            code.op("drop")
    add_function(module, add_type(module, [I32], []), code, GLOBALS)
    for heap in HIERARCHIES:
        code, name = reference(ShadowCode(shadow, 1), heap), REFERENCE.format(heap.name)
        add_function(module, add_type(module, [I32], [heap.ref_null]), code, name)
    measures = add_type(module, [I32], [I32])
    code = reference(ShadowCode(shadow, 1)).of_reference("ref.cast", ARRAY.ref).op("array.len")
    add_function(module, measures, code, LENGTH)
    code = ShadowCode(shadow, 1)
    for definition in reversed(aggregates):  # a subtype comes after its supertype
        reference(code.i32(definition.index)).of_reference("ref.test", definition.ref)
        code.op("br_if").op("drop")
    add_function(module, measures, code.i32(-1), CLASSIFY)
    unfolds = add_type(module, [I32, I32, I32], [])
    for definition in aggregates:
        code = ShadowCode(shadow, 3)
        for position, field in enumerate(definition.fields):
            reference(code).of_reference("ref.cast", definition.ref)
            _copy_field(code, definition, position, field)
        add_function(module, unfolds, code, UNFOLD.format(definition.index))


def _copy_field(code: ShadowCode, definition: DefType, position: int, field: FieldType) -> None:
    element, destination = 1, 2
    unpacked = field.type.unpacked()
    if definition.kind is ARRAY:
        code.get(element)
    suffix = "" if unpacked is field.type else "_u"
    code.typed(f"{definition.kind}.get{suffix}", definition, field=position)
    code.mirror_operands([unpacked], destination, layout.SLOT * position)
    code.op("drop")
