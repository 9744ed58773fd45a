"""Words the errors of the operand stack, and leaves the stack fit to go on with."""

from typing import Final

from wat_lsp.check.context import Context
from wat_lsp.check.conversions import conversions
from wat_lsp.check.stack import FUNCTION, Frame, OperandStack
from wat_lsp.diagnostics.payloads import Mismatch
from wat_lsp.diagnostics.record import Diagnostic, Related
from wat_lsp.diagnostics.wording import count, ordinal
from wat_lsp.wasm import ops
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.instructions import OPS, Imm
from wat_lsp.wasm.module import Func
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.subtyping import all_match, matches, top
from wat_lsp.wasm.types import CONT, UNKNOWN, ValType, spell_top, spell_types

_MOST_RELATED: Final = 5
_MOST_SHOWN_TYPES: Final = 12


def report_operands(
    context: Context,
    stack: OperandStack,
    instr: Instr,
    expected: tuple[ValType, ...],
    demand: Related | None,
) -> bool:
    """Reports operands that do not fit, and pops them. Returns whether to trust the results."""
    found = stack.top_types(len(expected))
    sources = stack.top_sources(len(expected))
    own = _folded_operand_count(instr, sources)
    if 0 < own < len(found) and all_match(found[-own:], expected[:own]):
        # Its own operands are right as far as they go, so the values below are not meant for it.
        found, sources = found[-own:], sources[-own:]
        too_few = True
    else:
        too_few = len(found) < len(expected) and not stack.frame.unreachable
    wrong = [] if too_few else _wrong_positions(found, expected)
    if too_few:
        diagnostic = _too_few_operands(context, stack, instr, expected, found)
        _relate_sources(context, diagnostic, found, sources, list(range(len(found))))
    else:
        diagnostic = _wrong_operands(context, instr, expected, found, wrong)
        _relate_sources(context, diagnostic, found, sources, wrong)
    _finish(diagnostic, instr, expected, found, demand)
    stack.discard(len(found))
    if diagnostic.suggestions:
        return False
    # A wrong operand may be a stray value on top of the right one, or another instruction's.
    missed = [expected[len(expected) - len(found) + position] for position in wrong]
    if stack.available() and any(matches(stack.peek(0), wanted) for wanted in missed):
        stack.doubt(stack.top - 1)
    elif wrong and wrong[0] == 0 and own < len(found):
        stack.push_doubtful(found[0], sources[0])
    return True


def report_results(
    context: Context, stack: OperandStack, end: Instr, diverging: Frame | None
) -> None:
    """Reports an arm that ends with the wrong values.

    `diverging` is the construct just before `end`, if control can never get past it.
    """
    frame = stack.frame
    expected = frame.signature.results
    found = stack.top_types(stack.available())
    sources = stack.top_sources(len(found))
    if frame.wrong_results == found:
        return
    frame.wrong_results = found
    subject = _subject(context, frame)
    if len(found) > len(expected):
        diagnostic = _too_many_results(context, frame, found, sources, subject)
    elif len(found) < len(expected) and not frame.unreachable:
        if diverging is not None and not found:
            diagnostic = _undeclared_result(context, diverging, expected, subject)
        else:
            message = _wrong_ending(subject, expected, found)
            diagnostic = context.report("too-few-values", end, message)
            diagnostic.shorten(f"{subject} leaves too few values", _sides(expected, found))
            _explain_hidden_values(
                context, stack, diagnostic, expected[: len(expected) - len(found)]
            )
            _relate_sources(context, diagnostic, found, sources, list(range(len(found))))
    else:
        wrong = _wrong_positions(found, expected)
        position = wrong[-1]
        wanted = expected[len(expected) - len(found) + position]
        which = "" if len(expected) == 1 else f"{ordinal(len(expected) - len(found) + position)} "
        message = f"the {which}result of {subject} must be {wanted}, not {found[position]}"
        diagnostic = context.report("type-mismatch", sources[position], message).shorten(
            f"the {which}result of {subject} has the wrong type",
            f"it must be {wanted}, not {found[position]}",
        )
        diagnostic.advise(_advice(found[position], wanted))
        _relate_sources(context, diagnostic, found, sources, wrong)
    _finish(diagnostic, end, expected, found, results_demand(context, frame))


def results_demand(context: Context, frame: Frame) -> Related:
    """Points at the signature that sets a frame's results."""
    results = frame.signature.results
    declared = f"(result {spell_types(results)})" if results else "no result"
    owner = context.owner
    if frame.opener is not FUNCTION:
        message = f"{context.describe(frame.opener)} declares {declared}"
        return Related(signature_span(context, frame.opener), message)
    if isinstance(owner, Func):
        span = owner.result_span.unless_empty(owner.type_span.unless_empty(owner.span))
        return Related(span, f"the function declares {declared}")
    return Related(owner.type_span, f"this asks for {spell_types(results)}")


