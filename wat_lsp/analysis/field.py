"""What is remembered about one module field."""

from typing import Final, NamedTuple

from wat_lsp.diagnostics.record import Diagnostic
from wat_lsp.text.outline import Declared
from wat_lsp.text.references import Mention, Reference
from wat_lsp.wasm.code import Body
from wat_lsp.wasm.module import Custom
from wat_lsp.wasm.source import Origin
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.types import Binding, DefType


class WrittenRange(NamedTuple):
    """Two constants of a body that may be an address and a length, from `start` to `end`."""

    address: int | str  # a number, or a global as it is written
    length: int | str
    user: str  # the instruction that takes the address, as it is written
    slot: int  # which of its operands that is
    start: int
    end: int


class Landmark(NamedTuple):
    """A part of a function that its outline shows, and the token in it that stands for it."""

    name: str
    detail: str
    start: int
    end: int
    token_start: int
    token_end: int


# Empty collections take room, and a module may have a million fields. Never change these.
_NO_USES: Final[set[int]] = set()
_NO_MENTIONS: Final[list[Mention]] = []
_NO_ERRORS: Final[list[Diagnostic]] = []
_NO_RANGES: Final[list[WrittenRange]] = []


class Summary:
    """What reading a field's declaration, or its body, found."""

    def __init__(
        self, diagnostics: list[Diagnostic], uses: set[int], implicit_types: list[DefType]
    ) -> None:
        self.diagnostics = diagnostics
        self.uses = uses or _NO_USES  # of module-level items, packed by use_key
        self.implicit_types = implicit_types
        self.error_count = 0
        self.customs: list[Custom] = []
        self.numbered_spaces = 0  # for a body: a mask of those in which it uses a number
        # For a body: the types that it was checked against, of functions that now have none.
        self.assumed: dict[int, int] | None = None
        self.mentions = _NO_MENTIONS  # in its annotations
        self.ranges = _NO_RANGES  # for a body, if the lint of strings is on
        # For a body that is linted, as in an editor, whose outline then reads none again.
        self.landmarks: tuple[Landmark, ...] | None = None
        self.loosened = _NO_ERRORS  # these stand unless the module uses their proposal
        self.proposals: set[str] | None = None  # for a body: those that it uses, once looked for

    def has_only_uses(self) -> bool:
        """Returns whether a summary made of `uses` alone would do as well, outside an editor."""
        return not (
            self.diagnostics
            or self.implicit_types
            or self.customs
            or self.mentions
            or self.loosened
            or self.ranges
        )


class Field(Origin):
    """One field of a module, and what is remembered about it.

    A field's text runs to the start of the next field, so it includes the comments after it.
    """

    def __init__(self, offset: int, length: int, keyword: str, balance: int) -> None:
        super().__init__(offset)
        self.length = length
        self.keyword = keyword
        self.balance = balance
        # The first item that it declares, if any. A group of imports has none of its own.
        self.space = Space.NONE
        self.index = -1
        self.declared: list[Declared] | None = None
        self.declaration = Summary([], set(), [])
        self.references: list[Reference] = []  # outside the body
        # For a function with a body:
        self.body_start = -1
        self.header_reach = 0  # how far reading the header looked; edits beyond leave it valid
        self.params: list[Binding] = []
        self.annotated_params: dict[int, str] = {}
        self.body: Summary | None = None  # None until it is checked

    @property
    def end(self) -> int:
        return self.offset + self.length

    def has_mentions(self) -> bool:
        """Returns whether an unknown annotation in it may refer to something."""
        return bool(self.declaration.mentions or (self.body is not None and self.body.mentions))


class CheckedFunction:
    """A function's body with its types. It is well nested even when the text is not."""

    def __init__(
        self, body: Body, errors: list[Diagnostic], references: list[Reference] | None
    ) -> None:
        self.body = body
        self.errors = errors
        self.references = references
