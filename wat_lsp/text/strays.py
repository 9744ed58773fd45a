"""Gets past one bad token in a header or a declaration, so that the rest is still read."""

import re
from collections.abc import Iterator
from typing import Final

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.suggest import near_names
from wat_lsp.diagnostics.wording import quote
from wat_lsp.text.keywords import SIGNATURE_CLAUSES
from wat_lsp.text.reader import ParseError, Reader
from wat_lsp.text.scanner import Token
from wat_lsp.text.spellings import FOREIGN_TYPE_NAMES, OLD_TYPE_NAMES, current_instruction_name
from wat_lsp.text.trivia import list_end
from wat_lsp.wasm.instructions import OPS
from wat_lsp.wasm.limits import MAX_FIELD_ERRORS
from wat_lsp.wasm.other_proposals import unsupported_proposal
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.spaces import IndexSpace, Space
from wat_lsp.wasm.types import VALUE_TYPES, Binding, ValType

_HEADER_CLAUSES: Final = ("export", "import", *SIGNATURE_CLAUSES)
_TYPE_STARTS: Final = frozenset([*VALUE_TYPES, *OLD_TYPE_NAMES, "i8", "i16", "(ref", "(mut"])
_FIELD_WORDS: Final = ("shared", "declare", "func", "final", "i64")
_BEFORE_RESULTS: Final = ("->", "(result")
_AFTER_A_PARAM: Final = frozenset([*VALUE_TYPES, *_BEFORE_RESULTS])
_LONGEST_RUN: Final = 4
_FOREIGN_COMMENT: Final = r"/\*(?s:.*?)\*/|(?://|#\s|;(?!\)))[^\r\n()]*"
_PUNCTUATION: Final = ",;:=[]{}"


def word_after(reader: Reader) -> str:
    """Returns the token after this one, or the keyword of the list that is there."""
    return _after(reader).removeprefix("(")


def is_followed_by_list(reader: Reader) -> bool:
    return _after(reader).startswith("(")


def at_type(reader: Reader) -> bool:
    return _head(reader) in _TYPE_STARTS


def is_followed_by_type(reader: Reader) -> bool:
    return _after(reader) in _TYPE_STARTS


def pass_punctuation(reader: Reader) -> bool:
    """Reports a comma or the like, alone or next to a word, and reads on as if it were a space."""
    found = _punctuation(reader)
    if found is None:
        return False
    start, end = found
    previous_end = reader.previous_end
    if len(reader.diagnostics) >= MAX_FIELD_ERRORS:
        return False
    reader.diagnostics.append(_punctuation_error(reader, start, end))
    reader.blank(start, end)
    reader.seek(previous_end)
    return True


def split_at_comma(reader: Reader, keyword: str, message: str) -> bool:
    """Rewords the error of the comma in `(param $a i32, $b i32)`, if the reader is after one."""
    last = reader.diagnostics[-1] if reader.diagnostics else None
    if last is None or reader.text[last.span.relative_start : reader.start].rstrip() != ",":
        return False
    start, end = last.span.relative_start, last.span.relative_end
    reader.diagnostics.pop()
    edits = [Edit(start, end, ")")]
    edits.append(Edit(reader.start, reader.start, f"{' ' * (end == reader.start)}({keyword} "))
    title = f"Start another `({keyword} …)`"
    reader.report("unexpected-token", start, end, message).read_as(title, edits)
    return True


def pass_strays(reader: Reader, clauses: tuple[str, ...]) -> bool:
    """Reports and passes a few tokens that are no code, if one of the clauses follows them."""
    end = _run_end(reader, clauses, False)
    if end < 0:
        return False
    stray = _stray(reader, reader.report_unexpected(_one_of(clauses)), end)
    stray.explained()
    if stray.may_declare:
        reader.lost_counts += 1
    reader.seek(end)
    return True


