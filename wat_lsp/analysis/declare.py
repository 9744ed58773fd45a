"""Reads every field's declaration into a module, leaving function bodies for later."""

from typing import Final

from wat_lsp.analysis.annotate import annotate_declaration
from wat_lsp.analysis.field import Field, Summary
from wat_lsp.check.loosened import import_of_nothing
from wat_lsp.diagnostics.codes import LEXICAL_CODES
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.suggest import either
from wat_lsp.diagnostics.wording import one, quote
from wat_lsp.text.buffer import Buffer
from wat_lsp.text.declarations import FieldParser, new_item, parse_types
from wat_lsp.text.fields import COMMAND, FIELD_KEYWORDS, PREAMBLE, UNKNOWN_FIELD
from wat_lsp.text.outline import Declared, outline
from wat_lsp.text.reader import ParseError, Reader
from wat_lsp.text.references import use_key
from wat_lsp.text.scanner import Token
from wat_lsp.text.scope import Scope
from wat_lsp.text.strays import Stray, expect_header_end, possible_strays
from wat_lsp.wasm.instructions import OPS
from wat_lsp.wasm.module import Module
from wat_lsp.wasm.other_proposals import unsupported_proposal
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.spaces import SPACE_NOUNS, Space
from wat_lsp.wasm.types import UNKNOWN_DEFINITION, UNKNOWN_HEAP, DefType, RecGroup

TYPE_FIELDS: Final = ("type", "rec")
FRAME_FIELDS: Final = (PREAMBLE, "module")
_MOST_STRAYS: Final = 8


def module_fields(fields: list[Field]) -> tuple[list[Field], Field | None]:
    """Returns the fields of the first module, and the field at which something else starts."""
    for position, field in enumerate(fields):
        keyword = field.keyword
        if keyword == "component" or keyword == COMMAND or (keyword == "module" and position > 1):
            return fields[:position], field
    return fields, None


