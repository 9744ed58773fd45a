"""Reads the arguments of a component's function, in the notation that `Value` is spelled in."""

import re
from collections.abc import Iterator, Sequence
from typing import Final

from wat_lsp.component import values
from wat_lsp.component.values import Value, ValueType
from wat_lsp.diagnostics.suggest import did_you_mean, near_names
from wat_lsp.diagnostics.wording import count, ordinal, quote
from wat_lsp.run.records import CannotRun

Params = Sequence[tuple[str, ValueType]]
_TOKEN: Final = re.compile(
    r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[^\s"'()\[\]{}:,]+|\S""", re.DOTALL
)
_ESCAPE: Final = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,6})\}|(.))", re.DOTALL)
_UNESCAPED: Final = {letter: character for character, letter in values.ESCAPES.items()}
_SURROGATE: Final = re.compile("[\ud800-\udfff]")  # in a word, it stands for a stray byte
_SHORT_CASES: Final = {"option": "some", "result": "ok"}  # these may be left out around a value


def read_words(name: str, params: Params, words: Sequence[str]) -> list[Value]:
    """Reads one word for each parameter. For a string or a char, that is the text itself.

    Raises CannotRun.
    """
    if len(words) != len(params):
        raise _wrong_count(name, params, str(len(words) or "none"))
    found = []
    for position, word in enumerate(words):
        wanted, reader = params[position][1], _Reader(word)
        try:
            if wanted.kind in ("string", "char"):
                found.append(_text(wanted.kind, word))
            else:
                found.append(reader.value(wanted))
                reader.takes(",")
                reader.expect("")
        except ValueError as reason:
            raise _wrong_value(name, params, position, reason) from None
    return found


def read_line(name: str, params: Params, line: str) -> list[Value]:
    """Reads what stands between the parentheses of a call. Raises CannotRun."""
    reader, found = _Reader(line), []
    for position, (_, wanted) in enumerate(params):
        if not reader.next:
            raise _wrong_count(name, params, str(position or "none"))
        try:
            found.append(reader.value(wanted))
        except ValueError as reason:
            raise _wrong_value(name, params, position, reason) from None
        reader.takes(",")
    if reader.next:
        raise _wrong_count(name, params, "more")
    return found


def _wrong_count(name: str, params: Params, given: str) -> CannotRun:
    listed = ", ".join(f"{label}: {wanted}" for label, wanted in params)
    wanted = count(len(params), "argument") + (f" ({listed})" if params else "")
    return CannotRun(f"{quote(name)} takes {wanted}, but got {given}")


def _wrong_value(name: str, params: Params, position: int, reason: ValueError) -> CannotRun:
    label, wanted = params[position]
    argument = f"the {ordinal(position)} argument of {quote(name)} ({label}: {wanted})"
    return CannotRun(f"cannot read {argument}: {reason}")