def pass_stray_before_type(reader: Reader) -> None:
    if reader.kind < Token.KEYWORD or at_type(reader) or pass_punctuation(reader):
        return
    if reader.word() not in OPS and is_followed_by_type(reader):
        _stray(reader, reader.report_unexpected("a value type"), reader.end).explained()
        reader.advance()


def close_clause(reader: Reader) -> None:
    """Consumes a `)`, and a stray before it."""
    if reader.kind >= Token.KEYWORD and reader.word() not in OPS and _after(reader) == ")":
        _stray(reader, reader.report_unexpected("`)`"), reader.end).explained()
        reader.advance()
    reader.close()


def at_clause(reader: Reader, clause: str) -> bool:
    """Returns whether a `(local` or `(field` is next, even if misspelled or after strays."""
    keyword = reader.peek_keyword()
    if keyword == clause:
        return True
    if reader.kind == Token.CLOSE or keyword in OPS or reader.operator() is not None:
        return False
    if not keyword:
        return pass_strays(reader, (clause,))
    if not keyword.isalpha() or not near_names(keyword, [clause]):
        return False
    previous_end = reader.previous_end
    reader.advance()
    start, end = reader.start, reader.end
    reader.advance()
    declares = at_type(reader) or is_followed_by_type(reader)
    reader.seek(previous_end)
    if declares:
        _report_misspelled(reader, start, end, clause)
    return declares


def take_bare_mut(reader: Reader) -> bool:
    if reader.word() != "mut":
        return False
    start = reader.start
    diagnostic = reader.report_unexpected("a type")
    diagnostic.advise("a mutable one has parentheses, as in `(mut i32)`")
    reader.advance()
    if at_type(reader):
        end = reader.end if reader.kind != Token.OPEN else list_end(reader.data, reader.start)
        edits = [Edit(start, start, "("), Edit(end, end, ")")]
        if end > start:
            diagnostic.read_as(f"Change to {reader.changed_text(start, end, edits)}", edits)
    return True


def take_bare_params(reader: Reader, into: list[Binding]) -> bool:
    """Reads the `i32 i32` that starts a signature, unless one type is likelier its result."""
    if reader.kind != Token.KEYWORD or reader.word() not in VALUE_TYPES:
        return False
    if reader.text.startswith("(func") and _after(reader) not in _AFTER_A_PARAM:
        reader.look_until(len(reader.text))
        if "local.get 0" not in reader.text:
            return False
    start = reader.start
    while reader.word() in VALUE_TYPES:
        into.append(Binding("", VALUE_TYPES[reader.word()], reader.span(reader.start, reader.end)))
        reader.advance()
    end = reader.previous_end
    edits = reader.wrapping(start, end, "param")
    new = reader.changed_text(start, end, edits)
    error = reader.report("unexpected-token", start, end, "a signature's types stand in clauses")
    error.advise("parameters go in `(param …)`, and results in `(result …)`")
    is_sure = _head(reader) in _BEFORE_RESULTS
    error.read_as(f"Change to {new}", edits, is_sure)
    if not is_sure and len(into) == 1 and not reader.text.startswith("(tag"):
        edits = reader.wrapping(start, end, "result")
        error.read_as(f"Change to {reader.changed_text(start, end, edits)}", edits, False)
    return True


def take_bare_result(reader: Reader, follows_params: bool) -> ValType | None:
    """Reads the `i32` or `-> i32` that other languages have after the parameters."""
    start, word = reader.start, reader.word()
    has_arrow = word in ("->", ":")
    result = VALUE_TYPES.get(_after(reader) if has_arrow else word)
    if result is None:
        return None
    arrow = [reader.replacement("(result")]
    if has_arrow:
        reader.advance()
    end = reader.end
    edits = reader.wrapping(start, end, "result")
    if has_arrow:
        edits[:1] = arrow
    new = reader.changed_text(start, end, edits)
    diagnostic = reader.report("unexpected-token", start, end, f"a result is declared as {new}")
    # Without parameters or code to tell, the type may be a parameter's.
    is_sure = has_arrow or follows_params or _after(reader) != ")"
    is_sure = is_sure and not reader.text.startswith("(tag") and _after(reader) not in VALUE_TYPES
    diagnostic.read_as(f"Change to {new}", edits, is_sure)
    reader.advance()
    return result