class Declarer:
    """Reads fields into a module and its scope."""

    def __init__(self, text: Buffer, module: Module, scope: Scope) -> None:
        self.text = text
        self.module = module
        self.scope = scope
        self._first_definition: Declared | None = None

    def declare(self, fields: list[Field], reads_types: bool) -> None:
        """Reads all the fields into a module that is still empty.

        Unless `reads_types`, the scope already has these fields' types.
        """
        for field in fields:
            if reads_types or field.keyword not in TYPE_FIELDS:
                self.number(field)
                for declared in field.declared or []:
                    self.add_record(declared)
        if reads_types:
            for field in fields:
                if field.keyword in TYPE_FIELDS:
                    self.read_field(field)
        for field in fields:
            if field.keyword not in TYPE_FIELDS:
                self.read_field(field)
        self.take_types()

    def take_types(self) -> None:
        self.module.groups = list(self.scope.types.groups)
        self.module.types = list(self.scope.types.explicit)

    def _reader(self, field: Field) -> Reader:
        reader = Reader(self.text.slice(field.offset, field.end), field, self.scope, True)
        reader.advance()
        if field.keyword != PREAMBLE:
            reader.advance()
        return reader

    def number(self, field: Field) -> bool:
        """Puts a field's items in the scope. Returns whether it is new, or their indices are."""
        is_new = field.declared is None
        if field.declared is None:
            field.declared = outline(self._reader(field), field.keyword)
        for declared in field.declared:
            index = self.scope.spaces[declared.space].add(declared.name, declared.span)
            is_new = is_new or index != declared.index
            declared.index = index
        if field.declared and not field.declared[0].grouped:
            field.space, field.index = field.declared[0].space, field.declared[0].index
        return is_new

    def add_record(self, declared: Declared) -> None:
        if declared.space == Space.TYPE:
            definition = DefType(declared.index, declared.name)
            definition.span = declared.span
            self.scope.types.explicit.append(definition)
        else:
            new_item(self.module, declared)

    def note_definition(self, field: Field) -> None:
        """Remembers the first definition, since no import may follow it.

        It has to be called for every field, in order.
        """
        if self._first_definition is None and field.declared:
            first = field.declared[0]
            if first.space <= Space.TAG and not first.imported:
                self._first_definition = first

    def read_field(self, field: Field) -> None:
        reader = self._reader(field)
        declared = field.declared or []
        has_body = field.keyword == "func" and not declared[0].imported
        field.body_start = -1
        is_whole = self._parses(reader, field, has_body)
        if not is_whole and (has_body or field.balance == 0) and field.keyword in FIELD_KEYWORDS:
            reader, is_whole = self._read_around_strays(reader, field, has_body)
        if is_whole and has_body:
            field.body_start = reader.previous_end
            if _is_cut_short(reader):
                self._distrust(field)
        elif is_whole:
            if not expect_field_end(reader) and field.balance < 0:
                self._distrust(field)
        elif has_body:
            field.body_start = self._skip_header(reader)
            field.params = []
            self._distrust(field)
        if field.keyword in TYPE_FIELDS:
            types = self.scope.types
            members = [types.explicit[member.index] for member in declared]
            types.add_group(RecGroup(members, field.keyword == "rec"))
            if members and max(reader.uses, default=0) > use_key(Space.TYPE, members[-1].index):
                types.refers_forward = True
        if has_body:
            _forget_lookahead(reader, field)
        else:
            reader.skip_rest()
        self._check_import_order(reader, field, declared)
        field.references = reader.references or []
        field.declaration = Summary(reader.diagnostics, reader.uses, reader.implicit_types)
        if field.keyword == "import" and not declared and not reader.diagnostics:
            field.declaration.loosened = [import_of_nothing(Span(field, 0, len("(import")))]
        if reader.annotations:
            annotate_declaration(reader, field, self.module)

    def _parses(self, reader: Reader, field: Field, has_body: bool) -> bool:
        """Reads up to a function's body, or else to after the field's `)`."""
        try:
            self._parse(reader, field, field.declared or [])
            if has_body:
                expect_header_end(reader)
            elif field.keyword not in FRAME_FIELDS:
                reader.close()
        except ParseError:
            return False
        return True

    def _read_around_strays(
        self, reader: Reader, field: Field, has_body: bool
    ) -> tuple[Reader, bool]:
        """Reads the field again without the text that stopped it, for as long as that helps."""
        strays: list[Stray] = []
        is_whole = False
        reach = 0
        while not is_whole and len(strays) < _MOST_STRAYS:
            for stray in possible_strays(reader):
                retried, is_whole = self._retry(field, has_body, [*strays, stray])
                reach = max(reach, reader.reach, retried.reach)
                starts = [found.span.relative_start for found in retried.diagnostics]
                if stray.next_start not in starts and (
                    is_whole or retried.start > stray.next_start
                ):
                    strays.append(stray)
                    reader = retried
                    break
            else:
                reach = max(reach, reader.reach)
                reader, is_whole = self._retry(field, has_body, strays)
                break
        reader.look_until(reach)
        reader.diagnostics += [stray.explained() for stray in strays]
        if any(stray.may_declare for stray in strays):
            self._distrust(field)
        return reader, is_whole

    def _retry(self, field: Field, has_body: bool, strays: list[Stray]) -> tuple[Reader, bool]:
        module = self.module
        while module.exports and module.exports[-1].span.origin is field:
            module.exports.pop()
        while module.imports and module.imports[-1].span.origin is field:
            module.imports.pop()
        if module.start_span.origin is field:
            module.start = None
        reader = self._reader(field)
        for stray in strays:
            reader.blank(stray.start, stray.end)
        return reader, self._parses(reader, field, has_body)

    def _parse(self, reader: Reader, field: Field, declared: list[Declared]) -> None:
        keyword = field.keyword
        if keyword == PREAMBLE:
            return
        if reader.word() != keyword:
            _report_unknown_field(reader, keyword)
        reader.advance()
        if keyword == "module":
            reader.take_keyword("definition")
            self.module.name = reader.take_new_name()
        elif keyword in TYPE_FIELDS:
            parse_types(reader, keyword, declared)
        else:
            parser = FieldParser(reader, self.module, declared)
            parser.parse(keyword)
            field.params = parser.params

    def _distrust(self, field: Field) -> None:
        """Marks the items of a field that was not fully understood, so that no use is blamed."""
        for declared in field.declared or []:
            if declared.space == Space.TYPE:
                self.scope.types.explicit[declared.index].kind = UNKNOWN_HEAP
            elif declared.space == Space.FUNC:
                self.module.funcs[declared.index].type = UNKNOWN_DEFINITION
            elif declared.space == Space.TAG:
                self.module.tags[declared.index].type = UNKNOWN_DEFINITION
            elif declared.space == Space.GLOBAL:
                self.module.globals[declared.index].mutable = True

    def _skip_header(self, reader: Reader) -> int:
        """Returns where the body of a function with a broken header probably starts."""
        reader.seek(0)
        reader.advance()
        reader.advance()
        while reader.kind != Token.CLOSE and reader.kind != Token.END:
            word = reader.peek_keyword() or reader.word()
            if word in OPS or word == "local":
                break
            reader.skip()
        return reader.previous_end

    def _check_import_order(self, reader: Reader, field: Field, declared: list[Declared]) -> None:
        first = self._first_definition
        self.note_definition(field)
        if first is not None and declared and declared[0].imported:
            imports = self.module.imports
            parsed = imports and imports[-1].span.origin is field
            span = (imports[-1].group or imports[-1]).span if parsed else declared[0].span
            message = f"import after {one(SPACE_NOUNS[first.space])}: imports must come first"
            diagnostic = Diagnostic("misplaced-import", span, message).advise(
                "they go before every function, table, memory, global and tag that is defined"
            )
            reader.add(diagnostic.conflicts_with(first.span, "the first definition is here"))


