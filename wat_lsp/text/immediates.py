"""Parses what follows an instruction's name."""

from wat_lsp.diagnostics.wording import count, quote
from wat_lsp.text.keywords import CATCH_CLAUSES, SIGNATURE_CLAUSES
from wat_lsp.text.literals import MALFORMED, unsigned_value
from wat_lsp.text.locals import CodeScope
from wat_lsp.text.reader import ParseError, Reader
from wat_lsp.text.references import FUNC_REFERENCE, GLOBAL_READ, GLOBAL_WRITE, Role
from wat_lsp.text.scanner import Token
from wat_lsp.text.scope import Names
from wat_lsp.text.spellings import OLD_SHAPES
from wat_lsp.text.strays import pass_strays, word_after
from wat_lsp.text.type_parser import definition_of, result_types, type_use
from wat_lsp.text.unknown_words import explain_array_access
from wat_lsp.text.value_types import reference_to_heap_type, reference_type, type_index
from wat_lsp.wasm import ops
from wat_lsp.wasm.code import SWITCH, UNRESOLVED, Catch, Detail, Handler, Instr
from wat_lsp.wasm.instructions import LANE_COUNTS, Imm
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.types import STRUCT, VALUE_TYPES, ValType


def read_immediates(reader: Reader, code: CodeScope, instr: Instr) -> None:
    """Reads them into `instr`. A block's label is declared later, by the caller."""
    op = instr.op
    imm = op.imm
    if imm == Imm.LOCAL:
        role = Role.USE if op is ops.LOCAL_GET else Role.WRITE
        instr.index = code.local_index(reader, role)
    elif imm == Imm.I32:
        instr.value = reader.integer(32)
    elif imm == Imm.MEMARG:
        instr.index = reader.optional_item_index(Space.MEMORY)
        _offset_and_alignment(reader, instr)
    elif imm == Imm.LABEL:
        instr.index = code.label_depth(reader)
    elif imm == Imm.BLOCK or imm == Imm.TRY_TABLE:
        _block_header(reader, code, instr)
    elif imm == Imm.FUNC:
        instr.index = reader.item_index(Space.FUNC)
        if op is ops.REF_FUNC:
            reader.use(FUNC_REFERENCE, instr.index)
    elif imm == Imm.GLOBAL:
        instr.index = reader.item_index(
            Space.GLOBAL, Role.USE if op is ops.GLOBAL_GET else Role.WRITE
        )
        reader.use(GLOBAL_READ if op is ops.GLOBAL_GET else GLOBAL_WRITE, instr.index)
    elif imm == Imm.I64:
        instr.value = reader.integer(64)
    elif imm == Imm.F32 or imm == Imm.F64:
        instr.value = reader.floating(32 if imm == Imm.F32 else 64)
    elif imm == Imm.LABELS:
        depths = [code.label_depth(reader)]
        while reader.at_index():
            depths.append(code.label_depth(reader))
        instr.index = depths.pop()
        instr.detail = Detail()
        instr.detail.targets = tuple(depths)
    elif imm == Imm.INDIRECT:
        _indirect_call(reader, instr)
    elif imm == Imm.SELECT:
        _select_types(reader, instr)
    elif op.type_kind is not None:
        _type_immediates(reader, code, instr)
    elif imm == Imm.HEAP:
        instr.detail = Detail()
        instr.detail.types = (reference_to_heap_type(reader, True),)
    elif imm == Imm.CAST or imm == Imm.BRANCH_CAST:
        instr.detail = Detail()
        _cast_types(reader, code, instr)
    elif imm == Imm.V128 or imm == Imm.SHUFFLE or imm == Imm.LANE or imm == Imm.MEMARG_LANE:
        _vector_immediates(reader, instr)
    elif op.names_item:
        _item_indices(reader, instr)


def _indirect_call(reader: Reader, instr: Instr) -> None:
    if reader.kind == Token.ID and _names_only_a_type(reader):
        start, end = reader.start, reader.end
        reader.report_old(start, end, reader.wrapping(start, end, "type"))
        reader.use(Space.TABLE, 0)
        instr.type = type_index(reader)
        return
    instr.index = reader.optional_item_index(Space.TABLE)
    instr.type = definition_of(reader, type_use(reader, False))


def _names_only_a_type(reader: Reader) -> bool:
    """Returns whether the name after `call_indirect` is a type's, as it was in early drafts."""
    name = reader.word()[1:]
    spaces = reader.scope.spaces
    if name in spaces[Space.TABLE].indices or name not in spaces[Space.TYPE].indices:
        return False
    return word_after(reader) not in SIGNATURE_CLAUSES


