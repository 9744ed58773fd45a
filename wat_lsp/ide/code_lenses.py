"""Code lenses: an item's references; a function's Run, bytes and views. Titles come on demand."""

from collections.abc import Container
from dataclasses import dataclass
from enum import Enum
from typing import Final

from wat_lsp.analysis.field import Field
from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.diagnostics.wording import count
from wat_lsp.ide.budget import is_affordable
from wat_lsp.ide.features import runnables_of
from wat_lsp.ide.navigation.target import Target
from wat_lsp.ide.runnables import Runnables, steppable
from wat_lsp.syntax.edits import LINE_BREAK
from wat_lsp.text.trivia import list_end, shadow
from wat_lsp.views.level import Level
from wat_lsp.views.registry import LINKED_VIEWS, View
from wat_lsp.views.stored import AnalysedText
from wat_lsp.views.subject import Subject
from wat_lsp.wasm.module import Mode
from wat_lsp.wasm.spaces import IndexSpace, Space
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.document import Document
from wat_lsp.workspace.settings import Settings

MOST_LENSES: Final = 25_000


class Figure(Enum):
    """What a lens shows, unless it opens a view."""

    RUN = "run"
    DEBUG = "debug"
    PROFILE = "profile"
    RESULT = "result"
    REFERENCES = "references"
    BYTES = "bytes"

    @property
    def key(self) -> str:
        return self.value


LensKind = Figure | View
LENS_KINDS: Final[dict[str, LensKind]] = {kind.key: kind for kind in (*Figure, *LINKED_VIEWS)}


@dataclass(slots=True)
class Lens:
    """The lenses over one item. The range is the item's name, or else its keyword."""

    start: int
    end: int
    kinds: tuple[LensKind, ...]


def code_lenses(
    document: Document, settings: Settings, results: Container[int] = (), can_debug: bool = False
) -> list[Lens]:
    """Returns a document's lenses, without their titles.

    `results` are the offsets of the functions, or 0 for the script, that have one to show.
    """
    for_items: tuple[LensKind, ...] = (Figure.REFERENCES,) if settings.code_lens_references else ()
    size = (Figure.BYTES,) if settings.code_lens_size else ()
    for_bodies = size + for_items + (LINKED_VIEWS if settings.code_lens_views else ())
    lenses: list[Lens] = []
    if settings.code_lens_run and document.length and (script := document.script()):
        lenses.append(Lens(0, 0, (Figure.RUN, Figure.RESULT) if 0 in results else (Figure.RUN,)))
        if can_debug:
            heads = [command.node.children[0] for _, command in steppable(script)][:MOST_LENSES]
            lenses += [Lens(head.start, head.end, (Figure.DEBUG,)) for head in heads]
    run = (Figure.RUN, Figure.DEBUG, Figure.PROFILE) if can_debug else (Figure.RUN, Figure.PROFILE)
    runs_functions = settings.code_lens_run and document.only_module() is not None
    if settings.code_lens_run and document.kind is Kind.COMPONENT:
        places = {(one.start, one.end) for one in runnables_of(document).all()}
        lenses += [
            Lens(start, end, (Figure.RUN, Figure.RESULT) if start in results else (Figure.RUN,))
            for start, end in sorted(places)[:MOST_LENSES]
        ]
    total = 0
    for analysis in document.analyses():
        runnables = Runnables(analysis)
        for field in analysis.fields:
            kinds = for_bodies if field.body_start >= 0 else for_items
            if runs_functions and field.body_start >= 0:
                if analysis.module.funcs[field.index].span.start in results:
                    kinds = (*run, Figure.RESULT, *kinds)
                elif runnables.is_exported(field):
                    kinds = run + kinds
            if not kinds or total >= MOST_LENSES or _is_one_line_item(document, field):
                continue
            for item in field.declared or []:
                if total < MOST_LENSES and _may_be_used(analysis, item.space, item.index):
                    lenses.append(Lens(item.span.start, item.span.end, kinds))
                    total += len(kinds)
    return lenses


def references_title(target: Target, number: int) -> str:
    """Returns the title that counts an item's references.

    An export inside the item's own field names nothing, but is a use all the same.
    """
    exports = target.analysis.module.exports
    is_exported = any(export.span.origin is target.field for export in exports)
    return count(number, "reference") + (", exported" if is_exported else "")


def bytes_title(analysis: Analysis, index: int) -> str:
    """Returns the title with a function's size.

    The optimized figure is for the function by itself.
    """
    # These are slow to import, and lenses may be off.
    from wat_lsp.views.compile import compile
    from wat_lsp.views.size import measure_function

    subject = Subject(AnalysedText(analysis), index)
    if subject.errors():
        return "no size: it has errors"
    if not is_affordable(subject.code().body):
        return count(len(compile(subject, Level.NONE).binary), "byte")
    size = measure_function(subject)
    optimized = "kept as written" if size.notices else f"{size.optimized:,} optimized"
    return f"{count(size.written, 'byte')}, {optimized}"


def _is_one_line_item(document: Document, field: Field) -> bool:
    """Returns whether a field is no function and has one line.

    A lens over each import and global would double the height of a module's head.
    """
    if field.body_start >= 0:
        return False
    source = document.text[field.offset : field.end]
    line_break = LINE_BREAK.search(source)
    return line_break is None or list_end(shadow(source[: line_break.start()]), 0) >= 0


def _may_be_used(analysis: Analysis, space: IndexSpace, index: int) -> bool:
    """Returns whether an item is of use only when something refers to it.

    An active or declarative segment does its work without being referred to.
    """
    if space == Space.DATA:
        return analysis.module.datas[index].offset is None
    return space != Space.ELEM or analysis.module.elems[index].mode == Mode.PASSIVE