class _Reader:
    """Reads values of known types, which also bound the recursion. Raises ValueError."""

    def __init__(self, text: str) -> None:
        self._tokens = (match[0] for match in _TOKEN.finditer(text))
        self.next = next(self._tokens, "")

    def takes(self, token: str) -> bool:
        is_there = self.next == token
        if is_there:
            self._advance()
        return is_there

    def expect(self, token: str) -> None:
        if not self.takes(token):
            raise self._unexpected(quote(token) if token else "nothing more")

    def value(self, wanted: ValueType) -> Value:
        kind = wanted.kind
        if kind in values.INTEGERS or kind in values.FLOATS:
            return self._number(kind)
        if kind in values.ONE_CASE:
            return self._case(wanted)
        match kind:
            case "bool":
                return Value(kind, int(self._label(("true", "false")) == "true"))
            case "string" | "char":
                return self._quoted(kind)
            case "list":
                element = wanted.members[0][1]
                return Value(kind, 0, tuple(("", self._member(element)) for _ in self._each("[]")))
            case "tuple":
                return self._tuple(wanted)
            case "record":
                return self._record(wanted)
            case "flags":
                names = [name for name, _ in wanted.members]
                return values.flags([self._label(names) for _ in self._each("{}")])
        raise ValueError(f"no literal is a {kind}")

    def _member(self, wanted: ValueType | None) -> Value:
        assert wanted is not None
        return self.value(wanted)

    def _number(self, kind: str) -> Value:
        if not self.next:
            raise self._unexpected("a number")
        literal = self._advance()
        try:
            return values.number(kind, literal)
        except ValueError as reason:
            raise ValueError(quote(literal) + str(reason).removeprefix("it")) from None

    def _quoted(self, kind: str) -> Value:
        mark, example = ("'", "a char such as 'a'") if kind == "char" else ('"', 'a "string"')
        if len(self.next) < 2 or self.next[0] != mark:
            raise self._unexpected(example)
        return _text(kind, _ESCAPE.sub(_unescape, self._advance()[1:-1]))

    def _case(self, wanted: ValueType) -> Value:
        cases = dict(wanted.members)
        short = _SHORT_CASES.get(wanted.kind, "")
        inner = cases.get(short)
        if self.next not in cases and inner and inner.kind not in _SHORT_CASES:
            return Value(wanted.kind, 0, ((short, self.value(inner)),))
        case, payload = self._label(list(cases)), None
        if cases[case]:
            self.expect("(")
            payload = self._member(cases[case])
            self.expect(")")
        return Value(wanted.kind, 0, ((case, payload),))

    def _tuple(self, wanted: ValueType) -> Value:
        self.expect("(")
        members = []
        for _, one in wanted.members:
            members.append(("", self._member(one)))
            self.takes(",")
        self.expect(")")
        return Value("tuple", 0, tuple(members))

    def _record(self, wanted: ValueType) -> Value:
        types = dict(wanted.members)
        found: dict[str, Value] = {}
        for _ in self._each("{}"):
            if not found and self.takes(":"):  # Wasmtime writes `{:}` for no fields
                continue
            if (label := self._label(list(types))) in found:
                raise ValueError(f"the field {quote(label)} is given twice")
            self.expect(":")
            found[label] = self._member(types[label])
        for label, one in wanted.members:
            if label not in found and one and one.kind != "option":
                raise ValueError(f"the field {quote(label)} is missing")
        none = Value("option", 0, (("none", None),))
        return Value("record", 0, tuple((label, found.get(label, none)) for label in types))

    def _each(self, brackets: str) -> Iterator[None]:
        """Yields before each member between two brackets."""
        self.expect(brackets[0])
        while not self.takes(brackets[1]):
            yield
            if self.next != brackets[1] and not self.takes(","):
                raise self._unexpected(f"`,` or `{brackets[1]}`")

    def _label(self, choices: Sequence[str]) -> str:
        label = self.next.removeprefix("%")
        if label not in choices:
            advice = did_you_mean(near_names(label, choices))
            raise ValueError(f"{self._unexpected(' or '.join(map(quote, choices)))}{advice}")
        self._advance()
        return label

    def _advance(self) -> str:
        token, self.next = self.next, next(self._tokens, "")
        return token

    def _unexpected(self, expected: str) -> ValueError:
        return ValueError(
            f"expected {expected}, found {quote(self.next) if self.next else 'nothing'}"
        )


def _text(kind: str, text: str) -> Value:
    if _SURROGATE.search(text):
        raise ValueError("it is not UTF-8")
    if kind == "char" and len(text) != 1:
        raise ValueError("a char is one character")
    return Value(kind, text)


def _unescape(match: re.Match[str]) -> str:
    if match[1] and int(match[1], 16) <= 0x10FFFF:
        return chr(int(match[1], 16))
    if match[2] not in _UNESCAPED:
        raise ValueError(f"{quote(match[0])} is not an escape")
    return _UNESCAPED[match[2]]
