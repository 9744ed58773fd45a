"""Repairs for a folded instruction that has too many or too few operands of its own."""

from collections.abc import Iterator
from typing import Final

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.suggest import either
from wat_lsp.diagnostics.wording import LONGEST_SUMMARY, count, quote
from wat_lsp.repair.arguments import Gaps
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.evidence import Evidence, Sign, Slip
from wat_lsp.repair.scene import Scene
from wat_lsp.repair.signatures import Types, header_of_callee, header_of_construct, spell
from wat_lsp.syntax.code import Code
from wat_lsp.wasm import ops
from wat_lsp.wasm.instructions import OPS, Imm
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.subtyping import all_match, matches
from wat_lsp.wasm.types import I32, UNKNOWN, V128, ValType, spell_stack

_MOST_NAMED: Final = 4


def surplus_operand(
    scene: Scene, code: Code, position: int, operands: list[int]
) -> Iterator[Candidate]:
    """Proposes to remove or join operands, or to declare a parameter or result for one."""
    wanted = code.pops(position)
    given = tuple(type for operand in operands for type in code.pushes(operand))
    name = code.describe(position)
    message = f"{name} takes {count(len(wanted), 'operand')}, but it is given {len(given)}"
    op = code.instrs[position].op
    advice = ""
    if op.width and len(given) == len(wanted) + 1:
        advice = "add the parts of an address, or write a constant one as `offset=`"
    candidates = [
        *_removals(code, operands, wanted),
        *_added(code, position, operands, given),
    ]
    for candidate in candidates:
        candidate.message, candidate.code, candidate.advice = message, "too-many-values", advice
        yield candidate
    header = header_of_callee(scene, code, position)
    one_more = (
        Slip.PARAMETER_MISSING
        + Sign.MENDS_THE_COUNT
        + Sign.SEEN_FROM_OUTSIDE
        + Sign.TOO_LITTLE_EVIDENCE
    )
    one_more += Sign.RIGHT_BY_ITSELF.when(header is not None and _has_code(scene, code, position))
    for index in reversed(range(len(given)) if header else ()):
        if header and all_match(given[:index] + given[index + 1 :], wanted):
            yield from header.with_param(index, spell(given[index]), one_more)
            break
    if op.imm == Imm.LABEL or op is ops.RETURN:
        carried = given if op in (ops.BR, ops.RETURN) else given[:-1]
        if header := header_of_construct(scene, code, code.label_of(position)):
            yield from header.with_results(carried, Slip.LABEL_RESULTS_DIFFER)


def _has_code(scene: Scene, code: Code, call: int) -> bool:
    """Returns whether a callee has code, which would show that it lacks a parameter."""
    instr = code.instrs[call]
    is_direct = instr.op.imm == Imm.FUNC
    field = scene.analysis.field_of(Space.FUNC, instr.index) if is_direct else None
    if field is None or field.body_start < 0:
        return False
    return not scene.text_of(field).startswith(")", field.body_start)


def _removals(code: Code, operands: list[int], wanted: Types) -> Iterator[Candidate]:
    words = [code.words(code.range(operand)) for operand in operands]
    for index, operand in reversed(list(enumerate(operands))):
        rest = tuple(type for other in operands if other != operand for type in code.pushes(other))
        is_repeated = index > 0 and words[index] == words[index - 1]
        if not all_match(rest, wanted) or words[index + 1 : index + 2] == [words[index]]:
            continue
        is_constant = code.instrs[operand].op.is_literal
        evidence: Evidence = Slip.OPERAND_REPEATED
        if not is_repeated:
            evidence = Slip.OPERAND_EXTRA + Sign.REMOVES_MORE_THAN_A_CONSTANT.when(not is_constant)
        evidence += Sign.MENDS_THE_COUNT
        where = code.range(operand)
        yield Candidate(
            f"Remove {quote(' '.join(code.text[slice(*where)].split()))}",
            [code.source.replace(*where, "")],
            evidence,
            place=where if len(words[index]) < 30 else code.head(operand),
            related=tuple(
                (code.range(operands[at]), "this operand is the same")
                for at in range(max(index - _MOST_NAMED, 0), index)
                if words[at] == words[index]
            ),
        )


def _added(code: Code, position: int, operands: list[int], given: Types) -> Iterator[Candidate]:
    """Proposes to add the first two operands: an address's parts, or a variable and its step."""
    has_one_more = len(given) == len(operands) == len(code.pops(position)) + 1
    adder = f"{given[0]}.add"
    instr, first = code.instrs[position], code.instrs[operands[0]]
    is_step = instr.op.imm in (Imm.LOCAL, Imm.GLOBAL) and not first.effect.params
    is_step = is_step and (first.op.imm, first.index) == (instr.op.imm, instr.index)
    if (instr.op.width or is_step) and has_one_more and adder in OPS and given[0] is given[1]:
        slip = Slip.STEP_NOT_ADDED if is_step else Slip.ADDRESS_IN_TWO_PARTS
        start, end = code.start(operands[0]), code.end(operands[1])
        edits = [Edit(start, start, f"({adder} "), Edit(end, end, ")")]
        title = f"Join the first two operands with `{adder}`"
        yield Candidate(title, edits, slip, place=code.head(position))