def pass_initial_value(reader: Reader) -> bool:
    """Passes the `= 0` or `(i32.const 0)` after a local's type."""
    start = reader.start
    if reader.word() == "=" and _after(reader) != ")":
        reader.advance()
    elif not reader.word().isdigit() and not reader.peek_keyword().endswith(".const"):
        return False
    reader.skip()
    message = "a local starts as zero, and has no initial value"
    error = reader.report("unexpected-token", start, reader.previous_end, message)
    error.advise("set it with `local.set`")
    return True


def take_odd_name(reader: Reader, space: IndexSpace) -> str:
    """Reads a name that lacks its `$`, is in a string, or follows a stray, if one is next."""
    if reader.kind < Token.KEYWORD or reader.operator() is not None or at_type(reader):
        return ""
    word = reader.word()
    if reader.at_name_in_string():
        name = reader.name_in_string()
        reader.advance()
        return name
    if reader.kind == Token.STRING and space == Space.FUNC and not word.startswith('"$'):
        return _read_export_string(reader)
    after = _after(reader)
    if "$" in word or (space == Space.TABLE and unsupported_proposal(word)):
        return ""
    if after.startswith("$") and (space != Space.FUNC or _precedes_header(reader)):
        _stray(reader, reader.report_unexpected("a name"), reader.end).explained()
        reader.advance()
        return reader.take_new_name()
    if not re.fullmatch(r"[A-Za-z_][\w.-]*", word, re.ASCII):
        return ""
    starts_code = space == Space.FUNC and after.startswith("(") and after[1:] in OPS
    if starts_code and (_is_meant_as_code(word) or near_names(word, OPS)):
        return ""
    if not starts_code and not _may_follow_name(after, space):
        return ""
    if space in (Space.GLOBAL, Space.LOCAL, Space.FIELD) and _resembles_type(word):
        return ""
    if space >= Space.LOCAL and not _precedes_one_type(reader):
        return ""
    # Where nothing uses the name, the word may as well be a misspelled type.
    if space == Space.LOCAL and f"${word}" not in reader.text:
        reader.lost_counts += 1
    reader.look_until(len(reader.text))
    message = f"a name starts with `$`: write {quote('$' + word)}"
    reader.report_token("unexpected-token", message).read_as(
        f"Change to {quote('$' + word)}", [reader.replacement("$" + word)]
    )
    reader.advance()
    return word


def _read_export_string(reader: Reader) -> str:
    """Reads `"f" $f` after `(func`, where the string exported it. Returns the name."""
    start, end, export = reader.start, reader.end, reader.word()
    reader.advance()
    edits = reader.wrapping(start, end, "export")
    if reader.kind == Token.ID:
        moved = Edit(reader.end, reader.end, f" (export {export})")
        edits = [reader.removal(start, end), moved]
    name = reader.take_new_name()
    reader.report_old(start, reader.previous_end, edits)
    return name


def report_late_name(reader: Reader, place: int, before: str) -> None:
    edits = [
        Edit(place, place, reader.word() + " "),
        reader.removal(reader.start, reader.end),
    ]
    diagnostic = reader.report_token("unexpected-token", f"the name comes before {before}")
    diagnostic.read_as(f"Move {quote(reader.word())} before {before}", edits)


def report_early_name(reader: Reader, name: Span, keyword: str) -> None:
    """Reports an import's name that belongs after the keyword which the reader has just passed."""
    start, end = name.relative_start, name.relative_end
    written, at = reader.text[start:end], reader.previous_end
    edits = [reader.removal(start, end), Edit(at, at, f" {written}")]
    diagnostic = reader.report("unexpected-token", start, end, f"the name comes after `({keyword}`")
    diagnostic.read_as(f"Move {quote(written)} after `({keyword}`", edits)


