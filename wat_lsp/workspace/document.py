"""A text, its lines, and what is known about it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from wat_lsp.analysis.exporter import Exporter, LinkedModule
from wat_lsp.check.options import DEFAULT_OPTIONS, ERRORS_ONLY, CheckOptions
from wat_lsp.diagnostics.record import Diagnostic, in_order
from wat_lsp.text.lines import LineIndex
from wat_lsp.wasm.limits import MAX_FILE_SIZE
from wat_lsp.workspace.contents import Contents, Kind, SlowCheck, kind_of, read_contents
from wat_lsp.workspace.imports import absolute, is_module
from wat_lsp.workspace.links import Files, Links, tested_paths
from wat_lsp.workspace.settings import SettingsFile

if TYPE_CHECKING:
    from wat_lsp.analysis.field import Field
    from wat_lsp.analysis.module_analysis import Analysis
    from wat_lsp.component.analysis import Component
    from wat_lsp.component.core_module import WrittenModule
    from wat_lsp.script.analysis import Script


class Document:
    """A module, a script or a component, behind one interface.

    An edit only changes the text. The next query catches up, so a burst of edits costs one.
    """

    def __init__(
        self,
        text: str,
        kind: Kind = Kind.MODULE,
        options: CheckOptions = DEFAULT_OPTIONS,
        path: Path | None = None,
        project: Project | None = None,
    ) -> None:
        """`kind` is what the file's name says. `project` leads to the other files."""
        self.lines = LineIndex(text)
        self.options = options
        self.path = path
        self.project = project
        self.links = Links(path, project)
        self._exporter: Exporter | None = None
        self._tested: TestedFile | None = None
        self._named_kind = Kind.SCRIPT if kind is Kind.SCRIPT else Kind.MODULE
        self._content: Contents | None = None
        self._content_kind = kind
        # The range that differs from what was analysed: start, old end, new end.
        self._pending: tuple[int, int, int] | None = None

    @property
    def kind(self) -> Kind:
        """The kind of the present text. An edit can turn a module into a component, and back."""
        return kind_of(self.lines.buffer, self._named_kind)

    @property
    def text(self) -> str:
        """The whole text. After an edit, the first use copies it."""
        return self.lines.buffer.whole()

    @property
    def length(self) -> int:
        return self.lines.buffer.length

    @property
    def is_too_large(self) -> bool:
        return self.length > MAX_FILE_SIZE

    def edit(self, start: int, end: int, replacement: str) -> None:
        self.lines.edit(start, end, replacement)
        new_end = start + len(replacement)
        if self._pending is not None:
            earlier_start, old_end, earlier_end = self._pending
            reach = max(end, earlier_end)
            start, end, new_end = (
                min(start, earlier_start),
                old_end + reach - earlier_end,
                reach + new_end - end,
            )
        self._pending = (start, end, new_end)

    def diagnostics(self) -> list[Diagnostic]:
        content = self._current()
        found = content.diagnostics()
        if self._content_kind is Kind.MODULE and (
            unlinked := self.links.check(content.analyses[0])
        ):
            return in_order(found + unlinked)
        return found

    def slow_check(self) -> SlowCheck | None:
        """Returns the check that is left for `check` or a pause in typing, if there is one."""
        return self._current().slow_check()

    def only_module(self) -> Analysis | None:
        """Returns the module that the text is, which can be built and run, if it is just one."""
        return self.analyses()[0] if self.kind is Kind.MODULE else None

    def valid_modules(self) -> list[tuple[Analysis, str]]:
        """Returns the modules that are meant to be valid, each with its title in a component."""
        titles = {one.analysis: one.title for one in self.core_modules()}
        return [(one, titles.get(one, "")) for one in self._current().valid_analyses]

    def core_modules(self) -> list[WrittenModule]:
        """Returns the modules that are written out in components."""
        if self.kind is Kind.MODULE:  # which spares catching up
            return []
        return [module for component in self.components() for module in component.modules]

    def analysis_at(self, offset: int) -> Analysis | None:
        """Returns the module at an offset. A script or a component has none between them."""
        analyses = self.analyses()
        position = bisect_left(analyses, offset, key=lambda one: one.end)
        is_inside = position < len(analyses) and analyses[position].start <= offset
        return analyses[position] if is_inside else None

    def field_at(self, offset: int) -> tuple[Analysis, Field] | None:
        """Returns the field at an offset, with its module."""
        analysis = self.analysis_at(offset)
        field = analysis.field_at(offset) if analysis else None
        return (analysis, field) if analysis and field else None

    def analyses(self) -> list[Analysis]:
        return self._current().analyses

    def components(self) -> list[Component]:
        return self._current().components

    def component_at(self, offset: int) -> Component | None:
        """Returns the component whose own text is at an offset, outside its core modules."""
        around = [one for one in self.components() if one.start <= offset <= one.end]
        if not around or any(one.start < offset <= one.end for one in self.analyses()):
            return None
        return around[0]

    def core_module_at(self, offset: int) -> WrittenModule | None:
        """Returns the core module at an offset, from its `(core module` to its last field's end."""
        modules = self.core_modules()
        return next(
            (one for one in modules if one.openers[-1].start <= offset <= one.analysis.end), None
        )

    def script(self) -> Script | None:
        return cast("Script", self._current()) if self._named_kind is Kind.SCRIPT else None

    def tested(self) -> TestedFile | None:
        """Returns the module beside this script, if the script has none and so tests that."""
        script = self.script()
        module = script.tested.module if script and script.tested else None
        if not (module and self.path and self.project) or self._tested:
            return self._tested if module else None
        path = self.path.with_name(module.file_name)
        found = self.project.document(path)
        return TestedFile(path, found) if found else None

    def test(self, tested: TestedFile) -> None:
        """Has this script test a given text, and not the file beside it. Call it before a query."""
        self._tested = tested
        self.links.given_tested = tested.document.exporter()

    def linked_module(self, name: str, offset: int) -> LinkedModule | None:
        """Returns the file that an import at an offset takes from, if it takes from one."""
        if script := self.script():
            is_core = self.core_module_at(offset) is None
            return script.links.imported_module(name, offset) if is_core else None
        return self.links.module(name) if self.kind is Kind.MODULE else None

    def exporter(self) -> Exporter | None:
        """Returns what other files see of this one. It is the same until a declaration changes."""
        analysis, known = self.only_module(), self._exporter
        if analysis is None or self.path is None:
            return None
        is_complete = analysis.has_complete_exports()
        if known is None or (known.module, known.is_complete) != (analysis.module, is_complete):
            self._exporter = Exporter(absolute(self.path), analysis.module, is_complete, analysis)
            self._exporter.is_module = is_module(self.lines.buffer)
        return self._exporter

    def relink(self) -> None:
        """Has the next query look for the linked files again, since one changed, came or went."""
        self.links.outdate()
        if self._named_kind is Kind.SCRIPT:
            self._pending = self._pending or (0, 0, 0)

    def with_text(self, text: str) -> Document:
        """Returns another document in this one's place, which the other files do not see."""
        return Document(text, self._named_kind, self.options, self.path, self.project)

    def copy(self) -> DocumentCopy:
        """Returns the present text, and what it sees of other files, for another process."""
        text, kind, path, project = self.text, self._named_kind, self.path, self.project
        if path is None or project is None:
            return DocumentCopy(text, kind, self.options, path)
        paths = tested_paths(path) if kind is Kind.SCRIPT and path.name else []
        texts = ((one, found.text) for one in paths if (found := project.document(one)))
        tested = dict(islice(texts, 1))  # a script tests the first that is there
        return DocumentCopy(text, kind, self.options, path, tested, project.copy(self))

    def _current(self) -> Contents:
        # Taken first, so that a failure while catching up leaves nothing half updated.
        content, self._content = self._content, None
        pending, self._pending = self._pending, None
        if content is None or (pending is not None and self.kind is not self._content_kind):
            self.links.forget()
            self._content_kind = kind = self.kind
            content = read_contents(self.lines.buffer, kind, self.options, self.links)
        elif pending is not None:
            if self._content_kind is Kind.SCRIPT:  # which reads all its commands again
                self.links.forget()
            content.edit(self.lines.buffer, *pending)
        self._content = content
        return content