def label_demand(context: Context, frame: Frame) -> Related:
    """Points at the signature that sets what a branch to a frame carries."""
    if frame.opener.op is not ops.LOOP:
        return results_demand(context, frame)
    message = f"a branch to a loop carries the loop's parameters, here {_show(frame.label_types)}"
    return Related(signature_span(context, frame.opener), message)


def signature_span(context: Context, opener: Instr) -> Span:
    detail = opener.detail
    written = Span(context.owner.span.origin, detail.signature_start, detail.signature_end)
    return written.unless_empty(context.span(opener))


def _too_few_operands(
    context: Context,
    stack: OperandStack,
    instr: Instr,
    expected: tuple[ValType, ...],
    found: tuple[ValType, ...],
) -> Diagnostic:
    name = context.describe(instr)
    needs = count(len(expected), "value")
    if not found and (instr.op is ops.IF or instr.op is ops.BR_IF) and len(expected) == 1:
        message = f"{name} needs a condition, an i32, and finds none"
    else:
        types = "" if UNKNOWN in expected else f" {_show(expected)}"
        finds = f"{len(found)} {_show(found)}" if found else "none"
        message = f"{name} needs {needs}{types} and finds {finds}"
    diagnostic = context.report("too-few-values", instr, message)
    brief = f"{name} needs {needs} and finds {len(found) or 'none'}"
    diagnostic.shorten(brief, _sides(expected, found))
    _explain_hidden_values(context, stack, diagnostic, expected[: len(expected) - len(found)])
    return diagnostic


def _explain_hidden_values(
    context: Context, stack: OperandStack, diagnostic: Diagnostic, missing: tuple[ValType, ...]
) -> None:
    frame = stack.frame
    first = frame.height - len(missing)
    if first < 0 or frame.opener is FUNCTION:
        return
    hidden = tuple(stack.types[first : frame.height])
    if not all_match(hidden, missing):
        return
    opener = context.describe(frame.opener)
    diagnostic.advise(
        f"{opener} hides the stack outside it: pass values in with `(param {spell_types(hidden)})`"
    )
    for position in range(max(first, frame.height - _MOST_RELATED), frame.height):
        source = stack.sources[position]
        message = f"{context.describe(source)} pushes this {stack.types[position]} outside {opener}"
        diagnostic.relate(context.span(source), message)
    diagnostic.relate(context.span(frame.opener), f"{opener} starts with a stack of its own")
    for position in range(first, frame.height):
        stack.doubt(position)


def _wrong_operands(
    context: Context,
    instr: Instr,
    expected: tuple[ValType, ...],
    found: tuple[ValType, ...],
    wrong: list[int],
) -> Diagnostic:
    name = context.describe(instr)
    index = len(expected) - len(found) + wrong[0]
    actual = found[wrong[0]]
    if len(wrong) > 1:
        message = f"{name} takes {_show(expected)}, not {_show(found)}"
        brief = f"{len(wrong)} operands of {name} have the wrong type"
        rest = _sides(expected, found)
    else:
        role = _operand_role(instr, index, len(expected))
        message = f"{role} of {name} must be {expected[index]}, not {actual}"
        brief = f"{role} of {name} has the wrong type"
        rest = f"it must be {expected[index]}, not {actual}"
    diagnostic = context.report("type-mismatch", instr, message).shorten(brief, rest)
    sibling = OPS.get(f"{actual}.{instr.op.name.partition('.')[2]}")
    if sibling and sibling.signature and not sibling.imm and found == sibling.signature.params:
        diagnostic.guess([sibling.name])
    elif len(wrong) == 1:
        diagnostic.advise(_advice(actual, expected[index]))
    elif len(wrong) == 2 and all_match(found[::-1], expected):
        diagnostic.advise("they are in reverse order")
    return diagnostic


def _too_many_results(
    context: Context,
    frame: Frame,
    found: tuple[ValType, ...],
    sources: list[Instr],
    subject: str,
) -> Diagnostic:
    expected = frame.signature.results
    # The results are the last values that fit them, in order. The others are left over.
    unused: list[int] = []
    wanted = len(expected) - 1
    for position in range(len(found) - 1, -1, -1):
        if wanted >= 0 and (position == wanted or matches(found[position], expected[wanted])):
            wanted -= 1
        else:
            unused.append(position)
    unused.reverse()
    source = sources[unused[0]]
    name = context.describe(source)
    is_parameter = source is frame.opener
    value = f"the {'value' if found[unused[0]] is UNKNOWN else found[unused[0]]} " + (
        f"parameter of {name}" if is_parameter else f"that {name} leaves"
    )
    diagnostic = context.report("too-many-values", source, f"{value} is never used")
    diagnostic.advise(_wrong_ending(subject, expected, found))
    if not expected and isinstance(context.owner, Func) and UNKNOWN not in found:
        results = spell_types(found[:_MOST_SHOWN_TYPES])
        diagnostic.advise(f"drop it, or declare `(result {results})`")
    _relate_sources(context, diagnostic, found, sources, unused)
    return diagnostic