def missing_operand(
    scene: Scene, code: Code, position: int, operands: list[int]
) -> Iterator[Candidate]:
    """Proposes to add the operands that are lacking, or to remove the callee's parameter."""
    wanted = code.pops(position)
    givers = [operand for operand in operands for _ in code.pushes(operand)]
    given = tuple(type for operand in operands for type in code.pushes(operand))
    lacking = len(wanted) - len(given)
    op = code.instrs[position].op
    places = [
        index
        for index in range(len(given) + 1)
        if all_match(given, wanted[:index] + wanted[index + lacking :])
    ]
    # A branch's own operand is its condition, and what it lacks is the value for its label.
    places = places if op.imm in (Imm.LABEL, Imm.LABELS) else places[::-1]
    gaps = Gaps(scene, code, position, givers, places)
    related = tuple(
        (code.range(operand), f"this gives {spell(*code.pushes(operand)) or 'nothing'}")
        for operand in operands
    )
    for step, index in enumerate(gaps.places):
        missing = wanted[index : index + lacking]
        message, advice = _lacks(code, position, given, missing)
        values = values_that_fit(code, missing, gaps.name_at(index))
        for rank, written in enumerate(values[: 1 if step else 2]):
            folded = [f"({one})" for one in written]
            if index < len(givers):
                edits = [
                    code.source.insert_before(code.range(givers[index])[0], one) for one in folded
                ]
            else:
                edits = [appended(code, position, operands, one) for one in folded]
            title = f"Insert {quote(' '.join(folded))}{gaps.describe(index)}"
            if op is ops.BR_IF and len(wanted) == 2 and not code.is_operand(position):
                # It also leaves that value when it does not branch.
                start, end = code.range(position)
                if rank == 0:
                    edits = [Edit(start, start, "(drop "), *edits, Edit(end, end, ")")]
                    title += ", and drop it if there is no branch"
            place = code.head(position)
            yield Candidate(
                title,
                edits,
                Slip.OPERAND_MISSING,
                message,
                place,
                "too-few-values",
                advice=advice,
                related=related,
            )
    header = header_of_callee(scene, code, position)
    for index in gaps.places[:2] if lacking == 1 else ():
        if header:
            yield from header.without_param(index, Slip.PARAMETER_EXTRA)


def appended(code: Code, position: int, operands: list[int], written: str) -> Edit:
    """Adds a last operand to a folded instruction."""
    if operands:
        return code.source.insert_after(*code.range(operands[-1]), written)
    end = code.head(position)[1]
    return Edit(end, end, f" {written}")


def _lacks(code: Code, position: int, given: Types, missing: Types) -> tuple[str, str]:
    """Returns the message and the advice for an instruction that is given too few operands."""
    wanted = code.pops(position)
    name, needs = code.describe(position), count(len(wanted), "value")
    types = "" if UNKNOWN in wanted else f" {spell_stack(wanted)}"
    finds = f"{len(given)} {spell_stack(given)}" if given else "none"
    message = f"{name} needs {needs}{types} and finds {finds}"
    if len(message) > LONGEST_SUMMARY:
        message = f"{name} needs {needs} and finds {len(given) or 'none'}"
    advice = [locals_that_fit(code, missing)]
    if code.instrs[position].op is ops.BR_IF and len(wanted) > 1:
        advice.insert(0, f"the {spell(*wanted[:-1])} for its label comes before the condition")
    return message, ", and ".join(filter(None, advice))


def locals_that_fit(code: Code, missing: Types) -> str:
    """Returns a clause that names the locals of the missing type, if there are any."""
    names = _locals_of(code, missing[0])[:_MOST_NAMED] if len(missing) == 1 else []
    if not names or missing[0] is UNKNOWN:
        return ""
    choices = either([quote(name) if name[0] == "$" else f"local {name}" for name in names])
    return f"the missing {missing[0]} could be {choices}"


def values_that_fit(code: Code, missing: Types, likeliest: str = "") -> list[list[str]]:
    """Returns ways to push values of the missing types, each as its instructions.

    `likeliest` is the name of a local that comes first, if there is one that fits.
    """
    types = [I32 if type is UNKNOWN else type for type in missing]
    choices = [
        [f"local.get {name}" for name in _locals_of(code, type, likeliest)]
        + ([zero(type)] if type.defaultable else [])
        for type in types
    ]
    if not choices or not all(choices):
        return []
    if len(choices) == 1:
        return [[one] for one in choices[0]]
    return [[ways[min(at, len(ways) - 1)] for at, ways in enumerate(choices)]]


def _locals_of(code: Code, type: ValType, likeliest: str = "") -> list[str]:
    """Returns the names of the locals that fit a type, starting with those that nothing reads."""
    read = {instr.index for instr in code.instrs if instr.op is ops.LOCAL_GET}
    fitting = [index for index, other in enumerate(code.locals) if matches(other, type)]
    spelled = map(code.spell_local, sorted(fitting, key=lambda index: index in read))
    return sorted(spelled, key=lambda name: name != likeliest)[:_MOST_NAMED]


def zero(type: ValType) -> str:
    """Returns the instruction that gives a type's default value, if it has one."""
    if type.heap is not None:
        return f"ref.null {type.spell_target(str(type.heap))}" if type.nullable else ""
    return "v128.const i64x2 0 0" if type is V128 else f"{type}.const 0"
