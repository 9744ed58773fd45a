"""Parses, checks and lints one function's body."""

from wat_lsp.analysis.annotate import annotate_body
from wat_lsp.analysis.declare import expect_field_end
from wat_lsp.analysis.field import CheckedFunction, Field, Summary, WrittenRange
from wat_lsp.analysis.landmarks import find_landmarks
from wat_lsp.analysis.mentions import body_references
from wat_lsp.check.constant_ranges import MEMORY_COPY, constant_ranges
from wat_lsp.check.context import Context, ModuleFacts
from wat_lsp.check.engine_limits import ENGINE_LIMIT, body_excesses
from wat_lsp.check.features import check_body_features
from wat_lsp.check.lints import at_levels, lint_body
from wat_lsp.check.loosened import widening_casts
from wat_lsp.check.module import check_function
from wat_lsp.check.options import has_style_lints
from wat_lsp.diagnostics.record import OFF, Diagnostic, Severity
from wat_lsp.text.body_parser import parse_body
from wat_lsp.text.buffer import Buffer
from wat_lsp.text.reader import Reader
from wat_lsp.text.references import Mention
from wat_lsp.text.scope import Scope
from wat_lsp.wasm.code import Body, Instr
from wat_lsp.wasm.limits import WEB_BODY_BYTES
from wat_lsp.wasm.module import Func, Module


def read_function(
    text: Buffer,
    field: Field,
    facts: ModuleFacts,
    scope: Scope,
    features: frozenset[str],
    lint_levels: dict[str, Severity],
    keep_references: bool,
) -> CheckedFunction:
    """Parses and checks a function's body, and gives its field a new summary of it."""
    func = facts.module.funcs[field.index]
    reader = Reader(text.slice(field.offset, field.end), field, scope, keep_references)
    reader.seek(field.body_start)
    body, is_coherent = parse_body(reader, func, field.params)
    body.annotated_names.update(field.annotated_params)
    expect_field_end(reader)
    reader.skip_rest()
    summary = Summary(reader.diagnostics, reader.uses, reader.implicit_types)
    summary.numbered_spaces = reader.numbered_spaces
    if reader.annotations:
        annotate_body(reader, field, body, summary)
    type_errors = check_function(facts, func, body, reader.text)
    errors = reader.diagnostics + type_errors if is_coherent else reader.diagnostics
    errors += check_body_features(func, body, features)
    if facts.has_widening_casts and is_coherent:
        summary.loosened = widening_casts(func, body)
    summary.diagnostics = errors
    if lint_levels and is_coherent and not errors:
        context = Context(facts, func, reader.text)
        summary.diagnostics = _lints(context, lint_levels, func, body, summary.mentions)
        if lint_levels["string-range"] != OFF and (
            ranges := _ranges(facts.module, reader.text, body)
        ):
            summary.ranges = ranges
    if lint_levels:
        summary.landmarks = tuple(find_landmarks(body.instrs))
    summary.error_count = len(errors)
    field.body = summary
    return CheckedFunction(body, errors, reader.references)


def _lints(
    context: Context, levels: dict[str, Severity], func: Func, body: Body, mentions: list[Mention]
) -> list[Diagnostic]:
    found: list[Diagnostic] = []
    if levels[ENGINE_LIMIT] != OFF:
        found = body_excesses(func, body, _size_if_large(context, func, body))
    if has_style_lints(levels):
        mentioned = body_references(mentions, body) if mentions else []
        found += lint_body(
            context,
            len(func.type.signature.params),
            body,
            {(reference.space, reference.index) for reference in mentioned},
            bool(mentions),
        )
    if mentions:  # an annotation may stand for a call, a throw or a catch clause
        found = [finding for finding in found if finding.code != "needless-try"]
    return at_levels(found, levels) if found else found


def _ranges(module: Module, text: str, body: Body) -> list[WrittenRange]:
    """Returns what the lint of strings needs of a body, which no change to the data outdates."""
    found: list[WrittenRange] = []
    for pair in constant_ranges(module, body.instrs):
        address, length = body.instrs[pair.address], body.instrs[pair.length]
        user = body.instrs[pair.user]
        written = user.op.name
        if user.op.calls or user.op is MEMORY_COPY:
            written = " ".join(text[user.start : user.end].split())
        start = address.start if pair.length == pair.address + 1 else length.start
        first, second = _operand(text, address), _operand(text, length)
        found.append(WrittenRange(first, second, written, pair.slot, start, length.end))
    return found


def _operand(text: str, instr: Instr) -> int | str:
    return instr.value if instr.op.is_literal else text[instr.start : instr.end].split()[-1]


def _size_if_large(context: Context, func: Func, body: Body) -> int:
    # No character of text becomes more than two bytes of code.
    if 2 * len(context.text) <= WEB_BODY_BYTES:
        return 0
    from wat_lsp.binary.writer import write_body

    return len(write_body(func, body))