def _undeclared_result(
    context: Context, diverging: Frame, expected: tuple[ValType, ...], subject: str
) -> Diagnostic:
    opener = diverging.opener
    name = context.describe(opener)
    if opener.op is ops.IF:
        although = "both arms return, branch or trap"
    else:
        although = "control never reaches its end"
    message = f"this {name} needs a result, although {although}"
    diagnostic = context.report("undeclared-result", opener, message)
    diagnostic.advise(f"checking goes on after it, and {subject} must leave {_show(expected)}")
    return diagnostic.advise(
        f"declare `(result {spell_types(expected)})` on it, or put `unreachable` after it"
    )


def _wrong_ending(subject: str, expected: tuple[ValType, ...], found: tuple[ValType, ...]) -> str:
    wanted = _show(expected) if expected else "nothing"
    return f"{subject} must leave {wanted}, but leaves {_show(found) if found else 'nothing'}"


def _sides(expected: tuple[ValType, ...], found: tuple[ValType, ...]) -> str:
    return f"expected {_show(expected)}, found {_show(found)}"


def _advice(found: ValType, expected: ValType) -> str:
    if found.heap is None or expected.heap is None:
        names = conversions(found, expected)
        return f"`{names[0]}` converts it" if names else ""
    if matches(found.with_null(False), expected):
        return "it may be null, which `ref.as_non_null` rules out"
    can_cast = top(found.heap) is not CONT and matches(expected.with_null(False), found)
    return "`ref.cast` narrows it" if can_cast else ""


def _operand_role(instr: Instr, index: int, operands: int) -> str:
    op = instr.op
    is_last = index == operands - 1
    if is_last and (op is ops.IF or op is ops.BR_IF or op is ops.SELECT):
        return "the condition"
    if is_last and (op.imm == Imm.INDIRECT or op is ops.BR_TABLE):
        return "the index"
    if is_last and op.takes_descriptor:
        return "the descriptor"
    if is_last and op.type_kind is CONT:
        return "the function" if op is ops.CONT_NEW else "the continuation"
    if op.width and index == 0:
        return "the address"
    if op.opens:
        noun = "parameter"
    elif op.calls and not (is_last and op.imm == Imm.TYPE):
        noun = "argument"
    else:
        noun = "operand"
    return f"the {noun}" if operands == 1 else f"the {ordinal(index)} {noun}"


def _subject(context: Context, frame: Frame) -> str:
    if frame.opener is FUNCTION:
        return "the function" if isinstance(context.owner, Func) else "this constant expression"
    name = context.describe(frame.opener)
    if frame.arm is ops.IF:
        return f"the then arm of {name}"
    return f"the {frame.arm.name} arm of {name}" if frame.arm.divides else name


def _folded_operand_count(instr: Instr, sources: list[Instr]) -> int:
    own = 0
    while own < len(sources) and 0 <= instr.fold_start < sources[-1 - own].start:
        own += 1
    return own


def _wrong_positions(found: tuple[ValType, ...], expected: tuple[ValType, ...]) -> list[int]:
    skipped = len(expected) - len(found)
    return [i for i in range(len(found)) if not matches(found[i], expected[skipped + i])]


def _relate_sources(
    context: Context,
    diagnostic: Diagnostic,
    found: tuple[ValType, ...],
    sources: list[Instr],
    positions: list[int],
) -> None:
    for position in positions[:_MOST_RELATED]:
        source = sources[position]
        if found[position] is not UNKNOWN:
            message = f"{context.describe(source)} pushes this {found[position]}"
            diagnostic.relate(context.span(source), message)


def _finish(
    diagnostic: Diagnostic,
    instr: Instr,
    expected: tuple[ValType, ...],
    found: tuple[ValType, ...],
    demand: Related | None,
) -> None:
    diagnostic.payload = Mismatch(expected, found, instr.start)
    if demand is not None:
        diagnostic.conflicts_with(demand.span, demand.message)


def _show(types: tuple[ValType, ...]) -> str:
    return spell_top(types, _MOST_SHOWN_TYPES)
