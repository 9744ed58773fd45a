"""Repairs for a value of the wrong type: blames what makes it, what takes it, or a declaration."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Final

from wat_lsp.check.conversions import conversions
from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.evidence import NO_EVIDENCE, Evidence, Sign, Slip
from wat_lsp.repair.facts import seen_by_host
from wat_lsp.repair.scene import Scene
from wat_lsp.repair.signatures import (
    describe_item,
    header_of_callee,
    header_of_construct,
    header_of_item,
    retype_at,
    spell,
)
from wat_lsp.syntax.code import Code, Value
from wat_lsp.syntax.stretch import expression_range
from wat_lsp.text.literals import integer_bits
from wat_lsp.wasm import ops
from wat_lsp.wasm.blocks import FUNCTION
from wat_lsp.wasm.instructions import OPS, Imm, Op
from wat_lsp.wasm.source import NOWHERE
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import spell_id
from wat_lsp.wasm.subtyping import all_equivalent, all_match, matches
from wat_lsp.wasm.types import FUNC, DefType, ValType

_TYPE: Final = re.compile(r"[if](?:8|16|32|64)(?:x\d+)?|v128")
_CONVERSION: Final = re.compile(r"wrap|extend(?=_)|trunc(?=_[if])|convert|promote|demote")
_CONSTANT: Final = re.compile(r"[if](32|64)(?=\.const)")


def propose(scene: Scene) -> Iterator[Candidate]:
    error = scene.error
    if error.code == "uninitialized-local" and scene.code:
        yield from _nullable_local(scene, scene.code)
    if error.code != "type-mismatch":
        return
    code = scene.code
    position = code.starting_at(scene.mismatch.noticed_at) if code else None
    if code is None:
        yield from _in_segment(scene)
    elif position is None:
        yield from _for_tail_call(scene, code)
        yield from _for_handler(scene, code)
    else:
        doubt = Sign.OPERANDS_MISCOUNTED.when(code.is_miscounted(position))
        for candidate in _for_operands(scene, code, position):
            candidate.evidence += doubt
            yield candidate


def _for_operands(scene: Scene, code: Code, position: int) -> Iterator[Candidate]:
    values = code.stack(position)[-len(scene.mismatch.found) :]
    first = len(scene.mismatch.expected) - len(values)
    wrong = [
        (index, value, scene.mismatch.expected[index])
        for index, value in enumerate(values, first)
        if not matches(value.type, scene.mismatch.expected[index])
    ]
    found = tuple(value.type for value in values)
    for op in _siblings(code.instrs[position].op):
        if op.signature and all_match(found, op.signature.params):
            yield _sibling(scene, code, position, op)
    for index, value, expected in wrong[:2]:
        yield from _blame_source(scene, code, value, expected)
        yield from _blame_consumer(scene, code, position, index, value.type)
    if len(wrong) > 1 and all(code.instrs[v.source].op.is_literal for _, v, _ in wrong):
        edits = [code.rename(value.source, f"{type}.const") for _, value, type in wrong]
        yield Candidate("Change the types of the constants", edits, Slip.WRONG_CONSTANTS)
    if wrong:
        yield from _swaps(code, values, scene.mismatch.expected[first:])
        yield from _conversions(scene, code, [(value, type) for _, value, type in wrong])


def _nullable_local(scene: Scene, code: Code) -> Iterator[Candidate]:
    position = code.starting_at(scene.start)
    if position is not None and (heap := code.pushes(position)[0].heap):
        yield from _declarations(scene, code, position, heap.ref_null, Slip.LOCAL_NOT_NULLABLE)


def _siblings(op: Op) -> list[Op]:
    """Returns the instructions that do the same to other types."""
    return [other for other in _families().get(_stem(op.name), []) if other is not op]


@cache
def _families() -> dict[str, list[Op]]:
    families: dict[str, list[Op]] = {}
    for op in OPS.values():
        if op.signature is not None:
            families.setdefault(_stem(op.name), []).append(op)
    return families


def _stem(name: str) -> str:
    return _TYPE.sub("", _CONVERSION.sub("to", name)).removesuffix("_s").removesuffix("_u")


def _sibling(scene: Scene, code: Code, position: int, op: Op) -> Candidate:
    assert op.signature is not None
    edit = code.rename(position, op.name)
    taken, given = op.signature.params[-1:], op.signature.results[:1]
    changes_sign = {code.instrs[position].op.name[-2:], op.name[-2:]} == {"_s", "_u"}
    evidence = (
        Slip.WRONG_WIDTH + Sign.OTHER_SIGNEDNESS.when(changes_sign) + scene.word_rarity(op.name)
    )
    # A load's last operand is its address, which says nothing of its type.
    for type in (given or taken) if op.width else (taken or given):
        evidence += scene.type_rarity(type)
    message = f"{quote(code.text[edit[0] : edit[1]])} does not fit here, but `{op.name}` does"
    return Candidate(f"Change to `{op.name}`", [edit], evidence, message, word=op.name)


def _blame_source(scene: Scene, code: Code, value: Value, expected: ValType) -> Iterator[Candidate]:
    position = value.source
    instr = code.instrs[position]
    for op in _siblings(instr.op):
        if op.signature and op.signature.results == (expected,):
            candidate = _sibling(scene, code, position, op)
            candidate.word = ""
            yield candidate
    heap = value.type.heap
    narrowed = [heap.ref] if heap is not None and matches(heap.ref, expected) else []
    for type in dict.fromkeys([*narrowed, expected]):
        yield from _declarations(scene, code, position, type, Slip.WRONG_DECLARED_TYPE)
        header = (
            header_of_construct(scene, code, position)
            if instr.op.opens
            else header_of_callee(scene, code, position)
        )
        for index, result in enumerate(header.signature.results if header else ()):
            if header and result is value.type:
                yield from header.retype("result", index, type, Slip.WRONG_DECLARED_TYPE)
        if instr.op.imm == Imm.CAST or (instr.op is ops.REF_NULL and type.heap):
            written = type.spell_target(str(type.heap)) if instr.op is ops.REF_NULL else spell(type)
            start = instr.start + len(instr.op.name)
            edit = code.source.replace(start, instr.end, f" {written}")
            message = f"this gives {value.type} where {expected} is needed"
            title = f"Change to {quote(f'{instr.op.name} {written}')}"
            yield Candidate(title, [edit], Slip.WRONG_CAST, message, code.head(position))
    if instr.op is ops.REF_FUNC:
        yield from _with_declared_type(scene, instr.index, expected)


def _blame_consumer(
    scene: Scene, code: Code, position: int, index: int, found: ValType
) -> Iterator[Candidate]:
    instr = code.instrs[position]
    op = instr.op
    widened = [found.with_null(True)] if found.heap else []
    evidence = Slip.WRONG_DECLARED_TYPE
    for type in dict.fromkeys([found, *widened]):
        if scene.field.space == Space.GLOBAL and op.closes:
            item = scene.module.globals[scene.field.index]
            subject = describe_item("global", item, scene.field.index)
            yield from retype_at(scene, subject, item.type_span, type, evidence)
        elif op.closes or op.divides or op is ops.RETURN or op.space == Space.LABEL:
            target = code.label_of(position)
            is_loop = target != FUNCTION and code.instrs[target].op is ops.LOOP
            keyword = "param" if is_loop and op.space == Space.LABEL else "result"
            if header := header_of_construct(scene, code, target):
                yield from header.retype(keyword, index, type, evidence)
        elif header := (
            header_of_construct(scene, code, position)
            if op.opens
            else header_of_callee(scene, code, position)
        ):
            yield from header.retype("param", index, type, evidence)
        elif op.name == "struct.new" and instr.type and index < len(instr.type.fields):
            yield from _field(scene, instr.type, index, type, evidence)
        else:
            yield from _declarations(scene, code, position, type, evidence)
    if op is ops.SELECT and index == 1 and not instr.detail.types:
        # The first operand sets the type, and may be the one that is wrong.
        for first in code.stack(position)[-3:-2]:
            yield from _blame_source(scene, code, first, found)


def _declarations(
    scene: Scene, code: Code, position: int, type: ValType, evidence: Evidence
) -> Iterator[Candidate]:
    """Gives another type to the variable or field that an instruction reads or writes."""
    instr = code.instrs[position]
    index = instr.index
    if instr.op.imm == Imm.LOCAL and 0 <= index < len(code.body.local_spans):
        span = code.body.local_spans[index]
        if span is not NOWHERE:
            noun = "parameter" if index < len(code.func.type.signature.params) else "local"
            name = code.body.local_names.get(index)
            subject = f"{noun} {quote(spell_id(name)) if name else index}"
            if noun == "parameter":
                evidence += seen_by_host(
                    scene, Space.FUNC, scene.field.index, str(code.locals[index])
                )
            yield from retype_at(scene, subject, span, type, evidence)
        elif header := header_of_construct(scene, code, FUNCTION):
            yield from header.retype("param", index, type, evidence)
    elif instr.op.imm == Imm.GLOBAL and 0 <= index < len(scene.module.globals):
        yield from _global(scene, index, type, evidence)
    elif instr.type is not None and instr.type.fields and instr.op.imm != Imm.INDIRECT:
        field = instr.field if instr.op.imm == Imm.FIELD else 0
        if 0 <= field < len(instr.type.fields):
            yield from _field(scene, instr.type, field, type, evidence)


def _field(
    scene: Scene, owner: DefType, index: int, type: ValType, evidence: Evidence
) -> Iterator[Candidate]:
    field = owner.fields[index]
    what = f"field {quote(spell_id(field.name)) if field.name else index}"
    subject = f"{what if owner.kind.name == 'struct' else 'the element'} of {quote(str(owner))}"
    return retype_at(scene, subject, field.span, type, evidence)


def _global(scene: Scene, index: int, type: ValType, evidence: Evidence) -> Iterator[Candidate]:
    item = scene.module.globals[index]
    evidence += seen_by_host(scene, Space.GLOBAL, index, str(item.type))
    for candidate in retype_at(
        scene, describe_item("global", item, index), item.type_span, type, evidence
    ):
        first = item.init[0] if item.init and len(item.init) == 2 else None
        if first and first.op.name == f"{item.type}.const" and type.heap is None:
            start = item.span.origin.offset - scene.field.offset + first.start
            candidate.edits.append(Edit(start, start + len(str(item.type)), str(type)))
            candidate.evidence += Slip.WRONG_WIDTH
        yield candidate


def _with_declared_type(scene: Scene, index: int, expected: ValType) -> Iterator[Candidate]:
    """Proposes a `(type …)` for a function whose inline signature only looks like that type."""
    wanted = expected.heap
    if not (isinstance(wanted, DefType) and wanted.kind is FUNC):
        return
    if not 0 <= index < len(scene.module.funcs):
        return
    func = scene.module.funcs[index]
    own, other = func.type.signature, wanted.signature
    header = header_of_item(scene, func, index, follows=False)
    if header and all_equivalent(own.params + own.results, other.params + other.results):
        clause = quote(f"(type {wanted.spell()})")
        message = (
            f"{header.subject} has the signature of {quote(wanted.spell())}, but not that type"
        )
        advice = (
            "an inline signature never stands for a subtype, or for a type in a larger `rec` group"
        )
        edits = [header.with_type_use(wanted)]
        place = scene.range(func.span)
        title = f"Give {header.subject} {clause}"
        yield Candidate(
            title, edits, Slip.TYPE_USE_MISSING, message, place, "type-mismatch", advice=advice
        )


def _swaps(code: Code, values: list[Value], expected: tuple[ValType, ...]) -> Iterator[Candidate]:
    for index, (left, right) in enumerate(pairwise(values)):
        if all_match((left.type, right.type), expected[index : index + 2]):
            continue
        first, second = expression_range(code, left.source), expression_range(code, right.source)
        fits = all_match((right.type, left.type), expected[index : index + 2])
        if fits and first and second and first[1] <= second[0]:
            edits = code.source.exchange(first, second)
            message = "this operand and the next are in reverse order"
            yield Candidate("Swap the operands", edits, Slip.OPERANDS_SWAPPED, message)


def _conversions(
    scene: Scene, code: Code, wrong: list[tuple[Value, ValType]]
) -> Iterator[Candidate]:
    choices = [_converters(scene, value.type, expected) for value, expected in wrong]
    for variant in range(max(map(len, choices)) if all(choices) else 0):
        names = [ways[min(variant, len(ways) - 1)] for ways in choices]
        edits: list[Edit] = []
        evidence = NO_EVIDENCE
        for (value, _), name in zip(wrong, names, strict=True):
            edits += code.apply_to(value.source, name)
            is_constant = code.instrs[value.source].op.is_literal
            evidence += Slip.CONVERSION_MISSING + Sign.CONVERTS_A_CONSTANT.when(is_constant)
            evidence += scene.word_rarity(name)
        title = f"Insert {', '.join(map(quote, dict.fromkeys(names)))}"
        value, expected = wrong[0]
        message = f"this gives {value.type} where {expected} is needed"
        yield Candidate(title, edits, evidence, message, code.head(value.source))


def _converters(scene: Scene, found: ValType, expected: ValType) -> list[str]:
    if found.heap is None or expected.heap is None:
        names = conversions(found, expected)
        if "trunc_sat" in scene.surroundings:
            names += [name.replace("trunc", "trunc_sat") for name in names if "trunc" in name]
        return sorted(names, key=lambda name: scene.word_rarity(name).cost)[:2]
    if matches(found.with_null(False), expected):
        return ["ref.as_non_null"]
    # A cast between unrelated types would pass the checker, and always trap.
    return [f"ref.cast {spell(expected)}"] if matches(expected.with_null(False), found) else []


def _for_tail_call(scene: Scene, code: Code) -> Iterator[Candidate]:
    """Proposes repairs for a tail call whose callee declares other results than its caller."""
    position = code.starting_at(scene.start)
    if position is None:
        return
    instr = code.instrs[position]
    callee = header_of_callee(scene, code, position)
    own = header_of_construct(scene, code, FUNCTION)
    if callee and own and instr.op.terminates:
        yield from own.with_results(callee.signature.results, Slip.TAIL_CALL_RESULTS_DIFFER)
        yield from callee.with_results(own.signature.results, Slip.TAIL_CALL_RESULTS_DIFFER)


def _for_handler(scene: Scene, code: Code) -> Iterator[Candidate]:
    """Proposes results for a block that does not take what a handler of `resume` branches with."""
    position = code.holding(scene.start)
    if position is None or not code.instrs[position].op.has_handlers or not scene.mismatch.found:
        return
    for handler in code.instrs[position].detail.catches:
        opener = code.around(position)[handler.label] if handler.start == scene.start else FUNCTION
        is_block = opener != FUNCTION and code.instrs[opener].op is not ops.LOOP
        if is_block and (header := header_of_construct(scene, code, opener)):
            yield from header.with_results(scene.mismatch.found, Slip.LABEL_RESULTS_DIFFER)


def _in_segment(scene: Scene) -> Iterator[Candidate]:
    if len(scene.mismatch.found) != 1 or len(scene.mismatch.expected) != 1:
        return
    expected = scene.mismatch.expected[0]
    if prefix := _CONSTANT.match(scene.text, scene.start):
        name = f"{expected}.const"
        edit = Edit(*prefix.span(), str(expected))
        yield Candidate(
            f"Change to `{name}`", [edit], Slip.WRONG_WIDTH + scene.type_rarity(expected), word=name
        )
    word = scene.text[scene.start : scene.end].rpartition(" ")[2]
    index = scene.analysis.scope.spaces[Space.FUNC].indices.get(word[1:], -1)
    index = integer_bits(word, 32) if word.isdecimal() else index
    yield from _with_declared_type(scene, index, expected)
