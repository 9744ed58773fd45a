"""A cursor over tokens. It makes no object for a token: `kind`, `start` and `end` are the token."""

import re
import unicodedata
from typing import Final

from mypy_extensions import i64

from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.diagnostics.wording import quote
from wat_lsp.text.literals import BadString, string_bytes
from wat_lsp.text.trivia import (
    AT,
    CLOSE_PAREN,
    CR,
    DOLLAR,
    LF,
    OPEN_PAREN,
    QUOTE,
    SEMICOLON,
    SPACE,
    TAB,
    block_comment_end,
    line_end,
    list_end,
    shadow,
    string_end,
)
from wat_lsp.wasm.instructions import OPS, Op
from wat_lsp.wasm.limits import MAX_FIELD_ERRORS
from wat_lsp.wasm.source import Origin, Span
from wat_lsp.wasm.spelling import ID_CHARACTERS


class Token:
    END: Final = 0
    OPEN: Final = 1
    CLOSE: Final = 2
    KEYWORD: Final = 3  # starts with a lower-case letter; `inf` and `nan` are among these
    NUMBER: Final = 4  # starts with a digit or a sign, and may still be malformed
    ID: Final = 5
    STRING: Final = 6
    RESERVED: Final = 7  # any other run of characters: never valid outside an annotation


_IS_ID_CHARACTER: Final = bytes([int(chr(code) in ID_CHARACTERS) for code in range(256)])
_RECENT_OPERATORS: Final = [OPS["nop"]] * 2048
# Generic names hold commas and brackets. A comma at the end or before a `$` is a separator.
_NAME_NEEDING_QUOTES: Final = re.compile(r'(?![^<\[{]*,\$)[^"]*[^",;]')
_ANNOTATION_ID: Final = re.compile(f'[{re.escape(ID_CHARACTERS)}"]')