class Project(Files, Protocol):
    """What a document can ask of the workspace that it is in."""

    roots: list[Path]

    def open(self, path: Path | None, text: str, kind: Kind, options: CheckOptions) -> Document: ...

    def document(self, path: Path) -> Document | None: ...

    def settings_file(self, folder: Path | None) -> SettingsFile | None: ...

    def open_paths(self) -> list[Path]: ...

    def copy(self, without: Document | None = None) -> ProjectCopy: ...


class ProjectCopy(Protocol):
    def open(self) -> Project: ...


class DocumentCopy(NamedTuple):
    """A document's text at one moment, with what it sees of other files. It pickles."""

    text: str
    kind: Kind
    options: CheckOptions
    path: Path | None = None
    tested: Mapping[Path, str] = {}  # the module that a script tests, whatever is on disk
    project: ProjectCopy | None = None  # without it, no file is read
    component: Path | None = None  # that a script tests, whatever else is beside it

    def open(self) -> Document:
        """Returns a new document. The module that it tests gets no lints, and links to no file."""
        if self.project is None:
            document = Document(self.text, self.kind, self.options, self.path)
        else:
            document = self.project.open().open(self.path, self.text, self.kind, self.options)
        options = CheckOptions(self.options.features, ERRORS_ONLY.lints)
        document.links.given_component = self.component
        for path, text in self.tested.items():
            document.test(TestedFile(path, Document(text, Kind.of_name(path.name), options, path)))
        return document


class TestedFile(NamedTuple):
    """The module that a script with none of its own tests."""

    path: Path
    document: Document
