"""Parses signatures, and the clauses that declare parameters and locals."""

from typing import Final

from wat_lsp.diagnostics.suggest import near_names
from wat_lsp.diagnostics.wording import one, quote
from wat_lsp.text.keywords import SIGNATURE_CLAUSES
from wat_lsp.text.reader import ParseError, Reader
from wat_lsp.text.scanner import Token
from wat_lsp.text.strays import (
    at_type,
    close_clause,
    is_followed_by_type,
    pass_initial_value,
    pass_punctuation,
    pass_strays,
    report_late_name,
    split_at_comma,
    take_bare_params,
    take_bare_result,
    take_odd_name,
    word_after,
)
from wat_lsp.text.value_types import listed_type, sole_type, type_index
from wat_lsp.wasm.instructions import OPS
from wat_lsp.wasm.limits import MAX_ARITY
from wat_lsp.wasm.module import Func
from wat_lsp.wasm.source import NOWHERE
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.subtyping import all_equivalent
from wat_lsp.wasm.types import (
    EMPTY,
    FUNC,
    UNKNOWN,
    UNKNOWN_DEFINITION,
    UNKNOWN_HEAP,
    VALUE_TYPES,
    Binding,
    DefType,
    Signature,
    ValType,
)

_CLAUSE_ORDER: Final = {"type": 0, "param": 1, "result": 2}


class TypeUse:
    """The clauses `(type …) (param …) (result …)`, any of which may be absent."""

    def __init__(self) -> None:
        self.definition: DefType | None = None  # from `(type …)`
        self.signature = EMPTY
        self.params: list[Binding] = []
        self.span = NOWHERE
        self.result_span = NOWHERE


def bindings(reader: Reader, into: list[Binding], keyword: str) -> None:
    """Reads the inside of `(param …)` or `(local …)`, and its `)`."""
    first = len(into)
    reported = False
    while reader.kind != Token.CLOSE:
        start = reader.start
        named = reader.kind == Token.ID
        is_complete = len(into) > first and bool(into[first].name)
        if is_complete and keyword == "local" and pass_initial_value(reader):
            continue
        if not named and reader.kind != Token.OPEN and reader.word() not in VALUE_TYPES:
            if len(into) == first and (name := take_odd_name(reader, Space.LOCAL)):
                span = reader.span(reader.previous_end - len(name), reader.previous_end)
                into.append(Binding(name, sole_type(reader), span))
                continue
            if pass_punctuation(reader):
                continue
        if (is_complete or (named and len(into) > first)) and not reported:
            if named and len(into) == first + 1 and _take_late_name(reader, into[first]):
                continue
            if not (named and is_followed_by_type(reader)) and not at_type(reader):
                close_clause(reader)
                return
            if not (named and split_at_comma(reader, keyword, one_value_each(keyword))):
                reader.report_token("unexpected-token", one_value_each(keyword))
                reported = True
        binding = Binding(reader.take_new_name(), UNKNOWN, reader.span_from(start))
        into.append(binding)
        binding.type = sole_type(reader) if named else listed_type(reader)
        if not named:
            binding.span = reader.span_from(start)
    reader.advance()


def one_value_each(keyword: str) -> str:
    return f"a `({keyword} …)` with a name declares one value: give each its own clause"


def _take_late_name(reader: Reader, binding: Binding) -> bool:
    """Reads the name of `(param i32 $x)`."""
    if binding.name or word_after(reader) != ")":
        return False
    report_late_name(reader, binding.span.relative_start, "the type")
    binding.span = reader.span(reader.start, reader.end)
    binding.name = reader.take_new_name()
    return True


def type_use(reader: Reader, may_name_params: bool) -> TypeUse:
    use = TypeUse()
    results: list[ValType] = []
    start = reader.start
    result_start = -1
    stage = -1
    lost_counts = reader.lost_counts
    if may_name_params and reader.kind == Token.KEYWORD and take_bare_params(reader, use.params):
        stage = 1
    while keyword := _clause_keyword(reader):
        clause_start = reader.start
        reader.advance()
        order = _CLAUSE_ORDER[keyword]
        if order < stage or (order == 0 and stage == 0):
            error = reader.report_token("misplaced-clause", f"this `{keyword}` comes too late")
            error.advise("the order is one `(type …)`, then `(param …)`, then `(result …)`")
        stage = max(stage, order)
        reader.advance()
        if keyword == "type":
            use.definition = type_index(reader)
            close_clause(reader)
        elif keyword == "param":
            if reader.kind == Token.ID and not may_name_params:
                message = "only a function's parameters have names"
                error = reader.report_token("unexpected-token", message)
                error.advise("these are taken from the stack")
            bindings(reader, use.params, keyword)
        else:
            result_types(reader, results)
            result_start = clause_start if result_start < 0 else result_start
            use.result_span = reader.span_from(result_start)
    if may_name_params and reader.kind >= Token.KEYWORD and stage in (-1, 1):
        result_start = reader.start
        if bare := take_bare_result(reader, stage == 1):
            results.append(bare)
            use.result_span = reader.span_from(result_start)
            stage = 2
    if stage < 0:
        use.span = reader.span_from(reader.previous_end)
        return use
    use.span = reader.span_from(start)
    if max(len(use.params), len(results)) > MAX_ARITY:
        message = f"a signature has at most {MAX_ARITY:,} parameters and as many results"
        reader.report("limit-exceeded", start, reader.previous_end, message)
        raise ParseError
    use.signature = Signature(tuple([param.type for param in use.params]), tuple(results))
    if reader.lost_counts > lost_counts:
        use.definition = UNKNOWN_DEFINITION
    elif use.definition is not None:
        _reconcile(reader, use, use.definition)
    return use