class Scanner:
    """Reports what is wrong between tokens; a malformed token is for its consumer to report."""

    def __init__(self, text: str, origin: Origin) -> None:
        self.text = text
        self.data = shadow(text)
        self.origin = origin
        self.kind: i64 = Token.END
        self.start: i64 = 0
        self.end: i64 = 0
        self.previous_end: i64 = 0
        self.diagnostics: list[Diagnostic] = []
        self.annotations: list[Span] = []
        self.comments: list[Span] | None = None  # collected only if a list is put here
        # Lookahead scans some text twice. What starts before this was already recorded.
        self.recorded_until: i64 = 0
        self._lookahead_end: i64 = 0
        self.unquoted_at: i64 = -1  # the latest ID whose punctuation only quotes would allow

    def advance(self) -> None:
        data = self.data
        size: i64 = len(data)
        at = self.end
        self.previous_end = at
        while 0 <= at < size:
            byte: i64 = data[at]
            if byte == SPACE:
                at += 1
            elif byte == LF:
                at += 1
                # Most of a compiler's output is indentation.
                while (
                    0 <= at < size - 3
                    and data[at] == SPACE
                    and data[at + 1] == SPACE
                    and data[at + 2] == SPACE
                    and data[at + 3] == SPACE
                ):
                    at += 4
            elif byte == CLOSE_PAREN:
                self._found(Token.CLOSE, at, at + 1)
                return
            elif byte == OPEN_PAREN:
                following: i64 = data[at + 1] if at + 1 < size else 0
                if following == SEMICOLON:
                    at = self._block_comment(at)
                elif following == AT:
                    at = self._annotation(at)
                else:
                    self._found(Token.OPEN, at, at + 1)
                    return
            elif byte == SEMICOLON and at + 1 < size and data[at + 1] == SEMICOLON:
                at = self._comment(at, line_end(data, at))
            elif SPACE < byte < 127:
                self._word(at, byte)
                return
            elif byte == TAB or byte == CR:
                at += 1
            else:
                at = self._illegal_characters(at)
        self._found(Token.END, size, size)

    @property
    def reach(self) -> int:
        """How far the text has been looked at."""
        return max(self.end, self._lookahead_end)

    def look_until(self, offset: int) -> None:
        """Notes that what was read depends on the text up to there."""
        self._lookahead_end = max(self.reach, offset)

    def seek(self, offset: i64) -> None:
        """Makes the first token at or after `offset` current."""
        self._lookahead_end = max(self._lookahead_end, self.end)
        self.end = offset
        self.advance()

    def skip_rest(self) -> None:
        """Scans to the end, for the errors and annotations between the tokens."""
        while self.kind != Token.END:
            self.advance()

    def blank(self, start: int, end: int) -> None:
        """Makes the scanner pass over some text from now on."""
        self.data = self.data[:start] + b" " * (end - start) + self.data[end:]

    def word(self) -> str:
        return self.text[self.start : self.end]

    def starts_with(self, prefix: bytes) -> bool:
        """Returns whether the token starts with these characters, without making a string."""
        data = self.data
        start = self.start
        length: i64 = len(prefix)
        if start < 0 or self.end - start < length:
            return False
        for at in range(length):  # noqa: SIM110
            if prefix[at] != data[start + at]:
                return False
        return True

    def operator(self) -> Op | None:
        """Returns the operator that the token names. It seldom has to make a string for that."""
        data = self.data
        start = self.start
        length = self.end - start
        if length < 2:
            return None
        middle: i64 = data[start + (length >> 1)]
        second: i64 = data[start + 1]
        before_last: i64 = data[self.end - 2]
        last: i64 = data[self.end - 1]
        slot = ((((length * 31 + second) * 31 + middle) * 31 + before_last) * 31 + last) & 2047
        guess = _RECENT_OPERATORS[slot]
        if len(guess.spelling) == length and self.starts_with(guess.spelling):
            return guess
        op = OPS.get(self.word())
        if op is not None:
            _RECENT_OPERATORS[slot] = op
        return op

    def peek_keyword(self) -> str:
        """Returns the keyword after the current `(`, or nothing on any other token."""
        if self.kind != Token.OPEN:
            return ""
        start = self.start
        previous_end = self.previous_end
        self.advance()
        keyword = self.word() if self.kind == Token.KEYWORD else ""
        self._lookahead_end = max(self._lookahead_end, self.end)
        self._found(Token.OPEN, start, start + 1)
        self.previous_end = previous_end
        return keyword

    def span(self, start: int, end: int) -> Span:
        return Span(self.origin, start, end)

    def report(self, code: str, start: int, end: int, message: str) -> Diagnostic:
        return self.add(Diagnostic(code, Span(self.origin, start, end), message))

    def add(self, diagnostic: Diagnostic) -> Diagnostic:
        """Keeps a diagnostic, unless the field already has too many."""
        if len(self.diagnostics) < MAX_FIELD_ERRORS:
            self.diagnostics.append(diagnostic)
        return diagnostic

    def string_value(self, start: int, end: int) -> bytes | None:
        """Returns the bytes of a string literal, or reports why it has none."""
        if string_end(self.data, start) < 0:
            return None
        try:
            return string_bytes(self.text, start, end)
        except BadString as error:
            at = error.offset
            if self.text[at] == "\\":
                message = f"invalid escape {quote(self.text[at : at + 2])}"
                self.report("invalid-string", at, at + 2, message).advise(
                    "a string knows \\t, \\n, \\r, \\\", \\', \\\\, two hexadecimal digits such as"
                    " \\00, and \\u{…}"
                )
            else:
                code = ord(self.text[at])
                advice = f": write it as \\{code:02x}" if code < 0x80 else ""
                message = f"a string cannot contain {describe_character(self.text[at])}{advice}"
                self.report("invalid-string", at, at + 1, message)
            return None

    def text_value(self, start: int, end: int) -> str | None:
        """Returns the text of a string literal that has to be UTF-8, or reports why it is not."""
        content = self.string_value(start, end)
        try:
            return None if content is None else content.decode()
        except UnicodeDecodeError:
            self.report("invalid-utf8-name", start, end, "this name is not valid UTF-8")
            return None

    def _found(self, kind: i64, start: i64, end: i64) -> None:
        self.kind = kind
        self.start = start
        self.end = end

    def _word(self, start: i64, first: i64) -> None:
        data = self.data
        size: i64 = len(data)
        table = _IS_ID_CHARACTER
        at = start
        byte: i64 = 0
        while 0 <= at < size:
            byte = data[at]
            if not table[byte]:
                break
            at += 1
        if at < size and byte > SPACE and byte != CLOSE_PAREN and byte != OPEN_PAREN:
            end = self._irregular_end(at)
            if end > at:
                quoted = byte == QUOTE and string_end(data, at) in (end, -1)
                if quoted and at == start:
                    self._found(Token.STRING, start, end)
                elif quoted and at == start + 1 and first == DOLLAR:
                    self._found(Token.ID, start, end)
                elif first == DOLLAR and _NAME_NEEDING_QUOTES.fullmatch(self.text, start, end):
                    self.unquoted_at = start
                    self._found(Token.ID, start, end)
                else:
                    self._found(Token.RESERVED, start, end)
                return
        if 97 <= first <= 122:
            self._found(Token.KEYWORD, start, at)
        elif 48 <= first <= 57 or first == 45 or first == 43:
            self._found(Token.NUMBER, start, at)
        else:
            self._found(Token.ID if first == DOLLAR else Token.RESERVED, start, at)

    def _irregular_end(self, at: i64) -> i64:
        """Returns the end of a run of strings, punctuation and words with no space between."""
        data = self.data
        size: i64 = len(data)
        while at < size:
            byte: i64 = data[at]
            if byte <= SPACE or byte == 127 or byte == OPEN_PAREN or byte == CLOSE_PAREN:
                break
            if byte == SEMICOLON and at + 1 < size and data[at + 1] == SEMICOLON:
                break
            end = string_end(data, at) if byte == QUOTE else at + 1
            if end < 0:
                end = line_end(data, at)
                if self._is_new(at, end):
                    self.report("unclosed-string", at, end, "this string is not closed on its line")
            at = end
        return at

    def _is_new(self, start: i64, end: i64) -> bool:
        if start < self.recorded_until:
            return False
        self.recorded_until = end
        return True

    def _comment(self, start: i64, end: i64) -> i64:
        if self.comments is not None and self._is_new(start, end):
            self.comments.append(Span(self.origin, start, end))
        return end

    def _block_comment(self, start: i64) -> i64:
        end = block_comment_end(self.data, start)
        if end >= 0:
            return self._comment(start, end)
        end = len(self.data)
        if self._is_new(start, end):
            error = self.report(
                "unclosed-comment", start, start + 2, "this comment is never closed"
            )
            error.advise("`(;` needs a `;)`, and such comments nest")
            if self.comments is not None:
                self.comments.append(Span(self.origin, start, end))
        return end

    def _annotation(self, start: i64) -> i64:
        end = list_end(self.data, start)
        closed = end >= 0
        if not closed:
            end = len(self.data)
        if self._is_new(start, end):
            self.annotations.append(Span(self.origin, start, end))
            if not closed:
                self.report(
                    "unclosed-annotation", start, start + 2, "this annotation is not closed"
                )
            elif not _ANNOTATION_ID.match(self.text, start + 2):
                message = "an annotation needs a name directly after `(@`"
                self.report("invalid-annotation", start, start + 2, message)
        return end

    def _illegal_characters(self, start: i64) -> i64:
        end = start + 1
        while end < len(self.data) and self.data[end] == self.data[start]:
            end += 1
        character = self.text[start]
        is_byte_order_mark = character == "\ufeff" and self.origin.offset + start == 0
        if is_byte_order_mark:
            return start + 1
        if self._is_new(start, end):
            message = f"{describe_character(character)} is allowed only in comments"
            self.report("illegal-character", start, end, message).suggestions = [" "]
        return end


def describe_character(character: str) -> str:
    name = unicodedata.name(character, "").lower() or (
        "a control character" if character < " " else ""
    )
    return f"U+{ord(character):04X} ({name})" if name else f"U+{ord(character):04X}"