def expect_field_end(reader: Reader) -> bool:
    """Reports what follows a field's `)`, unless it is more of them: the balance covers those."""
    while reader.kind == Token.CLOSE:
        reader.advance()
    if reader.kind == Token.END:
        return True
    word = reader.peek_keyword() or reader.word()
    diagnostic = reader.report_unexpected("a module field, such as `(func …)`")
    if word in OPS:
        diagnostic.advise("instructions belong in a function")
    elif word in ("binary", "quote", "instance"):
        diagnostic.advise("that form of module belongs in a .wast script")
    return False


def _is_cut_short(reader: Reader) -> bool:
    """Returns whether a function's header goes on after a `)`."""
    if reader.kind != Token.CLOSE:
        return False
    header_end = reader.previous_end
    reader.advance()
    goes_on = reader.peek_keyword() in ("param", "result")
    reader.seek(header_end)
    return goes_on


def _forget_lookahead(reader: Reader, field: Field) -> None:
    """Drops what the scanner noted past a function's header: reading the body notes it again."""
    field.header_reach = reader.reach
    for span in reader.annotations:
        is_before_body = field.body_start <= span.relative_start < reader.start
        if is_before_body and reader.text.startswith("(@name", span.relative_start):
            field.body_start = span.relative_end
    reader.annotations = [
        span for span in reader.annotations if span.relative_start < field.body_start
    ]
    reader.diagnostics = [
        diagnostic
        for diagnostic in reader.diagnostics
        if diagnostic.span.relative_start < field.body_start or diagnostic.code not in LEXICAL_CODES
    ]


def _report_unknown_field(reader: Reader, meant: str) -> None:
    word = reader.word()
    if unsupported_proposal(word):
        reader.fail("a module field")
    if word == "event" and meant == "tag":
        reader.report_old(reader.start, reader.end, [reader.replacement(meant)])
        return
    error = reader.report_token("misspelled-keyword", f"unknown module field {quote(word)}")
    if meant == UNKNOWN_FIELD:
        error.advise(f"a module holds {either(list(FIELD_KEYWORDS))} fields")
        raise ParseError
    error.guess([meant])
