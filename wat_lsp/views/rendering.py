"""What a view is asked for, and what it gives back."""

from dataclasses import dataclass, field
from enum import Enum

from wat_lsp.printing.long_listing import LongListing
from wat_lsp.views.level import Level
from wat_lsp.views.subject import Subject
from wat_lsp.wasm.listing import Listing
from wat_lsp.wasm.source import Span


class Format(Enum):
    TEXT = "text"
    DOT = "dot"
    JSON = "json"


@dataclass(frozen=True)
class ViewOptions:
    """The options of all views. A view ignores those that mean nothing to it."""

    level: Level = Level.NONE
    format: Format = Format.TEXT
    annotate: bool = False  # a comment on each line
    wasm_opt: str | None = None  # the program to ask; by default, from PATH
    top: int | None = None  # the rows of each list, if not the usual number; 0 for all
    file: bytes | None = None  # the binary that the text was printed from
    is_component: bool = False  # whether the subjects are the core modules of one
    bytes_only: bool = False  # the two totals of the size view, and no report
    passes: bool = False  # what each pass did, in place of the result
    step: int | None = None  # of one function's passes, the only one to show; 0 is before them
    skipped: frozenset[str] = frozenset()  # the names of passes to leave out
    collapsed: frozenset[str] = frozenset()  # the loops that a graph draws as one node
    counts: dict[int, int] | None = None  # for a graph: how often the code at each offset ran
    old: tuple[str, bytes] | None = None  # the name and content of the file to compare with
    compares_mir: bool = False


@dataclass
class Rendering:
    title: str
    listing: Listing
    format: Format = Format.TEXT
    warnings: list[str] = field(default_factory=list)  # that the listing does not hold
    sizes: tuple[int, int] | None = None  # as written and optimized
    step: int | None = None  # the one that is shown, if it is just one
    steps: list[tuple[str, str]] = field(default_factory=list)  # each one's name and summary
    other_spans: list[tuple[int, Span]] = field(default_factory=list)  # of lines with several
    rest: LongListing = field(default_factory=LongListing)  # what follows `listing`


def add_remarks(listing: Listing, remarks: list[str]) -> None:
    for remark in remarks:
        listing.add(f";; {' '.join(remark.split())}")


def joined(subjects: list[Subject], parts: list[Rendering]) -> Rendering:
    """Returns the views of several modules as one, each under its module's title."""
    if len(parts) == 1:
        return parts[0]
    whole = Rendering(parts[0].title.replace(subjects[0].name, name_of(subjects)), Listing())
    for subject, part in zip(subjects, parts, strict=True):
        title = Listing()
        if whole.rest.parts:
            title.add("")
        add_remarks(title, [subject.stored.title])
        whole.rest.parts += [title, part.listing, *part.rest.parts]
        whole.warnings += [f"{subject.stored.title}: {warning}" for warning in part.warnings]
    return whole


def name_of(subjects: list[Subject]) -> str:
    return subjects[0].name if len(subjects) == 1 else f"{len(subjects):,} modules"
