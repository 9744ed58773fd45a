"""What goes into a run and what comes out. All of it pickles."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from pathlib import Path
from typing import Final, Literal, NamedTuple

from wat_lsp.workspace.settings import DEFAULT_SETTINGS, Settings
from wat_lsp.workspace.workspace import WorkspaceCopy

MEMORY_LIMIT: Final = 1 << 30
OUTPUT_LIMIT: Final = 1 << 20  # bytes, where a listener gets the output
ABORTED: Final = 134  # the status after a trap or a timeout
START: Final = "_start"  # the export that is a WASI program
Stream = Literal["stdout", "stderr"]
Write = Callable[[Stream, bytes], None]


class UnknownImports(Enum):
    """What becomes of an import that nothing supplies. A memory or a table is always made."""

    TRAP = auto()  # using it stops the program
    PRINT = auto()  # the same, except that a function with no result prints its call
    DEFAULT = auto()  # every function prints its call, and results and globals are zeros


class OptionNames(NamedTuple):
    """How an interface spells the options that a message may advise."""

    invoke: str
    unknown_imports_default: str
    memory_limit: str


FLAGS: Final = OptionNames("--invoke", "`-W unknown-imports-default`", "`-W max-memory-size=BYTES`")
EDITOR_OPTIONS: Final = OptionNames(
    "`invoke`",
    "the option `unknownImportsDefault`",
    "the option `maxMemorySize`",
)


@dataclass(frozen=True)
class NamedSource:
    """A module or a script to run, under the name by which messages know it."""

    name: str
    content: str | bytes  # text, or a binary
    features: frozenset[str] | None = None  # None for the default ones
    path: Path | None = None  # from which the files that it imports from are looked for

    @property
    def title(self) -> str:
        """The name for a sentence, in which a whole path or a URI would be too long."""
        return self.path.name if self.path and self.path.is_absolute() else self.name


class Project(NamedTuple):
    """What an editor knows beyond the disk, with which a run finds the files that it links."""

    files: WorkspaceCopy = WorkspaceCopy({}, ())
    uris: Mapping[Path, str] = {}  # of the open files, as the editor spells them
    settings: Settings = DEFAULT_SETTINGS  # on top of which a wat-lsp.toml goes


ON_DISK: Final = Project()


class Buffer(NamedTuple):
    """Bytes at an address of one of the main module's memories."""

    address: int
    content: bytes
    memory: str = ""  # an export, a `$name` or an index; by default the first


class MemoryRange(NamedTuple):
    address: int
    length: int
    memory: str = ""  # as for a Buffer


@dataclass(frozen=True)
class Request:
    """A program to run, and all that it is granted."""

    source: NamedSource
    invoke: str | None = None  # an export, a `$name` or an index; by default `_start`
    args: tuple[str, ...] = ()  # the function's arguments, or the command line of `_start`
    dirs: tuple[str, ...] = ()  # each is HOST or HOST::GUEST
    env: tuple[tuple[str, str], ...] = ()
    preloads: tuple[tuple[str, NamedSource], ...] = ()  # with the name by which each is imported
    timeout: float | None = None  # seconds, from the end of compiling
    memory_limit: int = MEMORY_LIMIT
    stdin: bytes = b""  # unless the streams are inherited
    argv0: str | None = None
    unknown_imports: UnknownImports = UnknownImports.PRINT
    option_names: OptionNames = FLAGS
    writes: tuple[Buffer, ...] = ()  # before the call
    reads: tuple[MemoryRange, ...] = ()  # after it
    project: Project = ON_DISK
    asks_for_input: bool = False  # once the program has read all of `stdin`


@dataclass(frozen=True)
class Output:
    stream: Stream
    text: str


@dataclass(frozen=True)
class StoodIn:
    """The notice that some imports were made up. It comes before any output."""

    sentence: str


class Wanted(Enum):
    """What a run's process and its parent ask of each other while the program runs."""

    INPUT = auto()
    COUNTS = auto()


@dataclass(frozen=True)
class InputWanted:
    """The notice that the program waits for standard input."""

    give: Callable[[bytes], None]  # to be called once, from any thread. Nothing ends the input.


@dataclass(frozen=True)
class CallFrame:
    """A call under way, and the instruction at which it stands."""

    function: str
    source: str  # the name of a NamedSource
    start: int  # in characters, or in bytes for a binary
    end: int


@dataclass(frozen=True)
class Started:
    """The notice that the program is compiled. Its timeout begins here."""

    call: str
    stand_ins: str | None


class Ending(StrEnum):
    RETURNED = "returned"
    EXITED = "exited"
    TRAPPED = "trapped"
    TIMED_OUT = "timedOut"
    STOPPED = "stopped"  # a counted run, by the user


@dataclass(frozen=True)
class Outcome:
    """How a run ended."""

    ending: Ending
    status: int
    call: str = ""  # such as `sum(2, 3)`
    results: tuple[str, ...] = ()
    message: str = ""  # why it trapped or was stopped
    frames: tuple[CallFrame, ...] = ()  # innermost first
    stand_ins: str | None = None
    texts: str = ""  # a comment with the text that the results may point to
    buffers: tuple[Buffer, ...] = ()  # of the request's `reads`
    unread: tuple[str, ...] = ()  # why each of the others could not be read
    sources: tuple[NamedSource, ...] = ()  # the other files that the frames are in


class CannotRun(Exception):
    """The program never started. The status is 1 if a module is at fault, and 2 if the request."""

    def __init__(self, message: str, status: int = 2, invalid: NamedSource | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.invalid = invalid  # a source that has errors


def discard(stream: Stream, content: bytes) -> None:
    """Drops output that nobody is to see."""


def timed_out(seconds: float | None) -> str:
    return f"stopped after the timeout of {seconds:g} s"