def function_type_use(reader: Reader, func: Func) -> TypeUse:
    """Reads a function's signature, which an import may wrap in `(exact …)`."""
    start = reader.start
    func.exact = reader.take_open("exact")
    if func.exact and not func.imported:
        message = "only an import says `exact`: a function that is defined here is always exact"
        reader.report("misplaced-clause", start, reader.previous_end, message)
    use = type_use(reader, True)
    if func.exact:
        reader.close()
    return use


def result_types(reader: Reader, into: list[ValType]) -> None:
    """Reads the inside of `(result …)`, and its `)`."""
    if reader.kind == Token.ID and is_followed_by_type(reader):
        reader.report_token("unexpected-token", "a result has no name").suggestions = [""]
        reader.advance()
    while reader.kind != Token.CLOSE:
        if reader.kind <= Token.KEYWORD or not pass_punctuation(reader):
            into.append(listed_type(reader))
    reader.advance()


def definition_of(reader: Reader, use: TypeUse) -> DefType:
    """Returns the type that a use stands for, which adds an implicit one if need be."""
    if use.definition is not None:
        return use.definition
    definition = reader.scope.types.for_signature(use.signature)
    if definition.implicit:
        reader.implicit_types.append(definition)
    else:
        reader.use(Space.TYPE, definition.index)
    return definition


def _reconcile(reader: Reader, use: TypeUse, definition: DefType) -> None:
    """Makes the signature that of the named type, unless the inline clauses contradict it."""
    inline = use.signature
    start, end = use.span.relative_start, use.span.relative_end
    if definition.kind is not FUNC:
        if definition.kind is not UNKNOWN_HEAP:
            message = f"expected a function type, but {definition} is {one(definition.kind.name)}"
            reader.report("wrong-type-kind", start, end, message).relate(
                definition.span, "the type is defined here"
            )
        use.definition = UNKNOWN_DEFINITION
        return
    declared = definition.signature
    if not (inline.params or inline.results) or (
        all_equivalent(inline.params, declared.params)
        and all_equivalent(inline.results, declared.results)
    ):
        use.signature = declared
        return
    message = f"this signature is {inline}, but type {definition} is {declared}"
    reader.report("inline-type-mismatch", start, end, message).shorten(
        f"this signature disagrees with type {definition}", f"it is {inline}, not {declared}"
    ).conflicts_with(definition.span, "the type is defined here")
    use.definition = UNKNOWN_DEFINITION


def _clause_keyword(reader: Reader) -> str:
    """Returns the clause that is next, if any. A misspelled one is reported, and read as meant."""
    word = reader.peek_keyword()
    if word in _CLAUSE_ORDER:
        return word
    if not word:
        is_code = reader.kind == Token.CLOSE or reader.operator() is not None
        passed = not is_code and pass_strays(reader, SIGNATURE_CLAUSES)
        return reader.peek_keyword() if passed else ""
    if word != "return" and (word in OPS or word == "local" or word == "then"):
        return ""
    meant = ["result"] if word.startswith("return") else near_names(word, ("param", "result"))
    if not meant:
        return ""
    previous_end = reader.previous_end
    reader.advance()
    start, end = reader.start, reader.end
    reader.advance()
    is_clause = reader.word() in VALUE_TYPES or reader.peek_keyword() == "ref"
    is_clause = is_clause or (reader.kind == Token.ID and meant[0] == "param")
    reader.seek(previous_end)
    if not is_clause:
        return ""
    error = reader.report(
        "misspelled-keyword", start, end, f"{quote(word)} does not declare a type"
    )
    error.explain(f"`({meant[0]} …)` was probably meant").suggestions = meant
    return meant[0]