def _block_header(reader: Reader, code: CodeScope, instr: Instr) -> None:
    detail = Detail()
    instr.detail = detail
    start, end = (reader.start, reader.end) if reader.kind == Token.ID else (instr.start, instr.end)
    detail.label = reader.take_new_name()
    if reader.kind == Token.ID and instr.op is ops.LOOP:
        from wat_lsp.text.dialects.instructions import read_second_label

        first_start, start, end = start, reader.start, reader.end
        read_second_label(reader, code, instr, first_start)
    reader.note(start, end, Space.LABEL, instr.start, detail.label, Role.DEFINITION)
    detail.signature_start = detail.signature_end = reader.previous_end
    if reader.kind != Token.OPEN:
        if reader.operator() is not None or _bare_result(reader, detail):
            return
        if not pass_strays(reader, SIGNATURE_CLAUSES):
            return
    use = type_use(reader, False)
    signature = use.signature
    detail.signature = signature
    detail.signature_start = use.span.relative_start
    detail.signature_end = use.span.relative_end
    if use.definition is not None or signature.params or len(signature.results) > 1:
        instr.type = definition_of(reader, use)
    if instr.op is ops.TRY_TABLE:
        catches: list[Catch] = []
        while (keyword := reader.peek_keyword()) in CATCH_CLAUSES:
            start = reader.start
            reader.take_open(keyword)
            tag = None if "_all" in keyword else reader.item_index(Space.TAG)
            label = code.label_depth(reader)
            reader.close()
            catches.append(Catch(tag, keyword.endswith("_ref"), label, start, reader.previous_end))
        detail.catches = tuple(catches)


def _bare_result(reader: Reader, detail: Detail) -> bool:
    """Reads the `i32` of `block i32`, which is now `(result i32)`."""
    result = VALUE_TYPES.get(reader.word())
    if result is None:
        return False
    start, end = reader.start, reader.end
    reader.report_old(start, end, reader.wrapping(start, end, "result"))
    detail.signature = result.pushed
    detail.signature_start, detail.signature_end = start, end
    reader.advance()
    return True


def _select_types(reader: Reader, instr: Instr) -> None:
    if reader.peek_keyword() == "result":
        types: list[ValType] = []
        while reader.take_open("result"):
            result_types(reader, types)
        instr.detail = Detail()
        instr.detail.types = tuple(types)


def _offset_and_alignment(reader: Reader, instr: Instr) -> None:
    instr.align = instr.op.natural_align
    if reader.starts_with(b"offset="):
        instr.value = _setting_value(reader, "offset=")
        reader.advance()
    if reader.starts_with(b"align="):
        errors = len(reader.diagnostics)
        alignment = _setting_value(reader, "align=")
        if alignment > 0 and not alignment & (alignment - 1):
            instr.align = alignment.bit_length() - 1
        elif len(reader.diagnostics) == errors:
            meant = 1 << alignment if alignment <= instr.align else instr.op.width
            message = f"`align` counts bytes and must be a power of two, which {alignment} is not"
            reader.report_token("invalid-alignment", message).guess([f"align={meant}"])
        reader.advance()
        if reader.starts_with(b"offset="):
            reader.report_token("unexpected-token", "`offset=` comes before `align=`")
            raise ParseError


def _setting_value(reader: Reader, prefix: str) -> int:
    value: int = reader.decimal_at(reader.start + len(prefix))
    if value < 0:
        value = unsigned_value(reader.word()[len(prefix) :], 64)
    if value == MALFORMED:
        message = f"`{prefix}` takes a number without a sign, directly after the `=`"
        reader.report_token("invalid-number", message)
        raise ParseError
    if value < 0:
        reader.report_token("number-out-of-range", f"{quote(reader.word())} does not fit 64 bits")
    return max(value, 0)


def _item_indices(reader: Reader, instr: Instr) -> None:
    imm = instr.op.imm
    space = instr.op.space
    if imm == Imm.MEMORY or imm == Imm.TABLE:
        instr.index = reader.optional_item_index(space)
    elif imm == Imm.MEMORIES or imm == Imm.TABLES:
        explicit = reader.at_index()
        instr.index = reader.optional_item_index(space)
        instr.source = reader.item_index(space) if explicit else 0
    elif imm == Imm.MEMORY_DATA or imm == Imm.TABLE_ELEM:
        if reader.at_index() and reader.is_followed_by_index():
            instr.index = reader.item_index(space)
        else:
            reader.use(space, 0)
        instr.segment = reader.item_index(instr.op.extra_space)
    else:
        instr.index = reader.item_index(space)


