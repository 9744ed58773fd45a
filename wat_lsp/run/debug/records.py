"""What a debugging session is told, and what it tells. All of it pickles.

It first sends Ready or CannotRun. Each command then gets one Reply, in their order. Output,
WantsInput and Stopped come between them, and after an Outcome its process is to be ended. Lines and
columns count from 0, and columns in UTF-16 units.
"""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Final, NamedTuple

from wat_lsp.run.records import Request
from wat_lsp.workspace.document import DocumentCopy


@dataclass(frozen=True, kw_only=True)
class ScriptRequest(Request):
    """A request to debug an assertion. Its grants and preloads are for the module that it tests."""

    script: DocumentCopy
    assertion: int | None = None  # its index, which may be left out if there is only one


@dataclass(frozen=True)
class Ready:
    """The notice that the program is compiled, so that breakpoints can be placed."""

    texts: dict[str, str]  # of the program and of the files that are stepped through, by name
    notice: str | None


class Motion(Enum):
    ENTER = auto()  # to the first instruction
    ENTER_OR_BREAK = auto()  # likewise, unless there is a breakpoint
    CONTINUE = auto()
    INTO = auto()
    OVER = auto()
    OUT = auto()
    BACK = auto()
    REVERSE = auto()


class Reason(Enum):
    ENTRY = auto()
    STEP = auto()
    BREAKPOINT = auto()
    FUNCTION_BREAKPOINT = auto()
    WATCHPOINT = auto()
    PAUSE = auto()
    FAULT = auto()  # a trap or an uncaught exception


@dataclass(frozen=True)
class TextRange:
    source: str  # the name of a NamedSource
    line: int
    column: int
    end_line: int
    end_column: int


@dataclass(frozen=True)
class StackFrame:
    name: str
    place: TextRange


# Stands for a Watched's instances if it is named while the program is not stopped. It means that of
# `Debuggee.with_memory`, which may not exist yet.
UNMADE: Final = -1


class Watched(NamedTuple):
    """A global, or a range of a memory, that a watchpoint can be on."""

    instance: int  # by its number in the run
    position: int  # the item's index there
    is_global: bool
    scope: int  # the instance in which the user has named it, and a condition is read
    name: str  # for a sentence
    start: int = 0
    length: int = 1


@dataclass(frozen=True)
class Group:
    """The variables of one kind, such as a frame's locals."""

    name: str
    children: int
    is_expensive: bool


@dataclass(frozen=True)
class Variable:
    """A value as a client shows it."""

    name: str
    value: str
    type: str = ""
    children: int = 0  # a handle for GetVariables, until the program moves
    length: int | None = None  # of an array, whose elements can be asked for in pages
    address: str | None = None  # for ReadMemory
    watched: Watched | None = None


@dataclass(frozen=True)
class Resume:
    """Starts the program, or moves it on from a stop."""

    motion: Motion
    by_line: bool = False


@dataclass(frozen=True)
class Pause:
    """Asks a running program to stop. Its Reply comes before the Stopped."""


@dataclass(frozen=True)
class GiveInput:
    """The answer to WantsInput. An empty one ends the input."""

    content: bytes


@dataclass(frozen=True)
class Rule:
    """What a breakpoint does when it is reached. Each part is as the user typed it, or empty."""

    condition: str = ""
    hit_count: str = ""
    message: str = ""  # to log, in place of stopping


@dataclass(frozen=True)
class SetBreakpoints:
    """Replaces a source's breakpoints. Gives for each its range, or why it has none."""

    source: str  # the name of a NamedSource
    positions: tuple[tuple[int, int | None, Rule], ...]  # with a line, and perhaps a column


@dataclass(frozen=True)
class SetFunctionBreakpoints:
    """Replaces the function breakpoints. Gives what SetBreakpoints does."""

    names: tuple[tuple[str, Rule], ...]


@dataclass(frozen=True)
class SetWatchpoints:
    """Replaces the watchpoints. Gives for each None, or why it is not set."""

    items: tuple[tuple[Watched, Rule], ...]  # as GetWatched has given them


@dataclass(frozen=True)
class GetPlaces:
    """Gives each TextRange on these lines where a breakpoint can be."""

    source: str
    first_line: int
    last_line: int


@dataclass(frozen=True)
class GetFrames:
    """Gives StackFrames, innermost first, and how many there are in all."""

    start: int = 0
    count: int | None = None


@dataclass(frozen=True)
class GetScopes:
    """Gives each Group of a frame."""

    frame: int


@dataclass(frozen=True)
class GetVariables:
    """Gives the Variables under a Group or another Variable."""

    handle: int
    start: int = 0
    count: int | None = None


@dataclass(frozen=True)
class Evaluate:
    """Gives the value of an expression, as a Variable."""

    expression: str
    frame: int | None  # without one, no local can be named


@dataclass(frozen=True)
class GetWatched:
    """Gives the Watched and a description of a handle's child, or else of an expression."""

    name: str
    handle: int = 0
    frame: int | None = None


@dataclass(frozen=True)
class GetWatchedAddress:
    """Gives what GetWatched does, for bytes of a first memory, even before the program begins."""

    start: int
    length: int


@dataclass(frozen=True)
class ReadMemory:
    """Gives the first address, and as many of the bytes as there are."""

    address: str
    offset: int
    count: int


# About a stopped program.
Question = (
    GetFrames | GetScopes | GetVariables | Evaluate | GetWatched | GetWatchedAddress | ReadMemory
)
Setting = SetBreakpoints | SetFunctionBreakpoints | SetWatchpoints
Command = Resume | Pause | GiveInput | Setting | GetPlaces | Question


class Refused(Exception):
    """A command cannot be carried out. The message says why."""


@dataclass(frozen=True)
class Reply:
    value: Any = None  # or a Refused


@dataclass(frozen=True)
class WantsInput:
    """The notice that the program waits for standard input."""


@dataclass(frozen=True)
class Stopped:
    """The notice that the program has stopped, and takes Questions until the next Resume."""

    reason: Reason
    message: str = ""