def expect_header_end(reader: Reader) -> None:
    """Fails if a function's header goes on after a list that does not belong there."""
    keyword = reader.peek_keyword()
    if keyword in OPS or keyword == "local" or reader.operator() is not None:
        return
    if _run_end(reader, _HEADER_CLAUSES, True) < 0:
        return
    meant = near_names(keyword, _HEADER_CLAUSES) if keyword else []
    start = reader.text.index(keyword, reader.start)
    end = start + len(keyword)
    if keyword in ("export", "import"):
        message = f"`{keyword}` cannot be here: it comes directly after the name"
        reader.report("misplaced-clause", start, end, message)
    elif meant:
        _report_misspelled(reader, start, end, meant[0])
    else:
        reader.report_unexpected(_one_of(SIGNATURE_CLAUSES))
    raise ParseError


class Stray:
    """A stretch of text without which a field may parse, and the error that it drew."""

    def __init__(self, reader: Reader, diagnostic: Diagnostic, start: int, end: int) -> None:
        self.start = start
        self.end = end
        self.next_start = end
        text = reader.text[start:end]
        self._is_comment = bool(re.fullmatch(_FOREIGN_COMMENT, text)) and text != ";"
        # A list or a type was probably meant to declare something.
        self.may_declare = not self._is_comment and (
            (text.startswith("(") and not text.startswith("(ex"))
            or any(word in _TYPE_STARTS for word in re.findall(r"\w+", text))
        )
        self._reader = reader
        self._diagnostic = diagnostic

    def explained(self) -> Diagnostic:
        diagnostic, reader = self._diagnostic, self._reader
        text = reader.text[self.start : self.end]
        if diagnostic.code != "unexpected-token" or diagnostic.rewrites or diagnostic.suggestions:
            return diagnostic
        if near := [word for word in near_names(text, _FIELD_WORDS) if word != text]:
            diagnostic.guess(near)
        elif not self._is_comment and not any(mark.isalnum() or mark == '"' for mark in text):
            diagnostic.read_as(f"Remove {quote(text)}", [reader.removal(self.start, self.end)])
        return diagnostic


def possible_strays(reader: Reader) -> Iterator[Stray]:
    """Yields the stretches that may have made a reader fail at its token, the shortest first."""
    diagnostic = reader.diagnostics[-1] if reader.diagnostics else None
    start = reader.start
    if diagnostic is None or diagnostic.span.relative_end <= start:
        return
    if diagnostic.code == "unsupported-proposal":
        return
    if found := _punctuation(reader):
        yield Stray(reader, _punctuation_error(reader, *found), *found)
    for _ in range(_LONGEST_RUN):
        if reader.kind == Token.CLOSE or reader.kind == Token.END or _head(reader) in OPS:
            return
        _skip(reader)
        stray = Stray(reader, diagnostic, start, reader.previous_end)
        stray.next_start = reader.start
        yield stray


def _stray(reader: Reader, diagnostic: Diagnostic, end: int) -> Stray:
    return Stray(reader, diagnostic, reader.start, end)


def _head(reader: Reader) -> str:
    """Returns the token, and with a `(` its keyword."""
    return reader.word() + reader.peek_keyword()


def _after(reader: Reader) -> str:
    previous_end = reader.previous_end
    reader.advance()
    head = _head(reader)
    reader.seek(previous_end)
    return head


def _skip(reader: Reader) -> None:
    """Passes a token, a list, or a comment in another language's style."""
    if found := re.compile(_FOREIGN_COMMENT).match(reader.text, reader.start):
        reader.seek(reader.start + len(found.group().rstrip()))
    else:
        reader.skip()