def _type_immediates(reader: Reader, code: CodeScope, instr: Instr) -> None:
    imm = instr.op.imm
    if not reader.at_index() and instr.op.calls:
        from wat_lsp.text.dialects.references import explain_untyped_call

        explain_untyped_call(reader, code, instr)
    definition = type_index(reader)
    instr.type = definition
    if imm == Imm.TYPES:
        instr.detail = Detail()
        instr.detail.source_type = type_index(reader)
    elif imm == Imm.TYPE_COUNT and reader.kind != Token.NUMBER:
        from wat_lsp.text.dialects.references import read_uncounted_array

        read_uncounted_array(reader, instr)
    elif imm == Imm.TYPE_COUNT:
        instr.count = reader.unsigned(32, "a number of elements")
    elif instr.op.names_item:
        instr.extra = reader.item_index(instr.op.extra_space)
    elif imm == Imm.FIELD and definition.kind is not STRUCT and reader.at_index():
        instr.field = UNRESOLVED
        reader.advance()
    elif imm == Imm.FIELD:
        names = reader.scope.types.field_names.get(definition) or Names()
        role = Role.WRITE if instr.op.writes else Role.USE
        instr.field = reader.index(names, len(definition.fields), Space.FIELD, role)
        reader.note_owner(definition.index)
    if instr.op.has_handlers:
        _handlers(reader, code, instr)


def _handlers(reader: Reader, code: CodeScope, instr: Instr) -> None:
    handlers: list[Catch] = []
    while reader.peek_keyword() == "on":
        start = reader.start
        reader.take_open("on")
        tag = reader.item_index(Space.TAG)
        if not reader.at_index() and reader.word() != "switch":
            reader.fail("a label to branch to, or `switch`")
        label = SWITCH if reader.take_keyword("switch") else code.label_depth(reader)
        reader.close()
        handlers.append(Handler(tag, label, start, reader.previous_end))
    instr.detail = Detail()
    instr.detail.catches = tuple(handlers)


def _cast_types(reader: Reader, code: CodeScope, instr: Instr) -> None:
    branches = instr.op.imm == Imm.BRANCH_CAST
    if branches:
        instr.index = code.label_depth(reader)
    is_typed = reader.word() in VALUE_TYPES or reader.peek_keyword() == "ref"
    if not is_typed and not instr.op.takes_descriptor:
        from wat_lsp.text.dialects.references import read_cast_to_heap_type

        if read_cast_to_heap_type(reader, code, instr):
            return
    first = reference_type(reader)
    instr.detail.types = (first, reference_type(reader)) if branches else (first,)


def _vector_immediates(reader: Reader, instr: Instr) -> None:
    imm = instr.op.imm
    if imm == Imm.V128:
        instr.value = read_vector(reader, instr.start, instr.op.name)
    elif imm == Imm.SHUFFLE:
        instr.value = _lanes(reader, instr.start, instr.op.name, "i8x16")
    else:
        if imm == Imm.MEMARG_LANE:
            # A lone number is the lane; one that more immediates follow is the memory.
            if reader.kind == Token.ID or (reader.at_index() and reader.is_followed_by_index()):
                instr.index = reader.item_index(Space.MEMORY)
            else:
                reader.use(Space.MEMORY, 0)
            _offset_and_alignment(reader, instr)
            if reader.peek_keyword() == "type":
                explain_array_access(reader, instr)
                raise ParseError
        instr.lane = reader.unsigned(8, "a lane index")


def read_vector(reader: Reader, start: int, keyword: str) -> int:
    """Reads a shape and its lanes, for the `keyword` at `start`."""
    shape = reader.word()
    if shape in OLD_SHAPES:
        shape = OLD_SHAPES[shape]
        reader.report_old(reader.start, reader.end, [reader.replacement(shape)])
    elif shape not in LANE_COUNTS:
        reader.fail("a shape: i8x16, i16x8, i32x4, i64x2, f32x4 or f64x2")
    reader.advance()
    return _lanes(reader, start, f"{keyword} {shape}", shape)


def _lanes(reader: Reader, start: int, what: str, shape: str) -> int:
    lanes = LANE_COUNTS[shape]
    bits = 128 // lanes
    errors = len(reader.diagnostics)
    value = 0
    found = 0
    while reader.at_operand_word() and (found < lanes or reader.kind == Token.NUMBER):
        if found >= lanes:
            reader.advance()
        elif what == "i8x16.shuffle":
            value |= reader.unsigned(8, "a lane index") << (found * bits)
        else:
            lane = reader.floating(bits) if shape.startswith("f") else reader.integer(bits)
            value |= lane << (found * bits)
        found += 1
    if found != lanes:
        del reader.diagnostics[errors:]
        amount = "few" if found < lanes else "many"
        message = f"too {amount} lanes: `{what}` takes {lanes}, found {count(found, 'number')}"
        reader.report("wrong-lane-count", start, reader.previous_end, message)
    return value