def _run_end(reader: Reader, clauses: tuple[str, ...], takes_lists: bool) -> int:
    """Returns the end of the strays from here to one of the clauses, or -1."""
    previous_end = reader.previous_end
    end = -1
    for _ in range(_LONGEST_RUN):
        word = reader.peek_keyword() or reader.word()
        if reader.kind in (Token.CLOSE, Token.END) or word in OPS or word == "local":
            break
        if (reader.kind == Token.OPEN and not takes_lists) or _is_meant_as_code(word):
            break
        _skip(reader)
        if reader.peek_keyword() in clauses:
            end = reader.previous_end
            break
    reader.seek(previous_end)
    return end


def _is_meant_as_code(word: str) -> bool:
    """Returns whether a word is, or misspells, an instruction that may take clauses too."""
    if not word[:1].isalpha():
        return False
    takes_clauses = ("block", "loop", "if", "try", "try_table", "select", "call_indirect")
    return "." in word or bool(
        near_names(word, takes_clauses) or current_instruction_name(word) or word == "let"
    )


def _punctuation(reader: Reader) -> tuple[int, int] | None:
    word = reader.word()
    if reader.kind < Token.KEYWORD or reader.kind == Token.STRING or reader.kind == Token.ID:
        return None
    if word == "->" or word == "=>":
        return reader.start, reader.end
    outside_strings = re.sub(r'"(\\.|[^"\\])*"?', lambda found: "x" * len(found.group()), word)
    found = re.search(f"[{re.escape(_PUNCTUATION)}]+", outside_strings)
    if found is None or (found.start() == 0 and word[0] == ";" and _after(reader) != ")"):
        return None
    return reader.start + found.start(), reader.start + found.end()


def _punctuation_error(reader: Reader, start: int, end: int) -> Diagnostic:
    text = reader.text
    mark = quote(text[start:end])
    reason = "not commas" if text[start] == "," else "and nothing else does"
    message = f"unexpected {mark}: spaces separate things here, {reason}"
    edit = reader.removal(start, end)
    if text[start - 1] not in " \t\r\n(" and text[end : end + 1] not in " \t\r\n()":
        edit = Edit(start, end, " ")
    diagnostic = Diagnostic("unexpected-token", reader.span(start, end), message)
    return diagnostic.read_as(f"Remove {mark}", [edit])


def _precedes_header(reader: Reader) -> bool:
    """Returns whether a header follows the name after this word. `(func cal $f)` has none."""
    previous_end = reader.previous_end
    is_word = reader.kind == Token.KEYWORD
    reader.advance()
    follows = word_after(reader) in _HEADER_CLAUSES and is_followed_by_list(reader)
    reader.seek(previous_end)
    return follows or not is_word


def _precedes_one_type(reader: Reader) -> bool:
    previous_end = reader.previous_end
    reader.advance()
    reader.skip()
    is_closed = reader.kind == Token.CLOSE
    reader.seek(previous_end)
    return is_closed


def _may_follow_name(after: str, space: IndexSpace) -> bool:
    if space == Space.FUNC or space == Space.TAG:
        return after.startswith("(") and (after[1:] in _HEADER_CLAUSES or after == "(local")
    if space == Space.TYPE:
        return after.startswith("(")
    if space == Space.TABLE or space == Space.MEMORY:
        return after[:1].isdigit() or after in ("(export", "(import")
    return after in _TYPE_STARTS or after in ("(export", "(import")


def _resembles_type(word: str) -> bool:
    return (
        word in ("mut", "dataref")
        or word in FOREIGN_TYPE_NAMES
        or word.lower() in VALUE_TYPES
        or bool(re.fullmatch(r"[ifv]\d\d+|\w+ref", word) or unsupported_proposal(word))
    )


def _report_misspelled(reader: Reader, start: int, end: int, meant: str) -> None:
    message = f"unknown keyword {quote(reader.text[start:end])}"
    reader.report("misspelled-keyword", start, end, message).guess([meant])


def _one_of(clauses: tuple[str, ...]) -> str:
    return " or ".join([f"`({clause} …)`" for clause in clauses[-2:]])
